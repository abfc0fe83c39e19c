//! Hexes in axial coordinates.
//!
//! A hex is where each of three linear forms is within ±1. Each form belongs to two opposite sides.

use bevy::{
    math::{DVec2, DVec3, dvec3},
    prelude::*,
};

use super::{area, line::Crossing};

/// The step across the side at which each form is 1.
const STEPS: [IVec2; 3] = [ivec2(1, 0), ivec2(0, 1), ivec2(1, -1)];

#[inline]
fn forms(span: DVec2) -> DVec3 {
    dvec3(
        2.0 * span.x + span.y,
        span.x + 2.0 * span.y,
        span.x - span.y,
    )
}

#[inline]
pub fn cell_at(point: DVec2) -> IVec2 {
    let near = area::cell_at(point.as_vec2());
    let forms = forms(point - near.as_dvec2());
    let side = forms.abs().max_position();
    match forms[side].abs() > 1.0 {
        true => near.saturating_add(STEPS[side] * forms[side].signum() as i32),
        false => near,
    }
}

/// The hexes from one point to another, in order. Each shares a side with the one before it.
pub fn crossings(from: DVec2, to: DVec2) -> impl Iterator<Item = Crossing> {
    let (last, rates) = (cell_at(to), forms(to - from));
    let mut next = Some((cell_at(from), 0.0));
    std::iter::from_fn(move || {
        let (cell, enters) = next.take()?;
        let mut leaves = 1.0;
        if cell != last {
            let exits = (rates.signum() - forms(from - cell.as_dvec2())) / rates;
            let exits = DVec3::select(rates.cmpeq(DVec3::ZERO), DVec3::INFINITY, exits);
            let side = exits.min_position();
            leaves = (exits[side] as f32).max(enters).min(1.0);
            next = Some(match exits[side] < 1.0 {
                true => (cell + STEPS[side] * rates[side].signum() as i32, leaves),
                false => (last, leaves),
            });
        }
        Some(Crossing {
            cell,
            enters,
            leaves,
        })
    })
}
