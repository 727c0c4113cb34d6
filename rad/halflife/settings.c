#include "rad/halflife/settings.h"

#include "common/cli/parameters.h"
#include "rad/model.h"

enum { EXTRA_BOUNCES = 12 };

static const char *apply_extra(void *context, const char *const *words, int count) {
    (void)words, (void)count;
    HalflifeSettings *settings = context;
    settings->extra = true;
    settings->bounces = max_int(settings->bounces, EXTRA_BOUNCES);
    return NULL;
}

#define AT(field) offsetof(HalflifeSettings, field)
#define NO_MATRIX "there is no visibility matrix to store, shrink or reuse"
#define NO_SWITCH "it switches the insides of another compiler"

static const Option flags[] = {
    {"extra", "", OPTION_CUSTOM, 0, "3 by 3 samples a luxel, 12 bounces and less noise",
     .apply = apply_extra},
    {"fast", "", OPTION_BOOL, AT(fast), "a draft: no bounces, and all light by the patch", 1},
    {"bounce", "N", OPTION_INT, AT(bounces), "times that light is reflected (8)", 0, 0, 1000},
    {"chop", "N", OPTION_REAL, AT(chop), "size of the patches that reflect (64)", 0, 1, 65536},
    {"texchop", "N", OPTION_REAL, AT(texchop), "size of the pieces of a texlight (32)", 0, 1,
     65536},
    {"notexscale", "", OPTION_BOOL, AT(chop_follows_scale), "those sizes ignore texture scale", 0},
    {"smooth", "DEGREES", OPTION_REAL, AT(smooth), "smooth edges up to this angle (50)", 0, 0, 180},
    {"smooth2", "DEGREES", OPTION_REAL, AT(smooth_between),
     "the most between different textures; negative for the same (0)", 0, -180, 180},
    {"blur", "LUXELS", OPTION_REAL, AT(blur), "width of the filter on direct light (1.5)", 0, 1,
     16},

    {"lights", "FILE", OPTION_TEXT, AT(lights_file), "one more .rad file of texlights"},
    {"texreflectscale", "F", OPTION_REAL, AT(reflect_scale), "what pure white reflects (0.7)", 0, 0,
     100},
    {"texreflectgamma", "F", OPTION_REAL, AT(reflect_gamma),
     "the power from colour to reflectivity (1.76)", 0, 0, 100},
    {"notextures", "", OPTION_BOOL, AT(no_textures), "treat every texture as mid-grey", 1},
    {"fade", "F", OPTION_REAL, AT(fade), "_fade of the lights that have none (1)", 0, 1e-6, 1e6},
    {"dscale", "F", OPTION_REAL, AT(direct_scale), "factor on direct light (1)", 0, 0, 1e6},
    {"ambient", "R G B", OPTION_VEC3, AT(ambient), "light added everywhere, 0 to 1 (0)", 0, 0, 1},
    {"sky", "F", OPTION_REAL, AT(sky), "factor on the diffuse sky (1)", 0, 0, 1e6},
    {"softsky", "0|1", OPTION_BOOL, AT(soft_sky), "sky by the patch; 0 is by the sample (1)"},
    {"noskyfix", "", OPTION_BOOL, AT(sky_fix), "a sun lights only what its own leaf sees", 0},
    {"nospread", "", OPTION_BOOL, AT(spread), "ignore the suns' _spread", 0},
    {"dlight", "F", OPTION_REAL, AT(least_texlight), "weaker texlights go by the patch (10)", 0, 0,
     1e9},
    {"texlightgap", "TEXELS", OPTION_REAL, AT(texlight_gap),
     "leave this depth before a texlight unlit (0)", 0, 0, 1e6},
    {"depth", "UNITS", OPTION_REAL, AT(depth), "thickness of translucent faces (2)", 0, 0, 1e4},

    {"nopaque|noopaque", "", OPTION_BOOL, AT(entity_shadows), "brush entities cast no shadows", 0},
    {"nostudioshadow", "", OPTION_BOOL, AT(studio_shadows), "studio models cast no shadows", 0},
    {"blockopaque", "0|1", OPTION_BOOL, AT(block_opaque),
     "move samples out of opaque entities (1)"},
    {"customshadowwithbounce", "", OPTION_BOOL, AT(tinted_bounce),
     "zhlt_customshadow dims bounced light too", 1},
    {"rgbtransfers", "", OPTION_BOOL, AT(coloured_transfers), "and colours it", 1},

    {"scale", "F", OPTION_VEC3, AT(scale), "factor on all light (2)", 0, 0, 1e6},
    {"colourscale", "R G B", OPTION_VEC3, AT(scale), "the same for each channel", 0, 0, 1e6},
    {"gamma", "F", OPTION_VEC3, AT(gamma), "power of the output curve (0.55)", 0, 0, 10},
    {"colourgamma", "R G B", OPTION_VEC3, AT(gamma), "the same for each channel", 0, 0, 10},
    {"limiter", "N", OPTION_REAL, AT(limiter), "the brightest value; negative for none (255)"},
    {"pre25", "", OPTION_REAL, AT(limiter), "-limiter 188, for engines before 2023", 188},
    {"minlight", "N", OPTION_INT, AT(minlight), "the darkest value (0)", 0, 0, 255},
    {"coring", "F", OPTION_REAL, AT(coring), "drop styled light fainter than this (0.01)", 0, 0,
     1e6},
    {"jitter", "R G B", OPTION_VEC3, AT(jitter), "grey noise of this range (0)", 0, 0, 512},
    {"colourjitter", "R G B", OPTION_VEC3, AT(colour_jitter), "coloured noise (0)", 0, 0, 512},
    {"circus", "", OPTION_BOOL, AT(circus), "paint the luxels that no light reaches directly", 1},
    {"drawoverload", "", OPTION_BOOL, AT(draw_overload), "dim all but what the limiter clips", 1},

    {"vismatrix", "KIND", OPTION_NOTICE, 0, NO_MATRIX},
    {"sparse|nomatrix|incremental", "", OPTION_NOTICE, 0, NO_MATRIX},
    {"compress|rgbcompress", "N", OPTION_NOTICE, 0, NO_MATRIX},
    {"bscale", "F", OPTION_NOTICE, 0, "-texreflectscale sets the strength of bounces"},
    {"nolerp|nosubdivide|noemitterrange|nobleedfix", "", OPTION_NOTICE, 0, NO_SWITCH},
    {"dump|drawpatch|drawedge|drawlerp|drawnudge", "", OPTION_NOTICE, 0, NO_SWITCH},
    {"drawsample", "X Y Z R", OPTION_NOTICE, 0, NO_SWITCH},
    {0},
};

