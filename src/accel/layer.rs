//! One kind of walker's graph with its speed-up tables, kept in step with edits.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    task::{Poll, ready},
};

use bevy::math::{IRect, IVec2};

use super::landmarks::Landmarks;
use crate::{
    graph::{regions::Regions, walker_graph::Graph},
    map::{cells::Map, journal::Effect, profile::Profile},
    search::scratch::ScratchPool,
    work::budget::WorkBudget,
};

/// Below this many open cells, searches are too short for landmarks to pay.
const FEWEST_CELLS_FOR_LANDMARKS: u64 = 256;
/// A table is built once searches have cost its price divided by this.
const FIRST_BUILD_DIVISOR: u64 = 4;
/// A stale table is built again once searches have cost this many times its price.
const RENEWAL_FACTOR: u64 = 4;
/// Preparing makes a table again once the changed cells exceed the open cells divided by this.
const REMODELLED_DIVISOR: u64 = 4;
/// An edit of more cells than this drops the tables instead of repairing them.
const MOST_REPAIRED_CHANGES: usize = 1 << 14;

pub struct NavLayer {
    pub graph: Graph,
    pub regions: Regions,
    pub landmarks: Landmarks,
    /// Shared by all kinds of walker, and by clones of the grid.
    pub pool: ScratchPool,
    /// The steps searched since the landmarks were begun.
    searched: AtomicU64,
    /// The cells that changed since then.
    changed: u64,
}

impl Clone for NavLayer {
    fn clone(&self) -> Self {
        Self {
            graph: self.graph.clone(),
            regions: self.regions.clone(),
            landmarks: self.landmarks.clone(),
            pool: self.pool.clone(),
            searched: self.searched.load(Ordering::Relaxed).into(),
            changed: self.changed,
        }
    }
}

impl NavLayer {
    pub fn new(map: &Map, profile: Profile, pool: ScratchPool) -> Self {
        Self {
            graph: Graph::new(map, profile),
            regions: Regions::default(),
            landmarks: Landmarks::default(),
            pool,
            searched: AtomicU64::new(0),
            changed: 0,
        }
    }

    /// Reads the cells of `edited` from the map again.
    pub fn update(&mut self, map: &Map, edited: IRect) -> Effect {
        let (mut effect, mut changes) = (Effect::default(), Vec::new());
        self.graph.update(map, edited, |change| {
            effect |= change.effect();
            if changes.len() <= MOST_REPAIRED_CHANGES {
                changes.push(change);
            }
        });
        self.changed += changes.len() as u64;
        if changes.len() > MOST_REPAIRED_CHANGES {
            self.regions = Regions::default();
            self.landmarks.discard();
            return effect;
        }
        self.regions.edited(&self.graph, &changes);
        for change in changes.iter().filter(|change| change.effect().decreased) {
            self.landmarks.note_decrease(&self.graph, change.node);
        }
        effect
    }

    /// Adds, reprices or removes one way of a link.
    pub fn set_link(&mut self, from: IVec2, to: IVec2, units: Option<u64>) {
        let ends = self.graph.set_link(from, to, units);
        self.regions.relinked(&self.graph, ends);
        self.landmarks.note_decrease(&self.graph, ends[0]);
        self.changed += 1;
    }

    pub fn count_search(&self, steps: u64) {
        self.searched.fetch_add(steps, Ordering::Relaxed);
    }

    /// Labels regions, and builds or repairs landmarks in at most `bytes` once they are worth their
    /// cost.
    pub fn upkeep(&mut self, bytes: usize, budget: &mut WorkBudget) -> Poll<()> {
        ready!(self.regions.upkeep(&self.graph, budget));
        let count = self.landmarks_within(bytes);
        if count > 0 && self.regions.are_labelled() && self.is_worth_building(count) {
            self.begin_landmarks(count);
        }
        self.landmarks.upkeep(&self.graph, budget)
    }

    pub fn prepare(&mut self, bytes: usize) {
        self.regions.skip_pause();
        WorkBudget::finish(|budget| self.regions.upkeep(&self.graph, budget));
        let count = self.landmarks_within(bytes);
        // A game may prepare after every edit, so a table in use is not renewed for a few walls.
        let still_loading = *self.searched.get_mut() == 0 && self.is_stale();
        let remodelled = self.changed > self.graph.open_cells() / REMODELLED_DIVISOR;
        let outdated = still_loading || remodelled || self.is_worth_building(count);
        if count > 0 && (self.landmarks.is_absent() || outdated) {
            self.begin_landmarks(count);
        }
        self.landmarks.finish(&self.graph);
    }

    /// Whether searches have cost enough to pay for a new table.
    fn is_worth_building(&self, count: usize) -> bool {
        let price = self.graph.open_cells() * count as u64;
        let searched = self.searched.load(Ordering::Relaxed);
        if self.landmarks.is_absent() {
            searched > price / FIRST_BUILD_DIVISOR
        } else {
            self.is_stale() && searched > price * RENEWAL_FACTOR
        }
    }

    /// Whether enough has changed that new landmarks would estimate better. A line of cells across
    /// the grid is enough.
    fn is_stale(&self) -> bool {
        self.changed.saturating_mul(self.changed) > self.graph.open_cells() / 4
    }

    fn landmarks_within(&self, bytes: usize) -> usize {
        if self.graph.open_cells() < FEWEST_CELLS_FOR_LANDMARKS {
            return 0;
        }
        Landmarks::landmarks_within(&self.graph, bytes)
    }

    fn begin_landmarks(&mut self, count: usize) {
        (*self.searched.get_mut(), self.changed) = (0, 0);
        self.landmarks.begin(&self.graph, &self.regions, count);
    }
}
