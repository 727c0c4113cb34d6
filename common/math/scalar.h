// Scalar arithmetic that gives the same bits on every platform.
//
// Of libm only the exactly rounded functions are safe: sqrt, fabs, floor, ceil, round, trunc,
// fmod, frexp, ldexp. The others differ between libraries in the last bit, so ours stand in.
#pragma once

#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846

double sin_degrees(double degrees); // exact at multiples of 90
double cos_degrees(double degrees);
double atan2_degrees(double y, double x); // from -180 to 180
double acos_degrees(double cosine);       // clamps its argument
double exp2_portable(double x);
double log2_portable(double x);                    // of a positive number
double pow_portable(double base, double exponent); // 0 for a base of 0 or less, but x^0 is 1

static inline double min_double(double a, double b) {
    return a < b ? a : b;
}

static inline double max_double(double a, double b) {
    return a > b ? a : b;
}

// A NaN gives `low`, so the result is safe to convert to an integer.
static inline double clamp_double(double value, double low, double high) {
    return min_double(max_double(value, low), high);
}

static inline float min_float(float a, float b) {
    return a < b ? a : b;
}

static inline float max_float(float a, float b) {
    return a > b ? a : b;
}

static inline float clamp_float(float value, float low, float high) {
    return min_float(max_float(value, low), high);
}
