#include "../kernel.h"

static inline u8 twice(u8 b) { return (u8)(b + b) ^ ((i8)b < 0 ? 0x1d : 0); }

// A strip of both parities stays in registers while it meets every shard.
void raid6(RANGE, long shards, long size, IN(u8) data, OUT(u8) parity_p, OUT(u8) parity_q) {
    enum { STRIP = 128 };
    const u8 *last = data + (shards - 1) * size;
    long first = lo;
    for (; first + STRIP <= hi; first += STRIP) {
        _Alignas(64) u8 p[STRIP], q[STRIP];
        for (int l = 0; l < STRIP; l++) p[l] = q[l] = last[first + l];
        for (long s = shards - 2; s >= 0; s--) {
            const u8 *from = data + s * size + first;
#pragma omp simd
            for (int l = 0; l < STRIP; l++) p[l] ^= from[l], q[l] = twice(q[l]) ^ from[l];
        }
        for (int l = 0; l < STRIP; l++) parity_p[first + l] = p[l], parity_q[first + l] = q[l];
    }
    for (long i = first; i < hi; i++) {
        u8 p = last[i], q = p;
        for (long s = shards - 2; s >= 0; s--) p ^= data[s * size + i], q = twice(q) ^ data[s * size + i];
        parity_p[i] = p, parity_q[i] = q;
    }
}
