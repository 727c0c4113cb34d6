#include "rad/quake/styles.h"

#include <string.h>

typedef struct {
    Scene *scene;
    const WorldSettings *world;
    Strings names; // by style; an empty one matches nothing
} Styles;

static void set_key(Scene *scene, Entity *entity, const char *key, const char *value) {
    if (text_equal(entity_value(entity, key), value))
        return;
    entity_set(scene->run->arena, entity, key, value);
    scene->entities_changed = true;
}

static void assign(Styles *styles, Entity *entity, const char *key) {
    Run *run = styles->scene->run;
    const char *name = entity_value(entity, "targetname");
    int index = name[0] ? 0 : styles->names.count;
    while (index < styles->names.count && !text_equal(styles->names.at[index], name))
        index++;
    const int room = max_int(styles->world->style_limit - styles->world->first_style, 0);
    if (index >= room) {
        log_error(run->log, entity_place(entity, "targetname"),
                  "no style is left for the switchable light \"%s\", as there are only %d; give "
                  "lights that switch together one name, and remove the names that nothing targets",
                  name, room);
        return;
    }
    if (index == styles->names.count)
        ARRAY_PUSH(run->arena, &styles->names, name);
    set_key(styles->scene, entity, key,
            text_print(run->arena, "%d", styles->world->first_style + index));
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

void styles_assign(Scene *scene, const WorldSettings *world) {
    Run *run = scene->run;
    Styles styles = {scene, world};
    for (int i = 0; i < scene->entities.count; i++) {
        Entity *entity = &scene->entities.at[i];
        if (entity_is_light(entity) && entity_has(entity, "targetname"))
            assign(&styles, entity, "style");
        if (entity_int(run->log, entity, "_switchableshadow", 0) == 1)
            assign(&styles, entity, "switchshadstyle");
        // Only a message, since a path such as gfx\base.wad holds the same two letters.
        const char *message = entity_value(entity, "message");
        if (strstr(message, "\\b"))
            set_key(scene, entity, "message", with_red_letters(run->arena, message));
    }
    run_tally(run, "styles", styles.names.count, world->style_limit - world->first_style);
    log_stop_on_error(run->log);
}
