// Takes the brushes that cover parts of a face out of it. First comes the cutting of one fragment
// by one convex brush, and then the order in which a face's fragments meet all of its neighbours.
#include "csg/brush.h"

// Rounding error in a distance, at the far corner of the largest world.
#define NOISE 1e-7
#define AXIAL_COSINE 0.999999 // a face this near an axis has bounds with almost no depth

// Where two faces look nearly the same way, one of them must be left at every point, so there the
// tolerance shrinks to nothing: each is then cut on the very line where they cross.
static double epsilon_at(double cosine) {
    return cosine > 0 ? CSG_EPSILON * (1 - cosine * cosine) + NOISE : CSG_EPSILON;
}

static void start_face(Carver *carver, Vec3 normal) {
    carver->normal = normal;
    carver->epsilons = (Extent){.x = d2(epsilon_at(-normal.x), epsilon_at(normal.x)),
                                .y = d2(epsilon_at(-normal.y), epsilon_at(normal.y)),
                                .z = d2(epsilon_at(-normal.z), epsilon_at(normal.z))};
}

// A quadrilateral whose edges lie along the axes: its diagonals span its bounds.
static bool is_rectangle(Winding winding) {
    if (winding.count != 4)
        return false;
    for (int i = 0; i < 4; i++) {
        const Vec3 a = winding.points[i], b = winding.points[(i + 1) % 4];
        if ((a.x != b.x) + (a.y != b.y) + (a.z != b.z) != 1)
            return false;
    }
    return true;
}

Fragment fragment_of_winding(Winding winding) {
    Extent box = extent_of_point(winding.points[0]);
    for (int i = 1; i < winding.count; i++)
        box = extent_union(box, extent_of_point(winding.points[i]));
    return (Fragment){box, is_rectangle(winding) ? (Winding){0} : winding};
}

// The points of a fragment that is only a box are made in `arena`.
static Winding fragment_winding(Arena *arena, Vec3 normal, const Fragment *fragment) {
    if (fragment->winding.count)
        return fragment->winding;
    const int axis = vec3_major_axis(normal);
    const int first = (axis + 1 + (normal.v[axis] > 0)) % 3;
    const Box box = extent_box(&fragment->box);
    Vec3 *points = NEW_RAW(arena, Vec3, 4);
    points[0] = points[1] = box.mins;
    points[2] = points[3] = box.maxs;
    points[1].v[first] = box.maxs.v[first];
    points[3].v[first] = box.mins.v[first];
    return (Winding){points, 4};
}

static D2 reach_margin(double normal_part) {
    const double margin = fabs(normal_part) > AXIAL_COSINE ? CSG_EPSILON : -NOISE;
    return d2(margin, margin);
}

// A box that overlaps the bounds of every brush that could cover some of the fragment.
// Touching a box along an edge is not being covered by it, so the bounds are drawn in. Along the
// normal of an axial face they are let out instead, to meet the brushes that it lies on.
static Extent fragment_reach(Vec3 normal, const Fragment *fragment) {
    return extent_add(fragment->box, (Extent){.x = reach_margin(normal.x),
                                              .y = reach_margin(normal.y),
                                              .z = reach_margin(normal.z)});
}

// Never SIDE_ON.
static ALWAYS_INLINE Side fragment_side(const Fragment *fragment, const ClipPlane *clip) {
    const Vec3 normal = clip->plane.normal;
    const Winding winding = fragment->winding;
    D2 range; // the least distance negated, and the greatest
    if (winding.count) {
        range = d2(-INFINITY, -INFINITY);
        for (int i = 0; i < winding.count; i++) {
            const double height = vec3_dot(normal, winding.points[i]);
            range = d2_max(range, d2(-height, height));
        }
    } else {
        range = extent_range(fragment->box, normal);
    }
    range = d2_add(range, d2(clip->plane.dist, -clip->plane.dist));
    const unsigned beyond = d2_gt_bits(range, d2(clip->epsilon, clip->epsilon));
    return beyond < 2 ? SIDE_BACK : beyond == 2 ? SIDE_FRONT : SIDE_BOTH;
}

enum { OUTSIDE_BOX = 1 << 6 };

// A bit for each side of the box that passes through the fragment's bounds, or OUTSIDE_BOX.
static ALWAYS_INLINE unsigned crossing_sides(const Carver *carver, Extent own, Extent box) {
    const unsigned before = extent_gt_bits(extent_sub(own, box), carver->epsilons);
    const unsigned behind = extent_gt_bits(extent_depths(own, box), carver->epsilons);
    return before & ~behind ? OUTSIDE_BOX : before;
}

// Stacks a part of a fragment, to meet the cutters that are left. There must be room.
static Fragment *stack_part(Carver *carver, const PendingFragment *pending) {
    PendingFragment *part = &carver->stack.at[carver->stack.count++];
    *part = *pending;
    return &part->fragment;
}

