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
pub const IN_PLACE: f32 = 0.03;

/// How far from the end of stairs a steered agent may leave them.
const NEAR_EXIT: f32 = 0.11;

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
    /// The ends of the link along which it walks.
    stairs: Option<[IVec2; 2]>,
    /// In the world, before this tick.
    pub position: Vec3,
    /// It has had a tick since the game put it somewhere.
    pub is_placed: bool,
    /// Before this tick.
    pub had_path: bool,
}

impl Unit {
    /// Takes note of where it is before a tick.
    pub fn stand(&mut self, world: &World, model: Arc<Model>) {
        (self.track.stairs, self.track.position) =
            (self.stairs_ahead(world, &model), self.position(world));
        self.track.had_path = self.has_path(world);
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
        track.start = track
            .stairs
            .map(|it| it[1])
            .or(track.exit)
            .map_or(point, |exit| exit.as_vec2());
        track.shown = point;
        let cell = cell_under(model.movement, track.start);
        track.footing.observe(model, cell);
    }

    pub fn check_move(&mut self, world: &World, heard: &[Heard]) -> Result<(), String> {
        let (end, is_disabled, agent) = (
            self.point(world),
            self.is_disabled(world),
            self.agent(world),
        );
        let (stairs, movement) = (self.stairs(world), self.track.footing.model().movement);
        let cell_at = |point| cell_under(movement, point);
        let has_reached_link = heard.iter().any(|it| matches!(it, Heard::LinkReached(..)));
        if !has_reached_link && !is_disabled {
            match self.track.stairs {
                Some(stairs) => self.check_climb(world, stairs)?,
                None if stairs.is_some() => return Err(format!("it is still on {stairs:?}")),
                None => {}
            }
        }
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
        if stairs.is_some() && links.is_empty() {
            return Ok(());
        }
        if end.abs_diff_eq(shown, 1e-5)
            && links.is_empty()
            && (track.exit.is_none() || !self.waits_at_links || agent.is_paused() || is_disabled)
        {
            return Ok(());
        }
        let under = |point| under(point).map(cell_at);
        let may_move =
            |from, to| under(from).any(|from| under(to).any(|to| footing.may_move(from, to)));
        // A holder that is put in its place again during a link's step stays at the entrance.
        let is_back = !self.waits_at_links
            && track.stairs.is_none()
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
        if let Some(ends) = stairs {
            track.exit = None;
            let is_last = links.last() == Some(&ends.into());
            return is_last.then_some(()).ok_or(format!("it is on {ends:?}"));
        }
        // A holder that is put on a held cell, or whose exit from a wall is held, goes to the nearest
        // free one.
        let is_set_down = self.body == Body::Holder
            && footing.model().is_open(cell_at(end))
            && (!was_placed || footing.may_escape(cell_at(from), cell_at(end)));
        // Within one stride it may have gone round the end of a thin wall.
        let rounds_end = || {
            let corners = self::under(from.floor() + 0.5);
            let mut bends = cells(IRect::new(-8, -8, 8, 8))
                .map(|it| from + it.as_vec2() / 10.0)
                .chain(corners);
            let fastest = agent.speed * if self.body == Body::Soft { 1.25 } else { 1.0 };
            let length =
                |bend| footing.model().distance(from, bend) + footing.model().distance(bend, end);
            bends.any(|it| {
                length(it) <= fastest * TICK
                    && footing.may_move(cell_at(from), cell_at(it))
                    && footing.may_move(cell_at(it), cell_at(end))
            })
        };
        if !is_set_down && !may_move(from, end) && !rounds_end() {
            return Err(format!("it met a wall from {from}"));
        }
        let is_alone = !matches!(self.body, Body::Soft | Body::Holder);
        let slack = if track.stairs.is_some() {
            NEAR_EXIT
        } else {
            IN_PLACE
        };
        if is_alone
            && links.is_empty()
            && footing.model().distance(start, end) > agent.speed * TICK + slack
        {
            return Err(format!("it jumped from {start}"));
        }
        if !matches!(self.body, Body::Steered | Body::Holder) {
            track.footing.end_move(end);
        }
        Ok(())
    }
}

/// Where rounding may take a point to be.
fn under(point: Vec2) -> impl Iterator<Item = Vec2> {
    cells(IRect::new(0, 0, 1, 1)).map(move |corner| point + (2 * corner - 1).as_vec2() * ROUNDING)
}
