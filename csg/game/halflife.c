// Half-Life, as VHLT and SDHLT build it.
#include "csg/entity/keys.h"
#include "csg/entity/lights.h"
#include "csg/entity/nullfile.h"
#include "csg/entity/reuse.h"
#include "csg/entity/styles.h"
#include "csg/game/rules.h"
#include "csg/map/transform.h"

static const TextureRule textures[] = {
    {"contentsolid~", CONTENTS_SOLID, SAY_FINAL, LOOK_NULL},
    {"contentwater~", CONTENTS_WATER, SAY_FINAL, LOOK_NULL},
    {"contentempty~", CONTENTS_EMPTY, SAY_FINAL, LOOK_NULL},
    {"contentsky~", CONTENTS_SKY, SAY_FINAL, LOOK_NULL},
    {"skip~", CONTENTS_EMPTY, SAY_FINAL, LOOK_NONE},
    {"clipbevelbrush~", CONTENTS_EMPTY, SAY_FINAL, LOOK_NONE, BRUSH_CLIP | BRUSH_UNEXPANDED},
    {"clipbevel~", CONTENTS_EMPTY, SAY_FINAL, LOOK_NONE, BRUSH_CLIP | SIDE_UNEXPANDED},
    {"cliphull1~", CONTENTS_EMPTY, SAY_FINAL, LOOK_NONE, BRUSH_CLIP, 1 << 1},
    {"cliphull2~", CONTENTS_EMPTY, SAY_FINAL, LOOK_NONE, BRUSH_CLIP, 1 << 2},
    {"cliphull3~", CONTENTS_EMPTY, SAY_FINAL, LOOK_NONE, BRUSH_CLIP, 1 << 3},
    {"clip~", CONTENTS_EMPTY, SAY_FINAL, LOOK_NONE, BRUSH_CLIP},
    {"hint~", CONTENTS_EMPTY, SAY_PLAIN, LOOK_HINT},
    {"splitface~", MATTER_SPLITTER, SAY_PLAIN, LOOK_NONE},
    {"origin~", MATTER_ORIGIN, SAY_PLAIN, LOOK_NONE},
    {"boundingbox~", MATTER_BOUNDS, SAY_PLAIN, LOOK_NONE},
    {"noclip~", CONTENTS_SOLID, SAY_NONE, LOOK_NULL, BRUSH_NOCLIP},
    {"nullnoclip~", CONTENTS_SOLID, SAY_NONE, LOOK_NULL, BRUSH_NOCLIP},
    {"null~", CONTENTS_SOLID, SAY_NONE, LOOK_NULL},
    {"bevelbrush~", CONTENTS_SOLID, SAY_NONE, LOOK_NULL, BRUSH_UNEXPANDED},
    {"bevelhint~", CONTENTS_SOLID, SAY_NONE, LOOK_NULL, SIDE_UNEXPANDED | SIDE_STEERS},
    {"bevel~", CONTENTS_SOLID, SAY_NONE, LOOK_NULL, SIDE_UNEXPANDED},
    {"solidhint~", CONTENTS_SOLID, SAY_NONE, LOOK_NULL, SIDE_STEERS},
    {"aaatrigger~", CONTENTS_SOLID, SAY_PLAIN, LOOK_NULL, SIDE_TRIGGER | SIDE_UNLIT},
    {"sky~", CONTENTS_SKY, SAY_WEAK, LOOK_DRAWN, SIDE_UNLIT},
    {"env_sky~", CONTENTS_SKY, SAY_WEAK, LOOK_NULL},
    {"!lava~", CONTENTS_LAVA, SAY_PLAIN, LOOK_DRAWN, SIDE_WARPS},
    {"!slime~", CONTENTS_SLIME, SAY_PLAIN, LOOK_DRAWN, SIDE_WARPS},
    {"?!lava~", CONTENTS_LAVA, SAY_PLAIN, LOOK_DRAWN},
    {"?!slime~", CONTENTS_SLIME, SAY_PLAIN, LOOK_DRAWN},
    {"!cur_0~", CONTENTS_CURRENT_0, SAY_PLAIN, LOOK_DRAWN, SIDE_WARPS},
    {"!cur_90~", CONTENTS_CURRENT_90, SAY_PLAIN, LOOK_DRAWN, SIDE_WARPS},
    {"!cur_180~", CONTENTS_CURRENT_180, SAY_PLAIN, LOOK_DRAWN, SIDE_WARPS},
    {"!cur_270~", CONTENTS_CURRENT_270, SAY_PLAIN, LOOK_DRAWN, SIDE_WARPS},
    {"!cur_up~", CONTENTS_CURRENT_UP, SAY_PLAIN, LOOK_DRAWN, SIDE_WARPS},
    {"!cur_dwn~", CONTENTS_CURRENT_DOWN, SAY_PLAIN, LOOK_DRAWN, SIDE_WARPS},
    {"!~", CONTENTS_WATER, SAY_PLAIN, LOOK_DRAWN, SIDE_WARPS},
    {"@~", CONTENTS_TRANSLUCENT, SAY_PLAIN, LOOK_DRAWN},
    {"translucent~", CONTENTS_TRANSLUCENT, SAY_PLAIN, LOOK_DRAWN},
    {"*~", CONTENTS_SOLID, SAY_PLAIN, LOOK_DRAWN, SIDE_UNLIT},
    {"~", CONTENTS_SOLID, SAY_PLAIN, LOOK_DRAWN},
};

