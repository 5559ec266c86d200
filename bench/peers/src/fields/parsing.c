#include "../kernel.h"

// Without the early exit, gcc vectorises it.
void digits(RANGE, IN(u8) text, OUT(int) values) {
    for (long i = lo; i < hi; i++) {
        u32 value = 0;
        u8 greatest = 0;
        for (int k = 0; k < 8; k++) {
            u8 digit = text[8 * i + k] - '0';
            value = value * 10 + digit, greatest = MAX(greatest, digit);
        }
        values[i] = greatest > 9 ? -1 : value;
    }
}

void base64(RANGE, IN(u8) src, OUT(u8) dst) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (long i = lo; i < hi; i++) {
        u32 v = src[3 * i] << 16 | src[3 * i + 1] << 8 | src[3 * i + 2];
        for (int k = 0; k < 4; k++) dst[4 * i + k] = alphabet[v >> (18 - 6 * k) & 63];
    }
}

static inline u8 nibble(u8 c) {
    u8 digit = c - '0', letter = (c | 32) - 'a', value = letter + 10;
    return digit < 10 ? digit : letter < 6 ? value : 0;
}

void unhex(RANGE, IN(u8) text, OUT(u8) out) {
    for (long i = lo; i < hi; i++) out[i] = nibble(text[2 * i]) << 4 | nibble(text[2 * i + 1]);
}

// The sign, the whole part and the fraction are taken in turn.
void decimals(RANGE, IN(int) offsets, IN(u8) text, OUT(double) values) {
    for (long i = lo; i < hi; i++) {
        const u8 *c = text + offsets[i], *end = text + offsets[i + 1];
        long negative = *c == '-', value = 0, divisor = 1 - 2 * negative;
        for (c += negative; c < end && *c != '.'; c++) value = value * 10 + (*c - '0');
        for (c++; c < end; c++) value = value * 10 + (*c - '0'), divisor *= 10;
        values[i] = (double)value / divisor;
    }
}

// ASCII is skipped up to eight bytes at a time. A load may pass the end of the text, which the harness pads.
static inline int well_formed(const u8 *c, const u8 *end) {
    while (c < end) {
        u64 high;
        memcpy(&high, c, 8);
        high &= 0x8080808080808080;
        if (!high) {
            c += 8;
            continue;
        }
        c += __builtin_ctzll(high) / 8;
        if (c >= end) break;
        int lead = c[0], least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80, most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        int size = 2 + (lead >= 0xE0) + (lead >= 0xF0);
        if (lead < 0xC2 || lead > 0xF4 || c + size > end || c[1] < least || c[1] > most) return 0;
        if ((size > 2 && c[2] >> 6 != 2) || (size > 3 && c[3] >> 6 != 2)) return 0;
        c += size;
    }
    return 1;
}

void validutf8(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) valid) {
    for (long i = lo; i < hi; i++) valid[i] = well_formed(text + offsets[i], text + offsets[i + 1]);
}

static inline u32 two_digits(u32 tens, u32 units) { return (tens & 15) * 10 + (units & 15); }

// A time is five words, which a strip transposes: gcc does not vectorise loads at a stride of five.
void timestamps(RANGE, IN(u32) text, OUT(i64) seconds) {
    enum { STRIP = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
        _Alignas(64) u32 w[5][STRIP];
        for (long l = 0; l < count; l++)
            for (int k = 0; k < 5; k++) w[k][l] = text[5 * (first + l) + k];
        for (long l = 0; l < count; l++) {
            u32 a = w[0][l], b = w[1][l], c = w[2][l], d = w[3][l], e = w[4][l];
            u32 month = two_digits(b >> 8, b >> 16), year = two_digits(a, a >> 8) * 100 + two_digits(a >> 16, a >> 24) - (month <= 2);
            month += month <= 2 ? 9 : -3;
            int days = 365 * year + year / 4 - year / 100 + year / 100 / 4 + (153 * month + 2) / 5 + two_digits(c, c >> 8) - 719469;
            seconds[first + l] = (i64)days * 86400 + (two_digits(c >> 24, d) * 3600 + two_digits(d >> 16, d >> 24) * 60 + two_digits(e >> 8, e >> 16));
        }
    }
}

