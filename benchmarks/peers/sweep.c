// A momentum sweep that finds each cell's final loss. -DROSENBROCK, -DTWO_WELLS or -DRASTRIGIN
// chooses the loss. Cells are innermost, so that gcc vectorises them and calls libmvec.
#include <math.h>

#if defined ROSENBROCK
#define LOSS (1 - x) * (1 - x) + 100 * (y - x * x) * (y - x * x)
#define GRADIENT double gy = 200 * (y - x * x), gx = 2 * (x - 1) - 2 * x * gy
#elif defined TWO_WELLS
#define LEFT exp(-3 * ((x + 1) * (x + 1) + y * y))
#define RIGHT exp(-3 * ((x - 1) * (x - 1) + y * y))
#define LOSS (x * x + y * y) / 4 - LEFT - 2 * RIGHT
#define GRADIENT double a = 6 * LEFT, b = 12 * RIGHT, \
    gx = x / 2 + a * (x + 1) + b * (x - 1), gy = y * (0.5 + a + b)
#elif defined RASTRIGIN
#define LOSS 20 + x * x + y * y - 10 * cos(2 * M_PI * x) - 10 * cos(2 * M_PI * y)
#define GRADIENT double gx = 2 * x + 20 * M_PI * sin(2 * M_PI * x), \
    gy = 2 * y + 20 * M_PI * sin(2 * M_PI * y)
#endif

enum { TILE = 64 };

void sweep(long cells, long steps, double x0, double y0,
           const double *restrict lr, const double *restrict beta, double *restrict loss)
{
#pragma omp parallel for schedule(dynamic, 16)
    for (long first = 0; first < cells; first += TILE) {
        double xs[TILE], ys[TILE], p[TILE] = {0}, q[TILE] = {0};
        for (int i = 0; i < TILE; i++) xs[i] = x0, ys[i] = y0;
        for (long k = 0; k < steps; k++) {
#pragma omp simd
            for (int i = 0; i < TILE; i++) {
                double x = xs[i], y = ys[i];
                GRADIENT;
                p[i] = beta[first + i] * p[i] + gx;
                q[i] = beta[first + i] * q[i] + gy;
                xs[i] = x - lr[first + i] * p[i];
                ys[i] = y - lr[first + i] * q[i];
            }
        }
        for (int i = 0; i < TILE; i++) {
            double x = xs[i], y = ys[i];
            loss[first + i] = LOSS;
        }
    }
}
