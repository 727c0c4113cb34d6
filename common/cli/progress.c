// Passes and their progress, as run.h declares them.
#include "common/cli/run.h"

#include "common/cli/layout.h"

enum { LONGEST_WAIT = 100 * 3600, USUAL_WIDTH = 79 };

// A pass says nothing until it has lasted this long, and then this often: on a terminal, and
// through a pipe.
#define BAR_SECONDS 0.1
#define LINE_SECONDS 5.0

void run_pass(Run *run, const char *name) {
    const double now = platform_seconds();
    if (run->pass)
        ARRAY_PUSH(run->arena, &run->passes, (PassTime){run->pass, now - run->pass_started});
    if (run->log->bar_shown)
        log_status(run->log, "");
    run->pass = name;
    run->pass_started = run->bar_drawn = now;
}

void run_progress(Run *run, double fraction) {
    const double now = platform_seconds();
    if (run->common.no_progress || run->common.quiet || !run->pass || !(fraction > 0) ||
        now - run->bar_drawn < (run->log->is_window ? BAR_SECONDS : LINE_SECONDS))
        return;
    run->bar_drawn = now;
    fraction = min_double(fraction, 1);
    const double estimate = (now - run->pass_started) * (1 - fraction) / fraction;
    const int left = (int)min_double(ceil(estimate), LONGEST_WAIT);
    if (run->log->is_window) {
        Arena arena = {0};
        log_status(run->log,
                   layout_bar(&arena, run->pass, fraction, left, layout_width(USUAL_WIDTH)));
        arena_free(&arena);
    } else {
        log_info(run->log, "%s: %d%%, %d:%02d left", run->pass, (int)(100 * fraction), left / 60,
                 left % 60);
    }
}

static void watch(void *context, int done, int count) {
    // Reading the clock costs as much as a small task does.
    if (count < 4096 || done % 16 == 0)
        run_progress(context, (double)done / count);
}

void run_each(Run *run, int count, Task task, void *context) {
    parallel_for_watched(run->worker, count, task, context, watch, run);
}
