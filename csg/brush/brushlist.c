// For each model: version 1, its number, and its counts of brushes and planes. For each brush: its
// bounds, contents and count of planes, and then the planes that its bounds do not imply.
#include "csg/brush/brushlist.h"

#include "csg/brush/cell.h"

enum { LIST_VERSION = 1, LISTED_CLIP = -8 };

// Empty if the brush is not to be listed.
static int listed_contents(const Brush *brush) {
    if (!brush->solids[0].count || brush->treatment->matter == MATTER_MIST)
        return CONTENTS_EMPTY;
    return brush->matter == MATTER_CLIP ? LISTED_CLIP : matter_contents(brush->matter);
}

static void write_vector(Buffer *out, Vec3 vector) {
    for (int axis = 0; axis < 3; axis++)
        buffer_f32(out, (float)vector.v[axis]);
}

static int write_brush(Buffer *out, const Brush *brush) {
    write_vector(out, brush->solids[0].bounds.mins);
    write_vector(out, brush->solids[0].bounds.maxs);
    buffer_u16(out, (uint16_t)listed_contents(brush));
    const size_t count_at = out->size;
    buffer_u16(out, 0);
    int count = 0;
    for (int i = 0; i < brush->facets.count; i++) {
        const Plane plane = brush->facets.at[i].plane;
        if (wall_of_normal(plane.normal) < 0) {
            write_vector(out, plane.normal);
            buffer_f32(out, (float)plane.dist);
            count++;
        }
    }
    store_u16(out->data + count_at, (uint16_t)count);
    return count;
}

BspxLump brush_list_lump(const Job *job, const Scene *scene) {
    Buffer out = {.arena = job->arena};
    for (int m = 0; m < scene->models.count; m++) {
        const Model *model = &scene->models.at[m];
        buffer_u32(&out, LIST_VERSION);
        buffer_i32(&out, m);
        const size_t counts_at = out.size;
        buffer_extend(&out, 2 * sizeof(uint32_t));
        int brushes = 0, planes = 0;
        for (int i = 0; i < model->brush_count; i++) {
            const Brush *brush = &scene->brushes.at[model->first_brush + i];
            if (listed_contents(brush) != CONTENTS_EMPTY) {
                planes += write_brush(&out, brush);
                brushes++;
            }
        }
        store_u32(out.data + counts_at, (uint32_t)brushes);
        store_u32(out.data + counts_at + sizeof(uint32_t), (uint32_t)planes);
    }
    return (BspxLump){"BRUSHLIST", buffer_bytes(&out)};
}
