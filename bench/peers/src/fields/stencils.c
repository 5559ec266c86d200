#include "../kernel.h"

void jacobi(RANGE, long n, IN(float) u, OUT(float) next) {
    for (long z = MAX(lo, 1); z < MIN(hi, n - 1); z++)
        for (long y = 1; y < n - 1; y++) {
            long row = (z * n + y) * n;
#pragma omp simd
            for (long i = row + 1; i < row + n - 1; i++)
                next[i] = (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]) / 6;
        }
}

static inline u8 fate(const u8 *a, const u8 *b, const u8 *c, long left, long x, long right) {
    u8 neighbours = a[left] + a[x] + a[right] + b[left] + b[right] + c[left] + c[x] + c[right];
    return (neighbours == 3) | ((neighbours == 2) & (b[x] == 1));
}

void life(RANGE, long n, IN(u8) cells, OUT(u8) next) {
    for (long y = lo; y < hi; y++) {
        const u8 *a = cells + (y ? y - 1 : n - 1) * n, *b = cells + y * n, *c = cells + (y < n - 1 ? y + 1 : 0) * n;
        next[y * n] = fate(a, b, c, n - 1, 0, 1);
#pragma omp simd
        for (long x = 1; x < n - 1; x++) next[y * n + x] = fate(a, b, c, x - 1, x, x + 1);
        next[y * n + n - 1] = fate(a, b, c, n - 2, n - 1, 0);
    }
}

void wave(RANGE, long n, IN(float) speed, IN(float) before, IN(float) now, OUT(float) next) {
    long w = n + 4;
    for (long y = lo; y < hi; y++)
        for (long i = (y + 2) * w + 2; i < (y + 3) * w - 2; i++) {
            float near = now[i - 1] + now[i + 1] + now[i - w] + now[i + w];
            float far = now[i - 2] + now[i + 2] + now[i - 2 * w] + now[i + 2 * w];
            next[i] = 2 * now[i] - before[i] + speed[i] * (4.0f / 3 * near - far * (1.0f / 12) - 5 * now[i]);
        }
}

#define LAPLACIAN(f, i, left, right) (f[left] + f[right] + f[i + up] + f[i + down] - 4 * f[i])
#define REACT(i, left, right)                                                                      \
    {                                                                                              \
        float reaction = u[i] * v[i] * v[i];                                                       \
        next_u[i] = u[i] + 0.16f * LAPLACIAN(u, i, left, right) - reaction + feed * (1 - u[i]);    \
        next_v[i] = v[i] + 0.08f * LAPLACIAN(v, i, left, right) + reaction - (feed + kill) * v[i]; \
    }
void grayscott(RANGE, long n, float feed, float kill, IN(float) u, IN(float) v, OUT(float) next_u, OUT(float) next_v) {
    for (long y = lo; y < hi; y++) {
        long first = y * n, last = first + n - 1, up = y ? -n : (n - 1) * n, down = y < n - 1 ? n : -first;
        REACT(first, last, first + 1)
#pragma omp simd
        for (long i = first + 1; i < last; i++) REACT(i, i - 1, i + 1)
        REACT(last, last - 1, first)
    }
}

// The nine directions are written out, without their products by zero and one.
#define PULL(k, dx, dy) f##k = now[k * plane + i - (dy) * w - (dx)]
#define RELAX(k, opposite, weight, along)                                                                \
    {                                                                                                    \
        float relaxed = f##k + omega * (weight * density * (rest + (along) * (3 + 4.5f * (along))) - f##k); \
        next[k * plane + i] = wall ? f##opposite : relaxed;                                              \
    }
