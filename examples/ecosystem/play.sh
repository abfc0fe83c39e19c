#!/usr/bin/env bash
# Plays each example in a real window on a virtual screen. It needs what examples/play/run.sh does.
set -euo pipefail
cd "$(dirname "$0")"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
source ../play/lib.sh

# A copy of the assets, because one of them is edited.
example() {
    BEVY_ASSET_ROOT=$OUT NO_COLOR=1 WINIT_X11_SCALE_FACTOR=1 exec "$TARGET/debug/$1" "${@:2}"
}

# An empty grid has few colours.
is_drawn() { (($(import -silent -window "$window" -format %k info:) > 3)); }

# visit SHOT X Y CELL EXAMPLE...: clicks on a tile, and expects the walkers on its cell.
visit() {
    launch "${@:5}"
    expect 'the grid has'
    expect 'arrived at'
    click "$2" "$3"
    shot "$1"
    expect "arrived at \[$4\]"
    quit
}

cargo build --bins
open_screen
cp -r assets "$OUT"

visit oblongs 1168 584 '11, 0' tilemap
visit diamonds 740 650 '11, 0' tilemap isometric
visit ldtk 1130 590 '18, 1' ldtk
visit tiled 1175 580 '13, 0' tiled
visit tiled-isometric 746 656 '13, 0' tiled terrace.tmx

launch physics
expect 'arrived at \[15, 6\]'
click 160 550
press k
expect knocked
shot physics-knocked
expect 'arrived at \[1, 1\]'
sed -i '7s/#....o/#..###/' "$OUT/assets/depot.txt"
expect 'read depot.txt'
click 1120 550
shot physics-reloaded
expect 'arrived at \[16, 1\]'
quit

launch scenes
press s
expect saved
press w
expect 'arrived at \[15, 1\]'
shot scenes-walled
press l
expect loaded
beat
shot scenes-loaded
expect 'arrived at \[15, 1\]'
quit
echo "All played. The screenshots are in $OUT."
