// Tool textures: a colour and the name, for the editor's browser.
#include "common/base/text.h"
#include "common/draw/draw.h"
#include "maps/textures/textures.h"

enum { SIDE = 64 };

enum {
    UNSEEN = 0x3c8c9c,
    CLIPPING = 0xa8387c,
    SPLITTING = 0x7a52b8,
    MARKER = 0x4a9a3c,
    TRIGGER = 0xc87828,
    LIQUID = 0x3464c0,
    SKY = 0x5aa0e0,
};

// A bar in a name is where its label breaks.
static const struct {
    GameId game;
    uint32_t colour;
    const char *names;
} tools[] = {
    {GAME_HALFLIFE, UNSEEN,
     "NULL BEVEL BEVEL|BRUSH NO|CLIP NULL|NO|CLIP CONTENT|SOLID CONTENT|EMPTY"},
    {GAME_HALFLIFE, CLIPPING, "CLIP CLIP|HULL1 CLIP|HULL2 CLIP|HULL3 CLIP|BEVEL CLIP|BEVEL|BRUSH"},
    {GAME_HALFLIFE, SPLITTING, "HINT SKIP SOLID|HINT BEVEL|HINT SPLIT|FACE"},
    {GAME_HALFLIFE, MARKER, "ORIGIN BOUNDING|BOX"},
    {GAME_HALFLIFE, TRIGGER, "AAA|TRIGGER"},
    {GAME_HALFLIFE, LIQUID,
     "CONTENT|WATER TRANS|LUCENT !cur_|0 !cur_|90 !cur_|180 !cur_|270 !cur_|up !cur_|dwn"},
    {GAME_HALFLIFE, SKY, "sky env_|sky CONTENT|SKY"},
    {GAME_QUAKE, UNSEEN, "skip"},
    {GAME_QUAKE, CLIPPING, "clip"},
    {GAME_QUAKE, SPLITTING, "hint hint|skip"},
    {GAME_QUAKE, MARKER, "origin"},
    {GAME_QUAKE, TRIGGER, "trigger"},
    {GAME_QUAKE, LIQUID, "*water|skip *slime|skip *lava|skip"},
};

static Picture paint_label(Arena *arena, Colour colour, const char *label) {
    const Image image = image_new(arena, SIDE, SIDE, colour_dimmed(colour, 0.6f));
    draw_rectangle(image, 1, 1, SIDE - 2, SIDE - 2, colour);

    const Strings lines = text_split(arena, label, "|");
    TextStyle lettering = {13, colour_of_hex(0xffffff), ALIGN_CENTRE, true};
    for (int i = 0; i < lines.count; i++)
        lettering.size *= min_double(1, (SIDE - 8) / text_width(lettering, lines.at[i]));
    Buffer name = {.arena = arena};
    for (int i = 0; i < lines.count; i++) {
        const double baseline =
            (SIDE + lettering.size) / 2 + 1.5 * lettering.size * (i - (lines.count - 1) / 2.0);
        draw_text(image, (Point){SIDE / 2.0, baseline}, lettering, lines.at[i]);
        buffer_print(&name, "%s", lines.at[i]);
    }

    Vec3f *pixels = NEW(arena, Vec3f, SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const Colour pixel = image_get(image, i % SIDE, i / SIDE);
        pixels[i] = vec3f_scale(vec3f(pixel.r, pixel.g, pixel.b), 255);
    }
    return (Picture){buffer_text(&name), SIDE, SIDE, pixels};
}

Pictures paint_tools(Arena *arena, const Game *game) {
    Pictures pictures = {0};
    for (int row = 0; row < COUNT_OF(tools); row++) {
        const Strings labels = text_split(arena, tools[row].names, " ");
        for (int i = 0; i < labels.count && tools[row].game == game->id; i++)
            ARRAY_PUSH(arena, &pictures,
                       paint_label(arena, colour_of_hex(tools[row].colour), labels.at[i]));
    }
    return pictures;
}
