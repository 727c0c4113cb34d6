// The flags that ask for newer engines' light. Each is a worldspawn key too, in both games, and the
// size of a luxel is also a key of brush entities and groups.
#include "rad/bspx/bspx.h"

#define LEAST_UNITS 0.25
#define MOST_UNITS 1024
#define AT(field) offsetof(RadOptions, field)

static const char *set_texels(RadOptions *options, const char *word, double unit,
                              const char *range) {
    double value = -1;
    if (!parse_number(word, &value) ||
        (value != 0 && !(value * unit >= 1 && value * unit <= 1 << MOST_SHIFT)))
        return range;
    if (value != 0)
        options->luxel_texels = value * unit;
    return NULL;
}

static const char *set_lightmap_scale(void *options, const char *const *words, int count) {
    return set_texels(options, count ? words[0] : "", 1, "needs a number of texels from 1 to 256");
}

static const char *set_lmscale(void *options, const char *const *words, int count) {
    return set_texels(options, count ? words[0] : "", LUXEL_SIZE,
                      "needs a factor from 0.0625 to 16");
}

static const char *set_shift(void *options, const char *const *words, int count) {
    double shift = -1;
    if (!count || !parse_number(words[0], &shift) || shift != floor(shift) || shift < 0 ||
        shift > MOST_SHIFT)
        return "needs a whole number from 0 to 8";
    ((RadOptions *)options)->luxel_texels = 1 << (int)shift;
    return NULL;
}

static const char *set_units(void *options, const char *const *words, int count) {
    double units = -1;
    if (!count || !parse_number(words[0], &units) ||
        (units != 0 && !(units >= LEAST_UNITS && units <= MOST_UNITS)))
        return "needs a number from 0.25 to 1024, or 0 for none";
    ((RadOptions *)options)->luxel_units = units;
    return NULL;
}

static const char *embed_both(void *context, const char *const *words, int count) {
    (void)words, (void)count;
    RadOptions *options = context;
    options->embeds_lit = options->embeds_lux = true;
    return NULL;
}

static const char *embed_only(void *options, const char *const *words, int count) {
    ((RadOptions *)options)->omits_lit = true;
    return embed_both(options, words, count);
}

static const Option sizes[] = {
    {"world_units_per_luxel", "N", OPTION_CUSTOM, 0,
     "add lightmaps with a luxel every N units (DECOUPLED_LM)", .apply = set_units},
    {"lightmap_scale", "N", OPTION_CUSTOM, 0,
     "add lightmaps with a luxel every N texels, a power of 2 (LMSHIFT)",
     .apply = set_lightmap_scale},
    {"lmscale", "F", OPTION_CUSTOM, 0, "the same, every 16 times F", .apply = set_lmscale},
    {"lmshift", "N", OPTION_CUSTOM, 0, "the same, every 2 to the power N", .apply = set_shift},
    {0},
};

const OptionSection bspx_size_options = {
    "Finer lightmaps for newer engines, also as keys of the world and of brush entities",
    FOR_ALL_GAMES, sizes};

static const Option flags[] = {
    {"lightgrid", "", OPTION_BOOL, AT(light_grid), "store a grid of light for models", 1},
    {"lightgrid_dist", "X Y Z", OPTION_VEC3, AT(grid_step), "units between its points",
     .initial = "32", .min = 1, .max = 4096},
    {"lightgrid_format", "octree", OPTION_CHOICE, AT(grid_format),
     "the only one that engines read"},
    {"lux", "", OPTION_BOOL, AT(writes_lux),
     "write the direction of light to a .lux, or for Half-Life a .dlit", 1},
    {"bspxlux", "", OPTION_BOOL, AT(embeds_lux), "store it in the BSP", 1},
    {"bspx", "", OPTION_CUSTOM, 0, "store it in the BSP, and Quake's colours too",
     .apply = embed_both},
    {"wrnormals", "", OPTION_BOOL, AT(embeds_normals), "store the smoothed normals in the BSP", 1},
    NOTICE("debug_lightgrid_octree", "", "-previewlight grid draws the light grid"),
    {0},
};

