// Shows the leaks to the mapper: a message for each, the path as x.pts and x.lin, and a picture.
#include "bsp/bsp.h"

#include "common/sys/file.h"

// Quake's `pointfile` draws this many points unless it is given more particles.
enum { MAX_PATH_POINTS = 2000 };

enum { MAX_LEAKS_NAMED = 20 }; // of each kind; the rest are counted

// A brush on the path this near a hole is what the mapper took to close it.
#define COVER_REACH 48.0

static void put_point(Buffer *out, Vec3 point, const char *after) {
    buffer_print(out, "%.3f %.3f %.3f%s", VEC3_PARTS(point), after);
}

static Bytes points_text(Arena *arena, Log *log, Leaks leaks, double spacing) {
    double total = 0;
    for (int i = 0; i < leaks.count; i++)
        total += path_length(leaks.at[i].path);
    if (spacing == 0) {
        spacing = total + 1;
    } else if (spacing < total / MAX_PATH_POINTS) {
        spacing = total / MAX_PATH_POINTS;
        log_info(log, "the leak's points are %.1f units apart, so that the game can draw them all",
                 spacing);
    }

    Buffer out = {.arena = arena};
    ARRAY_EACH(const Leak, leak, &leaks) {
        const LeakPath path = leak->path;
        for (int i = 1; i < path.count; i++) {
            const int steps = (int)ceil(vec3_distance(path.at[i - 1], path.at[i]) / spacing);
            for (int k = 0; k < steps; k++)
                put_point(&out, vec3_lerp(path.at[i - 1], path.at[i], (double)k / steps), "\n");
        }
        put_point(&out, path.at[path.count - 1], "\n");
    }
    return buffer_bytes(&out);
}

static Bytes lines_text(Arena *arena, Leaks leaks) {
    Buffer out = {.arena = arena};
    ARRAY_EACH(const Leak, leak, &leaks)
        for (int i = 1; i < leak->path.count; i++) {
            put_point(&out, leak->path.at[i - 1], " - ");
            put_point(&out, leak->path.at[i], "\n");
        }
    return buffer_bytes(&out);
}

// How near the hole the path is while within a brush, or HUGE_VAL if it misses the brush.
static double distance_within(const CsgFile *csg, const CsgBrush *brush, Vec3 offset,
                              const Leak *leak) {
    double nearest = HUGE_VAL;
    for (int i = 1; i < leak->path.count; i++) {
        const Vec3 from = leak->path.at[i - 1], to = leak->path.at[i];
        double enters = 0, leaves = 1;
        for (int k = 0; k < brush->sides.count && enters < leaves; k++) {
            const Plane side = csg->planes.at[brush->sides.at[k]];
            const double a = plane_distance(side, vec3_sub(from, offset));
            const double b = plane_distance(side, vec3_sub(to, offset));
            if (a >= 0 && b >= 0)
                leaves = 0;
            else if (a > 0)
                enters = max_double(enters, a / (a - b));
            else if (b > 0)
                leaves = min_double(leaves, a / (a - b));
        }
        if (enters < leaves) {
            const Vec3 along = vec3_sub(to, from);
            const double share = vec3_dot(vec3_sub(leak->hole, from), along) /
                                 max_double(vec3_dot(along, along), ROUNDING);
            const Vec3 point = vec3_lerp(from, to, clamp_double(share, enters, leaves));
            nearest = min_double(nearest, vec3_distance(point, leak->hole));
        }
    }
    return nearest;
}

// The editor shows no hole where something that does not seal stands in it. Says what, or gives "".
static const char *describe_cover(Arena *arena, const CsgFile *csg, const Leak *leak, int hull) {
    const CsgBrush *cover = NULL;
    const Entity *owner = NULL;
    double nearest = COVER_REACH + box_reach(csg->hull_boxes[hull]);
    for (int model = 0; model < csg->models.count; model++) {
        const Entity *entity = &csg->entities.at[csg->models.at[model].entity];
        const CsgBrushes brushes = csg->models.at[model].hulls[DRAW_HULL].brushes;
        const Vec3 offset = model == WORLD ? vec3(0, 0, 0) : entity_origin(entity);
        for (int i = 0; i < brushes.count && !text_starts(entity_class(entity), "trigger_"); i++) {
            const double distance = distance_within(csg, &brushes.at[i], offset, leak);
            // Water lies in a hole as well as over it, so anything solid comes first.
            const double cost =
                distance + !contents_are_opaque(brushes.at[i].contents) * COVER_REACH / 2;
            if (cost < nearest) {
                nearest = cost;
                cover = &brushes.at[i];
                owner = model == WORLD ? NULL : entity;
            }
        }
    }
    if (!cover)
        return "";
    if (owner)
        return text_print(arena, ", which the %s %s covers but does not seal", entity_class(owner),
                          place_phrase(arena, owner->place));
    const char *kind = !contents_are_opaque(cover->contents) ? contents_name(cover->contents)
                       : hull                                ? "non-colliding"
                                                             : "detail";
    return text_print(arena, ", which the %s brush %s covers but does not seal", kind,
                      place_phrase(arena, cover->place));
}

