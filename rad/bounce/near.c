// For each patch, the others that have a share in the light at its points: those in reach that
// smooth edges join to its face, and that no wall hides.
#include "rad/bounce/patches.h"

// A patch has one list for all its points. It holds the patches that reach this share of its radius
// from its centre: any others have little weight even at its corners.
#define LIST_MARGIN 0.75f

typedef struct {
    const Scene *scene;
    const Patches *patches;
    NearPatches *near_patches;
} NearSearch;

// Spreads over smooth edges to the faces whose patches could reach this one.
static Ints find_near_faces(Arena *scratch, const NearSearch *search, int index) {
    const LitFace *faces = search->scene->faces.at, *own = &faces[index];
    const Patches *patches = search->patches;
    Ints near = {0};
    ARRAY_PUSH(scratch, &near, index);
    for (int i = 0; i < near.count; i++)
        for (int edge = 0; edge < faces[near.at[i]].winding.count; edge++) {
            const int other = faces[near.at[i]].neighbours[edge].face;
            if (other < 0 || !patches->grids[other].count || ints_hold(near.at, near.count, other))
                continue;
            const float reach = kernel_reach(&patches->at[patches->grids[index].first],
                                             patches->at[patches->grids[other].first].whole_reach);
            // Half the cosine, since a luxel's smoothed normal leans towards its neighbours.
            if (vec3_dot(own->plane.normal, faces[other].plane.normal) > KERNEL_LEAST_COSINE / 2 &&
                box_overlaps(box_padded(own->bounds, reach), faces[other].bounds))
                ARRAY_PUSH(scratch, &near, other);
        }
    return near;
}

// Appends the patches of a face that are in reach of `own`.
static void add_in_reach(Arena *scratch, const Patches *patches, const Patch *own, int face,
                         Ints *list) {
    const PatchGrid *grid = &patches->grids[face];
    const Patch *first = &patches->at[grid->first], *end = first + grid->count;
    const float margin = LIST_MARGIN * own->radius;
    int ends[2][2];
    for (int axis = 0; axis < 2; axis++) {
        const float centre = grid_coordinate(&grid->grid, axis, own->origin);
        const float cells =
            (kernel_reach(own, first->whole_reach) + margin) * vec3f_length(grid->grid.axes[axis]);
        ends[axis][0] = grid_clamp(&grid->grid, axis, centre - cells);
        ends[axis][1] = grid_clamp(&grid->grid, axis, centre + cells);
    }
    for (int t = ends[1][0]; t <= ends[1][1]; t++)
        for (int s = ends[0][0]; s <= ends[0][1]; s++) {
            const int cell = t * grid->grid.size[0] + s;
            for (const Patch *patch = first + grid->cells[cell].patch;
                 patch < end && patch->cell == cell; patch++) {
                const Vec3f gap = vec3f_sub(patch->origin, own->origin);
                const float reach = kernel_reach(own, patch->reach) + margin;
                if (vec3f_dot(gap, gap) < reach * reach && patch != own)
                    ARRAY_PUSH(scratch, list, (int)(patch - patches->at));
            }
        }
}

// Drops the patches that are behind a wall. Over a bend the rays are raised, to clear the ridge,
// but by no more than a quarter of a reach, lest they clear a wall as well.
static int keep_patches_in_sight(const NearSearch *search, int *list, int count) {
    const Patch *patches = search->patches->at, *own = &patches[list[0]];
    float rise = 0;
    for (int i = 1; i < count; i++)
        rise = max_float(rise,
                         vec3f_dot(own->normal, vec3f_sub(own->origin, patches[list[i]].origin)));
    rise = min_float(rise, own->whole_reach / 4);
    const Vec3f eye = vec3f_step(own->origin, own->normal, rise);
    int kept = 1;
    for (int first = 1; first < count; first += TILE_POINTS) {
        Tile tile;
        tile.count = 0;
        for (int i = first; i < min_int(first + TILE_POINTS, count); i++)
            tile_add(&tile, vec3f_step(patches[list[i]].origin, patches[list[i]].normal, rise));
        for (uint64_t seen = points_in_sight(search->scene, &tile, eye); seen; seen &= seen - 1)
            list[kept++] = list[first + lowest_bit(seen)];
    }
    return kept;
}

static void list_face(void *context, int index, Worker *worker) {
    const NearSearch *search = context;
    const Patches *patches = search->patches;
    const PatchGrid *grid = &patches->grids[index];
    if (!grid->count)
        return;
    Arena *scratch = &worker->scratch;
    const Ints near = find_near_faces(scratch, search, index);
    Ints list = {0};
    for (int patch = grid->first; patch < grid->first + grid->count; patch++) {
        list.count = 0;
        ARRAY_PUSH(scratch, &list, patch);
        add_in_reach(scratch, patches, &patches->at[patch], index, &list);
        const int surely_seen = face_is_clear(search->scene, index) ? list.count : 1;
        for (int i = 1; i < near.count; i++)
            add_in_reach(scratch, patches, &patches->at[patch], near.at[i], &list);
        if (list.count > surely_seen)
            list.count = keep_patches_in_sight(search, list.at, list.count);
        search->near_patches[patch] =
            (NearPatches){COPY(&worker->arena, int, list.at, list.count), list.count};
    }
}

const NearPatches *find_near_patches(const Scene *scene, const Patches *patches) {
    NearSearch search = {scene, patches, NEW_RAW(scene->run->arena, NearPatches, patches->count)};
    faces_each(scene, scene->run->worker, list_face, &search);
    return search.near_patches;
}
