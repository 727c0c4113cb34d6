#include "csg/brush/carve.h"

// Without branches, since which of the six tests fails cannot be predicted.
static bool meets(const Box *a, const Box *b) {
    return vec3_greatest(vec3_max(vec3_sub(a->mins, b->maxs), vec3_sub(b->mins, a->maxs))) <= 0;
}

static bool changes(Effect effect, CsgFaceKind kind) {
    return effect == EFFECT_REMOVE || (effect != EFFECT_NONE && kind < FACE_NULL);
}

// Either way round: a plane and its flipped twin differ in the lowest bit.
static bool is_same_plane(int a, int b) {
    return (a ^ b) <= 1;
}

static Contact contact_with(const Solid *solid, int plane) {
    for (int i = 0; i < solid->count; i++)
        if (is_same_plane(solid->planes[i], plane))
            return solid->planes[i] == plane ? CONTACT_FLUSH : CONTACT_FACING;
    return CONTACT_INSIDE;
}

// Adds the neighbour to the cutters, unless it leaves the face alone (SIDE_FRONT). SIDE_BACK if it
// covers all of it.
static Side add_cutter(Carver *carver, const Piece *face, int plane, const Neighbour *neighbour) {
    Bench *bench = &carver->bench;
    const Side box_side = patch_box_side(bench, &face->patch, &neighbour->bounds);
    if (box_side == SIDE_FRONT)
        return SIDE_FRONT;
    const Solid *solid = &neighbour->brush->solids[carver->hull];
    const Effect effect = effect_on_face(carver->job, carver->hull, carver->brush, neighbour->brush,
                                         contact_with(solid, plane));
    if (!changes(effect, face->kind))
        return SIDE_FRONT;

    ARRAY_RESERVE(bench->scratch, &carver->blades, solid->count);
    Cutter cutter = {neighbour, effect, carver->blades.count};
    for (int i = solid->wall_count; i < solid->count; i++) {
        if (is_same_plane(solid->planes[i], plane))
            continue;
        Blade *blade = &carver->blades.at[cutter.first_blade + cutter.blade_count];
        *blade = bench_blade(bench, carver->scene->planes.planes.at[solid->planes[i]]);
        const Side side = patch_side(&face->patch, blade);
        if (side == SIDE_FRONT)
            return SIDE_FRONT;
        cutter.blade_count += side == SIDE_BOTH;
    }
    carver->blades.count += cutter.blade_count;
    ARRAY_PUSH(bench->scratch, &carver->cutters, cutter);
    return cutter.blade_count ? SIDE_BOTH : box_side;
}

// The fields of a sort key, after two bits for the effect.
enum { SIZE_BITS = 20, SHUFFLE_BITS = 20, INDEX_BITS = 22 };

// Removals come first, and of those the largest, which leaves the fewest pieces. Equal ones are
// shuffled: taken along a row, each cut would leave all the others on one side.
static uint64_t cutter_key(const Cutter *cutter, int index, Box reach) {
    const Vec3 size = box_size(box_intersection(reach, cutter->neighbour->bounds));
    const double area = fabs(size.x * size.y + size.y * size.z + size.z * size.x);
    // A slanted blade takes about half of what the bounds would.
    const float taken = (float)(area / (1 + cutter->blade_count));
    uint64_t key = cutter->effect;
    key = key << SIZE_BITS | sort_key_of_float(-taken) >> (32 - SIZE_BITS);
    key = key << SHUFFLE_BITS | (uint64_t)index * GOLDEN_64 >> (64 - SHUFFLE_BITS);
    return key << INDEX_BITS | (uint64_t)index;
}

static const Cutter *const *order_cutters(const Carver *carver, Box reach) {
    Arena *scratch = carver->bench.scratch;
    const int count = carver->cutters.count;
    uint64_t *keys = NEW_RAW(scratch, uint64_t, count);
    for (int i = 0; i < count; i++)
        keys[i] = cutter_key(&carver->cutters.at[i], i, reach);
    sort_u64(scratch, keys, count);
    const Cutter **ordered = NEW_RAW(scratch, const Cutter *, count);
    for (int i = 0; i < count; i++)
        ordered[i] = &carver->cutters.at[keys[i] & ((1 << INDEX_BITS) - 1)];
    return ordered;
}

