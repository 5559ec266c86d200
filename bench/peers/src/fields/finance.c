#include "../kernel.h"

typedef struct {
    double face, coupon, yield;
    long periods;
} Bond;

// In bonds and average, the items advance in strips, since gcc does not vectorise a loop around another.
enum { STRIP = 32 };

void bonds(RANGE, IN(Bond) all, OUT(double) prices) {
    for (long i = lo; i < hi; i += STRIP) {
        double payment[STRIP] = {0}, step[STRIP] = {0}, price[STRIP] = {0}, discount[STRIP] = {0};
        double periods[STRIP] = {0};
        long count = MIN(STRIP, hi - i), longest = 0;
        for (int l = 0; l < count; l++) {
            const Bond *b = &all[i + l];
            payment[l] = b->face * b->coupon, step[l] = 1 / (1 + b->yield), discount[l] = 1;
            periods[l] = b->periods, longest = MAX(longest, b->periods);
        }
        for (long t = 0; t < longest; t++)
#pragma omp simd simdlen(STRIP)
            for (int l = 0; l < STRIP; l++) {
                double d = discount[l], p = price[l], later = d * step[l], more = p + payment[l] * later;
                int live = t < periods[l];
                discount[l] = live ? later : d, price[l] = live ? more : p;
            }
        for (int l = 0; l < count; l++) prices[i + l] = price[l] + all[i + l].face * discount[l];
    }
}

void average(RANGE, int window, IN(double) prices, OUT(double) out) {
    long i = lo;
    for (; i + STRIP <= hi; i += STRIP) {
        double sum[STRIP] = {0};
        for (long k = 0; k < window; k++)
#pragma omp simd simdlen(STRIP)
            for (int l = 0; l < STRIP; l++) sum[l] += prices[i + k + l];
        for (int l = 0; l < STRIP; l++) out[i + l] = sum[l] / window;
    }
    for (; i < hi; i++) {
        double sum = 0;
        for (long k = 0; k < window; k++) sum += prices[i + k];
        out[i] = sum / window;
    }
}

// The paths advance in strips, since gcc does not vectorise a loop around another.
void asian(RANGE, int steps, float drift, float volatility, float strike, OUT(double) sum) {
    enum { STRIP = 64 };
    for (int i = lo; i < hi; i += STRIP) {
        u32 state[STRIP];
        float price[STRIP], total[STRIP];
        for (int l = 0; l < STRIP; l++) state[l] = (i + l) * 2654435761u | 1, price[l] = 100, total[l] = 0;
        for (int t = 0; t < steps; t++)
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                u32 s = state[l];
                s ^= s << 13, s ^= s >> 17, s ^= s << 5;
                price[l] *= expf(drift + volatility * ((int)(s >> 8) * 0x1p-23f - 1));
                state[l] = s, total[l] += price[l];
            }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) *sum += MAX(total[l] / steps - strike, 0);
    }
}

// More of glibc's vector functions, declared as kernel.h does.
#ifdef __x86_64__
__attribute__((simd("notinbranch"))) double pow(double, double);
#endif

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

// The strategies advance in strips, and the last may repeat to fill one.
void backtest(RANGE, long days, double fee, IN(double) prices, IN(double) strategies, OUT(double) outcomes) {
    enum { STRIP = 32 };
    for (long i = lo; i < hi; i += STRIP) {
        _Alignas(64) double quick[STRIP], gentle[STRIP], fast[STRIP], slow[STRIP], equity[STRIP], peak[STRIP], drawdown[STRIP];
        for (int l = 0; l < STRIP; l++) {
            const double *s = strategies + 2 * MIN(i + l, hi - 1);
            quick[l] = s[0], gentle[l] = s[1], fast[l] = slow[l] = prices[0], equity[l] = peak[l] = 1, drawdown[l] = 0;
        }
        for (long day = 1; day < days; day++) {
            double price = prices[day], growth = price / prices[day - 1];
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                double f = fast[l] + quick[l] * (price - fast[l]), s = slow[l] + gentle[l] * (price - slow[l]);
                double held = fast[l] > slow[l] ? growth : 1, charged = (f > s) != (fast[l] > slow[l]) ? 1 - fee : 1;
                double e = equity[l] * held * charged, top = MAX(peak[l], e), fall = 1 - e / top;
                fast[l] = f, slow[l] = s, equity[l] = e, peak[l] = top, drawdown[l] = MAX(drawdown[l], fall);
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) outcomes[2 * (i + l)] = equity[l], outcomes[2 * (i + l) + 1] = drawdown[l];
    }
}

