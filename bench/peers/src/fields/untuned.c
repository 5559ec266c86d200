#include "../kernel.h"

void curves(RANGE, IN(u8) table, IN(u32) src, OUT(u32) dst) {
    for (long i = lo; i < hi; i++) {
        u32 p = src[i];
        dst[i] = table[p & 255] | table[p >> 8 & 255] << 8 | table[p >> 16 & 255] << 16 | (p & 0xFF000000);
    }
}

// In tiles, so that a cache line of the source is used up before it is dropped.
void turn(RANGE, long width, long height, IN(u32) src, OUT(u32) dst) {
    enum { TILE = 64 };
    for (long top = lo; top < hi; top += TILE)
        for (long left = 0; left < height; left += TILE)
            for (long y = top; y < MIN(top + TILE, hi); y++)
                for (long x = left; x < MIN(left + TILE, height); x++) dst[y * height + x] = src[(height - 1 - x) * width + y];
}

// Adding just under a half and truncating rounds as roundf does, and gcc vectorises it.
void absmax(RANGE, int dim, IN(float) vectors, OUT(i8) codes, OUT(float) scales) {
    for (long i = lo; i < hi; i++) {
        const float *v = vectors + i * dim;
        float largest = 1e-12f;
#pragma omp simd reduction(max : largest)
        for (long k = 0; k < dim; k++) largest = MAX(largest, fabsf(v[k]));
        float scale = scales[i] = largest / 127;
        for (long k = 0; k < dim; k++) codes[i * dim + k] = (int)(v[k] / scale + copysignf(0.49999997f, v[k]));
    }
}

// Every probe is made, since an early exit cannot be predicted.
void bloom(RANGE, u32 size, int probes, IN(u64) filter, IN(u64) keys, OUT(u8) found) {
    for (long i = lo; i < hi; i++) {
        u64 h = keys[i], all = 1;
        h = (h ^ h >> 33) * 0xFF51AFD7ED558CCD;
        h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53;
        h ^= h >> 33;
        u32 bit = h, step = h >> 32;
        for (int k = 0; k < probes; k++, bit += step) all &= filter[(bit & (size - 1)) / 64] >> bit % 64;
        found[i] = all;
    }
}

// The sign, the whole part and the fraction are taken in turn.
void decimals(RANGE, IN(int) offsets, IN(u8) text, OUT(double) values) {
    for (long i = lo; i < hi; i++) {
        const u8 *c = text + offsets[i], *end = text + offsets[i + 1];
        long negative = *c == '-', value = 0, divisor = 1 - 2 * negative;
        for (c += negative; c < end && *c != '.'; c++) value = value * 10 + (*c - '0');
        for (c++; c < end; c++) value = value * 10 + (*c - '0'), divisor *= 10;
        values[i] = (double)value / divisor;
    }
}

static inline u32 spread(float coordinate) {
    float above = MAX(coordinate * 1024, 0.0f);
    u32 v = (int)MIN(above, 1023.0f);
    v = (v | v << 16) & 0x030000FF;
    v = (v | v << 8) & 0x0300F00F;
    v = (v | v << 4) & 0x030C30C3;
    return (v | v << 2) & 0x09249249;
}

void morton(RANGE, IN(Point) points, OUT(u32) codes) {
    for (long i = lo; i < hi; i++) codes[i] = spread(points[i].x) << 2 | spread(points[i].y) << 1 | spread(points[i].z);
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

typedef struct {
    double x, y, charge;
} Particle;

void deposit(RANGE, long n, IN(Particle) particles, OUT(double) density) {
    for (const Particle *p = particles + lo; p < particles + hi; p++) {
        long x = p->x, y = p->y;
        double fx = p->x - x, fy = p->y - y, left = p->charge * (1 - fx), right = p->charge * fx;
        double *corner = density + y * (n + 1) + x;
        corner[0] += left * (1 - fy), corner[1] += right * (1 - fy);
        corner[n + 1] += left * fy, corner[n + 2] += right * fy;
    }
}

// The corrections are inverted once, which leaves one division for each weight.
void adam(RANGE, float rate, float correction1, float correction2, IN(float) gradients, OUT(float) m, OUT(float) v, OUT(float) weights) {
    float step = rate / correction1, inverse = 1 / correction2;
    for (long i = lo; i < hi; i++) {
        float g = gradients[i];
        m[i] = 0.9f * m[i] + 0.1f * g;
        v[i] = 0.999f * v[i] + 0.001f * g * g;
        weights[i] -= step * m[i] / (sqrtf(v[i] * inverse) + 1e-8f);
    }
}

// A strip of outputs stays in registers.
void fir(RANGE, long length, IN(float) taps, IN(float) signal, OUT(float) out) {
    enum { STRIP = 64 };
    long i = lo;
    for (; i + STRIP <= hi; i += STRIP) {
        float sums[STRIP] = {0};
        for (long k = 0; k < length; k++)
#pragma omp simd
            for (int l = 0; l < STRIP; l++) sums[l] += taps[k] * signal[i + k + l];
        for (int l = 0; l < STRIP; l++) out[i + l] = sums[l];
    }
    for (; i < hi; i++) {
        float sum = 0;
        for (long k = 0; k < length; k++) sum += taps[k] * signal[i + k];
        out[i] = sum;
    }
}

void zigzag(RANGE, IN(i64) times, OUT(u32) codes) {
    for (long i = lo; i < hi; i++) {
        i64 step = times[i + 1] - times[i];
        codes[i] = (u64)step << 1 ^ step >> 63;
    }
}

void rope(RANGE, long dim, IN(float) cosines, IN(float) sines, IN(float) in, OUT(float) out) {
    for (long i = lo * dim / 2; i < hi * dim / 2; i++) {
        float a = in[2 * i], b = in[2 * i + 1];
        out[2 * i] = a * cosines[i] - b * sines[i];
        out[2 * i + 1] = a * sines[i] + b * cosines[i];
    }
}
