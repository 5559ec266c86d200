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

export void backtest(RANGE, uniform int days, uniform double fee, IN(double) prices, IN(double) strategies, OUT(double) outcomes) {
    foreach (i = lo ... hi) {
        double quick = strategies[2 * i], gentle = strategies[2 * i + 1];
        double fast = prices[0], slow = prices[0], equity = 1, peak = 1, drawdown = 0;
        for (uniform int day = 1; day < days; day++) {
            uniform double price = prices[day];
            bool holding = fast > slow;
            equity = select(holding, equity * (price / prices[day - 1]), equity);
            fast += quick * (price - fast), slow += gentle * (price - slow);
            equity = select((fast > slow) != holding, equity * (1 - fee), equity);
            peak = max(peak, equity);
            drawdown = max(drawdown, 1 - equity / peak);
        }
        outcomes[2 * i] = equity, outcomes[2 * i + 1] = drawdown;
    }
}

// Each lane has a series, which is gathered once.
export void irr(RANGE, uniform int periods, IN(double) flows, OUT(double) rates) {
    varying double *uniform tile = uniform new varying double[periods];
    foreach (i = lo ... hi) {
        for (uniform int t = 0; t < periods; t++) tile[t] = flows[i * periods + t];
        double rate = 0.01d;
        bool going = true;
        for (uniform int turn = 0; turn < 50 && any(going); turn++) {
            double factor = 1 / (1 + rate), discount = 1, value = 0, slope = 0;
            for (uniform int t = 0; t < periods; t++) {
                value += tile[t] * discount;
                discount *= factor;
                slope -= t * tile[t] * discount;
            }
            double step = select(going, value / slope, 0.0d);
            rate -= step, going = abs(step) >= 1d-10;
        }
        rates[i] = rate;
    }
    delete[] tile;
}

static inline double density(double x) { return exp(-0.5d * x * x) * 0.3989422804014327d; }

static inline double cumulative(double x, double height) {
    double t = 1 / (1 + 0.2316419d * abs(x));
    double tail = height * t * (0.319381530d + t * (-0.356563782d + t * (1.781477937d + t * (-1.821255978d + t * 1.330274429d))));
    return select(x > 0, 1 - tail, tail);
}

struct Quote {
    double forward, strike, years, price;
};

// A gang advances until all of its quotes have converged.
export void impliedvol(RANGE, IN(Quote) quotes, OUT(double) volatilities) {
    foreach (i = lo ... hi) {
        Quote q = quotes[i];
        double moneyness = log(q.forward / q.strike), root = sqrt(q.years);
        double vol = max(sqrt(2 * abs(moneyness)) / root, 0.05d);
        for (uniform int turn = 0; turn < 30; turn++) {
            double deviation = vol * root;
            double d1 = moneyness / deviation + deviation * 0.5d;
            double d2 = d1 - deviation, height = density(d1);
            double value = q.forward * cumulative(d1, height) - q.strike * cumulative(d2, density(d2));
            double step = (value - q.price) / (q.forward * height * root);
            vol -= step;
            if (all(abs(step) < 1d-7)) break;
        }
        volatilities[i] = vol;
    }
}

static inline double square(double x) { return x * x; }

struct Contract {
    double forward, strike, years;
};

// Invariant factors are computed once, and the power comes from the two logarithms.
export void sabr(RANGE, uniform double alpha, uniform double beta, uniform double rho, uniform double nu, IN(Contract) contracts, OUT(double) volatilities) {
    uniform double ratio = nu / alpha, inverse = 1 / (1 - rho);
    uniform double d2 = (1 - beta) * (1 - beta) / 24, d1 = rho * beta * nu / 4, d0 = (2 - 3 * rho * rho) * nu * nu / 24;
    foreach (i = lo ... hi) {
        Contract c = contracts[i];
        double f = log(c.forward), k = log(c.strike);
        double level = exp((1 - beta) / 2 * (f + k));
        double z = ratio * level * (f - k), skew = square((1 - beta) * (f - k)), base = alpha / level;
        double x = log((sqrt(1 - 2 * rho * z + z * z) + z - rho) * inverse), drift = (d2 * base + d1) * base + d0;
        double above = abs(z) > 1d-6 ? z : 1.0d, below = abs(z) > 1d-6 ? x : 1.0d;
        volatilities[i] = base * above * (1 + drift * c.years) / (below * (1 + skew * (1.0d / 24 + skew * (1.0d / 1920))));
    }
}

