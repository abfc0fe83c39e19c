// The README's program draws a sprite, so it is a doctest only with the renderer.
#![cfg_attr(any(feature = "demo", not(doctest)), doc = include_str!("../README.md"))]

// The layers, each of which uses only those before it.
mod work;

mod topology;

mod map;

mod graph;

mod search;

mod accel;

pub mod grid;

pub mod query;

pub mod smoothing;

pub mod io;

mod ecs;

pub mod request;

pub mod agent;

pub mod avoidance;

pub mod squad;

mod diagnostics;
mod plugin;
#[cfg(feature = "serde")]
mod scene_amounts;

#[cfg(feature = "debug")]
pub mod debug;

pub use prelude::*;

/// Everything that a game needs.
pub mod prelude {
    #[cfg(feature = "debug")]
    pub use crate::debug::{GridPathDebug, GridPathDebugPlugin, GridPathGizmos};
    #[cfg(feature = "asset")]
    pub use crate::io::{GridSource, MapFile, MapFileError, MapLoaded, MapRejected};
    pub use crate::{
        agent::{
            Agent, Arrived, CellEntered, Facing, LinkReached, Patrol, Pinned, StoppedShort, Stuck,
            TerrainReached,
        },
        avoidance::{CellHolder, CellHolders, CrowdRules, SoftBody},
        diagnostics::GridPathDiagnosticsPlugin,
        ecs::{
            local_grid::{LocalGrid, OnGrid},
            schedule::GridPathSystems,
        },
        grid::*,
        io::{Legend, MapError, MapErrorKind, TextMap},
        plugin::GridPathPlugin,
        query::*,
        request::{
            AgentRadius, Obstacle, Path, PathFailed, PathFound, PathRequest, PathStats, PathStatus,
            Priority, SearchBudget, WalksAs,
        },
        smoothing::Smoothing,
        squad::{InSquad, Squad},
    };
}

/// Compiles the snippets of the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/armies.md")]
    mod armies {}
    #[doc = include_str!("../docs/budget.md")]
    mod budget {}
    #[doc = include_str!("../docs/colony.md")]
    mod colony {}
    #[doc = include_str!("../docs/crowds.md")]
    mod crowds {}
    #[cfg(feature = "demo")]
    #[doc = include_str!("../docs/debugging.md")]
    mod debugging {}
    #[doc = include_str!("../docs/recipes.md")]
    mod recipes {}
    #[doc = include_str!("../docs/requests.md")]
    mod requests {}
    #[doc = include_str!("../docs/integration.md")]
    mod integration {}
    #[doc = include_str!("../docs/local_grids.md")]
    mod local_grids {}
    #[doc = include_str!("../docs/maps.md")]
    mod maps {}
    #[doc = include_str!("../docs/worlds.md")]
    mod worlds {}
}
