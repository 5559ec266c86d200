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

// Every probe is made, since an early exit cannot be predicted.
void bloom(RANGE, u32 size, int probes, IN(u64) filter, IN(u64) keys, OUT(u8) found) {
    for (long i = lo; i < hi; i++) {
        u64 h = keys[i], all = 1;
        h = (h ^ h >> 33) * 0xFF51AFD7ED558CCD;
        h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53;
        h ^= h >> 33;
        u32 bit = h, step = h >> 32;
        for (int k = 0; k < probes; k++, bit += step) all &= filter[(bit & (size - 1)) / 64] >> bit % 64;
        found[i] = all;
    }
}

static const u32 sha_start[8] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
static const u32 sha_rounds[64] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2,
};

enum { HASHES = 16 };
#define ROTATE(x, n) ((x) >> n | (x) << (32 - n))

static inline void schedule(u32 w[restrict 64][HASHES]) {
    for (int i = 16; i < 64; i++)
#pragma omp simd
        for (int l = 0; l < HASHES; l++) {
            u32 x = w[i - 15][l], y = w[i - 2][l];
            w[i][l] = w[i - 16][l] + (ROTATE(x, 7) ^ ROTATE(x, 18) ^ x >> 3) + w[i - 7][l] + (ROTATE(y, 17) ^ ROTATE(y, 19) ^ y >> 10);
        }
}

static inline void compress(u32 s[restrict 8][HASHES], u32 w[restrict 64][HASHES]) {
#pragma omp simd
    for (int l = 0; l < HASHES; l++) {
        u32 a = s[0][l], b = s[1][l], c = s[2][l], d = s[3][l], e = s[4][l], f = s[5][l], g = s[6][l], h = s[7][l];
#pragma GCC unroll 64
        for (int i = 0; i < 64; i++) {
            u32 t1 = h + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) + (g ^ (e & (f ^ g))) + sha_rounds[i] + w[i][l];
            u32 t2 = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + (b ^ ((a ^ b) & (b ^ c)));
            h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
        }
        s[0][l] += a, s[1][l] += b, s[2][l] += c, s[3][l] += d, s[4][l] += e, s[5][l] += f, s[6][l] += g, s[7][l] += h;
    }
}

// A strip of hashes advances together, and the padding is scheduled once.
void merkle(RANGE, IN(u32) children, OUT(u32) parents) {
    _Alignas(64) u32 state[8][HASHES], w[64][HASHES] = {0}, padding[64][HASHES] = {0};
    for (int l = 0; l < HASHES; l++) padding[0][l] = 1u << 31, padding[15][l] = 512;
    schedule(padding);
    for (long i = lo; i < hi; i += HASHES) {
        long count = MIN(HASHES, hi - i);
        for (long l = 0; l < count; l++)
            for (int k = 0; k < 16; k++) w[k][l] = __builtin_bswap32(children[16 * (i + l) + k]);
        for (int k = 0; k < 8; k++)
            for (int l = 0; l < HASHES; l++) state[k][l] = sha_start[k];
        schedule(w);
        compress(state, w);
        compress(state, padding);
        for (long l = 0; l < count; l++)
            for (int k = 0; k < 8; k++) parents[8 * (i + l) + k] = __builtin_bswap32(state[k][l]);
    }
}

static const u64 prime1 = 0x9E3779B185EBCA87, prime2 = 0xC2B2AE3D27D4EB4F, prime3 = 0x165667B19E3779F9, prime4 = 0x85EBCA77C2B2AE63,
                 prime5 = 0x27D4EB2F165667C5;

static inline u64 roll(u64 x, int by) { return x << by | x >> (64 - by); }
static inline u64 absorb(u64 state, u64 word) { return roll(state + word * prime2, 31) * prime1; }
static inline u64 merge(u64 h, u64 v) { return (h ^ absorb(0, v)) * prime1 + prime4; }

static inline u64 word_at(const u8 *c) {
    u64 word;
    memcpy(&word, c, 8);
    return word;
}

