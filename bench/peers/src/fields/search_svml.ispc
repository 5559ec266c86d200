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
