// The entries that run a kernel's own work-groups. If it reduces, they store each item's total.
#if SERIAL

// run_items gives each work-item a whole group.
ENTRY run_items(ENTRY_PARAMETERS) {
    OPEN_ARGUMENTS
    LOCAL_VARIABLE any_u64 memory[LOCAL_BYTES / 8] __attribute__((aligned(64)));
    u64 i = GROUP_NUMBER(0), j = GROUP_NUMBER(1), k = GROUP_NUMBER(2);
    u32 rank = GROUP_RANK(i * GROUP_X, j * GROUP_Y, k * GROUP_Z);
    total t;
    if (FAST && INSIDE(0, i) && INSIDE(1, j) && INSIDE(2, k)) {
        EVALUATE(fast, (LOCAL u8 *)memory, i, j, k, rank, a->shared, false)
    } else {
        EVALUATE(general, (LOCAL u8 *)memory, i, j, k, rank, a->shared, false)
    }
}

#else

#define OPEN_GROUP                                                                               \
    OPEN_ARGUMENTS                                                                               \
    LOCAL_VARIABLE any_u64 memory[LOCAL_BYTES / 8] __attribute__((aligned(16)));                    \
    u32 place = IN_GROUP(0) + GROUP_X * (IN_GROUP(1) + GROUP_Y * IN_GROUP(2));                   \
    u64 i = GROUP_NUMBER(0), j = GROUP_NUMBER(1), k = GROUP_NUMBER(2);                           \
    for (u32 round = 0; round < LOCAL_BYTES / 8; round += GROUP_X * GROUP_Y * GROUP_Z)           \
        if (round + place < LOCAL_BYTES / 8) memory[round + place] = 0;                          \
    BARRIER;
#define RUN(function, shared)                                                                    \
    {                                                                                            \
        total t;                                                                                 \
        u32 rank = GROUP_RANK(i * GROUP_X + IN_GROUP(0), j * GROUP_Y + IN_GROUP(1), k * GROUP_Z + IN_GROUP(2)); \
        EVALUATE(function, (LOCAL u8 *)memory, i, j, k, rank, shared, false)                     \
        store_total(TO(rank), &t);                                                               \
    }

// run_interior runs a chunk that is all interior, and in which no item shares an element.
SHAPED_ENTRY(GROUP_X, GROUP_Y, GROUP_Z) run_interior(ENTRY_PARAMETERS) {
    OPEN_GROUP
    RUN(fast, 0)
}

// run_items runs any chunk.
SHAPED_ENTRY(GROUP_X, GROUP_Y, GROUP_Z) run_items(ENTRY_PARAMETERS) {
    OPEN_GROUP
    if (FAST && INSIDE(0, i) && INSIDE(1, j) && INSIDE(2, k)) RUN(fast, a->shared)
    else RUN(general, a->shared)
}

#endif