// A load may pass the end of the text, which the harness pads.
void xxhash(RANGE, u64 seed, IN(int) offsets, IN(u8) text, OUT(u64) hashes) {
    for (long i = lo; i < hi; i++) {
        const u8 *at = text + offsets[i], *end = text + offsets[i + 1];
        u64 length = end - at, h = seed + prime5;
        if (length >= 32) {
            u64 a = seed + prime1 + prime2, b = seed + prime2, c = seed, d = seed - prime1;
            for (; end - at >= 32; at += 32)
                a = absorb(a, word_at(at)), b = absorb(b, word_at(at + 8)), c = absorb(c, word_at(at + 16)), d = absorb(d, word_at(at + 24));
            h = merge(merge(merge(merge(roll(a, 1) + roll(b, 7) + roll(c, 12) + roll(d, 18), a), b), c), d);
        }
        h += length;
        for (; end - at >= 8; at += 8) h = roll(h ^ absorb(0, word_at(at)), 27) * prime1 + prime4;
        if (end - at >= 4) h = roll(h ^ (u32)word_at(at) * prime1, 23) * prime2 + prime3, at += 4;
        for (; at < end; at++) h = roll(h ^ *at * prime5, 11) * prime1;
        h = (h ^ h >> 33) * prime2;
        h = (h ^ h >> 29) * prime3;
        hashes[i] = h ^ h >> 32;
    }
}

// The hashes lie across the lanes. The least is found before the shift, which keeps their order.
void minhash(RANGE, IN(u64) factors, IN(u64) addends, IN(int) offsets, IN(u32) shingles, OUT(u32) signatures) {
    enum { LENGTH = 64 };
    for (long i = lo; i < hi; i++) {
        _Alignas(64) u64 least[LENGTH];
        for (int k = 0; k < LENGTH; k++) least[k] = UINT64_MAX;
        for (long j = offsets[i]; j < offsets[i + 1]; j++)
#pragma omp simd
            for (int k = 0; k < LENGTH; k++) {
                u64 h = factors[k] * shingles[j] + addends[k], before = least[k];
                least[k] = MIN(before, h);
            }
        for (int k = 0; k < LENGTH; k++) signatures[i * LENGTH + k] = least[k] >> 32;
    }
}

// A strip of keys advances until all have left the buckets, which stay in doubles. The last may repeat to fill one.
void jumphash(RANGE, long buckets, IN(u64) keys, OUT(int) out) {
    enum { STRIP = 16 };
    double limit = buckets;
    for (long i = lo; i < hi; i += STRIP) {
        _Alignas(64) u64 key[STRIP];
        _Alignas(64) double bucket[STRIP], next[STRIP];
        for (int l = 0; l < STRIP; l++) key[l] = keys[MIN(i + l, hi - 1)], bucket[l] = next[l] = 0;
        for (long any = 1; any;) {
            any = 0;
#pragma GCC unroll 1
            for (int l = 0; l < STRIP; l++) {
                key[l] = key[l] * 2862933555777941757 + 1;
                double jump = trunc((next[l] + 1) * (0x1p31 / ((int)(key[l] >> 33) + 1.0))), before = bucket[l];
                bucket[l] = jump < limit ? jump : before, next[l] = jump, any |= jump < limit;
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) out[i + l] = bucket[l];
    }
}

// The ones of up to 255 hashes are counted in bytes: byte j of word k counts bit 8j + k.
void simhash(RANGE, IN(int) offsets, IN(u64) hashes, OUT(u64) fingerprints) {
    _Alignas(64) u64 bit[64];
    for (int l = 0; l < 64; l++) bit[l] = 1ull << (l % 8 * 8 + l / 8);
    for (long i = lo; i < hi; i++) {
        _Alignas(64) int ones[64] = {0};
        for (long first = offsets[i], end = offsets[i + 1]; first < end; first += 255) {
            _Alignas(64) u64 sums[8] = {0};
            _Alignas(64) u8 counts[64];
            for (long t = first; t < MIN(first + 255, end); t++)
#pragma omp simd
                for (u64 k = 0; k < 8; k++) sums[k] += hashes[t] >> k & 0x0101010101010101;
            memcpy(counts, sums, sizeof counts);
            for (int l = 0; l < 64; l++) ones[l] += counts[l];
        }
        int half = (offsets[i + 1] - offsets[i]) / 2;
        u64 fingerprint = 0;
        for (int l = 0; l < 64; l++) fingerprint |= bit[l] & -(u64)(ones[l] > half);
        fingerprints[i] = fingerprint;
    }
}

#define ROTATE_LEFT(x, n) (x << n | x >> (64 - n))
#define ROUND \
    v0 += v1, v1 = ROTATE_LEFT(v1, 13) ^ v0, v0 = ROTATE_LEFT(v0, 32), v2 += v3, v3 = ROTATE_LEFT(v3, 16) ^ v2, \
    v0 += v3, v3 = ROTATE_LEFT(v3, 21) ^ v0, v2 += v1, v1 = ROTATE_LEFT(v1, 17) ^ v2, v2 = ROTATE_LEFT(v2, 32)
#define ABSORB(word) v3 ^= word, ROUND, ROUND, v0 ^= word

void siphash(RANGE, IN(u64) secret, IN(u64) keys, OUT(u64) hashes) {
    u64 k0 = secret[0], k1 = secret[1];
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        u64 v0 = k0 ^ 0x736f6d6570736575, v1 = k1 ^ 0x646f72616e646f6d, v2 = k0 ^ 0x6c7967656e657261, v3 = k1 ^ 0x7465646279746573;
        ABSORB(keys[2 * i]), ABSORB(keys[2 * i + 1]), ABSORB(16ull << 56);
        v2 ^= 0xff, ROUND, ROUND, ROUND, ROUND;
        hashes[i] = v0 ^ v1 ^ v2 ^ v3;
    }
}

