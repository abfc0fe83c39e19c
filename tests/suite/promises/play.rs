//! What the game does before each tick. It depends only on the seed and on the world.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_gridpath::prelude::*;

use super::{
    TICK, WILD_TICKS,
    events::{Aim, Order},
    squad::Party,
    unit::{Body, Unit},
};
use crate::support::*;

/// Cells that close and open on a timer.
#[derive(Debug)]
pub struct Door {
    pub area: IRect,
    ticks: usize,
}

/// An edge that comes and goes on a timer.
#[derive(Debug)]
pub struct ThinDoor {
    pub side: [IVec2; 2],
    edge: Edge,
    ticks: usize,
}

/// An obstacle that goes to and fro.
#[derive(Debug)]
pub struct Cart {
    pub entity: Entity,
    /// The cells that its first cell passes.
    rail: IRect,
    size: i32,
    ticks_a_cell: usize,
}

impl Cart {
    /// The cells that it ever covers.
    pub fn sweep(&self) -> IRect {
        IRect::from_corners(self.rail.min, self.rail.max + self.size - 1)
    }

    fn area(&self, tick: usize) -> IRect {
        let stops: Vec<_> = cells(self.rail).collect();
        let lap = stops.iter().chain(stops.iter().rev());
        let first = *lap.cycle().nth(tick / self.ticks_a_cell).unwrap();
        IRect::from_corners(first, first + self.size - 1)
    }
}

#[derive(Resource)]
pub struct Play {
    random: Random,
    /// The steps of search in each tick.
    pub budget: u32,
    pub units: Vec<Unit>,
    pub doors: Vec<Door>,
    pub thin_doors: Vec<ThinDoor>,
    pub carts: Vec<Cart>,
    pub party: Option<Party>,
    /// A hash of the positions and events of each tick so far.
    pub prints: Vec<u64>,
}

impl Play {
    pub fn new(mut random: Random, has_squad: bool, world: &mut World) -> Self {
        use Body::*;
        let (grid, budget) = (random.rich_grid(7..=16), random.pick(&[150, 1000, 50_000]));
        let (bounds, count) = (Floors::from(&grid), if random.has_edges { 6 } else { 0 });
        let door = |_| ThinDoor {
            side: random.side(&grid),
            edge: random.pick(&[Edge::Wall, Edge::Wall, Edge::OneWay]),
            ticks: random.pick(&[1, 4, 16, 32]),
        };
        let thin_doors = (0..count)
            .map(door)
            .filter(|it| bounds.contains(it.side[1]))
            .collect();
        world.insert_resource(grid);
        world.insert_resource(SearchBudget::Steps(budget));
        let door = |_| Door {
            area: random.rect(bounds, ivec2(2, 2)),
            ticks: random.pick(&[1, 4, 16, 32]),
        };
        let doors = (0..4).map(door).collect();
        let cart = |_| {
            let (size, most) = (
                random.pick(&[1, 1, 2]),
                random.pick(&[ivec2(5, 1), ivec2(1, 5)]),
            );
            Cart {
                entity: world.spawn(Obstacle::new(UVec2::splat(size))).id(),
                rail: random.rect(bounds, most),
                size: size as i32,
                ticks_a_cell: random.pick(&[2, 7, 20]),
            }
        };
        let carts = (0..2).map(cart).collect();
        let crowd = random.pick(&[Plain, Soft, Holder]);
        let unit = |_| {
            let body = random.pick(&[Plain, Steered, Solid, Soft, Holder, crowd, crowd, crowd]);
            Unit::spawn(&mut random, world, body)
        };
        let mut units: Vec<_> = (0..10).map(unit).collect();
        let party = has_squad.then(|| Party {
            entity: world.spawn(Squad::default()).id(),
            has_answered: false,
        });
        for unit in units.iter_mut().rev().take(3) {
            unit.squad = party.as_ref().map(|it| it.entity);
            unit.enlist(world);
        }
        let mut play = Self {
            random,
            budget,
            units,
            doors,
            thin_doors,
            carts,
            party,
            prints: Vec::new(),
        };
        (0..play.units.len()).for_each(|index| play.teleport(world, index));
        (0..play.units.len()).for_each(|index| play.order(world, index));
        play
    }

    pub fn tick(&self) -> usize {
        self.prints.len()
    }

