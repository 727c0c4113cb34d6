// The checksum by which a Half-Life server knows that a player has the same map.
//
// The engine runs one CRC-32 over every lump but the entities, in the order of their numbers. Each
// step of a CRC can be undone, so four free bytes anywhere can bring it to any value.
#include "vis/vis.h"

#include "common/base/hash.h"

#define CRC_POLYNOMIAL UINT32_C(0xedb88320)

enum { PATCH_SIZE = 4 };

static uint32_t crc_of_lumps(Arena *arena, const Bsp *bsp, int first, int end) {
    uint32_t crc = UINT32_MAX;
    for (int lump = first; lump < end; lump++)
        crc = crc32_update(crc, bsp_write_lump(arena, bsp, (Lump)lump));
    return crc;
}

// What the CRC was before these bytes.
static uint32_t crc_undo(uint32_t crc, Bytes bytes) {
    for (size_t i = bytes.size; i--;) {
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 31 ? (crc ^ CRC_POLYNOMIAL) << 1 | 1 : crc << 1;
        crc ^= bytes.data[i];
    }
    return crc;
}

static void restore_crc(Arena *arena, const Bsp *original, Bsp *revised) {
    uint32_t wanted = crc_of_lumps(arena, original, LUMP_PLANES, LUMP_COUNT);
    for (int lump = LUMP_COUNT - 1; lump > LUMP_VISIBILITY; lump--)
        wanted = crc_undo(wanted, bsp_write_lump(arena, revised, (Lump)lump));

    Buffer lump = {.arena = arena};
    buffer_append(&lump, revised->visibility.data, revised->visibility.size);
    // Engines differ on which lump starts Blue Shift's CRC. At the old length it does not matter.
    if (original->blue_shift && lump.size + PATCH_SIZE < original->visibility.size)
        buffer_extend(&lump, original->visibility.size - PATCH_SIZE - lump.size);
    const uint32_t before = crc32_update(crc_of_lumps(arena, revised, LUMP_PLANES, LUMP_VISIBILITY),
                                         buffer_bytes(&lump));
    const uint8_t zeros[PATCH_SIZE] = {0};
    buffer_u32(&lump, before ^ crc_undo(wanted, (Bytes){zeros, PATCH_SIZE}));
    revised->visibility = buffer_bytes(&lump);
}

static bool has_changed(const Bsp *original, const Bsp *revised) {
    if (original->leaves.count != revised->leaves.count)
        return true;
    for (int leaf = 0; leaf < original->leaves.count; leaf++)
        if (original->leaves.at[leaf].vis_offset != revised->leaves.at[leaf].vis_offset)
            return true;
    return !bytes_equal(original->visibility, revised->visibility);
}

void settle_crc(Arena *arena, Log *log, const CompiledMap *map, Bsp *revised, bool keep,
                bool released) {
    const Bsp *original = &map->bsp;
    const bool is_split = original->leaves.count != revised->leaves.count;
    if (!map->target.game->checks_map_crc) {
        if (is_split && (released || keep))
            log_notice(log, NOWHERE,
                       "split leaves change QuakeWorld's checksum, which -keepcrc cannot keep, so "
                       "its servers will refuse players who hold the old file; for QuakeWorld, "
                       "give the map a new name");
        else if (keep)
            log_notice(log, NOWHERE, "-keepcrc is not needed: %s does not check visibility",
                       map->target.game->title);
    } else if (keep) {
        if (has_changed(original, revised))
            restore_crc(arena, original, revised);
        log_info(log, "the map's CRC is unchanged");
        if (is_split)
            log_notice(log, NOWHERE,
                       "players who hold the old file can join%s and are sent fewer entities, but "
                       "they draw as many faces as before, and will not download this file",
                       original->blue_shift ? ", except under Xash3D," : "");
    } else if (released && has_changed(original, revised)) {
        log_notice(log, NOWHERE,
                   "the map's CRC has changed, so a server will refuse players who hold the old "
                   "file; give the map a new name, or run vis -keepcrc on the old file");
    }
}
