// bsp's flags. The game gives the defaults, and info_compile_parameters overrides the flags.
#include "bsp/bsp.h"

#include "common/base/scanner.h"
#include "common/sys/file.h"

enum { MIN_SUBDIVIDE = 64, MIN_MAX_EDGES = 4 };
enum { DEFAULT_SUBDIVIDE = 240, UNDECIDED = -1, HARDWARE_SUBDIVIDE = 496 };

#define AT(field) offsetof(BspOptions, field)

static const char *set_tjunc(void *options, const char *const *words, int count) {
    (void)count;
    const char *const levels[] = {"none", "rotate", "retopologize", "mwt"};
    for (int i = 0; i < COUNT_OF(levels); i++)
        if (text_alike(words[0], levels[i])) {
            ((BspOptions *)options)->tjunc = i;
            return NULL;
        }
    return "takes none or rotate";
}

static const Option tree_options[] = {
    {"allowleaks", "", OPTION_INT, AT(leak_policy),
     "a leak is a warning, and the BSP is written unfilled", LEAKS_ALLOWED},
    {"leaktest|leakonly", "", OPTION_INT, AT(leak_policy),
     "a leak is an error, even in a Quake map with no player start", LEAKS_STOP,
     .key = {"hlbsp", 2}},
    {"allleaks", "", OPTION_BOOL, AT(all_leaks),
     "put the path of every leak in the .pts and .lin files, not only the first", 1},
    {"leakdist", "N", OPTION_REAL, AT(leak_spacing),
     "units between the points of the .pts file; 0 for its corners alone", .initial = "2",
     .max = 65536},
    {"nofill", "", OPTION_BOOL, AT(no_fill), "keep the outside: no leak test, and no portal file",
     1},
    {"noinsidefill", "", OPTION_INT, AT(fill_type),
     "keep sealed pockets that hold no entity, as -filltype outside does", FILL_OUTSIDE},
    {"filltype", "auto|inside|outside", OPTION_CHOICE, AT(fill_type),
     "fill all that no entity reaches, or only the void; auto is inside, except in Half-Life's "
     "collision hulls",
     .initial = "auto"},
    {"filldetail", "[0|1]", OPTION_BOOL, AT(fill_detail),
     "fill pockets that only detail closes off (Quake 1, Half-Life 0)", 1},
    {"noleakpicture", "", OPTION_OFF, AT(leak_picture),
     "do not draw x.leak.png, which takes a moment"},
    NOTICE("debugleak", "", "a leak always writes .pts and .lin files"),
    {"maxnodesize", "N", OPTION_INT, AT(max_node_size),
     "cut a larger node across an axis first; 0 for no limit", .initial = "1024", .max = 65536},
    {"forcegoodtree", "", OPTION_BOOL, AT(good_tree),
     "weigh every plane at every node, however large", 1},
    {"noclip", "[0|1]", OPTION_BOOL, AT(no_clip), "leave out the collision hulls", 1,
     .key = {"nocliphull", KEY_ALWAYS}},
    {"nohull2", "", OPTION_BOOL, AT(no_hull2), "leave out hull 2, which large monsters use", 1},
    {"nohull3", "", OPTION_BOOL, AT(no_hull3),
     "leave out hull 3, which crouching players use in Half-Life", 1},
    {"nobrink", "", OPTION_BOOL, AT(no_brink),
     "add no clipnodes to keep players from snagging on edges", 1},
    {"noclipnodemerge", "", OPTION_BOOL, AT(no_clipnode_merge),
     "do not share equal subtrees of clipnodes", 1},
    {"transwater", "[0|1]", OPTION_BOOL, AT(transwater),
     "write portals through the surfaces of liquids (Quake 1, Half-Life 0)", 1},
    {"notranswater", "", OPTION_BOOL, AT(transwater), "the same as -transwater 0", 0},
    NOTICE("midsplitsurffraction|midsplitbrushfraction", "N",
           "large nodes are always cut quickly; -maxnodesize says what is large"),
    NOTICE("transsky", "", "nothing beyond the sky is drawn, so no portal leads into it"),
    NOTICE("contenthack", "",
           "contents come from the brushes, so missing faces cannot make a leak"),
    NOTICE("microvolume", "N", "brushes are never cut up, so there are no tiny ones to warn of"),
    NOTICE("debugexpand", "N [N] [N] [N] [N] [N]", "no debugging files are written"),
    NOTICE("loghulls|logbmodels", "", "-verbose gives the counts of every hull"),
    NOTICE("expand|outsidedebug|debugchop|debugbspbrushes|objexport", "",
           "no debugging files are written"),
    NOTICE("debugleafvolumes|debug_missing_portal_sides", "", "no debugging files are written"),
    {0},
};

