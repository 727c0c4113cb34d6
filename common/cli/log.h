// Messages, to the terminal and the log file. Any thread may call these, but for the same log on
// every run, report from serial code.
//
// A problem gives its cause and then its remedy, in lower case, without a full stop:
//     x.map:62: error: entity 0, brush 7: face 2 has its three points on one line; delete the brush
// Text from a map is safe as an argument: control codes never reach the terminal.
#pragma once

#include "common/base/text.h"
#include "common/math/vec3f.h"
#include "common/sys/parallel.h"
#include "common/sys/platform.h"

// Where a problem lies. A null file, a line of 0, and an entity or brush of -1 are left unsaid.
typedef struct {
    const char *file;
    int line;
    int entity;
    int brush;
    bool has_point; // an editor's own file has no lines, so its places are told by a point
    Vec3f point;
} Place;

static inline Place place_in(const char *file, int line) {
    return (Place){file, line, -1, -1};
}

#define NOWHERE place_in(NULL, 0)

// For the middle of a sentence: "on line 12", "at (0 0 64)", or failing those "that is entity 3".
const char *place_phrase(Arena *arena, Place place);

typedef enum { SEVERITY_NOTICE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
    Severity severity;
    Place place;
    const char *text;
} Problem;

typedef ARRAY(Problem) Problems;

typedef struct Log Log;

// A zeroed log keeps its problems and prints nothing; log_free releases it.
struct Log {
    const char *program; // stands in for a place that has no file
    FILE *terminal, *file;
    bool is_window; // the terminal is no pipe or file, so lines are wrapped to fit it
    bool verbose, quiet, colour;
    Monitor *lock;

    Problems problems;
    int counts[3]; // by severity; past a few hundred, problems are counted but not kept

    // Ends the work after a fatal error, and does not return.
    void (*on_fatal)(void *context);
    void *fatal_context;
    // Shows how far the pass at work has come. It may be null.
    void (*on_progress)(void *context, double fraction);
    void *progress_context;

    Buffer unfiled; // what was said before there was a file
    bool bar_shown;
    Arena arena;
};

void log_info(Log *log, const char *format, ...) PRINTF_LIKE(2, 3);    // one line
void log_verbose(Log *log, const char *format, ...) PRINTF_LIKE(2, 3); // one line, with -verbose
void log_notice(Log *log, Place place, const char *format, ...) PRINTF_LIKE(3, 4);
void log_warning(Log *log, Place place, const char *format, ...) PRINTF_LIKE(3, 4);

// The run goes on, to find the map's other errors, and fails at the next log_stop_on_error.
void log_error(Log *log, Place place, const char *format, ...) PRINTF_LIKE(3, 4);
void log_stop_on_error(Log *log);
_Noreturn void log_fatal(Log *log, Place place, const char *format, ...) PRINTF_LIKE(3, 4);

// For a problem whose severity depends on the game or the engine.
void log_problem(Log *log, Severity severity, Place place, const char *format, ...)
    PRINTF_LIKE(4, 5);

// From one thread at a time: the pass's progress bar, and a parallel_for that moves it.
void log_progress(Log *log, double fraction);
void log_each(Log *log, Worker *worker, int count, Task task, void *context);

// Counts and keeps a problem that another program has already printed.
void log_adopt(Log *log, Problem problem);

// Shows text on the terminal until the next message replaces it.
void log_status(Log *log, const char *text);

// Copies all that has been said, and all that will be, to `file`, which the log then owns.
void log_attach_file(Log *log, FILE *file);
void log_free(Log *log);

const char *severity_name(Severity severity);
const char *problem_text(Arena *arena, const Log *log, const Problem *problem); // as printed

// Reads or writes a whole file, or stops with the reason.
Bytes log_read_file(Log *log, Arena *arena, const char *path);
void log_write_file(Log *log, const char *path, Bytes contents);
void log_check_write(Log *log, const char *path, const char *failure); // as file_write gives it

// Columns that a line may fill. The window's last is left free, since some terminals wrap on it.
int layout_width(int otherwise);

// Breaks a line at spaces so that it fits `width`, and indents what follows each break. A word that
// is too long for any line stays whole. Colour codes take no room.
const char *layout_wrap(Arena *arena, const char *line, int indent, int width);
