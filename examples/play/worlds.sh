# Each world's walker goes where it is sent: round rocks, through a door, upstairs, and along a deck.
# shellcheck shell=bash

launch worlds
# The 3D shaders take a while to compile.
expect_colour 585 345 4a7345
picture worlds

click 228 458
expect 'Island: you are on cell'
click 400 245
expect 'House: you are on cell .* of floor 0'
press d
expect 'The door is shut'
click 555 300
expect 'No way leads there'
press d
expect 'House: you are on cell'
click 1020 85
expect 'Tower: you are on cell .* of floor 2'

press a
expect 'The ship is at anchor'
# Wherever the ship lies, one of these is on its deck.
for place in '880 490' '960 490' '880 540' '960 540'; do click $place; done
expect 'Ship: you are on cell'
press a o
expect 'The overlay shows everything'
shot worlds-overlay
quit
