// Half-Life, as VHLT and SDHLT build it.
#include "csg/csg.h"

#include <string.h>

static const TextureRule textures[] = {
    {"contentsolid~", CONTENTS_SOLID, PRIORITY_FINAL, FACE_NULL},
    {"contentwater~", CONTENTS_WATER, PRIORITY_FINAL, FACE_NULL},
    {"contentempty~", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_NULL},
    {"contentsky~", CONTENTS_SKY, PRIORITY_FINAL, FACE_NULL},
    {"skip~", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_SKIP},
    {"clipbevelbrush~", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_SKIP, BRUSH_CLIP | BRUSH_UNEXPANDED},
    {"clipbevel~", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_SKIP, BRUSH_CLIP | SURF_UNEXPANDED},
    {"cliphull1~", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_SKIP, BRUSH_CLIP, 1 << 1},
    {"cliphull2~", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_SKIP, BRUSH_CLIP, 1 << 2},
    {"cliphull3~", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_SKIP, BRUSH_CLIP, 1 << 3},
    {"clip~", CONTENTS_EMPTY, PRIORITY_FINAL, FACE_SKIP, BRUSH_CLIP},
    {"hint~", CONTENTS_EMPTY, PRIORITY_PLAIN, FACE_HINT},
    {"splitface~", CONTENTS_SPLITFACE, PRIORITY_PLAIN, FACE_SKIP},
    {"origin~", CONTENTS_ORIGIN, PRIORITY_PLAIN, FACE_SKIP},
    {"boundingbox~", CONTENTS_BOUNDINGBOX, PRIORITY_PLAIN, FACE_SKIP},
    {"noclip~", CONTENTS_SOLID, PRIORITY_NONE, FACE_NULL, BRUSH_NOCLIP},
    {"nullnoclip~", CONTENTS_SOLID, PRIORITY_NONE, FACE_NULL, BRUSH_NOCLIP},
    {"null~", CONTENTS_SOLID, PRIORITY_NONE, FACE_NULL},
    {"bevelbrush~", CONTENTS_SOLID, PRIORITY_NONE, FACE_NULL, BRUSH_UNEXPANDED},
    {"bevelhint~", CONTENTS_SOLID, PRIORITY_NONE, FACE_NULL, SURF_UNEXPANDED | SURF_STEERS},
    {"bevel~", CONTENTS_SOLID, PRIORITY_NONE, FACE_NULL, SURF_UNEXPANDED},
    {"solidhint~", CONTENTS_SOLID, PRIORITY_NONE, FACE_NULL, SURF_STEERS},
    {"aaatrigger~", CONTENTS_SOLID, PRIORITY_PLAIN, FACE_NULL, SURF_TRIGGER | SURF_UNLIT},
    {"sky~", CONTENTS_SKY, PRIORITY_WEAK, FACE_DRAWN, SURF_UNLIT},
    {"env_sky~", CONTENTS_SKY, PRIORITY_WEAK, FACE_NULL},
    {"!lava~", CONTENTS_LAVA, PRIORITY_PLAIN, FACE_DRAWN, SURF_WARPS},
    {"!slime~", CONTENTS_SLIME, PRIORITY_PLAIN, FACE_DRAWN, SURF_WARPS},
    {"?!lava~", CONTENTS_LAVA, PRIORITY_PLAIN, FACE_DRAWN},
    {"?!slime~", CONTENTS_SLIME, PRIORITY_PLAIN, FACE_DRAWN},
    {"!cur_0~", CONTENTS_CURRENT_0, PRIORITY_PLAIN, FACE_DRAWN, SURF_WARPS},
    {"!cur_90~", CONTENTS_CURRENT_90, PRIORITY_PLAIN, FACE_DRAWN, SURF_WARPS},
    {"!cur_180~", CONTENTS_CURRENT_180, PRIORITY_PLAIN, FACE_DRAWN, SURF_WARPS},
    {"!cur_270~", CONTENTS_CURRENT_270, PRIORITY_PLAIN, FACE_DRAWN, SURF_WARPS},
    {"!cur_up~", CONTENTS_CURRENT_UP, PRIORITY_PLAIN, FACE_DRAWN, SURF_WARPS},
    {"!cur_dwn~", CONTENTS_CURRENT_DOWN, PRIORITY_PLAIN, FACE_DRAWN, SURF_WARPS},
    {"!~", CONTENTS_WATER, PRIORITY_PLAIN, FACE_DRAWN, SURF_WARPS},
    {"@~", CONTENTS_TRANSLUCENT, PRIORITY_PLAIN, FACE_DRAWN},
    {"translucent~", CONTENTS_TRANSLUCENT, PRIORITY_PLAIN, FACE_DRAWN},
    {"*~", CONTENTS_SOLID, PRIORITY_PLAIN, FACE_DRAWN, SURF_UNLIT},
    {"~", CONTENTS_SOLID, PRIORITY_PLAIN, FACE_DRAWN},
};

