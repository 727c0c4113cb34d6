// Half-Life's side of rad: the flags and keys of SDHLT, its curve, and its changes to finished
// lightmaps.
#pragma once

#include "rad/lightmaps.h"

// The functions of halflife_model, from options.c, faces.c and lights.c.
void halflife_read_options(Scene *scene);
void halflife_read_entities(Scene *scene);
void halflife_read_faces(Scene *scene);
void halflife_read_lights(Scene *scene, Lights *lights);

// Bits of zhlt_lightflags.
enum { LIGHTFLAG_OPAQUE = 2, LIGHTFLAG_NONSOLID = 8 };

// keys.c: the values that the keys share.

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

// idle.c

// Gives a notice for each key that is set where it changes nothing.
void tell_of_idle_keys(const Scene *scene);

// textures.c

// What the map says of one texture.
typedef struct {
    Vec3f reflectivity;
    Vec3f emission;
    Vec3f translucency;
    double smooth; // degrees
    double chop_scale;
    float minlight; // from 0 to 255; negative to leave it to the entity
    float fade_power, fade_scale;
    int family; // shared by the textures that take light alike
} TextureKeys;

// One for each texture, and one more for faces with none.
const TextureKeys *read_texture_keys(Scene *scene);

// What a texture of one colour, from 0 to 255, reflects.
Vec3f reflectivity_of_colour(const RadOptions *options, Vec3 colour);

// copylight.c

// Copies the luxels that zhlt_copylight names.
void copy_model_lights(const Scene *scene, Lightmap *lightmaps);

// embed.c

// Gives the faces of zhlt_embedlightmap their own textures back, so that rad can run again. Call
// before faces_build.
void remove_embedded_lightmaps(Scene *scene);

// Call just before store_lightmaps: of the faces that it changes, only the extent is kept true.
void embed_lightmaps(Scene *scene, Lightmap *lightmaps);

// bake.c

// Whether the engine draws it as a liquid.
bool texture_ripples(const Miptex *texture);

// A nameless texture in the worker's arena, with `resolution` old texels each way to a new one. Its
// sides are multiples of 16, and powers of two if `in_powers`.
Miptex bake_texture(Worker *worker, const LitFace *face, const Lightmap *lightmap, int resolution,
                    bool in_powers);

// One style's light at a place in luxels, between the four nearest.
Vec3 light_between(const uint8_t *rgb, const int size[2], double s, double t);
