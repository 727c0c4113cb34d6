// Passes and their progress, as run.h declares them.
#include "common/cli/run.h"

enum { BAR_WIDTH = 30 };

// A pass says nothing until it has lasted this long, and then this often.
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
        now - run->bar_drawn < (run->draws_bar ? BAR_SECONDS : LINE_SECONDS))
        return;
    run->bar_drawn = now;
    fraction = min_double(fraction, 1);
    const int left =
        (int)min_double(ceil((now - run->pass_started) * (1 - fraction) / fraction), 359999);

    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < (int)(fraction * BAR_WIDTH) ? '#' : '-';
    char line[128];
    if (run->draws_bar) {
        snprintf(line, sizeof line, "%.24s [%s] %3d%%  %d:%02d left", run->pass, bar,
                 (int)(100 * fraction), left / 60, left % 60);
        log_status(run->log, line);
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
