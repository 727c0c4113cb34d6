// The reader, and then what trusts it most: the writer, the report and the preview.
#include "rad/preview.h"
#include "tests/fuzz/fuzz.h"
#include "vis/report/report.h"

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    const Bsp bsp = bsp_read(arena, log, "input.bsp", input);
    bsp_write(arena, &bsp);
    const Entities entities = entities_read(arena, log, "input.bsp", bsp.entities);
    entities_write(arena, &entities);

    const Vec3 eye = vec3(48, 48, 48);
    const CompiledMap map = {"input.bsp", bsp, .entities = entities,
                             .target = {game_of_format(bsp.format)}};
    const PlayArea area = play_area_find(arena, log, &map);
    cost_measure(arena, worker, &bsp, &area, true);
    point_view_find(arena, &bsp, &area, eye);
    for (int hull = 0; hull < area.game->hull_count; hull++)
        bsp_contents_at(&bsp, bsp.models.count - 1, hull, eye);

    const Image image = image_new(arena, 6, 4, colour_of_hex(0));
    const Camera camera = camera_perspective(eye, 45, 0, 120, image);
    preview_draw(arena, worker, log, image, &camera, map.target.game, &bsp, &entities,
                 &bsp.textures,
                 stored_light_read(arena, &bsp, NULL, (LightView)(input.size % (VIEW_GRID + 1))));
}
