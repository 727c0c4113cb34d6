// Quake, as ericw-tools builds it.
#include "csg/brush/survey.h"
#include "csg/entity/external.h"
#include "csg/entity/keys.h"
#include "csg/entity/region.h"
#include "csg/entity/replace.h"
#include "csg/entity/styles.h"
#include "csg/game/rules.h"

static const TextureRule textures[] = {
    {"hint", CONTENTS_EMPTY, SAY_FINAL, LOOK_HINT, BRUSH_HINT},
    {"hintskip", CONTENTS_EMPTY, SAY_FINAL, LOOK_NONE, BRUSH_HINT},
    {"origin", MATTER_ORIGIN, SAY_PLAIN, LOOK_DRAWN},
    {"clip", MATTER_CLIP, SAY_PLAIN, LOOK_DRAWN},
    {"skip", CONTENTS_SOLID, SAY_PLAIN, LOOK_NULL, SIDE_SKIP},
    {"null", CONTENTS_SOLID, SAY_PLAIN, LOOK_NULL, SIDE_SKIP},
    {"bevel", CONTENTS_SOLID, SAY_PLAIN, LOOK_NULL, SIDE_SKIP | SIDE_UNEXPANDED},
    {"*waterskip", CONTENTS_WATER, SAY_PLAIN, LOOK_NULL, SIDE_SKIP},
    {"*slimeskip", CONTENTS_SLIME, SAY_PLAIN, LOOK_NULL, SIDE_SKIP},
    {"*lavaskip", CONTENTS_LAVA, SAY_PLAIN, LOOK_NULL, SIDE_SKIP},
    {"*slime~", CONTENTS_SLIME, SAY_PLAIN, LOOK_DRAWN},
    {"*lava~", CONTENTS_LAVA, SAY_PLAIN, LOOK_DRAWN},
    {"*~", CONTENTS_WATER, SAY_PLAIN, LOOK_DRAWN},
    {"sky~", CONTENTS_SKY, SAY_PLAIN, LOOK_DRAWN, SIDE_UNLIT},
    {"~", CONTENTS_SOLID, SAY_PLAIN, LOOK_DRAWN},
};

static const int strengths[] = {
    CONTENTS_EMPTY,
    MATTER_MIST,
    CONTENTS_WATER,
    CONTENTS_SLIME,
    CONTENTS_LAVA,
    MATTER_VISBLOCKER,
    MATTER_FENCE,
    MATTER_WALL,
    CONTENTS_SKY,
    CONTENTS_SOLID,
    0,
};

static const struct {
    const char *classname;
    int matter; // that its solid brushes take
    Omission omission;
} detail_classes[] = {
    {"func_detail", CONTENTS_SOLID, OMIT_DETAIL},
    {"func_detail_wall", MATTER_WALL, OMIT_WALL},
    {"func_detail_fence", MATTER_FENCE, OMIT_FENCE},
    {"func_detail_illusionary", MATTER_MIST, OMIT_ILLUSIONARY},
};

#define FIXED_LIGHTMAPS "lightmaps always have a sample every 16 texels"
#define ON_THE_LIGHT "a surface takes that from the light that names it in _surface"

static const IdleKey idle_keys[] = {
    {"_lmscale", FIXED_LIGHTMAPS, 1},
    {"_world_units_per_luxel", FIXED_LIGHTMAPS},
    {"_super_detail", "its faces cut the tree as other faces do"},
    {"_lightgrid_hint", "no light grid is written"},
    {"_surflight_color", ON_THE_LIGHT},
    {"_surflight_style", ON_THE_LIGHT},
    {"_surflight_targetname", ON_THE_LIGHT},
    {"zhlt_~", "it is a key for Half-Life maps"},
    {0},
};

static void prepare(const Job *job, Map *map) {
    classes_replace(job, map);
    for (int i = 0; i < map->entities.count; i++)
        if (entity_int(job->log, &map->entities.at[i].keys, "_omitbrushes", 0))
            map->entities.at[i].brushes.count = 0;
    external_maps_import(job, map);
    textures_replace(job, map);
    regions_apply(job, map);
}

// Mission pack 1's rotating entities turn about the entity that they target.
static void pivot_on_target(const Job *job, const Map *map, MapEntity *entity) {
    const char *target = entity_value(&entity->keys, "target");
    const Entity *found = NULL;
    for (int i = 0; i < map->entities.count && *target && !found; i++)
        if (text_alike(entity_value(&map->entities.at[i].keys, "targetname"), target))
            found = &map->entities.at[i].keys;
    if (!found)
        log_warning(job->log, entity_place(&entity->keys, "target"),
                    "this %s turns about the world's origin; make it target an info_rotate",
                    entity_class(&entity->keys));
    const Vec3 origin = found ? origin_of(found) : vec3(0, 0, 0);
    set_vector(job->arena, &entity->keys, "origin", origin);
    entity->pivots = true;
    entity->spins = !vec3_equal(origin, vec3(0, 0, 0));
}

