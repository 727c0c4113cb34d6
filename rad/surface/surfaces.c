#include "rad/surface/surfaces.h"

// Stated limits, far past any engine's. They keep a damaged BSP from taking all memory.
enum { MAX_LIGHTMAP_SIDE = 256, MAX_LUXELS = 1 << 24 };

// A face with less has no place for a sample.
#define LEAST_AREA 1e-4

// Solves for the steps on the plane that each change one luxel coordinate by one.
static void map_luxels(Surface *surface, const BspTexinfo *texinfo, Vec3 offset) {
    const Vec3 normal = surface->plane.normal;
    double centre[2];
    for (int i = 0; i < 2; i++) {
        const float *axis = texinfo->axes[i];
        surface->axes[i] = vec3_scale(vec3(axis[0], axis[1], axis[2]), 1.0 / LUXEL_SIZE);
        centre[i] = vec3_dot(surface->axes[i], vec3_sub(surface->centre, offset)) +
                    (double)axis[3] / LUXEL_SIZE - surface->extent.first[i];
    }
    const Vec3 s = surface->axes[0], t = surface->axes[1];
    const double volume = vec3_dot(vec3_cross(s, t), normal);
    // A texture projected edge-on has no such steps: all its luxels then lie at the centre.
    if (fabs(volume) > 1e-6 * vec3_length(s) * vec3_length(t)) {
        surface->steps[0] = vec3_scale(vec3_cross(t, normal), 1 / volume);
        surface->steps[1] = vec3_scale(vec3_cross(normal, s), 1 / volume);
    }
    surface->origin = surface->centre;
    surface->origin = surface_point(surface, -centre[0], -centre[1]);
}

static const Entity *group_of(const Scene *scene, int face, int model) {
    const SideFile *side = &scene->side;
    const int group = face < side->face_groups.count ? side->face_groups.at[face] : -1;
    return group >= 0 ? &side->groups.at[group] : scene->models[model].entity;
}

static void build_surface(void *context, int index, Worker *worker) {
    const Scene *scene = context;
    const Bsp *bsp = &scene->bsp;
    const BspFace *face = &bsp->faces.at[index];
    const BspTexinfo *texinfo = &bsp->texinfos.at[face->texinfo];
    Surface *surface = &scene->surfaces.at[index];
    const Vec3 offset = scene->models[surface->model].offset;

    surface->winding =
        winding_moved(&worker->arena, bsp_face_winding(&worker->scratch, bsp, face), offset);
    surface->plane = plane_moved(bsp_face_plane(bsp, face), offset);
    surface->bounds = winding_bounds(surface->winding);
    surface->area = winding_area(surface->winding);
    surface->centre = surface->area > LEAST_AREA ? winding_centroid(surface->winding)
                                                 : box_centre(surface->bounds);
    surface->group = group_of(scene, index, surface->model);

    const bool is_listed = texinfo->texture >= 0 && texinfo->texture < scene->textures.count;
    surface->texture_index = is_listed ? texinfo->texture : scene->textures.count;
    surface->texture =
        is_listed ? &scene->textures.at[texinfo->texture] : bsp_face_texture(bsp, face);
    surface->has_lightmap = !(texinfo->flags & TEX_SPECIAL) && surface->area > LEAST_AREA;
    if (surface->has_lightmap) {
        surface->extent = bsp_face_extent(bsp, face);
        map_luxels(surface, texinfo, offset);
    }
}

static void check_sizes(const Scene *scene) {
    Log *log = scene->run->log;
    const Place place = place_in(scene->path, 0);
    int total = 0;
    for (int i = 0; i < scene->surfaces.count; i++) {
        const Surface *surface = &scene->surfaces.at[i];
        const int *size = surface->extent.size;
        if (surface->has_lightmap &&
            (min_int(size[0], size[1]) < 1 || max_int(size[0], size[1]) > MAX_LIGHTMAP_SIDE))
            log_fatal(log, place,
                      "the face of %s at " VEC3_FORMAT " needs a lightmap of %d by %d, and the "
                      "limit is %d a side; enlarge its texture scale, or lower bsp's -subdivide",
                      surface->texture->name, VEC3_PARTS(surface->centre), size[0], size[1],
                      MAX_LIGHTMAP_SIDE);
        total += surface_luxel_count(surface);
        if (total > MAX_LUXELS)
            log_fatal(log, place, "the lightmaps need more than %d luxels; enlarge texture scales",
                      MAX_LUXELS);
    }
}

void surfaces_build(Scene *scene) {
    const Bsp *bsp = &scene->bsp;
    ARRAY_NEW(scene->run->arena, &scene->surfaces, bsp->faces.count);
    for (int model = 1; model < bsp->models.count; model++)
        for (int i = 0; i < bsp->models.at[model].face_count; i++)
            scene->surfaces.at[bsp->models.at[model].first_face + i].model = model;
    parallel_for(scene->run->worker, scene->surfaces.count, build_surface, scene);
    check_sizes(scene);
}