// The trades are read as plain numbers, twice and one apart, to avoid gathers. Only the even lanes count.
export void candles(RANGE, IN(int) starts, IN(double) trades, OUT(double) out) {
    bool even = (programIndex & 1) == 0;
    for (uniform int i = lo; i < hi; i++) {
        IN(double) t = trades + 2 * starts[i];
        uniform int count = 2 * (starts[i + 1] - starts[i]);
        double open = t[0], high = t[0], low = t[0], volume = 0, turnover = 0, zero = 0;
        foreach (k = 0 ... count - 1) {
            double price = t[k], size = t[k + 1];
            high = max(high, price), low = min(low, price), volume += size, turnover += price * size;
        }
        OUT(double) c = out + 6 * i;
        uniform double total = reduce_add(select(even, volume, zero));
        c[0] = t[0], c[1] = reduce_max(select(even, high, open)), c[2] = reduce_min(select(even, low, open)), c[3] = t[count - 2];
        c[4] = total, c[5] = reduce_add(select(even, turnover, zero)) / total;
    }
}

// The variances of four assets advance together; the last may repeat to fill them. The logarithms then run along each asset's days.
#define STRIP 4
export void garch(RANGE, uniform int days, IN(double) models, IN(double) returns, OUT(double) likelihoods) {
    OUT(double) variances = uniform new uniform double[STRIP * days];
    uniform double constant = days * 1.8378770664093453d; // the logarithm of 2 pi
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform double omega[STRIP], alpha[STRIP], beta[STRIP], v[STRIP];
        IN(double) r[STRIP];
        for (uniform int l = 0; l < STRIP; l++) {
            uniform int i = min(first + l, hi - 1);
            omega[l] = models[3 * i], alpha[l] = models[3 * i + 1], beta[l] = models[3 * i + 2], r[l] = returns + i * days;
            v[l] = omega[l] / (1 - alpha[l] - beta[l]);
        }
        for (uniform int t = 0; t < days; t++)
#pragma unroll
            for (uniform int l = 0; l < STRIP; l++) (variances + l * days)[t] = v[l], v[l] = omega[l] + alpha[l] * r[l][t] * r[l][t] + beta[l] * v[l];
        for (uniform int l = 0; l < min(STRIP, hi - first); l++) {
            IN(double) own = returns + (first + l) * days;
            IN(double) variance = variances + l * days;
            double sum = 0;
            foreach (t = 0 ... days) sum += log(variance[t]) + own[t] * own[t] / variance[t];
            likelihoods[first + l] = -0.5d * (constant + reduce_add(sum));
        }
    }
    delete[] variances;
}

