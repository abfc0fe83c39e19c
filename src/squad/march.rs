//! Keeps the members of a squad together on the way, and ends its order when theirs have ended.

use bevy::{math::FloatOrd, prelude::*};

use super::components::{March, MemberState, Members, Squad, SquadMembers, roll_call};
use crate::ecs::local_grid::OnGrid;
use crate::ecs::per_grid::GridId;
use crate::ecs::place::Places;
use crate::request::grid_state::ActiveGrids;
use crate::request::guide::Guide;
use crate::request::inbox::OrderInbox;
use crate::request::mover::Formation;
use crate::request::mover::Mover;
use crate::request::order::Order;
use crate::request::path::Path;
use crate::request::state::OrderInput;
use crate::request::state::Outcome;
use crate::smoothing::clearance::Disc;
use crate::smoothing::margin::WIDEST_MARGIN;
use crate::smoothing::polyline::Polyline;
use crate::topology::line;

/// A member is looked for this far along the line from where it was, besides its offset. In cells,
/// like the next four.
const STRIDE: f32 = 8.0;
/// One that is this far from its place beside the line is not with the squad.
const STRAGGLING: f32 = 12.0;
/// The squad waits for nobody who is further than this behind its middle.
const LONGEST_TAIL: f32 = 24.0;
/// A member slows down when it is this far ahead of the last one, and most when it is this far.
const LEAD: (f32, f32) = (0.3, 3.0);
/// That is to this share of the squad's pace.
const SLOWEST: f32 = 0.4;
/// The share of the shape's radius that must be free of walls, for it to form again.
const ROOM: f32 = 0.7;

pub fn keep_pace(
    active: ActiveGrids,
    mut squads: Query<
        (
            Entity,
            &March,
            &mut Mover,
            &Order,
            &mut Path,
            Option<&SquadMembers>,
            Option<&OnGrid>,
        ),
        With<Squad>,
    >,
    mut members: Members,
    places: Places,
    mut inbox: ResMut<OrderInbox>,
) {
    for (entity, march, mut mover, order, mut path, list, on_grid) in &mut squads {
        let (Some((grid, _)), Some((line, _))) = (active.get(GridId::new(on_grid)), &march.line)
        else {
            continue;
        };
        let is_current = !march.is_outdated
            && order.state().has_final_path()
            && path.plan.kind < grid.kinds.len();
        let marks = milestones(line);
        let (mut abreast, mut slowest, mut states) = (Vec::new(), f32::INFINITY, Vec::new());
        for (member, point) in roll_call(list, &mut members, on_grid, grid, &places) {
            let Ok(mut member) = members.get_mut(member) else {
                continue;
            };
            let is_short = member.order.is_some_and(|it| {
                it.state().outcome() == Some(Outcome::StoppedShort)
                    && it.state().has_final_path()
                    && member.request.is_some_and(|request| it.is_for(request))
            });
            let state = if is_short {
                MemberState::Done
            } else {
                member.state(entity)
            };
            states.push(state);
            if state == MemberState::Marching
                && member.agent.speed > 0.0
                && !member.agent.is_paused()
                && let Formation::Follows(guide) = &mut member.mover.formation
                && advance(guide, &marks, point) <= STRAGGLING + guide.offset.length()
            {
                let done =
                    marks[guide.next - 1] + guide.from.distance(guide.line.points[guide.next - 1]);
                abreast.push((FloatOrd(done), member.entity, guide.from, guide.next));
                slowest = slowest.min(member.agent.speed);
            } else if member.agent.pace.is_some() {
                member.agent.pace = None;
            }
        }

        abreast.sort_by_key(|it| it.0);
        let walker = grid.walker_at(if is_current { path.plan.kind } else { 0 });
        if let Some(&(FloatOrd(last), _, from, next)) = abreast.first() {
            let last = last.max(abreast[abreast.len() / 2].0.0 - LONGEST_TAIL);
            let shape = Disc {
                view: walker.graph().into(),
                radius: ROOM * march.radius.min(WIDEST_MARGIN),
            };
            for &(FloatOrd(done), member, at, _) in &abreast {
                let lead = ((done - last - LEAD.0) / (LEAD.1 - LEAD.0)).clamp(0.0, 1.0);
                // In a narrow place it would hold up those that it waits for.
                let at = at - walker.centre_offset();
                let pace = Some(
                    slowest
                        * if lead > 0.0 && shape.clears(at, at) {
                            1.0.lerp(SLOWEST, lead)
                        } else {
                            1.0
                        },
                );
                if let Ok(mut member) = members.get_mut(member)
                    && member.agent.pace != pace
                {
                    member.agent.pace = pace;
                }
            }
            if is_current && next < path.plan.line.points.len() {
                path.bypass_change_detection()
                    .head_for(next, from - walker.centre_offset());
            }
        }
        // One that is cut off has said so, and keeps its order.
        let is_over = states.contains(&MemberState::Done)
            && states
                .iter()
                .all(|it| matches!(it, MemberState::Done | MemberState::CutOff));
        if is_over && is_current && order.state().awaits_end() {
            let (count, end) = (path.plan.line.points.len(), path.plan.cells.end().as_vec2());
            path.bypass_change_detection().head_for(count, end);
            mover.start = Some(end + walker.centre_offset());
            inbox.push((entity, OrderInput::ReachedEnd));
        }
    }
}

/// How far along the line each of its points is. Links count for nothing.
fn milestones(line: &Polyline) -> Vec<f32> {
    let mut total = 0.0;
    let lengths = (1..line.points.len()).map(|index| {
        line.walked_to(index)
            .map_or(0.0, |it| it.distance(line.points[index - 1]))
    });
    [0.0]
        .into_iter()
        .chain(lengths.map(|length| {
            total += length;
            total
        }))
        .collect()
}

/// Moves a guide on to the place on its line that is abreast of the member. Says how far off that is.
fn advance(guide: &mut Guide, marks: &[f32], point: Vec2) -> f32 {
    let (line, point) = (&*guide.line, point - guide.offset);
    let Some(&mark) = marks
        .get(guide.next)
        .filter(|_| marks.len() == line.points.len())
    else {
        return f32::INFINITY;
    };
    let legs = (guide.next..marks.len())
        .take_while(|&it| marks[it - 1] <= mark + STRIDE + guide.offset.length());
    let nearest = legs.filter(|&it| !line.is_link_exit(it)).map(|next| {
        let (from, to) = (
            if next == guide.next {
                guide.from
            } else {
                line.points[next - 1]
            },
            line.points[next],
        );
        let beside = from.lerp(to, line::nearest_fraction(from, to, point));
        (FloatOrd(beside.distance(point)), next, beside)
    });
    let Some((FloatOrd(distance), next, from)) = nearest.min_by_key(|it| it.0) else {
        return f32::INFINITY;
    };
    if distance <= STRAGGLING + guide.offset.length() {
        (guide.next, guide.from) = (next, from);
    }
    distance
}
