// Quake, as ericw-tools builds it.
#include "common/sys/file.h"
#include "csg/csg.h"

static const TextureRule textures[] = {
    {"hint", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_HINT, BRUSH_HINT},
    {"hintskip", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_SKIP, BRUSH_HINT},
    {"origin", CONTENTS_ORIGIN, PRIORITY_PLAIN, FACE_DRAWN},
    {"clip", CONTENTS_CLIP, PRIORITY_PLAIN, FACE_DRAWN},
    {"skip", CONTENTS_SOLID, PRIORITY_PLAIN, FACE_NULL, SURF_SKIP},
    {"null", CONTENTS_SOLID, PRIORITY_PLAIN, FACE_NULL, SURF_SKIP},
    {"bevel", CONTENTS_SOLID, PRIORITY_PLAIN, FACE_NULL, SURF_SKIP | SURF_UNEXPANDED},
    {"*waterskip", CONTENTS_WATER, PRIORITY_PLAIN, FACE_NULL, SURF_SKIP},
    {"*slimeskip", CONTENTS_SLIME, PRIORITY_PLAIN, FACE_NULL, SURF_SKIP},
    {"*lavaskip", CONTENTS_LAVA, PRIORITY_PLAIN, FACE_NULL, SURF_SKIP},
    {"*slime~", CONTENTS_SLIME, PRIORITY_PLAIN, FACE_DRAWN},
    {"*lava~", CONTENTS_LAVA, PRIORITY_PLAIN, FACE_DRAWN},
    {"*~", CONTENTS_WATER, PRIORITY_PLAIN, FACE_DRAWN},
    {"sky~", CONTENTS_SKY, PRIORITY_PLAIN, FACE_DRAWN, SURF_UNLIT},
    {"~", CONTENTS_SOLID, PRIORITY_PLAIN, FACE_DRAWN},
};

static const int contents_order[] = {
    CONTENTS_EMPTY,
    CONTENTS_ILLUSIONARY,
    CONTENTS_WATER,
    CONTENTS_SLIME,
    CONTENTS_LAVA,
    CONTENTS_VISBLOCKER,
    CONTENTS_FENCE,
    CONTENTS_DETAIL_WALL,
    CONTENTS_SKY,
    CONTENTS_SOLID,
    0,
};

static const struct {
    const char *classname;
    int contents; // that its hull brushes take
    Omission omission;
} detail_classes[] = {
    {"func_detail", CONTENTS_SOLID, OMIT_DETAIL},
    {"func_detail_wall", CONTENTS_DETAIL_WALL, OMIT_WALL},
    {"func_detail_fence", CONTENTS_FENCE, OMIT_FENCE},
    {"func_detail_illusionary", CONTENTS_ILLUSIONARY, OMIT_ILLUSIONARY},
};

static const IdleKey idle_keys[] = {
    {"_super_detail", "its faces cut the tree as other faces do"},
    {"zhlt_~", "it is a key for Half-Life maps"},
    {0},
};

enum { WALL_THICKNESS = 16 };

static bool is_textured(const Map *map, const MapBrush *brush, const char *name) {
    for (int i = 0; i < brush->side_count; i++) {
        const char *texture = map->textures.at[brush->sides[i].texture];
        if (!text_alike(path_name(texture), name))
            return false;
    }
    return true;
}

static MapBrush box_brush(Arena *arena, Box box, const MapBrush *like) {
    MapBrush brush = {NEW(arena, MapSide, 6), 6, like->place};
    for (int i = 0; i < 6; i++) {
        const int axis = i / 2, positive = i % 2;
        MapSide *side = &brush.sides[i];
        *side = like->sides[0];
        side->points[0] = side->points[1] = side->points[2] = positive ? box.maxs : box.mins;
        side->points[0].v[(axis + 2 - positive) % 3] += 1;
        side->points[2].v[(axis + 1 + positive) % 3] += 1;
        side->projection = projection_standard(side_direction(side), PLAIN_ALIGNMENT, false);
        side->in_tiles = false;
    }
    return brush;
}

static void add_walls(Arena *arena, MapEntity *world, const MapBrush *region, Box inside) {
    for (int i = 0; i < 6; i++) {
        Box wall = box_padded(inside, WALL_THICKNESS);
        if (i % 2)
            wall.mins.v[i / 2] = inside.maxs.v[i / 2];
        else
            wall.maxs.v[i / 2] = inside.mins.v[i / 2];
        const MapBrush brush = box_brush(arena, wall, region);
        ARRAY_PUSH(arena, &world->brushes, brush);
    }
}

