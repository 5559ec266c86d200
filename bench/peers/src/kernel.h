// What the C and ISPC kernels in fields/ share. Each takes a block [lo, hi) of the range's last axis,
// and then the parameters of the Go kernel of the same name.
#ifdef ISPC
#define RANGE uniform int lo, uniform int hi
#define IN(type) const uniform type *uniform
#define OUT(type) uniform type *uniform
typedef int8 i8;
typedef int16 i16;
typedef int64 i64;
typedef unsigned int8 u8;
typedef unsigned int16 u16;
typedef unsigned int32 u32;
typedef unsigned int64 u64;
#else
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define RANGE int lo, int hi
#define IN(type) const type *restrict
#define OUT(type) type *restrict
typedef int8_t i8;
typedef int16_t i16;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef struct Point Point;
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// glibc offers its vector functions (4 ULP) only under -ffast-math, unless they are declared so.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) float expf(float), logf(float), tanhf(float);
__attribute__((simd("notinbranch"))) double exp(double), log(double);
#endif
#endif

struct Point {
    float x, y, z;
};
