//! A grid that follows a file among the assets.

use std::{path::Path, thread, time::Duration};

use bevy::{
    asset::{
        AssetLoader, LoadContext,
        io::{
            AssetSourceBuilder, AssetSourceId, Reader,
            memory::{Dir, MemoryAssetReader, MemoryAssetWriter},
        },
        processor::{AssetProcessor, FileTransactionLogFactory},
    },
    prelude::*,
    world_serialization::{DynamicWorld, DynamicWorldBuilder},
};
use bevy_gridpath::prelude::*;

const FILE: &str = "cellar.txt";

/// What the game has heard, oldest first.
#[derive(Resource, Default)]
struct News(Vec<Result<MapLoaded, String>>);

struct Game {
    app: App,
    folder: Dir,
}

impl Game {
    fn new(source: GridSource) -> Self {
        Self::with_plugins(source, (AssetPlugin::default(), GridPathPlugin::default()))
    }

    fn with_plugins<M>(source: GridSource, plugins: impl bevy::app::Plugins<M>) -> Self {
        let (mut app, folder) = (App::new(), Dir::default());
        let reader = |root: Dir| move || Box::new(MemoryAssetReader { root: root.clone() }) as _;
        let root = Dir::default();
        let files = AssetSourceBuilder::new(reader(folder.clone()))
            .with_processed_reader(reader(root.clone()))
            .with_processed_writer(move |_| {
                Some(Box::new(MemoryAssetWriter { root: root.clone() }))
            });
        app.register_asset_source(AssetSourceId::Default, files)
            .add_plugins((MinimalPlugins, plugins))
            .insert_resource(source)
            .init_resource::<News>()
            // The grid is there by the time that the game hears of it.
            .add_observer(
                |map: On<MapLoaded>, _: Res<NavGrid>, mut news: ResMut<News>| {
                    news.0.push(Ok(map.event().clone()));
                },
            )
            .add_observer(|map: On<MapRejected>, mut news: ResMut<News>| {
                news.0.push(Err(map.event().to_string()));
            });
        app.finish();
        Self { app, folder }
    }

    /// Writes the file and tells Bevy, as its file watcher does.
    fn write(&mut self, contents: impl AsRef<[u8]>) {
        let bytes = contents.as_ref().to_vec();
        self.folder.insert_asset(Path::new(FILE), bytes);
        self.app.world().resource::<AssetServer>().reload(FILE);
    }

    fn save(&mut self, contents: impl AsRef<[u8]>) -> Result<MapLoaded, String> {
        self.write(contents);
        self.news()
    }

    fn news(&mut self) -> Result<MapLoaded, String> {
        self.run_until(|world| !world.resource::<News>().0.is_empty());
        self.app.world_mut().resource_mut::<News>().0.remove(0)
    }

    /// Files are read on other threads.
    fn run_until(&mut self, mut done: impl FnMut(&mut World) -> bool) {
        for _ in 0..30_000 {
            self.app.update();
            if done(self.app.world_mut()) {
                return;
            }
            thread::sleep(Duration::from_millis(1));
        }
        panic!("it never happened");
    }

    fn grid(&self) -> &NavGrid {
        self.app.world().resource()
    }
}

#[test]
fn each_save_is_read_with_the_legend_and_the_setup() {
    let source = GridSource::new(FILE)
        .with_legend(Legend::default().with_marker('K', Ground::OPEN))
        .with_setup(|grid| grid.with_cell_size(8.0).with_first_cell(ivec2(-5, 0)));
    let mut game = Game::new(source);
    let first = game.save("S#K\nK..").unwrap();
    assert!(!first.is_reload());
    assert_eq!(first.marker('S'), Some(ivec2(-5, 1)));
    assert!(first.markers('K').eq([ivec2(-3, 1), ivec2(-5, 0)]));
    assert_eq!(game.grid().to_string(), ".#.\n...\n");

    assert!(game.save("K.#").unwrap().is_reload());
    assert_eq!(game.grid().to_string(), "..#\n");
    assert_eq!(game.grid().cell_to_world(ivec2(-3, 0)), vec3(8.0, 0.0, 0.0));
}

