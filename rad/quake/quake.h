// Quake's side of rad: the flags and keys of ericw-tools, and its curve.
#pragma once

#include "rad/lightmaps.h"

// The functions of quake_model, from options.c, faces.c and lights.c.
void quake_read_options(Scene *scene);
void quake_read_faces(Scene *scene);
void quake_read_lights(Scene *scene, Lights *lights);

// keys.c. Quake ignores a key that starts with an underscore, so mappers write either form.

// No real value comes near, and sums of products of such stay finite in a float.
#define LARGEST_VALUE 1e7

// An entity, and the log for its malformed values.
typedef struct {
    const Entity *entity;
    Log *log;
} QuakeKeys;

// Names are given without the underscore. Of the two forms, the last with a value counts.
const KeyValue *keys_find(QuakeKeys keys, const char *name); // or null
const char *keys_text(QuakeKeys keys, const char *name);     // or ""
double keys_number(QuakeKeys keys, const char *name, double fallback);
int keys_int(QuakeKeys keys, const char *name, int fallback);
Vec3 keys_vec3(QuakeKeys keys, const char *name, Vec3 fallback);

// From 0-255, or from 0-1 if all three parts are, to 0-1.
Vec3f colour_of_key(Vec3 written);

// A switch that a map may leave to a wider one: -1 is off, 1 is on, and 0 leaves it.
static inline bool switch_or(int value, bool wider) {
    return value ? value > 0 : wider;
}

static inline bool entity_is_light(const Entity *entity) {
    return text_starts(entity_class(entity), "light");
}

// A texture's mean colour, from 0 to 1.
Vec3f texture_mean_colour(const Miptex *texture);
