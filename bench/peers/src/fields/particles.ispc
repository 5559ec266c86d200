#include "../kernel.h"

struct Particle {
    float x, y, z, vx, vy, vz;
};

// Scalar on purpose: the library has no transpose for six fields, and gathers and scatters are slower.
export void particles(RANGE, uniform float dt, OUT(Particle) all) {
    for (OUT(Particle) p = all + lo; p < all + hi; p++) {
        uniform float vy = p->vy - 9.75f * dt;
        uniform float y = p->y + vy * dt;
        p->x += p->vx * dt, p->z += p->vz * dt;
        p->y = abs(y), p->vy = select(y < 0, -vy, vy);
    }
}

export void forces(RANGE, uniform int each, IN(Point) atoms, IN(int) neighbours, OUT(Point) out) {
    for (uniform int i = lo; i < hi; i++) {
        float x = 0, y = 0, z = 0;
        foreach (k = i * each ... (i + 1) * each) {
            int j = neighbours[k];
            float dx = atoms[i].x - atoms[j].x, dy = atoms[i].y - atoms[j].y, dz = atoms[i].z - atoms[j].z;
            float r2 = dx * dx + dy * dy + dz * dz;
            float inverse = 1 / (r2 + 1);
            float sixth = inverse * inverse * inverse;
            float s = r2 < 1 ? inverse * sixth * (sixth - 0.5f) : 0;
            x += s * dx, y += s * dy, z += s * dz;
        }
        out[i].x = reduce_add(x), out[i].y = reduce_add(y), out[i].z = reduce_add(z);
    }
}

struct ChargedParticle {
    double x, y, charge;
};

// Scalar on purpose: lanes would collide.
export void deposit(RANGE, uniform int n, IN(ChargedParticle) particles, OUT(double) density) {
    for (IN(ChargedParticle) p = particles + lo; p < particles + hi; p++) {
        uniform int x = p->x, y = p->y;
        uniform double fx = p->x - x, fy = p->y - y;
        uniform double left = p->charge * (1 - fx), right = p->charge * fx;
        OUT(double) corner = density + y * (n + 1) + x;
        corner[0] += left * (1 - fy), corner[1] += right * (1 - fy);
        corner[n + 1] += left * fy, corner[n + 2] += right * fy;
    }
}

typedef uniform double<3> Vector;

static inline Vector vector_at(IN(double) p) {
    Vector v = {p[0], p[1], p[2]};
    return v;
}

static inline Vector cross(Vector a, Vector b) {
    Vector v = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return v;
}

// Short vectors on purpose: with an ion in each lane, a step would take 30 gathers and 6 scatters.
export void boris(RANGE, uniform int n, uniform double dt, IN(double) fields, IN(double) ions, OUT(double) next) {
    for (uniform int i = lo; i < hi; i++) {
        Vector at = vector_at(ions + 6 * i);
        uniform int x = at.x, y = at.y;
        uniform double fx = at.x - x, fy = at.y - y;
        IN(double) low = fields + 6 * (y * (n + 1) + x);
        IN(double) high = low + 6 * (n + 1);
#define FELT(k) ((1 - fx) * (1 - fy) * vector_at(low + k) + fx * (1 - fy) * vector_at(low + k + 6) + (1 - fx) * fy * vector_at(high + k) + fx * fy * vector_at(high + k + 6))
        Vector kick = FELT(0) * (dt / 2), t = FELT(3) * (dt / 2);
        Vector v = vector_at(ions + 6 * i + 3) + kick;
        v = v + cross(v + cross(v, t), t * (2 / (1 + t.x * t.x + t.y * t.y + t.z * t.z))) + kick;
        at = at + v * dt;
        for (uniform int k = 0; k < 3; k++) next[6 * i + k] = at[k], next[6 * i + 3 + k] = v[k];
    }
}

