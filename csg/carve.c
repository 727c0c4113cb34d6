// Takes the brushes that cover parts of a face out of it. First comes the cutting of one fragment
// by one convex brush, and then the order in which a face's fragments meet all of its neighbours.
#include "csg/brush.h"

// Rounding error in a distance, at the far corner of the largest world.
#define NOISE 1e-7
#define AXIAL_COSINE 0.999999 // a face this near an axis has bounds with almost no depth

// Where two faces look nearly the same way, one of them must be left at every point, so there the
// tolerance shrinks to nothing: each is then cut on the very line where they cross.
static double epsilon_at(double cosine) {
    const double likeness = (cosine + fabs(cosine)) / 2; // or 0, without a branch
    return CSG_EPSILON * (1 - likeness * likeness) + NOISE;
}

static D2 side_epsilons(double normal_part) {
    return d2(epsilon_at(-normal_part), epsilon_at(normal_part));
}

// Touching a box along an edge is not being covered by it, so the bounds are drawn in. Along the
// normal of an axial face they are let out instead, to meet the brushes that it lies on.
static D2 side_margins(double normal_part) {
    const double margin = fabs(normal_part) > AXIAL_COSINE ? CSG_EPSILON : -NOISE;
    return d2(margin, margin);
}

static void set_frame(FaceFrame *frame, const Vec3 *normal) {
    frame->epsilons = (Extent){.x = side_epsilons(normal->x),
                               .y = side_epsilons(normal->y),
                               .z = side_epsilons(normal->z)};
    frame->margins = (Extent){
        .x = side_margins(normal->x), .y = side_margins(normal->y), .z = side_margins(normal->z)};
    frame->normal = *normal;
    frame->box_side = box_side_of_normal(*normal);
}

static Extent extent_between(Vec3 a, Vec3 b) {
    return extent_union(extent_of_point(a), extent_of_point(b));
}

// Of four points in an axial plane: both diagonals span the same box.
static bool is_rectangle(const Vec3 *points) {
    const Extent a = extent_between(points[0], points[2]), b = extent_between(points[1], points[3]);
    return !(extent_gt_bits(a, b) | extent_gt_bits(b, a)) && !vec3_equal(points[0], points[1]) &&
           !vec3_equal(points[0], points[3]);
}

void fragment_set(Fragment *fragment, Winding winding, bool is_axial) {
    Extent box = extent_of_point(winding.points[0]);
    for (int i = 1; i < winding.count; i++)
        box = extent_union(box, extent_of_point(winding.points[i]));
    fragment->box = box;
    fragment->winding =
        is_axial && winding.count == 4 && is_rectangle(winding.points) ? (Winding){0} : winding;
}

// The points of a fragment that is only a box are made in `arena`.
static Winding fragment_winding(Arena *arena, const FaceFrame *frame, const Fragment *fragment) {
    if (fragment->winding.count)
        return fragment->winding;
    static const int first_axes[6] = {1, 2, 2, 0, 0, 1}; // that make it clockwise
    const int first = first_axes[frame->box_side];
    const double *sides = fragment->box.sides;
    Vec3 *points = NEW_RAW(arena, Vec3, 4);
    points[0] = points[1] = vec3(-sides[0], -sides[2], -sides[4]);
    points[2] = points[3] = vec3(sides[1], sides[3], sides[5]);
    points[1].v[first] = sides[2 * first + 1];
    points[3].v[first] = -sides[2 * first];
    return (Winding){points, 4};
}

