// Times every map of a folder through our programs and through any peers. See README.md.
#include "common/cli/options.h"
#include "common/sys/file.h"
#include "tests/bench/stopwatch.h"

#include <stdlib.h>
#include <string.h>

typedef enum { GEOMETRY, VIS, LIGHT, STAGES } TimedStage;

typedef struct {
    Strings peers;
    const char *flags[STAGES];
    const char *only;
    int runs, threads, cores;
    double patience;
    bool each, final;
} Settings;

#define AT(field) offsetof(Settings, field)

static const Option options[] = {
    {"peer", "FOLDER", OPTION_LIST, AT(peers), "a folder with sdHLCSG and the rest, or with qbsp"},
    {"vis", "FLAGS", OPTION_TEXT, AT(flags[VIS]), "more flags for every vis"},
    {"rad", "FLAGS", OPTION_TEXT, AT(flags[LIGHT]), "more flags for every rad and light"},
    {"only", "WORD", OPTION_TEXT, AT(only), "only maps whose name holds the word"},
    {"runs", "N", OPTION_INT, AT(runs), "take the best of N runs (3)", 0, 1, 100},
    {"threads", "N", OPTION_INT, AT(threads), "for every program (all cores)", 0, 1, 1024},
    {"patience", "X", OPTION_REAL, AT(patience),
     "stop a peer's stage at X times ours, past a second (never)", 0, 1, 1e6},
    {"each", "", OPTION_BOOL, AT(each),
     "also give each of our programs' time, memory and projected gain", 1},
    {"cores", "N", OPTION_INT, AT(cores), "project the gain of N cores over one (16)", 0, 1, 1024},
    {"final", "", OPTION_BOOL, AT(final), "light at the quality of a release", 1},
    {0},
};

typedef struct {
    TimedStage stage;
    const char *command;
    const char *final_flags; // what -final adds, or null
} Step;

enum { MAX_STEPS = 4 };

#define HALFLIFE_FINAL "-extra"
#define QUAKE_FINAL "-extra4 -bounce -dirt"

// Each list ends with a null command.
static const Step our_steps[GAME_COUNT][MAX_STEPS + 1] = {
    {{GEOMETRY, "csg -nowadtextures"},
     {GEOMETRY, "bsp"},
     {VIS, "vis -full"},
     {LIGHT, "rad", HALFLIFE_FINAL}},
    {{GEOMETRY, "csg"}, {GEOMETRY, "bsp"}, {VIS, "vis"}, {LIGHT, "rad", QUAKE_FINAL}},
};
static const Step peer_steps[GAME_COUNT][MAX_STEPS + 1] = {
    {{GEOMETRY, "sdHLCSG -nowadtextures"},
     {GEOMETRY, "sdHLBSP"},
     {VIS, "sdHLVIS -full"},
     {LIGHT, "sdHLRAD", HALFLIFE_FINAL}},
    {{GEOMETRY, "qbsp"}, {VIS, "vis"}, {LIGHT, "light", QUAKE_FINAL}},
};

typedef struct {
    Arena *arena;
    Settings settings;
    const char *maps, *work;
} Bench;

// A stage that did not run has 0 seconds.
typedef struct {
    double seconds[STAGES];
    bool stopped[STAGES];
    double megabytes;
} Result;

// A fresh folder for each run, so that nothing left by the last can help. It has links to the map,
// and to the WADs, .rad files and folders beside it.
static void lay_out(const Bench *bench, const char *name) {
    const char *script = "rm -rf run && mkdir run && for f in \"$1\"/*; do"
                         "  case $f in"
                         "  *.wad | *.WAD | *.rad | \"$1/$2.map\") ;;"
                         "  *) [ -d \"$f\" ] || continue ;;"
                         "  esac;"
                         "  ln -s \"$f\" run;"
                         "done";
    const char *words[] = {"sh", "-c", script, "sh", bench->maps, name};
    if (!time_command(bench->arena, bench->work, (Strings){words, COUNT_OF(words)}, 0).succeeded) {
        printf("cannot fill %s/run; give a folder to work in that exists\n", bench->work);
        exit(1);
    }
}