// The particles of a cell have the same neighbours, which are copied once into an array for each axis. Three cells in a row are one run.
export void sph(RANGE, uniform int n, uniform float scale, IN(int) starts, IN(Point) particles, OUT(float) density) {
    uniform int room = starts[n * n * n];
    OUT(float) xs = uniform new uniform float[3 * room];
    OUT(float) ys = xs + room;
    OUT(float) zs = ys + room;
    for (uniform int i = lo; i < hi;) {
        uniform int cx = particles[i].x, cy = particles[i].y, cz = particles[i].z, count = 0;
        for (uniform int z = max(cz - 1, 0); z <= min(cz + 1, n - 1); z++)
            for (uniform int y = max(cy - 1, 0); y <= min(cy + 1, n - 1); y++) {
                IN(int) row = starts + (z * n + y) * n;
                uniform int from = row[max(cx - 1, 0)], to = row[min(cx + 2, n)];
                IN(Point) run = particles + from;
                foreach (j = 0 ... to - from) xs[count + j] = run[j].x, ys[count + j] = run[j].y, zs[count + j] = run[j].z;
                count += to - from;
            }
        for (uniform int end = min(hi, starts[(cz * n + cy) * n + cx + 1]); i < end; i++) {
            uniform Point p = particles[i];
            float sum = 0;
            foreach (j = 0 ... count) {
                float dx = p.x - xs[j], dy = p.y - ys[j], dz = p.z - zs[j];
                float w = max(1 - dx * dx - dy * dy - dz * dz, 0.0f);
                sum += w * w * w;
            }
            density[i] = scale * reduce_add(sum);
        }
    }
    delete[] xs;
}

// Advances the spin (x, y, z) and the attitude (a, b, c, d).
static inline void turn(uniform float dt, uniform float ix, uniform float iy, uniform float iz, float tx, float ty, float tz,
                        float &x, float &y, float &z, float &a, float &b, float &c, float &d) {
    uniform float half = dt / 2;
    float dx = tx + (iy - iz) * y * z, dy = ty + (iz - ix) * z * x, dz = tz + (ix - iy) * x * y;
    x += dt / ix * dx, y += dt / iy * dy, z += dt / iz * dz;
    float p = a - half * (b * x + c * y + d * z), q = b + half * (a * x + c * z - d * y);
    float r = c + half * (a * y - b * z + d * x), s = d + half * (a * z + b * y - c * x);
    float scale = rsqrt(p * p + q * q + r * r + s * s);
    a = p * scale, b = q * scale, c = r * scale, d = s * scale;
}

// The moments are inverted once, and each length once. A whole gang's grains are loaded and stored together.
export void tumble(RANGE, uniform float dt, uniform float ix, uniform float iy, uniform float iz, OUT(float) torques, OUT(float) spins,
                   OUT(float) attitudes, OUT(float) next_spins, OUT(float) next_attitudes) {
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        float tx, ty, tz, x, y, z, a, b, c, d;
        aos_to_soa3(torques + 3 * first, &tx, &ty, &tz);
        aos_to_soa3(spins + 3 * first, &x, &y, &z);
        aos_to_soa4(attitudes + 4 * first, &a, &b, &c, &d);
        turn(dt, ix, iy, iz, tx, ty, tz, x, y, z, a, b, c, d);
        soa_to_aos3(x, y, z, next_spins + 3 * first);
        soa_to_aos4(a, b, c, d, next_attitudes + 4 * first);
    }
    foreach (i = first ... hi) {
        float x = spins[3 * i], y = spins[3 * i + 1], z = spins[3 * i + 2];
        float a = attitudes[4 * i], b = attitudes[4 * i + 1], c = attitudes[4 * i + 2], d = attitudes[4 * i + 3];
        turn(dt, ix, iy, iz, torques[3 * i], torques[3 * i + 1], torques[3 * i + 2], x, y, z, a, b, c, d);
        next_spins[3 * i] = x, next_spins[3 * i + 1] = y, next_spins[3 * i + 2] = z;
        next_attitudes[4 * i] = a, next_attitudes[4 * i + 1] = b, next_attitudes[4 * i + 2] = c, next_attitudes[4 * i + 3] = d;
    }
}

