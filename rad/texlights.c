// Faces that shine: as area lights, in trees that let distant ones count as one; or as emitters,
// points that each stand for a piece of the face. Also the .rad files that name their textures.
#include "common/base/scanner.h"
#include "rad/lights.h"

#include <string.h>

// A stated limit: a thousand times what a large map has at the default -texchop.
enum { MAX_AREA_LIGHTS = 1 << 20 };

// An area light is a point from this many radii away, and integrated exactly within half of it.
#define NEAR_RADII 4.0

// The far side of a liquid entity's face shines from this far behind it.
#define LIQUID_BACK 1.5f

// A larger cluster would be in the PVS of too much.
#define MAX_CLUSTER_RADIUS 256.0f

// Fainter light from an emitter is dropped. It takes a little from every bounce, as in ericw-tools.
#define EMITTER_GATE 0.01f

// A wall that would make more than a few thousand pieces takes a coarser grid.
enum { MOST_PIECES_A_SIDE = 64 };

// The share of a piece that is in the open, judged at its centre and towards each edge.
static double exposure(const Scene *scene, int face, Winding winding, Vec3 centre) {
    int open = face_is_open_at(scene, face, centre);
    for (int from = winding.count - 1, to = 0; to < winding.count; from = to++) {
        const Vec3 sum = vec3_add(vec3_add(winding.points[from], winding.points[to]), centre);
        open += face_is_open_at(scene, face, vec3_scale(sum, 1.0 / 3));
    }
    return (double)open / (winding.count + 1);
}

bool area_light_of(const Scene *scene, int face, Winding winding, Vec3f radiance, Light *piece) {
    const double area = winding.count ? winding_area(winding) : 0;
    if (area < 1e-3)
        return false;
    const Vec3 normal = scene->faces.at[face].plane.normal;
    Vec3 target = winding_centroid(winding);
    const double open = exposure(scene, face, winding, target);
    if (open == 0 || !face_lift(scene, face, &target))
        return false;
    const Vec3 origin = vec3_step(target, normal, -scene->rules->samples.lift);
    double radius = 0;
    for (int i = 0; i < winding.count; i++)
        radius = max_double(radius, vec3_distance(winding.points[i], origin));
    *piece = light_of_kind(LIGHT_AREA);
    piece->colour = vec3f_scale(radiance, (float)(area * open / PI));
    piece->origin = vec3_narrow(origin);
    piece->target = vec3_narrow(target);
    piece->axis = vec3_narrow(normal);
    piece->leaf = bsp_leaf_at(&scene->bsp, 0, target);
    piece->radius = (float)radius;
    piece->area = (float)area;
    piece->near = (float)(NEAR_RADII * radius);
    piece->face = face;
    piece->winding = winding;
    return true;
}

static Light back_of(const Scene *scene, Light piece) {
    piece.axis = vec3f_neg(piece.axis);
    piece.target = vec3f_step(piece.origin, piece.axis, LIQUID_BACK);
    piece.leaf = bsp_leaf_at(&scene->bsp, 0, vec3_widen(piece.target));
    return piece;
}

// Area lights that compare equal differ only in place and colour.
static int compare_kinds(const void *first, const void *second, const void *context) {
    const Light *a = first, *b = second;
    const LitFace *faces = context;
    const double keys[][2] = {
        {a->axis.x, b->axis.x},         {a->axis.y, b->axis.y},
        {a->axis.z, b->axis.z},         {faces[a->face].plane.dist, faces[b->face].plane.dist},
        {a->style, b->style},           {a->cone_inner, b->cone_inner},
        {a->cone_outer, b->cone_outer}, {a->gap, b->gap},
    };
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return 0;
}

// Reorders pieces about the middle of their longest spread, and returns how many come first.
static int partition(Light *pieces, int count) {
    Box box = box_empty();
    for (int i = 0; i < count; i++)
        box = box_with_point(box, vec3_widen(pieces[i].origin));
    const int axis = vec3_major_axis(box_size(box));
    const double middle = box_centre(box).v[axis];
    int low = 0;
    for (int i = 0; i < count; i++)
        if (pieces[i].origin.v[axis] < middle) {
            const Light swapped = pieces[low];
            pieces[low++] = pieces[i];
            pieces[i] = swapped;
        }
    return low && low < count ? low : count / 2;
}

