#include "../kernel.h"

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double sin(double), cos(double), asin(double);
#endif

typedef struct {
    double lat, lon;
} Place;

void haversine(RANGE, double lat, double lon, IN(Place) places, OUT(double) km) {
    double radians = M_PI / 180, cos_lat = cos(lat * radians);
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        double sin_lat = sin((places[i].lat - lat) * (radians / 2)), sin_lon = sin((places[i].lon - lon) * (radians / 2));
        km[i] = 2 * 6371 * asin(sqrt(sin_lat * sin_lat + cos_lat * cos(places[i].lat * radians) * sin_lon * sin_lon));
    }
}

static inline float x_log_x(float x) { return x * logf(x + 1e-30f); }

// The logarithms of the quotients are taken apart, which leaves no division, and the query's part is summed once.
void jensenshannon(RANGE, long topics, IN(float) query, IN(float) documents, OUT(float) divergences) {
    float own = 0;
#pragma omp simd reduction(+ : own)
    for (long k = 0; k < topics; k++) own += x_log_x(query[k]);
    for (long i = lo; i < hi; i++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (long k = 0; k < topics; k++) {
            float share = documents[i * topics + k];
            sum += x_log_x(share) - 2 * x_log_x(0.5f * (share + query[k]));
        }
        divergences[i] = 0.5f * (own + sum);
    }
}
