//! Harmless wanderers, a thousand at a time. Their searches share the frame's `SearchBudget`,
//! which grows with their number.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{Dice, GameSystems, News, piece_at};

const SWARM: usize = 1000;
/// The longest walk to a firefly's next stop. Picking that stop searches all the cells in range.
const RANGE: f32 = 14.0;
/// A frame's time for sliced searches: a part for the game itself, and a part for each firefly.
const OWN_BUDGET: Duration = Duration::from_millis(1);
const BUDGET_PER_FIREFLY: Duration = Duration::from_nanos(300);

pub fn plugin(app: &mut App) {
    app.add_observer(release)
        .add_systems(Update, (wander, fit_budget).in_set(GameSystems::Decide));
}

#[derive(Component)]
pub struct Firefly;

#[derive(Event)]
pub struct ReleaseFireflies;

fn release(
    _: On<ReleaseFireflies>,
    grid: Res<NavGrid>,
    mut dice: ResMut<Dice>,
    mut commands: Commands,
) {
    let size = grid.size().as_ivec2();
    let cells = (0..size.y).flat_map(|y| (0..size.x).map(move |x| ivec2(x, y)));
    let floor: Vec<_> = cells.filter(|&cell| grid.is_walkable(cell)).collect();
    for _ in 0..SWARM {
        let agent = Agent::new(1.5 + 2.5 * dice.f32());
        if let Some(&cell) = dice.choice(&floor) {
            commands.spawn((Firefly, agent, piece_at(&grid, cell)));
        }
    }
    commands.write_message(News::FirefliesReleased);
}

/// A request goes when its agent arrives, or with `once` when it fails. So whoever has none is idle.
fn wander(
    idle: Query<Entity, (With<Firefly>, Without<PathRequest>)>,
    mut dice: ResMut<Dice>,
    mut commands: Commands,
) {
    for firefly in &idle {
        let goal = Goal::Wander {
            range: RANGE,
            seed: dice.u64(..),
        };
        let request = PathRequest::to_goal(goal).with_priority(Priority::Low);
        commands
            .entity(firefly)
            .try_insert(request.time_sliced().once());
    }
}

fn fit_budget(fireflies: Query<(), With<Firefly>>, mut budget: ResMut<SearchBudget>) {
    if let SearchBudget::Time(time) = &mut *budget {
        *time = OWN_BUDGET + BUDGET_PER_FIREFLY * fireflies.count() as u32;
    }
}
