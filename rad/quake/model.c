// Quake's light model: its rules, its curve, what it writes into the entities, and its verdict on a
// relit map.
#include "rad/quake/quake.h"

#include <string.h>

// With less than one part in this many of its old light, a map has lost something.
enum { DARKENED = 4 };

typedef struct {
    Scene *scene;
    Strings names; // by style; an empty one matches nothing
} NamedStyles;

static void set_key(Scene *scene, Entity *entity, const char *key, const char *value) {
    if (text_equal(entity_value(entity, key), value))
        return;
    entity_set(scene->run->arena, entity, key, value);
    scene->entities_changed = true;
}

// Under -onlyents the lightmaps stay, and so must the styles that csg has carried over for them.
// Counts from the first style; -1 for none.
static int kept_index(const Scene *scene, const Entity *entity, const char *key) {
    const RadOptions *options = &scene->options;
    const int style = entity_int(NULL, entity, key, -1);
    const bool is_kept = options->only_entities && scene->bsp.lighting.size &&
                         style >= options->first_style && style < options->style_limit;
    return is_kept ? style - options->first_style : -1;
}

static void reserve(NamedStyles *styles, const Entity *entity, const char *key) {
    const int index = kept_index(styles->scene, entity, key);
    while (styles->names.count <= index)
        ARRAY_PUSH(styles->scene->run->arena, &styles->names, "");
    if (index >= 0)
        styles->names.at[index] = entity_value(entity, "targetname");
}

static void assign(NamedStyles *styles, Entity *entity, const char *key) {
    Run *run = styles->scene->run;
    const RadOptions *options = &styles->scene->options;
    const char *name = entity_value(entity, "targetname");
    if (kept_index(styles->scene, entity, key) >= 0)
        return;
    int index = name[0] ? 0 : styles->names.count;
    while (index < styles->names.count && !text_equal(styles->names.at[index], name))
        index++;
    const int room = max_int(options->style_limit - options->first_style, 0);
    if (index >= room) {
        log_error(run->log, entity_place(entity, "targetname"),
                  "no style is left for the switchable light \"%s\", as there are only %d; give "
                  "lights that switch together one name, and remove the names that nothing targets",
                  name, room);
        return;
    }
    if (index == styles->names.count)
        ARRAY_PUSH(run->arena, &styles->names, name);
    set_key(styles->scene, entity, key, text_print(run->arena, "%d", options->first_style + index));
}

// Each \b turns the letters' top bit on or off.
static const char *with_red_letters(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    for (uint8_t red = 0; *text; text++)
        if (text[0] == '\\' && text[1] == 'b') {
            red ^= 0x80;
            text++;
        } else {
            buffer_u8(&out, (uint8_t)*text | red);
        }
    return buffer_text(&out);
}

// Gives each name of a light or a switchable shadow a style, and turns \b into Quake's red letters.
static void read_entities(Scene *scene) {
    const RadOptions *options = &scene->options;
    Run *run = scene->run;
    NamedStyles styles = {scene};
    for (int i = 0; i < scene->entities.count; i++) {
        if (entity_is_light(&scene->entities.at[i]))
            reserve(&styles, &scene->entities.at[i], "style");
        reserve(&styles, &scene->entities.at[i], "switchshadstyle");
    }
    for (int i = 0; i < scene->entities.count; i++) {
        Entity *entity = &scene->entities.at[i];
        if (entity_is_light(entity) && entity_has(entity, "targetname"))
            assign(&styles, entity, "style");
        if (keys_int((QuakeKeys){entity, run->log}, "switchableshadow", 0) == 1)
            assign(&styles, entity, "switchshadstyle");
        // Only a message, since a path such as gfx\base.wad holds the same two letters.
        const char *message = entity_value(entity, "message");
        if (strstr(message, "\\b"))
            set_key(scene, entity, "message", with_red_letters(run->arena, message));
    }
    run_tally(run, "styles", styles.names.count, options->style_limit - options->first_style);
    log_stop_on_error(run->log);
}

static void tone(const Scene *scene, const Material *material, Layer layer, int count) {
    const float range = (float)scene->options.range;
    const double gamma = scene->options.gamma;
    if (material->maxlight <= 0 && material->saturation == 1 && gamma == 1) { // as in most maps
        SIMD_PICK(scene->run->simd, layer_clamp)(&layer, count, 0, 1e12f, range, &layer);
        return;
    }
    for (int i = 0; i < count; i++) {
        Vec3f light = vec3f_min(layer_at(layer, i), grey(1e12f));
        if (material->maxlight > 0) // the key is a byte at the usual range of 0.5
            light = colour_capped(light, 2 * material->maxlight);
        if (material->saturation != 1)
            light = vec3f_lerp(grey(vec3f_greatest(light)), light, material->saturation);
        light = vec3f_scale(light, range);
        for (int c = 0; c < 3 && gamma != 1; c++)
            light.v[c] = (float)min_double(255 * pow_portable(light.v[c] / 255.0, 1 / gamma), 1e12);
        layer_set(layer, i, light);
    }
}

// Tools that shrink a BSP drop the plain lights, which the game has no use for, and keep the rest.
static bool has_plain_lights(const Scene *scene) {
    for (int i = 0; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.at[i];
        if (entity_is(entity, "light") && !entity_has(entity, "targetname"))
            return true;
    }
    return false;
}

// Whether a flag asks for less light, or for less reach.
static bool is_dimmed_on_purpose(const Scene *scene) {
    return command_has(&scene->run->command, "range|dist|gamma|maxlight|gate");
}

// Reports a map that has come out black, or a lone BSP that has lost its lights. A stripping tool
// may leave a few, which the map's light as a whole gives away.
static void finish(Scene *scene, const Lights *lights, Lightmap *lightmaps) {
    (void)lights;
    const RadOptions *options = &scene->options;
    const bool has_lights = has_plain_lights(scene);
    if (options->show != SHOW_LIGHT || options->no_lights || options->only_lit ||
        (has_lights && (scene->has_side_file || is_dimmed_on_purpose(scene))))
        return;
    const Relighting change = store_compare(scene, lightmaps);
    const LightChange light = change.whole;
    const bool is_dark = light.after < light.before / DARKENED;
    if (has_lights && (is_dark || change.lost > change.lit / 2))
        scene_lacks(scene,
                    text_print(scene->run->arena,
                               "the BSP would keep only %.0f%% of its light, as if most of its "
                               "light entities had been stripped; light it from its source",
                               100 * light.after / light.before));
    else if (!has_lights && !scene->has_side_file && (light.after == 0 || is_dark))
        scene_lacks(scene, "the BSP has no plain light entities, as if they had been stripped, and "
                           "would come out dark; light it from its source");
    else if (!has_lights && light.after == 0)
        log_warning(scene->run->log, place_in(scene->path, 0),
                    "nothing lights the map, so it is black; add a light, a sun or a minlight");
}

const LightModel quake_model = {
    // The inset is half a unit at a texture scale of 1.
    .samples = {.lift = 1,
                .inset = 1.0 / 32,
                .normals = BLEND_CORNERS,
                .smooths_past_square = true},
    .shadows = SHADOWS_FROM_FACES,
    .penumbra = PENUMBRA_LATTICE,
    .bounce = BOUNCE_FACE_EMITTERS,
    .filter = {.follows_curve = true},
    .styles = {RANK_BY_MEAN, .ignores_switches = true},
    .clips_by_hue = true,

    .read_options = quake_read_options,
    .read_entities = read_entities,
    .read_faces = quake_read_faces,
    .read_lights = quake_read_lights,
    .tone = tone,
    .finish = finish,
};
