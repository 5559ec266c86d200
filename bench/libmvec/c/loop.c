// Times one function of glibc's libmvec, FUNCTION, on VECTOR_BYTES of COUNT numbers of type REAL at a time.
// It reads the inputs from stdin, and writes the outputs and then the least seconds, as a double, to stdout.
#include <math.h>
#include <stdio.h>
#include <time.h>

typedef REAL vector __attribute__((vector_size(VECTOR_BYTES)));
vector FUNCTION(vector);

enum { VECTORS = COUNT * sizeof(REAL) / sizeof(vector) };
static _Alignas(4096) vector in[VECTORS], out[VECTORS];

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(void) {
    if (fread(in, sizeof in, 1, stdin) != 1) return 1;
    double least = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
        double start = now();
        for (int i = 0; i < VECTORS; i++) out[i] = FUNCTION(in[i]);
        least = fmin(least, now() - start);
    }
    return fwrite(out, sizeof out, 1, stdout) != 1 || fwrite(&least, sizeof least, 1, stdout) != 1;
}
