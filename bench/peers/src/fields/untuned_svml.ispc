// Built with --math-lib=svml.
#include "../kernel.h"

#define LONGEST_TEXT 32

// Stands for the logarithm of zero, since a difference of infinities is NaN.
#define NEVER -1e30f

// The gap is bounded to keep exp off its slow path.
static inline float log_add(float a, float b) { return max(a, b) + log(1 + exp(-min(abs(a - b), 30.0f))); }

// Each lane has a clip. Blank j comes after label j, and the first label is never reached.
// A label shares the sum of the blank before it, unless it repeats the last label.
export void ctc(RANGE, uniform int frames, uniform int classes, uniform int length, IN(int) texts, IN(float) log_probs, OUT(float) losses) {
    foreach (i = lo ... hi) {
        float blanks[LONGEST_TEXT + 1], labels[LONGEST_TEXT + 1], merged[LONGEST_TEXT + 1];
        int places[LONGEST_TEXT + 1], start = i * frames * classes;
        blanks[0] = 0, labels[0] = NEVER, places[0] = start;
        for (uniform int j = 1; j <= length; j++) blanks[j] = NEVER, labels[j] = NEVER, places[j] = start + texts[i * length + j - 1];
        for (uniform int t = 0; t < frames; t++) {
            IN(float) rows = log_probs + t * classes;
            float silent = rows[start];
            merged[0] = blanks[0];
            for (uniform int j = 1; j <= length; j++) merged[j] = log_add(blanks[j], labels[j]);
            for (uniform int j = 0; j < length; j++) {
                labels[j + 1] = log_add(labels[j + 1], select(places[j + 1] == places[j], blanks[j], merged[j])) + rows[places[j + 1]];
                blanks[j] = merged[j] + silent;
            }
            blanks[length] = merged[length] + silent;
        }
        losses[i] = -log_add(blanks[length], labels[length]);
    }
}
