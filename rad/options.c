// The flags of rad for both games, and the list of all its tables. The others lie with the game or
// the feature that they are for.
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

RadOptions options_read(Run *run, bool only_previews) {
    RadOptions options = PLAIN_OPTIONS;
    run_options(run, &rad_options, &options);
    for (int i = 0; only_previews && i < run->command.flags.count; i++)
        if (is_for_lighting(run->command.flags.at[i].name))
            log_notice(run->log, NOWHERE,
                       "-%s has no effect: -previewonly draws the light that the map has",
                       run->command.flags.at[i].name);
    return options;
}
