#include "csg/entity/reuse.h"

#define KEY "zhlt_usemodel"

static int find_owner(const Entities *entities, const char *name) {
    for (int i = 1; i < entities->count; i++)
        if (text_equal(entity_value(&entities->at[i], "targetname"), name) &&
            !entity_has(&entities->at[i], KEY))
            return i;
    return -1;
}

// The index of the entity that it must follow.
static int borrow_model(const Job *job, Entities *entities, int index) {
    Entity *entity = &entities->at[index];
    const char *name = entity_value(entity, KEY);
    const int owner = find_owner(entities, name);
    if (owner >= 0)
        entity_set(job->arena, entity, "model", entity_value(&entities->at[owner], "model"));
    else if (text_alike(name, "null"))
        entity_remove(entity, "model");
    else
        log_error(job->log, entity_place(entity, KEY),
                  KEY " names \"%s\", but no entity of that name has a model of its own; correct "
                      "the name",
                  name);
    if (owner >= 0 && !entity_has(entity, "origin"))
        log_warning(job->log, entity_place(entity, KEY),
                    "nothing says where the borrowed model goes; give the entity an ORIGIN brush");
    return owner;
}

void models_reuse(const Job *job, Entities *entities) {
    // An entity sorts at twice its index, and a borrower just after an owner that comes later.
    uint64_t *order = NEW(job->arena, uint64_t, entities->count);
    for (int i = 0; i < entities->count; i++) {
        const bool borrows = i && entity_has(&entities->at[i], KEY);
        const int owner = borrows ? borrow_model(job, entities, i) : -1;
        order[i] = (uint64_t)(owner > i ? 2 * owner + 1 : 2 * i) << 32 | (uint32_t)i;
    }
    sort_u64(job->arena, order, entities->count);
    const Entity *old = COPY(job->arena, Entity, entities->at, entities->count);
    for (int i = 0; i < entities->count; i++)
        entities->at[i] = old[(uint32_t)order[i]];
}
