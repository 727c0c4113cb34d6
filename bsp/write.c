// Joins the hulls' records into one BSP, checks the engine's limits, and writes the files.
#include "bsp/bsp.h"

#include "common/game/limits.h"
#include "common/sys/file.h"

typedef struct {
    Arena *arena;
    const CsgFile *csg;
    Bsp bsp;
    HashTable plane_lookup, texinfo_lookup;
} BspAssembly;

static int add_plane(BspAssembly *assembly, BspPlane plane) {
    return stored_plane_number(assembly->arena, &assembly->plane_lookup, &assembly->bsp, plane);
}

static int add_texinfo(BspAssembly *assembly, BspTexinfo texinfo) {
    const Bytes bytes = {(const uint8_t *)&texinfo, sizeof texinfo};
    const uint64_t hash = hash_bytes(0, bytes.data, bytes.size);
    for (HashProbe probe = hash_probe(&assembly->texinfo_lookup, hash); hash_next(&probe);)
        if (bytes_equal(bytes, (Bytes){(const uint8_t *)&assembly->bsp.texinfos.at[probe.index],
                                       bytes.size}))
            return probe.index;
    const int index = ARRAY_PUSH(assembly->arena, &assembly->bsp.texinfos, texinfo);
    hash_insert(assembly->arena, &assembly->texinfo_lookup, hash, index);
    return index;
}

// `before` is the BSP as it was before this model, for its counts.
static void add_tree(BspAssembly *assembly, const Bsp *part, const Bsp *before) {
    Arena *arena = assembly->arena;
    Bsp *bsp = &assembly->bsp;
    for (int i = 0; i < part->nodes.count; i++) {
        BspNode node = part->nodes.at[i];
        node.plane = add_plane(assembly, part->planes.at[i]);
        node.first_face += before->faces.count;
        for (int k = 0; k < 2; k++)
            if (node.children[k] >= 0)
                node.children[k] += before->nodes.count;
            else if (node.children[k] != -1)
                node.children[k] -= before->leaves.count - 1;
        ARRAY_PUSH(arena, &bsp->nodes, node);
    }
    for (int i = 0; i < part->leaves.count; i++) {
        BspLeaf leaf = part->leaves.at[i];
        leaf.first_mark += before->marks.count;
        ARRAY_PUSH(arena, &bsp->leaves, leaf);
    }
    for (int i = 0; i < part->marks.count; i++)
        ARRAY_PUSH(arena, &bsp->marks, part->marks.at[i] + before->faces.count);
}

static void add_faces(BspAssembly *assembly, const Bsp *part, const Bsp *before) {
    Arena *arena = assembly->arena;
    Bsp *bsp = &assembly->bsp;
    for (int i = 0; i < part->faces.count; i++) {
        BspFace face = part->faces.at[i];
        face.plane = bsp->nodes.at[before->nodes.count + face.plane].plane;

        face.first_edge += before->surfedges.count;
        ARRAY_PUSH(arena, &bsp->faces, face);
    }
    const int edge_offset = before->edges.count - 1, vertex_offset = before->vertices.count;
    for (int i = 0; i < part->surfedges.count; i++) {
        const int edge = part->surfedges.at[i];
        ARRAY_PUSH(arena, &bsp->surfedges, edge < 0 ? edge - edge_offset : edge + edge_offset);
    }
    for (int i = 0; i < part->edges.count; i++) {
        const int32_t *ends = part->edges.at[i].vertices;
        ARRAY_PUSH(arena, &bsp->edges,
                   (BspEdge){{ends[0] + vertex_offset, ends[1] + vertex_offset}});
    }
    for (int i = 0; i < part->vertices.count; i++)
        ARRAY_PUSH(arena, &bsp->vertices, part->vertices.at[i]);
    for (int i = before->faces.count; i < bsp->faces.count; i++) {
        BspFace *face = &bsp->faces.at[i];
        face->texinfo = add_texinfo(
            assembly, settle_extents(bsp, face, assembly->csg->texinfos.at[face->texinfo]));
    }
}

static void add_model(BspAssembly *assembly, const Bsp *part, Box bounds) {
    const Bsp before = assembly->bsp;
    add_tree(assembly, part, &before);
    add_faces(assembly, part, &before);
    const BspModel model = {.mins = vec3_narrow(bounds.mins),
                            .maxs = vec3_narrow(bounds.maxs),
                            .heads = {before.nodes.count},
                            .visleafs = part->leaves.count,
                            .first_face = before.faces.count,
                            .face_count = part->faces.count};
    ARRAY_PUSH(assembly->arena, &assembly->bsp.models, model);
}

