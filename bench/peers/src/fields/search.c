#include "../kernel.h"

void scoreint8(RANGE, int dim, IN(i8) query, IN(i8) vectors, OUT(int) scores) {
    for (long i = lo; i < hi; i++) {
        int sum = 0;
        for (long k = 0; k < dim; k++) sum += vectors[i * dim + k] * query[k];
        scores[i] = sum;
    }
}

void distance(RANGE, int dim, IN(float) query, IN(float) vectors, OUT(float) out) {
    for (long i = lo; i < hi; i++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (long k = 0; k < dim; k++) {
            float d = vectors[i * dim + k] - query[k];
            sum += d * d;
        }
        out[i] = sum;
    }
}

void hamming(RANGE, IN(u64) query, IN(u64) codes, OUT(int) out) {
    for (long i = lo; i < hi; i++) {
        int differ = 0;
        for (int k = 0; k < 4; k++) differ += __builtin_popcountll(codes[4 * i + k] ^ query[k]);
        out[i] = differ;
    }
}

// The points advance in strips, since gcc does not vectorise a loop around another.
void nearest(RANGE, int k, IN(Point) centres, IN(Point) points, OUT(int) cluster) {
    enum { STRIP = 32 };
    for (long i = lo; i < hi; i += STRIP) {
        int count = MIN(STRIP, hi - i), best[STRIP] = {0};
        float x[STRIP] = {0}, y[STRIP] = {0}, z[STRIP] = {0}, least[STRIP];
        for (int l = 0; l < count; l++) x[l] = points[i + l].x, y[l] = points[i + l].y, z[l] = points[i + l].z;
        for (int l = 0; l < STRIP; l++) least[l] = 1e30f;
        for (int c = 0; c < k; c++)
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                float dx = x[l] - centres[c].x, dy = y[l] - centres[c].y, dz = z[l] - centres[c].z;
                float d = dx * dx + dy * dy + dz * dz;
                best[l] = d < least[l] ? c : best[l];
                least[l] = MIN(d, least[l]);
            }
        for (int l = 0; l < count; l++) cluster[i + l] = best[l];
    }
}

void cosine(RANGE, int dim, IN(float) query, IN(float) vectors, OUT(float) out) {
    for (long i = lo; i < hi; i++) {
        const float *v = vectors + i * dim;
        float dot = 0, norm = 0;
#pragma omp simd reduction(+ : dot, norm)
        for (long k = 0; k < dim; k++) dot += v[k] * query[k], norm += v[k] * v[k];
        out[i] = dot / sqrtf(norm);
    }
}

void quantised(RANGE, IN(float) tables, IN(u8) codes, OUT(float) out) {
    for (long i = lo; i < hi; i++) {
        float sum = 0;
        for (int m = 0; m < 8; m++) sum += tables[m * 256 + codes[8 * i + m]];
        out[i] = sum;
    }
}

void centroids(RANGE, IN(Point) points, IN(int) cluster, OUT(double) totals) {
    for (long i = lo; i < hi; i++) {
        double *total = totals + 4 * cluster[i];
        total[0] += points[i].x, total[1] += points[i].y, total[2] += points[i].z, total[3] += 1;
    }
}

// Adding just under a half and truncating rounds as roundf does, and gcc vectorises it.
void absmax(RANGE, int dim, IN(float) vectors, OUT(i8) codes, OUT(float) scales) {
    for (long i = lo; i < hi; i++) {
        const float *v = vectors + i * dim;
        float largest = 1e-12f;
#pragma omp simd reduction(max : largest)
        for (long k = 0; k < dim; k++) largest = MAX(largest, fabsf(v[k]));
        float scale = scales[i] = largest / 127;
        for (long k = 0; k < dim; k++) codes[i * dim + k] = (int)(v[k] / scale + copysignf(0.49999997f, v[k]));
    }
}

typedef struct {
    int id;
    float weight;
} Term;

// Which list advances cannot be predicted, so it is not a branch. A match is rare enough to be one.
void sparsedot(RANGE, long length, IN(Term) query, IN(int) offsets, IN(Term) terms, OUT(float) scores) {
    for (long d = lo; d < hi; d++) {
        float score = 0;
        for (long i = 0, j = offsets[d], end = offsets[d + 1]; i < length && j < end;) {
            int a = query[i].id, b = terms[j].id;
            if (a == b) score += query[i++].weight * terms[j++].weight;
            else i += a < b, j += a > b;
        }
        scores[d] = score;
    }
}