static const int contents_order[] = {
    CONTENTS_EMPTY,        CONTENTS_SPLITFACE,  CONTENTS_TRANSLUCENT,
    CONTENTS_CURRENT_DOWN, CONTENTS_CURRENT_UP, CONTENTS_CURRENT_270,
    CONTENTS_CURRENT_180,  CONTENTS_CURRENT_90, CONTENTS_CURRENT_0,
    CONTENTS_SKY,          CONTENTS_LAVA,       CONTENTS_SLIME,
    CONTENTS_WATER,        CONTENTS_SOLID,      0,
};

#define PARAMETERS "info_compile_parameters"

static const IdleKey idle_keys[] = {
    {"texdata", "buffers grow as needed", PARAMETERS},
    {"lightdata", "buffers grow as needed", PARAMETERS},
    {"sparse", "rad keeps no matrix of patches", PARAMETERS},
    {"noopt", "unused planes and texinfos are never written", PARAMETERS},
    {"estimate", "a terminal always shows the time left", PARAMETERS},
    {"smooth", "only rad's -smooth sets the angle", PARAMETERS},
    {0},
};

// The game makes these entities passable, if they have the spawnflag or it is 0.
static const struct {
    const char *classname;
    int spawnflag;
    bool or_skin; // or if they have contents of their own
} passable_classes[] = {
    {"func_illusionary"},    {"env_bubbles"},           {"func_door", 8, true},
    {"func_water", 8, true}, {"func_door_rotating", 8}, {"func_train", 8},
    {"func_tracktrain", 8},  {"func_pendulum", 8},      {"func_vehicle", 8},
    {"func_conveyor", 2},    {"func_rot_button", 1},    {"func_rotating", 64},
};

static bool is_passable(const Entity *keys) {
    const int skin = entity_int(NULL, keys, "skin", 0);
    const int spawnflags = entity_int(NULL, keys, "spawnflags", 0);
    for (int i = 0; i < COUNT_OF(passable_classes) && skin != CONTENTS_LADDER; i++)
        if (entity_is(keys, passable_classes[i].classname))
            return !passable_classes[i].spawnflag || spawnflags & passable_classes[i].spawnflag ||
                   (skin && passable_classes[i].or_skin);
    return false;
}

static bool read_given_bounds(Log *log, const Entity *keys, Box *box) {
    if (!entity_has(keys, "zhlt_minsmaxs"))
        return false;
    double n[6] = {0};
    const int count = parse_numbers(entity_value(keys, "zhlt_minsmaxs"), n, 6);
    const Box given = {vec3(n[0], n[1], n[2]), vec3(n[3], n[4], n[5])};
    const Box world = box_padded((Box){0}, halflife_csg_rules.widest_reach);
    if (count == 6 && !box_is_empty(given) && box_holds(world, given.mins) &&
        box_holds(world, given.maxs)) {
        *box = given;
        return true;
    }
    if (log)
        log_warning(log, entity_place(keys, "zhlt_minsmaxs"),
                    "zhlt_minsmaxs is ignored; give six numbers, the least corner first");
    return false;
}

#define LEAST_SCALE 1e-5 // the whole world would be under a unit wide

static MapTransform read_transform(const CsgJob *job, const Entity *keys) {
    double n[4] = {0};
    const int count = parse_numbers(entity_value(keys, "zhlt_transform"), n, 4);
    const double scale = count == 1 || count == 4 ? n[0] : 1;
    const Vec3 move = count >= 3 ? vec3(n[count - 3], n[count - 2], n[count - 1]) : vec3(0, 0, 0);
    if (count >= 0 && count != 2 && fabs(scale) > LEAST_SCALE)
        return transform_about(entity_origin(keys), scale, move);
    log_warning(job->log, entity_place(keys, "zhlt_transform"),
                "zhlt_transform is ignored; give a scale other than 0, or x y z, or both");
    return transform_about(vec3(0, 0, 0), 1, vec3(0, 0, 0));
}

