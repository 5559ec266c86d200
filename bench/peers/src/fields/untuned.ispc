#include "../kernel.h"

// Scalar on purpose: a gather of bytes is done lane by lane.
export void curves(RANGE, IN(u8) table, IN(u32) src, OUT(u32) dst) {
    for (uniform int i = lo; i < hi; i++) {
        uniform u32 p = src[i];
        dst[i] = (uniform u32)table[p & 255] | (uniform u32)table[p >> 8 & 255] << 8 | (uniform u32)table[p >> 16 & 255] << 16 | (p & 0xFF000000);
    }
}

// In tiles, so that a cache line of the source is used up before it is dropped.
export void turn(RANGE, uniform int width, uniform int height, IN(u32) src, OUT(u32) dst) {
    const uniform int tile = 64;
    for (uniform int top = lo; top < hi; top += tile)
        for (uniform int left = 0; left < height; left += tile)
            for (uniform int y = top; y < min(top + tile, hi); y++)
                foreach (x = left ... min(left + tile, height)) dst[y * height + x] = src[(height - 1 - x) * width + y];
}

// ISPC's round goes to even. Adding just under a half and truncating rounds as Go does.
export void absmax(RANGE, uniform int dim, IN(float) vectors, OUT(i8) codes, OUT(float) scales) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) v = vectors + i * dim;
        float largest = 1e-12f;
        foreach (k = 0 ... dim) largest = max(largest, abs(v[k]));
        uniform float scale = scales[i] = reduce_max(largest) / 127;
        foreach (k = 0 ... dim) codes[i * dim + k] = (int)(v[k] / scale + floatbits(intbits(0.49999997f) | signbits(v[k])));
    }
}

// Every probe is made, since some lane nearly always needs it. The filter is read in halves of words.
export void bloom(RANGE, uniform u32 size, uniform int probes, IN(u32) filter, IN(u64) keys, OUT(u8) found) {
    foreach (i = lo ... hi) {
        u64 h = keys[i];
        h = (h ^ h >> 33) * 0xFF51AFD7ED558CCDull;
        h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53ull;
        h ^= h >> 33;
        u32 bit = h, step = h >> 32, every = 1;
        for (uniform int k = 0; k < probes; k++, bit += step) every &= filter[(int)((bit & (size - 1)) >> 5)] >> (bit & 31);
        found[i] = every;
    }
}

// One gather brings four bytes. It may pass the end of the text, which the harness pads.
export void decimals(RANGE, IN(int) offsets, IN(u8) text, OUT(double) values) {
    foreach (i = lo ... hi) {
        int start = offsets[i];
        int length = offsets[i + 1] - start, fraction = 0;
        double value = 0, divisor = 1;
        uniform int longest = reduce_max(length);
        for (uniform int k = 0; k < longest; k += 4) {
            int four = *((const uniform int *)(text + start + min(k, length)));
#pragma unroll
            for (uniform int b = 0; b < 4; b++) {
                int c = select(k + b < length, four >> 8 * b & 255, 0);
                value = select(c >= 48, value * 10 + (c - 48), value);
                divisor *= select(c == 45, -1, select(c >= 48, 1 + fraction, 1));
                fraction = select(c == 46, 9, fraction);
            }
        }
        values[i] = value / divisor;
    }
}

static inline u32 spread(float coordinate) {
    u32 v = (int)clamp(coordinate * 1024, 0.0f, 1023.0f);
    v = (v | v << 16) & 0x030000FF;
    v = (v | v << 8) & 0x0300F00F;
    v = (v | v << 4) & 0x030C30C3;
    return (v | v << 2) & 0x09249249;
}

static inline u32 interleave(float x, float y, float z) { return spread(x) << 2 | spread(y) << 1 | spread(z); }

export void morton(RANGE, uniform Point *uniform points, OUT(u32) codes) {
    uniform int i = lo;
    for (; i + programCount <= hi; i += programCount) {
        float x, y, z;
        aos_to_soa3(&points[i].x, &x, &y, &z);
        codes[i + programIndex] = interleave(x, y, z);
    }
    foreach (j = i ... hi) codes[j] = interleave(points[j].x, points[j].y, points[j].z);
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

struct Particle {
    double x, y, charge;
};

// Scalar on purpose: lanes would collide.
export void deposit(RANGE, uniform int n, IN(Particle) particles, OUT(double) density) {
    for (IN(Particle) p = particles + lo; p < particles + hi; p++) {
        uniform int x = p->x, y = p->y;
        uniform double fx = p->x - x, fy = p->y - y;
        uniform double left = p->charge * (1 - fx), right = p->charge * fx;
        OUT(double) corner = density + y * (n + 1) + x;
        corner[0] += left * (1 - fy), corner[1] += right * (1 - fy);
        corner[n + 1] += left * fy, corner[n + 2] += right * fy;
    }
}

// The corrections are inverted once, which leaves one division for each weight.
export void adam(RANGE, uniform float rate, uniform float correction1, uniform float correction2, IN(float) gradients, OUT(float) m, OUT(float) v, OUT(float) weights) {
    uniform float step = rate / correction1, inverse = 1 / correction2;
    foreach (i = lo ... hi) {
        float g = gradients[i];
        float mean = 0.9f * m[i] + 0.1f * g, square = 0.999f * v[i] + 0.001f * g * g;
        m[i] = mean, v[i] = square;
        weights[i] -= step * mean / (sqrt(square * inverse) + 1e-8f);
    }
}

// Four gangs of outputs hide the latency of the sum.
export void fir(RANGE, uniform int length, IN(float) taps, IN(float) signal, OUT(float) out) {
    uniform int first = lo;
    for (; first + 4 * programCount <= hi; first += 4 * programCount) {
        float sums[4] = {0, 0, 0, 0};
        for (uniform int k = 0; k < length; k++) {
#pragma unroll
            for (uniform int l = 0; l < 4; l++) sums[l] += taps[k] * signal[first + l * programCount + k + programIndex];
        }
#pragma unroll
        for (uniform int l = 0; l < 4; l++) out[first + l * programCount + programIndex] = sums[l];
    }
    foreach (i = first ... hi) {
        float sum = 0;
        for (uniform int k = 0; k < length; k++) sum += taps[k] * signal[i + k];
        out[i] = sum;
    }
}

export void zigzag(RANGE, IN(i64) times, OUT(u32) codes) {
    foreach (i = lo ... hi) {
        i64 step = times[i + 1] - times[i];
        codes[i] = (u32)(step << 1 ^ step >> 63);
    }
}

// A pair is one 64-bit word, which avoids gathers.
export void rope(RANGE, uniform int dim, IN(float) cosines, IN(float) sines, IN(u64) src, OUT(u64) out) {
    foreach (i = lo * dim / 2 ... hi * dim / 2) {
        u64 pair = src[i];
        float a = floatbits((u32)pair), b = floatbits((u32)(pair >> 32));
        out[i] = intbits(a * cosines[i] - b * sines[i]) | (u64)intbits(a * sines[i] + b * cosines[i]) << 32;
    }
}