static Timing run_step(const Bench *bench, const char *tools, Step step, const char *name,
                       double limit) {
    Arena *arena = bench->arena;
    const char *flags = bench->settings.flags[step.stage];
    const char *final = bench->settings.final && step.final_flags ? step.final_flags : "";
    Strings words = text_split(
        arena, text_print(arena, "%s %s %s", step.command, final, flags ? flags : ""), " ");
    const bool takes_threads =
        !text_equal(words.at[0], "qbsp") || file_exists(path_join(arena, tools, "light"));
    words.at[0] = path_join(arena, tools, words.at[0]);
    if (takes_threads) { // qbsp 0.18, which comes without light here, refuses the flag
        ARRAY_PUSH(arena, &words, "-threads");
        ARRAY_PUSH(arena, &words, text_print(arena, "%d", bench->settings.threads));
    }
    ARRAY_PUSH(arena, &words, name);
    return time_command(arena, path_join(arena, bench->work, "run"), words, limit);
}

static Result run_once(const Bench *bench, const char *tools, const Step *step, const char *name,
                       const Result *ours) {
    Result result = {.megabytes = 0};
    lay_out(bench, name);
    for (; step->command; step++) {
        const double limit = ours ? bench->settings.patience * ours->seconds[step->stage] : 0;
        const Timing timing = run_step(bench, tools, *step, name, limit);
        if (!timing.succeeded && !timing.stopped) {
            result.seconds[step->stage] = 0;
            break;
        }
        result.seconds[step->stage] += timing.seconds;
        result.stopped[step->stage] |= timing.stopped;
        result.megabytes = max_double(result.megabytes, timing.megabytes);
    }
    return result;
}

static void keep_best(Result *best, Result result) {
    for (int stage = 0; stage < STAGES; stage++) {
        if (result.seconds[stage] > 0 &&
            (best->seconds[stage] == 0 || result.seconds[stage] < best->seconds[stage])) {
            best->seconds[stage] = result.seconds[stage];
            best->stopped[stage] = result.stopped[stage];
        }
    }
    if (result.seconds[LIGHT] > 0 && (best->megabytes == 0 || result.megabytes < best->megabytes))
        best->megabytes = result.megabytes;
}

// From the BSP that our csg and bsp make of it.
static GameId game_of_map(const Bench *bench, const char *tools, const char *name) {
    lay_out(bench, name);
    run_step(bench, tools, (Step){GEOMETRY, "csg"}, name, 0);
    run_step(bench, tools, (Step){GEOMETRY, "bsp"}, name, 0);
    Bytes bsp;
    file_read(bench->arena, text_print(bench->arena, "%s/run/%s.bsp", bench->work, name), &bsp);
    return game_of_format(bsp.size && bsp.data[0] == 30 ? &format_bsp30 : &format_bsp29)->id;
}

static double whole(const Result *result) {
    return result->seconds[GEOMETRY] + result->seconds[VIS] + result->seconds[LIGHT];
}

static void print_row(const char *name, const char *who, const Result *result) {
    printf("%-18s %-5s", name, who);
    for (int stage = 0; stage < STAGES; stage++)
        printf(" %8.3f%c", result->seconds[stage], result->stopped[stage] ? '+' : ' ');
    printf(" %8.3f  %8.0f\n", whole(result), result->megabytes);
}

// The peers' time over ours for each stage and the whole, then our memory over theirs.
enum { WHOLE = STAGES, MEMORY, RATIOS };

typedef struct {
    double products[RATIOS];
    int count;
} Ratios;

static void print_ratios(const char *name, const Ratios *ratios) {
    printf("%-18s %-5s", name, "ratio");
    for (int i = 0; i < RATIOS; i++)
        printf(" %8.2f%c", pow_portable(ratios->products[i], 1.0 / ratios->count),
               i == MEMORY ? '\n' : 'x');
}

// Seconds on one core and on many, by the method of README.md.
typedef struct {
    double one, many;
} Projection;

// From the table that ends the log of a -verbose run. Time outside the passes counts as serial.
static Projection project(const Bench *bench, const char *name, double wall) {
    Bytes log;
    file_read(bench->arena, text_print(bench->arena, "%s/run/%s.log", bench->work, name), &log);
    const Strings lines = text_split(bench->arena, (const char *)log.data, "\r\n");
    Projection time = {wall, wall};
    enum { WALL, SERIAL, PARALLEL, LONGEST, COLUMNS };
    for (int i = lines.count - 2; i >= 0; i--) {
        double pass[COLUMNS];
        if (parse_numbers(lines.at[i] + strcspn(lines.at[i], "0123456789"), pass, COLUMNS) !=
            COLUMNS)
            break;
        time.one += pass[SERIAL] - pass[WALL] + pass[PARALLEL];
        time.many += pass[SERIAL] - pass[WALL] +
                     max_double(pass[PARALLEL] / bench->settings.cores, pass[LONGEST]);
    }
    return time;
}

