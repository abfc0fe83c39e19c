//! Edits and long searches hold up no more than they must, in counted work.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::{
    scheduling::{FAR, hard_game, sliced},
    support::*,
};

/// Rooms of 15 × 15 cells, with a door in the middle of each wall.
fn rooms(side: u32, ground: impl Fn(IVec2) -> f32) -> NavGrid {
    let grid = NavGrid::from_fn(side, side, |cell| match (cell % 16).to_array() {
        [0, along] | [along, 0] if along != 8 => Ground::Closed,
        _ => Ground::Cost(ground(cell)),
    });
    grid.unwrap().with_origin(Vec3::ZERO)
}

/// Costs of 1, 2, 4 and 8, in patches.
fn patchy(cell: IVec2) -> f32 {
    let patch = cell / 16;
    (1 << ((patch.x * 7 + patch.y * 13 + patch.x * patch.y) % 4)) as f32
}

fn open_cell(random: &mut Random, grid: &NavGrid) -> IVec2 {
    let mut cells = std::iter::repeat_with(|| random.cell(grid.bounds()));
    cells.find(|&cell| !grid.is_blocked(cell)).unwrap()
}

/// A game in which this many entities stand still, each with a path.
fn with_paths(grid: NavGrid, count: usize) -> (Game, Vec<(Entity, IVec2, IVec2)>) {
    let (mut game, mut random) = (Game::new(grid).with_budget(1 << 20), Random::new(1));
    let orders = (0..count).map(|_| {
        let [start, goal] = [(); 2].map(|()| open_cell(&mut random, game.grid()));
        (game.spawn_at(start, PathRequest::to(goal)), start, goal)
    });
    let orders = orders.collect();
    game.settle();
    (game, orders)
}

fn searches_during(game: &mut Game, play: impl FnOnce(&mut Game)) -> u64 {
    let before = game.stats().searches;
    play(game);
    game.settle();
    game.stats().searches - before
}

#[track_caller]
fn assert_cheapest(game: &Game, orders: &[(Entity, IVec2, IVec2)]) {
    for &(entity, start, goal) in orders {
        let found = game.world().get::<Path>(entity).map(Path::cost);
        let best = game.grid().find_path(start, goal).ok();
        assert_eq!(found, best.map(|it| it.cost()), "{start} to {goal}");
    }
}

#[test]
fn a_closet_door_that_flaps_costs_few_searches() {
    let (mut grid, door) = (rooms(64, patchy).with_table_memory(0), ivec2(28, 26));
    grid.set_blocked_rect(IRect::new(26, 26, 30, 30), true)
        .unwrap();
    grid.set_blocked_rect(IRect::new(27, 27, 29, 29), false)
        .unwrap();
    let (mut game, orders) = with_paths(grid, 100);
    let searches = searches_during(&mut game, |game| {
        for frame in 0..60 {
            game.block(door, frame % 2 == 1);
            game.update();
        }
    });
    assert!(searches <= 30, "{searches}");
    assert_cheapest(&game, &orders);
}

#[test]
fn a_cell_that_opens_again_is_nothing_to_paths_that_knew_it_open() {
    let (mut game, orders) = with_paths(rooms(64, patchy).with_table_memory(0), 100);
    let cell = ivec2(30, 30);
    game.block(cell, true);
    let broken = searches_during(&mut game, |_| {});
    let searches = searches_during(&mut game, |game| game.block(cell, false));
    assert!(searches <= broken, "{searches} against {broken}");
    assert_cheapest(&game, &orders);
}

#[test]
fn openings_far_apart_are_nothing_to_the_paths_between_them() {
    let (mut grid, walls) = (open(64, 64), [ivec2(2, 2), ivec2(61, 61)]);
    walls
        .iter()
        .for_each(|&it| grid.set_blocked(it, true).unwrap());
    let mut game = Game::new(grid);
    game.spawn_at(ivec2(20, 30), PathRequest::to(ivec2(40, 35)));
    game.settle();
    let open_both = |game: &mut Game| walls.iter().for_each(|&it| game.block(it, false));
    assert_eq!(searches_during(&mut game, open_both), 0);
}

#[test]
fn landmarks_keep_most_paths_from_a_second_look_on_weighted_ground() {
    for links in [0, 1000] {
        let (mut grid, mut random) = (rooms(96, patchy), Random::new(2));
        for _ in 0..links {
            let [from, to] = [(); 2].map(|()| open_cell(&mut random, &grid));
            _ = grid.add_link(Link::one_way(from, to, 150.0));
        }
        let pillars = [(); 10].map(|()| open_cell(&mut random, &grid));
        pillars
            .iter()
            .for_each(|&it| grid.set_blocked(it, true).unwrap());
        grid.prepare();
        let (mut game, orders) = with_paths(grid, 100);
        let searches = searches_during(&mut game, |game| {
            for pillar in pillars {
                game.block(pillar, false);
                game.settle();
            }
        });
        assert!(searches <= 250, "{searches} with {links} links");
        assert_cheapest(&game, &orders);
    }
}