// Writes the clipnodes in reverse, as engines allow none before its hull's head. Returns the head.
static int add_clip_hull(BspAssembly *assembly, const ClipHull *hull) {
    const int last = assembly->bsp.clipnodes.count + hull->count - 1;
    for (int i = hull->count - 1; i >= 0; i--) {
        BspClipnode node = hull->nodes[i];
        node.plane = add_plane(assembly, hull->planes[i]);
        for (int k = 0; k < 2; k++)
            if (node.children[k] >= 0)
                node.children[k] = last - node.children[k];
        ARRAY_PUSH(assembly->arena, &assembly->bsp.clipnodes, node);
    }
    return hull->root < 0 ? hull->root : last - hull->root;
}

static void add_clip_hulls(BspAssembly *assembly, const ModelHulls *models, int hull_count) {
    Bsp *bsp = &assembly->bsp;
    int last_head = -1;
    for (int i = 0; i < bsp->models.count; i++)
        for (int hull = 1; hull < hull_count; hull++) {
            const int head = add_clip_hull(assembly, &models[i].hulls[hull].clip);
            bsp->models.at[i].heads[hull] = head;
            last_head = max_int(last_head, head);
        }
    // GoldSrc takes a hull whose head is the last clipnode to be empty.
    if (last_head >= 0 && last_head == bsp->clipnodes.count - 1)
        ARRAY_PUSH(assembly->arena, &bsp->clipnodes, bsp->clipnodes.at[last_head]);
}

Bsp assemble_bsp(Arena *arena, const Game *game, const CsgFile *csg, const ModelHulls *models,
                 Ints *face_groups) {
    BspAssembly assembly = {arena, csg};
    Bsp *bsp = &assembly.bsp;
    bsp->format = game->format;
    bsp->entities = entities_write(arena, &csg->entities);
    bsp->texture_lump = csg->texture_lump;
    for (int i = 0; i < csg->bspx.count; i++)
        ARRAY_PUSH(arena, &bsp->bspx, csg->bspx.at[i]);
    ARRAY_PUSH(arena, &bsp->leaves, (BspLeaf){CONTENTS_SOLID, -1});
    ARRAY_PUSH(arena, &bsp->edges, (BspEdge){{0, 0}});

    // Faces hold a plane's number in 16 bits, and clipnodes in 32, so the faces' planes go first.
    for (int i = 0; i < csg->models.count; i++) {
        const DrawHull *drawn = &models[i].hulls[DRAW_HULL].draw;
        add_model(&assembly, &drawn->records, csg->models.at[i].bounds);
        for (int k = 0; k < drawn->face_groups.count; k++)
            ARRAY_PUSH(arena, face_groups, drawn->face_groups.at[k]);
    }
    add_clip_hulls(&assembly, models, game->hull_count);
    return assembly.bsp;
}

static void report_oversized(Run *run, const CsgFile *csg, const Bsp *bsp, int model,
                             const CsgFace *face) {
    const int texture = csg->texinfos.at[face->texinfo].texture;
    log_error(run->log, csg->entities.at[csg->models.at[model].entity].place,
              "lighting this model would take over a million faces (AllocBlock: full), most of "
              "them for %s near " VEC3_FORMAT "; raise that texture's scale",
              texture < bsp->textures.count ? bsp->textures.at[texture].name : "a texture",
              VEC3_PARTS(winding_centroid(face->winding)));
}

// What a map has too many of for the narrow format, or null. Engines read some of its fields as
// signed, and so load less than the file can hold.
static const char *too_many_for_narrow(Arena *arena, Target target, const Bsp *bsp) {
    const Game *game = target.game;
    const Lump overflow = bsp_overflow(bsp, game->format);
    if (overflow != LUMP_COUNT)
        return lump_name(overflow);
    const Engine *engine = target.engine ? target.engine : game->common_port;
    const struct {
        Limit limit;
        Lump lump;
    } records[] = {
        {LIMIT_PLANES, LUMP_PLANES},
        {LIMIT_VERTICES, LUMP_VERTICES},
        {LIMIT_TEXINFO, LUMP_TEXINFO},
        {LIMIT_FACES, LUMP_FACES},
        {LIMIT_MARKSURFACES, LUMP_MARKSURFACES},
        {LIMIT_NODES, LUMP_NODES},
        {LIMIT_LEAVES, LUMP_LEAVES},
        {LIMIT_CLIPNODES, LUMP_CLIPNODES},
    };
    for (int i = 0; engine && engine->loads_wide_format && i < COUNT_OF(records); i++) {
        const int used = limit_use(arena, game, bsp, &(Entities){0}, records[i].limit, 0);
        if (!engine_takes(engine, records[i].limit, used, false))
            return lump_name(records[i].lump);
    }
    return NULL;
}

