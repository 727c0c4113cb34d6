#include "common/cli/commonflags.h"

#define AT(field) offsetof(CommonSettings, field)

static const Option options[] = {
    {"o", "FILE", OPTION_TEXT, AT(output), "write the result here (beside the map)"},
    {"threads", "N", OPTION_INT, AT(threads), "use at most N threads; 0 for one on each core (0)",
     0, 0, 1024},
    {"simd", "auto|off|sse2|avx2|neon", OPTION_CHOICE, AT(simd),
     "vector instructions; the result is the same with any (auto)"},
    {"limits", "ENGINE", OPTION_TEXT, AT(engine),
     "whose limits to check: goldsrc, hl25, rehlds or xash3d; quake or quakespasm (the game's "
     "own)"},
    {"chart", "", OPTION_BOOL, AT(chart), "print every count against the engine's limits", 1},
    {"nochart", "", OPTION_BOOL, AT(chart), "print only the fullest (default)", 0},
    {"json", "FILE", OPTION_TEXT, AT(json),
     "write counts, times and problems as JSON, on failure too"},
    {"strict", "", OPTION_BOOL, AT(strict), "fail on warnings", 1},
    {"verbose|v", "", OPTION_BOOL, AT(verbose), "say more, with the time of each pass", 1},
    {"dev", "N", OPTION_INT, AT(developer), "above 0, the same as -verbose (0)", 0, 0, 1000},
    {"quiet|noverbose", "", OPTION_BOOL, AT(quiet), "print only warnings and errors", 1},
    {"nolog", "", OPTION_BOOL, AT(no_log), "write no .log or .err file, and heed no .err file", 1},
    {"noresetlog|logappend", "", OPTION_BOOL, AT(keep_log), "csg adds to the log, as the others do",
     1},
    {"estimate", "", OPTION_BOOL, AT(no_progress),
     "on a terminal, show a bar with the time left (default)", 0},
    {"noestimate|nopercent|noprogress", "", OPTION_BOOL, AT(no_progress), "show no progress", 1},
    {"nocolor", "", OPTION_BOOL, AT(no_colour), "use no colour, as when NO_COLOR is set", 1},
    {"low|lowpriority", "[0|1]", OPTION_BOOL, AT(low_priority), "run at low priority", 1},
    {"high", "", OPTION_BOOL, AT(high_priority), "run at high priority", 1},
    {"help|h|?", "", OPTION_BOOL, AT(help), "print this", 1},
    {"version", "", OPTION_BOOL, AT(version), "print the version", 1},
    {"noinfo|nostat", "", OPTION_NOTICE, 0, "no table of settings or statistics is printed anyway"},
    {"texdata|lightdata", "KB", OPTION_NOTICE, 0, "buffers grow as needed"},
    {"console", "N", OPTION_NOTICE, 0, "the program uses the console that it is started from"},
    {"lang", "FILE", OPTION_NOTICE, 0, "messages are in English"},
    {0},
};

const OptionSection common_section = {"All four programs", FOR_ALL_GAMES, options};

void report_unknown_flags(Run *run) {
    for (int i = 0; i < run->command.unknown.count; i++) {
        const char *name = run->command.unknown.at[i];
        log_error(run->log, NOWHERE, "unknown flag -%s; did you mean -%s? -help lists them all",
                  name, command_nearest(run->arena, &run->command, name));
    }
}
