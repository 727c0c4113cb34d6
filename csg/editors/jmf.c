// The .jmf of J.A.C.K.: the editor's own state, the paths, and then entities with their brushes
// until the file ends. Groups only refer to objects, so they change nothing that is built.
#include "csg/editors/editors.h"

enum { FIRST_VERSION = 121, WITH_BACKGROUNDS = 122 };
enum { FLAG_HIDDEN = 8 };
enum { COLOUR_SIZE = 4, POINT_SIZE = 12, CORNER_SIZE = 24, TEXTURE_NAME_SIZE = 64 };
enum { LEAST_NODE = 44, LEAST_BRUSH = 28, LEAST_FACE = 156 };

// Corners that miss a plane by less than this have only been rounded to floats.
#define FLATNESS 0.01

static const char *read_text(EditorFile *file) {
    const int size = editor_int(file);
    if (size < -1) // which stands for no text at all
        editor_damaged(file, "a text has a negative length");
    return editor_text(file, (size_t)max_int(size, 0));
}

static void skip_list(EditorFile *file, size_t item_size) {
    editor_bytes(file, (size_t)editor_count(file, item_size) * item_size);
}

static void read_pairs(EditorFile *file, Entity *keys) {
    for (int count = editor_count(file, 8); count > 0; count--) {
        const char *key = read_text(file);
        editor_set_key(file, keys, key, read_text(file));
    }
}

static void read_flags(EditorFile *file) {
    file->hides |= (editor_int(file) & FLAG_HIDDEN) != 0;
    editor_bytes(file, 8 + COLOUR_SIZE); // after its group and its outermost group
}

// The index of the corner that is farthest from a point or, if `along` is not zero, from a line.
static int farthest_corner(const Vec3 *corners, int count, Vec3 from, Vec3 along) {
    const bool is_line = vec3_dot(along, along) > 0;
    int best = 0;
    double most = 0;
    for (int i = 0; i < count; i++) {
        const Vec3 offset = vec3_sub(corners[i], from);
        const Vec3 away = is_line ? vec3_cross(offset, along) : offset;
        if (vec3_dot(away, away) > most) {
            most = vec3_dot(away, away);
            best = i;
        }
    }
    return best;
}

// Corners run anticlockwise. The export takes the first three, and if the face is bent so must we.
// If it is flat, three that lie far apart give the same plane with less of the floats' error.
static void choose_points(const Vec3 *corners, int count, MapSide *side) {
    const int a = farthest_corner(corners, count, corners[0], vec3(0, 0, 0));
    const int b = farthest_corner(corners, count, corners[a], vec3(0, 0, 0));
    const int c = farthest_corner(corners, count, corners[a], vec3_sub(corners[b], corners[a]));
    const int first = min_int(a, min_int(b, c)), last = max_int(a, max_int(b, c));
    side->points[0] = corners[a + b + c - first - last];
    side->points[1] = corners[first];
    side->points[2] = corners[last];

    const Vec3 normal = side_direction(side);
    bool is_bent = false;
    for (int i = 0; i < count; i++)
        is_bent |= fabs(vec3_dot(normal, vec3_sub(corners[i], corners[first]))) >
                   FLATNESS * vec3_length(normal);
    if (is_bent) {
        side->points[0] = corners[1];
        side->points[1] = corners[0];
        side->points[2] = corners[2];
    }
}

static MapSide read_face(EditorFile *file, Box *bounds) {
    editor_int(file); // how the editor draws it
    const int count = editor_count(file, CORNER_SIZE);
    TextureAlignment alignment;
    Vec3 axes[2];
    for (int i = 0; i < 2; i++)
        editor_axis(file, &axes[i], &alignment.offset[i]);
    for (int i = 0; i < 2; i++)
        alignment.scale[i] = editor_number(file);
    alignment.rotation = editor_number(file);
    editor_bytes(file, 20); // how it was aligned, and Quake 2's surface properties
    MapSide side = {.projection = projection_valve(axes[0], axes[1], alignment),
                    .texture = editor_texture(file, TEXTURE_NAME_SIZE)};
    editor_bytes(file, 20); // its plane in floats, which is coarser than its corners

    const ArenaMark mark = arena_mark(file->arena);
    Vec3 *corners = NEW_RAW(file->arena, Vec3, count);
    for (int i = 0; i < count; i++) {
        corners[i] = editor_point(file);
        *bounds = box_with_point(*bounds, corners[i]);
        editor_bytes(file, CORNER_SIZE - POINT_SIZE);
    }
    if (count >= 3) // otherwise its points coincide, which is reported later
        choose_points(corners, count, &side);
    arena_release(file->arena, mark);
    return side;
}

