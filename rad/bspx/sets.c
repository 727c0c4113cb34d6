// A face can have three lightmaps of the same light: the ordinary one, one shifted to another scale
// of its texture, and one decoupled from the texture. They all lie in the one lighting lump, so a
// .lit or a .lux serves each, and an engine that knows only the first never sees the others.
#include "rad/bspx/bspx.h"

#include <string.h>

// Stated limits. QSS packs lightmaps into pages of this side; and with 4 bytes of HDR for each, the
// luxels of all styles must leave a file within 32-bit offsets.
enum { MOST_SIDE = 256, MOST_FINE_LUXELS = 1 << 26, MOST_STORED_LUXELS = 1 << 27 };

static LightmapSet set_new(const Scene *scene) {
    Arena *arena = scene->run->arena;
    const int count = scene->faces.count;
    return (LightmapSet){NEW(arena, LightmapLayout, count), NEW(arena, bool, count),
                         NEW(arena, Lightmap, count)};
}

static bool fits(const LightmapLayout *layout) {
    return max_int(layout->extent.size[0], layout->extent.size[1]) <= MOST_SIDE;
}

// Along the two axes of the model that lie nearest the face's plane, so that the faces of a wall
// share their luxels however they are textured.
static LightmapLayout layout_decoupled(const Scene *scene, int face, double units) {
    const int across = vec3_major_axis(scene->faces.at[face].plane.normal);
    BspTexinfo texinfo = {0};
    texinfo.axes[0][across == 0] = texinfo.axes[1][across == 2 ? 1 : 2] =
        (float)(LUXEL_SIZE / units);
    return layout_along(&scene->bsp, &scene->bsp.faces.at[face], texinfo);
}

// Doubles the size of the luxels until the lightmap fits. False if it never does.
static bool lay_out(Scene *scene, int face, LuxelKind kind, LuxelSize size,
                    LightmapLayout *layout) {
    for (int doublings = 0; doublings <= 2 * MOST_SHIFT; doublings++) {
        *layout =
            kind == LUXELS_DECOUPLED
                ? layout_decoupled(scene, face, ldexp(size.units, doublings))
                : layout_shifted(&scene->bsp, &scene->bsp.faces.at[face], size.shift + doublings);
        if (fits(layout))
            return true;
        scene_notice_once(scene, "some faces get larger luxels than were asked for, since a "
                                 "lightmap has at most 256 a side; lower bsp's -subdivide");
    }
    return false;
}

// What each face asks for, by the nearest key: its group's, its entity's, or the world's.
static const LuxelSize *find_sizes(const Scene *scene) {
    Run *run = scene->run;
    const Entities *groups = &scene->side.groups;
    LuxelSize *of_models = NEW_RAW(run->arena, LuxelSize, scene->bsp.models.count);
    LuxelSize *of_groups = NEW_RAW(run->arena, LuxelSize, groups->count);
    LuxelSize *sizes = NEW_RAW(run->arena, LuxelSize, scene->faces.count);
    of_models[0] = luxel_size_of_world(scene);
    for (int i = 1; i < scene->bsp.models.count; i++)
        of_models[i] = luxel_size_of(run, scene->models[i].entity, of_models[0]);
    for (int i = 0; i < groups->count; i++)
        of_groups[i] = luxel_size_of(run, &groups->at[i], of_models[0]);
    for (int i = 0; i < scene->faces.count; i++) {
        const LitFace *face = &scene->faces.at[i];
        const LitModel *model = &scene->models[face->model];
        if (!face->has_lightmap || model->is_stripped || model->embed_resolution)
            sizes[i] = (LuxelSize){ORDINARY_SHIFT};
        else
            sizes[i] = face->group == model->entity ? of_models[face->model]
                                                    : of_groups[face->group - groups->at];
    }
    return sizes;
}

// Engines take a worldspawn's lightmap_scale for that of the ordinary lightmaps, unless LMSHIFT
// says otherwise. And some seek LMSTYLE only once they have found LMSHIFT.
static bool needs_shifts_anyway(const Scene *scene) {
    const Entity *world = scene_world(scene);
    return entity_has(world, "_lightmap_scale") || entity_has(world, "lightmap_scale") ||
           scene->options.luxel_texels != 0 || scene->options.face_styles > MAX_FACE_STYLES;
}

