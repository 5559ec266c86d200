#include "../kernel.h"

// Neighbouring windows share the least of each column. The row of those has a white margin.
void erode(RANGE, long width, long height, long radius, IN(u8) src, OUT(u8) dst) {
    u8 margined[width + 2 * radius], *columns = margined + radius;
    memset(margined, 255, sizeof margined);
    for (long y = lo; y < hi; y++) {
        const u8 *middle = src + y * width;
        u8 *row = dst + y * width;
        memcpy(columns, middle, width);
        for (long k = 1; k <= radius; k++) {
            const u8 *above = src + MAX(y - k, 0) * width, *below = src + MIN(y + k, height - 1) * width;
#pragma omp simd
            for (long x = 0; x < width; x++) {
                u8 outer = MIN(above[x], below[x]);
                columns[x] = MIN(columns[x], outer);
            }
        }
        memcpy(row, columns, width);
        for (long k = 1; k <= radius; k++)
#pragma omp simd
            for (long x = 0; x < width; x++) {
                u8 outer = MIN(columns[x - k], columns[x + k]);
                row[x] = MIN(row[x], outer);
            }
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

enum { SHORTEST_CHUNK = 128, LONGEST_CHUNK = 2048 };

static inline long chunk_length(const u64 *table, const u8 *data, long limit) {
    u64 hash = 0;
#pragma GCC unroll 8
    for (long i = SHORTEST_CHUNK; i < limit; i++) {
        hash = 2 * hash + table[data[i]];
        if (hash < 1ull << 55) return i + 1;
    }
    return limit;
}

void gear(RANGE, long size, IN(u64) table, IN(u8) data, OUT(int) ends, OUT(int) counts) {
    for (long i = lo; i < hi; i++) {
        int *list = ends + i * (size / SHORTEST_CHUNK + 1), count = 0;
        for (long at = 0; at < size; list[count++] = at) at += chunk_length(table, data + i * size + at, MIN(size - at, LONGEST_CHUNK));
        counts[i] = count;
    }
}

static inline u32 big32(const u8 *at) { return (u32)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3]; }
static inline u16 big16(const u8 *at) { return at[0] << 8 | at[1]; }

typedef struct {
    u32 source, destination, source_port, destination_port, protocol;
} Flow;

// The tag and the protocol, which are hard to predict, take no branch.
static inline Flow parse_frame(const u8 *frame, const u8 *end) {
    if (end - frame < 38) return (Flow){0};
    const u8 *packet = frame + 14 + 4 * (big16(frame + 12) == 0x8100);
    int header = (packet[0] & 15) * 4;
    if (big16(packet - 2) != 0x0800 || (u8)(packet[0] - 0x45) > 10 || end - packet < header + 4) return (Flow){0};
    u32 protocol = packet[9], has_ports = ((big16(packet + 6) & 0x1FFF) == 0) & ((protocol == 6) | (protocol == 17));
    u32 ports = big32(packet + header) & -has_ports;
    return (Flow){big32(packet + 12), big32(packet + 16), ports >> 16, ports & 0xFFFF, protocol};
}

void packets(RANGE, IN(int) offsets, IN(u8) capture, OUT(Flow) flows) {
    for (long i = lo; i < hi; i++) flows[i] = parse_frame(capture + offsets[i], capture + offsets[i + 1]);
}

// Adding the float just below a half, and truncating, rounds halves away from zero.
static inline u32 to_signed(float v, int width) {
    float greatest = (1 << (width - 1)) - 1, scaled = v * greatest, size = fabsf(scaled);
    return (int)copysignf(MIN(size, greatest) + 0.49999997f, v) & ((1 << width) - 1);
}

void snorm(RANGE, IN(float) tangents, OUT(u32) packed) {
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        const float *t = tangents + 4 * i;
        packed[i] = to_signed(t[0], 10) | to_signed(t[1], 10) << 10 | to_signed(t[2], 10) << 20 | to_signed(t[3], 2) << 30;
    }
}

