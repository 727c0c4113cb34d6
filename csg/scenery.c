// Savings on brush entities that are mere scenery: nothing can move, hide or remove them.
// -mergeentities joins such entities, and -autonull drops the world's faces that they hide.
#include "csg/brush.h"

#include <string.h>

// Each of these ties an entity to another, or to a point of its own.
static bool is_scenery(const Entity *keys) {
    static const char *const ties[] = {"targetname", "target",     "killtarget",
                                       "globalname", "parentname", "master",
                                       "netname",    "message",    "zhlt_minsmaxs"};
    for (int i = 0; i < COUNT_OF(ties); i++)
        if (entity_has(keys, ties[i]))
            return false;
    return (entity_is(keys, "func_wall") || entity_is(keys, "func_illusionary")) &&
           vec3_equal(entity_origin(keys), vec3(0, 0, 0));
}

enum { RENDER_NORMAL = 0, RENDER_SOLID = 4 }; // the second has holes, but blends nothing

static bool is_blended(const Entity *keys) {
    const int mode = entity_int(NULL, keys, "rendermode", 0);
    const double alpha = entity_number(NULL, keys, "alpha", 0);
    return (mode != RENDER_NORMAL && mode != RENDER_SOLID) || (alpha != 0 && alpha < 1);
}

// The entities that will share one model.
typedef struct {
    int entity; // the first, which takes the others' brushes
    int count;
    Box bounds;
    ARRAY(Box) clear; // of those that are seen through
} MergedModel;

typedef ARRAY(MergedModel) MergedModels;

static int compare_keys(const void *a, const void *b, const void *context) {
    (void)context;
    return strcmp(((const KeyValue *)a)->key, ((const KeyValue *)b)->key);
}

// The same text for the same keys, in whatever order and whichever of the editor's layers.
static const char *keys_text(Arena *arena, const Entity *keys) {
    KeyValue *pairs = COPY(arena, KeyValue, keys->pairs.at, keys->pairs.count);
    sort_stable(arena, pairs, keys->pairs.count, sizeof *pairs, compare_keys, NULL);
    Buffer text = {.arena = arena};
    for (int i = 0; i < keys->pairs.count; i++)
        if (*pairs[i].value && !text_starts(pairs[i].key, "_tb_")) {
            buffer_print(&text, "%d %d ", (int)strlen(pairs[i].key), (int)strlen(pairs[i].value));
            buffer_print(&text, "%s%s", pairs[i].key, pairs[i].value);
        }
    return buffer_text(&text);
}

static bool has_holes(const Map *map, const MapEntity *entity) {
    for (int b = 0; b < entity->brushes.count; b++)
        for (int s = 0; s < entity->brushes.at[b].side_count; s++)
            if (map->textures.at[entity->brushes.at[b].sides[s].texture][0] == '{')
                return true;
    return false;
}

// Brushes of one model cut each other's faces, which would show in what is seen through, such as
// the crossed sheets of a bush.
static bool would_cut(const MergedModel *model, Box box, bool is_clear) {
    const Box inner = box_padded(box, -CSG_EPSILON);
    for (int i = 0; i < model->clear.count; i++)
        if (box_overlaps(inner, model->clear.at[i]))
            return true;
    return is_clear && model->clear.count < model->count && box_overlaps(inner, model->bounds);
}

// The model that would be smallest with this box in it, or null. An engine draws a model wherever
// any of its bounds can be seen, so they are kept within -mergesize.
static MergedModel *choose_model(const CsgJob *job, const MergedModels *models, Box box,
                                 bool is_clear) {
    MergedModel *best = NULL;
    double least = job->options->merge_size > 0 ? job->options->merge_size : INFINITY;
    for (int i = 0; i < models->count; i++) {
        const double size = vec3_greatest(box_size(box_union(models->at[i].bounds, box)));
        if ((size < least || (size == least && !best)) &&
            !would_cut(&models->at[i], box, is_clear)) {
            best = &models->at[i];
            least = size;
        }
    }
    return best;
}

