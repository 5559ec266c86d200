#include "../kernel.h"

// A field is loaded as one word, to avoid gathers of bytes.
export void digits(RANGE, IN(u64) text, OUT(int) values) {
    foreach (i = lo ... hi) {
        u64 field = text[i];
        u32 halves[2] = {(u32)field, (u32)(field >> 32)}, value = 0, greatest = 0;
#pragma unroll
        for (uniform int k = 0; k < 8; k++) {
            u32 digit = (halves[k / 4] >> k % 4 * 8 & 255) - 48;
            value = value * 10 + digit, greatest = max(greatest, digit);
        }
        values[i] = greatest > 9 ? -1 : (int)value;
    }
}

// Comparisons stand in for the alphabet, to avoid gathers of bytes.
static inline u32 letter(int v) { return v + (v < 26 ? 65 : v < 52 ? 71 : v < 62 ? -4 : v == 62 ? -19 : -16); }

export void base64(RANGE, IN(u8) src, OUT(u32) dst) {
    foreach (i = lo ... hi) {
        u32 four = *((const uniform u32 *)(src + 3 * i));
        u32 v = (four & 255) << 16 | (four & 0xFF00) | (four >> 16 & 255);
        dst[i] = letter(v >> 18) | letter(v >> 12 & 63) << 8 | letter(v >> 6 & 63) << 16 | letter(v & 63) << 24;
    }
}

static inline u8 nibble(u8 c) {
    u8 digit = c - (u8)48, letter = (c | (u8)32) - (u8)97;
    return digit < (u8)10 ? digit : letter < (u8)6 ? letter + (u8)10 : (u8)0;
}

export void unhex(RANGE, IN(u16) text, OUT(u8) out) {
    foreach (i = lo ... hi) out[i] = nibble((u8)text[i]) * (u8)16 | nibble((u8)(text[i] >> 8));
}

// One gather brings four bytes. It may pass the end of the text, which the harness pads.
export void decimals(RANGE, IN(int) offsets, IN(u8) text, OUT(double) values) {
    foreach (i = lo ... hi) {
        int start = offsets[i];
        int length = offsets[i + 1] - start, fraction = 0;
        double value = 0, divisor = 1;
        uniform int longest = reduce_max(length);
        for (uniform int k = 0; k < longest; k += 4) {
            int four = *((const uniform int *)(text + start + min(k, length)));
#pragma unroll
            for (uniform int b = 0; b < 4; b++) {
                int c = select(k + b < length, four >> 8 * b & 255, 0);
                value = select(c >= 48, value * 10 + (c - 48), value);
                divisor *= select(c == 45, -1, select(c >= 48, 1 + fraction, 1));
                fraction = select(c == 46, 9, fraction);
            }
        }
        values[i] = value / divisor;
    }
}

// One gather brings four bytes, which hold a whole character or a run of ASCII. It may pass the end of the text, which the harness pads.
export void validutf8(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) valid) {
    foreach (i = lo ... hi) {
        int at = offsets[i], end = offsets[i + 1], good = 1;
        while (at < end) {
            int four = *((const uniform int *)(text + at));
            int lead = four & 255, second = four >> 8 & 255;
            int run = select((four & 0x8000) != 0, 1, select((four & 0x800000) != 0, 2, select(four < 0, 3, 4)));
            int size = select(lead < 0xE0, 2, select(lead < 0xF0, 3, 4));
            int least = (int)0x80 + select(lead == 0xE0, 0x20, select(lead == 0xF0, 0x10, 0));
            int most = (int)0xBF - select(lead == 0xED, 0x20, select(lead == 0xF4, 0x30, 0));
            int tails = ((four >> 16) ^ 0x8080) & select(lead < 0xE0, 0, select(lead < 0xF0, (int)0xC0, (int)0xC0C0));
            bool bad = or(or(or(lead < 0xC2, lead > 0xF4), or(second < least, second > most)), or(tails != 0, at + size > end));
            good = select(and(lead >= 0x80, bad), 0, good);
            at += select(lead < 0x80, run, size);
        }
        valid[i] = good;
    }
}

static inline u32 two_digits(u32 tens, u32 units) { return (tens & 15) * 10 + (units & 15); }

