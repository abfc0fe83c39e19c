//! A game with a crowd, which checks the rules after every frame from what a player would see.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{Game, Heard};

pub const FRAME: f32 = 1.0 / 40.0;
pub const MODES: [Mode; 2] = [Mode::Soft, Mode::Cells];
/// Holders that follow round the sharpest turn come a little less near than this. Two that swapped
/// or crossed would come nearer, at the speeds of these tests.
const HOLDERS_APART: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Soft,
    Cells,
}

struct Member {
    entity: Entity,
    walker: Option<&'static str>,
    size: i32,
    /// Where the last frame left it.
    seen: Option<Vec2>,
    is_sent: bool,
}

#[derive(Deref, DerefMut)]
pub struct Crowd {
    #[deref]
    game: Game,
    mode: Mode,
    members: Vec<Member>,
    /// The least distance between two members so far.
    pub closest: f32,
}

impl Crowd {
    pub fn new(mode: Mode, grid: NavGrid) -> Self {
        let game = Game::new(grid).with_frames_of(FRAME.into());
        Self {
            game,
            mode,
            members: Vec::new(),
            closest: f32::MAX,
        }
    }

    pub fn admit(&mut self, entity: Entity) {
        match self.mode {
            Mode::Soft => self.entity(entity).insert(SoftBody).id(),
            Mode::Cells => self.entity(entity).insert(CellHolder).id(),
        };
        let is_sent = self.has::<PathRequest>(entity);
        self.members.push(Member {
            entity,
            walker: None,
            size: 1,
            seen: None,
            is_sent,
        });
    }

    pub fn join(&mut self, cell: IVec2, bundle: impl Bundle) -> Entity {
        let entity = self.spawn_at(cell, bundle);
        self.admit(entity);
        entity
    }

    pub fn join_as(
        &mut self,
        (walker, size): (&'static str, i32),
        cell: IVec2,
        bundle: impl Bundle,
    ) -> Entity {
        let entity = self.join(cell, (bundle, WalksAs::new(walker)));
        self.teleport(entity, cell.as_vec2() + (size - 1) as f32 / 2.0);
        let member = self.members.last_mut().unwrap();
        (member.walker, member.size) = (Some(walker), size);
        entity
    }

    /// An agent of speed 4.
    pub fn send(&mut self, start: IVec2, goal: IVec2) -> Entity {
        self.join(start, (Agent::new(4.0), PathRequest::to(goal)))
    }

    /// Stops watching it.
    pub fn leave(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.members.retain(|member| member.entity != entity);
        self.entity(entity)
    }

    pub fn entities(&self) -> Vec<Entity> {
        self.members.iter().map(|member| member.entity).collect()
    }

    pub fn points(&self) -> Vec<Vec2> {
        self.members
            .iter()
            .map(|it| self.point(it.entity))
            .collect()
    }

    pub fn holders(&self) -> &CellHolders {
        self.world().resource()
    }

    pub fn is_done(&mut self) -> bool {
        self.members
            .iter()
            .all(|it| !self.has::<PathRequest>(it.entity))
    }

    #[track_caller]
    pub fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds / FRAME).round() as u32 {
            self.step();
        }
    }

    /// Says how many seconds it took.
    #[track_caller]
    pub fn run_until(&mut self, most: f32, mut done: impl FnMut(&mut Self) -> bool) -> f32 {
        for frame in 1..=(most / FRAME).round() as u32 {
            self.step();
            if done(self) {
                return frame as f32 * FRAME;
            }
        }
        panic!("{:?}: not done in {most} s\n{}", self.mode, self.picture());
    }

    /// Runs until all who were sent have arrived.
    #[track_caller]
    pub fn finish(&mut self, most: f32) -> f32 {
        let seconds = self.run_until(most, Self::is_done);
        self.assert_each_arrived_once();
        seconds
    }

    #[track_caller]
    pub fn assert_each_arrived_once(&mut self) {
        for member in self.members.iter_mut().filter(|member| member.is_sent) {
            let heard = self.game.heard(member.entity);
            assert_eq!(
                heard.iter().filter(|&&it| it == Heard::Arrived).count(),
                1,
                "{heard:?}"
            );
            member.is_sent = false;
        }
    }

    #[track_caller]
    pub fn step(&mut self) {
        self.update();
        let points = self.points();
        for (index, (member, &point)) in self.members.iter().zip(&points).enumerate() {
            self.check_ground(member, point);
            for (other, &there) in self.members[..index].iter().zip(&points) {
                let distance = point.distance(there);
                self.closest = self.closest.min(distance);
                if self.mode == Mode::Cells {
                    let (a, b) = (member.footprint(point), other.footprint(there));
                    let share_a_cell = a.min.max(b.min).cmple(a.max.min(b.max)).all();
                    assert!(
                        !share_a_cell && distance > HOLDERS_APART,
                        "{point} meets {there}\n{}",
                        self.picture()
                    );
                }
            }
        }
        for (member, point) in self.members.iter_mut().zip(points) {
            member.seen = Some(point);
        }
    }

    /// Only a wall that is built on a member may leave it in one.
    #[track_caller]
    fn check_ground(&self, member: &Member, point: Vec2) {
        let is_open = |point| {
            let cell = member.footprint(point).min;
            match member.walker {
                Some(name) => self.grid().walker(name).unwrap().is_walkable(cell),
                None => self.grid().is_walkable(cell),
            }
        };
        assert!(point.is_finite());
        if let Some(before) = member.seen.filter(|&before| is_open(before)) {
            assert!(
                is_open(point),
                "from {before} into a wall at {point}\n{}",
                self.picture()
            );
        }
    }

    /// The grid with `o` for an idle member, and the positions and goals of the others.
    pub fn picture(&self) -> String {
        let (bounds, mut text) = (self.grid().bounds(), String::new());
        for y in (bounds.min.y..=bounds.max.y).rev() {
            text.extend((bounds.min.x..=bounds.max.x).map(|x| {
                let is_here =
                    |it: &&Member| it.footprint(self.point(it.entity)).contains(ivec2(x, y));
                match self.members.iter().find(is_here) {
                    Some(member) if self.has::<PathRequest>(member.entity) => 'A',
                    Some(_) => 'o',
                    None if self.grid().is_walkable(ivec2(x, y)) => '.',
                    None => '#',
                }
            }));
            text.push('\n');
        }
        for &Member { entity, .. } in &self.members {
            if let Some(request) = self.world().get::<PathRequest>(entity) {
                let (point, status) = (self.point(entity), self.status(entity));
                text += &format!("{point} to {:?}: {status:?}\n", request.goal_cell());
            }
        }
        text + &format!("{:?} from {}", self.grid().movement(), bounds.min)
    }
}

impl Member {
    fn footprint(&self, point: Vec2) -> IRect {
        let min = (point + 1.0 - self.size as f32 / 2.0).floor().as_ivec2();
        IRect::from_corners(min, min + self.size - 1)
    }
}
