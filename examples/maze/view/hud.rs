//! The bars round the maze: what the hero has, what things are, and the controls.

use bevy::{ecs::spawn::SpawnIter, prelude::*};
use bevy_gridpath::prelude::*;

use super::{Draw, EXIT, GATE, GUARD, HERO, art::Art, camera::Stage, colour_of, messages, stats};
use crate::{
    common::{palette, ui},
    controls::CONTROLS,
    game::{
        autoplay::Pilot,
        barricades::{Mason, STOCK},
        campaign::Campaign,
        doors::Door,
        hero::{HEARTS, Hero},
        level::{Level, Lock},
    },
};

/// How much shows of what the hero lacks.
const LACKING_ALPHA: f32 = 0.13;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn)
        .add_systems(Update, (show_title, show_belongings).in_set(Draw));
}

#[derive(Component)]
struct Title;

/// An icon that is lit while the hero has the thing.
#[derive(Component, Clone, Copy)]
enum Belonging {
    Heart(u32),
    Wall(usize),
    Key(Lock),
}

fn spawn(art: Res<Art>, mut commands: Commands) {
    let hearts = (0..HEARTS).map(|n| (Belonging::Heart(n), icon(&art.heart, HERO)));
    let walls = (0..STOCK).map(|n| (Belonging::Wall(n), icon(&art.bricks, HERO)));
    let keys = Lock::ALL.map(|lock| (Belonging::Key(lock), icon(art.key(lock), colour_of(lock))));
    let header = children![
        (Title, ui::heading("")),
        shelf("lives", hearts.collect()),
        shelf("walls", walls.collect()),
        shelf("keys", keys.into()),
        stats::panel(),
    ];
    let stage = Node {
        flex_grow: 1.0,
        margin: UiRect::axes(px(12), px(4)),
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        ..default()
    };
    commands.spawn((
        ui::page(),
        children![
            (ui::bar(), header),
            (strip(), children![messages::line()]),
            (Stage, stage, children![messages::banner()]),
            (strip(), legend(&art)),
            ui::help_bar(CONTROLS),
        ],
    ));
}

fn icon(image: &Handle<Image>, colour: Color) -> (ImageNode, Node) {
    let node = Node {
        width: px(18),
        height: px(18),
        ..default()
    };
    (ImageNode::new(image.clone()).with_color(colour), node)
}

fn shelf(name: &str, icons: Vec<impl Bundle>) -> impl Bundle {
    let name = Spawn(ui::text(format!("{name} "), palette::FAINT_TEXT));
    let icons = SpawnIter(icons.into_iter());
    let node = Node {
        flex_wrap: FlexWrap::NoWrap,
        ..ui::row(3.0)
    };
    (node, Children::spawn((name, icons)))
}

/// A centred row, above or below the maze.
fn strip() -> impl Bundle {
    let node = Node {
        justify_content: JustifyContent::Center,
        padding: UiRect::all(px(5)),
        ..ui::row(22.0)
    };
    (node, BackgroundColor(palette::BACKGROUND))
}

fn legend(art: &Art) -> impl Bundle + use<> {
    let entries = [
        (&art.hero, HERO, "you"),
        (&art.guard, GUARD, "guard"),
        (&art.snore, GUARD, "dozing guard"),
        (art.key(Lock::Round), colour_of(Lock::Round), "key"),
        (art.door(Lock::Round), colour_of(Lock::Round), "its door"),
        (&art.gate, GATE, "timed gate"),
        (&art.mud, palette::MUD, "slow mud"),
        (&art.exit, EXIT, "exit"),
    ];
    let entries = entries.map(|(image, colour, name)| {
        let name = ui::text(name, palette::FAINT_TEXT);
        (ui::row(6.0), children![icon(image, colour), name])
    });
    Children::spawn(SpawnIter(entries.into_iter()))
}

fn show_title(
    time: Res<Time<Virtual>>,
    campaign: Res<Campaign>,
    pilot: Res<Pilot>,
    mut title: Single<&mut Text, With<Title>>,
) {
    let pilot = match *pilot {
        Pilot::Player => "",
        Pilot::Autoplay => ", autoplay",
    };
    let pace = match time.relative_speed() {
        _ if time.is_paused() => ", paused",
        1.0 => "",
        _ => ", fast",
    };
    title.set_if_neq(Text(format!("Level {}{pilot}{pace}", campaign.number)));
}

fn show_belongings(
    level: Res<Level>,
    hero: Single<&Hero>,
    mason: Mason,
    open_doors: Query<&Door, Without<Obstacle>>,
    mut icons: Query<(&Belonging, &mut ImageNode)>,
) {
    for (&belonging, mut image) in &mut icons {
        let lit = |has_it| if has_it { 1.0 } else { LACKING_ALPHA };
        image.color.set_alpha(match belonging {
            Belonging::Heart(n) => lit(n < hero.hearts),
            Belonging::Wall(n) => lit(n < mason.walls_left()),
            Belonging::Key(lock) if level.keys.iter().all(|key| key.0 != lock) => 0.0,
            Belonging::Key(lock) => lit(open_doors.iter().any(|door| door.0 == lock)),
        });
    }
}
