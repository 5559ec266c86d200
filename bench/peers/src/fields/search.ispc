#include "../kernel.h"

export void scoreint8(RANGE, uniform int dim, IN(i8) query, IN(i8) vectors, OUT(int) scores) {
    for (uniform int i = lo; i < hi; i++) {
        IN(i8) v = vectors + i * dim;
        int sum = 0;
        foreach (k = 0 ... dim) sum += (i16)v[k] * (i16)query[k];
        scores[i] = reduce_add(sum);
    }
}

export void distance(RANGE, uniform int dim, IN(float) query, IN(float) vectors, OUT(float) out) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) v = vectors + i * dim;
        float sum = 0;
        foreach (k = 0 ... dim) {
            float d = v[k] - query[k];
            sum += d * d;
        }
        out[i] = reduce_add(sum);
    }
}

// Scalar on purpose: a varying popcnt is done lane by lane.
export void hamming(RANGE, IN(int64) query, IN(int64) codes, OUT(int) out) {
    uniform int64 a = query[0], b = query[1], c = query[2], d = query[3];
    for (uniform int i = lo; i < hi; i++) {
        IN(int64) code = codes + 4 * i;
        out[i] = popcnt(code[0] ^ a) + popcnt(code[1] ^ b) + popcnt(code[2] ^ c) + popcnt(code[3] ^ d);
    }
}

static inline int closest(uniform int k, IN(Point) centres, float x, float y, float z) {
    int best = 0;
    float least = 1e30f;
    for (uniform int c = 0; c < k; c++) {
        float dx = x - centres[c].x, dy = y - centres[c].y, dz = z - centres[c].z;
        float d = dx * dx + dy * dy + dz * dz;
        best = select(d < least, (varying int)c, best);
        least = min(d, least);
    }
    return best;
}

export void nearest(RANGE, uniform int k, IN(Point) centres, uniform Point *uniform points, OUT(int) cluster) {
    uniform int i = lo;
    for (; i + programCount <= hi; i += programCount) {
        float x, y, z;
        aos_to_soa3(&points[i].x, &x, &y, &z);
        cluster[i + programIndex] = closest(k, centres, x, y, z);
    }
    foreach (j = i ... hi) cluster[j] = closest(k, centres, points[j].x, points[j].y, points[j].z);
}

export void cosine(RANGE, uniform int dim, IN(float) query, IN(float) vectors, OUT(float) out) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) v = vectors + i * dim;
        float dot = 0, norm = 0;
        foreach (k = 0 ... dim) dot += v[k] * query[k], norm += v[k] * v[k];
        out[i] = reduce_add(dot) / sqrt(reduce_add(norm));
    }
}

// A vector's codes are loaded as one word, to avoid gathers of bytes.
export void quantised(RANGE, IN(float) tables, IN(u64) codes, OUT(float) out) {
    foreach (i = lo ... hi) {
        u32 halves[2] = {(u32)codes[i], (u32)(codes[i] >> 32)};
        float sum = 0;
#pragma unroll
        for (uniform int m = 0; m < 8; m++) sum += tables[m * 256 + (int)(halves[m / 4] >> m % 4 * 8 & 255)];
        out[i] = sum;
    }
}

// Scalar on purpose: lanes would collide.
export void centroids(RANGE, IN(Point) points, IN(int) cluster, OUT(double) totals) {
    for (uniform int i = lo; i < hi; i++) {
        OUT(double) total = totals + 4 * cluster[i];
        total[0] += points[i].x, total[1] += points[i].y, total[2] += points[i].z, total[3] += 1;
    }
}

// ISPC's round goes to even. Adding just under a half and truncating rounds as Go does.
export void absmax(RANGE, uniform int dim, IN(float) vectors, OUT(i8) codes, OUT(float) scales) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) v = vectors + i * dim;
        float largest = 1e-12f;
        foreach (k = 0 ... dim) largest = max(largest, abs(v[k]));
        uniform float scale = scales[i] = reduce_max(largest) / 127;
        foreach (k = 0 ... dim) codes[i * dim + k] = (int)(v[k] / scale + floatbits(intbits(0.49999997f) | signbits(v[k])));
    }
}

struct Term {
    int id;
    float weight;
};

export void sparsedot(RANGE, uniform int length, IN(Term) query, IN(int) offsets, IN(Term) terms, OUT(float) scores) {
    foreach (d = lo ... hi) {
        float score = 0;
        int i = 0, j = offsets[d], end = offsets[d + 1];
        while (and(i < length, j < end)) {
            int a = query[i].id, b = terms[j].id;
            if (a == b) score += query[i].weight * terms[j].weight;
            i += select(a <= b, 1, 0), j += select(a >= b, 1, 0);
        }
        scores[d] = score;
    }
}