static void cut_rectangle(Carver *carver, PendingFragment *pending, const Extent *box,
                          unsigned crossed) {
    for (; crossed; crossed &= crossed - 1) {
        const int side = lowest_bit(crossed);
        stack_part(carver, pending)->box.sides[side ^ 1] = -box->sides[side];
        pending->fragment.box.sides[side] = box->sides[side];
    }
}

static bool has_edge_on(const ClipPlane *clip, Winding winding) {
    int touching = 0;
    for (int i = 0; i < winding.count; i++)
        touching += plane_distance(clip->plane, winding.points[i]) >= -2 * clip->epsilon;
    return touching >= 2;
}

// The part behind all the active planes. What each of them cuts off goes to its place in `outside`.
static Winding cut_by_active(Carver *carver, Winding winding) {
    for (int i = 0; i < carver->active.count; i++) {
        const ClipPlane *clip = &carver->active.at[i];
        Winding back;
        const Side side = winding_split(carver->scratch, winding, clip->plane, clip->epsilon,
                                        &carver->outside.at[i], &back);
        if (side == SIDE_FRONT)
            return (Winding){0};
        if (side == SIDE_BOTH)
            winding = back;
    }
    return winding;
}

// A clip plane that cut early, but does not border the covered part, split the rest for nothing.
static bool drop_idle_planes(Carver *carver, Winding inside) {
    bool wasteful = false;
    for (int i = 0; i < carver->active.count && !wasteful; i++)
        wasteful = carver->outside.at[i].count && !has_edge_on(&carver->active.at[i], inside);
    if (!wasteful)
        return false;
    int kept = 0;
    for (int i = 0; i < carver->active.count; i++) {
        const ClipPlane clip = carver->active.at[i];
        if (!carver->outside.at[i].count || has_edge_on(&clip, inside)) {
            carver->active.at[i] = carver->active.at[kept];
            carver->active.at[kept++] = clip;
        }
    }
    carver->active.count = kept;
    return true;
}

static bool cut_polygon(Carver *carver, PendingFragment *pending) {
    const Winding whole = fragment_winding(carver->scratch, carver->normal, &pending->fragment);
    Winding inside = cut_by_active(carver, whole);
    const int all_planes = carver->active.count;
    if (inside.count && drop_idle_planes(carver, inside)) {
        const double area = winding_area(inside);
        inside = cut_by_active(carver, whole);
        // A clip plane that is nearly parallel to the face can hide that another was needed.
        if (winding_area(inside) > area + CSG_EPSILON) {
            carver->active.count = all_planes;
            inside = cut_by_active(carver, whole);
        }
    }
    if (!inside.count)
        return false;
    for (int i = 0; i < carver->active.count; i++)
        if (carver->outside.at[i].count)
            *stack_part(carver, pending) = fragment_of_winding(carver->outside.at[i]);
    pending->fragment = fragment_of_winding(inside);
    return true;
}

// Shrinks a fragment to the part that a cutter covers, and stacks the rest. False, with the
// fragment as it was, if there is no such part. `crossed` is what crossing_sides gave.
static bool fragment_cut(Carver *carver, PendingFragment *pending, const Cutter *cutter,
                         unsigned crossed) {
    const Fragment *fragment = &pending->fragment;
    const Extent *box = &cutter->neighbour->bounds;
    const int count = cutter->plane_count;
    ARRAY_RESERVE(carver->scratch, &carver->stack, 6 + count);
    if (!count && !fragment->winding.count) {
        cut_rectangle(carver, pending, box, crossed);
        return true;
    }
    carver->active.count = 0;
    ARRAY_RESERVE(carver->scratch, &carver->active, 6 + count);
    ARRAY_RESERVE(carver->scratch, &carver->outside, 6 + count);

    // The box's sides cut first, since they leave rectangles.
    const ClipPlane *planes = carver->planes.at + cutter->first_plane;
    ClipPlane *active = carver->active.at;
    const int axial_count = count_bits(crossed);
    int used = axial_count;
    for (int i = 0; i < count; i++) {
        const Side side = fragment_side(fragment, &planes[i]);
        if (side == SIDE_FRONT)
            return false;
        active[used] = planes[i];
        used += side == SIDE_BOTH;
    }
    if (used == axial_count && (!fragment->winding.count || !crossed)) {
        cut_rectangle(carver, pending, box, crossed);
        return true;
    }
    for (; crossed; crossed &= crossed - 1) {
        const int side = lowest_bit(crossed);
        *active++ =
            (ClipPlane){{box_side_normal(side), box->sides[side]}, carver->epsilons.sides[side]};
    }
    carver->active.count = used;
    return cut_polygon(carver, pending);
}

