#include "rad/preview.h"

#include "common/draw/draw.h"
#include "common/sys/file.h"
#include "rad/preview_paint.h"

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720, LARGEST_SIDE = 8192 };
static const double FIELD_OF_VIEW = 100; // the games' 90 degrees, widened for a wide picture

static const char *set_camera(void *settings, const char *const *words, int count) {
    PreviewSettings *preview = settings;
    double *const fields[] = {&preview->eye.x, &preview->eye.y, &preview->eye.z, &preview->yaw,
                              &preview->pitch};
    for (int i = 0; i < COUNT_OF(fields); i++)
        if (i >= count || !parse_number(words[i], fields[i]) || fabs(*fields[i]) > 1e6)
            return "needs five numbers: the eye's x, y and z, a yaw and a pitch";
    preview->has_camera = true;
    return NULL;
}

static const char *set_size(void *settings, const char *const *words, int count) {
    PreviewSettings *preview = settings;
    int *const fields[] = {&preview->width, &preview->height};
    for (int i = 0; i < COUNT_OF(fields); i++) {
        double side = 0;
        if (i >= count || !parse_number(words[i], &side) || side < 1 || side > LARGEST_SIDE)
            return "needs a width and a height from 1 to 8192";
        *fields[i] = (int)side;
    }
    return NULL;
}

static const Option options[] = {
    {"preview", "FILE.png", OPTION_TEXT, offsetof(PreviewSettings, path),
     "draw the lit, textured map"},
    {"camera", "X Y Z YAW PITCH", OPTION_CUSTOM, 0,
     "the preview's eye; a positive pitch looks up (the player's start)", .apply = set_camera},
    {"previewsize", "WIDTH HEIGHT", OPTION_CUSTOM, 0, "in pixels (1280 720)", .apply = set_size},
    {"previewonly", "", OPTION_BOOL, offsetof(PreviewSettings, only),
     "draw the BSP with the light that it has, and change nothing", 1},
    {NULL},
};

const OptionSection preview_options = {"Pictures", FOR_ALL_GAMES, options};

void preview_check(Run *run, const PreviewSettings *settings) {
    if (!settings->path && (settings->only || settings->has_camera || settings->width))
        log_error(
            run->log, NOWHERE,
            "-camera, -previewsize and -previewonly are for a picture; add -preview FILE.png");
    if (settings->path && text_ends_alike(settings->path, ".bsp"))
        log_error(run->log, NOWHERE, "-preview would overwrite %s; give it a .png file's name",
                  settings->path);
}

// The player's start, or failing that whatever best marks a place inside the map.
static const Entity *find_start(const Entities *entities) {
    static const char *const classes[] = {"info_player_start", "info_player_", "player_", ""};
    for (int rank = 0; rank < COUNT_OF(classes); rank++)
        for (int i = 0; i < entities->count; i++) {
            const Entity *entity = &entities->at[i];
            if (text_starts(entity_class(entity), classes[rank]) && entity_has(entity, "origin") &&
                entity_model(entity) < 0)
                return entity;
        }
    return NULL;
}

static Camera place_camera(Run *run, PreviewSettings view, const Bsp *bsp, const Entities *entities,
                           Image image) {
    const Entity *start = find_start(entities);
    if (!view.has_camera && start) {
        view.eye = entity_vec3(NULL, start, "origin", vec3(0, 0, 0));
        view.eye.z += game_of_format(bsp->format)->eye_height;
        view.yaw = entity_number(NULL, start, "angle",
                                 entity_vec3(NULL, start, "angles", vec3(0, 0, 0)).y);
    }
    if (contents_are_opaque(bsp_contents_at(bsp, 0, 0, view.eye)))
        log_notice(run->log, NOWHERE,
                   "the preview's eye at " VEC3_FORMAT " is in a wall or outside the map; -camera "
                   "moves it",
                   VEC3_PARTS(view.eye));
    log_info(run->log, "%s is seen from -camera %.6g %.6g %.6g %.6g %.6g", view.path,
             VEC3_PARTS(view.eye), view.yaw, view.pitch);
    return camera_perspective(view.eye, view.yaw, view.pitch, FIELD_OF_VIEW, image);
}

// The colours of a .lit beside the BSP, or none. As in the engines, one of another size is ignored.
static Bytes read_lit(Arena *arena, const char *bsp_path, const Bsp *bsp) {
    enum { HEADER = 8 };
    Bytes file = {0};
    if (bsp->format->light_channels != 1 ||
        file_read(arena, text_print(arena, "%s.lit", path_stem(arena, bsp_path)), &file) ||
        !bytes_start_with(file, "QLIT") || file.size != HEADER + 3 * bsp->lighting.size)
        return (Bytes){0};
    return bytes_slice(file, HEADER, file.size - HEADER);
}

void preview_write(Run *run, const PreviewSettings *settings, const char *bsp_path,
                   const Miptexes *textures) {
    if (!settings->path)
        return;
    run_pass(run, "preview");
    Arena *arena = run->arena;
    const Bsp bsp = bsp_load(arena, run->log, bsp_path);
    const Entities entities = entities_read(arena, run->log, bsp_path, bsp.entities);
    const Image image =
        image_new(arena, settings->width ? settings->width : DEFAULT_WIDTH,
                  settings->height ? settings->height : DEFAULT_HEIGHT, colour_of_hex(0));
    const Camera camera = place_camera(run, *settings, &bsp, &entities, image);
    preview_paint(arena, run->worker, run->log, image, &camera, &bsp, &entities, textures,
                  read_lit(arena, bsp_path, &bsp));
    png_save(run->log, settings->path, image);
}