// The second sum counts each byte once for each place from it to the end, so it is a dot product with a ramp.
void adler32(RANGE, IN(u8) data, OUT(u32) checksums) {
    enum { PAGE = 4096, MODULUS = 65521 };
    _Alignas(64) i16 ramp[PAGE];
    for (int k = 0; k < PAGE; k++) ramp[k] = PAGE - k;
    for (long i = lo; i < hi; i++) {
        const u8 *page = data + i * PAGE;
        int a = 1, b = PAGE; // b stays below 2^31
        for (int k = 0; k < PAGE; k++) a += page[k], b += (i16)page[k] * ramp[k];
        checksums[i] = (u32)b % MODULUS << 16 | (u32)a % MODULUS;
    }
}

enum { CHUNK = 1024, CHUNKS = 32 };
static const int shifts[16] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
static const u32 sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

static void md5_block(u32 (*restrict state)[CHUNKS], u32 (*restrict block)[CHUNKS]) {
    _Alignas(64) u32 v[4][CHUNKS];
    memcpy(v, state, sizeof v);
#pragma GCC unroll 64
    for (int i = 0; i < 64; i++) {
        int g = (i < 16 ? i : i < 32 ? 5 * i + 1 : i < 48 ? 3 * i + 5 : 7 * i) & 15, shift = shifts[i / 16 * 4 + i % 4];
#pragma omp simd
        for (int l = 0; l < CHUNKS; l++) {
            u32 b = v[(1 - i) & 3][l], c = v[(2 - i) & 3][l], d = v[(3 - i) & 3][l];
            u32 f = i < 16 ? d ^ (b & (c ^ d)) : i < 32 ? c ^ (d & (b ^ c)) : i < 48 ? b ^ c ^ d : c ^ (b | ~d);
            u32 sum = v[-i & 3][l] + sines[i] + block[g][l] + f;
            v[-i & 3][l] = b + (sum << shift | sum >> (32 - shift));
        }
    }
    for (int k = 0; k < 4; k++)
        for (int l = 0; l < CHUNKS; l++) state[k][l] += v[k][l];
}

