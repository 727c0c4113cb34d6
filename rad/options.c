// The flags of rad for both games, and the list of all its tables. The others lie with the game or
// the feature that they are for.
#include "rad/bspx/bspx.h"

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

RadOptions options_read(Run *run, PreviewOptions *preview) {
    RadOptions options = PLAIN_OPTIONS;
    run_options(run, &rad_options, &options);
    run_apply(run, &preview_options, preview);
    preview_check(run, preview);
    return options;
}