// The query is transposed once, so that its tokens lie across the lanes. Four tokens of a document share its loads, and the last may repeat.
export void maxsim(RANGE, uniform int dim, uniform int query_tokens, IN(float) query, IN(int) offsets, IN(float) tokens, OUT(float) scores) {
    OUT(float) columns = uniform new uniform float[dim * query_tokens];
    for (uniform int k = 0; k < dim; k++)
        foreach (q = 0 ... query_tokens) columns[k * query_tokens + q] = query[q * dim + k];
    for (uniform int i = lo; i < hi; i++) {
        float score = 0;
        foreach (q = 0 ... query_tokens) {
            float best = -3e38f;
            for (uniform int t = offsets[i], last = offsets[i + 1] - 1; t <= last; t += 4) {
                IN(float) w = tokens + t * dim;
                IN(float) x = tokens + min(t + 1, last) * dim;
                IN(float) y = tokens + min(t + 2, last) * dim;
                IN(float) z = tokens + min(t + 3, last) * dim;
                IN(float) column = columns;
                float a = 0, b = 0, c = 0, d = 0;
                for (uniform i64 k = 0; k < dim; k++, column += query_tokens) {
                    float v = column[q];
                    a += v * w[k], b += v * x[k], c += v * y[k], d += v * z[k];
                }
                best = max(best, max(max(a, b), max(c, d)));
            }
            score += best;
        }
        scores[i] = reduce_add(score);
    }
    delete[] columns;
}

// Each lane has a word, of at most 32 bytes, so a distance fits in one. One gather brings four letters.
// It may pass the end of the text, which the harness pads.
export void levenshtein(RANGE, uniform int length, IN(u8) query, IN(int) offsets, IN(u8) text, OUT(int) distances) {
    foreach (w = lo ... hi) {
        int start = offsets[w];
        int size = offsets[w + 1] - start, four;
        u8 row[33], found = length;
        for (uniform int j = 0; j < length; j++) row[j] = j + 1;
        for (uniform int i = 0, longest = reduce_max(size); i < longest; i++, four >>= 8) {
            if ((i & 3) == 0) four = *((const uniform int *)(text + start + min(i, size)));
            u8 letter = four, diagonal = i, left = i + 1;
            for (uniform int j = 0; j < length; j++) {
                u8 above = row[j];
                left = min(letter == query[j] ? diagonal : (u8)(diagonal + (u8)1), (u8)(min(above, left) + (u8)1));
                diagonal = above, row[j] = left;
            }
            found = i < size ? left : found;
        }
        distances[w] = found;
    }
}

// The lanes compare scores with the worst that is kept, and only those above it are visited.
#define KEPT 10
export void topk(RANGE, uniform int candidates, IN(float) scores, OUT(int) ids) {
    for (uniform int q = lo; q < hi; q++) {
        IN(float) row = scores + q * candidates;
        OUT(int) where = ids + q * KEPT;
        uniform float best[KEPT];
        for (uniform int k = 0; k < KEPT; k++) best[k] = -3e38f, where[k] = 0;
        foreach (j = 0 ... candidates)
            for (uniform u64 above = packmask(row[j] > best[KEPT - 1]); above != 0; above &= above - 1) {
                uniform int i = extract(j, 0) + count_trailing_zeros(above), k = KEPT - 1;
                uniform float score = row[i];
                if (score > best[k]) {
                    for (; k > 0 && best[k - 1] < score; k--) best[k] = best[k - 1], where[k] = where[k - 1];
                    best[k] = score, where[k] = i;
                }
            }
    }
}

// A candidate's counts are loaded as one word.
export void bm25(RANGE, uniform float mean_length, IN(float) idf, IN(u64) counts, IN(int) lengths, OUT(float) scores) {
    uniform float slope = 1.2f * 0.75f / mean_length;
    foreach (i = lo ... hi) {
        float norm = 1.2f * 0.25f + slope * lengths[i], score = 0;
        u32 low = counts[i], high = counts[i] >> 32;
#pragma unroll
        for (uniform int t = 0; t < 8; t++) {
            float tf = (int)((t < 4 ? low : high) >> (t & 3) * 8 & 255);
            score += idf[t] * tf / (tf + norm);
        }
        scores[i] = 2.2f * score;
    }
}

