// Stands in for libcuda, in tests. NVIDIA's header checks its signatures and supplies the constants.
// It is stricter than the driver: it refuses pageable memory in copies and events that spin, and
// aborts if a context is released with anything left in it. Each stream is a thread.
//
// STANDIN_DEVICES, STANDIN_MEMORY, STANDIN_MODE and STANDIN_CAPABILITY describe the devices.
#include <cuda.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#define STANDIN_LIBRARY
#include "prelude.h"

using Lock = std::unique_lock<std::mutex>;
using Ranges = std::map<CUdeviceptr, size_t>;
using Entry = const size_t *(*)(Item *, void **);

struct CUctx_st { int users, objects, file; size_t used; Ranges memory, pinned; };
struct CUstream_st { std::deque<std::function<void()>> commands; size_t given, done; bool closing; std::thread thread; };
struct CUevent_st { std::shared_ptr<bool> reached; };

// These are never destroyed, for streams may outlive main.
static std::mutex &mutex = *new std::mutex;
static std::condition_variable &changed = *new std::condition_variable;
static CUctx_st *contexts = new CUctx_st[8]();
static bool initialised;
static thread_local std::vector<CUcontext> current;

static long setting(const char *name, long otherwise) { return getenv(name) ? atol(getenv(name)) : otherwise; }
static int devices() { return setting("STANDIN_DEVICES", 1); }
static size_t capacity() { return setting("STANDIN_MEMORY", 1L << 30); }

#define REQUIRE(condition, error) if (!(condition)) return CUDA_ERROR_##error
#define ON_DEVICE(d) REQUIRE(initialised, NOT_INITIALIZED); REQUIRE(d >= 0 && d < devices(), INVALID_DEVICE)
#define IN_CONTEXT REQUIRE(!current.empty(), INVALID_CONTEXT); CUctx_st &context = *current.back(); Lock lock(mutex); REQUIRE(context.users, CONTEXT_IS_DESTROYED)

static bool inside(const Ranges &ranges, CUdeviceptr start, size_t size) {
    auto after = ranges.upper_bound(start);
    return after != ranges.begin() && start + size <= std::prev(after)->first + std::prev(after)->second;
}

static CUresult submit(CUstream s, std::function<void()> command) {
    REQUIRE(s, INVALID_HANDLE);
    s->commands.push_back(std::move(command)), s->given++;
    changed.notify_all();
    return CUDA_SUCCESS;
}

static void serve(CUstream s) {
    for (Lock lock(mutex);; s->done++, changed.notify_all()) {
        changed.wait(lock, [s] { return s->closing || !s->commands.empty(); });
        if (s->commands.empty()) return;
        auto command = std::move(s->commands.front());
        s->commands.pop_front();
        lock.unlock(), command(), lock.lock();
    }
}

