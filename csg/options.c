// csg's flags, and the keys of info_compile_parameters that override them.
#include "csg/options.h"

#define AT(field) offsetof(CsgOptions, field)

static const char *light_all_special(void *options, const char *const *words, int count) {
    (void)words, (void)count;
    CsgOptions *own = options;
    own->lit_liquids = own->lit_sky = true;
    return NULL;
}

static const char *use_brush_list_alone(void *options, const char *const *words, int count) {
    (void)words, (void)count;
    CsgOptions *own = options;
    own->brush_list = own->no_clip = true;
    return NULL;
}

static const Option shared_options[] = {
    {"onlyents", "", OPTION_BOOL, AT(only_entities),
     "replace only the entities of the existing BSP", 1, .key = {"hlcsg", 2}},
    {"", "", OPTION_BOOL, AT(only_entities), NULL, 0, .key = {"hlcsg", 1}},
    {"wadpath", "FOLDER", OPTION_LIST, AT(wad_folders),
     "also seek WADs here, and images in its textures folder; may be repeated"},
    {"path|gamedir", "FOLDER", OPTION_LIST, AT(wad_folders),
     "seek WADs, textures/NAME.png or .tga, and gfx/palette.lmp here; may be repeated"},
    {"basedir", "FOLDER", OPTION_LIST, AT(base_folders), "the same, for what those lack"},
    {"noclip", "", OPTION_BOOL, AT(no_clip), "build no collision hulls", 1,
     .key = {"nocliphull", KEY_ALWAYS}},
    {"scale", "F", OPTION_REAL, AT(scale), "scale brushes, textures and origins", .initial = "1",
     .min = 0.001, .max = 1000},
    {"worldextent", "N", OPTION_INT, AT(world_extent),
     "the world's width for Half-Life, or half of it for Quake (all that fits)", .max = 1 << 30},
    {"startedby", "user|bsp|qbsp", OPTION_CHOICE, AT(started_by),
     "bsp gives this when it runs csg, and then answers for it", .initial = "user"},
    {"add", "FILE", OPTION_LIST, AT(added_maps), "append another map; may be repeated"},
    {"mergeentities", "", OPTION_BOOL, AT(merges_entities),
     "make one model of like func_walls and func_illusionaries that nothing names", 1},
    {"mergesize", "UNITS", OPTION_REAL, AT(merge_size),
     "the longest side of such a model, or 0 for any", .initial = "1024", .max = 1e6},
    {"mergeblend", "", OPTION_BOOL, AT(merges_blended),
     "merge translucent entities too, which may be drawn out of order", 1},
    {"autonull", "", OPTION_BOOL, AT(nulls_hidden),
     "drop the world's faces that an opaque func_wall hides for good", 1},
    {"texchart", "", OPTION_BOOL, AT(charts_textures), "list what each texture costs the BSP", 1},
    {0},
};

static const Option halflife_options[] = {
    {"nowadtextures", "", OPTION_BOOL, AT(embed_all), "embed every texture in the BSP", 1},
    {"wadinclude", "TEXT", OPTION_LIST, AT(embedded_wads),
     "embed the textures of WADs whose path holds this; may be repeated"},
    {"wadautodetect", "", OPTION_BOOL, AT(keep_unused_wads), "list only the WADs in use", 0,
     .initial = "on", .key = {"wadautodetect", KEY_ALWAYS}},
    {"nowadautodetect", "", OPTION_BOOL, AT(keep_unused_wads), "keep unused WADs in the wad key",
     1},
    {"wadconfig", "NAME", OPTION_TEXT, AT(wad_config), "take the WADs from a block of wad.cfg",
     .key = {"wadconfig"}},
    {"wadcfgfile", "FILE", OPTION_TEXT, AT(wad_config_file),
     "stands in for wad.cfg; without -wadconfig, a plain list of WADs", .key = {"wadcfgfile"}},
    {"cliptype", "smallest|normalized|simple|precise|legacy", OPTION_CHOICE, AT(clip_type),
     "how slopes are expanded for collision", .initial = "simple", .key = {"cliptype", KEY_ALWAYS}},
    // The editors label its key "strip unneeded clipnodes", which is what 1 does.
    {"clipeconomy", "", OPTION_BOOL, AT(clip_economy),
     "no collision for entities that are never solid", 1, .key = {"noclipeconomy", KEY_ALWAYS}},
    {"noclipeconomy", "", OPTION_BOOL, AT(clip_economy), "collision for every brush entity", 0,
     .initial = "on"},
    {"skyclip", "", OPTION_BOOL, AT(open_sky), "sky stops players", 0, .initial = "on"},
    {"noskyclip", "", OPTION_BOOL, AT(open_sky), "players may enter the sky", 1,
     .key = {"noskyclip", KEY_ALWAYS}},
    {"hullfile", "FILE", OPTION_TEXT, AT(hull_file), "other sizes for the collision hulls",
     .key = {"hullfile"}},
    {"nullfile", "FILE", OPTION_TEXT, AT(null_file),
     "classnames and targetnames to make invisible, one a line"},
    {"nonullifytrigger", "", OPTION_BOOL, AT(draw_triggers), "keep AAATRIGGER faces", 1},
    {"nolightopt", "", OPTION_BOOL, AT(keep_light_names),
     "keep the names of lights that switch together", 1},
    NOTICE("deterministic|nodeterministic", "", "the same map always gives the same bytes"),
    NOTICE("noconvexfix", "", "a brush is always what its planes enclose"),
    NOTICE("convexgap", "UNITS", "a brush is always what its planes enclose, and has no gaps"),
    NOTICE("notextconvert", "", "text always keeps its bytes"),
    NOTICE("tiny", "AREA", "no face is dropped for being small, as that leaves holes"),
    NOTICE("brushunion", "PERCENT", "brushes may overlap freely"),
    NOTICE("nonulltex", "", "NULL faces are always removed; leave out -nullfile to undo it"),
    NOTICE("viewsurface", "", "no point file of the faces is written"),
    {0},
};

