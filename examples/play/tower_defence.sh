# Plays the tower defence example.
# shellcheck shell=bash disable=SC2046

on_cell() { echo $((42 + 4783 * $1 / 100)) $((606 - 4783 * $2 / 100)); }

launch tower_defence
expect 'leaked [1-9][0-9]*, teleported [1-9]'

# Two towers shut the short way, which leaves one gap.
click $(on_cell 18 0)
expect 'Towers 1'
click $(on_cell 18 1)
expect 'Towers 2'
click $(on_cell 22 5)
expect 'Towers 2, .* leaked ([0-9]+), .* A tower on \[22, 5\] would cut a gate off'
# More than were past the towers when they went up.
wanted=$((BASH_REMATCH[1] + 40))
has_leaked() { read_log_until 'Towers 2, .* leaked ([0-9]+)' && ((BASH_REMATCH[1] >= wanted)); }
wait_for "the horde to take the long way" has_leaked
shot tower_defence

click $(on_cell 18 1)
expect 'Towers 1'
click $(on_cell 22 5)
expect 'Towers 2, .* sell the tower on \[22, 5\]'
expect 'stopped [1-9]'
shot tower_defence-shooting
quit
