//! Each suite is a choice of work, of contestants and of targets.

mod armies;
mod colony;
pub mod crowds;
mod edits;
mod exact;
mod features;
mod game;
mod paths;
pub mod plugin;
mod questions;
mod stalls;
mod worlds;

use anyhow::Result;
use clap::ValueEnum;

use crate::{options::Options, report::Report};

#[derive(Clone, Copy, ValueEnum)]
pub enum Suite {
    /// Every query of every scenario, against its published length
    Exact,
    /// Eight-way at one cost against every rival, with set-up, memory, edits and path cost
    Uniform,
    /// 4% of the cells are swamp
    Swamp,
    /// Costs 1, 2, 4 and 8 in patches everywhere
    Patchwork,
    /// No diagonal steps
    FourWay,
    /// The two rules that let a diagonal cut a corner
    Corners,
    /// Goals under 20 cells away
    Short,
    /// A map that changes between queries
    Edits,
    /// Requests through a headless App, against find_path alone
    App,
    /// Hexes, thin walls, floors, links, growth and many small grids
    Worlds,
    /// A running game: processor time for each sliced request. It takes 80 s a map
    Game,
    /// 2,000 walkers in a city that changes. This suite and those below need no --maps
    Town,
    /// Generated 32×32 maps
    Small,
    /// Generated 512×512 maps: uniform, swamp and patchwork
    Fresh,
    /// One edit and a short query, on a small grid and a large one
    OneEdit,
    /// Range, nearest, would-block, fields, flee, wander, overlays, links and reach
    Questions,
    /// The nearest of 2,000 things
    Colony,
    /// A terrain profile and a large body, against plain grids
    Walkers,
    /// Every other call and kind of request, on a small map and a large one
    Features,
    /// Frame times under 10,000 sliced requests
    Frames,
    /// 10,000 walking, waiting and idle agents
    Agents,
    /// Edits, links and moving obstacles among thousands of paths
    Stalls,
    /// A batch of requests on one thread and on two
    Threads,
    /// 2,000 requests for one goal
    Horde,
    /// Frame times for 1,000 to 10,000 members of a crowd, against dodgy_2d
    CrowdFrames,
    /// Arrivals and travel times of crowds. This one needs `crowds/` in --maps
    Crowds,
    /// One click sends 200 soft bodies across each game map
    Armies,
}

impl Suite {
    /// Whether it plays with the threads that Bevy gives a game. The others use one.
    pub fn is_a_game(self) -> bool {
        matches!(self, Self::Game | Self::Town)
    }

    pub fn run(self, options: &Options, report: &mut Report) -> Result<()> {
        let run = match self {
            Self::Exact => exact::every_query,
            Self::Uniform => paths::uniform,
            Self::Swamp => paths::swamp,
            Self::Patchwork => paths::patchwork,
            Self::FourWay => paths::four_way,
            Self::Corners => paths::corners,
            Self::Short => paths::short,
            Self::Edits => edits::scripted,
            Self::App => plugin::requests,
            Self::Worlds => worlds::every_kind,
            Self::Game => game::requests,
            Self::Town => game::town,
            Self::Small => paths::small,
            Self::Fresh => paths::fresh,
            Self::OneEdit => edits::one_edit,
            Self::Questions => questions::against_pathfinding,
            Self::Colony => colony::nearest_thing,
            Self::Walkers => questions::walkers,
            Self::Features => features::without_rivals,
            Self::Frames => plugin::frames,
            Self::Agents => plugin::agents,
            Self::Stalls => stalls::among_paths,
            Self::Threads => plugin::threads,
            Self::Horde => plugin::horde,
            Self::CrowdFrames => crowds::frames,
            Self::Crowds => crowds::scenarios,
            Self::Armies => armies::one_click,
        };
        run(options, report)
    }
}
