#!/usr/bin/env bash
# Plays the examples in a real window on a virtual screen, and checks what happens.
#
#   examples/play/run.sh [--pictures] [EXAMPLE...]
#
# Each EXAMPLE.sh in this folder plays one example; the default is all of them. Logs and
# screenshots go to target/play. With --pictures, those of the docs are written to docs/images.
# Set FEATURES to build every example with the same cargo features, and so Bevy only once.
#
# On Debian it needs: xvfb xdotool imagemagick gifsicle mesa-vulkan-drivers libvulkan1
# libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ${1:-} == --pictures ]]; then
    PICTURES=$PWD/docs/images
    shift
fi
source examples/play/lib.sh

if (($# == 0)); then
    for script in examples/play/*.sh; do
        name=$(basename "$script" .sh)
        if [[ -d examples/$name ]]; then set -- "$@" "$name"; fi
    done
fi

open_screen
for name; do
    [[ -f examples/play/$name.sh && -d examples/$name ]] || fail "no script plays an example named $name"
    if [[ $name == worlds ]]; then features=demo_3d; else features=demo; fi
    cargo build --example "$name" --features "${FEATURES:-$features}"
    source "examples/play/$name.sh"
done
echo "All played. The screenshots are in $OUT."
