//! Ten thousand fireflies, under the game's own budget and a clock that counts work.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_gridpath::{prelude::*, request::SearchClock};

use super::{
    Game,
    example::game::{
        doors::Gate,
        fireflies::{Firefly, ReleaseFireflies},
        level::{EXIT, FLOOR, GATE, MUD, START, WALL},
    },
};

const SIDE: i32 = 192;
const HALL: i32 = 32;
const FRAMES_A_SECOND: u32 = 60;
/// What a release build takes for the steps between two looks at the clock.
const MICROS_PER_LOOK: u64 = 5;

/// Muddy halls, with a gate in the middle of each wall.
fn halls() -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let symbol = |index: i32| match (index % (SIDE + 1), index / (SIDE + 1)) {
        (SIDE, _) => '\n',
        (1, 1) => START,
        (x, y) if x.min(y) == SIDE - 1 => EXIT,
        (x, y) if x % HALL != 0 && y % HALL != 0 => [FLOOR, FLOOR, MUD][rng.usize(..3)],
        (x, y) if x % HALL + y % HALL == HALL / 2 => GATE,
        _ => WALL,
    };
    (0..SIDE * (SIDE + 1)).map(symbol).collect()
}

#[test]
fn ten_thousand_fireflies_keep_moving_while_gates_shut_and_open() {
    let (mut game, looks) = (Game::on(&halls()), AtomicU64::new(0));
    let now = move || Duration::from_micros(looks.fetch_add(MICROS_PER_LOOK, Ordering::Relaxed));
    let frame = Duration::from_secs(1) / FRAMES_A_SECOND;
    game.app
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
        .insert_resource(SearchBudget::default())
        .insert_resource(SearchClock::new(now));
    (0..10).for_each(|_| game.send(ReleaseFireflies));
    let mut shut = Vec::new();
    for second in 1..=10 {
        (0..FRAMES_A_SECOND).for_each(|_| game.frame());
        shut.push(game.cells::<(With<Gate>, With<Obstacle>)>().len());
        let world = game.app.world_mut();
        let mut agents = world.query_filtered::<&Agent, With<Firefly>>();
        let flying = agents.iter(world).filter(|it| it.velocity() != Vec3::ZERO);
        let flying = flying.count();
        assert!(second < 4 || flying > 9700, "{flying} after {second} s");
    }
    assert_eq!(shut.iter().max(), Some(&game.cells::<With<Gate>>().len()));
    assert_eq!(shut.last(), Some(&0));
}
