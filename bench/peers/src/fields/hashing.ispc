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

// Every probe is made, since some lane nearly always needs it. The filter is read in halves of words.
export void bloom(RANGE, uniform u32 size, uniform int probes, IN(u32) filter, IN(u64) keys, OUT(u8) found) {
    foreach (i = lo ... hi) {
        u64 h = keys[i];
        h = (h ^ h >> 33) * 0xFF51AFD7ED558CCDull;
        h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53ull;
        h ^= h >> 33;
        u32 bit = h, step = h >> 32, every = 1;
        for (uniform int k = 0; k < probes; k++, bit += step) every &= filter[(int)((bit & (size - 1)) >> 5)] >> (bit & 31);
        found[i] = every;
    }
}

static const uniform u32 sha_start[8] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
static const uniform u32 sha_rounds[64] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2,
};

#define ROTATE(x, n) ((x) >> n | (x) << (32 - n))

static inline u32 swap_bytes(u32 x) { return x << 24 | (x & 0xFF00) << 8 | (x >> 8 & 0xFF00) | x >> 24; }

static inline void schedule(u32 w[64]) {
#pragma unroll
    for (uniform int i = 16; i < 64; i++) {
        u32 x = w[i - 15], y = w[i - 2];
        w[i] = w[i - 16] + (ROTATE(x, 7) ^ ROTATE(x, 18) ^ x >> 3) + w[i - 7] + (ROTATE(y, 17) ^ ROTATE(y, 19) ^ y >> 10);
    }
}

static inline void compress(u32 s[8], const u32 w[64]) {
    u32 a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];
#pragma unroll 8
    for (uniform int i = 0; i < 64; i++) {
        u32 t1 = h + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) + (g ^ (e & (f ^ g))) + sha_rounds[i] + w[i];
        u32 t2 = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + (b ^ ((a ^ b) & (b ^ c)));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    s[0] += a, s[1] += b, s[2] += c, s[3] += d, s[4] += e, s[5] += f, s[6] += g, s[7] += h;
}

// The padding is scheduled once.
export void merkle(RANGE, IN(u32) children, OUT(u32) parents) {
    u32 padding[64];
    for (uniform int k = 0; k < 16; k++) padding[k] = 0;
    padding[0] = 0x80000000, padding[15] = 512;
    schedule(padding);
    foreach (i = lo ... hi) {
        u32 state[8], w[64];
        for (uniform int k = 0; k < 16; k++) w[k] = swap_bytes(children[16 * i + k]);
        for (uniform int k = 0; k < 8; k++) state[k] = sha_start[k];
        schedule(w);
        compress(state, w);
        compress(state, padding);
        for (uniform int k = 0; k < 8; k++) parents[8 * i + k] = swap_bytes(state[k]);
    }
}

static const uniform u64 prime1 = 0x9E3779B185EBCA87ull, prime2 = 0xC2B2AE3D27D4EB4Full, prime3 = 0x165667B19E3779F9ull,
                         prime4 = 0x85EBCA77C2B2AE63ull, prime5 = 0x27D4EB2F165667C5ull;

static inline u64 roll64(u64 x, uniform int by) { return x << by | x >> (64 - by); }
static inline u64 absorb64(u64 state, u64 word) { return roll64(state + word * prime2, 31) * prime1; }
static inline u64 merge(u64 h, u64 v) { return (h ^ absorb64(0, v)) * prime1 + prime4; }
static inline u64 word_at(IN(u8) text, int at) { return *((const uniform u64 *)(text + at)); }

