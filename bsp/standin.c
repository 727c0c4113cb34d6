// Standing in for qbsp, which is csg and bsp in one. Given a map's source, bsp takes csg's flags
// too, and starts the csg that lies beside it.
#include "bsp/bsp.h"

#include "common/sys/file.h"

#include <string.h>

static bool is_called_qbsp(const Run *run) {
    return text_holds_alike(path_name(run->called), "qbsp");
}

static bool is_given_source(const Run *run, Strings names) {
    return names.count && (is_called_qbsp(run) || name_is_source(names.at[0]));
}

// csg's flags as rows that do nothing, which is enough to tell their values from file names.
static const OptionSection *csg_section(Arena *arena) {
    ARRAY(Option) rows = {0};
    for (const FlagEntry *entry = flag_index[STAGE_CSG]; entry->names; entry++)
        ARRAY_PUSH(
            arena, &rows,
            (Option){entry->names, entry->arguments, entry->acts ? OPTION_CUSTOM : OPTION_NOTICE});
    ARRAY_PUSH(arena, &rows, (Option){NULL});
    OptionSection *section = NEW(arena, OptionSection, 1);
    *section = (OptionSection){"csg", FOR_ALL_GAMES, rows.at};
    return section;
}

typedef struct {
    bool csg, bsp;
    bool changes_csg; // it is one of csg's own, and so asks for a new x.csg
} Takers;

// A flag goes to each program that acts on it. One that only draws a notice draws it once.
static Takers takers_of(Flag flag) {
    const FlagEntry *csg = flag_index_find(STAGE_CSG, flag.name);
    const FlagEntry *bsp = flag_index_find(STAGE_BSP, flag.name);
    const Option *common = option_find(&common_section, flag.name);
    const bool csg_acts = csg && csg->acts && (*csg->arguments || !flag.count);
    if (bsp)
        return (Takers){csg_acts, bsp->acts || !csg_acts, false};
    if (csg_acts || !common)
        return (Takers){true, false, true};
    return (Takers){common->kind < OPTION_NOTICE && !text_alike(flag.name, "o"), true, false};
}

Command standin_parse(Run *run, const OptionSection *const *sections, Strings words) {
    Arena *arena = run->arena;
    ARRAY(const OptionSection *) both = {0};
    for (const OptionSection *const *section = sections; *section; section++)
        ARRAY_PUSH(arena, &both, *section);
    ARRAY_PUSH(arena, &both, csg_section(arena));
    ARRAY_PUSH(arena, &both, NULL);

    Log unheard = {0};
    const bool stands_in =
        is_given_source(run, command_parse(arena, &unheard, both.at, words).names);
    log_free(&unheard);
    if (!stands_in)
        return command_parse(arena, run->log, sections, words);

    const Command all = command_parse(arena, run->log, both.at, words);
    Command own = {
        .sections = sections, .spellings = both.at, .names = all.names, .unknown = all.unknown};
    for (int i = 0; i < all.flags.count; i++) {
        const Takers takers = takers_of(all.flags.at[i]);
        if (takers.bsp)
            ARRAY_PUSH(arena, &own.flags, all.flags.at[i]);
        if (takers.csg)
            ARRAY_PUSH(arena, &own.passed_on, all.flags.at[i]);
    }
    return own;
}

// Whether the user has run csg on the source as it now is. Then its flags, or its failure, stand.
static bool user_ran_csg(Run *run) {
    for (int i = 0; i < run->command.passed_on.count; i++)
        if (takers_of(run->command.passed_on.at[i]).changes_csg)
            return false;
    if (is_called_qbsp(run))
        return false;
    const uint64_t then = csg_file_source(run->arena, run_input(run, ".csg"));
    if (!then)
        return run_failed_in_csg(run);
    const uint64_t now = run_source_checksum(run);
    if (now == then || !now)
        return true;
    log_notice(run->log, place_in(run->name, 0),
               "the map has changed since csg ran, so bsp runs it again, with only the flags "
               "given here");
    return false;
}

// This program's name with "csg" for "bsp" or "qbsp", so that a prefix such as "bw-" is kept.
static const char *find_csg(Run *run) {
    const char *self = platform_program_path(run->arena);
    self = self ? self : run->called;
    const char *name = path_name(self), *folder = path_folder(run->arena, self);
    const char *lower = text_lower(run->arena, name), *word = NULL;
    for (const char *at = lower; (at = strstr(at, "bsp")) != NULL; at++)
        word = at; // the last, since the prefix may hold the word too
    const int prefix = word ? (int)(word - lower) - (word > lower && word[-1] == 'q') : 0;
    const char *ending = word ? word + strlen("bsp") : path_extension(name);
    const char *path = text_print(run->arena, "%s/%.*scsg%s", folder, prefix, name, ending);
    const char *found = file_find(run->arena, path);
    if (!found) {
        run_open(run, RUN_IN_PLACE);
        log_fatal(run->log, place_in(path, 0),
                  "bsp needs this program to compile a map's source; put it beside bsp");
    }
    return found;
}

static Strings csg_arguments(Run *run) {
    Arena *arena = run->arena;
    Strings words = {0};
    for (int i = 0; i < run->command.passed_on.count; i++) {
        const Flag flag = run->command.passed_on.at[i];
        ARRAY_PUSH(arena, &words, text_print(arena, "-%s", flag.name));
        for (int k = 0; k < flag.count; k++)
            ARRAY_PUSH(arena, &words, flag.words[k]);
    }
    const char *const last[] = {"-startedby", is_called_qbsp(run) ? "qbsp" : "bsp", "-o",
                                run_output(run, ".csg"), run->name};
    for (int i = 0; i < COUNT_OF(last); i++)
        ARRAY_PUSH(arena, &words, last[i]);
    return words;
}

CsgSource standin_start_csg(Run *run) {
    if (!is_given_source(run, run->command.names) || run->log->counts[SEVERITY_ERROR] ||
        user_ran_csg(run))
        return CSG_BY_USER;
    const char *csg = find_csg(run);
    const int code = platform_run(run->arena, csg, csg_arguments(run));
    if (code == 0 || code == 1)
        return code ? CSG_FAILED : CSG_BY_BSP;
    run_open(run, RUN_IN_PLACE);
    log_fatal(run->log, place_in(csg, 0),
              "this program did not start, or was stopped; check that it is Brushwork's csg");
}

CsgFile standin_load(Run *run, CsgSource source) {
    const char *path = source == CSG_BY_BSP ? run_output(run, ".csg") : run_input(run, ".csg");
    const CsgFile csg = csg_file_read(run->arena, run->worker, run->log, path,
                                      log_read_file(run->log, run->arena, path));
    for (int i = 0; source == CSG_BY_BSP && i < csg.problems.count; i++)
        log_adopt(run->log, csg.problems.at[i]);
    if (csg.only_entities && source == CSG_BY_USER)
        log_notice(run->log, NOWHERE,
                   "csg -onlyents has updated the BSP and left bsp nothing to do; to build the map "
                   "anew, run csg without it");
    return csg;
}