// A time is loaded as five words, to avoid gathers of bytes.
export void timestamps(RANGE, IN(u32) text, OUT(i64) seconds) {
    foreach (i = lo ... hi) {
        u32 a = text[5 * i], b = text[5 * i + 1], c = text[5 * i + 2], d = text[5 * i + 3], e = text[5 * i + 4];
        u32 month = two_digits(b >> 8, b >> 16);
        u32 year = two_digits(a, a >> 8) * 100 + two_digits(a >> 16, a >> 24) - (month <= 2 ? 1 : 0);
        month = month <= 2 ? month + 9 : month - 3;
        u32 century = year / 100;
        int days = 365 * year + (year >> 2) - century + (century >> 2) + (153 * month + 2) / 5 + two_digits(c, c >> 8) - 719469;
        seconds[i] = (i64)days * 86400 + (two_digits(c >> 24, d) * 3600 + two_digits(d >> 16, d >> 24) * 60 + two_digits(e >> 8, e >> 16));
    }
}

// One gather brings four bytes. It may pass the end of the text, which the harness pads.
export void ipv4(RANGE, IN(int) offsets, IN(u8) text, OUT(u32) addresses) {
    foreach (i = lo ... hi) {
        int start = offsets[i];
        int length = offsets[i + 1] - start, address = 0, octet = 0, dots = 0, digits = 0, four;
        bool bad = length > 15;
#pragma unroll
        for (uniform int k = 0; k < 15; k++) {
            if ((k & 3) == 0) four = *((const uniform int *)(text + k + start));
            int c = (four >> (k & 3) * 8 & 255) - 48;
            bool inside = k < length;
            bool digit = and(inside, (u32)c < 10), dot = and(inside, and(c == -2, digits > 0));
            address = select(dot, address << 8 | octet, address), dots = select(dot, dots + 1, dots);
            octet = select(digit, octet * 10 + c, select(dot, 0, octet)), digits = select(digit, digits + 1, select(dot, 0, digits));
            bad = or(or(bad, and(inside, !or(digit, dot))), or(digits > 3, octet > 255));
        }
        addresses[i] = select(or(bad, or(dots != 3, digits == 0)), 0, address << 8 | octet);
    }
}

// The lanes compare bytes, and only commas and quotes are visited. A load may pass the end of the text, which the harness pads.
export void csv(RANGE, uniform int columns, IN(int) offsets, IN(u8) text, OUT(int) ends, OUT(int) counts) {
    for (uniform int i = lo; i < hi; i++) {
        IN(u8) record = text + offsets[i];
        OUT(int) row = ends + i * columns;
        uniform int length = offsets[i + 1] - offsets[i], field = 0, quoted = 0;
        for (uniform int first = 0; first < length; first += 64) {
            uniform u64 marks = 0;
#pragma unroll
            for (uniform int g = 0; g < 64; g += programCount) {
                u8 c = (record + first + g)[programIndex];
                marks |= ((uniform u64)packmask(or(c == (u8)44, c == (u8)34)) & ~0ull >> (64 - programCount)) << g;
            }
            for (marks &= ~0ull >> max(first + 64 - length, 0); marks != 0; marks &= marks - 1) {
                uniform int at = first + count_trailing_zeros(marks);
                uniform int quote = record[at] == 34 ? 1 : 0;
                if (field < columns) row[field] = at;
                quoted ^= quote, field += 1 - (quoted | quote);
            }
        }
        if (field < columns) row[field] = length;
        counts[i] = field + 1;
    }
}

#define PERCENT 37
#define PLUS 43
#define SPACE 32

// The top bit of each byte of the word that equals c.
static inline uniform u64 matches(uniform u64 word, uniform u64 c) {
    uniform u64 low = 0x7F7F7F7F7F7F7F7Full, x = word ^ c * 0x0101010101010101ull;
    return ~(((x & low) + low) | x | low);
}

// Scalar on purpose, to avoid gathers and scatters of bytes. Eight bytes without a % are copied as a word. Digits come from a table.
export void urldecode(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) decoded, OUT(int) lengths) {
    uniform i8 digit[256];
    foreach (c = 0 ... 256) digit[c] = c >= 48 && c <= 57 ? c - 48 : (c | 32) >= 97 && (c | 32) <= 102 ? (c | 32) - 87 : -1;
    for (uniform int i = lo; i < hi; i++) {
        uniform i64 at = offsets[i], end = offsets[i + 1], to = offsets[i];
        while (at < end) {
            for (; at + 8 <= end; at += 8, to += 8) {
                uniform u64 word = *((IN(u64))(text + at));
                if (matches(word, PERCENT) != 0) break;
                *((OUT(u64))(decoded + to)) = word ^ (matches(word, PLUS) >> 7) * (PLUS ^ SPACE);
            }
            for (; at < end && text[at] != PERCENT; at++, to++) decoded[to] = text[at] == PLUS ? SPACE : text[at];
            if (at == end) break;
            uniform int c = -1;
            if (at + 2 < end) c = (uniform int)digit[text[at + 1]] * 16 | (uniform int)digit[text[at + 2]];
            decoded[to] = c < 0 ? PERCENT : c;
            to++, at += c < 0 ? 1 : 3;
        }
        lengths[i] = to - offsets[i];
    }
}

