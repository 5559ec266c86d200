// The entries that run a kernel's own work-groups. If it reduces, they store each item's total.
#define OPEN_GROUP                                                                               \
    OPEN_ARGUMENTS                                                                               \
    LOCAL_VARIABLE word memory[LOCAL_BYTES / 8] __attribute__((aligned(16)));                    \
    u32 place = IN_GROUP(0) + GROUP_X * (IN_GROUP(1) + GROUP_Y * IN_GROUP(2));
#define CLEAR_LOCAL                                                                              \
    for (u32 round = 0; round < LOCAL_BYTES / 8; round += GROUP_X * GROUP_Y * GROUP_Z)           \
        if (round + place < LOCAL_BYTES / 8) memory[round + place] = 0;                          \
    BARRIER;
#define RUN(function, i, j, k, shared)                                                           \
    {                                                                                            \
        total t;                                                                                 \
        u32 row = (j) * GROUP_Y + IN_GROUP(1) + a->count[1] * GROUP_Y * ((k) * GROUP_Z + IN_GROUP(2)); \
        u32 rank = (i) * GROUP_X + IN_GROUP(0) + a->count[0] * GROUP_X * row;                    \
        EVALUATE(function, (LOCAL u8 *)memory, i, j, k, rank, shared, false)                     \
        store_total(TO(rank), &t);                                                               \
    }

// run_interior runs the groups of the interior, in which no item shares an element.
SHAPED_ENTRY(GROUP_X, GROUP_Y, GROUP_Z) run_interior(ENTRY_PARAMETERS) {
    OPEN_GROUP
    CLEAR_LOCAL
    RUN(fast, a->inside[0] + GROUP_NUMBER(0), a->inside[1] + GROUP_NUMBER(1), a->inside[2] + GROUP_NUMBER(2), 0)
}

// run_items runs the groups of the chunk. A CPU's compiler does far better with one
// function to an entry, so there it leaves the interior to run_interior.
SHAPED_ENTRY(GROUP_X, GROUP_Y, GROUP_Z) run_items(ENTRY_PARAMETERS) {
    OPEN_GROUP
    u64 i = GROUP_NUMBER(0), j = GROUP_NUMBER(1), k = GROUP_NUMBER(2);
    bool inside = INSIDE(0, i) && INSIDE(1, j) && INSIDE(2, k);
#if SERIAL
    if (inside) return;
#endif
    CLEAR_LOCAL
#if FAST && !SERIAL
    if (inside) RUN(fast, i, j, k, a->shared)
    else
#endif
    RUN(general, i, j, k, a->shared)
}