// A Block runs its items as coroutines, which take turns from one barrier to the next.
struct Block {
    struct Fiber { ucontext_t state; Item item; bool over; };
    static constexpr size_t stackSize = 1 << 20, mostItems = 1024;
    char *stacks = (char *)mmap(nullptr, stackSize * mostItems, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    std::vector<Fiber> fibers{mostItems};
    ucontext_t scheduler;
    Fiber *running;
    Entry entry;
    void **parameters;
    ~Block() { munmap(stacks, stackSize * mostItems); }

    static Block &self() { static thread_local Block block; return block; }
    static void enter() { Block &b = self(); b.entry(&b.running->item, b.parameters); b.running->over = true; }
    static void barrier() { Block &b = self(); swapcontext(&b.running->state, &b.scheduler); }
    static void divergent() { fputs("stand-in: only some items of a block reach a barrier\n", stderr), abort(); }

    void resume(Fiber &f) { running = &f, swapcontext(&scheduler, &f.state); }

    void run(Item item) {
        unsigned count = item.shape.x * item.shape.y * item.shape.z;
        for (unsigned i = 0; i < count; i++) {
            item.thread = {i % item.shape.x, i / item.shape.x % item.shape.y, i / item.shape.x / item.shape.y};
            if (i > 0 && fibers[0].over) { // without barriers, plain calls will do
                item.barrier = divergent, entry(&item, parameters);
                continue;
            }
            Fiber &f = fibers[i];
            f.item = item, f.item.barrier = barrier, f.over = false;
            getcontext(&f.state);
            f.state.uc_stack = {stacks + i * stackSize, 0, stackSize}, f.state.uc_link = &scheduler;
            makecontext(&f.state, enter, 0);
            resume(f);
            if (f.over != fibers[0].over) divergent();
        }
        while (!fibers[0].over)
            for (unsigned i = 0; i < count; i++)
                if (resume(fibers[i]), fibers[i].over != fibers[0].over) divergent();
    }
};

template <class T> static CUresult memsetAsync(CUdeviceptr p, T value, size_t count, CUstream s) {
    IN_CONTEXT;
    REQUIRE(p % sizeof value == 0 && inside(context.memory, p, count * sizeof value), INVALID_VALUE);
    return submit(s, [=] { std::fill_n((T *)p, count, value); });
}

static CUresult copyAsync(CUdeviceptr dst, Ranges CUctx_st::*dstKind, CUdeviceptr src, Ranges CUctx_st::*srcKind, size_t size, CUstream s) {
    IN_CONTEXT;
    REQUIRE(inside(context.*dstKind, dst, size) && inside(context.*srcKind, src, size), INVALID_VALUE);
    return submit(s, [=] { memcpy((void *)dst, (void *)src, size); });
}

static CUdeviceptr allocate(Ranges &ranges, size_t size) {
    void *p = memset(aligned_alloc(256, (size + 255) & ~255UL), 0xA5, size);
    return ranges[(CUdeviceptr)p] = size, (CUdeviceptr)p;
}

extern "C" {
CUresult cuInit(unsigned flags) {
    REQUIRE(flags == 0, INVALID_VALUE);
    REQUIRE(devices() > 0, NO_DEVICE);
    return initialised = true, CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int *version) { return *version = 13000, CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult r, const char **name) {
    std::string text = r == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_" + std::to_string(r);
    return *name = strdup(text.c_str()), CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult, const char **text) { return *text = "the stand-in refuses", CUDA_SUCCESS; }

CUresult cuDeviceGetCount(int *count) { ON_DEVICE(0); return *count = devices(), CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *d, int ordinal) { ON_DEVICE(ordinal); return *d = ordinal, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int room, CUdevice d) { ON_DEVICE(d); return snprintf(name, room, "Stand-in GPU"), CUDA_SUCCESS; }
CUresult cuDeviceGetUuid(CUuuid *id, CUdevice d) { ON_DEVICE(d); return memset(id, 1 + d, sizeof *id), CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *size, CUdevice d) { ON_DEVICE(d); return *size = capacity(), CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice d) {
    ON_DEVICE(d);
    switch (which) {
#define ATTRIBUTE(name, is) case CU_DEVICE_ATTRIBUTE_##name: return *value = is, CUDA_SUCCESS
        ATTRIBUTE(MAX_THREADS_PER_BLOCK, 1024);
        ATTRIBUTE(MAX_BLOCK_DIM_X, 1024);
        ATTRIBUTE(MAX_BLOCK_DIM_Y, 1024);
        ATTRIBUTE(MAX_BLOCK_DIM_Z, 64);
        ATTRIBUTE(MAX_GRID_DIM_X, 0x7fffffff);
        ATTRIBUTE(MAX_GRID_DIM_Y, 65535);
        ATTRIBUTE(MAX_GRID_DIM_Z, 65535);
        ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10);
        ATTRIBUTE(MULTIPROCESSOR_COUNT, 2);
        ATTRIBUTE(MPS_ENABLED, 0);
        ATTRIBUTE(COMPUTE_MODE, setting("STANDIN_MODE", CU_COMPUTEMODE_DEFAULT));
        ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR, setting("STANDIN_CAPABILITY", 80) / 10);
        ATTRIBUTE(COMPUTE_CAPABILITY_MINOR, setting("STANDIN_CAPABILITY", 80) % 10);
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *retained, CUdevice d) {
    ON_DEVICE(d);
    Lock lock(mutex);
    CUctx_st &context = contexts[d];
    if (!context.users) {
        context.file = open((getenv("STANDIN_SCRATCH") + ("/device" + std::to_string(d))).c_str(), O_CREAT | O_CLOEXEC, 0600);
        if (setting("STANDIN_MODE", 0) == CU_COMPUTEMODE_EXCLUSIVE_PROCESS && flock(context.file, LOCK_EX | LOCK_NB))
            return close(context.file), CUDA_ERROR_DEVICE_UNAVAILABLE;
    }
    return context.users++, *retained = &context, CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRelease(CUdevice d) {
    ON_DEVICE(d);
    Lock lock(mutex);
    CUctx_st &context = contexts[d];
    REQUIRE(context.users, INVALID_CONTEXT);
    if (--context.users) return CUDA_SUCCESS;
    if (context.objects || context.memory.size() || context.pinned.size()) fputs("stand-in: the context leaks\n", stderr), abort();
    return close(context.file), CUDA_SUCCESS;
}
CUresult cuCtxPushCurrent(CUcontext context) { REQUIRE(context, INVALID_VALUE); return current.push_back(context), CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext *popped) { REQUIRE(!current.empty(), INVALID_CONTEXT); return *popped = current.back(), current.pop_back(), CUDA_SUCCESS; }

CUresult cuMemAlloc(CUdeviceptr *p, size_t size) {
    IN_CONTEXT;
    REQUIRE(size, INVALID_VALUE);
    REQUIRE(size <= capacity() - context.used, OUT_OF_MEMORY);
    return context.used += size, *p = allocate(context.memory, size), CUDA_SUCCESS;
}
CUresult cuMemFree(CUdeviceptr p) {
    IN_CONTEXT;
    REQUIRE(context.memory.count(p), INVALID_VALUE);
    return context.used -= context.memory[p], context.memory.erase(p), free((void *)p), CUDA_SUCCESS;
}
CUresult cuMemHostAlloc(void **p, size_t size, unsigned flags) {
    IN_CONTEXT;
    REQUIRE(size && flags == CU_MEMHOSTALLOC_DEVICEMAP, INVALID_VALUE);
    return *p = (void *)allocate(context.pinned, size), CUDA_SUCCESS;
}
CUresult cuMemFreeHost(void *p) { IN_CONTEXT; REQUIRE(context.pinned.erase((CUdeviceptr)p), INVALID_VALUE); return free(p), CUDA_SUCCESS; }
CUresult cuMemHostGetDevicePointer(CUdeviceptr *device, void *host, unsigned flags) {
    IN_CONTEXT;
    REQUIRE(flags == 0 && context.pinned.count((CUdeviceptr)host), INVALID_VALUE);
    return *device = (CUdeviceptr)host, CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void *src, size_t size, CUstream s) { return copyAsync(dst, &CUctx_st::memory, (CUdeviceptr)src, &CUctx_st::pinned, size, s); }
CUresult cuMemcpyDtoHAsync(void *dst, CUdeviceptr src, size_t size, CUstream s) { return copyAsync((CUdeviceptr)dst, &CUctx_st::pinned, src, &CUctx_st::memory, size, s); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr dst, CUdeviceptr src, size_t size, CUstream s) { return copyAsync(dst, &CUctx_st::memory, src, &CUctx_st::memory, size, s); }
CUresult cuMemsetD8Async(CUdeviceptr p, unsigned char value, size_t count, CUstream s) { return memsetAsync(p, value, count, s); }
CUresult cuMemsetD16Async(CUdeviceptr p, unsigned short value, size_t count, CUstream s) { return memsetAsync(p, value, count, s); }
CUresult cuMemsetD32Async(CUdeviceptr p, unsigned value, size_t count, CUstream s) { return memsetAsync(p, value, count, s); }

CUresult cuStreamCreate(CUstream *s, unsigned flags) {
    IN_CONTEXT;
    REQUIRE(flags == CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    *s = new CUstream_st();
    return (*s)->thread = std::thread(serve, *s), context.objects++, CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream s) { IN_CONTEXT; return changed.wait(lock, [s] { return s->done == s->given; }), CUDA_SUCCESS; }
CUresult cuStreamDestroy(CUstream s) {
    IN_CONTEXT;
    s->closing = true, context.objects--, changed.notify_all(), lock.unlock();
    return s->thread.join(), delete s, CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *e, unsigned flags) {
    IN_CONTEXT;
    REQUIRE(flags == (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), INVALID_VALUE);
    return *e = new CUevent_st{std::make_shared<bool>(true)}, context.objects++, CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent e, CUstream s) {
    IN_CONTEXT;
    return submit(s, [reached = e->reached = std::make_shared<bool>(false)] { Lock lock(mutex); *reached = true; });
}
CUresult cuEventQuery(CUevent e) { IN_CONTEXT; return *e->reached ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY; }
CUresult cuEventSynchronize(CUevent e) { IN_CONTEXT; return changed.wait(lock, [e] { return *e->reached; }), CUDA_SUCCESS; }
CUresult cuEventDestroy(CUevent e) { IN_CONTEXT; return delete e, context.objects--, CUDA_SUCCESS; }

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    IN_CONTEXT;
    REQUIRE(!strncmp((const char *)image, "STANDIN ", 8), INVALID_IMAGE);
    char *library;
    size_t size = strtoul((const char *)image + 8, &library, 10);
    std::string path = getenv("STANDIN_SCRATCH") + std::string("/moduleXXXXXX");
    int file = mkostemp(path.data(), O_CLOEXEC);
    bool written = write(file, library + 1, size) == (ssize_t)size;
    close(file);
    REQUIRE(written && (*module = (CUmodule)dlopen(path.c_str(), RTLD_NOW)), INVALID_IMAGE);
    return context.objects++, CUDA_SUCCESS;
}
CUresult cuModuleUnload(CUmodule module) { IN_CONTEXT; return dlclose(module), context.objects--, CUDA_SUCCESS; }
CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name) {
    IN_CONTEXT;
    *f = (CUfunction)dlsym(module, ("standin_of_" + std::string(name)).c_str());
    return *f ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction) {
    IN_CONTEXT;
    REQUIRE(which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, INVALID_VALUE);
    return *value = Block::mostItems, CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned shared, CUstream s, void **parameters, void **extra) {
    IN_CONTEXT;
    REQUIRE(gx && gy && gz && gy < 65536 && gz < 65536 && bx * by * bz - 1 < Block::mostItems && bz <= 64 && !shared && !extra, INVALID_VALUE);
    std::vector<std::vector<char>> values;
    for (const size_t *size = ((Entry)f)(nullptr, nullptr); *size; size++, parameters++)
        values.emplace_back((char *)*parameters, (char *)*parameters + *size);
    return submit(s, [=]() mutable {
        std::vector<void *> pointers;
        for (auto &value : values) pointers.push_back(value.data());
        Block &block = Block::self();
        block.entry = (Entry)f, block.parameters = pointers.data();
        for (size_t i = (size_t)gx * gy * gz; i--;) // backwards, since no order is promised
            block.run({{}, {unsigned(i % gx), unsigned(i / gx % gy), unsigned(i / gx / gy)}, {bx, by, bz}, {gx, gy, gz}});
    });
}
}
