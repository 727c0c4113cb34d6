#include "vis/portals/prtread.h"

#include "common/base/text.h"

// Both are far beyond what any compiler writes.
enum { MAX_PORTAL_POINTS = 1024 };
#define MAX_COORDINATE 1e7

typedef struct {
    Arena *arena;
    const char *at, *end;
    int line;
    PrtFault fault;
    PrtFile *file;
} Scanner;

static void fail(Scanner *scanner, const char *cause) {
    if (!scanner->fault.cause)
        scanner->fault = (PrtFault){cause, scanner->line};
    scanner->at = scanner->end;
}

// Brackets only decorate a point, and DOS ended text with a control-Z.
static void skip_blanks(Scanner *scanner) {
    for (; scanner->at < scanner->end; scanner->at++) {
        const char c = *scanner->at;
        if (c == '/' && scanner->at[1] == '/') {
            while (scanner->at + 1 < scanner->end && scanner->at[1] != '\n')
                scanner->at++;
        } else if (c == '\n') {
            scanner->line++;
        } else if (!char_is_space(c) && c != '(' && c != ')' && c != 0x1a) {
            return;
        }
    }
}

static double next_number(Scanner *scanner) {
    double value = 0;
    skip_blanks(scanner);
    if (scanner->at == scanner->end)
        fail(scanner, "it ends too soon");
    else if (!scan_number(&scanner->at, &value) || fabs(value) > MAX_COORDINATE)
        fail(scanner, *scanner->at == ',' ? "a number has a decimal comma"
                                          : "a number is missing or malformed");
    return scanner->fault.cause ? 0 : value;
}

// Gives `least` after a fault.
static int next_int(Scanner *scanner, int least, int most, const char *what) {
    const double value = next_number(scanner);
    if (!scanner->fault.cause && (value != floor(value) || value < least || value > most))
        fail(scanner,
             text_print(scanner->arena, "%s is %g, not from %d to %d", what, value, least, most));
    return scanner->fault.cause ? least : (int)value;
}

// Each thing counted takes at least two bytes, so a damaged count asks for no vast memory.
static int next_count(Scanner *scanner, const char *what) {
    const int room = (int)(scanner->end - scanner->at) / 2;
    return next_int(scanner, 0, max_int(room, scanner->file->leaf_clusters.count), what);
}

static void expect_leaves(Scanner *scanner, int count) {
    if (!scanner->fault.cause && count != scanner->file->leaf_clusters.count)
        fail(scanner, text_print(scanner->arena, "it is for %d leaves, but the BSP has %d", count,
                                 scanner->file->leaf_clusters.count));
}

static void read_portals(Scanner *scanner, int count) {
    PrtFile *file = scanner->file;
    for (int i = 0; i < count && !scanner->fault.cause; i++) {
        PrtPortal portal;
        const int corners = next_int(scanner, 3, MAX_PORTAL_POINTS, "the number of points");
        for (int side = 0; side < 2; side++)
            portal.clusters[side] =
                next_int(scanner, 0, file->cluster_count - 1, "a portal's leaf");
        Vec3 *points = NEW_RAW(scanner->arena, Vec3, corners);
        for (int corner = 0; corner < corners; corner++)
            for (int axis = 0; axis < 3; axis++)
                points[corner].v[axis] = next_number(scanner);
        portal.winding = (Winding){points, corners};
        ARRAY_PUSH(scanner->arena, &file->portals, portal);
    }
}

static void read_one_leaf_each(Scanner *scanner, int portal_count) {
    PrtFile *file = scanner->file;
    if (!scanner->fault.cause && file->cluster_count < file->leaf_clusters.count)
        fail(scanner, text_print(scanner->arena,
                                 "it has %d leaves where the BSP has %d, so it is either for "
                                 "another BSP or a copy for editors",
                                 file->cluster_count, file->leaf_clusters.count));
    expect_leaves(scanner, file->cluster_count);
    for (int leaf = 0; leaf < file->leaf_clusters.count; leaf++)
        file->leaf_clusters.at[leaf] = leaf;
    read_portals(scanner, portal_count);
}

// One cluster for each leaf.
static void read_prt1(Scanner *scanner) {
    scanner->file->cluster_count = next_int(scanner, 0, INT32_MAX, "the number of leaves");
    read_one_leaf_each(scanner, next_count(scanner, "the number of portals"));
}