// A strip of series is transposed once, and advances until all have converged. The last may repeat to fill one.
void irr(RANGE, long periods, IN(double) flows, OUT(double) rates) {
    enum { STRIP = 16 };
    _Alignas(64) double tile[periods][STRIP];
    for (long i = lo; i < hi; i += STRIP) {
        double rate[STRIP];
        long going[STRIP], any = 1;
        for (int l = 0; l < STRIP; l++) {
            rate[l] = 0.01, going[l] = 1;
            for (long t = 0; t < periods; t++) tile[t][l] = flows[MIN(i + l, hi - 1) * periods + t];
        }
        for (int round = 0; round < 50 && any; round++) {
            double factor[STRIP], discount[STRIP], value[STRIP] = {0}, slope[STRIP] = {0};
            for (int l = 0; l < STRIP; l++) factor[l] = 1 / (1 + rate[l]), discount[l] = 1;
            for (long t = 0; t < periods; t++)
#pragma omp simd
                for (int l = 0; l < STRIP; l++) {
                    value[l] += tile[t][l] * discount[l];
                    discount[l] *= factor[l];
                    slope[l] -= t * tile[t][l] * discount[l];
                }
            any = 0;
#pragma omp simd reduction(| : any)
            for (int l = 0; l < STRIP; l++) {
                double step = going[l] ? value[l] / slope[l] : 0;
                rate[l] -= step, going[l] = fabs(step) >= 1e-10, any |= going[l];
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - i); l++) rates[i + l] = rate[l];
    }
}

enum { SOLVED = 16 };

static inline double density(double x) { return exp(-0.5 * x * x) * 0.3989422804014327; }

static inline double cumulative(double x, double height) {
    double t = 1 / (1 + 0.2316419 * fabs(x));
    double tail = height * t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
    return x > 0 ? 1 - tail : tail;
}

typedef struct {
    double forward, strike, years, price;
} Quote;

// A strip of quotes advances until all have converged. The last may repeat to fill one.
void impliedvol(RANGE, IN(Quote) quotes, OUT(double) volatilities) {
    for (long i = lo; i < hi; i += SOLVED) {
        _Alignas(64) double forward[SOLVED], strike[SOLVED], root[SOLVED], price[SOLVED], moneyness[SOLVED], vol[SOLVED];
        for (int l = 0; l < SOLVED; l++) {
            Quote q = quotes[MIN(i + l, hi - 1)];
            forward[l] = q.forward, strike[l] = q.strike, root[l] = q.years, price[l] = q.price;
        }
#pragma omp simd
        for (int l = 0; l < SOLVED; l++) {
            moneyness[l] = log(forward[l] / strike[l]), root[l] = sqrt(root[l]);
            double start = sqrt(2 * fabs(moneyness[l])) / root[l];
            vol[l] = MAX(start, 0.05);
        }
        for (long round = 0, any = 1; round < 30 && any; round++) {
            any = 0;
#pragma omp simd reduction(| : any)
            for (int l = 0; l < SOLVED; l++) {
                double deviation = vol[l] * root[l], d1 = moneyness[l] / deviation + deviation / 2, d2 = d1 - deviation, height = density(d1);
                double value = forward[l] * cumulative(d1, height) - strike[l] * cumulative(d2, density(d2));
                double step = (value - price[l]) / (forward[l] * height * root[l]);
                vol[l] -= step, any |= fabs(step) >= 1e-7;
            }
        }
        for (int l = 0; l < MIN(SOLVED, hi - i); l++) volatilities[i + l] = vol[l];
    }
}

static inline double square(double x) { return x * x; }

typedef struct {
    double forward, strike, years;
} Contract;

