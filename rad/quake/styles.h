// What rad writes into Quake's entities.
#pragma once

#include "rad/quake/settings.h"

static inline bool entity_is_light(const Entity *entity) {
    return text_starts(entity_class(entity), "light");
}

// Gives each name of a light or a switchable shadow a style, and turns \b into Quake's red letters.
void styles_assign(Scene *scene, const WorldSettings *world);