// A box that overlaps the bounds of every brush that could cover some of the fragment.
static Extent fragment_reach(const FaceFrame *frame, const Fragment *fragment) {
    return extent_add(fragment->box, frame->margins);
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

// A bit for each side of a box that a fragment's bounds reach out of.
static ALWAYS_INLINE unsigned sides_passed(Extent own, Extent box, Extent epsilons) {
    return extent_gt_bits(extent_sub(own, box), epsilons);
}

// Whether they also reach in behind each of those sides, and so are not outside the box.
static ALWAYS_INLINE bool enters_box(Extent own, Extent box, Extent epsilons, unsigned passed) {
    return !(passed & ~extent_gt_bits(extent_depths(own, box), epsilons));
}

// Stacks a part of a fragment, to meet the cutters that are left. There must be room.
static Fragment *stack_part(Carver *carver, const PendingFragment *pending) {
    PendingFragment *part = &carver->stack.at[carver->stack.count++];
    part->cutters = pending->cutters;
    part->end = pending->end;
    part->kind = pending->kind;
    part->group = pending->group;
    return &part->fragment;
}

static ALWAYS_INLINE void cut_rectangle(Carver *carver, PendingFragment *pending, Extent box,
                                        unsigned crossed) {
    Extent rest = pending->fragment.box;
    for (; crossed; crossed &= crossed - 1) {
        Fragment *part = stack_part(carver, pending);
        part->box = extent_before(rest, box, lowest_bit(crossed));
        part->winding = (Winding){0};
        rest = extent_behind(rest, box, lowest_bit(crossed));
    }
    pending->fragment.box = rest;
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
    const Winding whole = fragment_winding(carver->scratch, &carver->frame, &pending->fragment);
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
    const bool is_axial = carver->frame.box_side >= 0;
    for (int i = 0; i < carver->active.count; i++)
        if (carver->outside.at[i].count)
            fragment_set(stack_part(carver, pending), carver->outside.at[i], is_axial);
    fragment_set(&pending->fragment, inside, is_axial);
    return true;
}

// Shrinks a fragment to the part that a cutter covers, and stacks the rest. False, with the
// fragment as it was, if there is no such part. `crossed` are the sides of its bounds that pass
// through it.
static bool fragment_cut(Carver *carver, PendingFragment *pending, const Cutter *cutter,
                         unsigned crossed) {
    const Fragment *fragment = &pending->fragment;
    const Extent *box = &cutter->neighbour->bounds;
    const int count = cutter->plane_count;
    ARRAY_RESERVE(carver->scratch, &carver->stack, 6 + count);
    if (!count && !fragment->winding.count) {
        cut_rectangle(carver, pending, *box, crossed);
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
        cut_rectangle(carver, pending, *box, crossed);
        return true;
    }
    for (; crossed; crossed &= crossed - 1) {
        const int side = lowest_bit(crossed);
        *active++ = (ClipPlane){{box_side_normal(side), box->sides[side]},
                                carver->frame.epsilons.sides[side]};
    }
    carver->active.count = used;
    return cut_polygon(carver, pending);
}

static bool changes(ClipEffect effect, CsgFaceKind kind) {
    return (effect == EFFECT_REMOVE) | ((effect != EFFECT_NONE) & (kind < FACE_NULL));
}

// Gives a cutter the neighbour's oblique planes that pass through the face, and finds one that lies
// in the face. False if the face is before any of them.
static bool add_cutter_planes(Carver *carver, const Fragment *face, int plane, Cutter *cutter,
                              FaceContact *contact) {
    const BrushHull *hull = cutter->neighbour->hull;
    const Plane *table = carver->scene->planes.planes.at;
    ARRAY_RESERVE(carver->scratch, &carver->planes, hull->count);
    ClipPlane *clips = carver->planes.at + cutter->first_plane;
    const Vec3 normal = carver->frame.normal;
    int count = 0;
    for (int i = hull->axial_count, end = hull->count; i < end; i++) {
        const int number = hull->planes[i];
        if ((number ^ plane) <= 1) { // a plane and its flipped twin differ in the lowest bit
            *contact = number == plane ? CONTACT_FLUSH : CONTACT_FACING;
            continue;
        }
        const ClipPlane clip = {table[number], epsilon_at(vec3_dot(normal, table[number].normal))};
        const Side side = fragment_side(face, &clip);
        if (side == SIDE_FRONT)
            return false;
        clips[count] = clip;
        count += side == SIDE_BOTH;
    }
    cutter->plane_count = count;
    carver->planes.count += count;
    return true;
}

// Returns whether it changes the face.
static ALWAYS_INLINE bool set_cutter(Carver *carver, const PendingFragment *face, int plane,
                                     const BrushNeighbour *other, Cutter *cutter) {
    const BrushHull *hull = other->hull;
    const int side = max_int(carver->frame.box_side, 0); // an oblique face matches none
    FaceContact contact =
        (FaceContact)(CONTACT_FLUSH * (hull->box_planes[side] == plane) +
                      CONTACT_FACING * (hull->box_planes[side ^ 1] == (plane ^ 1)));
    *cutter = (Cutter){other, EFFECT_NONE, carver->planes.count};
    if (hull->axial_count == hull->count ||
        add_cutter_planes(carver, &face->fragment, plane, cutter, &contact))
        cutter->effect = (ClipEffect)other->effects[contact];
    return changes(cutter->effect, face->kind);
}

enum { RUN = 64 }; // of neighbours, with a bit for each

// The neighbours whose bounds a face enters, and in `holders` those that it lies wholly within.
static uint64_t find_entered(const FaceFrame *frame, const Fragment *face,
                             const BrushNeighbour *run, int count, uint64_t *holders) {
    const Extent own = face->box, reach = fragment_reach(frame, face), epsilons = frame->epsilons;
    uint64_t met = 0, entered = 0, holding = 0;
    while (count--)
        met = 2 * met + extent_meets(reach, run[count].bounds);
    for (; met; met &= met - 1) {
        const int i = lowest_bit(met);
        const unsigned passed = sides_passed(own, run[i].bounds, epsilons);
        holding |= (uint64_t)!passed << i;
        entered |= (uint64_t)enters_box(own, run[i].bounds, epsilons, passed) << i;
    }
    *holders = holding;
    return entered;
}

// Lists the cutters of a face, in the order of its neighbours. False if one of them removes it all.
// That is the fate of four faces in ten, so those that might are tried first.
static bool find_cutters(Carver *carver, const PendingFragment *face, int plane, bool steers) {
    const int count = carver->neighbours.count;
    carver->cutters.count = carver->planes.count = 0;
    for (int first = 0; first < count; first += RUN) {
        const BrushNeighbour *run = carver->neighbours.at + first;
        Cutter cutters[RUN];
        uint64_t holders, cutting = 0;
        const uint64_t entered = find_entered(&carver->frame, &face->fragment, run,
                                              min_int(RUN, count - first), &holders);
        for (uint64_t left = holders; left; left &= left - 1) {
            const int i = lowest_bit(left);
            cutting |= (uint64_t)set_cutter(carver, face, plane, &run[i], &cutters[i]) << i;
            if (cutters[i].effect == EFFECT_REMOVE && !cutters[i].plane_count && !steers)
                return false;
        }
        for (uint64_t left = entered & ~holders; left; left &= left - 1) {
            const int i = lowest_bit(left);
            cutting |= (uint64_t)set_cutter(carver, face, plane, &run[i], &cutters[i]) << i;
        }
        for (; cutting; cutting &= cutting - 1)
            ARRAY_PUSH(carver->scratch, &carver->cutters, cutters[lowest_bit(cutting)]);
    }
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
    const Cutter *cutters = carver->cutters.at;
    const int count = carver->cutters.count;
    if (count < 2)
        return cutters;
    ARRAY_RESERVE(carver->scratch, &carver->ordered, count);
    uint64_t *keys = NEW_RAW(carver->scratch, uint64_t, count);
    for (int i = 0; i < count; i++)
        keys[i] = cutter_key(&cutters[i], i, reach);
    sort_u64(carver->scratch, keys, count);
    for (int i = 0; i < count; i++)
        carver->ordered.at[i] = cutters[keys[i] & ((1 << INDEX_BITS) - 1)];
    return carver->ordered.at;
}

// Long lists are thinned, so that a floor under a thousand crates is not quadratic.
static void thin_cutters(const Carver *carver, PendingFragment *pending) {
    enum { SHORT_LIST = 32 };
    const int count = (int)(pending->end - pending->cutters);
    if (count <= SHORT_LIST)
        return;
    const Extent reach = fragment_reach(&carver->frame, &pending->fragment);
    int near = 0;
    for (int i = 0; i < count; i++)
        near += extent_meets(reach, pending->cutters[i].neighbour->bounds);
    if (near > count * 3 / 4) // too little gain to pay for a new list
        return;
    Cutter *list = NEW_RAW(carver->scratch, Cutter, near + 1);
    for (int i = 0, used = 0; i < count; i++) {
        list[used] = pending->cutters[i];
        used += extent_meets(reach, pending->cutters[i].neighbour->bounds);
    }
    pending->cutters = list;
    pending->end = list + near;
}

// Applies a cutter to the part that it covers. False if nothing is left of that.
static bool apply(const Carver *carver, const Cutter *cutter, bool steers,
                  PendingFragment *pending) {
    const Brush *other = cutter->neighbour->brush;
    if (cutter->effect == EFFECT_REMOVE) {
        if (!steers || other->detail != carver->brush->detail || other->rank != carver->brush->rank)
            return false;
        pending->kind = FACE_STEER;
        pending->end = cutter;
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
    const Extent epsilons = carver->frame.epsilons;
    for (const Cutter *cutter = pending->cutters; cutter < pending->end; cutter++) {
        const Extent own = pending->fragment.box, box = cutter->neighbour->bounds;
        const unsigned crossed = sides_passed(own, box, epsilons);
        if (!enters_box(own, box, epsilons, crossed) || !changes(cutter->effect, pending->kind))
            continue;
        pending->cutters = cutter + 1;
        if (fragment_cut(carver, pending, cutter, crossed) &&
            !apply(carver, cutter, steers, pending))
            return false;
    }
    return true;
}

// Field by field: a copy of a struct that has just been changed would wait for the stores.
static void keep_fragment(Carver *carver, int plane, int texinfo, const PendingFragment *pending) {
    const Fragment *fragment = &pending->fragment;
    ARRAY_RESERVE(carver->scratch, &carver->faces, 1);
    CsgFace *face = &carver->faces.at[carver->faces.count++];
    const bool is_stored = pending->kind < FACE_NULL;
    face->winding = fragment->winding.count
                        ? winding_copy(carver->results, fragment->winding)
                        : fragment_winding(carver->results, &carver->frame, fragment);
    face->plane = plane;
    face->texinfo = is_stored ? texinfo : -1;
    face->kind = pending->kind;
    face->detail = carver->detail;
    face->group = is_stored ? pending->group : -1;
}

void carve_face(Carver *carver, PendingFragment *face, int plane, int texinfo, bool steers) {
    set_frame(&carver->frame, &carver->scene->planes.planes.at[plane].normal);
    if (!find_cutters(carver, face, plane, steers))
        return;
    face->cutters = order_cutters(carver, fragment_reach(&carver->frame, &face->fragment));
    face->end = face->cutters + carver->cutters.count;
    for (;;) {
        if (carve_fragment(carver, face, steers))
            keep_fragment(carver, plane, texinfo, face);
        if (!carver->stack.count)
            return;
        *face = carver->stack.at[--carver->stack.count];
    }
}