// Invariant factors are computed once, and the power comes from the two logarithms.
void sabr(RANGE, double alpha, double beta, double rho, double nu, IN(Contract) contracts, OUT(double) volatilities) {
    double ratio = nu / alpha, inverse = 1 / (1 - rho);
    double d2 = square(1 - beta) / 24, d1 = rho * beta * nu / 4, d0 = (2 - 3 * rho * rho) * nu * nu / 24;
#pragma omp simd
    for (long i = lo; i < hi; i++) {
        double f = log(contracts[i].forward), k = log(contracts[i].strike), level = exp((1 - beta) / 2 * (f + k));
        double z = ratio * level * (f - k), x = log((sqrt(1 - 2 * rho * z + z * z) + z - rho) * inverse);
        double skew = square((1 - beta) * (f - k)), base = alpha / level, drift = (d2 * base + d1) * base + d0;
        double above = fabs(z) > 1e-6 ? z : 1, below = fabs(z) > 1e-6 ? x : 1;
        volatilities[i] = base * above * (1 + drift * contracts[i].years) / (below * (1 + skew * (1.0 / 24 + skew * (1.0 / 1920))));
    }
}

typedef struct {
    double price, size;
} Trade;

typedef struct {
    double open, high, low, close, volume, mean_price;
} Candle;

void candles(RANGE, IN(int) starts, IN(Trade) trades, OUT(Candle) out) {
    for (long i = lo; i < hi; i++) {
        long first = starts[i], end = starts[i + 1];
        double open = trades[first].price, high = open, low = open, volume = 0, turnover = 0;
#pragma omp simd reduction(max : high) reduction(min : low) reduction(+ : volume, turnover)
        for (long k = first; k < end; k++) {
            double price = trades[k].price, size = trades[k].size;
            high = MAX(high, price), low = MIN(low, price), volume += size, turnover += price * size;
        }
        out[i] = (Candle){open, high, low, trades[end - 1].price, volume, turnover / volume};
    }
}

// The variances of four assets advance together; the last may repeat to fill them. The logarithms then run along each asset's days.
void garch(RANGE, long days, IN(double) models, IN(double) returns, OUT(double) likelihoods) {
    enum { STRIP = 4 };
    _Alignas(64) double variances[STRIP][(days + 7) & -8];
    double constant = days * log(2 * M_PI);
    for (long first = lo; first < hi; first += STRIP) {
        double omega[STRIP], alpha[STRIP], beta[STRIP], v[STRIP];
        const double *r[STRIP];
        for (int l = 0; l < STRIP; l++) {
            long i = MIN(first + l, hi - 1);
            omega[l] = models[3 * i], alpha[l] = models[3 * i + 1], beta[l] = models[3 * i + 2], r[l] = returns + i * days;
            v[l] = omega[l] / (1 - alpha[l] - beta[l]);
        }
        for (long t = 0; t < days; t++)
            for (int l = 0; l < STRIP; l++) variances[l][t] = v[l], v[l] = omega[l] + alpha[l] * r[l][t] * r[l][t] + beta[l] * v[l];
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            const double *own = returns + (first + l) * days, *variance = variances[l];
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (long t = 0; t < days; t++) sum += log(variance[t]) + own[t] * own[t] / variance[t];
            likelihoods[first + l] = -0.5 * (constant + sum);
        }
    }
}

// The averages of four assets advance together; the last may repeat to fill them. The changes and the quotients run along each asset's days.
void rsi(RANGE, long days, long period, IN(double) closes, OUT(double) indexes) {
    enum { STRIP = 4 };
    long steps = days - 1, padded = (steps + 7) & -8;
    _Alignas(64) double fresh[padded], kept[padded], gains[STRIP][padded], losses[STRIP][padded];
    for (long t = 0; t < steps; t++) fresh[t] = 1.0 / MIN(t + 1, period), kept[t] = 1 - fresh[t];
    for (long first = lo; first < hi; first += STRIP) {
        for (int l = 0; l < STRIP; l++) {
            const double *prices = closes + MIN(first + l, hi - 1) * days;
#pragma omp simd
            for (long t = 0; t < steps; t++) {
                double change = (prices[t + 1] - prices[t]) * fresh[t];
                gains[l][t] = MAX(change, 0), losses[l][t] = MAX(-change, 0);
            }
        }
        double gain[STRIP] = {0}, loss[STRIP] = {0};
        for (long t = 0; t < steps; t++)
            for (int l = 0; l < STRIP; l++) gains[l][t] = gain[l] = gain[l] * kept[t] + gains[l][t], losses[l][t] = loss[l] = loss[l] * kept[t] + losses[l][t];
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            double *to = indexes + (first + l) * steps;
#pragma omp simd
            for (long t = 0; t < steps; t++) {
                double total = gains[l][t] + losses[l][t], index = 100 * gains[l][t] / total;
                to[t] = total == 0 ? 50 : index;
            }
        }
    }
}

