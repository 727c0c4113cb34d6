// Cuts the faces into patches, and groups those into batches that lie close together.
#include "rad/bounce/patches.h"

// A stated limit: a hundred times what a large map has at the default -chop.
enum { MAX_PATCHES = 1 << 22 };

#define FAST_KERNEL_REACH 1.0f // a draft has its shadows on the patches, and blurs them enough

// In luxels. Where those are larger than the cells, each must still take in all that it covers, out
// to its corners.
#define LUXEL_REACH 0.7f

// The widest batch, in reaches: a little more than a tile of whole patches on a plane.
#define BATCH_REACHES 7.0f

// A small patch reaches less far, down to this share, so that small faces keep their detail.
#define LEAST_REACH 0.5f

// No wall is thinner, and no crack from rounding is wider.
#define TOUCHING 0.1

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

// Gives the group of one part to all that can be reached from it.
static void spread_group(Arena *arena, CellParts *parts, const Box *boxes, int from) {
    Ints queue = {0};
    ARRAY_PUSH(arena, &queue, from);
    for (int next = 0; next < queue.count; next++) {
        const CellPart *own = &parts->at[queue.at[next]];
        for (int i = 0; i < parts->count; i++) {
            CellPart *other = &parts->at[i];
            if (other->group < 0 && box_overlaps(boxes[queue.at[next]], boxes[i]) &&
                (has_corner_on(own->winding, other->winding) ||
                 has_corner_on(other->winding, own->winding))) {
                other->group = own->group;
                ARRAY_PUSH(arena, &queue, i);
            }
        }
    }
}

static CellParts parts_of_cell(Arena *arena, Windings pieces) {
    CellParts parts = {NEW_RAW(arena, CellPart, pieces.count)};
    Box *boxes = NEW_RAW(arena, Box, pieces.count);
    for (int i = 0; i < pieces.count; i++)
        if (winding_area(pieces.at[i]) > TOUCHING) {
            boxes[parts.count] = box_padded(winding_bounds(pieces.at[i]), TOUCHING);
            parts.at[parts.count++] = (CellPart){pieces.at[i], -1};
        }
    for (int i = 0; i < parts.count; i++)
        if (parts.at[i].group < 0) {
            parts.at[i].group = parts.groups++;
            spread_group(arena, &parts, boxes, i);
        }
    return parts;
}

static CellParts parts_copy(Arena *arena, CellParts parts) {
    parts.at = COPY(arena, CellPart, parts.at, parts.count);
    for (int i = 0; i < parts.count; i++)
        parts.at[i].winding = winding_copy(arena, parts.at[i].winding);
    return parts;
}

// From inside a part, its own outline is nearer than any across a wall.
int parts_group_at(const CellParts *parts, Vec3f point) {
    int group = 0;
    double least = 1e30;
    for (int i = 0; i < parts->count; i++) {
        const double distance = distance_to_outline(parts->at[i].winding, vec3_widen(point));
        if (distance < least) {
            least = distance;
            group = parts->at[i].group;
        }
    }
    return group;
}

typedef ARRAY(Patch) PatchList;

typedef struct {
    const Scene *scene;
    Patches patches;
    const Patch **made; // for each face, in the arena of the worker that cut it
    Arena *arenas;      // one for each worker
} PatchCutter;

static void lay_grid(void *context, int index, Worker *worker) {
    (void)worker;
    PatchCutter *cutter = context;
    const Scene *scene = cutter->scene;
    const LitFace *face = &scene->faces.at[index];
    if (face->has_lightmap)
        cutter->patches.grids[index].grid = grid_over(face, material_of(scene, index)->chop);
}

static void add_to_patch(const LitFace *face, Winding winding, Patch *patch) {
    for (int i = 0; i < winding.count; i++) {
        const Vec3 point = winding.points[i];
        patch->radius = max_float(patch->radius, vec3f_distance(vec3_narrow(point), patch->origin));
        for (int axis = 0; axis < 2; axis++) {
            const float luxel = (float)luxel_coordinate(face, axis, point);
            patch->luxels[axis][0] = min_float(patch->luxels[axis][0], luxel);
            patch->luxels[axis][1] = max_float(patch->luxels[axis][1], luxel);
        }
    }
    patch->area += (float)winding_area(winding);
}

// `blank` has what all the patches of the cell share.
static Patch patch_from(const Scene *scene, Patch blank, Vec3 origin) {
    blank.origin = vec3_narrow(origin);
    const Ints leaves = scene->faces.at[blank.face].open.leaves;
    blank.leaf = leaves.count == 1 ? leaves.at[0] : bsp_leaf_at(&scene->bsp, 0, origin);
    return blank;
}

