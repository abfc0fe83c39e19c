# Shared by the scripts that play an example: a virtual screen, a mouse, a keyboard and a camera.
# `run.sh` sources this file, then each script. Positions are pixels from the window's top left.
# shellcheck shell=bash

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
TARGET=${CARGO_TARGET_DIR:-$ROOT/target}
OUT=$TARGET/play                # logs and screenshots
PICTURES=${PICTURES:-$OUT}      # where `picture` and `animation` write
PATIENCE=${PATIENCE:-90}        # seconds that any wait may take
BEAT=${BEAT:-0.3}               # seconds between inputs: a few frames of a software renderer

screen_pid='' app_pid='' window='' log='' lines_read=0

fail() {
    echo "FAILED: $*" >&2
    if [[ -n $window ]]; then shot failure 2>/dev/null || true; fi
    if [[ -n $log ]]; then tail -n 15 "$log" >&2; fi
    exit 1
}

# wait_for WHAT COMMAND...: repeats the command until it succeeds.
wait_for() {
    local what=$1 deadline=$((SECONDS + PATIENCE))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited $PATIENCE s for $what"
        [[ -z $app_pid ]] || kill -0 "$app_pid" 2>/dev/null || fail "the example quit before $what"
        sleep 0.1
    done
}

# --- The screen and the example

# Starts Xvfb on $PLAY_DISPLAY (such as :71), or else on a free display.
open_screen() {
    local tool
    for tool in Xvfb xdotool import convert gifsicle; do
        command -v $tool >/dev/null || fail "$tool is missing: see the top of examples/play/run.sh"
    done
    mkdir -p "$OUT" "$PICTURES"
    trap 'stop "$app_pid"; stop "$screen_pid"' EXIT
    : >"$OUT/display"
    Xvfb ${PLAY_DISPLAY:+"$PLAY_DISPLAY"} -displayfd 3 -screen 0 1920x1200x24 -nolisten tcp -noreset \
        3>"$OUT/display" 2>"$OUT/xvfb.log" &
    screen_pid=$!
    wait_for "Xvfb to start (see $OUT/xvfb.log)" test -s "$OUT/display"
    DISPLAY=:$(<"$OUT/display")
    export DISPLAY
    unset WAYLAND_DISPLAY
}

stop() {
    if [[ -n $1 ]] && kill "$1" 2>/dev/null; then wait "$1" 2>/dev/null || true; fi
}

# example NAME ARGUMENTS...: becomes the built example, so call it in a subshell.
example() {
    BEVY_ASSET_ROOT=$ROOT NO_COLOR=1 WINIT_X11_SCALE_FACTOR=1 exec "$TARGET/debug/examples/$1" "${@:2}"
}

# launch NAME ARGUMENTS...: starts an example, and waits until it has drawn something.
launch() {
    echo "$*"
    log=$OUT/$1.log lines_read=0
    xdotool mousemove 1919 1199
    example "$@" >"$log" 2>&1 &
    app_pid=$!
    wait_for "a window" find_window
    xdotool windowmove "$window" 0 0 windowfocus "$window"
    wait_for "the first frame" is_drawn
}

find_window() { window=$(xdotool search --onlyvisible --pid "$app_pid" 2>/dev/null | head -n 1) && [[ -n $window ]]; }
is_drawn() { (($(import -silent -window "$window" -format %k info:) > 16)); }

# Closes the example. Fails if it crashed, logged an error, or got a warning from this crate.
quit() {
    kill -0 "$app_pid" 2>/dev/null || fail "the example quit by itself"
    stop "$app_pid"
    app_pid='' window=''
    if grep -E 'panicked|ERROR|WARN bevy_gridpath' "$log" >&2; then fail "the log has errors"; fi
}

# --- The mouse and the keyboard. Buttons: 1 left, 2 middle, 3 right, 4 and 5 the wheel.

beat() { sleep "$BEAT"; }
hover() { xdotool mousemove --window "$window" "$1" "$2" && beat; }            # X Y
click() { hover "$1" "$2" && xdotool click "${3:-1}" && beat; }                # X Y [BUTTON]
resize() { xdotool windowsize "$window" "$1" "$2" && beat; }                   # WIDTH HEIGHT

# drag X Y TO_X TO_Y [BUTTON]
drag() {
    hover "$1" "$2"
    xdotool mousedown "${5:-1}" && beat
    hover "$3" "$4"
    xdotool mouseup "${5:-1}" && beat
}

# press KEY...: taps each key in turn. Keys have xdotool's names: a, space, Return, Left.
press() {
    local key
    for key; do xdotool key "$key" && beat; done
}

# holding KEY COMMAND...: keeps a key down while the command runs.
holding() {
    xdotool keydown "$1"
    "${@:2}"
    xdotool keyup "$1" && beat
}

# --- Outcomes

# expect PATTERN: waits for a log line that matches, after the last line that was expected.
# The groups of the pattern (an extended regular expression) are left in BASH_REMATCH.
expect() {
    wait_for "the log to say: $1" read_log_until "$1"
    echo "  ok: ${BASH_REMATCH[0]}"
}

read_log_until() {
    local line
    while IFS= read -r line; do
        lines_read=$((lines_read + 1))
        if [[ $line =~ $1 ]]; then return 0; fi
    done < <(tail -n "+$((lines_read + 1))" "$log")
    return 1
}

# expect_colour X Y RRGGBB: waits for a pixel to be within 4% of a colour.
expect_colour() {
    wait_for "the pixel at $1, $2 to be #$3" has_colour "$@"
    echo "  ok: the pixel at $1, $2 is #$3"
}

has_colour() {
    [[ $(import -silent -window "$window" -crop "1x1+$1+$2" png:- |
        convert - -fuzz 4% -fill "#$3" -opaque "#$3" -depth 8 -alpha off -format '%[hex:p{0,0}]' info:) == "${3^^}" ]]
}

# check WHAT COMMAND...: fails unless the command succeeds.
check() {
    "${@:2}" || fail "$1"
    echo "  ok: $1"
}

# --- Pictures

# shot NAME: a screenshot to look at, in target/play.
shot() { import -silent -window "$window" "$OUT/$1.png"; }

# picture NAME [WIDTH]: a screenshot for the docs, in 256 colours.
picture() {
    shot "$1"
    convert "$OUT/$1.png" -resize "${2:-100%}" -strip +dither -colors 255 "PNG8:$PICTURES/$1.png"
}

# animation NAME HUNDREDTHS_PER_FRAME MAX_BYTES FRAME...: a looping GIF for the docs.
animation() {
    local gif=$PICTURES/$1.gif frames=("${@:4}") samples=() i
    # One palette for all frames, so that what stands still is stored once.
    for ((i = 0; i < ${#frames[@]}; i += ${#frames[@]} / 12 + 1)); do samples+=("${frames[i]}"); done
    convert "${samples[@]}" -append +dither -colors 127 -unique-colors "$OUT/palette.png"
    for i in "${frames[@]}"; do convert "$i" +dither -remap "$OUT/palette.png" gif:-; done |
        gifsicle --multifile --no-warnings --delay "$2" --loopcount --colors 128 -O3 - >"$gif"
    check "$1.gif is under $3 bytes" test "$(wc -c <"$gif")" -lt "$3"
}
