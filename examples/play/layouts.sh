# Plays the layouts example.
# shellcheck shell=bash

# walk KEY NAME PIXEL PIXEL POSITION FACING: walks to cell (6, -3), then straight up the grid to
# (6, 0), where the agent must stand at this position and face this way.
# shellcheck disable=SC2086
walk() {
    press "$1"
    expect "$2: cells from \[-8, -6\]"
    click $3
    shot "layouts-$2"
    expect 'you are on cell \[6, -3\]'
    click $4
    expect "you are on cell \[6, 0\], at \[$5\], facing \[${6//0.0/-?0.0}\]"
}

launch layouts
expect 'Isometric: cells'
walk 4 Ground '855 498' '903 409' '36.0, -19.9, 10.0' '0.0, 0.0, -1.0'
walk 3 Isometric '755 515' '870 458' '36.0, -23.0, 10.1' '0.9, 0.4, 0.0'
walk 2 Wide '1080 467' '1080 343' '39.6, -20.0, 10.1' '0.0, 1.0, 0.0'
walk 1 Square '905 475' '905 343' '36.0, -20.0, 10.1' '0.0, 1.0, 0.0'

expect_colour 508 122 cc79a7 # the link's arrow
press l
expect 'hides links'
expect_colour 508 122 232b3a
press w c r p g f
expect 'hides failures'
sleep 2 && shot layouts-bare
quit
