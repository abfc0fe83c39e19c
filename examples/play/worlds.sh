# Each world's walker goes where it is sent: round rocks, through a door, along a moving deck, upstairs.
# shellcheck shell=bash

launch worlds
sleep 3
picture worlds
quit
