#include "../kernel.h"

// All eight neighbours are loaded, and two are selected.
export void canny(RANGE, uniform int width, uniform float low, uniform float high, IN(float) gx, IN(float) gy, IN(float) magnitudes, OUT(u8) edges) {
    uniform int w = width + 2;
    for (uniform i64 y = lo; y < hi; y++) {
        uniform i64 start = (y + 1) * w + 1;
        IN(float) m = magnitudes + start;
        IN(float) above = m - w;
        IN(float) below = m + w;
        foreach (x = 0 ... width) {
            float dx = (gx + start)[x], dy = (gy + start)[x], here = m[x];
            float across = abs(dx), down = abs(dy);
            bool level = down <= 0.41421356f * across, upright = down >= 2.41421356f * across, falling = (dx > 0) == (dy > 0);
            float before = select(level, m[x - 1], select(upright, above[x], select(falling, above[x - 1], above[x + 1])));
            float after = select(level, m[x + 1], select(upright, below[x], select(falling, below[x + 1], below[x - 1])));
            int edge = select(here >= high, (int)255, select(here >= low, (int)128, (int)0));
            (edges + y * width)[x] = select(and(here > before, here >= after), edge, (int)0);
        }
    }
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

// Each lane has a sector, which it loads a word at a time.
export void crc32c(RANGE, uniform int size, IN(u32) table, IN(u32) data, OUT(u32) checksums) {
    uniform int words = size / 4;
    foreach (i = lo ... hi) {
        u32 crc = 0xFFFFFFFF;
        for (uniform int at = 0; at < words; at++) {
            crc ^= data[i * words + at];
#pragma unroll
            for (uniform int k = 0; k < 4; k++) crc = table[(int)(crc & 255)] ^ crc >> 8;
        }
        checksums[i] = ~crc;
    }
}

static const uniform u8 QUOTE = 34, ZERO = 48;

// Compares a gang of bytes at a time, past the end of the line.
static inline uniform int past_quote(IN(u8) text, uniform int at, uniform int end) {
    for (; at < end; at += programCount) {
        uniform u64 found = (uniform u64)packmask((text + at)[programIndex] == QUOTE) & ~0ull >> (64 - programCount);
        if (found != 0) return min(at + (uniform int)count_trailing_zeros(found) + 1, end);
    }
    return end;
}

// Skips one byte, and reads the digits that follow.
static inline uniform i64 number(IN(u8) text, uniform int &at, uniform int end) {
    uniform i64 value = 0;
    for (at++; at < end && (uniform u8)(text[at] - ZERO) < 10; at++) value = 10 * value + (text[at] - ZERO);
    return value;
}

export void accesslog(RANGE, IN(int) offsets, IN(u8) text, OUT(int) statuses, OUT(i64) sizes) {
    for (uniform int i = lo; i < hi; i++) {
        uniform int end = offsets[i + 1];
        uniform int at = past_quote(text, past_quote(text, offsets[i], end), end);
        statuses[i] = number(text, at, end);
        sizes[i] = number(text, at, end);
    }
}

static inline int byte_at(int words, int at) { return shuffle(words, at >> 2) >> 8 * (at & 3) & 255; }

// Each lane makes two pixels, from bytes that shuffles bring. The last groups go one by one, so as not to read past them.
export void raw10(RANGE, IN(u8) packed, OUT(u16) pixels) {
    int lane = programIndex;
    int group = 5 * (lane >> 1), pair = 2 * (lane & 1);
    uniform i64 i = lo;
    for (; i + programCount <= hi; i += programCount / 2) {
        IN(int) from = (IN(int))(packed + 5 * i);
        OUT(int) to = (OUT(int))(pixels + 4 * i);
        int words = from[programIndex];
        int high = byte_at(words, group + pair) | byte_at(words, group + pair + 1) << 16, low = byte_at(words, group + 4) >> 2 * pair;
        to[programIndex] = high << 2 | ((low | low << 14) & 0x30003);
    }
    for (; i < hi; i++)
        for (uniform int k = 0; k < 4; k++) pixels[4 * i + k] = (uniform int)packed[5 * i + k] << 2 | (packed[5 * i + 4] >> 2 * k & 3);
}

// p and z are a row of each field, and pn, ps, zn and zs are the rows beside them.
#define JACOBIANS(w, x, e)                                                                                    \
    ((p[e] - p[w]) * (zn[x] - zs[x]) - (pn[x] - ps[x]) * (z[e] - z[w]) +                                      \
     (p[e] * (zn[e] - zs[e]) - p[w] * (zn[w] - zs[w]) - pn[x] * (zn[e] - zn[w]) + ps[x] * (zs[e] - zs[w])) +  \
     (zn[x] * (pn[e] - pn[w]) - zs[x] * (ps[e] - ps[w]) - z[e] * (pn[e] - ps[e]) + z[w] * (pn[w] - ps[w])))

export void arakawa(RANGE, uniform int n, uniform double h, IN(double) psi, IN(double) zeta, OUT(double) jacobian) {
    uniform double scale = 1 / (12 * h * h);
    for (uniform i64 y = lo; y < hi; y++) {
        uniform i64 north = (y + 1) % n * n, south = (y + n - 1) % n * n;
        IN(double) p = psi + y * n;
        IN(double) pn = psi + north;
        IN(double) ps = psi + south;
        IN(double) z = zeta + y * n;
        IN(double) zn = zeta + north;
        IN(double) zs = zeta + south;
        OUT(double) to = jacobian + y * n;
        to[0] = scale * JACOBIANS(n - 1, 0, 1);
        foreach (x = 1 ... n - 1) to[x] = scale * JACOBIANS(x - 1, x, x + 1);
        to[n - 1] = scale * JACOBIANS(n - 2, n - 1, 0);
    }
}

// Each lane has a fund.
export void drawdown(RANGE, uniform int days, IN(double) values, OUT(double) losses) {
    foreach (i = lo ... hi) {
        double peak = 0, worst = 0;
        for (uniform int t = 0; t < days; t++) {
            double value = values[i * days + t];
            peak = max(peak, value);
            worst = max(worst, (peak - value) / peak);
        }
        losses[i] = worst;
    }
}

struct Cell {
    double x, y, z, mass, side;
    i64 next;
};

// A gang of stars walks the tree together. A star that takes a cell whole rests until the walk has left that cell.
export void barneshut(RANGE, uniform int count, uniform double theta, uniform double softening, IN(Cell) tree, IN(double) stars, OUT(double) accelerations) {
    foreach (s = lo ... hi) {
        double x = stars[3 * s], y = stars[3 * s + 1], z = stars[3 * s + 2], ax = 0, ay = 0, az = 0;
        int resume = 0;
        for (uniform int i = 0; i < count;) {
            IN(Cell) c = tree + i;
            uniform int next = c->next;
            double dx = c->x - x, dy = c->y - y, dz = c->z - z;
            double square = dx * dx + dy * dy + dz * dz;
            bool awake = resume <= i, near = c->side * c->side >= theta * theta * square;
            if (and(awake, !near)) {
                square += softening * softening;
                double pull = c->mass / (square * sqrt(square));
                ax += pull * dx, ay += pull * dy, az += pull * dz, resume = next;
            }
            i = any(and(awake, near)) ? i + 1 : next;
        }
        accelerations[3 * s] = ax, accelerations[3 * s + 1] = ay, accelerations[3 * s + 2] = az;
    }
}

// A gang's pixels are neighbours, so their bins lie within two vectors, from which shuffles take them.
export void backproject(RANGE, uniform int n, uniform int angles, uniform int bins, IN(float) cosines, IN(float) sines, IN(float) sinogram, OUT(float) slice) {
    for (uniform int y = lo; y < hi; y++)
        for (uniform int first = 0; first < n; first += programCount) {
            float x = min(first + programIndex, n - 1) - n / 2, sum = 0;
            for (uniform int a = 0; a < angles; a++) {
                float t = x * cosines[a] + ((y - n / 2) * sines[a] + bins / 2);
                int bin = (int)t;
                uniform int least = min(extract(bin, 0), extract(bin, programCount - 1));
                IN(float) window = sinogram + a * bins + least;
                float lower = window[programIndex], upper = (window + programCount)[programIndex];
                float left = shuffle(lower, upper, bin - least), right = shuffle(lower, upper, bin - least + 1);
                sum += left + (t - bin) * (right - left);
            }
            if (first + programIndex < n) (slice + (uniform i64)y * n + first)[programIndex] = sum * (PI / angles);
        }
}
