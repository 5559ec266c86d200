// Totals in memory, where they have Go's layout.
#if !FAST
#define fast general
#endif

#define CLEAR_FIELD(f, T, offset, identity, Lane) t->f = identity;
#define LOAD_FIELD(f, T, offset, identity, Lane) t->f = *(GLOBAL T *)(p + offset);
#define STORE_FIELD(f, T, offset, identity, Lane) *(GLOBAL T *)(p + offset) = t->f;
FUNCTION void clear_total(total *t) { FIELDS(CLEAR_FIELD) }
FUNCTION void load_total(total *t, GLOBAL u8 *p) { FIELDS(LOAD_FIELD) }
FUNCTION void store_total(GLOBAL u8 *p, const total *t) { FIELDS(STORE_FIELD) }

#define INSIDE(axis, i) ((u32)(i) - a->inside[axis] < a->span[axis])
#define RANK(i, j, k) ((u32)(i) + a->count[0] * ((u32)(j) + a->count[1] * (u32)(k)))

// EVALUATE runs a function for the cell at i, j, k in the chunk, and leaves its total in t.
#define EVALUATE(function, l, i, j, k, rank, shared, copied)                                     \
    clear_total(&t);                                                                             \
    function(PASS, l, a->first[0] + (i), a->first[1] + (j), a->first[2] + (k), rank, shared, copied, &t);
