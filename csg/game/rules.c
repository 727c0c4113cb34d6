#include "csg/game/rules.h"

const Rules *rules_of_game(const Game *game) {
    switch (game->dialect) {
    case DIALECT_QUAKE:
        return &quake_rules;
    case DIALECT_HALFLIFE:
        break;
    }
    return &halflife_rules;
}

const TextureRule *rules_of_textures(const Job *job, const Map *map) {
    const Settings *settings = job->settings;
    const char *suffix = job->rules->unlisted_suffix;
    TextureRule *rules = NEW(job->arena, TextureRule, map->textures.count);
    for (int i = 0; i < map->textures.count; i++) {
        TextureRule rule = texture_rule_find(job->rules->textures, map->textures.at[i]);
        if ((rule.flags & SIDE_TRIGGER && settings->draw_triggers) ||
            (rule.flags & SIDE_SKIP && settings->draw_skip))
            rule.look = LOOK_DRAWN;
        if (rule.matter == CONTENTS_SKY && settings->lit_sky)
            rule.flags &= ~(unsigned)SIDE_UNLIT;
        if (rule.look == LOOK_DRAWN && suffix && text_ends_alike(map->textures.at[i], suffix))
            rule.look = LOOK_UNLISTED;
        rule.name = map->textures.at[i];
        rules[i] = rule;
    }
    return rules;
}

bool class_is_among(const Entity *keys, const char *const *classes) {
    const char *classname = entity_class(keys);
    while (*classes && !text_alike(classname, *classes))
        classes++;
    return *classes;
}

bool rules_merge_class(const Rules *rules, const Entity *keys) {
    return class_is_among(keys, rules->world_classes);
}

int rules_rank(const Rules *rules, int matter) {
    int rank = 0;
    while (rules->strengths[rank] && rules->strengths[rank] != matter)
        rank++;
    return rank;
}