static bool changes(ClipEffect effect, CsgFaceKind kind) {
    return effect == EFFECT_REMOVE || (effect != EFFECT_NONE && kind < FACE_NULL);
}

// Either way round: a plane and its flipped twin differ in the lowest bit.
static bool is_same_plane(int a, int b) {
    return (a ^ b) <= 1;
}

static FaceContact contact_with(const BrushNeighbour *other, int plane) {
    int contact = CONTACT_INSIDE;
    for (int i = other->count - 1; i >= 0; i--) {
        const int difference = other->planes[i] ^ plane;
        contact = difference <= 1 ? CONTACT_FLUSH + difference : contact;
    }
    return (FaceContact)contact;
}

// What a neighbour does to a face. The cutter has none if it leaves the face alone.
static Cutter cutter_of(Carver *carver, const PendingFragment *face, int plane,
                        const BrushNeighbour *other) {
    const ClipEffect effect = (ClipEffect)other->effects[contact_with(other, plane)];
    Cutter cutter = {changes(effect, face->kind) ? other : NULL, effect, carver->planes.count};
    if (other->axial_count == other->count || !cutter.neighbour)
        return cutter;
    ARRAY_RESERVE(carver->scratch, &carver->planes, other->count);
    ClipPlane *clips = carver->planes.at + cutter.first_plane;
    for (int i = other->axial_count; i < other->count; i++) {
        if (is_same_plane(other->planes[i], plane))
            continue;
        const Plane *own = &carver->scene->planes.planes.at[other->planes[i]];
        const ClipPlane clip = {*own, epsilon_at(vec3_dot(carver->normal, own->normal))};
        const Side side = fragment_side(&face->fragment, &clip);
        if (side == SIDE_FRONT)
            return (Cutter){0};
        clips[cutter.plane_count] = clip;
        cutter.plane_count += side == SIDE_BOTH;
    }
    carver->planes.count += cutter.plane_count;
    return cutter;
}

// Gives the carver the cutters of a face, in the order of its neighbours. False if one of them
// removes it all. Those whose bounds hold it are tried first, since that is the fate of four in
// ten.
static bool find_cutters(Carver *carver, const PendingFragment *face, Extent reach, int plane,
                         bool steers) {
    const BrushNeighbour *neighbours = carver->neighbours.at;
    const int most = carver->neighbours.count;
    carver->cutters.count = carver->planes.count = 0;
    ARRAY_RESERVE(carver->scratch, &carver->met, 3 * most + 1);
    ARRAY_RESERVE(carver->scratch, &carver->cutters, most);
    int *const met = carver->met.at, *const holders = met + most, *const others = holders + most;
    int count = 0, holder_count = 0, other_count = 0;
    for (int i = 0; i < most; i++) {
        met[count] = i;
        count += extent_meets(reach, neighbours[i].bounds);
    }
    Cutter *const cutters = carver->cutters.at;
    for (int i = 0; i < count; i++) {
        const unsigned crossed =
            crossing_sides(carver, face->fragment.box, neighbours[met[i]].bounds);
        cutters[i].neighbour = NULL;
        holders[holder_count] = others[other_count] = i;
        holder_count += !crossed;
        other_count += (crossed != 0) & (crossed != OUTSIDE_BOX);
    }
    for (int i = 0; i < holder_count; i++) {
        const Cutter cutter = cutter_of(carver, face, plane, &neighbours[met[holders[i]]]);
        if (cutter.neighbour && !cutter.plane_count && cutter.effect == EFFECT_REMOVE && !steers)
            return false;
        cutters[holders[i]] = cutter;
    }
    for (int i = 0; i < other_count; i++)
        cutters[others[i]] = cutter_of(carver, face, plane, &neighbours[met[others[i]]]);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        cutters[kept] = cutters[i];
        kept += cutters[i].neighbour != NULL;
    }
    carver->cutters.count = kept;
    return true;
}

// The fields of a sort key, after two bits for the effect.
enum { SIZE_BITS = 20, SHUFFLE_BITS = 20, INDEX_BITS = 22 };

// Removals come first, and of those the largest, which leaves the fewest fragments. Equal ones are
// shuffled: taken along a row, each cut would leave all the others on one side.
static uint64_t cutter_key(const Cutter *cutter, int index, Extent reach) {
    const Vec3 size = extent_size(extent_intersection(reach, cutter->neighbour->bounds));
    const double area = fabs(size.x * size.y + size.y * size.z + size.z * size.x);
    // A slanted clip plane takes about half of what the bounds would.
    const float taken = (float)(area / (1 + cutter->plane_count));
    uint64_t key = cutter->effect;
    key = key << SIZE_BITS | sort_key_of_float(-taken) >> (32 - SIZE_BITS);
    key = key << SHUFFLE_BITS | (uint64_t)index * GOLDEN_64 >> (64 - SHUFFLE_BITS);
    return key << INDEX_BITS | (uint64_t)index;
}

