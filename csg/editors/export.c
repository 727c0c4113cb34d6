// What reading an .rmf and a .jmf have in common: their numbers and names, and the steps by which
// an editor's export turns objects and paths into entities.
#include "common/sys/file.h"
#include "csg/editors/editors.h"

#include <stdlib.h>
#include <string.h>

// Far outside any world, and far from overflow.
#define FARTHEST_POINT 1e7

bool is_editor_file(const char *path) {
    return text_ends_alike(path, ".rmf") || text_ends_alike(path, ".jmf");
}

_Noreturn void editor_damaged(const EditorFile *file, const char *fault) {
    log_fatal(file->log, place_in(file->path, 0),
              "the file is damaged at byte %d: %s; save it again, or use the editor's backup",
              (int)file->in.offset, fault);
}

static size_t bytes_left(const EditorFile *file) {
    return file->in.bytes.size - file->in.offset;
}

Bytes editor_bytes(EditorFile *file, size_t size) {
    if (size > bytes_left(file))
        editor_damaged(file, "it is cut short");
    return read_bytes(&file->in, size);
}

int editor_int(EditorFile *file) {
    return read_i32(&(Reader){editor_bytes(file, 4)});
}

static float editor_float(EditorFile *file) {
    return read_f32(&(Reader){editor_bytes(file, 4)});
}

int editor_count(EditorFile *file, size_t item_size) {
    const int count = editor_int(file);
    if (count < 0 || (size_t)count > bytes_left(file) / item_size)
        editor_damaged(file, "it is cut short, or a count is wrong");
    return count;
}

static Bytes field_text(EditorFile *file, size_t size) {
    const Bytes field = editor_bytes(file, size);
    const uint8_t *end = size ? memchr(field.data, 0, size) : NULL;
    return end ? bytes_slice(field, 0, (size_t)(end - field.data)) : field;
}

const char *editor_text(EditorFile *file, size_t size) {
    const Bytes text = field_text(file, size);
    return text.size ? text_copy_n(file->arena, (const char *)text.data, text.size) : "";
}

int editor_texture(EditorFile *file, size_t size) {
    const Bytes name = field_text(file, size);
    return map_texture_index(file->arena, file->map,
                             name.size ? name : bytes_of_text("__TB_empty"));
}

Vec3 editor_point(EditorFile *file) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++) {
        point.v[axis] = editor_float(file);
        if (!(fabs(point.v[axis]) <= FARTHEST_POINT))
            editor_damaged(file, "a coordinate is absurd");
    }
    return point;
}

double editor_number(EditorFile *file) {
    const double stored = editor_float(file);
    if (stored == 0 || !(fabs(stored) < 1e5))
        return stored;
    double scale = 1;
    while (fabs(stored) * scale < 1e5)
        scale *= 10;
    return nearbyint(stored * scale) / scale;
}

static double snapped(double value, double noise) {
    return fabs(value - round(value)) < noise ? round(value) : value;
}

// Turning a brush in floats leaves 4e-8 where 0 is meant, and J.A.C.K.'s export clears that away.
// Neither step moves a texture by a hundredth of a texel.
void editor_axis(EditorFile *file, Vec3 *axis, double *offset) {
    for (int i = 0; i < 3; i++)
        axis->v[i] = snapped(editor_number(file), 1e-6);
    *offset = snapped(editor_number(file), 1e-3);
}

int editor_add_entity(EditorFile *file, const char *classname) {
    map_check_limit(file->log, place_in(file->path, 0), ++file->map->entity_count, MAX_MAP_ENTITIES,
                    "entities in the map");
    MapEntity entity = {.keys.place = {file->path, 0, file->entities.count, -1}};
    entity_set(file->arena, &entity.keys, "classname", classname);
    return ARRAY_PUSH(file->arena, &file->entities, entity);
}

MapBrush editor_new_brush(EditorFile *file, int entity, int side_count) {
    Map *map = file->map;
    const Place place = {file->path, 0, entity, file->entities.at[entity].brushes.count};
    map_check_limit(file->log, place, ++map->brush_count, MAX_MAP_BRUSHES, "brushes in the map");
    map_check_limit(file->log, place, side_count, MAX_BRUSH_SIDES, "faces on this brush");
    map->side_count += side_count;
    map_check_limit(file->log, place, map->side_count, MAX_MAP_SIDES, "faces in the map");
    return (MapBrush){NEW(file->arena, MapSide, side_count), side_count, place};
}

void place_at_centre(Place *place, Box box) {
    place->has_point = !box_is_empty(box);
    if (place->has_point)
        place->point = vec3_narrow(box_centre(box));
}

void editor_add_brush(EditorFile *file, MapBrush brush, Box corners) {
    MapEntity *entity = &file->entities.at[brush.place.entity];
    place_at_centre(&brush.place, corners);
    entity->has_model = true;
    if (brush.side_count)
        ARRAY_PUSH(file->arena, &entity->brushes, brush);
    else
        log_warning(file->log, brush.place, "the brush has no faces and is left out; delete it");
}

