# Both crowds swap sides, gather on one cell, and go home past a new wall.
# shellcheck shell=bash

launch crowd
expect 'Under way: 90 soft bodies \(left\), 90 one to a cell'
sleep 4
picture crowd
expect 'Under way: 0 soft bodies \(left\), 0 one to a cell'
shot crowd-swapped

click 130 360
expect 'Under way: [0-9]{2} soft bodies'
expect 'Under way: 0 soft bodies \(left\), 0 one to a cell'
shot crowd-gathered

press space
expect 'Under way: [0-9]{2} soft bodies'
click 322 360 3
expect_colour 322 360 8691a5
expect 'Under way: 0 soft bodies \(left\), 0 one to a cell'
quit
