// Runs kernels.cu through the driver API and NVRTC, on device number BENCH_DEVICE. The variants are
// block shapes. Both libraries are loaded by name, so that this builds without the toolkit.
#include "bench.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MULTIPROCESSOR_COUNT = 16, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76, NON_BLOCKING = 1, DEVICEMAP = 2 };

static void *driver, *compiler, *module, *kernel, *stream, *pinned;
static size_t in[4], out, spare; // device addresses
static unsigned units, grid[2], block[2];

static void *find(void *library, const char *name) {
    void *f = dlsym(library, name);
    if (!f) die(name, "missing from the library");
    return f;
}

static void check(int code, const char *call) {
    char text[32];
    if (code) sprintf(text, "CUDA error %d", code), die(call, text);
}

// CALL looks a function up once. It has no prototype, so sizes must be given as size_t.
#define CALL(library, name, ...) ({ static int (*f)(); if (!f) f = find(library, #name); f(__VA_ARGS__); })
#define CU(name, ...) check(CALL(driver, name, __VA_ARGS__), #name)
#define NVRTC(name, ...) check(CALL(compiler, name, __VA_ARGS__), #name)

static void *load(const char *variable, const char *const *names) {
    const char *chosen = getenv(variable);
    void *library = chosen && *chosen ? dlopen(chosen, RTLD_NOW) : NULL;
    for (; !library && *names; names++) library = dlopen(*names, RTLD_NOW);
    if (!library) die(variable, dlerror());
    return library;
}

static void *compile(const char *path, int capability) {
    char architecture[64];
    sprintf(architecture, "--gpu-architecture=sm_%d", capability);
    const char *options[] = {architecture, "--std=c++17", "--prec-div=false", "--prec-sqrt=false"}; // within 2 ULP
    void *program;
    size_t size;
    NVRTC(nvrtcCreateProgram, &program, read_text(path), path, 0, NULL, NULL);
    if (CALL(compiler, nvrtcCompileProgram, program, 4, options)) {
        NVRTC(nvrtcGetProgramLogSize, program, &size);
        char *log = allocate(size).p;
        NVRTC(nvrtcGetProgramLog, program, log);
        die(path, log);
    }
    NVRTC(nvrtcGetCUBINSize, program, &size);
    void *image = allocate(size).p;
    NVRTC(nvrtcGetCUBIN, program, image);
    return image;
}

static void init(char *path) {
    driver = load("VOLLEY_CUDA_LIBRARY", (const char *[]){"libcuda.so.1", NULL});
    compiler = load("VOLLEY_NVRTC_LIBRARY", (const char *[]){"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so", "/usr/local/cuda/lib64/libnvrtc.so", NULL});
    int device, major, minor;
    void *context;
    CU(cuInit, 0);
    CU(cuDeviceGet, &device, getenv("BENCH_DEVICE") ? atoi(getenv("BENCH_DEVICE")) : 0);
    CU(cuDeviceGetAttribute, &units, MULTIPROCESSOR_COUNT, device);
    CU(cuDeviceGetAttribute, &major, CAPABILITY_MAJOR, device);
    CU(cuDeviceGetAttribute, &minor, CAPABILITY_MINOR, device);
    CU(cuDevicePrimaryCtxRetain, &context, device);
    CU(cuCtxPushCurrent_v2, context);
    CU(cuStreamCreate, &stream, NON_BLOCKING);
    CU(cuModuleLoadData, &module, compile(path, 10 * major + minor));
}

static void open_job(Job *j) {
    if (j->w->shape == REDUCE) j->out.bytes = j->w->sums * sizeof(double); // the device adds up the blocks
    size_t largest = j->out.bytes + 4;
    for (int k = 0; k < j->inputs; k++) largest = j->in[k].bytes > largest ? j->in[k].bytes : largest;
    CU(cuMemHostAlloc, &pinned, largest, DEVICEMAP);
    for (int k = 0; k < j->inputs; k++) {
        CU(cuMemAlloc_v2, &in[k], j->in[k].bytes);
        CU(cuMemcpyHtoDAsync_v2, in[k], memcpy(pinned, j->in[k].p, j->in[k].bytes), j->in[k].bytes, stream);
        CU(cuStreamSynchronize, stream);
    }
    CU(cuMemAlloc_v2, &out, j->out.bytes + 4);
    CU(cuMemAlloc_v2, &spare, j->w->steps ? j->out.bytes : 4);
}

static void read_output(Job *j) {
    CU(cuMemcpyDtoHAsync_v2, pinned, out, j->out.bytes, stream);
    CU(cuStreamSynchronize, stream);
    memcpy(j->out.p, pinned, j->out.bytes);
}

static void close_job(Job *j) {
    if (j->out.bytes) read_output(j);
    for (int k = 0; k < j->inputs; k++) CU(cuMemFree_v2, in[k]);
    CU(cuMemFree_v2, out);
    CU(cuMemFree_v2, spare);
    CU(cuMemFreeHost, pinned);
}

static const char *choose(Job *j, int v) {
    static const unsigned blocks[][5][2] = {
        [ITEMS] = {{64, 1}, {128, 1}, {256, 1}, {1024, 1}}, [GRID] = {{32, 8}, {16, 16}, {64, 4}, {32, 4}},
        [TILES] = {{32, 32}, {16, 16}}, [REDUCE] = {{256, 1}, {1024, 1}}, [EMPTY] = {{32, 1}},
    };
    static char label[32];
    const Workload *w = j->w;
    if (!blocks[w->shape][v][0]) return NULL;
    memcpy(block, blocks[w->shape][v], sizeof block);
    grid[0] = w->shape == EMPTY ? 1 : (j->n + block[0] - 1) / block[0];
    grid[1] = w->shape == GRID || w->shape == TILES ? j->n / block[1] : 1;
    unsigned resident = units * 2048 / block[0];
    if (w->shape == REDUCE && grid[0] > resident) grid[0] = resident;

    sprintf(label, w->shape == TILES ? "k_%s%u" : "k_%s", w->name, block[0]);
    CU(cuModuleGetFunction, &kernel, module, label);
    CU(cuMemsetD8Async, out, 0, j->out.bytes + 4, stream);
    CU(cuStreamSynchronize, stream);
    sprintf(label, "block %ux%u", block[0], block[1]);
    return label;
}

// A kernel takes n, its inputs and its output.
static void run(Job *j) {
    void *parameters[6] = {&j->n};
    for (int k = 0; k <= j->inputs; k++) parameters[1 + k] = k < j->inputs ? &in[k] : &out;
    if (j->w->shape == REDUCE) CU(cuMemsetD8Async, out, 0, j->out.bytes, stream);
    for (int left = j->w->steps ? j->w->steps : 1; left > 0; left--) {
        if (j->w->steps) parameters[2] = left % 2 ? &out : &spare;
        CU(cuLaunchKernel, kernel, grid[0], grid[1], 1, block[0], block[1], 1, 0, stream, parameters, NULL);
        parameters[1] = parameters[2];
    }
    if (j->w->shape == REDUCE) read_output(j);
    else CU(cuStreamSynchronize, stream);
}

const Backend cuda = {init, open_job, choose, run, close_job};