// Two parts are one light only if their common centre sees both: else a wall runs between them.
static bool join(const Scene *scene, const Light parts[2], Light *cluster) {
    const float first = mean_of(parts[0].colour), second = mean_of(parts[1].colour);
    const float share = clamp_float(second / (first + second), 0, 1);
    *cluster = parts[0];
    cluster->kind = LIGHT_CLUSTER;
    cluster->colour = vec3f_add(parts[0].colour, parts[1].colour);
    cluster->origin = vec3f_lerp(parts[0].origin, parts[1].origin, share);
    cluster->target = vec3f_lerp(parts[0].target, parts[1].target, share);
    cluster->area = parts[0].area + parts[1].area;
    cluster->near = cluster->radius = 0;
    for (int i = 0; i < 2; i++) {
        cluster->radius = max_float(
            cluster->radius, vec3f_distance(cluster->origin, parts[i].origin) + parts[i].radius);
        if (cluster->radius > MAX_CLUSTER_RADIUS ||
            !trace_clear(scene->tracer, SHADOW_RAYS, parts[i].target, cluster->target, NULL))
            return false;
    }
    return true;
}

// Gives the pieces as one light if they can be. Otherwise it has added them to the set.
static bool make_cluster(const Scene *scene, LightSet *set, Light *pieces, int count,
                         Light *whole) {
    Arena *arena = scene->run->arena;
    if (count == 1) {
        *whole = pieces[0];
        return true;
    }
    const int low = partition(pieces, count);
    Light parts[2];
    const bool first = make_cluster(scene, set, pieces, low, &parts[0]);
    const bool second = make_cluster(scene, set, pieces + low, count - low, &parts[1]);
    if (first && second && join(scene, parts, whole)) {
        whole->first = ARRAY_PUSH(arena, &set->lights, parts[0]);
        whole->count = 2;
        ARRAY_PUSH(arena, &set->lights, parts[1]);
        return true;
    }
    if (first)
        light_set_add(arena, set, parts[0]);
    if (second)
        light_set_add(arena, set, parts[1]);
    return false;
}

void light_set_add_areas(const Scene *scene, LightSet *set, LightArray pieces) {
    const LitFace *faces = scene->faces.at;
    Arena scratch = {0};
    sort_stable(&scratch, pieces.at, pieces.count, sizeof(Light), compare_kinds, faces);
    arena_free(&scratch);
    for (int start = 0, end = 0; start < pieces.count; start = end) {
        while (end < pieces.count && !compare_kinds(&pieces.at[start], &pieces.at[end], faces))
            end++;
        Light whole;
        if (make_cluster(scene, set, pieces.at + start, end - start, &whole))
            light_set_add(scene->run->arena, set, whole);
    }
}

static void cut_texlight(Scene *scene, int index, LightArray *pieces) {
    Arena *arena = scene->run->arena;
    const LitFace *face = &scene->faces.at[index];
    const Material *material = material_of(scene, index);
    const Texlight *texlight = material->texlight;
    // A cone is judged at a piece's centre, so it needs smaller ones.
    const ChopGrid grid = grid_over(face, texlight->chop / (texlight->cone_inner > 0 ? 4 : 1));
    if (grid.is_coarsened)
        scene_notice_once(scene, "a texlight is too long for pieces of the size asked for, and "
                                 "gets larger ones; raise -texchop or its _chop");
    const GridPieces cells = grid_cut(arena, &grid, face->winding);
    for (int i = 0; i < cells.count; i++) {
        Light piece;
        if (!area_light_of(scene, index, cells.at[i].winding, texlight->radiance, &piece))
            continue;
        piece.style = material->glow.style;
        piece.cone_inner = texlight->cone_inner;
        piece.cone_outer = texlight->cone_outer;
        piece.gap = texlight->gap;
        ARRAY_PUSH(arena, pieces, piece);
        if (texlight->shines_back)
            ARRAY_PUSH(arena, pieces, back_of(scene, piece));
    }
}

void texlights_add(Scene *scene, Lights *lights) {
    LightArray by_sample = {0}, by_patch = {0};
    for (int i = 0; i < scene->faces.count; i++) {
        const Texlight *texlight = material_of(scene, i)->texlight;
        if (texlight)
            cut_texlight(scene, i, texlight->by_patch ? &by_patch : &by_sample);
        if (by_sample.count + by_patch.count > MAX_AREA_LIGHTS)
            log_fatal(scene->run->log, place_in(scene->path, 0),
                      "the texlights make more than %d pieces; raise -texchop", MAX_AREA_LIGHTS);
    }
    light_set_add_areas(scene, &lights->by_sample, by_sample);
    light_set_add_areas(scene, &lights->by_patch, by_patch);
    lights->area_count = by_sample.count + by_patch.count;
}

