// Pictures in memory, and flat shapes with smooth edges. Pixel (x, y) covers x to x + 1 and y to
// y + 1, from the top left. Whatever falls outside the picture is dropped.
#pragma once

#include "common/base/arena.h"
#include "common/math/scalar.h"

// As a screen shows them, from 0 to 1. `a` is opacity.
typedef struct {
    float r, g, b, a;
} Colour;

typedef struct {
    double x, y;
} Point;

typedef struct {
    uint8_t *pixels; // RGB
    int width, height;
    size_t stride; // bytes from one row to the next
} Image;

static inline Colour colour_of_hex(uint32_t rgb) {
    return (Colour){(float)(rgb >> 16) / 255, (float)(rgb >> 8 & 255) / 255,
                    (float)(rgb & 255) / 255, 1};
}

static inline Colour colour_mix(Colour a, Colour b, float t) {
    return (Colour){a.r + (b.r - a.r) * t, a.g + (b.g - a.g) * t, a.b + (b.b - a.b) * t,
                    a.a + (b.a - a.a) * t};
}

static inline Colour colour_dimmed(Colour colour, float factor) {
    return (Colour){colour.r * factor, colour.g * factor, colour.b * factor, colour.a};
}

static inline Colour colour_faded(Colour colour, float opacity) {
    return (Colour){colour.r, colour.g, colour.b, opacity};
}

Image image_new(Arena *arena, int width, int height, Colour background);

// A rectangle within the picture, sharing its pixels.
Image image_part(Image image, int x, int y, int width, int height);

Colour image_get(Image image, int x, int y);
void image_blend(Image image, int x, int y, Colour colour);

void draw_rectangle(Image image, int x, int y, int width, int height, Colour colour);
void draw_line(Image image, Point a, Point b, double width, Colour colour); // with round ends
void draw_disc(Image image, Point centre, double radius, Colour colour);
void draw_ring(Image image, Point centre, double radius, double width, Colour colour);

double distance_to_segment(Point point, Point a, Point b);

// How much of a pixel a stroke covers, given how far the pixel's centre is from its middle line.
static inline float stroke_coverage(double distance, double width) {
    return (float)clamp_double(width / 2 + 0.5 - distance, 0, 1);
}
