//! Guards patrol, chase the hero while they see it, and search where they saw it last. One that
//! is cut off, or has caught the hero, rests a while: that is the way past a guard in a corridor.
//!
//! Nothing here looks at doors or dropped walls: a request is a standing order, and the crate finds
//! a new path whenever one is cut.

use std::f32::consts::FRAC_PI_4;

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use super::{
    Dice, GameSystems, News, Phase,
    campaign::SetUp,
    cell_of, distance,
    hero::Hero,
    level::{Level, cells_within},
    piece_at,
};

/// How far a guard sees, in cells.
pub const SIGHT: f32 = 5.5;
/// How far to each side it sees, in radians.
pub const HALF_VIEW: f32 = FRAC_PI_4;
/// Within this distance it notices the hero behind its back too.
const HEARING: f32 = 1.5;
const GRASP: f32 = 0.6;
const PATROL_SPEED: f32 = 2.4;
const CHASE_SPEED: f32 = 4.4;
/// In radians a second.
const TURN_SPEED: f32 = 7.0;
/// The longest walk from a guard's home to another post of its round.
const BEAT: f32 = 30.0;
/// No post is this near to the hero's start.
const SAFE_DISTANCE: f32 = 7.0;
const SEARCH_SECONDS: f32 = 2.5;
const REST_SECONDS: f32 = 7.0;
/// A guard gives up a hunt if the way to the hero costs more than this.
const STAMINA: f32 = 18.0;

pub fn plugin(app: &mut App) {
    app.add_observer(spawn)
        .add_systems(Update, think.in_set(GameSystems::Decide))
        .add_systems(Update, turn.in_set(GameSystems::Resolve));
}

#[derive(Component)]
pub struct Guard {
    pub mind: Mind,
    pub gaze: Rot2,
    /// For how many seconds it has been of this mind.
    since: f32,
    posts: Vec<IVec2>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mind {
    Patrolling,
    Chasing,
    Searching,
    /// It is harmless for now.
    Resting,
}

/// What a guard knows of the hero.
#[derive(Clone, Copy, PartialEq)]
enum Contact {
    None,
    Seen,
    Touched,
}

impl Guard {
    fn contact(&self, grid: &NavGrid, at: &Transform, hero: &Transform) -> Contact {
        let distance = distance(at, hero);
        let bearing = (hero.translation - at.translation).xy();
        let in_view = (self.gaze * Vec2::X).angle_to(bearing).abs() < HALF_VIEW;
        let noticed = distance < HEARING || (distance < SIGHT && in_view);
        if !noticed || grid.line_of_sight(cell_of(grid, at), cell_of(grid, hero)) != Sight::Clear {
            Contact::None
        } else if distance < GRASP {
            Contact::Touched
        } else {
            Contact::Seen
        }
    }

    fn next_mind(&self, contact: Contact, status: Option<&PathStatus>) -> Mind {
        let is_cut_off = matches!(status, Some(PathStatus::Failed(_)));
        match (self.mind, contact) {
            (Mind::Resting, _) if self.since < REST_SECONDS => Mind::Resting,
            (_, Contact::Touched) if self.mind != Mind::Resting => Mind::Resting,
            (Mind::Chasing | Mind::Searching, _) if is_cut_off => Mind::Resting,
            (_, Contact::Seen | Contact::Touched) => Mind::Chasing,
            (Mind::Chasing, _) => Mind::Searching,
            (Mind::Searching, _) if self.since < SEARCH_SECONDS => Mind::Searching,
            _ => Mind::Patrolling,
        }
    }
}

fn spawn(_: On<SetUp>, level: Res<Level>, mut dice: ResMut<Dice>, mut commands: Commands) {
    let this_side = SearchOptions::default().avoiding(level.doors.iter().map(|door| door.1));
    for &home in &level.guards {
        let mut cells = cells_within(&level.grid, home, BEAT, &this_side);
        cells.retain(|&cell| (cell - level.start).as_vec2().length() > SAFE_DISTANCE);
        cells.retain(|cell| !level.gates.contains(cell));
        let far_half = cells.split_off(cells.len() / 2);
        let mut posts = dice.choose_multiple(far_half, 2);
        posts.push(home);
        commands.spawn((
            piece_at(&level.grid, home),
            Agent::new(PATROL_SPEED).slowed_by_cost(),
            Patrol::new(posts.clone()),
            Guard {
                mind: Mind::Patrolling,
                gaze: Rot2::IDENTITY,
                since: 0.0,
                posts,
            },
        ));
    }
}

fn think(
    time: Res<Time>,
    grid: Res<NavGrid>,
    phase: Res<Phase>,
    hero: Single<(Entity, &mut Hero, &Transform)>,
    mut guards: Query<(
        Entity,
        &mut Guard,
        &mut Agent,
        &Transform,
        Option<&PathStatus>,
    )>,
    mut news: MessageWriter<News>,
    mut commands: Commands,
) {
    let (quarry, mut hero, hero_at) = hero.into_inner();
    for (entity, mut guard, mut agent, at, status) in &mut guards {
        guard.since += time.delta_secs();
        let contact = match *phase {
            Phase::Playing => guard.contact(&grid, at, hero_at),
            Phase::Ready | Phase::Won | Phase::Lost => Contact::None,
        };
        let mind = guard.next_mind(contact, status);
        if mind == guard.mind {
            continue;
        }
        if (guard.mind, mind) == (Mind::Patrolling, Mind::Chasing) {
            news.write(News::Spotted);
        }
        (guard.mind, guard.since) = (mind, 0.0);

        let hunt = SearchOptions::default().with_max_cost(STAMINA);
        let mut orders = commands.entity(entity);
        orders.remove::<(Patrol, PathRequest)>();
        match mind {
            Mind::Patrolling => {
                agent.speed = PATROL_SPEED;
                orders.insert(Patrol::new(guard.posts.clone()));
            }
            Mind::Chasing => {
                agent.speed = CHASE_SPEED;
                orders.insert(PathRequest::chase(quarry).with_options(hunt));
            }
            Mind::Searching => {
                orders.insert(PathRequest::to(cell_of(&grid, hero_at)).with_options(hunt));
            }
            Mind::Resting if contact != Contact::Touched => {
                news.write(News::GuardCutOff);
            }
            Mind::Resting => {
                hero.hearts = hero.hearts.saturating_sub(1);
                news.write(News::Caught);
            }
        }
    }
}

/// A guard looks where it walks, and looks about when it has lost the trail.
fn turn(time: Res<Time>, mut guards: Query<(&mut Guard, &Agent)>) {
    let most = TURN_SPEED * time.delta_secs();
    for (mut guard, agent) in &mut guards {
        let angle = match Dir2::new(agent.velocity().xy()) {
            Ok(way) => (guard.gaze * Vec2::X).angle_to(*way).clamp(-most, most),
            Err(_) if guard.mind == Mind::Searching => most / 2.0,
            Err(_) => 0.0,
        };
        guard.gaze = (Rot2::radians(angle) * guard.gaze).normalize();
    }
}
