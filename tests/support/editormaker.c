#include "tests/support/editormaker.h"

#include <string.h>

typedef struct {
    Buffer out;
    int version;
} Saver;

static bool is_jmf(const Saver *saver) {
    return saver->version >= JMF_121;
}

static void put_int(Saver *saver, int value) {
    buffer_i32(&saver->out, value);
}

static void put_zeros(Saver *saver, size_t size) {
    buffer_extend(&saver->out, size);
}

static void put_number(Saver *saver, double value) {
    buffer_f32(&saver->out, (float)value);
}

static void put_point(Saver *saver, Vec3 point) {
    for (int i = 0; i < 3; i++)
        put_number(saver, point.v[i]);
}

// The editors leave whatever was in memory after the NUL.
static void put_field(Saver *saver, const char *text, size_t size) {
    uint8_t *field = buffer_extend(&saver->out, size);
    memset(field, '?', size);
    memcpy(field, text, strlen(text) + 1);
}

static void put_text(Saver *saver, const char *text) {
    if (is_jmf(saver)) {
        buffer_string(&saver->out, text);
        return;
    }
    buffer_u8(&saver->out, (uint8_t)(strlen(text) + 1));
    put_field(saver, text, strlen(text) + 1);
}

static void put_pairs(Saver *saver, const char *keys) {
    Arena *arena = saver->out.arena;
    const Strings pairs = text_split(arena, keys ? keys : "", "|");
    put_int(saver, pairs.count);
    for (int i = 0; i < pairs.count; i++) {
        const size_t length = strcspn(pairs.at[i], "=");
        put_text(saver, text_copy_n(arena, pairs.at[i], length));
        put_text(saver, pairs.at[i] + length + 1);
    }
}

// Anticlockwise from outside. The faces are -x +x -y +y -z +z.
static Vec3 corner_of(const SavedBrush *brush, int face, int corner) {
    const int axis = face / 2, u = (axis + 2 - face % 2) % 3, v = (axis + 1 + face % 2) % 3;
    const Box box = brush->box;
    Vec3 point = box.mins;
    point.v[axis] = face % 2 ? box.maxs.v[axis] : box.mins.v[axis];
    point.v[u] = corner == 1 || corner == 2 ? box.maxs.v[u] : box.mins.v[u];
    point.v[v] = corner >= 2 ? box.maxs.v[v] : box.mins.v[v];
    point.z +=
        point.x == box.mins.x && point.y == box.maxs.y && point.z == box.maxs.z ? brush->bend : 0;
    return point;
}

// The world's axes, whatever the rotation, with the offset in s and its opposite in t.
static void put_axes(Saver *saver, const SavedBrush *brush, int face) {
    put_point(saver, face < 2 ? vec3(-4e-8, 1, 0) : vec3(1, 0, 0));
    put_number(saver, brush->offset);
    put_point(saver, face < 4 ? vec3(0, 0, -1) : vec3(0, -1, 0));
    put_number(saver, -brush->offset);
}

static void put_scales(Saver *saver, const SavedBrush *brush) {
    for (int i = 0; i < 2; i++)
        put_number(saver, brush->scale != 0 ? brush->scale : 1);
}

static void put_rmf_face(Saver *saver, const SavedBrush *brush, int face) {
    put_field(saver, brush->texture, saver->version == RMF_1_6 ? 40 : 260);
    if (saver->version == RMF_2_2)
        put_axes(saver, brush, face);
    put_number(saver, brush->rotation);
    for (int i = 0; i < 2 && saver->version != RMF_2_2; i++)
        put_number(saver, i ? -brush->offset : brush->offset);
    put_scales(saver, brush);
    put_zeros(saver, saver->version == RMF_1_6 ? 4 : 16);
    put_int(saver, 4);
    for (int i = 0; i < 4 + 3; i++)
        put_point(saver, corner_of(brush, face, 3 - i % 4));
}

static void put_jmf_face(Saver *saver, const SavedBrush *brush, int face) {
    put_int(saver, 0);
    put_int(saver, 4);
    put_axes(saver, brush, face);
    put_scales(saver, brush);
    put_number(saver, brush->rotation);
    put_zeros(saver, 20);
    put_field(saver, brush->texture, 64);
    put_zeros(saver, 20);
    for (int i = 0; i < 4; i++) {
        put_point(saver, corner_of(brush, face, i));
        put_zeros(saver, 12);
    }
}

static void start_object(Saver *saver, const char *kind, bool is_hidden, int children) {
    put_text(saver, kind);
    put_int(saver, is_hidden);
    put_zeros(saver, 3);
    put_int(saver, children);
}

static int count_brushes(const SavedEntity *entity) {
    int count = 0;
    while (entity->brushes && entity->brushes[count].texture)
        count++;
    return count;
}

static int count_entities(const SavedEntity *entities) {
    int count = 0;
    while (entities && entities[count].classname)
        count++;
    return count;
}

static void put_brushes(Saver *saver, const SavedEntity *entity) {
    for (int i = 0; i < count_brushes(entity); i++) {
        if (is_jmf(saver))
            put_zeros(saver, 24);
        else
            start_object(saver, "CMapSolid", false, 0);
        put_int(saver, 6);
        for (int face = 0; face < 6; face++)
            (is_jmf(saver) ? put_jmf_face : put_rmf_face)(saver, &entity->brushes[i], face);
    }
}