static const Format *choose_format(Run *run, const BspOptions *options, const Bsp *bsp) {
    const Game *game = run->game;
    if (!game->has_wide_format)
        return game->format;
    if (options->bsp_2psb || options->bsp2)
        return options->bsp_2psb ? &format_2psb : &format_bsp2;
    const char *excess = too_many_for_narrow(run->arena, run_target(run), bsp);
    if (!excess || !options->allow_upgrade)
        return game->format;
    log_notice(run->log, place_in(run->name, 0),
               "the %s do not fit %s, so this is a BSP2 file, which needs a modern engine", excess,
               game->format->name);
    return &format_bsp2;
}

void check_limits(Run *run, const CsgFile *csg, const BspOptions *options, const ModelHulls *models,
                  Bsp *bsp, Ints face_groups) {
    const char *damage = texture_lump_read(run->arena, bsp->texture_lump,
                                           run->game->format->has_palettes, &bsp->textures);
    if (damage)
        log_fatal(run->log, place_in(run_input(run, ".csg"), 0), "%s; run csg again", damage);
    for (int i = 0; i < csg->models.count; i++)
        if (models[i].hulls[DRAW_HULL].oversized)
            report_oversized(run, csg, bsp, i, models[i].hulls[DRAW_HULL].oversized);
    log_stop_on_error(run->log);

    bsp->format = choose_format(run, options, bsp);
    Arena *arena = run->arena;
    order_faces(arena, run_target(run), bsp, face_groups);
    const PrtFile *portals = &models[WORLD].hulls[DRAW_HULL].portals;
    log_info(run->log, "%s, %s in %s, %s, %s",
             text_counted(arena, bsp->faces.count, "face", "faces"),
             text_counted(arena, bsp->models.at[0].visleafs, "leaf", "leaves"),
             text_counted(arena, portals->cluster_count, "cluster", "clusters"),
             text_counted(arena, portals->portals.count, "portal", "portals"),
             text_counted(arena, bsp->clipnodes.count, "clipnode", "clipnodes"));
    for (int hull = 1; hull < run->game->hull_count; hull++)
        log_verbose(run->log, "hull %d of the world: %d clipnodes", hull,
                    models[WORLD].hulls[hull].clip.count);
    run_tally(run, "clusters", portals->cluster_count, 0);
    run_tally(run, "portals", portals->portals.count, 0);
    limits_check(run, bsp, &csg->entities);
    log_stop_on_error(run->log);
}

// The BSP is written first: if that fails, the old one keeps the files that belong to it. By then
// the others are ready, so that memory cannot run out between them.
void write_files(Run *run, const CsgFile *csg, const BspOptions *options, const Bsp *bsp,
                 Ints face_groups, const PrtFile *portals) {
    const SideFile side = {csg->wads,   csg->entities,   csg->groups,
                           face_groups, run_target(run), csg->folders};
    const Bytes side_bytes = side_file_write(run->arena, &side, bsp);
    const PrtPurpose purpose = options->force_prt1 ? PRT_FOR_EDITOR : PRT_FOR_VIS;
    const Bytes prt_bytes = portals ? prt_file_write(run->arena, portals, purpose) : (Bytes){0};
    run_checkpoint(run);

    const Companion companions[] = {
        {run_output(run, ".lit")},
        {run_output(run, ".lux")},
        {run_output(run, ".dlit")},
        {run_output(run, SIDE_FILE_EXTENSION), side_bytes},
        {run_output(run, ".prt"), prt_bytes},
    };
    const bool keeps_prt = !portals && options->keep_prt;
    bsp_save(run->log, run_output(run, ".bsp"), bsp, companions, COUNT_OF(companions) - keeps_prt);
}
