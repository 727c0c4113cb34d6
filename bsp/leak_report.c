// Shows a leak to the mapper: a message, the path as x.pts and x.lin, and a picture.
#include "bsp/bsp.h"

#include "common/sys/file.h"

// Quake's `pointfile` draws this many points unless it is given more particles.
enum { MAX_PATH_POINTS = 2000 };

static void put_point(Buffer *out, Vec3 point, const char *after) {
    buffer_print(out, "%.3f %.3f %.3f%s", VEC3_PARTS(point), after);
}

static Bytes points_text(Arena *arena, Log *log, LeakPath path, double spacing) {
    double total = 0;
    for (int i = 1; i < path.count; i++)
        total += vec3_distance(path.at[i - 1], path.at[i]);
    if (spacing == 0) {
        spacing = total + 1;
    } else if (spacing < total / MAX_PATH_POINTS) {
        spacing = total / MAX_PATH_POINTS;
        log_info(log, "the leak's points are %.1f units apart, so that the game can draw them all",
                 spacing);
    }

    Buffer out = {.arena = arena};
    for (int i = 1; i < path.count; i++) {
        const int steps = (int)ceil(vec3_distance(path.at[i - 1], path.at[i]) / spacing);
        for (int k = 0; k < steps; k++)
            put_point(&out, vec3_lerp(path.at[i - 1], path.at[i], (double)k / steps), "\n");
    }
    put_point(&out, path.at[path.count - 1], "\n");
    return buffer_bytes(&out);
}

static Bytes lines_text(Arena *arena, LeakPath path) {
    Buffer out = {.arena = arena};
    for (int i = 1; i < path.count; i++) {
        put_point(&out, path.at[i - 1], " - ");
        put_point(&out, path.at[i], "\n");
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

static void report_leak(Run *run, const CsgFile *csg, const Leak *leak, int hull,
                        const BspOptions *options) {
    const Entity *entity = &csg->entities.at[leak->entity];
    const char *text = describe(run, entity, leak, hull);
    if (options->allow_leaks)
        log_warning(run->log, entity->place, "%s", text);
    else
        log_error(run->log, entity->place, "%s", text);
    log_write_file(run->log, run_output(run, ".pts"),
                   points_text(run->arena, run->log, leak->path, options->leak_spacing));
    log_write_file(run->log, run_output(run, ".lin"), lines_text(run->arena, leak->path));
    const char *title = text_print(run->arena, "%s leaks", path_name(run_input(run, ".map")));
    png_save(run->log, run_output(run, ".leak.png"),
             leak_picture(run->arena, run->worker, title, csg, leak, hull));
    log_info(run->log, "%s shows the leak", run_output(run, ".leak.png"));
}

// Removes what the report of an earlier run wrote.
static void remove_leak_files(Run *run) {
    file_remove(run_output(run, ".pts"));
    file_remove(run_output(run, ".lin"));
    file_remove(run_output(run, ".leak.png"));
}

bool report_fill(Run *run, const CsgFile *csg, const BspOptions *options, const Hull *world) {
    // A hole shows in every hull that it is large enough for, so the first says all.
    for (int hull = 0; hull < run->game->hull_count; hull++)
        if (world[hull].fill == FILL_LEAKED) {
            report_leak(run, csg, &world[hull].leak, hull, options);
            log_stop_on_error(run->log);
            return hull > 0;
        }
    remove_leak_files(run);
    if (world[DRAW_HULL].fill == FILL_NO_OCCUPANTS)
        log_warning(run->log, csg->entities.at[0].place,
                    "no entities stand in open space, so inside cannot be told from outside and "
                    "nothing is filled; add a player start");
    for (int hull = 1; hull < run->game->hull_count; hull++)
        if (world[hull].fill == FILL_NO_OCCUPANTS)
            log_verbose(run->log, "no entity has room in hull %d, so it is not filled", hull);
    return !options->no_fill;
}
