// The flags of rad for both games, the list of all its tables, and how keys stand for flags. The
// other tables lie with the game or the feature that they are for.
#include "rad/bspx/bspx.h"
#include "rad/preview.h"

#define AT(field) offsetof(RadOptions, field)

static const Option rad_flags[] = {
    {"waddir|wadpath|path|gamedir", "FOLDER", OPTION_LIST, AT(wad_folders),
     "also seek WADs, textures/NAME.png or .tga, and gfx/palette.lmp here; may be repeated"},
    {"basedir", "FOLDER", OPTION_LIST, AT(base_folders), "the same, for what those lack"},
    {"everyray", "", OPTION_BOOL, AT(every_ray),
     "take no short cuts: far slower, for checking a result", 1},
    {"allowdark", "", OPTION_BOOL, AT(allow_dark),
     "relight a lone BSP even though lights seem to be missing", 1},
    {0},
};

static const OptionSection rad_options = {"Both games", FOR_ALL_GAMES, rad_flags};
static const OptionSection *const sections[] = {
    &rad_options,         &preview_options,   &shading_options, &halflife_options,   &quake_options,
    &quake_world_options, &bspx_size_options, &bspx_options,    &bspx_quake_options, NULL};
const Program rad_program = {STAGE_RAD, "Lights a BSP.", sections, false};

// Whether a flag says how to light the map, or where to put the result.
static bool is_for_lighting(const char *name) {
    for (const OptionSection *const *section = sections; *section; section++)
        if (*section != &rad_options && *section != &preview_options && option_find(*section, name))
            return true;
    return flag_is_among("everyray|allowdark|o", name);
}

void options_tell_unlit(Run *run, const char *heeded, const char *why) {
    for (int i = 0; i < run->command.flags.count; i++) {
        const char *name = run->command.flags.at[i].name;
        if (is_for_lighting(name) && !flag_is_among(heeded, name))
            log_notice(run->log, NOWHERE, "-%s has no effect: %s", name, why);
    }
}

RadOptions options_read(Run *run, bool only_previews) {
    RadOptions options = PLAIN_OPTIONS;
    run_options(run, &rad_options, &options);
    if (only_previews)
        options_tell_unlit(run, "", "-previewonly draws the light that the map has");
    return options;
}

// A flag's bad number is refused, but maps rely on a key's being read as far as it is a number,
// and brought into range.
static void apply_ranged_key(Log *log, const Option *option, const Entity *entity, const char *key,
                             RadOptions *options) {
    const double given = entity_number(log, entity, key, 0);
    const double value = clamp_double(given, option->min, option->max);
    if (value != given)
        log_warning(log, entity_place(entity, key),
                    "\"%s\" is taken as %g; give a number from %g to %g", key, value, option->min,
                    option->max);
    void *field = (char *)options + option->offset;
    if (option->kind == OPTION_INT)
        *(int *)field = (int)value;
    else
        *(double *)field = value;
}

void options_of_keys(Run *run, const OptionSection *section, const Entity *entity,
                     RadOptions *options) {
    for (int i = 0; i < entity->pairs.count; i++) {
        const KeyValue *pair = &entity->pairs.at[i];
        const Option *option = option_find(section, key_stem(pair->key));
        if (!option || !pair->value[0] || pair != entity_pair(entity, pair->key))
            continue;
        const bool is_switch = !option->arguments[0];
        if ((option->kind == OPTION_INT || option->kind == OPTION_REAL) &&
            option->min < option->max)
            apply_ranged_key(run->log, option, entity, pair->key, options);
        else if (!is_switch || entity_number(run->log, entity, pair->key, 0) > 0)
            option_set(run->arena, run->log, entity_place(entity, pair->key), section, options,
                       key_stem(pair->key), is_switch ? "1" : pair->value);
    }
}

void options_with_keys(Run *run, const OptionSection *section, const Entity *world,
                       RadOptions *options) {
    options_reset(run->arena, section, options);
    options_of_keys(run, section, world, options);
    run_apply(run, section, options);
}
