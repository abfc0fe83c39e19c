//! Where one body may go, also when a wall has been built on it.

use std::sync::Arc;

use bevy::prelude::*;

use super::{ALWAYS, HEX, Model, PAST_ONE_WALL, cells, sides};

#[derive(Default)]
pub struct Footing {
    model: Option<Arc<Model>>,
    is_in_wall: bool,
    /// While it is in a wall that was built on it: the world just before. For one that was put
    /// onto an obstacle: the world at that time, without obstacles.
    before: Option<Arc<Model>>,
}

impl Footing {
    /// Takes note of the world, and of the body's cell in it.
    pub fn observe(&mut self, model: Arc<Model>, cell: IVec2) {
        self.is_in_wall = !model.is_open(cell);
        let mut earlier = [self.before.take(), self.model.replace(model)]
            .into_iter()
            .flatten();
        self.before = earlier.find(|it| self.is_in_wall && it.is_open(cell));
        if self.is_in_wall && self.before.is_none() {
            let ground = self.model().with_obstacles([]);
            self.before = ground.is_open(cell).then(|| Arc::new(ground));
        }
    }

    /// A body whose move ends on the centre of an open cell has left its wall.
    pub fn end_move(&mut self, point: Vec2) {
        if point.distance(point.round()) < 1e-4 && self.model().is_open(point.round().as_ivec2()) {
            self.before = None;
        }
    }

    /// A body that has been loaded knows of a wall that it was in, and of nothing else.
    #[cfg(feature = "serde")]
    pub fn forget_last_model(&mut self) {
        self.model = None;
    }

    pub fn model(&self) -> &Arc<Model> {
        self.model.as_ref().unwrap()
    }

    /// One that the game has put into a wall may leave on any side.
    fn may_enter(&self, cell: IVec2) -> bool {
        self.model().is_open(cell)
            || (self.is_in_wall && self.before.as_ref().is_none_or(|it| it.is_open(cell)))
    }

    /// Whether a body can get from one cell to another nearby, with no wall between them.
    pub fn may_move(&self, from: IVec2, to: IVec2) -> bool {
        let area = IRect::from_corners(from, to).inflate(from.chebyshev_distance(to) as i32 / 2);
        let may_enter = |cell| area.contains(cell) && self.may_enter(cell);
        from == to || self.flood(from, may_enter).contains(&to)
    }

    /// Whether a body in a wall can get from one cell to another, however long the way.
    pub fn may_escape(&self, from: IVec2, to: IVec2) -> bool {
        let area = self.model().floors.around(from).union_point(from);
        let may_enter = |cell| area.contains(cell) && self.may_enter(cell);
        self.is_in_wall && self.flood(from, may_enter).contains(&to)
    }

    /// Whether a body on this cell is in a wall, and only older walls lead out.
    pub fn is_shut_in(&self, cell: IVec2) -> bool {
        self.is_shut_off_from(self.model(), cell)
    }

    /// The same, where only the open cells of `model` count as a way out.
    pub fn is_shut_off_from(&self, model: &Model, cell: IVec2) -> bool {
        let ground = model.with_obstacles([]);
        // One that was put onto an obstacle may not enter a wall either.
        let before = self.before.as_deref();
        match before.or(ground.is_open(cell).then_some(&ground)) {
            Some(before) => {
                let reached = self.flood(cell, |it| before.is_open(it) || model.is_open(it));
                !reached.into_iter().any(|it| model.is_open(it))
            }
            None => !cells(model.floors.around(cell)).any(|it| model.is_open(it)),
        }
    }

    /// A large body may step off a thin wall that was built under it.
    fn is_barred(&self, from: IVec2, to: IVec2) -> bool {
        let (model, before) = (self.model(), self.before.as_ref());
        let is_astride = model.straddles(from) || model.straddles(to);
        let is_under_body = |[a, b]: [IVec2; 2]| {
            model.has_thin_wall(a, b)
                && [a, b]
                    .iter()
                    .all(|&it| model.kind.footprint(from).contains(it))
        };
        let is_barred_by_old_edge = |before: &Model| {
            let mut lasting = Model::clone(model);
            Arc::make_mut(&mut lasting.barred)
                .retain(|it| before.barred.contains(it) && !is_under_body(*it));
            lasting.bars(from, to)
        };
        let may_leave = self.is_in_wall
            && match before {
                Some(before) => is_astride && !is_barred_by_old_edge(before),
                None => !model.is_open(from),
            };
        model.bars(from, to) && !may_leave
    }

    fn flood(&self, start: IVec2, may_enter: impl Fn(IVec2) -> bool) -> Vec<IVec2> {
        let (mut reached, mut done) = (vec![start], 0);
        while let Some(&here) = reached.get(done) {
            for there in cells(IRect::from_corners(here - 1, here + 1)) {
                let is_step = match self.model().movement {
                    HEX => sides(HEX).contains(&(there - here)),
                    _ if here.cmpeq(there).any() => true,
                    PAST_ONE_WALL => {
                        may_enter(here.with_x(there.x)) || may_enter(here.with_y(there.y))
                    }
                    movement => movement == ALWAYS,
                };
                if is_step
                    && there != here
                    && !self.is_barred(here, there)
                    && may_enter(there)
                    && !reached.contains(&there)
                {
                    reached.push(there);
                }
            }
            done += 1;
        }
        reached
    }
}
