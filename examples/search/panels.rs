//! The buttons, the legend and the pins.

use bevy::{ecs::spawn::SpawnIter, prelude::*};
use bevy_gridpath::prelude::*;

use crate::{
    action::{Action, Nudge},
    board,
    common::{palette, ui},
    course::{Brush, Course, MUD_COST, Pin, Sample},
    lines,
    pointer::{Mouse, pin_radius},
    race::{Field, Playback, Race, Side},
    readouts::Readout,
    view::{Stage, View},
};

pub const ALGORITHMS: [(&str, Algorithm); 6] = [
    ("Depth-first", Algorithm::DepthFirst),
    ("Breadth-first", Algorithm::BreadthFirst),
    ("Dijkstra", Algorithm::Dijkstra),
    ("Greedy", Algorithm::Greedy),
    ("A*", Algorithm::AStar),
    ("Jump", Algorithm::JumpPoint),
];
const HEURISTICS: [(&str, Heuristic); 4] = [
    ("Octile", Heuristic::Octile),
    ("Manhattan", Heuristic::Manhattan),
    ("Euclidean", Heuristic::Euclidean),
    ("Chebyshev", Heuristic::Chebyshev),
];
const MOVEMENTS: [(&str, GridMovement); 4] = [
    ("4-way", GridMovement::FourWay),
    ("8-way", GridMovement::EightWay(CornerCutting::Never)),
    (
        "Cut corners",
        GridMovement::EightWay(CornerCutting::PastOneWall),
    ),
    (
        "Slip between",
        GridMovement::EightWay(CornerCutting::Always),
    ),
];
const BRUSHES: [(&str, Brush); 4] = [
    ("Wall", Brush::Wall),
    ("Cost 2", Brush::Cost(2.0)),
    ("Cost 5", Brush::Cost(MUD_COST)),
    ("Erase", Brush::Erase),
];
const SAMPLES: [(&str, Sample); 4] = [
    ("Marsh", Sample::Marsh),
    ("Rooms", Sample::Rooms),
    ("Blank", Sample::Blank),
    ("Large", Sample::Large),
];
const FIELDS: [(&str, Field); 2] = [("One", Field::Solo), ("Race two", Field::Duel)];
const CONTROLS: &[(&str, &str)] = &[
    ("Drag", "draw, or move S and G"),
    ("Right drag", "erase"),
    ("Wheel", "zoom"),
    ("Middle drag", "pan"),
    ("Space", "play"),
    ("->", "step"),
    ("Up/Down", "speed"),
    ("Enter", "instant"),
    ("R", "restart"),
];

/// Everything that belongs to one lane.
#[derive(Component)]
pub struct Card(Side);

pub fn spawn(mut commands: Commands) {
    let transport = children![
        (
            Action::PlayOrPause,
            ui::chip(),
            children![Readout::Play.text()]
        ),
        button("Step", Action::Step),
        button("Instant", Action::Instant),
        button("Restart", Action::Restart),
    ];
    let header = children![
        ui::heading("Watch a search"),
        (ui::row(4.0), transport),
        dial("Speed", Readout::Speed, Action::Speed),
        choice("Searches", FIELDS, Action::Field),
        Readout::Caption.text(),
    ];
    let tools = children![
        choice("Map", SAMPLES, Action::Sample),
        choice("Draw", BRUSHES, Action::Brush),
        choice("Moves", MOVEMENTS, Action::Movement),
    ];
    let lanes = Node {
        flex_grow: 1.0,
        column_gap: px(24),
        padding: UiRect::axes(px(16), px(10)),
        ..default()
    };
    let parts = children![
        (ui::bar(), header),
        (ui::bar(), tools),
        (lanes, children![card(Side::Left), card(Side::Right)]),
        legend(),
        ui::help_bar(CONTROLS),
    ];
    commands.spawn((ui::page(), parts));
}

fn card(side: Side) -> impl Bundle {
    let column = Node {
        flex_direction: FlexDirection::Column,
        flex_grow: 1.0,
        flex_basis: px(0),
        min_width: px(0),
        row_gap: px(6),
        ..default()
    };
    let stage = Node {
        flex_grow: 1.0,
        overflow: Overflow::clip(),
        ..default()
    };
    let estimate = children![
        choice("Heuristic", HEURISTICS, move |h| Action::Heuristic(side, h)),
        dial(
            "Weight",
            Readout::Weight(side),
            move |nudge| Action::Weight(side, nudge)
        ),
    ];
    let score = children![Readout::Score(side).text(), Readout::Verdict(side).text()];
    let parts = children![
        choice("Algorithm", ALGORITHMS, move |a| Action::Algorithm(side, a)),
        (ui::row(16.0), estimate),
        (
            Stage(side),
            stage,
            children![pin(Pin::Start), pin(Pin::Goal)]
        ),
        (line(), score),
        (line(), children![Readout::Detail(side).text()]),
    ];
    (Card(side), column, parts)
}

/// It never wraps, so the two stages keep the same size whatever it says.
fn line() -> Node {
    Node {
        column_gap: px(16),
        overflow: Overflow::clip_x(),
        ..default()
    }
}

