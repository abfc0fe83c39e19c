//! Adding links and land. The cost of each should not depend on how much there is already.

use anyhow::{Result, ensure};
use bevy::math::{IRect, IVec2, ivec2};
use bevy_gridpath::prelude::*;
use fastrand::Rng;

use crate::{
    measure::{cpu_timed, repeated},
    options::Options,
    report::{Report, Target::AtMost, line, units::time},
};

pub fn links(options: &Options, report: &mut Report) -> Result<()> {
    const SIDE: i32 = 1024;
    let mut rng = Rng::with_seed(options.seed);
    let mut per_link = |count: u32| {
        repeated(options, || {
            let mut cell = || ivec2(rng.i32(0..SIDE), rng.i32(0..SIDE));
            let links = (0..count).map(|_| Link::two_way(cell(), cell(), 5.0));
            let links: Vec<_> = links.filter(|link| link.from != link.to).collect();
            let mut grid = NavGrid::try_new(SIDE as u32, SIDE as u32)?;
            let (added, seconds) =
                cpu_timed(|| links.iter().try_for_each(|&link| grid.add_link(link)));
            added?;
            Ok(seconds / f64::from(count))
        })
    };
    let (few, many) = (per_link(10_000)?, per_link(100_000)?);
    let detail = format!("{} against {}", time(many), time(few));
    report.result(
        "Adding 100,000 links",
        "× as long for each as with 10,000",
        many / few,
        &detail,
        AtMost(2.0),
    );
    Ok(())
}

pub fn growth(report: &mut Report) -> Result<()> {
    let (small, large) = (double_by_columns(512)?, double_by_columns(4096)?);
    let rows = [("512²", small), ("4096²", large)].map(|(name, times)| line(name, times.map(time)));
    let title = "Growing a column at a time, to twice the width";
    report.table(
        title,
        &["for each new cell", "worst call"],
        rows.into_iter(),
    );
    let detail = format!(
        "{} against {}; worst call {}",
        time(large[0]),
        time(small[0]),
        time(large[1])
    );
    report.result(
        "Growing 4096² by columns",
        "× as long for each new cell as 512²",
        large[0] / small[0],
        &detail,
        AtMost(2.0),
    );
    Ok(())
}

/// The seconds for each new cell, and those of the longest call.
fn double_by_columns(side: i32) -> Result<[f64; 2]> {
    let mut grid = NavGrid::try_new(side as u32, side as u32)?;
    let (mut total, mut worst) = (0.0, 0.0_f64);
    for x in side..2 * side {
        let (grown, seconds) = cpu_timed(|| grid.grow(IRect::new(x, 0, x, side - 1)));
        grown?;
        (total, worst) = (total + seconds, worst.max(seconds));
    }
    let path = grid.find_path(IVec2::ZERO, ivec2(2 * side - 1, 0))?;
    ensure!(
        path.cost() == (2 * side - 1) as f32,
        "the new land is not open"
    );
    Ok([total / f64::from(side * side), worst])
}