// The solvent is copied into an array for each axis. The bins of an atom's near pairs are packed together first, and then counted.
export void rdf(RANGE, uniform int solvents, uniform int bins, uniform float box, IN(float) solute, IN(float) solvent, OUT(double) totals) {
    uniform int padded = (solvents + 15) & -16;
    OUT(float) x = uniform new uniform float[3 * padded];
    OUT(float) y = x + padded;
    OUT(float) z = y + padded;
    OUT(int) found = uniform new uniform int[solvents + programCount];
    OUT(i64) own = uniform new uniform i64[bins];
    uniform float inverse = 1 / box, scale = 2 * bins / box;
    foreach (b = 0 ... bins) own[b] = 0;
    foreach (j = 0 ... solvents) x[j] = solvent[3 * j], y[j] = solvent[3 * j + 1], z[j] = solvent[3 * j + 2];
    for (uniform int i = lo; i < hi; i++) {
        uniform float ax = solute[3 * i], ay = solute[3 * i + 1], az = solute[3 * i + 2];
        uniform int near = 0;
        foreach (j = 0 ... solvents) {
            float dx = x[j] - ax, dy = y[j] - ay, dz = z[j] - az;
            dx -= box * round(dx * inverse), dy -= box * round(dy * inverse), dz -= box * round(dz * inverse);
            int bin = (int)(sqrt(dx * dx + dy * dy + dz * dz) * scale);
            if (bin < bins) near += packed_store_active(found + near, bin);
        }
#pragma unroll 4
        for (uniform int j = 0; j < near; j++) own[found[j]]++;
    }
    foreach (b = 0 ... bins) totals[b] = own[b];
    delete[] x;
    delete[] found;
    delete[] own;
}

// Each lane has a bird, and all meet one other at a time. A bird is at no distance from itself, which adds nothing.
export void boids(RANGE, uniform int count, IN(float) flock, OUT(float) next) {
    foreach (i = lo ... hi) {
        float x = flock[4 * i], y = flock[4 * i + 1], away_x = 0, away_y = 0, sum_x = 0, sum_y = 0, sum_vx = 0, sum_vy = 0, seen = 0;
        for (uniform int j = 0; j < count; j++) {
            IN(float) other = flock + 4 * j;
            float dx = other[0] - x, dy = other[1] - y;
            float square = dx * dx + dy * dy;
            bool close = square < 64;
            bool visible = and(!close, square < 1600.0f);
            away_x = select(close, away_x - dx, away_x), away_y = select(close, away_y - dy, away_y);
            sum_x = select(visible, sum_x + dx, sum_x), sum_y = select(visible, sum_y + dy, sum_y), seen = select(visible, seen + 1, seen);
            sum_vx = select(visible, sum_vx + other[2], sum_vx), sum_vy = select(visible, sum_vy + other[3], sum_vy);
        }
        float old_vx = flock[4 * i + 2], old_vy = flock[4 * i + 3];
        float vx = old_vx + 0.05f * away_x, vy = old_vy + 0.05f * away_y;
        if (seen > 0) {
            float share = 1 / seen;
            vx += 0.005f * sum_x * share + 0.05f * (sum_vx * share - old_vx);
            vy += 0.005f * sum_y * share + 0.05f * (sum_vy * share - old_vy);
        }
        float scale = 6 / max(sqrt(vx * vx + vy * vy), 6.0f);
        vx *= scale, vy *= scale;
        next[4 * i] = x + vx, next[4 * i + 1] = y + vy, next[4 * i + 2] = vx, next[4 * i + 3] = vy;
    }
}

struct Cell {
    double x, y, z, mass, side;
    i64 next;
};

