use bevy::math::IRect;

use super::{Cause::*, EndRules, OrderInput::*, OrderState::*, Outcome::*, transition};
use crate::search::error::PathError;

const PLAIN: EndRules = EndRules {
    ends_on_failure: false,
    ends_on_arrival: true,
};
const ONCE: EndRules = EndRules {
    ends_on_failure: true,
    ..PLAIN
};
const CHASE: EndRules = EndRules {
    ends_on_arrival: false,
    ..PLAIN
};

#[test]
fn each_input_leads_to_its_state_and_event() {
    let [a, b, both] = [(0, 1), (4, 5), (0, 5)].map(|(x, y)| IRect::new(x, x, y, y));
    let path = |is_partial, is_at_end| PathFound {
        is_partial,
        is_at_end,
    };
    let [no_way, blocked, gone] = [
        PathError::Unreachable,
        PathError::GoalBlocked,
        PathError::TargetGone,
    ];
    #[rustfmt::skip]
    let table = [
        (Settled(Found), Requested, PLAIN, Searching(None), None),
        (Ended, Requested, PLAIN, Searching(None), None),
        (Ended, path(false, false), PLAIN, Ended, None),
        // An outcome is told when it changes, and only then.
        (Searching(None), path(false, false), PLAIN, Settled(Found), Some(Found)),
        (Searching(Some(Found)), path(false, false), PLAIN, Settled(Found), None),
        (Searching(Some(Found)), path(true, false), PLAIN, Settled(Partial), Some(Partial)),
        (Rechecking(StoppedShort, None), path(false, false), PLAIN, Settled(Found), Some(Found)),
        (Rechecking(StoppedShort, None), path(true, true), PLAIN, Settled(StoppedShort), None),
        (Replanning(Arrived), path(false, true), CHASE, Settled(Arrived), None),
        (Replanning(Arrived), path(false, false), CHASE, Settled(Found), None),
        (Searching(None), SearchFailed(no_way), PLAIN, Settled(Failed(no_way)), Some(Failed(no_way))),
        (Rechecking(Failed(no_way), None), SearchFailed(no_way), PLAIN, Settled(Failed(no_way)), None),
        (Rechecking(Failed(no_way), None), SearchFailed(blocked), PLAIN, Settled(Failed(blocked)), Some(Failed(blocked))),
        (Searching(None), SearchFailed(no_way), ONCE, Ended, Some(Failed(no_way))),
        (Replanning(Found), SearchFailed(gone), CHASE, Ended, Some(Failed(gone))),
        (Rechecking(Found, Some(a)), NoGain, PLAIN, Settled(Found), None),
        (Searching(Some(Found)), NoGain, PLAIN, Searching(Some(Found)), None),
        (Replanning(Found), Inconclusive, CHASE, Replanning(Found), None),
        // Only the end of a path that holds is an arrival.
        (Settled(Found), ReachedEnd, PLAIN, Ended, Some(Arrived)),
        (Settled(Found), ReachedEnd, CHASE, Settled(Arrived), Some(Arrived)),
        (Settled(Arrived), ReachedEnd, CHASE, Settled(Arrived), None),
        (Rechecking(Partial, Some(a)), ReachedEnd, PLAIN, Rechecking(StoppedShort, Some(a)), Some(StoppedShort)),
        (Searching(Some(Found)), ReachedEnd, PLAIN, Searching(Some(Found)), None),
        (Replanning(Found), ReachedEnd, CHASE, Replanning(Found), None),
        // A stronger need for a search is never replaced by a weaker one.
        (Settled(Found), Invalidated(PathBlocked(a)), PLAIN, Searching(Some(Found)), None),
        (Replanning(Found), Invalidated(OffPath), CHASE, Searching(Some(Found)), None),
        (Settled(Found), Invalidated(PathRemoved), PLAIN, Searching(Some(Found)), None),
        (Rechecking(Found, None), Invalidated(TargetMoved), CHASE, Replanning(Found), None),
        (Settled(Found), Invalidated(GoalTaken), PLAIN, Replanning(Found), None),
        (Settled(Found), Invalidated(WayOpened(a)), PLAIN, Rechecking(Found, Some(a)), None),
        (Rechecking(Found, Some(a)), Invalidated(WayOpened(b)), PLAIN, Rechecking(Found, Some(both)), None),
        (Rechecking(Found, Some(a)), Invalidated(CostRaised(b)), PLAIN, Rechecking(Found, None), None),
        (Rechecking(Found, None), Invalidated(WayOpened(a)), PLAIN, Rechecking(Found, None), None),
        (Replanning(Found), Invalidated(WayOpened(a)), CHASE, Replanning(Found), None),
        (Searching(None), Invalidated(CostRaised(b)), PLAIN, Searching(None), None),
        (Settled(Found), Invalidated(Retry), PLAIN, Settled(Found), None),
        // A failed order keeps its status while it is tried again on the same grid.
        (Settled(Failed(no_way)), Invalidated(Retry), PLAIN, Rechecking(Failed(no_way), None), None),
        (Settled(Failed(no_way)), Invalidated(OffPath), PLAIN, Rechecking(Failed(no_way), None), None),
        (Settled(Failed(no_way)), Invalidated(PathRemoved), PLAIN, Settled(Failed(no_way)), None),
        (Settled(Failed(no_way)), Invalidated(GridReplaced), PLAIN, Searching(Some(Failed(no_way))), None),
    ];
    for (state, input, rules, next, event) in table {
        assert_eq!(
            transition(state, input, rules),
            (next, event),
            "{state:?} on {input:?}"
        );
    }
}