static const Option face_options[] = {
    {"subdivide", "N", OPTION_INT, AT(subdivide),
     "cut lit faces so that a lightmap spans at most N + 16 texels; 0 for never (240, or 496 under "
     "-nosoftware)",
     .max = 65536},
    {"nosubdivide", "", OPTION_INT, AT(subdivide), "the same as -subdivide 0", 0},
    NOTICE("lmoptimize", "", "faces are always put in an order that fills few lightmap pages"),
    NOTICE("gridsubdivide", "",
           "faces are always cut by their luxels, and on a luxel line where that is exact"),
    {"software", "[0|1]", OPTION_BOOL, AT(software), "suit software renderers", 1, .initial = "1"},
    {"nosoftware", "", OPTION_BOOL, AT(software), "do not", 0},
    {"nomerge", "", OPTION_BOOL, AT(no_merge), "do not join faces that lie in one plane", 1},
    {"notjunc", "", OPTION_INT, AT(tjunc), "do not mend T-junctions", TJUNC_NONE},
    {"tjunc", "LEVEL", OPTION_CUSTOM, 0,
     "none, or rotate: mend T-junctions, and start each face where its fan of triangles is best",
     .initial = "rotate", .apply = set_tjunc},
    {"maxedges", "N", OPTION_INT, AT(max_edges),
     "cut a face that has more edges; 0 for no limit (Half-Life 28, Quake 60)", .max = 32767},
    {"noedgereuse", "", OPTION_BOOL, AT(no_edge_reuse), "give every face edges of its own", 1},
    NOTICE("nonulltex", "", "NULL faces are never stored"),
    NOTICE("nomergeacrossliquids", "", "faces are never merged across a liquid's surface"),
    NOTICE("fixupdetailfence", "[0|1]",
           "faces within a fence are always listed in the open leaves around it"),
    {0},
};

static const Option file_options[] = {
    {"forceprt1", "", OPTION_BOOL, AT(force_prt1),
     "write PRT1 even with detail, for an editor that lacks PRT2", 1},
    {"keepprt", "", OPTION_BOOL, AT(keep_prt), "leave the old portal file when none is written", 1},
    NOTICE("viewportal", "", "editors load the .prt file itself"),
    NOTICE("noopt", "", "unused planes and texinfos are never written"),
    NOTICE("noextendedsurfflags|noextendedcontentflags", "",
           "no .texinfo or .content.json file is written anyway"),
    {0},
};

static const Option format_options[] = {
    {"bsp2", "", OPTION_BOOL, AT(bsp2), "write BSP2", 1},
    {"2psb", "", OPTION_BOOL, AT(bsp_2psb), "write 2PSB, the older form of BSP2", 1},
    {"allowupgrade", "[0|1]", OPTION_BOOL, AT(allow_upgrade),
     "write BSP2 when the map is too large for BSP 29", 1, .initial = "1"},
    {"noallowupgrade", "", OPTION_BOOL, AT(allow_upgrade), "fail instead", 0},
    {0},
};

static const OptionSection tree_section = {"Leaks, the tree and the hulls", FOR_ALL_GAMES,
                                           tree_options};
static const OptionSection face_section = {"Faces", FOR_ALL_GAMES, face_options};
static const OptionSection file_section = {"Files", FOR_ALL_GAMES, file_options};
static const OptionSection format_section = {"Quake", FOR_QUAKE, format_options};

const OptionSection *const bsp_sections[] = {
    &tree_section, &face_section, &file_section, &format_section, NULL,
};

static void check_options(Log *log, const Game *game, const BspOptions *options) {
    if (options->subdivide && options->subdivide < MIN_SUBDIVIDE)
        log_error(log, NOWHERE, "-subdivide %d is too small; give %d or more, or 0 for never",
                  options->subdivide, MIN_SUBDIVIDE);
    if (options->max_edges && options->max_edges < MIN_MAX_EDGES)
        log_error(log, NOWHERE, "-maxedges %d is too few; give %d or more, or 0 for no limit",
                  options->max_edges, MIN_MAX_EDGES);
    if (options->no_hull3 && game->hull_count <= 3)
        log_notice(log, NOWHERE, "-nohull3 has no effect: %s has no hull 3", game->title);
    if (options->tjunc > TJUNC_ROTATE)
        log_notice(
            log, NOWHERE,
            "-tjunc goes no further than rotate: faces stay whole, and are mended all the same");
    log_stop_on_error(log);
}

// The classes that may stand in the void, a name a line.
static Strings read_void_classes(Run *run) {
    const char *tools = program_folder(run->arena);
    const char *paths[] = {
        run_input(run, ".void"),
        "entities.void",
        tools ? path_join(run->arena, tools, "entities.void") : NULL,
    };
    Strings classes = {0};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i] || !file_exists(paths[i]))
            continue;
        Scanner in = scanner_open(run->arena, run->log, paths[i], SCAN_SLASH_COMMENTS);
        for (; scanner_skip_space(&in); scanner_skip_line(&in))
            ARRAY_PUSH(run->arena, &classes, scanner_word(run->arena, &in, ""));
    }
    return classes;
}

// Quake's ammunition and health boxes are maps too: a few brushes in the open, with lights round
// them.
static LeakPolicy default_leak_policy(const Game *game, const Entities *entities) {
    for (int i = 0; i < entities->count; i++)
        if (is_player_start(&entities->at[i]))
            return LEAKS_STOP;
    return game->fill.has_item_models ? LEAKS_EXPECTED : LEAKS_STOP;
}

BspOptions options_read(Run *run, const CsgFile *csg) {
    const Game *game = run->game;
    BspOptions options = {
        .fill_detail = game->fill.fills_detail,
        .subdivide = UNDECIDED,
        .max_edges = game->max_face_edges,
        .transwater = game->sees_through_liquids,
        .bsp2 = csg->wide_format,
    };
    for (int i = 0; bsp_sections[i]; i++)
        run_options(run, bsp_sections[i], &options);
    run_compile_parameters(run, &csg->entities, &tree_section, &options);
    if (options.leak_policy == LEAKS_DEFAULT)
        options.leak_policy = (int)default_leak_policy(game, &csg->entities);
    if (options.subdivide == UNDECIDED)
        options.subdivide = options.software ? DEFAULT_SUBDIVIDE : HARDWARE_SUBDIVIDE;
    check_options(run->log, game, &options);
    options.void_classes = read_void_classes(run);
    return options;
}
