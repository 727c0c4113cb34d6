// For each patch, the others that have a share in the light at its points: those in reach that
// smooth edges join to its face, and that no wall hides. The patches of a block of cells choose
// among the same candidates, which are packed into tiles once.
#include "rad/bounce/patches.h"
#include "rad/lanes.h"

#include <string.h>

#define OPAQUE_SHADOW_RAYS ((RayFilter){DEFAULT_CHANNEL, ANY_MODEL, true})

// A patch has one list for all its points. It holds the patches that reach this share of its radius
// from its centre: any others have little weight even at its corners.
#define LIST_MARGIN 0.75f

// A side, in cells. Its candidates then fill about one tile.
enum { BLOCK_CELLS = 4 };

// The first and the last cell along each axis of a grid.
typedef struct {
    int ends[2][2];
} CellWindow;

typedef struct {
    Ints own;
    Bounds bounds; // of their origins
    float margin;  // the greatest of theirs
    Ints candidates;
    int surely_seen; // so many of the first need no ray
} PatchBlock;

// A tile of a block's candidates.
typedef struct {
    Tile origins, raised;
    float reaches[TILE_POINTS];
} CandidateTile;

// Spreads over smooth edges to the faces whose patches could reach this one.
static Ints find_near_faces(Arena *scratch, const Scene *scene, const Patches *patches, int index) {
    const LitFace *faces = scene->faces.at, *own = &faces[index];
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

static void add_window(Arena *scratch, const Patches *patches, int face, CellWindow window,
                       Ints *list) {
    const PatchGrid *grid = &patches->grids[face];
    const int end = grid->first + grid->count;
    for (int t = window.ends[1][0]; t <= window.ends[1][1]; t++)
        for (int s = window.ends[0][0]; s <= window.ends[0][1]; s++) {
            const int cell = t * grid->grid.size[0] + s;
            for (int i = grid->first + grid->cells[cell].patch;
                 i < end && patches->at[i].cell == cell; i++)
                ARRAY_PUSH(scratch, list, i);
        }
}

// Adds the patches of a face that may be in reach of the block.
static void add_candidates(Arena *scratch, const Patches *patches, PatchBlock *block, int face) {
    const Patch *own = &patches->at[block->own.at[0]];
    const ChopGrid *grid = &patches->grids[face].grid;
    const float reach =
        kernel_reach(own, patches->at[patches->grids[face].first].whole_reach) + block->margin;
    const Vec3f centre = vec3f_lerp(block->bounds.mins, block->bounds.maxs, 0.5f);
    const Vec3f half = vec3f_sub(block->bounds.maxs, centre);
    CellWindow window;
    for (int axis = 0; axis < 2; axis++) {
        const float middle = grid_coordinate(grid, axis, centre);
        const float cells =
            vec3f_dot(vec3f_abs(grid->axes[axis]), half) + reach * vec3f_length(grid->axes[axis]);
        window.ends[axis][0] = grid_clamp(grid, axis, middle - cells);
        window.ends[axis][1] = grid_clamp(grid, axis, middle + cells);
    }
    add_window(scratch, patches, face, window, &block->candidates);
}

// Over a bend the rays are raised, to clear the ridge, but by no more than a quarter of a reach,
// lest they clear a wall as well.
static float rise_of(const Patches *patches, const PatchBlock *block) {
    const Patch *own = &patches->at[block->own.at[0]];
    float rise = 0;
    for (int i = 0; i < block->candidates.count; i++) {
        const Vec3f way = vec3f_sub(own->origin, patches->at[block->candidates.at[i]].origin);
        rise = max_float(rise, vec3f_dot(own->normal, way));
    }
    return min_float(rise, own->whole_reach / 4);
}

static void pack_candidates(const Patches *patches, const PatchBlock *block, int first, float rise,
                            CandidateTile *tile) {
    const Patch *own = &patches->at[block->own.at[0]];
    tile->origins.count = tile->raised.count = 0;
    memset(tile->reaches, 0, sizeof tile->reaches);
    for (int i = 0; i < min_int(block->candidates.count - first, TILE_POINTS); i++) {
        const Patch *other = &patches->at[block->candidates.at[first + i]];
        tile_add(&tile->origins, other->origin);
        tile_add(&tile->raised, vec3f_step(other->origin, other->normal, rise));
        tile->reaches[i] = kernel_reach(own, other->reach);
    }
    tile_close(&tile->origins);
    tile_close(&tile->raised);
}

static uint64_t candidates_in_reach(const CandidateTile *tile, const Patch *own) {
    uint64_t near = 0;
    for (int i = 0; i < tile->origins.count; i += 8) {
        const V8 gaps = v8_sub(tile_points(&tile->origins, i), v8_of(own->origin));
        const F8 reaches = f8_add(f8_load(tile->reaches + i), f8(LIST_MARGIN * own->radius));
        near |= (uint64_t)m8_bits(f8_lt(v8_dot(gaps, gaps), f8_mul(reaches, reaches))) << i;
    }
    return near & tile_mask(&tile->origins);
}

// Sets `near`, for each of the block's patches, to the candidates of one tile that it lists.
static void choose_in_tile(Arena *scratch, const Scene *scene, const Patches *patches,
                           const PatchBlock *block, int first, float rise, uint64_t *near) {
    CandidateTile tile;
    pack_candidates(patches, block, first, rise, &tile);
    const uint64_t doubtful = ~first_bits(max_int(block->surely_seen - first, 0));
    uint64_t *seen = NEW_RAW(scratch, uint64_t, block->own.count);
    RayPacket *packets = NEW_RAW(scratch, RayPacket, block->own.count);
    int count = 0;
    for (int i = 0; i < block->own.count; i++) {
        const Patch *own = &patches->at[block->own.at[i]];
        near[i] = candidates_in_reach(&tile, own);
        seen[i] = near[i] & doubtful;
        if (seen[i])
            packets[count++] =
                (RayPacket){&tile.raised, 1,    OPAQUE_SHADOW_RAYS,
                            &seen[i],     NULL, vec3f_step(own->origin, own->normal, rise)};
    }
    trace_to_points(scene->tracer, packets, count);
    for (int i = 0; i < block->own.count; i++)
        near[i] &= ~doubtful | seen[i];
}

static void list_block(Worker *worker, const Radiosity *radiosity, const PatchBlock *block) {
    const int tiles = pieces_of(block->candidates.count, TILE_POINTS), count = block->own.count;
    const float rise = rise_of(radiosity->patches, block);
    uint64_t *near = NEW_RAW(&worker->scratch, uint64_t, tiles * count);
    for (int t = 0; t < tiles; t++)
        choose_in_tile(&worker->scratch, radiosity->scene, radiosity->patches, block,
                       t * TILE_POINTS, rise, near + t * count);
    for (int i = 0; i < count; i++) {
        const int own = block->own.at[i];
        int room = 1, length = 1;
        for (int t = 0; t < tiles; t++)
            room += count_bits(near[t * count + i]);
        int *list = NEW_RAW(&worker->arena, int, room);
        list[0] = own;
        for (int t = 0; t < tiles; t++)
            for (uint64_t left = near[t * count + i]; left; left &= left - 1) {
                list[length] = block->candidates.at[t * TILE_POINTS + lowest_bit(left)];
                length += list[length] != own;
            }
        radiosity->near_patches[own] = (NearPatches){list, length};
    }
}

static void search_block(Worker *worker, const Radiosity *radiosity, Ints faces,
                         CellWindow window) {
    const Patches *patches = radiosity->patches;
    PatchBlock block = {0};
    add_window(&worker->scratch, patches, faces.at[0], window, &block.own);
    if (!block.own.count)
        return;
    block.bounds.mins = block.bounds.maxs = patches->at[block.own.at[0]].origin;
    for (int i = 0; i < block.own.count; i++) {
        const Patch *own = &patches->at[block.own.at[i]];
        block.bounds = bounds_union(block.bounds, (Bounds){own->origin, own->origin});
        block.margin = max_float(block.margin, LIST_MARGIN * own->radius);
    }
    add_candidates(&worker->scratch, patches, &block, faces.at[0]);
    if (face_is_clear(radiosity->scene, faces.at[0]))
        block.surely_seen = block.candidates.count;
    for (int i = 1; i < faces.count; i++)
        add_candidates(&worker->scratch, patches, &block, faces.at[i]);
    list_block(worker, radiosity, &block);
}

void SIMD_NAME(find_near_patches)(void *context, int face, Worker *worker) {
    const Radiosity *radiosity = context;
    const PatchGrid *grid = &radiosity->patches->grids[face];
    if (!grid->count)
        return;
    const int *size = grid->grid.size;
    const Ints faces =
        find_near_faces(&worker->scratch, radiosity->scene, radiosity->patches, face);
    for (int t = 0; t < size[1]; t += BLOCK_CELLS)
        for (int s = 0; s < size[0]; s += BLOCK_CELLS) {
            const ArenaMark mark = arena_mark(&worker->scratch);
            search_block(worker, radiosity, faces,
                         (CellWindow){{{s, min_int(s + BLOCK_CELLS, size[0]) - 1},
                                       {t, min_int(t + BLOCK_CELLS, size[1]) - 1}}});
            arena_release(&worker->scratch, mark);
        }
}