// The query is transposed once, so that its tokens lie across the lanes; their number is a multiple of 32.
// Four tokens of a document share its loads, and the last may repeat.
void maxsim(RANGE, long dim, long query_tokens, IN(float) query, IN(int) offsets, IN(float) tokens, OUT(float) scores) {
    enum { STRIP = 32 };
    _Alignas(64) float columns[query_tokens / STRIP][dim][STRIP];
    for (long q = 0; q < query_tokens; q++)
        for (long k = 0; k < dim; k++) columns[q / STRIP][k][q % STRIP] = query[q * dim + k];
    for (long i = lo; i < hi; i++) {
        float score = 0;
        for (long s = 0; s < query_tokens / STRIP; s++) {
            float best[STRIP];
            for (int l = 0; l < STRIP; l++) best[l] = -INFINITY;
            for (long t = offsets[i], last = offsets[i + 1] - 1; t <= last; t += 4) {
                const float *w = tokens + t * dim, *x = tokens + MIN(t + 1, last) * dim, *y = tokens + MIN(t + 2, last) * dim, *z = tokens + MIN(t + 3, last) * dim;
                float a[STRIP] = {0}, b[STRIP] = {0}, c[STRIP] = {0}, d[STRIP] = {0};
                for (long k = 0; k < dim; k++)
#pragma omp simd
                    for (int l = 0; l < STRIP; l++) {
                        float q = columns[s][k][l];
                        a[l] += q * w[k], b[l] += q * x[k], c[l] += q * y[k], d[l] += q * z[k];
                    }
#pragma omp simd
                for (int l = 0; l < STRIP; l++) {
                    float ab = MAX(a[l], b[l]), cd = MAX(c[l], d[l]), top = MAX(ab, cd);
                    best[l] = MAX(best[l], top);
                }
            }
#pragma omp simd reduction(+ : score)
            for (int l = 0; l < STRIP; l++) score += best[l];
        }
        scores[i] = score;
    }
}

// A strip of words advances together, to the end of its longest. Words have at most 32 bytes, so a distance fits in one.
// A load may pass the end of the text, which the harness pads.
void levenshtein(RANGE, int length, IN(u8) query, IN(int) offsets, IN(u8) text, OUT(int) distances) {
    enum { LONGEST = 32, STRIP = 64 };
    _Alignas(64) u8 row[LONGEST + 1][STRIP], letters[STRIP], diagonal[STRIP], sizes[STRIP], found[STRIP];
    int starts[STRIP];
    for (long first = lo; first < hi; first += STRIP) {
        u8 longest = 0;
        for (int l = 0; l < STRIP; l++) {
            long i = MIN(first + l, hi - 1);
            starts[l] = offsets[i], sizes[l] = offsets[i + 1] - offsets[i], found[l] = length, longest = MAX(longest, sizes[l]);
        }
        for (int j = 0; j <= length; j++) memset(row[j], j, STRIP);
        for (u8 i = 0; i < longest; i++) {
            for (int l = 0; l < STRIP; l++) letters[l] = text[starts[l] + i];
            memset(diagonal, i, STRIP), memset(row[0], i + 1, STRIP);
            for (long j = 0; j < length; j++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++) {
                    u8 above = row[j + 1][l], left = row[j][l], cost = diagonal[l] + (letters[l] != query[j]), gap = MIN(above, left) + 1;
                    diagonal[l] = above, row[j + 1][l] = MIN(cost, gap);
                }
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                u8 now = row[length][l], before = found[l];
                found[l] = i < sizes[l] ? now : before;
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) distances[first + l] = found[l];
    }
}

