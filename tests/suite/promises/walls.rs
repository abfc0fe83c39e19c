//! No body enters or crosses a wall.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    TICK,
    unit::{Body, Unit},
};
use crate::support::*;

/// How far into a closed cell rounding may put an agent.
const ROUNDING: f32 = 0.01;
/// How far from its line an agent may be, and yet step from the line.
const IN_PLACE: f32 = 0.03;

#[derive(Default)]
pub struct Track {
    pub footing: Footing,
    /// Where this tick's move begins.
    pub start: Vec2,
    /// Where it was shown before this tick. That is not the start while it waits at a link.
    pub shown: Vec2,
    /// Where the last move ended.
    end: Vec2,
    /// The exit of the link at which it waits, or which it is crossing as a holder.
    exit: Option<IVec2>,
    /// It has had a tick since the game put it somewhere.
    pub is_placed: bool,
}

impl Unit {
    /// Takes note of where it is before a tick.
    pub fn stand(&mut self, world: &World, model: Arc<Model>) {
        let (point, track) = (self.point(world), &mut self.track);
        track.is_placed &= point == track.end;
        track
            .exit
            .take_if(|exit| model.links.iter().all(|link| link.1 != *exit));
        track
            .exit
            .take_if(|_| !self.waits_at_links && !track.is_placed);
        track
            .exit
            .take_if(|exit| self.waits_at_links && !model.is_open(*exit));
        track.start = track.exit.map_or(point, |exit| exit.as_vec2());
        track.shown = point;
        track.footing.observe(model, cell_at(track.start));
    }

    pub fn check_move(&mut self, world: &World, heard: &[Heard]) -> Result<(), String> {
        let (end, is_disabled, agent) = (
            self.point(world),
            self.is_disabled(world),
            self.agent(world),
        );
        let track = &mut self.track;
        track.end = end;
        let was_placed = std::mem::replace(&mut track.is_placed, !is_disabled);
        let (start, shown, footing) = (track.start, track.shown, &track.footing);
        if is_disabled && end != shown {
            return Err(format!("disabled, it moved from {shown}"));
        }
        let links = heard.iter().filter_map(|heard| match *heard {
            Heard::LinkReached(from, to) => Some((from, to)),
            _ => None,
        });
        let links: Vec<_> = links.collect();
        if end == shown
            && links.is_empty()
            && (track.exit.is_none() || !self.waits_at_links || agent.is_paused() || is_disabled)
        {
            return Ok(());
        }
        let may_move =
            |from, to| under(from).any(|from| under(to).any(|to| footing.may_move(from, to)));
        // A holder that is put in its place again during a link's step stays at the entrance.
        let is_back = !self.waits_at_links
            && may_move(shown, links.first().map_or(end, |link| link.0.as_vec2()));
        let mut from = if is_back { shown } else { start };
        track.exit = None;
        for &(entrance, exit) in &links {
            let mut known = footing.model().links.iter();
            if !known.any(|link| (link.0, link.1) == (entrance, exit))
                || !footing.model().is_open(exit)
            {
                return Err("it took a link that is gone or closed".into());
            }
            if !may_move(from, entrance.as_vec2()) {
                return Err(format!("it crossed a wall from {from} to a link"));
            }
            // For a holder a link is a step like any other, and takes time.
            let stays = self.waits_at_links
                || (self.body == Body::Holder && end.distance(entrance.as_vec2()) <= ROUNDING);
            track.exit = stays.then_some(exit);
            from = if stays { entrance } else { exit }.as_vec2();
        }
        // A holder that is put on a held cell, or whose exit from a wall is held, goes to the nearest
        // free one.
        let is_set_down = self.body == Body::Holder
            && footing.model().is_open(cell_at(end))
            && (!was_placed || footing.may_escape(cell_at(from), cell_at(end)));
        if !is_set_down && !may_move(from, end) {
            return Err(format!("it met a wall from {from}"));
        }
        let is_alone = !matches!(self.body, Body::Soft | Body::Holder);
        if is_alone && links.is_empty() && start.distance(end) > agent.speed * TICK + IN_PLACE {
            return Err(format!("it jumped from {start}"));
        }
        if !matches!(self.body, Body::Steered | Body::Holder) {
            track.footing.end_move(end);
        }
        Ok(())
    }
}

/// The cells that rounding may take a point to be in.
fn under(point: Vec2) -> impl Iterator<Item = IVec2> {
    cells(IRect::from_corners(
        cell_at(point - ROUNDING),
        cell_at(point + ROUNDING),
    ))
}