typedef struct {
    double notional, rate, start;
    i64 payments;
} Swap;

// The dates of as many swaps as fit are listed together, eight at a time, and discounted in flat loops.
void swaps(RANGE, IN(double) curve, IN(Swap) book, OUT(double) values) {
    enum { DATES = 1024 };
    _Alignas(64) double dates[DATES + 8];
    for (long first = lo, end = lo; first < hi; first = end) {
        long count = 0;
        for (; end < hi && count + book[end].payments < DATES; count += book[end++].payments + 1)
            for (int k = 0; k <= book[end].payments; k += 8) {
                double date = book[end].start + 0.5 * k;
#pragma omp simd
                for (int l = 0; l < 8; l++) dates[count + k + l] = date + 0.5 * l;
            }
#pragma omp simd
        for (long k = 0; k < count; k++) {
            double t = dates[k];
            int year = t;
            dates[k] = -t * (curve[year] + (curve[year + 1] - curve[year]) * (t - year));
        }
#pragma omp simd
        for (long k = 0; k < count; k++) dates[k] = exp(dates[k]);
        const double *factors = dates;
        for (long i = first; i < end; factors += book[i++].payments + 1) {
            Swap s = book[i];
            double odd = 0, even = 0;
            for (long k = 1; k < s.payments; k += 2) odd += factors[k], even += factors[k + 1];
            if (s.payments & 1) odd += factors[s.payments];
            values[i] = s.notional * (s.rate * 0.5 * (odd + even) - (factors[0] - factors[s.payments]));
        }
    }
}

// The peaks of four funds run ahead of their quotients; the last may repeat to fill them.
void drawdown(RANGE, long days, IN(double) values, OUT(double) losses) {
    enum { STRIP = 4 };
    _Alignas(64) double peaks[STRIP][(days + 7) & -8];
    for (long first = lo; first < hi; first += STRIP) {
        const double *funds[STRIP];
        double peak[STRIP] = {0};
        for (int l = 0; l < STRIP; l++) funds[l] = values + MIN(first + l, hi - 1) * days;
        for (long t = 0; t < days; t++)
#pragma GCC unroll 4
            for (int l = 0; l < STRIP; l++) peaks[l][t] = peak[l] = MAX(peak[l], funds[l][t]);
        for (int l = 0; l < MIN(STRIP, hi - first); l++) {
            double worst = 0;
#pragma omp simd reduction(max : worst)
            for (long t = 0; t < days; t++) {
                double loss = (peaks[l][t] - funds[l][t]) / peaks[l][t];
                worst = MAX(worst, loss);
            }
            losses[first + l] = worst;
        }
    }
}

typedef struct {
    double balance, rate;
    i64 months;
} Loan;

// A strip of loans runs until the longest ends; the last may repeat to fill it.
void mortgages(RANGE, IN(double) discounts, IN(double) prepayments, IN(Loan) loans, OUT(double) values) {
    for (long first = lo; first < hi; first += STRIP) {
        _Alignas(64) double balance[STRIP], rate[STRIP], months[STRIP], payment[STRIP], value[STRIP] = {0};
        long longest = 0;
        for (int l = 0; l < STRIP; l++) {
            Loan loan = loans[MIN(first + l, hi - 1)];
            balance[l] = loan.balance, rate[l] = loan.rate / 12, months[l] = loan.months, longest = MAX(longest, loan.months);
        }
#pragma omp simd
        for (int l = 0; l < STRIP; l++) payment[l] = balance[l] * rate[l] / (1 - pow(1 + rate[l], -months[l]));
        for (long month = 0; month < longest; month++) {
            double share = prepayments[month], discount = discounts[month], now = month;
#pragma omp simd
            for (int l = 0; l < STRIP; l++) {
                double owed = balance[l] - (payment[l] - balance[l] * rate[l]), early = owed * share;
                value[l] += (payment[l] + early) * (now < months[l] ? discount : 0);
                balance[l] = owed - early, payment[l] *= 1 - share;
            }
        }
        for (int l = 0; l < MIN(STRIP, hi - first); l++) values[first + l] = value[l];
    }
}