// One gather brings the last seven bytes or fewer. It may pass the end of the text, which the harness pads.
export void xxhash(RANGE, uniform u64 seed, IN(int) offsets, IN(u8) text, OUT(u64) hashes) {
    foreach (i = lo ... hi) {
        int at = offsets[i], end = offsets[i + 1];
        int length = end - at;
        u64 h = seed + prime5;
        if (length >= 32) {
            u64 a = seed + prime1 + prime2, b = seed + prime2, c = seed, d = seed - prime1;
            for (; end - at >= 32; at += 32) {
                a = absorb64(a, word_at(text, at)), b = absorb64(b, word_at(text, at + 8));
                c = absorb64(c, word_at(text, at + 16)), d = absorb64(d, word_at(text, at + 24));
            }
            h = merge(merge(merge(merge(roll64(a, 1) + roll64(b, 7) + roll64(c, 12) + roll64(d, 18), a), b), c), d);
        }
        h += length;
        for (; end - at >= 8; at += 8) h = roll64(h ^ absorb64(0, word_at(text, at)), 27) * prime1 + prime4;
        u64 rest = word_at(text, at);
        if ((length & 4) != 0) h = roll64(h ^ (u64)(u32)rest * prime1, 23) * prime2 + prime3, rest >>= 32;
        for (uniform int k = 0; k < 3; k++, rest >>= 8)
            if (k < (length & 3)) h = roll64(h ^ (rest & 255) * prime5, 11) * prime1;
        h = (h ^ h >> 33) * prime2;
        h = (h ^ h >> 29) * prime3;
        hashes[i] = h ^ h >> 32;
    }
}

// The hashes lie across the lanes. The least is found before the shift, which keeps their order.
export void minhash(RANGE, IN(u64) factors, IN(u64) addends, IN(int) offsets, IN(u32) shingles, OUT(u32) signatures) {
    for (uniform int i = lo; i < hi; i++)
        foreach (k = 0 ... 64) {
            u64 factor = factors[k], addend = addends[k], least = 0xFFFFFFFFFFFFFFFFull;
            for (uniform int j = offsets[i], end = offsets[i + 1]; j < end; j++) least = min(least, factor * shingles[j] + addend);
            signatures[64 * i + k] = least >> 32;
        }
}

// A gang advances until all of its keys have left the buckets, which stay in doubles.
export void jumphash(RANGE, uniform int buckets, IN(u64) keys, OUT(int) out) {
    uniform double limit = buckets;
    foreach (i = lo ... hi) {
        u64 key = keys[i];
        double bucket = 0, next = 0;
        while (any(next < limit)) {
            bucket = select(next < limit, next, bucket);
            key = key * 2862933555777941757ull + 1;
            next = floor((next + 1) * (2147483648.0d / ((double)(int)(key >> 33) + 1)));
        }
        out[i] = (int)bucket;
    }
}

// The ones of up to 255 hashes are counted in bytes: byte j of word k counts bit 8j + k.
typedef uniform u64<8> Words;
export void simhash(RANGE, IN(int) offsets, IN(u64) hashes, OUT(u64) fingerprints) {
    const Words shifts = {0, 1, 2, 3, 4, 5, 6, 7};
    for (uniform int i = lo; i < hi; i++) {
        uniform int ones[64], end = offsets[i + 1];
        foreach (l = 0 ... 64) ones[l] = 0;
        for (uniform int first = offsets[i]; first < end; first += 255) {
            Words sums = 0;
#pragma unroll 4
            for (uniform int t = first; t < min(first + 255, end); t++) {
                Words hash = hashes[t];
                sums += hash >> shifts & 0x0101010101010101ull;
            }
            Words counts = sums;
            foreach (l = 0 ... 64) ones[l] += ((IN(u8)) & counts)[l];
        }
        uniform int half = (end - offsets[i]) / 2;
        uniform u64 x = 0, t;
#pragma unroll
        for (uniform int g = 0; g < 64; g += programCount) x |= ((uniform u64)packmask(ones[g + programIndex] > half) & ~0ull >> (64 - programCount)) << g;
        t = (x ^ x >> 7) & 0x00AA00AA00AA00AAull, x ^= t ^ t << 7; // from bit 8k + j to 8j + k
        t = (x ^ x >> 14) & 0x0000CCCC0000CCCCull, x ^= t ^ t << 14;
        t = (x ^ x >> 28) & 0xF0F0F0F0ull, x ^= t ^ t << 28;
        fingerprints[i] = x;
    }
}

#define ROTATE_LEFT(x, n) (x << n | x >> (64 - n))
#define ROUND \
    v0 += v1, v1 = ROTATE_LEFT(v1, 13) ^ v0, v0 = ROTATE_LEFT(v0, 32), v2 += v3, v3 = ROTATE_LEFT(v3, 16) ^ v2, \
    v0 += v3, v3 = ROTATE_LEFT(v3, 21) ^ v0, v2 += v1, v1 = ROTATE_LEFT(v1, 17) ^ v2, v2 = ROTATE_LEFT(v2, 32)
