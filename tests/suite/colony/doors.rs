//! Doors that take time.

use bevy::prelude::*;
use bevy_gridpath::prelude::*;

use crate::support::{Game, cells, open, warnings};

const FRAME: f32 = 0.025;
const DOOR: IRect = IRect {
    min: ivec2(10, 3),
    max: ivec2(11, 3),
};

#[derive(Resource, Default)]
struct Knocks(Vec<(Entity, IVec2)>);

fn house() -> Game {
    let mut grid = open(22, 7);
    grid.add_terrain("door", Ground::OPEN).unwrap();
    grid.set_blocked_rect(IRect::new(10, 0, 11, 6), true)
        .unwrap();
    grid.set_blocked_rect(DOOR, false).unwrap();
    grid.set_terrain_rect(DOOR, "door").unwrap();
    let mut game = Game::new(grid).with_frames_of(FRAME.into());
    game.init_resource::<Knocks>().add_observer(
        |at: On<TerrainReached>, mut knocks: ResMut<Knocks>| knocks.0.push((at.entity, at.cell)),
    );
    game
}

fn knocks(game: &mut Game) -> Vec<(Entity, IVec2)> {
    std::mem::take(&mut game.world_mut().resource_mut::<Knocks>().0)
}

fn colonist(game: &mut Game, crowd: u32, agent: Agent, start: IVec2, goal: IVec2) -> Entity {
    let unit = game.spawn_at(start, (agent.waiting_before("door"), PathRequest::to(goal)));
    match crowd {
        0 => game.entity(unit).insert(SoftBody).id(),
        1 => game.entity(unit).insert(CellHolder).id(),
        _ => unit,
    }
}

#[test]
fn it_waits_one_cell_short_each_time_that_it_comes_to_a_door() {
    let agents = [
        Agent::new(4.0),
        Agent::new(200.0),
        Agent::new(8.0).with_acceleration(10.0).with_turn_rate(6.0),
    ];
    for (crowd, agent) in (0..3).flat_map(|crowd| agents.clone().map(|it| (crowd, it))) {
        let (mut game, case) = (house(), (crowd, agent.speed));
        let unit = colonist(&mut game, crowd, agent, ivec2(1, 6), ivec2(20, 0));
        for (door, outside) in [(DOOR.min, ivec2(9, 3)), (DOOR.max, ivec2(12, 3))] {
            game.frames(320);
            assert_eq!(
                (knocks(&mut game), game.cell(unit)),
                (vec![(unit, door)], outside),
                "{case:?}"
            );
            game.agent(unit).resume();
            game.finish(unit);
            assert_eq!(
                (knocks(&mut game), game.stuck()),
                (vec![], vec![]),
                "{case:?}"
            );
            game.entity(unit).insert(PathRequest::to(ivec2(1, 1)));
        }
    }
}

#[test]
fn others_queue_behind_it_and_none_slips_through() {
    for crowd in 0..2 {
        let mut game = house();
        let all = Vec::from_iter(
            cells(IRect::new(1, 2, 3, 4))
                .map(|it| colonist(&mut game, crowd, Agent::new(4.0), it, it + ivec2(16, 0))),
        );
        let (mut opening, mut admitted) = (Vec::new(), Vec::new());
        for frame in 0..2400 {
            game.update();
            opening.extend(knocks(&mut game).into_iter().map(|it| (it.0, frame + 60)));
            for (unit, _) in opening.extract_if(.., |it| it.1 == frame) {
                game.agent(unit).resume();
                admitted.push(unit);
            }
            for &unit in &all {
                assert!(
                    game.cell(unit).x < 10 || admitted.contains(&unit),
                    "{crowd}: {}",
                    game.point(unit)
                );
                let is_apart = |other: &(Entity, _)| {
                    other.0 == unit || game.point(other.0).distance(game.point(unit)) > 0.6
                };
                assert!(opening.iter().all(is_apart), "{crowd} in frame {frame}");
            }
        }
        assert!(
            all.iter().all(|&it| !game.has::<PathRequest>(it)),
            "{crowd}"
        );
    }
}

#[test]
fn an_unknown_terrain_is_warned_of() {
    let mut game = house();
    game.spawn(Agent::new(1.0).waiting_before("dor"));
    game.frames(2);
    assert!(matches!(&warnings()[..], [only] if only.contains("dor")));
}

#[test]
fn it_waits_at_a_link_that_leads_to_a_door() {
    let (foot, head) = (ivec2(3, 0), ivec2(12, 0));
    let link = Link::two_way(foot, head, 9.0);
    for (crowd, link) in (0..3).flat_map(|crowd| [(crowd, link), (crowd, link.walked())]) {
        let mut game = house();
        let mut grid = game.world_mut().resource_mut::<NavGrid>();
        grid.set_blocked_rect(DOOR, true).unwrap();
        grid.set_terrain(head, "door").unwrap();
        grid.add_link(link).unwrap();
        let unit = colonist(&mut game, crowd, Agent::new(4.0), ivec2(0, 0), ivec2(16, 0));
        game.frames(200);
        assert_eq!(
            (knocks(&mut game), game.cell(unit)),
            (vec![(unit, head)], foot),
            "{crowd}"
        );
        game.agent(unit).resume();
        game.finish(unit);
        assert_eq!(
            (knocks(&mut game), game.cell(unit)),
            (vec![], ivec2(16, 0)),
            "{crowd}"
        );
    }
}
