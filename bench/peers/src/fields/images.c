#include "../kernel.h"

// Whole pixels are loaded as words, which gcc vectorises better than four streams of bytes.
void grayscale(RANGE, IN(u32) pix, OUT(u8) gray) {
    for (long i = lo; i < hi; i++) {
        u16 r = pix[i] & 255, g = pix[i] >> 8 & 255, b = pix[i] >> 16 & 255;
        gray[i] = (u16)(77 * r + 150 * g + 29 * b + 128) >> 8;
    }
}

static inline u8 mix(u8 a, u8 b, u8 alpha) { return (u16)(a * alpha + b * (u8)~alpha) / 255; }

void blend(RANGE, IN(u8) upper, IN(u8) lower, OUT(u8) out) {
    for (long i = 4L * lo; i < 4L * hi; i += 4) {
        for (int c = 0; c < 3; c++) out[i + c] = mix(upper[i + c], lower[i + c], upper[i + 3]);
        out[i + 3] = mix(255, lower[i + 3], upper[i + 3]);
    }
}

void sobel(RANGE, int width, int height, IN(u8) in, OUT(u8) out) {
    for (long y = lo; y < hi; y++) {
        u8 *o = out + y * width;
        if (y == 0 || y == height - 1) {
            memset(o, 0, width);
            continue;
        }
        const u8 *b = in + y * width, *a = b - width, *c = b + width;
        o[0] = o[width - 1] = 0;
#pragma omp simd
        for (long x = 1; x < width - 1; x++) {
            i16 gx = a[x + 1] + 2 * b[x + 1] + c[x + 1] - a[x - 1] - 2 * b[x - 1] - c[x - 1];
            i16 gy = c[x - 1] + 2 * c[x] + c[x + 1] - a[x - 1] - 2 * a[x] - a[x + 1];
            i16 ax = gx < 0 ? -gx : gx, ay = gy < 0 ? -gy : gy, sum = ax + ay;
            o[x] = MIN(sum, 255);
        }
    }
}

static inline float lerp(float a, float b, float t) { return a + (b - a) * t; }

void resize(RANGE, int from, int to, IN(u32) src, OUT(u32) dst) {
    float scale = (float)from / to;
    for (int y = lo; y < hi; y++) {
        int y0 = y * scale;
        float ty = y * scale - y0;
        const u32 *top = src + y0 * from, *bottom = src + MIN(y0 + 1, from - 1) * from;
#pragma omp simd
        for (int x = 0; x < to; x++) {
            int x0 = x * scale, x1 = MIN(x0 + 1, from - 1);
            float tx = x * scale - x0;
            u32 a = top[x0], b = top[x1], c = bottom[x0], d = bottom[x1], pixel = 0;
#define AT(p) (float)(int)(p >> s & 255)
#pragma GCC unroll 4
            for (int s = 0; s < 32; s += 8)
                pixel |= (u32)(int)(lerp(lerp(AT(a), AT(b), tx), lerp(AT(c), AT(d), tx), ty) + 0.5f) << s;
            dst[(long)y * to + x] = pixel;
        }
    }
}

static inline u32 to_byte(int v) { return MIN(MAX(v >> 8, 0), 255); }

static inline u32 rgba(int luma, int u, int v) {
    int y = 298 * (luma - 16) + 128;
    return to_byte(y + 409 * v) | to_byte(y - 100 * u - 208 * v) << 8 | to_byte(y + 516 * u) << 16 | 255u << 24;
}

// Two pixels at a time, so that every index is linear.
void yuv(RANGE, long n, IN(u8) luma, IN(u8) blue, IN(u8) red, OUT(u32) pix) {
    for (long y = lo; y < hi; y++)
        for (long x = 0; x < n / 2; x++) {
            long i = y * n + 2 * x, c = y / 2 * (n / 2) + x;
            pix[i] = rgba(luma[i], blue[c] - 128, red[c] - 128);
            pix[i + 1] = rgba(luma[i + 1], blue[c] - 128, red[c] - 128);
        }
}

