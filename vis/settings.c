#include "vis/settings.h"

#define AT(field) offsetof(VisSettings, field)

// ericw-tools counts the tests of its flow, from none to four. Ours has all of them or none.
static const char *apply_level(void *settings, const char *const *words, int count) {
    double level;
    if (count != 1 || !parse_number(words[0], &level) || level < 0 || level != floor(level))
        return "needs a whole number from 0 up";
    VisSettings *vis = settings;
    if (level == 0)
        vis->quality = QUALITY_FAST;
    return NULL;
}

static const Option vis_flags[] = {
    {"fast", "", OPTION_INT, AT(quality), "follow lines of sight roughly: a looser PVS",
     QUALITY_FAST, .key = {"hlvis", 1}},
    {"normal", "", OPTION_INT, AT(quality), "follow them closely", QUALITY_NORMAL, .initial = "on",
     .key = {"hlvis", 2}},
    {"full", "", OPTION_INT, AT(quality), "follow them from smaller sources: a little tighter",
     QUALITY_FULL, .key = {"hlvis", 3}},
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

static const Option ambient_flags[] = {
    {"noambient", "", OPTION_BOOL, AT(silent), "give no leaf an ambient sound", 1},
    {"noambientsky", "", OPTION_BOOL, AT(silenced[AMBIENT_SKY]), "no wind from the sky", 1},
    {"noambientwater", "", OPTION_BOOL, AT(silenced[AMBIENT_WATER]), "no sound from water", 1},
    {"noambientslime", "", OPTION_BOOL, AT(silenced[AMBIENT_SLIME]), "no sound from slime", 1},
    {"noambientlava", "", OPTION_BOOL, AT(silenced[AMBIENT_LAVA]), "no sound from lava", 1},
    {0},
};

const OptionSection vis_options = {"Both games", FOR_ALL_GAMES, vis_flags};
const OptionSection ambient_options = {"Quake", FOR_QUAKE, ambient_flags};

bool settings_silence_any(const VisSettings *settings) {
    bool any = settings->silent;
    for (int sound = 0; sound < AMBIENT_COUNT; sound++)
        any |= settings->silenced[sound];
    return any;
}
