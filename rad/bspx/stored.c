// Reads light back from a BSP and the files beside it, for the preview and for -litonly. As in the
// engines, a lump or a file of the wrong size is passed over.
#include "rad/bspx/stored.h"

#include "common/sys/file.h"

enum { DECOUPLED_RECORD = 40, GRID_NODE_RECORD = 44, GRID_LEAF_HEADER = 24, LIT_HEADER = 8 };

// An octree over 32-bit indices is no deeper, unless it is damaged and circles.
enum { MOST_DEPTH = 40 };

Bytes bspx_find(const Bsp *bsp, const char *name) {
    for (int i = 0; i < bsp->bspx.count; i++)
        if (text_equal(bsp->bspx.at[i].name, name))
            return bsp->bspx.at[i].data;
    return (Bytes){0};
}

static Bytes lump_of_size(const Bsp *bsp, const char *name, size_t size) {
    const Bytes lump = bspx_find(bsp, name);
    return lump.size == size ? lump : (Bytes){0};
}

LightmapLayout layout_along(const Bsp *bsp, const BspFace *face, BspTexinfo texinfo) {
    Bsp retextured = *bsp;
    BspFace same = *face;
    retextured.texinfos.at = &texinfo;
    same.texinfo = 0;
    return (LightmapLayout){texinfo, bsp_face_extent(&retextured, &same), ORDINARY_SHIFT, -1};
}

LightmapLayout layout_shifted(const Bsp *bsp, const BspFace *face, int shift) {
    BspTexinfo texinfo = bsp->texinfos.at[face->texinfo];
    for (int i = 0; i < 8; i++)
        texinfo.axes[i / 4][i % 4] *= LUXEL_SIZE / (float)(1 << shift);
    LightmapLayout layout = layout_along(bsp, face, texinfo);
    layout.shift = shift;
    return layout;
}

// `styles` has an entry of `width` bytes for each. One that a byte cannot number ends the list.
static void read_styles(LightmapLayout *layout, Bytes styles, size_t width) {
    layout->style_count = 0;
    for (size_t at = 0; at + width <= styles.size && at < MOST_STYLES * width; at += width) {
        const int style = width == 1 ? styles.data[at] : load_u16(styles.data + at);
        if (style >= NO_STYLE)
            break;
        layout->styles[layout->style_count++] = (uint8_t)style;
    }
}

static void override_styles(const Bsp *bsp, LightmapLayout *layouts) {
    const Bytes wide = bspx_find(bsp, "LMSTYLE16");
    const Bytes lump = wide.size ? wide : bspx_find(bsp, "LMSTYLE");
    const size_t each = lump.size / (size_t)bsp->faces.count;
    for (int i = 0; i < bsp->faces.count && each; i++)
        read_styles(&layouts[i], bytes_slice(lump, i * each, each), wide.size ? 2 : 1);
}

static void read_decoupled(Reader *in, LightmapLayout *layout) {
    layout->extent = (LightmapExtent){0};
    for (int axis = 0; axis < 2; axis++)
        layout->extent.size[axis] = read_u16(in);
    layout->offset = read_i32(in);
    for (int i = 0; i < 8; i++) {
        const float value = read_f32(in) * LUXEL_SIZE;
        layout->texinfo.axes[i / 4][i % 4] = fabsf(value) < 1e9f ? value : 0;
    }
}

LightmapLayout *layouts_read(Arena *arena, const Bsp *bsp, LuxelKind kind) {
    const size_t count = (size_t)bsp->faces.count;
    const Bytes shifts = lump_of_size(bsp, "LMSHIFT", count);
    Reader offsets = {lump_of_size(bsp, "LMOFFSET", 4 * count)};
    Reader records = {lump_of_size(bsp, "DECOUPLED_LM", DECOUPLED_RECORD * count)};
    if ((kind == LUXELS_SHIFTED && !shifts.size) ||
        (kind == LUXELS_DECOUPLED && !records.bytes.size))
        return NULL;
    LightmapLayout *layouts = NEW_RAW(arena, LightmapLayout, count);
    for (size_t i = 0; i < count; i++) {
        const BspFace *face = &bsp->faces.at[i];
        const bool is_shifted = kind == LUXELS_SHIFTED;
        layouts[i] = layout_shifted(
            bsp, face, is_shifted ? min_int(shifts.data[i], MOST_SHIFT) : ORDINARY_SHIFT);
        layouts[i].offset =
            is_shifted && offsets.bytes.size ? read_i32(&offsets) : face->light_offset;
        read_styles(&layouts[i], (Bytes){face->styles, MAX_FACE_STYLES}, 1);
        if (kind == LUXELS_DECOUPLED)
            read_decoupled(&records, &layouts[i]);
    }
    if (kind != LUXELS_ORDINARY)
        override_styles(bsp, layouts);
    return layouts;
}

