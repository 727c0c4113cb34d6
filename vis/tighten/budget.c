// How many leaves may be added: the room that the engine has left, and what is worth its cost.
#include "vis/tighten/tighten.h"

#include <limits.h>

// Engines round a row up to whole words, in a buffer that only just holds their most leaves.
enum { LEAF_HEADROOM = 32 };

// What the fields of a file that is not BSP2 can count.
enum { NARROW_CHILDREN = 32767, NARROW_MARKS = 65535 };

// MAX_MAP_VISIBILITY in Quake's source. Half-Life's is twice that.
enum { MOST_PVS_BYTES = 1 << 20 };

// An estimate of the PVS may fill this much of its room.
#define PVS_FILL 0.9

// Players download the map, so by default it grows by no more than this share, or these bytes.
#define MOST_GROWTH 0.27
#define LEAST_GROWTH_BYTES 32768

// A leaf, its node, and about a plane and four marksurfaces.
#define BYTES_PER_CUT 80

// The last flow takes a few seconds for this many pairs of leaves in sight. A map that has more to
// begin with may still grow by a share of them.
#define EASY_PAIRS 700000
#define PAIRS_GROWTH 1.3

// A map that is past its game's own engine is played in one that takes it, unless -limits names
// one.
static int room_for(const CompiledMap *map, Limit limit, int used, int narrow_most) {
    const bool wide = format_is_wide(map->bsp.format);
    const Engine *engine = map->target.engine;
    for (const Engine *const *next = map->target.game->engines; !engine && *next; next++)
        if (engine_takes(*next, limit, used, wide) && (!wide || (*next)->loads_wide_format))
            engine = *next;
    const int most = engine ? engine_limit(engine, limit, wide) : 0;
    return min_int(most ? most : INT_MAX, wide ? INT_MAX : narrow_most) - used;
}

static void allow_at_most(EngineRoom *room, int leaves, const char *limit) {
    if (leaves < room->leaves) {
        room->leaves = max_int(leaves, 0);
        room->limit = limit;
    }
}

// A cut takes a leaf, a node and at most one plane.
EngineRoom engine_room(const CompiledMap *map) {
    const Bsp *bsp = &map->bsp;
    const size_t pvs = bsp->visibility.size;
    EngineRoom room = {INT_MAX, .pvs_bytes = pvs > MOST_PVS_BYTES ? 2 * pvs : MOST_PVS_BYTES};
    if (format_is_wide(bsp->format))
        room.pvs_bytes = SIZE_MAX;

    // Leaves that share their marksurfaces in the file will each have their own.
    int64_t unshared = -bsp->marks.count;
    for (int leaf = 0; leaf < bsp->leaves.count; leaf++)
        unshared += bsp->leaves.at[leaf].mark_count;
    const int marks = room_for(map, LIMIT_MARKSURFACES, bsp->marks.count, NARROW_MARKS);
    if (unshared < marks && marks > 0)
        room.marks = marks - 1 - (unshared > 0 ? (int)unshared : 0);
    else
        allow_at_most(&room, 0, "marksurfaces");

    // The world's leaves fill the rows, but some loaders hold the models' to the same limit.
    const int leaves =
        min_int(room_for(map, LIMIT_LEAVES, bsp->models.at[0].visleafs, NARROW_CHILDREN),
                room_for(map, LIMIT_LEAVES, bsp->leaves.count, NARROW_CHILDREN));
    allow_at_most(&room, leaves - LEAF_HEADROOM, "leaves");
    allow_at_most(&room, room_for(map, LIMIT_NODES, bsp->nodes.count, NARROW_CHILDREN), "nodes");
    allow_at_most(&room, room_for(map, LIMIT_PLANES, bsp->planes.count, INT_MAX) - 1, "planes");
    return room;
}

// The rows and their lengths both grow with the leaves, so pairs and bytes grow as their square.
int leaves_that_fit(EngineRoom room, int leaves, const Prospects *now) {
    const double growth = sqrt(PVS_FILL * (double)room.pvs_bytes / max_double(now->row_bytes, 1));
    return (int)min_double(growth * leaves, INT_MAX / 2.0);
}

int affordable_leaves(const Bsp *uncut, size_t file_bytes, const Prospects *now, int added,
                      double first_pairs) {
    const int leaves = uncut->models.at[0].visleafs;
    const double most_pairs = max_double(EASY_PAIRS, PAIRS_GROWTH * first_pairs);
    const double most_bytes = max_double(MOST_GROWTH * (double)file_bytes, LEAST_GROWTH_BYTES) +
                              (double)uncut->visibility.size;
    for (int more = added + 1;; more++) {
        const double growth = (double)(leaves + more) / (leaves + added);
        if (now->pairs * growth * growth > most_pairs ||
            now->row_bytes * growth * growth + BYTES_PER_CUT * (double)more > most_bytes)
            return more - 1;
    }
}