// Adds a piece's share of the whole face's emitter.
static void add_share(Arena *arena, const Scene *scene, LightSet *set, Light emitter,
                      const Surface *surface, FacePiece piece) {
    emitter.face = surface->face;
    emitter.axis = vec3_narrow(scene->faces.at[surface->face].plane.normal);
    emitter.origin = emitter_origin(scene, surface->face, piece.centre);
    emitter.leaf = vec3_equal(piece.centre, surface->centre)
                       ? surface->leaf
                       : emitter_leaf(scene, surface->face, piece.centre);
    emitter.colour = vec3f_scale(emitter.colour, (float)(piece.area / surface->area));
    emitter.dirt = (DirtRule){true};
    if (scene->options.emit_quality != EMIT_FROM_GRID)
        emitter.gate = EMITTER_GATE / max_float(vec3f_greatest(emitter.colour), 1e-9f);
    light_set_add(arena, set, emitter);
}

static void add_grid(Arena *arena, Scene *scene, LightSet *set, Light emitter,
                     const Surface *surface, double chop) {
    const double finest =
        vec3_greatest(box_size(winding_bounds(surface->winding))) / MOST_PIECES_A_SIDE;
    if (finest > chop)
        scene_notice_once(scene,
                          "a face is too long for the grid of -emissivequality high, and gets a "
                          "coarser one; raise -surflightsubdivision or -bouncelightsubdivision");
    Arena scratch = {0};
    FacePieces pieces = {0};
    cut_on_world_grid(&scratch, surface->winding, max_double(chop, finest), 1, &pieces);
    for (int i = 0; i < pieces.count; i++)
        add_share(arena, scene, set, emitter, surface, pieces.at[i]);
    arena_free(&scratch);
}

void emitters_add(Arena *arena, Scene *scene, LightSet *set, Light emitter, const Surface *surface,
                  EmitQuality quality, double chop) {
    if (quality == EMIT_FROM_GRID && set->roots.count < MAX_LIGHTS) {
        add_grid(arena, scene, set, emitter, surface, chop);
        return;
    }
    if (quality == EMIT_FROM_GRID)
        scene_notice_once(
            scene, "-emissivequality high makes too many points, so the last faces shine from "
                   "their centres; raise -surflightsubdivision or -bouncelightsubdivision");
    const int corners = quality == EMIT_FROM_CORNERS ? surface->winding.count : 0;
    const double area = surface->area / (corners + 1);
    add_share(arena, scene, set, emitter, surface, (FacePiece){surface->centre, area});
    for (int i = 0; i < corners; i++) {
        // A unit inwards, to be clear of the walls that meet there.
        const Vec3 corner = surface->winding.points[i];
        const Vec3 point = vec3_step(corner, vec3_unit(vec3_sub(surface->centre, corner)), 1);
        add_share(arena, scene, set, emitter, surface, (FacePiece){point, area});
    }
}

// The name and the value may each be in quotes, as info_texlights has them.
static RadLine read_line(Arena *arena, Scanner *in) {
    const char *start = in->at;
    scanner_skip_line(in);
    char *text = text_copy_n(arena, start, (size_t)(in->at - start)), *comment = strstr(text, "//");
    if (comment) // it may touch a word
        *comment = '\0';

    Scanner line = scanner_of(bytes_of_text(text), 0);
    const char *texture = scanner_word(arena, &line, "\240");
    Buffer value = {.arena = arena};
    while (scanner_skip_blanks(&line))
        if (!scanner_take(&line, '"'))
            buffer_print(&value, value.size ? " %s" : "%s", scanner_word(arena, &line, "\"\240"));
    return (RadLine){scanner_place(in), texture, buffer_text(&value)};
}

RadLines rad_file_lines(Arena *arena, Log *log, const char *path) {
    RadLines lines = {0};
    Scanner in = scanner_open(arena, log, path, SCAN_SLASH_COMMENTS);
    while (scanner_skip_space(&in))
        ARRAY_PUSH(arena, &lines, read_line(arena, &in));
    return lines;
}

RadLines rad_file_read(Scene *scene, const char *path) {
    Run *run = scene->run;
    log_verbose(run->log, "texlights from %s", path);
    scene->has_rad_file = true;
    return rad_file_lines(run->arena, run->log, path);
}
