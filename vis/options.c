// The flags of vis.
#include "vis/vis.h"

#define AT(field) offsetof(VisOptions, field)

// ericw-tools counts the tests of its flow, from none to four. Ours has all of them or none.
static const char *apply_level(void *settings, const char *const *words, int count) {
    double level;
    if (count != 1 || !parse_number(words[0], &level) || level < 0 || level != floor(level))
        return "needs a whole number from 0 up";
    VisOptions *vis = settings;
    if (level == 0)
        vis->quality = QUALITY_FAST;
    return NULL;
}

static const char *apply_view(void *settings, const char *const *words, int count) {
    VisOptions *vis = settings;
    const bool valid = count == 2 && parse_number(words[0], &vis->yaw) &&
                       parse_number(words[1], &vis->pitch) && vis->pitch >= -90 &&
                       vis->pitch <= -10;
    return valid ? NULL : "needs a yaw, and a pitch from -90 (straight down) to -10";
}

static const Option vis_flags[] = {
    {"fast", "", OPTION_INT, AT(quality), "follow lines of sight roughly: a looser PVS",
     QUALITY_FAST, .key = {"hlvis", 1}},
    {"normal", "", OPTION_INT, AT(quality), "follow them closely", QUALITY_NORMAL, .initial = "on",
     .key = {"hlvis", 2}},
    {"full", "", OPTION_INT, AT(quality), "follow them from smaller sources: a little tighter",
     QUALITY_FULL, .key = {"hlvis", 3}},
    {"budget", "N", OPTION_INT, AT(budget),
     "hurry on an open map where this many clusters are in view at once; 0 never does (768, or 0 "
     "with -full, -tighten, -report or no portal file)",
     .max = 1000000},
    {"level", "N", OPTION_CUSTOM, 0, "0 is -fast; any higher level is the default",
     .apply = apply_level},
    {"maxdistance|visdist", "UNITS", OPTION_REAL, AT(max_distance),
     "hide leaves at least this far apart, even if in sight; 0 for no limit", .initial = "0",
     .max = 1e9},
    {"transwater", "", OPTION_INT, AT(liquids),
     "see through the surfaces of liquids (as the map does now)", LIQUIDS_CLEAR},
    {"notranswater", "", OPTION_INT, AT(liquids), "do not see through them", LIQUIDS_OPAQUE},
    {"keepcrc", "", OPTION_BOOL, AT(keep_crc),
     "keep a Half-Life map's CRC, so that players with the old file can still join", 1},
    NOTICE("nofixprt", "", "the portal file is never rewritten"),
    NOTICE("nostate|noautoclean", "", "no state file is kept"),
    NOTICE("autoclean", "[0|1]", "no state file is kept"),
    NOTICE("targetchecks", "RATIO", "the flow has no chains of portals to prune"),
    REFUSED("phsonly", "", "it is for Quake II maps"),
    REFUSED("server", "", "vis runs on one machine; leave the flag out"),
    REFUSED("connect|port|rate", "VALUE", "vis runs on one machine; leave the flag out"),
    {0},
};

static const Option tighten_flags[] = {
    {"tighten", "", OPTION_BOOL, AT(tighten),
     "split the leaves that see too much, so that less is drawn and sent", 1},
    {"addleaves", "N", OPTION_INT, AT(add_leaves),
     "tighten, and add up to this many leaves (as many as pay)", .max = 1000000},
    {"hearingloss", "PERCENT", OPTION_REAL, AT(hearing_loss),
     "the most pairs of places within earshot that may stop hearing each other", .initial = "0.25",
     .max = 100},
    {0},
};

static const Option report_flags[] = {
    {"report", "", OPTION_BOOL, AT(report),
     "give what is drawn and sent, the worst places, and what -tighten would save; for a folder of "
     "maps, one table",
     1},
    {"maxfaces", "N", OPTION_INT, AT(max_faces), "fail if any place sees more faces (no limit)",
     .max = INT32_MAX},
    {"at", "X Y Z", OPTION_VEC3, AT(at), "give the leaf at a point, and what it sees"},
    {"heatmap", "FILE.png", OPTION_TEXT, AT(heatmap),
     "draw the floors coloured by cost; with -report or -tighten, before and after; with -at, what "
     "is seen from there"},
    {"view", "YAW PITCH", OPTION_CUSTOM, 0,
     "the way that the heat map looks (the diagonal that shows most)", .apply = apply_view},
    {"below", "Z", OPTION_REAL, AT(below),
     "leave all that is higher out of the heat map (no limit)"},
    {0},
};

