// Sorts the map's brushes into models: tool brushes become keys, the rest are moved to where their
// model will have them, groups and detail join the world, and each model gets its bounds.
#include "csg/brush.h"

static void apply_origin_brush(const CsgJob *job, MapEntity *entity, Place place, Box box) {
    entity->pivots = true;
    if (entity_has(&entity->keys, "origin")) {
        log_problem(job->log, job->flaw, place,
                    "the entity has an origin already; remove this origin brush, the other one, or "
                    "the origin key");
        return;
    }
    const Vec3 centre = box_centre(box);
    set_vector(job->arena, &entity->keys, "origin",
               job->rules->whole_origins ? vec3(trunc(centre.x), trunc(centre.y), trunc(centre.z))
                                         : centre);
}

// A layer or group is part of the world, which has no origin. zhlt_transform may scale about one.
static void warn_if_merged(const CsgJob *job, const Entity *keys, Place place) {
    if (joins_world(job, keys) && !entity_has(keys, "zhlt_transform"))
        log_warning(job->log, place,
                    "this brush does nothing in a %s, which joins the world; tie it to the entity "
                    "that it is meant for, or delete it",
                    entity_class(keys));
}

static void apply_tool_brush(const CsgJob *job, MapEntity *entity, const MapBrush *brush,
                             int contents, bool in_world) {
    const Box box = map_brush_bounds(job, brush);
    warn_if_merged(job, &entity->keys, brush->place);
    if (in_world)
        log_problem(job->log, job->flaw, brush->place,
                    "this %s brush is part of the world; tie it to the entity that it is "
                    "meant for, or delete it",
                    contents == CONTENTS_ORIGIN ? "origin" : "bounding box");
    else if (box_is_empty(box))
        log_problem(job->log, job->flaw, brush->place,
                    "the brush encloses nothing; delete it and draw it again");
    else if (contents == CONTENTS_ORIGIN)
        apply_origin_brush(job, entity, brush->place, box);
    else if (entity_has(&entity->keys, "zhlt_minsmaxs"))
        log_problem(job->log, job->flaw, brush->place,
                    "the entity has a bounding box already; remove one of them");
    else
        set_given_bounds(job->arena, &entity->keys, box);
}

static void report_mixed(const CsgJob *job, const TextureRule *textures, const MapBrush *brush,
                         BrushContents textured) {
    log_problem(job->log, job->flaw, side_place(brush, textured.dissenter),
                "the brush has mixed contents: face %d is %s, but face %d is %s; give all its "
                "faces textures of one kind",
                textured.decider, textures[brush->sides[textured.decider].texture].name,
                textured.dissenter, textures[brush->sides[textured.dissenter].texture].name);
}

void tool_brushes_apply(const CsgJob *job, Map *map, const TextureRule *textures) {
    for (int e = 0; e < map->entities.count; e++) {
        MapEntity *entity = &map->entities.at[e];
        int kept = 0;
        for (int b = 0; b < entity->brushes.count; b++) {
            const MapBrush brush = entity->brushes.at[b];
            const BrushContents textured = brush_contents(textures, &brush);
            if (textured.dissenter >= 0)
                report_mixed(job, textures, &brush, textured);
            if (textured.contents == CONTENTS_ORIGIN || textured.contents == CONTENTS_BOUNDINGBOX)
                apply_tool_brush(job, entity, &brush, textured.contents, e == 0);
            else
                entity->brushes.at[kept++] = brush;
        }
        entity->brushes.count = kept;
    }
}

static void scale_entity(const CsgJob *job, MapEntity *entity) {
    const double scale = job->options->scale;
    const MapTransform transform = transform_about(vec3(0, 0, 0), scale, vec3(0, 0, 0));
    transform_brushes(&transform, entity);
    if (entity_has(&entity->keys, "origin")) {
        const Vec3 origin = vec3_scale(entity_origin(&entity->keys), scale);
        set_vector(job->arena, &entity->keys, "origin",
                   job->rules->whole_origins ? rounded(origin) : origin);
    }
}

