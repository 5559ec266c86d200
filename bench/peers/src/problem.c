// Runs a C or ISPC kernel on arguments that package bench/problem made, on OpenMP threads.
// args: small|large KERNEL FILE COUNT MULTIPLE ARGUMENT...
// COUNT is the size of the range's last axis, which is cut at multiples of MULTIPLE, into a block for each thread.
// An ARGUMENT is
//   TYPE=X            a scalar: int, float32 or float64
//   in=BYTES          a buffer, whose contents come next in FILE
//   out=BYTES         the same; after one run it is written back to its place in FILE
//   sums=N            N doubles, zeroed, for each block; their totals go to the next place in FILE
// Prints the median seconds.
#include "bench.h"
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 10, FLOATS = 6 };

// The calling convention passes floats apart from integers and pointers, and lets a kernel ignore what is left over.
// A float travels in the low half of the register that a double would fill.
typedef void Kernel(int lo, int hi, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,
                    intptr_t, intptr_t, double, double, double, double, double, double);

typedef union {
    float narrow;
    double wide;
} Float;

typedef struct {
    Buffer buffer;
    int written;
} Stored;

static Kernel *kernel;
static int blocks;
static intptr_t words[WORDS];
static Float floats[FLOATS];
static Stored stored[WORDS];
static int stored_count;
static struct {
    int word, count, stride;
    double *totals, *shares;
} sums;

static const char *choose(Job *j, int v) { return find_kernel(v, j->w->name, (void **)&kernel); }

static void run_block(const Job *j, int b) {
    intptr_t w[WORDS];
    const Float *f = floats;
    memcpy(w, words, sizeof w);
    if (sums.count) w[sums.word] = (intptr_t)memset(sums.shares + b * sums.stride, 0, sums.count * sizeof(double));
    int lo = b * j->w->grain, hi = b == blocks - 1 ? j->n : lo + j->w->grain;
    kernel(lo, hi, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
           f[0].wide, f[1].wide, f[2].wide, f[3].wide, f[4].wide, f[5].wide);
}

static void run(Job *j) {
#pragma omp parallel for schedule(static)
    for (int b = 0; b < blocks; b++) run_block(j, b);
    for (int k = 0; k < sums.count; k++) {
        sums.totals[k] = 0;
        for (int b = 0; b < blocks; b++) sums.totals[k] += sums.shares[b * sums.stride + k];
    }
}

static intptr_t store(size_t bytes, int written) {
    stored[stored_count] = (Stored){allocate(bytes), written};
    return (intptr_t)stored[stored_count++].buffer.p;
}

static void parse(char **args) {
    for (int w = 0, f = 0; *args; args++) {
        long n;
        if (w == WORDS || f == FLOATS) die(*args, "too many arguments");
        if (sscanf(*args, "float32=%f", &floats[f].narrow) == 1) f++;
        else if (sscanf(*args, "float64=%lf", &floats[f].wide) == 1) f++;
        else if (sscanf(*args, "int=%ld", &n) == 1) words[w++] = n;
        else if (sscanf(*args, "in=%ld", &n) == 1) words[w++] = store(n, 0);
        else if (sscanf(*args, "out=%ld", &n) == 1) words[w++] = store(n, 1);
        else if (sscanf(*args, "sums=%ld", &n) == 1) {
            sums.word = w++, sums.count = n, sums.stride = (n + 7) / 8 * 8; // whole cache lines
            sums.totals = (double *)store(n * sizeof(double), 1);
            sums.shares = allocate(blocks * sums.stride * sizeof(double)).p;
        } else die(*args, "not an argument");
    }
}

static void load(FILE *file) {
    rewind(file);
    for (Stored *s = stored; s < stored + stored_count; s++)
        if (fread(s->buffer.p, 1, s->buffer.bytes, file) != s->buffer.bytes) die("load", "the file is too short");
}

static void save(FILE *file) {
    long at = 0;
    for (Stored *s = stored; s < stored + stored_count; at += s++->buffer.bytes)
        if (s->written && (fseek(file, at, SEEK_SET) || fwrite(s->buffer.p, 1, s->buffer.bytes, file) != s->buffer.bytes))
            die("save", "cannot write");
}

int solve_problem(const char *peer, char *libraries, char **args) {
    for (int a = 0; a < 5; a++)
        if (!args[a]) die("usage", "start this through go run ./bench");
    int count = atoi(args[3]), multiple = atoi(args[4]), threads = omp_get_max_threads();
    Workload w = {args[1], ITEMS, .grain = ((count - 1) / threads / multiple + 1) * multiple};
    Job j = {&w, count};
    blocks = (count - 1) / w.grain + 1;
    parse(args + 5);
    FILE *file = fopen(args[2], "r+");
    if (!file) die(args[2], "cannot open");

    native.init(libraries);
    load(file);
    double seconds = time_fastest_variant(peer, &(Backend){.choose = choose, .run = run}, &j, !strcmp(args[0], "large"));
    load(file); // a kernel may have changed its inputs
    run(&j);
    save(file);
    if (fclose(file)) die(args[2], "cannot write");
    printf("%.4g\n", seconds);
    return 0;
}
