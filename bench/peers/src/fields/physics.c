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
