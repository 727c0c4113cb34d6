#include "vis/flow/sources.h"

#include "vis/convex.h"

// The hull of a side's portals, or nothing if it will not do as their source.
static Winding side_hull(Arena *arena, const Graph *graph, int first, int end) {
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

static void add_link_sources(Arena *arena, const Graph *graph, int first, int end,
                             Sources *sources) {
    for (int link = first; link < end; link++) {
        const Vec3f centre = vec3_narrow(mean_corner(link_winding(graph, link)));
        ARRAY_PUSH(arena, sources,
                   (Source){*link_outline(graph, link), link_plane(graph, link), centre, link, 1});
    }
}

Sources cluster_sources(Arena *arena, const Graph *graph, int cluster, bool whole_sides) {
    const int last = graph->first_link[cluster + 1];
    Sources sources = {0};
    for (int first = graph->first_link[cluster], end = first; first < last; first = end) {
        while (end < last && graph->links[end].side == first)
            end++;
        const Winding hull =
            whole_sides && end - first > 1 ? side_hull(arena, graph, first, end) : (Winding){0};
        if (hull.count) {
            const FloatPlane plane = link_plane(graph, first);
            ARRAY_PUSH(arena, &sources,
                       (Source){outline_of_winding(hull, vec3_widen(plane.normal)), plane,
                                vec3_narrow(mean_corner(hull)), first, end - first});
        } else {
            add_link_sources(arena, graph, first, end, &sources);
        }
    }
    return sources;
}
