// What a brush is made of, as its textures say, and what it does to the faces that it covers.
#include "csg/brush.h"

#include <string.h>

int contents_as_stored(int contents) {
    if (contents == CONTENTS_FENCE || contents == CONTENTS_DETAIL_WALL)
        return CONTENTS_SOLID;
    return contents < 0 ? contents : CONTENTS_EMPTY;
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

// A side with the last word overrules every other, except that it cannot unmake a tool brush.
static bool dissents(const TextureRule *side, const TextureRule *decider) {
    if (side->contents == decider->contents || side->priority < PRIORITY_PLAIN)
        return false;
    return side->priority == decider->priority || side->contents > 0;
}

BrushContents brush_contents(const TextureRule *textures, const MapBrush *brush) {
    BrushContents textured = {.dissenter = -1};
    const TextureRule *decider = &textures[brush->sides[0].texture];
    for (int i = 1; i < brush->side_count; i++) {
        const TextureRule *rule = &textures[brush->sides[i].texture];
        if (rule->priority > decider->priority) {
            decider = rule;
            textured.decider = i;
        }
    }
    textured.contents = decider->contents;
    for (int i = brush->side_count - 1; i >= 0; i--) {
        const TextureRule *rule = &textures[brush->sides[i].texture];
        if (dissents(rule, decider)) {
            textured.dissenter = i;
        } else {
            textured.flags |= rule->flags;
            textured.clip_hulls |= rule->clip_hulls;
        }
    }
    return textured;
}

static TextureRule texture_rule_find(const TextureRule *table, const char *name) {
    while (!name_matches(table->name, name))
        table++;
    return *table;
}

const TextureRule *texture_rules_find(const CsgJob *job, const Map *map) {
    const CsgOptions *options = job->options;
    const char *suffix = job->rules->unlisted_suffix;
    TextureRule *rules = NEW(job->arena, TextureRule, map->textures.count);
    for (int i = 0; i < map->textures.count; i++) {
        TextureRule rule = texture_rule_find(job->rules->textures, map->textures.at[i]);
        if ((rule.flags & SURF_TRIGGER && options->draw_triggers) ||
            (rule.flags & SURF_SKIP && options->draw_skip))
            rule.face_kind = FACE_DRAWN;
        if (rule.contents == CONTENTS_SKY && options->lit_sky)
            rule.flags &= ~(unsigned)SURF_UNLIT;
        if (rule.face_kind == FACE_DRAWN && suffix &&
            text_ends_alike(map->textures.at[i], suffix) &&
            strlen(map->textures.at[i]) <= MIPTEX_NAME_SIZE)
            rule.face_kind = FACE_UNLISTED;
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

int contents_rank(const CsgRules *rules, int contents) {
    int rank = 0;
    while (rules->contents_order[rank] && rules->contents_order[rank] != contents)
        rank++;
    return rank;
}

// Of two faces in one plane, exactly one stays.
static bool wins_plane(const Brush *own, const Brush *other) {
    if (own->props->coarser_wins && own->detail != other->detail)
        return own->detail < other->detail;
    if (own->props->priority != other->props->priority)
        return own->props->priority > other->props->priority;
    return own > other;
}

// Nothing is drawn in a collision hull, and finer detail never cuts coarser.
static void effects_in_clip_hull(const Brush *own, const Brush *other, uint8_t *effects) {
    const int finer = other->props->clip_detail - own->props->clip_detail;
    const bool removes = finer <= 0 && own->clip_rank <= other->clip_rank;
    const bool wins_tie = !finer & (own->clip_rank == other->clip_rank) & (own > other);
    effects[CONTACT_INSIDE] = effects[CONTACT_FACING] = removes ? EFFECT_REMOVE : EFFECT_NONE;
    effects[CONTACT_FLUSH] = (removes & !wins_tie) ? EFFECT_REMOVE : EFFECT_NONE;
}

static bool is_clear(const CsgJob *job, int contents) {
    return contents > 0 ? contents != CONTENTS_DETAIL_WALL
                        : job->rules->liquids_are_clear && contents_are_liquid(contents);
}

// A face under water is kept apart from one above it, and one that looks into the sky is not drawn.
static ClipEffect effect_of_surrounding(const Brush *other, FaceContact contact) {
    return contact != CONTACT_FLUSH && other->contents < CONTENTS_SOLID ? EFFECT_SPLIT
                                                                        : EFFECT_NONE;
}

static ClipEffect effect_in_drawn_hull(const CsgJob *job, const Brush *own, const Brush *other,
                                       FaceContact contact) {
    if (other->contents == CONTENTS_EMPTY ||
        other->detail - other->props->chop_down > own->detail + own->props->chop_up)
        return EFFECT_NONE;
    if (other->contents == CONTENTS_SPLITFACE)
        return contact == CONTACT_FLUSH ? EFFECT_NONE : EFFECT_MARK;

    // The tree is cut by coarser faces before finer ones exist, so it needs them whole.
    const ClipEffect covered = other->detail > own->detail ? EFFECT_HIDE : EFFECT_REMOVE;
    if (own->rank == other->rank) {
        if (contact == CONTACT_FLUSH)
            return wins_plane(own, other) ? EFFECT_NONE : covered;
        const bool kept = own->props->keeps_inner_faces || other->props->keeps_inner_faces;
        return kept && is_clear(job, own->contents) ? EFFECT_NONE : covered;
    }
    if (own->rank > other->rank)
        return effect_of_surrounding(other, contact);
    const bool seen_within = own->contents == CONTENTS_EMPTY
                                 ? !contents_are_opaque(other->contents)
                                 : contact == CONTACT_INSIDE && is_clear(job, other->contents);
    return seen_within ? effect_of_surrounding(other, contact) : covered;
}

void effects_on_faces(const CsgJob *job, int hull, const Brush *own, const Brush *other,
                      uint8_t effects[CONTACT_COUNT]) {
    if (hull) {
        effects_in_clip_hull(own, other, effects);
        return;
    }
    for (FaceContact contact = 0; contact < CONTACT_COUNT; contact++)
        effects[contact] = (uint8_t)effect_in_drawn_hull(job, own, other, contact);
}

int side_face_kind(const CsgScene *scene, const Brush *brush, int side) {
    const TextureRule *rule = side_rule(scene, brush, side);
    int kind = rule->face_kind;
    if (brush->textured.flags & BRUSH_HINT && kind != FACE_HINT)
        return FACE_SKIP;
    if (brush->props->invisible && kind < FACE_NULL && rule->contents != CONTENTS_SKY)
        kind = FACE_NULL;
    const bool bounds_nothing = brush->contents == CONTENTS_ILLUSIONARY ||
                                brush->contents == CONTENTS_SPLITFACE ||
                                brush->textured.flags & BRUSH_CLIP;
    return kind == FACE_NULL && bounds_nothing ? FACE_SKIP : kind;
}
