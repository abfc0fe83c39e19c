# Plays the maze game. See run.sh.
# shellcheck shell=bash disable=SC2154

HERO=56b4e9 KEY_DOOR=f0e442 PREVIEW=ecf0f6 EXIT=009e73 GUARD=d55e00

# start ARGUMENTS...: launches the game with the log lines that say where its cells are.
start() { RUST_LOG=info,maze=debug,wgpu=error,naga=warn launch maze "$@"; }

# cell X Y: prints the pixel in the middle of a cell.
cell() {
    local pattern='cell 0, 0 is at (-?[0-9]+), (-?[0-9]+), and 100 cells are ([0-9]+) pixels'
    [[ $(grep -E "$pattern" "$log" | tail -n 1) =~ $pattern ]] || fail "the log does not place the cells"
    echo $((BASH_REMATCH[1] + $1 * BASH_REMATCH[3] / 100)) $((BASH_REMATCH[2] - $2 * BASH_REMATCH[3] / 100))
}

# at X Y COMMAND ARGUMENTS...: runs a command that takes a pixel first, on a cell.
at() {
    local x y
    read -r x y < <(cell "$1" "$2")
    "$3" "$x" "$y" "${@:4}"
}

# shows_near X Y RRGGBB: whether this colour is within 12 pixels.
shows_near() {
    import -silent -window "$window" -crop "25x25+$(($1 - 12))+$(($2 - 12))" png:- |
        convert - -fuzz 6% -fill "#$3" -opaque "#$3" -depth 8 txt:- | grep -i "#$3" >/dev/null
}

# sees WHAT X Y RRGGBB: waits for a colour to show on a cell.
sees() {
    wait_for "$1" at "$2" "$3" shows_near "$4"
    echo "  ok: $1"
}

# Prints the box round all that has the guards' colour, in the right-hand part of level 1.
guards() {
    import -silent -window "$window" -crop 400x540+820+90 png:- |
        convert - +repage -fuzz 4% -fill black +opaque "#$GUARD" -format %@ info: 2>/dev/null
}
guards_shown() { [[ $(guards) != 0x0* ]]; }
guards_moved() { local now && now=$(guards) && ((${now##*+} / 60 != ${first_places##*+} / 60)); }

# refuses PATTERN ARGUMENTS...: the game exits with this message, and opens no window.
refuses() {
    if (example maze "${@:2}") 2>"$OUT/refusal.log"; then fail "the game accepted: ${*:2}"; fi
    check "refused: $1" grep -qE -- "$1" "$OUT/refusal.log"
}

# --- Mistakes on the command line

printf '#####\n#S?G#\n#####\n' >"$OUT/typo.txt"
printf 'S.AaG\n' >"$OUT/locked.txt"
refuses 'no option --fast' --fast
refuses '--level needs a number from 1' --level 0
refuses 'absent.txt: No such file' "$OUT/absent.txt"
refuses 'typo.txt: line 2, column 3' "$OUT/typo.txt"
refuses 'locked.txt: no way leads' "$OUT/locked.txt"

# --- Mouse and keys, on a map without guards

cat >"$OUT/keys.txt" <<'MAP'
####################
#a.....#...........#
#..##..#..~~~......#
#..##..#..~~~......#
#.S....A..........G#
####################
MAP
start "$OUT/keys.txt" --seed 1
expect 'Level 1: 20 by 6'
sees "the hero is at the start" 2 1 $HERO
sees "the door is shut" 7 1 $KEY_DOOR
at 6 4 hover
sees "hovering previews the path" 6 4 $PREVIEW
at 18 1 click
expect 'The way there is shut'
sees "the hero stops before the door" 6 1 $HERO
shot maze-shut
at 1 4 click
expect 'The round key opens its door'
at 14 1 click
sees "the hero walks through the door" 14 1 $HERO
at 0 0 click 3
expect 'No room for a wall'
at 5 2 click 3
expect 'Wall dropped'
press space
expect 'Wall dropped'
shot maze-walls
press Up
sees "a key steps one cell" 14 2 $HERO
press s
sees "and another steps back" 14 1 $HERO
holding d expect 'Level 1 won'
beat && shot maze-won
press Return
expect 'Level 2: '
shot maze-generated
quit

# --- A guard gives chase, and wins

printf '####################\n#G.S..........!....#\n####################\n' >"$OUT/guard.txt"
start "$OUT/guard.txt" --seed 1
expect 'Level 1: '
at 10 1 click
press f
expect 'A guard has seen you'
expect 'Lives left: 2'
expect 'Level 1 lost'
beat && shot maze-lost
at 1 1 click
expect 'Level 1: '
sees "the hero is back at the start" 3 1 $HERO
quit

# --- The levels in assets/

start --seed 1
expect 'Level 1: 34 by 17'
wait_for "a guard to show" guards_shown
first_places=$(guards)
wait_for "the guards to move" guards_moved
echo "  ok: the guards walk by themselves"
at 14 10 hover
shot maze-start
press n
expect 'A thousand harmless fireflies'
expect 'agents 1004 +searches/s [1-9][0-9]+'
shot maze-crowd
press p r
expect 'Level 1: '
sees "a level that is restarted in a pause shows" 3 2 $HERO
shot maze-paused
press p
expect 'agents 4 '
for size in "640 480" "600 1000" "1900 1150" "1280 720"; do
    # shellcheck disable=SC2086
    resize $size
    expect 'cell 0, 0 is at'
    sees "the hero shows in a window of $size" 3 2 $HERO
    sees "and so does the exit" 30 14 $EXIT
    shot "maze-${size/ /x}"
done
xdotool mousemove 1919 1199
press Tab f
for level in 1 2 3 4; do expect "Level $level won"; done
quit

# --- A level is edited while it is played, in a copy of assets/

mkdir -p "$OUT/edited/assets"
cp -r assets/levels "$OUT/edited/assets"
ROOT=$OUT/edited start --seed 1
expect 'Level 1: 34 by 17'
cp "$OUT/typo.txt" "$OUT/edited/assets/levels/1-courtyard.txt"
expect '1-courtyard.txt: line 2, column 3'
beat && shot maze-bad-file
cp "$OUT/keys.txt" "$OUT/edited/assets/levels/1-courtyard.txt"
expect 'Level 1: 20 by 6'
quit

# --- A large level

start --seed 1 --level 40
expect 'Level 40: '
wait_for "the board to show" guards_shown
shot maze-large
hover 640 360
xdotool click --repeat 6 4
beat
shot maze-zoomed
quit

# --- The README's animation: thirteen seconds of autoplay

rm -rf "$OUT/film"
start --seed 1 --level 2 --autoplay --film "$OUT/film"
PATIENCE=$((PATIENCE * 3)) wait_for "the last frame" test -e "$OUT/film/00235.png"
quit
frames=("$OUT"/film/*.png)
# The first frames are blank, while the shaders compile.
animation maze 6 1500000 "${frames[@]:10:215}"
