#include "../kernel.h"

void shard(RANGE, u32 shards, IN(u64) keys, OUT(u32) out) {
    for (long i = lo; i < hi; i++) {
        u64 h = keys[i] + 0x9E3779B97F4A7C15;
        h = (h ^ h >> 30) * 0xBF58476D1CE4E5B9;
        h = (h ^ h >> 27) * 0x94D049BB133111EB;
        out[i] = (u32)(h ^ h >> 31) % shards;
    }
}

void fnv(RANGE, IN(int) offsets, IN(u8) text, OUT(u32) hashes) {
    for (long i = lo; i < hi; i++) {
        u32 h = 2166136261u;
        for (long k = offsets[i]; k < offsets[i + 1]; k++) h = (h ^ text[k]) * 16777619u;
        hashes[i] = h;
    }
}

// Without the early exit, gcc vectorises it.
void digits(RANGE, IN(u8) text, OUT(int) values) {
    for (long i = lo; i < hi; i++) {
        u32 value = 0;
        u8 greatest = 0;
        for (int k = 0; k < 8; k++) {
            u8 digit = text[8 * i + k] - '0';
            value = value * 10 + digit, greatest = MAX(greatest, digit);
        }
        values[i] = greatest > 9 ? -1 : value;
    }
}

void base64(RANGE, IN(u8) src, OUT(u8) dst) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (long i = lo; i < hi; i++) {
        u32 v = src[3 * i] << 16 | src[3 * i + 1] << 8 | src[3 * i + 2];
        for (int k = 0; k < 4; k++) dst[4 * i + k] = alphabet[v >> (18 - 6 * k) & 63];
    }
}

void unpack(RANGE, int width, IN(u32) packed, OUT(u32) values) {
    u32 mask = (1ull << width) - 1;
    for (long i = lo; i < hi; i++) {
        u64 bit = i * width, pair;
        memcpy(&pair, packed + bit / 32, 8);
        values[i] = pair >> bit % 32 & mask;
    }
}

static inline u32 rotate(u32 x, int by) { return x << by | x >> (32 - by); }

void murmur(RANGE, IN(u32) records, OUT(u32) hashes) {
    for (long i = lo; i < hi; i++) {
        u32 h = 0;
        for (int k = 0; k < 4; k++) h = rotate(h ^ rotate(records[4 * i + k] * 0xCC9E2D51u, 15) * 0x1B873593u, 13) * 5 + 0xE6546B64u;
        h ^= 16;
        h = (h ^ h >> 16) * 0x85EBCA6Bu;
        h = (h ^ h >> 13) * 0xC2B2AE35u;
        hashes[i] = h ^ h >> 16;
    }
}

static inline u8 nibble(u8 c) {
    u8 digit = c - '0', letter = (c | 32) - 'a', value = letter + 10;
    return digit < 10 ? digit : letter < 6 ? value : 0;
}

void unhex(RANGE, IN(u8) text, OUT(u8) out) {
    for (long i = lo; i < hi; i++) out[i] = nibble(text[2 * i]) << 4 | nibble(text[2 * i + 1]);
}

void bitmap(RANGE, float limit, IN(float) values, OUT(u8) out) {
    for (long i = lo; i < hi; i++) {
        u32 set = 0;
        for (int bit = 0; bit < 8; bit++) set |= (values[8 * i + bit] < limit) << bit;
        out[i] = set;
    }
}
