// Atomic updates, of any type and in any way, from compare-and-swap.

// To a race detector, only an atomic may read what atomics write.
#if RACE_CHECKED
#define PEEK32(space, p) ATOMIC32(cmpxchg, CAS)(ATOMIC_POINTER(space, u32, p), 0u, 0u)
#define PEEK64(space, p) CAS64(space, p, (u64)0, (u64)0)
#else
#define PEEK32(space, p) *(volatile space u32 *)(p)
#define PEEK64(space, p) *(volatile space u64 *)(p)
#endif

#if ATOMICS64
#define CAS64(space, p, old, next) ATOMIC64(cmpxchg, CAS)(ATOMIC_POINTER(space, u64, p), old, next)
#define NATIVE_add64(space) return ATOMIC64(add, Add)(ATOMIC_POINTER(space, u64, p), v);
#else // the host refuses a launch that would get here
#define CAS64(space, p, old, next) old
#define NATIVE_add64(space)
#endif
#define NATIVE_add32(space) return ATOMIC32(add, Add)(ATOMIC_POINTER(space, u32, p), v);
#define NATIVE_and32(space) return ATOMIC32(and, And)(ATOMIC_POINTER(space, u32, p), v);
#define NATIVE_or32(space) return ATOMIC32(or, Or)(ATOMIC_POINTER(space, u32, p), v);
#define NATIVE_xor32(space) return ATOMIC32(xor, Xor)(ATOMIC_POINTER(space, u32, p), v);
#define NATIVE_minu32(space) return ATOMIC32(min, Min)(ATOMIC_POINTER(space, u32, p), v);
#define NATIVE_maxu32(space) return ATOMIC32(max, Max)(ATOMIC_POINTER(space, u32, p), v);
#define NATIVE_min32(space) return ATOMIC32(min, Min)(ATOMIC_POINTER(space, i32, p), (i32)v);
#define NATIVE_max32(space) return ATOMIC32(max, Max)(ATOMIC_POINTER(space, i32, p), (i32)v);
#define NATIVE_sum(space) ADD_FLOAT(v)
#define NATIVE_product(space) ADD_FLOAT(v * w)
#define NATIVE_none(space)

// peek reads an element's bits, and swap replaces them if they are still old.
// A narrow element is a part of the aligned u32 that holds it.
#define NARROW(in, space, T)                                                                     \
    FUNCTION T peek_##in##_##T(space T *p) {                                                     \
        u32 offset = (u64)p & 3;                                                                 \
        return PEEK32(space, (space u8 *)p - offset) >> 8 * offset;                              \
    }                                                                                            \
    FUNCTION bool swap_##in##_##T(space T *p, T old, T next) {                                   \
        u32 offset = (u64)p & 3, shift = 8 * offset;                                             \
        space u32 *whole = (space u32 *)((space u8 *)p - offset);                                \
        u32 rest = PEEK32(space, whole) & ~((u32)(T)-1 << shift);                                \
        return swap_##in##_u32(whole, rest | (u32)old << shift, rest | (u32)next << shift);      \
    }
#define SWAPS(in, space)                                                                         \
    FUNCTION u32 peek_##in##_u32(space u32 *p) { return PEEK32(space, p); }                      \
    FUNCTION u64 peek_##in##_u64(space u64 *p) { return PEEK64(space, p); }                      \
    FUNCTION bool swap_##in##_u32(space u32 *p, u32 old, u32 next) {                             \
        return ATOMIC32(cmpxchg, CAS)(ATOMIC_POINTER(space, u32, p), old, next) == old;          \
    }                                                                                            \
    FUNCTION bool swap_##in##_u64(space u64 *p, u64 old, u64 next) { return CAS64(space, p, old, next) == old; } \
    NARROW(in, space, u8)                                                                        \
    NARROW(in, space, u16)
SWAPS(global, GLOBAL)
SWAPS(local, LOCAL)

// UPDATE defines functions that replace element i, called e, with next, and return e.
// B is the unsigned integer of T's size. The shortcut may do so in one instruction.
#define UPDATE(name, T, B, next, shortcut)                                                       \
    PLAIN(global, GLOBAL, name, T, next)                                                         \
    PLAIN(local, LOCAL, name, T, next)                                                           \
    PLAIN(private, PRIVATE, name, T, next)                                                       \
    ATOMIC(global, GLOBAL, name, T, B, next, shortcut)                                           \
    ATOMIC(local, LOCAL, name, T, B, next, shortcut)
#define PLAIN(in, space, name, T, next)                                                          \
    FUNCTION T plain_##in##_##name(space T *p, u64 i, T v, T w) {                                \
        T e = p[i];                                                                              \
        p[i] = next;                                                                             \
        return e;                                                                                \
    }
#define ATOMIC(in, space, name, T, B, next, shortcut)                                            \
    FUNCTION T atomic_##in##_##name(space T *p, u64 i, T v, T w) {                               \
        p += i;                                                                                  \
        shortcut(space) for (;;) {                                                               \
            B old = peek_##in##_##B((space B *)p);                                               \
            T e = to_##T(old);                                                                   \
            B bits = bits_##T(next);                                                             \
            if (bits == old || swap_##in##_##B((space B *)p, old, bits)) return e;               \
        }                                                                                        \
    }