static bool is_dropped(Box thing, Box box, bool within) {
    return within ? box_holds(box, thing.mins) && box_holds(box, thing.maxs)
                  : !box_overlaps(box, thing);
}

static void drop_by_region(const CsgJob *job, Map *map, Box box, bool within) {
    int kept_entities = 0;
    for (int e = 0; e < map->entities.count; e++) {
        MapEntity entity = map->entities.at[e];
        const Vec3 origin = entity_origin(&entity.keys);
        if (e && !entity.brushes.count && is_dropped((Box){origin, origin}, box, within))
            continue;
        if (!e || joins_world(job, &entity.keys)) {
            int kept = 0;
            for (int b = 0; b < entity.brushes.count; b++)
                if (!is_dropped(map_brush_bounds(job, &entity.brushes.at[b]), box, within))
                    entity.brushes.at[kept++] = entity.brushes.at[b];
            entity.brushes.count = kept;
        }
        map->entities.at[kept_entities++] = entity;
    }
    map->entities.count = kept_entities;
}

// For quick trials of part of a map. A world brush textured "region" walls in its bounding box and
// drops what lies outside; one textured "antiregion" drops what lies within and becomes solid.
static void regions_apply(const CsgJob *job, Map *map) {
    MapEntity *world = &map->entities.at[0];
    ARRAY(MapBrush) regions = {0};
    int kept = 0;
    for (int b = 0; b < world->brushes.count; b++) {
        const MapBrush brush = world->brushes.at[b];
        if (is_textured(map, &brush, "region") || is_textured(map, &brush, "antiregion"))
            ARRAY_PUSH(job->arena, &regions, brush);
        else
            world->brushes.at[kept++] = brush;
    }
    world->brushes.count = kept;

    for (int i = 0; i < regions.count; i++) {
        const MapBrush *region = &regions.at[i];
        const Box box = map_brush_bounds(job, region);
        const bool anti = is_textured(map, region, "antiregion");
        if (box_is_empty(box))
            continue;
        log_notice(job->log, region->place, "what lies %s this region brush is left out",
                   anti ? "within" : "outside");
        map->is_partial = true;
        drop_by_region(job, map, box, anti);
        if (anti)
            ARRAY_PUSH(job->arena, &world->brushes, box_brush(job->arena, box, region));
        else
            add_walls(job->arena, world, region, box);
    }
}

static void prepare_map(const CsgJob *job, Map *map) {
    classes_replace(job, map);
    for (int i = 0; i < map->entities.count; i++)
        if (entity_int(job->log, &map->entities.at[i].keys, "_omitbrushes", 0))
            map->entities.at[i].brushes.count = 0;
    external_maps_import(job, map);
    textures_replace(job, map);
    regions_apply(job, map);
}

// Mission pack 1's rotating entities turn about the entity that they target.
static void pivot_on_target(const CsgJob *job, const Map *map, MapEntity *entity) {
    const char *target = entity_value(&entity->keys, "target");
    const Entity *found = NULL;
    for (int i = 0; i < map->entities.count && *target && !found; i++)
        if (text_alike(entity_value(&map->entities.at[i].keys, "targetname"), target))
            found = &map->entities.at[i].keys;
    if (!found)
        log_warning(job->log, entity_place(&entity->keys, "target"),
                    "this %s turns about the world's origin; make it target an info_rotate",
                    entity_class(&entity->keys));
    const Vec3 origin = found ? entity_origin(found) : vec3(0, 0, 0);
    set_vector(job->arena, &entity->keys, "origin", origin);
    entity->pivots = true;
    entity->spins = !vec3_equal(origin, vec3(0, 0, 0));
}

static void replace_model_by_box(const CsgJob *job, MapEntity *entity) {
    Box box = box_empty();
    for (int i = 0; i < entity->brushes.count; i++)
        box = box_union(box, map_brush_bounds(job, &entity->brushes.at[i]));
    if (box_is_empty(box))
        return;
    set_vector(job->arena, &entity->keys, "mins", vec3_scale(box.mins, job->options->scale));
    set_vector(job->arena, &entity->keys, "maxs", vec3_scale(box.maxs, job->options->scale));
    entity->brushes.count = 0;
}

static void place_entity(const CsgJob *job, const Map *map, MapEntity *entity) {
    if (entity == map->entities.at)
        return;
    if (entity->brushes.count && !entity->pivots &&
        text_starts_alike(entity_class(&entity->keys), "rotate_"))
        pivot_on_target(job, map, entity);
    if (job->options->no_trigger_models && entity->brushes.count &&
        !joins_world(job, &entity->keys) &&
        text_ends_alike(map->textures.at[entity->brushes.at[0].sides[0].texture], "trigger"))
        replace_model_by_box(job, entity);
    entity->has_model = entity->brushes.count > 0;
}

