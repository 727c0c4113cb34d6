// Entities: lists of keys and values, and their text in a BSP.
#pragma once

#include "common/cli/log.h"
#include "common/math/vec3.h"

typedef struct {
    const char *key;
    const char *value;
    int line; // in the entity's file; 0 if unknown
} KeyValue;

typedef struct {
    ARRAY(KeyValue) pairs;
    Place place;
} Entity;

typedef ARRAY(Entity) Entities;

// Keys match exactly. Of repeated keys, the last counts.
const KeyValue *entity_pair(const Entity *entity, const char *key); // or null
const char *entity_value(const Entity *entity, const char *key);    // or ""
bool entity_has(const Entity *entity, const char *key);             // with a value
const char *entity_class(const Entity *entity);
bool entity_is(const Entity *entity, const char *classname);
// Whether its class starts, in any letter case, with one of the prefixes; null ends the list.
bool entity_class_starts(const Entity *entity, const char *const *prefixes);
Place entity_place(const Entity *entity, const char *key); // the key's line, if known

// The strings are not copied.
void entity_set(Arena *arena, Entity *entity, const char *key, const char *value);
void entity_remove(Entity *entity, const char *key);

// An absent or empty key gives the fallback. A malformed one is read as the engines read it, as
// far as it is a number, with a warning unless `log` is null.
double entity_number(Log *log, const Entity *entity, const char *key, double fallback);
int entity_int(Log *log, const Entity *entity, const char *key, int fallback);
Vec3 entity_vec3(Log *log, const Entity *entity, const char *key, Vec3 fallback);
Vec3 entity_origin(const Entity *entity); // with no warning; 0 0 0 if it has none

// N of "model" "*N", or -1.
int entity_model(const Entity *entity);

// The first entity with this value of a key, or null.
const Entity *entities_find(const Entities *entities, const char *key, const char *value);

// The entity lump. Text that does not parse is fatal. Each entity's place is `file` and its index.
Entities entities_read(Arena *arena, Log *log, const char *file, Bytes lump);

// Ends with the NUL. The lump has no escapes, so a quote in a key or value becomes an apostrophe.
Bytes entities_write(Arena *arena, const Entities *entities);
