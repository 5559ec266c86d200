// The workloads in CUDA, written for a GPU. A reduction is a grid-stride loop over wide loads, then
// shuffles, and one atomic addition for each block.
#define KERNEL extern "C" __global__ void
#define IN(type) const type *__restrict__
#define OUT(type) type *__restrict__
#define X int(blockIdx.x * blockDim.x + threadIdx.x)
#define Y int(blockIdx.y * blockDim.y + threadIdx.y)
#define EACH(i, count) for (int i = X; i < (count); i += gridDim.x * blockDim.x)

template <class T> __device__ T warp_sum(T v) {
    for (int by = 16; by; by /= 2) v += __shfl_down_sync(~0u, v, by);
    return v;
}

template <class T> __device__ void add_block(T v, double *total) {
    __shared__ T warps[32];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = v;
    __syncthreads();
    v = warp_sum(threadIdx.x < blockDim.x / 32 ? warps[threadIdx.x] : T(0));
    if (threadIdx.x == 0) atomicAdd(total, double(v));
    __syncthreads();
}

KERNEL k_launch(int n, OUT(int) out) {}

KERNEL k_vadd(int n, IN(float) a, IN(float) b, OUT(float) c) {
    int i = X;
    if (i < n) c[i] = a[i] + b[i];
}

KERNEL k_dot(int n, IN(float4) a, IN(float4) b, double *out) {
    float s = 0;
    EACH(i, n / 4) {
        float4 p = a[i], q = b[i];
        s += p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w;
    }
    add_block(s, out);
}

__device__ int inside(unsigned a, unsigned b) {
    float x = (a >> 8) * 0x1p-24f, y = (b >> 8) * 0x1p-24f;
    return x * x + y * y < 1;
}

KERNEL k_montecarlo(int n, double *out) {
    int hits = 0;
    EACH(i, n) {
        unsigned c0 = i, c1 = 0, c2 = 0, c3 = 0, k0 = 1, k1 = 2;
#pragma unroll
        for (int r = 0; r < 10; r++, k0 += 0x9E3779B9u, k1 += 0xBB67AE85u) {
            unsigned long long p = c0 * 0xD2511F53ull, q = c2 * 0xCD9E8D57ull;
            c0 = unsigned(q >> 32) ^ c1 ^ k0, c1 = unsigned(q);
            c2 = unsigned(p >> 32) ^ c3 ^ k1, c3 = unsigned(p);
        }
        hits += inside(c0, c1) + inside(c2, c3);
    }
    add_block(hits, out);
}

KERNEL k_linreg(int n, IN(double2) xs, IN(double2) ys, double *out) {
    double sx = 0, sy = 0, sxx = 0, sxy = 0, syy = 0;
    EACH(i, n / 2) {
        double2 x = xs[i], y = ys[i];
        sx += x.x + x.y, sy += y.x + y.y;
        sxx += x.x * x.x + x.y * x.y, sxy += x.x * y.x + x.y * y.y, syy += y.x * y.x + y.y * y.y;
    }
    add_block(sx, out), add_block(sy, out + 1), add_block(sxx, out + 2), add_block(sxy, out + 3), add_block(syy, out + 4);
}

__device__ float cnd(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float p = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float w = 0.39894228f * expf(-0.5f * d * d) * p;
    return d > 0 ? 1 - w : w;
}

KERNEL k_blackscholes(int n, IN(float) S, IN(float) K, IN(float) T, OUT(float) out) {
    int i = X;
    if (i >= n) return;
    float vt = 0.3f * sqrtf(T[i]), d = (logf(S[i] / K[i]) + 0.065f * T[i]) / vt;
    float c1 = cnd(d), c2 = cnd(d - vt), ke = K[i] * expf(-0.02f * T[i]);
    out[i] = S[i] * c1 - ke * c2;
    out[n + i] = ke * (1 - c2) - S[i] * (1 - c1);
}

KERNEL k_mandelbrot(int n, OUT(int) out) {
    int it = 0;
    float step = 3.0f / n, cx = X * step - 2, cy = Y * step - 1.5f, x = 0, y = 0;
    for (; it < 256 && x * x + y * y <= 4; it++) {
        float t = x * x - y * y + cx;
        y = 2 * x * y + cy, x = t;
    }
    out[Y * n + X] = it;
}

