#include "../kernel.h"

typedef struct {
    float x, y, z, vx, vy, vz;
} Particle;

void particles(RANGE, float dt, OUT(Particle) all) {
    for (Particle *p = all + lo; p < all + hi; p++) {
        float vy = p->vy - 9.75f * dt, y = p->y + vy * dt;
        p->x += p->vx * dt, p->z += p->vz * dt;
        p->y = fabsf(y), p->vy = y < 0 ? -vy : vy;
    }
}

void forces(RANGE, int each, IN(float) atoms, IN(int) neighbours, OUT(Point) out) {
    for (long i = lo; i < hi; i++) {
        float x = 0, y = 0, z = 0;
#pragma omp simd reduction(+ : x, y, z)
        for (long k = i * each; k < (i + 1) * each; k++) {
            int j = 3 * neighbours[k];
            float dx = atoms[3 * i] - atoms[j], dy = atoms[3 * i + 1] - atoms[j + 1], dz = atoms[3 * i + 2] - atoms[j + 2];
            float r2 = dx * dx + dy * dy + dz * dz, inverse = 1 / (r2 + 1), sixth = inverse * inverse * inverse;
            float s = r2 < 1 ? inverse * sixth * (sixth - 0.5f) : 0;
            x += s * dx, y += s * dy, z += s * dz;
        }
        out[i] = (Point){x, y, z};
    }
}

typedef struct {
    double x, y, charge;
} ChargedParticle;

void deposit(RANGE, long n, IN(ChargedParticle) particles, OUT(double) density) {
    for (const ChargedParticle *p = particles + lo; p < particles + hi; p++) {
        long x = p->x, y = p->y;
        double fx = p->x - x, fy = p->y - y, left = p->charge * (1 - fx), right = p->charge * fx;
        double *corner = density + y * (n + 1) + x;
        corner[0] += left * (1 - fy), corner[1] += right * (1 - fy);
        corner[n + 1] += left * fy, corner[n + 2] += right * fy;
    }
}

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector position, velocity;
} Ion;

