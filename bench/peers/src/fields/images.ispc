#include "../kernel.h"

// Whole pixels are loaded as words, to avoid gathers of bytes.
export void grayscale(RANGE, IN(u32) pix, OUT(u8) gray) {
    foreach (i = lo ... hi) {
        u32 p = pix[i];
        u16 r = (u8)p, g = (u8)(p >> 8), b = (u8)(p >> 16);
        gray[i] = (u8)(((u16)77 * r + (u16)150 * g + (u16)29 * b + (u16)128) >> 8);
    }
}

static inline u32 mix(u8 a, u8 b, u8 alpha) { return ((u16)a * (u16)alpha + (u16)b * (u16)(u8)~alpha) / (u16)255; }

export void blend(RANGE, IN(u32) upper, IN(u32) lower, OUT(u32) out) {
    foreach (i = lo ... hi) {
        u32 s = upper[i], d = lower[i];
        u8 a = s >> 24;
        out[i] = mix(s, d, a) | mix(s >> 8, d >> 8, a) << 8 | mix(s >> 16, d >> 16, a) << 16 | mix(255, d >> 24, a) << 24;
    }
}

#define TAPS(a, b, c) ((i16)(a) + (i16)2 * (i16)(b) + (i16)(c))
export void sobel(RANGE, uniform int width, uniform int height, IN(u8) src, OUT(u8) out) {
    for (uniform int y = lo; y < hi; y++) {
        OUT(u8) o = out + y * width;
        if (y == 0 || y == height - 1) {
            memset(o, 0, width);
            continue;
        }
        IN(u8) b = src + y * width;
        IN(u8) a = b - width;
        IN(u8) c = b + width;
        o[0] = o[width - 1] = 0;
        foreach (x = 1 ... width - 1) {
            i16 gx = TAPS(a[x + 1], b[x + 1], c[x + 1]) - TAPS(a[x - 1], b[x - 1], c[x - 1]);
            i16 gy = TAPS(c[x - 1], c[x], c[x + 1]) - TAPS(a[x - 1], a[x], a[x + 1]);
            o[x] = (u8)min(max(gx, -gx) + max(gy, -gy), (i16)255);
        }
    }
}

static inline float lerp(float a, float b, float t) { return a + (b - a) * t; }

export void resize(RANGE, uniform int from, uniform int to, IN(u32) src, OUT(u32) dst) {
    uniform float scale = (uniform float)from / to;
    for (uniform int y = lo; y < hi; y++) {
        uniform int y0 = y * scale;
        uniform float ty = y * scale - y0;
        IN(u32) top = src + y0 * from;
        IN(u32) bottom = src + min(y0 + 1, from - 1) * from;
        foreach (x = 0 ... to) {
            int x0 = x * scale;
            int x1 = min(x0 + 1, from - 1);
            float tx = x * scale - x0;
            u32 a = top[x0], b = top[x1], c = bottom[x0], d = bottom[x1], pixel = 0;
#define AT(p) (float)(int)(p >> s & 255)
#pragma unroll
            for (uniform int s = 0; s < 32; s += 8)
                pixel |= (u32)(int)(lerp(lerp(AT(a), AT(b), tx), lerp(AT(c), AT(d), tx), ty) + 0.5f) << s;
            dst[y * to + x] = pixel;
        }
    }
}

static inline u32 to_byte(int v) { return clamp(v >> 8, 0, 255); }

static inline u32 rgba(int luma, int u, int v) {
    int y = 298 * (luma - 16) + 128;
    return to_byte(y + 409 * v) | to_byte(y - 100 * u - 208 * v) << 8 | to_byte(y + 516 * u) << 16 | 255u << 24;
}

// Two pixels at a time, as one number, so that every access is contiguous.
export void yuv(RANGE, uniform int n, IN(u16) luma, IN(u8) blue, IN(u8) red, OUT(u64) pix) {
    uniform int pairs = n / 2;
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... pairs) {
            int two = luma[y * pairs + x], u = (int)blue[y / 2 * pairs + x] - 128, v = (int)red[y / 2 * pairs + x] - 128;
            pix[y * pairs + x] = (u64)rgba(two & 255, u, v) | (u64)rgba(two >> 8, u, v) << 32;
        }
}