// True if the entity has given its brushes to an earlier one.
static bool merge_entity(const CsgJob *job, Map *map, int index, MergedModels *models) {
    const MapEntity *entity = &map->entities.at[index];
    Box box = box_empty();
    for (int b = 0; b < entity->brushes.count; b++)
        box = box_union(box, map_brush_bounds(job, &entity->brushes.at[b]));
    if (box_is_empty(box))
        return false;
    const bool is_clear = is_blended(&entity->keys) || has_holes(map, entity);
    MergedModel *model = choose_model(job, models, box, is_clear);
    if (!model) {
        ARRAY_PUSH(job->arena, models, (MergedModel){index, .bounds = box});
        model = &models->at[models->count - 1];
    }
    model->count++;
    model->bounds = box_union(model->bounds, box);
    if (is_clear)
        ARRAY_PUSH(job->arena, &model->clear, box);
    for (int b = 0; b < entity->brushes.count && model->entity != index; b++)
        ARRAY_PUSH(job->arena, &map->entities.at[model->entity].brushes, entity->brushes.at[b]);
    return model->entity != index;
}

void scenery_merge(const CsgJob *job, Map *map) {
    const int count = map->entities.count;
    NameTable kinds = {0};
    MergedModels *models = NEW(job->arena, MergedModels, count); // of each kind
    bool *merged = NEW(job->arena, bool, count);
    for (int i = 1; i < count; i++) {
        const Entity *keys = &map->entities.at[i].keys;
        // Engines sort what they blend by one point for each entity.
        if (is_scenery(keys) && !entity_int(job->log, keys, "zhlt_nomerge", 0) &&
            (job->options->merges_blended || !is_blended(keys)))
            merged[i] = merge_entity(
                job, map, i,
                &models[name_table_find(job->arena, &kinds, keys_text(job->arena, keys))]);
    }
    map->entities.count = 0;
    for (int i = 0; i < count; i++)
        if (!merged[i])
            map->entities.at[map->entities.count++] = map->entities.at[i];
    log_info(job->log, "-mergeentities saves %s",
             text_counted(job->arena, count - map->entities.count, "model", "models"));
}

// The brushes that may hide a face, and room to work in.
typedef struct {
    const CsgScene *scene;
    Arena *scratch;
    BoxTree tree; // its items are the scene's brushes
} CoverSearch;

// Whether brushes hold all of a winding, and the space just before it.
static bool is_within(const CoverSearch *search, Winding winding, int plane, const int *brushes,
                      int count) {
    // A brush that takes none of it changes nothing; one that takes some leaves parts for the rest.
    for (; count; brushes++, count--) {
        const BrushHull *hull = &search->scene->brushes.at[*brushes].hulls[0];
        Windings outside = {0};
        Winding inside = ints_hold(hull->planes, hull->count, plane) ? (Winding){0} : winding;
        for (int i = 0; i < hull->count && inside.count; i++) {
            Winding front, back;
            const Side side = winding_split(search->scratch, inside,
                                            search->scene->planes.planes.at[hull->planes[i]],
                                            CSG_EPSILON, &front, &back);
            if (side == SIDE_BOTH)
                ARRAY_PUSH(search->scratch, &outside, front);
            inside = side == SIDE_ON && hull->planes[i] == (plane ^ 1) ? inside : back;
        }
        if (!inside.count)
            continue;
        for (int i = 0; i < outside.count; i++)
            if (!is_within(search, outside.at[i], plane, brushes + 1, count - 1))
                return false;
        return true;
    }
    return false;
}

static bool is_covered(const CoverSearch *search, const CsgFace *face) {
    const ArenaMark mark = arena_mark(search->scratch);
    Ints near = {0};
    box_tree_find(search->scratch, &search->tree,
                  box_padded(winding_bounds(face->winding), CSG_EPSILON), &near);
    const bool covered = is_within(search, face->winding, face->plane, near.at, near.count);
    arena_release(search->scratch, mark);
    return covered;
}

// `bounds` is empty for the brushes that are not to count.
static CoverSearch start_search(const CsgJob *job, const CsgScene *scene, const Box *bounds) {
    return (CoverSearch){scene, &job->worker->scratch,
                         box_tree_build(job->arena, job->worker, bounds, scene->brushes.count)};
}

static bool is_drawn_solid(const Brush *brush) {
    return brush->hulls[0].count && brush->hull_mask & HULL_DRAWN &&
           contents_as_stored(brush->contents) == CONTENTS_SOLID;
}