static inline u8 less(u8 a, u8 b) { return MIN(a, b); }
static inline u8 more(u8 a, u8 b) { return MAX(a, b); }
static inline u8 middle_of(u8 a, u8 b, u8 c) { return more(less(a, b), less(more(a, b), c)); }

static inline u8 window(const u8 *rows[3], long left, long x, long right) {
    u8 low = 0, high = 255, middle[3];
    for (int r = 0; r < 3; r++) {
        u8 a = rows[r][left], b = rows[r][x], c = rows[r][right];
        low = more(low, less(less(a, b), c)), high = less(high, more(more(a, b), c)), middle[r] = middle_of(a, b, c);
    }
    return middle_of(low, middle_of(middle[0], middle[1], middle[2]), high);
}

void median(RANGE, long n, IN(u8) in, OUT(u8) out) {
    for (long y = lo; y < hi; y++) {
        const u8 *rows[3] = {in + MAX(y - 1, 0) * n, in + y * n, in + MIN(y + 1, n - 1) * n};
        out[y * n] = window(rows, 0, 0, 1);
#pragma GCC ivdep
        for (long x = 1; x < n - 1; x++) out[y * n + x] = window(rows, x - 1, x, x + 1);
        out[y * n + n - 1] = window(rows, n - 2, n - 1, n - 1);
    }
}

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

// A row has green and one other colour, its own. Selecting by column keeps the loads contiguous.
void demosaic(RANGE, long width, IN(u8) raw, OUT(u32) out) {
    for (long y = lo; y < hi; y++) {
        const u8 *above = raw + y * (width + 2), *row = above + width + 2, *below = row + width + 2;
        int own_shift = y & 1 ? 16 : 0;
        u16 diagonal = y;
        for (long x = 0; x < width; x++, diagonal++) {
            u16 here = row[x + 1], across = row[x] + row[x + 2], upright = above[x + 1] + below[x + 1];
            u16 corners = above[x] + above[x + 2] + below[x] + below[x + 2], cross = across + upright;
            u16 green = diagonal & 1, own = green ? across / 2 : here, g = green ? here : cross / 4, other = green ? upright / 2 : corners / 4;
            out[y * width + x] = (u32)own << own_shift | (u32)g << 8 | (u32)other << (16 - own_shift) | 0xFF000000;
        }
    }
}

typedef struct {
    int dx, dy, cost;
} Match;

// The block and each strip of candidates are copied, so that a comparison is one run of 256 bytes.
void motion(RANGE, long width, long reach, IN(u8) previous, IN(u8) frame, OUT(Match) matches) {
    long stride = width + 2 * reach, rows = 16 + 2 * reach;
    _Alignas(64) u8 block[256], strips[2 * reach + 1][16 * rows];
    for (long y = 16 * lo; y < 16 * hi; y += 16)
        for (long x = 0; x < width; x += 16) {
            for (long row = 0; row < 16; row++) memcpy(block + 16 * row, frame + (y + row) * width + x, 16);
            for (long s = 0; s <= 2 * reach; s++)
                for (long row = 0; row < rows; row++) memcpy(strips[s] + 16 * row, previous + (y + row) * stride + x + s, 16);
            Match best = {0, 0, INT32_MAX};
            for (int dy = -reach; dy <= reach; dy++)
                for (int dx = -reach; dx <= reach; dx++) {
                    const u8 *candidate = strips[reach + dx] + 16 * (reach + dy);
                    int cost = 0;
                    for (int k = 0; k < 256; k++) cost += abs(block[k] - candidate[k]);
                    if (cost < best.cost) best = (Match){dx, dy, cost};
                }
            matches[y / 16 * (width / 16) + x / 16] = best;
        }
}