#define ABSORB(word) v3 ^= word, ROUND, ROUND, v0 ^= word
static inline u64 sip(uniform u64 k0, uniform u64 k1, u64 first, u64 second) {
    u64 v0 = k0 ^ 0x736f6d6570736575ull, v1 = k1 ^ 0x646f72616e646f6dull, v2 = k0 ^ 0x6c7967656e657261ull, v3 = k1 ^ 0x7465646279746573ull;
    ABSORB(first), ABSORB(second), ABSORB(16ull << 56);
    v2 ^= 0xff, ROUND, ROUND, ROUND, ROUND;
    return v0 ^ v1 ^ v2 ^ v3;
}

// A whole gang's keys are loaded together.
export void siphash(RANGE, IN(u64) secret, IN(u64) keys, OUT(u64) hashes) {
    uniform u64 k0 = secret[0], k1 = secret[1];
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        i64 p = keys[2 * first + programIndex], q = keys[2 * first + programCount + programIndex];
        hashes[first + programIndex] = sip(k0, k1, shuffle(p, q, 2 * programIndex), shuffle(p, q, 2 * programIndex + 1));
    }
    foreach (i = first ... hi) hashes[i] = sip(k0, k1, keys[2 * i], keys[2 * i + 1]);
}

// Each lane loads four bytes as a word, and keeps both sums of its words' totals. They are corrected for their places at the end.
// In each run of words, the bytes are also summed by their place in the word, two to a number.
#define PAGE 4096
#define MODULUS 65521
export void adler32(RANGE, IN(u32) data, OUT(u32) checksums) {
    uniform int run = min(256, PAGE / 4 / programCount) * programCount; // 256 bytes sum to less than 2^16
    for (uniform int i = lo; i < hi; i++) {
        IN(u32) page = data + (uniform i64)i * (PAGE / 4);
        u32 a = 0, b = 0, late = 0;
        for (uniform int first = 0; first < PAGE / 4; first += run) {
            u32 evens = 0, odds = 0;
            for (uniform int k = first; k < first + run; k += programCount) {
                u32 word = page[k + programIndex];
                u32 even = word & 0xFF00FF, odd = word >> 8 & 0xFF00FF;
                u32 both = even + odd;
                evens += even, odds += odd;
                a += (both & 0xFFFF) + (both >> 16), b += a;
            }
            late += (odds & 0xFFFF) + 2 * (evens >> 16) + 3 * (odds >> 16);
        }
        uniform u32 first_sum = 1 + reduce_add(a), second_sum = PAGE + reduce_add(4 * programCount * b - 4 * programIndex * a - late);
        checksums[i] = second_sum % MODULUS << 16 | first_sum % MODULUS;
    }
}

static const uniform int CHUNK_WORDS = 256;
static const uniform int shifts[16] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
static const uniform u32 sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

#define MD5_ROUND(r, mixed, word)                                       \
    for (uniform int i = 16 * r; i < 16 * r + 16; i++) {                \
        uniform int shift = shifts[4 * r + (i & 3)];                    \
        u32 sum = a + sines[i] + block[(word) & 15] + (mixed);          \
        a = d, d = c, c = b, b += sum << shift | sum >> (32 - shift);   \
    }

static inline void md5_block(u32 state[4], const u32 block[16]) {
    u32 a = state[0], b = state[1], c = state[2], d = state[3];
#pragma unroll
    MD5_ROUND(0, d ^ (b & (c ^ d)), i)
#pragma unroll
    MD5_ROUND(1, c ^ (d & (b ^ c)), 5 * i + 1)
#pragma unroll
    MD5_ROUND(2, b ^ c ^ d, 3 * i + 5)
#pragma unroll
    MD5_ROUND(3, c ^ (b | ~d), 7 * i)
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
}

