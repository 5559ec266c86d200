#include "../kernel.h"

export void unpack(RANGE, uniform int width, IN(u32) packed, OUT(u32) values) {
    uniform u32 mask = (1ull << width) - 1;
    foreach (i = lo ... hi) {
        int bit = i * width;
        u64 pair = *((const uniform u64 *)(packed + (bit >> 5)));
        values[i] = (u32)(pair >> (bit & 31)) & mask;
    }
}

// The lanes run along the values, and their mask is the result.
export void bitmap(RANGE, uniform float limit, IN(float) values, OUT(u8) out) {
    uniform int i = lo, step = programCount / 8;
    for (; step && i + step <= hi; i += step) {
        uniform u64 set = packmask(values[8 * i + programIndex] < limit);
        for (uniform int k = 0; k < programCount / 8; k++) out[i + k] = set >> 8 * k;
    }
    for (; i < hi; i++) {
        out[i] = 0;
        for (uniform int bit = 0; bit < 8; bit++) out[i] |= values[8 * i + bit] < limit ? 1 << bit : 0;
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

export void zigzag(RANGE, IN(i64) times, OUT(u32) codes) {
    foreach (i = lo ... hi) {
        i64 step = times[i + 1] - times[i];
        codes[i] = (u32)(step << 1 ^ step >> 63);
    }
}

static inline void pack_run(uniform int width, uniform u32 base, IN(u32) values, OUT(u32) out) {
    for (uniform int first = 0; first < 128; first += 32) {
        uniform u64 pending = 0;
#pragma unroll
        for (uniform int k = 0; k < 32; k++) {
            pending |= (uniform u64)(values[first + k] - base) << (k * width & 31);
            if ((k * width & 31) + width >= 32) *out++ = pending, pending >>= 32;
        }
    }
}

// The lanes find the range. Packing is scalar on purpose: each width has its own unrolled code, whose shifts are constants.
#define WIDTH(w) case w: pack_run(w, base, values, packed + 128 * i); break;
#define WIDTHS(w) WIDTH(w) WIDTH(w + 1) WIDTH(w + 2) WIDTH(w + 3) WIDTH(w + 4) WIDTH(w + 5) WIDTH(w + 6) WIDTH(w + 7)
export void pack(RANGE, IN(u32) column, OUT(u32) headers, OUT(u32) packed) {
    for (uniform int i = lo; i < hi; i++) {
        IN(u32) values = column + 128 * i;
        u32 least = 0xFFFFFFFF, most = 0;
        foreach (k = 0 ... 128) least = min(least, values[k]), most = max(most, values[k]);
        uniform u32 base = reduce_min(least), top = reduce_max(most);
        uniform int width = top > base ? 32 - count_leading_zeros(top - base) : 0;
        headers[2 * i] = base, headers[2 * i + 1] = width;
        switch (width) { WIDTHS(1) WIDTHS(9) WIDTHS(17) WIDTHS(25) }
    }
}

// Each lane has a block, and one gather brings a gap of up to four bytes. It may pass the end of the data, which the harness pads.
export void varints(RANGE, IN(int) offsets, IN(u8) data, OUT(u64) ids) {
    foreach (i = lo ... hi) {
        int at = offsets[i];
        u32 id = 0;
        for (uniform int k = 0; k < 64; k++) {
            u32 pair[2];
#pragma unroll
            for (uniform int h = 0; h < 2; h++) {
                u32 four = *((const uniform u32 *)(data + at));
                u32 ends = ~four & 0x80808080;
                u32 own = ends ^ (ends - 1);
                four &= own;
                id += (four & 127) | (four >> 1 & 0x3F80) | (four >> 2 & 0x1FC000) | (four >> 3 & 0xFE00000);
                at += 1 + (own >> 8 & 1) + (own >> 16 & 1) + (own >> 24 & 1);
                cif (ends == 0) id += (u32)data[at++] << 28;
                pair[h] = id;
            }
            ids[64 * i + k] = pair[0] | (u64)pair[1] << 32;
        }
    }
}

export void tohalf(RANGE, IN(float) values, OUT(float16) halves) {
    foreach (i = lo ... hi) halves[i] = (float16)values[i];
}

// A block's rows are loaded as words. The inverse of the span gives exact quotients of such small numbers.
export void bc4(RANGE, uniform int width, IN(u32) plane, OUT(u64) blocks) {
    uniform int side = width / 4;
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... side) {
            int pixels[16], least = 255, greatest = 0;
#pragma unroll
            for (uniform int i = 0; i < 16; i++) {
                pixels[i] = plane[(4 * y + i / 4) * side + x] >> i % 4 * 8 & 255;
                least = min(least, pixels[i]), greatest = max(greatest, pixels[i]);
            }
            int span = max(greatest - least, 1);
            float inverse = 1.0f / span;
            float scale = 7 * inverse, start = ((span >> 1) - 7 * least + 0.5f) * inverse;
            u32 halves[2] = {0, 0};
#pragma unroll
            for (uniform int i = 0; i < 16; i++) halves[i / 8] |= (0x02345671 >> 4 * (int)(pixels[i] * scale + start) & 7) << i % 8 * 3;
            blocks[y * side + x] = (u64)(u32)(greatest | least << 8) | (u64)halves[0] << 16 | (u64)halves[1] << 40;
        }
}

#define SWAP(a, b, by, mask) t = (a >> by ^ b) & mask, b ^= t, a ^= t << by
#define PLANE(bit) (planes + (bit) * groups)[i]
#define PLANES(w, bit) PLANE(bit) = w, PLANE(bit + 1) = w >> 16, PLANE(bit + 8) = w >> 8, PLANE(bit + 9) = w >> 24
static inline void split(u32 a, u32 b, u32 c, u32 d, uniform int groups, OUT(u8) planes, int i) {
    u32 t;
    SWAP(a, a, 15, 0xAAAA), SWAP(b, b, 15, 0xAAAA), SWAP(c, c, 15, 0xAAAA), SWAP(d, d, 15, 0xAAAA);
    SWAP(a, b, 2, 0x33333333), SWAP(c, d, 2, 0x33333333), SWAP(a, c, 4, 0x0F0F0F0F), SWAP(b, d, 4, 0x0F0F0F0F);
    PLANES(a, 0), PLANES(b, 2), PLANES(c, 4), PLANES(d, 6);
}

// A group is loaded as four words, whose bits are transposed by masked swaps.
export void bitshuffle(RANGE, uniform int groups, OUT(int) samples, OUT(u8) planes) {
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        int a, b, c, d;
        aos_to_soa4(samples + 4 * first, &a, &b, &c, &d);
        split(a, b, c, d, groups, planes, first + programIndex);
    }
    foreach (i = first ... hi) split(samples[4 * i], samples[4 * i + 1], samples[4 * i + 2], samples[4 * i + 3], groups, planes, i);
}

