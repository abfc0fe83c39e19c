//! Orders in a crowd end, or say why not, and holders never share a cell.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{Body, at_60};
use crate::support::{Heard::*, *};

/// Soft bodies that chase a player. Each `Arrived` is checked when it fires.
struct Pack {
    game: Game,
    chasers: Vec<Entity>,
    player: IVec2,
    range: f32,
    arrived: Vec<Entity>,
}

impl Pack {
    fn new(starts: IRect, range: f32) -> Self {
        let (mut game, player) = (at_60(open(40, 21)), ivec2(25, 10));
        let target = game.spawn_at(player, SoftBody);
        let request = PathRequest::chase(target).within(range);
        let chasers = cells(starts)
            .map(|cell| game.body(Body::Soft, cell, request.clone()))
            .collect();
        Self {
            game,
            chasers,
            player,
            range,
            arrived: Vec::new(),
        }
    }

    fn is_in_range(&self, chaser: Entity) -> bool {
        (self.game.cell(chaser) - self.player).as_vec2().length() <= self.range
    }

    fn points(&self) -> Vec<Vec2> {
        self.chasers.iter().map(|&it| self.game.point(it)).collect()
    }

    #[track_caller]
    fn settles_in_range(&mut self, seconds: u32) {
        for _ in 0..seconds * 60 {
            self.game.update();
            for &chaser in &self.chasers {
                if self.game.heard(chaser).contains(&Arrived) {
                    assert!(self.is_in_range(chaser), "{}", self.game.point(chaser));
                    self.arrived.push(chaser);
                }
            }
        }
        let before = self.points();
        self.game.seconds(1.0);
        assert_eq!(self.points(), before);
        for &chaser in &self.chasers {
            let point = self.game.point(chaser);
            assert!(self.arrived.contains(&chaser), "{point} has not arrived");
            let is_near = point.distance(self.player.as_vec2()) <= self.range;
            assert!(
                is_near || self.is_in_range(chaser),
                "{point} is out of range"
            );
        }
    }
}

#[test]
fn soft_chasers_arrive_in_range_and_stay_there() {
    Pack::new(IRect::new(15, 10, 16, 10), 1.5).settles_in_range(5);
    Pack::new(IRect::new(5, 10, 12, 10), 1.5).settles_in_range(15);
    Pack::new(IRect::new(0, 8, 7, 12), 6.0).settles_in_range(15);
}

#[test]
fn soft_chasers_spread_round_their_target() {
    let mut pack = Pack::new(IRect::new(5, 8, 9, 12), 3.0);
    pack.settles_in_range(20);
    assert!(
        pack.chasers
            .iter()
            .any(|&it| pack.game.cell(it).x > pack.player.x)
    );
}

#[test]
fn a_soft_chaser_that_is_pushed_out_of_range_closes_in_again() {
    let mut pack = Pack::new(IRect::new(15, 10, 16, 10), 1.5);
    pack.settles_in_range(5);
    let boulder = pack
        .game
        .spawn_at(pack.player, (SoftBody, AgentRadius(3.0)));
    pack.game
        .teleport(boulder, pack.player.as_vec2() + vec2(0.5, 0.0));
    pack.game.until(60, |game| {
        pack.chasers
            .iter()
            .all(|&it| game.point(it).distance(pack.player.as_vec2()) > 2.2)
    });
    pack.game.entity(boulder).despawn();
    pack.settles_in_range(5);
}

#[test]
fn a_holder_waits_for_the_only_side_that_it_can_reach() {
    let (mut game, thing) = (at_60(drawn("....#.", FOUR_WAY).0), ivec2(4, 0));
    let guard = game.body(Body::Holder, ivec2(3, 0), Pinned);
    let request = PathRequest::to_goal(Goal::NextTo(single(thing)));
    let mover = game.body(Body::Holder, IVec2::ZERO, request);
    game.seconds(5.0);
    assert_eq!(game.heard(mover), [Found]);
    assert_eq!(game.stuck(), [mover]);
    game.entity(guard).despawn();
    assert!(game.finish(mover) < 60);
    assert_eq!(game.heard(mover), [Arrived]);
    assert_eq!(game.cell(mover), ivec2(3, 0));
}

