// Built with --math-lib=svml.
#include "../kernel.h"

struct Place {
    double lat, lon;
};

export void haversine(RANGE, uniform double lat, uniform double lon, IN(Place) places, OUT(double) km) {
    uniform double radians = 3.141592653589793d / 180;
    uniform double cos_lat = cos(lat * radians);
    foreach (i = lo ... hi) {
        double to_lat = places[i].lat, to_lon = places[i].lon;
        double sin_lat = sin((to_lat - lat) * (radians / 2)), sin_lon = sin((to_lon - lon) * (radians / 2));
        km[i] = 2 * 6371 * asin(sqrt(sin_lat * sin_lat + cos_lat * cos(to_lat * radians) * sin_lon * sin_lon));
    }
}

static inline float x_log_x(float x) { return x * log(max(x, 1e-30f)); }

// The logarithms of the quotients are taken apart, which leaves no division, and the query's part is summed once.
export void jensenshannon(RANGE, uniform int topics, IN(float) query, IN(float) documents, OUT(float) divergences) {
    float own = 0;
    foreach (k = 0 ... topics) own += x_log_x(query[k]);
    for (uniform int i = lo; i < hi; i++) {
        IN(float) shares = documents + i * topics;
        float sum = own;
        foreach (k = 0 ... topics) sum += x_log_x(shares[k]) - 2 * x_log_x(0.5f * (shares[k] + query[k]));
        divergences[i] = 0.5f * reduce_add(sum);
    }
}
