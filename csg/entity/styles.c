#include "csg/entity/styles.h"

#include "common/game/limits.h"

enum { FIRST_SWITCHED_STYLE = 32 }; // the games keep the lower ones for their flickers

// What "style" means on a brush entity, for the light of its textures.
enum { STYLE_OWN = -1, STYLE_OWN_INVERTED = -2, STYLE_BY_NAME = -3 };

typedef struct {
    Strings names; // by style; "" where a style has none
    HashTable lookup;
} Styles;

static int find_style(Arena *arena, Styles *styles, const char *name) {
    const uint64_t hash = hash_text_alike(name);
    for (HashProbe p = hash_probe(&styles->lookup, hash); hash_next(&p);)
        if (text_equal(styles->names.at[p.index], name))
            return FIRST_SWITCHED_STYLE + p.index;
    const int index = ARRAY_PUSH(arena, &styles->names, name);
    if (*name)
        hash_insert(arena, &styles->lookup, hash, index);
    return FIRST_SWITCHED_STYLE + index;
}

static const char *switch_name(const Entity *entity) {
    const char *other = entity_value(entity, "zhlt_usestyle");
    return !*other ? entity_value(entity, "targetname") : text_alike(other, "null") ? "" : other;
}

static void set_style(Arena *arena, Entity *entity, int style) {
    entity_set(arena, entity, "style", text_print(arena, "%d", style));
}

static void assign_style(Arena *arena, Styles *styles, Entity *entity) {
    const bool is_light = text_starts_alike(entity_class(entity), "light");
    const int asked = is_light ? STYLE_BY_NAME : entity_int(NULL, entity, "style", 0);
    const char *name = switch_name(entity);
    if (asked == STYLE_OWN || asked == STYLE_OWN_INVERTED)
        set_style(arena, entity, find_style(arena, styles, "") * (asked == STYLE_OWN ? 1 : -1));
    else if (asked && *name)
        set_style(arena, entity, find_style(arena, styles, name));
    else if (asked == STYLE_BY_NAME && !is_light)
        set_style(arena, entity, 0);
}

static void check_styles(const Job *job, const Styles *styles) {
    const int count = styles->names.count;
    if (count)
        limits_check_one(job->run, LIMIT_STYLES, FIRST_SWITCHED_STYLE + count,
                         text_print(job->arena, "%d names of switched lights, the last \"%s\"",
                                    count, styles->names.at[count - 1]));
}

void styles_assign(const Job *job, Entities *entities) {
    Styles styles = {0};
    for (int i = 1; i < entities->count; i++)
        assign_style(job->arena, &styles, &entities->at[i]);
    check_styles(job, &styles);
}

void styles_count(const Job *job, Entities *entities) {
    Styles styles = {0};
    for (int i = 1; i < entities->count; i++) {
        const Entity *light = &entities->at[i];
        if (text_starts(entity_class(light), "light") && entity_has(light, "targetname"))
            find_style(job->arena, &styles, entity_value(light, "targetname"));
    }
    // With either key the map chooses its own range of styles, which rad checks.
    if (!entity_has(&entities->at[0], "_compilerstyle_start") &&
        !entity_has(&entities->at[0], "_compilerstyle_max"))
        check_styles(job, &styles);
}
