#!/bin/sh
# usage: flag_index.sh PROGRAM...
# Prints flag_index, as C, from the Option tables in each program's folder. A row is known by its
# first line, which holds its names.
text='\("[^"]*"\)'
echo '#include "common/cli/run.h"'
echo 'const FlagEntry *const flag_index[STAGE_COUNT] = {'
for program; do
    echo '(const FlagEntry[]){'
    sed -n "/const Option .*\[\] = {\$/,/^};/ {
        s/^    \(NOTICE(\)$text, *$text.*/{\2, \3, false},/p
        s/^    \(REFUSED(\)$text, *$text.*/{\2, \3, false},/p
        s/^    \(NOTICE(\)$text.*/{\2, \"\", false},/p
        s/^    {$text, *$text.*/{\1, \2, true},/p
        s/^    [A-Z_{(]*$text.*/{\1, \"\", true},/p
    }" $(find "$program" -name '*.c' | LC_ALL=C sort)
    echo '{NULL}},'
done
echo '};'
