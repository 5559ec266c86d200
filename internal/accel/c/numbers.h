// The operations of the IR that no C operator does, or does for all operands. Each is
// named after its operation and type.

#define INTEGER(T, S, width)                                                                     \
    FUNCTION T div_##T(T x, T y) { return y == 0 ? 0 : (S)y == -1 ? (T)-x : (T)((S)x / (S)y); }  \
    FUNCTION T rem_##T(T x, T y) { return y == 0 ? x : (S)y == -1 ? 0 : (T)((S)x % (S)y); }      \
    FUNCTION T divu_##T(T x, T y) { return y == 0 ? 0 : x / y; }                                 \
    FUNCTION T remu_##T(T x, T y) { return y == 0 ? x : x % y; }                                 \
    FUNCTION T shl_##T(T x, T y) { return y < width ? (x + 0u) << y : 0; }                       \
    FUNCTION T shru_##T(T x, T y) { return y < width ? x >> y : 0; }                             \
    FUNCTION T shr_##T(T x, T y) { return (S)x >> (y < width ? y : width - 1); }                 \
    FUNCTION T min_##T(T x, T y) { return (S)x < (S)y ? x : y; }                                 \
    FUNCTION T max_##T(T x, T y) { return (S)x > (S)y ? x : y; }                                 \
    FUNCTION T minu_##T(T x, T y) { return x < y ? x : y; }                                      \
    FUNCTION T maxu_##T(T x, T y) { return x > y ? x : y; }                                      \
    FUNCTION T popcount_##T(T x) { return width < 64 ? POPCOUNT32((u32)x) : POPCOUNT64((u64)x); } \
    FUNCTION T bits_##T(T x) { return x; }                                                       \
    FUNCTION T to_##T(T x) { return x; }

INTEGER(u8, i8, 8)
INTEGER(u16, i16, 16)
INTEGER(u32, i32, 32)
INTEGER(u64, i64, 64)

FUNCTION u32 leadingzeros_u32(u32 x) { return LEADING_ZEROS32((i32)x); }
FUNCTION u64 leadingzeros_u64(u64 x) { return LEADING_ZEROS64((i64)x); }

FUNCTION u8 mulhi_u8(u8 x, u8 y) { return (i8)x * (i8)y >> 8; }
FUNCTION u8 mulhiu_u8(u8 x, u8 y) { return x * y >> 8; }
FUNCTION u16 mulhi_u16(u16 x, u16 y) { return (i16)x * (i16)y >> 16; }
FUNCTION u16 mulhiu_u16(u16 x, u16 y) { return (u32)x * y >> 16; }
FUNCTION u32 mulhi_u32(u32 x, u32 y) { return MULHI_I32((i32)x, (i32)y); }
FUNCTION u32 mulhiu_u32(u32 x, u32 y) { return MULHI_U32(x, y); }
FUNCTION u64 mulhi_u64(u64 x, u64 y) { return MULHI_I64((i64)x, (i64)y); }
FUNCTION u64 mulhiu_u64(u64 x, u64 y) { return MULHI_U64(x, y); }

// SATURATE converts an F to a T, whose top bit is worth half. A NaN gives 0.
#define SATURATE(F, T, S, half)                                                                  \
    FUNCTION T floattoint_##T##_##F(F x) {                                                       \
        return x >= (F)half ? (T)(half - 1) : x > -(F)half ? (T)(S)x : x == x ? (T)half : (T)0;  \
    }                                                                                            \
    FUNCTION T floattouint_##T##_##F(F x) { return x >= 2 * (F)half ? (T)-1 : x > 0 ? (T)x : (T)0; }

// In min and max a NaN wins, and -0 is below +0.
#define FLOAT(F, B, BITS, TO, MATH)                                                              \
    FUNCTION B bits_##F(F x) { return BITS(x); }                                                 \
    FUNCTION F to_##F(B x) { return TO(x); }                                                     \
    FUNCTION F min_##F(F x, F y) { return to_##F(bits_##F(x < y ? x : y) | bits_##F(y < x ? y : x)); } \
    FUNCTION F max_##F(F x, F y) { return -min_##F(-x, -y); }                                    \
    FUNCTION F abs_##F(F x) { return MATH(fabs)(x); }                                            \
    FUNCTION F sqrt_##F(F x) { return MATH(sqrt)(x); }                                           \
    FUNCTION F floor_##F(F x) { return MATH(floor)(x); }                                         \
    FUNCTION F ceil_##F(F x) { return MATH(ceil)(x); }                                           \
    FUNCTION F roundtozero_##F(F x) { return MATH(trunc)(x); }                                   \
    FUNCTION F roundtoeven_##F(F x) { return MATH(rint)(x); }                                    \
    FUNCTION F fma_##F(F x, F y, F z) { return MATH(fma)(x, y, z); }                             \
    SATURATE(F, u8, i8, 0x80)                                                                    \
    SATURATE(F, u16, i16, 0x8000)                                                                \
    SATURATE(F, u32, i32, 0x80000000u)                                                           \
    SATURATE(F, u64, i64, 0x8000000000000000u)

FLOAT(f32, u32, BITS_F32, TO_F32, MATH32)
FUNCTION f32 rsqrtapprox_f32(f32 x) { return MATH32(rsqrt)(x); }
#if FLOAT64
#define MATH64(name) name
FLOAT(f64, u64, BITS_F64, TO_F64, MATH64)
#endif