// A strip of addresses advances together, without branches. A load may pass the end of the text, which the harness pads.
void ipv4(RANGE, IN(int) offsets, IN(u8) text, OUT(u32) addresses) {
    enum { STRIP = 64 };
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
        _Alignas(64) u32 words[4][STRIP];
        for (long l = 0; l < count; l++)
            for (int k = 0; k < 4; k++) memcpy(&words[k][l], text + offsets[first + l] + 4 * k, 4);
        for (long l = 0; l < count; l++) {
            int length = offsets[first + l + 1] - offsets[first + l], octet = 0, dots = 0, digits = 0, bad = -(length > 15);
            u32 address = 0;
#pragma GCC unroll 15
            for (int k = 0; k < 15; k++) {
                int c = (int)(words[k / 4][l] >> k % 4 * 8 & 255) - '0', inside = (k - length) >> 31;
                int digit = inside & -((u32)c < 10), dot = inside & -(c == '.' - '0');
                bad |= (inside & ~(digit | dot)) | (dot & (digits - 1));
                address = dot ? address << 8 | octet : address;
                octet = (octet + (digit & (octet * 9 + c))) & ~dot, digits = (digits - digit) & ~dot, dots -= dot;
                bad |= (3 - digits) | (255 - octet);
            }
            addresses[first + l] = (bad < 0) | (dots != 3) | (digits == 0) ? 0 : address << 8 | octet;
        }
    }
}

// A strip of bytes is compared at once, and only commas and quotes are visited. It may pass the end of the text, which the harness pads.
void csv(RANGE, long columns, IN(int) offsets, IN(u8) text, OUT(int) ends, OUT(int) counts) {
    enum { STRIP = 32 };
    u32 bit[STRIP];
    for (int l = 0; l < STRIP; l++) bit[l] = 1u << l;
    for (long i = lo; i < hi; i++) {
        const u8 *record = text + offsets[i];
        int length = offsets[i + 1] - offsets[i], field = 0, quoted = 0, *row = ends + i * columns;
        for (long first = 0; first < length; first += STRIP) {
            u32 marks = 0;
#pragma GCC unroll 1
            for (int l = 0; l < STRIP; l++) marks |= bit[l] & -(u32)((record[first + l] == ',') | (record[first + l] == '"'));
            for (marks &= (1ull << MIN(length - first, STRIP)) - 1; marks; marks &= marks - 1) {
                int at = first + __builtin_ctz(marks), quote = record[at] == '"';
                if (field < columns) row[field] = at;
                quoted ^= quote, field += !(quoted | quote);
            }
        }
        if (field < columns) row[field] = length;
        counts[i] = field + 1;
    }
}

// The top bit of each byte of the word that equals c.
static inline u64 matches(u64 word, u8 c) {
    const u64 low = 0x7F7F7F7F7F7F7F7F;
    u64 x = word ^ c * 0x0101010101010101ull;
    return ~(((x & low) + low) | x | low);
}

// Eight bytes without a % are copied as a word. Digits come from a table.
void urldecode(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) decoded, OUT(int) lengths) {
    i8 digit[256];
    memset(digit, -1, sizeof digit);
    for (int d = 0; d < 16; d++) digit[(u8) "0123456789abcdef"[d]] = digit[(u8) "0123456789ABCDEF"[d]] = d;
    for (long i = lo; i < hi; i++) {
        long at = offsets[i], end = offsets[i + 1], to = at;
        while (at < end) {
            for (u64 word; at + 8 <= end; at += 8, to += 8) {
                memcpy(&word, text + at, 8);
                if (matches(word, '%')) break;
                word ^= (matches(word, '+') >> 7) * ('+' ^ ' ');
                memcpy(decoded + to, &word, 8);
            }
            for (; at < end && text[at] != '%'; at++) decoded[to++] = text[at] ^ (text[at] == '+') * ('+' ^ ' ');
            if (at == end) break;
            int c = at + 2 < end ? digit[text[at + 1]] * 16 | digit[text[at + 2]] : -1;
            decoded[to++] = c < 0 ? '%' : c, at += c < 0 ? 1 : 3;
        }
        lengths[i] = to - offsets[i];
    }
}

