//! The panel that shows what pathfinding costs, from the crate's [`PathStats`].

use std::time::Duration;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::Draw;
use crate::common::{palette, ui};

/// The figures are means over this long, so that they can be read.
const PERIOD: Duration = Duration::from_millis(500);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, measure.in_set(Draw));
}

#[derive(Component)]
struct Figures;

/// Fills as sliced searches use up the frame's budget.
#[derive(Component)]
struct Gauge;

pub fn panel() -> impl Bundle {
    let bar = |width| Node {
        width,
        height: px(8),
        border_radius: BorderRadius::MAX,
        ..default()
    };
    let fill = (Gauge, bar(px(0)), BackgroundColor(palette::GREEN));
    let gauge = (
        bar(px(60)),
        BackgroundColor(palette::BUTTON),
        children![fill],
    );
    let node = Node {
        margin: UiRect::left(Val::Auto),
        ..ui::row(10.0)
    };
    let figures = (
        Figures,
        ui::text(describe(0, 0.0, 0.0, 1.0), palette::FAINT_TEXT),
    );
    (node, children![figures, gauge])
}

/// What has been seen since the figures were last shown.
#[derive(Default)]
struct Tally {
    time: Duration,
    frames: u32,
    sliced_time: Duration,
    searches_before: u64,
}

fn measure(
    time: Res<Time<Real>>,
    (stats, budget): (Res<PathStats>, Res<SearchBudget>),
    agents: Query<(), With<Agent>>,
    mut figures: Single<&mut Text, With<Figures>>,
    mut gauge: Single<&mut Node, With<Gauge>>,
    mut tally: Local<Tally>,
) {
    tally.time += time.delta();
    tally.frames += 1;
    tally.sliced_time += stats.sliced_time;
    let SearchBudget::Time(budget) = *budget else {
        return;
    };
    if tally.time < PERIOD {
        return;
    }
    let rate = (stats.searches - tally.searches_before) as f32 / tally.time.as_secs_f32();
    let [used, budget] = [tally.sliced_time / tally.frames, budget].map(|t| t.as_secs_f32() * 1e3);
    figures.0 = describe(agents.count(), rate, used, budget);
    gauge.width = percent((100.0 * used / budget).min(100.0));
    debug!("{}", figures.0);
    *tally = Tally {
        searches_before: stats.searches,
        ..default()
    };
}

fn describe(agents: usize, rate: f32, used_ms: f32, budget_ms: f32) -> String {
    format!("agents {agents:<5} searches/s {rate:<5.0} budget {used_ms:.2} of {budget_ms:.1} ms")
}
