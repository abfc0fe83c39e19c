//! What a grid may take, and what it gives back.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

fn with_kinds(width: u32, height: u32, kinds: usize) -> NavGrid {
    let mut grid = NavGrid::new(width, height);
    for kind in 1..kinds {
        grid.add_walker(&kind.to_string(), default()).unwrap();
    }
    grid
}

#[test]
fn a_walker_over_the_limit_is_refused_but_one_may_be_replaced() {
    let mut grid = with_kinds(2, 2, 1024);
    let version = grid.version();
    let error = grid.add_walker("extra", default()).unwrap_err();
    assert!(
        error.to_string().contains("1025 kinds of walker"),
        "{error}"
    );
    assert_eq!(grid.version(), version);
    grid.add_walker("1", Walker::default().with_size(2))
        .unwrap();
}

#[test]
fn growth_that_the_walkers_do_not_fit_is_refused() {
    let mut grid = with_kinds(2, 2, 1024);
    let before = (grid.version(), grid.bounds(), grid.layout());
    let error = grid.grow(IRect::new(0, 0, 512, 511)).unwrap_err();
    assert!(error.to_string().contains("the limit is 1022"), "{error}");
    assert_eq!((grid.version(), grid.bounds(), grid.layout()), before);
    grid.grow(IRect::new(0, 0, 2, 2)).unwrap();
}

#[cfg(feature = "serde")]
#[test]
fn a_short_save_of_too_many_walkers_is_refused() {
    let mut save = serde_json::to_value(with_kinds(1, 1, 14)).unwrap();
    save["size"] = serde_json::json!([8192, 8192]);
    save["cells"][0]["count"] = (8192 * 8192).into();
    let error = serde_json::from_value::<NavGrid>(save).unwrap_err();
    assert!(error.to_string().contains("14 kinds of walker"), "{error}");
}

/// It reads the memory of the process, so it starts one in which no other test runs.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn search_memory_is_freed_with_the_grid() {
    use std::{env, fs, process::Command, sync::Barrier, thread};

    /// Makes the allocator hand large blocks back at once.
    const THRESHOLD: &str = "MALLOC_MMAP_THRESHOLD_";
    const THREADS: usize = 8;

    if env::var_os(THRESHOLD).is_none() {
        let alone = Command::new(env::current_exe().unwrap())
            .args(["--exact", thread::current().name().unwrap()])
            .env(THRESHOLD, "65536")
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&alone.stdout);
        return assert!(report.contains("1 passed"), "{report}");
    }
    let resident_kib = || {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let mut words = status.split_whitespace().skip_while(|it| *it != "RssAnon:");
        words.nth(1).unwrap().parse::<i64>().unwrap()
    };
    let other_grid = NavGrid::new(8, 8);
    let before = resident_kib();
    let grid = std::sync::Arc::new(NavGrid::new(700, 700));
    let turn = &Barrier::new(THREADS + 1);
    let (in_use, after) = thread::scope(|scope| {
        for grid in std::iter::repeat_n(grid.clone(), THREADS) {
            scope.spawn(move || {
                let range = grid
                    .movement_range(IVec2::ZERO, f32::INFINITY, &default())
                    .unwrap();
                drop((range, grid));
                // The thread lives on, as those of a task pool do.
                turn.wait();
                turn.wait();
            });
        }
        turn.wait();
        let in_use = resident_kib() - before;
        drop(grid);
        let after = resident_kib() - before;
        turn.wait();
        (in_use, after)
    });
    assert!(in_use > 32 << 10, "only {in_use} KiB were pooled");
    assert!(after < in_use / 10, "{after} of {in_use} KiB stay");
    drop(other_grid);
}