// Above 15 if c is not a digit.
static inline u8 from_hex(u8 c) {
    u8 digit = c - '0', letter = (c | 32) - 'a', other = letter < 6 ? letter + 10 : 16;
    return digit < 10 ? digit : other;
}

// The digits of a strip are copied together, without the dashes, and converted in one flat loop. Errors are looked for afterwards.
void uuids(RANGE, IN(u8) text, OUT(u8) ids, OUT(u8) valid) {
    enum { STRIP = 64 };
    _Alignas(64) u8 digits[32 * STRIP], errors[16 * STRIP];
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
        for (long l = 0; l < count; l++) {
            const u8 *s = text + 36 * (first + l);
            u8 *d = digits + 32 * l;
            memcpy(d, s, 8), memcpy(d + 8, s + 9, 4), memcpy(d + 12, s + 14, 4), memcpy(d + 16, s + 19, 4), memcpy(d + 20, s + 24, 12);
        }
#pragma omp simd
        for (long k = 0; k < 16 * count; k++) {
            u8 high = from_hex(digits[2 * k]), low = from_hex(digits[2 * k + 1]);
            ids[16 * first + k] = high << 4 | low, errors[k] = (high | low) & 16;
        }
        for (long l = 0; l < count; l++) {
            const u8 *s = text + 36 * (first + l);
            u64 e[2];
            memcpy(e, errors + 16 * l, 16);
            int ok = !(e[0] | e[1]) && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-';
            valid[first + l] = ok;
            if (!ok) memset(ids + 16 * (first + l), 0, 16);
        }
    }
}

static inline u8 is(u8 c, u8 wanted) { return -(c == wanted); }

// A strip's bytes are classified in one flat loop. A product then collects one class's bits from each eight.
void jsonmarks(RANGE, IN(u8) text, OUT(u64) found) {
    enum { STRIP = 32 };
    _Alignas(64) union { u8 bytes[64 * STRIP]; u64 words[8 * STRIP]; } classes;
    _Alignas(64) union { u8 bytes[4][8 * STRIP]; u64 words[4][STRIP]; } planes;
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
#pragma omp simd
        for (long k = 0; k < 64 * count; k++) {
            u8 c = text[64 * first + k], folded = c | 32;
            u8 operator = is(folded, '{') | is(folded, '}') | is(c, ':') | is(c, ','), space = is(c, ' ') | is(c, '\t') | is(c, '\n') | is(c, '\r');
            classes.bytes[k] = (is(c, '"') & 1) | (is(c, '\\') & 2) | (operator & 4) | (space & 8);
        }
#pragma omp simd
        for (long w = 0; w < 8 * count; w++)
#pragma GCC unroll 4
            for (int class = 0; class < 4; class++) planes.bytes[class][w] = (classes.words[w] >> class & 0x0101010101010101) * 0x0102040810204080 >> 56;
        for (long l = 0; l < count; l++)
            for (int class = 0; class < 4; class++) found[4 * (first + l) + class] = planes.words[class][l];
    }
}

static inline u8 where(int condition, u8 value) { return (u8)-condition & value; }

// A strip's letters are converted in one flat loop, with 255 for a bad one. Each four are then joined as a word.
void unbase64(RANGE, IN(u8) text, OUT(u8) data, OUT(double) total) {
    enum { STRIP = 512 };
    _Alignas(64) union { u8 bytes[4 * STRIP]; u32 words[STRIP]; } s;
    int malformed = 0;
    for (long first = lo; first < hi; first += STRIP) {
        long count = MIN(STRIP, hi - first);
#pragma omp simd
        for (long k = 0; k < 4 * count; k++) {
            u8 c = text[4 * first + k], upper = c - 'A', lower = c - 'a', digit = c - '0';
            s.bytes[k] = (where(upper < 26, upper + 1) | where(lower < 26, lower + 27) | where(digit < 10, digit + 53) | where(c == '+', 63) | where(c == '/', 64)) - 1;
        }
#pragma omp simd reduction(+ : malformed)
        for (long k = 0; k < count; k++) {
            u32 w = s.words[k], bad = (w & 0x80808080) != 0, pairs = (w & 0x3F003F) << 6 | (w >> 8 & 0x3F003F);
            s.words[k] = ((pairs & 0xFFF) << 12 | pairs >> 16) & (bad - 1), malformed += bad;
        }
        u8 *to = data + 3 * first;
#pragma omp simd
        for (long k = 0; k < count; k++) to[3 * k] = s.bytes[4 * k + 2], to[3 * k + 1] = s.bytes[4 * k + 1], to[3 * k + 2] = s.bytes[4 * k];
    }
    *total = malformed;
}

