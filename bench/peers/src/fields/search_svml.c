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
