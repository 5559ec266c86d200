#include "../kernel.h"

void gelu(RANGE, IN(float) in, OUT(float) out) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        float x = in[i];
        out[i] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
    }
}

void softmax(RANGE, int classes, IN(float) scores, OUT(float) out) {
    for (long i = lo; i < hi; i++) {
        const float *row = scores + i * classes;
        float *result = out + i * classes, top = row[0], sum = 0;
#pragma omp simd reduction(max : top)
        for (int k = 0; k < classes; k++) top = MAX(top, row[k]);
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < classes; k++) sum += result[k] = expf(row[k] - top);
        for (int k = 0; k < classes; k++) result[k] /= sum;
    }
}

// A row of outputs is summed in place, one input plane at a time.
void conv(RANGE, long n, int channels, IN(float) weights, IN(float) in, OUT(float) out) {
    long padded = n + 2;
    for (long z = lo; z < hi; z++)
        for (long y = 0; y < n; y++) {
            float *sum = out + (z * n + y) * n;
            memset(sum, 0, n * sizeof *sum);
            for (long c = 0; c < channels; c++) {
                const float *w = weights + (z * channels + c) * 9, *p = in + (c * padded + y) * padded;
                for (long x = 0; x < n; x++)
                    for (int ky = 0; ky < 3; ky++)
                        for (int kx = 0; kx < 3; kx++) sum[x] += w[3 * ky + kx] * p[ky * padded + x + kx];
            }
            for (long x = 0; x < n; x++) sum[x] = MAX(sum[x], 0);
        }
}

static inline float greater(float a, float b) { return MAX(a, b); }

void maxpool(RANGE, long n, IN(float) in, OUT(float) out) {
    for (long y = lo; y < hi; y++) {
        const float *a = in + 4 * y * n, *b = a + 2 * n;
        for (long x = 0; x < n; x++) out[y * n + x] = greater(greater(a[2 * x], a[2 * x + 1]), greater(b[2 * x], b[2 * x + 1]));
    }
}

void layernorm(RANGE, int dim, IN(float) gain, IN(float) bias, IN(float) in, OUT(float) out) {
    for (long i = lo; i < hi; i++) {
        const float *row = in + i * dim;
        float mean = 0, variance = 0;
#pragma omp simd reduction(+ : mean)
        for (long k = 0; k < dim; k++) mean += row[k];
        mean /= dim;
#pragma omp simd reduction(+ : variance)
        for (long k = 0; k < dim; k++) variance += (row[k] - mean) * (row[k] - mean);
        float scale = 1 / sqrtf(variance / dim + 1e-5f);
        for (long k = 0; k < dim; k++) out[i * dim + k] = (row[k] - mean) * scale * gain[k] + bias[k];
    }
}

// Four neurons at a time share the loads of the sample. The layer's size is a multiple of four.
void dense(RANGE, long inputs, long outputs, IN(float) weights, IN(float) bias, IN(float) in, OUT(float) out) {
    for (long y = lo; y < hi; y++)
        for (long x = 0; x < outputs; x += 4) {
            const float *sample = in + y * inputs, *w = weights + x * inputs;
            float a = 0, b = 0, c = 0, d = 0;
#pragma omp simd reduction(+ : a, b, c, d)
            for (long k = 0; k < inputs; k++) {
                a += w[k] * sample[k], b += w[inputs + k] * sample[k];
                c += w[2 * inputs + k] * sample[k], d += w[3 * inputs + k] * sample[k];
            }
            float sums[4] = {a, b, c, d};
            for (int l = 0; l < 4; l++) out[y * outputs + x + l] = MAX(sums[l] + bias[x + l], 0);
        }
}

void rope(RANGE, long dim, IN(float) cosines, IN(float) sines, IN(float) in, OUT(float) out) {
    for (long i = lo * dim / 2; i < hi * dim / 2; i++) {
        float a = in[2 * i], b = in[2 * i + 1];
        out[2 * i] = a * cosines[i] - b * sines[i];
        out[2 * i + 1] = a * sines[i] + b * cosines[i];
    }
}

typedef struct {
    float scale;
    u8 nibbles[16];
} Q4Block;