// The point that an entity's brushes are relative to once they are placed.
static Vec3 entity_pivot(const CsgJob *job, const MapEntity *entity) {
    const bool pivots = entity->pivots && entity->has_model &&
                        !entity_is(&entity->keys, "worldspawn") && !joins_world(job, &entity->keys);
    return pivots ? entity_origin(&entity->keys) : vec3(0, 0, 0);
}

static void make_relative(const CsgJob *job, MapEntity *entity) {
    const Vec3 pivot = entity_pivot(job, entity);
    if (vec3_equal(pivot, vec3(0, 0, 0)))
        return;
    MapTransform transform = transform_about(vec3(0, 0, 0), 1, vec3_neg(pivot));
    transform.slides_textures = job->options->unlocked_rotation;
    transform_brushes(&transform, entity);
}

void entities_place(const CsgJob *job, Map *map) {
    for (int i = 0; i < map->entities.count; i++)
        job->rules->place_entity(job, map, &map->entities.at[i]);
    for (int i = 0; i < map->entities.count; i++) {
        if (job->options->scale != 1)
            scale_entity(job, &map->entities.at[i]);
        make_relative(job, &map->entities.at[i]);
    }
}

typedef struct {
    const CsgJob *job;
    const HullShapes *shapes;
    CsgScene scene;
    NameTable group_names; // each group's keys, as one text
} Gatherer;

bool is_lighting_key(const KeyValue *pair) {
    static const char *const others[] = {"_tb_",         "_chop",  "_mirrorinside",
                                         "_noclipfaces", "_hulls", "_external_map"};
    for (int i = 0; i < COUNT_OF(others); i++)
        if (text_starts(pair->key, others[i]))
            return false;
    return pair->key[0] == '_' && *pair->value;
}

// Entities that are lit alike share a group, so that their faces may be merged.
static int find_group(Gatherer *gatherer, const Entity *keys) {
    Arena *arena = gatherer->job->arena;
    Entity group = {.place = keys->place};
    Buffer name = {.arena = arena};
    if (text_alike(entity_class(keys), "func_detail_illusionary"))
        buffer_print(&name, "casts no shadow");
    for (int i = 0; i < keys->pairs.count; i++) {
        const KeyValue *pair = &keys->pairs.at[i];
        if (gatherer->job->rules->is_group_key(pair)) {
            ARRAY_PUSH(arena, &group.pairs, *pair);
            buffer_print(&name, "\"%s\" \"%s\"", pair->key, pair->value);
        }
    }
    if (!name.size)
        return -1;
    if (!joins_world(gatherer->job, keys)) { // then the group stands in for the whole entity
        buffer_print(&name, "of entity %d", keys->place.entity);
        group = *keys;
    }
    const int index = name_table_find(arena, &gatherer->group_names, buffer_text(&name));
    if (index == gatherer->scene.groups.count) {
        entity_set(arena, &group, "classname", text_lower(arena, entity_class(keys)));
        ARRAY_PUSH(arena, &gatherer->scene.groups, group);
    }
    return index;
}

static const BrushProps *read_props(Gatherer *gatherer, const Entity *keys, bool merged) {
    const CsgJob *job = gatherer->job;
    BrushProps *props = NEW(job->arena, BrushProps, 1);
    *props = (BrushProps){
        .in_world = gatherer->scene.models.count == 1,
        .hull_mask = HULL_DRAWN | HULLS_CLIP,
        .group = merged ? find_group(gatherer, keys) : -1,
    };
    job->rules->read_props(job, keys, props);
    for (int hull = 1; hull < MAX_HULLS && job->rules->has_hull_shapes; hull++)
        props->shapes[hull] = hull_shape_for(job, gatherer->shapes, keys, hull);
    return props;
}