static Patch patch_of_group(const Scene *scene, Patch blank, const CellParts *parts, int group) {
    Winding largest = {0};
    ARRAY_EACH(const CellPart, part, parts)
        if (part->group == group &&
            (!largest.count || winding_area(part->winding) > winding_area(largest)))
            largest = part->winding;
    Patch patch = patch_from(scene, blank, winding_centroid(largest));
    ARRAY_EACH(const CellPart, part, parts)
        if (part->group == group)
            add_to_patch(&scene->faces.at[blank.face], part->winding, &patch);
    return patch;
}

// `open` are the pieces of the cell's `winding` that are in the open, unless all its face is.
static PatchCell cut_cell(const Scene *scene, Worker *worker, Patch blank, Winding winding,
                          Windings open, PatchList *list) {
    const LitFace *face = &scene->faces.at[blank.face];
    const PatchCell none = {-1}, whole = {list->count};
    CellParts parts = {.groups = 1};
    if (!face_is_clear(scene, blank.face))
        parts = parts_of_cell(&worker->scratch, open);
    if (!parts.groups)
        return none;
    if (parts.groups > 1) {
        for (int group = 0; group < parts.groups; group++)
            ARRAY_PUSH(&worker->scratch, list, patch_of_group(scene, blank, &parts, group));
        parts = parts_copy(&worker->arena, parts);
        return (PatchCell){whole.patch, COPY(&worker->arena, CellParts, &parts, 1)};
    }
    const Vec3 centre = winding_centroid(winding);
    if (parts.count && !face_is_open_at(scene, blank.face, centre)) {
        ARRAY_PUSH(&worker->scratch, list, patch_of_group(scene, blank, &parts, 0));
        return whole;
    }
    Patch patch =
        patch_from(scene, blank, vec3_step(centre, face->plane.normal, scene->rules->samples.lift));
    add_to_patch(face, winding, &patch);
    if (patch.area <= 0)
        return none;
    ARRAY_PUSH(&worker->scratch, list, patch);
    return whole;
}

// Gives each cell without a patch that of a cell beside it, until all have one.
static void fill_cells(PatchCell *cells, const int size[2]) {
    const int count = size[0] * size[1];
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < count; i++) {
            const int s = i % size[0];
            const int beside[] = {s > 0 ? i - 1 : i, s + 1 < size[0] ? i + 1 : i,
                                  i >= size[0] ? i - size[0] : i,
                                  i + size[0] < count ? i + size[0] : i};
            for (int side = 0; side < COUNT_OF(beside) && cells[i].patch < 0; side++) {
                cells[i] = cells[beside[side]];
                changed |= cells[i].patch >= 0;
            }
        }
    }
}

static const Windings *open_pieces_by_cell(Arena *arena, const LitFace *face,
                                           const ChopGrid *grid) {
    Windings *open = NEW(arena, Windings, grid_cell_count(grid));
    for (int i = 0; i < face->open.pieces.count; i++) {
        const GridPieces pieces = grid_cut(arena, grid, face->open.pieces.at[i]);
        for (int k = 0; k < pieces.count; k++)
            ARRAY_PUSH(arena, &open[pieces.at[k].cell], pieces.at[k].winding);
    }
    return open;
}

static void cut_face(void *context, int index, Worker *worker) {
    PatchCutter *cutter = context;
    const Scene *scene = cutter->scene;
    PatchGrid *patches = &cutter->patches.grids[index];
    const ChopGrid *grid = &patches->grid;
    if (!grid_cell_count(grid))
        return;
    const float cell_size = 1 / min_float(vec3f_length(grid->axes[0]), vec3f_length(grid->axes[1]));
    const LitFace *face = &scene->faces.at[index];
    const float luxel = (float)max_double(vec3_length(face->steps[0]), vec3_length(face->steps[1]));
    const float reach = cell_size * (scene->options.fast ? FAST_KERNEL_REACH : KERNEL_REACH);
    Patch blank = {.normal = vec3_narrow(face->plane.normal),
                   .whole_reach = max_float(reach, LUXEL_REACH * luxel),
                   .face = index,
                   .luxels = {{1e30f, -1e30f}, {1e30f, -1e30f}}};
    PatchCell *cells = NEW_RAW(&worker->arena, PatchCell, grid_cell_count(grid));
    for (int i = 0; i < grid_cell_count(grid); i++)
        cells[i] = (PatchCell){-1};
    PatchList list = {0};
    const Windings *open = open_pieces_by_cell(&worker->scratch, face, grid);
    const GridPieces pieces = grid_cut(&worker->scratch, grid, face->winding);
    for (int i = 0; i < pieces.count; i++) {
        blank.cell = pieces.at[i].cell;
        cells[blank.cell] =
            cut_cell(scene, worker, blank, pieces.at[i].winding, open[blank.cell], &list);
    }
    ARRAY_EACH(Patch, patch, &list)
        patch->reach =
            patch->whole_reach * clamp_float(sqrtf(2) * patch->radius / cell_size, LEAST_REACH, 1);
    fill_cells(cells, grid->size);
    patches->cells = cells;
    patches->count = list.count;
    cutter->made[index] = COPY(&cutter->arenas[worker->index], Patch, list.at, list.count);
}

