//! Rectangles of cells. Throughout the crate an `IRect` includes both of its corners.

use bevy::math::{IRect, IVec2, UVec2, Vec2, ivec2};

/// Beyond this, an `f32` cannot place a point within a cell finely enough.
pub const MAX_COORDINATE: i32 = 32_768;

/// The rectangle of one cell.
pub fn single(cell: IVec2) -> IRect {
    IRect::from_corners(cell, cell)
}

/// The same rectangle with its corners in order.
pub fn ordered(area: IRect) -> IRect {
    IRect::from_corners(area.min, area.max)
}

pub fn size(area: IRect) -> UVec2 {
    let span = area.max.wrapping_sub(area.min).as_uvec2();
    span.saturating_add(UVec2::ONE)
}

pub fn count(area: IRect) -> u64 {
    size(area).as_u64vec2().element_product()
}

/// The cells of `area`, row by row from the bottom.
pub fn cells(area: IRect) -> impl Iterator<Item = IVec2> + Clone {
    let (min, end) = (area.min, area.max + 1);
    (min.y..end.y).flat_map(move |y| (min.x..end.x).map(move |x| ivec2(x, y)))
}

/// The position of a cell of `area` among its [`cells`].
#[inline]
pub fn index(area: IRect, cell: IVec2) -> usize {
    debug_assert!(area.contains(cell));
    let local = cell - area.min;
    (local.y * (area.width() + 1) + local.x) as usize
}

/// The cells of `area`, row by row from the top, as in a text.
pub fn cells_as_read(area: IRect) -> impl Iterator<Item = IVec2> {
    cells(area).map(move |cell| cell.with_y(area.min.y + area.max.y - cell.y))
}

pub fn overlap(a: IRect, b: IRect) -> Option<IRect> {
    let (min, max) = (a.min.max(b.min), a.max.min(b.max));
    min.cmple(max).all().then_some(IRect { min, max })
}

pub fn around(cells: impl IntoIterator<Item = IVec2>) -> Option<IRect> {
    cells.into_iter().map(single).reduce(|a, b| a.union(b))
}

pub fn widened(area: IRect, margin: i32) -> IRect {
    IRect {
        min: area.min.saturating_sub(IVec2::splat(margin)),
        max: area.max.saturating_add(IVec2::splat(margin)),
    }
}

/// The cells on which a body of this size would overlap `area`.
pub fn anchors(area: IRect, body_size: i32) -> IRect {
    IRect {
        min: area.min.saturating_sub(IVec2::splat(body_size - 1)),
        max: area.max,
    }
}

/// The cells under a body of this size that stands on `anchor`.
pub fn footprint(anchor: IVec2, body_size: i32) -> IRect {
    IRect {
        min: anchor,
        max: anchor.saturating_add(IVec2::splat(body_size - 1)),
    }
}

/// The shortest way from one rectangle to the other, along each axis.
#[inline]
pub fn span(from: IRect, to: IRect) -> IVec2 {
    let (up, down) = (
        to.min.saturating_sub(from.max),
        to.max.saturating_sub(from.min),
    );
    up.max(IVec2::ZERO) + down.clamp(-IVec2::MAX, IVec2::ZERO)
}

/// The columns and rows to cross from one rectangle to the other.
pub fn gap(a: IRect, b: IRect) -> IVec2 {
    span(a, b).abs()
}

pub fn moved(area: IRect, shift: IVec2) -> IRect {
    IRect {
        min: area.min.saturating_add(shift),
        max: area.max.saturating_add(shift),
    }
}

/// The square that holds a point of cell space, where centres have whole coordinates.
#[inline]
pub fn cell_at(point: Vec2) -> IVec2 {
    // `floor` is a library call on the default x86-64 target.
    let shifted = point + 0.5;
    let truncated = shifted.as_ivec2();
    truncated.saturating_sub(truncated.as_vec2().cmpgt(shifted).into())
}
