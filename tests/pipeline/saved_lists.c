// The small text files that csg and bsp read mean the same however an editor saved them.
#include "tests/support/probe.h"

typedef struct {
    const char *mark, *line_end;
    bool is_utf16;
} Form;

static void save_as(Form form, const char *path, const char *text) {
    const Strings lines = text_split(test_arena(), text, "\n");
    Buffer file = {.arena = test_arena()};
    buffer_print(&file, "%s", form.mark);
    for (int i = 0; i < lines.count; i++)
        for (const char *at = text_print(test_arena(), "%s%s", lines.at[i], form.line_end); *at;
             at++)
            if (form.is_utf16)
                buffer_u16(&file, (uint16_t)*at);
            else
                buffer_u8(&file, (uint8_t)*at);
    spit(path, buffer_bytes(&file));
}

TEST(wad_cfg_and_the_hull_null_and_void_files) {
    static const Form forms[] = {
        {"", "\n"},
        {"", "\r"},
        {"", " \t\r\n\r\n"},
        {"\xef\xbb\xbf", "\r\n"},
        {"\xff\xfe", "\r\n", true},
    };
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_entity(map, "func_wall", "");
    map_box(map, box_of(0, 0, 64, 16, 16, 80), "white");
    map_point(map, "light", vec3(900, 0, 0), "");
    for (int i = 0; i < COUNT_OF(forms); i++) {
        save_as(forms[i], "wad.cfg", "mod\n{\ninclude m.wad\n}");
        save_as(forms[i], "hulls.txt", "8 8 8\n16 16 16\n4 4 4");
        save_as(forms[i], "null.txt", "func_wall\nother");
        save_as(forms[i], "m.void", "light\nother");
        const Bsp bsp =
            compile(map, (Flags){"-strict -wadconfig mod -hullfile hulls.txt -nullfile null.txt"})
                .bsp;
        CHECK(bsp.textures.at[0].mips[0]);
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 1, vec3(0, 0, 5)), CONTENTS_EMPTY);
        CHECK_EQUAL(bsp.models.at[1].face_count, 0);
    }
}
