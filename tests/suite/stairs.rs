//! Agents of every kind on walked links, and crowds on floors.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

const FOOT: IVec2 = ivec2(2, 1);
const FLOOR_HEIGHT: f32 = 4.0;
/// How far above its floor an agent's origin is.
const HEIGHT: f32 = 0.9;
const SPEED: f32 = 2.0;
const FRAME: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Climber {
    Plain,
    Steered,
    Soft,
    Holder,
}

const CLIMBERS: [Climber; 4] = [
    Climber::Plain,
    Climber::Steered,
    Climber::Soft,
    Climber::Holder,
];

/// Two floors in 3D, with one agent and one flight of stairs.
#[derive(Deref, DerefMut)]
struct House {
    #[deref]
    game: Game,
    agent: Entity,
    climber: Climber,
    top: IVec2,
}

impl House {
    /// The stairs run this many cells along the floor, and the agent is on its way up them.
    fn new(climber: Climber, run: i32) -> Self {
        let grid = open(10, 3).with_layout(GridLayout::xz(Vec2::ONE));
        let mut grid = grid.with_floors(2, FLOOR_HEIGHT);
        let top = grid.on_floor(1, FOOT + ivec2(run, 0));
        grid.add_link(Link::two_way(FOOT, top, 5.0).walked())
            .unwrap();
        let place = grid.cell_to_world(ivec2(0, 1)) + Vec3::Y * HEIGHT;
        let mut house = Self {
            game: Game::new(grid),
            agent: Entity::PLACEHOLDER,
            climber,
            top,
        };
        let agent = Agent::new(SPEED).with_cell_events();
        let agent = if climber == Climber::Steered {
            agent.steering_only()
        } else {
            agent
        };
        house.add(
            Transform::from_translation(place),
            agent,
            PathRequest::to(top + 1),
        );
        house
    }

    /// With the agent about two thirds of the way up.
    fn on_the_stairs(climber: Climber) -> Self {
        let mut house = Self::new(climber, 3);
        house.run_until(|it| it.position().y > HEIGHT + FLOOR_HEIGHT * 0.6);
        house
    }

    fn add(&mut self, place: Transform, agent: Agent, request: PathRequest) {
        self.agent = self.game.spawn((place, agent, request));
        let mut entity = self.game.entity(self.agent);
        match self.climber {
            Climber::Soft => _ = entity.insert(SoftBody),
            Climber::Holder => _ = entity.insert(CellHolder),
            Climber::Plain | Climber::Steered => {}
        }
    }

    fn position(&self) -> Vec3 {
        self.get::<Transform>(self.agent).translation
    }

    fn is_idle(&self) -> bool {
        !self.has::<PathRequest>(self.agent)
    }

    /// Counts the frames, in none of which the agent may exceed its speed.
    #[track_caller]
    fn run_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> u32 {
        for frame in 1..300 {
            let before = self.position();
            self.update();
            if self.climber == Climber::Steered {
                let (agent, shift) = (self.agent, self.get::<Agent>(self.agent).velocity() * FRAME);
                self.entity(agent)
                    .get_mut::<Transform>()
                    .unwrap()
                    .translation += shift;
            }
            let (climber, now) = (self.climber, self.position());
            assert!(
                before.distance(now) <= SPEED * FRAME + 1e-3,
                "{climber:?} jumped from {before} to {now}"
            );
            if done(self) {
                return frame;
            }
        }
        panic!("{:?} is still at {}", self.climber, self.position());
    }

    #[track_caller]
    fn assert_on(&self, cell: IVec2) {
        let expected = self.grid().cell_to_world(cell) + Vec3::Y * HEIGHT;
        let reach = if matches!(self.climber, Climber::Plain | Climber::Holder) {
            1e-3
        } else {
            0.2
        };
        let (climber, position) = (self.climber, self.position());
        assert!(
            position.distance(expected) <= reach,
            "{climber:?} is at {position}, not {expected}"
        );
    }
}

#[test]
fn an_agent_walks_up_stairs_and_ladders_at_its_speed_and_down_again() {
    for (climber, run) in CLIMBERS.into_iter().flat_map(|it| [(it, 3), (it, 0)]) {
        let mut house = House::new(climber, run);
        let (agent, top) = (house.agent, house.top);
        let frames = house.run_until(|it| it.is_idle());
        house.assert_on(top + 1);
        let length = 2.0 + FLOOR_HEIGHT.hypot(run as f32) + 2.0_f32.sqrt();
        assert!(
            frames as f32 <= length / SPEED / FRAME + 4.0,
            "{climber:?} took {frames} frames"
        );
        let expected = [
            Heard::Found,
            Heard::Entered(ivec2(1, 1)),
            Heard::Entered(FOOT),
            Heard::LinkReached(FOOT, top),
            Heard::Entered(top),
        ];
        let heard = house.heard(agent);
        assert!(heard.starts_with(&expected), "{climber:?} heard {heard:?}");
        house.entity(agent).insert(PathRequest::to(IVec2::ZERO));
        house.run_until(|it| it.is_idle());
        house.assert_on(IVec2::ZERO);
    }
}

