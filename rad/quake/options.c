// Quake's flags. Each is a worldspawn key as well, as in ericw-tools.
#include "rad/quake/quake.h"

enum { SOFT_BY_DENSITY = -1 };
enum { CULL_AUTO, CULL_NONE, CULL_BY_PVS, CULL_BY_RAYS };

// A switch that neither key nor flag has given.
enum { UNSET = -1000 };

#define AT(field) offsetof(RadOptions, field)
#define NO_SUCH_VIEW "rad has no such view; try -dirtdebug, -phongdebug or -bouncedebug"

static const Option flags[] = {
    {"extra", "", OPTION_INT, AT(density), "average 2x2 samples a luxel", 2},
    {"extra4", "", OPTION_INT, AT(density), "average 4x4 samples a luxel", 4},
    {"soft", "[N]", OPTION_INT, AT(soft), "blur over N samples each way; alone, half a luxel",
     SOFT_BY_DENSITY, .initial = "0", .min = SOFT_BY_DENSITY, .max = 16},
    {"gate", "F", OPTION_REAL, AT(gate), "ignore a light where it is this faint",
     .initial = "0.001", .max = 255},
    {"sunsamples", "N", OPTION_INT, AT(sun_samples), "directions in a dome or penumbra",
     .initial = "64", .min = 8, .max = 2048},
    {"surflight_subdivide", "N", OPTION_REAL, AT(surface_grid),
     "units between the copies of a surface light", .initial = "128", .min = 1, .max = 2048},
    {"emissivequality", "low|medium|high", OPTION_CHOICE, AT(emit_quality),
     "faces shine from their centre, their corners too, or a grid", .initial = "low"},
    {"visapprox", "auto|none|vis|rays", OPTION_CHOICE, AT(culling),
     "none and rays try the lights that the PVS hides as well", .initial = "auto"},
    {"radlights", "FILE", OPTION_TEXT, AT(lights_file),
     "more surface lights, as lines of: texture red green blue light"},
    {"nolights", "", OPTION_BOOL, AT(no_lights), "ignore light entities", 1},
    {"onlyents", "", OPTION_BOOL, AT(only_entities),
     "only give switchable lights their styles, after csg -onlyents", 1},
    {"lit", "", OPTION_BOOL, AT(forces_lit), "write a .lit even if all light is white", 1},
    {"litonly", "", OPTION_BOOL, AT(only_lit), "write a .lit for the lightmaps that the BSP has",
     1},
    {"dirtdebug|debugdirt", "", OPTION_INT, AT(show), "store the dirt in place of light",
     SHOW_DIRT},
    {"phongdebug", "", OPTION_INT, AT(show), "store the normals in place of light", SHOW_NORMALS},
    {"bouncedebug", "", OPTION_INT, AT(show), "store bounced light alone", SHOW_BOUNCE},

    REFUSED("lit2", "",
            "rad writes no version 2 of .lit; use version 1, -lit, with -lmshift and -lux"),
    REFUSED("arghradcompat|nolighting", "", "it is for Quake 2 maps; remove it"),
    REFUSED("exportobj|phongdebug_obj|surflight_dump", "",
            "rad exports no geometry; try -phongdebug or -preview"),
    REFUSED("highlightseams|bouncelightsdebug|debugoccluded|debugneighbours|debugmottle", "",
            NO_SUCH_VIEW),
    REFUSED("debugface|debugvert", "X Y Z", NO_SUCH_VIEW),
    {0},
};

const OptionSection quake_options = {"Quake: quality and output (each is a worldspawn key too)",
                                     FOR_QUAKE, flags};

#define SWITCH(name, field, help, by_default) \
    { name, "[N]", OPTION_INT, AT(field), help, 1, -1, 999, by_default }
#define LEVEL(name, field, help) \
    { name, "N", OPTION_REAL, AT(field), help, 0, -1e6, 1e6, "0" }
#define FACTOR(name, field, help, by_default) \
    { name, "F", OPTION_REAL, AT(field), help, 0, 0, 100, by_default }
#define COLOUR(name, field, help, by_default) \
    { name, "R G B", OPTION_VEC3, AT(field), help, .initial = (by_default) }

static const char *read_mangle(Vec3 *mangle, const char *const *words, int count) {
    *mangle = vec3(0, 0, 0);
    for (int i = 0; i < count && i < 3; i++)
        if (!parse_number(words[i], &mangle->v[i]))
            return "needs a yaw and a pitch in degrees";
    return NULL;
}

static const char *aim_sun(void *options, const char *const *words, int count) {
    return read_mangle(&((RadOptions *)options)->sun.mangle, words, count);
}

static const char *aim_second_sun(void *options, const char *const *words, int count) {
    return read_mangle(&((RadOptions *)options)->second_sun.mangle, words, count);
}

