// A long graph, such as a formula's slopes at one point (core/engines/subroutine.py).
// Each column and each output is one number of the calling thread's.

__device__ __noinline__ void $name(
    const double* __restrict__ parameters$arrays)
{
    const long long cell = 0, stride = 0;
$body
}