// A row of a block is computed twice, side by side, so that a vector of 16 then gives two rows of coefficients.
// The steps are inverted once. Adding just under a half and truncating rounds as roundf does.
void dct(RANGE, long width, IN(float) basis, IN(float) steps, IN(u8) plane, OUT(i16) coefficients) {
    _Alignas(64) float across[8][16], down[8][64], inverse[64];
    for (int k = 0; k < 64; k++) {
        across[k % 8][k / 8] = across[k % 8][8 + k / 8] = basis[k], inverse[k] = 1 / steps[k];
        for (int y = 0; y < 8; y++) down[y][k] = basis[k / 8 * 8 + y];
    }
    for (long top = 8 * lo; top < 8 * hi; top += 8) {
        float pixels[8][width];
        for (int y = 0; y < 8; y++)
            for (long x = 0; x < width; x++) pixels[y][x] = plane[(top + y) * width + x] - 128;
        for (long left = 0; left < width; left += 8) {
            _Alignas(64) float rows[8][16];
            for (int y = 0; y < 8; y++)
#pragma omp simd
                for (int u = 0; u < 16; u++) {
                    float sum = 0;
#pragma GCC unroll 8
                    for (int x = 0; x < 8; x++) sum += across[x][u] * pixels[y][left + x];
                    rows[y][u] = sum;
                }
            i16 *block = coefficients + top * width + 8 * left;
            _Alignas(64) int rounded[64];
            for (int k = 0; k < 64; k += 16)
#pragma omp simd
                for (int u = 0; u < 16; u++) {
                    float sum = 0;
#pragma GCC unroll 8
                    for (int y = 0; y < 8; y++) sum += down[y][k + u] * rows[y][u];
                    rounded[k + u] = sum * inverse[k + u] + copysignf(0.49999997f, sum);
                }
            for (int k = 0; k < 64; k++) block[k] = rounded[k];
        }
    }
}

// Pixels are loaded as words. Two neighbouring windows share the sums of a column of words.
void ssim(RANGE, long width, IN(u32) first, IN(u32) second, OUT(float) out) {
    const float c1 = 6.5025f * 4096, c2 = 58.5225f * 4096;
    long words = width / 4;
    _Alignas(64) int sum_a[words], sum_b[words], squares[words], products[words];
    for (long y = lo; y < hi; y++) {
#pragma omp simd
        for (long x = 0; x < words; x++) {
            u32 sa = 0, sb = 0, square = 0, product = 0;
#pragma GCC unroll 8
            for (int r = 0; r < 8; r++) {
                u32 p = first[(4 * y + r) * words + x], q = second[(4 * y + r) * words + x];
                sa += (p & 0xFF00FF) + (p >> 8 & 0xFF00FF), sb += (q & 0xFF00FF) + (q >> 8 & 0xFF00FF);
#pragma GCC unroll 4
                for (int s = 0; s < 32; s += 8) {
                    u32 a = p >> s & 255, b = q >> s & 255;
                    square += a * a + b * b, product += a * b;
                }
            }
            sum_a[x] = (sa & 0xFFFF) + (sa >> 16), sum_b[x] = (sb & 0xFFFF) + (sb >> 16), squares[x] = square, products[x] = product;
        }
        for (long x = 0; x < words - 1; x++) {
            int a = sum_a[x] + sum_a[x + 1], b = sum_b[x] + sum_b[x + 1], means = a * a + b * b;
            int variances = 64 * (squares[x] + squares[x + 1]) - means, covariance = 64 * (products[x] + products[x + 1]) - a * b;
            out[y * (words - 1) + x] = (2 * a * b + c1) * (2 * covariance + c2) / ((means + c1) * (variances + c2));
        }
    }
}

// Pixels are loaded as words, and stay integers until the two divisions.
void hsv(RANGE, IN(u32) pixels, OUT(float) shades) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        int r = pixels[i] & 255, g = pixels[i] >> 8 & 255, b = pixels[i] >> 16 & 255;
        int value = MAX(MAX(r, g), b), chroma = value - MIN(MIN(r, g), b);
        int turn = value == g ? b - r + 2 * chroma : r - g + 4 * chroma;
        turn = value == r ? g - b : turn;
        turn += turn >> 31 & 6 * chroma;
        shades[3 * i] = 60.0f * turn / MAX(chroma, 1), shades[3 * i + 1] = (float)chroma / MAX(value, 1), shades[3 * i + 2] = value * (1.0f / 255);
    }
}

