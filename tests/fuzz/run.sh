#!/bin/sh
# usage: run.sh BUILD SECONDS FUZZER...
# Each fuzzer works in BUILD/fuzz/work/NAME, which keeps its corpus, its log and any finding.
set -e
build=$(cd "$1" && pwd)
seconds=$2
shift 2
PATH=$build/bin:$PATH

mkdir -p "$build/fuzz/seeds"
cd "$build/fuzz/seeds"
"$build/tests/fuzz_seeds"
cp quake.map wide.map
csg -quiet -nowadtextures halflife
csg -quiet quake
csg -quiet -bsp2 wide
for map in halflife quake wide; do
    bsp -quiet $map
    vis -quiet $map
    rad -quiet $map
done
portal='4 0 1 (0 0 0 ) (0 8 0 ) (0 8 8 ) (0 0 8.5 )'
printf 'PRT1\n2\n1\n%s\n' "$portal" >plain.prt
printf 'PRT1-AM\n2\n1\n3\n%s\n0\n1\n1\n' "$portal" >mapped.prt
printf '2\n1\n1\n2\n%s\n' "$portal" >counted.prt

status=0
for name; do
    mkdir -p "$build/fuzz/work/$name/corpus"
    cd "$build/fuzz/work/$name"
    cp "$build/fuzz/seeds/"*."$name" corpus
    if "$build/fuzz/fuzzers/$name" -max_total_time="$seconds" -timeout=20 corpus >log 2>&1; then
        echo "$name: no finding. $(grep '^Done' log)"
    else
        tail -n 40 log
        echo "$name: a finding is in $PWD"
        status=1
    fi
done
exit $status
