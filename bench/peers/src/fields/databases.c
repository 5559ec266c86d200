#include "../kernel.h"

// Every condition is tested for every row, without branches.
void revenue(RANGE, int from, int until, IN(int) shipped, IN(double) discounts, IN(double) quantities, IN(double) prices, OUT(double) total) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (long i = lo; i < hi; i++) {
        double discount = discounts[i], amount = prices[i] * discount;
        sum += (shipped[i] >= from) & (shipped[i] < until) & (discount >= 0.05) & (discount <= 0.07) & (quantities[i] < 24) ? amount : 0;
    }
    *total = sum;
}
