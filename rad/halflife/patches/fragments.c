#include "rad/halflife/patches/fragments.h"

// No wall is thinner, and no crack from rounding is wider.
#define TOUCHING 0.1

// Cells under more clutter than this are left whole: grouping takes the square of it.
enum { MOST_FRAGMENTS = 64 };

static double distance_to_outline(Winding winding, Vec3 point) {
    double least = 1e30;
    for (int from = winding.count - 1, to = 0; to < winding.count; from = to++) {
        const Vec3 gap =
            vec3_sub(segment_nearest(winding.points[from], winding.points[to], point), point);
        least = min_double(least, vec3_dot(gap, gap));
    }
    return sqrt(least);
}

static bool has_corner_on(Winding corners, Winding outline) {
    for (int i = 0; i < corners.count; i++)
        if (distance_to_outline(outline, corners.points[i]) < TOUCHING)
            return true;
    return false;
}

// Gives the group of one fragment to all that can be reached from it.
static void spread_group(Fragments *fragments, int from) {
    const Fragment *own = &fragments->at[from];
    for (int i = 0; i < fragments->count; i++) {
        Fragment *other = &fragments->at[i];
        if (other->group < 0 && (has_corner_on(own->winding, other->winding) ||
                                 has_corner_on(other->winding, own->winding))) {
            other->group = own->group;
            spread_group(fragments, i);
        }
    }
}

Fragments fragments_of_cell(Arena *arena, const Sampler *sampler, int surface, const Grid *grid,
                            int cell) {
    const Windings pieces = sampler_pieces(sampler, surface);
    Fragments fragments = {NEW_RAW(arena, Fragment, pieces.count)};
    for (int i = 0; i < pieces.count; i++) {
        const Winding winding = grid_cell(arena, grid, pieces.at[i], cell);
        if (winding.count && winding_area(winding) > TOUCHING)
            fragments.at[fragments.count++] = (Fragment){winding, -1};
    }
    if (fragments.count > MOST_FRAGMENTS) {
        for (int i = 0; i < fragments.count; i++)
            fragments.at[i].group = 0;
        fragments.groups = 1;
    }
    for (int i = 0; i < fragments.count; i++)
        if (fragments.at[i].group < 0) {
            fragments.at[i].group = fragments.groups++;
            spread_group(&fragments, i);
        }
    return fragments;
}

Fragments fragments_copy(Arena *arena, Fragments fragments) {
    fragments.at = COPY(arena, Fragment, fragments.at, fragments.count);
    for (int i = 0; i < fragments.count; i++)
        fragments.at[i].winding = winding_copy(arena, fragments.at[i].winding);
    return fragments;
}

// From inside a fragment, its own outline is nearer than any across a wall.
int fragments_group_at(const Fragments *fragments, Vec3f point) {
    int group = 0;
    double least = 1e30;
    for (int i = 0; i < fragments->count; i++) {
        const double distance = distance_to_outline(fragments->at[i].winding, vec3_widen(point));
        if (distance < least) {
            least = distance;
            group = fragments->at[i].group;
        }
    }
    return group;
}