// A strip of chunks advances together; the last may repeat to fill it. Their blocks are copied together and then transposed.
void md5(RANGE, IN(u8) data, OUT(u32) digests) {
    for (long first = lo; first < hi; first += CHUNKS) {
        _Alignas(64) u32 state[4][CHUNKS], rows[CHUNKS][16], block[16][CHUNKS];
        for (int l = 0; l < CHUNKS; l++) state[0][l] = 0x67452301, state[1][l] = 0xefcdab89, state[2][l] = 0x98badcfe, state[3][l] = 0x10325476;
        for (int at = 0; at < CHUNK; at += 64) {
            for (int l = 0; l < CHUNKS; l++) memcpy(rows[l], data + MIN(first + l, hi - 1) * CHUNK + at, 64);
            for (int l = 0; l < CHUNKS; l++)
#pragma GCC unroll 16
                for (int k = 0; k < 16; k++) block[k][l] = rows[l][k];
            md5_block(state, block);
        }
        memset(block, 0, sizeof block);
        for (int l = 0; l < CHUNKS; l++) block[0][l] = 0x80, block[14][l] = 8 * CHUNK;
        md5_block(state, block);
        for (int l = 0; l < MIN(CHUNKS, hi - first); l++)
            for (int k = 0; k < 4; k++) digests[4 * (first + l) + k] = state[k][l];
    }
}

// Eight sectors advance together, a word at a time, to hide the table's latency; the last may repeat to fill them.
void crc32c(RANGE, long size, IN(u32) table, IN(u8) data, OUT(u32) checksums) {
    enum { STRIP = 8 };
    for (long first = lo; first < hi; first += STRIP) {
        const u8 *sectors[STRIP];
        u32 crc[STRIP];
        for (int l = 0; l < STRIP; l++) sectors[l] = data + MIN(first + l, hi - 1) * size, crc[l] = ~0u;
        for (long at = 0; at < size; at += 4)
#pragma GCC unroll 8
            for (int l = 0; l < STRIP; l++) {
                u32 c;
                memcpy(&c, sectors[l] + at, 4);
                c ^= crc[l];
                for (int k = 0; k < 4; k++) c = table[c & 255] ^ c >> 8;
                crc[l] = c;
            }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) checksums[first + l] = ~crc[l];
    }
}

// A strip of keys meets one server at a time.
void rendezvous(RANGE, long count, IN(u64) servers, IN(u64) keys, OUT(int) owners) {
    enum { STRIP = 128 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) u64 highest[STRIP] = {0}, owner[STRIP] = {0};
        long n = MIN(STRIP, hi - first);
        for (long i = 0; i < count; i++)
#pragma omp simd
            for (long l = 0; l < n; l++) {
                u64 x = keys[first + l] ^ servers[i];
                x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9, x = (x ^ x >> 27) * 0x94D049BB133111EB, x ^= x >> 31;
                u64 wins = -(u64)(x > highest[l]);
                owner[l] = (wins & i) | (~wins & owner[l]), highest[l] = MAX(x, highest[l]);
            }
        for (long l = 0; l < n; l++) owners[first + l] = owner[l];
    }
}

static const int rotations[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};
static const u64 keccak_constants[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808A, 0x8000000080008000, 0x000000000000808B, 0x0000000080000001,
    0x8000000080008081, 0x8000000000008009, 0x000000000000008A, 0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
    0x000000008000808B, 0x800000000000008B, 0x8000000000008089, 0x8000000000008003, 0x8000000000008002, 0x8000000000000080,
    0x000000000000800A, 0x800000008000000A, 0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

static inline u64 rotate_left(u64 x, int by) { return x << by | x >> (-by & 63); }

// A strip of messages is transposed; the last may repeat to fill it. A round is unrolled.
void sha3(RANGE, IN(u64) messages, OUT(u64) digests) {
    enum { STRIP = 16 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) u64 a[25][STRIP] = {0};
        for (int l = 0; l < STRIP; l++) {
            for (int k = 0; k < 8; k++) a[k][l] = messages[8 * MIN(first + l, hi - 1) + k];
            a[8][l] = 6, a[16][l] = 1ull << 63;
        }
        for (int round = 0; round < 24; round++)
            for (int l = 0; l < STRIP; l++) {
                u64 parity[5], b[25];
#pragma GCC unroll 5
                for (int x = 0; x < 5; x++) parity[x] = a[x][l] ^ a[x + 5][l] ^ a[x + 10][l] ^ a[x + 15][l] ^ a[x + 20][l];
#pragma GCC unroll 25
                for (int k = 0; k < 25; k++) {
                    int x = k % 5, y = k / 5;
                    b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate_left(a[k][l] ^ (parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1)), rotations[k]);
                }
#pragma GCC unroll 25
                for (int k = 0; k < 25; k++) a[k][l] = b[k] ^ (~b[k / 5 * 5 + (k + 1) % 5] & b[k / 5 * 5 + (k + 2) % 5]);
                a[0][l] ^= keccak_constants[round];
            }
        for (int l = 0; l < MIN(STRIP, hi - first); l++)
            for (int k = 0; k < 4; k++) digests[4 * (first + l) + k] = a[k][l];
    }
}