// Above 15 if c is not a digit.
static inline u8 from_hex(u8 c) {
    u8 digit = c - (u8)48, letter = (c | (u8)32) - (u8)97;
    return (u8)select(digit < (u8)10, (i8)digit, select(letter < (u8)6, (i8)(letter + (u8)10), (i8)16));
}

// The digits of a strip are copied together, without the dashes, and converted in one flat loop. Errors are looked for afterwards.
static const uniform int STRIP = 64;
#define DASH 45
#define COPY(type, to, from) *((OUT(type))(d + to)) = *((IN(type))(s + from))
export void uuids(RANGE, IN(u8) text, OUT(u8) ids, OUT(u8) valid) {
    uniform u16 digits[16 * STRIP];
    uniform u64 errors[2 * STRIP];
    for (uniform int first = lo; first < hi; first += STRIP) {
        uniform int count = min(STRIP, hi - first);
        IN(u8) strip = text + 36 * (uniform i64)first;
        OUT(u8) to = ids + 16 * (uniform i64)first;
        for (uniform int l = 0; l < count; l++) {
            IN(u8) s = strip + 36 * l;
            OUT(u8) d = (OUT(u8)) &digits[16 * l];
            COPY(u64, 0, 0), COPY(u32, 8, 9), COPY(u32, 12, 14), COPY(u32, 16, 19), COPY(u32, 20, 24), COPY(u64, 24, 28);
        }
        foreach (k = 0 ... 16 * count) {
            u8 high = from_hex((u8)digits[k]), low = from_hex((u8)(digits[k] >> 8));
            to[k] = high << 4 | low, ((OUT(u8)) &errors[0])[k] = (high | low) & (u8)16;
        }
        for (uniform int l = 0; l < count; l++) {
            IN(u8) s = strip + 36 * l;
            uniform bool ok = (errors[2 * l] | errors[2 * l + 1]) == 0 && s[8] == DASH && s[13] == DASH && s[18] == DASH && s[23] == DASH;
            valid[first + l] = ok ? 1 : 0;
            if (!ok) ((OUT(u64))to)[2 * l] = 0, ((OUT(u64))to)[2 * l + 1] = 0;
        }
    }
}

// The lanes compare bytes, and their masks are the result. The numbers are those of " \ { } : , and of the four spaces.
#define BITS(condition) ((uniform u64)packmask(condition) & ~0ull >> (64 - programCount))
export void jsonmarks(RANGE, IN(u8) text, OUT(u64) found) {
    for (uniform i64 i = lo; i < hi; i++) {
        uniform u64 quotes = 0, backslashes = 0, operators = 0, spaces = 0;
#pragma unroll
        for (uniform int g = 0; g < 64; g += programCount) {
            u8 c = (text + 64 * i + g)[programIndex];
            u8 folded = c | (u8)32;
            quotes |= BITS(c == (u8)34) << g, backslashes |= BITS(c == (u8)92) << g;
            operators |= BITS(or(or(folded == (u8)123, folded == (u8)125), or(c == (u8)58, c == (u8)44))) << g;
            spaces |= BITS(or(or(c == (u8)32, c == (u8)9), or(c == (u8)10, c == (u8)13))) << g;
        }
        found[4 * i] = quotes, found[4 * i + 1] = backslashes, found[4 * i + 2] = operators, found[4 * i + 3] = spaces;
    }
}

