#include "csg/checks.h"

#include "common/game/limits.h"
#include "csg/game/rules.h"

// The original engines send coordinates as 16-bit eighths of a unit.
enum { NETWORK_REACH = 4096 };

static void check_counts(const Job *job, const Scene *scene) {
    const Entities *entities = &scene->entities;
    const Bsp none = {0}; // these are counted from the entities alone
    limits_check_one(job->run, LIMIT_MODELS, scene->models.count,
                     limit_culprits(job->arena, job->game, &none, entities, LIMIT_MODELS));
    limits_check_one(job->run, LIMIT_ENTITIES,
                     limit_use(job->arena, job->game, &none, entities, LIMIT_ENTITIES, 0),
                     limit_culprits(job->arena, job->game, &none, entities, LIMIT_ENTITIES));
}

typedef struct {
    int count;
    Place first;
    Vec3 at;
} Strays;

static void note_stray(Strays *strays, Place place, Vec3 point) {
    if (vec3_greatest(vec3_abs(point)) > NETWORK_REACH && !strays->count++)
        *strays = (Strays){1, place, point};
}

static void report_strays(const Job *job, Strays strays, const char *what) {
    const Engine *engine = target_engine(run_target(job->run));
    if (!strays.count || engine->loads_wide_format)
        return;
    const char *verb =
        strays.count > 1 ? text_print(job->arena, ", and %d more, lie", strays.count - 1) : " lies";
    log_warning(job->log, strays.first,
                "this %s at " VEC3_FORMAT "%s beyond the +-%d in which %s can place players and "
                "entities; move the map towards the origin",
                what, VEC3_PARTS(strays.at), verb, NETWORK_REACH, engine->title);
}

static void check_origins(const Job *job, const Entities *entities) {
    Strays strays = {0};
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        const Vec3 origin = entity_vec3(job->log, entity, "origin", vec3(0, 0, 0));
        if (vec3_greatest(vec3_abs(origin)) > job->rules->widest_reach)
            log_error(job->log, entity_place(entity, "origin"),
                      "this %s at " VEC3_FORMAT " is beyond the +-%d that a BSP can hold; move it",
                      entity_class(entity), VEC3_PARTS(origin), job->rules->widest_reach);
        else if (!text_starts(entity_class(entity), "light"))
            note_stray(&strays, entity_place(entity, "origin"), origin);
    }
    report_strays(job, strays, "entity");
}

// A wall may stand just past the line with its face on it, so its outer side is given some room.
static void check_brushes(const Job *job, const Scene *scene) {
    enum { THICK_WALL = 64 };
    Strays strays = {0};
    for (int i = 0; i < scene->brushes.count; i++) {
        const Brush *brush = &scene->brushes.at[i];
        const Box box = box_moved(brush->solids[0].bounds, scene->models.at[brush->model].pivot);
        const Vec3 corner = box_support(box, box_centre(box));
        if (brush->solids[0].count && vec3_greatest(vec3_abs(corner)) > NETWORK_REACH + THICK_WALL)
            note_stray(&strays, brush->source->place, corner);
    }
    report_strays(job, strays, "brush");
}

void scene_check_limits(const Job *job, const Scene *scene) {
    check_counts(job, scene);
    check_origins(job, &scene->entities);
    check_brushes(job, scene);
}