#[test]
fn a_wide_soft_body_gets_to_a_corner_in_which_another_idles() {
    for radius in [0.4, 0.7, 1.0, 1.4] {
        let mut game = at_60(open(4, 3));
        game.body(Body::Soft, IVec2::ZERO, AgentRadius(radius));
        let order = (AgentRadius(radius), PathRequest::to(IVec2::ZERO));
        let mover = game.body(Body::Soft, ivec2(2, 2), order);
        game.until(5 * 60, |game| !game.has::<PathRequest>(mover));
        assert_eq!(game.heard(mover), [Found, Arrived], "{radius}");
        assert_eq!(game.cell(mover), IVec2::ZERO, "{radius}");
    }
}

#[test]
fn holders_under_a_passing_wall_never_share_a_cell() {
    let wall = IRect::new(1, 0, 4, 1);
    for (built, lasts) in (0..45).flat_map(|built| [(built, 5), (built, 40)]) {
        let mut game = at_60(open(6, 3));
        let all = [
            game.body(Body::Holder, ivec2(4, 0), ()),
            game.body(Body::Holder, ivec2(3, 0), ()),
            game.body(Body::Holder, ivec2(5, 0), PathRequest::to(ivec2(2, 1))),
        ];
        game.agent(all[1]).speed = 2.0;
        for frame in 0..built + lasts + 60 {
            if frame == built || frame == built + lasts {
                game.grid_mut()
                    .set_blocked_rect(wall, frame == built)
                    .unwrap();
            }
            game.update();
            let [a, b, c] = all.map(|it| game.cell(it));
            assert!(
                a != b && b != c && a != c,
                "{a} {b} {c} in frame {frame}, wall from {built} for {lasts}"
            );
        }
        game.finish(all[2]);
    }
}

#[test]
fn a_holder_that_leaves_its_path_takes_a_link_that_costs_nothing() {
    let mut game = at_60(open(3, 3).with_movement(FOUR_WAY));
    let link = Link::two_way(ivec2(0, 2), ivec2(2, 2), 0.0);
    game.grid_mut().add_link(link).unwrap();
    for y in 0..3 {
        game.body(Body::Holder, ivec2(1, y), Pinned);
    }
    let mover = game.body(Body::Holder, IVec2::ZERO, PathRequest::to(ivec2(2, 0)));
    game.seconds(2.0);
    assert_eq!(
        game.heard(mover),
        [Found, LinkReached(link.from, link.to), Arrived]
    );
}

/// A holder of 2×2 cells, with its lowest, leftmost one on `cell`.
fn ogre(game: &mut Game, cell: IVec2, bundle: impl Bundle) -> Entity {
    let ogre = game.body(Body::Holder, cell, (WalksAs::new("ogre"), bundle));
    game.teleport(ogre, cell.as_vec2() + 0.5);
    ogre
}

fn with_ogres(mut grid: NavGrid) -> Game {
    grid.add_walker("ogre", Walker::default().with_size(2))
        .unwrap();
    at_60(grid)
}

#[test]
fn large_holders_in_a_tight_room_arrive_or_say_that_they_are_stuck() {
    for (width, height) in [(4, 3), (5, 3), (4, 4), (5, 4)] {
        for movement in [FOUR_WAY, NEVER] {
            let mut game = with_ogres(open(width, height).with_movement(movement));
            let idle = ogre(&mut game, IVec2::ZERO, ());
            let request = PathRequest::to(IVec2::ZERO).with_walker("ogre");
            let mover = ogre(&mut game, ivec2(2, 1), request);
            game.until(20 * 60, |game| {
                assert!((game.point(idle) - game.point(mover)).abs().max_element() > 1.0);
                !game.has::<PathRequest>(mover) || game.stuck() == [mover]
            });
        }
    }
}

#[test]
fn a_holder_with_no_room_is_stuck_and_nobody_walks_into_it() {
    let mut game = with_ogres(drawn("..###/.....", FOUR_WAY).0);
    game.body(Body::Holder, ivec2(0, 1), Pinned);
    game.update();
    let request = PathRequest::to(IVec2::ZERO).with_walker("ogre");
    let late = ogre(&mut game, IVec2::ZERO, request);
    let walker = game.body(Body::Holder, ivec2(4, 0), PathRequest::to(IVec2::ZERO));
    for _ in 0..5 * 60 {
        game.update();
        assert!(game.cell(walker).x >= 2);
    }
    let stuck = game.stuck();
    assert!(stuck.len() == 2 && stuck.contains(&late) && stuck.contains(&walker));
}

