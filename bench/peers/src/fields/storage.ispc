#include "../kernel.h"

static inline i8 twice(i8 b) { return (i8)(b + b) ^ select(b < (i8)0, (i8)0x1d, (i8)0); }

// Two gangs of both parities stay in registers while they meet every shard.
export void raid6(RANGE, uniform int shards, uniform int size, IN(i8) data, OUT(i8) parity_p, OUT(i8) parity_q) {
    IN(i8) last = data + (uniform i64)(shards - 1) * size;
    uniform int first = lo;
    for (; first + 2 * programCount <= hi; first += 2 * programCount) {
        IN(i8) from = last + first;
        i8 p0 = from[programIndex], p1 = from[programCount + programIndex];
        i8 q0 = p0, q1 = p1;
        for (uniform int s = 1; s < shards; s++) {
            from -= size;
            i8 b0 = from[programIndex], b1 = from[programCount + programIndex];
            p0 ^= b0, q0 = twice(q0) ^ b0, p1 ^= b1, q1 = twice(q1) ^ b1;
        }
        (parity_p + first)[programIndex] = p0, (parity_p + first)[programCount + programIndex] = p1;
        (parity_q + first)[programIndex] = q0, (parity_q + first)[programCount + programIndex] = q1;
    }
    foreach (i = first ... hi) {
        i8 p = last[i], q = last[i];
        for (uniform int s = shards - 2; s >= 0; s--) {
            i8 b = (data + (uniform i64)s * size)[i];
            p ^= b, q = twice(q) ^ b;
        }
        parity_p[i] = p, parity_q[i] = q;
    }
}