// A strip of scores is compared at once with the worst that is kept, and only those above it are visited.
void topk(RANGE, long candidates, IN(float) scores, OUT(int) ids) {
    enum { KEPT = 10, STRIP = 32 };
    u32 bit[STRIP];
    for (int l = 0; l < STRIP; l++) bit[l] = 1u << l;
    for (long q = lo; q < hi; q++) {
        const float *row = scores + q * candidates;
        float best[KEPT];
        int *where = ids + q * KEPT;
        for (int k = 0; k < KEPT; k++) best[k] = -INFINITY, where[k] = 0;
        for (long first = 0; first < candidates; first += STRIP) {
            float worst = best[KEPT - 1];
            u32 above = 0;
            if (first + STRIP > candidates) above = (1u << (candidates - first)) - 1;
            else
#pragma GCC unroll 1
                for (int l = 0; l < STRIP; l++) above |= bit[l] & -(u32)(row[first + l] > worst);
            for (; above; above &= above - 1) {
                int i = first + __builtin_ctz(above), k = KEPT - 1;
                if (row[i] <= best[k]) continue;
                for (; k > 0 && best[k - 1] < row[i]; k--) best[k] = best[k - 1], where[k] = where[k - 1];
                best[k] = row[i], where[k] = i;
            }
        }
    }
}

// A candidate's counts are loaded as two words.
void bm25(RANGE, float mean_length, IN(float) idf, IN(u32) counts, IN(int) lengths, OUT(float) scores) {
    float slope = 1.2f * 0.75f / mean_length;
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        float norm = 1.2f * 0.25f + slope * lengths[i], score = 0;
#pragma GCC unroll 8
        for (int t = 0; t < 8; t++) {
            float tf = (int)(counts[2 * i + t / 4] >> t % 4 * 8 & 255);
            score += idf[t] * tf / (tf + norm);
        }
        scores[i] = 2.2f * score;
    }
}

static inline float from_bits(u32 bits) {
    float x;
    memcpy(&x, &bits, 4);
    return x;
}

// Two numbers are loaded as a word, and meet the query's even and odd halves, which are split once. dim is even.
void rerank(RANGE, long dim, IN(float) query, IN(u32) vectors, IN(int) candidates, OUT(float) scores) {
    enum { LANES = 16 };
    long pairs = dim / 2, whole = pairs & -LANES;
    _Alignas(64) float even[pairs], odd[pairs];
    for (long k = 0; k < pairs; k++) even[k] = query[2 * k], odd[k] = query[2 * k + 1];
    for (long i = lo; i < hi; i++) {
        const u32 *v = vectors + candidates[i] * pairs;
        _Alignas(64) float a[LANES] = {0}, b[LANES] = {0}, eight[8], four[4];
        for (long k = 0; k < whole; k += LANES)
#pragma omp simd
            for (int l = 0; l < LANES; l++) a[l] += even[k + l] * from_bits(v[k + l] << 16), b[l] += odd[k + l] * from_bits(v[k + l] & 0xFFFF0000);
#pragma omp simd
        for (int l = 0; l < LANES; l++) a[l] += b[l];
#pragma omp simd
        for (int l = 0; l < 8; l++) eight[l] = a[l] + a[l + 8];
#pragma omp simd
        for (int l = 0; l < 4; l++) four[l] = eight[l] + eight[l + 4];
        float sum = (four[0] + four[2]) + (four[1] + four[3]);
        for (long k = whole; k < pairs; k++) sum += even[k] * from_bits(v[k] << 16) + odd[k] * from_bits(v[k] & 0xFFFF0000);
        scores[i] = sum;
    }
}

void normalise(RANGE, long dim, IN(float) vectors, OUT(float) units) {
    enum { LANES = 32 };
    long whole = dim & -LANES;
    for (long i = lo; i < hi; i++) {
        const float *v = vectors + i * dim;
        _Alignas(64) float sums[LANES] = {0}, sixteen[16], eight[8], four[4];
        for (long k = 0; k < whole; k += LANES)
#pragma omp simd
            for (int l = 0; l < LANES; l++) sums[l] += v[k + l] * v[k + l];
#pragma omp simd
        for (int l = 0; l < 16; l++) sixteen[l] = sums[l] + sums[l + 16];
#pragma omp simd
        for (int l = 0; l < 8; l++) eight[l] = sixteen[l] + sixteen[l + 8];
#pragma omp simd
        for (int l = 0; l < 4; l++) four[l] = eight[l] + eight[l + 4];
        float squares = (four[0] + four[2]) + (four[1] + four[3]);
        for (long k = whole; k < dim; k++) squares += v[k] * v[k];
        float length = sqrtf(squares), scale = 1 / MAX(length, 1e-12f);
#pragma omp simd
        for (long k = 0; k < dim; k++) units[i * dim + k] = v[k] * scale;
    }
}