static const Cutter *order_cutters(Carver *carver, Extent reach) {
    enum { FEW = 24 }; // up to here, counting the lesser keys beats a sort's mispredicted branches
    const Cutter *cutters = carver->cutters.at;
    const int count = carver->cutters.count;
    if (count < 2)
        return cutters;
    ARRAY_RESERVE(carver->scratch, &carver->ordered, count);
    Cutter *ordered = carver->ordered.at;
    uint64_t few[FEW], *keys = count <= FEW ? few : NEW_RAW(carver->scratch, uint64_t, count);
    for (int i = 0; i < count; i++)
        keys[i] = cutter_key(&cutters[i], i, reach);
    if (count > FEW) {
        sort_u64(carver->scratch, keys, count);
        for (int i = 0; i < count; i++)
            ordered[i] = cutters[keys[i] & ((1 << INDEX_BITS) - 1)];
        return ordered;
    }
    for (int i = 0; i < count; i++) {
        int rank = 0;
        for (int k = 0; k < count; k++)
            rank += keys[k] < keys[i];
        ordered[rank] = cutters[i];
    }
    return ordered;
}

// Long lists are thinned, so that a floor under a thousand crates is not quadratic.
static void thin_cutters(const Carver *carver, PendingFragment *pending) {
    enum { SHORT_LIST = 32 };
    if (pending->count <= SHORT_LIST)
        return;
    const Extent reach = fragment_reach(carver->normal, &pending->fragment);
    int near = 0;
    for (int i = 0; i < pending->count; i++)
        near += extent_meets(reach, pending->cutters[i].neighbour->bounds);
    if (near > pending->count * 3 / 4) // too little gain to pay for a new list
        return;
    Cutter *list = NEW_RAW(carver->scratch, Cutter, near + 1);
    for (int i = 0, used = 0; i < pending->count; i++) {
        list[used] = pending->cutters[i];
        used += extent_meets(reach, pending->cutters[i].neighbour->bounds);
    }
    pending->cutters = list;
    pending->count = near;
}

// Applies a cutter to the part that it covers. False if nothing is left of that.
static bool apply(const Carver *carver, const Cutter *cutter, bool steers,
                  PendingFragment *pending) {
    const Brush *other = cutter->neighbour->brush;
    if (cutter->effect == EFFECT_REMOVE) {
        if (!steers || other->detail != carver->brush->detail || other->rank != carver->brush->rank)
            return false;
        pending->kind = FACE_STEER;
        pending->count = 0;
    } else if (cutter->effect == EFFECT_HIDE) {
        pending->kind = FACE_NULL;
    } else if (cutter->effect == EFFECT_MARK) {
        pending->group = other->group;
    }
    return true;
}

// Takes a fragment through its cutters, and stacks what they cut off. False if it is removed.
static bool carve_fragment(Carver *carver, PendingFragment *pending, bool steers) {
    thin_cutters(carver, pending);
    while (pending->count) {
        const Cutter *cutter = pending->cutters++;
        pending->count--;
        const unsigned crossed =
            crossing_sides(carver, pending->fragment.box, cutter->neighbour->bounds);
        if (crossed != OUTSIDE_BOX && changes(cutter->effect, pending->kind) &&
            fragment_cut(carver, pending, cutter, crossed) &&
            !apply(carver, cutter, steers, pending))
            return false;
    }
    return true;
}

static void keep_fragment(Carver *carver, CsgFace face, const PendingFragment *pending) {
    const Fragment *fragment = &pending->fragment;
    face.winding = fragment->winding.count
                       ? winding_copy(carver->results, fragment->winding)
                       : fragment_winding(carver->results, carver->normal, fragment);
    face.kind = pending->kind;
    face.group = pending->group;
    if (face.kind >= FACE_NULL)
        face.texinfo = face.group = -1;
    ARRAY_PUSH(carver->scratch, &carver->faces, face);
}

void carve_face(Carver *carver, const Fragment *fragment, CsgFace face, bool steers) {
    start_face(carver, carver->scene->planes.planes.at[face.plane].normal);
    PendingFragment pending = {*fragment, .kind = face.kind, .group = face.group};
    const Extent reach = fragment_reach(carver->normal, fragment);
    if (!find_cutters(carver, &pending, reach, face.plane, steers))
        return;
    pending.cutters = order_cutters(carver, reach);
    pending.count = carver->cutters.count;
    for (;;) {
        if (carve_fragment(carver, &pending, steers))
            keep_fragment(carver, face, &pending);
        if (!carver->stack.count)
            return;
        pending = carver->stack.at[--carver->stack.count];
    }
}
