//! The pathfinders, behind one interface. Each times its own call, so that converting to and from
//! the common types is charged to nobody.

pub mod app;
mod grid_pathfinding;
pub mod gridpath;
pub mod hexx;
#[cfg(feature = "northstar")]
mod northstar;
pub mod pathfinding;
pub mod world_astar;

use std::fmt;

use bevy::math::IVec2;
use clap::ValueEnum;

use crate::maps::{Query, Terrain};

pub trait Pathfinder {
    /// Answers the queries, with the seconds that this took in all.
    fn find(&mut self, queries: &[Query]) -> (Vec<Option<Route>>, f64);

    /// How many queries to hand to [`find`](Self::find) at once.
    fn batch_size(&self) -> usize {
        1
    }

    /// Opens or closes cells, and does what it takes to answer queries again.
    fn write(&mut self, cells: &[(IVec2, u8)]);

    /// Becomes another contestant if that has the same set-up, and says whether it did.
    fn switch_to(&mut self, _: Contestant) -> bool {
        false
    }
}

pub struct Route {
    /// Every cell from start to goal inclusive.
    pub cells: Vec<IVec2>,
    /// The cost that the pathfinder gave, if it is in our units.
    pub claimed_cost: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, ValueEnum)]
pub enum Contestant {
    /// `find_path`, with `prepare` at the start and after each batch of edits
    Prepared,
    /// `find_path`, with `prepare` at the start only
    PreparedOnce,
    /// `find_path`, never prepared
    Unprepared,
    /// A `PathRequest` on a prepared grid in a headless `App`
    App,
    /// A* from `pathfinding`
    Pathfinding,
    /// A* from `hexx`, in the suite `worlds`
    Hexx,
    /// Jump point search from `grid_pathfinding`, which always cuts corners
    GridPathfinding,
    /// A* from `bevy_northstar` (needs the feature `northstar`)
    NorthstarAstar,
    /// Its HPA*, refined as by default
    NorthstarHpa,
    /// Its HPA*, unrefined: its fastest mode
    NorthstarCoarse,
}

impl Contestant {
    pub fn set_up(self, terrain: &Terrain) -> Box<dyn Pathfinder> {
        match self {
            Self::Prepared | Self::PreparedOnce | Self::Unprepared => {
                Box::new(gridpath::Direct::new(terrain, self))
            }
            Self::App => Box::new(app::Requests::new(terrain)),
            Self::Pathfinding => Box::new(pathfinding::AStar::new(terrain)),
            Self::Hexx => unreachable!("hexes have a race of their own"),
            Self::GridPathfinding => Box::new(grid_pathfinding::JumpPoints::new(terrain)),
            #[cfg(feature = "northstar")]
            _ => Box::new(northstar::Northstar::new(terrain, self)),
            #[cfg(not(feature = "northstar"))]
            _ => unreachable!("only contestants that are built may enter"),
        }
    }

    /// Whether anything but a legal, cheapest path from it ends the run.
    pub fn is_exact(self) -> bool {
        self <= Self::Pathfinding
    }

    pub fn is_rival(self) -> bool {
        self >= Self::Pathfinding
    }

    pub fn is_built(self) -> bool {
        cfg!(feature = "northstar") || self < Self::NorthstarAstar
    }
}

impl fmt::Display for Contestant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Prepared => "prepared",
            Self::PreparedOnce => "prepared once",
            Self::Unprepared => "no tables",
            Self::App => "through the App",
            Self::Pathfinding => "pathfinding",
            Self::Hexx => "hexx",
            Self::GridPathfinding => "grid_pathfinding",
            Self::NorthstarAstar => "northstar A*",
            Self::NorthstarHpa => "northstar HPA*",
            Self::NorthstarCoarse => "northstar coarse HPA*",
        })
    }
}

/// [`Pathfinder::find`] for those that answer one query at a time.
fn one_by_one<T>(
    queries: &[Query],
    mut find: impl FnMut(&Query) -> Option<T>,
    convert: impl Fn(&Query, T) -> Route,
) -> (Vec<Option<Route>>, f64) {
    let mut total = 0.0;
    let routes = queries.iter().map(|query| {
        let (found, seconds) = crate::measure::timed(|| find(query));
        total += seconds;
        Some(convert(query, found?))
    });
    (routes.collect(), total)
}