// A strip's letters are converted in one flat loop, with 255 for a bad one; the numbers are those of A a 0 + /.
// Each four are then joined as a word, and shuffles close the gaps between the groups' three bytes.
static const uniform int GROUPS = 512;
export void unbase64(RANGE, IN(u8) text, OUT(u8) data, OUT(double) total) {
    uniform u32 words[GROUPS];
    OUT(u8) bytes = (OUT(u8))&words[0];
    int malformed = 0;
    int source = min(4 * (int)programIndex / 3, programCount - 2), skipped = 8 * ((int)programIndex % 3);
    for (uniform int first = lo; first < hi; first += GROUPS) {
        uniform int count = min(GROUPS, hi - first);
        IN(u8) from = text + 4 * (uniform i64)first;
        OUT(u8) to = data + 3 * (uniform i64)first;
        foreach (k = 0 ... 4 * count) {
            u8 c = from[k];
            u8 upper = c - (u8)65, lower = c - (u8)97, digit = c - (u8)48;
            i8 value = select(c == (u8)43, (i8)62, select(c == (u8)47, (i8)63, (i8)-1));
            value = select(digit < (u8)10, (i8)(digit + (u8)52), value);
            bytes[k] = select(upper < (u8)26, (i8)upper, select(lower < (u8)26, (i8)(lower + (u8)26), value));
        }
        foreach (k = 0 ... count) {
            u32 w = words[k];
            bool bad = (w & 0x80808080) != 0;
            int group = (w << 2 & 0xFC) | (w >> 12 & 3) | (w << 4 & 0xF000) | (w >> 10 & 0xF00) | (w << 6 & 0xC00000) | (w >> 8 & 0x3F0000);
            words[k] = select(bad, (int)0, group), malformed += select(bad, (int)1, (int)0);
        }
        uniform int k = 0;
        for (; 3 * k + 4 * programCount <= 3 * count; k += programCount) { // the next store overwrites the last quarter
            int group = words[k + programIndex];
            ((OUT(int))(to + 3 * k))[programIndex] = shuffle(group, source) >> skipped | shuffle(group, source + 1) << (24 - skipped);
        }
        if (k + programCount <= count) {
            int group = words[k + programIndex];
            int joined = shuffle(group, source) >> skipped | shuffle(group, source + 1) << (24 - skipped);
            if (programIndex < programCount / 4 * 3) ((OUT(int))(to + 3 * k))[programIndex] = joined;
            k += programCount;
        }
        for (; k < count; k++) to[3 * k] = bytes[4 * k], to[3 * k + 1] = bytes[4 * k + 1], to[3 * k + 2] = bytes[4 * k + 2];
    }
    *total = reduce_add(malformed);
}

static const uniform u8 QUOTE = 34, ZERO = 48;

// Compares a gang of bytes at a time, past the end of the line.
static inline uniform int past_quote(IN(u8) text, uniform int at, uniform int end) {
    for (; at < end; at += programCount) {
        uniform u64 found = (uniform u64)packmask((text + at)[programIndex] == QUOTE) & ~0ull >> (64 - programCount);
        if (found != 0) return min(at + (uniform int)count_trailing_zeros(found) + 1, end);
    }
    return end;
}

// Skips one byte, and reads the digits that follow.
static inline uniform i64 leading_number(IN(u8) text, uniform int &at, uniform int end) {
    uniform i64 value = 0;
    for (at++; at < end && (uniform u8)(text[at] - ZERO) < 10; at++) value = 10 * value + (text[at] - ZERO);
    return value;
}

export void accesslog(RANGE, IN(int) offsets, IN(u8) text, OUT(int) statuses, OUT(i64) sizes) {
    for (uniform int i = lo; i < hi; i++) {
        uniform int end = offsets[i + 1];
        uniform int at = past_quote(text, past_quote(text, offsets[i], end), end);
        statuses[i] = leading_number(text, at, end);
        sizes[i] = leading_number(text, at, end);
    }
}

// Appends up to four characters of a word. The remainder is taken once for two, which 32 bits can hold.
static inline void append(u32 word, int count, u32 &number, bool &wrong) {
#pragma unroll
    for (uniform int k = 0; k < 4; k++) {
        u32 c = word >> 8 * k & 255;
        u32 digit = c - 48, letter = c - 65;
        wrong = or(wrong, and(k < count, and(digit > 9, letter > 25)));
        number = select(k < count, select(digit <= 9, (int)(number * 10 + digit), (int)(number * 100 + letter + 10)), (int)number);
        if (k & 1) number %= 97;
    }
}

#define WORD_AT(bytes) *((const uniform u32 *varying)(bytes))

