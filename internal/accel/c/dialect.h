// What differs between OpenCL C and CUDA.
#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__) // an offline compiler may have only the second

#pragma OPENCL FP_CONTRACT OFF
#if FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define ATOMICS64 1
#endif

typedef char i8;
typedef long i64;
typedef ulong u64;

#define GLOBAL __global
#define LOCAL __local
#define PRIVATE __private
#define LOCAL_VARIABLE __local
#define FUNCTION static inline __attribute__((always_inline))
#define COLD_FUNCTION static __attribute__((noinline))
#define ENTRY __kernel void
#define SHAPED_ENTRY(x, y, z) __kernel __attribute__((reqd_work_group_size(x, y, z))) void

#define IN_GROUP(axis) (u64)get_local_id(axis)
#define IN_GRID(axis) (u64)get_global_id(axis)
#define GROUP_NUMBER(axis) (u64)get_group_id(axis)
#define GROUP_WIDTH (u32)get_local_size(0)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
// On a GPU, mem_fence reaches only the work-group.
#ifdef __NV_CL_C_VERSION
#define FENCE __asm__ volatile("membar.gl;" ::: "memory")
#elif __OPENCL_C_VERSION__ == 200 || (__OPENCL_C_VERSION__ > 200 && defined(__opencl_c_atomic_scope_device) && defined(__opencl_c_atomic_order_seq_cst))
#define FENCE atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)
#else
#define FENCE mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#define MATH32(name) name
#define BITS_F32 as_uint
#define BITS_F64 as_ulong
#define TO_F32 as_float
#define TO_F64 as_double
#define MULHI_I32 mul_hi
#define MULHI_U32 mul_hi
#define MULHI_I64 mul_hi
#define MULHI_U64 mul_hi
#define POPCOUNT32 popcount
#define POPCOUNT64 popcount
#define LEADING_ZEROS32 clz
#define LEADING_ZEROS64 clz

#define ATOMIC32(opencl, cuda) atomic_##opencl
#define ATOMIC64(opencl, cuda) atom_##opencl
#define ATOMIC_POINTER(space, T, p) (volatile space T *)(p)
#define ADD_FLOAT(term)

#else

#define ATOMICS64 1

typedef signed char i8;
typedef long long i64;
typedef unsigned long long u64;

#define GLOBAL
#define LOCAL
#define PRIVATE
#define LOCAL_VARIABLE __shared__
#define FUNCTION static __device__ __forceinline__
#define COLD_FUNCTION static __device__ __noinline__
#define ENTRY extern "C" __global__ void
#define SHAPED_ENTRY(x, y, z) extern "C" __global__ void __launch_bounds__(x * y * z)

#define ALONG(axis, v) (axis == 0 ? v.x : axis == 1 ? v.y : v.z)
#define IN_GROUP(axis) (u64)ALONG(axis, threadIdx)
#define IN_GRID(axis) (u64)(ALONG(axis, blockIdx) * ALONG(axis, blockDim) + ALONG(axis, threadIdx))
#define GROUP_NUMBER(axis) (u64)ALONG(axis, blockIdx)
#define GROUP_WIDTH (u32)blockDim.x
#define BARRIER __syncthreads()
#define FENCE __threadfence()

#define MATH32(name) name##f
#define BITS_F32 __float_as_uint
#define BITS_F64 __double_as_longlong
#define TO_F32 __uint_as_float
#define TO_F64 __longlong_as_double
#define MULHI_I32 __mulhi
#define MULHI_U32 __umulhi
#define MULHI_I64 __mul64hi
#define MULHI_U64 __umul64hi
#define POPCOUNT32 __popc
#define POPCOUNT64 __popcll
#define LEADING_ZEROS32 __clz
#define LEADING_ZEROS64 __clzll

#define ATOMIC32(opencl, cuda) atomic##cuda
#define ATOMIC64(opencl, cuda) atomic##cuda
#define ATOMIC_POINTER(space, T, p) (T *)(p)
// atomicAdd flushes subnormals, which beside a term this large could not show.
#define ADD_FLOAT(term) if (term > 1e-30f || term < -1e-30f) return atomicAdd(p, term);

#endif

#if defined(__clang__) || defined(__CUDACC_RTC__) || defined(__CUDACC__)
#define RARELY(cond) __builtin_expect(!!(cond), 0)
#else
#define RARELY(cond) (cond)
#endif

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef short i16;
typedef int i32;
typedef float f32;
#if FLOAT64
typedef double f64;
#endif

// These may lie over any other type.
#ifdef __clang__
#define MAY_ALIAS __attribute__((may_alias))
#else
#define MAY_ALIAS
#endif
typedef u8 any_u8;
typedef u16 MAY_ALIAS any_u16;
typedef u32 MAY_ALIAS any_u32;
typedef u64 MAY_ALIAS any_u64;
