// Half-Life's flags, and the keys of info_compile_parameters that override them.
#include "rad/halflife/halflife.h"

enum { EXTRA_BOUNCES = 12, EXTRA_DENSITY = 3 };

static const char *apply_extra(void *context, const char *const *words, int count) {
    (void)words, (void)count;
    RadOptions *options = context;
    options->extra = true;
    options->bounces = max_int(options->bounces, EXTRA_BOUNCES);
    return NULL;
}

#define AT(field) offsetof(RadOptions, field)
#define NO_MATRIX "there is no visibility matrix to store, shrink or reuse"
#define NO_GPU "rad uses the processor alone, and the light is the same"
#define NO_SWITCH "it switches the insides of another compiler"

static const Option flags[] = {
    {"extra", "", OPTION_CUSTOM, 0, "3 by 3 samples a luxel, 12 bounces and less noise",
     .apply = apply_extra},
    // Unlike the flag, the key leaves the bounces alone.
    {"", "", OPTION_BOOL, AT(extra), NULL, 0, .key = {"hlrad", 1}},
    {"", "", OPTION_BOOL, AT(extra), NULL, 1, .key = {"hlrad", 2}},
    {"fast", "", OPTION_BOOL, AT(fast), "a draft: no bounces, and all light by the patch", 1},
    {"bounce", "N", OPTION_INT, AT(bounces), "times that light is reflected", .initial = "8",
     .max = 1000, .key = {"bounce"}},
    {"chop", "N", OPTION_REAL, AT(chop), "size of the patches that reflect", .initial = "64",
     .min = 1, .max = 65536, .key = {"chop"}},
    {"texchop", "N", OPTION_REAL, AT(texchop), "size of the pieces of a texlight", .initial = "32",
     .min = 1, .max = 65536, .key = {"texchop"}},
    {"notexscale", "", OPTION_OFF, AT(chop_follows_scale), "those sizes ignore texture scale"},
    {"smooth", "DEGREES", OPTION_REAL, AT(smooth), "smooth edges up to this angle", .initial = "50",
     .max = 180},
    {"smooth2", "DEGREES", OPTION_REAL, AT(smooth_between),
     "the most between different textures; negative for the same", .initial = "0", .min = -180,
     .max = 180},
    {"blur", "LUXELS", OPTION_REAL, AT(blur), "width of the filter on direct light",
     .initial = "1.5", .min = 1, .max = 16},

    {"lights", "FILE", OPTION_TEXT, AT(lights_file), "one more .rad file of texlights"},
    {"texreflectscale", "F", OPTION_REAL, AT(reflect_scale), "what pure white reflects",
     .initial = "0.7", .max = 100},
    {"texreflectgamma", "F", OPTION_REAL, AT(reflect_gamma),
     "the power from colour to reflectivity", .initial = "1.76", .max = 100},
    {"notextures", "", OPTION_BOOL, AT(no_textures), "treat every texture as mid-grey", 1},
    {"fade", "F", OPTION_REAL, AT(fade), "_fade of the lights that have none", .initial = "1",
     .min = 1e-6, .max = 1e6},
    {"dscale", "F", OPTION_REAL, AT(direct_scale), "factor on direct light", .initial = "1",
     .max = 1e6, .key = {"dscale"}},
    {"ambient", "R G B", OPTION_VEC3, AT(ambient), "light added everywhere, 0 to 1", .initial = "0",
     .max = 1, .key = {"ambient"}},
    {"sky", "F", OPTION_REAL, AT(sky), "factor on the diffuse sky", .initial = "1", .max = 1e6},
    {"softsky", "0|1", OPTION_BOOL, AT(soft_sky), "sky by the patch; 0 is by the sample",
     .initial = "1"},
    {"skylevel", "N", OPTION_INT, AT(sky_level), "and then from 4^N + 2 directions", .initial = "4",
     .min = 4, .max = 8},
    {"lightskip", "F", OPTION_REAL, AT(gate), "ignore a point or a spot where it is this faint",
     .initial = "0", .max = 1e6},
    {"noskyfix", "", OPTION_OFF, AT(sky_fix), "a sun lights only what its own leaf sees"},
    {"nospread", "", OPTION_OFF, AT(spread), "ignore the suns' _spread"},
    {"dlight", "F", OPTION_REAL, AT(least_texlight), "weaker texlights go by the patch",
     .initial = "10", .max = 1e9},
    {"texlightgap", "TEXELS", OPTION_REAL, AT(texlight_gap),
     "leave this depth before a texlight unlit", .initial = "0", .max = 1e6},
    {"depth", "UNITS", OPTION_REAL, AT(depth), "thickness of translucent faces", .initial = "2",
     .max = 1e4},

    {"nopaque|noopaque", "", OPTION_OFF, AT(entity_shadows), "brush entities cast no shadows"},
    {"nostudioshadow", "", OPTION_OFF, AT(studio_shadows), "studio models cast no shadows"},
    {"studioshadowall", "", OPTION_BOOL, AT(all_studio_shadows),
     "all solid studio models cast them", 1},
    {"studiolightspot", "", OPTION_INT, AT(spares_light_spots),
     "no model shadows the luxel that lights it (as -studioshadowall)", 1},
    {"nostudiolightspot", "", OPTION_INT, AT(spares_light_spots), "a model may", 0},
    {"moddir", "FOLDER", OPTION_LIST, AT(mod_folders),
     "seek models in this mod, as the game would"},
    {"blockopaque", "0|1", OPTION_BOOL, AT(block_opaque), "move samples out of opaque entities",
     .initial = "1"},
    {"customshadowwithbounce", "", OPTION_BOOL, AT(tinted_bounce),
     "zhlt_customshadow dims bounced light too", 1, .key = {"customshadowwithbounce"}},
    {"rgbtransfers", "", OPTION_BOOL, AT(coloured_transfers), "and colours it", 1,
     .key = {"rgbtransfers"}},

    {"scale", "F", OPTION_VEC3, AT(channel_scale), "factor on all light", .initial = "2",
     .max = 1e6},
    {"colourscale", "R G B", OPTION_VEC3, AT(channel_scale), "the same for each channel",
     .max = 1e6},
    {"gamma", "F", OPTION_VEC3, AT(channel_gamma), "power of the output curve", .initial = "0.55",
     .max = 10},
    {"colourgamma", "R G B", OPTION_VEC3, AT(channel_gamma), "the same for each channel",
     .max = 10},
    {"limiter", "N", OPTION_REAL, AT(limiter), "the brightest value; negative for none",
     .initial = "255"},
    {"pre25", "", OPTION_REAL, AT(limiter), "-limiter 188, for engines before 2023", 188},
    {"minlight", "N", OPTION_INT, AT(least_byte), "the darkest value", .initial = "0", .max = 255},
    {"coring", "F", OPTION_REAL, AT(coring), "drop styled light fainter than this",
     .initial = "0.01", .max = 1e6},
    {"jitter", "R G B", OPTION_VEC3, AT(jitter), "grey noise of this range", .initial = "0",
     .max = 512},
    {"colourjitter", "R G B", OPTION_VEC3, AT(colour_jitter), "coloured noise", .initial = "0",
     .max = 512},
    {"circus", "", OPTION_BOOL, AT(circus), "paint the luxels that no light reaches directly", 1,
     .key = {"circus", KEY_ALWAYS}},
    {"drawoverload", "", OPTION_BOOL, AT(draw_overload), "dim all but what the limiter clips", 1},

    NOTICE("vismatrix", "KIND", NO_MATRIX),
    NOTICE("sparse|nomatrix|incremental", "", NO_MATRIX),
    NOTICE("compress|rgbcompress", "N", NO_MATRIX),
    NOTICE("bscale", "F", "-texreflectscale sets the strength of bounces"),
    NOTICE("nolerp|nosubdivide|noemitterrange|nobleedfix", "", NO_SWITCH),
    NOTICE("dump|drawpatch|drawedge|drawlerp|drawnudge", "", NO_SWITCH),
    NOTICE("drawsample", "X Y Z R", NO_SWITCH),
    NOTICE("gpu|gpuauto|gpu-gather|gpu-transfers|nogpu-gather|nogpu-transfers", "", NO_GPU),
    NOTICE("gpuadapter", "N", NO_GPU),
    NOTICE("noallocblockcheck", "", "bsp counts the lightmap pages, and rad lights any number"),
    NOTICE("profile|raybench|workbench", "", "-verbose gives the time of each pass"),
    {0},
};

const OptionSection halflife_options = {"Half-Life", FOR_HALFLIFE, flags};

void halflife_read_options(Scene *scene) {
    Run *run = scene->run;
    RadOptions *options = &scene->options;
    options->spares_light_spots = -1;
    options->dirt_on_all = true;
    run_options(run, &shading_options, options);
    run_options(run, &halflife_options, options);
    run_compile_parameters(run, &scene->entities, &halflife_options, options);
    log_stop_on_error(run->log);
    if (options->fast) {
        options->bounces = 0;
        options->extra = false;
    }
    if (options->spares_light_spots < 0)
        options->spares_light_spots = options->all_studio_shadows;
    if ((options->soft_sky || options->fast) && command_has(&run->command, "skylevel"))
        log_notice(
            run->log, NOWHERE,
            "-skylevel is for -softsky 0; otherwise each patch casts as many rays at the sky "
            "as keep it smooth");
    options->density = options->extra ? EXTRA_DENSITY : 1;
}
