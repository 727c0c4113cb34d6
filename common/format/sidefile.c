#include "common/format/sidefile.h"

#include "common/format/bspquery.h"
#include "common/sys/file.h"

#define MAGIC "Brushwork source notes 4\n"

void place_pack(Buffer *out, Place place) {
    buffer_string(out, place.file ? place.file : "");
    buffer_i32(out, place.line);
    buffer_i32(out, place.entity);
    buffer_i32(out, place.brush);
    buffer_u32(out, place.has_point);
    for (int axis = 0; axis < 3 && place.has_point; axis++)
        buffer_f32(out, place.point.v[axis]);
}

Place place_unpack(Arena *arena, Reader *reader) {
    const char *file = read_string(reader, arena);
    Place place = place_in(*file ? file : NULL, read_i32(reader));
    place.entity = read_i32(reader);
    place.brush = read_i32(reader);
    place.has_point = read_u32(reader) != 0;
    for (int axis = 0; axis < 3 && place.has_point; axis++) {
        place.point.v[axis] = read_f32(reader);
        reader->failed |= !isfinite(place.point.v[axis]);
    }
    return place;
}

void entities_pack(Buffer *out, const Entities *entities) {
    buffer_i32(out, entities->count);
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        place_pack(out, entity->place);
        buffer_i32(out, entity->pairs.count);
        for (int k = 0; k < entity->pairs.count; k++) {
            buffer_string(out, entity->pairs.at[k].key);
            buffer_string(out, entity->pairs.at[k].value);
            buffer_i32(out, entity->pairs.at[k].line);
        }
    }
}

Entities entities_unpack(Arena *arena, Reader *reader) {
    Entities entities;
    ARRAY_NEW(arena, &entities, read_count(reader, 16));
    for (int i = 0; i < entities.count; i++) {
        Entity *entity = &entities.at[i];
        entity->place = place_unpack(arena, reader);
        ARRAY_NEW(arena, &entity->pairs, read_count(reader, 12));
        for (int k = 0; k < entity->pairs.count; k++) {
            entity->pairs.at[k].key = read_string(reader, arena);
            entity->pairs.at[k].value = read_string(reader, arena);
            entity->pairs.at[k].line = read_i32(reader);
        }
    }
    return entities;
}

static void strings_pack(Buffer *out, Strings strings) {
    buffer_i32(out, strings.count);
    for (int i = 0; i < strings.count; i++)
        buffer_string(out, strings.at[i]);
}

static Strings strings_unpack(Arena *arena, Reader *reader) {
    Strings strings;
    ARRAY_NEW(arena, &strings, read_count(reader, 4));
    for (int i = 0; i < strings.count; i++)
        strings.at[i] = read_string(reader, arena);
    return strings;
}

Bytes side_file_write(Arena *arena, const SideFile *side, const Bsp *bsp) {
    Buffer out = {.arena = arena};
    buffer_print(&out, MAGIC);
    buffer_u64(&out, bsp_geometry_checksum(bsp));
    target_pack(&out, side->target);
    strings_pack(&out, side->wads);
    strings_pack(&out, side->folders);
    entities_pack(&out, &side->entities);
    entities_pack(&out, &side->groups);
    for (int i = 0; i < bsp->faces.count; i++)
        buffer_i32(&out, i < side->face_groups.count ? side->face_groups.at[i] : -1);
    return buffer_bytes(&out);
}

bool side_file_load(Arena *arena, const char *path, const Bsp *bsp, SideFile *side) {
    *side = (SideFile){.wads = {0}};
    Reader reader = {.offset = sizeof MAGIC - 1};
    if (file_read(arena, path, &reader.bytes) || !bytes_start_with(reader.bytes, MAGIC) ||
        read_u64(&reader) != bsp_geometry_checksum(bsp))
        return false;

    SideFile read = {.target = target_unpack(arena, &reader)};
    reader.failed |= !game_has_format(read.target.game, bsp->format);
    read.wads = strings_unpack(arena, &reader);
    read.folders = strings_unpack(arena, &reader);
    read.entities = entities_unpack(arena, &reader);
    read.groups = entities_unpack(arena, &reader);
    ARRAY_NEW(arena, &read.face_groups, bsp->faces.count);
    for (int i = 0; i < bsp->faces.count; i++) {
        const int group = read.face_groups.at[i] = read_i32(&reader);
        reader.failed |= group < -1 || group >= read.groups.count;
    }
    if (!reader.failed)
        *side = read;
    return !reader.failed;
}

Entities side_file_entities(Arena *arena, Log *log, const char *bsp_path, const Bsp *bsp,
                            const SideFile *side) {
    const Entities entities = entities_read(arena, log, bsp_path, bsp->entities);
    for (int i = 0; i < min_int(entities.count, side->entities.count); i++) {
        Entity *entity = &entities.at[i];
        const Entity *source = &side->entities.at[i];
        if (!entity_is(entity, entity_class(source)) ||
            !text_equal(entity_value(entity, "origin"), entity_value(source, "origin")))
            continue;
        entity->place = source->place;
        for (int k = 0; k < entity->pairs.count; k++)
            entity->pairs.at[k].line = entity_place(source, entity->pairs.at[k].key).line;
    }
    return entities;
}
