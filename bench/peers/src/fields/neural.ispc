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

// A pair is one 64-bit word, which avoids gathers.
export void rope(RANGE, uniform int dim, IN(float) cosines, IN(float) sines, IN(u64) src, OUT(u64) out) {
    foreach (i = lo * dim / 2 ... hi * dim / 2) {
        u64 pair = src[i];
        float a = floatbits((u32)pair), b = floatbits((u32)(pair >> 32));
        out[i] = intbits(a * cosines[i] - b * sines[i]) | (u64)intbits(a * sines[i] + b * cosines[i]) << 32;
    }
}

struct Q4Block {
    float scale;
    u8 nibbles[16];
};

// The lanes lie across a block, and their sums are added at the end of the row.
export void q4matvec(RANGE, uniform int columns, IN(Q4Block) matrix, IN(float) src, OUT(float) out) {
    for (uniform int i = lo; i < hi; i++) {
        IN(Q4Block) block = matrix + i * (columns / 32);
        float sums = 0;
        for (IN(float) x = src; x < src + columns; x += 32, block++)
            foreach (k = 0 ... 16) {
                int pair = block->nibbles[k];
                sums += block->scale * (((pair & 15) - 8) * x[k] + ((pair >> 4) - 8) * x[k + 16]);
            }
        out[i] = reduce_add(sums);
    }
}

// The lanes lie across a head, and along the context for the softmax.
#define HEAD 64
#define GANGS (HEAD / TARGET_WIDTH)
export void attention(RANGE, uniform int length, IN(float) queries, IN(float) keys, IN(float) values, OUT(float) out) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) key = keys + i * length * HEAD;
        IN(float) value = values + i * length * HEAD;
        uniform float scores[512];
        float query[GANGS], sums[GANGS], top = -3e38f, total = 0;
        for (uniform int g = 0; g < GANGS; g++) query[g] = queries[i * HEAD + g * programCount + programIndex] * 0.125f, sums[g] = 0;
        for (uniform int t = 0; t < length; t++, key += HEAD) {
            float sum = 0;
#pragma unroll
            for (uniform int g = 0; g < GANGS; g++) sum += query[g] * key[g * programCount + programIndex];
            scores[t] = reduce_add(sum);
        }
        foreach (t = 0 ... length) top = max(top, scores[t]);
        uniform float greatest = reduce_max(top);
        foreach (t = 0 ... length) {
            float weight = exp(scores[t] - greatest);
            scores[t] = weight, total += weight;
        }
        for (uniform int t = 0; t < length; t++, value += HEAD) {
#pragma unroll
            for (uniform int g = 0; g < GANGS; g++) sums[g] += scores[t] * value[g * programCount + programIndex];
        }
        uniform float divisor = reduce_add(total);
        for (uniform int g = 0; g < GANGS; g++) out[i * HEAD + g * programCount + programIndex] = sums[g] / divisor;
    }
}

// The lanes lie along a row, and 64 sums stay in registers; dim is a multiple of 64.
#define BAG_GANGS (64 / TARGET_WIDTH)
export void embeddingbag(RANGE, uniform int dim, IN(float) table, IN(int) offsets, IN(int) ids, OUT(float) out) {
    for (uniform int i = lo; i < hi; i++)
        for (uniform int first = 0; first < dim; first += 64) {
            float sums[BAG_GANGS];
            for (uniform int g = 0; g < BAG_GANGS; g++) sums[g] = 0;
            for (uniform int j = offsets[i]; j < offsets[i + 1]; j++) {
                IN(float) row = table + ids[j] * dim + first;
#pragma unroll
                for (uniform int g = 0; g < BAG_GANGS; g++) sums[g] += row[g * programCount + programIndex];
            }
            uniform float scale = 1.0f / (offsets[i + 1] - offsets[i]);
            for (uniform int g = 0; g < BAG_GANGS; g++) out[i * dim + first + g * programCount + programIndex] = sums[g] * scale;
        }
}

static inline float sigmoid(float x) { return 1 / (1 + exp(-x)); }

// ISPC has no tanh, which is 2 sigmoid(2x) - 1.
export void lstm(RANGE, uniform int units, IN(float) gates, IN(float) cells, OUT(float) next_cells, OUT(float) hidden) {
    for (uniform int y = lo; y < hi; y++) {
        IN(float) row = gates + y * 4 * units;
        foreach (x = 0 ... units) {
            float cell = sigmoid(row[units + x]) * cells[y * units + x] + sigmoid(row[x]) * (2 * sigmoid(2 * row[2 * units + x]) - 1);
            float output = sigmoid(row[3 * units + x]) * (2 * sigmoid(2 * cell) - 1);
            next_cells[y * units + x] = cell, hidden[y * units + x] = output;
        }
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

// Four neighbouring pixels share their loads of weights and inputs. The last four of a row may overlap those before. n is at least 4.
export void depthwise(RANGE, uniform int n, uniform int channels, IN(float) weights, IN(float) bias, IN(float) src, OUT(float) out) {
    for (uniform int y = lo; y < hi; y++)
        for (uniform int next = 0; next < n; next += 4) {
            uniform int x = min(next, n - 4);
            IN(float) from = src + (y * (n + 2) + x) * channels;
            OUT(float) to = out + (y * n + x) * channels;
            foreach (c = 0 ... channels) {
                float sums[4] = {bias[c], bias[c], bias[c], bias[c]};
#pragma unroll
                for (uniform int dy = 0; dy < 3; dy++)
#pragma unroll
                    for (uniform int dx = 0; dx < 3; dx++) {
                        float w = (weights + (dy * 3 + dx) * channels)[c];
#pragma unroll
                        for (uniform int p = 0; p < 4; p++) sums[p] += w * (from + (dy * (n + 2) + dx + p) * channels)[c];
                    }
#pragma unroll
                for (uniform int p = 0; p < 4; p++) (to + p * channels)[c] = clamp(sums[p], 0.0f, 6.0f);
            }
        }
}

export void crossentropy(RANGE, uniform int classes, IN(float) logits, IN(int) labels, OUT(float) losses, OUT(float) gradients) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) row = logits + (uniform i64)i * classes;
        OUT(float) gradient = gradients + (uniform i64)i * classes;
        float tops = row[0], sums = 0;
        foreach (k = 0 ... classes) tops = max(tops, row[k]);
        uniform float top = reduce_max(tops);
        foreach (k = 0 ... classes) {
            float e = exp(row[k] - top);
            gradient[k] = e, sums += e;
        }
        uniform float sum = reduce_add(sums);
        uniform float scale = 1 / sum;
        foreach (k = 0 ... classes) gradient[k] *= scale;
        gradient[labels[i]] -= 1;
        losses[i] = log(sum) + top - row[labels[i]];
    }
}

