// The points that stand for a face that shines.
#include "rad/quake/sources/reading.h"

// A wall that would make more than a few thousand pieces takes a coarser grid.
enum { MOST_PIECES_A_SIDE = 64 };

void cut_on_grid(Arena *arena, Winding winding, double grid, double least, Pieces *pieces) {
    const Box box = winding_bounds(winding);
    for (int axis = 0; axis < 3; axis++) {
        Plane plane = {.dist = grid * floor(box_centre(box).v[axis] / grid + 0.5)};
        plane.normal.v[axis] = 1;
        if (box.maxs.v[axis] - plane.dist < least || plane.dist - box.mins.v[axis] < least)
            continue;
        Winding front, back;
        winding_split(arena, winding, plane, 0, &front, &back);
        cut_on_grid(arena, front, grid, least, pieces);
        cut_on_grid(arena, back, grid, least, pieces);
        return;
    }
    const double area = winding_area(winding);
    if (area > 0)
        ARRAY_PUSH(arena, pieces, (Piece){winding_centroid(winding), area});
}

// A piece's share of the whole face's emitter, one unit above it.
static Emitter share_of(Emitter emitter, const Surface *surface, Piece piece) {
    emitter.normal = vec3_narrow(surface->plane.normal);
    emitter.origin = vec3f_add(vec3_narrow(piece.centre), emitter.normal);
    emitter.power = vec3f_scale(emitter.power, (float)(piece.area / surface->area));
    return emitter;
}

void emitters_add(Arena *arena, Emitters *emitters, const Scene *scene, Emitter emitter,
                  EmitQuality quality, double chop) {
    const Surface *surface = &scene->surfaces.at[emitter.surface];
    if (quality == EMIT_FROM_GRID && emitters->count < MAX_LAMPS) {
        const double longest = vec3_greatest(box_size(surface->bounds));
        Arena scratch = {0};
        Pieces pieces = {0};
        cut_on_grid(&scratch, surface->winding, max_double(chop, longest / MOST_PIECES_A_SIDE), 1,
                    &pieces);
        for (int i = 0; i < pieces.count; i++)
            ARRAY_PUSH(arena, emitters, share_of(emitter, surface, pieces.at[i]));
        arena_free(&scratch);
        return;
    }
    const int corners = quality == EMIT_FROM_CORNERS ? surface->winding.count : 0;
    const double area = surface->area / (corners + 1);
    ARRAY_PUSH(arena, emitters, share_of(emitter, surface, (Piece){surface->centre, area}));
    for (int i = 0; i < corners; i++) {
        // A unit inwards, to be clear of the walls that meet there.
        const Vec3 corner = surface->winding.points[i];
        const Vec3 point = vec3_step(corner, vec3_unit(vec3_sub(surface->centre, corner)), 1);
        ARRAY_PUSH(arena, emitters, share_of(emitter, surface, (Piece){point, area}));
    }
}