static void put_path(Saver *saver, SavedMap map) {
    put_int(saver, map.stops != NULL);
    if (!map.stops)
        return;
    if (is_jmf(saver)) {
        put_text(saver, "path_corner");
        put_text(saver, "way");
    } else {
        put_field(saver, "way", 128);
        put_field(saver, "path_corner", 128);
    }
    put_int(saver, map.direction);
    put_zeros(saver, is_jmf(saver) ? 8 : 0);
    put_int(saver, count_entities(map.stops));
    for (const SavedEntity *stop = map.stops; stop->classname; stop++) {
        if (is_jmf(saver)) {
            put_text(saver, stop->classname);
            put_int(saver, -1);
            put_point(saver, stop->origin);
            put_zeros(saver, 20);
        } else {
            put_point(saver, stop->origin);
            put_int(saver, 7);
            put_field(saver, stop->classname, 128);
        }
        put_pairs(saver, stop->keys);
    }
}

static void put_rmf_keys(Saver *saver, const SavedEntity *entity) {
    put_text(saver, entity->classname);
    put_int(saver, entity->angle);
    put_int(saver, entity->spawnflags);
    put_pairs(saver, entity->keys);
    put_zeros(saver, 12);
}

static bool hides_any(SavedMap map) {
    for (const SavedEntity *entity = map.entities; entity->classname; entity++)
        if (entity->is_hidden)
            return true;
    return false;
}

static void put_rmf(Saver *saver, SavedMap map) {
    put_number(saver, saver->version / 10.0);
    buffer_print(&saver->out, "RMF");
    put_int(saver, 1);
    put_field(saver, "a visgroup", 128);
    put_int(saver, 0);
    put_int(saver, 1);
    put_int(saver, !hides_any(map));

    const SavedEntity *world = map.entities;
    start_object(saver, "CMapWorld", false, count_entities(world));
    for (const SavedEntity *entity = world + 1; entity->classname; entity++) {
        for (int i = 0; i < entity->groups; i++)
            start_object(saver, "CMapGroup", false, 1);
        start_object(saver, "CMapEntity", entity->is_hidden, count_brushes(entity));
        put_brushes(saver, entity);
        put_rmf_keys(saver, entity);
        buffer_u16(&saver->out, entity->brushes ? 0 : 2);
        put_point(saver, entity->origin);
        put_zeros(saver, 4);
    }
    start_object(saver, "CMapGroup", false, count_brushes(world));
    put_brushes(saver, world);
    put_rmf_keys(saver, world);
    put_path(saver, map);
    put_field(saver, "DOCINFO", 8);
    put_zeros(saver, 12);
}

static void put_jmf(Saver *saver, SavedMap map) {
    buffer_print(&saver->out, "JHMF");
    put_int(saver, saver->version);
    put_int(saver, 1);
    put_text(saver, "C:/maps/m.map");
    for (int view = 0; view < 3 && saver->version == JMF_122; view++) {
        put_text(saver, view ? "" : "plan.png");
        put_zeros(saver, 32);
    }
    put_int(saver, 1); // a group
    put_zeros(saver, 20);
    put_int(saver, 1);
    put_text(saver, "a visgroup");
    put_zeros(saver, 8);
    buffer_u8(&saver->out, 1);
    put_zeros(saver, 24);
    put_int(saver, 1); // a camera
    put_zeros(saver, 32);
    put_path(saver, map);

    for (const SavedEntity *entity = map.entities; entity->classname; entity++) {
        put_text(saver, entity->classname);
        put_point(saver, entity->origin);
        put_int(saver, entity->is_hidden ? 8 : 0);
        put_zeros(saver, 12);
        for (int i = 0; i < 13; i++)
            put_text(saver, i ? "" : "spawnflags");
        put_int(saver, entity->spawnflags);
        put_zeros(saver, 76);
        put_pairs(saver, entity->keys);
        put_int(saver, 1);
        put_int(saver, 0);
        put_int(saver, count_brushes(entity));
        put_brushes(saver, entity);
    }
}

Bytes editor_file_make(Arena *arena, SavedMap map, int version) {
    Saver saver = {{.arena = arena}, version};
    (is_jmf(&saver) ? put_jmf : put_rmf)(&saver, map);
    return buffer_bytes(&saver.out);
}

SavedMap saved_specimen(void) {
    static const SavedBrush walls[] = {{{{{-16, 0, 0}}, {{0, 128, 128}}}, "white"},
                                       {{{{128, 0, 0}}, {{144, 128, 128}}}, "white"},
                                       {{{{0, -16, 0}}, {{128, 0, 128}}}, "white"},
                                       {{{{0, 128, 0}}, {{128, 144, 128}}}, "white"},
                                       {{{{0, 0, -16}}, {{128, 128, 0}}}, "white"},
                                       {{{{0, 0, 128}}, {{128, 128, 144}}}, "white"},
                                       {.texture = NULL}};
    static const SavedBrush door[] = {{{{{96, 96, 0}}, {{112, 112, 64}}}, "white", 3, 0, 0.3},
                                      {.texture = NULL}};
    static const SavedEntity entities[] = {
        {"worldspawn", "message=A room", .brushes = walls},
        {"info_player_start", "angles=0 90 0", {{32, 32, 40}}, .groups = 2},
        {"func_door", "speed=50", .spawnflags = 32, .brushes = door, .groups = 1},
        {"light", "_light=255 255 255 100", {{64, 64, 100.5}}, .is_hidden = true},
        {0}};
    static const SavedEntity stops[] = {
        {"", "wait=2", {{32, 64, 64}}}, {"end", "", {{64, 64, 64}}}, {0}};
    return (SavedMap){entities, stops};
}
