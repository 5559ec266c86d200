// Built with --math-lib=svml.
#include "../kernel.h"

static inline float x_log_x(float x) { return x * log(max(x, 1e-30f)); }

// The logarithms of the quotients are taken apart, which leaves no division, and the query's part is summed once.
export void jensenshannon(RANGE, uniform int topics, IN(float) query, IN(float) documents, OUT(float) divergences) {
    float own = 0;
    foreach (k = 0 ... topics) own += x_log_x(query[k]);
    for (uniform int i = lo; i < hi; i++) {
        IN(float) shares = documents + i * topics;
        float sum = own;
        foreach (k = 0 ... topics) sum += x_log_x(shares[k]) - 2 * x_log_x(0.5f * (shares[k] + query[k]));
        divergences[i] = 0.5f * reduce_add(sum);
    }
}

// Each lane has a channel, with a transposed once for each block.
#define STATES 16
export void mamba(RANGE, uniform int channels, uniform int length, IN(float) a, IN(float) b, IN(float) c, IN(float) steps, IN(float) src, OUT(float) out) {
    OUT(float) rates = uniform new uniform float[STATES * channels];
    for (uniform int s = 0; s < STATES; s++)
        foreach (x = 0 ... channels) rates[s * channels + x] = a[x * STATES + s];
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... channels) {
            float rate[STATES], state[STATES];
            for (uniform int s = 0; s < STATES; s++) rate[s] = rates[s * channels + x], state[s] = 0;
            for (uniform int token = y * length; token < (y + 1) * length; token++) {
                float step = steps[token * channels + x], sum = 0;
                float drive = step * src[token * channels + x];
#pragma unroll
                for (uniform int s = 0; s < STATES; s++) {
                    state[s] = exp(step * rate[s]) * state[s] + drive * b[token * STATES + s];
                    sum += state[s] * c[token * STATES + s];
                }
                out[token * channels + x] = sum;
            }
        }
    delete[] rates;
}