// The flow into cell i from cell j.
static inline double inflow(const double *k, const double *head, long i, long j) { return 2 * k[i] * k[j] / (k[i] + k[j]) * (head[j] - head[i]); }

// Each face is computed once. A row's north faces are the next row's south faces. At the border, a cell is its own neighbour.
void darcy(RANGE, long n, double dt, IN(double) conductivity, IN(double) recharge, IN(double) head, OUT(double) next) {
    double west[n + 1], south[n];
    west[0] = west[n] = 0;
#pragma omp simd
    for (long x = 0; x < n; x++) south[x] = inflow(conductivity, head, MAX(lo - 1, 0) * n + x, lo * n + x);
    for (long y = lo; y < hi; y++) {
        long start = y * n, up = y < n - 1 ? n : 0;
#pragma omp simd
        for (long x = 1; x < n; x++) west[x] = inflow(conductivity, head, start + x - 1, start + x);
#pragma omp simd
        for (long x = 0; x < n; x++) {
            double north = inflow(conductivity, head, start + x, start + x + up);
            next[start + x] = head[start + x] + dt * (recharge[start + x] + west[x + 1] - west[x] + north - south[x]), south[x] = north;
        }
    }
}

void sharpe(RANGE, long days, double rate, IN(double) values, OUT(double) out) {
    double n = days - 1, riskless = 1 + rate / 252;
    for (long i = lo; i < hi; i++) {
        const double *row = values + i * days;
        double sum = 0, squares = 0, downside = 0;
#pragma omp simd reduction(+ : sum, squares, downside)
        for (long day = 1; day < days; day++) {
            double excess = row[day] / row[day - 1] - riskless, loss = MIN(excess, 0.0);
            sum += excess, squares += excess * excess, downside += loss * loss;
        }
        double mean = sum / n;
        out[2 * i] = mean * sqrt(252 * (n - 1) / (squares - sum * mean)), out[2 * i + 1] = mean * sqrt(252 * n / downside);
    }
}

typedef struct {
    u16 joints[4];
    float weights[4];
} Influences;

// The lanes share a vertex's matrix, and then its columns. A strip's normals are scaled together.
void skinning(RANGE, IN(float) joints, IN(Influences) skin, IN(float) rest, OUT(float) posed) {
    enum { STRIP = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) float blended[STRIP][16], positions[STRIP][4], normals[STRIP][4], scales[STRIP];
        long n = MIN(STRIP, hi - first);
        for (long l = 0; l < n; l++) {
            const Influences *s = skin + first + l;
            const float *a = joints + 16 * s->joints[0], *b = joints + 16 * s->joints[1], *c = joints + 16 * s->joints[2], *d = joints + 16 * s->joints[3];
#pragma omp simd
            for (int k = 0; k < 16; k++) blended[l][k] = s->weights[0] * a[k] + s->weights[1] * b[k] + s->weights[2] * c[k] + s->weights[3] * d[k];
        }
        for (long l = 0; l < n; l++) {
            const float *m = blended[l], *v = rest + 6 * (first + l);
#pragma omp simd
            for (int k = 0; k < 4; k++) {
                positions[l][k] = m[12 + k] + m[k] * v[0] + m[4 + k] * v[1] + m[8 + k] * v[2];
                normals[l][k] = m[k] * v[3] + m[4 + k] * v[4] + m[8 + k] * v[5];
            }
        }
#pragma omp simd
        for (long l = 0; l < n; l++) scales[l] = 1 / sqrtf(normals[l][0] * normals[l][0] + normals[l][1] * normals[l][1] + normals[l][2] * normals[l][2]);
        for (long l = 0; l < n; l++) {
            float *out = posed + 6 * (first + l);
            for (int k = 0; k < 3; k++) out[k] = positions[l][k], out[3 + k] = normals[l][k] * scales[l];
        }
    }
}
