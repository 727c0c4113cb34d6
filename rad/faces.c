// The faces in world space: their luxel axes, and the batches in which threads take them.
#include "rad/scene.h"

// Stated limits, far past any engine's. They keep a damaged BSP from taking all memory.
enum { MAX_LIGHTMAP_SIDE = 256, MAX_LUXELS = 1 << 24 };

// A face with less has no place for a sample.
#define LEAST_AREA 1e-4

// Faces are handed out in batches, since one alone is too small a task, and neighbours in memory
// would go to different threads. A face costs about as much as FACE_LUXELS of its luxels. A small
// map has smaller batches, so that its threads end together.
enum { FACE_LUXELS = 16, BATCH_LUXELS = 1024, LEAST_BATCHES = 512 };

static Ints make_batches(Arena *arena, const int *luxels, int count) {
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total += FACE_LUXELS + luxels[i];
    const int most = min_int((int)(total / LEAST_BATCHES), BATCH_LUXELS);
    Ints ends = {0};
    for (int i = 0, cost = 0; i < count; i++) {
        cost += FACE_LUXELS + luxels[i];
        if (i + 1 == count || cost + luxels[i + 1] > most) {
            ARRAY_PUSH(arena, &ends, i + 1);
            cost = 0;
        }
    }
    return ends;
}

typedef struct {
    const int *ends;
    Task task;
    void *context;
} BatchJob;

static void run_batch(void *context, int index, Worker *worker) {
    const BatchJob job = *(const BatchJob *)context;
    const ArenaMark mark = arena_mark(&worker->scratch);
    for (int face = index ? job.ends[index - 1] : 0; face < job.ends[index]; face++) {
        job.task(job.context, face, worker);
        arena_release(&worker->scratch, mark);
    }
}

void faces_each(const Scene *scene, Worker *worker, Task task, void *context) {
    const Ints ends = scene->batch_ends;
    parallel_for(worker, ends.count, run_batch, &(BatchJob){ends.at, task, context});
}

void faces_run_each(const Scene *scene, Task task, void *context) {
    const Ints ends = scene->batch_ends;
    run_each(scene->run, ends.count, run_batch, &(BatchJob){ends.at, task, context});
}

// Solves for the steps on the plane that each change one luxel coordinate by one.
static void map_luxels(LitFace *face, const BspTexinfo *texinfo, Vec3 offset) {
    const Vec3 normal = face->plane.normal;
    double centre[2];
    for (int i = 0; i < 2; i++) {
        const float *axis = texinfo->axes[i];
        face->axes[i] = vec3_scale(vec3(axis[0], axis[1], axis[2]), 1.0 / LUXEL_SIZE);
        centre[i] = vec3_dot(face->axes[i], vec3_sub(face->centre, offset)) +
                    (double)axis[3] / LUXEL_SIZE - face->extent.first[i];
    }
    const Vec3 s = face->axes[0], t = face->axes[1];
    const double volume = vec3_dot(vec3_cross(s, t), normal);
    // A texture projected edge-on has no such steps: all its luxels then lie at the centre.
    if (fabs(volume) > 1e-6 * vec3_length(s) * vec3_length(t)) {
        face->steps[0] = vec3_scale(vec3_cross(t, normal), 1 / volume);
        face->steps[1] = vec3_scale(vec3_cross(normal, s), 1 / volume);
    }
    face->origin = face->centre;
    face->origin = luxel_point(face, -centre[0], -centre[1]);
}

LitFace face_with_luxels(const Scene *scene, int index, const BspTexinfo *texinfo,
                         LightmapExtent extent) {
    LitFace face = scene->faces.at[index];
    face.extent = extent;
    map_luxels(&face, texinfo, scene->models[face.model].offset);
    return face;
}

static const Entity *group_of(const Scene *scene, int face, int model) {
    const SideFile *side = &scene->side;
    const int group = face < side->face_groups.count ? side->face_groups.at[face] : -1;
    return group >= 0 ? &side->groups.at[group] : scene->models[model].entity;
}

enum { FACES_A_TASK = 32 }; // until their luxels are known

