#include "vis/report/flags.h"

static const char *set_view(void *settings, const char *const *words, int count) {
    ReportSettings *report = settings;
    const bool valid = count == 2 && parse_number(words[0], &report->yaw) &&
                       parse_number(words[1], &report->pitch) && report->pitch >= -90 &&
                       report->pitch <= -10;
    return valid ? NULL : "needs a yaw, and a pitch from -90 (straight down) to -10";
}

#define AT(field) offsetof(ReportSettings, field)

static const Option options[] = {
    {"report", "", OPTION_BOOL, AT(report),
     "give the faces and entities in view, the worst places, and what a full vis would save", 1},
    {"maxfaces", "N", OPTION_INT, AT(max_faces), "fail if any place sees more faces (no limit)",
     .max = INT32_MAX},
    {"at", "X Y Z", OPTION_VEC3, AT(at), "give the leaf at a point, and what it sees"},
    {"heatmap", "FILE.png", OPTION_TEXT, AT(heatmap),
     "draw the floors coloured by cost, or with -at what is seen from there"},
    {"view", "YAW PITCH", OPTION_CUSTOM, 0,
     "the way that the heat map looks (the diagonal that shows most)", .apply = set_view},
    {"below", "Z", OPTION_REAL, AT(below),
     "leave all that is higher out of the heat map (no limit)"},
    {0},
};

const OptionSection report_options = {"Inspecting a BSP, which stays as it is", FOR_ALL_GAMES,
                                      options};

ReportSettings report_defaults(void) {
    return (ReportSettings){
        .max_faces = -1, .at = vec3(NAN, NAN, NAN), .yaw = NAN, .pitch = NAN, .below = HUGE_VAL};
}

// A run that inspects writes no BSP, which whoever gives one of these flags does not expect. The
// full vis that -report tries out heeds the second lot.
static void refuse_idle_flags(Run *run, const ReportSettings *settings) {
    static const char *const for_writing = "o|fast|normal|level|keepcrc|noambient|noambientsky|"
                                           "noambientwater|noambientslime|noambientlava";
    static const char *const for_flow = "full|maxdistance|visdist|transwater|notranswater";
    const Strings names = text_split(
        run->arena, text_print(run->arena, "%s|%s", for_writing, settings->report ? "" : for_flow),
        "|");
    for (int i = 0; i < names.count; i++)
        if (command_has(&run->command, names.at[i]))
            log_error(run->log, NOWHERE,
                      "-%s would do nothing, as this run only inspects the BSP; run vis once to "
                      "make the PVS, and again to inspect it",
                      names.at[i]);
}

bool report_inspects(Run *run, const ReportSettings *settings) {
    if (!settings->heatmap && (!isnan(settings->yaw) || settings->below < HUGE_VAL))
        log_error(run->log, NOWHERE,
                  "-view and -below are for the heat map; add -heatmap FILE.png");
    if (settings->heatmap && text_ends_alike(settings->heatmap, ".bsp"))
        log_error(run->log, NOWHERE, "-heatmap would overwrite %s; give it a .png file's name",
                  settings->heatmap);
    const bool inspects =
        settings->report || settings->max_faces >= 0 || settings->heatmap || !isnan(settings->at.x);
    if (inspects)
        refuse_idle_flags(run, settings);
    return inspects;
}