static const Option ambient_flags[] = {
    {"noambient", "", OPTION_BOOL, AT(silent), "give no leaf an ambient sound", 1},
    {"noambientsky", "", OPTION_BOOL, AT(silenced[AMBIENT_SKY]), "no wind from the sky", 1},
    {"noambientwater", "", OPTION_BOOL, AT(silenced[AMBIENT_WATER]), "no sound from water", 1},
    {"noambientslime", "", OPTION_BOOL, AT(silenced[AMBIENT_SLIME]), "no sound from slime", 1},
    {"noambientlava", "", OPTION_BOOL, AT(silenced[AMBIENT_LAVA]), "no sound from lava", 1},
    {0},
};

const OptionSection vis_section = {"Both games", FOR_ALL_GAMES, vis_flags};
static const OptionSection tighten_section = {"Splitting leaves", FOR_ALL_GAMES, tighten_flags};
static const OptionSection report_section = {"Inspecting a BSP, which stays as it is",
                                             FOR_ALL_GAMES, report_flags};
static const OptionSection ambient_section = {"Quake", FOR_QUAKE, ambient_flags};
static const OptionSection *const sections[] = {&vis_section, &tighten_section, &report_section,
                                                &ambient_section, NULL};

const Program vis_program = {
    STAGE_VIS, "Finds what each leaf of a BSP can see, from its portal file or from the BSP alone.",
    sections, .flags_for_several = "report|maxfaces|heatmap|tighten|addleaves"};

// A run that inspects writes no BSP, which whoever gives one of these flags does not expect. What
// -report tries out heeds the second lot.
static void refuse_idle_flags(Run *run, const VisOptions *options) {
    static const char *const for_writing = "o|fast|normal|level|keepcrc|noambient|noambientsky|"
                                           "noambientwater|noambientslime|noambientlava";
    static const char *const for_flow =
        "full|budget|maxdistance|visdist|transwater|notranswater|tighten|addleaves|hearingloss";
    const Strings names = text_split(
        run->arena, text_print(run->arena, "%s|%s", for_writing, options->report ? "" : for_flow),
        "|");
    for (int i = 0; i < names.count; i++)
        if (command_has(&run->command, names.at[i]))
            log_error(run->log, NOWHERE,
                      "-%s would do nothing, as this run only inspects the BSP; run vis once to "
                      "make the PVS, and again to inspect it",
                      names.at[i]);
}

// Indoor maps stay well under it. An open one reaches it after about two seconds of one core.
enum { USUAL_BUDGET = 768 };

FlowSettings options_for_flow(const VisOptions *options) {
    const bool wants_tightest =
        options->quality == QUALITY_FULL || options->tighten || options->report;
    const int budget = options->budget >= 0 ? options->budget : wants_tightest ? 0 : USUAL_BUDGET;
    return (FlowSettings){options->simd, (Quality)options->quality, budget};
}

VisOptions options_read(Run *run) {
    VisOptions options = {.simd = run->simd,
                          .budget = -1,
                          .add_leaves = -1,
                          .max_faces = -1,
                          .at = vec3(NAN, NAN, NAN),
                          .yaw = NAN,
                          .pitch = NAN,
                          .below = HUGE_VAL};
    for (const OptionSection *const *section = sections; *section; section++)
        run_options(run, *section, &options);
    options.tighten |= options.add_leaves >= 0;
    if (!options.tighten && !options.report && command_has(&run->command, "hearingloss"))
        log_error(run->log, NOWHERE, "-hearingloss is for splitting leaves; add -tighten");
    if (!options.heatmap && (!isnan(options.yaw) || options.below < HUGE_VAL))
        log_error(run->log, NOWHERE,
                  "-view and -below are for the heat map; add -heatmap FILE.png");
    if (options.heatmap && text_ends_alike(options.heatmap, ".bsp"))
        log_error(run->log, NOWHERE, "-heatmap would overwrite %s; give it a .png file's name",
                  options.heatmap);
    if (run->maps.count && !isnan(options.at.x))
        log_error(run->log, NOWHERE, "-at asks about a point of one map; name just that map");
    options.inspects = options.report || options.max_faces >= 0 ||
                       (options.heatmap && !options.tighten) || !isnan(options.at.x);
    if (options.inspects)
        refuse_idle_flags(run, &options);
    return options;
}