#[test]
fn paths_stay_cheapest_while_a_few_cells_open_and_shut() {
    for_seeds(60, |random| {
        let mut grid = random.rich_grid(18..=28);
        let patch = random.rect(grid.bounds(), IVec2::splat(6));
        if random.one_in(2) {
            grid.prepare();
        }
        let mut game = Game::new(grid).with_budget(random.pick(&[150, 2000, 50_000]));
        let orders = [(); 12].map(|()| {
            let [start, goal] = [(); 2].map(|()| random.cell(game.grid().bounds()));
            let request = PathRequest::to(goal).starting_at(start).time_sliced();
            (game.spawn(request), start, goal)
        });
        for _ in 0..25 {
            for cell in random.cells(patch, 1..=3) {
                match random.one_in(4) {
                    true => game.grid_mut().set_cost(cell, random.cost()).unwrap(),
                    false => game.block(cell, random.one_in(2)),
                }
            }
            game.update();
            if random.one_in(2) {
                game.settle();
                assert_cheapest(&game, &orders);
            }
        }
    });
}

#[test]
fn the_orders_of_colonists_do_not_wait_while_a_cell_is_dug_each_frame() {
    let (mut grid, mut random) = (rooms(96, patchy), Random::new(3));
    grid.prepare();
    let mut game = Game::new(grid).with_frames_of(1.0 / 60.0);
    let mut colonists = [(); 100].map(|()| {
        let start = open_cell(&mut random, game.grid());
        (game.spawn_at(start, Agent::new(10.0)), 0)
    });
    let mut longest = 0;
    for frame in 0..200 {
        let mut cells = std::iter::repeat_with(|| random.cell(game.grid().bounds()));
        let wall = cells.find(|&cell| game.grid().is_blocked(cell)).unwrap();
        game.block(wall, false);
        let goal = open_cell(&mut random, game.grid());
        let next = colonists[frame % colonists.len()].0;
        game.entity(next)
            .insert(PathRequest::to(goal).time_sliced());
        game.update();
        for (colonist, waited) in &mut colonists {
            let waits = game.status(*colonist) == Some(PathStatus::Searching);
            *waited = if waits { *waited + 1 } else { 0 };
            longest = longest.max(*waited);
        }
    }
    assert!(longest <= 2, "{longest}");
}

#[test]
fn a_long_urgent_search_is_hardly_slowed_by_long_ones_of_low_priority() {
    let frames_beside = |others: i32| {
        let mut game = hard_game(300);
        for x in 0..others {
            game.spawn(sliced(FAR.with_x(x + 1)).with_priority(Priority::Low));
        }
        game.frames(4 * others as u32);
        let high = game.spawn(sliced(FAR).with_priority(Priority::High));
        game.until(5000, |game| game.has::<Path>(high))
    };
    let [alone, few, many] = [0, 4, 12].map(frames_beside);
    assert!(2 * few.max(many) <= 3 * alone, "{alone}, {few}, {many}");
}

#[test]
fn searches_that_wait_for_a_slot_keep_the_work_of_their_trial() {
    let steps_of = |count: u64| {
        let mut game = hard_game(20_000);
        game.settle();
        let before = game.stats().steps;
        (0..count).for_each(|_| _ = game.spawn(sliced(FAR)));
        game.settle();
        game.stats().steps - before
    };
    let [one, many] = [1, 24].map(steps_of);
    assert!(many <= 24 * one + one / 10, "{many} against {one}");
}

#[test]
fn a_terrain_that_changes_on_two_cells_leaves_other_paths_alone() {
    let mut grid = rooms(64, |_| 1.0);
    grid.add_terrain("mud", Ground::OPEN).unwrap();
    for cell in [ivec2(16, 8), ivec2(61, 61)] {
        grid.set_terrain(cell, "mud").unwrap();
    }
    let (mut game, orders) = with_paths(grid, 100);
    let searches = searches_during(&mut game, |game| {
        game.grid_mut()
            .add_terrain("mud", Ground::Cost(9.0))
            .unwrap();
    });
    assert!((1..=20).contains(&searches), "{searches}");
    assert_cheapest(&game, &orders);
}