KERNEL k_nbody(int n, IN(float) x, IN(float) y, IN(float) z, IN(float) m, OUT(float) out) {
    int i = X;
    if (i >= n) return;
    float xi = x[i], yi = y[i], zi = z[i], ax = 0, ay = 0, az = 0;
#pragma unroll 8
    for (int j = 0; j < n; j++) {
        float dx = x[j] - xi, dy = y[j] - yi, dz = z[j] - zi;
        float r = rsqrtf(0.01f + dx * dx + dy * dy + dz * dz), s = m[j] * r * r * r;
        ax += dx * s, ay += dy * s, az += dz * s;
    }
    out[i] = ax, out[n + i] = ay, out[2 * n + i] = az;
}

KERNEL k_matmul(int n, IN(float) a, IN(float) b, OUT(float) c) {
    int j = X, i = Y;
    float s = 0;
    for (int k = 0; k < n; k++) s += a[i * n + k] * b[k * n + j];
    c[i * n + j] = s;
}

template <int T> __device__ void matmul_tiled(int n, IN(float) a, IN(float) b, OUT(float) c) {
    __shared__ float ta[T][T], tb[T][T];
    int j = X, i = Y, x = threadIdx.x, y = threadIdx.y;
    float s = 0;
    for (int k0 = 0; k0 < n; k0 += T) {
        ta[y][x] = a[i * n + k0 + x], tb[y][x] = b[(k0 + y) * n + j];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < T; k++) s += ta[y][k] * tb[k][x];
        __syncthreads();
    }
    c[i * n + j] = s;
}
KERNEL k_matmul_tiled16(int n, IN(float) a, IN(float) b, OUT(float) c) { matmul_tiled<16>(n, a, b, c); }
KERNEL k_matmul_tiled32(int n, IN(float) a, IN(float) b, OUT(float) c) { matmul_tiled<32>(n, a, b, c); }

KERNEL k_heat(int n, IN(float) u, OUT(float) v) {
    int x = X, y = Y, i = y * n + x;
    float c = u[i];
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) c += 0.2f * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - 4 * c);
    v[i] = c;
}

#define TAPS(a, b, c, d, e) ((a) + 4 * (b) + 6 * (c) + 4 * (d) + (e))

KERNEL k_blur(int n, IN(unsigned char) in, OUT(unsigned char) out) {
    const int weight[5] = {1, 4, 6, 4, 1};
    int x = X, y = Y, last = n - 1, s = 128;
    if (x >= 2 && x < n - 2) {
#pragma unroll
        for (int d = 0; d < 5; d++) {
            const unsigned char *p = in + min(max(y + d - 2, 0), last) * n + x;
            s += weight[d] * TAPS(p[-2], p[-1], p[0], p[1], p[2]);
        }
    } else {
#pragma unroll
        for (int d = 0; d < 5; d++) {
            const unsigned char *p = in + min(max(y + d - 2, 0), last) * n;
            s += weight[d] * TAPS(p[max(x - 2, 0)], p[max(x - 1, 0)], p[x], p[min(x + 1, last)], p[min(x + 2, last)]);
        }
    }
    out[y * n + x] = s >> 8;
}

// BYTES runs a statement for each byte c of a uint4, in order.
#define BYTES(v, statement)                                                        \
    const unsigned words[4] = {v.x, v.y, v.z, v.w};                                \
    _Pragma("unroll") for (int k = 0; k < 16; k++) {                               \
        unsigned c = words[k / 4] >> k % 4 * 8 & 255;                              \
        statement;                                                                 \
    }

KERNEL k_histogram(int n, IN(uint4) in, double *out) {
    __shared__ unsigned bins[256];
    for (int b = threadIdx.x; b < 256; b += blockDim.x) bins[b] = 0;
    __syncthreads();
    EACH(i, n / 16) {
        uint4 v = in[i];
        BYTES(v, atomicAdd(&bins[c], 1u))
    }
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x) atomicAdd(&out[b], double(bins[b]));
}

KERNEL k_wordcount(int n, IN(uint4) text, double *out) {
    int count = 0;
    EACH(i, n / 16) {
        uint4 v = text[i];
        unsigned before = i ? ((const unsigned char *)text)[16 * i - 1] : ' ';
        BYTES(v, (count += c > ' ' && before <= ' ', before = c))
    }
    add_block(count, out);
}

KERNEL k_spmv(int n, IN(int) row, IN(int) col, IN(float) val, IN(float) x, OUT(float) y) {
    int r = X;
    if (r >= n) return;
    float s = 0;
    for (int k = row[r], end = row[r + 1]; k < end; k++) s += val[k] * x[col[k]];
    y[r] = s;
}