static void collect_face(void *context, int index, Worker *worker) {
    (void)worker;
    const PatchCutter *cutter = context;
    const PatchGrid *grid = &cutter->patches.grids[index];
    for (int i = 0; i < grid->count; i++)
        cutter->patches.at[grid->first + i] = cutter->made[index][i];
}

// Leaves are numbered in the order of the tree, so patches in that order mostly lie together.
void patches_batch(const Scene *scene, Patches *patches) {
    Arena *arena = scene->run->arena, scratch = {0};
    const int leaves = scene->bsp.leaves.count;
    int *firsts = NEW(&scratch, int, leaves + 1);
    for (int i = 0; i < patches->count; i++)
        firsts[patches->at[i].leaf + 1]++;
    for (int leaf = 0; leaf < leaves; leaf++)
        firsts[leaf + 1] += firsts[leaf];
    patches->order = NEW_RAW(arena, int, patches->count);
    for (int i = 0; i < patches->count; i++)
        patches->order[firsts[patches->at[i].leaf]++] = i;
    arena_free(&scratch);

    Bounds bounds = {0};
    for (int i = 0, size = 0; i < patches->count; i++, size++) {
        const Patch *patch = &patches->at[patches->order[i]];
        const Bounds point = {patch->origin, patch->origin};
        bounds = bounds_union(bounds, point);
        if (!i || size == TILE_POINTS ||
            vec3f_greatest(vec3f_sub(bounds.maxs, bounds.mins)) >
                BATCH_REACHES * patch->whole_reach) {
            ARRAY_PUSH(arena, &patches->batches, i);
            bounds = point;
            size = 0;
        }
    }
    ARRAY_PUSH(arena, &patches->batches, patches->count);
}

static void check_size(Scene *scene, const Patches *patches) {
    for (int i = 0, cells = 0; i < scene->faces.count; i++) {
        cells += grid_cell_count(&patches->grids[i].grid);
        if (patches->grids[i].grid.is_coarsened)
            scene_notice_once(scene, "a face is too long for patches of the size asked for, and "
                                     "gets larger ones; raise -chop");
        if (cells > MAX_PATCHES)
            log_fatal(scene->run->log, place_in(scene->path, 0),
                      "the map has more than %d patches; raise -chop", MAX_PATCHES);
    }
}

Patches patches_cut(Scene *scene) {
    Run *run = scene->run;
    const int faces = scene->faces.count, workers = pool_size(run->worker);
    PatchCutter cutter = {scene,
                          {.grids = NEW(run->arena, PatchGrid, faces)},
                          NEW(run->arena, const Patch *, faces),
                          NEW(run->arena, Arena, workers)};
    Patches *patches = &cutter.patches;
    faces_each(scene, run->worker, lay_grid, &cutter);
    check_size(scene, patches);
    faces_each(scene, run->worker, cut_face, &cutter);

    for (int i = 0; i < faces; i++) {
        patches->grids[i].first = patches->count;
        patches->count += patches->grids[i].count;
    }
    patches->at = NEW_RAW(run->arena, Patch, patches->count);
    faces_each(scene, run->worker, collect_face, &cutter);
    for (int i = 0; i < workers; i++)
        arena_free(&cutter.arenas[i]);
    return *patches;
}

Windings patch_outline(Arena *arena, const Scene *scene, const Patches *patches, int index) {
    const Patch *patch = &patches->at[index];
    const LitFace *face = &scene->faces.at[patch->face];
    const PatchGrid *grid = &patches->grids[patch->face];
    const PatchCell *cell = &grid->cells[patch->cell];
    const Vec3 drop = vec3_scale(face->plane.normal, -scene->rules->samples.lift);
    Windings outline = {0};
    if (!cell->parts)
        ARRAY_PUSH(arena, &outline, grid_cell(arena, &grid->grid, face->winding, patch->cell));
    for (int i = 0; cell->parts && i < cell->parts->count; i++) {
        const CellPart *part = &cell->parts->at[i];
        if (grid->first + cell->patch + part->group == index)
            ARRAY_PUSH(arena, &outline, winding_moved(arena, part->winding, drop));
    }
    return outline;
}