/// So many edits are looked up along each path.
#[test]
fn every_path_notices_its_own_among_hundreds_of_edits() {
    for_seeds(6, |random| {
        let grid = open(120, 90).with_movement(random.pick(&MOVEMENTS));
        let (mut game, orders) = with_paths(grid, 40);
        let bounds = game.grid().bounds();
        for _ in 0..150 {
            let most = random.pick(&[1, 1, 1, 1, 1, 3, 3, 10]);
            let cells = random.rect(bounds, IVec2::splat(most));
            match random.one_in(3) {
                true => game.grid_mut().set_cost_rect(cells, 3.0).unwrap(),
                false => game.grid_mut().set_blocked_rect(cells, true).unwrap(),
            }
        }
        game.settle();
        assert_cheapest(&game, &orders);
        for &(entity, ..) in &orders {
            let path = game.world().get::<Path>(entity);
            let mut ahead = path.into_iter().flat_map(Path::cells_ahead);
            assert!(ahead.all(|cell| !game.grid().is_blocked(cell)));
        }
    });
}

#[test]
fn a_new_request_is_soon_answered_among_moving_obstacles() {
    let (mut grid, mut random) = (rooms(128, |_| 1.0), Random::new(4));
    grid.prepare();
    let mut game = Game::new(grid).with_frames_of(1.0 / 60.0).with_budget(2500);
    let errand = |game: &mut Game, random: &mut Random| {
        let [start, goal] = [(); 2].map(|()| open_cell(random, game.grid()));
        game.spawn_at(start, (Agent::new(4.0), PathRequest::to(goal)))
    };
    let agents: Vec<_> = (0..750).map(|_| errand(&mut game, &mut random)).collect();
    game.update();
    for _ in 0..75 {
        let mover = errand(&mut game, &mut random);
        game.entity(mover).insert(Obstacle::default());
    }
    game.frames(120);
    let standing = agents
        .iter()
        .filter(|&&it| {
            game.status(it) == Some(PathStatus::Searching)
                && game.get::<Agent>(it).velocity() == Vec3::ZERO
        })
        .count();
    let new = game.spawn(
        PathRequest::to(ivec2(100, 100))
            .starting_at(ivec2(3, 3))
            .time_sliced(),
    );
    let waited = game.until(300, |game| game.status(new) != Some(PathStatus::Searching));
    assert!(
        waited <= 10 && standing * 100 < agents.len(),
        "{waited}, {standing}"
    );
}

#[test]
fn hundreds_of_edits_are_judged_within_the_budget() {
    let (mut game, orders) = with_paths(rooms(96, |_| 1.0), 1000);
    game.insert_resource(SearchBudget::Steps(2000));
    let mut random = Random::new(5);
    for cell in random.cells(game.grid().bounds(), 300..=300) {
        game.block(cell, cell % 8 != IVec2::ZERO);
    }
    game.update();
    let has_lost_path = |&&(entity, ..): &&(Entity, _, _)| !game.has::<Path>(entity);
    let judged = orders.iter().filter(has_lost_path).count();
    assert!((1..=100).contains(&judged), "{judged}");
    game.settle();
    assert_cheapest(&game, &orders);
}

/// The check of any later order waits for these, after an edit of the fourth row.
fn with_backlog(grid: NavGrid) -> Game {
    let mut game = Game::new(grid).with_frames_of(1.0 / 60.0).with_budget(200);
    let end = game.grid().bounds().max.with_y(0);
    (0..2000).for_each(|_| _ = game.spawn_at(IVec2::ZERO, PathRequest::to(end)));
    game
}

#[test]
fn no_agent_enters_a_new_wall_while_its_path_waits_to_be_checked() {
    let mut grid = open(32, 32);
    grid.add_link(Link::one_way(ivec2(3, 30), ivec2(15, 30), 1.0))
        .unwrap();
    let mut game = with_backlog(grid);
    let walkers = [(6, 20.0), (12, 200.0), (18, 1e9), (30, 200.0)].map(|(y, speed)| {
        let request = PathRequest::to(ivec2(30, y));
        (
            game.spawn_at(ivec2(1, y), (Agent::new(0.0), request)),
            speed,
        )
    });
    game.settle();
    game.grid_mut()
        .set_blocked_rect(IRect::new(16, 3, 16, 31), true)
        .unwrap();
    for (walker, speed) in walkers {
        game.agent(walker).speed = speed;
    }
    let mut has_noticed = walkers.map(|_| false);
    for frame in 0..60 {
        game.update();
        for (&(walker, _), has_noticed) in walkers.iter().zip(&mut has_noticed) {
            *has_noticed |= game.status(walker) == Some(PathStatus::Searching);
            assert!(
                game.cell(walker).x < 16 || *has_noticed,
                "{walker} in frame {frame}"
            );
        }
    }
    assert!(has_noticed.iter().all(|&it| it));
}

#[test]
fn an_agent_under_a_flapping_door_is_stuck_however_long_its_path_waits_to_be_checked() {
    let (mut game, door) = (with_backlog(open(32, 32)), ivec2(16, 3));
    let walker = game.spawn_at(door, (Agent::new(1.0), PathRequest::to(ivec2(16, 6))));
    game.update();
    game.until(60, |game| {
        game.block(door, !game.grid().is_blocked(door));
        game.stuck().contains(&walker)
    });
}
