    // The body of a kernel whose cells take too long for one launch (core/engines/cuda_pausing.py).
    // Once its time is up, a cell saves its variables at the top of a loop, and the next launch
    // goes on from there.
    //
    // saved   a row for each variable and a column for each cell. The first row holds the places
    // place   0 before the first launch, -1 after the last, and otherwise the number of a loop

$declarations
    double* const own = saved + $slot;
    const long long deadline = clock64() + ticks;
    int place = (int)own[0];
    if (place < 0) return;
    if (place > 0) {
$restore
        switch (place) {$cases}
    }
$body
    own[0] = -1;
    return;
pause:
    own[0] = place;
$save
