#include "../kernel.h"

void unpack(RANGE, int width, IN(u32) packed, OUT(u32) values) {
    u32 mask = (1ull << width) - 1;
    for (long i = lo; i < hi; i++) {
        u64 bit = i * width, pair;
        memcpy(&pair, packed + bit / 32, 8);
        values[i] = pair >> bit % 32 & mask;
    }
}

void bitmap(RANGE, float limit, IN(float) values, OUT(u8) out) {
    for (long i = lo; i < hi; i++) {
        u32 set = 0;
        for (int bit = 0; bit < 8; bit++) set |= (values[8 * i + bit] < limit) << bit;
        out[i] = set;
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

void zigzag(RANGE, IN(i64) times, OUT(u32) codes) {
    for (long i = lo; i < hi; i++) {
        i64 step = times[i + 1] - times[i];
        codes[i] = (u64)step << 1 ^ step >> 63;
    }
}

static inline __attribute__((always_inline)) void pack_unrolled(int width, u32 base, IN(u32) values, OUT(u32) out) {
    u64 pending = 0;
#pragma GCC unroll 32
    for (int k = 0; k < 32; k++) {
        pending |= (u64)(values[k] - base) << k * width % 32;
        if (k * width % 32 + width >= 32) *out++ = pending, pending >>= 32;
    }
}

// Each width has its own unrolled code for 32 values, whose shifts are constants.
#define WIDTH(w) case w: pack_unrolled(w, base, values, out); break;
#define WIDTHS(w) WIDTH(w) WIDTH(w + 1) WIDTH(w + 2) WIDTH(w + 3) WIDTH(w + 4) WIDTH(w + 5) WIDTH(w + 6) WIDTH(w + 7)
static __attribute__((noinline)) void pack32(int width, u32 base, IN(u32) values, OUT(u32) out) {
    switch (width) { WIDTHS(1) WIDTHS(9) WIDTHS(17) WIDTHS(25) }
}

void pack(RANGE, IN(u32) column, OUT(u32) headers, OUT(u32) packed) {
    for (long i = lo; i < hi; i++) {
        const u32 *values = column + 128 * i;
        u32 base = UINT32_MAX, top = 0;
        for (int k = 0; k < 128; k++) base = MIN(base, values[k]), top = MAX(top, values[k]);
        int width = top > base ? 32 - __builtin_clz(top - base) : 0;
        headers[2 * i] = base, headers[2 * i + 1] = width;
        for (int k = 0; k < 4; k++) pack32(width, base, values + 32 * k, packed + 128 * i + width * k);
    }
}

// The data are trusted, and gaps of one and two bytes have no loop.
void varints(RANGE, IN(int) offsets, IN(u8) data, OUT(u32) ids) {
    for (long i = lo; i < hi; i++) {
        const u8 *at = data + offsets[i];
        u32 id = 0;
        for (int k = 0; k < 128; k++) {
            u32 byte = *at++, gap = byte & 127;
            if (byte > 127) {
                byte = *at++, gap |= (byte & 127) << 7;
                for (int shift = 14; byte > 127; shift += 7) byte = *at++, gap |= (byte & 127) << shift;
            }
            ids[128 * i + k] = id += gap;
        }
    }
}

// gcc vectorises conversions to _Float16 only with AVX512-FP16, so every case is computed and one is chosen.
void tohalf(RANGE, IN(u32) values, OUT(u16) halves) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        int size = values[i] & 0x7FFFFFFF;
        union { int bits; float value; } tiny = {size};
        tiny.value += 0.5f;
        int normal = (size - (112 << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
        int h = size < 113 << 23 ? tiny.bits - 0x3F000000 : MIN(normal, 0x7C00);
        halves[i] = (values[i] >> 16 & 0x8000) | (size > 0x7F800000 ? 0x7E00 : h);
    }
}

// A block's rows are loaded as words. The inverse of the span gives exact quotients of such small numbers.
void bc4(RANGE, long width, IN(u32) plane, OUT(u32) blocks) {
    long side = width / 4;
    for (long y = lo; y < hi; y++)
#pragma omp simd
        for (long x = 0; x < side; x++) {
            int least = 255, greatest = 0;
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++) {
                int v = plane[(4 * y + i / 4) * side + x] >> i % 4 * 8 & 255;
                least = MIN(least, v), greatest = MAX(greatest, v);
            }
            int span = MAX(greatest - least, 1);
            float inverse = 1.0f / span, scale = 7 * inverse, start = ((span >> 1) - 7 * least + 0.5f) * inverse;
            u32 low = 0, high = 0;
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++) {
                int v = plane[(4 * y + i / 4) * side + x] >> i % 4 * 8 & 255, level = v * scale + start;
                u32 code = 0x02345671 >> 4 * level & 7;
                if (i < 8) low |= code << 3 * i;
                else high |= code << 3 * (i - 8);
            }
            blocks[2 * (y * side + x)] = greatest | least << 8 | low << 16, blocks[2 * (y * side + x) + 1] = low >> 16 | high << 8;
        }
}