static void read_detail_class(const CsgJob *job, const Entity *keys, BrushProps *props) {
    const CsgOptions *options = job->options;
    for (int i = 0; i < COUNT_OF(detail_classes) && !options->no_detail; i++) {
        if (!text_alike(entity_class(keys), detail_classes[i].classname))
            continue;
        props->contents = detail_classes[i].contents;
        props->detail = props->chop_down = 1;
        if (options->omit[OMIT_DETAIL] || options->omit[detail_classes[i].omission])
            props->hull_mask = 0;
        else if (props->contents == CONTENTS_ILLUSIONARY)
            props->hull_mask = HULL_DRAWN;
    }
}

static void read_props(const CsgJob *job, const Entity *keys, BrushProps *props) {
    Log *log = job->log;
    if (text_alike(entity_class(keys), "func_illusionary_visblocker"))
        props->contents = CONTENTS_VISBLOCKER;
    read_detail_class(job, keys, props);
    const int hulls = entity_int(log, keys, "_hulls", 0);
    if (hulls)
        props->hull_mask &= (unsigned)hulls;
    props->priority = entity_int(log, keys, "_chop_order", !entity_int(log, keys, "_chop", 1));
    props->two_sided = entity_int(log, keys, "_mirrorinside", -1);
    props->keeps_inner_faces = entity_int(log, keys, "_noclipfaces", 0) != 0;
    const int lit = entity_int(log, keys, "_splitturb", job->options->lit_liquids);
    props->unlit_liquids = entity_int(log, keys, "_litwater", lit) <= 0;
}

static void classify_brush(const CsgJob *job, Brush *brush) {
    const BrushProps *props = brush->props;
    const int own = brush->contents;
    const bool is_volume = own < CONTENTS_EMPTY;
    if (own == CONTENTS_CLIP)
        brush->hull_mask &= HULLS_CLIP;
    else if (!props->in_world && is_volume &&
             (own == CONTENTS_SOLID || !job->options->model_contents))
        brush->contents = CONTENTS_FENCE; // so that _mirrorinside and _noclipfaces apply
    else if (props->contents == CONTENTS_VISBLOCKER ? is_volume
                                                    : props->contents && own == CONTENTS_SOLID)
        brush->contents = props->contents;

    if (own != CONTENTS_SOLID)
        brush->detail = 0;
    brush->clip_contents = CONTENTS_SOLID;
    if (own != CONTENTS_CLIP && !contents_are_opaque(contents_as_stored(brush->contents)))
        brush->hull_mask &= HULL_DRAWN;
    brush->two_sided =
        props->two_sided < 0
            ? contents_are_liquid(brush->contents) || brush->contents == CONTENTS_VISBLOCKER
            : props->two_sided && is_volume && !contents_are_opaque(brush->contents);
}

// The engine pads a model's bounds by a unit when it loads them.
static Box model_bounds(const CsgJob *job, Entity *keys, const BrushModel *model, Box extent) {
    (void)job, (void)keys;
    if (model->spins)
        extent = box_padded((Box){0}, box_reach(extent));
    return box_padded(extent, -1);
}

// The game has no field for mapversion, and would complain of it each time that the map loads.
static void finish_entities(const CsgJob *job, CsgScene *scene) {
    entity_remove(&scene->entities.at[0], "mapversion");
    if (job->options->lightmap_scale != 0) // rad reads it from there
        entity_set(job->arena, &scene->entities.at[0], "_lmscale",
                   text_print(job->arena, "%g", job->options->lightmap_scale));
    styles_assign_quake(job, scene);
}

const CsgRules quake_csg_rules = {
    .textures = textures,
    .set_prefixes = "+",
    .contents_order = contents_order,
    .world_classes =
        (const char *const[]){"func_group", "func_detail", "func_detail_wall", "func_detail_fence",
                              "func_detail_illusionary", "func_illusionary_visblocker", NULL},
    .foreign_classes = (const char *const[]){"info_hullshape", NULL},
    .target_keys = (const char *const[]){"target", "killtarget", NULL},
    .idle_keys = idle_keys,
    .forgives_flaws = true,
    .embeds_textures = true,
    .liquids_are_clear = true,
    .rad_gives_styles = true,
    .is_group_key = is_lighting_key,
    .extent_divisor = 1,
    .widest_reach = WIDE_REACH,
    .prepare_map = prepare_map,
    .place_entity = place_entity,
    .read_props = read_props,
    .classify_brush = classify_brush,
    .model_bounds = model_bounds,
    .finish_entities = finish_entities,
};