void boltzmann(RANGE, long n, float omega, IN(u8) solid, IN(float) now, OUT(float) next) {
    long w = n + 2, plane = w * w;
    for (long y = lo + 1; y <= hi; y++)
#pragma omp simd simdlen(16)
        for (long i = y * w + 1; i <= y * w + n; i++) {
            int wall = solid[i];
            float PULL(0, 0, 0), PULL(1, 1, 0), PULL(2, 0, 1), PULL(3, -1, 0), PULL(4, 0, -1);
            float PULL(5, 1, 1), PULL(6, -1, 1), PULL(7, -1, -1), PULL(8, 1, -1);
            float density = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8;
            float ux = (f1 - f3 + f5 - f6 - f7 + f8) / density, uy = (f2 - f4 + f5 + f6 - f7 - f8) / density;
            float rest = 1 - 1.5f * (ux * ux + uy * uy);
            RELAX(0, 0, 4.0f / 9, 0)
            RELAX(1, 3, 1.0f / 9, ux) RELAX(2, 4, 1.0f / 9, uy) RELAX(3, 1, 1.0f / 9, -ux) RELAX(4, 2, 1.0f / 9, -uy)
            RELAX(5, 7, 1.0f / 36, ux + uy) RELAX(6, 8, 1.0f / 36, uy - ux) RELAX(7, 5, 1.0f / 36, -ux - uy) RELAX(8, 6, 1.0f / 36, ux - uy)
        }
}

void redblack(RANGE, long n, long colour, double omega, IN(double) source, OUT(double) u) {
    long w = n + 2;
    for (long y = lo; y < hi; y++) {
        long first = (y + 1) * w + 1 + (y + colour) % 2;
#pragma omp simd
        for (long x = 0; x < n / 2; x++) {
            long i = first + 2 * x;
            u[i] += omega * ((u[i - 1] + u[i + 1] + u[i - w] + u[i + w] - source[i]) / 4 - u[i]);
        }
    }
}

// The two fluxes from a neighbour share one division.
#define MEAN(f) (f[w] + f[e] + f[s] + f[t]) * 0.25f
void shallowwater(RANGE, long n, float ratio, IN(float) h, IN(float) hu, IN(float) hv, OUT(float) next_h, OUT(float) next_hu, OUT(float) next_hv) {
    float half = ratio / 2, g = 9.81f / 2;
    for (long y = lo; y < hi; y++)
#pragma omp simd
        for (long x = 0; x < n; x++) {
            long i = (y + 1) * (n + 2) + x + 1, w = i - 1, e = i + 1, s = i - (n + 2), t = i + (n + 2);
            float uw = hu[w] / h[w], ue = hu[e] / h[e], vs = hv[s] / h[s], vt = hv[t] / h[t];
            next_h[i] = MEAN(h) - half * (hu[e] - hu[w] + hv[t] - hv[s]);
            next_hu[i] = MEAN(hu) - half * (hu[e] * ue - hu[w] * uw + g * (h[e] * h[e] - h[w] * h[w]) + hu[t] * vt - hu[s] * vs);
            next_hv[i] = MEAN(hv) - half * (hv[e] * ue - hv[w] * uw + g * (h[t] * h[t] - h[s] * h[s]) + hv[t] * vt - hv[s] * vs);
        }
}

static inline double square(double x) { return x * x; }

// Each face is computed once, for both of its cells.
void weno(RANGE, double courant, IN(double) u, OUT(double) next) {
    enum { STRIP = 512 };
    _Alignas(64) double faces[STRIP];
    for (long first = lo; first < hi; first += STRIP - 1) {
        long count = MIN(STRIP - 1, hi - first);
        const double *v = u + first;
#pragma omp simd
        for (long l = 0; l < count + 1; l++) {
            double a = v[l], b = v[l + 1], c = v[l + 2], d = v[l + 3], e = v[l + 4];
            double w0 = 0.1 / square(1e-6 + 13.0 / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c));
            double w1 = 0.6 / square(1e-6 + 13.0 / 12 * square(b - 2 * c + d) + 0.25 * square(b - d));
            double w2 = 0.3 / square(1e-6 + 13.0 / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e));
            faces[l] = (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c + 2 * d - b) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
        }
        for (long l = 0; l < count; l++) next[first + l] = v[l + 3] - courant * (faces[l + 1] - faces[l]);
    }
}