// Each lane has a chunk; the last may repeat to fill the gang. Their blocks are copied together and then transposed, in two steps of four.
export void md5(RANGE, IN(u32) data, OUT(u32) digests) {
    for (uniform int first = lo; first < hi; first += programCount) {
        u32 state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}, block[16];
        uniform int rows[16 * programCount], quarters[4][4 * programCount];
        for (uniform int at = 0; at < CHUNK_WORDS; at += 16) {
            for (uniform int l = 0; l < programCount; l++)
                memcpy(rows + 16 * l, (void *uniform)(data + (uniform i64)min(first + l, hi - 1) * CHUNK_WORDS + at), 64);
            int w[4];
#pragma unroll
            for (uniform int g = 0; g < 4; g++) {
                aos_to_soa4(rows + 4 * g * programCount, &w[0], &w[1], &w[2], &w[3]);
#pragma unroll
                for (uniform int k = 0; k < 4; k++) quarters[k][g * programCount + programIndex] = w[k];
            }
#pragma unroll
            for (uniform int k = 0; k < 4; k++) {
                aos_to_soa4(quarters[k], &w[0], &w[1], &w[2], &w[3]);
                block[k] = w[0], block[4 + k] = w[1], block[8 + k] = w[2], block[12 + k] = w[3];
            }
            md5_block(state, block);
        }
        for (uniform int k = 0; k < 16; k++) block[k] = 0;
        block[0] = 0x80, block[14] = 32 * CHUNK_WORDS;
        md5_block(state, block);
        int i = first + programIndex;
        if (i < hi)
            for (uniform int k = 0; k < 4; k++) digests[4 * i + k] = state[k];
    }
}

// Each lane has a sector, which it loads a word at a time.
export void crc32c(RANGE, uniform int size, IN(u32) table, IN(u32) data, OUT(u32) checksums) {
    uniform int words = size / 4;
    foreach (i = lo ... hi) {
        u32 crc = 0xFFFFFFFF;
        for (uniform int at = 0; at < words; at++) {
            crc ^= data[i * words + at];
#pragma unroll
            for (uniform int k = 0; k < 4; k++) crc = table[(int)(crc & 255)] ^ crc >> 8;
        }
        checksums[i] = ~crc;
    }
}

// Each lane has a key.
export void rendezvous(RANGE, uniform int count, IN(u64) servers, IN(u64) keys, OUT(int) owners) {
    foreach (k = lo ... hi) {
        u64 key = keys[k], highest = 0;
        int owner = 0;
        for (uniform int i = 0; i < count; i++) {
            u64 x = key ^ servers[i];
            x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ull, x = (x ^ x >> 27) * 0x94D049BB133111EBull, x ^= x >> 31;
            owner = select(x > highest, (varying int)i, owner), highest = max(x, highest);
        }
        owners[k] = owner;
    }
}

static const uniform int rotations[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};
static const uniform u64 keccak_constants[24] = {
    0x0000000000000001ull, 0x0000000000008082ull, 0x800000000000808Aull, 0x8000000080008000ull, 0x000000000000808Bull, 0x0000000080000001ull,
    0x8000000080008081ull, 0x8000000000008009ull, 0x000000000000008Aull, 0x0000000000000088ull, 0x0000000080008009ull, 0x000000008000000Aull,
    0x000000008000808Bull, 0x800000000000008Bull, 0x8000000000008089ull, 0x8000000000008003ull, 0x8000000000008002ull, 0x8000000000000080ull,
    0x000000000000800Aull, 0x800000008000000Aull, 0x8000000080008081ull, 0x8000000000008080ull, 0x0000000080000001ull, 0x8000000080008008ull,
};

static inline u64 rotate_left(u64 x, uniform int by) { return x << by | x >> (-by & 63); }

