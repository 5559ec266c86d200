#include "../kernel.h"

#define WIDEST 8192

// Neighbouring windows share the least of each column. The row of those has a white margin.
export void erode(RANGE, uniform int width, uniform int height, uniform int radius, IN(u8) src, OUT(u8) dst) {
    uniform u8 margined[WIDEST];
    OUT(u8) columns = margined + radius;
    foreach (x = 0 ... width + 2 * radius) margined[x] = 255;
    for (uniform int y = lo; y < hi; y++) {
        foreach (x = 0 ... width) {
            u8 darkest = 255;
            for (uniform int row = max(y - radius, (uniform int)0); row < min(y + radius + 1, height); row++) darkest = min(darkest, (src + row * width)[x]);
            columns[x] = darkest;
        }
        foreach (x = 0 ... width) {
            u8 darkest = columns[x];
            for (uniform int k = 1; k <= radius; k++) darkest = min(darkest, min((columns - k)[x], (columns + k)[x]));
            (dst + y * width)[x] = darkest;
        }
    }
}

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

static const uniform int SHORTEST_CHUNK = 128, LONGEST_CHUNK = 2048;

static inline uniform int chunk_length(IN(u64) table, IN(u8) data, uniform int limit) {
    uniform u64 hash = 0;
#pragma unroll 8
    for (uniform i64 i = SHORTEST_CHUNK; i < limit; i++) {
        hash = 2 * hash + table[data[i]];
        if (hash < 1ull << 55) return i + 1;
    }
    return limit;
}

// A lane for each file would gather from the table at every byte, so all is uniform.
export void gear(RANGE, uniform int size, IN(u64) table, IN(u8) data, OUT(int) ends, OUT(int) counts) {
    for (uniform i64 i = lo; i < hi; i++) {
        OUT(int) list = ends + i * (size / SHORTEST_CHUNK + 1);
        uniform int count = 0;
        for (uniform int at = 0; at < size; list[count++] = at) at += chunk_length(table, data + i * size + at, min(size - at, LONGEST_CHUNK));
        counts[i] = count;
    }
}

#define WORD_AT(bytes) *((const uniform u32 *varying)(bytes))

static inline u32 swapped(u32 w) { return w << 24 | (w & 0xFF00) << 8 | (w >> 8 & 0xFF00) | w >> 24; }

// Each lane has a frame. It loads every field as a word, even past the end, and then makes every test.
export void packets(RANGE, IN(int) offsets, IN(u8) capture, OUT(u32) flows) {
    foreach (i = lo ... hi) {
        int frame = offsets[i];
        u32 outer = WORD_AT(capture + (frame + 12));
        int packet = frame + ((outer & 0xFFFF) == 0x0081 ? 18 : 14);
        u32 kind = WORD_AT(capture + (packet - 2)), middle = WORD_AT(capture + (packet + 6));
        u32 protocol = middle >> 24;
        int header = (kind >> 16 & 15) * 4;
        bool valid = and(and((kind & 0xF0FFFF) == 0x400008, header >= 20), packet + header + 4 <= offsets[i + 1]);
        bool has_ports = and(valid, and((middle & 0xFF1F) == 0, or(protocol == 6, protocol == 17)));
        u32 source = swapped(WORD_AT(capture + (packet + 12))), destination = swapped(WORD_AT(capture + (packet + 16)));
        u32 ports = swapped(WORD_AT(capture + (packet + header)));
        ports = has_ports ? ports : 0;
        flows[5 * i] = valid ? source : 0, flows[5 * i + 1] = valid ? destination : 0;
        flows[5 * i + 2] = ports >> 16, flows[5 * i + 3] = ports & 0xFFFF, flows[5 * i + 4] = valid ? protocol : 0;
    }
}

// Adding the float just below a half, and truncating, rounds halves away from zero.
static inline u32 to_signed(float v, uniform int width) {
    uniform float greatest = ((uniform int)1 << (width - 1)) - 1;
    float size = min(abs(v * greatest), greatest) + 0.49999997f;
    return (int)floatbits(intbits(size) | signbits(v)) & (((uniform int)1 << width) - 1);
}

static inline u32 pack_tangent(float x, float y, float z, float w) {
    return to_signed(x, 10) | to_signed(y, 10) << 10 | to_signed(z, 10) << 20 | to_signed(w, 2) << 30;
}