void eikonal(RANGE, long n, IN(float) costs, IN(float) times, OUT(float) next) {
    long width = n + 2;
    for (long y = lo; y < hi; y++) {
        long row = (y + 1) * width + 1;
#pragma omp simd
        for (long i = row; i < row + n; i++) {
            float left = times[i - 1], right = times[i + 1], up = times[i - width], down = times[i + width], now = times[i];
            float a = MIN(left, right), b = MIN(up, down), cost = costs[i];
            float one = MIN(a, b) + cost, both = 0.5f * (a + b + sqrtf(2 * cost * cost - (a - b) * (a - b)));
            float arrival = fabsf(a - b) < cost ? both : one;
            next[i] = MIN(now, arrival);
        }
    }
}

void fdtd(RANGE, long n, float courant, IN(float) ex, IN(float) ey, IN(float) ez, OUT(float) hx, OUT(float) hy, OUT(float) hz) {
    long row = n + 1, plane = row * row;
    for (long z = lo; z < hi; z++)
        for (long y = 0; y < n; y++) {
            long first = z * plane + y * row;
#pragma omp simd
            for (long i = first; i < first + n; i++) {
                float a = ex[i], b = ey[i], c = ez[i];
                float curl_x = (ez[i + row] - c) - (ey[i + plane] - b), curl_y = (ex[i + plane] - a) - (ez[i + 1] - c);
                float curl_z = (ey[i + 1] - b) - (ex[i + row] - a);
                hx[i] -= courant * curl_x, hy[i] -= courant * curl_y, hz[i] -= courant * curl_z;
            }
        }
}

// The nine fine rows are summed first, with whole vectors, and then the neighbours along that sum.
void coarsen(RANGE, long n, IN(double) fine, OUT(double) coarse) {
    long side = 2 * n + 1;
    _Alignas(64) double sums[side];
    for (long z = lo; z < hi; z++)
        for (long y = 0; y < n; y++) {
            const double *a = fine + (2 * z * side + 2 * y) * side, *b = a + side * side, *c = b + side * side;
#pragma omp simd
            for (long x = 0; x < side; x++) {
                double corners = (a[x] + a[x + 2 * side]) + (c[x] + c[x + 2 * side]), edges = (a[x + side] + c[x + side]) + (b[x] + b[x + 2 * side]);
                sums[x] = corners + 2 * edges + 4 * b[x + side];
            }
            double *to = coarse + (z * n + y) * n;
#pragma omp simd
            for (long x = 0; x < n; x++) to[x] = (sums[2 * x] + sums[2 * x + 2] + 2 * sums[2 * x + 1]) * (1.0 / 64);
        }
}

// Three rows of potentials are kept, so that each is computed once.
void cahnhilliard(RANGE, long n, double dt, double kappa, IN(double) now, OUT(double) next) {
    long w = n + 4;
    _Alignas(64) double rows[3][(n + 9) & -8];
    double *above = rows[0], *middle = rows[1], *below = rows[2];
    for (long y = lo - 2; y < hi; y++) {
        double *oldest = above;
        above = middle, middle = below, below = oldest;
        const double *c = now + (y + 3) * w + 1;
#pragma omp simd
        for (long x = 0; x < n + 2; x++) below[x] = (c[x] * c[x] - 1) * c[x] - kappa * ((c[x - 1] + c[x + 1]) + (c[x - w] + c[x + w]) - 4 * c[x]);
        if (y < lo) continue;
        long i = (y + 2) * w + 2;
#pragma omp simd
        for (long x = 0; x < n; x++) next[i + x] = now[i + x] + dt * ((middle[x] + middle[x + 2]) + (above[x + 1] + below[x + 1]) - 4 * middle[x + 1]);
    }
}