typedef struct {
    int32_t low[3], size[3];
    const uint8_t **points; // each at its count of styles
} StoredGridLeaf;

struct StoredGrid {
    Vec3 step, origin;
    uint32_t root;
    Bytes nodes;
    ARRAY(StoredGridLeaf) leaves;
};

static Vec3 read_vec3(Reader *in) {
    Vec3 value;
    for (int axis = 0; axis < 3; axis++) {
        value.v[axis] = read_f32(in);
        in->failed |= !(fabs(value.v[axis]) < 1e9);
    }
    return value;
}

static void read_grid_leaf(Arena *arena, Reader *in, StoredGridLeaf *leaf) {
    double count = 1;
    for (int axis = 0; axis < 3; axis++)
        leaf->low[axis] = read_i32(in);
    for (int axis = 0; axis < 3; axis++)
        count *= leaf->size[axis] = max_int(read_i32(in), 0);
    in->failed |= count > (double)(in->bytes.size - in->offset);
    if (in->failed)
        return;
    leaf->points = NEW_RAW(arena, const uint8_t *, count);
    for (size_t i = 0; i < (size_t)count && !in->failed; i++) {
        leaf->points[i] = read_bytes(in, 1).data;
        if (!in->failed && *leaf->points[i] != SOLID_POINT)
            read_bytes(in, 4 * (size_t)*leaf->points[i]);
    }
}

static const StoredGrid *read_grid(Arena *arena, Bytes lump) {
    Reader in = {lump};
    StoredGrid *grid = NEW(arena, StoredGrid, 1);
    grid->step = read_vec3(&in);
    read_bytes(&in, 3 * sizeof(int32_t)); // the size, which the leaves imply
    grid->origin = read_vec3(&in);
    read_bytes(&in, 1); // the most styles at a point
    grid->root = read_u32(&in);
    grid->nodes = read_bytes(&in, GRID_NODE_RECORD * (size_t)read_count(&in, GRID_NODE_RECORD));
    const int leaves = read_count(&in, GRID_LEAF_HEADER);
    ARRAY_NEW(arena, &grid->leaves, leaves);
    for (int i = 0; i < leaves && !in.failed; i++)
        read_grid_leaf(arena, &in, &grid->leaves.at[i]);
    const bool has_steps = vec3_greatest(vec3_neg(grid->step)) < 0;
    return !in.failed && in.offset == lump.size && has_steps ? grid : NULL;
}

// A point's count of styles, which they follow; null in solid.
static const uint8_t *grid_point(const StoredGrid *grid, const int index[3]) {
    uint32_t link = grid->root;
    for (int depth = 0; depth < MOST_DEPTH && link < grid->nodes.size / GRID_NODE_RECORD; depth++) {
        Reader node = {grid->nodes, (size_t)link * GRID_NODE_RECORD};
        size_t child = 0;
        for (int axis = 0; axis < 3; axis++)
            child = 2 * child + (index[axis] >= read_i32(&node));
        link = load_u32(grid->nodes.data + node.offset + 4 * child);
    }
    if (link < GRID_LEAF || link - GRID_LEAF >= (uint32_t)grid->leaves.count)
        return NULL;
    const StoredGridLeaf *leaf = &grid->leaves.at[link - GRID_LEAF];
    for (int axis = 0; axis < 3; axis++)
        if (index[axis] < leaf->low[axis] ||
            (int64_t)index[axis] - leaf->low[axis] >= leaf->size[axis])
            return NULL;
    int64_t at = 0;
    for (int axis = 2; axis >= 0; axis--)
        at = at * leaf->size[axis] + index[axis] - leaf->low[axis];
    return *leaf->points[at] == SOLID_POINT ? NULL : leaf->points[at];
}

static Vec3f colour_of_bytes(const uint8_t *rgb) {
    return vec3f(rgb[0], rgb[1], rgb[2]);
}

Vec3f stored_grid_light(const StoredLight *light, Vec3 point) {
    const StoredGrid *grid = light->grid;
    Vec3f sum = vec3f(0, 0, 0);
    float total = 1e-9f;
    for (int corner = 0; corner < 8; corner++) {
        int index[3];
        float weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            const double at = clamp_double(
                (point.v[axis] - grid->origin.v[axis]) / grid->step.v[axis], -1e9, 1e9);
            index[axis] = (int)floor(at) + (corner >> axis & 1);
            weight *= (float)(1.000001 - fabs(at - index[axis]));
        }
        const uint8_t *styles = grid_point(grid, index);
        for (int i = 0; styles && i < styles[0]; i++)
            if (!light->style_is_off[styles[1 + 4 * i]])
                sum = vec3f_step(sum, colour_of_bytes(&styles[2 + 4 * i]), weight);
        total += styles ? weight : 0;
    }
    return vec3f_scale(sum, 1 / total);
}