static const char *describe(Arena *arena, const CsgFile *csg, const Leak *leak, int hull) {
    const Entity *entity = &csg->entities.at[leak->entity];
    const Vec3 origin = entity_origin(entity);
    const Vec3 hole = nearest_on_grid(leak->hole);
    Buffer text = {.arena = arena};
    buffer_print(&text, "leak");
    if (hull)
        buffer_print(&text, " in collision hull %d", hull);
    buffer_print(&text, ": %s at " VEC3_FORMAT, entity_class(entity), VEC3_PARTS(origin));
    if (leak->is_in_void)
        buffer_print(&text, " stands in the void; move it inside, or seal the map around it");
    else
        buffer_print(&text,
                     " reaches the void through a hole near " VEC3_FORMAT
                     "%s; close the hole with a world brush that is %s",
                     VEC3_PARTS(hole), describe_cover(arena, csg, leak, hull),
                     hull ? "solid to players" : "not detail");
    return buffer_text(&text);
}

static void report_leaks(Run *run, const CsgFile *csg, Leaks leaks, int hull,
                         const BspOptions *options) {
    Arena *arena = run->arena;
    const Severity severity =
        options->leak_policy == LEAKS_STOP ? SEVERITY_ERROR : SEVERITY_WARNING;
    Leaks drawn = leaks;
    drawn.count = options->all_leaks ? leaks.count : 1;
    const char *hint = text_print(arena, " (load %s in the editor to see the way)",
                                  path_name(run_output(run, ".pts")));
    int counts[2] = {0, 0}; // holes, and entities in the void
    for (int i = 0; i < leaks.count; i++)
        if (++counts[leaks.at[i].is_in_void] <= MAX_LEAKS_NAMED)
            log_problem(run->log, severity, csg->entities.at[leaks.at[i].entity].place, "%s%s",
                        describe(arena, csg, &leaks.at[i], hull), i < drawn.count ? hint : "");
    for (int k = 0; k < 2; k++)
        if (counts[k] > MAX_LEAKS_NAMED)
            log_problem(
                run->log, severity, csg->entities.at[0].place,
                "leak: there are %d %s in all; mend those above, or see them all with -allleaks",
                counts[k], k ? "entities in the void" : "holes");

    log_write_file(run->log, run_output(run, ".pts"),
                   points_text(arena, run->log, drawn, options->leak_spacing));
    log_write_file(run->log, run_output(run, ".lin"), lines_text(arena, drawn));
    if (!options->leak_picture)
        return;
    const char *source = csg->entities.at[0].place.file;
    const char *title = text_print(arena, "%s leaks", path_name(source ? source : run->name));
    png_save(run->log, run_output(run, ".leak.png"),
             leak_picture(arena, run->worker, title, csg, leaks, hull));
    log_info(run->log, "%s shows the %s", run_output(run, ".leak.png"),
             leaks.count == 1
                 ? "leak"
                 : text_print(arena, "%d leaks%s", leaks.count,
                              options->all_leaks ? "" : "; -allleaks gives the path of each"));
}

// Removes what the report of an earlier run wrote.
static void remove_leak_files(Run *run) {
    file_remove(run_output(run, ".pts"));
    file_remove(run_output(run, ".lin"));
    file_remove(run_output(run, ".leak.png"));
}

// A hole shows in every hull that it is large enough for, so one hull says all: the drawn one, or
// else the one with the most leaks. Returns -1 if none leaks.
static int leakiest_hull(const Game *game, const Hull *world) {
    int worst = -1;
    for (int hull = 0; hull < game->hull_count && worst != DRAW_HULL; hull++)
        if (world[hull].fill == FILL_LEAKED &&
            (worst < 0 || world[hull].leaks.count > world[worst].leaks.count))
            worst = hull;
    return worst;
}

bool report_fill(Run *run, const CsgFile *csg, const BspOptions *options, const Hull *world) {
    const Place place = csg->entities.at[0].place;
    const int leaking = leakiest_hull(run->game, world);
    const bool is_item = leaking == DRAW_HULL && options->leak_policy == LEAKS_EXPECTED;
    remove_leak_files(run);
    if (leaking >= 0 && !is_item) {
        report_leaks(run, csg, world[leaking].leaks, leaking, options);
        log_stop_on_error(run->log);
        return leaking != DRAW_HULL;
    }
    if (is_item)
        log_warning(run->log, place,
                    "the map is open to the void and has no player start, so it is built as an "
                    "item's model, with its outside; if it is a level, add a player start to see "
                    "its leaks");
    if (world[DRAW_HULL].fill == FILL_NO_OCCUPANTS)
        log_warning(run->log, place,
                    "no entities stand in open space, so inside cannot be told from outside and "
                    "nothing is filled; add a player start");
    for (int hull = 0; hull < run->game->hull_count && !is_item; hull++) {
        const Leaks cracks = world[hull].leaks;
        for (int i = 0; i < cracks.count; i++)
            log_notice(run->log, place,
                       "a crack near " VEC3_FORMAT
                       "%s would leak, but is under %g units wide and has been closed",
                       VEC3_PARTS(nearest_on_grid(cracks.at[i].hole)),
                       hull ? text_print(run->arena, " in collision hull %d", hull) : "",
                       2 * THICK_SKIN);
        if (hull && world[hull].fill == FILL_NO_OCCUPANTS)
            log_verbose(run->log, "no entity has room in hull %d, so it is not filled", hull);
    }
    return !options->no_fill && !is_item;
}