// Each lane has a message. A round is unrolled.
export void sha3(RANGE, IN(u64) messages, OUT(u64) digests) {
    foreach (m = lo ... hi) {
        u64 a[25];
#pragma unroll
        for (uniform int k = 0; k < 25; k++) a[k] = 0;
#pragma unroll
        for (uniform int k = 0; k < 8; k++) a[k] = messages[8 * m + k];
        a[8] = 6, a[16] = 1ull << 63;
        for (uniform int r = 0; r < 24; r++) {
            u64 parity[5], b[25];
#pragma unroll
            for (uniform int x = 0; x < 5; x++) parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma unroll
            for (uniform int k = 0; k < 25; k++) {
                uniform int x = k % 5, y = k / 5;
                b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate_left(a[k] ^ (parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1)), rotations[k]);
            }
#pragma unroll
            for (uniform int k = 0; k < 25; k++) a[k] = b[k] ^ (~b[k / 5 * 5 + (k + 1) % 5] & b[k / 5 * 5 + (k + 2) % 5]);
            a[0] ^= keccak_constants[r];
        }
#pragma unroll
        for (uniform int k = 0; k < 4; k++) digests[4 * m + k] = a[k];
    }
}

static const uniform int SHORTEST_CHUNK = 128, LONGEST_CHUNK = 2048;

static inline uniform int chunk_length(IN(u64) table, IN(u8) data, uniform int limit) {
    uniform u64 hash = 0;
#pragma unroll 8
    for (uniform i64 i = SHORTEST_CHUNK; i < limit; i++) {
        hash = 2 * hash + table[data[i]];
        if (hash < 1ull << 55) return i + 1;
    }
    return limit;
}

// A lane for each file would gather from the table at every byte, so all is uniform.
export void gear(RANGE, uniform int size, IN(u64) table, IN(u8) data, OUT(int) ends, OUT(int) counts) {
    for (uniform i64 i = lo; i < hi; i++) {
        OUT(int) list = ends + i * (size / SHORTEST_CHUNK + 1);
        uniform int count = 0;
        for (uniform int at = 0; at < size; list[count++] = at) at += chunk_length(table, data + i * size + at, min(size - at, LONGEST_CHUNK));
        counts[i] = count;
    }
}

static const uniform int VISITORS = 256;

// A strip is hashed in vectors. Its registers are then raised one at a time, since lanes may share one.
export void hyperloglog(RANGE, IN(int) offsets, IN(u64) visitors, OUT(u8) sketches) {
    for (uniform i64 i = lo; i < hi; i++) {
        OUT(u8) registers = sketches + 256 * i;
        foreach (k = 0 ... 256) registers[k] = 0;
        for (uniform int first = offsets[i], end = offsets[i + 1]; first < end; first += VISITORS) {
            uniform u64 places[VISITORS], tails[VISITORS];
            uniform int n = min(VISITORS, end - first);
            foreach (l = 0 ... n) {
                u64 h = (visitors + first)[l];
                h = (h ^ h >> 33) * 0xFF51AFD7ED558CCDull;
                h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53ull;
                h ^= h >> 33;
                places[l] = h >> 56, tails[l] = (h << 8 | 128) >> 1;
            }
#pragma unroll 4
            for (uniform i64 l = 0; l < n; l++) registers[places[l]] = max((uniform int)count_leading_zeros(tails[l]), (uniform int)registers[places[l]]);
        }
    }
}

static const uniform int KEYS = 1024;

// All of a strip's keys take a probe, and those that must go on are copied together, without a branch. A slot is loaded as one word.
export void hashjoin(RANGE, uniform int size, IN(i64) table, IN(int) keys, OUT(int) rows) {
    for (uniform int first = lo; first < hi; first += KEYS) {
        uniform u32 homes[KEYS], pending[KEYS];
        uniform i64 seen[KEYS], n = min(KEYS, hi - first);
        IN(int) wanted = keys + first;
        OUT(int) found = rows + first;
        foreach (l = 0 ... (uniform int)n) {
            u32 h = (u32)wanted[l] * 0x9E3779B1u;
            homes[l] = h ^ h >> 15, pending[l] = l;
        }
        for (uniform u32 step = 0; n > 0; step++) {
            for (uniform i64 k = 0; k < n; k++) seen[k] = table[(homes[pending[k]] + step) & (size - 1)];
            uniform i64 left = 0;
            for (uniform i64 k = 0; k < n; k++) {
                uniform i64 l = pending[k];
                found[l] = seen[k] >> 32, pending[left] = l;
                left += and(seen[k] >= 0, (uniform int)seen[k] != wanted[l]) ? 1 : 0;
            }
            n = left;
        }
    }
}
