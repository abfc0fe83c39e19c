//! The rules of the maze example, played without a window.

#[path = "../../examples/maze"]
mod example {
    pub mod game;
}

mod autoplay;
mod levels;
mod rules;
mod swarm;

use std::time::Duration;

use bevy::{
    ecs::{query::QueryFilter, schedule::SingleThreadedExecutor},
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_gridpath::prelude::*;

use self::example::game::{
    self, News, Phase,
    campaign::{Campaign, Play},
    level::{Level, LevelError, legend},
};

const FRAME: Duration = Duration::from_millis(50);

fn read(text: &str) -> Result<Level, LevelError> {
    Level::new(&TextMap::parse(text, &legend()).unwrap())
}

fn authored() -> Vec<Level> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/levels");
    let files = std::fs::read_dir(folder).unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    let texts = paths
        .iter()
        .map(|path| std::fs::read_to_string(path).unwrap());
    texts.map(|text| read(&text).unwrap()).collect()
}

struct Game {
    app: App,
    /// All the news so far.
    news: Vec<News>,
}

impl Game {
    fn new(campaign: Campaign) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, game::plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .insert_resource(SearchBudget::Steps(20_000))
            .insert_resource(campaign);
        // So little happens in a frame that waking threads would take most of the time.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let news = Vec::new();
        let mut game = Self { app, news };
        game.send(Play::ThisLevel);
        game.frame();
        game
    }

    fn on(text: &str) -> Self {
        Self::new(Campaign::new(vec![read(text).unwrap()], 0, 1))
    }

    /// Runs a frame, and checks that it left nobody in a wall or a shut door.
    fn frame(&mut self) {
        self.app.update();
        let mut news = self.app.world_mut().resource_mut::<Messages<News>>();
        self.news.extend(news.drain());
        for cell in self.cells::<(With<Agent>, Without<game::fireflies::Firefly>)>() {
            assert!(self.grid().is_walkable(cell), "somebody is in {cell}");
        }
    }

    /// Runs until something is so, and tells whether it came about in time.
    fn within(&mut self, seconds: f32, mut is_so: impl FnMut(&mut Self) -> bool) -> bool {
        (0..(seconds / FRAME.as_secs_f32()) as u32).any(|_| {
            self.frame();
            is_so(self)
        })
    }

    fn wait(&mut self, seconds: f32) {
        self.within(seconds, |_| false);
    }

    fn hears(&mut self, news: News, seconds: f32) -> bool {
        self.news.clear();
        self.within(seconds, |game| game.news.contains(&news))
    }

    fn send<'a>(&mut self, event: impl Event<Trigger<'a>: Default>) {
        self.app.world_mut().trigger(event);
        self.app.world_mut().flush();
    }

    fn cells<F: QueryFilter>(&mut self) -> Vec<IVec2> {
        let mut query = self.app.world_mut().query_filtered::<&Transform, F>();
        let places = query.iter(self.app.world());
        places.map(|at| game::cell_of(self.grid(), at)).collect()
    }

    fn grid(&self) -> &NavGrid {
        self.app.world().resource()
    }

    fn phase(&self) -> Phase {
        *self.app.world().resource()
    }

    fn campaign(&self) -> &Campaign {
        self.app.world().resource()
    }
}
