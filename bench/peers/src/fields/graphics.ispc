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

// Each lane has a ray, and meets every triangle without branches.
export void raycast(RANGE, uniform int count, uniform double reach, IN(double) mesh, IN(double) rays, OUT(int) hits, OUT(double) distances) {
    const uniform double epsilon = 0.000000001d;
    foreach (r = lo ... hi) {
        double x = rays[6 * r], y = rays[6 * r + 1], z = rays[6 * r + 2], dx = rays[6 * r + 3], dy = rays[6 * r + 4], dz = rays[6 * r + 5];
        double nearest = reach;
        int hit = -1;
        for (uniform int i = 0; i < count; i++) {
            IN(double) t = mesh + 9 * i;
            uniform double bx = t[3] - t[0], by = t[4] - t[1], bz = t[5] - t[2], cx = t[6] - t[0], cy = t[7] - t[1], cz = t[8] - t[2];
            double ox = x - t[0], oy = y - t[1], oz = z - t[2];
            double px = dy * cz - dz * cy, py = dz * cx - dx * cz, pz = dx * cy - dy * cx;
            double qx = oy * bz - oz * by, qy = oz * bx - ox * bz, qz = ox * by - oy * bx;
            double determinant = bx * px + by * py + bz * pz;
            double inverse = 1 / determinant;
            double u = (ox * px + oy * py + oz * pz) * inverse, v = (dx * qx + dy * qy + dz * qz) * inverse;
            double distance = (cx * qx + cy * qy + cz * qz) * inverse;
            bool inside = and(and(abs(determinant) >= epsilon, u + v <= 1), and(u >= 0, v >= 0));
            bool closer = and(inside, and(distance > epsilon, distance < nearest));
            nearest = select(closer, distance, nearest), hit = select(closer, (varying int)i, hit);
        }
        hits[r] = hit, distances[r] = nearest;
    }
}
