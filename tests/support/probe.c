#include "tests/support/probe.h"

#include "common/base/bitset.h"

#include <setjmp.h>

Compiled load_compiled(const char *path) {
    Log *log = NEW(test_arena(), Log, 1);
    log->terminal = stdout;
    Compiled compiled = {bsp_load(test_arena(), log, path), .output = ""};
    compiled.entities = entities_read(test_arena(), log, path, compiled.bsp.entities);
    return compiled;
}

Compiled compile(MapMaker *map, Flags flags) {
    CHECK(map_save(map, "m"));
    Buffer command = {.arena = test_arena()};
    buffer_print(&command, "csg m %s && bsp m %s", flags.csg ? flags.csg : "",
                 flags.bsp ? flags.bsp : "");
    if (flags.vis)
        buffer_print(&command, " && vis m %s", flags.vis);
    if (flags.rad)
        buffer_print(&command, " && rad m %s", flags.rad);
    const char *output = SUCCEEDS("%s", buffer_text(&command));
    Compiled compiled = load_compiled("m.bsp");
    compiled.output = output;
    return compiled;
}

MapMaker *standard_room(GameId game, const char *textures) {
    MapMaker *map = map_new(test_arena(), game);
    map_room(map, box_of(-112, -112, 0, 112, 112, 192), textures);
    map_point(map, "info_player_start", vec3(-72, -72, 48), "");
    return map;
}

static bool face_holds(const Bsp *bsp, const BspFace *face, Vec3 point, Vec3 normal) {
    const Plane plane = bsp_face_plane(bsp, face);
    if (vec3_dot(plane.normal, vec3_unit(normal)) < 0.99 ||
        fabs(plane_distance(plane, point)) > 0.1)
        return false;
    const Winding winding = bsp_face_winding(test_arena(), bsp, face);
    for (int i = 0; i < winding.count; i++) {
        const Vec3 edge = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
        const Vec3 outwards = vec3_unit(vec3_cross(plane.normal, edge));
        if (vec3_dot(outwards, vec3_sub(point, winding.points[i])) > 0.01)
            return false;
    }
    return true;
}

const BspFace *face_at(const Bsp *bsp, Vec3 point, Vec3 normal) {
    for (int i = 0; i < bsp->faces.count; i++)
        if (face_holds(bsp, &bsp->faces.at[i], point, normal))
            return &bsp->faces.at[i];
    return NULL;
}

Vec3 luxel_at(const Bsp *bsp, Vec3 point, Vec3 normal, int style) {
    const BspFace *face = face_at(bsp, point, normal);
    if (!face)
        FAIL("no face at " VEC3_FORMAT, VEC3_PARTS(point));
    int layer = 0;
    while (layer < MAX_FACE_STYLES && face->styles[layer] != style)
        layer++;
    if (layer == MAX_FACE_STYLES || face->light_offset < 0)
        return vec3(0, 0, 0);

    const LightmapExtent extent = bsp_face_extent(bsp, face);
    int index = layer;
    for (int axis = 1; axis >= 0; axis--) {
        const float texel =
            texel_coordinate(bsp->texinfos.at[face->texinfo].axes[axis], vec3_narrow(point));
        index = index * extent.size[axis] + (int)roundf(texel / LUXEL_SIZE) - extent.first[axis];
    }
    const int channels = bsp->format->light_channels;
    CHECK(bytes_hold(bsp->lighting, face->light_offset + index * channels, channels));
    const uint8_t *sample = bsp->lighting.data + face->light_offset + index * channels;
    return vec3(sample[0], sample[1 % channels], sample[2 % channels]);
}

bool pvs_holds(const Bsp *bsp, Vec3 from, Vec3 to) {
    const int viewer = bsp_leaf_at(bsp, 0, from), seen = bsp_leaf_at(bsp, 0, to);
    CHECK(viewer > 0 && seen > 0);
    uint64_t *row = NEW(test_arena(), uint64_t, bitset_words(bsp->models.at[0].visleafs));
    bsp_leaf_pvs(bsp, viewer, row);
    return bitset_has(row, seen - 1);
}

static void escape(void *context) {
    longjmp(*(jmp_buf *)context, 1);
}

static bool stops(Parser read, Arena *arena, Log *log, Bytes input) {
    jmp_buf *start = NEW(arena, jmp_buf, 1);
    log->on_fatal = escape;
    log->fatal_context = start;
    if (setjmp(*start))
        return true;
    read(arena, log, input);
    log_stop_on_error(log);
    return false;
}

bool is_refused(Parser read, Bytes input) {
    Arena arena = {0};
    Log log = {0};
    // In a block of its own, so that a sanitizer sees a read past the NUL that ends every file.
    const Bytes copy = {(const uint8_t *)text_copy_n(&arena, (const char *)input.data, input.size),
                        input.size};
    const bool refused = stops(read, &arena, &log, copy);
    log_free(&log);
    arena_free(&arena);
    return refused;
}
