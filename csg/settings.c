#include "csg/settings.h"

#include "common/cli/parameters.h"
#include "common/sys/file.h"

#define FIELD(name) offsetof(Settings, name)
#define SWITCH(name, field, state, help) \
    { name, "", OPTION_BOOL, FIELD(field), help, state }
#define NEEDLESS(name, arguments, why) \
    { name, arguments, OPTION_NOTICE, 0, why }
#define REFUSED(name, arguments, why) \
    { name, arguments, OPTION_REFUSED, 0, why }

static const char *light_all_special(void *settings, const char *const *words, int count) {
    (void)words, (void)count;
    Settings *own = settings;
    own->lit_liquids = own->lit_sky = true;
    return NULL;
}

static const char *use_brush_list_alone(void *settings, const char *const *words, int count) {
    (void)words, (void)count;
    Settings *own = settings;
    own->brush_list = own->no_clip = true;
    return NULL;
}

static const Option shared_options[] = {
    {"game", "halflife|quake", OPTION_CHOICE, FIELD(game), "which game (by the WADs' version)"},
    {"hlbsp", "", OPTION_INT, FIELD(game), "the same as -game halflife", GAME_HALFLIFE},
    SWITCH("onlyents", only_entities, true, "replace only the entities of the existing BSP"),
    {"wadpath", "FOLDER", OPTION_LIST, FIELD(wad_folders), "also seek WADs here; may be repeated"},
    SWITCH("noclip", no_clip, true, "build no collision hulls"),
    {"scale", "F", OPTION_REAL, FIELD(scale), "scale brushes, textures and origins (1)", 0, 0.001,
     1000},
    {"worldextent", "N", OPTION_INT, FIELD(world_extent),
     "the world's width for Half-Life, or half of it for Quake (all that fits)", 0, 0, 1 << 30},
    {"add", "FILE", OPTION_LIST, FIELD(added_maps), "append another map; may be repeated"},
    {0},
};

static const Option halflife_options[] = {
    SWITCH("nowadtextures", embed_all, true, "embed every texture in the BSP"),
    {"wadinclude", "TEXT", OPTION_LIST, FIELD(embedded_wads),
     "embed the textures of WADs whose path holds this; may be repeated"},
    SWITCH("wadautodetect", keep_unused_wads, false, "list only the WADs in use (on)"),
    SWITCH("nowadautodetect", keep_unused_wads, true, "keep unused WADs in the wad key"),
    {"wadconfig", "NAME", OPTION_TEXT, FIELD(wad_config), "take the WADs from a block of wad.cfg"},
    {"wadcfgfile", "FILE", OPTION_TEXT, FIELD(wad_config_file),
     "stands in for wad.cfg; without -wadconfig, a plain list of WADs"},
    {"cliptype", "smallest|normalized|simple|precise|legacy", OPTION_CHOICE, FIELD(clip_type),
     "how slopes are expanded for collision (simple)"},
    SWITCH("clipeconomy", clip_economy, true, "no collision for entities that are never solid"),
    SWITCH("noclipeconomy", clip_economy, false, "collision for every brush entity (on)"),
    SWITCH("skyclip", open_sky, false, "sky stops players (on)"),
    SWITCH("noskyclip", open_sky, true, "players may enter the sky"),
    {"hullfile", "FILE", OPTION_TEXT, FIELD(hull_file), "other sizes for the collision hulls"},
    {"nullfile", "FILE", OPTION_TEXT, FIELD(null_file),
     "classnames and targetnames to make invisible, one a line"},
    SWITCH("nonullifytrigger", draw_triggers, true, "keep AAATRIGGER faces"),
    SWITCH("nolightopt", keep_light_names, true, "keep the names of lights that switch together"),
    NEEDLESS("notextconvert", "", "text always keeps its bytes"),
    NEEDLESS("tiny", "AREA", "no face is dropped for being small, as that leaves holes"),
    NEEDLESS("brushunion", "PERCENT", "brushes may overlap freely"),
    NEEDLESS("nonulltex", "", "NULL faces are always removed; leave out -nullfile to undo it"),
    NEEDLESS("viewsurface", "", "no point file of the faces is written"),
    {0},
};

