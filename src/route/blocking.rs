//! Whether new walls would cut cells off, settled near the walls where that is possible.

use super::{
    Question,
    seek::{Seek, Stride},
    target::Target,
};
use crate::{
    graph::{
        regions::Connection,
        spot::{Directions, Spot},
        view::{Overlay, View},
    },
    map::cost::CLOSED,
    meter::{Meter, Progress},
};

/// With a rim in more pieces than this, searching from each start is likely to be quicker.
const MOST_PIECES: usize = 8;
/// The steps that the search from one end takes before the other has its turn.
const TURN_STEPS: u64 = 64;

/// New walls in a region whose every move can be taken back.
pub struct Trial<'a> {
    question: Question<'a>,
    walls: &'a Overlay,
    goal: Spot,
}

impl<'a> Trial<'a> {
    /// There is none unless regions know that all `starts` reach `goal` without the walls.
    pub fn new(
        question: Question<'a>,
        walls: &'a Overlay,
        mut starts: impl Iterator<Item = Spot>,
        goal: Spot,
    ) -> Option<Self> {
        let (graph, regions) = (&question.atlas.graph, &question.atlas.regions);
        let joined =
            |start| graph.is_open(start) && regions.connection(start, goal) == Connection::Joined;
        (graph.is_open(goal) && starts.all(joined)).then_some(Self {
            question,
            walls,
            goal,
        })
    }

    /// Whether the cells around the walls still reach each other. If so, any path can go round.
    pub fn leaves_a_way_round(&self) -> bool {
        let links = self.question.atlas.graph.links();
        let fringe = self.walls.fringe.spots();
        if fringe
            .iter()
            .any(|&spot| links.touching(spot).next().is_some())
        {
            return false;
        }
        let pieces = self.pieces_of_rim();
        pieces.len() <= MOST_PIECES && pieces.windows(2).all(|pair| self.joins(pair[0], pair[1]))
    }

    pub fn reaches_goal(&self, start: Spot) -> bool {
        self.joins(start, self.goal)
    }

    fn view(&self) -> View<'a> {
        View {
            graph: &self.question.atlas.graph,
            overlay: Some(self.walls),
        }
    }

    /// One cell from each unbroken piece of the goal's region that borders the walls.
    fn pieces_of_rim(&self) -> Vec<Spot> {
        let (view, fringe) = (self.view(), &self.walls.fringe);
        let in_region = self.question.atlas.regions.may_reach_from(self.goal);
        let is_open = |&spot: &Spot| view.cost(spot) != CLOSED;
        let mut unclaimed: Vec<bool> = fringe.spots().iter().map(is_open).collect();
        let (mut pieces, mut pending) = (Vec::new(), Vec::new());
        for (index, &first) in fringe.spots().iter().enumerate() {
            if std::mem::take(&mut unclaimed[index]) && in_region(first) {
                pieces.push(first);
                pending.push(first);
            }
            while let Some(spot) = pending.pop() {
                let beside = Directions::STRAIGHT.map(|step| spot.step(step));
                pending.extend(beside.filter(|&next| {
                    let index = fringe.find(next);
                    index.is_some_and(|index| std::mem::take(&mut unclaimed[index]))
                }));
            }
        }
        pieces
    }

    /// Searches from both ends in turn, so that a small pocket is found out from inside.
    fn joins(&self, a: Spot, b: Spot) -> bool {
        let graph = &self.question.atlas.graph;
        let mut searches = [(a, b, None), (b, a, None)];
        loop {
            for (from, to, seek) in &mut searches {
                let begin = || Seek::new(graph, *from, Target::Cell(*to), Stride::fastest(graph));
                let (seek, meter) = (
                    seek.get_or_insert_with(begin),
                    &mut Meter::steps(TURN_STEPS),
                );
                if let Progress::Done(end) = seek.pursue(self.question, self.view(), meter) {
                    return end.is_ok();
                }
            }
        }
    }
}
