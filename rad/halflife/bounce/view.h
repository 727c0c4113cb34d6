// What a patch sees, found by casting rays over its hemisphere. The rays are spread as the cosine
// is, so the light that it receives is simply the mean of what they meet.
#pragma once

#include "rad/halflife/lights/lights.h"
#include "rad/halflife/patches/patches.h"

// A ray that was filtered or gated on its way, or that counts for more or less than one.
typedef struct {
    int patch; // -1 for sky
    int gate;
    Vec3f filter;
    Vec3f direction;
} ShadedLink;

typedef struct {
    const int *links; // the patches met by plain rays
    const ShadedLink *partial;
    int link_count, shaded_count;
    int rays;
    int sky_count;
    Vec3f sky_directions; // their sum
} View;

// Some of a patch's rays. Each run of a power of two, from a multiple of it, is evenly spread.
typedef struct {
    int patch;
    int first, count;
} Volley;

// Directions about the normal come from a table, a third of a degree apart.
enum { TURN_STEPS = 1024 };

typedef struct {
    const Level *level;
    const Sources *sources;
    const Patches *patches;
    float turns[TURN_STEPS][2]; // cosine and sine
} Viewer;

const Viewer *viewer_new(const Level *level, const Sources *sources, const Patches *patches);

// Fills a view for each volley, with its lists in `arena`, which must not be `scratch`.
void views_cast(const Viewer *viewer, Arena *arena, Arena *scratch, const Volley *volleys,
                int count, View *views);

// Adds the sum over the rays. With null `leaving`, that is the sky's light alone.
void view_sum(const Viewer *viewer, int patch, const View *view, const Glow *leaving, Mix *mix);

// The sum over the rays of their brightness squared: in style 0, then with every style on.
void view_squares(const Viewer *viewer, int patch, const View *view, const Glow *leaving,
                  float squares[2]);
