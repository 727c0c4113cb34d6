#include "csg/job.h"

#include "csg/brush/hullfile.h"
#include "csg/entity/nullfile.h"
#include "csg/game/rules.h"

#include <string.h>

Job job_start(Run *run, const Settings *settings, const Game *game, const Map *map) {
    run_set_target(run, (Target){game});
    Job job = {run, run->arena, run->log, settings, game, rules_of_game(game)};
    job.flaw = job.rules->forgives_flaws ? SEVERITY_WARNING : SEVERITY_ERROR;
    memcpy(job.hulls, game->hulls, sizeof job.hulls);
    if (settings->hull_file)
        hull_file_read(&job, job.hulls);
    if (settings->null_file)
        job.invisible = null_file_read(&job, map);
    return job;
}
