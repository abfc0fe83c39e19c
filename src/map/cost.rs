//! Costs as whole numbers, so that sums are exact and equal on every machine.

use super::error::GridError;

/// A cell's cost in hundredths. Zero stands for a closed cell.
pub type Cost = u16;

pub const CLOSED: Cost = 0;
pub const ONE: Cost = 100;
pub const MAX: Cost = 25_000;

/// The length of a straight step. A path's cost, in *units*, is the sum of length times [`Cost`].
/// The costliest path of the largest grid needs 62 bits.
pub const STRAIGHT: u64 = 1 << 20;

const UNITS_PER_COST: f64 = (STRAIGHT * ONE as u64) as f64;

pub fn parse(cost: f32) -> Result<Cost, GridError> {
    let hundredths = cost * f32::from(ONE);
    // The margin accepts a 0.01 that was rounded down.
    if (0.999..=f32::from(MAX)).contains(&hundredths) {
        Ok((hundredths + 0.5) as Cost)
    } else {
        Err(GridError::BadCost { cost })
    }
}

pub fn to_f32(cost: Cost) -> f32 {
    f32::from(cost) / f32::from(ONE)
}

/// The product of two costs, kept within the range of one.
pub fn product(a: Cost, b: Cost) -> Cost {
    let one = u32::from(ONE);
    ((u32::from(a) * u32::from(b) + one / 2) / one).clamp(1, MAX.into()) as Cost
}

/// What the free links of a path may add up to, and still count as nothing.
const NEGLIGIBLE_UNITS: u64 = 64;

pub fn from_units(units: u64) -> f32 {
    match units {
        0..=NEGLIGIBLE_UNITS => 0.0,
        _ => (units as f64 / UNITS_PER_COST) as f32,
    }
}

/// A free link costs one unit. Otherwise the best way from each of its ends could lead to the other.
pub fn link_units(cost: f32) -> u64 {
    to_units(cost).max(1)
}

pub fn to_units(cost: f32) -> u64 {
    (f64::from(cost) * UNITS_PER_COST) as u64
}

/// A limit in units, with room for rounding: a path that costs exactly the limit is within it.
pub fn limit_to_units(limit: f32) -> u64 {
    to_units(limit * (1.0 + 2e-6)).max(NEGLIGIBLE_UNITS)
}