#[test]
fn an_order_for_the_top_that_is_given_on_the_stairs_ends_only_there() {
    for climber in CLIMBERS {
        let mut house = House::on_the_stairs(climber);
        let (agent, top) = (house.agent, house.top);
        house.entity(agent).insert(PathRequest::to(top));
        house.run_until(|it| it.is_idle());
        house.assert_on(top);
    }
}

#[test]
fn an_agent_turns_back_if_the_exit_closes() {
    for climber in CLIMBERS {
        let mut house = House::on_the_stairs(climber);
        let (agent, top) = (house.agent, house.top);
        house.block(top, true);
        house.run_until(|it| it.get::<Agent>(agent).velocity() == Vec3::ZERO);
        house.assert_on(FOOT);
        assert_eq!(
            house.status(agent),
            Some(PathStatus::Failed(PathError::Unreachable))
        );
        house.block(top, false);
        house.run_until(|it| it.is_idle());
        house.assert_on(top + 1);
    }
}

#[test]
fn an_agent_whose_order_or_link_is_removed_does_not_stay_between_floors() {
    for (climber, is_cancelled) in CLIMBERS
        .into_iter()
        .flat_map(|it| [(it, true), (it, false)])
    {
        let mut house = House::on_the_stairs(climber);
        let (agent, top) = (house.agent, house.top);
        match is_cancelled {
            true => _ = house.entity(agent).remove::<PathRequest>(),
            false => _ = house.grid_mut().remove_link(FOOT, top),
        }
        let mut frames = 0..40;
        house.run_until(|_| frames.next().is_none());
        house.assert_on(if is_cancelled { top } else { top + 1 });
        assert_eq!(house.get::<Agent>(agent).velocity(), Vec3::ZERO);
    }
}

#[test]
fn an_agent_that_is_teleported_off_the_stairs_plans_from_where_it_is() {
    for climber in CLIMBERS {
        let mut house = House::on_the_stairs(climber);
        let (agent, top) = (house.agent, house.top);
        let place = house.grid().cell_to_world(ivec2(9, 0)) + Vec3::Y * HEIGHT;
        house
            .entity(agent)
            .insert(Transform::from_translation(place));
        house.heard(agent);
        house.run_until(|it| it.is_idle());
        house.assert_on(top + 1);
        assert!(house.heard(agent).contains(&Heard::LinkReached(FOOT, top)));
    }
}

#[cfg(feature = "serde")]
#[test]
fn an_agent_that_is_saved_on_the_stairs_walks_on() {
    for climber in CLIMBERS {
        let mut house = House::on_the_stairs(climber);
        let agent = house.agent;
        let parts = (
            house.get::<Transform>(agent),
            house.get::<Agent>(agent),
            house.get::<PathRequest>(agent),
        );
        let text = ron::to_string(&(house.grid(), parts)).unwrap();
        let (grid, (place, agent, request)) = ron::from_str(&text).unwrap();
        house.game = Game::new(grid);
        house.add(place, agent, request);
        assert!(house.run_until(|it| it.is_idle()) < 22, "{climber:?}");
        house.assert_on(house.top + 1);
    }
}

#[test]
fn a_steered_agent_that_gets_nowhere_on_the_stairs_is_stuck() {
    let mut house = House::on_the_stairs(Climber::Steered);
    house.until(100, |game| !game.stuck().is_empty());
}

#[test]
fn crowds_on_different_floors_do_not_meet() {
    for holds_cells in [false, true] {
        let mut game = Game::new(open(9, 1).with_floors(3, 1.0));
        let ends = |floor| [0, 8].map(|x| game.grid().on_floor(floor, ivec2(x, 0)));
        let ([a, b], [c, d], [e, _]) = (ends(0), ends(1), ends(2));
        let trips = [(a, b), (d, c), (e + ivec2(4, 0), e + ivec2(4, 0))];
        let agents = trips.map(|(start, goal)| {
            let agent = game.walker(start, PathRequest::to(goal));
            match holds_cells {
                true => game.entity(agent).insert(CellHolder).id(),
                false => game.entity(agent).insert(SoftBody).id(),
            }
        });
        game.frames(11);
        for (agent, (_, goal)) in agents.into_iter().zip(trips) {
            assert!(game.point(agent).distance(goal.as_vec2()) < 0.11);
            assert!(!game.has::<PathRequest>(agent));
        }
    }
}

#[test]
fn crowds_pass_each_other_on_one_flight_of_stairs() {
    for holds_cells in [false, true] {
        let mut grid = open(6, 6).with_floors(2, 2.0);
        let up = grid.on_floor(1, IVec2::ZERO);
        grid.add_link(Link::two_way(ivec2(2, 2), up + ivec2(4, 2), 3.0).walked())
            .unwrap();
        let mut game = Game::new(grid);
        let trips = (0..6).flat_map(|x| {
            [
                (ivec2(x, 0), up + ivec2(x, 5)),
                (up + ivec2(x, 0), ivec2(x, 5)),
            ]
        });
        let agents = Vec::from_iter(trips.map(|(start, goal)| {
            let agent = game.spawn_at(start, (Agent::new(3.0), PathRequest::to(goal)));
            match holds_cells {
                true => game.entity(agent).insert(CellHolder).id(),
                false => game.entity(agent).insert(SoftBody).id(),
            }
        }));
        game.until(1000, |game| {
            agents.iter().all(|&it| !game.has::<PathRequest>(it))
        });
    }
}
