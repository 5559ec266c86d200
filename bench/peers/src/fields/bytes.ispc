#include "../kernel.h"

export void shard(RANGE, uniform u32 shards, IN(u64) keys, OUT(u32) out) {
    foreach (i = lo ... hi) {
        u64 h = keys[i] + 0x9E3779B97F4A7C15ull;
        h = (h ^ h >> 30) * 0xBF58476D1CE4E5B9ull;
        h = (h ^ h >> 27) * 0x94D049BB133111EBull;
        out[i] = (u32)(h ^ h >> 31) % shards;
    }
}

// One gather brings four bytes. It may pass the end of the text, which the harness pads.
export void fnv(RANGE, IN(int) offsets, IN(u8) text, OUT(u32) hashes) {
    foreach (i = lo ... hi) {
        u32 h = 2166136261u;
        int end = offsets[i + 1];
        for (int k = offsets[i]; k < end; k += 4) {
            u32 four = *((const uniform u32 *)(text + k));
#pragma unroll
            for (uniform int b = 0; b < 4; b++) h = k + b < end ? (h ^ (four >> 8 * b & 255)) * 16777619u : h;
        }
        hashes[i] = h;
    }
}

// A field is loaded as one word, to avoid gathers of bytes.
export void digits(RANGE, IN(u64) text, OUT(int) values) {
    foreach (i = lo ... hi) {
        u64 field = text[i];
        u32 halves[2] = {(u32)field, (u32)(field >> 32)}, value = 0, greatest = 0;
#pragma unroll
        for (uniform int k = 0; k < 8; k++) {
            u32 digit = (halves[k / 4] >> k % 4 * 8 & 255) - 48;
            value = value * 10 + digit, greatest = max(greatest, digit);
        }
        values[i] = greatest > 9 ? -1 : (int)value;
    }
}

// Comparisons stand in for the alphabet, to avoid gathers of bytes.
static inline u32 letter(int v) { return v + (v < 26 ? 65 : v < 52 ? 71 : v < 62 ? -4 : v == 62 ? -19 : -16); }

export void base64(RANGE, IN(u8) src, OUT(u32) dst) {
    foreach (i = lo ... hi) {
        u32 four = *((const uniform u32 *)(src + 3 * i));
        u32 v = (four & 255) << 16 | (four & 0xFF00) | (four >> 16 & 255);
        dst[i] = letter(v >> 18) | letter(v >> 12 & 63) << 8 | letter(v >> 6 & 63) << 16 | letter(v & 63) << 24;
    }
}

export void unpack(RANGE, uniform int width, IN(u32) packed, OUT(u32) values) {
    uniform u32 mask = (1ull << width) - 1;
    foreach (i = lo ... hi) {
        int bit = i * width;
        u64 pair = *((const uniform u64 *)(packed + (bit >> 5)));
        values[i] = (u32)(pair >> (bit & 31)) & mask;
    }
}

static inline u32 roll(u32 x, uniform int by) { return x << by | x >> (32 - by); }

static inline u32 absorb(u32 h, u32 k) { return roll(h ^ roll(k * 0xCC9E2D51u, 15) * 0x1B873593u, 13) * 5 + 0xE6546B64u; }

static inline u32 hash(u32 a, u32 b, u32 c, u32 d) {
    u32 h = absorb(absorb(absorb(absorb(0, a), b), c), d) ^ 16;
    h = (h ^ h >> 16) * 0x85EBCA6Bu;
    h = (h ^ h >> 13) * 0xC2B2AE35u;
    return h ^ h >> 16;
}

export void murmur(RANGE, uniform int *uniform records, OUT(u32) hashes) {
    uniform int i = lo;
    for (; i + programCount <= hi; i += programCount) {
        int a, b, c, d;
        aos_to_soa4(records + 4 * i, &a, &b, &c, &d);
        hashes[i + programIndex] = hash(a, b, c, d);
    }
    foreach (j = i ... hi) hashes[j] = hash(records[4 * j], records[4 * j + 1], records[4 * j + 2], records[4 * j + 3]);
}

static inline u8 nibble(u8 c) {
    u8 digit = c - (u8)48, letter = (c | (u8)32) - (u8)97;
    return digit < (u8)10 ? digit : letter < (u8)6 ? letter + (u8)10 : (u8)0;
}

export void unhex(RANGE, IN(u16) text, OUT(u8) out) {
    foreach (i = lo ... hi) out[i] = nibble((u8)text[i]) * (u8)16 | nibble((u8)(text[i] >> 8));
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
