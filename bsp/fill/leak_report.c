#include "bsp/fill/leak_report.h"

#include "bsp/fill/leak_picture.h"
#include "bsp/tolerances.h"
#include "common/sys/file.h"

// Quake's `pointfile` draws this many points unless it is given more particles.
enum { MAX_TRAIL_POINTS = 2000 };

static void put_point(Buffer *out, Vec3 point, const char *after) {
    buffer_print(out, "%.3f %.3f %.3f%s", VEC3_PARTS(point), after);
}

static Bytes points_text(Arena *arena, Trail trail, double spacing) {
    double total = 0;
    for (int i = 1; i < trail.count; i++)
        total += vec3_distance(trail.at[i - 1], trail.at[i]);
    spacing = spacing > 0 ? max_double(spacing, total / MAX_TRAIL_POINTS) : total + 1;

    Buffer out = {.arena = arena};
    for (int i = 1; i < trail.count; i++) {
        const int steps = (int)ceil(vec3_distance(trail.at[i - 1], trail.at[i]) / spacing);
        for (int k = 0; k < steps; k++)
            put_point(&out, vec3_lerp(trail.at[i - 1], trail.at[i], (double)k / steps), "\n");
    }
    put_point(&out, trail.at[trail.count - 1], "\n");
    return buffer_bytes(&out);
}

static Bytes lines_text(Arena *arena, Trail trail) {
    Buffer out = {.arena = arena};
    for (int i = 1; i < trail.count; i++) {
        put_point(&out, trail.at[i - 1], " - ");
        put_point(&out, trail.at[i], "\n");
    }
    return buffer_bytes(&out);
}

static const char *describe(Run *run, const Entity *entity, const Leak *leak, int hull) {
    const Vec3 origin = entity_vec3(NULL, entity, "origin", vec3(0, 0, 0));
    const Vec3 hole = nearest_on_grid(leak->hole);
    Buffer text = {.arena = run->arena};
    buffer_print(&text, "leak");
    if (hull)
        buffer_print(&text, " in collision hull %d", hull);
    buffer_print(&text, ": %s at " VEC3_FORMAT, entity_class(entity), VEC3_PARTS(origin));
    if (leak->is_in_void)
        buffer_print(&text, " stands in the void; move it inside, or seal the map around it");
    else
        buffer_print(&text,
                     " reaches the void through a hole near " VEC3_FORMAT
                     "; close the hole with a world brush that is %s",
                     VEC3_PARTS(hole), hull ? "solid to players" : "not detail");
    buffer_print(&text, " (load %s in the editor to see the way)",
                 path_name(run_output(run, ".pts")));
    return buffer_text(&text);
}

void leak_report(Run *run, const CsgFile *csg, const Leak *leak, int hull,
                 const Settings *settings) {
    const Entity *entity = &csg->entities.at[leak->entity];
    const char *text = describe(run, entity, leak, hull);
    if (settings->allow_leaks)
        log_warning(run->log, entity->place, "%s", text);
    else
        log_error(run->log, entity->place, "%s", text);
    log_write_file(run->log, run_output(run, ".pts"),
                   points_text(run->arena, leak->trail, settings->leak_spacing));
    log_write_file(run->log, run_output(run, ".lin"), lines_text(run->arena, leak->trail));
    const LeakSketch sketch = {leak->trail.at, leak->trail.count, leak->hole, hull, entity};
    leak_picture_write(run, run_output(run, ".leak.png"), csg, &sketch);
    log_info(run->log, "%s shows the leak", run_output(run, ".leak.png"));
}

void leak_forget(Run *run) {
    file_remove(run_output(run, ".pts"));
    file_remove(run_output(run, ".lin"));
    file_remove(run_output(run, ".leak.png"));
}