fn button(label: &'static str, action: Action) -> impl Bundle {
    (
        action,
        ui::chip(),
        children![ui::text(label, palette::TEXT)],
    )
}

fn choice<T: Send + Sync + 'static, const N: usize>(
    title: &'static str,
    options: [(&'static str, T); N],
    action: impl Fn(T) -> Action,
) -> impl Bundle {
    let buttons = options.map(|(label, option)| button(label, action(option)));
    let parts = (Spawn(caption(title)), SpawnIter(buttons.into_iter()));
    (ui::row(4.0), Children::spawn(parts))
}

fn dial(title: &'static str, value: Readout, action: impl Fn(Nudge) -> Action) -> impl Bundle {
    let parts = children![
        caption(title),
        button("-", action(Nudge::Down)),
        button("+", action(Nudge::Up)),
        value.text(),
    ];
    (ui::row(4.0), parts)
}

fn caption(title: &'static str) -> impl Bundle {
    let node = Node {
        margin: UiRect::right(px(4)),
        ..default()
    };
    (ui::text(title, palette::FAINT_TEXT), node)
}

fn legend() -> impl Bundle {
    use ui::Swatch::{Fill, Line};
    ui::legend(&[
        ("wall", Fill(palette::WALL)),
        ("costly", Fill(palette::MUD)),
        ("open", Fill(board::OPEN.on_floor())),
        ("closed", Fill(board::CLOSED.on_floor())),
        ("cell path", Fill(board::PATH.on_floor())),
        ("smoothed path", Line(lines::SMOOTHED)),
        ("way to the current cell", Line(lines::CURRENT)),
        ("way to the hovered cell", Line(lines::HOVERED)),
        ("towards a cell's parent", Line(lines::PARENT)),
    ])
}

fn pin(pin: Pin) -> impl Bundle {
    let (letter, colour) = match pin {
        Pin::Start => ("S", palette::TEXT),
        Pin::Goal => ("G", palette::YELLOW),
    };
    let node = Node {
        position_type: PositionType::Absolute,
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        border_radius: BorderRadius::MAX,
        ..default()
    };
    let letter = ui::text(letter, palette::BACKGROUND);
    (pin, node, BackgroundColor(colour), children![letter])
}

pub fn place_pins(course: Res<Course>, view: Res<View>, mut pins: Query<(&Pin, &mut Node)>) {
    let radius = pin_radius(&view);
    for (&pin, mut node) in &mut pins {
        let corner = view.to_stage(course.grid.cell_to_world(course.cell_of(pin))) - radius;
        let placed = Node {
            left: px(corner.x),
            top: px(corner.y),
            width: px(2.0 * radius),
            height: px(2.0 * radius),
            ..node.clone()
        };
        node.set_if_neq(placed);
    }
}

pub fn show_cards(race: Res<Race>, mut cards: Query<(&Card, &mut Node)>) {
    for (Card(side), node) in &mut cards {
        let shown = race.sides().contains(side);
        let display = if shown { Display::Flex } else { Display::None };
        node.map_unchanged(|node| &mut node.display)
            .set_if_neq(display);
    }
}

/// Marks the chosen buttons and the hovered one, and fades those that would change nothing.
pub fn colour_buttons(
    race: Res<Race>,
    course: Res<Course>,
    mouse: Res<Mouse>,
    buttons: Query<(
        Entity,
        &Action,
        &ComputedNode,
        &UiGlobalTransform,
        &Children,
    )>,
    mut fills: Query<&mut BackgroundColor>,
    mut inks: Query<&mut TextColor>,
) -> Result {
    for (button, action, node, place, label) in &buttons {
        let chosen = match *action {
            Action::Instant => race.playback == Playback::Instant,
            Action::Field(field) => race.field == field,
            Action::Brush(brush) => mouse.brush == brush,
            Action::Movement(movement) => course.grid.movement() == movement,
            Action::Sample(sample) => course.sample == Some(sample),
            Action::Algorithm(side, algorithm) => race.lane(side).algorithm == algorithm,
            Action::Heuristic(side, heuristic) => race.lane(side).heuristic == heuristic,
            _ => false,
        };
        let idle = match *action {
            Action::Heuristic(side, _) => !race.lane(side).uses_heuristic(),
            Action::Weight(side, _) => !race.lane(side).uses_weight(),
            _ => false,
        };
        let rect = ui::rect_of(node, place);
        let hovered = mouse.cursor.is_some_and(|cursor| rect.contains(cursor));
        let (fill, ink) = match () {
            () if idle => (palette::PANEL, palette::FAINT_TEXT.darker(0.2)),
            () if chosen => (palette::SKY, palette::BACKGROUND),
            () if hovered => (palette::BUTTON.lighter(0.04), palette::TEXT),
            () => (palette::BUTTON, palette::TEXT),
        };
        fills.get_mut(button)?.set_if_neq(BackgroundColor(fill));
        inks.get_mut(label[0])?.set_if_neq(TextColor(ink));
    }
    Ok(())
}