static const Option quake_options[] = {
    SWITCH("bsp2", wide_format, true, "write BSP2 even if the map fits BSP 29"),
    {"wrbrushes|bspx", "", OPTION_BOOL, FIELD(brush_list), "add the BSPX list of brushes", true},
    {"wrbrushesonly|bspxonly", "", OPTION_CUSTOM, 0, "-wrbrushes and -noclip",
     .apply = use_brush_list_alone},
    {"xwadpath", "FOLDER", OPTION_LIST, FIELD(external_wad_folders),
     "as -wadpath, but these WADs' textures are not embedded"},
    {"path|gamedir|basedir", "FOLDER", OPTION_LIST, FIELD(wad_folders), "the same as -wadpath"},
    SWITCH("notex", embed_none, true, "store only the names and sizes of textures"),
    SWITCH("missing_textures_as_zero_size", blank_missing_textures, true,
           "store a missing texture's name alone, not a placeholder"),
    {"aliasdef", "FILE", OPTION_LIST, FIELD(alias_files), "classes to replace, with their keys"},
    {"texturedefs", "FILE", OPTION_LIST, FIELD(rename_files), "textures to replace, a pair a line"},
    {"litwater|splitturb", "[N]", OPTION_BOOL, FIELD(lit_liquids), "light liquids (1)", true},
    SWITCH("splitsky", lit_sky, true, "cut up sky faces as lit faces are"),
    {"splitspecial", "", OPTION_CUSTOM, 0, "-litwater and -splitsky", .apply = light_all_special},
    SWITCH("noskip|includeskip", draw_skip, true, "keep skip faces"),
    SWITCH("nodetail", no_detail, true, "build all detail as structure"),
    SWITCH("omitdetail", omit[OMIT_DETAIL], true, "leave out all detail"),
    SWITCH("omitdetailwall", omit[OMIT_WALL], true, "leave out func_detail_wall"),
    SWITCH("omitdetailfence", omit[OMIT_FENCE], true, "leave out func_detail_fence"),
    SWITCH("omitdetailillusionary", omit[OMIT_ILLUSIONARY], true,
           "leave out func_detail_illusionary"),
    SWITCH("bmodelcontents", model_contents, true, "let brush entities hold liquids and sky"),
    SWITCH("notriggermodels", no_trigger_models, true, "give triggers mins and maxs, not models"),
    {"oldaxis", "[N]", OPTION_BOOL, FIELD(first_axis_wins),
     "align textures on 45-degree faces as id's compiler did (1)", true},
    SWITCH("nooldaxis", first_axis_wins, false, "the same as -oldaxis 0"),
    SWITCH("oldrottex", unlocked_rotation, true, "align a rotating model's textures to its origin"),
    NEEDLESS("chop|nochop|chopfragment", "", "faces are always clipped, and brushes never"),
    NEEDLESS("epsilon", "N", "the tolerances are fixed"),
    NEEDLESS("microvolume", "N", "small brushes need no warning"),
    NEEDLESS("lmscale", "N", "lightmaps always have a sample every 16 texels"),
    NEEDLESS("debugchop", "", "brushes are never chopped"),
    REFUSED("debugexpand", "[N] [N] [N] [N] [N] [N]", "no .map is written; try vis -at on the BSP"),
    REFUSED("convert", "FORMAT", "no .map is written; convert it in TrenchBroom"),
    REFUSED("hexen2|q2bsp|qbism", "", "only Quake and Half-Life maps can be built"),
    {0},
};

static const OptionSection shared_section = {"Both games", FOR_ALL_GAMES, shared_options};
static const OptionSection halflife_section = {"Half-Life", FOR_GAME(GAME_HALFLIFE),
                                               halflife_options};
static const OptionSection quake_section = {"Quake", FOR_GAME(GAME_QUAKE), quake_options};

const Program csg_program = {
    .stage = STAGE_CSG,
    .summary = "Builds a map's brushes and clips them against each other, for bsp.",
    .sections =
        (const OptionSection *const[]){&shared_section, &halflife_section, &quake_section, NULL},
};

Settings settings_of_command(Run *run) {
    Settings settings = {.game = -1,
                         .scale = 1,
                         .clip_type = CLIP_SIMPLE,
                         .lit_liquids = true,
                         .first_axis_wins = true};
    for (const OptionSection *const *section = csg_program.sections; *section; section++)
        run_apply(run, *section, &settings);
    return settings;
}

static const Parameter parameters[] = {
    {"hlcsg", 1, "onlyents", "0"},
    {"hlcsg", 2, "onlyents", "1"},
    {"nocliphull", 0, "noclip", "0"},
    {"nocliphull", 1, "noclip", "1"},
    {"cliptype", CLIP_SMALLEST, "cliptype", "smallest"},
    {"cliptype", CLIP_NORMALIZED, "cliptype", "normalized"},
    {"cliptype", CLIP_SIMPLE, "cliptype", "simple"},
    {"cliptype", CLIP_PRECISE, "cliptype", "precise"},
    {"cliptype", CLIP_LEGACY, "cliptype", "legacy"},
    {"noclipeconomy", 0, "clipeconomy", "0"},
    {"noclipeconomy", 1, "clipeconomy", "1"}, // the editors label it "strip unneeded clipnodes"
    {"noskyclip", 0, "noskyclip", "0"},
    {"noskyclip", 1, "noskyclip", "1"},
    {"wadautodetect", 0, "nowadautodetect", "1"},
    {"wadautodetect", 1, "nowadautodetect", "0"},
    {"hullfile", WHEN_SET, "hullfile"},
    {"wadconfig", WHEN_SET, "wadconfig"},
    {"wadcfgfile", WHEN_SET, "wadcfgfile"},
    {0},
};

void settings_override(Run *run, Settings *settings, const Entities *entities) {
    parameters_apply(run, entities, parameters, &shared_section, settings);
    parameters_apply_more(run, entities, parameters, &halflife_section, settings);
}

const char *settings_find_file(Run *run, const char *flag, const char *name) {
    Arena *arena = run->arena;
    const char *folders[] = {path_folder(arena, run->stem), platform_program_folder(arena), "."};
    for (int i = 0; i < COUNT_OF(folders); i++) {
        const char *path = folders[i] ? file_find(arena, path_join(arena, folders[i], name)) : NULL;
        if (path)
            return path;
    }
    log_fatal(run->log, NOWHERE, "%s, which -%s needs, is missing; put it beside the map", name,
              flag);
}

Scanner settings_open_file(Run *run, const char *flag, const char *name) {
    Scanner in =
        scanner_open(run->arena, run->log, settings_find_file(run, flag, name), SCAN_ALL_COMMENTS);
    if (!scanner_skip_space(&in))
        log_warning(run->log, place_in(in.file, 0), "the file lists nothing; fill it, or drop -%s",
                    flag);
    return in;
}