static inline long past_quote(const u8 *text, long at, long end) {
    const u8 *quote = memchr(text + at, '"', end - at);
    return quote ? quote - text + 1 : end;
}

// Skips one byte, and reads the digits that follow.
static inline i64 leading_number(const u8 *text, long *at, long end) {
    i64 value = 0;
    for (++*at; *at < end && (u8)(text[*at] - '0') < 10; ++*at) value = 10 * value + (text[*at] - '0');
    return value;
}

void accesslog(RANGE, IN(int) offsets, IN(u8) text, OUT(int) statuses, OUT(i64) sizes) {
    for (long i = lo; i < hi; i++) {
        long end = offsets[i + 1], at = past_quote(text, past_quote(text, offsets[i], end), end);
        statuses[i] = leading_number(text, &at, end);
        sizes[i] = leading_number(text, &at, end);
    }
}

static inline u64 append(u64 number, u8 c, int *wrong) {
    u8 digit = c - '0', letter = c - 'A';
    *wrong |= (digit > 9) & (letter > 25);
    return digit <= 9 ? number * 10 + digit : number * 100 + letter + 10;
}

// The remainder is taken once for eight characters, which 64 bits can hold.
void iban(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) valid) {
    for (long i = lo; i < hi; i++) {
        const u8 *account = text + offsets[i];
        int length = offsets[i + 1] - offsets[i], wrong = 0, at = 4;
        valid[i] = 0;
        if (length < 15 || length > 34) continue;
        u64 number = 0;
        for (; at + 8 <= length; at += 8, number %= 97)
            for (int k = 0; k < 8; k++) number = append(number, account[at + k], &wrong);
        for (; at < length; at++) number = append(number, account[at], &wrong);
        number %= 97;
        for (int k = 0; k < 4; k++) number = append(number, account[k], &wrong);
        valid[i] = !wrong & (number % 97 == 1);
    }
}

static inline i64 parse_duration(const u8 *at, const u8 *end) {
    static const int milliseconds[256] = {['h'] = 3600000, ['m'] = 60000, ['s'] = 1000};
    if (at == end) return -1;
    u64 total = 0;
    while (at < end) {
        const u8 *start = at;
        u64 count = 0;
        for (; at < end && (u8)(*at - '0') <= 9; at++) count = count * 10 + *at - '0';
        if (at == start || at == end || !milliseconds[*at]) return -1;
        int milli = (at[0] == 'm') & (at + 1 < end) & (at[1] == 's');
        total += count * (milli ? 1 : milliseconds[*at]), at += 1 + milli;
    }
    return total * 1000000;
}

// Units come from a table, and the byte after one is read even past the end.
void durations(RANGE, IN(int) offsets, IN(u8) text, OUT(i64) out) {
    for (long i = lo; i < hi; i++) out[i] = parse_duration(text + offsets[i], text + offsets[i + 1]);
}

static inline u32 big32(const u8 *at) { return (u32)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3]; }
static inline u16 big16(const u8 *at) { return at[0] << 8 | at[1]; }

typedef struct {
    u32 source, destination, source_port, destination_port, protocol;
} Flow;

// The tag and the protocol, which are hard to predict, take no branch.
static inline Flow parse_frame(const u8 *frame, const u8 *end) {
    if (end - frame < 38) return (Flow){0};
    const u8 *packet = frame + 14 + 4 * (big16(frame + 12) == 0x8100);
    int header = (packet[0] & 15) * 4;
    if (big16(packet - 2) != 0x0800 || (u8)(packet[0] - 0x45) > 10 || end - packet < header + 4) return (Flow){0};
    u32 protocol = packet[9], has_ports = ((big16(packet + 6) & 0x1FFF) == 0) & ((protocol == 6) | (protocol == 17));
    u32 ports = big32(packet + header) & -has_ports;
    return (Flow){big32(packet + 12), big32(packet + 16), ports >> 16, ports & 0xFFFF, protocol};
}

