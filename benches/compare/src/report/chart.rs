//! An SVG chart of times: a line for each map, with a dot for each contestant on a log scale.

use std::path::Path;

use anyhow::{Context, Result};
use svg::{
    Document,
    node::element::{Circle, Rectangle, Text},
};

use super::units::time;
use crate::{contestants::Contestant, race::Results};

const WIDTH: f64 = 820.0;
const LINE: f64 = 24.0;
const PLOT_LEFT: f64 = 140.0;
const PLOT_RIGHT: f64 = WIDTH - 2.0 * LINE;
const DOT: f64 = 6.0;
const LEGEND_COLUMNS: usize = 4;
/// The chart brings its own background, so that it reads the same on light and dark pages.
const PAPER: &str = "#fafafa";
const RULE: &str = "#dddddd";

pub fn write(path: &Path, title: &str, results: &Results) -> Result<()> {
    let outcomes = || results.maps.iter().flat_map(|(_, row)| row);
    let powers = || outcomes().map(|outcome| outcome.per_query.log10().floor() as i32);
    let (least, most) = powers()
        .min()
        .zip(powers().max())
        .context("nothing to chart")?;
    let x = |seconds: f64| {
        let share = (seconds.log10() - f64::from(least)) / f64::from(most + 1 - least);
        (PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * share).round()
    };
    let top = LINE * (results.contestants.len().div_ceil(LEGEND_COLUMNS) + 2) as f64;
    let plot_height = LINE * results.maps.len() as f64;
    let height = top + plot_height + 1.5 * LINE;

    let title = format!("{title}: time per query (further left is faster)");
    let mut chart = Document::new()
        .set("viewBox", (0.0, 0.0, WIDTH, height))
        .set("width", WIDTH)
        .set("font-family", "sans-serif")
        .set("font-size", 13)
        .add(rectangle(0.0, 0.0, WIDTH, height, PAPER))
        .add(text(LINE, LINE, title).set("font-weight", "bold"));
    for (index, &contestant) in results.contestants.iter().enumerate() {
        let left =
            LINE + DOT + (index % LEGEND_COLUMNS) as f64 * PLOT_RIGHT / LEGEND_COLUMNS as f64;
        let y = LINE * (index / LEGEND_COLUMNS + 2) as f64;
        let owner = if contestant.is_rival() {
            ""
        } else {
            "bevy_gridpath, "
        };
        chart = chart.add(dot(left, y, contestant)).add(text(
            left + 2.0 * DOT,
            y,
            format!("{owner}{contestant}"),
        ));
    }
    for seconds in (least..=most + 1).map(|power| 10_f64.powi(power)) {
        let label = time(seconds).replace(".00 ", " ").replace(".0 ", " ");
        let label = text(x(seconds), height - LINE, label).set("text-anchor", "middle");
        chart = chart
            .add(rectangle(x(seconds), top, 1.0, plot_height, RULE))
            .add(label);
    }
    for (index, (name, row)) in results.maps.iter().enumerate() {
        let y = top + LINE * (index as f64 + 0.5);
        chart = chart.add(text(LINE, y, name)).add(rectangle(
            PLOT_LEFT,
            y,
            PLOT_RIGHT - PLOT_LEFT,
            1.0,
            RULE,
        ));
        for (outcome, &contestant) in row.iter().zip(&results.contestants).rev() {
            chart = chart.add(dot(x(outcome.per_query), y, contestant));
        }
    }
    svg::save(path, &chart).with_context(|| format!("writing {}", path.display()))
}

/// In Okabe and Ito's palette for colour-blind readers, with the blues for us.
fn dot(x: f64, y: f64, contestant: Contestant) -> Circle {
    let colour = match contestant {
        Contestant::Prepared | Contestant::PreparedOnce | Contestant::App => "#0072b2",
        Contestant::Unprepared => "#56b4e9",
        Contestant::Pathfinding => "#d55e00",
        Contestant::GridPathfinding | Contestant::Hexx => "#e69f00",
        Contestant::NorthstarAstar => "#009e73",
        Contestant::NorthstarHpa => "#cc79a7",
        Contestant::NorthstarCoarse => "#555555",
    };
    let circle = Circle::new().set("cx", x).set("cy", y).set("r", DOT);
    circle.set("fill", colour).set("stroke", PAPER)
}

fn rectangle(x: f64, y: f64, width: f64, height: f64, fill: &str) -> Rectangle {
    let rectangle = Rectangle::new().set("x", x).set("y", y).set("fill", fill);
    rectangle.set("width", width).set("height", height)
}

fn text(x: f64, y: f64, content: impl Into<String>) -> Text {
    Text::new(content)
        .set("x", x)
        .set("y", y)
        .set("dy", "0.35em")
}
