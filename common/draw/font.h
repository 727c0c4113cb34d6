// Lettering, from a font of pen strokes that serves at any size.
#pragma once

#include "common/draw/image.h"

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Alignment; // by halves of the width

typedef struct {
    double size; // the height of a capital, in pixels
    Colour colour;
    Alignment alignment;
    bool bold;
} Lettering;

// `at` is on the baseline. A character beyond printable ASCII is shown as a question mark.
void draw_text(Image image, Point at, Lettering lettering, const char *text);
double text_width(Lettering lettering, const char *text);

// The text, cut short and ended with dots if it is wider than `width`.
const char *text_fitted(Arena *arena, Lettering lettering, const char *text, double width);
