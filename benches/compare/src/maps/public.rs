//! Moving AI maps and scenarios, read from the folder that the user names.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use bevy::math::{IVec2, ivec2};

use super::{PLAIN, Query, Terrain, WALL, Workload};
use crate::options::Options;

/// Every chosen `.map` of `bench/`, with the queries of its `.map.scen`.
pub fn workloads(options: &Options, count: usize) -> Result<Vec<Workload>> {
    let load = |(name, path): (String, PathBuf)| {
        let terrain = parse_map(&read(&path)?).with_context(|| path.display().to_string())?;
        let scenario = path.with_extension("map.scen");
        let pool = parse_scenario(&read(&scenario)?, terrain.size)
            .with_context(|| scenario.display().to_string())?;
        Ok(Workload::new(name, terrain, &pool, count, options.seed))
    };
    files(options, "bench", "map")?
        .into_iter()
        .map(load)
        .collect()
}

/// Every chosen `.map` of `terrain/`, whose swamp, water and forest have costs.
pub fn weighted_maps(options: &Options) -> Result<Vec<(String, Terrain)>> {
    let cost = |symbol| match symbol {
        b'S' => 3,
        b'W' => 6,
        b'T' => 12,
        other => wall_or_plain(other),
    };
    let load = |(name, path): (String, PathBuf)| Ok((name, parse_costs(&read(&path)?, cost)?));
    files(options, "terrain", "map")?
        .into_iter()
        .map(load)
        .collect()
}

/// The names and paths of the chosen files in one part of the maps folder, sorted by name.
pub fn files(options: &Options, part: &str, extension: &str) -> Result<Vec<(String, PathBuf)>> {
    let maps = options.maps.as_ref();
    let folder = maps
        .context("this suite reads public maps: pass --maps FOLDER")?
        .join(part);
    let mut files = Vec::new();
    for entry in fs::read_dir(&folder).with_context(|| format!("reading {}", folder.display()))? {
        let path = entry?.path();
        if let Some(name) = path.file_stem()
            && path.extension().is_some_and(|found| found == extension)
        {
            files.push((name.to_string_lossy().into_owned(), path));
        }
    }
    ensure!(
        !files.is_empty(),
        "{} holds no .{extension} file",
        folder.display()
    );
    files.retain(|(name, _)| options.wants(name));
    files.sort_by_key(|(name, _)| name.to_lowercase());
    Ok(files)
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))
}

pub fn parse_map(text: &str) -> Result<Terrain> {
    parse_costs(text, wall_or_plain)
}

fn wall_or_plain(symbol: u8) -> u8 {
    match symbol {
        b'.' | b'G' | b'S' => PLAIN,
        _ => WALL,
    }
}

fn parse_costs(text: &str, cost: fn(u8) -> u8) -> Result<Terrain> {
    let rows = text.lines().skip_while(|line| line.trim() != "map").skip(1);
    let mut rows: Vec<_> = rows
        .map(|row| row.trim().as_bytes())
        .filter(|row| !row.is_empty())
        .collect();
    rows.reverse();
    let width = rows.first().context("the map has no rows")?.len();
    ensure!(
        rows.iter().all(|row| row.len() == width),
        "the rows differ in length"
    );
    let cost = |cell: IVec2| cost(rows[cell.y as usize][cell.x as usize]);
    Ok(Terrain::from_fn(
        ivec2(width as i32, rows.len() as i32),
        cost,
    ))
}

pub fn parse_scenario(text: &str, size: IVec2) -> Result<Vec<Query>> {
    /// A line opens with its bucket, the map's name, width and height.
    const LEADING_FIELDS: usize = 4;
    let lines = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let queries = lines.map(|line| {
        let fields: Vec<_> = line.split_whitespace().skip(LEADING_FIELDS).collect();
        parse_query(&fields, size).with_context(|| format!("in the line `{line}`"))
    });
    let queries: Vec<_> = queries.collect::<Result<_>>()?;
    ensure!(!queries.is_empty(), "the scenario has no queries");
    Ok(queries)
}

pub(super) fn parse_query(fields: &[&str], size: IVec2) -> Result<Query> {
    let [start_x, start_y, goal_x, goal_y, length] = fields else {
        bail!("expected a start, a goal and a length");
    };
    Ok(Query {
        start: parse_cell(start_x, start_y, size)?,
        goal: parse_cell(goal_x, goal_y, size)?,
        published: Some(length.parse()?),
    })
}

/// Scenarios count rows from the top, and grids from the bottom.
pub(super) fn parse_cell(x: &str, row: &str, size: IVec2) -> Result<IVec2> {
    let (x, row) = (x.parse()?, row.parse()?);
    let inside = (0..size.x).contains(&x) && (0..size.y).contains(&row);
    ensure!(inside, "({x}, {row}) is outside the map");
    Ok(ivec2(x, size.y - 1 - row))
}
