//! Answers plain requests at once, on as many threads as pay.

use bevy::prelude::*;

use super::{delivery::deliver, job::Job, laying::Outcome, shared::SharedFields};
use crate::{
    grid::NavGrid,
    meter::Meter,
    requests::{obstacle::Covered, queue::Queue},
    route::flood::Flood,
    threads,
};

/// Requests are answered this many at a time, which bounds the memory for any number of them.
const MOST_AT_ONCE: usize = 4096;

struct Task {
    job: Job,
    outcome: Option<Outcome>,
}

impl Task {
    fn finish(&mut self, grid: &NavGrid, field: Option<&Flood>) {
        let result = Meter::finish(|meter| self.job.advance(grid, field, meter));
        self.outcome = Some(self.job.lay(grid, result, None));
    }
}

pub fn answer(world: &mut World, fields: &mut SharedFields, entities: &[Entity]) {
    for entities in entities.chunks(MOST_AT_ONCE) {
        let mut tasks = Vec::with_capacity(entities.len());
        for &entity in entities {
            world.resource_mut::<Queue>().leave(entity);
            let Some(job) = Job::new(world, entity) else {
                continue;
            };
            let mut task = Task { job, outcome: None };
            if let own_cells @ Some(_) = Covered::of(world, entity) {
                let mut grid = world.resource_mut::<NavGrid>();
                let grid = grid.bypass_change_detection();
                grid.without_obstacle(own_cells, |grid| task.finish(grid, None));
            }
            tasks.push(task);
        }
        if let Some(grid) = world.get_resource() {
            finish_all(grid, fields, &mut tasks);
        }
        for Task { job, outcome } in tasks {
            outcome.and_then(|outcome| deliver(world, &job, outcome));
        }
    }
}

/// The first few for each goal go ahead, and show whether the others should share a field.
fn finish_all(grid: &NavGrid, fields: &mut SharedFields, tasks: &mut [Task]) {
    let open = tasks.iter_mut().filter(|task| task.outcome.is_none());
    let (ahead, behind): (Vec<_>, Vec<_>) =
        open.partition(|task| fields.expect(grid, &task.job).is_sample());
    for mut group in [ahead, behind] {
        for task in &group {
            Meter::finish(|meter| fields.extend_to(grid, &task.job, meter));
        }
        threads::for_each(group.iter_mut(), |task| {
            task.finish(grid, fields.serving(grid, &task.job));
        });
        for Task { job, outcome } in group {
            outcome
                .as_ref()
                .inspect(|outcome| fields.learn(grid, job, outcome));
        }
    }
}
