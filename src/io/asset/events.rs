//! What became of a map file.

use std::sync::Arc;

use bevy::{
    asset::{AssetLoadError, AssetPath},
    ecs::{error::BevyError, event::Event},
    math::IVec2,
};
use thiserror::Error;

use crate::io::text::{Markers, error::MapError};

/// The file of the [`GridSource`](crate::GridSource) was read, and its grid is now the
/// [`NavGrid`](crate::NavGrid) resource.
#[derive(Event, Clone, Debug)]
pub struct MapLoaded {
    /// The file.
    pub path: AssetPath<'static>,
    pub(super) earlier_loads: u32,
    pub(super) markers: Markers,
    pub(super) renumbered_by: IVec2,
}

impl MapLoaded {
    /// Whether this source has given a grid before, so that the game has spawned its pieces.
    pub fn is_reload(&self) -> bool {
        self.earlier_loads > 0
    }

    /// The first cell, in reading order, that holds this marker.
    pub fn marker(&self, symbol: char) -> Option<IVec2> {
        self.markers(symbol).next()
    }

    /// Every cell that holds this marker, in reading order.
    pub fn markers(&self, symbol: char) -> impl Iterator<Item = IVec2> {
        self.markers.cells(symbol, self.renumbered_by)
    }
}

/// The file of the [`GridSource`](crate::GridSource) gave no grid, so the last good one stays.
/// The event prints as a message that names the file and the cause, which is also logged.
#[derive(Event, Debug, Error)]
#[error("{path}: {error}")]
pub struct MapRejected {
    /// The file.
    pub path: AssetPath<'static>,
    /// What is wrong with it.
    pub error: MapFileError,
}

/// Why a map file gave no grid.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum MapFileError {
    /// The text is not a map.
    #[error(transparent)]
    Text(#[from] MapError),
    /// The file is missing, or cannot be read.
    #[error(transparent)]
    Unreadable(Arc<AssetLoadError>),
    /// The game's [`try_setup`](crate::GridSource::try_setup) returned this.
    // The lines after the first are a backtrace.
    #[error("{}", .0.to_string().lines().next().unwrap_or_default())]
    Refused(BevyError),
    /// The app cannot load assets.
    #[error("a `GridSource` needs Bevy's `AssetPlugin`: add it before `GridPathPlugin`")]
    NoAssetPlugin,
}
