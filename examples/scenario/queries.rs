//! Reads Moving AI `.scen` files.

use bevy::math::{IVec2, UVec2, ivec2};

const FIELDS: &str = "bucket, map, width, height, start x and y, goal x and y, and length";

pub struct Query {
    pub line: usize,
    pub start: IVec2,
    pub goal: IVec2,
    pub length: f32,
}

/// The queries for a map of this size. There is at least one.
pub fn parse(text: &str, size: UVec2) -> Result<Vec<Query>, String> {
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    let mut lines = lines.filter(|(text, _)| !text.trim().is_empty());
    match lines.next().map(|(text, _)| text.trim()) {
        Some("version 1" | "version 1.0") => {}
        _ => return Err("a scenario begins with `version 1`".into()),
    }
    let queries = lines.map(|(text, line)| {
        query(text, line, size).ok_or_else(|| format!("line {line}: expected {FIELDS}"))
    });
    let queries: Vec<_> = queries.collect::<Result<_, _>>()?;
    match queries.len() {
        0 => Err("the scenario has no queries".into()),
        _ => Ok(queries),
    }
}

fn query(text: &str, line: usize, size: UVec2) -> Option<Query> {
    let fields: Vec<_> = text.split_whitespace().collect();
    // The map's name may hold spaces, so count from the end.
    let [_, _, _, _, .., start_x, start_y, goal_x, goal_y, length] = fields[..] else {
        return None;
    };
    // A scenario counts y down from the top row.
    let cell = |x: &str, y: &str| {
        let [x, y] = [x, y].map(|field| field.parse::<u16>().ok().map(i32::from));
        Some(ivec2(x?, size.y as i32 - 1 - y?))
    };
    Some(Query {
        line,
        start: cell(start_x, start_y)?,
        goal: cell(goal_x, goal_y)?,
        length: length.parse().ok()?,
    })
}