#define LEAST(a, b, c) min(min(a, b), c)
#define GREATEST(a, b, c) max(max(a, b), c)
#define MIDDLE(a, b, c) max(min(a, b), min(max(a, b), c))
#define ROWS(outer, inner, l, x, r) outer(inner(a[l], a[x], a[r]), inner(b[l], b[x], b[r]), inner(c[l], c[x], c[r]))
#define WINDOW(l, x, r) MIDDLE(ROWS(GREATEST, LEAST, l, x, r), ROWS(MIDDLE, MIDDLE, l, x, r), ROWS(LEAST, GREATEST, l, x, r))
export void median(RANGE, uniform int n, IN(u8) src, OUT(u8) out) {
    for (uniform int y = lo; y < hi; y++) {
        IN(u8) a = src + max(y - 1, 0) * n;
        IN(u8) b = src + y * n;
        IN(u8) c = src + min(y + 1, n - 1) * n;
        out[y * n] = WINDOW(0, 0, 1);
        foreach (x = 1 ... n - 1) out[y * n + x] = WINDOW(x - 1, x, x + 1);
        out[y * n + n - 1] = WINDOW(n - 2, n - 1, n - 1);
    }
}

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

// A row has green and one other colour, its own. Selecting by column keeps the loads contiguous.
export void demosaic(RANGE, uniform int width, IN(u8) raw, OUT(u32) out) {
    for (uniform int y = lo; y < hi; y++) {
        IN(u8) above = raw + y * (width + 2);
        IN(u8) row = above + width + 2;
        IN(u8) below = row + width + 2;
        uniform int own_shift = y & 1 ? 16 : 0;
        foreach (x = 0 ... width) {
            u16 here = row[x + 1], across = (u16)row[x] + row[x + 2], upright = (u16)above[x + 1] + below[x + 1];
            u16 corners = (u16)above[x] + above[x + 2] + below[x] + below[x + 2];
            bool green = ((x + y) & 1) != 0;
            u16 own = green ? across >> 1 : here, g = green ? here : (across + upright) >> 2, other = green ? upright >> 1 : corners >> 2;
            out[y * width + x] = (u32)own << own_shift | (u32)g << 8 | (u32)other << (16 - own_shift) | 0xFF000000;
        }
    }
}

struct Match {
    int dx, dy, cost;
};

// The block and each strip of candidates are copied, so that a comparison is one run of 256 bytes.
export void motion(RANGE, uniform int width, uniform int reach, IN(u8) previous, IN(u8) frame, OUT(Match) matches) {
    uniform int stride = width + 2 * reach, rows = 16 + 2 * reach;
    uniform u8 block[256];
    OUT(u8) strips = uniform new uniform u8[(2 * reach + 1) * 16 * rows];
    for (uniform int y = 16 * lo; y < 16 * hi; y += 16)
        for (uniform int x = 0; x < width; x += 16) {
            for (uniform int row = 0; row < 16; row++) memcpy(&block[16 * row], (void *uniform)(frame + (y + row) * width + x), 16);
            for (uniform int s = 0; s <= 2 * reach; s++)
                for (uniform int row = 0; row < rows; row++) memcpy(strips + 16 * (s * rows + row), (void *uniform)(previous + (y + row) * stride + x + s), 16);
            uniform Match best = {0, 0, 0x7FFFFFFF};
            for (uniform int dy = -reach; dy <= reach; dy++)
                for (uniform int dx = -reach; dx <= reach; dx++) {
                    IN(u8) candidate = strips + 16 * ((reach + dx) * rows + reach + dy);
                    u16 sums = 0;
                    foreach (k = 0 ... 256) sums += (u8)(max(block[k], candidate[k]) - min(block[k], candidate[k]));
                    uniform int cost = reduce_add((int)sums);
                    if (cost < best.cost) best.dx = dx, best.dy = dy, best.cost = cost;
                }
            matches[y / 16 * (width / 16) + x / 16] = best;
        }
    delete[] strips;
}

