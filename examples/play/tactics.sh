# Plays the tactics example.
# shellcheck shell=bash disable=SC2046

on_cell() { echo $((90 + 4783 * $1 / 100)) $((606 - 4783 * $2 / 100)); }

launch tactics
expect 'Knight on \[4, 7\].* reach 51 cells'
hover $(on_cell 8 7)
expect 'The way there costs 6\.' # four steps, and 2 more beside the guard
hover $(on_cell 13 9)
expect 'It cannot get there'

# One turn ends short of a far cell.
click $(on_cell 0 0)
expect 'Knight on \[0, 5\]|Knight on \[1, 4\]'

click $(on_cell 4 9)
expect 'Ranger on \[4, 9\]'
click $(on_cell 8 10)
expect 'Ranger on \[8, 10\]'
hover $(on_cell 5 10)
expect 'The way there costs 3\.' # through the forest

click $(on_cell 11 2)
expect 'Boat on \[11, 2\]'
hover $(on_cell 16 5)
expect 'It cannot get there'
click $(on_cell 13 5)
expect 'Boat on \[13, 5\]'

click $(on_cell 8 3)
expect 'Giant on \[7, 2\]'
click $(on_cell 10 2)
expect 'Giant on \[10, 2\]'
hover $(on_cell 16 5)
expect 'The way there costs'
sleep 2 && shot tactics
hover $(on_cell 20 5) # the guard in the gateway leaves room only for small units
expect 'It cannot get there'
quit