    pub fn act(&mut self, world: &mut World) {
        let tick = self.tick();
        // First, since a save cannot know of an edit that the plugin has yet to see.
        if (1..WILD_TICKS).contains(&tick) && self.random.one_in(100) {
            #[cfg(feature = "serde")]
            self.reload(world);
        }
        if tick < WILD_TICKS {
            (0..self.random.u32(..3)).for_each(|_| self.disturb(world));
        }
        self.lead_squad(world);
        for door in self.doors.iter().filter(|it| tick.is_multiple_of(it.ticks)) {
            let is_shut = (tick / door.ticks).is_multiple_of(2);
            let mut grid = world.resource_mut::<NavGrid>();
            grid.set_blocked_rect(door.area, is_shut).unwrap();
        }
        for door in self
            .thin_doors
            .iter()
            .filter(|it| tick.is_multiple_of(it.ticks))
        {
            let (edge, [from, to]) = ([door.edge, Edge::Open][tick / door.ticks % 2], door.side);
            world
                .resource_mut::<NavGrid>()
                .set_edge(from, to, edge)
                .unwrap();
        }
        for cart in &self.carts {
            put(world, cart.entity, cart.area(tick).as_rect().center());
        }
        for unit in &self.units {
            let mut entity = world.entity_mut(unit.entity);
            if tick.is_multiple_of(8) {
                entity.get_mut::<Agent>().unwrap().resume();
            }
            if tick == WILD_TICKS {
                entity.remove::<Disabled>();
            }
        }
    }

    /// Physics without collisions.
    pub fn apply_velocities(&self, world: &mut World) {
        for unit in &self.units {
            if unit.body == Body::Steered && !unit.is_disabled(world) {
                let shift = unit.agent(world).velocity() * TICK;
                world.get_mut::<Transform>(unit.entity).unwrap().translation += shift;
                // Gravity.
                if world.resource::<NavGrid>().floors() > 1 && unit.stairs(world).is_none() {
                    put(world, unit.entity, unit.centre(world));
                }
            }
        }
    }

    /// The cells under each obstacle.
    pub fn obstacles(&self, world: &World) -> Vec<(Entity, IRect)> {
        let is_solid = |unit: &&Unit| unit.body == Body::Solid && !unit.is_disabled(world);
        let units = self.units.iter().filter(is_solid);
        let carts = self
            .carts
            .iter()
            .map(|it| (it.entity, it.area(self.tick())));
        let units = units.map(|it| (it.entity, it.kind.footprint(it.cell(world))));
        units.chain(carts).collect()
    }

    fn disturb(&mut self, world: &mut World) {
        let index = self.random.usize(..self.units.len());
        let mut entity = world.entity_mut(self.units[index].entity);
        match self.random.u32(..40) {
            0..6 => self.random.rich_edit(&mut world.resource_mut()),
            6..8 => {
                let cell = self.units[index].cell(world);
                let mut grid = world.resource_mut::<NavGrid>();
                let area = self.random.rect(single(cell).inflate(1), ivec2(3, 3));
                let area = area
                    .union_point(cell)
                    .intersect(Floors::from(&*grid).around(cell));
                let is_blocked = self.random.bool();
                // On hexes, a teleport to the rim may end beside the grid.
                if Floors::from(&*grid).contains(area.min) {
                    grid.set_blocked_rect(area, is_blocked).unwrap();
                }
            }
            8..11 => self.teleport(world, index),
            11 => _ = entity.insert(Disabled),
            12..16 => _ = entity.remove::<Disabled>(),
            16 => entity.get_mut::<Agent>().unwrap().pause(),
            17 if self.units[index].squad.is_none() => {
                entity.remove::<PathRequest>();
                self.units[index].order = None;
            }
            18 if self.random.one_in(3) => {
                let mut grid = world.resource_mut::<NavGrid>();
                let cell = self.random.cell(grid.bounds().inflate(2));
                grid.grow(single(cell)).unwrap();
            }
            19..30 => self.order(world, index),
            _ => {}
        }
    }

    /// Mostly one that is open to the unit.
    pub fn cell(&mut self, world: &World, index: usize) -> IVec2 {
        let model = Model::for_kind(world.resource(), self.units[index].kind);
        match self.random.one_in(6) {
            true => self.random.cell(model.floors),
            false => self.random.open_cell(&model),
        }
    }

    fn point_in(&mut self, cell: IVec2) -> Vec2 {
        cell.as_vec2() + vec2(self.random.f32(), self.random.f32()) * 0.9 - 0.45
    }

    fn teleport(&mut self, world: &mut World, index: usize) {
        let cell = self.cell(world, index);
        let (point, unit) = (self.point_in(cell), &self.units[index]);
        put(world, unit.entity, point + unit.offset());
    }

