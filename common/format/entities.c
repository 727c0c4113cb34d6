#include "common/format/entities.h"

#include "common/base/scanner.h"

const KeyValue *entity_pair(const Entity *entity, const char *key) {
    for (int i = entity->pairs.count - 1; i >= 0; i--)
        if (text_equal(entity->pairs.at[i].key, key))
            return &entity->pairs.at[i];
    return NULL;
}

const char *entity_value(const Entity *entity, const char *key) {
    const KeyValue *pair = entity_pair(entity, key);
    return pair ? pair->value : "";
}

bool entity_has(const Entity *entity, const char *key) {
    return *entity_value(entity, key) != 0;
}

const char *entity_class(const Entity *entity) {
    return entity_value(entity, "classname");
}

bool entity_is(const Entity *entity, const char *classname) {
    return text_equal(entity_class(entity), classname);
}

bool entity_class_starts(const Entity *entity, const char *const *prefixes) {
    while (*prefixes && !text_starts_alike(entity_class(entity), *prefixes))
        prefixes++;
    return *prefixes;
}

Place entity_place(const Entity *entity, const char *key) {
    const KeyValue *pair = entity_pair(entity, key);
    Place place = entity->place;
    if (pair && pair->line)
        place.line = pair->line;
    return place;
}

void entity_set(Arena *arena, Entity *entity, const char *key, const char *value) {
    const KeyValue *pair = entity_pair(entity, key);
    if (pair)
        entity->pairs.at[pair - entity->pairs.at].value = value;
    else
        ARRAY_PUSH(arena, &entity->pairs, (KeyValue){key, value, 0});
}

void entity_remove(Entity *entity, const char *key) {
    int kept = 0;
    for (int i = 0; i < entity->pairs.count; i++)
        if (!text_equal(entity->pairs.at[i].key, key))
            entity->pairs.at[kept++] = entity->pairs.at[i];
    entity->pairs.count = kept;
}

// As sscanf would: the numbers up to the first fault, and zeros after.
static Vec3 read_numbers(Log *log, const Entity *entity, const char *key, int count) {
    const char *const text = entity_value(entity, key);
    Vec3 values = vec3(0, 0, 0);
    if (parse_numbers(text, values.v, count) == count)
        return values;

    values = vec3(0, 0, 0);
    const char *cursor = text;
    for (int i = 0; i < count; i++) {
        while (char_is_space(*cursor))
            cursor++;
        if (!scan_number(&cursor, &values.v[i]))
            break;
    }
    if (log && count == 1)
        log_warning(log, entity_place(entity, key),
                    "\"%s\" is \"%s\", which is read as %g; give one number", key, text, values.x);
    else if (log)
        log_warning(log, entity_place(entity, key),
                    "\"%s\" is \"%s\", which is read as " VEC3_FORMAT
                    "; give three numbers with spaces between",
                    key, text, VEC3_PARTS(values));
    return values;
}

double entity_number(Log *log, const Entity *entity, const char *key, double fallback) {
    return entity_has(entity, key) ? read_numbers(log, entity, key, 1).x : fallback;
}

int entity_int(Log *log, const Entity *entity, const char *key, int fallback) {
    return (int)clamp_double(entity_number(log, entity, key, fallback), INT32_MIN, INT32_MAX);
}

Vec3 entity_vec3(Log *log, const Entity *entity, const char *key, Vec3 fallback) {
    return entity_has(entity, key) ? read_numbers(log, entity, key, 3) : fallback;
}

Vec3 entity_origin(const Entity *entity) {
    return entity_vec3(NULL, entity, "origin", vec3(0, 0, 0));
}

int entity_model(const Entity *entity) {
    const char *model = entity_value(entity, "model");
    double index;
    const bool numbered = *model == '*' && parse_number(model + 1, &index);
    return numbered && index >= 0 && index <= INT32_MAX ? (int)index : -1;
}

const Entity *entities_find(const Entities *entities, const char *key, const char *value) {
    for (int i = 0; i < entities->count; i++)
        if (text_equal(entity_value(&entities->at[i], key), value))
            return &entities->at[i];
    return NULL;
}

typedef enum { TOKEN_END, TOKEN_OPEN, TOKEN_CLOSE, TOKEN_TEXT } Token;

static Token next_token(Arena *arena, Scanner *in, const char **text) {
    if (!scanner_skip_space(in))
        return TOKEN_END;
    if (scanner_take(in, '{'))
        return TOKEN_OPEN;
    if (scanner_take(in, '}'))
        return TOKEN_CLOSE;
    *text = scanner_word(arena, in, "\"{}");
    return TOKEN_TEXT;
}

static bool read_pairs(Arena *arena, Scanner *in, Entity *entity) {
    for (;;) {
        KeyValue pair = {0};
        const Token token = next_token(arena, in, &pair.key);
        if (token != TOKEN_TEXT)
            return token == TOKEN_CLOSE;
        if (next_token(arena, in, &pair.value) != TOKEN_TEXT)
            return false;
        ARRAY_PUSH(arena, &entity->pairs, pair);
    }
}

Entities entities_read(Arena *arena, Log *log, const char *file, Bytes lump) {
    Entities entities = {0};
    const char *text = text_copy_n(arena, (const char *)lump.data, lump.size), *stray;
    Scanner in = scanner_of(bytes_of_text(text), SCAN_SLASH_COMMENTS | SCAN_AS_ENGINES);
    for (Token token; (token = next_token(arena, &in, &stray)) != TOKEN_END;) {
        Entity entity = {.place = {file, 0, entities.count, -1}};
        if (token != TOKEN_OPEN || !read_pairs(arena, &in, &entity))
            log_fatal(log, entity.place,
                      "the entities lump is damaged: a brace or a quote is out of place; get a "
                      "good copy of the file");
        ARRAY_PUSH(arena, &entities, entity);
    }
    return entities;
}

static void write_token(Buffer *out, const char *text, char after) {
    buffer_u8(out, '"');
    // The engines take a token that starts with a brace for the entity's end, quoted or not.
    if (*text == '}')
        buffer_u8(out, ' ');
    for (; *text; text++)
        buffer_u8(out, *text == '"' ? '\'' : (uint8_t)*text);
    buffer_u8(out, '"');
    buffer_u8(out, (uint8_t)after);
}

Bytes entities_write(Arena *arena, const Entities *entities) {
    Buffer out = {.arena = arena};
    for (int i = 0; i < entities->count; i++) {
        buffer_append(&out, "{\n", 2);
        for (int k = 0; k < entities->at[i].pairs.count; k++) {
            write_token(&out, entities->at[i].pairs.at[k].key, ' ');
            write_token(&out, entities->at[i].pairs.at[k].value, '\n');
        }
        buffer_append(&out, "}\n", 2);
    }
    buffer_u8(&out, 0);
    return buffer_bytes(&out);
}