// Two numbers are loaded as a word, and meet the query's even and odd halves, which are split once. dim is even.
export void rerank(RANGE, uniform int dim, IN(float) query, IN(u32) vectors, IN(int) candidates, OUT(float) scores) {
    uniform int pairs = dim / 2;
    OUT(float) even = uniform new uniform float[dim];
    OUT(float) odd = even + pairs;
    foreach (k = 0 ... pairs) even[k] = query[2 * k], odd[k] = query[2 * k + 1];
    for (uniform int i = lo; i < hi; i++) {
        IN(u32) v = vectors + (uniform i64)candidates[i] * pairs;
        float a = 0, b = 0;
        foreach (k = 0 ... pairs) a += even[k] * floatbits(v[k] << 16), b += odd[k] * floatbits(v[k] & 0xFFFF0000);
        scores[i] = reduce_add(a + b);
    }
    delete[] even;
}

export void normalise(RANGE, uniform int dim, IN(float) vectors, OUT(float) units) {
    for (uniform int i = lo; i < hi; i++) {
        IN(float) v = vectors + (uniform i64)i * dim;
        OUT(float) to = units + (uniform i64)i * dim;
        float squares = 0;
        foreach (k = 0 ... dim) squares += v[k] * v[k];
        uniform float scale = 1 / max(sqrt(reduce_add(squares)), 1e-12f);
        foreach (k = 0 ... dim) to[k] = v[k] * scale;
    }
}

// The normals are transposed, so that the planes lie along the lanes. Four vectors share each load; the last may repeat to fill them.
export void hyperplanes(RANGE, uniform int dim, IN(float) normals, IN(float) vectors, OUT(u64) signatures) {
    OUT(float) columns = uniform new uniform float[64 * dim];
    for (uniform int k = 0; k < dim; k++)
        foreach (p = 0 ... 64) (columns + 64 * k)[p] = normals[p * dim + k];
    for (uniform int first = lo; first < hi; first += 4) {
        IN(float) v[4];
        uniform u64 found[4] = {0, 0, 0, 0};
        for (uniform int l = 0; l < 4; l++) v[l] = vectors + (uniform i64)min(first + l, hi - 1) * dim;
        for (uniform int p = 0; p < 64; p += programCount) {
            float dots[4] = {0, 0, 0, 0};
            for (uniform int k = 0; k < dim; k++) {
                float c = (columns + 64 * k + p)[programIndex];
#pragma unroll
                for (uniform int l = 0; l < 4; l++) dots[l] += v[l][k] * c;
            }
#pragma unroll
            for (uniform int l = 0; l < 4; l++) found[l] |= ((uniform u64)packmask(dots[l] > 0) & ~0ull >> (64 - programCount)) << p;
        }
        for (uniform int l = 0; l < min(4, hi - first); l++) signatures[first + l] = found[l];
    }
    delete[] columns;
}

// Each lane has a vector; the last may repeat to fill the gang. Four rows of the matrix share each load of a difference.
export void mahalanobis(RANGE, uniform int dim, IN(float) inverse, IN(float) query, IN(float) vectors, OUT(float) distances) {
    varying float *uniform d = uniform new varying float[dim];
    for (uniform int first = lo; first < hi; first += programCount) {
        IN(float) from = vectors + (uniform i64)first * dim;
        int start = min((int)programIndex, hi - 1 - first) * dim;
        for (uniform int j = 0; j < dim; j++) d[j] = from[start + j] - query[j];
        float sum = 0;
        for (uniform int i = 0; i < dim; i += 4) {
            float rows[4] = {0, 0, 0, 0};
            for (uniform int j = 0; j < dim; j++) {
#pragma unroll
                for (uniform int k = 0; k < 4; k++) rows[k] += (inverse + (i + k) * dim)[j] * d[j];
            }
            sum += d[i] * rows[0] + d[i + 1] * rows[1] + d[i + 2] * rows[2] + d[i + 3] * rows[3];
        }
        if (first + programIndex < hi) distances[first + programIndex] = sqrt(sum);
    }
    delete[] d;
}

#define LENGTH 32

// Each lane has a series. One row of costs is updated in place.
export void dtw(RANGE, IN(float) query, IN(float) series, OUT(float) distances) {
    uniform float infinity = floatbits(0x7F800000u);
    foreach (s = lo ... hi) {
        float points[LENGTH], costs[LENGTH];
        for (uniform int j = 0; j < LENGTH; j++) points[j] = series[s * LENGTH + j], costs[j] = infinity;
        for (uniform int i = 0; i < LENGTH; i++) {
            float left = infinity, diagonal = i == 0 ? 0.0f : infinity;
            for (uniform int j = 0; j < LENGTH; j++) {
                float d = query[i] - points[j], up = costs[j];
                left = d * d + min(min(diagonal, up), left);
                costs[j] = left, diagonal = up;
            }
        }
        distances[s] = sqrt(costs[LENGTH - 1]);
    }
}

