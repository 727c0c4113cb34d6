// A tree of boxes, to find those that touch another. The boxes are put in an order that keeps
// neighbours together, and each level above them bounds runs of the level below.
#include "csg/brush.h"

enum { RUN = 8 };            // of boxes, under one of the level above
enum { DEEPEST_CUT = 40 };   // past this the boxes stay as they are, which bounds the recursion
enum { LEAST_SHARED = 512 }; // boxes, whose halves are worth a task each

typedef struct {
    const Vec3 *centres; // doubled
    int *items;
    int count, depth;
} Span;

// Moves the items in the lower half of their longest spread to the front, and counts them.
static int partition_span(Span span) {
    int *const items = span.items;
    Extent extent = extent_of_point(span.centres[items[0]]);
    for (int i = 1; i < span.count; i++)
        extent = extent_union(extent, extent_of_point(span.centres[items[i]]));
    const Box spread = extent_box(&extent);
    const int axis = vec3_major_axis(box_size(spread));
    const double middle = box_centre(spread).v[axis];
    int lower = 0;
    for (int i = 0; i < span.count; i++) {
        const int item = items[i], is_lower = span.centres[item].v[axis] < middle;
        const int place = i + is_lower * (lower - i);
        items[i] = items[place];
        items[place] = item;
        lower += is_lower;
    }
    return lower;
}

static void order_task(void *spans, int index, Worker *worker) {
    const Span span = ((const Span *)spans)[index];
    if (span.count <= 2 || span.depth == DEEPEST_CUT)
        return;
    int lower = partition_span(span);
    if (lower == 0 || lower == span.count)
        lower = span.count / 2;
    Span halves[2] = {{span.centres, span.items, lower, span.depth + 1},
                      {span.centres, span.items + lower, span.count - lower, span.depth + 1}};
    if (span.count >= LEAST_SHARED) {
        parallel_for(worker, 2, order_task, halves);
    } else {
        order_task(halves, 0, worker);
        order_task(halves, 1, worker);
    }
}

static BoxLevel level_above(Arena *arena, BoxLevel below) {
    const int count = (below.count + RUN - 1) / RUN;
    Extent *boxes = NEW_RAW(arena, Extent, count);
    for (int i = 0; i < below.count; i++)
        boxes[i / RUN] = i % RUN ? extent_union(boxes[i / RUN], below.boxes[i]) : below.boxes[i];
    return (BoxLevel){boxes, count};
}

BoxTree box_tree_build(Arena *arena, Worker *worker, const Box *boxes, int count) {
    int *items = NEW_RAW(arena, int, count), used = 0;
    Vec3 *centres = NEW_RAW(arena, Vec3, count);
    for (int i = 0; i < count; i++) {
        centres[i] = vec3_add(boxes[i].mins, boxes[i].maxs);
        if (!box_is_empty(boxes[i]))
            items[used++] = i;
    }
    order_task(&(Span){centres, items, used}, 0, worker);

    Extent *leaves = NEW_RAW(arena, Extent, used);
    for (int i = 0; i < used; i++)
        leaves[i] = extent_of_box(boxes[items[i]]);
    BoxTree tree = {items, {{leaves, used}}};
    for (; tree.levels[tree.top].count > RUN; tree.top++)
        tree.levels[tree.top + 1] = level_above(arena, tree.levels[tree.top]);
    return tree;
}

static void find_in_run(Arena *arena, const BoxTree *tree, const Extent *sought, int level, int run,
                        Ints *found) {
    const int first = run * RUN, count = min_int(RUN, tree->levels[level].count - first);
    const Extent *boxes = tree->levels[level].boxes + first, box = *sought;
    if (!level) {
        ARRAY_RESERVE(arena, found, RUN);
        int used = found->count;
        for (int i = 0; i < count; i++) {
            found->at[used] = tree->items[first + i];
            used += extent_meets(box, boxes[i]);
        }
        found->count = used;
        return;
    }
    unsigned met = 0;
    for (int i = count - 1; i >= 0; i--)
        met = 2 * met + extent_meets(box, boxes[i]);
    for (; met; met &= met - 1)
        find_in_run(arena, tree, sought, level - 1, first + lowest_bit(met), found);
}

void box_tree_find(Arena *arena, const BoxTree *tree, Box box, Ints *found) {
    const Extent sought = extent_of_box(box);
    find_in_run(arena, tree, &sought, tree->top, 0, found);
}