#[test]
fn a_broken_save_keeps_the_grid_and_names_the_place() {
    let mut game = Game::new(GridSource::new(FILE));
    game.save("..\n.#").unwrap();
    let version = game.grid().version();
    for (contents, message) in [
        (&b"..\n.?"[..], "cellar.txt: line 2, column 2: \"?\" is not"),
        (b"..\r\n.\xe9", "line 2, column 2: the file is not UTF-8"),
        (b"\xff\xfe.\0", "line 1, column 1: the file is not UTF-8"),
        (b"", "the map has no rows"),
    ] {
        let error = game.save(contents).unwrap_err();
        assert!(error.contains(message), "{error}");
        assert_eq!(game.grid().version(), version);
    }
    assert!(game.save("..\n.#").unwrap().is_reload());
}

#[test]
fn the_game_can_reject_a_map() {
    let source = GridSource::new(FILE).try_setup(|map| {
        let exit = map.marker('G').ok_or("it has no exit")?;
        Ok(map.grid.add_link(Link::two_way(IVec2::ZERO, exit, 3.0))?)
    });
    let mut game = Game::new(source);
    assert_eq!(game.save(".#.").unwrap_err(), "cellar.txt: it has no exit");
    assert!(!game.app.world().contains_resource::<NavGrid>());
    assert!(!game.save(".#G").unwrap().is_reload());
    let path = game.grid().find_path(IVec2::ZERO, ivec2(2, 0));
    assert_eq!(path.unwrap().cost(), 3.0);
}

#[test]
fn a_missing_file_is_reported_once_and_read_when_it_appears() {
    let mut game = Game::new(GridSource::new(FILE));
    let error = game.news().unwrap_err();
    assert!(error.contains("not found"), "{error}");
    (0..5).for_each(|_| game.app.update());
    game.save("..").unwrap();
}

#[test]
fn saving_the_same_text_keeps_the_edits_of_the_game() {
    let mut game = Game::new(GridSource::new(FILE));
    game.save("...").unwrap();
    let mut grid = game.app.world_mut().resource_mut::<NavGrid>();
    grid.set_blocked(IVec2::X, true).unwrap();
    game.write("...");
    game.run_until(|world| {
        let mut events = world.resource_mut::<Messages<AssetEvent<MapFile>>>();
        events
            .drain()
            .any(|event| matches!(event, AssetEvent::Modified { .. }))
    });
    game.app.update();
    assert_eq!(game.grid().to_string(), ".#.\n");
}

#[test]
fn another_source_changes_the_level() {
    let mut game = Game::new(GridSource::new(FILE));
    game.save("...").unwrap();
    game.folder.insert_asset_text(Path::new("attic.csv"), "0,1");
    game.app.insert_resource(GridSource::new("attic.csv"));
    assert!(!game.news().unwrap().is_reload());
    assert_eq!(game.grid().to_string(), ".#\n");
}

#[test]
fn the_asset_plugin_may_come_later_and_its_absence_is_named() {
    let late = (GridPathPlugin::default(), AssetPlugin::default());
    let mut game = Game::with_plugins(GridSource::new(FILE), late);
    game.save("..").unwrap();

    let mut game = Game::with_plugins(GridSource::new(FILE), GridPathPlugin::default());
    assert!(game.news().unwrap_err().contains("`AssetPlugin`"));
}

#[test]
fn a_request_waits_for_the_file_and_is_planned_anew_after_each_save() {
    let setup = |grid: NavGrid| grid.with_movement(GridMovement::FourWay);
    let mut game = Game::new(GridSource::new(FILE).with_setup(setup));
    let request = PathRequest::to(ivec2(2, 1)).starting_at(ivec2(0, 1));
    let asker = game.app.world_mut().spawn(request).id();
    for (text, cost) in [("...\n...", 2.0), (".#.\n...", 4.0), ("....\n####", 2.0)] {
        game.save(text).unwrap();
        game.run_until(|world| {
            let path = world.get::<bevy_gridpath::Path>(asker);
            path.is_some_and(|path| path.cost() == cost)
        });
    }
}

