#include "tests/csg/inspect.h"

#include <string.h>

MapMaker *cube_map(GameId game, const char *textures) {
    MapMaker *map = map_new(test_arena(), game);
    map_box(map, CUBE, textures);
    return map;
}

Built build_saved(const char *flags) {
    Built built = {.output = SUCCEEDS("csg m %s", flags)};
    Log *log = NEW(test_arena(), Log, 1);
    log->terminal = stdout;
    built.file =
        csg_file_read(test_arena(), pool_start(test_arena(), 1), log, "m.csg", slurp("m.csg"));
    built.textures = built.file.textures;
    return built;
}

Built build(MapMaker *map, const char *flags) {
    CHECK(map_save(map, "m"));
    return build_saved(flags);
}

const char *refusal(MapMaker *map, const char *flags) {
    CHECK(map_save(map, "m"));
    return FAILS("csg m %s", flags);
}

const char *replaced(const char *text, const char *old, const char *new) {
    CHECK_HOLDS(text, old);
    Buffer out = {.arena = test_arena()};
    for (const char *found; (found = strstr(text, old)) != NULL; text = found + strlen(old))
        buffer_print(&out, "%.*s%s", (int)(found - text), text, new);
    buffer_print(&out, "%s", text);
    return buffer_text(&out);
}

const CsgBrush *brush_at(const Built *built, int model, int hull, Vec3 point) {
    CHECK(model < built->file.models.count);
    const CsgBrushes *brushes = &built->file.models.at[model].hulls[hull].brushes;
    const CsgBrush *best = NULL;
    for (int i = 0; i < brushes->count; i++) {
        const CsgBrush *brush = &brushes->at[i];
        bool inside = true;
        for (int k = 0; k < brush->sides.count && inside; k++)
            inside = plane_distance(built->file.planes.at[brush->sides.at[k]], point) <= 0;
        CHECK(!inside || box_holds(box_padded(brush->bounds, 1e-4), point));
        if (inside && (!best || brush->rank > best->rank))
            best = brush;
    }
    return best;
}

int contents_at(const Built *built, int model, int hull, Vec3 point) {
    const CsgBrush *brush = brush_at(built, model, hull, point);
    return brush ? brush->contents : CONTENTS_EMPTY;
}

static bool face_holds(const Built *built, const CsgFace *face, Vec3 point, Vec3 normal) {
    const Plane plane = built->file.planes.at[face->plane];
    if (vec3_dot(plane.normal, normal) < 0.9999 || fabs(plane_distance(plane, point)) > 0.006)
        return false;
    const Winding winding = face->winding;
    for (int i = 0; i < winding.count; i++) {
        const Vec3 edge = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
        if (vec3_dot(vec3_cross(plane.normal, edge), vec3_sub(point, winding.points[i])) > 0)
            return false;
    }
    return true;
}

const CsgFace *faces_on(const Built *built, int model, int hull, Vec3 point, Vec3 normal,
                        int *count) {
    CHECK(model < built->file.models.count);
    const CsgFaces *faces = &built->file.models.at[model].hulls[hull].faces;
    const CsgFace *found = NULL;
    *count = 0;
    for (int i = 0; i < faces->count; i++)
        if (face_holds(built, &faces->at[i], point, vec3_unit(normal))) {
            found = &faces->at[i];
            ++*count;
        }
    return found;
}

const char *seen_at(const Built *built, int model, Vec3 point, Vec3 normal) {
    int count;
    const CsgFace *face = faces_on(built, model, 0, point, normal, &count);
    if (!face || count > 1)
        return face ? "(several)" : "(none)";
    if (face->texinfo >= 0)
        return built->textures.at[built->file.texinfos.at[face->texinfo].texture].name;
    return face->kind == FACE_NULL ? "(null)" : face->kind == FACE_HINT ? "(hint)" : "(steer)";
}

const BspTexinfo *texinfo_at(const Built *built, int model, Vec3 point, Vec3 normal) {
    int count;
    const CsgFace *face = faces_on(built, model, 0, point, normal, &count);
    if (!face || face->texinfo < 0)
        FAIL("no textured face at " VEC3_FORMAT, VEC3_PARTS(point));
    return &built->file.texinfos.at[face->texinfo];
}

double texel_at(const Built *built, int model, Vec3 point, Vec3 normal, int axis) {
    return texel_coordinate(texinfo_at(built, model, point, normal)->axes[axis],
                            vec3_narrow(point));
}

double solid_reach(const Built *built, int model, int hull, Vec3 from, Vec3 direction) {
    double inside = 0, outside = 512;
    for (int step = 0; step < 30; step++) {
        const double middle = (inside + outside) / 2;
        const Vec3 point = vec3_step(from, vec3_unit(direction), middle);
        *(contents_at(built, model, hull, point) == CONTENTS_SOLID ? &inside : &outside) = middle;
    }
    return inside;
}

const Entity *entity_named(const Built *built, const char *key, const char *value) {
    const Entity *entity = entities_find(&built->file.entities, key, value);
    if (!entity)
        FAIL("no entity has %s %s", key, value);
    return entity;
}

const Miptex *texture_named(const Built *built, const char *name) {
    for (int i = 0; i < built->textures.count; i++)
        if (text_equal(built->textures.at[i].name, name))
            return &built->textures.at[i];
    return NULL;
}