// Each lane has a block, whose rows are loaded as words and whose coefficients are stored in fours. The steps are inverted once.
// ISPC's round goes to even. Adding just under a half and truncating rounds as Go does.
export void dct(RANGE, uniform int width, IN(float) basis, IN(float) steps, IN(u64) plane, OUT(u64) coefficients) {
    uniform int across = width / 8;
    uniform float inverse[64];
    foreach (k = 0 ... 64) inverse[k] = 1 / steps[k];
    for (uniform int row = lo; row < hi; row++)
        foreach (column = 0 ... across) {
            float rows[8][8];
            for (uniform int y = 0; y < 8; y++) {
                u64 eight = plane[(8 * row + y) * across + column];
                float pixels[8];
#pragma unroll
                for (uniform int x = 0; x < 8; x++) pixels[x] = ((int)(eight >> (x & 4) * 8) >> (x & 3) * 8 & 255) - 128;
#pragma unroll
                for (uniform int u = 0; u < 8; u++) {
                    float sum = 0;
#pragma unroll
                    for (uniform int x = 0; x < 8; x++) sum += basis[8 * u + x] * pixels[x];
                    rows[y][u] = sum;
                }
            }
            for (uniform int k = 0; k < 64; k += 4) {
                u32 c[4];
#pragma unroll
                for (uniform int u = 0; u < 4; u++) {
                    float sum = 0;
#pragma unroll
                    for (uniform int y = 0; y < 8; y++) sum += basis[(k & 56) + y] * rows[y][(k & 4) + u];
                    c[u] = (int)(sum * inverse[k + u] + floatbits(intbits(0.49999997f) | signbits(sum)));
                }
                coefficients[16 * (row * across + column) + k / 4] = ((c[0] & 0xFFFF) | c[1] << 16) | (u64)((c[2] & 0xFFFF) | c[3] << 16) << 32;
            }
        }
}

// Pixels are loaded as words. Two neighbouring windows share the sums of a column of words.
#define COLUMNS 256
export void ssim(RANGE, uniform int width, IN(u32) first, IN(u32) second, OUT(float) out) {
    const uniform float c1 = 6.5025f * 4096, c2 = 58.5225f * 4096;
    uniform int words = width / 4;
    uniform int sum_a[COLUMNS], sum_b[COLUMNS], squares[COLUMNS], products[COLUMNS];
    for (uniform int y = lo; y < hi; y++)
        for (uniform int left = 0; left < words - 1; left += COLUMNS - 1) {
            uniform int count = min(COLUMNS, words - left);
            foreach (x = 0 ... count) {
                u32 sa = 0, sb = 0, square = 0, product = 0;
                for (uniform int r = 0; r < 8; r++) {
                    uniform int start = (4 * y + r) * words + left;
                    u32 p = first[start + x], q = second[start + x];
                    sa += (p & 0xFF00FF) + (p >> 8 & 0xFF00FF), sb += (q & 0xFF00FF) + (q >> 8 & 0xFF00FF);
#pragma unroll
                    for (uniform int s = 0; s < 32; s += 8) {
                        u32 a = p >> s & 255, b = q >> s & 255;
                        square += a * a + b * b, product += a * b;
                    }
                }
                sum_a[x] = (sa & 0xFFFF) + (sa >> 16), sum_b[x] = (sb & 0xFFFF) + (sb >> 16), squares[x] = square, products[x] = product;
            }
            foreach (x = 0 ... count - 1) {
                int a = sum_a[x] + sum_a[x + 1], b = sum_b[x] + sum_b[x + 1];
                int means = a * a + b * b;
                int variances = 64 * (squares[x] + squares[x + 1]) - means, covariance = 64 * (products[x] + products[x + 1]) - a * b;
                out[y * (words - 1) + left + x] = (2 * a * b + c1) * (2 * covariance + c2) / ((means + c1) * (variances + c2));
            }
        }
}

static inline void shade(u32 pixel, float &hue, float &saturation, float &brightness) {
    int r = pixel & 255, g = pixel >> 8 & 255, b = pixel >> 16 & 255;
    int value = max(max(r, g), b);
    int chroma = value - min(min(r, g), b);
    int turn = select(value == r, g - b, select(value == g, b - r + 2 * chroma, r - g + 4 * chroma));
    turn += turn >> 31 & 6 * chroma;
    hue = 60.0f * turn / max(chroma, 1), saturation = (float)chroma / max(value, 1), brightness = value * (1.0f / 255);
}