const OptionSection halflife_options = {"Half-Life", FOR_GAME(GAME_HALFLIFE), flags};

static HalflifeSettings default_settings(void) {
    return (HalflifeSettings){
        .bounces = 8,
        .chop = 64,
        .texchop = 32,
        .chop_follows_scale = true,
        .smooth = 50,
        .blur = 1.5,
        .reflect_scale = 0.7,
        .reflect_gamma = 1.76,
        .fade = 1,
        .direct_scale = 1,
        .sky = 1,
        .soft_sky = true,
        .sky_fix = true,
        .spread = true,
        .least_texlight = 10,
        .depth = 2,
        .entity_shadows = true,
        .studio_shadows = true,
        .block_opaque = true,
        .scale = vec3(2, 2, 2),
        .gamma = vec3(0.55, 0.55, 0.55),
        .limiter = 255,
        .coring = 0.01,
    };
}

static const Parameter parameters[] = {
    {"bounce", WHEN_SET, "bounce"},
    {"ambient", WHEN_SET, "ambient"},
    {"dscale", WHEN_SET, "dscale"},
    {"chop", WHEN_SET, "chop"},
    {"texchop", WHEN_SET, "texchop"},
    {"customshadowwithbounce", WHEN_SET, "customshadowwithbounce"},
    {"rgbtransfers", WHEN_SET, "rgbtransfers"},
    {"circus", 0, "circus", "0"},
    {"circus", 1, "circus", "1"},
    {0},
};

HalflifeSettings halflife_settings(const Scene *scene) {
    Run *run = scene->run;
    HalflifeSettings settings = default_settings();
    run_apply(run, &halflife_options, &settings);
    parameters_apply(run, &scene->entities, parameters, &halflife_options, &settings);
    const Entity *entity = entities_find(&scene->entities, "classname", "info_compile_parameters");
    if (entity) // unlike the flag, this leaves the bounces alone
        settings.extra = entity_int(NULL, entity, "hlrad", 0) == 2;
    log_stop_on_error(run->log);
    if (settings.fast) {
        settings.bounces = 0;
        settings.extra = false;
    }
    return settings;
}