// A gang of values is stored at a time, and the next word's overwrite any too many. At the end of a block, the stores are masked.
#define BLOCK 256
static const uniform int counts[16] = {240, 120, 60, 30, 20, 15, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1};
static const uniform int widths[16] = {0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 60};
export void simple8b(RANGE, IN(int) offsets, IN(u64) words, OUT(u64) values) {
    u64 shifts[16];
    uniform u64 masks[16];
    for (uniform int s = 0; s < 16; s++) shifts[s] = programIndex * widths[s] & 63, masks[s] = (1ull << widths[s]) - 1;
    for (uniform int i = lo; i < hi; i++) {
        OUT(u64) to = values + (uniform i64)i * BLOCK;
        uniform int room = BLOCK, end = offsets[i + 1];
        for (uniform int w = offsets[i]; w < end; w++) {
            uniform u64 word = words[w];
            uniform int s = word >> 60;
            uniform u64 mask = masks[s];
            uniform int count = counts[s], step = programCount * widths[s] & 63;
            u64 shift = shifts[s];
            if (count + programCount - 1 <= room) {
#pragma nounroll
                for (uniform int k = 0; k < count; k += programCount, word >>= step) to[k + programIndex] = word >> shift & mask;
            } else {
                for (uniform int k = 0; k < count; k += programCount, word >>= step)
                    if (k + programIndex < count) to[k + programIndex] = word >> shift & mask;
            }
            to += count, room -= count;
        }
    }
}

#define WORD_AT(bytes) *((const uniform u32 *varying)(bytes))

