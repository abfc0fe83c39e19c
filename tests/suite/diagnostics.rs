//! The plugin's figures in Bevy's `DiagnosticsStore`.

use bevy::{
    diagnostic::{DiagnosticPath, DiagnosticsStore},
    prelude::*,
};
use bevy_gridpath::{GridPathDiagnosticsPlugin as Measured, prelude::*};

use crate::support::{Game, winding};

fn value(game: &Game, path: DiagnosticPath) -> f64 {
    let store = game.world().resource::<DiagnosticsStore>();
    store.get_measurement(&path).unwrap().value
}

#[test]
fn each_frame_reports_its_own_searches_queue_and_time() {
    let mut game = Game::new(winding(63, 63, 1.0)).with_budget(1);
    game.add_plugins(Measured);
    let request = PathRequest::to(ivec2(62, 62)).starting_at(IVec2::ZERO);
    for _ in 0..3 {
        game.spawn(request.clone());
    }
    for _ in 0..2 {
        game.spawn(request.clone().time_sliced());
    }
    for searches in [3.0, 0.0] {
        game.update();
        assert_eq!(value(&game, Measured::SEARCHES), searches);
        assert_eq!(value(&game, Measured::WAITING), 2.0);
        for (path, time) in [
            (Measured::SLICED_TIME, game.stats().sliced_time),
            (Measured::TOTAL_TIME, game.stats().total_time),
        ] {
            assert_eq!(value(&game, path), time.as_secs_f64() * 1e3);
        }
    }
}