// The normals are transposed, so that the planes lie along the lanes. Four vectors share each load; the last may repeat to fill them.
void hyperplanes(RANGE, long dim, IN(float) normals, IN(float) vectors, OUT(u64) signatures) {
    enum { STRIP = 4 };
    _Alignas(64) float columns[dim][64];
    for (int p = 0; p < 64; p++)
        for (long k = 0; k < dim; k++) columns[k][p] = normals[p * dim + k];
    for (long first = lo; first < hi; first += STRIP) {
        const float *v[STRIP];
        _Alignas(64) float dots[STRIP][64] = {0};
        for (int l = 0; l < STRIP; l++) v[l] = vectors + MIN(first + l, hi - 1) * dim;
        for (long k = 0; k < dim; k++) {
            float v0 = v[0][k], v1 = v[1][k], v2 = v[2][k], v3 = v[3][k];
#pragma omp simd
            for (int p = 0; p < 64; p++) {
                float c = columns[k][p];
                dots[0][p] += v0 * c, dots[1][p] += v1 * c, dots[2][p] += v2 * c, dots[3][p] += v3 * c;
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            u32 low = 0, high = 0;
#pragma omp simd reduction(| : low, high)
            for (int p = 0; p < 32; p++) low |= (u32)(dots[l][p] > 0) << p, high |= (u32)(dots[l][32 + p] > 0) << p;
            signatures[first + l] = (u64)high << 32 | low;
        }
    }
}

// A strip's differences are transposed; the last may repeat to fill it. Four rows of the matrix share each load.
void mahalanobis(RANGE, long dim, IN(float) inverse, IN(float) query, IN(float) vectors, OUT(float) distances) {
    enum { STRIP = 32 };
    _Alignas(64) float d[dim][STRIP];
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float sums[STRIP] = {0};
        for (int l = 0; l < STRIP; l++) {
            const float *vector = vectors + MIN(first + l, hi - 1) * dim;
            for (long j = 0; j < dim; j++) d[j][l] = vector[j] - query[j];
        }
        for (long i = 0; i < dim; i += 4) {
            _Alignas(64) float rows[4][STRIP] = {0};
            for (long j = 0; j < dim; j++) {
                const float *m = inverse + i * dim + j;
                float m0 = m[0], m1 = m[dim], m2 = m[2 * dim], m3 = m[3 * dim];
#pragma omp simd
                for (int l = 0; l < STRIP; l++) rows[0][l] += m0 * d[j][l], rows[1][l] += m1 * d[j][l], rows[2][l] += m2 * d[j][l], rows[3][l] += m3 * d[j][l];
            }
#pragma omp simd
            for (int l = 0; l < STRIP; l++) sums[l] += d[i][l] * rows[0][l] + d[i + 1][l] * rows[1][l] + d[i + 2][l] * rows[2][l] + d[i + 3][l] * rows[3][l];
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) distances[first + l] = sqrtf(sums[l]);
    }
}

// A strip of series is transposed; the last may repeat to fill it. One row of costs is updated in place.
void dtw(RANGE, IN(float) query, IN(float) series, OUT(float) distances) {
    enum { LENGTH = 32, STRIP = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float points[LENGTH][STRIP], costs[LENGTH][STRIP], left[STRIP], diagonal[STRIP];
        for (int l = 0; l < STRIP; l++)
            for (int j = 0; j < LENGTH; j++) points[j][l] = series[MIN(first + l, hi - 1) * LENGTH + j];
        for (int j = 0; j < LENGTH; j++)
            for (int l = 0; l < STRIP; l++) costs[j][l] = INFINITY;
        for (int i = 0; i < LENGTH; i++) {
            for (int l = 0; l < STRIP; l++) left[l] = INFINITY, diagonal[l] = i ? INFINITY : 0;
            for (int j = 0; j < LENGTH; j++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++) {
                    float d = query[i] - points[j][l], up = costs[j][l], earlier = MIN(diagonal[l], up);
                    costs[j][l] = left[l] = d * d + MIN(earlier, left[l]), diagonal[l] = up;
                }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) distances[first + l] = sqrtf(left[l]);
    }
}

