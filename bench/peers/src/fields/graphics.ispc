#include "../kernel.h"

#define FADE(t) (t * t * t * (t * (t * 6 - 15) + 10))
static inline float lerp(float a, float b, float t) { return a + (b - a) * t; }
static inline float slope(int hash, float x, float y) { return select((hash & 1) != 0, -x, x) + select((hash & 2) != 0, -y, y); }

// Each octave runs along a whole row, whose cells' four hashes are first joined, so that one gather brings them.
export void perlin(RANGE, uniform int width, uniform int octaves, uniform float frequency, IN(u8) table, OUT(float) heights) {
    uniform int corners[256];
    for (uniform int j = lo; j < hi; j++) {
        OUT(float) out = heights + j * width;
        uniform float scale = frequency, amplitude = 1;
        foreach (i = 0 ... width) out[i] = 0;
        for (uniform int o = 0; o < octaves; o++, scale *= 2, amplitude /= 2) {
            uniform float top = floor(j * scale);
            uniform float y = j * scale - top;
            IN(u8) row = table + ((uniform int)top & 255);
            for (uniform int c = 0; c <= min((uniform int)(width * scale), 255); c++)
                corners[c] = *((IN(u16))(row + table[c])) | (uniform u32)*((IN(u16))(row + table[c + 1])) << 16;
            foreach (i = 0 ... width) {
                int left = i * scale;
                int h = corners[left & 255];
                float x = i * scale - left;
                float upper = lerp(slope(h, x, y), slope(h >> 16, x - 1, y), FADE(x));
                float lower = lerp(slope(h >> 8, x, y - 1), slope(h >> 24, x - 1, y - 1), FADE(x));
                out[i] += amplitude * lerp(upper, lower, FADE(y));
            }
        }
    }
}
