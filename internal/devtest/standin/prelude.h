// What CUDA C++ takes for granted, for a host compiler. It includes no header, to build quickly.
struct Index { unsigned x, y, z; };
struct Item { Index thread, block, shape, grid; void (*barrier)(); };
#ifndef STANDIN_LIBRARY
static thread_local Item *standin_item;
#define threadIdx (standin_item->thread)
#define blockIdx (standin_item->block)
#define blockDim (standin_item->shape)
#define gridDim (standin_item->grid)
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDA_ARCH__ 800
#define __global__ STANDIN_ENTRY
#define __device__
#define __constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))
#define __shared__ static thread_local // a thread of the host runs one block at a time
typedef unsigned long size_t;
struct alignas(16) float4 { float x, y, z, w; };
struct alignas(16) double2 { double x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };

static void __syncthreads() {
    Item *self = standin_item;
    self->barrier();
    standin_item = self;
}
static void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
static void __threadfence_block() {}

// Every item of the block must call it together.
template <class T> static T __shfl_down_sync(unsigned, T value, unsigned by) {
    __shared__ T lanes[1024];
    unsigned i = threadIdx.x;
    lanes[i] = value;
    __syncthreads();
    if (i % 32 + by < 32) value = lanes[i + by];
    __syncthreads();
    return value;
}

#define ATOMIC(name, T, next)                                                                              \
    static inline T name(T *p, T v) {                                                                      \
        T old, updated;                                                                                    \
        __atomic_load(p, &old, __ATOMIC_RELAXED);                                                          \
        do updated = next;                                                                                 \
        while (!__atomic_compare_exchange(p, &old, &updated, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));  \
        return old;                                                                                        \
    }
#define INTEGER_ATOMICS(T)                                                                                 \
    ATOMIC(atomicAdd, T, old + v) ATOMIC(atomicExch, T, v) ATOMIC(atomicMin, T, v < old ? v : old)         \
    ATOMIC(atomicMax, T, v > old ? v : old) ATOMIC(atomicAnd, T, old & v) ATOMIC(atomicOr, T, old | v)     \
    ATOMIC(atomicXor, T, old ^ v)                                                                          \
    static inline T atomicCAS(T *p, T old, T v) { return __sync_val_compare_and_swap(p, old, v); }
INTEGER_ATOMICS(int) INTEGER_ATOMICS(unsigned) INTEGER_ATOMICS(unsigned long long)
ATOMIC(atomicMin, long long, v < old ? v : old) ATOMIC(atomicMax, long long, v > old ? v : old)
ATOMIC(atomicAdd, float, old + v) ATOMIC(atomicAdd, double, old + v)
#undef ATOMIC
#undef INTEGER_ATOMICS

static inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
static inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
static inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
static inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
static inline int __clz(int a) { return a ? __builtin_clz(a) : 32; }
static inline int __clzll(long long a) { return a ? __builtin_clzll(a) : 64; }
static inline int __popc(unsigned a) { return __builtin_popcount(a); }
static inline int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
static inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
static inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
static inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
static inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }
extern "C" {
float fmaf(float, float, float), sqrtf(float), fabsf(float), floorf(float), ceilf(float), truncf(float), rintf(float), expf(float), logf(float);
double fma(double, double, double), sqrt(double), fabs(double), floor(double), ceil(double), trunc(double), rint(double);
}
static inline float rsqrtf(float x) { return 1 / sqrtf(x); }
static inline double rsqrt(double x) { return 1 / sqrt(x); }

// An Entry is what the library finds under a kernel's name. Launches copy parameters by these sizes.
template <class... P> struct StandinEntry {
    static constexpr size_t sizes[] = {sizeof(P)..., 0};
    template <int... I> struct Places {
        static void call(void (*kernel)(P...), void **parameters) { kernel(*(P *)parameters[I]...); }
    };
    template <size_t N> using First = Places<__integer_pack(int(N))...>;
};
template <class... P> static const size_t *standin_enter(void (*kernel)(P...), Item *item, void **parameters) {
    standin_item = item;
    if (item) StandinEntry<P...>::template First<sizeof...(P)>::call(kernel, parameters);
    return StandinEntry<P...>::sizes;
}
#endif
