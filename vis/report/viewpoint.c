#include "vis/report/viewpoint.h"

#include "common/base/bitset.h"
#include "common/cli/summary.h"

static int commonest_first(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const ClassCount *)b)->count, ((const ClassCount *)a)->count);
}

static int class_index(Arena *arena, Viewpoint *view, HashTable *table, const char *name) {
    const uint64_t hash = hash_text_alike(name);
    for (HashProbe probe = hash_probe(table, hash); hash_next(&probe);)
        if (text_alike(view->classes.at[probe.index].name, name))
            return probe.index;
    const int index = ARRAY_PUSH(arena, &view->classes, (ClassCount){name});
    hash_insert(arena, table, hash, index);
    return index;
}

Viewpoint viewpoint_find(Arena *arena, const Bsp *bsp, const Survey *survey, Vec3 at) {
    Viewpoint view = {at, bsp_leaf_at(bsp, 0, at)};
    view.seen = in_view_from(arena, bsp, survey, view.leaf);
    view.load = in_view_load(bsp, survey, view.seen);
    HashTable table = {0};
    BITSET_EACH(actor, view.seen.actors, bitset_words(survey->actors.count)) {
        const Entity *entity = &survey->entities.at[survey->actors.at[actor].entity];
        const int index = class_index(arena, &view, &table, entity_class(entity));
        view.classes.at[index].count++;
    }
    sort_stable(arena, view.classes.at, view.classes.count, sizeof(ClassCount), commonest_first,
                NULL);
    return view;
}

// The members of a bitset, each plus `first`, as a JSON array.
static const char *json_members(Arena *arena, const uint64_t *set, int size, int first) {
    Buffer list = {.arena = arena};
    BITSET_EACH(bit, set, bitset_words(size))
        buffer_print(&list, "%s%d", list.size ? ", " : "", bit + first);
    return text_print(arena, "[%s]", buffer_text(&list));
}

static const char *json_entities(Arena *arena, const Survey *survey, const Viewpoint *view) {
    Buffer list = {.arena = arena};
    BITSET_EACH(actor, view->seen.actors, bitset_words(survey->actors.count)) {
        const int entity = survey->actors.at[actor].entity;
        buffer_print(&list, "%s{\"entity\": %d, \"class\": ", list.size ? ", " : "", entity);
        json_string(&list, entity_class(&survey->entities.at[entity]));
        buffer_print(&list, "}");
    }
    return text_print(arena, "[%s]", buffer_text(&list));
}

void viewpoint_report(Run *run, const Bsp *bsp, const Survey *survey, const Viewpoint *view) {
    Arena *arena = run->arena;
    const BspModel *world = &bsp->models.at[0];
    Buffer hulls = {.arena = arena}, json_hulls = {.arena = arena};
    for (int hull = 0; hull < survey->game->hull_count; hull++) {
        const char *name = contents_name(bsp_contents_at(bsp, 0, hull, view->at));
        buffer_print(&hulls, "%shull %d %s", hull ? ", " : "", hull, name);
        buffer_print(&json_hulls, "%s\"%s\"", hull ? ", " : "", name);
    }
    log_info(run->log, VEC3_FORMAT " is in leaf %d: %s", VEC3_PARTS(view->at), view->leaf,
             buffer_text(&hulls));
    if (!view->leaf)
        log_notice(run->log, NOWHERE,
                   "the point is in a wall or outside the map, from where engines show everything; "
                   "give a point at eye height");
    log_info(run->log, "it sees %d of %d leaves, %d of %d faces and %d of %d entities",
             view->load.leaves, world->visleafs, view->load.faces, world->face_count,
             view->load.entities, survey->actors.count);
    for (int i = 0; i < view->classes.count; i++)
        log_info(run->log, "%6d %s", view->classes.at[i].count, view->classes.at[i].name);

    run_json(run, "at",
             text_print(arena,
                        "{\"point\": [%.10g, %.10g, %.10g], \"leaf\": %d, \"contents\": [%s], "
                        "\"leaves\": %s, \"faces\": %s, \"entities\": %s}",
                        VEC3_PARTS(view->at), view->leaf, buffer_text(&json_hulls),
                        json_members(arena, view->seen.leaves, world->visleafs, 1),
                        json_members(arena, view->seen.faces, bsp->faces.count, 0),
                        json_entities(arena, survey, view)));
}