static inline Vector plus(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vector times(Vector a, double s) { return (Vector){a.x * s, a.y * s, a.z * s}; }
static inline Vector cross(Vector a, Vector b) { return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

// The six numbers of a corner are interpolated side by side, for a strip of ions. Then the strip is pushed.
void boris(RANGE, long n, double dt, IN(double) fields, IN(Ion) ions, OUT(Ion) next) {
    enum { STRIP = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
        double felt[STRIP][6];
        for (long l = 0; l < count; l++) {
            Vector at = ions[first + l].position;
            long x = at.x, y = at.y;
            double fx = at.x - x, fy = at.y - y;
            const double *low = fields + 6 * (y * (n + 1) + x), *high = low + 6 * (n + 1);
            for (int k = 0; k < 6; k++)
                felt[l][k] = (1 - fx) * (1 - fy) * low[k] + fx * (1 - fy) * low[k + 6] + (1 - fx) * fy * high[k] + fx * fy * high[k + 6];
        }
        for (long l = 0; l < count; l++) {
            const Ion *p = ions + first + l;
            Vector kick = times((Vector){felt[l][0], felt[l][1], felt[l][2]}, dt / 2), t = times((Vector){felt[l][3], felt[l][4], felt[l][5]}, dt / 2);
            Vector v = plus(p->velocity, kick);
            v = plus(plus(v, cross(plus(v, cross(v, t)), times(t, 2 / (1 + t.x * t.x + t.y * t.y + t.z * t.z)))), kick);
            next[first + l] = (Ion){plus(p->position, times(v, dt)), v};
        }
    }
}

// The particles of a cell have the same neighbours, which are copied once into an array for each axis.
// Three cells in a row are one run. Far points fill the last vector.
void sph(RANGE, int n, float scale, IN(int) starts, IN(Point) particles, OUT(float) density) {
    for (long i = lo; i < hi;) {
        int cx = particles[i].x, cy = particles[i].y, cz = particles[i].z, from[9], to[9], runs = 0, room = 16, count = 0;
        for (int z = MAX(cz - 1, 0); z <= MIN(cz + 1, n - 1); z++)
            for (int y = MAX(cy - 1, 0); y <= MIN(cy + 1, n - 1); y++, runs++) {
                const int *row = starts + (z * n + y) * n;
                from[runs] = row[MAX(cx - 1, 0)], to[runs] = row[MIN(cx + 2, n)], room += to[runs] - from[runs];
            }
        _Alignas(64) float xs[room], ys[room], zs[room];
        for (int r = 0; r < runs; r++)
            for (long j = from[r]; j < to[r]; j++, count++) xs[count] = particles[j].x, ys[count] = particles[j].y, zs[count] = particles[j].z;
        for (; count % 16; count++) xs[count] = ys[count] = zs[count] = -2;
        for (long end = MIN(hi, starts[(cz * n + cy) * n + cx + 1]); i < end; i++) {
            Point p = particles[i];
            float sums[16] = {0}, sum = 0;
            for (long j = 0; j < count; j += 16)
#pragma omp simd
                for (int l = 0; l < 16; l++) {
                    float dx = p.x - xs[j + l], dy = p.y - ys[j + l], dz = p.z - zs[j + l], w = 1 - dx * dx - dy * dy - dz * dz;
                    w = MAX(w, 0.0f);
                    sums[l] += w * w * w;
                }
            for (int l = 0; l < 8; l++) sum += sums[l] + sums[l + 8];
            density[i] = scale * sum;
        }
    }
}

// The moments are inverted once, and each length once.
void tumble(RANGE, float dt, float ix, float iy, float iz, IN(float) torques, IN(float) spins, IN(float) attitudes, OUT(float) next_spins,
            OUT(float) next_attitudes) {
    float kx = dt / ix, ky = dt / iy, kz = dt / iz, half = dt / 2;
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        float sx = spins[3 * i], sy = spins[3 * i + 1], sz = spins[3 * i + 2];
        float x = sx + kx * (torques[3 * i] + (iy - iz) * sy * sz), y = sy + ky * (torques[3 * i + 1] + (iz - ix) * sz * sx);
        float z = sz + kz * (torques[3 * i + 2] + (ix - iy) * sx * sy);
        next_spins[3 * i] = x, next_spins[3 * i + 1] = y, next_spins[3 * i + 2] = z;
        float a = attitudes[4 * i], b = attitudes[4 * i + 1], c = attitudes[4 * i + 2], d = attitudes[4 * i + 3];
        float p = a - half * (b * x + c * y + d * z), q = b + half * (a * x + c * z - d * y);
        float r = c + half * (a * y - b * z + d * x), s = d + half * (a * z + b * y - c * x);
        float scale = 1 / sqrtf(p * p + q * q + r * r + s * s);
        next_attitudes[4 * i] = p * scale, next_attitudes[4 * i + 1] = q * scale, next_attitudes[4 * i + 2] = r * scale, next_attitudes[4 * i + 3] = s * scale;
    }
}

// The solvent is copied into an array for each axis. An atom's bins are all found first, and then counted.
// Pairs that are too far go to spare bins, of which there are many so that their counts do not wait for each other.
void rdf(RANGE, long solvents, long bins, float box, IN(Point) solute, IN(Point) solvent, OUT(double) counts) {
    enum { SPARE = 64 };
    _Alignas(64) float x[solvents], y[solvents], z[solvents];
    _Alignas(64) u32 found[solvents];
    long own[bins + SPARE];
    float inverse = 1 / box, scale = 2 * bins / box;
    int limit = bins, n = solvents;
    memset(own, 0, sizeof own);
    for (int j = 0; j < n; j++) x[j] = solvent[j].x, y[j] = solvent[j].y, z[j] = solvent[j].z;
    for (long i = lo; i < hi; i++) {
        float ax = solute[i].x, ay = solute[i].y, az = solute[i].z;
#pragma omp simd
        for (int j = 0; j < n; j++) {
            float dx = x[j] - ax, dy = y[j] - ay, dz = z[j] - az;
            dx -= box * rintf(dx * inverse), dy -= box * rintf(dy * inverse), dz -= box * rintf(dz * inverse);
            int bin = sqrtf(dx * dx + dy * dy + dz * dz) * scale;
            found[j] = bin < limit ? bin : limit + (j & (SPARE - 1));
        }
#pragma GCC unroll 4
        for (int j = 0; j < n; j++) own[found[j]]++;
    }
    for (long b = 0; b < bins; b++) counts[b] = own[b];
}

// A strip of birds meets one other at a time; the last may repeat to fill it. A bird is at no distance from itself, which adds nothing.
void boids(RANGE, long count, IN(float) flock, OUT(float) next) {
    enum { STRIP = 32 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float x[STRIP], y[STRIP], away_x[STRIP] = {0}, away_y[STRIP] = {0}, seen[STRIP] = {0};
        _Alignas(64) float sum_x[STRIP] = {0}, sum_y[STRIP] = {0}, sum_vx[STRIP] = {0}, sum_vy[STRIP] = {0};
        for (int l = 0; l < STRIP; l++) x[l] = flock[4 * MIN(first + l, hi - 1)], y[l] = flock[4 * MIN(first + l, hi - 1) + 1];
        for (long j = 0; j < count; j++) {
            float ox = flock[4 * j], oy = flock[4 * j + 1], vx = flock[4 * j + 2], vy = flock[4 * j + 3];
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                float dx = ox - x[l], dy = oy - y[l], square = dx * dx + dy * dy;
                float close = square < 64 ? 1.0f : 0.0f, visible = (square >= 64) & (square < 1600) ? 1.0f : 0.0f;
                away_x[l] -= close * dx, away_y[l] -= close * dy, seen[l] += visible;
                sum_x[l] += visible * dx, sum_y[l] += visible * dy, sum_vx[l] += visible * vx, sum_vy[l] += visible * vy;
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            const float *b = flock + 4 * (first + l);
            float vx = b[2] + 0.05f * away_x[l], vy = b[3] + 0.05f * away_y[l], *to = next + 4 * (first + l);
            if (seen[l] > 0) {
                float share = 1 / seen[l];
                vx += 0.005f * sum_x[l] * share + 0.05f * (sum_vx[l] * share - b[2]);
                vy += 0.005f * sum_y[l] * share + 0.05f * (sum_vy[l] * share - b[3]);
            }
            float speed = sqrtf(vx * vx + vy * vy), scale = 6 / MAX(speed, 6);
            vx *= scale, vy *= scale;
            to[0] = b[0] + vx, to[1] = b[1] + vy, to[2] = vx, to[3] = vy;
        }
    }
}

typedef struct {
    double x, y, z, mass, side;
    i64 next;
} Cell;

// A strip of stars walks the tree together; the last may repeat to fill it. A star that takes a cell whole rests until the walk has left that cell.
void barneshut(RANGE, long count, double theta, double softening, IN(Cell) tree, IN(double) stars, OUT(double) accelerations) {
    enum { STRIP = 16 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double at[3][STRIP], a[3][STRIP] = {0};
        _Alignas(64) i64 resume[STRIP] = {0};
        for (int l = 0; l < STRIP; l++)
            for (int k = 0; k < 3; k++) at[k][l] = stars[3 * MIN(first + l, hi - 1) + k];
        for (long i = 0; i < count;) {
            double x = tree[i].x, y = tree[i].y, z = tree[i].z, mass = tree[i].mass, area = tree[i].side * tree[i].side;
            i64 next = tree[i].next, opened = 0;
#pragma omp simd reduction(| : opened)
            for (int l = 0; l < STRIP; l++) {
                double dx = x - at[0][l], dy = y - at[1][l], dz = z - at[2][l], square = dx * dx + dy * dy + dz * dz;
                i64 awake = -(i64)(resume[l] <= i), near = -(i64)(area >= theta * theta * square), taken = awake & ~near;
                square += softening * softening;
                double pull = (taken ? mass : 0) / (square * sqrt(square));
                a[0][l] += pull * dx, a[1][l] += pull * dy, a[2][l] += pull * dz;
                resume[l] = MAX(resume[l], next & taken), opened |= awake & near;
            }
            i = opened ? i + 1 : next;
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++)
            for (int k = 0; k < 3; k++) accelerations[3 * (first + l) + k] = a[k][l];
    }
}

// A strip of molecules is transposed, and steps until all of it has converged; the last may repeat to fill it.
void shake(RANGE, double tolerance, IN(double) before, IN(double) moved, OUT(double) after) {
    enum { STRIP = 32 };
    static const double mobilities[3] = {1 / 15.999, 1 / 1.008, 1 / 1.008}, squares[3] = {0.1 * 0.1, 0.1633 * 0.1633, 0.1 * 0.1};
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double atoms[9][STRIP], along[9][STRIP];
        for (int l = 0; l < STRIP; l++) {
            long at = 9 * MIN(first + l, hi - 1);
            for (int k = 0; k < 9; k++) atoms[k][l] = moved[at + k], along[k][l] = before[at + k] - before[at + (k + 3) % 9];
        }
        i64 unsettled = 1;
        for (int step = 0; step < 100 && unsettled; step++) {
            unsettled = 0;
            for (int l = 0; l < STRIP; l++)
#pragma GCC unroll 3
                for (int i = 0; i < 3; i++) {
                    int j = (i + 1) % 3, a = 3 * i, b = 3 * j;
                    double x = atoms[a][l] - atoms[b][l], y = atoms[a + 1][l] - atoms[b + 1][l], z = atoms[a + 2][l] - atoms[b + 2][l];
                    double rx = along[a][l], ry = along[a + 1][l], rz = along[a + 2][l], miss = squares[i] - (x * x + y * y + z * z);
                    i64 off = -(i64)(fabs(miss) > tolerance * squares[i]);
                    union { double number; i64 bits; } push = {miss / (2 * (mobilities[i] + mobilities[j]) * (x * rx + y * ry + z * rz))};
                    push.bits &= off, unsettled |= off;
                    double forth = push.number * mobilities[i], back = push.number * mobilities[j];
                    atoms[a][l] += forth * rx, atoms[a + 1][l] += forth * ry, atoms[a + 2][l] += forth * rz;
                    atoms[b][l] -= back * rx, atoms[b + 1][l] -= back * ry, atoms[b + 2][l] -= back * rz;
                }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++)
            for (int k = 0; k < 9; k++) after[9 * (first + l) + k] = atoms[k][l];
    }
}

