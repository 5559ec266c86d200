#include "../kernel.h"

typedef struct {
    int feature;
    float value;
    int children[2];
} Node;

// A strip of rows descends a tree together, without branches, so that their loads overlap. The last may repeat to fill one.
void forest(RANGE, long features, long trees, IN(int) roots, IN(Node) nodes, IN(float) rows, OUT(float) scores) {
    enum { STRIP = 8 };
    for (long i = lo; i < hi; i += STRIP) {
        const float *row[STRIP];
        float sums[STRIP] = {0};
        for (int l = 0; l < STRIP; l++) row[l] = rows + MIN(i + l, hi - 1) * features;
        for (long t = 0; t < trees; t++) {
            int at[STRIP];
            for (int l = 0; l < STRIP; l++) at[l] = roots[t];
            for (int leaves = 0; !leaves;) {
                leaves = -1;
#pragma GCC unroll 8
                for (int l = 0; l < STRIP; l++) {
                    const Node *n = nodes + at[l];
                    int leaf = n->feature >> 31, next = n->children[!(row[l][n->feature & ~leaf] < n->value)];
                    at[l] = (at[l] & leaf) | (next & ~leaf), leaves &= leaf;
                }
            }
            for (int l = 0; l < STRIP; l++) sums[l] += nodes[at[l]].value;
        }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) scores[i + l] = sums[l];
    }
}
