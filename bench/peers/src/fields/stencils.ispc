#include "../kernel.h"

export void jacobi(RANGE, uniform int n, IN(float) from, OUT(float) to) {
    for (uniform int z = max(lo, 1); z < min(hi, n - 1); z++)
        for (uniform int y = 1; y < n - 1; y++) {
            IN(float) u = from + (z * n + y) * n;
            OUT(float) next = to + (z * n + y) * n;
            foreach (x = 1 ... n - 1) next[x] = (u[x - 1] + u[x + 1] + u[x - n] + u[x + n] + u[x - n * n] + u[x + n * n]) / 6;
        }
}

#define NEIGHBOURS(left, x, right) (a[left] + a[x] + a[right] + b[left] + b[right] + c[left] + c[x] + c[right])
#define FATE(left, x, right) (u8)((NEIGHBOURS(left, x, right) | b[x]) == (u8)3)
export void life(RANGE, uniform int n, IN(u8) cells, OUT(u8) next) {
    for (uniform int y = lo; y < hi; y++) {
        IN(u8) a = cells + (y ? y - 1 : n - 1) * n;
        IN(u8) b = cells + y * n;
        IN(u8) c = cells + (y < n - 1 ? y + 1 : 0) * n;
        OUT(u8) out = next + y * n;
        out[0] = FATE(n - 1, 0, 1);
        foreach (x = 1 ... n - 1) out[x] = FATE(x - 1, x, x + 1) & (u8)1;
        out[n - 1] = FATE(n - 2, n - 1, 0);
    }
}

export void wave(RANGE, uniform int n, IN(float) speed, IN(float) before, IN(float) now, OUT(float) next) {
    uniform int w = n + 4;
    for (uniform int y = lo; y < hi; y++)
        foreach (i = (y + 2) * w + 2 ... (y + 3) * w - 2) {
            float near = now[i - 1] + now[i + 1] + now[i - w] + now[i + w];
            float far = now[i - 2] + now[i + 2] + now[i - 2 * w] + now[i + 2 * w];
            next[i] = 2 * now[i] - before[i] + speed[i] * (4.0f / 3 * near - far * (1.0f / 12) - 5 * now[i]);
        }
}

#define LAPLACIAN(f, i, left, right) (f[left] + f[right] + f[i + up] + f[i + down] - 4 * f[i])
#define REACT(kind, i, left, right)                                                                  \
    {                                                                                                \
        kind float a = u[i], b = v[i];                                                               \
        kind float reaction = a * b * b;                                                             \
        kind float around_a = LAPLACIAN(u, i, left, right), around_b = LAPLACIAN(v, i, left, right); \
        next_u[i] = a + 0.16f * around_a - reaction + feed * (1 - a);                                \
        next_v[i] = b + 0.08f * around_b + reaction - (feed + kill) * b;                             \
    }
export void grayscott(RANGE, uniform int n, uniform float feed, uniform float kill, IN(float) u, IN(float) v, OUT(float) next_u, OUT(float) next_v) {
    for (uniform int y = lo; y < hi; y++) {
        uniform int first = y * n;
        uniform int last = first + n - 1, up = y ? -n : (n - 1) * n, down = y < n - 1 ? n : -first;
        REACT(uniform, first, last, first + 1)
        foreach (i = first + 1 ... last) REACT(varying, i, i - 1, i + 1)
        REACT(uniform, last, last - 1, first)
    }
}

