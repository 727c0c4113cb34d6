// Keys that editors offer and that change nothing where they stand. A mapper who set one expects an
// effect, and so is told.
#include "rad/halflife/halflife.h"

#include <string.h>

static bool is_light(const Entity *entity) {
    return text_starts(entity_class(entity), "light");
}

static bool is_no_sun(const Entity *entity) {
    return is_light(entity) && !entity_is(entity, "light_environment") &&
           entity_number(NULL, entity, "_sky", 0) == 0;
}

static bool has_no_cone(const Entity *entity) {
    return text_equal(source_class(entity), "light") && !entity_has(entity, "target");
}

static bool is_sun(const Entity *entity) {
    return is_light(entity) && !is_no_sun(entity);
}

static bool has_no_brushes(const Entity *entity) {
    return entity_model(entity) < 0 && !entity_is(entity, "worldspawn");
}

static bool is_not_opaque(const Entity *entity) {
    return !(entity_int(NULL, entity, "zhlt_lightflags", 0) & LIGHTFLAG_OPAQUE);
}

static bool is_not_baked(const Entity *entity) {
    return !entity_int(NULL, entity, "zhlt_embedlightmap", 0);
}

static bool has_no_studio_model(const Entity *entity) {
    return !entity_has(entity, "model") || entity_model(entity) >= 0;
}

static bool has_old_fixes(const Entity *entity) {
    return entity_int(NULL, entity, "zhlt_lightflags", 0) &
           ~(LIGHTFLAG_OPAQUE | LIGHTFLAG_NONSOLID);
}

static bool is_parameters(const Entity *entity) {
    return entity_is(entity, "info_compile_parameters");
}

typedef struct {
    const char *key;
    double usual; // what editors fill in, which like 0 asks for nothing
    bool (*is_idle_on)(const Entity *entity);
    const char *why;
} MisplacedKey;

#define SQUARE_LAW "light falls with the square of the distance; use _light and _fade"
#define NO_SUN "only a sun has it; use a light_environment"

static const MisplacedKey idle_keys[] = {
    {"_falloff", 2, is_light, SQUARE_LAW},
    {"wait", 1, is_light, SQUARE_LAW},
    {"_fade", 1, is_sun, "sunlight does not fade; use _light"},
    {"_spread", 0, is_no_sun, NO_SUN},
    {"_diffuse_light", 0, is_no_sun, NO_SUN},
    {"_diffuse_light2", 0, is_no_sun, NO_SUN},
    {"_cone", 0, has_no_cone, "this light shines all ways; use a light_spot"},
    {"light_origin", 0, has_no_brushes, "it moves only brushes; for a model, use zhlt_copylight"},
    {"zhlt_lightflags", 0, has_no_brushes, "it is for brushes; for a model, use zhlt_studioshadow"},
    {"zhlt_lightflags", 0, has_old_fixes,
     "of its bits, 1 and 4 ask for fixes that are always made"},
    {"zhlt_customshadow", 0, is_not_opaque, "the entity casts no shadow; set zhlt_lightflags to 2"},
    {"zhlt_embedlightmapresolution", 1, is_not_baked, "nothing is baked; set zhlt_embedlightmap"},
    {"zhlt_studioshadow", 0, has_no_studio_model,
     "it needs a .mdl; for brushes, use zhlt_lightflags"},
    {"smooth", 50, is_parameters, "SDHLT does not read it either; give -smooth"},
};

static bool asks_for_something(const Entity *entity, const MisplacedKey *idle) {
    const char *value = entity_value(entity, idle->key);
    double number;
    return value[strspn(value, "0. ")] && !(parse_number(value, &number) && number == idle->usual);
}

static void tell_of_key(const Scene *scene, const MisplacedKey *idle) {
    const Entity *first = NULL;
    int count = 0;
    for (int i = 0; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (asks_for_something(entity, idle) && idle->is_idle_on(entity) && !count++)
            first = entity;
    }
    if (first)
        log_notice(scene->run->log, entity_place(first, idle->key),
                   "%s does not act as set here (%d such in all): %s", idle->key, count, idle->why);
}

static void tell_of_switch(const Scene *scene, const Entity *entity) {
    const Entity *target = key_target(scene->run->log, scene, entity, "target");
    if (target && entity_model(target) > 0 &&
        !(text_equal(source_class(entity), "light_shadow") && is_not_opaque(target)))
        return;
    if (target || !entity_has(entity, "target"))
        log_notice(
            scene->run->log, entity->place,
            "this %s switches nothing; make its target a brush entity with zhlt_lightflags 2",
            source_class(entity));
}

void tell_of_idle_keys(const Scene *scene) {
    for (int i = 0; i < COUNT_OF(idle_keys); i++)
        tell_of_key(scene, &idle_keys[i]);
    for (int i = 0; i < scene->entities.count; i++) {
        const char *class = source_class(&scene->entities.at[i]);
        if (text_equal(class, "light_shadow") || text_equal(class, "light_bounce"))
            tell_of_switch(scene, &scene->entities.at[i]);
    }
}
