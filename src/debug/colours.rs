//! The overlay's colours. The hues are Okabe and Ito's, which colour-blind readers can tell apart.

use bevy::color::{Color, Mix};

use crate::map::{cost, cost::Cost};

const SKY: Color = Color::srgb_u8(0x56, 0xb4, 0xe9);
const BLUE: Color = Color::srgb_u8(0x00, 0x72, 0xb2);
const GREEN: Color = Color::srgb_u8(0x00, 0x9e, 0x73);
const YELLOW: Color = Color::srgb_u8(0xf0, 0xe4, 0x42);
const ORANGE: Color = Color::srgb_u8(0xe6, 0x9f, 0x00);
const RED: Color = Color::srgb_u8(0xd5, 0x5e, 0x00);
const PINK: Color = Color::srgb_u8(0xcc, 0x79, 0xa7);

pub const WALL: Color = Color::srgb_u8(0x9b, 0xa7, 0xba);
pub const CLOSED: Color = PINK;
pub const LINK: Color = PINK;
pub const SEARCHING: Color = Color::WHITE;
pub const FOUND: Color = SKY;
pub const PARTIAL: Color = YELLOW;
pub const FAILED: Color = RED;

/// From this cost up, cells are drawn in full red.
const REDDEST_COST: f32 = 20.0;

pub fn of_cost(cost: Cost) -> Color {
    match cost {
        ..cost::ONE => BLUE,
        _ => YELLOW.mix(&RED, cost::to_f32(cost).log(REDDEST_COST).min(1.0)),
    }
}

pub fn of_region(id: u32) -> Color {
    const TURNS: [Color; 6] = [GREEN, ORANGE, BLUE, PINK, YELLOW, SKY];
    TURNS[id as usize % TURNS.len()]
}