static void replace_model_by_box(const Job *job, MapEntity *entity) {
    Box box = box_empty();
    for (int i = 0; i < entity->brushes.count; i++)
        box = box_union(box, map_brush_bounds(job, &entity->brushes.at[i]));
    if (box_is_empty(box))
        return;
    set_vector(job->arena, &entity->keys, "mins", vec3_scale(box.mins, job->settings->scale));
    set_vector(job->arena, &entity->keys, "maxs", vec3_scale(box.maxs, job->settings->scale));
    entity->brushes.count = 0;
}

static void place(const Job *job, const Map *map, MapEntity *entity) {
    if (entity == map->entities.at)
        return;
    if (entity->brushes.count && !entity->pivots &&
        text_starts_alike(entity_class(&entity->keys), "rotate_"))
        pivot_on_target(job, map, entity);
    if (job->settings->no_trigger_models && entity->brushes.count &&
        !rules_merge_class(job->rules, &entity->keys) &&
        text_ends_alike(map->textures.at[entity->brushes.at[0].sides[0].texture], "trigger"))
        replace_model_by_box(job, entity);
    entity->has_model = entity->brushes.count > 0;
}

static void treat_detail(const Job *job, const Entity *keys, Treatment *treatment) {
    const Settings *settings = job->settings;
    for (int i = 0; i < COUNT_OF(detail_classes) && !settings->no_detail; i++) {
        if (!text_alike(entity_class(keys), detail_classes[i].classname))
            continue;
        treatment->matter = detail_classes[i].matter;
        treatment->detail = treatment->chop_down = 1;
        if (settings->omit[OMIT_DETAIL] || settings->omit[detail_classes[i].omission])
            treatment->hulls = 0;
        else if (treatment->matter == MATTER_MIST)
            treatment->hulls = HULL_DRAWN;
    }
}

static void treat(const Job *job, const Entity *keys, Treatment *treatment) {
    Log *log = job->log;
    if (text_alike(entity_class(keys), "func_illusionary_visblocker"))
        treatment->matter = MATTER_VISBLOCKER;
    treat_detail(job, keys, treatment);
    const int hulls = entity_int(log, keys, "_hulls", 0);
    if (hulls)
        treatment->hulls &= (unsigned)hulls;
    treatment->priority = entity_int(log, keys, "_chop_order", !entity_int(log, keys, "_chop", 1));
    treatment->two_sided = entity_int(log, keys, "_mirrorinside", -1);
    treatment->keeps_inner_faces = entity_int(log, keys, "_noclipfaces", 0) != 0;
    const int lit = entity_int(log, keys, "_splitturb", job->settings->lit_liquids);
    treatment->unlit_liquids = entity_int(log, keys, "_litwater", lit) <= 0;
}

static void admit(const Job *job, Brush *brush) {
    const Treatment *treatment = brush->treatment;
    const int own = brush->matter;
    const bool is_volume = own < CONTENTS_EMPTY;
    if (own == MATTER_CLIP)
        brush->hulls &= HULLS_CLIP;
    else if (!treatment->in_world && is_volume &&
             (own == CONTENTS_SOLID || !job->settings->model_contents))
        brush->matter = MATTER_FENCE; // so that _mirrorinside and _noclipfaces apply
    else if (treatment->matter == MATTER_VISBLOCKER ? is_volume
                                                    : treatment->matter && own == CONTENTS_SOLID)
        brush->matter = treatment->matter;

    if (own != CONTENTS_SOLID)
        brush->detail = 0;
    brush->clip_matter = CONTENTS_SOLID;
    if (own != MATTER_CLIP && !contents_are_opaque(matter_contents(brush->matter)))
        brush->hulls &= HULL_DRAWN;
    brush->two_sided =
        treatment->two_sided < 0
            ? matter_is_liquid(brush->matter) || brush->matter == MATTER_VISBLOCKER
            : treatment->two_sided && is_volume && !contents_are_opaque(brush->matter);
}

// The engine pads a model's bounds by a unit when it loads them.
static Box bound(const Job *job, Entity *keys, const Model *model, Box extent) {
    (void)job, (void)keys;
    if (model->spins)
        extent = box_padded((Box){0}, box_reach(extent));
    return box_padded(extent, -1);
}

const Rules quake_rules = {
    .textures = textures,
    .set_prefixes = "+",
    .strengths = strengths,
    .world_classes =
        (const char *const[]){"func_group", "func_detail", "func_detail_wall", "func_detail_fence",
                              "func_detail_illusionary", "func_illusionary_visblocker", NULL},
    .foreign_classes = (const char *const[]){"info_hullshape", NULL},
    .idle_keys = idle_keys,
    .forgives_flaws = true,
    .embeds_textures = true,
    .liquids_are_clear = true,
    .rad_gives_styles = true,
    .keeps_group_keys = true,
    .extent_divisor = 1,
    .widest_reach = WIDE_REACH,
    .prepare = prepare,
    .place = place,
    .treat = treat,
    .admit = admit,
    .bound = bound,
    .finish = styles_count,
};
