#!/bin/sh
# usage: draw.sh BUILD [WORD]
# Draws the pictures beside this file, or those whose name holds the word. Each row at the end
# lights one small room twice, without a feature and with it.
set -eu
pictures=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
only=${2:-}
mkdir -p "$build/pictures"
cd "$build/pictures"

# prism TEXTURE BOTTOM TOP X Y X Y ...: an upright brush, with its corners clockwise from above.
prism() {
    texture="$1 0 0 0 1 1" bottom=$2 top=$3
    shift 3
    echo "{"
    echo "( 0 0 $bottom ) ( 1 0 $bottom ) ( 0 1 $bottom ) $texture"
    echo "( 0 0 $top ) ( 0 1 $top ) ( 1 0 $top ) $texture"
    set -- "$@" "$1" "$2"
    while [ $# -gt 2 ]; do
        echo "( $1 $2 0 ) ( $3 $4 0 ) ( $3 $4 1 ) $texture"
        shift 2
    done
    echo "}"
}

# box TEXTURE X Y Z X Y Z
box() { prism "$1" "$4" "$7" "$2" "$3" "$2" "$6" "$5" "$6" "$5" "$3"; }

# keys KEY VALUE ...
keys() { printf '"%s" "%s"\n' "$@"; }

# entity CLASS KEY VALUE ...
entity() { printf '{\n%s\n}\n' "$(keys classname "$@")"; }

# room GAME [KEY VALUE ...]: a crate, a shelf and a pillar that has these keys, under one lamp.
room() {
    game=$1
    shift
    echo "{"
    keys classname worldspawn wad "../maps/samples_$game.wad"
    box chalk -208 -208 -16 208 208 0
    box chalk -208 -208 192 208 208 208
    box chalk -208 -208 0 -192 208 192
    box chalk 192 -208 0 208 208 192
    box chalk -192 -208 0 192 -192 192
    box ochre -192 192 0 192 208 192
    box chalk 40 88 0 104 152 64
    box chalk 152 -72 88 192 56 96
    echo "}"
    echo "{"
    keys classname func_detail "$@"
    prism chalk 0 128 56 -52 56 -28 72 -12 96 -12 112 -28 112 -52 96 -68 72 -68
    echo "}"
    entity info_player_start origin "-128 -128 40"
    entity light origin "-30 30 150" $lamp "$level"
}

halflife() { lamp=_light level="255 255 255 210" && room halflife "$@"; }
quake() { lamp=light level=420 && room quake "$@"; }

# grating FLAGS: a lattice that hangs under the lamp.
grating() {
    printf '{\n%s\n' "$(keys classname func_wall zhlt_lightflags "$1")"
    box "{lattice" -64 -32 127 64 96 128
    echo "}"
}

# plate: a level model, which the picture does not show.
plate() {
    "$build/tools/plate" plate.mdl
    entity env_static model plate.mdl origin "-8 20 1" scale 0.7
}

# draw FILE SCENE FLAGS: the scene is a command that prints a map, and the flags are rad's.
draw() {
    eval "$2" >scene.map
    "$build/bin/csg" scene >output
    "$build/bin/bsp" scene >output
    # shellcheck disable=SC2086
    "$build/bin/rad" scene -preview "$pictures/$1" -previewsize 160 100 -camera -90 -70 110 25 -17 \
        $3 >output
}

# compare NAME SCENE FLAGS MORE_FLAGS [OTHER_SCENE]
compare() {
    case $1 in *"$only"*) ;; *) return ;; esac
    draw "$1-without.png" "$2" "$3"
    draw "$1-with.png" "${5:-$2}" "$3 $4"
}

compare bounce halflife "-bounce 0" "-bounce 8"
compare phong quake "-minlight 20" "" "quake _phong 1"
compare dirt quake "-minlight 60" "-dirt -dirtscale 1.5"
compare extra quake "-minlight 20" "-extra4"
compare ao halflife "-bounce 1" "-ao -aoscale 64 -aogain 0.7"
compare grating "halflife && grating 0" "-extra -bounce 1" "" "halflife && grating 2"
compare model halflife "-extra -bounce 1" "-moddir ." "halflife && plate"
compare aoall halflife "" "-aoall -aoscale 48"
compare pcf halflife "-blur 1 -bounce 1" "-pcf 4"
compare blurclamp halflife "-blur 3 -extra -bounce 1" "-blurclamp 1"
compare decoupled quake "-minlight 20" "-world_units_per_luxel 4"
compare lmshift quake "-minlight 20" "-lmshift 3"
compare lightgrid quake "-minlight 20" "-lightgrid -previewlight grid"
compare lux quake "-minlight 20" "-lux -previewlight directions"
compare hdr "quake | sed 's/chalk/ochre/'" "-minlight 8 -range 1.6" "-bspxhdr"
