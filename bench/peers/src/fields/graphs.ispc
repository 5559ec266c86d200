#include "../kernel.h"

static const uniform int MOST_LINKS = 2048;

// The links of many pages are fetched and divided in one flat loop. The lanes then share each page's sum.
export void pagerank(RANGE, uniform float damping, IN(int) offsets, IN(int) sources, IN(int) links, IN(float) ranks, OUT(float) next) {
    uniform float shares[MOST_LINKS + programCount];
    for (uniform i64 page = lo; page < hi;) {
        uniform int start = offsets[page];
        uniform int n = min(MOST_LINKS, offsets[hi] - start);
        foreach (e = 0 ... n) {
            int source = (sources + start)[e];
            shares[e] = ranks[source] / links[source];
        }
        for (; page < hi && offsets[page + 1] <= start + n; page++) {
            float sum = 0;
            for (uniform int e = offsets[page] - start, end = offsets[page + 1] - start; e < end; e += programCount)
                sum += select(programIndex < end - e, (shares + e)[programIndex], 0.0f);
            next[page] = 1 - damping + damping * reduce_add(sum);
        }
    }
}