// Each lane has an account, which it loads a word at a time, past its end.
export void iban(RANGE, IN(int) offsets, IN(u8) text, OUT(u8) valid) {
    foreach (i = lo ... hi) {
        int start = offsets[i], end = offsets[i + 1];
        bool wrong = or(end - start < 15, end - start > 34);
        u32 number = 0;
        for (int at = start + 4; at < end; at += 4) append(WORD_AT(text + at), end - at, number, wrong);
        append(WORD_AT(text + start), 4, number, wrong);
        valid[i] = select(and(!wrong, number == 1), (int)1, (int)0);
    }
}

// Each lane has a duration, which it loads a word at a time, past its end. A count has at most nine digits.
export void durations(RANGE, IN(int) offsets, IN(u8) text, OUT(i64) out) {
    const uniform int ZERO = 48, H = 104, M = 109, S = 115, HOUR = 3600000, MINUTE = 60000, SECOND = 1000;
    foreach (i = lo ... hi) {
        int at = offsets[i], end = offsets[i + 1];
        i64 total = 0;
        bool wrong = at == end;
        while (at < end) {
            int start = at, count = 0;
            u32 word = WORD_AT(text + at);
            while (and(at < end, (word & 255) - ZERO <= 9)) {
                count = count * 10 + (word & 15), at++, word >>= 8;
                if (word < 256) word = WORD_AT(text + at);
            }
            int c = word & 255;
            bool milli = and((word & 0xFFFF) == (S << 8 | M), at + 1 < end);
            int unit = milli ? 1 : c == H ? HOUR : c == M ? MINUTE : c == S ? SECOND : 0;
            wrong = or(wrong, or(unit == 0, or(at == start, at == end)));
            total += (i64)count * unit, at += milli ? 2 : 1;
        }
        out[i] = wrong ? -1ll : total * 1000000;
    }
}

static inline u32 swapped(u32 w) { return w << 24 | (w & 0xFF00) << 8 | (w >> 8 & 0xFF00) | w >> 24; }

// Each lane has a frame. It loads every field as a word, even past the end, and then makes every test.
export void packets(RANGE, IN(int) offsets, IN(u8) capture, OUT(u32) flows) {
    foreach (i = lo ... hi) {
        int frame = offsets[i];
        u32 outer = WORD_AT(capture + (frame + 12));
        int packet = frame + ((outer & 0xFFFF) == 0x0081 ? 18 : 14);
        u32 kind = WORD_AT(capture + (packet - 2)), middle = WORD_AT(capture + (packet + 6));
        u32 protocol = middle >> 24;
        int header = (kind >> 16 & 15) * 4;
        bool valid = and(and((kind & 0xF0FFFF) == 0x400008, header >= 20), packet + header + 4 <= offsets[i + 1]);
        bool has_ports = and(valid, and((middle & 0xFF1F) == 0, or(protocol == 6, protocol == 17)));
        u32 source = swapped(WORD_AT(capture + (packet + 12))), destination = swapped(WORD_AT(capture + (packet + 16)));
        u32 ports = swapped(WORD_AT(capture + (packet + header)));
        ports = has_ports ? ports : 0;
        flows[5 * i] = valid ? source : 0, flows[5 * i + 1] = valid ? destination : 0;
        flows[5 * i + 2] = ports >> 16, flows[5 * i + 3] = ports & 0xFFFF, flows[5 * i + 4] = valid ? protocol : 0;
    }
}

// ISPC has no character constants.
static const uniform u8 END = 1, POINT = 46, THREE = 51, FOUR = 52, EIGHT = 56, EQUALS = 61;

static inline uniform int number(IN(u8) text) {
    uniform int n = 0;
    for (uniform i64 k = 0; text[k] != END; k++)
        if (text[k] != POINT) n = 10 * n + (uniform int)text[k] - ZERO;
    return n;
}

// A bit for each of 64 bytes that ends the field before one of the four tags.
static inline uniform u64 wanted_fields(IN(u8) text) {
    uniform u64 found = 0;
#pragma unroll
    for (uniform int g = 0; g < 64; g += programCount) {
        u8 tens = (text + g + 1)[programIndex], ones = (text + g + 2)[programIndex];
        bool tagged = and((text + g)[programIndex] == END, (text + g + 3)[programIndex] == EQUALS);
        bool wanted = or(and((u8)(tens - THREE) < (u8)3, ones == FOUR), and(tens == THREE, ones == EIGHT));
        found |= ((uniform u64)packmask(and(tagged, wanted)) & ~0ull >> (64 - programCount)) << g;
    }
    return found;
}