static void plan_by_keys(Scene *scene, LightmapSet *sets) {
    const LuxelSize *sizes = find_sizes(scene);
    if (needs_shifts_anyway(scene))
        sets[LUXELS_SHIFTED] = set_new(scene);
    for (LuxelKind kind = LUXELS_SHIFTED; kind < LUXEL_KINDS; kind++)
        for (int i = 0; i < scene->faces.count; i++) {
            if (kind == LUXELS_SHIFTED ? sizes[i].shift == ORDINARY_SHIFT : sizes[i].units == 0)
                continue;
            if (!sets[kind].layouts)
                sets[kind] = set_new(scene);
            sets[kind].is_own[i] = lay_out(scene, i, kind, sizes[i], &sets[kind].layouts[i]);
        }
}

static void plan_as_stored(const Scene *scene, LightmapSet *sets) {
    for (LuxelKind kind = LUXELS_ORDINARY; kind < LUXEL_KINDS; kind++) {
        LightmapLayout *layouts = layouts_read(scene->run->arena, &scene->bsp, kind);
        if (!layouts)
            continue;
        sets[kind] = set_new(scene);
        sets[kind].layouts = layouts;
        for (int i = 0; i < scene->faces.count; i++)
            sets[kind].is_own[i] = scene->faces.at[i].has_lightmap &&
                                   layout_luxels(&layouts[i]) > 0 && fits(&layouts[i]);
    }
}

LightmapSet *sets_plan(Scene *scene) {
    Run *run = scene->run;
    LightmapSet *sets = NEW(run->arena, LightmapSet, LUXEL_KINDS);
    if (scene->options.only_lit) {
        plan_as_stored(scene, sets);
    } else {
        sets[LUXELS_ORDINARY] = set_new(scene);
        for (int i = 0; i < scene->faces.count; i++)
            sets[LUXELS_ORDINARY].is_own[i] = scene->faces.at[i].has_lightmap;
        plan_by_keys(scene, sets);
    }
    double total = 0;
    for (LuxelKind kind = LUXELS_SHIFTED; kind < LUXEL_KINDS; kind++)
        for (int i = 0; i < scene->faces.count && sets[kind].layouts; i++)
            total += sets[kind].is_own[i] ? (double)layout_luxels(&sets[kind].layouts[i]) : 0;
    if (total > MOST_FINE_LUXELS)
        log_fatal(run->log, place_in(scene->path, 0),
                  "the finer lightmaps need %.0f luxels, and the limit is %d; ask for larger "
                  "luxels, or for small ones only on the entities and groups that need them",
                  total, MOST_FINE_LUXELS);
    return sets;
}

// An engine has one list of styles for all of a face's lightmaps. The ordinary lightmap's come
// first, so it loses none; a finer one may have caught a light that fell between its luxels.
static int choose_styles(const Scene *scene, const LightmapSet *sets, int face, uint8_t *styles) {
    int count = 0;
    for (LuxelKind kind = LUXELS_ORDINARY; kind < LUXEL_KINDS; kind++) {
        if (!sets[kind].layouts)
            continue;
        const Lightmap *lightmap = &sets[kind].lightmaps[face];
        for (int i = 0; i < lightmap->count + lightmap->lost_count; i++) {
            const int style = lightmap->maps[i].style;
            if (count < scene->options.face_styles && !memchr(styles, style, (size_t)count))
                styles[count++] = (uint8_t)style;
        }
    }
    return count;
}

// Returns the luxels that the layout takes, from `used` on.
static int64_t place(const Scene *scene, LightmapLayout *layout, int64_t used) {
    const int64_t luxels = layout->style_count * layout_luxels(layout);
    if (used + luxels > MOST_STORED_LUXELS)
        log_fatal(scene->run->log, place_in(scene->path, 0),
                  "with their styles, the lightmaps need more than %d luxels; ask for larger ones",
                  MOST_STORED_LUXELS);
    if (luxels)
        layout->offset = (int32_t)used * scene->bsp.format->light_channels;
    else
        layout->offset = layout_luxels(layout) && scene->rules->styles.black_has_an_offset ? 0 : -1;
    return luxels;
}

typedef struct {
    const Scene *scene;
    LightmapSet *sets;
} StyleJob;