// Pixels are loaded as words, and stay integers until the two divisions. A whole gang's shades are stored together.
export void hsv(RANGE, IN(u32) pixels, OUT(float) shades) {
    uniform int first = lo;
    float h, s, v;
    for (; first + programCount <= hi; first += programCount) {
        shade(pixels[first + programIndex], h, s, v);
        soa_to_aos3(h, s, v, shades + 3 * first);
    }
    foreach (i = first ... hi) {
        shade(pixels[i], h, s, v);
        shades[3 * i] = h, shades[3 * i + 1] = s, shades[3 * i + 2] = v;
    }
}

// Each gradient is computed once, and kept for three rows. Neighbouring windows share the sums of their columns.
export void harris(RANGE, uniform int width, uniform float k, IN(float) image, OUT(float) scores) {
    uniform int stride = width + 4, padded = (width + 2 + 15) & -16;
    OUT(float) rows = uniform new uniform float[9 * padded];
    OUT(float) xx = rows + 6 * padded;
    OUT(float) xy = rows + 7 * padded;
    OUT(float) yy = rows + 8 * padded;
    foreach (x = 0 ... 6 * padded) rows[x] = 0;
    for (uniform int y = lo; y < hi + 2; y++) {
        IN(float) up = image + y * stride;
        IN(float) middle = up + stride;
        IN(float) down = middle + stride;
        OUT(float) now = rows + y % 3 * 2 * padded;
        IN(float) last = rows + (y + 2) % 3 * 2 * padded;
        IN(float) first = rows + (y + 1) % 3 * 2 * padded;
        foreach (x = 0 ... width + 2) {
            float falling = down[x + 2] - up[x], rising = up[x + 2] - down[x];
            float a = falling + rising + 2 * (middle[x + 2] - middle[x]), b = falling - rising + 2 * (down[x + 1] - up[x + 1]);
            float c = last[x], d = last[padded + x], e = first[x], f = first[padded + x];
            now[x] = a, now[padded + x] = b;
            xx[x] = a * a + c * c + e * e, xy[x] = a * b + c * d + e * f, yy[x] = b * b + d * d + f * f;
        }
        if (y < lo + 2) continue;
        OUT(float) to = scores + (y - 2) * width;
        foreach (x = 0 ... width) {
            float a = xx[x] + xx[x + 1] + xx[x + 2], b = xy[x] + xy[x + 1] + xy[x + 2], c = yy[x] + yy[x + 1] + yy[x + 2];
            to[x] = a * c - b * b - k * (a + c) * (a + c);
        }
    }
    delete[] rows;
}

#define WORD_AT(bytes) *((const uniform u32 *varying)(bytes))

// Two neighbours come in one word: the upper pair begins its word, and the lower pair ends its own, so both stay inside the image.
// A pixel that falls outside reads the first corner.
export void warp(RANGE, uniform int width, uniform int height, IN(float) m, IN(u8) src, OUT(u8) dst) {
    uniform float right = width - 1, bottom = height - 1, du = m[0], dv = m[3];
    IN(u8) below = src + width - 2;
    for (uniform int y = lo; y < hi; y++) {
        uniform float u0 = m[1] * y + m[2], v0 = m[4] * y + m[5];
        OUT(u8) to = dst + y * width;
        foreach (x = 0 ... width) {
            float u = du * x + u0, v = dv * x + v0;
            bool inside = and(and(u >= 0, v >= 0), and(u < right, v < bottom));
            int column = (int)u, row = (int)v;
            int at = select(inside, row * width + column, 0);
            u32 first = WORD_AT(src + at), second = WORD_AT(below + at);
            float a = (int)(first & 255), b = (int)(first >> 8 & 255), c = (int)(second >> 16 & 255), d = (int)(second >> 24);
            float across = u - column;
            float upper = a + (b - a) * across, lower = c + (d - c) * across;
            to[x] = select(inside, (int)(upper + (lower - upper) * (v - row) + 0.5f), 0);
        }
    }
}

static inline i16 magnitude(i16 x) { return max(x, (i16)-x); }