// Long lists are thinned, so that a floor under a thousand crates is not quadratic.
static void thin_cutters(const Bench *bench, Piece *piece) {
    enum { SHORT_LIST = 32 };
    if (piece->count <= SHORT_LIST)
        return;
    const Box reach = patch_reach(bench, &piece->patch);
    int near = 0;
    for (int i = 0; i < piece->count; i++)
        near += meets(&reach, &piece->cutters[i]->neighbour->bounds);
    if (near > piece->count * 3 / 4) // too little gain to pay for a new list
        return;
    const Cutter **list = NEW_RAW(bench->scratch, const Cutter *, near);
    for (int i = 0, used = 0; i < piece->count; i++)
        if (meets(&reach, &piece->cutters[i]->neighbour->bounds))
            list[used++] = piece->cutters[i];
    piece->cutters = list;
    piece->count = near;
}

// Applies a cutter to the part that it covers. False if nothing is left of that.
static bool apply(const Carver *carver, const Cutter *cutter, bool steers, Piece *piece) {
    const Brush *other = cutter->neighbour->brush;
    if (cutter->effect == EFFECT_REMOVE) {
        if (!steers || other->detail != carver->brush->detail || other->rank != carver->brush->rank)
            return false;
        piece->kind = FACE_STEER;
        piece->count = 0;
    } else if (cutter->effect == EFFECT_HIDE) {
        piece->kind = FACE_NULL;
    } else if (cutter->effect == EFFECT_MARK) {
        piece->group = other->group;
    }
    return true;
}

// Takes a piece through its cutters, leaving what they cut off for later. False if it is removed.
static bool carve_piece(Carver *carver, Piece *piece, bool steers) {
    Bench *bench = &carver->bench;
    thin_cutters(bench, piece);
    while (piece->count) {
        const Cutter *cutter = *piece->cutters++;
        piece->count--;
        if (!changes(cutter->effect, piece->kind) ||
            !patch_cut(bench, &piece->patch, &cutter->neighbour->bounds,
                       carver->blades.at + cutter->first_blade, cutter->blade_count))
            continue;
        for (int i = 0; i < bench->outside.count; i++)
            ARRAY_PUSH(bench->scratch, &carver->pending,
                       (Piece){bench->outside.at[i], piece->kind, piece->group, piece->cutters,
                               piece->count});
        if (!apply(carver, cutter, steers, piece))
            return false;
    }
    return true;
}

static void keep_piece(Carver *carver, CsgFace face, const Piece *piece) {
    const int count = patch_point_count(&piece->patch);
    Vec3 *points = NEW_RAW(carver->results, Vec3, count);
    patch_points(&carver->bench, &piece->patch, points);
    face.winding = (Winding){points, count};
    face.kind = piece->kind;
    face.group = piece->group;
    if (face.kind >= FACE_NULL)
        face.texinfo = face.group = -1;
    ARRAY_PUSH(carver->bench.scratch, &carver->faces, face);
}

void carve_face(Carver *carver, const Patch *patch, CsgFace face, bool steers) {
    Bench *bench = &carver->bench;
    bench_face(bench, carver->scene->planes.planes.at[face.plane].normal);
    Piece piece = {*patch, face.kind, face.group};
    const Box reach = patch_reach(bench, &piece.patch);
    carver->cutters.count = carver->blades.count = 0;
    for (int i = 0; i < carver->neighbours.count; i++) {
        const Neighbour *neighbour = &carver->neighbours.at[i];
        if (!meets(&reach, &neighbour->bounds))
            continue;
        const bool covered = add_cutter(carver, &piece, face.plane, neighbour) == SIDE_BACK;
        if (covered && !steers &&
            carver->cutters.at[carver->cutters.count - 1].effect == EFFECT_REMOVE)
            return;
    }
    if (!carver->cutters.count) {
        keep_piece(carver, face, &piece);
        return;
    }

    piece.cutters = order_cutters(carver, reach);
    piece.count = carver->cutters.count;
    ARRAY_PUSH(bench->scratch, &carver->pending, piece);
    while (carver->pending.count) {
        piece = carver->pending.at[--carver->pending.count];
        if (carve_piece(carver, &piece, steers))
            keep_piece(carver, face, &piece);
    }
}
