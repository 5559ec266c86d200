// Built with --math-lib=svml.
#include "../kernel.h"

static inline double value(double face, double coupon, double yield, int periods) {
    double price = 0, discount = 1, step = 1 / (1 + yield), payment = face * coupon;
    uniform int longest = reduce_max(periods);
    for (uniform int t = 0; t < longest; t++) { // a uniform loop: a varying one spends its time on masks
        discount = select(t < periods, discount * step, discount);
        price = select(t < periods, price + payment * discount, price);
    }
    return price + face * discount;
}

// A bond is three doubles and an int64.
export void bonds(RANGE, uniform double *uniform all, OUT(double) prices) {
    uniform int i = lo;
    for (; i + programCount <= hi; i += programCount) {
        double face, coupon, yield, periods;
        aos_to_soa4(all + 4 * i, &face, &coupon, &yield, &periods);
        prices[i + programIndex] = value(face, coupon, yield, (int)intbits(periods));
    }
    foreach (j = i ... hi) prices[j] = value(all[4 * j], all[4 * j + 1], all[4 * j + 2], (int)intbits(all[4 * j + 3]));
}

export void average(RANGE, uniform int window, IN(double) prices, OUT(double) out) {
    foreach (i = lo ... hi) {
        double sum = 0;
        for (uniform int k = 0; k < window; k++) sum += prices[i + k];
        out[i] = sum / window;
    }
}

export void asian(RANGE, uniform int steps, uniform float drift, uniform float volatility, uniform float strike, OUT(double) sum) {
    double sums = 0;
    foreach (i = lo ... hi) {
        u32 s = (u32)i * 2654435761u | 1;
        float price = 100, total = 0;
        for (uniform int t = 0; t < steps; t++) {
            s ^= s << 13, s ^= s >> 17, s ^= s << 5;
            price *= exp(drift + volatility * ((int)(s >> 8) * 0x1p-23f - 1));
            total += price;
        }
        sums += max(total / steps - strike, 0.0f);
    }
    *sum = reduce_add(sums);
}
