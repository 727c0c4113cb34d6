// The page that a cutaway is shown on: a title, the drawing, and a column of notes at its right.
#pragma once

#include "common/draw/camera.h"
#include "common/draw/font.h"

enum {
    POSTER_BACKGROUND = 0x14171f,
    POSTER_PANEL = 0x1d222d,
    POSTER_INK = 0xf2f4f8,
    POSTER_FAINT_INK = 0x9aa4b8,
    POSTER_WALL = 0x8d97ad,
    POSTER_MARGIN = 28,
};

typedef struct {
    Arena *arena;
    Image page;
    Image drawing, notes; // parts of the page
    double line;          // how far down the notes have come
} Poster;

Poster poster_new(Arena *arena, const char *title, const char *subtitle);

// Each adds a line to the notes. A row has up to three cells, which may be null: one at the left,
// `indent` from the margin, and two that end at the right.
void poster_heading(Poster *poster, const char *text);
void poster_row(Poster *poster, uint32_t ink, double indent, const char *const cells[3]);
void poster_key(Poster *poster, uint32_t colour, const char *meaning);

// A label in a disc.
void draw_badge(Image image, Point centre, const char *label, Colour colour);

typedef struct {
    Vec3 at;
    const char *label;
    Colour colour;
} Pin;

// Badges on stalks, which lean and grow so that none covers another or its foot.
void poster_pins(const Poster *poster, const Camera *camera, const Pin *pins, int count);

// The directions of x and y and a scale, in the drawing's corner.
void poster_axes(const Poster *poster, const Camera *camera);