static const Option keys[] = {
    FACTOR("dist", distance_scale, "multiply every light's distances", "1"),
    FACTOR("range", range, "multiply all light", "0.5"),
    {"gamma", "F", OPTION_REAL, AT(gamma), "above 1 brightens the dark", .initial = "1",
     .min = 0.01, .max = 100},
    {"anglescale|anglesense", "F", OPTION_REAL, AT(angle_share),
     "how much the angle of light matters", .initial = "0.5", .max = 1},
    LEVEL("minlight|light", minlight, "the least light anywhere"),
    COLOUR("minlight_color|mincolor", minlight_colour, "its colour", "255 255 255"),
    SWITCH("addmin", adds_minlight, "add minlight rather than raise to it", "0"),
    SWITCH("minlight_mottle|minlightmottle", mottles, "add a pattern to minlight", "0"),
    LEVEL("maxlight", maxlight, "the most light anywhere, as a stored value; 0 for any"),
    SWITCH("spotlightautofalloff", spot_auto_falloff, "a spot fades out past its target", "0"),
    {"compilerstyle_start", "N", OPTION_INT, AT(first_style), "first style for named lights",
     .initial = "32", .min = 1, .max = 254},
    {"compilerstyle_max", "N", OPTION_INT, AT(style_limit), "and one past the last",
     .initial = "64", .min = 1, .max = 255},

    LEVEL("sunlight|sun_light", sun.level, "the sun's light"),
    COLOUR("sunlight_color|sun_color", sun.colour, "its colour", "255 255 255"),
    {"sunlight_mangle|sun_mangle|sun_angle", "YAW [PITCH] [ROLL]", OPTION_CUSTOM, 0,
     "the way that it shines", .initial = "0 -90", .apply = aim_sun},
    {"sunlight_penumbra", "A", OPTION_REAL, AT(penumbra), "its radius in degrees", .initial = "0",
     .max = 180},
    LEVEL("sun2", second_sun.level, "a second sun's light"),
    COLOUR("sun2_color", second_sun.colour, "its colour", "255 255 255"),
    {"sun2_mangle", "YAW [PITCH] [ROLL]", OPTION_CUSTOM, 0, "the way that it shines",
     .initial = "0 -90", .apply = aim_second_sun},
    LEVEL("sunlight2", upper_dome.level, "light from all the sky above"),
    COLOUR("sunlight2_color|sunlight_color2", upper_dome.colour, "its colour", "255 255 255"),
    LEVEL("sunlight3", lower_dome.level, "light from all the sky below"),
    COLOUR("sunlight3_color|sunlight_color3", lower_dome.colour, "its colour", "255 255 255"),

    SWITCH("minlight_dirt", minlight_dirt, "dirt on minlight (as -dirt)", NULL),
    SWITCH("sunlight_dirt", sun_dirt, "dirt on the sun; -1 for none (as -dirt)", NULL),
    SWITCH("sunlight2_dirt", dome_dirt, "dirt on the domes; -1 for none (as -dirt)", NULL),

    SWITCH("phong", phong, "0 turns all smoothing off", "1"),
    {"phong_angle", "A", OPTION_REAL, AT(phong_angle), "smooth the world's edges up to this",
     .initial = "0", .max = 360},

    {"bounce", "[N]", OPTION_INT, AT(bounces), "times that light bounces; alone, once", 1,
     .initial = "0", .min = -1, .max = 100},
    FACTOR("bouncescale", bounce_scale, "multiply bounced light", "1"),
    {"bouncecolorscale", "F", OPTION_REAL, AT(bounce_colour_scale),
     "from 0 to 1, how far textures colour it", .initial = "0", .max = 1},
    SWITCH("bouncestyled", bounces_styled, "styled lights bounce too", "0"),
    {"bouncelightsubdivision", "N", OPTION_REAL, AT(bounce_chop),
     "its grid under -emissivequality high", .initial = "64", .min = 1, .max = 8192},

    SWITCH("surflight_radiosity", glows_by_area, "surface lights shine by area, not as copies",
           "0"),
    FACTOR("surflightscale", glow_scale, "multiply their light", "1"),
    FACTOR("surflightskyscale", glow_sky_scale, "the same for those that shine all ways", "1"),
    LEVEL("surflightskydist", glow_sky_distance, "and how much further off those seem"),
    FACTOR("surflight_atten", glow_fade, "multiply their distances", "1"),
    {"surflight_minlight_scale", "F", OPTION_REAL, AT(glow_minlight),
     "multiply the light on their own faces", .initial = "1", .max = 510},
    {"surflightsubdivision|choplight", "N", OPTION_REAL, AT(glow_chop),
     "their grid under -emissivequality high", .initial = "16", .min = 1, .max = 8192},
    COLOUR("sky_surface|sun_surface", sky_glow_colour,
           "their colour if _surface_is_sky (texture's)", NULL),
    {0},
};

const OptionSection quake_world_options = {
    "Quake: the look of the light (each is a worldspawn key too)", FOR_QUAKE, keys};

static void settle_dirt(RadOptions *options) {
    int *const parts[] = {&options->minlight_dirt, &options->sun_dirt, &options->dome_dirt};
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i] == UNSET)
            *parts[i] = options->dirt > 0;
}

void quake_read_options(Scene *scene) {
    Run *run = scene->run;
    RadOptions *options = &scene->options;
    options->minlight_dirt = options->sun_dirt = options->dome_dirt = UNSET;
    const OptionSection *const sections[] = {&quake_options, &quake_world_options,
                                             &shading_options};
    for (int i = 0; i < COUNT_OF(sections); i++)
        options_with_keys(run, sections[i], scene_world(scene), options);
    log_stop_on_error(run->log);

    if (options->only_entities)
        options_tell_unlit(run, "onlyents|compilerstyle_start|compilerstyle_max|o",
                           "-onlyents leaves the light as it is");
    if (options->soft == SOFT_BY_DENSITY)
        options->soft = options->density / 2;
    if (options->show == SHOW_DIRT)
        options->dirt = 1;
    if (options->show == SHOW_BOUNCE)
        options->bounces = max_int(options->bounces, 1);
    options->ignores_pvs = options->culling == CULL_NONE || options->culling == CULL_BY_RAYS;
    options->bans_dirt = options->dirt <= 0 && command_has(&run->command, "dirt");
    settle_dirt(options);
}
