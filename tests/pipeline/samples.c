// The sample maps give the bytes that samples.pins records, so that no output changes unnoticed.
// After a change that is meant, `make pins` renews that file from the `pins` that each test leaves.
#include "common/base/hash.h"
#include "common/sys/file.h"
#include "tests/support/check.h"

#include <inttypes.h>

static void add_pin(Buffer *pins, const char *map, const char *part, Bytes bytes) {
    buffer_print(pins, "%s %s %zu %016" PRIx64 "\n", map, part, bytes.size,
                 hash_bytes(0, bytes.data, bytes.size));
}

// A line for each lump and for each other file: the map, the part, its size and its hash.
static const char *pins_of(const char *map) {
    static const char *const lumps[] = {"entities",   "planes",    "textures", "vertices",
                                        "visibility", "nodes",     "texinfo",  "faces",
                                        "lighting",   "clipnodes", "leaves",   "marksurfaces",
                                        "edges",      "surfedges", "models"};
    static const char *const extensions[] = {".prt", ".lit", ".png"};
    Buffer pins = {.arena = test_arena()};
    const Bytes bsp = slurp(text_print(test_arena(), "%s.bsp", map));
    for (int i = 0; i < COUNT_OF(lumps); i++) {
        const uint32_t offset = load_u32(bsp.data + 4 + 8 * i),
                       size = load_u32(bsp.data + 8 + 8 * i);
        CHECK(bytes_hold(bsp, offset, size));
        add_pin(&pins, map, lumps[i], bytes_slice(bsp, offset, size));
    }
    for (int i = 0; i < COUNT_OF(extensions); i++) {
        const char *path = text_print(test_arena(), "%s%s", map, extensions[i]);
        add_pin(&pins, map, extensions[i], file_exists(path) ? slurp(path) : bytes_of_text(""));
    }
    return buffer_text(&pins);
}

// With the flags of maps/samples.mk, but a smaller picture.
static void check_sample(const char *map, const char *csg_flags) {
    SUCCEEDS("m=%s; cp \"$SOURCE\"/maps/$m.map \"$SOURCE\"/maps/*.rad \"$WADS\"/*.wad . && "
             "csg %s $m && bsp $m && vis $m && rad -extra -preview $m.png -previewsize 160 90 $m",
             map, csg_flags);
    spit_text("pins", pins_of(map));
    const Outcome changes =
        shell("grep '^%s ' \"$SOURCE\"/tests/pipeline/samples.pins | diff - pins", map);
    if (changes.code)
        FAIL("the output has changed; if that is meant, run `make pins`:\n%s", changes.output);
}

TEST(baths_is_as_pinned) {
    check_sample("baths", "-nowadtextures");
}

TEST(cellars_is_as_pinned) {
    check_sample("cellars", "-nowadtextures");
}

TEST(chapel_is_as_pinned) {
    check_sample("chapel", "");
}

TEST(yard_is_as_pinned) {
    check_sample("yard", "-nowadtextures");
}