#define SWAP(a, b, by, mask) t = (a >> by ^ b) & mask, b ^= t, a ^= t << by
#define PLANES(w, bit) \
    planes[bit * groups + i] = w, planes[(bit + 1) * groups + i] = w >> 16, planes[(bit + 8) * groups + i] = w >> 8, planes[(bit + 9) * groups + i] = w >> 24

// A group is loaded as four words, whose bits are transposed by masked swaps.
void bitshuffle(RANGE, long groups, IN(u32) samples, OUT(u8) planes) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        u32 a = samples[4 * i], b = samples[4 * i + 1], c = samples[4 * i + 2], d = samples[4 * i + 3], t;
        SWAP(a, a, 15, 0xAAAA), SWAP(b, b, 15, 0xAAAA), SWAP(c, c, 15, 0xAAAA), SWAP(d, d, 15, 0xAAAA);
        SWAP(a, b, 2, 0x33333333), SWAP(c, d, 2, 0x33333333), SWAP(a, c, 4, 0x0F0F0F0F), SWAP(b, d, 4, 0x0F0F0F0F);
        PLANES(a, 0), PLANES(b, 2), PLANES(c, 4), PLANES(d, 6);
    }
}

// Values are stored eight at a time, and the next word's overwrite any too many. The end of a block goes one at a time.
void simple8b(RANGE, IN(int) offsets, IN(u64) words, OUT(u64) values) {
    enum { BLOCK = 256 };
    static const int counts[16] = {240, 120, 60, 30, 20, 15, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1}, widths[16] = {0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 60};
    _Alignas(64) u64 shifts[16][8], masks[16];
    for (int s = 0; s < 16; s++) {
        masks[s] = (1ull << widths[s]) - 1;
        for (int l = 0; l < 8; l++) shifts[s][l] = l * widths[s] & 63;
    }
    for (long i = lo; i < hi; i++) {
        u64 *to = values + i * BLOCK, *end = to + BLOCK;
        for (long w = offsets[i]; w < offsets[i + 1]; w++) {
            u64 word = words[w], s = word >> 60, mask = masks[s];
            long count = counts[s], width = widths[s];
            if (count + 7 <= end - to)
                for (long k = 0; k < count; k += 8, word >>= 8 * width & 63) {
#pragma omp simd
                    for (int l = 0; l < 8; l++) to[k + l] = word >> shifts[s][l] & mask;
                }
            else
                for (long k = 0; k < count; k++, word >>= width) to[k] = word & mask;
            to += count;
        }
    }
}

typedef u32 __attribute__((aligned(1), may_alias)) Unaligned;

// Each value is loaded as a word and masked. A block whose last word could pass the end of the data is copied first.
void streamvbyte(RANGE, IN(int) offsets, IN(u8) controls, IN(u8) data, OUT(u32) values) {
    enum { BLOCK = 128 };
    static const u32 masks[4] = {0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF};
    u8 ends[256][4], spare[4 * BLOCK + 4] = {0};
    _Alignas(64) u32 kept[256][4];
    for (int c = 0; c < 256; c++)
        for (int l = 0, end = 0; l < 4; l++) ends[c][l] = end += (c >> 2 * l & 3) + 1, kept[c][l] = masks[c >> 2 * l & 3];
    for (long i = lo; i < hi; i++) {
        const u8 *from = data + offsets[i];
        if (offsets[hi] - offsets[i + 1] < 3) from = memcpy(spare, from, offsets[i + 1] - offsets[i]);
        for (long g = i * (BLOCK / 4); g < (i + 1) * (BLOCK / 4); g++) {
            long c = controls[g];
            values[4 * g] = *(const Unaligned *)from & kept[c][0];
            for (int l = 1; l < 4; l++) values[4 * g + l] = *(const Unaligned *)(from + ends[c][l - 1]) & kept[c][l];
            from += ends[c][3];
        }
    }
}

static inline u8 where(int condition, u8 value) { return (u8)-condition & value; }

// A strip's bases are coded in one flat loop. A product then collects each four codes into a byte.
void nucleotides(RANGE, IN(u8) bases, OUT(u8) packed) {
    enum { STRIP = 64 };
    _Alignas(64) union { u8 bytes[32 * STRIP]; u32 words[8 * STRIP]; } codes;
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
#pragma omp simd
        for (long k = 0; k < 32 * count; k++) {
            u8 c = bases[32 * first + k] | 32;
            codes.bytes[k] = where(c == 'c', 1) | where(c == 'g', 2) | where(c == 't', 3);
        }
#pragma omp simd
        for (long k = 0; k < 8 * count; k++) packed[8 * first + k] = codes.words[k] * 0x01041040 >> 24;
    }
}

