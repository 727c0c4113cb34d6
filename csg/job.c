#include "csg/job.h"

#include "csg/game/rules.h"
#include "csg/map/scanner.h"

#include <string.h>

enum { LARGEST_HULL = 4096 };

static Vec3 read_hull_vector(Log *log, Scanner *in) {
    Vec3 vector;
    scanner_skip_space(in);
    scanner_take(in, '(');
    for (int i = 0; i < 3; i++) {
        scanner_skip_blanks(in);
        if (!scan_number(&in->at, &vector.v[i]) || fabs(vector.v[i]) > LARGEST_HULL)
            log_fatal(log, scanner_place(in),
                      "this is not a hull's size; give three lines of x y z, or four of "
                      "( mins ) ( maxs ), with no number above %d",
                      LARGEST_HULL);
    }
    scanner_take(in, ')');
    return vector;
}

static void read_hull_file(Job *job, const char *path) {
    Scanner in = scanner_open(job->arena, job->log, path);
    const bool gives_corners = scanner_skip_space(&in) == '(';
    for (int hull = !gives_corners; hull < job->game->hull_count; hull++) {
        const Vec3 first = read_hull_vector(job->log, &in);
        // The corners say how far brushes grow, which is the mirror image of the mover's box.
        const Box box = gives_corners
                            ? (Box){vec3_neg(read_hull_vector(job->log, &in)), vec3_neg(first)}
                            : (Box){vec3_scale(first, -0.5), vec3_scale(first, 0.5)};
        if (box_is_empty(box))
            log_fatal(job->log, scanner_place(&in), "hull %d has a negative size; mend it", hull);
        if (hull)
            job->hulls[hull] = box;
    }
}

static void read_null_file(Job *job, const char *path) {
    Scanner in = scanner_open(job->arena, job->log, path);
    while (scanner_skip_space(&in)) {
        const char *line = text_copy_n(job->arena, in.at, strcspn(in.at, "\n"));
        const Strings names = text_split(job->arena, line, "\"");
        if (names.count)
            ARRAY_PUSH(job->arena, &job->invisible, names.at[0]);
        scanner_skip_line(&in);
    }
}

Job job_start(Run *run, const Settings *settings, const Game *game) {
    run_set_game(run, game);
    Job job = {run, run->arena, run->log, settings, game, rules_of_game(game)};
    memcpy(job.hulls, game->hulls, sizeof job.hulls);
    if (settings->hull_file)
        read_hull_file(&job, settings_find_file(run, "hullfile", settings->hull_file));
    if (settings->null_file)
        read_null_file(&job, settings_find_file(run, "nullfile", settings->null_file));
    return job;
}

void job_flaw(const Job *job, Place place, const char *text) {
    if (job->rules->forgives_flaws)
        log_warning(job->log, place, "%s", text);
    else
        log_error(job->log, place, "%s", text);
}
