//! A headless game that is stepped frame by frame.

use std::{cell::RefCell, time::Duration};

use bevy::{
    ecs::{entity::EntityHashMap, schedule::SingleThreadedExecutor},
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_gridpath::prelude::*;

/// One of the crate's entity events.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Heard {
    Found,
    Failed(PathError),
    Arrived,
    StoppedShort,
    Entered(IVec2),
    LinkReached(IVec2, IVec2),
}

impl Heard {
    /// The entity's events since the last call.
    pub fn take(world: &mut World, entity: Entity) -> Vec<Self> {
        let events = world.resource_mut::<Log>().remove(&entity);
        events.unwrap_or_default()
    }
}

#[derive(Resource, Default)]
pub struct StuckAgents(pub Vec<Entity>);

#[derive(Resource, Default, Deref, DerefMut)]
struct Log(EntityHashMap<Vec<Heard>>);

/// Its frames last 0.1 s and its budget is counted in steps, so every run is the same.
#[derive(Deref, DerefMut)]
pub struct Game(App);

impl Game {
    pub fn new(grid: NavGrid) -> Self {
        let mut game = Self::without_grid(GridPathPlugin::default());
        game.insert_resource(grid);
        game
    }

    pub fn without_grid(plugin: GridPathPlugin) -> Self {
        Self::with_setup(plugin, |_| {})
    }

    /// `setup` comes after the plugin, and before the first frame.
    pub fn with_setup(plugin: GridPathPlugin, setup: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, plugin))
            .init_resource::<Log>();
        setup(&mut app);
        // Systems then run on the test's own thread, where `warnings` looks.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        app.world_mut()
            .resource_mut::<Time<Virtual>>()
            .set_max_delta(Duration::MAX);
        let mut game = Self(app).with_budget(10_000).with_frames_of(0.1);
        game.listen(|_: &PathFound| Heard::Found);
        game.listen(|failed: &PathFailed| Heard::Failed(failed.error));
        game.listen(|_: &Arrived| Heard::Arrived);
        game.listen(|_: &StoppedShort| Heard::StoppedShort);
        game.listen(|entered: &CellEntered| Heard::Entered(entered.cell));
        game.listen(|link: &LinkReached| Heard::LinkReached(link.from, link.to));
        game.init_resource::<StuckAgents>().add_observer(
            |stuck: On<Stuck>, mut all: ResMut<StuckAgents>| all.0.push(stuck.entity),
        );
        // Bevy's first frame takes no time.
        game.update();
        warnings();
        game
    }

    fn listen<E: EntityEvent>(&mut self, hear: fn(&E) -> Heard) {
        self.add_observer(move |event: On<E>, mut log: ResMut<Log>| {
            log.entry(event.event().event_target())
                .or_default()
                .push(hear(&event));
        });
    }

    pub fn with_budget(mut self, steps: u32) -> Self {
        self.insert_resource(SearchBudget::Steps(steps));
        self
    }

    pub fn with_frames_of(mut self, seconds: f64) -> Self {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            seconds,
        )));
        self
    }

    pub fn frames(&mut self, count: u32) {
        (0..count).for_each(|_| self.update());
    }

    /// Runs frames until `done` holds after one, and says how many that took.
    #[track_caller]
    pub fn until(&mut self, most: u32, mut done: impl FnMut(&mut Self) -> bool) -> u32 {
        let frames = (1..=most).find(|_| {
            self.update();
            done(self)
        });
        frames.expect("it did not happen in time")
    }

    /// Runs frames until the entity's order has ended, and says how many that took.
    #[track_caller]
    pub fn finish(&mut self, entity: Entity) -> u32 {
        self.until(5000, |game| !game.has::<PathRequest>(entity))
    }

    /// Runs frames until no search has been waiting for a while.
    #[track_caller]
    pub fn settle(&mut self) {
        let mut idle = 0;
        self.until(100_000, |game| {
            idle = if game.stats().waiting == 0 {
                idle + 1
            } else {
                0
            };
            idle == 5
        });
    }

    pub fn grid(&self) -> &NavGrid {
        self.world().resource()
    }

    pub fn grid_mut(&mut self) -> &mut NavGrid {
        self.world_mut().resource_mut::<NavGrid>().into_inner()
    }

    pub fn block(&mut self, cell: IVec2, blocked: bool) {
        self.grid_mut().set_blocked(cell, blocked).unwrap();
    }

    pub fn stats(&self) -> &PathStats {
        self.world().resource()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn spawn_at(&mut self, cell: IVec2, bundle: impl Bundle) -> Entity {
        let position = self.grid().cell_to_world(cell);
        self.spawn((Transform::from_translation(position), bundle))
    }

    /// An agent of speed 10: on cells of size 1, one cell a frame.
    pub fn walker(&mut self, start: IVec2, request: PathRequest) -> Entity {
        self.spawn_at(start, (Agent::new(10.0), request))
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn has<C: Component>(&self, entity: Entity) -> bool {
        self.world().get::<C>(entity).is_some()
    }

    #[track_caller]
    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world()
            .get(entity)
            .expect("the entity has no such component")
    }

    pub fn agent(&mut self, entity: Entity) -> Mut<'_, Agent> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn status(&self, entity: Entity) -> Option<PathStatus> {
        self.world().get(entity).copied()
    }

    /// In cell space.
    pub fn point(&self, entity: Entity) -> Vec2 {
        self.grid()
            .world_to_point(self.get::<Transform>(entity).translation)
    }

    pub fn cell(&self, entity: Entity) -> IVec2 {
        super::cell_at(self.point(entity))
    }

    pub fn teleport(&mut self, entity: Entity, point: Vec2) {
        let position = self.grid().point_to_world(point);
        self.world_mut()
            .get_mut::<Transform>(entity)
            .unwrap()
            .translation = position;
    }

    /// Those who have been `Stuck` since the last call.
    pub fn stuck(&mut self) -> Vec<Entity> {
        std::mem::take(&mut self.world_mut().resource_mut::<StuckAgents>().0)
    }

    /// The entity's events since the last call.
    pub fn heard(&mut self, entity: Entity) -> Vec<Heard> {
        Heard::take(self.world_mut(), entity)
    }
}

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// What this thread has logged as a warning or an error since the last call.
pub fn warnings() -> Vec<String> {
    struct Recorder;
    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, record: &log::Record) {
            if record.level() > log::Level::Warn {
                return println!("{}", record.args());
            }
            WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
        }

        fn flush(&self) {}
    }
    if log::set_logger(&Recorder).is_ok() {
        log::set_max_level(if std::env::var("WATCH").is_ok() {
            log::LevelFilter::Trace
        } else {
            log::LevelFilter::Warn
        });
    }
    WARNINGS.take()
}
