//! The search that is stepped by hand.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::*;

fn begin(grid: &NavGrid, start: IVec2, goal: IVec2, algorithm: Algorithm) -> SteppedSearch {
    SteppedSearch::new(grid, start, goal, algorithm, &plain()).unwrap()
}

#[test]
fn each_algorithm_finds_the_path_that_it_promises() {
    use Algorithm::*;
    for_worlds(200, |random| {
        let grid = random.rich_grid(3..=24);
        let model = Model::of(&grid);
        let (start, goal) = (random.open_cell(&model), random.open_cell(&model));
        if !model.is_open(start) || !model.is_open(goal) {
            return;
        }
        let cheapest = model.costs_from(start).at(goal);
        let steps = model.dijkstra(&[start], |from, to| model.move_cost(from, to).map(|_| 1.0));
        for algorithm in [JumpPoint, AStar, Dijkstra, Greedy, BreadthFirst, DepthFirst] {
            let (mut search, stride) = (begin(&grid, start, goal, algorithm), random.u32(1..50));
            while *search.step(&grid, stride) == SearchState::Searching {}
            let SearchState::Found(path) = search.state() else {
                assert_eq!(*search.state(), SearchState::Failed(PathError::Unreachable));
                assert_eq!(cheapest, None);
                continue;
            };
            let walked = model.walk(path.cells());
            assert_eq!(path.end(), goal);
            model.assert_path(path, start, walked);
            match algorithm {
                JumpPoint | AStar | Dijkstra => assert_close(walked, cheapest.unwrap()),
                BreadthFirst => assert_eq!(Some(path.cells().len() as f64 - 1.0), steps.at(goal)),
                Greedy | DepthFirst => {}
            }
        }
    });
}

#[test]
fn it_shows_its_open_and_closed_cells() {
    let (grid, start, goal) = drawn("S~../...G", FOUR_WAY);
    let mut search = begin(&grid, start, goal, Algorithm::AStar);
    let shown = |cell, g, h, parent, list| SearchedCell {
        cell,
        g,
        h,
        f: g + h,
        parent,
        list,
    };
    let cells: Vec<_> = search.cells().collect();
    assert_eq!(cells, [shown(start, 0.0, 4.0, None, SearchList::Open)]);

    search.step(&grid, 1);
    assert_eq!((search.current(), search.expanded()), (Some(start), 1));
    assert_eq!(search.cells().count(), 3);
    for expected in [
        shown(start, 0.0, 4.0, None, SearchList::Closed),
        shown(ivec2(1, 1), 10.0, 3.0, Some(start), SearchList::Open),
        shown(ivec2(0, 0), 1.0, 3.0, Some(start), SearchList::Open),
    ] {
        assert_eq!(search.cell(expected.cell), Some(expected));
    }
    assert_eq!([search.cell(goal), search.cell(IVec2::MIN)], [None; 2]);
}

#[test]
fn better_informed_algorithms_expand_fewer_cells() {
    let mut grid = open(40, 40);
    grid.set_blocked_rect(IRect::new(20, 5, 20, 35), true)
        .unwrap();
    let expanded = [Algorithm::JumpPoint, Algorithm::AStar, Algorithm::Dijkstra].map(|algorithm| {
        let mut search = begin(&grid, ivec2(2, 20), ivec2(38, 20), algorithm);
        search.step(&grid, u32::MAX);
        search.expanded()
    });
    assert!(expanded.is_sorted_by(|a, b| a < b), "{expanded:?}");
}

#[test]
fn it_starts_again_when_the_grid_changes() {
    let (mut grid, start, goal) = drawn("S...G/.....", FOUR_WAY);
    let mut search = begin(&grid, start, goal, Algorithm::AStar);
    search.step(&grid, 3);
    grid.set_blocked(ivec2(1, 1), true).unwrap();
    assert!(matches!(search.step(&grid, 100), SearchState::Found(path) if path.cost() == 6.0));
    assert_eq!(
        *search.step(&open(2, 2), 1),
        SearchState::Failed(PathError::OutOfBounds)
    );
}