static void lay_out_styles(void *context, int face, Worker *worker) {
    (void)worker;
    const StyleJob *job = context;
    const Bsp *bsp = &job->scene->bsp;
    const LightmapSet *before = NULL;
    for (LuxelKind kind = LUXELS_ORDINARY; kind < LUXEL_KINDS; kind++) {
        LightmapSet *set = &job->sets[kind];
        if (!set->layouts)
            continue;
        LightmapLayout *layout = &set->layouts[face];
        // Only now, since a game may have changed a lit face's texture.
        if (!before) {
            *layout = (LightmapLayout){bsp->texinfos.at[bsp->faces.at[face].texinfo],
                                       .shift = ORDINARY_SHIFT, .offset = -1};
            layout->extent = set->is_own[face] ? job->scene->faces.at[face].extent : layout->extent;
        } else if (!set->is_own[face]) {
            *layout = before->layouts[face];
            set->lightmaps[face] = before->lightmaps[face];
        }
        layout->style_count = min_int(choose_styles(job->scene, job->sets, face, layout->styles),
                                      kind == LUXELS_ORDINARY ? MAX_FACE_STYLES : MOST_STYLES);
        before = set;
    }
}

int sets_place(Scene *scene, LightmapSet *sets) {
    faces_each(scene, scene->run->worker, lay_out_styles, &(StyleJob){scene, sets});
    int64_t used = 0;
    const LightmapLayout *before = NULL;
    for (const LightmapSet *set = sets; set < sets + LUXEL_KINDS; set++) {
        if (!set->layouts)
            continue;
        for (int i = 0; i < scene->faces.count; i++)
            if (set->is_own[i] ||
                set->layouts[i].style_count > (before ? before[i].style_count : 0))
                used += place(scene, &set->layouts[i], used);
            else if (before)
                set->layouts[i].offset = before[i].offset;
        before = set->layouts;
    }
    return (int)used;
}

static void write_styles(uint8_t *out, int room, const LightmapLayout *layout) {
    memset(out, NO_STYLE, (size_t)room);
    memcpy(out, layout->styles, (size_t)layout->style_count);
}

static void store_shifted(Scene *scene, const LightmapLayout *layouts) {
    Arena *arena = scene->run->arena;
    Buffer shifts = {.arena = arena}, offsets = shifts, styles = shifts;
    int most = 0;
    for (int i = 0; i < scene->faces.count; i++) {
        buffer_u8(&shifts, (uint8_t)layouts[i].shift);
        buffer_i32(&offsets, layouts[i].offset);
        most = max_int(most, layouts[i].style_count);
    }
    store_lump(scene, "LMSHIFT", buffer_bytes(&shifts));
    store_lump(scene, "LMOFFSET", buffer_bytes(&offsets));
    if (most <= MAX_FACE_STYLES)
        return;
    for (int i = 0; i < scene->faces.count; i++)
        write_styles(buffer_extend(&styles, (size_t)most), most, &layouts[i]);
    store_lump(scene, "LMSTYLE", buffer_bytes(&styles));
}

static void store_decoupled(Scene *scene, const LightmapLayout *layouts) {
    Buffer out = {.arena = scene->run->arena};
    for (int i = 0; i < scene->faces.count; i++) {
        const LightmapLayout *layout = &layouts[i];
        for (int axis = 0; axis < 2; axis++)
            buffer_u16(&out, (uint16_t)layout->extent.size[axis]);
        buffer_i32(&out, layout->offset);
        for (int axis = 0; axis < 2; axis++)
            for (int j = 0; j < 4; j++)
                buffer_f32(&out, layout->texinfo.axes[axis][j] / LUXEL_SIZE -
                                     (float)(j == 3 ? layout->extent.first[axis] : 0));
    }
    store_lump(scene, "DECOUPLED_LM", buffer_bytes(&out));
}

void sets_store(Scene *scene, const LightmapSet *sets) {
    for (int i = 0; i < scene->faces.count; i++) {
        const LightmapLayout *layout = &sets[LUXELS_ORDINARY].layouts[i];
        scene->bsp.faces.at[i].light_offset = layout->offset;
        write_styles(scene->bsp.faces.at[i].styles, MAX_FACE_STYLES, layout);
    }
    if (sets[LUXELS_SHIFTED].layouts)
        store_shifted(scene, sets[LUXELS_SHIFTED].layouts);
    if (sets[LUXELS_DECOUPLED].layouts)
        store_decoupled(scene, sets[LUXELS_DECOUPLED].layouts);
}