// ISPC counts the bits of a vector one lane at a time, so the words are uniform.
export void tanimoto(RANGE, IN(i64) query, IN(i64) library, OUT(float) scores) {
    for (uniform i64 i = lo; i < hi; i++) {
        IN(i64) words = library + 32 * i;
        uniform int both = 0, either = 0;
#pragma unroll
        for (uniform int k = 0; k < 32; k++) both += popcnt(words[k] & query[k]), either += popcnt(words[k] | query[k]);
        scores[i] = (uniform float)both / max(either, (uniform int)1);
    }
}

#define WIDEST 8192

// The lows are taken from the query once for each block. Four vectors go together; the last may repeat to fill them.
export void sq8(RANGE, uniform int dim, IN(float) query, IN(float) lows, IN(float) steps, IN(u8) codes, OUT(float) distances) {
    uniform float shifted[WIDEST];
    foreach (d = 0 ... dim) shifted[d] = query[d] - lows[d];
    for (uniform int first = lo; first < hi; first += 4) {
        float sums[4] = {0, 0, 0, 0};
        foreach (d = 0 ... dim) {
#pragma unroll
            for (uniform int k = 0; k < 4; k++) {
                float diff = shifted[d] - steps[d] * (int)(codes + (uniform i64)min(first + k, hi - 1) * dim)[d];
                sums[k] += diff * diff;
            }
        }
#pragma unroll
        for (uniform int k = 0; k < 4; k++) distances[min(first + k, hi - 1)] = reduce_add(sums[k]);
    }
}

struct Feature {
    float range;
    u8 categorical;
};

#define MOST_FEATURES 4096

// A category has a weight of 1, so capping each term at 1 serves both kinds. Four records go together; the last may repeat to fill them.
export void gower(RANGE, uniform int dim, IN(Feature) features, IN(float) query, IN(float) records, OUT(float) distances) {
    uniform float weights[MOST_FEATURES];
    for (uniform int d = 0; d < dim; d++) weights[d] = features[d].categorical != 0 ? 1 : 1 / features[d].range;
    for (uniform int first = lo; first < hi; first += 4) {
        float sums[4] = {0, 0, 0, 0}, counts[4] = {0, 0, 0, 0};
        foreach (d = 0 ... dim) {
#pragma unroll
            for (uniform int k = 0; k < 4; k++) {
                float term = abs((records + (uniform i64)min(first + k, hi - 1) * dim)[d] - query[d]) * weights[d];
                bool known = term >= 0;
                sums[k] += select(known, min(term, 1.0f), 0.0f), counts[k] += select(known, 1.0f, 0.0f);
            }
        }
#pragma unroll
        for (uniform int k = 0; k < 4; k++) {
            uniform float shared = reduce_add(counts[k]);
            distances[min(first + k, hi - 1)] = shared > 0 ? reduce_add(sums[k]) / shared : 1;
        }
    }
}

// Each lane has a histogram; the last may repeat to fill the gang. Tiles of 16 bins are copied together, and transposed in two steps of four.
export void earthmover(RANGE, uniform int bins, IN(float) query, IN(float) histograms, OUT(float) distances) {
    for (uniform int first = lo; first < hi; first += programCount) {
        float carried = 0, work = 0, fours[4][4], masses[16];
        uniform float tile[16 * programCount];
        for (uniform int b = 0; b < bins; b += 16) {
            for (uniform int l = 0; l < programCount; l++)
                memcpy(tile + 16 * l, (void *uniform)(histograms + (uniform i64)min(first + l, hi - 1) * bins + b), 64);
#pragma unroll
            for (uniform int g = 0; g < 4; g++) aos_to_soa4(tile + 4 * g * programCount, &fours[0][g], &fours[1][g], &fours[2][g], &fours[3][g]);
#pragma unroll
            for (uniform int k = 0; k < 4; k++) aos_to_soa4((OUT(float))&fours[k][0], &masses[k], &masses[4 + k], &masses[8 + k], &masses[12 + k]);
#pragma unroll
            for (uniform int k = 0; k < 16; k++) carried += masses[k] - query[b + k], work += abs(carried);
        }
        if (first + programIndex < hi) (distances + first)[programIndex] = work;
    }
}