// p and z are a row of each field, and n and s lead from it to the rows beside it.
static inline double jacobians(const double *p, const double *z, long n, long s, long w, long x, long e) {
    double j1 = (p[e] - p[w]) * (z[n + x] - z[s + x]) - (p[n + x] - p[s + x]) * (z[e] - z[w]);
    double j2 = p[e] * (z[n + e] - z[s + e]) - p[w] * (z[n + w] - z[s + w]) - p[n + x] * (z[n + e] - z[n + w]) + p[s + x] * (z[s + e] - z[s + w]);
    double j3 = z[n + x] * (p[n + e] - p[n + w]) - z[s + x] * (p[s + e] - p[s + w]) - z[e] * (p[n + e] - p[s + e]) + z[w] * (p[n + w] - p[s + w]);
    return j1 + j2 + j3;
}

void arakawa(RANGE, long n, double h, IN(double) psi, IN(double) zeta, OUT(double) jacobian) {
    double scale = 1 / (12 * h * h);
    for (long y = lo; y < hi; y++) {
        long north = ((y + 1) % n - y) * n, south = ((y + n - 1) % n - y) * n;
        const double *p = psi + y * n, *z = zeta + y * n;
        double *to = jacobian + y * n;
        to[0] = scale * jacobians(p, z, north, south, n - 1, 0, 1);
#pragma omp simd
        for (long x = 1; x < n - 1; x++) to[x] = scale * jacobians(p, z, north, south, x - 1, x, x + 1);
        to[n - 1] = scale * jacobians(p, z, north, south, n - 2, n - 1, 0);
    }
}

// The spacing is taken out of the root.
void smagorinsky(RANGE, long n, double h, IN(double) u, IN(double) v, IN(double) w, OUT(double) viscosity) {
    long row = n + 2, plane = row * row;
    double scale = 0.17 * 0.17 * h / 2;
    for (long z = lo; z < hi; z++)
        for (long y = 0; y < n; y++) {
            long start = (z + 1) * plane + (y + 1) * row + 1;
#define RISE(f, step) (f[start + x + step] - f[start + x - step])
#pragma omp simd
            for (long x = 0; x < n; x++) {
                double xx = RISE(u, 1), yy = RISE(v, row), zz = RISE(w, plane);
                double xy = RISE(u, row) + RISE(v, 1), xz = RISE(u, plane) + RISE(w, 1), yz = RISE(v, plane) + RISE(w, row);
                viscosity[(z * n + y) * n + x] = scale * sqrt(2 * (xx * xx + yy * yy + zz * zz) + xy * xy + xz * xz + yz * yz);
            }
        }
}

static inline double minmod(double a, double b) {
    double least = MIN(a, b), greatest = MAX(a, b), negative = MIN(greatest, 0.0);
    return MAX(least, negative);
}

static inline double flux(const double *q, long step, double speed) {
    double here = q[0], there = q[step], behind = here - q[-step], ahead = q[2 * step] - there;
    double half = 0.5 * minmod(there - here, speed > 0 ? behind : ahead);
    return speed * (speed > 0 ? here + half : there - half);
}

// Each face is computed once. A row's north faces are the next row's south faces.
void muscl(RANGE, long n, double ratio, IN(double) u, IN(double) v, IN(double) q, OUT(double) next) {
    long row = n + 4;
    double west[n + 1], south[n];
#pragma omp simd
    for (long x = 0; x < n; x++) south[x] = flux(q + (lo + 1) * row + 2 + x, row, v[(lo + 1) * row + 2 + x]);
    for (long y = lo; y < hi; y++) {
        long start = (y + 2) * row + 2;
#pragma omp simd
        for (long x = 0; x <= n; x++) west[x] = flux(q + start + x - 1, 1, u[start + x - 1]);
#pragma omp simd
        for (long x = 0; x < n; x++) {
            double north = flux(q + start + x, row, v[start + x]);
            next[y * n + x] = q[start + x] - ratio * (west[x + 1] - west[x] + north - south[x]), south[x] = north;
        }
    }
}

// The flow into cell i from cell j.
static inline double inflow(const double *k, const double *head, long i, long j) { return 2 * k[i] * k[j] / (k[i] + k[j]) * (head[j] - head[i]); }

