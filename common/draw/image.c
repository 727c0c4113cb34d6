#include "common/draw/draw.h"

#include <string.h>

static uint8_t *pixel_at(Image image, int x, int y) {
    return image.pixels + (size_t)y * image.stride + (size_t)x * 3;
}

static uint8_t to_byte(float value) {
    return (uint8_t)(clamp_float(value, 0, 1) * 255 + 0.5f);
}

Image image_new(Arena *arena, int width, int height, Colour background) {
    const size_t stride = (size_t)width * 3;
    const Image image = {arena_alloc(arena, (size_t)height, stride), width, height, stride};
    draw_rectangle(image, 0, 0, width, 1, background);
    for (int y = 1; y < height; y++)
        memcpy(pixel_at(image, 0, y), image.pixels, stride);
    return image;
}

Image image_part(Image image, int x, int y, int width, int height) {
    return (Image){pixel_at(image, x, y), width, height, image.stride};
}

Colour image_get(Image image, int x, int y) {
    const uint8_t *pixel = pixel_at(image, x, y);
    return colour_of_hex((uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]));
}

void image_blend(Image image, int x, int y, Colour colour) {
    if (x < 0 || y < 0 || x >= image.width || y >= image.height || colour.a <= 0)
        return;
    if (colour.a < 1)
        colour = colour_mix(image_get(image, x, y), colour, colour.a);
    uint8_t *pixel = pixel_at(image, x, y);
    pixel[0] = to_byte(colour.r);
    pixel[1] = to_byte(colour.g);
    pixel[2] = to_byte(colour.b);
}

void draw_rectangle(Image image, int x, int y, int width, int height, Colour colour) {
    for (int row = y; row < y + height; row++)
        for (int column = x; column < x + width; column++)
            image_blend(image, column, row, colour);
}

double distance_to_segment(Point point, Point a, Point b) {
    const Point along = {b.x - a.x, b.y - a.y}, to = {point.x - a.x, point.y - a.y};
    const double square = along.x * along.x + along.y * along.y;
    const double t =
        square > 0 ? clamp_double((to.x * along.x + to.y * along.y) / square, 0, 1) : 0;
    const Point gap = {to.x - t * along.x, to.y - t * along.y};
    return sqrt(gap.x * gap.x + gap.y * gap.y);
}

// A stroke along the points that lie `radius` from a segment.
static void draw_around(Image image, Point a, Point b, double radius, double width, Colour colour) {
    const double reach = radius + width / 2 + 1;
    const int left = (int)clamp_double(min_double(a.x, b.x) - reach, 0, image.width);
    const int right = (int)clamp_double(max_double(a.x, b.x) + reach, 0, image.width);
    const int top = (int)clamp_double(min_double(a.y, b.y) - reach, 0, image.height);
    const int bottom = (int)clamp_double(max_double(a.y, b.y) + reach, 0, image.height);
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) {
            const double distance = distance_to_segment((Point){x + 0.5, y + 0.5}, a, b);
            const float coverage = stroke_coverage(fabs(distance - radius), width);
            image_blend(image, x, y, colour_faded(colour, colour.a * coverage));
        }
}

void draw_line(Image image, Point a, Point b, double width, Colour colour) {
    draw_around(image, a, b, 0, width, colour);
}

void draw_disc(Image image, Point centre, double radius, Colour colour) {
    draw_around(image, centre, centre, 0, 2 * radius, colour);
}

void draw_ring(Image image, Point centre, double radius, double width, Colour colour) {
    draw_around(image, centre, centre, radius, width, colour);
}
