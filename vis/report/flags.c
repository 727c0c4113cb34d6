#include "vis/report/flags.h"

static const char *set_view(void *settings, const char *const *words, int count) {
    ReportSettings *report = settings;
    const bool valid = count == 2 && parse_number(words[0], &report->yaw) &&
                       parse_number(words[1], &report->pitch) && report->pitch >= -90 &&
                       report->pitch <= -10;
    return valid ? NULL : "needs a yaw, and a pitch from -90 (straight down) to -10";
}

#define FIELD(name) offsetof(ReportSettings, name)
static const Option options[] = {
    {"report", "", OPTION_BOOL, FIELD(report),
     "give the faces and entities in view, the worst places, and what a full vis would save", 1},
    {"maxfaces", "N", OPTION_INT, FIELD(max_faces), "fail if any place sees more faces", 0, 0,
     INT32_MAX},
    {"at", "X Y Z", OPTION_VEC3, FIELD(at), "give the leaf at a point, and what it sees"},
    {"heatmap", "FILE.png", OPTION_TEXT, FIELD(heatmap),
     "draw the floors coloured by cost, or with -at what is seen from there"},
    {"view", "YAW PITCH", OPTION_CUSTOM, 0,
     "the way that the heat map looks (the diagonal that shows most)", .apply = set_view},
    {"below", "Z", OPTION_REAL, FIELD(below), "leave upper storeys out of the heat map"},
    {NULL},
};

const OptionSection report_options = {"Inspecting a BSP, which stays as it is", FOR_ALL_GAMES,
                                      options};

ReportSettings report_defaults(void) {
    return (ReportSettings){
        .max_faces = -1, .at = vec3(NAN, NAN, NAN), .yaw = NAN, .pitch = NAN, .below = HUGE_VAL};
}

bool report_inspects(Run *run, const ReportSettings *settings) {
    if (!settings->heatmap && (!isnan(settings->yaw) || settings->below < HUGE_VAL))
        log_error(run->log, NOWHERE,
                  "-view and -below are for the heat map; add -heatmap FILE.png");
    if (settings->heatmap && text_ends_alike(settings->heatmap, ".bsp"))
        log_error(run->log, NOWHERE, "-heatmap would overwrite %s; give it a .png file's name",
                  settings->heatmap);
    return settings->report || settings->max_faces >= 0 || settings->heatmap ||
           !isnan(settings->at.x);
}
