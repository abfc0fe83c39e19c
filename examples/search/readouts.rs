//! The texts that change.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    common::{palette, ui},
    course::Course,
    panels::ALGORITHMS,
    pointer::Mouse,
    race::{Lane, Playback, Race, SPEEDS, Side, WEIGHTS},
    view::View,
};

#[derive(Component, Clone, Copy, Debug)]
pub enum Readout {
    Play,
    Speed,
    Caption,
    Weight(Side),
    Score(Side),
    Verdict(Side),
    /// The hovered cell's numbers, or else how the algorithm works.
    Detail(Side),
}

impl Readout {
    pub fn text(self) -> impl Bundle {
        let layout = TextLayout::linebreak(LineBreak::NoWrap);
        (self, ui::text("", palette::TEXT), layout)
    }
}

pub fn refresh(
    race: Res<Race>,
    course: Res<Course>,
    view: Res<View>,
    mouse: Res<Mouse>,
    mut readouts: Query<(&Readout, &mut Text, &mut TextColor)>,
) {
    let hovered = mouse.hovered_cell(&view, &course);
    let running = race.playback != Playback::Paused && !race.is_over();
    for (&readout, mut text, mut ink) in &mut readouts {
        let plain = |words| (words, palette::TEXT);
        let faint = |words| (words, palette::FAINT_TEXT);
        let (words, colour) = match readout {
            Readout::Play => plain(format!("{:5}", if running { "Pause" } else { "Play" })),
            Readout::Speed => plain(format!("{:14}", format!("{} cells/s", SPEEDS[race.speed]))),
            Readout::Caption => faint(course.caption.clone()),
            Readout::Weight(side) => plain(format!("{:.1}", WEIGHTS[race.lane(side).weight])),
            Readout::Score(side) => plain(score(race.lane(side))),
            Readout::Verdict(side) => verdict(race.lane(side)),
            Readout::Detail(side) => match hovered {
                Some(cell) => (numbers(race.lane(side), &course.grid, cell), palette::PINK),
                None => faint(explanation(race.lane(side).algorithm).into()),
            },
        };
        ink.set_if_neq(TextColor(colour));
        if text.0 != words {
            debug!("{readout:?}: {words}");
            text.0 = words;
        }
    }
}

fn score(lane: &Lane) -> String {
    let mut names = ALGORITHMS.iter();
    let name = names.find_map(|&(name, known)| (known == lane.algorithm).then_some(name));
    let cost = lane.finish().map(|finish| finish.path.cost());
    let cost = cost.map_or(String::new(), |cost| format!(", cost {cost:.2}"));
    format!(
        "{}: {} expanded{cost}",
        name.unwrap_or_default(),
        lane.expanded()
    )
}

fn verdict(lane: &Lane) -> (String, Color) {
    match lane
        .outcome
        .as_ref()
        .map(|outcome| outcome.as_ref().map(|finish| finish.excess))
    {
        None => (String::new(), palette::TEXT),
        Some(Ok(None)) => ("the cheapest".into(), palette::SKY),
        Some(Ok(Some(excess))) => {
            let percent = (excess * 100.0).max(0.1);
            (format!("NOT the cheapest: +{percent:.1}%"), palette::ORANGE)
        }
        Some(Err(error)) => (error.to_string(), palette::ORANGE),
    }
}

fn numbers(lane: &Lane, grid: &NavGrid, cell: IVec2) -> String {
    let name = |cell: IVec2| format!("({}, {})", cell.x, cell.y);
    let searched = lane.search.as_ref().and_then(|search| search.cell(cell));
    let facts = match (searched, grid.cost(cell).filter(|_| grid.is_walkable(cell))) {
        (
            Some(SearchedCell {
                g,
                h,
                f,
                parent,
                list,
                ..
            }),
            _,
        ) => {
            let list = match list {
                SearchList::Open => "open",
                SearchList::Closed => "closed",
            };
            let parent = parent.map_or("none".into(), name);
            format!("{list}  g {g:.2}  h {h:.2}  f {f:.2}  parent {parent}")
        }
        (None, Some(cost)) => format!("not reached, costs {cost} to enter"),
        (None, None) => "a wall".into(),
    };
    format!("{} {facts}", name(cell))
}

fn explanation(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::DepthFirst => "Expands the newest open cell, and ignores costs.",
        Algorithm::BreadthFirst => {
            "Expands the oldest open cell: fewest steps, whatever they cost."
        }
        Algorithm::Dijkstra => "Expands the least g, the cost from the start.",
        Algorithm::Greedy => "Expands the least h, the guess at the cost to the goal.",
        Algorithm::AStar => "Expands the least f: the cost so far, g, plus the guess ahead, h.",
        Algorithm::JumpPoint => {
            "A* that leaps over even ground, and stops only where paths may turn."
        }
    }
}
