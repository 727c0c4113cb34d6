// What the flow spares itself on a very open map, where its time grows as the square of the
// clusters, and it hides few faces.
//
// A cluster with a wide view is hurried: it takes the fast flow, borrows its neighbours' views, or
// if it sees most of the map is taken to see all. A pair is still dropped if either of the two is
// found not to see the other.
#include "vis/flow/flow.h"

// A view of over a third of the budget is wide. On terrain, few are not.
enum { WIDE_VIEWS_IN_BUDGET = 3 };

// The widest views cost most and hide least. On terrain and among pillars, sparing those of over
// this share of the map saves a fifth of the time for 0.3% more faces; 0.8 saves a third, for 1.4%.
#define MOST_OF_THE_MAP 0.85
enum { LEAST_WITNESSES = 40 }; // they tell that share to within 6%

// Each view counts by its size, as its time does, so no number of closed rooms hides an open field.
bool budget_is_exceeded(int budget, BitMatrix seen, Ints sample) {
    int64_t sum = 0, squares = 0;
    for (int i = 0; i < sample.count; i++) {
        const int64_t view = bitset_count(matrix_row(seen, sample.at[i]), seen.words);
        sum += view;
        squares += view * view;
    }
    return squares > budget * sum;
}

Pace budget_pace(int budget, int cluster_count, int finished, int seers, bool may_borrow) {
    const double share = (double)seers / finished;
    if (share * cluster_count * WIDE_VIEWS_IN_BUDGET <= budget)
        return PACE_USUAL;
    if (may_borrow)
        return PACE_BORROW;
    return share > MOST_OF_THE_MAP && finished >= LEAST_WITNESSES ? PACE_SEE_ALL : PACE_FAST;
}

static int compare_links(const void *a, const void *b, const void *graph) {
    return COMPARE(link_count(graph, *(const int *)b), link_count(graph, *(const int *)a));
}

// Those with the most links cost most, and lose least by it.
void choose_borrowers(Arena *arena, const PortalGraph *graph, uint64_t *borrowers) {
    int *order = NEW_RAW(arena, int, graph->cluster_count);
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        order[cluster] = cluster;
    sort_stable(arena, order, graph->cluster_count, sizeof *order, compare_links, graph);
    for (int i = 0; i < graph->cluster_count; i++) {
        bool alone = true;
        for (int link = graph->first_link[order[i]]; link < graph->first_link[order[i] + 1]; link++)
            alone &= !bitset_has(borrowers, graph->links[link].to);
        if (alone)
            bitset_add(borrowers, order[i]);
    }
}

// A line from a cluster goes on through a neighbour, so it sees no more than they do.
void borrow_views(const PortalGraph *graph, int cluster, BitMatrix seen, BitMatrix boxes) {
    for (int link = graph->first_link[cluster]; link < graph->first_link[cluster + 1]; link++) {
        const int next = graph->links[link].to;
        bitset_unite(matrix_row(seen, cluster), matrix_row(seen, next), seen.words);
        bitset_unite(matrix_row(boxes, cluster), matrix_row(boxes, next), boxes.words);
    }
}

void see_all_but_hidden(const PortalGraph *graph, SeenRows rows) {
    for (int cluster = 0; cluster < graph->cluster_count; cluster++)
        if (!bitset_has(rows.hidden, cluster)) {
            bitset_add(rows.seen, cluster);
            detail_add_boxes(&graph->detail, cluster, rows.boxes);
        }
}
