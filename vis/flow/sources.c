// The sources of a cluster, which the flow starts from.
#include "vis/flow/flow.h"

// The normals of the edges at a corner of six degrees sum to this. A sharper one gets no hinge.
#define LEAST_BLUNTNESS 0.1f

// The hull of a side's portals, or nothing if it will not do as their source.
static Winding side_hull(Arena *arena, const PortalGraph *graph, int first, int end) {
    Vec3 *points = NEW_RAW(arena, Vec3, (end - first) * MAX_CORNERS);
    int count = 0;
    for (int link = first; link < end; link++) {
        const Winding winding = link_winding(graph, link);
        for (int i = 0; i < winding.count; i++)
            points[count++] = winding.points[i];
    }
    const Winding hull =
        convex_hull(arena, points, count, vec3_widen(link_plane(graph, first).normal));
    return hull.count <= MAX_CORNERS ? hull : (Winding){0};
}

static void set_hinge(Plane8 *hinges, int lane, Vec3f out, Vec3f point) {
    hinges->x[lane] = out.x;
    hinges->y[lane] = out.y;
    hinges->z[lane] = out.z;
    hinges->dist[lane] = vec3f_dot(out, point);
}

static Source source_of(const PortalGraph *graph, const Winding8 *winding, Vec3 centre, int first,
                        int count) {
    Source source = {*winding, link_plane(graph, first), vec3_narrow(centre), .first_link = first,
                     .link_count = count};
    for (int lane = 0; lane < 8; lane++) {
        const int at = lane % winding->count, before = (lane + winding->count - 1) % winding->count;
        Vec3f out = vec3f(winding->out_x[at], winding->out_y[at], winding->out_z[at]);
        const Vec3f across = vec3f_add(
            out, vec3f(winding->out_x[before], winding->out_y[before], winding->out_z[before]));
        if (lane >= winding->count && vec3f_length(across) > LEAST_BLUNTNESS)
            out = vec3f_scale(across, 1 / vec3f_length(across));
        set_hinge(&source.hinges, lane, out, vec3f(winding->x[at], winding->y[at], winding->z[at]));
    }
    return source;
}

Sources cluster_sources(Arena *arena, const PortalGraph *graph, int cluster, bool whole_sides) {
    const int last = graph->first_link[cluster + 1];
    Sources sources = {0};
    for (int first = graph->first_link[cluster], end = first; first < last; first = end) {
        while (end < last && graph->links[end].side == first)
            end++;
        const Winding hull =
            whole_sides && end - first > 1 ? side_hull(arena, graph, first, end) : (Winding){0};
        if (hull.count) {
            const Winding8 wide = winding8_of(hull, vec3_widen(link_plane(graph, first).normal));
            ARRAY_PUSH(arena, &sources,
                       source_of(graph, &wide, winding_middle(hull), first, end - first));
        } else {
            for (int link = first; link < end; link++)
                ARRAY_PUSH(arena, &sources,
                           source_of(graph, link_winding8(graph, link),
                                     winding_middle(link_winding(graph, link)), link, 1));
        }
    }
    return sources;
}
