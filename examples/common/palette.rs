//! Greys for the ground and the panels, and for all that has a meaning the hues that Okabe and Ito
//! chose to stay apart under every common kind of colour blindness.

use bevy::color::Color;

pub const BACKGROUND: Color = Color::srgb_u8(0x10, 0x14, 0x1c);
pub const PANEL: Color = Color::srgb_u8(0x19, 0x1f, 0x2b);
pub const BUTTON: Color = Color::srgb_u8(0x2b, 0x34, 0x46);
pub const TEXT: Color = Color::srgb_u8(0xec, 0xf0, 0xf6);
pub const FAINT_TEXT: Color = Color::srgb_u8(0x9b, 0xa7, 0xba);

pub const FLOOR: Color = Color::srgb_u8(0x23, 0x2b, 0x3a);
pub const WALL: Color = Color::srgb_u8(0x86, 0x91, 0xa5);
pub const MUD: Color = Color::srgb_u8(0x6e, 0x50, 0x26);

pub const ORANGE: Color = Color::srgb_u8(0xe6, 0x9f, 0x00);
pub const SKY: Color = Color::srgb_u8(0x56, 0xb4, 0xe9);
pub const GREEN: Color = Color::srgb_u8(0x00, 0x9e, 0x73);
pub const YELLOW: Color = Color::srgb_u8(0xf0, 0xe4, 0x42);
pub const BLUE: Color = Color::srgb_u8(0x00, 0x72, 0xb2);
pub const RED: Color = Color::srgb_u8(0xd5, 0x5e, 0x00);
pub const PINK: Color = Color::srgb_u8(0xcc, 0x79, 0xa7);