// A message starts with its version, so each wanted tag follows another field.
export void fix(RANGE, IN(int) offsets, IN(u8) messages, OUT(int) orders) {
    for (uniform i64 i = lo; i < hi; i++) {
        OUT(int) order = orders + 4 * i;
        order[0] = order[1] = order[2] = order[3] = 0;
        for (uniform int at = offsets[i], end = offsets[i + 1]; at < end; at += 64)
            for (uniform u64 found = wanted_fields(messages + at) & ~0ull >> max(at + 64 - end, (uniform int)0); found != 0; found &= found - 1) {
                IN(u8) tag = messages + at + count_trailing_zeros(found) + 1;
                order[tag[1] == EIGHT ? 2 : tag[0] == THREE ? 0 : tag[0] == FOUR ? 3 : 1] = number(tag + 3);
            }
    }
}

// Converts a string one character at a time, and returns its units.
static uniform int convert_slowly(IN(u8) s, uniform int length, OUT(u16) out) {
    uniform int n = 0;
    for (uniform int at = 0; at < length;) {
        uniform u32 w = *((IN(u32))(s + at));
        uniform u32 two = (w & 31) << 6 | (w >> 8 & 63);
        uniform u32 three = (w & 15) << 12 | (w >> 2 & 0xFC0) | (w >> 16 & 63);
        uniform u32 four = ((w & 7) << 18 | (w << 4 & 0x3F000) | (w >> 10 & 0xFC0) | (w >> 24 & 63)) - 0x10000;
        if ((w & 0x80) == 0) out[n++] = s[at++];
        else if ((w & 0xC0E0) == 0x80C0 && length - at >= 2 && two >= 0x80) out[n++] = two, at += 2;
        else if ((w & 0xC0C0F0) == 0x8080E0 && length - at >= 3 && three >= 0x800 && three >> 11 != 27) out[n++] = three, at += 3;
        else if ((w & 0xC0C0C0F8) == 0x808080F0 && length - at >= 4 && four < 0x100000)
            out[n++] = 0xD800 | four >> 10, out[n++] = 0xDC00 | (four & 1023), at += 4;
        else out[n++] = 0xFFFD, at++;
    }
    return n;
}

// Each lane decodes the character that may start at its byte, and those that do are packed together. From a gang
// that meets a malformed character, or one of four bytes, the rest of a string goes one character at a time.
export void toutf16(RANGE, IN(int) offsets, IN(u8) text, OUT(u16) units, OUT(int) lengths) {
    for (uniform i64 i = lo; i < hi; i++) {
        IN(u8) s = text + offsets[i];
        OUT(u16) out = units + offsets[i];
        uniform int length = offsets[i + 1] - offsets[i], n = 0, at = 0, packed[programCount];
        uniform u64 owed = 0; // the bytes at the gang's start that belong to the last one
        for (; at < length; at += programCount) {
            int left = length - at - programIndex, a = (s + at)[programIndex];
            bool within = left > 0;
            if (!any(and(within, a >= 0x80))) {
                if (within) (out + n)[programIndex] = a;
                n += min(length - at, programCount);
                continue;
            }
            int b = (int)(s + at + 1)[programIndex] ^ 0x80, c = (int)(s + at + 2)[programIndex] ^ 0x80;
            int pair = (a & 31) << 6 | b, triple = (a & 15) << 12 | b << 6 | c;
            bool one = and(within, a < 0x80), two = and(and(a >> 5 == 6, b < 64), and(left > 1, pair >= 0x80));
            bool three = and(and(and(a >> 4 == 14, (b | c) < 64), left > 2), and(triple >= 0x800, triple >> 11 != 27));
            uniform u64 longer = BITS(or(two, three)), longest = BITS(three);
            if ((BITS(one) | longer | longer << 1 | longest << 2 | owed) << (64 - programCount) != BITS(within) << (64 - programCount)) break;
            owed = longer >> (programCount - 1) | longest >> (programCount - 2);
            int code = select(one, a, select(two, pair, triple));
            if (or(one, or(two, three))) packed_store_active(packed, code);
            uniform int count = popcnt((uniform i64)(BITS(one) | longer));
            if (programIndex < count) (out + n)[programIndex] = packed[programIndex];
            n += count;
        }
        at += popcnt((uniform i64)owed);
        lengths[i] = at < length ? n + convert_slowly(s + at, length - at, out + n) : n;
    }
}