// Each gradient is computed once, and kept for three rows. Neighbouring windows share the sums of their columns.
void harris(RANGE, long width, float k, IN(float) image, OUT(float) scores) {
    long stride = width + 4, padded = (width + 2 + 15) & -16;
    _Alignas(64) float gx[3][padded], gy[3][padded], xx[padded], xy[padded], yy[padded];
    memset(gx, 0, sizeof gx), memset(gy, 0, sizeof gy);
    for (long y = lo; y < hi + 2; y++) {
        const float *up = image + y * stride, *middle = up + stride, *down = middle + stride;
        long now = y % 3, last = (y + 2) % 3, first = (y + 1) % 3;
#pragma omp simd
        for (long x = 0; x < width + 2; x++) {
            float falling = down[x + 2] - up[x], rising = up[x + 2] - down[x];
            float a = falling + rising + 2 * (middle[x + 2] - middle[x]), b = falling - rising + 2 * (down[x + 1] - up[x + 1]);
            float c = gx[last][x], d = gy[last][x], e = gx[first][x], f = gy[first][x];
            gx[now][x] = a, gy[now][x] = b;
            xx[x] = a * a + c * c + e * e, xy[x] = a * b + c * d + e * f, yy[x] = b * b + d * d + f * f;
        }
        if (y < lo + 2) continue;
#pragma omp simd
        for (long x = 0; x < width; x++) {
            float a = xx[x] + xx[x + 1] + xx[x + 2], b = xy[x] + xy[x + 1] + xy[x + 2], c = yy[x] + yy[x + 1] + yy[x + 2];
            scores[(y - 2) * width + x] = a * c - b * b - k * (a + c) * (a + c);
        }
    }
}

typedef u32 __attribute__((aligned(1), may_alias)) Unaligned;

// Two neighbours come in one word: the upper pair begins its word, and the lower pair ends its own, so both stay inside the image.
// A pixel that falls outside reads the first corner. The words are fetched in a loop of their own.
void warp(RANGE, int width, int height, IN(float) m, IN(u8) src, OUT(u8) dst) {
    _Alignas(64) int at[width], kept[width];
    _Alignas(64) u32 corners[width];
    _Alignas(64) float across[width], down[width];
    float right = width - 1, bottom = height - 1, du = m[0], dv = m[3];
    const u8 *below = src + width - 2;
    for (long y = lo; y < hi; y++) {
        float u0 = m[1] * y + m[2], v0 = m[4] * y + m[5];
#pragma omp simd
        for (int x = 0; x < width; x++) {
            float u = du * x + u0, v = dv * x + v0;
            int column = u, row = v, inside = (u >= 0) & (v >= 0) & (u < right) & (v < bottom);
            at[x] = (row * width + column) & -inside, kept[x] = -inside, across[x] = u - column, down[x] = v - row;
        }
#pragma omp simd
        for (int x = 0; x < width; x++) corners[x] = (*(const Unaligned *)(src + at[x]) & 0xFFFF) | (*(const Unaligned *)(below + at[x]) & 0xFFFF0000);
        u8 *to = dst + y * width;
#pragma omp simd
        for (int x = 0; x < width; x++) {
            float a = (int)(corners[x] & 255), b = (int)(corners[x] >> 8 & 255), c = (int)(corners[x] >> 16 & 255), d = (int)(corners[x] >> 24);
            float upper = a + (b - a) * across[x], lower = c + (d - c) * across[x], value = upper + (lower - upper) * down[x] + 0.5f;
            to[x] = (int)value & kept[x];
        }
    }
}

