#include "common/cli/commonflags.h"

#define AT(field) offsetof(CommonSettings, field)

static const char *set_log(void *settings, const char *const *words, int count) {
    ((CommonSettings *)settings)->no_log = count && text_equal(words[0], "0");
    return NULL;
}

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
    {"nochart", "", OPTION_BOOL, AT(chart), "print only the fullest (on)", 0},
    {"json", "FILE", OPTION_TEXT, AT(json),
     "write counts, times and problems as JSON, on failure too"},
    {"strict", "", OPTION_BOOL, AT(strict), "fail on warnings", 1},
    {"verbose|v", "", OPTION_BOOL, AT(verbose), "say more, with the time of each pass", 1},
    {"dev", "N", OPTION_INT, AT(developer), "above 0, the same as -verbose (0)", 0, 0, 1000},
    {"quiet|noverbose", "", OPTION_BOOL, AT(quiet), "print only warnings and errors", 1},
    {"nolog", "", OPTION_BOOL, AT(no_log), "write no .log or .err file, and heed no .err file", 1},
    {"log", "[0|1]", OPTION_CUSTOM, 0, "0 is the same as -nolog (1)", .apply = set_log},
    {"logfile", "FILE", OPTION_TEXT, AT(log_file), "write the log here (x.log)"},
    {"noresetlog|logappend", "", OPTION_BOOL, AT(keep_log), "csg adds to the log, as the others do",
     1},
    {"estimate", "", OPTION_BOOL, AT(no_progress),
     "on a terminal, show a bar with the time left (on)", 0},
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
    {"gamedir|basedir|path", "FOLDER", OPTION_NOTICE, 0, "only csg reads the game's files"},
    {"filepriority", "KIND", OPTION_NOTICE, 0, "archives are not searched"},
    {"defaultpaths|nodefaultpaths", "[N]", OPTION_NOTICE, 0, "archives are not searched"},
    {"tex_saturation_boost", "F", OPTION_NOTICE, 0, "textures keep their colours"},
    {"q2rtx", "", OPTION_REFUSED, 0, "Quake 2 maps are not built"},
    {0},
};

const OptionSection common_section = {"All four programs", FOR_ALL_GAMES, options};

// The programs that take a flag: "csg", "vis or rad", or "".
static const char *takers_of(Arena *arena, const char *name) {
    Buffer takers = {.arena = arena};
    const char *word = text_print(arena, " %s ", name);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        if (text_holds_alike(text_print(arena, " %s", flag_index[stage]), word))
            buffer_print(&takers, "%s%s", takers.size ? " or " : "", stage_name(stage));
    return buffer_text(&takers);
}

void report_unknown_flags(Run *run) {
    for (int i = 0; i < run->command.unknown.count; i++) {
        const char *name = run->command.unknown.at[i], *takers = takers_of(run->arena, name);
        if (*takers)
            log_error(run->log, NOWHERE, "-%s is a flag of another program; give it to %s", name,
                      takers);
        else
            log_error(run->log, NOWHERE, "unknown flag -%s; did you mean -%s? -help lists them all",
                      name, command_nearest(run->arena, &run->command, name));
    }
}
