// Stands in for NVRTC. The "machine code" that it gives is a shared library for the host.
#include <nvrtc.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

struct _nvrtcProgram { std::string source, log, image; };

static std::string contents(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

// Preprocessing comes first, since macros may declare the kernels.
static const char *recipe = R"sh(
g++ -std=c++20 -w -E -include "$PRELUDE" -x c++ kernel.cu -o expanded.ii &&
{
    sed 's/STANDIN_ENTRY//g' expanded.ii
    grep -v '^#' expanded.ii | tr '\n' ' ' | grep -o 'STANDIN_ENTRY[^(]*' | sed -E \
        's/.*\b(\w+) *$/extern "C" const size_t *standin_of_\1(Item *i, void **p) { return standin_enter(\1, i, p); }/'
} >kernel.ii &&
g++ -std=c++20 -w -O1 $CONTRACT -fno-strict-aliasing -fno-gnu-unique -fPIC -shared -Wl,-Bsymbolic kernel.ii -o kernel.so)sh";

extern "C" {
const char *nvrtcGetErrorString(nvrtcResult r) { return r == NVRTC_ERROR_COMPILATION ? "NVRTC_ERROR_COMPILATION" : "NVRTC_ERROR_INTERNAL_ERROR"; }
nvrtcResult nvrtcVersion(int *major, int *minor) { return *major = 13, *minor = 0, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetNumSupportedArchs(int *count) { return *count = 2, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetSupportedArchs(int *list) { return list[0] = 75, list[1] = 80, NVRTC_SUCCESS; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram *p, const char *source, const char *, int, const char *const *, const char *const *) {
    return *p = new _nvrtcProgram{source}, NVRTC_SUCCESS;
}
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *p) { return delete *p, *p = nullptr, NVRTC_SUCCESS; }

nvrtcResult nvrtcCompileProgram(nvrtcProgram p, int count, const char *const *options) {
    std::string contract = "-march=native -O2 -ffp-contract=fast"; // as NVRTC would
    for (int i = 0; i < count; i++)
        if (!strcmp(options[i], "--fmad=false")) contract = "-ffp-contract=off";
    std::string dir = std::string(getenv("STANDIN_SCRATCH")) + "/XXXXXX";
    if (!mkdtemp(dir.data())) return NVRTC_ERROR_INTERNAL_ERROR;
    std::ofstream(dir + "/kernel.cu") << p->source;
    std::ofstream(dir + "/recipe") << "cd \"${0%/*}\"; exec >log 2>&1; PRELUDE=$STANDIN_PRELUDE CONTRACT='" << contract << "'\n" << recipe;
    int status = system(("sh \"$STANDIN_SCRATCH\"/" + dir.substr(dir.size() - 6) + "/recipe").c_str());
    p->log = contents(dir + "/log");
    std::string library = contents(dir + "/kernel.so");
    p->image = "STANDIN " + std::to_string(library.size()) + "\n" + library;
    return status == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram p, size_t *size) { return *size = p->log.size() + 1, NVRTC_SUCCESS; }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram p, char *log) { return strcpy(log, p->log.c_str()), NVRTC_SUCCESS; }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram p, size_t *size) { return *size = p->image.size(), NVRTC_SUCCESS; }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram p, char *image) { return p->image.copy(image, p->image.size()), NVRTC_SUCCESS; }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram p, size_t *size) { return nvrtcGetCUBINSize(p, size); }
nvrtcResult nvrtcGetPTX(nvrtcProgram p, char *image) { return nvrtcGetCUBIN(p, image); }
}