// A gang of stars walks the tree together. A star that takes a cell whole rests until the walk has left that cell.
export void barneshut(RANGE, uniform int count, uniform double theta, uniform double softening, IN(Cell) tree, IN(double) stars, OUT(double) accelerations) {
    foreach (s = lo ... hi) {
        double x = stars[3 * s], y = stars[3 * s + 1], z = stars[3 * s + 2], ax = 0, ay = 0, az = 0;
        int resume = 0;
        for (uniform int i = 0; i < count;) {
            IN(Cell) c = tree + i;
            uniform int next = c->next;
            double dx = c->x - x, dy = c->y - y, dz = c->z - z;
            double square = dx * dx + dy * dy + dz * dz;
            bool awake = resume <= i, near = c->side * c->side >= theta * theta * square;
            if (and(awake, !near)) {
                square += softening * softening;
                double pull = c->mass / (square * sqrt(square));
                ax += pull * dx, ay += pull * dy, az += pull * dz, resume = next;
            }
            i = any(and(awake, near)) ? i + 1 : next;
        }
        accelerations[3 * s] = ax, accelerations[3 * s + 1] = ay, accelerations[3 * s + 2] = az;
    }
}

// Each lane has a molecule, and the gang steps until all of it has converged.
export void shake(RANGE, uniform double tolerance, IN(double) before, IN(double) moved, OUT(double) after) {
    const uniform double mobilities[3] = {1 / 15.999d, 1 / 1.008d, 1 / 1.008d}, squares[3] = {0.1d * 0.1d, 0.1633d * 0.1633d, 0.1d * 0.1d};
    foreach (m = lo ... hi) {
        double<3> old[3], atoms[3];
#pragma unroll
        for (uniform int k = 0; k < 9; k++) old[k / 3][k % 3] = before[9 * m + k], atoms[k / 3][k % 3] = moved[9 * m + k];
        bool unsettled = true;
        for (uniform int step = 0; step < 100 && any(unsettled); step++) {
            unsettled = false;
#pragma unroll
            for (uniform int i = 0; i < 3; i++) {
                uniform int j = (i + 1) % 3;
                double<3> bond = atoms[i] - atoms[j], along = old[i] - old[j];
                double miss = squares[i] - (bond.x * bond.x + bond.y * bond.y + bond.z * bond.z);
                bool off = abs(miss) > tolerance * squares[i];
                double push = select(off, miss, 0.0d) / (2 * (mobilities[i] + mobilities[j]) * (bond.x * along.x + bond.y * along.y + bond.z * along.z));
                atoms[i] = atoms[i] + along * (push * mobilities[i]), atoms[j] = atoms[j] - along * (push * mobilities[j]);
                unsettled = or(unsettled, off);
            }
        }
#pragma unroll
        for (uniform int k = 0; k < 9; k++) after[9 * m + k] = atoms[k / 3][k % 3];
    }
}

static inline float<2> load_pair(IN(u64) pairs, int i) {
    u64 word = pairs[i];
    float<2> pair = {floatbits((u32)word), floatbits((u32)(word >> 32))};
    return pair;
}

static inline float<2> velocity_at(IN(u64) current, uniform int n, float<2> at) {
    float edge = n - 1;
    float x = clamp(at.x, 0.0f, edge), y = clamp(at.y, 0.0f, edge);
    int column = min((int)x, n - 2), row = min((int)y, n - 2);
    int i = row * n + column;
    float<2> south = load_pair(current, i), north = load_pair(current + n, i);
    south = south + (load_pair(current + 1, i) - south) * (x - column);
    north = north + (load_pair(current + n + 1, i) - north) * (x - column);
    return south + (north - south) * (y - row);
}

// Each lane has a particle. A pair is loaded and stored as one word.
export void tracers(RANGE, uniform int n, uniform float dt, IN(u64) current, IN(u64) before, OUT(u64) after) {
    foreach (i = lo ... hi) {
        float<2> at = load_pair(before, i);
        float<2> k1 = velocity_at(current, n, at);
        float<2> k2 = velocity_at(current, n, at + k1 * (dt / 2));
        float<2> k3 = velocity_at(current, n, at + k2 * (dt / 2));
        float<2> k4 = velocity_at(current, n, at + k3 * dt);
        at = at + (k1 + (k2 + k3) * 2.0f + k4) * (dt / 6);
        after[i] = (u64)intbits(at.x) | (u64)intbits(at.y) << 32;
    }
}

static const uniform int PAIRS = 256;

