//! Whose turn it is to search. A waiting order costs a few bytes here, and no search memory.

use std::collections::VecDeque;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use crate::ecs::per_grid::GridId;
use crate::ecs::per_grid::PerGrid;
use crate::request::path_request::Priority;

/// The lanes are swept of void entries when they hold this many, and more than live ones.
const TOLERATED_VOID_ENTRIES: usize = 256;

/// What an order waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// An answer in this frame.
    Plain,
    /// Its first few steps, in which most searches finish.
    Trial,
    /// One of the few slots for long searches.
    Long,
}

/// Orders wait in line with those of the same stage and priority.
pub type QueueLane = (Stage, Priority);

pub const PLAIN_LANE: QueueLane = (Stage::Plain, Priority::High);

/// One order's claim to one search. It is void once the order has left the queue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub entity: Entity,
    pub grid: GridId,
    pub stage: Stage,
    pub priority: Priority,
    /// Tickets are numbered as they are issued.
    pub number: u64,
}

struct QueueEntry {
    ticket: Ticket,
    /// False once the search has begun.
    is_waiting: bool,
}

/// One lane. Its grids take turns, so that a busy one holds up no other.
#[derive(Default)]
struct GridTurns {
    /// Those that have tickets.
    order: VecDeque<GridId>,
    tickets: PerGrid<VecDeque<Ticket>>,
}

impl GridTurns {
    /// The line of a grid, to which a ticket is about to be added.
    fn line(&mut self, grid: GridId) -> &mut VecDeque<Ticket> {
        let line = self.tickets.entry(grid);
        self.order.extend(line.is_empty().then_some(grid));
        line
    }

    fn pop(&mut self) -> Option<Ticket> {
        let grid = self.order.pop_front()?;
        let line = self.tickets.entry(grid);
        let ticket = line.pop_front();
        match line.is_empty() {
            true => self.tickets.remove(grid),
            false => self.order.push_back(grid),
        }
        ticket
    }
}

#[derive(Default)]
pub struct Queue {
    entries: EntityHashMap<QueueEntry>,
    /// By stage and priority.
    lanes: [[GridTurns; 3]; 3],
    /// Those whose turn came while their grid was not there.
    parked: Vec<Ticket>,
    issued: u64,
}

impl Queue {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// An order that is already here keeps its place, unless its priority rises.
    pub fn join(&mut self, entity: Entity, grid: GridId, priority: Priority) {
        let stage = match self.entries.get(&entity) {
            None => Some(Stage::Trial),
            Some(entry) => {
                (entry.is_waiting && priority > entry.ticket.priority).then_some(entry.ticket.stage)
            }
        };
        if let Some(stage) = stage {
            self.enter(entity, grid, stage, priority);
        }
    }

    pub fn join_plain(&mut self, entity: Entity, grid: GridId) {
        self.enter(entity, grid, PLAIN_LANE.0, PLAIN_LANE.1);
    }

    /// Sends an order whose trial has run out to wait for a long slot.
    pub fn defer(&mut self, entity: Entity) {
        if let Some(entry) = self.entries.get(&entity) {
            self.enter(
                entity,
                entry.ticket.grid,
                Stage::Long,
                entry.ticket.priority,
            );
        }
    }

    pub fn leave(&mut self, entity: Entity) {
        self.entries.remove(&entity);
    }

    /// Whether work on it would be lost if it left.
    pub fn has_begun(&self, entity: Entity) -> bool {
        let entry = self.entries.get(&entity);
        entry.is_some_and(|entry| !entry.is_waiting || entry.ticket.stage == Stage::Long)
    }

    pub fn is_valid(&self, ticket: Ticket) -> bool {
        is_valid(&self.entries, ticket)
    }

    /// Whether an order may be waiting in this lane.
    pub fn has_any(&self, (stage, priority): QueueLane) -> bool {
        !self.lanes[stage as usize][priority as usize]
            .order
            .is_empty()
    }

    /// The next order of a lane, which is from now on being searched.
    pub fn call(&mut self, (stage, priority): QueueLane) -> Option<Ticket> {
        let lane = &mut self.lanes[stage as usize][priority as usize];
        let ticket =
            std::iter::from_fn(|| lane.pop()).find(|&ticket| is_valid(&self.entries, ticket))?;
        self.entries.get_mut(&ticket.entity)?.is_waiting = false;
        Some(ticket)
    }

    /// Sets aside an order that was just called, so that it holds up no order of another grid.
    pub fn park(&mut self, ticket: Ticket) {
        if let Some(entry) = self.entries.get_mut(&ticket.entity) {
            entry.is_waiting = true;
            self.parked.push(ticket);
        }
    }

    pub fn has_parked(&self) -> bool {
        !self.parked.is_empty()
    }

    /// Gives the parked orders that can now be searched their places again.
    pub fn unpark(&mut self, is_ready: impl Fn(Entity) -> bool) {
        let is_done = |it: &mut Ticket| !is_valid(&self.entries, *it) || is_ready(it.entity);
        for ticket in Vec::from_iter(self.parked.extract_if(.., is_done))
            .into_iter()
            .rev()
        {
            self.lanes[ticket.stage as usize][ticket.priority as usize]
                .line(ticket.grid)
                .push_front(ticket);
        }
    }

    fn enter(&mut self, entity: Entity, grid: GridId, stage: Stage, priority: Priority) {
        self.issued += 1;

        let ticket = Ticket {
            entity,
            grid,
            stage,
            priority,
            number: self.issued,
        };
        let entry = QueueEntry {
            ticket,
            is_waiting: true,
        };
        self.entries.insert(entity, entry);
        let lane = self.lanes[stage as usize][priority as usize].line(grid);
        lane.push_back(ticket);
        if lane.len() > 2 * self.entries.len() + TOLERATED_VOID_ENTRIES {
            lane.retain(|&ticket| is_valid(&self.entries, ticket));
        }
    }
}

fn is_valid(entries: &EntityHashMap<QueueEntry>, ticket: Ticket) -> bool {
    let entry = entries.get(&ticket.entity);
    entry.is_some_and(|entry| entry.ticket.number == ticket.number)
}