static inline float blend(const float *f, int i, int n, float fx, float fy) {
    float south = f[i] + fx * (f[i + 2] - f[i]), north = f[i + 2 * n] + fx * (f[i + 2 * n + 2] - f[i + 2 * n]);
    return south + fy * (north - south);
}

// A strip of particles takes each of the four stages together.
void tracers(RANGE, long side, float dt, IN(float) current, IN(float) before, OUT(float) after) {
    enum { STRIP = 256 };
    const float ahead[4] = {0, dt / 2, dt / 2, dt}, weights[4] = {dt / 6, dt / 3, dt / 3, dt / 6}, edge = side - 1;
    int n = side;
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float u[STRIP] = {0}, v[STRIP] = {0}, dx[STRIP] = {0}, dy[STRIP] = {0};
        const float *at = before + 2 * first;
        long count = MIN(STRIP, hi - first);
        for (int stage = 0; stage < 4; stage++)
#pragma omp simd
            for (long l = 0; l < count; l++) {
                float x = at[2 * l] + ahead[stage] * u[l], y = at[2 * l + 1] + ahead[stage] * v[l];
                x = MAX(x, 0.0f), y = MAX(y, 0.0f), x = MIN(x, edge), y = MIN(y, edge);
                int column = MIN((int)x, n - 2), row = MIN((int)y, n - 2), i = 2 * (row * n + column);
                u[l] = blend(current, i, n, x - column, y - row), v[l] = blend(current, i + 1, n, x - column, y - row);
                dx[l] += weights[stage] * u[l], dy[l] += weights[stage] * v[l];
            }
        for (long l = 0; l < count; l++) after[2 * (first + l)] = at[2 * l] + dx[l], after[2 * (first + l) + 1] = at[2 * l + 1] + dy[l];
    }
}

