#include "../kernel.h"

static inline float x_log_x(float x) { return x * logf(x + 1e-30f); }

// The logarithms of the quotients are taken apart, which leaves no division, and the query's part is summed once.
void jensenshannon(RANGE, long topics, IN(float) query, IN(float) documents, OUT(float) divergences) {
    float own = 0;
#pragma omp simd reduction(+ : own)
    for (long k = 0; k < topics; k++) own += x_log_x(query[k]);
    for (long i = lo; i < hi; i++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (long k = 0; k < topics; k++) {
            float share = documents[i * topics + k];
            sum += x_log_x(share) - 2 * x_log_x(0.5f * (share + query[k]));
        }
        divergences[i] = 0.5f * (own + sum);
    }
}

// The channels advance together, with a transposed once for each block.
void mamba(RANGE, long channels, long length, IN(float) a, IN(float) b, IN(float) c, IN(float) steps, IN(float) in, OUT(float) out) {
    enum { STATES = 16 };
    _Alignas(64) float rates[STATES][channels], state[STATES][channels], drive[channels], sum[channels];
    for (long x = 0; x < channels; x++)
        for (int s = 0; s < STATES; s++) rates[s][x] = a[x * STATES + s];
    for (long y = lo; y < hi; y++) {
        memset(state, 0, sizeof state);
        for (long token = y * length; token < (y + 1) * length; token++) {
            const float *step = steps + token * channels;
            for (long x = 0; x < channels; x++) drive[x] = step[x] * in[token * channels + x], sum[x] = 0;
            for (int s = 0; s < STATES; s++) {
                float into = b[token * STATES + s], from = c[token * STATES + s];
#pragma omp simd
                for (long x = 0; x < channels; x++) {
                    float h = expf(step[x] * rates[s][x]) * state[s][x] + drive[x] * into;
                    state[s][x] = h, sum[x] += h * from;
                }
            }
            memcpy(out + token * channels, sum, sizeof sum);
        }
    }
}