void editor_set_key(EditorFile *file, Entity *keys, const char *key, const char *value) {
    map_check_limit(file->log, keys->place, ++file->map->key_count, MAX_MAP_KEYS,
                    "keys in the map");
    if (!*key || text_equal(key, "classname"))
        return;
    entity_remove(keys, key);
    ARRAY_PUSH(file->arena, &keys->pairs, (KeyValue){key, value});
    map_check_limit(file->log, keys->place, keys->pairs.count, MAX_ENTITY_KEYS,
                    "keys in this entity");
}

// As J.A.C.K. spells it, with six digits, and three in an exponent. Far from the origin it gets
// more, so that it always holds the thousandths.
static const char *coordinate_text(Arena *arena, double value) {
    const double size = fabs(value);
    const int digits = 6 + (size >= 1e3) + (size >= 1e4) + (size >= 1e5) + (size >= 1e6);
    const char *text = text_print(arena, "%.*g", digits, value + 0.0), *e = strchr(text, 'e');
    if (!e)
        return text;
    return text_print(arena, "%.*se%+04d", (int)(e - text), text, (int)strtol(e + 1, NULL, 10));
}

void editor_place_entity(EditorFile *file, int index, Vec3 origin) {
    Arena *arena = file->arena;
    MapEntity *entity = &file->entities.at[index];
    if (text_alike(entity_class(&entity->keys), "worldspawn"))
        return;
    Box box = entity->has_model ? box_empty() : (Box){origin, origin};
    for (int i = 0; i < entity->brushes.count; i++)
        if (entity->brushes.at[i].place.has_point)
            box = box_with_point(box, vec3_widen(entity->brushes.at[i].place.point));
    place_at_centre(&entity->keys.place, box);
    if (!entity->has_model)
        editor_set_key(file, &entity->keys, "origin",
                       text_print(arena, "%s %s %s", coordinate_text(arena, origin.x),
                                  coordinate_text(arena, origin.y),
                                  coordinate_text(arena, origin.z)));
}

void editor_start_nodes(EditorFile *file, EditorPath *path, size_t least_size) {
    const int count = editor_count(file, least_size);
    map_check_limit(file->log, place_in(file->path, 0), count, MAX_MAP_ENTITIES,
                    "stops on one path");
    ARRAY_NEW(file->arena, &path->nodes, count);
    for (int i = 0; i < count; i++)
        path->nodes.at[i].keys.place = place_in(file->path, 0);
}

enum { PATH_ONE_WAY, PATH_CIRCULAR, PATH_PING_PONG };

// The way back of a ping-pong path passes the inner nodes again. Those stops are always numbered,
// since two of one name would leave a train in doubt.
static const char *stop_name(Arena *arena, const EditorPath *path, int stop) {
    if (stop < path->nodes.count && *path->nodes.at[stop].name)
        return path->nodes.at[stop].name;
    return stop ? text_print(arena, "%s%02d", path->name, stop) : path->name;
}

static void add_path(EditorFile *file, const EditorPath *path) {
    const int count = path->nodes.count;
    const bool turns = path->direction == PATH_PING_PONG && count > 1;
    const bool loops = turns || path->direction == PATH_CIRCULAR;
    const int stops = turns ? 2 * count - 2 : count;
    for (int stop = 0; stop < stops; stop++) {
        const PathNode *node = &path->nodes.at[stop < count ? stop : stops - stop];
        const int entity = editor_add_entity(file, path->classname);
        Entity *keys = &file->entities.at[entity].keys;
        for (int i = 0; i < node->keys.pairs.count; i++)
            editor_set_key(file, keys, node->keys.pairs.at[i].key, node->keys.pairs.at[i].value);
        editor_set_key(file, keys, "targetname", stop_name(file->arena, path, stop));
        if (loops || stop + 1 < stops)
            editor_set_key(file, keys, "target", stop_name(file->arena, path, (stop + 1) % stops));
        editor_place_entity(file, entity, node->origin);
    }
}

void editor_add_paths(EditorFile *file, EditorPaths paths) {
    for (int i = 0; i < paths.count; i++)
        add_path(file, &paths.at[i]);
}

MapEntities editor_file_read(Arena *arena, Log *log, Map *map, const char *path) {
    const Place place = place_in(path, 0);
    map_check_limit(log, place, ++map->file_count, MAX_MAP_FILES, "files in the map");
    const Bytes bytes = log_read_file(log, arena, path);
    map->size += bytes.size;
    map_check_limit(log, place, (int)(map->size >> 20), MAX_FILE_MEGABYTES, "megabytes in the map");

    EditorFile file = {arena, log, map, path, {bytes}};
    if (bytes_start_with(bytes, "JHMF"))
        jmf_read(&file);
    else if (bytes.size >= 7 && bytes_start_with(bytes_slice(bytes, 4, 3), "RMF"))
        rmf_read(&file);
    else
        log_fatal(log, place,
                  "this is neither Hammer's .rmf nor J.A.C.K.'s .jmf; save it again, or if it is "
                  "text give it the extension .map");
    if (file.hides)
        log_notice(log, place,
                   "objects that are hidden in the editor are built, as in its export; to leave "
                   "them out, export only the visible ones");
    return file.entities;
}