// The averages of four assets advance together; the last may repeat to fill them. The changes and the quotients run along each asset's days.
export void rsi(RANGE, uniform int days, uniform int period, IN(double) closes, OUT(double) indexes) {
    uniform int steps = days - 1;
    uniform int padded = (steps + 7) & -8;
    OUT(double) fresh = uniform new uniform double[(2 + 2 * STRIP) * padded];
    OUT(double) kept = fresh + padded;
    OUT(double) gains = kept + padded;
    OUT(double) losses = gains + STRIP * padded;
    foreach (t = 0 ... steps) fresh[t] = 1.0d / min(t + 1, period), kept[t] = 1 - fresh[t];
    for (uniform int first = lo; first < hi; first += STRIP) {
        for (uniform int l = 0; l < STRIP; l++) {
            IN(double) prices = closes + (uniform i64)min(first + l, hi - 1) * days;
            foreach (t = 0 ... steps) {
                double change = (prices[t + 1] - prices[t]) * fresh[t];
                (gains + l * padded)[t] = max(change, 0.0d), (losses + l * padded)[t] = max(-change, 0.0d);
            }
        }
        uniform double gain[STRIP] = {0, 0, 0, 0}, loss[STRIP] = {0, 0, 0, 0};
        for (uniform int t = 0; t < steps; t++) {
            uniform double share = kept[t];
#pragma unroll
            for (uniform int l = 0; l < STRIP; l++) {
                (gains + l * padded)[t] = gain[l] = gain[l] * share + (gains + l * padded)[t];
                (losses + l * padded)[t] = loss[l] = loss[l] * share + (losses + l * padded)[t];
            }
        }
        for (uniform int l = 0; l < min(STRIP, hi - first); l++) {
            OUT(double) to = indexes + (uniform i64)(first + l) * steps;
            foreach (t = 0 ... steps) {
                double up = (gains + l * padded)[t];
                double total = up + (losses + l * padded)[t];
                to[t] = select(total == 0, 50.0d, 100 * up / total);
            }
        }
    }
    delete[] fresh;
}

struct Swap {
    double notional, rate, start;
    i64 payments;
};

// The dates of as many swaps as fit are listed together, a gang at a time, and discounted in one flat loop.
static const uniform int DATES = 1024;
export void swaps(RANGE, IN(double) curve, IN(Swap) book, OUT(double) values) {
    uniform double dates[DATES + programCount];
    for (uniform int first = lo, end = lo; first < hi; first = end) {
        uniform int count = 0;
        for (; end < hi && count + book[end].payments < DATES; count += book[end++].payments + 1)
            for (uniform int k = 0; k <= book[end].payments; k += programCount) dates[count + k + programIndex] = book[end].start + 0.5d * (k + programIndex);
        foreach (k = 0 ... count) {
            double t = dates[k];
            int year = (int)t;
            double rate = curve[year];
            dates[k] = exp(-t * (rate + (curve[year + 1] - rate) * (t - year)));
        }
        IN(double) factors = dates;
        for (uniform int i = first; i < end; i++) {
            uniform int payments = book[i].payments;
            uniform double odd = 0, even = 0;
            for (uniform int k = 1; k < payments; k += 2) odd += factors[k], even += factors[k + 1];
            if (payments & 1) odd += factors[payments];
            values[i] = book[i].notional * (book[i].rate * 0.5d * (odd + even) - (factors[0] - factors[payments]));
            factors += payments + 1;
        }
    }
}

// Each lane has a fund.
export void drawdown(RANGE, uniform int days, IN(double) values, OUT(double) losses) {
    foreach (i = lo ... hi) {
        double peak = 0, worst = 0;
        for (uniform int t = 0; t < days; t++) {
            double value = values[i * days + t];
            peak = max(peak, value);
            worst = max(worst, (peak - value) / peak);
        }
        losses[i] = worst;
    }
}

struct Loan {
    double balance, rate;
    i64 months;
};

// Each lane has a loan, and the gang runs until the longest ends.
export void mortgages(RANGE, IN(double) discounts, IN(double) prepayments, IN(Loan) loans, OUT(double) values) {
    foreach (i = lo ... hi) {
        int months = loans[i].months;
        double balance = loans[i].balance, rate = loans[i].rate / 12, value = 0;
        double payment = balance * rate / (1 - pow(1 + rate, (double)-months));
        uniform int longest = reduce_max(months);
        for (uniform int month = 0; month < longest; month++) {
            balance -= payment - balance * rate;
            double early = balance * prepayments[month];
            value = select(month < months, value + (payment + early) * discounts[month], value);
            balance -= early, payment *= 1 - prepayments[month];
        }
        values[i] = value;
    }
}