typedef struct {
    const Scene *scene;
    const int *models; // of each face
    int *luxels;       // the same, by checked_luxels
} FaceJob;

// -1 for a lightmap that is too large.
static int checked_luxels(const LitFace *face) {
    const int *size = face->extent.size;
    const bool fits =
        min_int(size[0], size[1]) >= 1 && max_int(size[0], size[1]) <= MAX_LIGHTMAP_SIDE;
    return fits || !face->has_lightmap ? luxel_count(face) : -1;
}

static void build_face(void *context, int index, Worker *worker) {
    const FaceJob *job = context;
    const Scene *scene = job->scene;
    const int model = job->models[index];
    Arena *arena = &worker->arena;
    const Bsp *bsp = &scene->bsp;
    const BspFace *stored = &bsp->faces.at[index];
    const BspTexinfo *texinfo = &bsp->texinfos.at[stored->texinfo];
    LitFace *face = &scene->faces.at[index];
    *face = (LitFace){index, model};
    const Vec3 offset = scene->models[model].offset;

    face->winding = bsp_face_winding(arena, bsp, stored);
    if (face->model)
        face->winding = winding_moved(arena, face->winding, offset);
    face->plane = plane_moved(bsp_face_plane(bsp, stored), offset);
    face->bounds = winding_bounds(face->winding);
    face->area = winding_area(face->winding);
    face->centre =
        face->area > LEAST_AREA ? winding_centroid(face->winding) : box_centre(face->bounds);
    face->group = group_of(scene, index, face->model);
    scene->materials[index] = PLAIN_MATERIAL;

    const bool is_listed = texinfo->texture >= 0 && texinfo->texture < scene->textures.count;
    face->texture_index = is_listed ? texinfo->texture : scene->textures.count;
    face->texture =
        is_listed ? &scene->textures.at[texinfo->texture] : bsp_face_texture(bsp, stored);
    face->has_lightmap = !(texinfo->flags & TEX_SPECIAL) && face->area > LEAST_AREA;
    if (face->has_lightmap) {
        face->extent = bsp_face_extent(bsp, stored);
        map_luxels(face, texinfo, offset);
    }
    job->luxels[index] = checked_luxels(face);
}

static void check_sizes(const Scene *scene, const int *luxels) {
    Log *log = scene->run->log;
    const Place place = place_in(scene->path, 0);
    int total = 0;
    for (int i = 0; i < scene->faces.count; i++) {
        const LitFace *face = &scene->faces.at[i];
        if (luxels[i] < 0)
            log_fatal(log, place,
                      "the face of %s at " VEC3_FORMAT " needs a lightmap of %d by %d, and the "
                      "limit is %d a side; enlarge its texture scale, or lower bsp's -subdivide",
                      face->texture->name, VEC3_PARTS(face->centre), face->extent.size[0],
                      face->extent.size[1], MAX_LIGHTMAP_SIDE);
        total += luxels[i];
        if (total > MAX_LUXELS)
            log_fatal(log, place, "the lightmaps need more than %d luxels; enlarge texture scales",
                      MAX_LUXELS);
    }
}

void faces_build(Scene *scene) {
    const Bsp *bsp = &scene->bsp;
    int *models = NEW(scene->run->arena, int, bsp->faces.count);
    scene->faces.count = bsp->faces.count;
    scene->faces.at = NEW_RAW(scene->run->arena, LitFace, bsp->faces.count);
    scene->materials = NEW_RAW(scene->run->arena, Material, bsp->faces.count);
    scene->air = PLAIN_MATERIAL;
    for (int model = 1; model < bsp->models.count; model++)
        for (int i = 0; i < bsp->models.at[model].face_count; i++)
            models[bsp->models.at[model].first_face + i] = model;
    FaceJob job = {scene, models, NEW_RAW(scene->run->arena, int, bsp->faces.count)};
    parallel_for_batched(scene->run->worker, bsp->faces.count, FACES_A_TASK, build_face, &job);
    check_sizes(scene, job.luxels);
    scene->batch_ends = make_batches(scene->run->arena, job.luxels, bsp->faces.count);
}