static void place_entity(const CsgJob *job, const Map *map, MapEntity *entity) {
    Entity *keys = &entity->keys;
    entity->pivots = true;
    if (entity != map->entities.at && entity_has(keys, "zhlt_usemodel")) {
        entity->has_model = false;
        entity->brushes.count = 0;
    }
    const MapTransform transform = read_transform(job, keys);
    if (entity_has(keys, "zhlt_transform"))
        transform_brushes(&transform, entity);
    entity_remove(keys, "zhlt_transform");

    Box box;
    if (read_given_bounds(NULL, keys, &box)) {
        const Vec3 a = vec3_scale(transform_point(&transform, box.mins), job->options->scale);
        const Vec3 b = vec3_scale(transform_point(&transform, box.maxs), job->options->scale);
        set_given_bounds(job->arena, keys, (Box){vec3_min(a, b), vec3_max(a, b)});
    }
}

static int read_level(const CsgJob *job, const Entity *keys, const char *key) {
    enum { HIGHEST = 65535 };
    const int level = entity_int(job->log, keys, key, 0);
    if (level < 0 || level > HIGHEST)
        log_warning(job->log, entity_place(keys, key), "%s is %d; give a level from 0 to %d", key,
                    level, HIGHEST);
    return clamp_int(level, 0, HIGHEST);
}

static bool is_invisible(const CsgJob *job, const Entity *keys) {
    const char *value = entity_value(keys, "zhlt_invisible");
    return (*value && !text_equal(value, "0")) || entity_is_listed(keys, job->invisible);
}

// rad lights a whole model by these, and a group or detail has none of its own.
static void tell_of_lost_keys(const CsgJob *job, const Entity *keys) {
    static const char *const lost[] = {"_minlight",          "light_origin", "zhlt_customshadow",
                                       "zhlt_embedlightmap", "zhlt_noao",    "zhlt_striprad"};
    for (int i = 0; i < COUNT_OF(lost); i++) {
        const char *value = entity_value(keys, lost[i]);
        if (value[strspn(value, "0. ")])
            log_notice(
                job->log, entity_place(keys, lost[i]),
                "%s has no effect on a %s, which is lit as the world is; make it a func_wall",
                lost[i], entity_class(keys));
    }
}

static void read_props(const CsgJob *job, const Entity *keys, BrushProps *props) {
    props->detail = read_level(job, keys, "zhlt_detaillevel");
    props->clip_detail = read_level(job, keys, "zhlt_clipnodedetaillevel");
    props->chop_down = read_level(job, keys, "zhlt_chopdown");
    props->chop_up = read_level(job, keys, "zhlt_chopup");
    props->priority = entity_int(job->log, keys, "zhlt_coplanarpriority", 0);
    props->coarser_wins = true;
    if (props->in_world && !entity_is(keys, "worldspawn"))
        tell_of_lost_keys(job, keys);
    props->invisible = is_invisible(job, keys);
    if (entity_int(job->log, keys, "zhlt_noclip", 0) ||
        (job->options->clip_economy && is_passable(keys)))
        props->hull_mask = HULL_DRAWN;
}

static void check_place(const CsgJob *job, const Brush *brush) {
    const int contents = brush->contents;
    const BrushProps *props = brush->props;
    if (contents >= CONTENTS_SOLID)
        return;
    if (!props->in_world && contents <= CONTENTS_SKY)
        log_error(job->log, brush->source->place,
                  "a %s brush cannot be part of an entity; move it to the world",
                  contents_name(contents));
    else if (props->detail || (props->clip_detail && brush->hull_mask & HULLS_CLIP))
        log_error(job->log, brush->source->place,
                  "a %s brush cannot be detail; move it to the world", contents_name(contents));
}

static void classify_brush(const CsgJob *job, Brush *brush) {
    const BrushContents textured = brush->textured;
    if (textured.flags & BRUSH_CLIP) {
        brush->hull_mask = HULL_DRAWN | (textured.clip_hulls ? textured.clip_hulls : HULLS_CLIP);
        brush->clip_contents = CONTENTS_SOLID;
    } else if (textured.flags & BRUSH_NOCLIP ||
               contents_as_stored(brush->contents) == CONTENTS_EMPTY) {
        brush->hull_mask = HULL_DRAWN;
    } else if (brush->contents == CONTENTS_SKY && !job->options->open_sky) {
        brush->clip_contents = CONTENTS_SOLID;
    }
    brush->two_sided = contents_are_liquid(brush->contents);
    check_place(job, brush);
}

