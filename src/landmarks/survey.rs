//! Chooses landmarks: each is the cell furthest from all those before it.

use super::ruler::{AT_LANDMARK, Lane, Ruler};
use crate::{
    graph::{Graph, regions::Regions, spot::Spot},
    meter::{Meter, Progress, ready},
    search::open_list::OpenList,
};

/// A region with less than this share of the open cells is quick to search without landmarks.
const SMALL_REGION_DIVISOR: u64 = 16;
const SCANNED_PER_STEP: u64 = 128;

#[derive(Clone)]
pub struct Survey {
    ruler: Ruler,
    /// For each cell, its nearness to the nearest landmark so far.
    cover: Vec<u16>,
    pub chosen: Vec<Spot>,
    /// The next row to scan, and the least nearness in those before it.
    row: i32,
    furthest: Option<(u16, Spot)>,
    /// The longest distance from a first landmark, in ticks.
    reach: u64,
}

impl Survey {
    /// Starts from a corner of each large region.
    pub fn new(graph: &Graph, regions: &Regions, open: &mut OpenList) -> Self {
        let mut survey = Self {
            ruler: Ruler::rough(graph),
            cover: vec![0; graph.spot_count()],
            chosen: Vec::new(),
            row: 0,
            furthest: None,
            reach: 0,
        };
        open.reset(1);
        for region in regions.all() {
            if u64::from(region.cells) * SMALL_REGION_DIVISOR >= graph.open_cells() {
                survey.choose(graph, region.seed, open);
            }
        }
        survey
    }

    fn lane<'a>(&'a mut self, graph: &'a Graph) -> Lane<'a> {
        Lane {
            graph,
            nearness: &mut self.cover,
            stride: 1,
        }
    }

    fn choose(&mut self, graph: &Graph, spot: Spot, open: &mut OpenList) {
        self.chosen.push(spot);
        self.lane(graph).plant(spot, open);
    }

    /// Ends with up to `count` landmarks chosen, and gives a ruler that reaches between them.
    pub fn advance(
        &mut self,
        graph: &Graph,
        count: usize,
        open: &mut OpenList,
        meter: &mut Meter,
    ) -> Progress<Ruler> {
        loop {
            let ruler = self.ruler;
            ready!(self.lane(graph).flood(ruler, open, meter));
            let furthest = ready!(self.scan(graph, meter));
            let ticks = furthest.map_or(0, |(nearness, _)| AT_LANDMARK - nearness);
            self.reach = self.reach.max(ticks.into());
            match furthest {
                Some((_, spot)) if ticks > 0 && self.chosen.len() < count => {
                    open.reset(1);
                    self.choose(graph, spot, open);
                }
                _ => break,
            }
        }
        self.chosen.truncate(count);
        // Two landmarks may lie further apart than any does from the first.
        Progress::Done(Ruler::spanning(graph, self.reach * self.ruler.tick / 3 * 4))
    }

    /// Finds the reached cell of least nearness.
    fn scan(&mut self, graph: &Graph, meter: &mut Meter) -> Progress<Option<(u16, Spot)>> {
        let width = graph.extent().x as usize;
        while self.row < graph.extent().y {
            if meter.is_spent() {
                return Progress::Paused;
            }
            let row = &self.cover[self.row as usize * width..][..width];
            // Wrapping sends the zeros of cells never reached to the other end.
            let least = row
                .iter()
                .fold(u16::MAX, |least, near| least.min(near.wrapping_sub(1)));
            if let Some(least) = least.checked_add(1)
                && self.furthest.is_none_or(|(known, _)| least < known)
                && let Some(x) = row.iter().position(|&near| near == least)
            {
                self.furthest = Some((least, Spot::new(x as i32, self.row)));
            }
            meter.spend((width as u64).div_ceil(SCANNED_PER_STEP));
            self.row += 1;
        }
        self.row = 0;
        Progress::Done(self.furthest.take())
    }
}
