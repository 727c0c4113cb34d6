#include "csg/brush/effect.h"

#include "csg/game/rules.h"

// Of two faces in one plane, exactly one stays.
static bool wins_plane(const Brush *own, const Brush *other) {
    if (own->treatment->coarser_wins && own->detail != other->detail)
        return own->detail < other->detail;
    if (own->treatment->priority != other->treatment->priority)
        return own->treatment->priority > other->treatment->priority;
    return own > other;
}

// Nothing is drawn in a collision hull, and finer detail never cuts coarser.
static Effect effect_in_clip_hull(const Brush *own, const Brush *other, Contact contact) {
    const int finer = other->treatment->clip_detail - own->treatment->clip_detail;
    if (finer > 0 || own->clip_rank > other->clip_rank)
        return EFFECT_NONE;
    const bool equals = !finer && own->clip_rank == other->clip_rank;
    return contact == CONTACT_FLUSH && equals && own > other ? EFFECT_NONE : EFFECT_REMOVE;
}

static bool is_clear(const Job *job, int matter) {
    return matter > 0 ? matter != MATTER_WALL
                      : job->rules->liquids_are_clear && matter_is_liquid(matter);
}

// A face under water is kept apart from one above it, and one that looks into the sky is not drawn.
static Effect effect_of_surrounding(const Brush *other, Contact contact) {
    return contact != CONTACT_FLUSH && other->matter < CONTENTS_SOLID ? EFFECT_SPLIT : EFFECT_NONE;
}

Effect effect_on_face(const Job *job, int hull, const Brush *own, const Brush *other,
                      Contact contact) {
    if (hull)
        return effect_in_clip_hull(own, other, contact);
    if (other->matter == CONTENTS_EMPTY ||
        other->detail - other->treatment->chop_down > own->detail + own->treatment->chop_up)
        return EFFECT_NONE;
    if (other->matter == MATTER_SPLITTER)
        return contact == CONTACT_FLUSH ? EFFECT_NONE : EFFECT_MARK;

    // The tree is cut by coarser faces before finer ones exist, so it needs them whole.
    const Effect covered = other->detail > own->detail ? EFFECT_HIDE : EFFECT_REMOVE;
    if (own->rank == other->rank) {
        if (contact == CONTACT_FLUSH)
            return wins_plane(own, other) ? EFFECT_NONE : covered;
        const bool kept = own->treatment->keeps_inner_faces || other->treatment->keeps_inner_faces;
        return kept && is_clear(job, own->matter) ? EFFECT_NONE : covered;
    }
    if (own->rank > other->rank)
        return effect_of_surrounding(other, contact);
    const bool seen_within = own->matter == CONTENTS_EMPTY
                                 ? !contents_are_opaque(other->matter)
                                 : contact == CONTACT_INSIDE && is_clear(job, other->matter);
    return seen_within ? effect_of_surrounding(other, contact) : covered;
}

Look side_look(const Scene *scene, const Brush *brush, int side) {
    const TextureRule *rule = side_rule(scene, brush, side);
    Look look = rule->look;
    if (brush->nature.flags & BRUSH_HINT && look != LOOK_HINT)
        return LOOK_NONE;
    if (brush->treatment->invisible && look < LOOK_NULL && rule->matter != CONTENTS_SKY)
        look = LOOK_NULL;
    const bool bounds_nothing = brush->matter == MATTER_MIST || brush->matter == MATTER_SPLITTER ||
                                brush->nature.flags & BRUSH_CLIP;
    return look == LOOK_NULL && bounds_nothing ? LOOK_NONE : look;
}
