// Merges faces that lie side by side on one node and look alike, so long as they stay convex.
// Where two make an L, it then moves the border between them if that makes their lightmaps smaller.
#include "bsp/bsp.h"

// 1 if the corner at `b` is convex, -1 if it is a dent, and 0 if it is straight.
static int turn_at(Vec3 a, Vec3 b, Vec3 c, Vec3 normal) {
    const Vec3 chord = vec3_sub(c, a);
    const double bulge = vec3_dot(vec3_cross(chord, vec3_sub(b, a)), normal);
    if (bulge * bulge <= STRAIGHT * STRAIGHT * vec3_dot(chord, chord))
        return 0;
    return bulge > 0 ? 1 : -1;
}

static Vec3 corner(Winding winding, int index) {
    return winding.points[index < winding.count ? index : index - winding.count];
}

static Winding without_straight_corners(Arena *arena, Winding winding, Vec3 normal) {
    Vec3 *points = NULL;
    for (int i = 0; i < winding.count && winding.count > 3; i++) {
        if (turn_at(corner(winding, i + winding.count - 1), corner(winding, i),
                    corner(winding, i + 1), normal))
            continue;
        if (!points)
            winding.points = points = COPY(arena, Vec3, winding.points, winding.count);
        winding.count--;
        for (int k = i--; k < winding.count; k++)
            points[k] = points[k + 1];
    }
    return winding;
}

// Joins two polygons along edge `i` of the first, which is edge `k` of the second run backwards.
static Winding join_at(Arena *arena, Winding a, int i, Winding b, int k, Vec3 normal) {
    const int at_start = turn_at(corner(a, i + a.count - 1), a.points[i], corner(b, k + 2), normal);
    const int at_end =
        turn_at(corner(b, k + b.count - 1), corner(a, i + 1), corner(a, i + 2), normal);
    const int total = a.count + b.count - 4 + at_start + at_end;
    if (at_start < 0 || at_end < 0 || total < 3)
        return (Winding){0};
    Vec3 *points = NEW_RAW(arena, Vec3, total);
    int count = 0;
    for (int step = 2 - at_end; step < a.count + at_start; step++)
        points[count++] = corner(a, i + step);
    for (int step = 2; step < b.count; step++)
        points[count++] = corner(b, k + step);
    return (Winding){points, count};
}

static Winding join(Arena *arena, Winding a, Winding b, Vec3 normal) {
    for (int i = 0; i < a.count; i++)
        for (int k = 0; k < b.count; k++)
            if (points_within(a.points[i], corner(b, k + 1), WELD) &&
                points_within(corner(a, i + 1), b.points[k], WELD))
                return join_at(arena, a, i, b, k, normal);
    return (Winding){0};
}

int merge_windings(Arena *arena, Winding *windings, int count, Vec3 normal) {
    if (count < 2)
        return count;
    Box *boxes = NEW_RAW(arena, Box, count);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        Winding winding = without_straight_corners(arena, windings[i], normal);
        Box box = box_padded(winding_bounds(winding), WELD);
        for (int k = kept - 1; k >= 0; k--) {
            if (box_gap(box, boxes[k]) > 0)
                continue;
            const Winding joined = join(arena, winding, windings[k], normal);
            if (!joined.count)
                continue;
            winding = joined;
            box = box_union(box, boxes[k]);
            windings[k] = windings[--kept];
            boxes[k] = boxes[kept];
            k = kept; // the larger polygon may fit one that the smaller did not
        }
        windings[kept] = winding;
        boxes[kept++] = box;
    }
    return kept;
}

// Faces that look alike. One that has been joined to another has no corners.
typedef struct {
    Arena *arena;
    Winding *windings;
    Vec3 normal;
    const BspTexinfo *texinfo;
    int steps;
} AlikeFaces;

static double cost_of_pair(const AlikeFaces *faces, Winding a, Winding b) {
    return (a.count ? lightmap_cost(a, faces->texinfo, faces->steps) : 0) +
           lightmap_cost(b, faces->texinfo, faces->steps);
}

// Gives a part of one polygon to another and leaves it the rest, if the two then cost less.
static bool try_giving(const AlikeFaces *faces, Winding *from, Winding *to, Winding part,
                       Winding rest) {
    const Winding joined = join(faces->arena, part, *to, faces->normal);
    if (!joined.count || cost_of_pair(faces, rest, joined) >= cost_of_pair(faces, *from, *to))
        return false;
    *from = rest;
    *to = joined;
    return true;
}

