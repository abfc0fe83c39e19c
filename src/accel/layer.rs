//! One kind of walker's graph with its speed-up tables, kept in step with edits.

use super::background::discard;
use crate::map::{addresses::Addresses, numbering::Numbering};
use std::sync::Arc;
use std::{
    sync::atomic::{AtomicU64, Ordering},
    task::{Poll, ready},
};

use bevy::math::{IRect, IVec2};

use super::{
    background::BackgroundBuild,
    hierarchy::Hierarchy,
    landmarks::selection::LandmarkSelection,
    recent_rises::RecentRises,
    tables::{TablePlan, Tables},
};
use crate::{
    graph::{
        node::NodeId,
        regions::Regions,
        walker_graph::{Change, Graph},
    },
    map::{cells::Map, journal::Effect, profile::Profile},
    search::scratch::ScratchPool,
    work::budget::WorkBudget,
};

/// A table is built once searches have cost its price divided by this.
const FIRST_BUILD_DIVISOR: u64 = 4;
/// On a thread it takes nothing from the searches, and is built this many times sooner.
const SOONER_ON_A_THREAD: u64 = 16;
/// A stale table is built again once searches have cost this many times its price.
const RENEWAL_FACTOR: u64 = 4;
/// Tables that cost fewer steps than this are built within a few frames, and need no thread.
const WORTH_A_THREAD: u64 = 1 << 17;
/// Where one repair needed a thread, so will the next. For this many turns the budget is left to
/// the searches.
const REST_AFTER_THREAD: u32 = 120;
/// Preparing makes a table again once the changed cells exceed the open cells divided by this.
const REMODELLED_DIVISOR: u64 = 4;
/// An edit of more cells than this drops the tables instead of repairing them.
const MOST_REPAIRED_CHANGES: usize = 1 << 14;

pub struct NavLayer {
    pub graph: Graph,
    pub regions: Regions,
    /// A thread holds them for a moment, to copy them.
    pub tables: Option<Arc<Tables>>,
    /// How often the tables have been replaced.
    pub edition: u32,
    background: Option<BackgroundBuild>,
    /// Shared by all kinds of walker, and by clones of the grid.
    pub pool: ScratchPool,
    /// The steps searched since the tables were begun.
    searched: AtomicU64,
    /// The cells that changed since then, and have not changed back.
    changed: u64,
    /// The part of `searched` that the tables have been told of.
    reported: u64,
    /// False once a hierarchy has outgrown its memory.
    may_have_hierarchy: bool,
    rises: RecentRises,
    /// For so many more turns, repairs are left to the next thread.
    rest: u32,
}

impl Clone for NavLayer {
    fn clone(&self) -> Self {
        Self {
            graph: self.graph.clone(),
            regions: self.regions.clone(),
            tables: self.tables.clone(),
            edition: self.edition,
            background: None,
            pool: self.pool.clone(),
            searched: self.searched.load(Ordering::Relaxed).into(),
            changed: self.changed,
            reported: self.reported,
            may_have_hierarchy: self.may_have_hierarchy,
            rises: self.rises.clone(),
            rest: 0,
        }
    }
}

impl NavLayer {
    pub fn new(map: &Map, profile: Profile, pool: ScratchPool) -> Self {
        Self {
            graph: Graph::new(map, profile),
            regions: Regions::default(),
            tables: None,
            edition: 0,
            background: None,
            pool,
            searched: AtomicU64::new(0),
            changed: 0,
            reported: 0,
            may_have_hierarchy: true,
            rises: RecentRises::default(),
            rest: 0,
        }
    }

