// Lighting keys. Quake ignores a key that starts with an underscore, so mappers write either form.
#pragma once

#include "common/format/entities.h"
#include "common/math/vec3f.h"

// No real value comes near, and sums of products of such stay finite in a float.
#define LARGEST_VALUE 1e7

// An entity, and the log for its malformed values.
typedef struct {
    const Entity *entity;
    Log *log;
} Keys;

static inline const char *key_stem(const char *key) {
    return key + (key[0] == '_');
}

// Names are given without the underscore. Of the two forms, the last with a value counts.
const KeyValue *keys_find(Keys keys, const char *name); // or null
const char *keys_text(Keys keys, const char *name);     // or ""
double keys_number(Keys keys, const char *name, double fallback);
int keys_int(Keys keys, const char *name, int fallback);
Vec3 keys_vec3(Keys keys, const char *name, Vec3 fallback);

// From 0-255, or from 0-1 if all three parts are, to 0-1.
Vec3f colour_of_key(Vec3 written);
