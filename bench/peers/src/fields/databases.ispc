#include "../kernel.h"

// Every condition is tested for every row, without branches.
export void revenue(RANGE, uniform int from, uniform int until, IN(int) shipped, IN(double) discounts, IN(double) quantities, IN(double) prices,
                    OUT(double) total) {
    double sum = 0;
    foreach (i = lo ... hi) {
        double discount = discounts[i];
        bool chosen = and(and(shipped[i] >= from, shipped[i] < until), and(and(discount >= 0.05d, discount <= 0.07d), quantities[i] < 24));
        sum = select(chosen, sum + prices[i] * discount, sum);
    }
    *total = reduce_add(sum);
}
