#include "../kernel.h"

static inline float fade(float t) { return t * t * t * (t * (t * 6 - 15) + 10); }
static inline float lerp(float a, float b, float t) { return a + (b - a) * t; }
static inline float slope(int hash, float x, float y) { return (hash & 1 ? -x : x) + (hash & 2 ? -y : y); }

// Each octave runs along a whole row, whose cells' four hashes are first joined, so that one gather brings them.
void perlin(RANGE, int width, long octaves, float frequency, IN(u8) table, OUT(float) heights) {
    int corners[256];
    for (long j = lo; j < hi; j++) {
        float *out = heights + j * width, scale = frequency, amplitude = 1;
        memset(out, 0, width * sizeof *out);
        for (long o = 0; o < octaves; o++, scale *= 2, amplitude /= 2) {
            float top = floorf(j * scale), y = j * scale - top, v = fade(y);
            const u8 *row = table + ((int)top & 255);
            for (int c = 0; c <= MIN((int)(width * scale), 255); c++)
                corners[c] = row[table[c]] | row[table[c] + 1] << 8 | row[table[c + 1]] << 16 | (u32)row[table[c + 1] + 1] << 24;
#pragma omp simd
            for (int i = 0; i < width; i++) {
                int left = i * scale, h = corners[left & 255];
                float x = i * scale - left, u = fade(x);
                out[i] += amplitude * lerp(lerp(slope(h, x, y), slope(h >> 16, x - 1, y), u), lerp(slope(h >> 8, x, y - 1), slope(h >> 24, x - 1, y - 1), u), v);
            }
        }
    }
}