typedef struct {
    double position[3], velocity[3], radius;
} Grain;

// A strip's touching pairs are copied together, without a branch, into an array for each quantity.
void contacts(RANGE, double stiffness, double damping, double drag, double friction, IN(Grain) grains, IN(int) pairs, OUT(double) forces) {
    enum { STRIP = 128 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double d[3][STRIP], v[3][STRIP], reach[STRIP], product[STRIP];
        long end = MIN(first + STRIP, hi), touching[STRIP], n = 0;
        for (long i = first; i < end; i++) {
            const Grain *a = grains + pairs[2 * i], *b = grains + pairs[2 * i + 1];
            double x = a->position[0] - b->position[0], y = a->position[1] - b->position[1], z = a->position[2] - b->position[2], r = a->radius + b->radius;
            for (int k = 0; k < 3; k++) v[k][n] = a->velocity[k] - b->velocity[k];
            d[0][n] = x, d[1][n] = y, d[2][n] = z, reach[n] = r, product[n] = a->radius * b->radius, touching[n] = i;
            n += x * x + y * y + z * z < r * r;
        }
#pragma omp simd
        for (long l = 0; l < n; l++) {
            double distance = sqrt(d[0][l] * d[0][l] + d[1][l] * d[1][l] + d[2][l] * d[2][l]), inverse = 1 / distance, gap = reach[l] - distance;
            double x = d[0][l] * inverse, y = d[1][l] * inverse, z = d[2][l] * inverse, overlap = MAX(gap, 0.0);
            double parting = v[0][l] * x + v[1][l] * y + v[2][l] * z;
            double push = sqrt(overlap * product[l] / reach[l]) * (stiffness * overlap - damping * parting);
            push = MAX(push, 0.0);
            double sx = v[0][l] - parting * x, sy = v[1][l] - parting * y, sz = v[2][l] - parting * z;
            double limit = friction * push / sqrt(sx * sx + sy * sy + sz * sz), rub = MIN(limit, drag);
            d[0][l] = push * x - rub * sx, d[1][l] = push * y - rub * sy, d[2][l] = push * z - rub * sz;
        }
        memset(forces + 3 * first, 0, 3 * (end - first) * sizeof(double));
        for (long l = 0; l < n; l++)
            for (int k = 0; k < 3; k++) forces[3 * touching[l] + k] = d[k][l];
    }
}

