// Built with --math-lib=svml.
#include "../kernel.h"

// ISPC has no tanh, and (1 + tanh(u)) / 2 is 1 / (1 + exp(-2u)).
export void gelu(RANGE, IN(float) src, OUT(float) out) {
    foreach (i = lo ... hi) {
        float x = src[i];
        out[i] = x / (1 + exp(-2 * 0.7978846f * (x + 0.044715f * x * x * x)));
    }
}

export void softmax(RANGE, uniform int classes, IN(float) scores, OUT(float) out) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) row = scores + i * classes;
        OUT(float) result = out + i * classes;
        float tops = row[0], sums = 0;
        foreach (k = 0 ... classes) tops = max(tops, row[k]);
        uniform float top = reduce_max(tops);
        foreach (k = 0 ... classes) {
            float e = exp(row[k] - top);
            result[k] = e, sums += e;
        }
        uniform float sum = reduce_add(sums);
        foreach (k = 0 ... classes) result[k] /= sum;
    }
}

export void conv(RANGE, uniform int n, uniform int channels, IN(float) weights, IN(float) src, OUT(float) out) {
    uniform int padded = n + 2;
    for (uniform int z = lo; z < hi; z++)
        for (uniform int y = 0; y < n; y++)
            foreach (x = 0 ... n) {
                float sum = 0;
                for (uniform int c = 0; c < channels; c++) {
                    IN(float) w = weights + (z * channels + c) * 9;
                    IN(float) p = src + (c * padded + y) * padded;
#pragma unroll
                    for (uniform int k = 0; k < 9; k++) sum += w[k] * p[k / 3 * padded + k % 3 + x];
                }
                out[(z * n + y) * n + x] = max(sum, 0.0f);
            }
}

// Two neighbours are loaded as one word, to avoid gathers.
static inline float greater(u64 two) { return max(floatbits((u32)two), floatbits((u32)(two >> 32))); }

export void maxpool(RANGE, uniform int n, IN(u64) src, OUT(float) out) {
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... n) out[y * n + x] = max(greater(src[2 * y * n + x]), greater(src[(2 * y + 1) * n + x]));
}

export void layernorm(RANGE, uniform int dim, IN(float) gain, IN(float) bias, IN(float) src, OUT(float) out) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) row = src + i * dim;
        float sums = 0, squares = 0;
        foreach (k = 0 ... dim) sums += row[k];
        uniform float mean = reduce_add(sums) / dim;
        foreach (k = 0 ... dim) squares += (row[k] - mean) * (row[k] - mean);
        uniform float scale = 1 / sqrt(reduce_add(squares) / dim + 1e-5f);
        foreach (k = 0 ... dim) out[i * dim + k] = (row[k] - mean) * scale * gain[k] + bias[k];
    }
}

// Four neurons at a time share the loads of the sample. The layer's size is a multiple of four.
export void dense(RANGE, uniform int inputs, uniform int outputs, IN(float) weights, IN(float) bias, IN(float) src, OUT(float) out) {
    for (uniform int y = lo; y < hi; y++)
        for (uniform int x = 0; x < outputs; x += 4) {
            IN(float) sample = src + y * inputs;
            IN(float) w = weights + x * inputs;
            float sums[4] = {0, 0, 0, 0};
            foreach (k = 0 ... inputs) {
#pragma unroll
                for (uniform int l = 0; l < 4; l++) sums[l] += w[l * inputs + k] * sample[k];
            }
#pragma unroll
            for (uniform int l = 0; l < 4; l++) out[y * outputs + x + l] = max(reduce_add(sums[l]) + bias[x + l], 0.0f);
        }
}