export void snorm(RANGE, uniform float tangents[], OUT(u32) packed) {
    uniform int first = lo;
    for (; first + programCount <= hi; first += programCount) {
        float x, y, z, w;
        aos_to_soa4(tangents + 4 * first, &x, &y, &z, &w);
        (packed + first)[programIndex] = pack_tangent(x, y, z, w);
    }
    foreach (i = first ... hi) packed[i] = pack_tangent(tangents[4 * i], tangents[4 * i + 1], tangents[4 * i + 2], tangents[4 * i + 3]);
}

// The flow into cell i + x from cell j + x.
static inline double inflow(IN(double) k, IN(double) head, uniform int i, uniform int j, int x) {
    double a = (k + i)[x], b = (k + j)[x];
    return 2 * a * b / (a + b) * ((head + j)[x] - (head + i)[x]);
}

// Each face is computed once. A row's north faces are the next row's south faces. At the border, a cell is its own neighbour.
export void darcy(RANGE, uniform int n, uniform double dt, IN(double) conductivity, IN(double) recharge, IN(double) head, OUT(double) next) {
    uniform double west[WIDEST + 1], south[WIDEST];
    west[0] = west[n] = 0;
    foreach (x = 0 ... n) south[x] = inflow(conductivity, head, max(lo - 1, (uniform int)0) * n, lo * n, x);
    for (uniform int y = lo; y < hi; y++) {
        uniform int start = y * n, above = min(y + 1, n - 1) * n;
        foreach (x = 1 ... n) west[x] = inflow(conductivity, head, start - 1, start, x);
        foreach (x = 0 ... n) {
            double north = inflow(conductivity, head, start, above, x);
            (next + start)[x] = (head + start)[x] + dt * ((recharge + start)[x] + west[x + 1] - west[x] + north - south[x]);
            south[x] = north;
        }
    }
}

// The lanes share a fund's days.
export void sharpe(RANGE, uniform int days, uniform double rate, IN(double) values, OUT(double) out) {
    uniform double n = days - 1, riskless = 1 + rate / 252;
    for (uniform i64 i = lo; i < hi; i++) {
        IN(double) row = values + i * days;
        double sums = 0, squares = 0, downside = 0;
        foreach (day = 0 ... days - 1) {
            double excess = (row + 1)[day] / row[day] - riskless;
            double loss = min(excess, 0.0d);
            sums += excess, squares += excess * excess, downside += loss * loss;
        }
        uniform double sum = reduce_add(sums);
        uniform double mean = sum / n;
        out[2 * i] = mean * sqrt(252 * (n - 1) / (reduce_add(squares) - sum * mean));
        out[2 * i + 1] = mean * sqrt(252 * n / reduce_add(downside));
    }
}

struct Influences {
    u16 joints[4];
    float weights[4];
};

static const uniform int STRIP = 64;

// The lanes share a vertex's matrix, and then each has a vertex of a strip.
export void skinning(RANGE, IN(float) joints, IN(Influences) skin, IN(float) rest, OUT(float) posed) {
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform float blended[STRIP * 16];
        uniform int n = min(STRIP, hi - first);
        for (uniform int l = 0; l < n; l++) {
            IN(Influences) s = skin + first + l;
            foreach (k = 0 ... 16) {
                float sum = 0;
#pragma unroll
                for (uniform int j = 0; j < 4; j++) sum += s->weights[j] * (joints + 16 * (uniform int)s->joints[j])[k];
                (blended + 16 * l)[k] = sum;
            }
        }
        IN(float) from = rest + 6 * first;
        OUT(float) out = posed + 6 * first;
        foreach (l = 0 ... n) {
            float v[6], normal[3];
#pragma unroll
            for (uniform int k = 0; k < 6; k++) v[k] = from[6 * l + k];
#pragma unroll
            for (uniform int k = 0; k < 3; k++) {
                float x = blended[16 * l + k], y = blended[16 * l + 4 + k], z = blended[16 * l + 8 + k];
                out[6 * l + k] = blended[16 * l + 12 + k] + x * v[0] + y * v[1] + z * v[2];
                normal[k] = x * v[3] + y * v[4] + z * v[5];
            }
            float scale = rsqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
#pragma unroll
            for (uniform int k = 0; k < 3; k++) out[6 * l + 3 + k] = normal[k] * scale;
        }
    }
}