// Each face is computed once. A row's north faces are the next row's south faces. At the border, a cell is its own neighbour.
void darcy(RANGE, long n, double dt, IN(double) conductivity, IN(double) recharge, IN(double) head, OUT(double) next) {
    double west[n + 1], south[n];
    west[0] = west[n] = 0;
#pragma omp simd
    for (long x = 0; x < n; x++) south[x] = inflow(conductivity, head, MAX(lo - 1, 0) * n + x, lo * n + x);
    for (long y = lo; y < hi; y++) {
        long start = y * n, up = y < n - 1 ? n : 0;
#pragma omp simd
        for (long x = 1; x < n; x++) west[x] = inflow(conductivity, head, start + x - 1, start + x);
#pragma omp simd
        for (long x = 0; x < n; x++) {
            double north = inflow(conductivity, head, start + x, start + x + up);
            next[start + x] = head[start + x] + dt * (recharge[start + x] + west[x + 1] - west[x] + north - south[x]), south[x] = north;
        }
    }
}

#define TRY(neighbour, weight, bit) slope = (row[x] - neighbour) * weight, direction = slope > steepest ? bit : direction, steepest = MAX(slope, steepest)

static inline int steepest_way(const float *above, const float *row, const float *below, long west, long x, long east) {
    const float diagonal = M_SQRT1_2;
    float slope, steepest = 0;
    int direction = 0;
    TRY(row[east], 1, 1), TRY(below[east], diagonal, 2), TRY(below[x], 1, 4), TRY(below[west], diagonal, 8);
    TRY(row[west], 1, 16), TRY(above[west], diagonal, 32), TRY(above[x], 1, 64), TRY(above[east], diagonal, 128);
    return direction;
}

// The border is clamped: that gives the cell itself, or a straight neighbour at a diagonal's distance, and neither can win.
void drainage(RANGE, long width, long height, IN(float) elevation, OUT(u8) directions) {
    for (long y = lo; y < hi; y++) {
        const float *above = elevation + MAX(y - 1, 0) * width, *row = elevation + y * width, *below = elevation + MIN(y + 1, height - 1) * width;
        u8 *out = directions + y * width;
        out[0] = steepest_way(above, row, below, 0, 0, 1);
#pragma omp simd
        for (long x = 1; x < width - 1; x++) out[x] = steepest_way(above, row, below, x - 1, x, x + 1);
        out[width - 1] = steepest_way(above, row, below, width - 2, width - 1, width - 1);
    }
}

static inline i8 metropolis(i8 spin, i8 around, u8 turn, float random, float likely, float unlikely) {
    i8 aligned = spin < 0 ? -around : around;
    u8 flips = (aligned <= 0) | ((aligned == 2) & (random < likely)) | (random < unlikely);
    return flips & turn ? -spin : spin;
}

// Only two costs are above zero, so their chances are computed once. Both colours are computed, and one may flip.
void ising(RANGE, long n, long colour, float beta, IN(float) random, IN(i8) spins, OUT(i8) next) {
    const float likely = expf(-4 * beta), unlikely = expf(-8 * beta);
    u8 odd[n + 1];
    for (long x = 0; x <= n; x++) odd[x] = x & 1;
    for (long y = lo; y < hi; y++) {
        const i8 *above = spins + (y + n - 1) % n * n, *row = spins + y * n, *below = spins + (y + 1) % n * n;
        const u8 *turns = odd + ((y + colour + 1) & 1);
        const float *chances = random + y * n;
        i8 *out = next + y * n;
#define SPIN(west, x, east) out[x] = metropolis(row[x], row[west] + row[east] + above[x] + below[x], turns[x], chances[x], likely, unlikely)
        // The last strip overlaps the one before, so that none is short.
        for (long first = 1; first < n - 1; first += 64) {
            long start = MIN(first, n - 65);
#pragma omp simd
            for (long x = start; x < start + 64; x++) SPIN(x - 1, x, x + 1);
        }
        SPIN(n - 1, 0, 1), SPIN(n - 2, n - 1, 0);
    }
}