/// An asset of the game's own, in `.csv` files.
#[derive(Asset, TypePath)]
struct Prices;

impl AssetLoader for Prices {
    type Asset = Self;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        _: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<Self> {
        Ok(Self)
    }

    fn extensions(&self) -> &[&str] {
        &["csv"]
    }
}

fn prices(app: &mut App) {
    app.init_asset::<Prices>().register_asset_loader(Prices);
}

#[test]
fn processed_maps_load_and_the_game_keeps_its_extensions() {
    let assets = || AssetPlugin {
        mode: AssetMode::Processed,
        use_asset_processor_override: Some(true),
        ..default()
    };
    let (source, paths) = (|| GridSource::new(FILE), GridPathPlugin::default);
    let games = [
        Game::with_plugins(source(), (assets(), prices, paths())),
        Game::with_plugins(source(), (assets(), paths(), prices)),
        Game::with_plugins(source(), (paths(), assets(), prices)),
    ];
    for (index, mut game) in games.into_iter().enumerate() {
        let file_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("assets-{index}.log"));
        let log = Box::new(FileTransactionLogFactory { file_path });
        let processor = game.app.world().resource::<AssetProcessor>();
        processor.data().set_log_factory(log).unwrap();
        game.folder.insert_asset_text(Path::new(FILE), ".#");
        game.folder.insert_asset_text(Path::new("shop.csv"), "7");
        game.news().unwrap();
        assert_eq!(game.grid().to_string(), ".#\n");

        let server = game.app.world().resource::<AssetServer>().clone();
        let shop = server.load::<Prices>("shop.csv");
        game.run_until(|_| server.is_loaded(&shop) || server.load_state(&shop).is_failed());
        assert!(server.is_loaded(&shop));
    }
}

/// A game in which the file has loaded, and a wall was built afterwards.
fn scene(choose: fn(DynamicWorldBuilder) -> DynamicWorldBuilder) -> DynamicWorld {
    let mut game = Game::new(GridSource::new(FILE));
    game.save("...").unwrap();
    let mut grid = game.app.world_mut().resource_mut::<NavGrid>();
    grid.set_blocked(IVec2::X, true).unwrap();
    let world = game.app.world();
    let registry = world.resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(world, &registry).allow_resource::<GridSource>();
    choose(builder).extract_resources().build()
}

/// Restores the scene in a game that has no level yet, and in one that is in another level.
fn restored(scene: &DynamicWorld) -> [Game; 2] {
    let mut games = [(); 2].map(|()| Game::new(GridSource::new("attic.txt")));
    games[0].app.world_mut().remove_resource::<GridSource>();
    (games[1].folder).insert_asset_text(Path::new("attic.txt"), "#.");
    games[1].news().unwrap();
    for game in &mut games {
        game.folder.insert_asset_text(Path::new(FILE), "...");
        let world = game.app.world_mut();
        scene.write_to_world(world, &mut default()).unwrap();
    }
    games
}

#[test]
fn a_scene_without_a_grid_loads_the_file() {
    for mut game in restored(&scene(|only_source| only_source)) {
        game.news().unwrap();
        assert_eq!(game.grid().to_string(), "...\n");
    }
}

#[test]
fn a_scene_with_a_grid_keeps_it() {
    for mut game in restored(&scene(|source| source.allow_resource::<NavGrid>())) {
        game.run_until(|world| {
            let server = world.resource::<AssetServer>();
            (server.get_handle::<MapFile>(FILE)).is_some_and(|file| server.is_loaded(&file))
        });
        game.app.update();
        assert_eq!(game.grid().to_string(), ".#.\n");
    }
}