    /// Reads the cells of `edited` from the map again, and reports each whose cost changed.
    pub fn update(&mut self, map: &Map, edited: IRect, mut report: impl FnMut(Change)) -> Effect {
        let (mut effect, mut changes) = (Effect::default(), Vec::new());
        self.graph.update(map, edited, |change| {
            effect |= change.effect();
            report(change);
            if changes.len() <= MOST_REPAIRED_CHANGES {
                changes.push(change);
            }
        });
        let base = self.tables.as_ref().map(|tables| &tables.base);
        let is_undone = |it: &&Change| base.is_some_and(|base| base.cost(it.node) == it.after);
        let undone = changes.iter().filter(is_undone).count() as u64;
        self.changed = (self.changed + changes.len() as u64).saturating_sub(2 * undone);
        if changes.len() > MOST_REPAIRED_CHANGES {
            self.regions = Regions::default();
            self.drop_tables();
            return effect;
        }
        // Until the first search, the game is still making its level.
        if self.tables.is_some() || self.background.is_some() || *self.searched.get_mut() > 0 {
            self.rises.note(&changes);
        }
        self.regions.edited(&self.graph, &changes);
        for change in changes.iter().filter(|change| change.effect().decreased) {
            self.note_decrease(change.node);
        }
        effect
    }

    /// Reads the edges of `edited` from the map again.
    pub fn update_sides(&mut self, map: &Map, edited: IRect) {
        let changed = self.graph.update_sides(map, edited);
        self.regions.sides_changed(&changed);
        self.changed += changed.len() as u64;
        changed
            .into_iter()
            .for_each(|node| self.note_decrease(node));
    }

    /// Gives the cells other nodes. The tables stay if they still fit into `bytes`.
    pub fn renumber(&mut self, numbering: Numbering, bytes: usize) {
        self.graph = self.graph.renumbered(numbering);
        (self.regions, self.rises, self.background) = Default::default();
        self.tables
            .take_if(|it| Arc::make_mut(it).renumber(numbering).is_none() || it.bytes() > bytes);
    }

    /// Takes in more cells, for which there is room. They are closed until they are updated.
    pub fn grow(&mut self, addresses: Addresses, bytes: usize) {
        self.graph.numbering.addresses = addresses;
        self.tables
            .iter_mut()
            .for_each(|it| Arc::make_mut(it).grow(addresses, bytes));
        // The last one may only have outgrown its partition.
        self.may_have_hierarchy = true;
    }

    /// Adds, reprices or removes one way of a link.
    pub fn set_link(&mut self, from: IVec2, to: IVec2, units: Option<u64>) {
        let ends = self.graph.set_link(from, to, units);
        self.regions.relinked();
        self.note_decrease(ends[0]);
        self.changed += 1;
    }

    fn note_decrease(&mut self, node: NodeId) {
        self.tables
            .take_if(|tables| Arc::make_mut(tables).follow(&self.graph, node).is_none());
        self.background.take_if(|build| {
            build.decreased.push(node);
            build.decreased.len() > MOST_REPAIRED_CHANGES
        });
    }

    pub fn drop_tables(&mut self) {
        (self.tables, self.background) = (None, None);
    }

    pub fn count_search(&self, steps: u64) {
        self.searched.fetch_add(steps, Ordering::Relaxed);
    }

    /// Labels regions, and builds or repairs tables in at most `bytes` once they are worth their cost.
    /// Under a budget of time, they are built in the background.
    pub fn upkeep(&mut self, bytes: usize, budget: &mut WorkBudget) -> Poll<()> {
        self.rises.end_turn();
        ready!(self.receive_tables(budget));
        ready!(self.regions.upkeep(&self.graph, budget));
        if let Some(plan) = self.plan(bytes)
            && self.background.is_none()
            && self.regions.are_labelled()
            && let is_for_thread = (budget.has_deadline()
                && plan.price(&self.graph) > WORTH_A_THREAD
                && BackgroundBuild::is_possible())
            && self.is_worth_building(plan, is_for_thread)
        {
            self.begin_tables(plan, is_for_thread);
        }
        let is_behind =
            |tables: &&Arc<Tables>| tables.hierarchy().is_some_and(Hierarchy::is_behind);
        if let Some(tables) = self.tables.as_ref().filter(is_behind)
            && self.background.is_none()
            && budget.has_deadline()
            && BackgroundBuild::is_possible()
        {
            self.background = BackgroundBuild::repair(tables.clone());
            self.rest = REST_AFTER_THREAD;
        }
        self.rest = self.rest.saturating_sub(1);
        // A thread's first tables serve for some time, but older ones are about to be replaced.
        let tables = self
            .tables
            .as_mut()
            .filter(|_| self.rest == 0 && self.background.as_ref().is_none_or(|it| it.has_sent));
        let searched = *self.searched.get_mut();
        let searched = searched.saturating_sub(std::mem::replace(&mut self.reported, searched));
        tables.map_or(Poll::Ready(()), |tables| {
            Arc::make_mut(tables).upkeep(searched, budget)
        })
    }