static void read_brush(EditorFile *file, int entity) {
    enum { PATCH_SIZE = 140 + 32 * 32 * 36 }; // a header, and the largest grid of control points
    const int patches = editor_count(file, PATCH_SIZE);
    read_flags(file);
    skip_list(file, 4); // its visgroups
    MapBrush brush = editor_new_brush(file, entity, editor_count(file, LEAST_FACE));
    Box corners = box_empty();
    for (int i = 0; i < brush.side_count; i++)
        brush.sides[i] = read_face(file, &corners);
    editor_bytes(file, (size_t)patches * PATCH_SIZE);
    if (!patches) {
        editor_add_brush(file, brush, corners);
        return;
    }
    place_at_centre(&brush.place, corners);
    log_warning(file->log, brush.place,
                "a curved patch cannot be compiled and is left out; rebuild it from brushes");
}

static void read_entity(EditorFile *file) {
    enum { SPECIAL_KEYS = 13, PREVIEW_SIZE = 76 };
    const int entity = editor_add_entity(file, read_text(file));
    const Vec3 origin = editor_point(file);
    read_flags(file);
    for (int i = 0; i < SPECIAL_KEYS; i++) // the names of those that change how it is shown
        read_text(file);
    const int flags = editor_int(file);
    editor_bytes(file, PREVIEW_SIZE); // copies of its angles, render mode, skin and the like

    Entity *keys = &file->entities.at[entity].keys;
    read_pairs(file, keys);
    if (flags && !entity_has(keys, "spawnflags"))
        editor_set_key(file, keys, "spawnflags", text_print(file->arena, "%d", flags));
    if (entity_is(keys, "worldspawn"))
        editor_set_key(file, keys, "mapversion", "220");
    skip_list(file, 4); // its visgroups
    for (int count = editor_count(file, LEAST_BRUSH); count > 0; count--)
        read_brush(file, entity);
    editor_place_entity(file, entity, origin);
}

static void read_node(EditorFile *file, PathNode *node) {
    node->name = read_text(file);
    const char *fired = read_text(file);
    node->origin = editor_point(file);
    Vec3 angles;
    for (int i = 0; i < 3; i++)
        angles.v[i] = editor_number(file);
    editor_bytes(file, 4 + COLOUR_SIZE); // after whether it is selected
    if (*fired)
        editor_set_key(file, &node->keys, "message", fired);
    if (vec3_length(angles) > 0)
        editor_set_key(file, &node->keys, "angles",
                       text_print(file->arena, "%g %g %g", VEC3_PARTS(angles)));
    read_pairs(file, &node->keys);
}

static EditorPaths read_paths(EditorFile *file) {
    EditorPaths paths;
    ARRAY_NEW(file->arena, &paths, editor_count(file, 24));
    for (int i = 0; i < paths.count; i++) {
        EditorPath *path = &paths.at[i];
        path->classname = read_text(file);
        path->name = read_text(file);
        path->direction = editor_int(file);
        editor_bytes(file, 4 + COLOUR_SIZE);
        editor_start_nodes(file, path, LEAST_NODE);
        for (int k = 0; k < path->nodes.count; k++)
            read_node(file, &path->nodes.at[k]);
    }
    return paths;
}

static void read_editor_state(EditorFile *file) {
    enum { VIEWS = 3, BACKGROUND_SIZE = 32, GROUP_SIZE = 20, CAMERA_SIZE = 32 };
    for (int count = editor_count(file, 4); count > 0; count--)
        read_text(file); // where it was exported
    for (int i = 0; i < VIEWS && file->version >= WITH_BACKGROUNDS; i++) {
        read_text(file);
        editor_bytes(file, BACKGROUND_SIZE);
    }
    skip_list(file, GROUP_SIZE);
    for (int count = editor_count(file, 13); count > 0; count--) {
        read_text(file); // a visgroup's name, and after its number and colour whether it is shown
        editor_bytes(file, 4 + COLOUR_SIZE);
        file->hides |= !editor_bytes(file, 1).data[0];
    }
    editor_bytes(file, 2 * POINT_SIZE); // the cordon
    skip_list(file, CAMERA_SIZE);
}

void jmf_read(EditorFile *file) {
    editor_bytes(file, 4);
    file->version = editor_int(file);
    if (file->version < FIRST_VERSION || file->version > WITH_BACKGROUNDS)
        log_fatal(file->log, place_in(file->path, 0),
                  "this .jmf is of version %d, and only 121 and 122 are known; export it as a .map",
                  file->version);
    read_editor_state(file);
    const EditorPaths paths = read_paths(file);
    do
        read_entity(file);
    while (file->in.offset < file->in.bytes.size);
    editor_add_paths(file, paths);
}