// After the portals, each leaf's cluster.
static void read_prt1_am(Scanner *scanner) {
    PrtFile *file = scanner->file;
    file->cluster_count = next_count(scanner, "the number of clusters");
    const int portal_count = next_count(scanner, "the number of portals");
    expect_leaves(scanner, next_int(scanner, 0, INT32_MAX, "the number of leaves"));
    read_portals(scanner, portal_count);
    for (int leaf = 0; leaf < file->leaf_clusters.count; leaf++)
        file->leaf_clusters.at[leaf] =
            next_int(scanner, 0, file->cluster_count - 1, "a leaf's cluster");
}

// After the portals, each cluster's leaves and a -1.
static void read_prt2(Scanner *scanner) {
    PrtFile *file = scanner->file;
    Ints *clusters = &file->leaf_clusters;
    expect_leaves(scanner, next_int(scanner, 0, INT32_MAX, "the number of leaves"));
    file->cluster_count = next_count(scanner, "the number of clusters");
    read_portals(scanner, next_count(scanner, "the number of portals"));
    for (int leaf = 0; leaf < clusters->count; leaf++)
        clusters->at[leaf] = -1;
    for (int cluster = 0; cluster < file->cluster_count; cluster++)
        for (int leaf; (leaf = next_int(scanner, -1, clusters->count - 1, "a leaf")) >= 0;) {
            if (clusters->at[leaf] >= 0)
                fail(scanner, text_print(scanner->arena, "leaf %d is in two clusters", leaf));
            clusters->at[leaf] = cluster;
        }
    for (int leaf = 0; leaf < clusters->count && !scanner->fault.cause; leaf++)
        if (clusters->at[leaf] < 0)
            fail(scanner, text_print(scanner->arena, "leaf %d is in no cluster", leaf));
}

// Whether the next line is a portal's, with points in brackets, or there is none.
static bool portals_come_next(Scanner *scanner) {
    skip_blanks(scanner);
    const char *at = scanner->at;
    while (at < scanner->end && *at != '\n' && *at != '(')
        at++;
    return *at == '(' || scanner->at == scanner->end;
}

// Before the portals, how many consecutive leaves each cluster has. SDHLT's vis strips those lines.
static void read_vhlt(Scanner *scanner) {
    PrtFile *file = scanner->file;
    file->cluster_count = next_count(scanner, "the number of clusters");
    const int portal_count = next_count(scanner, "the number of portals");
    if (portals_come_next(scanner)) {
        read_one_leaf_each(scanner, portal_count);
        return;
    }
    int64_t leaves = 0;
    for (int cluster = 0; cluster < file->cluster_count; cluster++) {
        const int64_t end = leaves + next_int(scanner, 0, INT32_MAX, "a cluster's size");
        for (; leaves < end && leaves < file->leaf_clusters.count; leaves++)
            file->leaf_clusters.at[leaves] = cluster;
        leaves = end;
    }
    expect_leaves(scanner, leaves < INT32_MAX ? (int)leaves : INT32_MAX);
    read_portals(scanner, portal_count);
}

static const struct {
    const char *magic;
    void (*read)(Scanner *scanner);
} variants[] = {
    {"PRT1-AM", read_prt1_am}, {"PRT1", read_prt1}, {"PRT2", read_prt2}, {"", read_vhlt}};

PrtFault prt_file_read(Arena *arena, Bytes bytes, int leaf_count, PrtFile *file) {
    const Bytes text = text_decode(arena, bytes);
    const char *start = (const char *)text.data;
    Scanner scanner = {arena, start, start + text.size, 1, .file = file};
    *file = (PrtFile){0};
    ARRAY_NEW(arena, &file->leaf_clusters, leaf_count);

    skip_blanks(&scanner);
    int variant = 0;
    while (!text_starts_alike(scanner.at, variants[variant].magic))
        variant++;
    scanner.at += bytes_of_text(variants[variant].magic).size;
    variants[variant].read(&scanner);
    skip_blanks(&scanner);
    if (scanner.at < scanner.end)
        fail(&scanner, "it goes on past the portals that it counts");
    return scanner.fault;
}
