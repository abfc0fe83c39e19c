// The README's program draws a sprite, so it is a doctest only with the renderer.
#![cfg_attr(any(feature = "demo", not(doctest)), doc = include_str!("../README.md"))]

// The layers, each of which uses only those before it.
mod meter;
mod threads;

mod map;

mod graph;

mod search;

mod landmarks;

mod route;

mod smoothing;

mod grid;

#[cfg(feature = "serde")]
mod save;
mod text;

#[cfg(feature = "asset")]
mod asset;

mod requests;

mod agents;

mod crowds;

mod diagnostics;

mod plugin;

#[cfg(feature = "debug")]
mod debug;

pub use prelude::*;

/// Everything that a game needs.
pub mod prelude {
    #[cfg(feature = "asset")]
    pub use crate::asset::{
        events::{MapFileError, MapLoaded, MapRejected},
        file::MapFile,
        source::GridSource,
    };
    #[cfg(feature = "debug")]
    pub use crate::debug::{GridPathDebug, GridPathDebugPlugin, GridPathGizmos};
    pub use crate::{
        agents::{
            agent::{Agent, Facing},
            events::{Arrived, CellEntered, LinkReached, StoppedShort, Stuck},
            patrol::Patrol,
        },
        crowds::{
            IdleWalker, Pinned,
            cells::{CellHolder, CellHolders},
            soft::SoftBody,
        },
        diagnostics::GridPathDiagnosticsPlugin,
        grid::{NavGrid, queries::Blocking, stepped::SteppedSearch, walker_view::WalkerView},
        map::{
            error::GridError,
            journal::GridVersion,
            layout::GridLayout,
            link::{Link, LinkDirection},
            movement::{CornerCutting, GridMovement},
            sight::Sight,
            terrain::{DEFAULT_TERRAIN, Ground, Walker},
        },
        plugin::{GridPathPlugin, GridPathSystems},
        requests::{
            budget::{PathStats, SearchBudget},
            events::{PathFailed, PathFound},
            obstacle::Obstacle,
            path::{Path, PathStatus},
            request::{AgentRadius, PathRequest, Priority},
        },
        route::{
            cell_path::CellPath,
            error::PathError,
            field::DistanceField,
            goal::Goal,
            options::{Heuristic, SearchOptions},
            range::MovementRange,
            stepped::{Algorithm, SearchList, SearchState, SearchedCell},
        },
        smoothing::Smoothing,
        text::{
            TextMap,
            error::{MapError, MapErrorKind},
            legend::Legend,
        },
    };
}

/// Compiles the snippets of the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/budget.md")]
    mod budget {}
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
    #[doc = include_str!("../docs/maps.md")]
    mod maps {}
}