// Adds an entity's brushes to the newest model.
static void add_brushes(Gatherer *gatherer, const MapEntity *entity, bool merged) {
    const CsgJob *job = gatherer->job;
    CsgScene *scene = &gatherer->scene;
    if (!entity->brushes.count)
        return;
    const BrushProps *props = read_props(gatherer, &entity->keys, merged);
    const unsigned hulls = job->options->no_clip ? HULL_DRAWN : (1u << job->game->hull_count) - 1;
    for (int i = 0; i < entity->brushes.count && props->hull_mask; i++) {
        const Entity *lighting_keys = entity->brushes.at[i].lighting_keys;
        Brush brush = {
            .source = &entity->brushes.at[i],
            .props = props,
            .textured = brush_contents(scene->textures, &entity->brushes.at[i]),
            .model = scene->models.count - 1,
            .hull_mask = props->hull_mask,
            .detail = props->detail,
            .group = lighting_keys ? find_group(gatherer, lighting_keys) : props->group,
        };
        brush.contents = brush.clip_contents = brush.textured.contents;
        job->rules->classify_brush(job, &brush);
        brush.hull_mask &= hulls;
        brush.rank = contents_rank(job->rules, brush.contents);
        brush.clip_rank = contents_rank(job->rules, brush.clip_contents);
        // What it cuts out of other faces goes in a group, or bsp would merge it back.
        if (brush.contents == CONTENTS_SPLITFACE)
            brush.group =
                ARRAY_PUSH(job->arena, &scene->groups, (Entity){.place = brush.source->place});
        ARRAY_PUSH(job->arena, &scene->brushes, brush);
        scene->models.at[brush.model].brush_count++;
    }
}

static void add_entity(Gatherer *gatherer, const MapEntity *entity) {
    const CsgJob *job = gatherer->job;
    CsgScene *scene = &gatherer->scene;
    const int index = ARRAY_PUSH(job->arena, &scene->entities, entity->keys);
    if (!entity->has_model)
        return;
    const BrushModel model = {.entity = index,
                              .first_brush = scene->brushes.count,
                              .pivot = entity_pivot(job, entity),
                              .spins = entity->spins};
    const int number = ARRAY_PUSH(job->arena, &scene->models, model);
    add_brushes(gatherer, entity, false);
    if (number)
        entity_set(job->arena, &scene->entities.at[index], "model",
                   text_print(job->arena, "*%d", number));
}

CsgScene models_gather(const CsgJob *job, const Map *map, const TextureRule *textures,
                       const HullShapes *shapes) {
    Gatherer gatherer = {job, shapes, {.textures = textures}};
    ARRAY_RESERVE(job->arena, &gatherer.scene.brushes, map->brush_count);
    add_entity(&gatherer, &map->entities.at[0]);
    for (int i = 1; i < map->entities.count; i++)
        if (joins_world(job, &map->entities.at[i].keys))
            add_brushes(&gatherer, &map->entities.at[i], true);
    for (int i = 1; i < map->entities.count; i++)
        if (!joins_world(job, &map->entities.at[i].keys))
            add_entity(&gatherer, &map->entities.at[i]);
    return gatherer.scene;
}

static Box brush_extent(const CsgJob *job, const CsgScene *scene, const Brush *brush) {
    const BrushHull *hull = &brush->hulls[0];
    if (!hull->count)
        return box_empty();
    if (brush->contents != CONTENTS_EMPTY || brush->textured.flags & (BRUSH_CLIP | BRUSH_HINT))
        return hull->bounds;

    // Nothing is there but its faces.
    Arena *scratch = &job->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    Polyhedron poly = polyhedron_of_hull(scratch, scene, hull);
    Box extent = box_empty();
    for (int i = 0; i < hull->count; i++)
        if (side_rule(scene, brush, brush->sides.at[i].map_side)->face_kind != FACE_SKIP)
            extent = box_union(extent, winding_bounds(polyhedron_face(&poly, i).winding));
    arena_release(scratch, mark);
    return extent;
}

static void bound_model(const CsgJob *job, const CsgScene *scene, BrushModel *model) {
    Entity *keys = &scene->entities.at[model->entity];
    Box extent = box_empty();
    for (int i = 0; i < model->brush_count; i++)
        extent =
            box_union(extent, brush_extent(job, scene, &scene->brushes.at[model->first_brush + i]));
    if (box_is_empty(extent)) {
        log_warning(job->log, keys->place, "this %s has no brush that can be built; give it one",
                    entity_class(keys));
        extent = (Box){0};
    }
    model->bounds = job->rules->model_bounds(job, keys, model, extent);
}

void models_bound(const CsgJob *job, CsgScene *scene) {
    for (int i = 0; i < scene->models.count; i++)
        bound_model(job, scene, &scene->models.at[i]);
}
