#include "rad/halflife/patches/blend.h"

// On a fine mesh the nearest this many faces are enough.
enum { MAX_NEAR_SURFACES = 96 };

// A patch has one list for all its points. It holds the patches that reach this share of its radius
// from its centre: any others have little weight even at its corners.
#define LIST_MARGIN 0.75f

typedef struct {
    const Level *level;
    const Patches *patches;
    BlendList *blend_lists;
} Listing;

// Spreads over smooth edges to the surfaces whose patches could reach this one.
static int find_near_surfaces(const Listing *listing, int index, int near[MAX_NEAR_SURFACES]) {
    const Surface *surfaces = listing->level->scene->surfaces.at, *own = &surfaces[index];
    const Patches *patches = listing->patches;
    int count = 0;
    near[count++] = index;
    for (int i = 0; i < count; i++)
        for (int edge = 0; edge < surfaces[near[i]].winding.count; edge++) {
            const int other = surfaces[near[i]].neighbours[edge].surface;
            if (other < 0 || count == MAX_NEAR_SURFACES || !patches->grids[other].count ||
                ints_hold(near, count, other))
                continue;
            const float reach = blend_reach(&patches->at[patches->grids[index].first],
                                            patches->at[patches->grids[other].first].whole_reach);
            // Half the cosine, since a luxel's smoothed normal leans towards its neighbours.
            if (vec3_dot(own->plane.normal, surfaces[other].plane.normal) >
                    BLEND_LEAST_COSINE / 2 &&
                box_overlaps(box_padded(own->bounds, reach), surfaces[other].bounds))
                near[count++] = other;
        }
    return count;
}

// Appends the patches of a surface that are in reach of `own`, while there is room.
static int add_in_reach(const Patches *patches, const Patch *own, int surface, int *list,
                        int count) {
    const PatchGrid *grid = &patches->grids[surface];
    const Patch *first = &patches->at[grid->first], *end = first + grid->count;
    const float margin = LIST_MARGIN * own->radius;
    int ends[2][2];
    for (int axis = 0; axis < 2; axis++) {
        const float centre = grid_coordinate(&grid->grid, axis, own->origin);
        const float cells =
            (blend_reach(own, first->whole_reach) + margin) * vec3f_length(grid->grid.axes[axis]);
        ends[axis][0] = grid_clamp(&grid->grid, axis, centre - cells);
        ends[axis][1] = grid_clamp(&grid->grid, axis, centre + cells);
    }
    for (int t = ends[1][0]; t <= ends[1][1]; t++)
        for (int s = ends[0][0]; s <= ends[0][1]; s++) {
            const int cell = t * grid->grid.size[0] + s;
            for (const Patch *patch = first + grid->cells[cell].patch;
                 patch < end && patch->cell == cell; patch++) {
                const Vec3f gap = vec3f_sub(patch->origin, own->origin);
                const float reach = blend_reach(own, patch->reach) + margin;
                if (vec3f_dot(gap, gap) < reach * reach && patch != own && count < TILE_POINTS)
                    list[count++] = (int)(patch - patches->at);
            }
        }
    return count;
}

// Drops the patches that are behind a wall. Over a bend the rays are raised, to clear the ridge,
// but by no more than a quarter of a reach, lest they clear a wall as well.
static int keep_in_sight(const Listing *listing, int *list, int count) {
    const Patch *patches = listing->patches->at, *own = &patches[list[0]];
    float rise = 0;
    for (int i = 1; i < count; i++)
        rise = max_float(rise,
                         vec3f_dot(own->normal, vec3f_sub(own->origin, patches[list[i]].origin)));
    rise = min_float(rise, own->whole_reach / 4);
    Tile tile;
    tile.count = 0;
    for (int i = 1; i < count; i++)
        tile_add(&tile, vec3f_step(patches[list[i]].origin, patches[list[i]].normal, rise));
    const uint64_t seen =
        points_in_sight(listing->level, &tile, vec3f_step(own->origin, own->normal, rise));
    int kept = 1;
    for (int i = 1; i < count; i++)
        if (seen >> (i - 1) & 1)
            list[kept++] = list[i];
    return kept;
}

static void list_surface(void *context, int index, Worker *worker) {
    const Listing *listing = context;
    const Patches *patches = listing->patches;
    const PatchGrid *grid = &patches->grids[index];
    if (!grid->count)
        return;
    int near[MAX_NEAR_SURFACES];
    const int near_count = find_near_surfaces(listing, index, near);
    const bool is_clear = sampler_is_clear(listing->level->sampler, index);
    for (int patch = grid->first; patch < grid->first + grid->count; patch++) {
        int list[TILE_POINTS] = {patch};
        const int at_home = add_in_reach(patches, &patches->at[patch], index, list, 1);
        int count = at_home;
        for (int i = 1; i < near_count; i++)
            count = add_in_reach(patches, &patches->at[patch], near[i], list, count);
        if (count > (is_clear ? at_home : 1))
            count = keep_in_sight(listing, list, count);
        listing->blend_lists[patch] = (BlendList){COPY(&worker->arena, int, list, count), count};
    }
}

const BlendList *find_blend_lists(const Level *level, const Patches *patches) {
    Listing listing = {level, patches, NEW_RAW(level->run->arena, BlendList, patches->count)};
    parallel_for(level->run->worker, level->scene->surfaces.count, list_surface, &listing);
    return listing.blend_lists;
}

float blend_at(const Patches *patches, BlendList list, const Glow *glows, Vec3f point, Vec3f normal,
               Mix *mix) {
    const Patch *own = &patches->at[list.at[0]];
    // Where no patch reaches, the point's own has it all.
    float total = 1e-9f;
    mix_clear(mix);
    mix_add_glow(mix, &glows[list.at[0]], total);
    for (int i = 0; i < list.count; i++) {
        const float weight = blend_weight(own, &patches->at[list.at[i]], point, normal);
        mix_add_glow(mix, &glows[list.at[i]], weight);
        total += weight;
    }
    return 1 / total;
}
