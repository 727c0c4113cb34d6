// The .rmf of Worldcraft and Hammer: visgroups, and then a tree of objects with the world at its
// root. Each object has its class, visgroup and colour, then its children, and last its own data.
#include "csg/editors/editors.h"

enum { WORLDCRAFT_1_5 = 16, WORLDCRAFT_1_6 = 18, HAMMER = 22 }; // versions, in tenths
enum { NAME_SIZE = 128, POINT_SIZE = 12, LEAST_OBJECT = 12, LEAST_FACE = 100 };
enum { MAX_NESTING = 256 };

static const char *read_text(EditorFile *file) {
    return editor_text(file, editor_bytes(file, 1).data[0]);
}

// The export leaves out a key that the game's FGD declares if its value is 0, which is what the
// game takes it for anyway. With no FGD at hand, only the usual ones are known. A multi_manager's
// keys are its targets, and 0 is a delay.
static bool is_left_out(const Entity *keys, const char *key, const char *value) {
    static const char *const declared[] = {
        "body",
        "delay",
        "dmg",
        "explodemagnitude",
        "explosion",
        "gametitle",
        "health",
        "lip",
        "locked_sentence",
        "locked_sound",
        "material",
        "movesnd",
        "newunit",
        "renderamt",
        "renderfx",
        "rendermode",
        "skin",
        "sounds",
        "spawnflags",
        "spawnobject",
        "speed",
        "startdark",
        "stopsnd",
        "style",
        "unlocked_sentence",
        "unlocked_sound",
        "wait",
        "yaw_speed",
    };
    if (!text_equal(value, "0") || entity_is(keys, "multi_manager"))
        return false;
    for (int i = 0; i < COUNT_OF(declared); i++)
        if (text_equal(key, declared[i]))
            return true;
    return false;
}

static void read_pairs(EditorFile *file, Entity *keys) {
    for (int count = editor_count(file, 2); count > 0; count--) {
        const char *key = read_text(file), *value = read_text(file);
        editor_set_key(file, keys, is_left_out(keys, key, value) ? "" : key, value);
    }
}

// The flags have a field of their own, and so has the yaw from before there was an "angles" key.
static void read_keys(EditorFile *file, Entity *keys) {
    Arena *arena = file->arena;
    entity_set(arena, keys, "classname", read_text(file));
    const int angle = editor_int(file), flags = editor_int(file);
    const char *spawnflags = text_print(arena, "%d", flags);
    if (flags)
        editor_set_key(file, keys, "spawnflags", spawnflags);
    read_pairs(file, keys);
    if (flags)
        entity_set(arena, keys, "spawnflags", spawnflags); // over any stale pair
    if (angle && angle >= -2 && angle <= 360 && !entity_has(keys, "angle") &&
        !entity_has(keys, "angles"))
        editor_set_key(file, keys, "angle", text_print(arena, "%d", angle));
    editor_bytes(file, POINT_SIZE);
}

// A face has its corners, and then the three points that define its plane.
static MapSide read_face(EditorFile *file, Box *corners) {
    const bool is_oldest = file->version == WORLDCRAFT_1_5, has_axes = file->version == HAMMER;
    MapSide side = {.texture = editor_texture(file, is_oldest ? 40 : 260)};
    TextureAlignment alignment;
    Vec3 axes[2] = {0};
    for (int i = 0; i < 2 && has_axes; i++)
        editor_axis(file, &axes[i], &alignment.offset[i]);
    alignment.rotation = editor_number(file);
    for (int i = 0; i < 2 && !has_axes; i++)
        alignment.offset[i] = editor_number(file);
    for (int i = 0; i < 2; i++)
        alignment.scale[i] = editor_number(file);
    editor_bytes(file, is_oldest ? 4 : 16); // Quake 2's surface properties

    for (int count = editor_count(file, POINT_SIZE); count > 0; count--)
        *corners = box_with_point(*corners, editor_point(file));
    for (int i = 0; i < 3; i++)
        side.points[i] = editor_point(file);
    if (has_axes)
        side.projection = projection_valve(axes[0], axes[1], alignment);
    else if (fabs(alignment.rotation) < 1e9) // otherwise it stays zero, and is replaced later
        side.projection =
            projection_standard(side_direction(&side), alignment, file->map->last_axis_wins);
    return side;
}