static const int strengths[] = {
    CONTENTS_EMPTY,        MATTER_SPLITTER,     CONTENTS_TRANSLUCENT,
    CONTENTS_CURRENT_DOWN, CONTENTS_CURRENT_UP, CONTENTS_CURRENT_270,
    CONTENTS_CURRENT_180,  CONTENTS_CURRENT_90, CONTENTS_CURRENT_0,
    CONTENTS_SKY,          CONTENTS_LAVA,       CONTENTS_SLIME,
    CONTENTS_WATER,        CONTENTS_SOLID,      0,
};

#define PARAMETERS "info_compile_parameters"

static const IdleKey idle_keys[] = {
    {"texdata", "buffers grow as needed", 0, PARAMETERS},
    {"lightdata", "buffers grow as needed", 0, PARAMETERS},
    {"sparse", "rad keeps no matrix of patches", 0, PARAMETERS},
    {"noopt", "unused planes and texinfos are never written", 0, PARAMETERS},
    {"estimate", "a terminal always shows the time left", 0, PARAMETERS},
    {"smooth", "only rad's -smooth sets the angle", 0, PARAMETERS},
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
    const Box world = box_padded((Box){0}, halflife_rules.widest_reach);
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

static Transform read_transform(const Job *job, const Entity *keys) {
    double n[4] = {0};
    const int count = parse_numbers(entity_value(keys, "zhlt_transform"), n, 4);
    const double scale = count == 1 || count == 4 ? n[0] : 1;
    const Vec3 move = count >= 3 ? vec3(n[count - 3], n[count - 2], n[count - 1]) : vec3(0, 0, 0);
    if (count >= 0 && count != 2 && fabs(scale) > LEAST_SCALE)
        return transform_about(origin_of(keys), scale, move);
    log_warning(job->log, entity_place(keys, "zhlt_transform"),
                "zhlt_transform is ignored; give a scale other than 0, or x y z, or both");
    return transform_about(vec3(0, 0, 0), 1, vec3(0, 0, 0));
}

static void place(const Job *job, const Map *map, MapEntity *entity) {
    Entity *keys = &entity->keys;
    entity->pivots = true;
    if (entity != map->entities.at && entity_has(keys, "zhlt_usemodel")) {
        entity->has_model = false;
        entity->brushes.count = 0;
    }
    const Transform transform = read_transform(job, keys);
    if (entity_has(keys, "zhlt_transform"))
        transform_brushes(&transform, entity);
    entity_remove(keys, "zhlt_transform");

    Box box;
    if (read_given_bounds(NULL, keys, &box)) {
        const Vec3 a = vec3_scale(transform_point(&transform, box.mins), job->settings->scale);
        const Vec3 b = vec3_scale(transform_point(&transform, box.maxs), job->settings->scale);
        set_given_bounds(job->arena, keys, (Box){vec3_min(a, b), vec3_max(a, b)});
    }
}

static int read_level(const Job *job, const Entity *keys, const char *key) {
    enum { HIGHEST = 65535 };
    const int level = entity_int(job->log, keys, key, 0);
    if (level < 0 || level > HIGHEST)
        log_warning(job->log, entity_place(keys, key), "%s is %d; give a level from 0 to %d", key,
                    level, HIGHEST);
    return clamp_int(level, 0, HIGHEST);
}

static bool is_invisible(const Job *job, const Entity *keys) {
    const char *value = entity_value(keys, "zhlt_invisible");
    return (*value && !text_equal(value, "0")) || entity_is_listed(keys, job->invisible);
}

static void treat(const Job *job, const Entity *keys, Treatment *treatment) {
    treatment->detail = read_level(job, keys, "zhlt_detaillevel");
    treatment->clip_detail = read_level(job, keys, "zhlt_clipnodedetaillevel");
    treatment->chop_down = read_level(job, keys, "zhlt_chopdown");
    treatment->chop_up = read_level(job, keys, "zhlt_chopup");
    treatment->priority = entity_int(job->log, keys, "zhlt_coplanarpriority", 0);
    treatment->coarser_wins = true;
    treatment->invisible = is_invisible(job, keys);
    if (entity_int(job->log, keys, "zhlt_noclip", 0) ||
        (job->settings->clip_economy && is_passable(keys)))
        treatment->hulls = HULL_DRAWN;
}

static void check_place(const Job *job, const Brush *brush) {
    const int matter = brush->matter;
    const Treatment *treatment = brush->treatment;
    if (matter >= CONTENTS_SOLID)
        return;
    if (!treatment->in_world && matter <= CONTENTS_SKY)
        log_error(job->log, brush->source->place,
                  "a %s brush cannot be part of an entity; move it to the world",
                  contents_name(matter));
    else if (treatment->detail || (treatment->clip_detail && brush->hulls & HULLS_CLIP))
        log_error(job->log, brush->source->place,
                  "a %s brush cannot be detail; move it to the world", contents_name(matter));
}

static void admit(const Job *job, Brush *brush) {
    const Nature nature = brush->nature;
    if (nature.flags & BRUSH_CLIP) {
        brush->hulls = HULL_DRAWN | (nature.clip_hulls ? nature.clip_hulls : HULLS_CLIP);
        brush->clip_matter = CONTENTS_SOLID;
    } else if (nature.flags & BRUSH_NOCLIP || matter_contents(brush->matter) == CONTENTS_EMPTY) {
        brush->hulls = HULL_DRAWN;
    } else if (brush->matter == CONTENTS_SKY && !job->settings->open_sky) {
        brush->clip_matter = CONTENTS_SOLID;
    }
    brush->two_sided = matter_is_liquid(brush->matter);
    check_place(job, brush);
}

static Box bound(const Job *job, Entity *keys, const Model *model, Box extent) {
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

static void drop_empty_values(Entity *entity) {
    int kept = 0;
    for (int i = 0; i < entity->pairs.count; i++)
        if (*entity->pairs.at[i].value)
            entity->pairs.at[kept++] = entity->pairs.at[i];
    entity->pairs.count = kept;
}

static void finish(const Job *job, Entities *entities) {
    models_reuse(job, entities);
    styles_assign(job, entities);
    lights_rewrite(job, entities);
    entity_set(job->arena, &entities->at[0], "compiler", "Brushwork");
    for (int i = 0; i < entities->count; i++)
        drop_empty_values(&entities->at[i]);
}

const Rules halflife_rules = {
    .textures = textures,
    .unlisted_suffix = "_hidden",
    .set_prefixes = "+-",
    .strengths = strengths,
    .world_classes = (const char *const[]){"func_group", "func_detail", NULL},
    .foreign_classes =
        (const char *const[]){"func_detail_wall", "func_detail_fence", "func_detail_illusionary",
                              "func_illusionary_visblocker", "misc_external_map", NULL},
    .idle_keys = idle_keys,
    .needs_whole_blocks = true,
    .whole_origins = true,
    .has_hull_shapes = true,
    .extent_divisor = 2,
    .widest_reach = NARROW_REACH,
    .place = place,
    .treat = treat,
    .admit = admit,
    .bound = bound,
    .finish = finish,
};