// Whether a model is a func_wall that cannot be seen into from anywhere: each of its faces is drawn
// without holes, or lies against the world's solid.
static bool is_opaque_wall(const CoverSearch *world, const BrushModel *model,
                           const ClippedBrush *drawn) {
    const CsgScene *scene = world->scene;
    const Entity *keys = &scene->entities.at[model->entity];
    // Quake's spawnflags take an entity out of some games.
    if (!entity_is(keys, "func_wall") || !is_scenery(keys) || is_blended(keys) ||
        entity_int(NULL, keys, "spawnflags", 0) || entity_number(NULL, keys, "angle", 0) != 0 ||
        !vec3_equal(entity_vec3(NULL, keys, "angles", vec3(0, 0, 0)), vec3(0, 0, 0)))
        return false;
    for (int b = model->first_brush; b < model->first_brush + model->brush_count; b++) {
        const Brush *brush = &scene->brushes.at[b];
        const CsgFaces *faces = &drawn[b].faces;
        for (int i = 0; i < faces->count && is_drawn_solid(brush); i++) {
            const CsgFace *face = &faces->at[i];
            const bool shows =
                face->kind == FACE_DRAWN && side_rule(scene, brush, face->texinfo)->name[0] != '{';
            if (!shows && !is_covered(world, face))
                return false;
        }
    }
    return true;
}

// Whether a face touches one in its plane that still shows. bsp would have merged the two, and
// dropping one could leave the other in more faces.
static bool adjoins_shown(const CsgFaces *faces, const bool *covered, const CsgFace *face) {
    const Box reach = box_padded(winding_bounds(face->winding), CSG_EPSILON);
    for (int i = 0; i < faces->count; i++) {
        const CsgFace *other = &faces->at[i];
        if (!covered[i] && other->kind == FACE_DRAWN && other->plane == face->plane &&
            box_overlaps(reach, winding_bounds(other->winding)))
            return true;
    }
    return false;
}

static int null_covered_faces(const CoverSearch *walls, const CsgFaces *faces) {
    const ArenaMark mark = arena_mark(walls->scratch);
    bool *covered = NEW_RAW(walls->scratch, bool, faces->count);
    for (int i = 0; i < faces->count; i++)
        covered[i] = faces->at[i].kind == FACE_DRAWN && is_covered(walls, &faces->at[i]);
    int dropped = 0;
    for (int i = 0; i < faces->count; i++) {
        CsgFace *face = &faces->at[i];
        if (covered[i] && !adjoins_shown(faces, covered, face)) {
            face->kind = FACE_NULL;
            face->texinfo = face->group = -1;
            dropped++;
        }
    }
    arena_release(walls->scratch, mark);
    return dropped;
}

void scenery_null_hidden(const CsgJob *job, const CsgScene *scene, ClippedBrush *drawn) {
    const int world_count = scene->models.at[0].brush_count;
    Box *bounds = NEW_RAW(job->arena, Box, scene->brushes.count);
    for (int b = 0; b < scene->brushes.count; b++) {
        const Brush *brush = &scene->brushes.at[b];
        const bool counts =
            !brush->model && is_drawn_solid(brush) && brush->contents != CONTENTS_FENCE;
        bounds[b] = counts ? brush->hulls[0].bounds : box_empty();
    }
    const CoverSearch world = start_search(job, scene, bounds);

    for (int m = 0; m < scene->models.count; m++) {
        const BrushModel *model = &scene->models.at[m];
        const bool hides = m && is_opaque_wall(&world, model, drawn);
        for (int b = model->first_brush; b < model->first_brush + model->brush_count; b++)
            bounds[b] = hides && is_drawn_solid(&scene->brushes.at[b])
                            ? scene->brushes.at[b].hulls[0].bounds
                            : box_empty();
    }
    const CoverSearch walls = start_search(job, scene, bounds);
    int dropped = 0;
    for (int b = 0; b < world_count; b++)
        if (is_drawn_solid(&scene->brushes.at[b])) // not the sky, whose faces let light in
            dropped += null_covered_faces(&walls, &drawn[b].faces);
    log_info(job->log, "-autonull drops %s", text_counted(job->arena, dropped, "face", "faces"));
}
