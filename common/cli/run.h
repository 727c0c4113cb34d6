// One run of one program: its command line, log, threads and timings, and how it ends.
//
//     int main(int argc, char **argv) {
//         Run *run = run_start(&program, argc, argv);
//         Settings settings = default_settings();
//         run_apply(run, &section, &settings);
//         run_open(run, RUN_IN_PLACE);
//         run_pass(run, "read");
//         ...
//         return run_finish(run);
//     }
#pragma once

#include "common/cli/options.h"
#include "common/simd/dispatch.h"
#include "common/sys/parallel.h"

typedef enum { STAGE_CSG, STAGE_BSP, STAGE_VIS, STAGE_RAD, STAGE_COUNT } Stage;

typedef struct {
    Stage stage;
    const char *summary;                  // a sentence for -help
    const OptionSection *const *sections; // null ends the list
    bool takes_output_name;               // a second file name means -o
} Program;

// The flags that every program takes.
typedef struct {
    const char *output;   // -o, or null
    const char *log_file; // -logfile, or null
    const char *json;     // -json, or null
    const char *engine;   // -limits, or null for the game's own
    int threads;          // 0 for all cores
    int simd;
    int developer;
    bool chart; // the whole table of limits
    bool verbose, quiet, strict, no_log, keep_log, no_progress, no_colour;
    bool low_priority, high_priority, help, version;
} CommonSettings;

typedef enum {
    RUN_IN_PLACE,  // keeps x.log and x.err
    RUN_ELSEWHERE, // writes nothing beside its input, but heeds an earlier stage's failure
    RUN_INSPECT,   // writes nothing beside its input, and heeds no failure
} RunMode;

typedef struct {
    const char *name;
    double seconds;
} PassTime;

typedef struct {
    const char *name; // a key for JSON: "clipnodes"
    double used;
    double limit; // 0 for none
} Tally;

typedef struct {
    Arena *arena; // lasts the run; the main thread's
    Log *log;
    Worker *worker; // the main thread's
    Simd simd;
    const Game *game; // null until run_set_game
    CommonSettings common;
    Command command;
    const char *name; // the map as typed
    const char *stem; // the same without .map, .bsp, .csg or .prt

    // The rest is for common/cli alone.
    const Program *program;
    const char *home; // the stem of x.log and x.err; null if it keeps neither
    double started, pass_started, bar_drawn;
    const char *pass;
    ARRAY(PassTime) passes;
    ARRAY(Tally) tallies;
    Buffer extra_json;
    Arena memory;
    Log log_storage;
} Run;

// Reads the command line and starts the threads. -help and -version end here.
Run *run_start(const Program *program, int argc, char **argv);
void run_apply(Run *run, const OptionSection *section, void *settings);

// Puts a change to run->common into effect: what is printed, and the priority.
void run_heed_common(Run *run);

// Call once the mode is known. Stops if a flag was bad, or if an earlier stage has failed.
void run_open(Run *run, RunMode mode);

// Call once the input has told which game it is for. Stops if a flag belongs to another game.
void run_set_game(Run *run, const Game *game);

// The input's and the output's file with an extension, such as ".prt". They differ under -o.
const char *run_input(const Run *run, const char *extension);
const char *run_output(const Run *run, const char *extension);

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

// Ends the run and frees it. Returns the exit code.
int run_finish(Run *run);

const char *stage_name(Stage stage);