static inline i16 magnitude(i16 x) { return abs(x); }

// With only a left or only an upper neighbour, the prediction is that neighbour.
void paeth(RANGE, long stride, IN(u8) pix, OUT(u8) filtered) {
    for (long y = lo; y < hi; y++) {
        const u8 *row = pix + y * stride;
        u8 *to = filtered + y * stride;
        if (y == 0) {
            memcpy(to, row, 4);
            for (long x = 4; x < stride; x++) to[x] = row[x] - row[x - 4];
            continue;
        }
        const u8 *above = row - stride;
        for (int x = 0; x < 4; x++) to[x] = row[x] - above[x];
#pragma omp simd
        for (long x = 4; x < stride; x++) {
            i16 a = row[x - 4], b = above[x], c = above[x - 4];
            i16 pa = magnitude(b - c), pb = magnitude(a - c), pc = magnitude(a + b - 2 * c);
            i16 take_b = -(pb <= pc), take_a = -((pa <= pb) & (pa <= pc)), other = c ^ ((b ^ c) & take_b);
            to[x] = row[x] - (other ^ ((a ^ other) & take_a));
        }
    }
}

// All eight neighbours are loaded, and two are selected.
void canny(RANGE, long width, float low, float high, IN(float) gx, IN(float) gy, IN(float) magnitudes, OUT(u8) edges) {
    long w = width + 2;
    for (long y = lo; y < hi; y++) {
        long start = (y + 1) * w + 1;
        const float *m = magnitudes + start;
#pragma omp simd
        for (long x = 0; x < width; x++) {
            float dx = gx[start + x], dy = gy[start + x], across = fabsf(dx), down = fabsf(dy), here = m[x];
            int level = down <= 0.41421356f * across, upright = down >= 2.41421356f * across, falling = (dx > 0) == (dy > 0);
            float west = m[x - 1], north = m[x - w], north_west = m[x - w - 1], north_east = m[x - w + 1];
            float east = m[x + 1], south = m[x + w], south_east = m[x + w + 1], south_west = m[x + w - 1];
            float before = falling ? north_west : north_east, after = falling ? south_east : south_west;
            before = upright ? north : before, after = upright ? south : after;
            before = level ? west : before, after = level ? east : after;
            edges[y * width + x] = -((here > before) & (here >= after)) & ((-(here >= high) & 255) | (-(here >= low) & 128));
        }
    }
}

// The pixels between four centres share four tables, which are interleaved so that one word holds a level of each.
void clahe(RANGE, long width, long height, long tile, IN(u8) tables, IN(u8) in, OUT(u8) out) {
    int across = width / tile, down = height / tile;
    float step = 1.0f / tile;
    for (int ty = -1; ty < down; ty++) {
        int top = ty * tile + tile / 2, first = MAX(top, lo), last = MIN(top + tile, hi);
        for (int tx = -1; tx < across && first < last; tx++) {
            const u8 *above = tables + 256 * across * MAX(ty, 0), *below = tables + 256 * across * MIN(ty + 1, down - 1);
            int west = 256 * MAX(tx, 0), east = 256 * MIN(tx + 1, across - 1);
            int left = tx * tile + tile / 2, from = MAX(left, 0), until = MIN(left + tile, width);
            u32 corners[256];
            for (int k = 0; k < 256; k++) corners[k] = above[west + k] | above[east + k] << 8 | below[west + k] << 16 | (u32)below[east + k] << 24;
            for (long y = first; y < last; y++) {
                float fy = (y - top + 0.5f) * step;
#pragma omp simd
                for (int x = from; x < until; x++) {
                    u32 four = corners[in[y * width + x]];
                    int a = four & 255, b = four >> 8 & 255, c = four >> 16 & 255, d = four >> 24;
                    float fx = (x - left + 0.5f) * step, upper = a + fx * (b - a), lower = c + fx * (d - c);
                    out[y * width + x] = (int)(upper + fy * (lower - upper) + 0.5f);
                }
            }
        }
    }
}