    /// What to build in this memory. Drops a hierarchy that has proved too large for it.
    fn plan(&mut self, bytes: usize) -> Option<TablePlan> {
        let is_too_large =
            |tables: &mut Arc<Tables>| tables.hierarchy().is_some_and(Hierarchy::is_too_large);
        self.may_have_hierarchy &= self.tables.take_if(is_too_large).is_none();
        TablePlan::within(&self.graph, bytes, self.may_have_hierarchy)
    }

    fn receive_tables(&mut self, budget: &mut WorkBudget) -> Poll<()> {
        if let Some(build) = &mut self.background
            && let Some(tables) = ready!(build.receive(&self.graph, budget))
        {
            self.tables
                .replace(tables.into())
                .into_iter()
                .for_each(discard);
            self.edition = self.edition.wrapping_add(1);
        }
        self.background.take_if(|build| build.is_done());
        Poll::Ready(())
    }

    pub fn prepare(&mut self, bytes: usize) {
        self.rises = RecentRises::default();
        self.regions.skip_pause();
        WorkBudget::finish(|budget| self.regions.upkeep(&self.graph, budget));
        // A game may prepare after every edit, so a table in use is not renewed for a few walls.
        let still_loading = *self.searched.get_mut() == 0 && self.is_stale();
        let remodelled = self.changed > self.graph.open_cells() / REMODELLED_DIVISOR;
        let is_unfinished = self.background.take().is_some() || self.tables.is_none();
        if let Some(plan) = self.plan(bytes)
            && (is_unfinished || still_loading || remodelled || self.is_worth_building(plan, false))
        {
            self.begin_tables(plan, false);
        }
        self.tables
            .iter_mut()
            .map(Arc::make_mut)
            .for_each(Tables::finish);
        if self.tables.is_some() && self.plan(bytes).is_some() && self.tables.is_none() {
            self.prepare(bytes);
        }
    }

    /// Whether searches have cost enough to pay for new tables.
    fn is_worth_building(&self, plan: TablePlan, is_for_thread: bool) -> bool {
        let (price, searched) = (
            plan.price(&self.graph),
            self.searched.load(Ordering::Relaxed),
        );
        match self.tables {
            None if is_for_thread => searched > price / FIRST_BUILD_DIVISOR / SOONER_ON_A_THREAD,
            None => searched > price / FIRST_BUILD_DIVISOR,
            Some(_) => self.is_stale() && searched > price * RENEWAL_FACTOR,
        }
    }

    /// Whether enough has changed that new tables would estimate better. A line of cells across
    /// the grid is enough.
    fn is_stale(&self) -> bool {
        self.changed.saturating_mul(self.changed) > self.graph.open_cells() / 4
    }

    fn begin_tables(&mut self, plan: TablePlan, is_for_thread: bool) {
        let mut base = self.graph.clone();
        (*self.searched.get_mut(), self.changed) = (0, self.rises.undo(&mut base));
        let seeds = LandmarkSelection::seeds(&self.graph, &self.regions);
        let tables = Tables::new(base, seeds, plan);
        if is_for_thread {
            self.background = BackgroundBuild::start(tables);
        } else {
            self.tables = Some(tables.into());
            self.edition = self.edition.wrapping_add(1);
        }
    }
}
