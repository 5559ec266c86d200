#include "../kernel.h"

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double sin(double), cos(double), asin(double), pow(double, double);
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

typedef struct {
    double spot, strike, years, volatility;
} Option;

// The options advance in strips, since gcc does not vectorise a loop around another. The last may repeat to fill one.
void binomial(RANGE, double rate, IN(Option) options, OUT(double) out) {
    enum { STEPS = 100, STRIP = 8 };
    for (long i = lo; i < hi; i += STRIP) {
        double spot[STRIP], strike[STRIP], up[STRIP], rise[STRIP], fall[STRIP];
        _Alignas(64) double prices[STEPS + 1][STRIP], values[STEPS + 1][STRIP];
        for (int l = 0; l < STRIP; l++) {
            Option o = options[MIN(i + l, hi - 1)];
            double dt = o.years / STEPS, u = exp(o.volatility * sqrt(dt)), discount = exp(-rate * dt), p = (1 / discount - 1 / u) / (u - 1 / u);
            spot[l] = o.spot, strike[l] = o.strike, up[l] = u, rise[l] = discount * p, fall[l] = discount * (1 - p);
        }
        for (int j = 0; j <= STEPS; j++)
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                prices[j][l] = spot[l] * pow(up[l], 2 * j - STEPS);
                values[j][l] = MAX(strike[l] - prices[j][l], 0);
            }
        for (int t = STEPS; t > 0; t--)
            for (int j = 0; j < t; j++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++) {
                    double price = prices[j][l] * up[l], hold = rise[l] * values[j + 1][l] + fall[l] * values[j][l], exercise = strike[l] - price;
                    prices[j][l] = price, values[j][l] = MAX(hold, exercise);
                }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) out[i + l] = values[0][l];
    }
}