// Neighbouring windows share the least of each column. The row of those has a white margin.
void erode(RANGE, long width, long height, long radius, IN(u8) src, OUT(u8) dst) {
    u8 margined[width + 2 * radius], *columns = margined + radius;
    memset(margined, 255, sizeof margined);
    for (long y = lo; y < hi; y++) {
        const u8 *middle = src + y * width;
        u8 *row = dst + y * width;
        memcpy(columns, middle, width);
        for (long k = 1; k <= radius; k++) {
            const u8 *above = src + MAX(y - k, 0) * width, *below = src + MIN(y + k, height - 1) * width;
#pragma omp simd
            for (long x = 0; x < width; x++) {
                u8 outer = MIN(above[x], below[x]);
                columns[x] = MIN(columns[x], outer);
            }
        }
        memcpy(row, columns, width);
        for (long k = 1; k <= radius; k++)
#pragma omp simd
            for (long x = 0; x < width; x++) {
                u8 outer = MIN(columns[x - k], columns[x + k]);
                row[x] = MIN(row[x], outer);
            }
    }
}

static inline u32 fade(int over, int under, float alpha) { return (int)(alpha * (over - under) + (under + 0.5f)); }

void chromakey(RANGE, float key_cb, float key_cr, float near, float far, IN(u32) front, IN(u32) back, OUT(u32) out) {
    float inverse = 1 / (far - near), start = near * inverse;
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        u32 f = front[i], under = back[i];
        int r = f & 255, g = f >> 8 & 255, b = f >> 16 & 255, brighter = MAX(r, b);
        float cb = -key_cb - 0.168736f * r - 0.331264f * g + 0.5f * b, cr = -key_cr + 0.5f * r - 0.418688f * g - 0.081312f * b;
        float alpha = sqrtf(cb * cb + cr * cr) * inverse - start;
        alpha = MAX(alpha, 0.0f), alpha = MIN(alpha, 1.0f);
        out[i] = fade(r, under & 255, alpha) | fade(MIN(g, brighter), under >> 8 & 255, alpha) << 8 | fade(b, under >> 16 & 255, alpha) << 16 | 0xFF000000;
    }
}

// A strip's cells are found in vectors. Two neighbours along red then lie in one vector of eight numbers, of which two are spare.
void lut3d(RANGE, long size, IN(float) cube, IN(u32) in, OUT(u32) out) {
    enum { STRIP = 64 };
    const long row = 3 * size, plane = row * size;
    const int last = size - 2, side = size;
    const float scale = (size - 1) / 255.0f;
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float tr[STRIP], tg[STRIP], tb[STRIP], ends[8 * STRIP];
        _Alignas(64) int cells[STRIP];
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long l = 0; l < n; l++) {
            int pixel = in[first + l];
            float x = (pixel & 255) * scale, y = (pixel >> 8 & 255) * scale, z = (pixel >> 16 & 255) * scale;
            int r = MIN((int)x, last), g = MIN((int)y, last), b = MIN((int)z, last);
            tr[l] = x - r, tg[l] = y - g, tb[l] = z - b, cells[l] = 3 * ((b * side + g) * side + r);
        }
        for (long l = 0; l < n; l++) {
            const float *near = cube + cells[l], *far = near + plane;
            float green = tg[l], blue = tb[l];
#pragma omp simd
            for (int k = 0; k < 8; k++) {
                float low = near[k] + (near[row + k] - near[k]) * green, high = far[k] + (far[row + k] - far[k]) * green;
                ends[8 * l + k] = low + (high - low) * blue;
            }
        }
#pragma omp simd
        for (long l = 0; l < n; l++) {
            u32 pixel = in[first + l] & 0xFF000000;
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++) pixel |= (int)((ends[8 * l + k] + (ends[8 * l + k + 3] - ends[8 * l + k]) * tr[l]) * 255 + 0.5f) << 8 * k;
            out[first + l] = pixel;
        }
    }
}
