//! Each rule of the game, on a small map.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    Game,
    game::{
        News, Phase,
        barricades::{DropWall, STOCK},
        campaign::Play,
        doors::Gate,
        fireflies::{Firefly, ReleaseFireflies},
        guards::{Guard, Mind},
        hero::{Go, HEARTS, Hero, Step},
        level::Lock,
    },
};

const CORRIDOR: &str = "G.S............!....";

impl Game {
    fn hero(&mut self) -> IVec2 {
        self.cells::<With<Hero>>()[0]
    }

    fn guard(&mut self) -> IVec2 {
        self.cells::<With<Guard>>()[0]
    }

    fn mind(&mut self) -> Mind {
        let mut guards = self.app.world_mut().query::<&Guard>();
        guards.single(self.app.world()).unwrap().mind
    }
}

#[test]
fn a_door_bars_the_exit_until_its_key_is_taken() {
    let mut game = Game::on("a..S..A.G");
    game.send(Go::to(ivec2(8, 0)));
    assert!(game.hears(News::NoWayThere, 2.0));
    assert_eq!(game.hero(), ivec2(5, 0));
    game.send(Go::to(ivec2(0, 0)));
    assert!(game.hears(News::KeyTaken(Lock::Round), 2.0));
    game.send(Go::to(ivec2(8, 0)));
    assert!(game.hears(News::Won, 2.0));

    game.send(Play::ThisLevel);
    game.frame();
    assert_eq!((game.phase(), game.hero()), (Phase::Ready, ivec2(3, 0)));
    assert!(!game.grid().is_walkable(ivec2(6, 0)));
}

#[test]
fn a_held_key_slides_along_a_wall_and_stops_at_the_next() {
    let mut game = Game::on("####.\nS..#G\n.....");
    for _ in 0..20 {
        game.send(Step(ivec2(1, 1)));
        game.frame();
    }
    assert_eq!(game.hero(), ivec2(2, 1));
}

#[test]
fn guards_patrol_and_leave_a_hero_alone_that_has_not_moved() {
    let mut game = Game::on(CORRIDOR);
    let mut visited = HashSet::new();
    game.within(20.0, |game| {
        visited.insert(game.guard());
        false
    });
    assert!(visited.len() > 3, "{visited:?}");
    assert_eq!(game.news, [News::LevelStarted]);
}

#[test]
fn a_guard_sees_nothing_through_a_wall() {
    let mut game = Game::on("S............G\n##############\n.........!....");
    game.send(Go::to(ivec2(10, 2)));
    assert!(!game.hears(News::Spotted, 20.0));
}

#[test]
fn a_hero_that_stands_in_sight_loses_every_life() {
    let mut game = Game::on(CORRIDOR);
    game.send(Go::to(ivec2(9, 0)));
    assert!(game.hears(News::Lost, 30.0));
    let catches = game.news.iter().filter(|&&news| news == News::Caught);
    assert_eq!(catches.count(), HEARTS as usize);
    game.send(Go::to(ivec2(0, 0)));
    assert!(!game.hears(News::Won, 5.0));
}

#[test]
fn a_dropped_wall_cuts_a_chaser_off() {
    let mut game = Game::on(CORRIDOR);
    game.send(Go::to(ivec2(7, 0)));
    assert!(game.hears(News::Spotted, 30.0));
    game.send(DropWall::At(ivec2(8, 0)));
    assert!(game.hears(News::GuardCutOff, 0.5));
    assert!(game.guard().x > 8);

    // The wall crumbles before the guard stirs, so the hero can walk past.
    game.send(Go::to(ivec2(19, 0)));
    assert!(game.within(6.0, |game| game.hero().x == 19));
    assert!(!game.news.contains(&News::Caught));
    assert!(game.within(3.0, |game| game.mind() != Mind::Resting));
}

#[test]
fn walls_span_the_passage_run_out_and_crumble() {
    let mut game = Game::on("S..........G\n............");
    game.send(DropWall::At(ivec2(0, 0)));
    assert!(game.hears(News::NoRoomForWall, 0.1));
    for wall in 1..=STOCK as i32 {
        game.send(DropWall::At(ivec2(2 * wall, 0)));
        assert!(game.hears(News::WallDropped, 0.1));
        assert!(!game.grid().is_walkable(ivec2(2 * wall, 1)));
    }
    game.send(DropWall::At(ivec2(9, 0)));
    assert!(game.hears(News::NoWallsLeft, 0.1));
    game.send(Go::to(ivec2(11, 1)));
    assert!(game.hears(News::NoWayThere, 1.0));
    assert!(game.hears(News::Won, 8.0));
}

#[test]
fn a_wall_behind_the_hero_leaves_its_way_open() {
    let mut game = Game::on("S..........G\n............");
    game.send(Go::to(ivec2(6, 1)));
    game.wait(2.0);
    game.send(DropWall::BehindHero);
    assert!(game.hears(News::WallDropped, 0.1));
    assert!(!game.grid().is_walkable(ivec2(5, 0)) && !game.grid().is_walkable(ivec2(5, 1)));
    game.send(Go::to(ivec2(11, 1)));
    assert!(game.hears(News::Won, 1.5));
}

#[test]
fn a_guard_takes_the_long_way_while_a_gate_is_shut() {
    let mut game = Game::on(
        "
        SG#########################
        #########....!..=.........#
        ##############.###.########
        ##############.....########
        ",
    );
    let gate = game.cells::<With<Gate>>()[0];
    assert!(game.within(120.0, |game| game.guard() == gate));
    assert!(game.within(120.0, |game| game.guard() == ivec2(16, 0)));
}

#[test]
fn a_thousand_fireflies_all_fly_and_go_with_the_level() {
    let mut game = Game::new(super::Campaign::new(super::authored(), 0, 1));
    game.send(ReleaseFireflies);
    game.wait(3.0);
    let mut agents = game
        .app
        .world_mut()
        .query_filtered::<&Agent, With<Firefly>>();
    let flying = agents
        .iter(game.app.world())
        .filter(|a| a.velocity() != Vec3::ZERO);
    assert!(flying.count() > 900);
    assert_eq!(game.cells::<With<Firefly>>().len(), 1000);
    game.send(Play::NextLevel);
    game.frame();
    assert_eq!(game.cells::<With<Firefly>>(), []);
}
