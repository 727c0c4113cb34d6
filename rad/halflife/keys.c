// The values that Half-Life's lighting keys share.
#include "rad/halflife/halflife.h"

// A point light is cubic in its value, and must still fit a float.
#define BRIGHTEST 1e9

static const char *skip_space(const char *text) {
    while (char_is_space(*text))
        text++;
    return text;
}

// Reads up to `most` numbers from the start of a text, and gives how many. `rest` is what follows.
static int leading_numbers(const char *text, double *values, int most, const char **rest) {
    int count = 0;
    *rest = skip_space(text);
    while (count < most && scan_number(rest, &values[count])) {
        count++;
        *rest = skip_space(*rest);
    }
    return count;
}

bool parse_light(Log *log, Place place, const char *what, const char *text, Vec3f *colour) {
    double values[4];
    const char *rest;
    const int count = leading_numbers(text, values, 4, &rest);
    if (count == 0 || count == 2) {
        log_warning(log, place,
                    "%s is \"%s\", which is no light; write red, green, blue and brightness, as "
                    "in \"255 255 255 200\"",
                    what, text);
        return false;
    }
    if (*rest)
        log_warning(
            log, place,
            "%s is read only as far as \"%s\"; write up to four numbers, with spaces between "
            "and a point for decimals",
            what, rest);
    for (int i = 0; i < 3; i++) {
        const double value = count == 1 ? values[0] : values[i];
        colour->v[i] = (float)clamp_double(count == 4 ? value * values[3] / 255 : value, -BRIGHTEST,
                                           BRIGHTEST);
    }
    return true;
}

Vec3f key_light(Log *log, const Entity *entity, const char *key, Vec3f fallback) {
    if (entity_has(entity, key))
        parse_light(log, entity_place(entity, key), key, entity_value(entity, key), &fallback);
    return fallback;
}

Vec3f parse_shares(Log *log, Place place, const char *what, const char *text) {
    double values[3];
    const char *rest;
    const int count = leading_numbers(text, values, 3, &rest);
    if (count == 0 || count == 2 || *rest)
        log_warning(log, place, "%s is \"%s\"; write one number from 0 to 1, or three", what, text);
    Vec3f shares = grey(0);
    for (int i = 0; i < 3 && count; i++)
        shares.v[i] = (float)clamp_double(values[count == 3 ? i : 0], 0, BRIGHTEST);
    return shares;
}

double key_within(Log *log, const Entity *entity, const char *key, double fallback, double low,
                  double high) {
    if (!entity_has(entity, key))
        return fallback;
    const double value = entity_number(log, entity, key, fallback);
    const double within = clamp_double(value, low, high);
    if (within != value)
        log_warning(log, entity_place(entity, key), "%s is %g, and is taken as %g; give %g to %g",
                    key, value, within, low, high);
    return within;
}

// The sign only tells the game whether the light starts off.
int key_style(Log *log, const Entity *entity) {
    const int style = entity_int(log, entity, "style", 0);
    if (style > -ENGINE_STYLES && style < ENGINE_STYLES)
        return style < 0 ? -style : style;
    log_error(log, entity_place(entity, "style"), "the game has no light style %d; give 0 to %d",
              style, ENGINE_STYLES - 1);
    return 0;
}

const Entity *key_target(Log *log, const Scene *scene, const Entity *entity, const char *key) {
    if (!entity_has(entity, key))
        return NULL;
    const char *name = entity_value(entity, key);
    const Entity *target = entities_find(&scene->entities, "targetname", name);
    if (!target)
        log_warning(log, entity_place(entity, key),
                    "%s is \"%s\", but no entity has that name; name one so, or remove the key",
                    key, name);
    return target;
}

const char *source_class(const Entity *entity) {
    const char *from = entity_value(entity, "convertfrom");
    if (text_equal(from, "light_shadow") || text_equal(from, "light_bounce"))
        return from;
    if (text_starts(entity_class(entity), "light") && entity_has(entity, "_tex"))
        return "light_surface";
    // This one only tells the game how to light its models.
    if (entity_is(entity, "light_environment") && entity_int(NULL, entity, "_fake", 0))
        return "info_sunlight";
    return entity_class(entity);
}