// Both counts share one sum, in its two halves.
void tanimoto(RANGE, IN(u64) query, IN(u64) library, OUT(float) scores) {
    enum { WORDS = 32 };
    for (long i = lo; i < hi; i++) {
        u64 counts = 0;
#pragma omp simd reduction(+ : counts)
        for (int k = 0; k < WORDS; k++) {
            u64 word = library[i * WORDS + k];
            counts += (u64)__builtin_popcountll(word & query[k]) + ((u64)__builtin_popcountll(word | query[k]) << 32);
        }
        int both = counts, either = counts >> 32;
        scores[i] = (float)both / MAX(either, 1);
    }
}

// The lows are taken from the query once for each block. Each of 64 lanes has its own sum, and dim is a multiple of that.
void sq8(RANGE, long dim, IN(float) query, IN(float) lows, IN(float) steps, IN(u8) codes, OUT(float) distances) {
    enum { LANES = 64 };
    _Alignas(64) float shifted[dim];
    for (long d = 0; d < dim; d++) shifted[d] = query[d] - lows[d];
    for (long i = lo; i < hi; i++) {
        _Alignas(64) float sums[LANES] = {0};
        for (long d = 0; d < dim; d += LANES)
#pragma omp simd
            for (int l = 0; l < LANES; l++) {
                float diff = shifted[d + l] - steps[d + l] * codes[i * dim + d + l];
                sums[l] += diff * diff;
            }
#pragma omp simd
        for (int l = 0; l < 16; l++) sums[l] = (sums[l] + sums[l + 16]) + (sums[l + 32] + sums[l + 48]);
#pragma omp simd
        for (int l = 0; l < 4; l++) sums[l] = (sums[l] + sums[l + 4]) + (sums[l + 8] + sums[l + 12]);
        distances[i] = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
}

typedef struct {
    float range;
    u8 categorical;
} Feature;

// A category has a weight of 1, so capping each term at 1 serves both kinds. Each of 16 lanes has its own sums, and dim is a multiple of that.
void gower(RANGE, long dim, IN(Feature) features, IN(float) query, IN(float) records, OUT(float) distances) {
    enum { LANES = 16, STRIP = 16 };
    _Alignas(64) float weights[dim];
    for (long d = 0; d < dim; d++) weights[d] = features[d].categorical ? 1 : 1 / features[d].range;
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float sums[STRIP][LANES] = {0}, counts[STRIP][LANES] = {0};
        long n = MIN(STRIP, hi - first);
        for (long i = 0; i < n; i++)
            for (long d = 0; d < dim; d += LANES)
#pragma omp simd
                for (int l = 0; l < LANES; l++) {
                    float term = fabsf(records[(first + i) * dim + d + l] - query[d + l]) * weights[d + l], capped = MIN(term, 1.0f);
                    sums[i][l] += term == term ? capped : 0, counts[i][l] += term == term ? 1.0f : 0;
                }
        // The lanes of a whole strip are added together.
#pragma omp simd
        for (long i = 0; i < n; i++) {
            float sum = 0, shared = 0;
#pragma GCC unroll 16
            for (int l = 0; l < LANES; l++) sum += sums[i][l], shared += counts[i][l];
            distances[first + i] = shared > 0 ? sum / shared : 1;
        }
    }
}

// Each lane has a histogram of a strip; the last may repeat to fill it. Tiles of 16 bins are copied together, which gcc transposes by shuffles.
void earthmover(RANGE, long bins, IN(float) query, IN(float) histograms, OUT(float) distances) {
    enum { STRIP = 16, TILE = 16 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float carried[STRIP] = {0}, work[STRIP] = {0}, tile[STRIP * TILE];
        long n = MIN(STRIP, hi - first);
        for (long b = 0; b < bins; b += TILE) {
            for (long l = 0; l < STRIP; l++)
#pragma omp simd
                for (int k = 0; k < TILE; k++) tile[TILE * l + k] = histograms[(first + MIN(l, n - 1)) * bins + b + k] - query[b + k];
#pragma omp simd
            for (int l = 0; l < STRIP; l++)
#pragma GCC unroll 16
                for (int k = 0; k < TILE; k++) carried[l] += tile[TILE * l + k], work[l] += fabsf(carried[l]);
        }
        for (long l = 0; l < n; l++) distances[first + l] = work[l];
    }
}