struct Grain {
    double position[3], velocity[3], radius;
};

// A strip's touching pairs are copied together, without a branch, into an array for each quantity.
export void contacts(RANGE, uniform double stiffness, uniform double damping, uniform double drag, uniform double friction, IN(Grain) grains, IN(int) pairs,
                     OUT(double) forces) {
    for (uniform int first = lo; first < hi; first += PAIRS) {
        uniform double d[3][PAIRS], v[3][PAIRS], reach[PAIRS], product[PAIRS];
        uniform int end = min(first + PAIRS, hi), touching[PAIRS], n = 0;
        for (uniform i64 i = first; i < end; i++) {
            IN(Grain) a = grains + pairs[2 * i];
            IN(Grain) b = grains + pairs[2 * i + 1];
            uniform double square = 0, r = a->radius + b->radius;
#pragma unroll
            for (uniform int k = 0; k < 3; k++) {
                uniform double apart = a->position[k] - b->position[k];
                d[k][n] = apart, v[k][n] = a->velocity[k] - b->velocity[k], square += apart * apart;
            }
            reach[n] = r, product[n] = a->radius * b->radius, touching[n] = i;
            n += square < r * r ? 1 : 0;
        }
        foreach (l = 0 ... n) {
            double distance = sqrt(d[0][l] * d[0][l] + d[1][l] * d[1][l] + d[2][l] * d[2][l]);
            double inverse = 1 / distance, overlap = max(reach[l] - distance, 0.0d);
            double x = d[0][l] * inverse, y = d[1][l] * inverse, z = d[2][l] * inverse;
            double parting = v[0][l] * x + v[1][l] * y + v[2][l] * z;
            double push = max(sqrt(overlap * product[l] / reach[l]) * (stiffness * overlap - damping * parting), 0.0d);
            double sx = v[0][l] - parting * x, sy = v[1][l] - parting * y, sz = v[2][l] - parting * z;
            double limit = friction * push / sqrt(sx * sx + sy * sy + sz * sz);
            double rub = limit < drag ? limit : drag;
            d[0][l] = push * x - rub * sx, d[1][l] = push * y - rub * sy, d[2][l] = push * z - rub * sz;
        }
        foreach (k = 3 * first ... 3 * end) forces[k] = 0;
        for (uniform int l = 0; l < n; l++) {
            OUT(double) force = forces + 3 * touching[l];
            force[0] = d[0][l], force[1] = d[1][l], force[2] = d[2][l];
        }
    }
}

// The lanes share a molecule, and atoms past its end have no mass. The first pass leaves an array for each field.
export void gyration(RANGE, IN(int) offsets, IN(float) atoms, OUT(float) radii) {
    float x[1024 / programCount], y[1024 / programCount], z[1024 / programCount], m[1024 / programCount];
    for (uniform i64 i = lo; i < hi; i++) {
        OUT(float) molecule = (OUT(float))atoms + 4 * (uniform i64)offsets[i];
        uniform int n = offsets[i + 1] - offsets[i];
        float sx = 0, sy = 0, sz = 0, sm = 0, moment = 0;
        for (uniform int g = 0; g * programCount < n; g++) {
            float ax, ay, az, mass;
            aos_to_soa4(molecule + 4 * g * programCount, &ax, &ay, &az, &mass);
            mass = select(g * programCount + programIndex < n, mass, 0.0f);
            x[g] = ax, y[g] = ay, z[g] = az, m[g] = mass;
            sx += mass * ax, sy += mass * ay, sz += mass * az, sm += mass;
        }
        uniform float inverse = 1 / reduce_add(sm);
        uniform float cx = reduce_add(sx) * inverse, cy = reduce_add(sy) * inverse, cz = reduce_add(sz) * inverse;
        for (uniform int g = 0; g * programCount < n; g++) {
            float dx = x[g] - cx, dy = y[g] - cy, dz = z[g] - cz;
            moment += m[g] * (dx * dx + dy * dy + dz * dz);
        }
        radii[i] = sqrt(reduce_add(moment) * inverse);
    }
}
