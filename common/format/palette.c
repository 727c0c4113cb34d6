// A stand-in for Quake's palette, which its maps rely on but do not hold.
#include "common/format/miptex.h"

#include <string.h>

// The palette is ramps, so a few colours of each give the rest to within a few levels: enough for
// a texture's mean colour and for a preview.
static const struct {
    uint8_t index;
    uint8_t colour[3];
} knots[] = {
    {0, {0, 0, 0}},         {15, {235, 235, 235}},  {16, {15, 11, 7}},      {24, {83, 63, 27}},
    {31, {143, 111, 35}},   {32, {11, 11, 15}},     {40, {79, 79, 115}},    {47, {139, 139, 203}},
    {48, {0, 0, 0}},        {56, {55, 55, 7}},      {63, {107, 107, 15}},   {64, {7, 0, 0}},
    {79, {127, 0, 0}},      {80, {19, 19, 0}},      {86, {75, 55, 7}},      {95, {175, 103, 35}},
    {96, {35, 19, 7}},      {103, {127, 59, 43}},   {107, {191, 119, 47}},  {111, {255, 243, 27}},
    {112, {11, 7, 0}},      {119, {99, 63, 43}},    {127, {227, 179, 151}}, {128, {171, 139, 163}},
    {135, {95, 63, 75}},    {143, {15, 7, 7}},      {144, {187, 115, 159}}, {151, {107, 51, 63}},
    {159, {15, 7, 7}},      {160, {219, 195, 187}}, {167, {123, 99, 83}},   {175, {15, 11, 7}},
    {176, {111, 131, 123}}, {183, {55, 75, 63}},    {191, {7, 11, 7}},      {192, {255, 243, 27}},
    {199, {139, 115, 7}},   {207, {11, 7, 0}},      {208, {0, 0, 255}},     {215, {47, 47, 143}},
    {219, {43, 43, 79}},    {223, {11, 11, 15}},    {224, {43, 0, 0}},      {231, {163, 39, 11}},
    {235, {219, 127, 59}},  {239, {247, 211, 139}}, {240, {167, 123, 59}},  {243, {231, 227, 87}},
    {244, {127, 191, 255}}, {246, {215, 255, 255}}, {247, {103, 0, 0}},     {251, {255, 0, 0}},
    {252, {255, 243, 147}}, {254, {255, 255, 255}}, {255, {159, 91, 83}},
};

void miptex_colours(const Miptex *texture, uint8_t colours[256][3]) {
    if (texture->palette) {
        memcpy(colours, texture->palette, 256 * sizeof *colours);
        return;
    }
    for (int k = 1; k < COUNT_OF(knots); k++) {
        const int first = knots[k - 1].index, span = knots[k].index - first;
        for (int step = 0; step <= span; step++)
            for (int c = 0; c < 3; c++)
                colours[first + step][c] = (uint8_t)((knots[k - 1].colour[c] * (span - step) +
                                                      knots[k].colour[c] * step + span / 2) /
                                                     span);
    }
}
