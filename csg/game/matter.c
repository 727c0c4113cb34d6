#include "csg/game/matter.h"

int matter_contents(int matter) {
    if (matter == MATTER_FENCE || matter == MATTER_WALL)
        return CONTENTS_SOLID;
    return matter < 0 ? matter : CONTENTS_EMPTY;
}

bool name_matches(const char *pattern, const char *name) {
    for (; *pattern != '~'; pattern++, name++) {
        if (!*pattern || !*name)
            return *pattern == *name;
        if (*pattern != '?' && *pattern != char_lower(*name))
            return false;
    }
    return true;
}

TextureRule texture_rule_find(const TextureRule *table, const char *name) {
    while (!name_matches(table->name, name))
        table++;
    return *table;
}

// A side with the last word overrules every other, except that it cannot unmake a tool brush.
static bool dissents(const TextureRule *side, const TextureRule *decider) {
    if (side->matter == decider->matter || side->say < SAY_PLAIN)
        return false;
    return side->say == decider->say || side->matter > 0;
}

Nature brush_nature(const TextureRule *rules, const MapBrush *brush) {
    Nature nature = {.dissenter = -1};
    const TextureRule *decider = &rules[brush->sides[0].texture];
    for (int i = 1; i < brush->side_count; i++) {
        const TextureRule *rule = &rules[brush->sides[i].texture];
        if (rule->say > decider->say) {
            decider = rule;
            nature.decider = i;
        }
    }
    nature.matter = decider->matter;
    for (int i = brush->side_count - 1; i >= 0; i--) {
        const TextureRule *rule = &rules[brush->sides[i].texture];
        if (dissents(rule, decider)) {
            nature.dissenter = i;
        } else {
            nature.flags |= rule->flags;
            nature.clip_hulls |= rule->clip_hulls;
        }
    }
    return nature;
}