static Box model_bounds(const CsgJob *job, Entity *keys, const BrushModel *model, Box extent) {
    if (!model->entity)
        return extent;
    if (entity_has(keys, "light_origin")) {
        const Vec3 centre = box_centre(extent);
        entity_set(job->arena, keys, "model_center",
                   text_print(job->arena, "%d %d %d", (int)centre.x, (int)centre.y, (int)centre.z));
    }
    Box given;
    return read_given_bounds(job->log, keys, &given) ? box_moved(given, vec3_neg(model->pivot))
                                                     : extent;
}

#define USE_MODEL "zhlt_usemodel"

static int find_owner(const Entities *entities, const char *name) {
    for (int i = 1; i < entities->count; i++)
        if (text_equal(entity_value(&entities->at[i], "targetname"), name) &&
            !entity_has(&entities->at[i], USE_MODEL))
            return i;
    return -1;
}

// The index of the entity that it must follow.
static int borrow_model(const CsgJob *job, Entities *entities, int index) {
    Entity *entity = &entities->at[index];
    const char *name = entity_value(entity, USE_MODEL);
    const int owner = find_owner(entities, name);
    if (owner >= 0)
        entity_set(job->arena, entity, "model", entity_value(&entities->at[owner], "model"));
    else if (text_alike(name, "null"))
        entity_remove(entity, "model");
    else
        log_error(job->log, entity_place(entity, USE_MODEL),
                  USE_MODEL " names \"%s\", but no entity of that name has a model of its own; "
                            "correct the name",
                  name);
    if (owner >= 0 && !entity_has(entity, "origin"))
        log_warning(job->log, entity_place(entity, USE_MODEL),
                    "nothing says where the borrowed model goes; give the entity an ORIGIN brush");
    return owner;
}

// zhlt_usemodel: gives an entity the model of another, and moves it after that one, which must
// spawn first to precache the model.
static void models_reuse(const CsgJob *job, Entities *entities) {
    // An entity sorts at twice its index, and a borrower just after an owner that comes later.
    uint64_t *order = NEW(job->arena, uint64_t, entities->count);
    for (int i = 0; i < entities->count; i++) {
        const bool borrows = i && entity_has(&entities->at[i], USE_MODEL);
        const int owner = borrows ? borrow_model(job, entities, i) : -1;
        order[i] = (uint64_t)(owner > i ? 2 * owner + 1 : 2 * i) << 32 | (uint32_t)i;
    }
    sort_u64(job->arena, order, entities->count);
    const Entity *old = COPY(job->arena, Entity, entities->at, entities->count);
    for (int i = 0; i < entities->count; i++)
        entities->at[i] = old[(uint32_t)order[i]];
}

// The game lights models from "angles" alone.
static void fold_direction(const CsgJob *job, const Entities *entities, Entity *sun) {
    Vec3 angles = entity_vec3(NULL, sun, "angles", vec3(0, 0, 0));
    const double pitch = entity_number(job->log, sun, "pitch", 0);
    if (pitch != 0)
        angles.x = pitch;
    const Entity *target = entity_has(sun, "target")
                               ? entities_find(entities, "targetname", entity_value(sun, "target"))
                               : NULL;
    const Vec3 way = target ? vec3_sub(entity_origin(target), entity_origin(sun)) : vec3(0, 0, 0);
    const double length = vec3_length(way), flat = sqrt(way.x * way.x + way.y * way.y);
    if (length > 1e-5 && length < 1e9)
        angles = vec3(atan2_degrees(way.z, flat), flat > 0 ? atan2_degrees(way.y, way.x) : 0, 0);
    set_vector(job->arena, sun, "angles", angles);
    entity_remove(sun, "pitch");
}

// The game keeps the last light_environment that spawns, so info_sunlight goes to the end.
static void rewrite_suns(const CsgJob *job, Entities *entities) {
    for (int i = 1; i < entities->count; i++)
        if (entity_is(&entities->at[i], "light_environment") ||
            entity_is(&entities->at[i], "info_sunlight"))
            fold_direction(job, entities, &entities->at[i]);

    Entities fakes = {0};
    int kept = 0;
    for (int i = 0; i < entities->count; i++) {
        Entity entity = entities->at[i];
        if (entity_is(&entity, "info_sunlight") && entity_model(&entity) < 0) {
            entity_set(job->arena, &entity, "classname", "light_environment");
            entity_set(job->arena, &entity, "_fake", "1");
            ARRAY_PUSH(job->arena, &fakes, entity);
        } else {
            entities->at[kept++] = entity;
        }
    }
    for (int i = 0; i < fakes.count; i++)
        entities->at[kept++] = fakes.at[i];
}

