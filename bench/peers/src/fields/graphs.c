#include "../kernel.h"

static inline float total(const float *lanes) {
    float quarters[4];
#pragma omp simd
    for (int l = 0; l < 4; l++) quarters[l] = (lanes[l] + lanes[l + 8]) + (lanes[l + 4] + lanes[l + 12]);
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

// The links of many pages are fetched and divided in flat loops. A page then adds its shares in 16 lanes, of which those past its end count as 0.
void pagerank(RANGE, float damping, IN(int) offsets, IN(int) sources, IN(int) links, IN(float) ranks, OUT(float) next) {
    enum { MOST = 2048 };
    _Alignas(64) float shares[MOST + 16] = {0};
    _Alignas(64) int counts[MOST];
    for (long page = lo; page < hi;) {
        long start = offsets[page], n = MIN(MOST, offsets[hi] - start);
        for (long e = 0; e < n; e++) shares[e] = ranks[sources[start + e]], counts[e] = links[sources[start + e]];
#pragma omp simd
        for (long e = 0; e < n; e++) shares[e] /= counts[e];
        for (; page < hi && offsets[page + 1] <= start + n; page++) {
            _Alignas(64) float sums[16] = {0};
            const float *own = shares + (offsets[page] - start);
            for (int left = offsets[page + 1] - offsets[page]; left > 0; left -= 16, own += 16)
#pragma omp simd
                for (int l = 0; l < 16; l++) {
                    float share = own[l];
                    sums[l] += l < left ? share : 0;
                }
            next[page] = 1 - damping + damping * total(sums);
        }
    }
}
