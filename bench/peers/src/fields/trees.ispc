#include "../kernel.h"

// Each lane has a row. A node is four words, of which only the chosen child is gathered. The root needs no gather.
export void forest(RANGE, uniform int features, uniform int trees, IN(int) roots, IN(int) nodes, IN(float) rows, OUT(float) scores) {
    foreach (i = lo ... hi) {
        float score = 0;
        for (uniform int t = 0; t < trees; t++) {
            int at = 4 * roots[t], feature = nodes[4 * roots[t]];
            float value = floatbits(nodes[4 * roots[t] + 1]);
            while (feature >= 0) {
                at = 4 * nodes[at + select(rows[i * features + feature] < value, 2, 3)];
                feature = nodes[at], value = floatbits(nodes[at + 1]);
            }
            score += value;
        }
        scores[i] = score;
    }
}