// A strip's groups are copied into a word each, whose bits are then spread over four pixels.
void raw10(RANGE, IN(u8) packed, OUT(u64) pixels) {
    enum { STRIP = 256 };
    _Alignas(64) u64 words[STRIP] = {0};
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
#pragma GCC unroll 8
        for (long k = 0; k < count - 1; k++) memcpy(words + k, packed + 5 * (first + k), 8);
        memcpy(words + count - 1, packed + 5 * (first + count - 1), 5);
#pragma omp simd
        for (long k = 0; k < count; k++) {
            u64 high = words[k] & 0xFFFFFFFF, low = words[k] >> 32 & 255;
            high = (high | high << 16) & 0x0000FFFF0000FFFF, high = (high | high << 8) & 0x00FF00FF00FF00FF;
            low |= low << 28, low |= low << 14;
            pixels[first + k] = high << 2 | (low & 0x0003000300030003);
        }
    }
}

static inline float in_range(float c) {
    c = MAX(c, 0.0f);
    return MIN(c, 65408.0f);
}

// Half of the ninth bit is added to the brightest channel's bits, so that rounding carries into its exponent.
void rgb9e5(RANGE, IN(float) colours, OUT(u32) packed) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        float r = in_range(colours[3 * i]), g = in_range(colours[3 * i + 1]), b = in_range(colours[3 * i + 2]);
        float warm = MAX(r, g), cold = MAX(b, 0x1p-16f);
        union { float number; u32 bits; } brightest = {MAX(warm, cold)}, scale;
        u32 exponent = (brightest.bits + 0x4000) >> 23;
        scale.bits = (262 - exponent) << 23;
        float s = scale.number;
        packed[i] = (int)(r * s + 0.5f) | (int)(g * s + 0.5f) << 9 | (int)(b * s + 0.5f) << 18 | (exponent - 111) << 27;
    }
}

// The exponent and mantissa are the leading bits of the sample as a float.
void mulaw(RANGE, IN(i16) samples, OUT(u8) codes) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        int sample = samples[i], size = abs(sample);
        union { float number; int bits; } biased = {MIN(size, 32635) + 132};
        codes[i] = ~((sample >> 8 & 0x80) | ((biased.bits >> 19) - (134 << 4)));
    }
}

// Adding the float just below a half, and truncating, rounds halves away from zero.
static inline u32 to_signed(float v, int width) {
    float greatest = (1 << (width - 1)) - 1, scaled = v * greatest, size = fabsf(scaled);
    return (int)copysignf(MIN(size, greatest) + 0.49999997f, v) & ((1 << width) - 1);
}

void snorm(RANGE, IN(float) tangents, OUT(u32) packed) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        const float *t = tangents + 4 * i;
        packed[i] = to_signed(t[0], 10) | to_signed(t[1], 10) << 10 | to_signed(t[2], 10) << 20 | to_signed(t[3], 2) << 30;
    }
}

static inline u64 word_at(const u8 *at) {
    u64 word;
    memcpy(&word, at, 8);
    return word;
}

// A code is taken from one word, so it has at most 57 bits. Four blocks advance together; the last may repeat to fill them.
void rice(RANGE, IN(int) offsets, IN(u8) widths, IN(u8) data, OUT(int) samples) {
    enum { LENGTH = 192 };
    for (long first = lo; first < hi; first += 4) {
        u64 at[4];
        int width[4], sample[4] = {0}, *out[4];
        for (int k = 0; k < 4; k++) {
            long block = MIN(first + k, hi - 1);
            at[k] = 8ull * offsets[block], width[k] = widths[block], out[k] = samples + LENGTH * block;
        }
        for (int i = 0; i < LENGTH; i++)
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) {
                u64 word = __builtin_bswap64(word_at(data + at[k] / 8)) << at[k] % 8;
                u32 high = __builtin_clzll(word), last = high + width[k];
                u32 folded = (word >> (63 - last)) + ((high - 1) << width[k]); // less the bit that ends the unary part
                at[k] += last + 1;
                out[k][i] = sample[k] += folded >> 1 ^ -(folded & 1);
            }
    }
}

// Every row takes the next value, and a second loop clears the nulls in vectors.
void nulls(RANGE, IN(int) starts, IN(u32) valid, IN(int) values, OUT(int) column) {
    enum { WORDS = 1024 / 32 };
    for (long page = lo; page < hi; page++) {
        const int *next = values + starts[page];
        for (long w = page * WORDS; w < (page + 1) * WORDS; w++) {
            u32 bits = valid[w];
            int *out = column + 32 * w;
#pragma GCC unroll 32
            for (int k = 0; k < 32; k++) out[k] = next[__builtin_popcount(bits & ((1u << k) - 1))];
            next += __builtin_popcount(bits);
        }
        for (long w = page * WORDS; w < (page + 1) * WORDS; w++)
#pragma omp simd
            for (int k = 0; k < 32; k++) column[32 * w + k] &= -(valid[w] >> k & 1);
    }
}