// The sum of a word's 16 fields of two bits.
static inline u32 sum_fields(u32 w) {
    u32 nibbles = (w & 0x33333333) + (w >> 2 & 0x33333333);
    return ((nibbles + (nibbles >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

// Sixteen values share a word of controls, from which each lane finds its place. It gathers a word there, and masks it.
// A block whose last word could pass the end of the data is copied first.
static const uniform int STREAM = 128; // as a macro, it would be too narrow for 4 * STREAM on a target with 8-bit masks
#define WORDS ((programCount + 15) / 16)
export void streamvbyte(RANGE, IN(int) offsets, IN(u32) controls, IN(u8) data, OUT(u32) values) {
    uniform u8 spare[4 * STREAM + 4];
    for (uniform int i = lo; i < hi; i++) {
        IN(u8) from = data + offsets[i];
        if (offsets[hi] - offsets[i + 1] < 3) {
            memcpy(spare, (void *uniform)from, offsets[i + 1] - offsets[i]);
            from = spare;
        }
        for (uniform int g = i * (STREAM / 16); g < (i + 1) * (STREAM / 16); g += WORDS) {
            int control = 0, start = 0;
            uniform int length = 0;
#pragma unroll
            for (uniform int w = 0; w < WORDS; w++) {
                uniform int word = controls[g + w];
                control = select(programIndex >= 16 * w, word, control), start = select(programIndex >= 16 * w, length, start);
                length += 16 + popcnt(word) + popcnt((uniform int)(word & 0xAAAAAAAA));
            }
            OUT(u32) to = values + 16 * (uniform i64)g;
#pragma unroll
            for (uniform int k = 0; k < 16; k += programCount) {
                int l = (k + programIndex) & 15;
                int at = start + l + sum_fields(control & ((1u << 2 * l) - 1));
                to[k + programIndex] = WORD_AT(from + at) & 0xFFFFFFFFu >> 8 * (~control >> 2 * l & 3);
            }
            from += length;
        }
    }
}

// A strip's bases are coded in one flat loop; the numbers are those of c g t. A product then collects each four codes into a byte.
static const uniform int PACKED = 64;
export void nucleotides(RANGE, IN(u8) bases, OUT(u8) packed) {
    uniform u32 words[8 * PACKED];
    OUT(i8) codes = (OUT(i8))&words[0];
    for (uniform int first = lo; first < hi; first += PACKED) {
        uniform int count = min(PACKED, hi - first);
        IN(u8) from = bases + 32 * (uniform i64)first;
        OUT(u8) to = packed + 8 * (uniform i64)first;
        foreach (k = 0 ... 32 * count) {
            u8 c = from[k] | (u8)32;
            codes[k] = select(c == (u8)99, (i8)1, select(c == (u8)103, (i8)2, select(c == (u8)116, (i8)3, (i8)0)));
        }
        foreach (k = 0 ... 8 * count) to[k] = words[k] * 0x01041040 >> 24;
    }
}

static inline int byte_at(int words, int at) { return shuffle(words, at >> 2) >> 8 * (at & 3) & 255; }

// Each lane makes two pixels, from bytes that shuffles bring. The last groups go one by one, so as not to read past them.
export void raw10(RANGE, IN(u8) packed, OUT(u16) pixels) {
    int lane = programIndex;
    int group = 5 * (lane >> 1), pair = 2 * (lane & 1);
    uniform i64 i = lo;
    for (; i + programCount <= hi; i += programCount / 2) {
        IN(int) from = (IN(int))(packed + 5 * i);
        OUT(int) to = (OUT(int))(pixels + 4 * i);
        int words = from[programIndex];
        int high = byte_at(words, group + pair) | byte_at(words, group + pair + 1) << 16, low = byte_at(words, group + 4) >> 2 * pair;
        to[programIndex] = high << 2 | ((low | low << 14) & 0x30003);
    }
    for (; i < hi; i++)
        for (uniform int k = 0; k < 4; k++) pixels[4 * i + k] = (uniform int)packed[5 * i + k] << 2 | (packed[5 * i + 4] >> 2 * k & 3);
}

// Half of the ninth bit is added to the brightest channel's bits, so that rounding carries into its exponent.
static inline u32 share_exponent(float r, float g, float b) {
    r = clamp(r, 0.0f, 65408.0f), g = clamp(g, 0.0f, 65408.0f), b = clamp(b, 0.0f, 65408.0f);
    u32 exponent = (intbits(max(max(r, g), max(b, 1.0f / 65536))) + 0x4000) >> 23;
    float scale = floatbits((262 - exponent) << 23);
    return (int)(r * scale + 0.5f) | (int)(g * scale + 0.5f) << 9 | (int)(b * scale + 0.5f) << 18 | (exponent - 111) << 27;
}

export void rgb9e5(RANGE, uniform float colours[], OUT(u32) packed) {
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        float r, g, b;
        aos_to_soa3(colours + 3 * first, &r, &g, &b);
        (packed + first)[programIndex] = share_exponent(r, g, b);
    }
    foreach (i = first ... hi) packed[i] = share_exponent(colours[3 * i], colours[3 * i + 1], colours[3 * i + 2]);
}

// The exponent and mantissa are the leading bits of the sample as a float.
export void mulaw(RANGE, IN(i16) samples, OUT(u8) codes) {
    foreach (i = lo ... hi) {
        int sample = samples[i];
        float biased = min(abs(sample), (int)32635) + 132;
        codes[i] = ~((sample >> 8 & 128) | ((intbits(biased) >> 19) - 2144));
    }
}

// Adding the float just below a half, and truncating, rounds halves away from zero.
static inline u32 to_signed(float v, uniform int width) {
    uniform float greatest = ((uniform int)1 << (width - 1)) - 1;
    float size = min(abs(v * greatest), greatest) + 0.49999997f;
    return (int)floatbits(intbits(size) | signbits(v)) & (((uniform int)1 << width) - 1);
}

static inline u32 pack_tangent(float x, float y, float z, float w) {
    return to_signed(x, 10) | to_signed(y, 10) << 10 | to_signed(z, 10) << 20 | to_signed(w, 2) << 30;
}

export void snorm(RANGE, uniform float tangents[], OUT(u32) packed) {
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        float x, y, z, w;
        aos_to_soa4(tangents + 4 * first, &x, &y, &z, &w);
        (packed + first)[programIndex] = pack_tangent(x, y, z, w);
    }
    foreach (i = first ... hi) packed[i] = pack_tangent(tangents[4 * i], tangents[4 * i + 1], tangents[4 * i + 2], tangents[4 * i + 3]);
}

static inline uniform u64 big64(IN(u8) at) {
    uniform u64 w = *((IN(u64))at);
    w = (w & 0x00FF00FF00FF00FFull) << 8 | (w >> 8 & 0x00FF00FF00FF00FFull);
    w = (w & 0x0000FFFF0000FFFFull) << 16 | (w >> 16 & 0x0000FFFF0000FFFFull);
    return w << 32 | w >> 32;
}

static const uniform int SAMPLES = 192;

// A code is taken from one word, so it has at most 57 bits. A lane for each block would gather and scatter at every sample,
// so all is uniform. Four blocks advance together; the last may repeat to fill them.
export void rice(RANGE, IN(int) offsets, IN(u8) widths, IN(u8) data, OUT(int) samples) {
    for (uniform int first = lo; first < hi; first += 4) {
        uniform u64 at[4];
        uniform int width[4], sample[4];
        OUT(int) out[4];
#pragma unroll
        for (uniform int k = 0; k < 4; k++) {
            uniform i64 block = min(first + k, hi - 1);
            at[k] = 8ull * offsets[block], width[k] = widths[block], sample[k] = 0, out[k] = samples + SAMPLES * block;
        }
        for (uniform i64 i = 0; i < SAMPLES; i++) {
#pragma unroll
            for (uniform int k = 0; k < 4; k++) {
                uniform u64 word = big64(data + (at[k] >> 3)) << (at[k] & 7);
                uniform int high = count_leading_zeros(word);
                uniform int last = high + width[k];
                uniform int folded = (uniform int)(word >> (63 - last)) + ((high - 1) << width[k]); // less the bit that ends the unary part
                at[k] += last + 1, sample[k] += folded >> 1 ^ -(folded & 1);
                out[k][i] = sample[k];
            }
        }
    }
}

// The lanes whose bit is set take the next values.
export void nulls(RANGE, IN(int) starts, IN(u8) valid, IN(int) values, OUT(int) column) {
    for (uniform i64 page = lo; page < hi; page++) {
        OUT(int) next = (OUT(int))values + starts[page];
        for (uniform i64 row = 1024 * page; row < 1024 * (page + 1); row += programCount) {
            uniform u64 bits = ((IN(u64))valid)[row >> 6] >> (row & 63) & ~0ull >> (64 - programCount);
            int lane = programIndex, value = 0;
            if ((select(lane < 32, (int)(uniform int)bits, (int)(uniform int)(bits >> 32)) >> (lane & 31) & 1) != 0) packed_load_active(next, &value);
            (column + row)[programIndex] = value;
            next += popcnt((uniform i64)bits);
        }
    }
}
