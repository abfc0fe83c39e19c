//! Armies, teams, vehicles and squads, judged by their tracks.

mod armies;
mod field;

mod rules;
mod squads;
mod vehicles;
