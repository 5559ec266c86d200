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
