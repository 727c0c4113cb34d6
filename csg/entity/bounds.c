#include "csg/entity/bounds.h"

#include "csg/brush/shape.h"
#include "csg/game/rules.h"

static Box brush_extent(const Job *job, const Scene *scene, const Brush *brush) {
    const Solid *solid = &brush->solids[0];
    if (!solid->count)
        return box_empty();
    if (brush->matter != CONTENTS_EMPTY || brush->nature.flags & (BRUSH_CLIP | BRUSH_HINT))
        return solid->bounds;

    // Nothing is there but its faces.
    Arena *scratch = &job->run->worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    Cell cell = cell_of_solid(scratch, scene, solid);
    Box extent = box_empty();
    for (int i = 0; i < solid->count; i++)
        if (side_rule(scene, brush, brush->facets.at[i].side)->look != LOOK_NONE)
            extent = box_union(extent, winding_bounds(cell_face(&cell, i).winding));
    arena_release(scratch, mark);
    return extent;
}

static void bound_model(const Job *job, const Scene *scene, Model *model) {
    Entity *keys = &scene->entities.at[model->entity];
    Box extent = box_empty();
    for (int i = 0; i < model->brush_count; i++)
        extent =
            box_union(extent, brush_extent(job, scene, &scene->brushes.at[model->first_brush + i]));
    if (box_is_empty(extent)) {
        log_warning(job->log, keys->place, "this %s has no brush that can be built; give it one",
                    entity_class(keys));
        extent = (Box){0};
    }
    model->bounds = job->rules->bound(job, keys, model, extent);
}

void models_bound(const Job *job, Scene *scene) {
    for (int i = 0; i < scene->models.count; i++)
        bound_model(job, scene, &scene->models.at[i]);
}