static void bench_each(const Bench *bench, const char *tools, const Step *steps, const char *name) {
    Timing best[MAX_STEPS] = {{0}};
    Projection projected[MAX_STEPS] = {{0}}, all = {0};
    for (int run = 0; run < bench->settings.runs; run++) {
        lay_out(bench, name);
        for (int i = 0; i < MAX_STEPS; i++) {
            Step step = steps[i];
            step.command = text_print(bench->arena, "%s -verbose", step.command);
            const Timing timing = run_step(bench, tools, step, name, 0);
            if (!run || timing.seconds < best[i].seconds) {
                best[i] = timing;
                projected[i] = project(bench, name, timing.seconds);
            }
        }
    }
    for (int i = 0; i < MAX_STEPS; i++) {
        printf("%-18s %-5.3s%39.3f  %8.0f %8.1fx\n", "", steps[i].command, best[i].seconds,
               best[i].megabytes, projected[i].one / projected[i].many);
        all = (Projection){all.one + projected[i].one, all.many + projected[i].many};
    }
    printf("%-18s %-5s%58.1fx\n", "", "all", all.one / all.many);
}

static bool bench_map(const Bench *bench, const char *tools, const char *name, Ratios *all) {
    const GameId game = game_of_map(bench, tools, name);
    Result ours = {.megabytes = 0}, peers = {.megabytes = 0};
    for (int run = 0; run < bench->settings.runs; run++)
        keep_best(&ours, run_once(bench, tools, our_steps[game], name, NULL));
    if (ours.seconds[LIGHT] == 0) {
        printf("%-18s failed; compile it alone to see why\n", name);
        return false;
    }
    print_row(name, "ours", &ours);
    if (bench->settings.each)
        bench_each(bench, tools, our_steps[game], name);

    for (int i = 0; i < bench->settings.peers.count; i++) {
        const char *peer = platform_absolute_path(bench->arena, bench->settings.peers.at[i]);
        for (int run = 0; run < bench->settings.runs; run++)
            keep_best(&peers, run_once(bench, peer, peer_steps[game], name, &ours));
    }
    if (peers.seconds[LIGHT] == 0)
        return true;
    Ratios one = {.count = 1};
    one.products[WHOLE] = whole(&peers) / whole(&ours);
    one.products[MEMORY] = ours.megabytes / peers.megabytes;
    for (int stage = 0; stage < STAGES; stage++)
        one.products[stage] = peers.seconds[stage] / ours.seconds[stage];
    for (int i = 0; i < RATIOS; i++)
        all->products[i] = one.products[i] * (all->count ? all->products[i] : 1);
    all->count++;
    print_row("", "peers", &peers);
    print_ratios("", &one);
    return true;
}

static int by_name(const void *a, const void *b, const void *context) {
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int main(int argc, char **argv) {
    static const OptionSection section = {"usage: bench [flags] PROGRAMS MAPS WORK", FOR_ALL_GAMES,
                                          options};
    static const OptionSection *const sections[] = {&section, NULL};
    Arena arena = {0};
    Log log = {.program = "bench", .terminal = stdout};
    Bench bench = {&arena, {.only = "", .runs = 3, .cores = 16, .threads = platform_core_count()}};
    const Command command =
        command_parse(&arena, &log, sections, platform_start(&arena, argc, argv));
    command_apply(&arena, &log, &command, &section, &bench.settings);
    if (command.unknown.count || command.names.count != 3 || log.problems.count) {
        options_print_help(&arena, stdout, sections);
        return 1;
    }
    const char *tools = platform_absolute_path(&arena, command.names.at[0]);
    bench.maps = platform_absolute_path(&arena, command.names.at[1]);
    bench.work = command.names.at[2];

    const Strings files = platform_list_folder(&arena, bench.maps);
    sort_stable(&arena, files.at, files.count, sizeof *files.at, by_name, NULL);
    printf("%-24s %8s  %8s  %8s  %8s  %8s", "seconds", "geometry", "vis", "light", "whole", "MB");
    printf(bench.settings.each ? " %3d cores\n" : "\n", bench.settings.cores);
    Ratios all = {.count = 0};
    bool compiled = true;
    for (int i = 0; i < files.count; i++)
        if (text_ends_alike(files.at[i], ".map") &&
            text_holds_alike(files.at[i], bench.settings.only))
            compiled &= bench_map(&bench, tools, path_stem(&arena, files.at[i]), &all);
    if (all.count)
        print_ratios("geometric mean", &all);
    arena_free(&arena);
    return !compiled;
}