static inline u64 pair(u32 first, u32 second) { return (u64)second << 32 | (u64)first; }

// Each lane has a token, and stores each pair of results as a word.
export void router(RANGE, uniform int experts, IN(float) logits, OUT(u64) chosen, OUT(u64) weights) {
    foreach (i = lo ... hi) {
        float best = floatbits(0xFF800000u);
        float second = best;
        int best_at = 0, second_at = 0;
        for (uniform int e = 0; e < experts; e++) {
            float logit = logits[i * experts + e];
            second_at = select(logit > best, best_at, select(logit > second, (varying int)e, second_at));
            best_at = select(logit > best, (varying int)e, best_at);
            second = max(second, min(logit, best)), best = max(best, logit);
        }
        float odds = exp(second - best);
        float share = 1 / (1 + odds);
        chosen[i] = pair(best_at, second_at), weights[i] = pair(intbits(share), intbits(odds * share));
    }
}

// The product's high half is rounded and shifted in 32 bits, which is exact for a shift of at least 2.
export void requantise(RANGE, uniform int channels, uniform int zero_point, IN(int) biases, IN(int) multipliers, IN(int) shifts, IN(int) sums, OUT(i8) out) {
    for (uniform i64 y = lo; y < hi; y++)
        foreach (c = 0 ... channels) {
            int high = (i64)((sums + y * channels)[c] + biases[c]) * (i64)multipliers[c] >> 32;
            int level = (((high >> (shifts[c] - 2)) + 1) >> 1) + zero_point;
            (out + y * channels)[c] = clamp(level, -(int)128, (int)127);
        }
}

static const uniform int STRIP = 64;

// The lanes share the classes of one prediction, and then each has a box of a strip.
export void yolo(RANGE, uniform int side, uniform int classes, uniform float stride, IN(float) anchors, IN(float) logits, OUT(float) boxes, OUT(int) labels) {
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform int n = min(STRIP, hi - first);
        uniform float bests[STRIP];
        IN(float) strip = logits + (uniform i64)first * (5 + classes);
        for (uniform int l = 0; l < n; l++) {
            IN(float) scores = strip + l * (5 + classes) + 5;
            float best = scores[0];
            int label = 0;
            foreach (c = 0 ... classes) label = select(scores[c] > best, c, label), best = max(scores[c], best);
            bests[l] = reduce_max(best);
            labels[first + l] = reduce_min(select(best == bests[l], label, (varying int)classes));
        }
        foreach (l = 0 ... n) {
            int i = first + l, at = l * (5 + classes);
            int cell = i / 3, anchor = i % 3;
            int row = cell / side;
            boxes[5 * i] = (cell - row * side + 1 / (1 + exp(-strip[at]))) * stride;
            boxes[5 * i + 1] = (row % side + 1 / (1 + exp(-strip[at + 1]))) * stride;
            boxes[5 * i + 2] = anchors[2 * anchor] * exp(strip[at + 2]);
            boxes[5 * i + 3] = anchors[2 * anchor + 1] * exp(strip[at + 3]);
            boxes[5 * i + 4] = 1 / ((1 + exp(-strip[at + 4])) * (1 + exp(-bests[l])));
        }
    }
}

// A channel's scale and shift are merged with the group's. The activation runs over the whole group.
export void groupnorm(RANGE, uniform int groups, uniform int channels, uniform int pixels, IN(float) gamma, IN(float) beta, IN(float) from, OUT(float) out) {
    uniform int size = channels * pixels;
    for (uniform int g = lo; g < hi; g++) {
        IN(float) x = from + (uniform i64)g * size;
        OUT(float) y = out + (uniform i64)g * size;
        float sums = 0, squares = 0;
        foreach (i = 0 ... size) sums += x[i];
        uniform float mean = reduce_add(sums) / size;
        foreach (i = 0 ... size) squares += (x[i] - mean) * (x[i] - mean);
        uniform float scale = 1 / sqrt(reduce_add(squares) / size + 1e-5f);
        for (uniform int c = 0; c < channels; c++) {
            uniform float a = scale * gamma[g % groups * channels + c];
            uniform float b = beta[g % groups * channels + c] - mean * a;
            foreach (i = c * pixels ... (c + 1) * pixels) y[i] = a * x[i] + b;
        }
        foreach (i = 0 ... size) y[i] /= 1 + exp(-y[i]);
    }
}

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
