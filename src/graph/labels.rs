//! Labels the connected regions of a graph, a row at a time.
//!
//! Labels belong to runs of open cells, not to cells, so they take a few bits a cell.

use std::ops::Range;

use bevy::platform::collections::HashMap;

use super::{
    bitboard::{LineAxis, WORD_BITS},
    node::NodeId,
    walker_graph::Graph,
};

pub type RegionId = u32;

#[derive(Clone, Copy)]
pub struct Region {
    /// The region into which this one was merged, or else its own id.
    parent: RegionId,
    pub cells: u32,
    /// The region's lowest, leftmost cell when it was labelled.
    pub seed: NodeId,
}

#[derive(Clone, Default)]
pub struct Labels {
    words_per_row: usize,
    /// The cells that were open when their row was read.
    open: Vec<u64>,
    /// For each word of `open`, how many runs start before it.
    runs_before: Vec<u32>,
    /// Each run's region. While rows are still read, an earlier run of the same region.
    runs: Vec<u32>,
    regions: Vec<Region>,
    /// The cells that opened after their row was read.
    added: HashMap<NodeId, RegionId>,
}

impl Labels {
    /// Labels for `graph`, to be filled by [`Self::read_row`] for every row in turn, and then by
    /// [`Self::label_row`] for every row in turn.
    pub fn new(graph: &Graph) -> Self {
        let words_per_row = (graph.extent().x as usize).div_ceil(WORD_BITS as usize);
        let words = words_per_row * graph.extent().y as usize;
        Self {
            words_per_row,
            open: Vec::with_capacity(words),
            runs_before: Vec::with_capacity(words),
            ..Self::default()
        }
    }

    /// Joins the runs of a row to those below it. Returns the words and runs that it handled.
    pub fn read_row(&mut self, graph: &Graph, y: i32) -> usize {
        let first_run = self.runs.len();
        for closed in graph.closed(LineAxis::Rows).line(y) {
            let runs = self.runs.len() as u32;
            self.open.push(!closed);
            self.runs_before.push(runs);
            let starting = run_starts(&self.open, self.open.len() - 1).count_ones();
            self.runs.extend(runs..runs + starting);
        }
        if y > 0 {
            let reach = i32::from(graph.rules.movement.allows_diagonal(0));
            let rows = [y - 1, y].map(|y| self.row(y));
            let [mut lower, mut upper] =
                rows.map(|words| runs_in(&self.open, &self.runs_before, words).peekable());
            while let (Some((low_run, low)), Some((up_run, up))) = (lower.peek(), upper.peek()) {
                if low.start < up.end + reach && up.start < low.end + reach {
                    join_runs(&mut self.runs, *low_run, *up_run);
                }
                if low.end < up.end {
                    lower.next();
                } else {
                    upper.next();
                }
            }
        }
        self.words_per_row + self.runs.len() - first_run
    }

    /// Gives the runs of a row their regions. Returns the words and runs that it handled.
    pub fn label_row(&mut self, y: i32) -> usize {
        let mut work = self.words_per_row;
        for (run, span) in runs_in(&self.open, &self.runs_before, self.row(y)) {
            let earlier = self.runs[run as usize];
            let region = if earlier == run {
                new_region(&mut self.regions, NodeId::new(span.start, y))
            } else {
                self.runs[earlier as usize]
            };
            self.runs[run as usize] = region;
            self.regions[region as usize].cells += span.len() as u32;
            work += 1;
        }
        work
    }

    fn row(&self, y: i32) -> Range<usize> {
        let first = y as usize * self.words_per_row;
        first..first + self.words_per_row
    }

    /// The region of a cell. A cell keeps its label when it closes.
    #[inline]
    pub fn region_of(&self, node: NodeId) -> Option<RegionId> {
        let word = self.row(node.y()).start + (node.x() / WORD_BITS) as usize;
        let bit = node.x() % WORD_BITS;
        let mut region = if self.open[word] >> bit & 1 == 1 {
            let started = (run_starts(&self.open, word) << (WORD_BITS - 1 - bit)).count_ones();
            self.runs[(self.runs_before[word] + started - 1) as usize]
        } else {
            *self.added.get(&node)?
        };
        while self.regions[region as usize].parent != region {
            region = self.regions[region as usize].parent;
        }
        Some(region)
    }

    fn region_or_new(&mut self, node: NodeId) -> RegionId {
        self.region_of(node).unwrap_or_else(|| {
            let region = new_region(&mut self.regions, node);
            self.regions[region as usize].cells = 1;
            self.added.insert(node, region);
            region
        })
    }

    /// Puts two cells into one region, labelling either if it has no label.
    pub fn join(&mut self, a: NodeId, b: NodeId) {
        let mut pair = [a, b].map(|node| self.region_or_new(node) as usize);
        pair.sort_by_key(|&region| self.regions[region].cells);
        let [smaller, larger] = pair;
        if smaller != larger {
            self.regions[smaller].parent = larger as RegionId;
            self.regions[larger].cells += self.regions[smaller].cells;
        }
    }

    /// Every region that has not been merged into another.
    pub fn regions(&self) -> impl Iterator<Item = Region> {
        let numbered = self.regions.iter().zip(0..);
        numbered.filter_map(|(&region, id)| (region.parent == id).then_some(region))
    }

    pub fn added_cells(&self) -> usize {
        self.added.len()
    }
}

fn new_region(regions: &mut Vec<Region>, seed: NodeId) -> RegionId {
    let parent = regions.len() as RegionId;
    regions.push(Region {
        parent,
        cells: 0,
        seed,
    });
    parent
}

/// The bits of a word shifted up by one cell. Rows end in the closed border, so none carries over.
#[inline]
fn shifted(open: &[u64], word: usize) -> u64 {
    let before = word.checked_sub(1).map_or(0, |before| open[before]);
    open[word] << 1 | before >> (WORD_BITS - 1)
}

#[inline]
fn run_starts(open: &[u64], word: usize) -> u64 {
    open[word] & !shifted(open, word)
}

/// The number and the columns of each run in a row's words.
fn runs_in<'a>(
    open: &'a [u64],
    runs_before: &[u32],
    words: Range<usize>,
) -> impl Iterator<Item = (u32, Range<i32>)> + use<'a> {
    let numbers = runs_before[words.start]..;
    let mut edges = words.zip(0..).flat_map(move |(word, column)| {
        let mut edges = open[word] ^ shifted(open, word);
        std::iter::from_fn(move || {
            let bit = (edges != 0).then(|| edges.trailing_zeros() as i32)?;
            edges &= edges - 1;
            Some(column * WORD_BITS + bit)
        })
    });
    numbers.zip(std::iter::from_fn(move || {
        Some(edges.next()?..edges.next()?)
    }))
}

/// Union-find, in which every run points to an earlier one or to itself.
fn join_runs(runs: &mut [u32], a: u32, b: u32) {
    let [a, b] = [a, b].map(|mut run| {
        while runs[run as usize] != run {
            runs[run as usize] = runs[runs[run as usize] as usize];
            run = runs[run as usize];
        }
        run
    });
    runs[a.max(b) as usize] = a.min(b);
}
