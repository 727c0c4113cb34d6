// The values that Half-Life's lighting keys share.
#pragma once

#include "rad/scene.h"

enum { STYLE_COUNT = 64 };

// A colour of light: `v`, `r g b`, or `r g b i` for (r, g, b) * i / 255. A text of another form is
// a warning about `what`, and false unless it starts as one of them.
bool parse_light(Log *log, Place place, const char *what, const char *text, Vec3f *colour);

// The same from a key, which gives `fallback` if it is absent or bad.
Vec3f key_light(Log *log, const Entity *entity, const char *key, Vec3f fallback);

// One value or three, none negative; 0 if the text is neither, with a warning.
Vec3f parse_shares(Log *log, Place place, const char *what, const char *text);

// A number that must lie in a range. One outside is a warning, and moved to the nearer end.
double key_within(Log *log, const Entity *entity, const char *key, double fallback, double low,
                  double high);

int key_style(Log *log, const Entity *entity);

// The entity that a key names; null if it names none, or with a warning if there is no such one.
const Entity *key_target(Log *log, const Scene *scene, const Entity *entity, const char *key);

// The class that the mapper chose. The lump calls some of them "light", so that the game can
// switch their styles.
const char *source_class(const Entity *entity);
