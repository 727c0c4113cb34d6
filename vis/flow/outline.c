#include "vis/flow/outline.h"

Outline outline_of_winding(Winding winding, Vec3 normal) {
    Outline outline = {.count = winding.count};
    Vec3f corner = {0}, out = {0};
    for (int lane = 0; lane < MAX_CORNERS; lane++) {
        if (lane < winding.count) {
            const Vec3 next = winding.points[lane + 1 < winding.count ? lane + 1 : 0];
            corner = vec3_narrow(winding.points[lane]);
            out = vec3_narrow(vec3_unit(vec3_cross(normal, vec3_sub(next, winding.points[lane]))));
        }
        outline.x[lane] = corner.x;
        outline.y[lane] = corner.y;
        outline.z[lane] = corner.z;
        outline.out_x[lane] = out.x;
        outline.out_y[lane] = out.y;
        outline.out_z[lane] = out.z;
    }
    return outline;
}