// The nine directions are written out, without their products by zero and one.
#define PULL(k, dx, dy) f##k = (now + k * plane - (dy) * w - (dx))[i]
#define RELAX(k, opposite, weight, along) \
    (next + k * plane)[i] = select(wall, f##opposite, f##k + omega * (weight * density * (rest + (along) * (3 + 4.5f * (along))) - f##k));
export void boltzmann(RANGE, uniform int n, uniform float omega, IN(u8) solid, IN(float) now, OUT(float) next) {
    uniform int w = n + 2;
    uniform int plane = w * w;
    for (uniform int y = lo + 1; y <= hi; y++)
        foreach (i = y * w + 1 ... y * w + n + 1) {
            bool wall = solid[i] != 0;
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

// The lanes cover both colours, so that every access is contiguous, and only one colour is stored.
// A row is finished before it is stored, since a load that overlaps a recent store stalls.
export void redblack(RANGE, uniform int n, uniform int colour, uniform double omega, IN(double) source, OUT(double) u) {
    uniform int w = n + 2;
    OUT(double) relaxed = uniform new uniform double[n];
    for (uniform int y = lo; y < hi; y++) {
        OUT(double) row = u + (y + 1) * w + 1;
        IN(double) load = source + (y + 1) * w + 1;
        foreach (x = 0 ... n) relaxed[x] = row[x] + omega * ((row[x - 1] + row[x + 1] + row[x - w] + row[x + w] - load[x]) * 0.25d - row[x]);
        foreach (x = 0 ... n) {
            double value = relaxed[x];
            if (((x + y + colour) & 1) == 0) row[x] = value;
        }
    }
    delete[] relaxed;
}

// The two fluxes from a neighbour share one division.
#define MEAN(f) (f[w] + f[e] + f[s] + f[t]) * 0.25f
export void shallowwater(RANGE, uniform int n, uniform float ratio, IN(float) h, IN(float) hu, IN(float) hv,
                         OUT(float) next_h, OUT(float) next_hu, OUT(float) next_hv) {
    uniform float step = ratio / 2, g = 9.81f / 2;
    for (uniform int y = lo; y < hi; y++) {
        uniform int first = (y + 1) * (n + 2) + 1;
        foreach (i = first ... first + n) {
            int w = i - 1, e = i + 1, s = i - (n + 2), t = i + (n + 2);
            float uw = hu[w] / h[w], ue = hu[e] / h[e], vs = hv[s] / h[s], vt = hv[t] / h[t];
            float depth = MEAN(h) - step * (hu[e] - hu[w] + hv[t] - hv[s]);
            float u = MEAN(hu) - step * (hu[e] * ue - hu[w] * uw + g * (h[e] * h[e] - h[w] * h[w]) + hu[t] * vt - hu[s] * vs);
            float v = MEAN(hv) - step * (hv[e] * ue - hv[w] * uw + g * (h[t] * h[t] - h[s] * h[s]) + hv[t] * vt - hv[s] * vs);
            next_h[i] = depth, next_hu[i] = u, next_hv[i] = v;
        }
    }
}

static inline double square(double x) { return x * x; }

// Each face is computed once, for both of its cells.
#define FACES 512
export void weno(RANGE, uniform double courant, IN(double) u, OUT(double) next) {
    uniform double faces[FACES];
    for (uniform int first = lo; first < hi; first += FACES - 1) {
        uniform int count = min(FACES - 1, hi - first);
        IN(double) v = u + first;
        foreach (l = 0 ... count + 1) {
            double a = v[l], b = v[l + 1], c = v[l + 2], d = v[l + 3], e = v[l + 4];
            double w0 = 0.1d / square(1d-6 + 13.0d / 12 * square(a - 2 * b + c) + 0.25d * square(a - 4 * b + 3 * c));
            double w1 = 0.6d / square(1d-6 + 13.0d / 12 * square(b - 2 * c + d) + 0.25d * square(b - d));
            double w2 = 0.3d / square(1d-6 + 13.0d / 12 * square(c - 2 * d + e) + 0.25d * square(3 * c - 4 * d + e));
            faces[l] = (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c + 2 * d - b) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
        }
        foreach (l = 0 ... count) next[first + l] = v[l + 3] - courant * (faces[l + 1] - faces[l]);
    }
}

export void eikonal(RANGE, uniform int n, IN(float) costs, IN(float) times, OUT(float) next) {
    uniform int width = n + 2;
    for (uniform int y = lo; y < hi; y++) {
        uniform int row = (y + 1) * width + 1;
        IN(float) t = times + row;
        foreach (x = 0 ... n) {
            float a = min(t[x - 1], t[x + 1]), b = min(t[x - width], t[x + width]), cost = costs[row + x];
            float both = 0.5f * (a + b + sqrt(2 * cost * cost - (a - b) * (a - b)));
            next[row + x] = min(t[x], select(abs(a - b) < cost, both, min(a, b) + cost));
        }
    }
}

export void fdtd(RANGE, uniform int n, uniform float courant, IN(float) ex, IN(float) ey, IN(float) ez, OUT(float) hx, OUT(float) hy, OUT(float) hz) {
    uniform int row = n + 1, plane = (n + 1) * (n + 1);
    for (uniform int z = lo; z < hi; z++)
        for (uniform int y = 0; y < n; y++) {
            uniform int first = z * plane + y * row;
            foreach (i = first ... first + n) {
                float a = ex[i], b = ey[i], c = ez[i];
                float curl_x = (ez[i + row] - c) - (ey[i + plane] - b), curl_y = (ex[i + plane] - a) - (ez[i + 1] - c);
                float curl_z = (ey[i + 1] - b) - (ex[i + row] - a);
                float next_x = hx[i] - courant * curl_x, next_y = hy[i] - courant * curl_y, next_z = hz[i] - courant * curl_z;
                hx[i] = next_x, hy[i] = next_y, hz[i] = next_z;
            }
        }
}

// The nine fine rows are summed first, with whole vectors, and then the neighbours along that sum, which shuffles pick.
export void coarsen(RANGE, uniform int n, IN(double) fine, OUT(double) coarse) {
    uniform int side = 2 * n + 1;
    OUT(double) sums = uniform new uniform double[side + 2 * programCount];
    foreach (x = side ... side + 2 * programCount) sums[x] = 0;
    for (uniform int z = lo; z < hi; z++)
        for (uniform int y = 0; y < n; y++) {
            IN(double) a = fine + (uniform i64)(2 * z * side + 2 * y) * side;
            IN(double) b = a + side * side;
            IN(double) c = b + side * side;
            foreach (x = 0 ... side) {
                double corners = (a[x] + a[x + 2 * side]) + (c[x] + c[x + 2 * side]), edges = (a[x + side] + c[x + side]) + (b[x] + b[x + 2 * side]);
                sums[x] = corners + 2 * edges + 4 * b[x + side];
            }
            OUT(double) to = coarse + (z * n + y) * n;
            for (uniform int x = 0; x < n; x += programCount) {
                IN(double) s = sums + 2 * x;
                IN(double) t = s + programCount;
                double p = s[programIndex] + s[programIndex + 2] + 2 * s[programIndex + 1];
                double q = t[programIndex] + t[programIndex + 2] + 2 * t[programIndex + 1];
                double value = shuffle(p, q, 2 * programIndex) * (1.0d / 64);
                if (x + programIndex < n) to[x + programIndex] = value;
            }
        }
    delete[] sums;
}

// Three rows of potentials are kept, so that each is computed once.
export void cahnhilliard(RANGE, uniform int n, uniform double dt, uniform double kappa, IN(double) now, OUT(double) next) {
    uniform int w = n + 4, padded = (n + 9) & -8;
    OUT(double) rows = uniform new uniform double[3 * padded];
    OUT(double) above = rows;
    OUT(double) middle = rows + padded;
    OUT(double) below = middle + padded;
    for (uniform int y = lo - 2; y < hi; y++) {
        OUT(double) oldest = above;
        above = middle, middle = below, below = oldest;
        IN(double) c = now + (uniform i64)(y + 3) * w + 1;
        foreach (x = 0 ... n + 2) below[x] = (c[x] * c[x] - 1) * c[x] - kappa * ((c[x - 1] + c[x + 1]) + (c[x - w] + c[x + w]) - 4 * c[x]);
        if (y < lo) continue;
        IN(double) from = now + (uniform i64)(y + 2) * w + 2;
        OUT(double) to = next + (uniform i64)(y + 2) * w + 2;
        foreach (x = 0 ... n) to[x] = from[x] + dt * ((middle[x] + middle[x + 2]) + (above[x + 1] + below[x + 1]) - 4 * middle[x + 1]);
    }
    delete[] rows;
}

// p and z are a row of each field, and pn, ps, zn and zs are the rows beside them.
#define JACOBIANS(w, x, e)                                                                                    \
    ((p[e] - p[w]) * (zn[x] - zs[x]) - (pn[x] - ps[x]) * (z[e] - z[w]) +                                      \
     (p[e] * (zn[e] - zs[e]) - p[w] * (zn[w] - zs[w]) - pn[x] * (zn[e] - zn[w]) + ps[x] * (zs[e] - zs[w])) +  \
     (zn[x] * (pn[e] - pn[w]) - zs[x] * (ps[e] - ps[w]) - z[e] * (pn[e] - ps[e]) + z[w] * (pn[w] - ps[w])))

export void arakawa(RANGE, uniform int n, uniform double h, IN(double) psi, IN(double) zeta, OUT(double) jacobian) {
    uniform double scale = 1 / (12 * h * h);
    for (uniform i64 y = lo; y < hi; y++) {
        uniform i64 north = (y + 1) % n * n, south = (y + n - 1) % n * n;
        IN(double) p = psi + y * n;
        IN(double) pn = psi + north;
        IN(double) ps = psi + south;
        IN(double) z = zeta + y * n;
        IN(double) zn = zeta + north;
        IN(double) zs = zeta + south;
        OUT(double) to = jacobian + y * n;
        to[0] = scale * JACOBIANS(n - 1, 0, 1);
        foreach (x = 1 ... n - 1) to[x] = scale * JACOBIANS(x - 1, x, x + 1);
        to[n - 1] = scale * JACOBIANS(n - 2, n - 1, 0);
    }
}

#define RISE(f, step) ((f + start + step)[x] - (f + start - step)[x])

// The spacing is taken out of the root.
export void smagorinsky(RANGE, uniform int n, uniform double h, IN(double) u, IN(double) v, IN(double) w, OUT(double) viscosity) {
    uniform i64 row = n + 2, plane = (n + 2) * (n + 2);
    uniform double scale = 0.17d * 0.17d * h / 2;
    for (uniform i64 z = lo; z < hi; z++)
        for (uniform i64 y = 0; y < n; y++) {
            uniform i64 start = (z + 1) * plane + (y + 1) * row + 1;
            foreach (x = 0 ... n) {
                double xx = RISE(u, 1), yy = RISE(v, row), zz = RISE(w, plane);
                double xy = RISE(u, row) + RISE(v, 1), xz = RISE(u, plane) + RISE(w, 1), yz = RISE(v, plane) + RISE(w, row);
                (viscosity + (z * n + y) * n)[x] = scale * sqrt(2 * (xx * xx + yy * yy + zz * zz) + xy * xy + xz * xz + yz * yz);
            }
        }
}

static inline double flux(IN(double) q, int x, uniform int step, double speed) {
    double here = q[x], there = (q + step)[x];
    double rise = there - here, other = select(speed > 0, here - (q - step)[x], (q + 2 * step)[x] - there);
    double half = 0.5d * max(min(rise, other), min(max(rise, other), 0.0d));
    return speed * select(speed > 0, here + half, there - half);
}

#define WIDEST 4096

// Each face is computed once. A row's north faces are the next row's south faces.
export void muscl(RANGE, uniform int n, uniform double ratio, IN(double) u, IN(double) v, IN(double) q, OUT(double) next) {
    uniform int row = n + 4;
    uniform double west[WIDEST + 1], south[WIDEST];
    foreach (x = 0 ... n) south[x] = flux(q + (lo + 1) * row + 2, x, row, (v + (lo + 1) * row + 2)[x]);
    for (uniform i64 y = lo; y < hi; y++) {
        uniform i64 start = (y + 2) * row + 2;
        foreach (x = 0 ... n + 1) west[x] = flux(q + start - 1, x, 1, (u + start - 1)[x]);
        foreach (x = 0 ... n) {
            double north = flux(q + start, x, row, (v + start)[x]);
            (next + y * n)[x] = (q + start)[x] - ratio * (west[x + 1] - west[x] + north - south[x]);
            south[x] = north;
        }
    }
}

#define WIDEST_AQUIFER 8192

// The flow into cell i + x from cell j + x.
static inline double inflow(IN(double) k, IN(double) head, uniform int i, uniform int j, int x) {
    double a = (k + i)[x], b = (k + j)[x];
    return 2 * a * b / (a + b) * ((head + j)[x] - (head + i)[x]);
}

// Each face is computed once. A row's north faces are the next row's south faces. At the border, a cell is its own neighbour.
export void darcy(RANGE, uniform int n, uniform double dt, IN(double) conductivity, IN(double) recharge, IN(double) head, OUT(double) next) {
    uniform double west[WIDEST_AQUIFER + 1], south[WIDEST_AQUIFER];
    west[0] = west[n] = 0;
    foreach (x = 0 ... n) south[x] = inflow(conductivity, head, max(lo - 1, (uniform int)0) * n, lo * n, x);
    for (uniform int y = lo; y < hi; y++) {
        uniform int start = y * n, above = min(y + 1, n - 1) * n;
        foreach (x = 1 ... n) west[x] = inflow(conductivity, head, start - 1, start, x);
        foreach (x = 0 ... n) {
            double north = inflow(conductivity, head, start, above, x);
            (next + start)[x] = (head + start)[x] + dt * ((recharge + start)[x] + west[x + 1] - west[x] + north - south[x]);
            south[x] = north;
        }
    }
}

#define TRY(neighbour, weight, bit) slope = (here - neighbour) * weight, direction = slope > steepest ? (int)bit : direction, steepest = max(slope, steepest)
#define DRAIN(kind, west, x, east)                                                                                     \
    {                                                                                                                  \
        kind float here = row[x], slope, steepest = 0;                                                                 \
        kind int direction = 0;                                                                                        \
        TRY(row[east], 1, 1), TRY(below[east], DIAGONAL, 2), TRY(below[x], 1, 4), TRY(below[west], DIAGONAL, 8);       \
        TRY(row[west], 1, 16), TRY(above[west], DIAGONAL, 32), TRY(above[x], 1, 64), TRY(above[east], DIAGONAL, 128);  \
        out[x] = direction;                                                                                            \
    }

// The border is clamped: that gives the cell itself, or a straight neighbour at a diagonal's distance, and neither can win.
export void drainage(RANGE, uniform int width, uniform int height, IN(float) elevation, OUT(u8) directions) {
    const uniform float DIAGONAL = 0.70710678f;
    for (uniform int y = lo; y < hi; y++) {
        IN(float) above = elevation + max(y - 1, (uniform int)0) * width;
        IN(float) row = elevation + y * width;
        IN(float) below = elevation + min(y + 1, height - 1) * width;
        OUT(u8) out = directions + y * width;
        DRAIN(uniform, 0, 0, 1)
        foreach (x = 1 ... width - 1) DRAIN(varying, x - 1, x, x + 1)
        DRAIN(uniform, width - 2, width - 1, width - 1)
    }
}

#define SPIN(kind, west, x, east)                                                                                     \
    {                                                                                                                 \
        kind i8 spin = row[x], around = row[west] + row[east] + above[x] + below[x];                                  \
        kind i8 aligned = select(spin < (i8)0, (kind i8)-around, around);                                             \
        kind bool flips = or(or(aligned <= (kind i8)0, chances[x] < unlikely), and(aligned == (kind i8)2, chances[x] < likely)); \
        out[x] = select(and(flips, ((x) & 1) == turn), (kind i8)-spin, spin);                                         \
    }

// Only two costs are above zero, so their chances are computed once. Both colours are computed, and one may flip.
export void ising(RANGE, uniform int n, uniform int colour, uniform float beta, IN(float) random, IN(i8) spins, OUT(i8) next) {
    uniform float likely = exp(-4 * beta), unlikely = exp(-8 * beta);
    for (uniform int y = lo; y < hi; y++) {
        IN(i8) above = spins + (y + n - 1) % n * n;
        IN(i8) row = spins + y * n;
        IN(i8) below = spins + (y + 1) % n * n;
        IN(float) chances = random + y * n;
        OUT(i8) out = next + y * n;
        uniform int turn = (y + colour) & 1;
        SPIN(uniform, n - 1, 0, 1)
        foreach (x = 1 ... n - 1) SPIN(varying, x - 1, x, x + 1)
        SPIN(uniform, n - 2, n - 1, 0)
    }
}