// Whether `point` lies on an edge, and well clear of its ends.
static bool is_within_edge(Vec3 point, Vec3 start, Vec3 end, Vec3 normal) {
    const double length = vec3_distance(start, end);
    const double along = vec3_dot(vec3_sub(point, start), vec3_sub(end, start)) / length;
    return along > 1 && along < length - 1 && !turn_at(start, point, end, normal);
}

// Two polygons make an L where they share a corner, and an edge of `to` runs from there along a
// longer one of `from`. The other way to divide the L carries on the next edge of `to`.
// `i` and `k` are the corner's numbers in each.
static bool move_border_at(const AlikeFaces *faces, Winding *from, int i, Winding *to, int k) {
    const Winding a = *from, b = *to;
    for (int way = -1; way <= 1; way += 2) {
        const Vec3 dent = corner(b, k + (way < 0 ? 1 : b.count - 1));
        if (!is_within_edge(dent, a.points[i], corner(a, i + (way < 0 ? a.count - 1 : 1)),
                            faces->normal))
            continue;
        const Vec3 edge = vec3_sub(corner(b, k + (way < 0 ? 2 : b.count - 2)), dent);
        const Vec3 normal = vec3_unit(vec3_cross(edge, faces->normal));
        const Plane border = {normal, vec3_dot(normal, dent)};
        const int given = plane_distance(border, a.points[i]) < 0;
        Winding parts[2];
        if (winding_split(faces->arena, a, border, WELD, &parts[0], &parts[1]) == SIDE_BOTH &&
            try_giving(faces, from, to, parts[given], parts[!given]))
            return true;
    }
    return false;
}

// Tries each corner that the two share, and at the first one, giving the whole. `touch` says
// whether there has been a first.
static bool move_border(const AlikeFaces *faces, Winding *from, Winding *to, bool *touch) {
    for (int i = 0; i < from->count; i++)
        for (int k = 0; k < to->count; k++) {
            if (!points_within(from->points[i], to->points[k], WELD))
                continue;
            if (!*touch && try_giving(faces, from, to, *from, (Winding){0}))
                return true;
            *touch = true;
            if (move_border_at(faces, from, i, to, k))
                return true;
        }
    return false;
}

static bool move_either_way(const AlikeFaces *faces, Winding *a, Winding *b) {
    bool touch = false;
    return move_border(faces, a, b, &touch) || (touch && move_border(faces, b, a, &touch));
}

// Each move lowers the cost, so this ends. After one, the two polygons are tried with all again.
static void move_borders(const AlikeFaces *faces, int count) {
    Winding *windings = faces->windings;
    Box *boxes = NEW_RAW(faces->arena, Box, count);
    Ints waiting = {0};
    for (int i = 0; i < count; i++) {
        boxes[i] = box_padded(winding_bounds(windings[i]), WELD);
        ARRAY_PUSH(faces->arena, &waiting, i);
    }
    for (int next = 0; next < waiting.count; next++) {
        const int i = waiting.at[next];
        for (int k = next < count ? i + 1 : 0; k < count; k++) {
            if (k == i || box_gap(boxes[i], boxes[k]) > 0 ||
                !move_either_way(faces, &windings[i], &windings[k]))
                continue;
            boxes[i] = boxes[k] = box_union(boxes[i], boxes[k]);
            ARRAY_PUSH(faces->arena, &waiting, i);
            ARRAY_PUSH(faces->arena, &waiting, k);
            break;
        }
    }
}

void merge_faces(Arena *arena, Arena *scratch, NodeFaces *faces, const CsgFile *csg, int size) {
    Winding *alike = NEW_RAW(scratch, Winding, faces->count);
    int kept = 0;
    for (int next = 0; next < faces->count;) {
        NodeFace face = faces->at[next++];
        int count = 1;
        alike[0] = face.winding;
        while (next < faces->count && !compare_faces(&face, &faces->at[next], NULL))
            alike[count++] = faces->at[next++].winding;
        if (count == 1) {
            faces->at[kept++] = face;
            continue;
        }
        const ArenaMark mark = arena_mark(scratch);
        count = merge_windings(scratch, alike, count, face_normal(&face));
        const BspTexinfo *texinfo = &csg->texinfos.at[face.source->texinfo];
        if (count > 1 && !(texinfo->flags & TEX_SPECIAL))
            move_borders(&(AlikeFaces){scratch, alike, face_normal(&face), texinfo,
                                       subdivide_steps(size, texinfo)},
                         count);
        for (int i = 0; i < count; i++) {
            face.winding = winding_copy(arena, alike[i]);
            if (face.winding.count)
                faces->at[kept++] = face;
        }
        arena_release(scratch, mark);
    }
    faces->count = kept;
}
