#!/bin/sh
# usage: run.sh BUILD WORD SUITE...
# Runs each suite's runner and adds up their counts.
build=$(cd "$1" && pwd)
word=$2
shift 2

passed=0
failed=0
for suite; do
    work=$build/tests/work/$suite
    rm -rf "$work"
    mkdir -p "$work"
    SOURCE=$PWD WADS=$build/maps PATH=$build/bin:$PATH "$build/tests/$suite" "$work" "$word"
    if [ -f "$work/counts" ]; then read -r good bad <"$work/counts"; else good=0 bad=1; fi
    passed=$((passed + good))
    failed=$((failed + bad))
done
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" != 0 ]
