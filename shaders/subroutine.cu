// A long formula, or its slopes, at one point (core/engines/subroutine.py).
// Each column and each output is one number of the calling thread's.

__device__ __noinline__ void $name($arrays)
{
    const long long cell = 0, stride = 0;
$body
}