void packets(RANGE, IN(int) offsets, IN(u8) capture, OUT(Flow) flows) {
    for (long i = lo; i < hi; i++) flows[i] = parse_frame(capture + offsets[i], capture + offsets[i + 1]);
}

static inline u64 word_at(const u8 *at) {
    u64 word;
    memcpy(&word, at, 8);
    return word;
}

static inline int number(const u8 *text) {
    int n = 0;
    for (; *text != 1; text++)
        if (*text != '.') n = 10 * n + *text - '0';
    return n;
}

// A bit for each of 64 bytes that ends the field before one of the four tags. A product collects eight of them.
static inline u64 wanted_fields(const u8 *text) {
    _Alignas(64) u8 marks[64];
#pragma omp simd
    for (int k = 0; k < 64; k++) {
        u8 tens = text[k + 1], ones = text[k + 2];
        marks[k] = (text[k] == 1) & (text[k + 3] == '=') & ((((u8)(tens - '3') < 3) & (ones == '4')) | ((tens == '3') & (ones == '8')));
    }
    u64 found = 0;
    for (int k = 0; k < 64; k += 8) found |= word_at(marks + k) * 0x0102040810204080 >> 56 << k;
    return found;
}

// A message starts with its version, so each wanted tag follows another field.
void fix(RANGE, IN(int) offsets, IN(u8) messages, OUT(int) orders) {
    for (long i = lo; i < hi; i++) {
        int *order = memset(orders + 4 * i, 0, 4 * sizeof(int));
        for (long at = offsets[i], end = offsets[i + 1]; at < end; at += 64)
            for (u64 found = wanted_fields(messages + at) & ~0ull >> MAX(at + 64 - end, 0); found; found &= found - 1) {
                const u8 *tag = messages + at + __builtin_ctzll(found) + 1;
                order[tag[1] == '8' ? 2 : tag[0] == '3' ? 0 : tag[0] == '4' ? 3 : 1] = number(tag + 3);
            }
    }
}

static inline void widen(OUT(u16) to, IN(u8) from) {
#pragma omp simd
    for (int k = 0; k < 16; k++) to[k] = from[k];
}

static inline int is_ascii(const u8 *s) { return !((word_at(s) | word_at(s + 8)) & 0x8080808080808080); }

// Sixteen bytes of ASCII are widened together. A string's last ones may overlap those before.
void toutf16(RANGE, IN(int) offsets, IN(u8) text, OUT(u16) units, OUT(int) lengths) {
    for (long i = lo; i < hi; i++) {
        const u8 *start = text + offsets[i], *s = start, *end = text + offsets[i + 1];
        u16 *out = units + offsets[i];
        while (s < end) {
            long left = end - s;
            if (left >= 16 && is_ascii(s)) {
                widen(out, s), s += 16, out += 16;
                continue;
            }
            if (left < 16 && end - start >= 16 && is_ascii(end - 16)) {
                out += left, widen(out - 16, end - 16);
                break;
            }
            for (const u8 *stop = MIN(s + 16, end); s < stop;) {
                u32 w = word_at(s), c;
                if (!(w & 0x80)) *out++ = *s++;
                else if ((w & 0xC0E0) == 0x80C0 && end - s >= 2 && (c = (w & 31) << 6 | (w >> 8 & 63)) >= 0x80) *out++ = c, s += 2;
                else if ((w & 0xC0C0F0) == 0x8080E0 && end - s >= 3 && (c = (w & 15) << 12 | (w >> 2 & 0xFC0) | (w >> 16 & 63)) >= 0x800 && c >> 11 != 27)
                    *out++ = c, s += 3;
                else if ((w & 0xC0C0C0F8) == 0x808080F0 && end - s >= 4 &&
                         (c = ((w & 7) << 18 | (w << 4 & 0x3F000) | (w >> 10 & 0xFC0) | (w >> 24 & 63)) - 0x10000) < 0x100000)
                    *out++ = 0xD800 | c >> 10, *out++ = 0xDC00 | (c & 1023), s += 4;
                else *out++ = 0xFFFD, s++;
            }
        }
        lengths[i] = out - (units + offsets[i]);
    }
}
