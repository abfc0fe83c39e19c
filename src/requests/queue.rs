//! Whose turn it is to search. A waiting order costs a few bytes here, and no search memory.

use std::collections::VecDeque;

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::request::Priority;

/// Of this many turns, one goes first to normal priority, and of its square, one to low.
const TURNS_PER_LOWER_TURN: u64 = 4;
/// The lanes are swept of void entries when they hold this many, and more than live ones.
const TOLERATED_VOID_ENTRIES: usize = 256;

/// What an order waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Its first few steps, in which most searches finish.
    Trial,
    /// One of the few slots for long searches.
    Long,
}

/// One order's claim to one search. It is void once the order has left the queue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub entity: Entity,
    number: u64,
}

struct Turn {
    ticket: Ticket,
    priority: Priority,
    /// Absent while it is being searched.
    awaited: Option<Stage>,
}

#[derive(Resource, Default)]
pub struct Queue {
    turns: EntityHashMap<Turn>,
    /// By stage and priority.
    lanes: [[VecDeque<Ticket>; 3]; 2],
    issued: u64,
    /// By stage.
    called: [u64; 2],
}

impl Queue {
    pub fn len(&self) -> usize {
        self.turns.len()
    }

    /// An order that is already here keeps its place, unless its priority rises.
    pub fn join(&mut self, entity: Entity, priority: Priority) {
        let stage = match self.turns.get(&entity) {
            None => Some(Stage::Trial),
            Some(turn) => turn.awaited.filter(|_| priority > turn.priority),
        };
        if let Some(stage) = stage {
            self.enter(entity, stage, priority);
        }
    }

    /// Sends an order whose trial has run out to wait for a long slot.
    pub fn defer(&mut self, entity: Entity) {
        if let Some(turn) = self.turns.get(&entity) {
            self.enter(entity, Stage::Long, turn.priority);
        }
    }

    pub fn leave(&mut self, entity: Entity) {
        self.turns.remove(&entity);
    }

    /// Whether work on it would be lost if it left.
    pub fn has_begun(&self, entity: Entity) -> bool {
        let turn = self.turns.get(&entity);
        turn.is_some_and(|turn| turn.awaited != Some(Stage::Trial))
    }

    pub fn is_valid(&self, ticket: Ticket) -> bool {
        is_valid(&self.turns, ticket)
    }

    /// The next order of a stage, which is from now on being searched.
    pub fn call(&mut self, stage: Stage) -> Option<Ticket> {
        let count = self.called[stage as usize] + 1;
        let favoured = if count.is_multiple_of(TURNS_PER_LOWER_TURN.pow(2)) {
            Priority::Low
        } else if count.is_multiple_of(TURNS_PER_LOWER_TURN) {
            Priority::Normal
        } else {
            Priority::High
        };
        let order = [favoured, Priority::High, Priority::Normal, Priority::Low];
        let ticket = order.into_iter().find_map(|priority| {
            let lane = &mut self.lanes[stage as usize][priority as usize];
            std::iter::from_fn(|| lane.pop_front()).find(|&ticket| is_valid(&self.turns, ticket))
        })?;
        self.called[stage as usize] = count;
        self.turns.get_mut(&ticket.entity)?.awaited = None;
        Some(ticket)
    }

    fn enter(&mut self, entity: Entity, stage: Stage, priority: Priority) {
        self.issued += 1;
        let (number, awaited) = (self.issued, Some(stage));
        let ticket = Ticket { entity, number };
        let turn = Turn {
            ticket,
            priority,
            awaited,
        };
        self.turns.insert(entity, turn);
        let lane = &mut self.lanes[stage as usize][priority as usize];
        lane.push_back(ticket);
        if lane.len() > 2 * self.turns.len() + TOLERATED_VOID_ENTRIES {
            lane.retain(|&ticket| is_valid(&self.turns, ticket));
        }
    }
}

fn is_valid(turns: &EntityHashMap<Turn>, ticket: Ticket) -> bool {
    let turn = turns.get(&ticket.entity);
    turn.is_some_and(|turn| turn.ticket == ticket)
}