static const Option quake_options[] = {
    {"bsp2", "", OPTION_BOOL, AT(wide_format), "write BSP2 even if the map fits BSP 29", 1},
    {"lmscale", "F", OPTION_REAL, AT(lightmap_scale),
     "have rad add lightmaps with a luxel every 16 times F texels", .max = 16},
    {"wrbrushes|bspx", "", OPTION_BOOL, AT(brush_list), "add the BSPX list of brushes", true},
    {"wrbrushesonly|bspxonly", "", OPTION_CUSTOM, 0, "-wrbrushes and -noclip",
     .apply = use_brush_list_alone},
    {"xwadpath", "FOLDER", OPTION_LIST, AT(external_wad_folders),
     "as -wadpath, but these WADs' textures are not embedded"},
    {"notex", "", OPTION_BOOL, AT(embed_none), "store only the names and sizes of textures", 1},
    {"missing_textures_as_zero_size", "", OPTION_BOOL, AT(blank_missing_textures),
     "store a missing texture's name alone, not a placeholder", 1},
    {"aliasdef", "FILE", OPTION_LIST, AT(alias_files), "classes to replace, with their keys"},
    {"texturedefs", "FILE", OPTION_LIST, AT(rename_files), "textures to replace, a pair a line"},
    {"litwater|splitturb", "[N]", OPTION_BOOL, AT(lit_liquids), "light liquids", true,
     .initial = "1"},
    {"splitsky", "", OPTION_BOOL, AT(lit_sky), "cut up sky faces as lit faces are", 1},
    {"splitspecial", "", OPTION_CUSTOM, 0, "-litwater and -splitsky", .apply = light_all_special},
    {"noskip|includeskip", "", OPTION_BOOL, AT(draw_skip), "keep skip faces", 1},
    {"nodetail", "", OPTION_BOOL, AT(no_detail), "build all detail as structure", 1},
    {"omitdetail", "", OPTION_BOOL, AT(omit[OMIT_DETAIL]), "leave out all detail", 1},
    {"omitdetailwall", "", OPTION_BOOL, AT(omit[OMIT_WALL]), "leave out func_detail_wall", 1},
    {"omitdetailfence", "", OPTION_BOOL, AT(omit[OMIT_FENCE]), "leave out func_detail_fence", 1},
    {"omitdetailillusionary", "", OPTION_BOOL, AT(omit[OMIT_ILLUSIONARY]),
     "leave out func_detail_illusionary", 1},
    {"bmodelcontents", "", OPTION_BOOL, AT(model_contents),
     "let brush entities hold liquids and sky", 1},
    {"notriggermodels", "", OPTION_BOOL, AT(no_trigger_models),
     "give triggers mins and maxs, not models", 1},
    {"oldaxis", "[N]", OPTION_BOOL, AT(first_axis_wins),
     "align textures on 45-degree faces as id's compiler did", true, .initial = "1"},
    {"nooldaxis", "", OPTION_BOOL, AT(first_axis_wins), "the same as -oldaxis 0", 0},
    {"oldrottex", "", OPTION_BOOL, AT(unlocked_rotation),
     "align a rotating model's textures to its origin", 1},
    NOTICE("chop|nochop|chopfragment", "", "faces are always clipped, and brushes never"),
    NOTICE("epsilon", "N", "the tolerances are fixed"),
    NOTICE("microvolume", "N", "small brushes need no warning"),
    NOTICE("debugchop", "", "brushes are never chopped"),
    REFUSED("debugexpand", "[N] [N] [N] [N] [N] [N]", "no .map is written; try vis -at on the BSP"),
    REFUSED("convert", "FORMAT", "no .map is written; convert it in TrenchBroom"),
    REFUSED("hexen2|q2bsp|qbism", "", "only Quake and Half-Life maps can be built"),
    {0},
};

static const OptionSection shared_section = {"Both games", FOR_ALL_GAMES, shared_options};
static const OptionSection halflife_section = {"Half-Life", FOR_HALFLIFE, halflife_options};
static const OptionSection quake_section = {"Quake", FOR_QUAKE, quake_options};

const Program csg_program = {
    .stage = STAGE_CSG,
    .summary = "Builds a map's brushes and clips them against each other, for bsp.",
    .sections =
        (const OptionSection *const[]){&shared_section, &halflife_section, &quake_section, NULL},
};

CsgOptions csg_options_read(Run *run) {
    CsgOptions options = {0};
    for (const OptionSection *const *section = csg_program.sections; *section; section++)
        run_options(run, *section, &options);
    if (!options.merges_entities && command_has(&run->command, "mergesize|mergeblend"))
        log_notice(run->log, NOWHERE,
                   "-mergesize and -mergeblend have no effect without -mergeentities");
    return options;
}

void csg_options_override(Run *run, CsgOptions *options, const Entities *entities) {
    run_compile_parameters(run, entities, &shared_section, options);
    run_compile_parameters(run, entities, &halflife_section, options);
}
