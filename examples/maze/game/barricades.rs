//! Walls that the player drops. They crumble, so none can seal the maze for good.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_gridpath::prelude::*;

use super::{GameSystems, News, Phase, Piece, cell_of, doors::Bodies, hero::Hero};

/// How many can stand at once.
pub const STOCK: usize = 3;
const LIFE_SECONDS: f32 = 3.0;
/// The widest passage that one can span, in cells.
const LONGEST: i32 = 3;
/// No cell of it lands this near to the middle of a body.
const CLEARANCE: f32 = 0.85;

pub fn plugin(app: &mut App) {
    app.add_observer(drop_wall)
        .add_systems(Update, crumble.in_set(GameSystems::Decide));
}

#[derive(Event, Clone, Copy)]
pub enum DropWall {
    At(IVec2),
    BehindHero,
}

#[derive(Component)]
pub struct Barricade {
    pub life: Timer,
}

/// Finds where a barricade would stand.
#[derive(SystemParam)]
pub struct Mason<'w, 's> {
    grid: Res<'w, NavGrid>,
    bodies: Bodies<'w, 's>,
    standing: Query<'w, 's, (), With<Barricade>>,
}

impl Mason<'_, '_> {
    pub fn walls_left(&self) -> usize {
        STOCK.saturating_sub(self.standing.count())
    }

    /// The cells of a barricade through `cell`, unless a wall or a body is in the way. It lies
    /// across the passage, or in the open across `approach`.
    pub fn site(&self, cell: IVec2, approach: Vec2) -> Option<Vec<IVec2>> {
        let open_run = |way: IVec2| {
            let ahead = (1..=LONGEST).map(|steps| cell + way * steps);
            ahead.take_while(|&c| self.grid.is_walkable(c)).count() as i32
        };
        let mut axes = IVec2::AXES;
        if approach.x.abs() > approach.y.abs() {
            axes.reverse();
        }
        let runs = axes.map(|axis| (axis, open_run(-axis), open_run(axis)));
        let narrow = runs.iter().find(|(_, back, on)| back + on < LONGEST);
        let (axis, back, on) = *narrow.unwrap_or(&(axes[0], runs[0].1.min(1), runs[0].2.min(1)));
        let cells: Vec<_> = (-back..=on).map(|steps| cell + axis * steps).collect();
        cells.iter().all(|&c| self.is_free(c)).then_some(cells)
    }

    fn is_free(&self, cell: IVec2) -> bool {
        let middle = self.grid.cell_to_world(cell);
        let gap = |body: &Transform| (body.translation - middle).xy().abs().max_element();
        self.grid.is_walkable(cell) && self.bodies.iter().all(|body| gap(body) > CLEARANCE)
    }
}

fn drop_wall(
    order: On<DropWall>,
    phase: Res<Phase>,
    mason: Mason,
    hero: Single<(&Hero, &Transform)>,
    mut commands: Commands,
) {
    if phase.is_over() {
        return;
    }
    let (heading, here) = (*hero.0.heading, cell_of(&mason.grid, hero.1));
    let site = match *order {
        DropWall::At(cell) => mason.site(cell, (cell - here).as_vec2()),
        DropWall::BehindHero => [1.0, 2.0]
            .into_iter()
            .find_map(|steps| mason.site(here - (heading * steps).round().as_ivec2(), heading)),
    };
    let news = match site {
        _ if mason.walls_left() == 0 => News::NoWallsLeft,
        None => News::NoRoomForWall,
        Some(cells) => {
            let area = IRect::from_corners(cells[0], cells[cells.len() - 1]);
            let size = area.size().as_uvec2() + 1;
            let middle = mason.grid.point_to_world(area.as_rect().center());
            let life = Timer::from_seconds(LIFE_SECONDS, TimerMode::Once);
            commands.spawn((
                Piece,
                Barricade { life },
                Obstacle::new(size),
                Transform::from_translation(middle),
            ));
            News::WallDropped
        }
    };
    commands.write_message(news);
}

fn crumble(time: Res<Time>, mut walls: Query<(Entity, &mut Barricade)>, mut commands: Commands) {
    for (entity, mut wall) in &mut walls {
        if wall.life.tick(time.delta()).is_finished() {
            commands.entity(entity).try_despawn();
        }
    }
}
