// -wrbrushes: the brushes themselves, for engines that collide with them and not with hulls.
#include "csg/brush.h"

enum { LIST_VERSION = 1, LISTED_CLIP = -8 };

// Empty if the brush is not to be listed.
static int listed_contents(const Brush *brush) {
    if (!brush->hulls[0].count || brush->props->contents == CONTENTS_ILLUSIONARY)
        return CONTENTS_EMPTY;
    return brush->contents == CONTENTS_CLIP ? LISTED_CLIP : contents_as_stored(brush->contents);
}

static void write_vector(Buffer *out, Vec3 vector) {
    for (int axis = 0; axis < 3; axis++)
        buffer_f32(out, (float)vector.v[axis]);
}

static int write_brush(Buffer *out, const Brush *brush) {
    write_vector(out, brush->hulls[0].bounds.mins);
    write_vector(out, brush->hulls[0].bounds.maxs);
    buffer_u16(out, (uint16_t)listed_contents(brush));
    const size_t count_at = out->size;
    buffer_u16(out, 0);
    int count = 0;
    for (int i = 0; i < brush->sides.count; i++) {
        const Plane plane = brush->sides.at[i].plane;
        if (box_side_of_normal(plane.normal) < 0) {
            write_vector(out, plane.normal);
            buffer_f32(out, (float)plane.dist);
            count++;
        }
    }
    store_u16(out->data + count_at, (uint16_t)count);
    return count;
}

// The BSPX lump with which FTE and others collide boxes of any size against the brushes.
// For each model: version 1, its number, and its counts of brushes and planes. For each brush: its
// bounds, contents and count of planes, and then the planes that its bounds do not imply.
BspxLump brush_list_lump(const CsgJob *job, const CsgScene *scene) {
    Buffer out = {.arena = job->arena};
    for (int m = 0; m < scene->models.count; m++) {
        const BrushModel *model = &scene->models.at[m];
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
