#include "common/format/prtfile.h"

#include "common/base/scanner.h"

#include <string.h>

// Both are far beyond what any compiler writes.
enum { MAX_PORTAL_POINTS = 1024 };
#define MAX_COORDINATE 1e7

typedef struct {
    Arena *arena;
    Scanner in;
    PrtFault fault;
    PrtFile *file;
} PrtReader;

static void fail(PrtReader *reader, const char *cause) {
    if (!reader->fault.cause)
        reader->fault = (PrtFault){cause, reader->in.line};
    reader->in.at += scanner_bytes_left(&reader->in);
}

// Brackets only decorate a point. False at the end of the file.
static bool skip_brackets(Scanner *in) {
    for (;;) {
        while (*in->at == ' ' || *in->at == '(' || *in->at == ')')
            in->at++;
        const char next =
            char_is_digit(*in->at) || *in->at == '-' ? *in->at : scanner_skip_space(in);
        if (next != '(' && next != ')')
            return scanner_bytes_left(in) > 0;
    }
}

static double next_number(PrtReader *reader) {
    double value = 0;
    if (!skip_brackets(&reader->in))
        fail(reader, "it ends too soon");
    else if (!scan_number(&reader->in.at, &value) || fabs(value) > MAX_COORDINATE)
        fail(reader, *reader->in.at == ',' ? "a number has a decimal comma"
                                           : "a number is missing or malformed");
    return reader->fault.cause ? 0 : value;
}

// Gives `least` after a fault.
static int next_int(PrtReader *reader, int least, int most, const char *what) {
    const double value = next_number(reader);
    if (!reader->fault.cause && (value != floor(value) || value < least || value > most))
        fail(reader,
             text_print(reader->arena, "%s is %g, not from %d to %d", what, value, least, most));
    return reader->fault.cause ? least : (int)value;
}

// Each thing counted takes at least two bytes, so a damaged count asks for no vast memory.
static int next_count(PrtReader *reader, const char *what) {
    const int room = (int)scanner_bytes_left(&reader->in) / 2;
    return next_int(reader, 0, max_int(room, reader->file->leaf_clusters.count), what);
}

static void expect_leaves(PrtReader *reader, int count) {
    if (!reader->fault.cause && count != reader->file->leaf_clusters.count)
        fail(reader, text_print(reader->arena, "it is for %d leaves, but the BSP has %d", count,
                                reader->file->leaf_clusters.count));
}

static void read_portals(PrtReader *reader, int count) {
    PrtFile *file = reader->file;
    for (int i = 0; i < count && !reader->fault.cause; i++) {
        PrtPortal portal;
        const int corners = next_int(reader, 3, MAX_PORTAL_POINTS, "the number of points");
        for (int side = 0; side < 2; side++)
            portal.clusters[side] = next_int(reader, 0, file->cluster_count - 1, "a portal's leaf");
        Vec3 *points = NEW_RAW(reader->arena, Vec3, corners);
        for (int corner = 0; corner < corners; corner++)
            for (int axis = 0; axis < 3; axis++)
                points[corner].v[axis] = next_number(reader);
        portal.winding = (Winding){points, corners};
        ARRAY_PUSH(reader->arena, &file->portals, portal);
    }
}

static void read_one_leaf_each(PrtReader *reader, int portal_count) {
    PrtFile *file = reader->file;
    if (!reader->fault.cause && file->cluster_count < file->leaf_clusters.count)
        fail(reader, text_print(reader->arena,
                                "it has %d leaves where the BSP has %d, so it is either for "
                                "another BSP or a copy for editors",
                                file->cluster_count, file->leaf_clusters.count));
    expect_leaves(reader, file->cluster_count);
    for (int leaf = 0; leaf < file->leaf_clusters.count; leaf++)
        file->leaf_clusters.at[leaf] = leaf;
    read_portals(reader, portal_count);
}

// One cluster for each leaf.
static void read_prt1(PrtReader *reader) {
    reader->file->cluster_count = next_int(reader, 0, INT32_MAX, "the number of leaves");
    read_one_leaf_each(reader, next_count(reader, "the number of portals"));
}

// After the portals, each leaf's cluster.
static void read_prt1_am(PrtReader *reader) {
    PrtFile *file = reader->file;
    file->cluster_count = next_count(reader, "the number of clusters");
    const int portal_count = next_count(reader, "the number of portals");
    expect_leaves(reader, next_int(reader, 0, INT32_MAX, "the number of leaves"));
    read_portals(reader, portal_count);
    for (int leaf = 0; leaf < file->leaf_clusters.count; leaf++)
        file->leaf_clusters.at[leaf] =
            next_int(reader, 0, file->cluster_count - 1, "a leaf's cluster");
}

// After the portals, each cluster's leaves and a -1.
static void read_prt2(PrtReader *reader) {
    PrtFile *file = reader->file;
    Ints *clusters = &file->leaf_clusters;
    expect_leaves(reader, next_int(reader, 0, INT32_MAX, "the number of leaves"));
    file->cluster_count = next_count(reader, "the number of clusters");
    read_portals(reader, next_count(reader, "the number of portals"));
    for (int leaf = 0; leaf < clusters->count; leaf++)
        clusters->at[leaf] = -1;
    for (int cluster = 0; cluster < file->cluster_count; cluster++)
        for (int leaf; (leaf = next_int(reader, -1, clusters->count - 1, "a leaf")) >= 0;) {
            if (clusters->at[leaf] >= 0)
                fail(reader, text_print(reader->arena, "leaf %d is in two clusters", leaf));
            clusters->at[leaf] = cluster;
        }
    for (int leaf = 0; leaf < clusters->count && !reader->fault.cause; leaf++)
        if (clusters->at[leaf] < 0)
            fail(reader, text_print(reader->arena, "leaf %d is in no cluster", leaf));
}