enum { ATOMS = 16 };

static inline float total(const float *lanes) {
    float quarters[4];
#pragma omp simd
    for (int l = 0; l < 4; l++) quarters[l] = (lanes[l] + lanes[l + 8]) + (lanes[l + 4] + lanes[l + 12]);
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

// Each of 16 lanes has its own sums, and atoms past a molecule's end have no mass. The first pass leaves an array for each field.
void gyration(RANGE, IN(int) offsets, IN(float) atoms, OUT(float) radii) {
    enum { MOST = 1024 };
    _Alignas(64) float x[MOST], y[MOST], z[MOST], m[MOST];
    for (long i = lo; i < hi; i++) {
        _Alignas(64) float sx[ATOMS] = {0}, sy[ATOMS] = {0}, sz[ATOMS] = {0}, sm[ATOMS] = {0}, moments[ATOMS] = {0};
        const float *molecule = atoms + 4L * offsets[i];
        int n = offsets[i + 1] - offsets[i];
        for (long first = 0; first < n; first += ATOMS) {
            int left = n - first;
#pragma omp simd
            for (int l = 0; l < ATOMS; l++) {
                long k = first + l;
                float ax = molecule[4 * k], ay = molecule[4 * k + 1], az = molecule[4 * k + 2], mass = molecule[4 * k + 3] * (l < left);
                x[k] = ax, y[k] = ay, z[k] = az, m[k] = mass;
                sx[l] += mass * ax, sy[l] += mass * ay, sz[l] += mass * az, sm[l] += mass;
            }
        }
        float inverse = 1 / total(sm), cx = total(sx) * inverse, cy = total(sy) * inverse, cz = total(sz) * inverse;
        for (long first = 0; first < n; first += ATOMS)
#pragma omp simd
            for (int l = 0; l < ATOMS; l++) {
                float dx = x[first + l] - cx, dy = y[first + l] - cy, dz = z[first + l] - cz;
                moments[l] += m[first + l] * (dx * dx + dy * dy + dz * dz);
            }
        radii[i] = sqrtf(total(moments) * inverse);
    }
}
