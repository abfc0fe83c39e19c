//! A smoothed path.

use bevy::math::Vec2;

/// Points of cell space, where centres have whole coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polyline {
    pub points: Vec<Vec2>,
    /// In order, the indices of the points that are reached by a link.
    pub links: Vec<u32>,
}

impl Polyline {
    /// A line of one point, with room for about this many more.
    pub fn at(start: Vec2, more: usize) -> Self {
        let mut points = Vec::with_capacity(more + 3);
        points.push(start);
        Self {
            points,
            links: Vec::new(),
        }
    }

    #[inline]
    pub fn is_link_exit(&self, index: usize) -> bool {
        self.links.binary_search(&(index as u32)).is_ok()
    }

    /// The point of this index, if there is one and no link leads to it.
    pub fn walked_to(&self, index: usize) -> Option<Vec2> {
        let point = *self.points.get(index)?;
        (!self.is_link_exit(index)).then_some(point)
    }

    pub fn reverse(&mut self) {
        self.points.reverse();
        self.links.reverse();
        for exit in &mut self.links {
            *exit = self.points.len() as u32 - *exit;
        }
    }

    /// Puts `points` in place of the first `replaced` ones. Links among those go too.
    pub fn replace_start(&mut self, replaced: usize, points: &[Vec2]) {
        self.points.splice(..replaced, points.iter().copied());
        self.links.retain(|&exit| exit as usize >= replaced);
        for exit in &mut self.links {
            *exit = *exit + points.len() as u32 - replaced as u32;
        }
    }
}
