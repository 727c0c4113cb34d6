// The flags that each program acts on, so that the others can send a stray one to the right place.
// A test holds this to the programs' own tables.
#include "common/cli/commonflags.h"

// clang-format off
const char *const flag_index[STAGE_COUNT] = {
    [STAGE_CSG] =
    "add aliasdef basedir bmodelcontents bsp2 bspx bspxonly clipeconomy cliptype game gamedir "
    "hlbsp hullfile includeskip litwater missing_textures_as_zero_size noclip noclipeconomy "
    "nodetail nolightopt nonullifytrigger nooldaxis noskip noskyclip notex notriggermodels "
    "nowadautodetect nowadtextures nullfile oldaxis oldrottex omitdetail omitdetailfence "
    "omitdetailillusionary omitdetailwall onlyents path scale skyclip splitsky splitspecial "
    "splitturb texturedefs wadautodetect wadcfgfile wadconfig wadinclude wadpath worldextent "
    "wrbrushes wrbrushesonly xwadpath ",
    [STAGE_BSP] =
    "2psb allowleaks allowupgrade bsp2 filldetail filltype forcegoodtree forceprt1 keepprt "
    "leakdist leakonly leaktest maxedges maxnodesize noallowupgrade nobrink noclip "
    "noclipnodemerge noedgereuse nofill nohull2 noinsidefill nomerge nosoftware nosubdivide "
    "notjunc notranswater software subdivide tjunc transwater ",
    [STAGE_VIS] =
    "at below fast full heatmap keepcrc level maxdistance maxfaces noambient noambientlava "
    "noambientsky noambientslime noambientwater normal notranswater report transwater view "
    "visdist ",
    [STAGE_RAD] =
    "addmin allowdark ambient anglescale anglesense blockopaque blur bounce bouncecolorscale "
    "bouncedebug bouncelightsubdivision bouncescale bouncestyled bspx bspxlit camera chop "
    "choplight circus colourgamma colourjitter colourscale compilerstyle_max compilerstyle_start "
    "coring customshadowwithbounce debugdirt depth dirt dirtangle dirtdebug dirtdepth dirtgain "
    "dirtmode dirtscale dirty dist dlight drawoverload dscale emissivequality everyray extra "
    "extra4 fade fast gamma gate jitter light lights limiter lit litonly maxlight mincolor "
    "minlight minlight_color minlight_dirt minlight_mottle minlightmottle nolights noopaque "
    "nopaque noskyfix nospread nostudioshadow notexscale notextures onlyents phong phong_angle "
    "phongdebug pre25 preview previewonly previewsize radlights range rgbtransfers scale sky "
    "sky_surface smooth smooth2 soft softsky spotlightautofalloff sun2 sun2_color sun2_mangle "
    "sun_angle sun_color sun_light sun_mangle sun_surface sunlight sunlight2 sunlight2_color "
    "sunlight2_dirt sunlight3 sunlight3_color sunlight_color sunlight_color2 sunlight_color3 "
    "sunlight_dirt sunlight_mangle sunlight_penumbra sunsamples surflight_atten "
    "surflight_minlight_scale surflight_radiosity surflight_subdivide surflightscale "
    "surflightskydist surflightskyscale surflightsubdivision texchop texlightgap texreflectgamma "
    "texreflectscale visapprox waddir wadpath ",
};
// clang-format on
