// One run of one program: its command line, log, threads and timings, and how it ends.
//
//     int main(int argc, char **argv) {
//         Run *run = run_start(&program, argc, argv);
//         BspOptions options = {0};
//         run_options(run, &section, &options);
//         run_open(run, RUN_IN_PLACE);
//         run_pass(run, "read");
//         ...
//         return run_finish(run);
//     }
#pragma once

#include "common/cli/options.h"
#include "common/format/sidefile.h"
#include "common/simd/dispatch.h"
#include "common/sys/parallel.h"

typedef enum { STAGE_CSG, STAGE_BSP, STAGE_VIS, STAGE_RAD, STAGE_COUNT } Stage;

typedef struct Run Run;

typedef struct {
    Stage stage;
    const char *summary;                  // a sentence for -help
    const OptionSection *const *sections; // null ends the list
    bool takes_output_name;               // a second file name means -o
    // In place of command_parse, or null.
    Command (*parse)(Run *run, const OptionSection *const *sections, Strings words);
    // "a|b": with one of these flags it takes several BSPs, or folders of them. It may be null.
    const char *flags_for_several;
} Program;

// The flags that every program takes.
typedef struct {
    const char *output;   // -o, or null
    const char *log_file; // -logfile, or null
    const char *json;     // -json, or null
    const char *game;     // -game, or null
    const char *engine;   // -limits, or null
    int threads;          // 0 for all cores
    int simd;
    int developer;
    bool chart; // the whole table of limits
    bool verbose, quiet, strict, no_log, keep_log, no_progress, no_colour;
    bool low_priority, high_priority, help, version;
} CommonOptions;

extern const OptionSection common_section;

// A row of some program's tables. The build gathers them, with common/cli/flag_index.sh, so that
// each program can say whose a stray flag is.
typedef struct {
    const char *names; // null ends a program's list
    const char *arguments;
    bool acts; // it is neither refused nor passed with a notice
} FlagEntry;

extern const FlagEntry *const flag_index[STAGE_COUNT];

const FlagEntry *flag_index_find(Stage stage, const char *name); // or null

typedef enum {
    RUN_IN_PLACE,  // keeps x.log and x.err
    RUN_AFTER_CSG, // the same, when the input too lies where the output goes
    RUN_ELSEWHERE, // writes nothing beside its input, but heeds an earlier stage's failure
    RUN_INSPECT,   // writes nothing beside its input, and heeds no failure
} RunMode;

typedef struct {
    const char *name;
    double seconds;
    Effort effort; // measured only for -verbose and -json
} PassTime;

typedef struct {
    const char *name; // a key for JSON: "clipnodes"
    double used;
    double limit; // 0 for none
} Tally;

struct Run {
    Arena *arena; // lasts the run; the main thread's
    Log *log;
    Worker *worker; // the main thread's
    Simd simd;
    const Game *game;     // until run_set_target, the one that -game names, or null
    const Engine *engine; // null unless -limits has named one, here or to an earlier program
    CommonOptions common;
    Command command;
    const char *called; // the program, as it was started
    Stage blamed;       // in x.err: this program, or the one that started it
    const char *name;   // the map as typed
    const char *stem;   // the same without .map, .rmf, .jmf, .bsp, .csg or .prt
    Strings maps;       // only if several BSPs were named, or a folder of them

    // The rest is for common/cli alone.
    const Program *program;
    const char *home; // the stem of x.log and x.err; null if it keeps neither
    bool has_parameters;
    double started, pass_started, bar_drawn;
    const char *pass;
    ARRAY(PassTime) passes;
    ARRAY(Tally) tallies;
    Buffer extra_json;
    Arena memory;
    Log log_storage;
};

// Reads the command line and starts the threads. -help and -version end here.
Run *run_start(const Program *program, int argc, char **argv);

// Fills a section's fields from its defaults, and then from the flags.
void run_options(Run *run, const OptionSection *section, void *settings);
// The flags alone, for settings that the map's keys may give first.
void run_apply(Run *run, const OptionSection *section, void *settings);
// Lets the map's info_compile_parameters, if it has one, override a section. Stops if the entity
// turns this program off.
void run_compile_parameters(Run *run, const Entities *entities, const OptionSection *section,
                            void *settings);

// Call once the mode is known. Stops if a flag was bad, or if an earlier stage has failed.
void run_open(Run *run, RunMode mode);

// Whether x.err says that csg failed on the source as it now is.
bool run_failed_in_csg(Run *run);

// Call once the input has told what it is for; -limits overrides the engine. Stops if a flag
// belongs to another game.
void run_set_target(Run *run, Target target);

static inline Target run_target(const Run *run) {
    return (Target){run->game, run->engine};
}

// A BSP, with what is known of its source.
typedef struct {
    const char *path;
    Bsp bsp;
    bool has_side_file;
    SideFile side;
    Entities entities; // at their lines in the .map, where the side file still tells them
    Target target;
} CompiledMap;

// Also sets the target: the game comes from -game, then from x.src, and last from the format.
CompiledMap run_load_map(Run *run, const char *path);

// Files' names (names.c). run_start sets the run's name, stem and output, or reports that there is
// not exactly one map.
void run_choose_names(Run *run);
bool run_map_exists(const Run *run, const char *name); // as some stage's input

// The input's and the output's file with an extension, such as ".prt". They differ under -o.
const char *run_input(const Run *run, const char *extension);
const char *run_output(const Run *run, const char *extension);

// Whether a name is that of a file that a mapper saves.
bool name_is_source(const char *name);
Strings sources_find(Arena *arena, const char *stem); // of .map, .rmf and .jmf, those that exist
// Of the bytes of the map's source; 0 if there is none.
uint64_t run_source_checksum(const Run *run);

// Several BSPs (several.c). run_start lists them; false if the command line names just one.
bool run_list_maps(Run *run);

// Makes the folder that a flag names, or stops.
void run_need_folder(Run *run, const char *flag, const char *folder);

typedef void (*NestedWork)(Run *run, void *context);

typedef struct {
    bool succeeded;
    const char *json; // what -json would hold for that map alone
} NestedResult;

// Does the work for one of `outer->maps` in a run of its own, of which only the problems are
// printed. A fatal error ends just that run, so no task of the work may raise one.
NestedResult run_nested(Run *outer, int index, RunMode mode, NestedWork work, void *context);

// Starts a pass, which lasts until the next; its time is shown by -verbose and -json.
void run_pass(Run *run, const char *name);

// parallel_for from the main thread, with the pass's progress bar.
void run_each(Run *run, int count, Task task, void *context);
// The bar, for a pass of several loops.
void run_progress(Run *run, double fraction);

// Records a count, or any other member with its value already in JSON, for -json.
void run_tally(Run *run, const char *name, double used, double limit);
void run_json(Run *run, const char *key, const char *json);

// Stops if there has been an error, or with -strict a warning. Call before writing results.
void run_checkpoint(Run *run);

// Ends a run whose failure a program that it started has reported. Returns the exit code.
int run_abandon(Run *run);

// Ends the run and frees it. Returns the exit code.
int run_finish(Run *run);