enum { SHORTEST_CHUNK = 128, LONGEST_CHUNK = 2048 };

static inline long chunk_length(const u64 *table, const u8 *data, long limit) {
    u64 hash = 0;
#pragma GCC unroll 8
    for (long i = SHORTEST_CHUNK; i < limit; i++) {
        hash = 2 * hash + table[data[i]];
        if (hash < 1ull << 55) return i + 1;
    }
    return limit;
}

void gear(RANGE, long size, IN(u64) table, IN(u8) data, OUT(int) ends, OUT(int) counts) {
    for (long i = lo; i < hi; i++) {
        int *list = ends + i * (size / SHORTEST_CHUNK + 1), count = 0;
        for (long at = 0; at < size; list[count++] = at) at += chunk_length(table, data + i * size + at, MIN(size - at, LONGEST_CHUNK));
        counts[i] = count;
    }
}

// A strip is hashed in vectors. Its registers are then raised one at a time, without a branch.
void hyperloglog(RANGE, IN(int) offsets, IN(u64) visitors, OUT(u8) sketches) {
    enum { STRIP = 256 };
    for (long i = lo; i < hi; i++) {
        u8 *registers = memset(sketches + 256 * i, 0, 256);
        for (long first = offsets[i], end = offsets[i + 1]; first < end; first += STRIP) {
            _Alignas(64) u64 places[STRIP], tails[STRIP];
            long n = MIN(STRIP, end - first);
#pragma omp simd
            for (long l = 0; l < n; l++) {
                u64 h = visitors[first + l];
                h = (h ^ h >> 33) * 0xFF51AFD7ED558CCD;
                h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53;
                h ^= h >> 33;
                places[l] = h >> 56, tails[l] = (h << 8 | 128) >> 1;
            }
#pragma GCC unroll 4
            for (long l = 0; l < n; l++) {
                int rank = __builtin_clzll(tails[l]), old = registers[places[l]];
                registers[places[l]] = MAX(rank, old);
            }
        }
    }
}

typedef struct {
    int key, row;
} Slot;

// All of a strip's keys take a probe, and those that must go on are copied together, without a branch.
void hashjoin(RANGE, long size, IN(Slot) table, IN(int) keys, OUT(int) rows) {
    enum { STRIP = 1024 };
    const u32 mask = size - 1;
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) u32 homes[STRIP], pending[STRIP];
        _Alignas(64) Slot seen[STRIP];
        long n = MIN(STRIP, hi - first);
#pragma omp simd
        for (long l = 0; l < n; l++) {
            u32 h = keys[first + l] * 0x9E3779B1u;
            homes[l] = h ^ h >> 15, pending[l] = l;
        }
        for (u32 step = 0; n > 0; step++) {
            for (long k = 0; k < n; k++) seen[k] = table[(homes[pending[k]] + step) & mask];
            long left = 0;
            for (long k = 0; k < n; k++) {
                long l = pending[k];
                rows[first + l] = seen[k].row, pending[left] = l;
                left += (seen[k].row >= 0) & (seen[k].key != keys[first + l]);
            }
            n = left;
        }
    }
}
