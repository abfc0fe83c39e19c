//! Keeps the grid in step with a file.

use bevy::{
    asset::{AssetPath, AssetServer, Assets, Handle, LoadState},
    ecs::{
        change_detection::{DetectChanges, DetectChangesMut},
        error::Result,
        reflect::ReflectResource,
        resource::Resource,
        system::{Commands, Local, Res, ResMut, SystemChangeTick},
    },
    reflect::Reflect,
};

use super::{
    events::{MapFileError, MapLoaded, MapRejected},
    file::MapFile,
};
use crate::{
    grid::nav_grid::NavGrid,
    io::text::{TextMap, legend::Legend},
};

type Setup = Box<dyn Fn(TextMap) -> Result<TextMap> + Send + Sync>;

/// Makes the [`NavGrid`] resource from a map file among the game's assets, and makes it again
/// whenever Bevy reloads that file. Orders stay, and are planned on the new grid.
///
/// Each version of the file triggers [`MapLoaded`] or [`MapRejected`]. Insert another source to
/// change the level.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gridpath::prelude::*;
/// # let mut app = App::new();
/// app.insert_resource(
///     GridSource::new("levels/cellar.txt")
///         .with_legend(Legend::default().with_marker('K', Ground::OPEN))
///         .with_setup(|grid| grid.with_cell_size(32.0)),
/// )
/// .add_observer(|map: On<MapLoaded>| println!("{} keys", map.markers('K').count()));
/// ```
#[derive(Resource, Reflect)]
#[reflect(Resource)]
#[type_path = "bevy_gridpath::asset::source"]
pub struct GridSource {
    path: AssetPath<'static>,
    legend: Legend,
    /// Reflected, so that the file does not overwrite a grid restored from the same scene.
    reported: Reported,
    loads: u32,
    #[reflect(ignore)]
    setups: Vec<Setup>,
    #[reflect(ignore)]
    handle: Option<Handle<MapFile>>,
}

/// The state of the file that was last reported to the game.
#[derive(Clone, Copy, PartialEq, Reflect)]
pub(super) enum Reported {
    Nothing,
    Failure,
    Contents(u64),
}

impl GridSource {
    /// Follows the drawing, 0/1 matrix or Moving AI map at this asset path.
    pub fn new(path: impl Into<AssetPath<'static>>) -> Self {
        Self {
            path: path.into(),
            legend: Legend::default(),
            reported: Reported::Nothing,
            loads: 0,
            setups: Vec::new(),
            handle: None,
        }
    }

    /// Adds the game's own characters.
    #[must_use]
    pub fn with_legend(mut self, legend: Legend) -> Self {
        self.legend = legend;
        self
    }

    /// Gives each new grid what a text cannot say, such as its cell size and movement.
    #[must_use]
    pub fn with_setup(
        mut self,
        setup: impl Fn(NavGrid) -> NavGrid + Send + Sync + 'static,
    ) -> Self {
        self.setups.push(Box::new(move |mut map| {
            map.grid = setup(map.grid);
            Ok(map)
        }));
        self
    }

    /// Like [`with_setup`](Self::with_setup), but sees the markers, and can reject the map: one
    /// without an exit, say. Setups run in the order in which they were added.
    #[must_use]
    pub fn try_setup(
        mut self,
        setup: impl Fn(&mut TextMap) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.setups
            .push(Box::new(move |mut map| setup(&mut map).map(|()| map)));
        self
    }

    /// The file that this source follows.
    pub fn path(&self) -> &AssetPath<'static> {
        &self.path
    }

    fn build(&self, file: &MapFile) -> Result<TextMap, MapFileError> {
        let map = file.parse(&self.legend)?;
        let map = self.setups.iter().try_fold(map, |map, setup| setup(map));
        map.map_err(MapFileError::Refused)
    }

    /// Gives the file, or `None` while it is loading.
    fn look<'a>(
        &mut self,
        server: &AssetServer,
        files: &'a Assets<MapFile>,
    ) -> Option<Result<&'a MapFile, MapFileError>> {
        // An inspector or a scene can change the path.
        self.handle
            .take_if(|handle| handle.path().is_some_and(|path| *path != self.path));
        let handle = &*self.handle.get_or_insert_with(|| server.load(&self.path));
        match server.load_state(handle) {
            LoadState::Failed(error) => Some(Err(MapFileError::Unreadable(error))),
            LoadState::Loaded => files.get(handle).map(Ok),
            LoadState::NotLoaded | LoadState::Loading => None,
        }
    }
}

pub(super) fn follow_file(
    mut source: ResMut<GridSource>,
    server: Option<Res<AssetServer>>,
    files: Option<Res<Assets<MapFile>>>,
    grid: Option<Res<NavGrid>>,
    ticks: SystemChangeTick,
    mut last_report: Local<Option<Reported>>,
    mut commands: Commands,
) {
    // A scene's source says that its file was read. That holds only if the grid came with it.
    if source.is_changed() {
        let is_restored = *last_report != Some(source.reported);
        let written = source.last_changed();
        let is_older =
            |grid: Res<NavGrid>| written.is_newer_than(grid.last_changed(), ticks.this_run());
        if grid.is_none_or(|grid| is_restored && is_older(grid)) {
            source.reported = Reported::Nothing;
        }
        *last_report = Some(source.reported);
    }
    let file = match (&server, &files) {
        (Some(server), Some(files)) => source.bypass_change_detection().look(server, files),
        _ => Some(Err(MapFileError::NoAssetPlugin)),
    };
    let Some(file) = file else { return };
    let state = match &file {
        Ok(file) => Reported::Contents(file.fingerprint),
        Err(_) => Reported::Failure,
    };
    if source.reported == state {
        return;
    }
    source.reported = state;
    *last_report = Some(state);
    let path = source.path.clone();
    match file.and_then(|file| source.build(file)) {
        Ok(TextMap { grid, markers }) => {
            let renumbered_by = grid.map.renumbered_by;
            commands.insert_resource(grid);
            commands.trigger(MapLoaded {
                path,
                earlier_loads: source.loads,
                markers,
                renumbered_by,
            });
            source.loads += 1;
        }
        Err(error) => {
            let rejected = MapRejected { path, error };
            log::warn!("{rejected}");
            commands.trigger(rejected);
        }
    }
}
