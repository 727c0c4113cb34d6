// Each function reduces its argument exactly, then sums a series to double precision.
#include "common/math/scalar.h"

#define LN_2 0.69314718055994530942
#define RADIANS_PER_DEGREE (PI / 180)

// Within 45 degrees of zero: 1 - x^2/(n(n+1)) * (1 - x^2/((n+2)(n+3)) * (...)), from n = `first`.
static double alternating_series(double x, int first) {
    double sum = 1;
    for (int n = first + 16; n >= first; n -= 2)
        sum = 1 - sum * x * x * (1.0 / (n * (n + 1)));
    return sum;
}

static double sin_after_quarters(double degrees, int quarters) {
    if (!isfinite(degrees))
        return 0;
    const double turn = fabs(degrees) < 360 ? degrees : fmod(degrees, 360);
    const double nearest = floor(turn / 90 + 0.5);
    const double x = (turn - 90 * nearest) * RADIANS_PER_DEGREE;
    const int quadrant = ((int)nearest + quarters + 4) % 4;
    const double size = quadrant % 2 ? alternating_series(x, 1) : x * alternating_series(x, 2);
    return quadrant < 2 ? size : 0 - size;
}

double sin_degrees(double degrees) {
    return sin_after_quarters(degrees, 0);
}

double cos_degrees(double degrees) {
    return sin_after_quarters(degrees, 1);
}

// x + sign x^3/3 + x^5/5 + sign x^7/7...: atanh with a sign of 1 and atan with -1, for |x| < 0.2.
static double odd_series(double x, double sign) {
    static const double inverses[] = {1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                      1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1};
    const double square = sign * x * x;
    double sum = 0;
    for (int i = 0; i < (int)(sizeof inverses / sizeof *inverses); i++)
        sum = sum * square + inverses[i];
    return x * sum;
}

double atan2_degrees(double y, double x) {
    const double a = fabs(x), b = fabs(y);
    double degrees = b > 0 ? 45 : 0;
    if (a != b) {
        double tangent = a < b ? a / b : b / a;
        for (int halvings = 0; halvings < 2; halvings++)
            tangent /= 1 + sqrt(1 + tangent * tangent);
        degrees = 4 * odd_series(tangent, -1) / RADIANS_PER_DEGREE;
    }
    degrees = a < b ? 90 - degrees : degrees;
    degrees = x < 0 ? 180 - degrees : degrees;
    return y < 0 ? 0 - degrees : degrees;
}

double acos_degrees(double cosine) {
    cosine = clamp_double(cosine, -1, 1);
    return atan2_degrees(sqrt((1 - cosine) * (1 + cosine)), cosine);
}

double exp2_portable(double x) {
    static const double inverses[] = {1.0 / 13, 1.0 / 12, 1.0 / 11, 1.0 / 10, 1.0 / 9,
                                      1.0 / 8,  1.0 / 7,  1.0 / 6,  1.0 / 5,  1.0 / 4,
                                      1.0 / 3,  1.0 / 2,  1};
    x = clamp_double(x, -1100, 1100);
    const double whole = floor(x + 0.5), rest = (x - whole) * LN_2;
    double sum = 1;
    for (int i = 0; i < (int)(sizeof inverses / sizeof *inverses); i++)
        sum = 1 + sum * (rest * inverses[i]);
    return ldexp(sum, (int)whole);
}

double log2_portable(double x) {
    if (!isfinite(x))
        return x;
    int exponent;
    double mantissa = frexp(x, &exponent);
    if (mantissa * mantissa < 0.5) {
        mantissa *= 2;
        exponent--;
    }
    return exponent + odd_series((mantissa - 1) / (mantissa + 1), 1) * (2 / LN_2);
}

double pow_portable(double base, double exponent) {
    if (exponent == 0)
        return 1;
    if (!(base > 0))
        return 0;
    return exponent == 1 ? base : exp2_portable(exponent * log2_portable(base));
}
