// The flags that all four programs take.
#include "common/cli/run.h"

#define AT(field) offsetof(CommonOptions, field)

static const char *set_log(void *settings, const char *const *words, int count) {
    ((CommonOptions *)settings)->no_log = count && text_equal(words[0], "0");
    return NULL;
}

static const char *choose_halflife(void *settings, const char *const *words, int count) {
    (void)words, (void)count;
    ((CommonOptions *)settings)->game = game_of_id(GAME_HALFLIFE)->name;
    return NULL;
}

static const Option options[] = {
    {"o", "FILE", OPTION_TEXT, AT(output), "write the result here (beside the map)"},
    {"threads", "N", OPTION_INT, AT(threads), "use at most N threads; 0 for one on each core",
     .initial = "0", .max = 1024},
    {"simd", "auto|off|sse2|avx2|neon", OPTION_CHOICE, AT(simd),
     "vector instructions; the result is the same with any", .initial = "auto"},
    {"game", "GAME", OPTION_TEXT, AT(game),
     "halflife or quake (for csg, by the WADs' version; later, as csg chose)"},
    {"hlbsp", "", OPTION_CUSTOM, 0, "the same as -game halflife", .apply = choose_halflife},
    {"limits", "ENGINE", OPTION_TEXT, AT(engine),
     "whose limits to check: goldsrc, hl25, rehlds, xash3d or sven; quake or quakespasm (as csg "
     "was told, or else the game's own)"},
    {"chart", "", OPTION_BOOL, AT(chart), "print every count against the engine's limits", 1},
    {"nochart", "", OPTION_BOOL, AT(chart), "print only the fullest", 0, .initial = "on"},
    {"json", "FILE", OPTION_TEXT, AT(json),
     "write counts, times and problems as JSON, on failure too"},
    {"strict", "", OPTION_BOOL, AT(strict), "fail on warnings", 1},
    {"verbose|v", "", OPTION_BOOL, AT(verbose), "say more, with the time of each pass", 1},
    {"dev", "N", OPTION_INT, AT(developer), "above 0, the same as -verbose", .initial = "0",
     .max = 1000},
    {"quiet|noverbose", "", OPTION_BOOL, AT(quiet), "print only warnings and errors", 1},
    {"nolog", "", OPTION_BOOL, AT(no_log), "write no .log or .err file, and heed no .err file", 1},
    {"log", "[0|1]", OPTION_CUSTOM, 0, "0 is the same as -nolog", .initial = "1", .apply = set_log},
    {"logfile", "FILE", OPTION_TEXT, AT(log_file), "write the log here (x.log)"},
    {"noresetlog|logappend", "", OPTION_BOOL, AT(keep_log), "csg adds to the log, as the others do",
     1},
    {"estimate", "", OPTION_BOOL, AT(no_progress), "on a terminal, show a bar with the time left",
     0, .initial = "on"},
    {"noestimate|nopercent|noprogress", "", OPTION_BOOL, AT(no_progress), "show no progress", 1},
    {"nocolor", "", OPTION_BOOL, AT(no_colour), "use no colour, as when NO_COLOR is set", 1},
    {"low|lowpriority", "[0|1]", OPTION_BOOL, AT(low_priority), "run at low priority", 1},
    {"high", "", OPTION_BOOL, AT(high_priority), "run at high priority", 1},
    {"help|h|?", "", OPTION_BOOL, AT(help), "print this", 1},
    {"version", "", OPTION_BOOL, AT(version), "print the version", 1},
    NOTICE("noinfo|nostat", "", "no table of settings or statistics is printed anyway"),
    NOTICE("texdata|lightdata", "KB", "buffers grow as needed"),
    NOTICE("console", "N", "the program uses the console that it is started from"),
    NOTICE("lang", "FILE", "messages are in English"),
    NOTICE("gamedir|basedir|path", "FOLDER", "only csg and rad read the game's files"),
    NOTICE("filepriority", "KIND", "archives are not searched"),
    NOTICE("defaultpaths|nodefaultpaths", "[N]", "archives are not searched"),
    NOTICE("tex_saturation_boost", "F", "textures keep their colours"),
    REFUSED("q2rtx", "", "Quake 2 maps are not built"),
    {0},
};

const OptionSection common_section = {"All four programs", FOR_ALL_GAMES, options};
