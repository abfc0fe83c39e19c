# An army rounds a cliff, a squad and tanks cross the field, and a line holds the ramp until it leaves.
# shellcheck shell=bash

# A cell is about 13.5 pixels wide, and the cell (0, 0) is at 39, 657.
launch armies
press t
drag 70 630 260 420
expect 'As a crowd: 124 selected'
click 1110 480 3
press f
drag 70 350 200 210
expect 'As a squad: 20 selected'
click 690 120 3
press f
drag 88 148 178 80
expect 'As a crowd: 6 selected'
click 660 340 3
sleep 4
picture armies
expect ' 0 under way'
shot armies-arrived

drag 620 62 770 200
expect '20 selected'
click 930 130 3
expect '20 under way, 20 stuck'
shot armies-held
drag 816 190 850 262
expect '10 selected'
click 1000 350 3
expect ' 0 under way, 0 stuck'
shot armies-through
quit
