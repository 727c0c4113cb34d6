// Decimal numbers, as text.h declares them.
#include "common/base/text.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint64_t mantissa;
    int exponent; // of ten
    bool is_long; // the mantissa has outgrown a double's
} Decimal;

// Reads a run of digits into the mantissa; each moves the exponent by `step`.
static inline const char *scan_digits(const char *start, Decimal *decimal, int step) {
    const char *at = start;
    uint64_t mantissa = decimal->mantissa, seen = 0;
    for (; char_is_digit(*at); at++) {
        mantissa = mantissa * 10 + (uint64_t)(*at - '0');
        seen |= mantissa;
    }
    decimal->mantissa = mantissa;
    decimal->exponent += step * (int)(at - start);
    decimal->is_long |= seen >> 53 != 0;
    return at;
}

static const char *scan_exponent(const char *at, Decimal *decimal) {
    if (char_lower(*at) != 'e')
        return at;
    const char *digit = at + 1 + (at[1] == '+' || at[1] == '-');
    if (!char_is_digit(*digit))
        return at;
    int power = 0;
    for (; char_is_digit(*digit); digit++)
        power = min_int(power * 10 + (*digit - '0'), 100000);
    decimal->exponent += at[1] == '-' ? -power : power;
    return digit;
}

bool scan_number(const char **cursor, double *value) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const char *const start = *cursor + (**cursor == '+' || **cursor == '-');
    if (!char_is_digit(start[0]) && !(start[0] == '.' && char_is_digit(start[1])))
        return false;

    Decimal decimal = {0};
    const char *end = scan_digits(start, &decimal, 0);
    if (*end == '.')
        end = scan_digits(end + 1, &decimal, -1);
    end = scan_exponent(end, &decimal);

    // While mantissa and power are both exact as doubles, one operation rounds correctly, as
    // strtod would. Nearly every number in a map is of this kind.
    double size;
    const int power = decimal.exponent < 0 ? -decimal.exponent : decimal.exponent;
    if (decimal.is_long || (size_t)power >= COUNT_OF(powers))
        size = strtod(start, NULL);
    else if (decimal.exponent < 0)
        size = (double)(int64_t)decimal.mantissa / powers[power];
    else
        size = (double)(int64_t)decimal.mantissa * powers[power];
    if (!isfinite(size))
        return false;
    *value = **cursor == '-' ? 0 - size : size;
    *cursor = end;
    return true;
}

int parse_numbers(const char *text, double *values, int most) {
    for (int count = 0;; count++) {
        while (char_is_space(*text))
            text++;
        if (!*text)
            return count;
        if (count == most || !scan_number(&text, &values[count]) ||
            (*text && !char_is_space(*text)))
            return -1;
    }
}

bool parse_number(const char *text, double *value) {
    return parse_numbers(text, value, 1) == 1;
}
