// What an engine needs to shade bumps: the way from each luxel to its light, and the smoothed
// normals of the faces. Both are in the frame of the texture, whose bumps they meet.
#include "rad/bspx/bspx.h"

// Along the texture's s axis, against its t axis, and along the normal. The first two are made
// square to the normal, as FTEQW makes them.
typedef struct {
    Vec3f axes[3];
} TextureFrame;

static TextureFrame frame_of(const Scene *scene, int face, Vec3 normal) {
    const BspTexinfo *texinfo = &scene->bsp.texinfos.at[scene->bsp.faces.at[face].texinfo];
    TextureFrame frame = {.axes[2] = vec3_narrow(normal)};
    for (int i = 0; i < 2; i++) {
        const float *axis = texinfo->axes[i];
        const Vec3 along = vec3_scale(vec3(axis[0], axis[1], axis[2]), i ? -1 : 1);
        frame.axes[i] = vec3_narrow(vec3_unit(vec3_step(along, normal, -vec3_dot(along, normal))));
    }
    return frame;
}

static const uint8_t *encode_style(Arena *arena, const Scene *scene, const Filter *filter,
                                   Arena *scratch, Layer by_slot) {
    const SampleGrid *grid = filter->grid;
    const LitFace *face = grid->face;
    const Layer on_grid = layer_new(scratch, by_slot.style, grid->count);
    for (int i = 0; i < grid->count; i++)
        layer_set(on_grid, i,
                  grid->slots[i] == NO_SLOT ? grey(0) : layer_at(by_slot, grid->slots[i]));
    Filter linear = *filter; // -blurclamp goes by brightness, which a direction has not
    linear.clamp = 0;
    const Layer sums = filter_layer(scratch, &linear, on_grid);

    const TextureFrame frame = frame_of(scene, face->index, face->plane.normal);
    uint8_t *bytes = NEW_RAW(arena, uint8_t, 3 * luxel_count(face));
    for (int i = 0; i < luxel_count(face); i++) {
        Vec3 way;
        for (int axis = 0; axis < 3; axis++)
            way.v[axis] = vec3f_dot(layer_at(sums, i), frame.axes[axis]);
        way.z = fabs(way.z); // a liquid takes light from behind as if it came from before
        const double length = vec3_length(way);
        way = length > 1e-9 && length < 1e30 ? vec3_scale(way, 1 / length) : vec3(0, 0, 1);
        for (int axis = 0; axis < 3; axis++)
            bytes[3 * i + axis] = (uint8_t)clamp_double(128 * (way.v[axis] + 1) + 0.5, 0, 255);
    }
    return bytes;
}

void directions_encode(Arena *arena, const Scene *scene, const Filter *filter, const Layers *sums,
                       Lightmap *lightmap) {
    for (int i = 0; i < lightmap->count + lightmap->lost_count; i++) {
        StyleMap *map = &lightmap->maps[i];
        for (int l = 0; l < sums->list.count; l++)
            if (sums->list.at[l].style == map->style)
                map->directions = encode_style(arena, scene, filter, sums->arena, sums->list.at[l]);
    }
}

static void write_vector(Buffer *out, Vec3f vector) {
    for (int axis = 0; axis < 3; axis++)
        buffer_f32(out, vector.v[axis]);
}

// A count of vectors, the vectors, and then for each of the BSP's surfedges the numbers of three:
// the normal and the two tangents at the corner where it starts.
Bytes normals_lump(Arena *arena, const Scene *scene) {
    enum { CORNER_RECORD = 12 };
    const size_t size = CORNER_RECORD * (size_t)scene->bsp.surfedges.count;
    uint8_t *corners = NEW(arena, uint8_t, size);
    Buffer out = {.arena = arena};
    uint32_t count = 0;
    buffer_u32(&out, count);
    for (int i = 0; i < scene->faces.count; i++) {
        const LitFace *face = &scene->faces.at[i];
        const BspFace *stored = &scene->bsp.faces.at[i];
        for (int corner = 0; corner < stored->edge_count; corner++) {
            if (face->normals || corner == 0) { // a flat face's corners share theirs
                const TextureFrame frame = frame_of(
                    scene, i,
                    face->normals ? vec3_widen(face->normals[2 * corner]) : face->plane.normal);
                for (int j = 0; j < 3; j++, count++)
                    write_vector(&out, frame.axes[(j + 2) % 3]);
            }
            uint8_t *record = corners + CORNER_RECORD * (size_t)(stored->first_edge + corner);
            for (size_t j = 0; j < 3; j++)
                store_u32(record + 4 * j, count - 3 + (uint32_t)j);
        }
    }
    store_u32(out.data, count);
    buffer_append(&out, corners, size);
    return buffer_bytes(&out);
}
