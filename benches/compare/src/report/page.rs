//! Writes figures into a Markdown page, and leaves its prose and other figures as they are.

use std::{fs, path::Path};

use anyhow::{Context, Result};

use super::{Report, SUMMARY_HEADER};

/// Rewrites lines of the summary. Those that the page lacks are added to its end.
pub fn update(page: &Path, report: &Report) -> Result<()> {
    let text = fs::read_to_string(page).with_context(|| format!("reading {}", page.display()))?;
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    let header = lines.iter().position(|line| line == SUMMARY_HEADER);
    let header = header.with_context(|| format!("the page has no line `{SUMMARY_HEADER}`"))?;
    for (name, figures) in &report.summary {
        let line = format!("{name}{figures}");
        match lines.iter().position(|old| old.starts_with(name)) {
            Some(at) => lines[at] = line,
            None => lines.insert(end_of_table(&lines, header), line),
        }
    }
    fs::write(page, lines.join("\n") + "\n").with_context(|| format!("writing {}", page.display()))
}

fn end_of_table(lines: &[String], start: usize) -> usize {
    let rows = lines[start..]
        .iter()
        .take_while(|line| line.starts_with('|'));
    start + rows.count()
}
