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

struct Option {
    double spot, strike, years, volatility;
};

#define STEPS 100
export void binomial(RANGE, uniform double rate, IN(Option) options, OUT(double) out) {
    foreach (i = lo ... hi) {
        Option o = options[i];
        double dt = o.years / STEPS;
        double up = exp(o.volatility * sqrt(dt)), discount = exp(-rate * dt);
        double p = (1 / discount - 1 / up) / (up - 1 / up);
        double rise = discount * p, fall = discount * (1 - p);
        double prices[STEPS + 1], values[STEPS + 1];
        for (uniform int j = 0; j <= STEPS; j++) {
            prices[j] = o.spot * pow(up, (varying double)(2 * j - STEPS));
            values[j] = max(o.strike - prices[j], 0.0d);
        }
        for (uniform int t = STEPS; t > 0; t--)
            for (uniform int j = 0; j < t; j++) {
                prices[j] *= up;
                values[j] = max(rise * values[j + 1] + fall * values[j], o.strike - prices[j]);
            }
        out[i] = values[0];
    }
}
