# Plays the visualiser. At debug level it logs each readout that changes.
# shellcheck shell=bash

# button NAME [OFFSET]: clicks a button. Those of the right lane lie $right pixels further on.
right=636
button() {
    local -A places=(
        [blank]='188 60' [large]='245 60'
        [cost5]='477 60' [4-way]='658 60' [8-way]='715 60'
        [depth]='145 101' [dijkstra]='357 101' [jump]='521 101'
        [manhattan]='202 129' [heavier]='531 129'
    )
    local place
    read -ra place <<<"${places[$1]}"
    click $((place[0] + ${2:-0})) "${place[1]}"
}

# on_cell X Y: the pixel of a cell in the left lane of a small map.
on_cell() { echo $((24 + 17 * $1)) $((564 - 17 * $2)); }

# shellcheck disable=SC2046
{
    RUST_LOG=warn,search=debug launch search
    expect 'Score\(Left\): A\*: [0-9]+ expanded, cost 33.56'
    expect 'Verdict\(Left\): the cheapest'
    check "greedy search is marked" grep -q 'Verdict(Right): NOT the cheapest' "$log"
    expect_colour 364 456 bf870b # the path of A*: the screen is some frames behind the log
    picture race
    check "race.png is under 300 kB" test "$(wc -c <"$PICTURES/race.png")" -lt 300000
    hover $(on_cell 5 11)
    expect 'Detail\(Left\): \(5, 11\) closed  g 1.00  h 27.83  f 28.83  parent \(4, 11\)'

    press Right
    expect 'Score\(Left\): A\*: 1 expanded'
    press Right
    expect 'Score\(Left\): A\*: 2 expanded'
    press Up
    expect 'Speed: 500 cells/s'
    press space
    expect 'Score\(Left\): A\*: [0-9]+ expanded, cost 33.56'

    press Return
    button dijkstra $right
    expect 'Score\(Right\): Dijkstra: [0-9]+ expanded, cost 33.56'
    button depth $right
    expect 'Verdict\(Right\): NOT the cheapest'
    button jump $right
    expect 'Score\(Right\): Jump: [0-9]+ expanded, cost 33.56'
    sleep 2 && shot search-jump

    # On the blank map the goal is 27 cells to the right and 5 up.
    button blank
    expect 'Score\(Left\): A\*: [0-9]+ expanded, cost 29.07'
    button 4-way
    expect 'Score\(Left\): A\*: [0-9]+ expanded, cost 32.00'
    drag $(on_cell 31 14) $(on_cell 30 9)
    expect 'Score\(Left\): A\*: [0-9]+ expanded, cost 26.00'
    drag $(on_cell 4 9) $(on_cell 10 9)
    expect 'Score\(Left\): A\*: [0-9]+ expanded, cost 20.00'
    drag $(on_cell 20 23) $(on_cell 20 0)
    expect 'Verdict\(Left\): no path'
    click $(on_cell 20 11) 3
    expect 'Score\(Left\): A\*: [0-9]+ expanded, cost 24.00'
    button cost5
    click $(on_cell 20 11)
    expect 'Score\(Left\): A\*: [0-9]+ expanded, cost 28.00'
    button manhattan
    hover $(on_cell 10 10)
    expect 'Detail\(Left\): \(10, 10\) closed  g 1.00  h 21.00'
    button heavier
    hover $(on_cell 10 10)
    expect 'Detail\(Left\): \(10, 10\) [a-z]+  g 1.00  h 25.20'
    sleep 2 && shot search-drawn

    button 8-way
    button large
    expect 'Caption: 512 x 512'
    expect 'Score\(Right\): Jump: [0-9]+ expanded, cost 622.27'
    sleep 2 && shot search-large
    resize 800 600
    sleep 2 && shot search-narrow
    quit
}

RUST_LOG=warn,search=debug launch search assets/scenarios/yard.map
expect 'Caption: yard.map'
expect 'Verdict\(Left\): the cheapest'
quit

check "a missing file is named" grep -q 'Cannot open missing.map' <(example search missing.map 2>&1)
