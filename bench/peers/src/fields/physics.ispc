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