// Where an engine may find a twin of the lighting lump.
typedef struct {
    LightView view;
    const char *name; // of a lump, or a file's extension
    int width;
    int32_t version; // of a file; 0 for a lump
} TwinSource;

static Bytes read_twin(Arena *arena, const Bsp *bsp, const char *path, const TwinSource *source) {
    Reader in = {0};
    if (!source->version)
        return bspx_find(bsp, source->name);
    if (!path ||
        file_read(arena, text_print(arena, "%s%s", path_stem(arena, path), source->name),
                  &in.bytes) ||
        !bytes_start_with(read_bytes(&in, 4), "QLIT") || read_i32(&in) != source->version)
        return (Bytes){0};
    return read_bytes(&in, in.bytes.size - LIT_HEADER);
}

StoredLight stored_light_read(Arena *arena, const Bsp *bsp, const char *path, LightView view) {
    // In the order that FTEQW tries them.
    static const TwinSource sources[] = {
        {VIEW_BEST, ".hdr", 4, LIT_HDR},         {VIEW_BEST, ".lit", 4, LIT_HDR},
        {VIEW_BEST, ".lit", 3, LIT_BYTES},       {VIEW_BEST, "LIGHTING_E5BGR9", 4},
        {VIEW_BEST, "RGBLIGHTING", 3},           {VIEW_ORDINARY, ".lit", 3, LIT_BYTES},
        {VIEW_DIRECTIONS, ".lux", 3, LIT_BYTES}, {VIEW_DIRECTIONS, ".dlit", 3, LIT_BYTES},
        {VIEW_DIRECTIONS, "LIGHTINGDIR", 3},
    };
    const int channels = bsp->format->light_channels;
    StoredLight light = {bsp, view, .width = channels};
    for (int kind = view == VIEW_ORDINARY ? 0 : LUXEL_KINDS - 1; kind >= 0 && !light.layouts;
         kind--)
        light.layouts = layouts_read(arena, bsp, (LuxelKind)kind);
    if (view == VIEW_GRID)
        light.grid = read_grid(arena, bspx_find(bsp, "LIGHTGRID_OCTREE"));
    else if (view != VIEW_DIRECTIONS)
        light.luxels = bsp->lighting;
    for (int i = 0; i < COUNT_OF(sources) && (channels == 1 || view == VIEW_DIRECTIONS); i++) {
        const Bytes twin =
            sources[i].view == view ? read_twin(arena, bsp, path, &sources[i]) : (Bytes){0};
        // Another compiler may leave the lighting lump empty, and keep the light in a twin alone.
        const bool fits = bsp->lighting.size
                              ? twin.size == bsp->lighting.size / channels * sources[i].width
                              : !sources[i].version;
        if (twin.size && fits) {
            light.luxels = twin;
            light.width = sources[i].width;
            break;
        }
    }
    return light;
}

static Vec3f decode_luxel(const uint8_t *bytes, int width) {
    if (width < 4)
        return width == 3 ? colour_of_bytes(bytes) : vec3f(*bytes, *bytes, *bytes);
    const uint32_t word = load_u32(bytes);
    Vec3f colour;
    for (int c = 0; c < 3; c++)
        colour.v[c] = ldexpf((float)(word >> c * HDR_BITS & ((1 << HDR_BITS) - 1)),
                             (int)(word >> 3 * HDR_BITS) - HDR_BIAS);
    return colour;
}

Vec3f stored_luxel(const StoredLight *light, const LightmapLayout *layout, int s, int t) {
    const int64_t first =
        (int64_t)layout->offset * light->width / light->bsp->format->light_channels;
    const int count =
        light->view == VIEW_DIRECTIONS ? min_int(layout->style_count, 1) : layout->style_count;
    Vec3f sum = vec3f(0, 0, 0);
    for (int i = 0; i < count && layout->offset >= 0; i++) {
        const int64_t luxel = i * layout_luxels(layout) + (int64_t)t * layout->extent.size[0] + s;
        const int64_t at = first + luxel * light->width;
        if (!light->style_is_off[layout->styles[i]] && bytes_hold(light->luxels, at, light->width))
            sum = vec3f_add(sum, decode_luxel(light->luxels.data + at, light->width));
    }
    return sum;
}