    fn order(&mut self, world: &mut World, index: usize) {
        if self.units[index].squad.is_some() {
            return;
        }
        let (cell, second) = (self.cell(world, index), self.cell(world, index));
        let (point, random) = (self.point_in(cell), &mut self.random);
        let (unit, grid) = (&self.units[index], world.resource::<NavGrid>());
        let distance = random.pick(&[1.5, 3.0]);
        let to = |goal: Goal| (PathRequest::to_goal(goal.clone()), Aim::Goal(goal));
        let (mut request, aim) = match random.u32(..12) {
            // Chases form no circle, so they come to rest.
            0 | 1 if index > 0 => {
                let target = random.usize(..index);
                let request = PathRequest::chase(self.units[target].entity).within(distance);
                (request, Aim::Chase { target, distance })
            }
            2 => to(Goal::NextTo(random.rect(grid, ivec2(2, 2)))),
            3 => to(Goal::Within { cell, distance }),
            4 => to(Goal::AnyOf(vec![cell, second])),
            5 => to(Goal::Wander {
                range: 6.0,
                seed: random.u64(..),
            }),
            6 => {
                let request = PathRequest::to_point(grid.point_to_world(point + unit.offset()));
                (request, Aim::Point(point))
            }
            7 => {
                let preview = grid.find_path_with(unit.cell(world), cell, &unit.kind.options());
                let request = preview.map_or(PathRequest::to(cell), PathRequest::along);
                (request, Aim::Goal(cell.into()))
            }
            _ => to(cell.into()),
        };
        let is_sliced = random.bool();
        if is_sliced {
            request = request.time_sliced();
        }
        if random.one_in(3) {
            request = request.or_nearest();
        }
        let request = request
            .with_options(unit.kind.options())
            .with_smoothing(random.pick(&[Smoothing::Auto, Smoothing::AnyAngle, Smoothing::Off]));
        let priority = random.pick(&[Priority::Low, Priority::Normal, Priority::High]);
        let request = request.with_priority(priority);
        if world.get(unit.entity) != Some(&request) {
            let old = world.get::<PathRequest>(unit.entity).cloned();
            world.entity_mut(unit.entity).insert(request.clone());
            let order = &mut self.units[index].order;
            *order = Some(
                Order::new(aim, is_sliced, priority).replacing(old.zip(order.take()), &request),
            );
        }
    }

    /// A unit's map, with `@` on itself and `o` on obstacles, and where everyone is.
    pub fn describe(&self, world: &World, unit: &Unit) -> String {
        let model = unit.track.footing.model();
        let IRect { min, max } = model.floors.around(unit.cell(world));
        let symbol = |cell| match model.is_open(cell) {
            true if cell == unit.cell(world) => '@',
            false if cell == unit.cell(world) => '!',
            true => '.',
            false if model.obstacles.iter().any(|it| it.contains(cell)) => 'o',
            false => '#',
        };
        let (tick, budget, movement, links) =
            (self.tick(), self.budget, model.movement, &model.links);
        let mut text = format!(
            "{} in tick {tick}, {budget} steps, {movement:?} from {min}, links {links:?}\n",
            unit.entity
        );
        for y in (min.y..=max.y).rev() {
            text.extend((min.x..=max.x).map(|x| symbol(ivec2(x, y))).chain(['\n']));
        }
        let near = single(unit.cell(world)).inflate(3);
        let barred = Vec::from_iter(
            model
                .barred_in(near)
                .map(|[from, to]| format!("{from}{to}")),
        );
        text += &format!("barred near it: {}\n", barred.join(" "));
        text += &format!(
            "{:?}\n{:?}\n{:?}\n",
            self.doors, self.thin_doors, self.carts
        );
        for it in &self.units {
            let (entity, body, size, radius) = (it.entity, it.body, it.kind.size, it.radius);
            let (point, speed, status) = (
                it.point(world),
                it.agent(world).speed,
                world.get::<PathStatus>(entity),
            );
            let aim = it.order.as_ref().map(|it| (&it.aim, it.last, it.was_stuck));
            text += &format!(
                "{entity} {body:?} size {size} radius {radius} speed {speed} on {point}: {status:?} {aim:?}\n"
            );
        }
        text
    }
}

fn put(world: &mut World, entity: Entity, point: Vec2) {
    let place = Transform::from_translation(world.resource::<NavGrid>().point_to_world(point));
    world
        .get_mut::<Transform>(entity)
        .unwrap()
        .set_if_neq(place);
}