#[test]
fn a_chaser_that_is_shut_in_does_not_keep_others_from_starting() {
    let mut grid = open(200, 200);
    for wall in [IRect::new(0, 1, 2, 1), single(ivec2(2, 2))] {
        grid.set_blocked_rect(wall, true).unwrap();
    }
    let mut game = at_60(grid);
    let target = game.spawn_at(ivec2(20, 20), ());
    game.body(Body::Holder, ivec2(1, 0), Pinned);
    let chaser = game.body(Body::Holder, IVec2::ZERO, PathRequest::chase(target));
    let other = game.body(Body::Holder, ivec2(150, 150), ());
    for frame in 0..11 * 60 {
        game.teleport(target, vec2(20.0 + (frame % 2) as f32, 20.0));
        if frame == 30 {
            game.entity(other).insert(PathRequest::to(ivec2(154, 150)));
        }
        game.update();
        // Four cells take 60 frames.
        if frame == 30 + 62 {
            assert_eq!(game.heard(other), [Found, Arrived]);
        }
    }
    assert_eq!(game.stuck(), [chaser]);
}

#[test]
fn a_holder_in_a_wall_with_its_exit_held_is_stuck_for_each_order() {
    let mut game = at_60(open(2, 1));
    game.body(Body::Holder, ivec2(1, 0), Pinned);
    let walled = game.body(Body::Holder, IVec2::ZERO, ());
    game.update();
    game.grid_mut().set_blocked(IVec2::ZERO, true).unwrap();
    let request = PathRequest::to(ivec2(1, 0));
    for request in [request.clone(), request.or_nearest()] {
        game.entity(walled).insert(request);
        game.seconds(3.0);
        assert_eq!(game.stuck(), [walled]);
        assert_eq!(*game.get::<PathStatus>(walled), PathStatus::Found);
    }
}

#[test]
fn a_holder_leaves_a_wall_although_the_nearer_exit_opens_and_shuts() {
    for (start, door) in [(1, 2), (3, 5)] {
        let mut game = at_60(open(door as u32 + 1, 1));
        let holder = game.body(Body::Holder, ivec2(start, 0), ());
        game.update();
        game.teleport(holder, vec2(start as f32 + 0.2, 0.0));
        let wall = IRect::new(1, 0, door - 1, 0);
        game.grid_mut().set_blocked_rect(wall, true).unwrap();
        for frame in 0..3 * 60 {
            let is_shut = frame % 2 == 1;
            game.grid_mut()
                .set_blocked(ivec2(door, 0), is_shut)
                .unwrap();
            game.update();
        }
        assert_eq!(game.cell(holder), IVec2::ZERO);
    }
}

#[test]
fn a_holder_that_waits_at_a_link_is_told_once_the_exit_is_clear() {
    let (entrance, exit) = (IVec2::ZERO, ivec2(2, 0));
    let mut grid = drawn(".#...", FOUR_WAY).0;
    grid.add_link(Link::one_way(entrance, exit, 1.0)).unwrap();
    let mut game = at_60(grid);
    game.body(Body::Holder, exit, ());
    let holder = game.body(Body::Holder, entrance, PathRequest::to(exit));
    game.entity(holder)
        .insert(Agent::new(4.0).waiting_at_links());
    game.until(60, |game| game.agent(holder).is_paused());
    game.entity(holder).get_mut::<Agent>().unwrap().resume();
    game.update();
    assert_eq!(game.cell(holder), exit);
}

#[test]
fn a_soft_body_that_a_wall_keeps_from_a_point_arrives_in_its_cell() {
    for step in 0..8 {
        let mut game = at_60(drawn("..../####", FOUR_WAY).0);
        let request = PathRequest::to_point(game.grid().point_to_world(vec2(2.52, 0.6)));
        let body = game.body(Body::Soft, ivec2(0, 1), request);
        game.teleport(body, vec2(step as f32 / 100.0, 1.0));
        game.until(120, |game| !game.has::<PathRequest>(body));
        assert_eq!(game.cell(body), ivec2(3, 1));
    }
}
