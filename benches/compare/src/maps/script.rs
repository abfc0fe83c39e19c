//! Scenarios in which the map changes between queries, in the format of the Grid-based Path
//! Planning Competition.

use std::path::Path;

use anyhow::{Context, Result, bail};
use bevy::math::{IVec2, ivec2};

use super::{
    PLAIN, Query, Terrain,
    public::{files, parse_cell, parse_map, parse_query, read},
};
use crate::options::Options;

pub struct Script {
    pub name: String,
    /// The map before the first command.
    pub terrain: Terrain,
    pub commands: Vec<Command>,
}

pub enum Command {
    /// Everything written between two queries: cells, and their new costs.
    Write(Vec<(IVec2, u8)>),
    Ask(Query),
}

/// Every chosen `.scen` of `edits/`, with the patches of its `.patch`.
pub fn scripts(options: &Options) -> Result<Vec<Script>> {
    let files = files(options, "edits", "scen")?.into_iter();
    files
        .map(|(name, path)| load(name, &path).with_context(|| path.display().to_string()))
        .collect()
}

fn load(name: String, path: &Path) -> Result<Script> {
    let patches = parse_patches(&read(&path.with_extension("patch"))?)?;
    let text = read(path)?;
    let (header, body) = text.split_once("commands").context("no `commands` line")?;
    let size = ivec2(
        header_value(header, "width")?,
        header_value(header, "height")?,
    );

    let mut commands = Vec::new();
    for line in body.lines() {
        match line.split_whitespace().collect::<Vec<_>>().as_slice() {
            [] => {}
            ["Q", _bucket, query @ ..] => commands.push(Command::Ask(parse_query(query, size)?)),
            ["P", _bucket, id, x, row] => {
                let patch = patches.get(id.parse::<usize>()?);
                let patch = patch.with_context(|| format!("no patch {id}"))?;
                let bottom_left = parse_cell(x, row, size)? - ivec2(0, patch.size.y - 1);
                let writes = patch.cells().map(|cell| (bottom_left + cell, patch[cell]));
                match commands.last_mut() {
                    Some(Command::Write(batch)) => batch.extend(writes),
                    _ => commands.push(Command::Write(writes.collect())),
                }
            }
            _ => bail!("unknown command `{line}`"),
        }
    }
    Ok(Script {
        name,
        terrain: Terrain::from_fn(size, |_| PLAIN),
        commands,
    })
}

fn header_value(header: &str, key: &str) -> Result<i32> {
    let value = header.lines().find_map(|line| line.strip_prefix(key));
    Ok(value
        .with_context(|| format!("no `{key}` line"))?
        .trim()
        .parse()?)
}

/// A patch is laid out as a `.map` is.
fn parse_patches(text: &str) -> Result<Vec<Terrain>> {
    text.split("\npatch ").skip(1).map(parse_map).collect()
}