// With only a left or only an upper neighbour, the prediction is that neighbour.
export void paeth(RANGE, uniform int stride, IN(u8) pix, OUT(u8) filtered) {
    for (uniform int y = lo; y < hi; y++) {
        IN(u8) row = pix + (uniform i64)y * stride;
        OUT(u8) to = filtered + (uniform i64)y * stride;
        if (y == 0) {
            for (uniform int x = 0; x < 4; x++) to[x] = row[x];
            foreach (x = 4 ... stride) to[x] = row[x] - row[x - 4];
            continue;
        }
        IN(u8) above = row - stride;
        for (uniform int x = 0; x < 4; x++) to[x] = row[x] - above[x];
        foreach (x = 4 ... stride) {
            i16 a = row[x - 4], b = above[x], c = above[x - 4];
            i16 pa = magnitude(b - c), pb = magnitude(a - c), pc = magnitude(a + b - c - c);
            to[x] = row[x] - (u8)select(pa <= min(pb, pc), a, select(pb <= pc, b, c));
        }
    }
}

// All eight neighbours are loaded, and two are selected.
export void canny(RANGE, uniform int width, uniform float low, uniform float high, IN(float) gx, IN(float) gy, IN(float) magnitudes, OUT(u8) edges) {
    uniform int w = width + 2;
    for (uniform i64 y = lo; y < hi; y++) {
        uniform i64 start = (y + 1) * w + 1;
        IN(float) m = magnitudes + start;
        IN(float) above = m - w;
        IN(float) below = m + w;
        foreach (x = 0 ... width) {
            float dx = (gx + start)[x], dy = (gy + start)[x], here = m[x];
            float across = abs(dx), down = abs(dy);
            bool level = down <= 0.41421356f * across, upright = down >= 2.41421356f * across, falling = (dx > 0) == (dy > 0);
            float before = select(level, m[x - 1], select(upright, above[x], select(falling, above[x - 1], above[x + 1])));
            float after = select(level, m[x + 1], select(upright, below[x], select(falling, below[x + 1], below[x - 1])));
            int edge = select(here >= high, (int)255, select(here >= low, (int)128, (int)0));
            (edges + y * width)[x] = select(and(here > before, here >= after), edge, (int)0);
        }
    }
}

// The pixels between four centres share four tables, which are interleaved so that one word holds a level of each.
export void clahe(RANGE, uniform int width, uniform int height, uniform int tile, IN(u8) tables, IN(u8) in_pixels, OUT(u8) out) {
    uniform int across = width / tile, down = height / tile;
    uniform float step = 1.0f / tile;
    for (uniform int ty = -1; ty < down; ty++) {
        uniform int top = ty * tile + tile / 2;
        uniform int first = max(top, lo), last = min(top + tile, hi);
        for (uniform int tx = -1; tx < across && first < last; tx++) {
            IN(u8) above = tables + 256 * across * max(ty, (uniform int)0);
            IN(u8) below = tables + 256 * across * min(ty + 1, down - 1);
            uniform int west = 256 * max(tx, (uniform int)0), east = 256 * min(tx + 1, across - 1), left = tx * tile + tile / 2;
            uniform u32 corners[256];
            foreach (k = 0 ... 256) corners[k] = (u32)above[west + k] | (u32)above[east + k] << 8 | (u32)below[west + k] << 16 | (u32)below[east + k] << 24;
            for (uniform int y = first; y < last; y++) {
                uniform float fy = (y - top + 0.5f) * step;
                foreach (x = max(left, (uniform int)0) ... min(left + tile, width)) {
                    u32 four = corners[(int)(in_pixels + y * width)[x]];
                    int a = four & 255, b = four >> 8 & 255, c = four >> 16 & 255, d = four >> 24;
                    float fx = (x - left + 0.5f) * step;
                    float upper = a + fx * (b - a), lower = c + fx * (d - c);
                    (out + y * width)[x] = (int)(upper + fy * (lower - upper) + 0.5f);
                }
            }
        }
    }
}

#define WIDEST 8192

