//! `WalksAs`.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{Game, Heard, open, warnings};

/// A wall with a gap of one cell at y = 1, and one of three at the top.
fn keyhole() -> Game {
    let mut grid = open(15, 12);
    grid.set_blocked_rect(IRect::new(7, 0, 7, 8), true).unwrap();
    grid.set_blocked(ivec2(7, 1), false).unwrap();
    grid.add_walker("giant", Walker::default().with_size(3))
        .unwrap();
    grid.add_walker("mouse", Walker::default()).unwrap();
    Game::new(grid)
}

/// The row in which it passes the wall.
fn crossing(game: &mut Game, entity: Entity) -> i32 {
    game.until(200, |game| game.point(entity).x >= 7.0);
    game.cell(entity).y
}

#[test]
fn a_giant_never_takes_the_keyhole() {
    for (crowd, patrols) in (0..3).flat_map(|it| [(it, false), (it, true)]) {
        let (mut game, goal) = (keyhole(), ivec2(11, 0));
        let giant = game.spawn_at(ivec2(1, 1), (Agent::new(4.0), WalksAs::new("giant")));
        let mut entity = game.entity(giant);
        match patrols {
            true => entity.insert(Patrol::new([goal, IVec2::ZERO])),
            false => entity.insert(PathRequest::to(goal)),
        };
        match crowd {
            0 => entity.insert(SoftBody),
            1 => entity.insert(CellHolder),
            _ => &mut entity,
        };
        assert_eq!(crossing(&mut game, giant), 10);
    }
}

#[test]
fn a_request_overrides_it_and_a_change_plans_again() {
    let (mut game, request) = (keyhole(), PathRequest::to(ivec2(11, 1)));
    let disguised = game.spawn_at(
        ivec2(1, 1),
        (
            Agent::new(4.0),
            WalksAs::new("giant"),
            request.clone().with_walker("mouse"),
        ),
    );
    assert_eq!(crossing(&mut game, disguised), 1);

    let growing = game.spawn_at(ivec2(1, 1), (Agent::new(4.0), request.clone()));
    let planned = game.spawn_at(ivec2(1, 1), (WalksAs::new("giant"), request));
    game.frames(2);
    assert!(game.get::<Path>(planned).cost() > 20.0);
    game.entity(growing).insert(WalksAs::new("giant"));
    game.entity(planned).remove::<WalksAs>();
    assert_eq!(crossing(&mut game, growing), 10);
    assert_eq!(game.get::<Path>(planned).cost(), 10.0);
}

#[test]
fn an_unknown_name_is_told_with_those_that_exist() {
    let mut game = keyhole();
    let unit = game.spawn_at(
        IVec2::ONE,
        (
            Agent::new(4.0),
            WalksAs::new("gaint"),
            PathRequest::to(ivec2(3, 3)),
        ),
    );
    game.frames(2);
    assert!(
        matches!(&warnings()[..], [only] if only.contains(r#""gaint", but its grid has only ["giant", "mouse"]"#))
    );
    game.entity(unit).insert(WalksAs::new("giant"));
    game.finish(unit);
    assert_eq!(
        game.heard(unit),
        [
            Heard::Failed(PathError::UnknownWalker),
            Heard::Found,
            Heard::Arrived
        ]
    );
}