static void read_solid(EditorFile *file, int entity) {
    const MapBrush brush = editor_new_brush(file, entity, editor_count(file, LEAST_FACE));
    Box corners = box_empty();
    for (int i = 0; i < brush.side_count; i++)
        brush.sides[i] = read_face(file, &corners);
    editor_add_brush(file, brush, corners);
}

// Brushes belong to the nearest entity above them, whatever groups lie between.
static void read_children(EditorFile *file, int owner, int depth) {
    map_check_limit(file->log, place_in(file->path, 0), depth, MAX_NESTING,
                    "groups within one another");
    editor_bytes(file, 4 + 3); // the parent's visgroup and colour
    for (int count = editor_count(file, LEAST_OBJECT); count > 0; count--) {
        const Reader start = file->in;
        const char *kind = read_text(file);
        if (text_equal(kind, "CMapSolid")) {
            read_children(file, owner, depth + 1);
            read_solid(file, owner);
        } else if (text_equal(kind, "CMapGroup")) {
            read_children(file, owner, depth + 1);
        } else if (text_equal(kind, "CMapEntity")) {
            const int entity = editor_add_entity(file, "");
            read_children(file, entity, depth + 1);
            read_keys(file, &file->entities.at[entity].keys);
            editor_bytes(file, 2); // whether it is a point
            editor_place_entity(file, entity, editor_point(file));
            editor_bytes(file, 4);
        } else {
            file->in = start;
            editor_damaged(file, "an object is no brush, entity or group");
        }
    }
}

static EditorPaths read_paths(EditorFile *file) {
    EditorPaths paths;
    ARRAY_NEW(file->arena, &paths, editor_count(file, 2 * NAME_SIZE));
    for (int i = 0; i < paths.count; i++) {
        EditorPath *path = &paths.at[i];
        path->name = editor_text(file, NAME_SIZE);
        path->classname = editor_text(file, NAME_SIZE);
        path->direction = editor_int(file);
        editor_start_nodes(file, path, NAME_SIZE);
        for (int k = 0; k < path->nodes.count; k++) {
            PathNode *node = &path->nodes.at[k];
            node->origin = editor_point(file);
            editor_int(file); // its number within the editor
            node->name = editor_text(file, NAME_SIZE);
            read_pairs(file, &node->keys);
        }
    }
    return paths;
}

static void read_version(EditorFile *file) {
    const double version = editor_number(file);
    editor_bytes(file, 3);
    file->version = fabs(version) < 100 ? (int)round(version * 10) : 0;
    if (file->version != WORLDCRAFT_1_5 && file->version != WORLDCRAFT_1_6 &&
        file->version != HAMMER)
        log_fatal(file->log, place_in(file->path, 0),
                  "this .rmf is of version %g, and only 1.6, 1.8 and 2.2 are known; save it in "
                  "Hammer 3, or export it as a .map",
                  version);
}

// A name, a colour, a number, and a byte for whether it is shown, padded to four.
static void read_visgroups(EditorFile *file) {
    enum { SHOWN_AT = NAME_SIZE + 8, VISGROUP_SIZE = SHOWN_AT + 4 };
    for (int count = editor_count(file, VISGROUP_SIZE); count > 0; count--)
        file->hides |= !editor_bytes(file, VISGROUP_SIZE).data[SHOWN_AT];
}

// The cameras may be absent. Nothing is built from them, but they show that the file was whole.
static void read_cameras(EditorFile *file) {
    if (file->in.offset == file->in.bytes.size)
        return;
    if (!text_equal(editor_text(file, 8), "DOCINFO"))
        editor_damaged(file, "what follows the world is not its cameras");
    editor_bytes(file, 8); // a version, and which camera is in use
    editor_count(file, 2 * POINT_SIZE);
}

void rmf_read(EditorFile *file) {
    read_version(file);
    read_visgroups(file);
    if (!text_equal(read_text(file), "CMapWorld"))
        editor_damaged(file, "the world is missing");
    read_children(file, editor_add_entity(file, ""), 0);

    Entity *world = &file->entities.at[0].keys;
    read_keys(file, world);
    entity_set(file->arena, world, "classname", "worldspawn");
    if (file->version == HAMMER) {
        if (!entity_has(world, "MaxRange")) // the export adds this default of Half-Life's FGD
            editor_set_key(file, world, "MaxRange", "4096");
        editor_set_key(file, world, "mapversion", "220");
    }
    editor_add_paths(file, read_paths(file));
    read_cameras(file);
}