// Neighbouring windows share the least of each column. The row of those has a white margin.
export void erode(RANGE, uniform int width, uniform int height, uniform int radius, IN(u8) src, OUT(u8) dst) {
    uniform u8 margined[WIDEST];
    OUT(u8) columns = margined + radius;
    foreach (x = 0 ... width + 2 * radius) margined[x] = 255;
    for (uniform int y = lo; y < hi; y++) {
        foreach (x = 0 ... width) {
            u8 darkest = 255;
            for (uniform int row = max(y - radius, (uniform int)0); row < min(y + radius + 1, height); row++) darkest = min(darkest, (src + row * width)[x]);
            columns[x] = darkest;
        }
        foreach (x = 0 ... width) {
            u8 darkest = columns[x];
            for (uniform int k = 1; k <= radius; k++) darkest = min(darkest, min((columns - k)[x], (columns + k)[x]));
            (dst + y * width)[x] = darkest;
        }
    }
}

static inline int fade(int over, int under, float alpha) { return (int)(alpha * (over - under) + (under + 0.5f)); }

export void chromakey(RANGE, uniform float key_cb, uniform float key_cr, uniform float near, uniform float far, IN(int) front, IN(int) back, OUT(u32) out) {
    uniform float inverse = 1 / (far - near);
    uniform float start = near * inverse;
    foreach (i = lo ... hi) {
        int f = front[i], under = back[i];
        int r = f & 255, g = f >> 8 & 255, b = f >> 16 & 255;
        float cb = -key_cb - 0.168736f * r - 0.331264f * g + 0.5f * b, cr = -key_cr + 0.5f * r - 0.418688f * g - 0.081312f * b;
        float alpha = clamp(sqrt(cb * cb + cr * cr) * inverse - start, 0.0f, 1.0f);
        out[i] = fade(r, under & 255, alpha) | fade(min(g, max(r, b)), under >> 8 & 255, alpha) << 8 | fade(b, under >> 16 & 255, alpha) << 16 | 0xFF000000;
    }
}

static const uniform int PIXELS = 64;

typedef float<4> Colour;

static inline uniform Colour along_red(IN(float) at, uniform float t) {
    uniform Colour low = {at[0], at[1], at[2], at[3]}, high = {at[3], at[4], at[5], at[6]};
    return low + (high - low) * t;
}

// A lane for each pixel would gather 24 numbers. So a strip's cells are found in vectors, and a short vector then holds a colour and a spare number.
export void lut3d(RANGE, uniform int size, IN(float) cube, IN(int) pixels, OUT(int) out) {
    uniform i64 row = 3 * size, plane = 3 * size * size;
    uniform float scale = (size - 1) / 255.0f;
    for (uniform int first = lo; first < hi; first += PIXELS) {
        uniform float tr[PIXELS], tg[PIXELS], tb[PIXELS], graded[4 * PIXELS]; // wide targets would pad an array of short vectors
        uniform int cells[PIXELS], n = min(PIXELS, hi - first);
        uniform u8 bytes[4 * PIXELS];
        foreach (l = 0 ... n) {
            int pixel = (pixels + first)[l];
            float x = (pixel & 255) * scale, y = (pixel >> 8 & 255) * scale, z = (pixel >> 16 & 255) * scale;
            int r = min((int)x, size - 2), g = min((int)y, size - 2), b = min((int)z, size - 2);
            tr[l] = x - r, tg[l] = y - g, tb[l] = z - b, cells[l] = 3 * ((b * size + g) * size + r);
        }
        for (uniform i64 l = 0; l < n; l++) {
            IN(float) at = cube + cells[l];
            uniform Colour low = along_red(at, tr[l]), high = along_red(at + plane, tr[l]);
            low += (along_red(at + row, tr[l]) - low) * tg[l], high += (along_red(at + plane + row, tr[l]) - high) * tg[l];
            low += (high - low) * tb[l];
            graded[4 * l] = low.x, graded[4 * l + 1] = low.y, graded[4 * l + 2] = low.z, graded[4 * l + 3] = low.w;
        }
        foreach (k = 0 ... 4 * n) bytes[k] = (int)(graded[k] * 255 + 0.5f);
        foreach (l = 0 ... n) (out + first)[l] = (((IN(int))&bytes[0])[l] & 0xFFFFFF) | ((pixels + first)[l] & 0xFF000000);
    }
}