// Sixteen sums run along the row, and are added at its end. The bytes are widened first, or gcc would use narrow vectors.
void q4matvec(RANGE, long columns, IN(Q4Block) matrix, IN(float) in, OUT(float) out) {
    for (long i = lo; i < hi; i++) {
        const Q4Block *block = matrix + i * (columns / 32);
        float sums[16] = {0}, total = 0;
        for (const float *x = in; x < in + columns; x += 32, block++) {
            int pairs[16];
            for (int k = 0; k < 16; k++) pairs[k] = block->nibbles[k];
#pragma omp simd
            for (int k = 0; k < 16; k++) sums[k] += block->scale * (((pairs[k] & 15) - 8) * x[k] + ((pairs[k] >> 4) - 8) * x[k + 16]);
        }
#pragma omp simd reduction(+ : total)
        for (int k = 0; k < 16; k++) total += sums[k];
        out[i] = total;
    }
}

// The sum of 16 products is halved in steps, since gcc would add the lanes of an omp reduction one by one.
void attention(RANGE, long length, IN(float) queries, IN(float) keys, IN(float) values, OUT(float) out) {
    enum { HEAD = 64, LONGEST = 512 };
    for (long i = lo; i < hi; i++) {
        const float *q = queries + i * HEAD, *key = keys + i * length * HEAD, *value = values + i * length * HEAD;
        _Alignas(64) float scores[LONGEST], quarters[LONGEST][4], sums[HEAD] = {0};
        float top = -INFINITY, total = 0;
        for (long t = 0; t < length; t++, key += HEAD) {
            float s[16];
#pragma omp simd
            for (int k = 0; k < 16; k++) s[k] = q[k] * key[k] + q[k + 16] * key[k + 16] + q[k + 32] * key[k + 32] + q[k + 48] * key[k + 48];
#pragma omp simd
            for (int k = 0; k < 4; k++) quarters[t][k] = (s[k] + s[k + 8]) + (s[k + 4] + s[k + 12]);
        }
#pragma omp simd reduction(max : top)
        for (long t = 0; t < length; t++) {
            scores[t] = (quarters[t][0] + quarters[t][1] + quarters[t][2] + quarters[t][3]) / 8;
            top = MAX(top, scores[t]);
        }
#pragma omp simd reduction(+ : total)
        for (long t = 0; t < length; t++) total += scores[t] = expf(scores[t] - top);
        for (long t = 0; t < length; t++, value += HEAD)
#pragma omp simd
            for (int k = 0; k < HEAD; k++) sums[k] += scores[t] * value[k];
        for (int k = 0; k < HEAD; k++) out[i * HEAD + k] = sums[k] / total;
    }
}

// A strip of sums stays in registers; dim is a multiple of 64.
void embeddingbag(RANGE, long dim, IN(float) table, IN(int) offsets, IN(int) ids, OUT(float) out) {
    enum { STRIP = 64 };
    for (long i = lo; i < hi; i++)
        for (long first = 0; first < dim; first += STRIP) {
            float sums[STRIP] = {0}, scale = 1.0f / (offsets[i + 1] - offsets[i]);
            for (long j = offsets[i]; j < offsets[i + 1]; j++) {
                const float *row = table + ids[j] * dim + first;
#pragma omp simd
                for (int k = 0; k < STRIP; k++) sums[k] += row[k];
            }
            for (int k = 0; k < STRIP; k++) out[i * dim + first + k] = sums[k] * scale;
        }
}

static inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }

void lstm(RANGE, long units, IN(float) gates, IN(float) cells, OUT(float) next_cells, OUT(float) hidden) {
    for (long y = lo; y < hi; y++) {
        const float *row = gates + y * 4 * units;
#pragma omp simd
        for (long x = 0; x < units; x++) {
            float cell = sigmoid(row[units + x]) * cells[y * units + x] + sigmoid(row[x]) * tanhf(row[2 * units + x]);
            next_cells[y * units + x] = cell, hidden[y * units + x] = sigmoid(row[3 * units + x]) * tanhf(cell);
        }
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

// Four neighbouring pixels share their loads of weights and inputs. The last four of a row may overlap those before. n is at least 4.
void depthwise(RANGE, long n, long channels, IN(float) weights, IN(float) bias, IN(float) in, OUT(float) out) {
    for (long y = lo; y < hi; y++)
        for (long next = 0; next < n; next += 4) {
            long x = MIN(next, n - 4);
            const float *from = in + (y * (n + 2) + x) * channels;
            float *to = out + (y * n + x) * channels;
#pragma omp simd
            for (long c = 0; c < channels; c++) {
                float s0 = bias[c], s1 = s0, s2 = s0, s3 = s0;
#pragma GCC unroll 3
                for (int dy = 0; dy < 3; dy++)
#pragma GCC unroll 3
                    for (int dx = 0; dx < 3; dx++) {
                        float w = weights[(dy * 3 + dx) * channels + c];
                        const float *p = from + dy * (n + 2) * channels + c;
                        s0 += w * p[dx * channels], s1 += w * p[(dx + 1) * channels], s2 += w * p[(dx + 2) * channels], s3 += w * p[(dx + 3) * channels];
                    }
                s0 = MAX(s0, 0), s1 = MAX(s1, 0), s2 = MAX(s2, 0), s3 = MAX(s3, 0);
                to[c] = MIN(s0, 6), to[channels + c] = MIN(s1, 6), to[2 * channels + c] = MIN(s2, 6), to[3 * channels + c] = MIN(s3, 6);
            }
        }
}

void crossentropy(RANGE, long classes, IN(float) logits, IN(int) labels, OUT(float) losses, OUT(float) gradients) {
    for (long i = lo; i < hi; i++) {
        const float *row = logits + i * classes;
        float *gradient = gradients + i * classes, top = row[0], sum = 0;
#pragma omp simd reduction(max : top)
        for (long k = 0; k < classes; k++) top = MAX(top, row[k]);
#pragma omp simd reduction(+ : sum)
        for (long k = 0; k < classes; k++) sum += gradient[k] = expf(row[k] - top);
        float scale = 1 / sum;
#pragma omp simd
        for (long k = 0; k < classes; k++) gradient[k] *= scale;
        gradient[labels[i]] -= 1;
        losses[i] = logf(sum) + top - row[labels[i]];
    }
}

// A strip of tokens meets one expert at a time, without branches.
void router(RANGE, long experts, IN(float) logits, OUT(int) chosen, OUT(float) weights) {
    enum { STRIP = 64 };
    _Alignas(64) float best[STRIP], second[STRIP];
    _Alignas(64) int best_at[STRIP], second_at[STRIP];
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
        for (int l = 0; l < STRIP; l++) best[l] = second[l] = -INFINITY, best_at[l] = second_at[l] = 0;
        for (int e = 0; e < experts; e++)
#pragma omp simd
            for (long l = 0; l < count; l++) {
                float logit = logits[(first + l) * experts + e], b = best[l], s = second[l], loser = MIN(logit, b);
                int wins = -(logit > b), places = -(logit > s), b_at = best_at[l], s_at = second_at[l];
                second_at[l] = (wins & b_at) | (~wins & ((places & e) | (~places & s_at))), best_at[l] = (wins & e) | (~wins & b_at);
                second[l] = MAX(loser, s), best[l] = MAX(logit, b);
            }
#pragma omp simd
        for (long l = 0; l < count; l++) {
            float odds = expf(second[l] - best[l]), share = 1 / (1 + odds);
            long at = 2 * (first + l);
            chosen[at] = best_at[l], chosen[at + 1] = second_at[l], weights[at] = share, weights[at + 1] = odds * share;
        }
    }
}

// The product's high half is rounded and shifted in 32 bits, which is exact for a shift of at least 2.
void requantise(RANGE, long channels, int zero_point, IN(int) biases, IN(int) multipliers, IN(int) shifts, IN(int) sums, OUT(i8) out) {
    for (long y = lo; y < hi; y++)
#pragma omp simd
        for (long c = 0; c < channels; c++) {
            int high = (i64)(sums[y * channels + c] + biases[c]) * multipliers[c] >> 32;
            int level = (((high >> (shifts[c] - 2)) + 1) >> 1) + zero_point;
            level = MAX(level, -128);
            out[y * channels + c] = MIN(level, 127);
        }
}

// The best score is found first, and then its class. A strip's exponentials are taken together.
void yolo(RANGE, long side, long classes, float stride, IN(float) anchors, IN(float) logits, OUT(float) boxes, OUT(int) labels) {
    enum { STRIP = 64 };
    int count = classes, across = side;
    for (int first = lo; first < hi; first += STRIP) {
        _Alignas(64) float e[6][STRIP];
        int n = MIN(STRIP, hi - first);
        for (int l = 0; l < n; l++) {
            const float *p = logits + (first + l) * (5 + classes), *scores = p + 5;
            float best = -INFINITY;
            int label = count;
#pragma omp simd reduction(max : best)
            for (int c = 0; c < count; c++) best = MAX(scores[c], best);
            for (int c = 0; c < count; c++) {
                int candidate = c | -(scores[c] != best);
                label = MIN((u32)label, (u32)candidate);
            }
            labels[first + l] = label;
            e[0][l] = -p[0], e[1][l] = -p[1], e[2][l] = p[2], e[3][l] = p[3], e[4][l] = -p[4], e[5][l] = -best;
        }
        for (int k = 0; k < 6; k++)
#pragma omp simd
            for (int l = 0; l < n; l++) e[k][l] = expf(e[k][l]);
#pragma omp simd
        for (int l = 0; l < n; l++) e[0][l] = 1 / (1 + e[0][l]), e[1][l] = 1 / (1 + e[1][l]), e[4][l] = 1 / ((1 + e[4][l]) * (1 + e[5][l]));
        for (int l = 0; l < n; l++) {
            int cell = (first + l) / 3, anchor = (first + l) % 3;
            float *box = boxes + 5L * (first + l);
            box[0] = (cell % across + e[0][l]) * stride, box[1] = (cell / across % across + e[1][l]) * stride;
            box[2] = anchors[2 * anchor] * e[2][l], box[3] = anchors[2 * anchor + 1] * e[3][l], box[4] = e[4][l];
        }
    }
}

// A channel's scale and shift are merged with the group's. The activation runs over the whole group.
void groupnorm(RANGE, long groups, long channels, long pixels, IN(float) gamma, IN(float) beta, IN(float) in, OUT(float) out) {
    long size = channels * pixels;
    for (long g = lo; g < hi; g++) {
        const float *x = in + g * size;
        float *y = out + g * size, mean = 0, squares = 0;
#pragma omp simd reduction(+ : mean)
        for (long i = 0; i < size; i++) mean += x[i];
        mean /= size;
#pragma omp simd reduction(+ : squares)
        for (long i = 0; i < size; i++) squares += (x[i] - mean) * (x[i] - mean);
        float scale = 1 / sqrtf(squares / size + 1e-5f);
        for (long c = 0; c < channels; c++) {
            float a = scale * gamma[g % groups * channels + c], b = beta[g % groups * channels + c] - mean * a;
#pragma omp simd
            for (long i = c * pixels; i < (c + 1) * pixels; i++) y[i] = a * x[i] + b;
        }
#pragma omp simd
        for (long i = 0; i < size; i++) y[i] /= 1 + expf(-y[i]);
    }
}

// Stands for the logarithm of zero, since a difference of infinities is NaN.
#define NEVER -1e30f

// The gap is bounded to keep exp off its slow path.
static inline float log_add(float a, float b) {
    float gap = fabsf(a - b);
    return MAX(a, b) + logf(1 + expf(-MIN(gap, 30.0f)));
}

// Each lane has a clip of a strip; the last may repeat to fill it. Row j of blanks comes after row j of labels, whose first is never reached.
// A label shares the sum of the blank before it, unless it repeats the last label.
void ctc(RANGE, long frames, long classes, long length, IN(int) texts, IN(float) log_probs, OUT(float) losses) {
    enum { STRIP = 16, MOST = 33 * STRIP };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float blanks[MOST], labels[MOST], merged[MOST], emitted[MOST], silent[STRIP];
        _Alignas(64) int starts[STRIP], places[MOST], repeats[MOST];
        long n = MIN(STRIP, hi - first), size = length * STRIP;
        for (long l = 0; l < STRIP; l++) {
            const int *text = texts + (first + MIN(l, n - 1)) * length;
            starts[l] = MIN(l, n - 1) * frames * classes;
            for (long j = 0; j < length; j++) places[j * STRIP + l] = starts[l] + text[j], repeats[j * STRIP + l] = j > 0 && text[j] == text[j - 1];
        }
        for (long k = 0; k < size + STRIP; k++) blanks[k] = k < STRIP ? 0 : NEVER, labels[k] = NEVER;
        for (long t = 0; t < frames; t++) {
            const float *rows = log_probs + (first * frames + t) * classes;
            for (long l = 0; l < STRIP; l++) silent[l] = rows[starts[l]];
            for (long k = 0; k < size; k++) emitted[k] = rows[places[k]];
#pragma omp simd
            for (long k = 0; k < size + STRIP; k++) merged[k] = log_add(blanks[k], labels[k]);
#pragma omp simd
            for (long k = 0; k < size; k++) {
                float alone = blanks[k], both = merged[k];
                labels[k + STRIP] = log_add(labels[k + STRIP], repeats[k] ? alone : both) + emitted[k];
            }
            for (long k = 0; k <= size; k += STRIP)
#pragma omp simd
                for (long l = 0; l < STRIP; l++) blanks[k + l] = merged[k + l] + silent[l];
        }
#pragma omp simd
        for (long l = 0; l < n; l++) losses[first + l] = -log_add(blanks[size + l], labels[size + l]);
    }
}