// Whether the next line is a portal's, with points in brackets, or there is none.
static bool portals_come_next(PrtReader *reader) {
    Scanner *in = &reader->in;
    return !skip_brackets(in) || in->at[strcspn(in->at, "(\n")] == '(';
}

// Before the portals, how many consecutive leaves each cluster has. SDHLT's vis strips those lines.
static void read_vhlt(PrtReader *reader) {
    PrtFile *file = reader->file;
    file->cluster_count = next_count(reader, "the number of clusters");
    const int portal_count = next_count(reader, "the number of portals");
    if (portals_come_next(reader)) {
        read_one_leaf_each(reader, portal_count);
        return;
    }
    int64_t leaves = 0;
    for (int cluster = 0; cluster < file->cluster_count; cluster++) {
        const int64_t end = leaves + next_int(reader, 0, INT32_MAX, "a cluster's size");
        for (; leaves < end && leaves < file->leaf_clusters.count; leaves++)
            file->leaf_clusters.at[leaves] = cluster;
        leaves = end;
    }
    expect_leaves(reader, leaves < INT32_MAX ? (int)leaves : INT32_MAX);
    read_portals(reader, portal_count);
}

static const struct {
    const char *magic;
    void (*read)(PrtReader *reader);
} variants[] = {
    {"PRT1-AM", read_prt1_am}, {"PRT1", read_prt1}, {"PRT2", read_prt2}, {"", read_vhlt}};

PrtFault prt_file_read(Arena *arena, Bytes text, int leaf_count, PrtFile *file) {
    PrtReader reader = {arena, scanner_of(text, SCAN_SLASH_COMMENTS), .file = file};
    *file = (PrtFile){0};
    ARRAY_NEW(arena, &file->leaf_clusters, leaf_count);

    skip_brackets(&reader.in);
    int variant = 0;
    while (!text_starts_alike(reader.in.at, variants[variant].magic))
        variant++;
    reader.in.at += bytes_of_text(variants[variant].magic).size;
    variants[variant].read(&reader);
    if (skip_brackets(&reader.in))
        fail(&reader, "it goes on past the portals that it counts");
    return reader.fault;
}

enum { DECIMALS = 6, DECIMAL_SCALE = 1000000 };

// Printing is most of the cost of this file, and printf is ten times slower at it.
static void put_digits(Buffer *out, uint64_t value, int least) {
    char digits[20];
    int first = COUNT_OF(digits);
    for (; value || least > 0; value /= 10, least--)
        digits[--first] = (char)('0' + value % 10);
    buffer_append(out, digits + first, (size_t)(COUNT_OF(digits) - first));
}

static void put_count(Buffer *out, int count, char after) {
    put_digits(out, (uint64_t)count, 1);
    buffer_u8(out, (uint8_t)after);
}

static void put_coordinate(Buffer *out, double value) {
    const uint64_t scaled = (uint64_t)(fabs(value) * DECIMAL_SCALE + 0.5);
    if (value < 0 && scaled)
        buffer_u8(out, '-');
    put_digits(out, scaled / DECIMAL_SCALE, 1);
    uint64_t fraction = scaled % DECIMAL_SCALE;
    if (fraction) {
        int decimals = DECIMALS;
        for (; fraction % 10 == 0; fraction /= 10)
            decimals--;
        buffer_u8(out, '.');
        put_digits(out, fraction, decimals);
    }
}

static void put_portal(Buffer *out, const PrtPortal *portal) {
    put_count(out, portal->winding.count, ' ');
    put_count(out, portal->clusters[0], ' ');
    put_count(out, portal->clusters[1], ' ');
    for (int i = 0; i < portal->winding.count; i++) {
        buffer_u8(out, '(');
        for (int axis = 0; axis < 3; axis++) {
            put_coordinate(out, portal->winding.points[i].v[axis]);
            buffer_u8(out, ' ');
        }
        buffer_append(out, ") ", 2);
    }
    buffer_u8(out, '\n');
}

// A line for each cluster: its leaves, then -1.
static void put_clusters(Arena *arena, Buffer *out, const PrtFile *file) {
    const Ints leaves = file->leaf_clusters;
    uint64_t *order = NEW_RAW(arena, uint64_t, leaves.count);
    for (int i = 0; i < leaves.count; i++)
        order[i] = (uint64_t)leaves.at[i] << 32 | (uint32_t)i;
    sort_u64(arena, order, leaves.count);
    for (int cluster = 0, next = 0; cluster < file->cluster_count; cluster++) {
        for (; next < leaves.count && (int)(order[next] >> 32) == cluster; next++)
            put_count(out, (int)(uint32_t)order[next], ' ');
        buffer_append(out, "-1\n", 3);
    }
}

static bool leaves_are_clusters(const PrtFile *file) {
    for (int i = 0; i < file->leaf_clusters.count; i++)
        if (file->leaf_clusters.at[i] != i)
            return false;
    return file->leaf_clusters.count == file->cluster_count;
}

Bytes prt_file_write(Arena *arena, const PrtFile *file, PrtPurpose purpose) {
    const bool lists_leaves = purpose == PRT_FOR_VIS && !leaves_are_clusters(file);
    Buffer out = {.arena = arena};
    buffer_append(&out, lists_leaves ? "PRT2\n" : "PRT1\n", 5);
    if (lists_leaves)
        put_count(&out, file->leaf_clusters.count, '\n');
    put_count(&out, file->cluster_count, '\n');
    put_count(&out, file->portals.count, '\n');
    for (int i = 0; i < file->portals.count; i++)
        put_portal(&out, &file->portals.at[i]);
    if (lists_leaves)
        put_clusters(arena, &out, file);
    return buffer_bytes(&out);
}
