#include "csg/entity/gather.h"

#include "csg/entity/place.h"
#include "csg/game/rules.h"

typedef struct {
    const Job *job;
    const HullShapes *shapes;
    Scene scene;
    Strings group_names; // each group's keys, as one text
    HashTable group_lookup;
} Gatherer;

static bool is_lighting_key(const KeyValue *pair) {
    static const char *const others[] = {"_tb_", "_chop", "_mirrorinside", "_noclipfaces",
                                         "_hulls"};
    for (int i = 0; i < COUNT_OF(others); i++)
        if (text_starts(pair->key, others[i]))
            return false;
    return pair->key[0] == '_' && *pair->value;
}

// Entities that are lit alike share a group, so that their faces may be merged.
static int find_group(Gatherer *gatherer, const Entity *keys) {
    Arena *arena = gatherer->job->arena;
    Entity group = {.place = keys->place};
    Buffer name = {.arena = arena};
    if (text_alike(entity_class(keys), "func_detail_illusionary"))
        buffer_print(&name, "casts no shadow");
    for (int i = 0; i < keys->pairs.count; i++) {
        const KeyValue *pair = &keys->pairs.at[i];
        if (is_lighting_key(pair)) {
            ARRAY_PUSH(arena, &group.pairs, *pair);
            buffer_print(&name, "\"%s\" \"%s\"", pair->key, pair->value);
        }
    }
    if (!name.size)
        return -1;
    const uint64_t hash = hash_bytes(0, name.data, name.size);
    for (HashProbe p = hash_probe(&gatherer->group_lookup, hash); hash_next(&p);)
        if (text_equal(gatherer->group_names.at[p.index], buffer_text(&name)))
            return p.index;
    entity_set(arena, &group, "classname", text_lower(arena, entity_class(keys)));
    ARRAY_PUSH(arena, &gatherer->group_names, buffer_text(&name));
    const int index = ARRAY_PUSH(arena, &gatherer->scene.groups, group);
    hash_insert(arena, &gatherer->group_lookup, hash, index);
    return index;
}

static const Treatment *read_treatment(Gatherer *gatherer, const Entity *keys, bool merged) {
    const Job *job = gatherer->job;
    Treatment *treatment = NEW(job->arena, Treatment, 1);
    *treatment = (Treatment){
        .in_world = gatherer->scene.models.count == 1,
        .hulls = HULL_DRAWN | HULLS_CLIP,
        .group = merged && job->rules->keeps_group_keys ? find_group(gatherer, keys) : -1,
    };
    job->rules->treat(job, keys, treatment);
    for (int hull = 1; hull < MAX_HULLS && job->rules->has_hull_shapes; hull++)
        treatment->shapes[hull] = hull_shape_for(job, gatherer->shapes, keys, hull);
    return treatment;
}

// Adds an entity's brushes to the newest model.
static void add_brushes(Gatherer *gatherer, const MapEntity *entity, bool merged) {
    const Job *job = gatherer->job;
    Scene *scene = &gatherer->scene;
    if (!entity->brushes.count)
        return;
    const Treatment *treatment = read_treatment(gatherer, &entity->keys, merged);
    const unsigned hulls = job->settings->no_clip ? HULL_DRAWN : (1u << job->game->hull_count) - 1;
    for (int i = 0; i < entity->brushes.count && treatment->hulls; i++) {
        Brush brush = {
            .source = &entity->brushes.at[i],
            .treatment = treatment,
            .nature = brush_nature(scene->textures, &entity->brushes.at[i]),
            .model = scene->models.count - 1,
            .hulls = treatment->hulls,
            .detail = treatment->detail,
            .group = treatment->group,
        };
        brush.matter = brush.clip_matter = brush.nature.matter;
        job->rules->admit(job, &brush);
        brush.hulls &= hulls;
        brush.rank = rules_rank(job->rules, brush.matter);
        brush.clip_rank = rules_rank(job->rules, brush.clip_matter);
        // The pieces that it cuts out of other faces go in a group, or bsp would merge them back.
        if (brush.matter == MATTER_SPLITTER)
            brush.group =
                ARRAY_PUSH(job->arena, &scene->groups, (Entity){.place = brush.source->place});
        ARRAY_PUSH(job->arena, &scene->brushes, brush);
        scene->models.at[brush.model].brush_count++;
    }
}

static void add_entity(Gatherer *gatherer, const MapEntity *entity) {
    const Job *job = gatherer->job;
    Scene *scene = &gatherer->scene;
    const int index = ARRAY_PUSH(job->arena, &scene->entities, entity->keys);
    if (!entity->has_model)
        return;
    const Model model = {.entity = index,
                         .first_brush = scene->brushes.count,
                         .pivot = entity_pivot(job, entity),
                         .spins = entity->spins};
    const int number = ARRAY_PUSH(job->arena, &scene->models, model);
    add_brushes(gatherer, entity, false);
    if (number)
        entity_set(job->arena, &scene->entities.at[index], "model",
                   text_print(job->arena, "*%d", number));
}

Scene scene_gather(const Job *job, const Map *map, const TextureRule *textures,
                   const HullShapes *shapes) {
    Gatherer gatherer = {job, shapes, {.textures = textures}};
    ARRAY_RESERVE(job->arena, &gatherer.scene.brushes, map->brush_count);
    add_entity(&gatherer, &map->entities.at[0]);
    for (int i = 1; i < map->entities.count; i++)
        if (rules_merge_class(job->rules, &map->entities.at[i].keys))
            add_brushes(&gatherer, &map->entities.at[i], true);
    for (int i = 1; i < map->entities.count; i++)
        if (!rules_merge_class(job->rules, &map->entities.at[i].keys))
            add_entity(&gatherer, &map->entities.at[i]);
    return gatherer.scene;
}