const OptionSection bspx_options = {"More for newer engines, also as worldspawn keys",
                                    FOR_ALL_GAMES, flags};

static const Option quake_flags[] = {
    {"bspxlit", "", OPTION_BOOL, AT(embeds_lit), "store the colours in the BSP as well", 1},
    {"bspxonly", "", OPTION_CUSTOM, 0, "-bspx, and write no .lit", .apply = embed_only},
    {"bspxhdr", "", OPTION_BOOL, AT(embeds_hdr), "store light past white in the BSP", 1},
    {"hdr", "", OPTION_BOOL, AT(writes_hdr), "write it to a .lit that only FTEQW and QSS read", 1},
    {"facestyles", "N", OPTION_INT, AT(face_styles), "the most styles on a face, from 4 to 16",
     .max = 255},
    NOTICE("novanilla", "",
           "the ordinary lightmaps are always written, as most engines would show no shadows "
           "without them; -bspxonly leaves out the .lit"),
    {0},
};

const OptionSection bspx_quake_options = {"The same, for Quake alone", FOR_QUAKE, quake_flags};

static int shift_of(Log *log, Place place, double texels) {
    const int shift = ilogb(texels);
    if (texels != 1 << shift)
        log_notice(log, place,
                   "a luxel of %g texels is taken as %d, since LMSHIFT needs a power of 2", texels,
                   1 << shift);
    return shift;
}

LuxelSize luxel_size_of(Run *run, const Entity *entity, LuxelSize wider) {
    RadOptions own = {0};
    options_of_keys(run, &bspx_size_options, entity, &own);
    return (LuxelSize){own.luxel_texels != 0 ? shift_of(run->log, entity->place, own.luxel_texels)
                                             : wider.shift,
                       own.luxel_units != 0 ? own.luxel_units : wider.units};
}

LuxelSize luxel_size_of_world(const Scene *scene) {
    const double texels = scene->options.luxel_texels;
    return (LuxelSize){texels != 0 ? shift_of(scene->run->log, NOWHERE, texels) : ORDINARY_SHIFT,
                       scene->options.luxel_units};
}

static void tell_of_consequences(const Scene *scene) {
    const RadOptions *options = &scene->options;
    const Command *command = &scene->run->command;
    Log *log = scene->run->log;
    if (options->writes_hdr)
        log_notice(log, NOWHERE,
                   "-hdr writes a .lit that only FTEQW and QSS can read, so QuakeSpasm, Ironwail, "
                   "vkQuake and ezQuake will show grey light; -bspxhdr suits them all");
    if (!options->light_grid && command_has(command, "lightgrid_dist|lightgrid_format"))
        log_notice(log, NOWHERE, "no light grid is written without -lightgrid");
    if (options->only_lit &&
        command_has(command, "world_units_per_luxel|lightmap_scale|lmscale|lmshift|lightgrid|"
                             "bspxlux|bspx|wrnormals|bspxlit|bspxonly|bspxhdr|facestyles"))
        log_notice(log, NOWHERE,
                   "-litonly leaves the BSP as it is, so the flags that would add to it do not");
}

void bspx_read_options(Scene *scene) {
    static const OptionSection *const sections[] = {&bspx_size_options, &bspx_options,
                                                    &bspx_quake_options};
    Run *run = scene->run;
    RadOptions *options = &scene->options;
    for (int i = 0; i < COUNT_OF(sections); i++)
        if (sections[i]->games >> run->game->dialect & 1)
            options_with_keys(run, sections[i], scene_world(scene), options);
    log_stop_on_error(run->log);

    const int styles = clamp_int(options->face_styles, MAX_FACE_STYLES, MOST_STYLES);
    if (options->face_styles && options->face_styles != styles)
        log_notice(run->log, NOWHERE,
                   "-facestyles is taken as %d: every engine shows %d, and none more than %d",
                   styles, MAX_FACE_STYLES, MOST_STYLES);
    options->face_styles = styles;
    if (!options->only_entities)
        tell_of_consequences(scene);
}