static void convert_class(const CsgJob *job, Entity *entity) {
    const char *old = entity_class(entity);
    const bool is_surface = text_equal(old, "light_surface");
    if (!is_surface && !text_equal(old, "light_shadow") && !text_equal(old, "light_bounce"))
        return;
    const char *new = entity_has(entity, "convertto") ? entity_value(entity, "convertto") : "light";
    if (!is_surface)
        entity_set(job->arena, entity, "convertfrom", old);
    else if (!text_starts(new, "light"))
        log_error(job->log, entity_place(entity, "convertto"),
                  "a light_surface cannot become a %s; give a class that starts with \"light\"",
                  new);
    else if (!entity_has(entity, "_tex")) // no texture has this name, so it lights nothing
        entity_set(job->arena, entity, "_tex", "                ");
    entity_set(job->arena, entity, "classname", new);
    entity_remove(entity, "convertto");
}

// The game removes nameless lights, and one light is enough to switch a style.
static void drop_repeated_names(const CsgJob *job, Entities *entities) {
    NameTable named = {0};
    for (int i = entities->count - 1; i > 0; i--) {
        Entity *light = &entities->at[i];
        const char *name = entity_value(light, "targetname");
        if (!*name || !(entity_is(light, "light") || entity_is(light, "light_spot") ||
                        entity_is(light, "light_environment")))
            continue;
        const int known = named.names.count;
        const char *pair =
            text_print(job->arena, "%d %s", entity_int(NULL, light, "style", 0), name);
        if (name_table_find(job->arena, &named, pair) < known)
            entity_remove(light, "targetname");
    }
}

// Turns the compiler's own light classes into ones that Half-Life knows, and drops the names that
// the game does not need. Styles must have been assigned.
static void lights_rewrite(const CsgJob *job, Entities *entities) {
    rewrite_suns(job, entities);
    for (int i = 1; i < entities->count; i++)
        convert_class(job, &entities->at[i]);
    if (!job->options->keep_light_names)
        drop_repeated_names(job, entities);
}

static void drop_empty_values(Entity *entity) {
    int kept = 0;
    for (int i = 0; i < entity->pairs.count; i++)
        if (*entity->pairs.at[i].value)
            entity->pairs.at[kept++] = entity->pairs.at[i];
    entity->pairs.count = kept;
}

static void finish_entities(const CsgJob *job, CsgScene *scene) {
    Entities *entities = &scene->entities;
    models_reuse(job, entities);
    styles_assign_halflife(job, scene);
    lights_rewrite(job, entities);
    entity_set(job->arena, &entities->at[0], "compiler", "Brushwork");
    for (int i = 0; i < entities->count; i++)
        drop_empty_values(&entities->at[i]);
}

static bool sizes_luxels(const KeyValue *pair) {
    return *pair->value &&
           flag_is_among("_world_units_per_luxel|_lightmap_scale|_lmscale|_lmshift", pair->key);
}

const CsgRules halflife_csg_rules = {
    .textures = textures,
    .unlisted_suffix = "_hidden",
    .set_prefixes = "+-",
    .contents_order = contents_order,
    .world_classes = (const char *const[]){"func_group", "func_detail", NULL},
    .is_group_key = sizes_luxels,
    .foreign_classes =
        (const char *const[]){"func_detail_wall", "func_detail_fence", "func_detail_illusionary",
                              "func_illusionary_visblocker", "misc_external_map", NULL},
    .target_keys =
        (const char *const[]){"target", "killtarget", "master", "TriggerTarget", "m_iszNewTarget",
                              "LightningStart", "LightningEnd", "LaserTarget", "moveto", NULL},
    .idle_keys = idle_keys,
    .needs_whole_blocks = true,
    .whole_origins = true,
    .is_played_on_xash = true,
    .has_hull_shapes = true,
    .extent_divisor = 2,
    .widest_reach = NARROW_REACH,
    .place_entity = place_entity,
    .read_props = read_props,
    .classify_brush = classify_brush,
    .model_bounds = model_bounds,
    .finish_entities = finish_entities,
};
