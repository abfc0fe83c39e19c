//! Where entities are, in the space of their grid. For the resource, that is the world.
//! `GlobalTransform` will not do: it is a frame old, and absent from a headless app.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::Affine3A,
    prelude::*,
};

use super::{
    grid_frame::{GridFrame, Pose},
    per_grid::GridId,
};
use crate::search::error::PathError;

/// What an entity's `Transform` is relative to, and how that lies on its local grid.
pub type Basis<'a> = (Option<&'a ChildOf>, Option<&'a GridFrame>);

type Placed<'a> = (Option<&'a Transform>, Basis<'a>);

#[inline(always)]
pub fn grid_of((_, frame): Basis) -> GridId {
    frame.map_or(GridId::Resource, |frame| GridId::Local(frame.grid))
}

pub trait Ancestry {
    /// `None` if there is no such entity.
    fn node(&self, entity: Entity) -> Option<Placed<'_>>;

    /// The entity and its ancestors, each with its transform.
    fn lineage(&self, first: Option<Entity>) -> impl Iterator<Item = (Entity, &Transform)> {
        let node = |entity| Some((entity, self.node(entity)?));
        let nodes = std::iter::successors(first.and_then(node), move |&(_, (_, (above, _)))| {
            node(above?.parent())
        });
        nodes.map(|(entity, (transform, _))| (entity, transform.unwrap_or(&Transform::IDENTITY)))
    }

    /// From the space of a child of `parent` to the world.
    #[inline(never)]
    fn frame(&self, parent: &ChildOf) -> Affine3A {
        self.lineage(Some(parent.parent()))
            .fold(Affine3A::IDENTITY, |below, (_, above)| {
                above.compute_affine() * below
            })
    }

    /// From the space of a local grid to the world.
    fn grid_to_world(&self, grid: Entity) -> Pose {
        let poses = self.lineage(Some(grid)).map(|(_, it)| Pose::of(it));
        poses
            .reduce(|below, above| above * below)
            .unwrap_or_default()
    }

    /// From the space of a local grid to that of a child of `parent`, and whether that child is a
    /// descendant of the grid. If it is, the grid's own movement plays no part.
    #[inline(never)]
    fn grid_to_parent(&self, grid: Entity, parent: Option<&ChildOf>) -> (Pose, bool) {
        let mut below = Pose::default();
        for (entity, above) in self.lineage(parent.map(ChildOf::parent)) {
            if entity == grid {
                return (below.inverse(), true);
            }
            below = Pose::of(above) * below;
        }
        (below.inverse() * self.grid_to_world(grid), false)
    }

    /// In the space of the entity's own grid.
    #[inline(always)]
    fn position(&self, transform: &Transform, basis: Basis) -> Vec3 {
        let translation = transform.translation;
        match basis {
            (None, None) => translation,
            (Some(parent), None) => self.frame(parent).transform_point3(translation),
            (parent, Some(frame)) if frame.is_for(parent) => frame.position(translation),
            (parent, Some(frame)) => self.grid_to_parent(frame.grid, parent).0.undo(translation),
        }
    }

    /// In the space of `grid`. An entity that is on another local grid cannot be reached from there.
    fn locate(&self, grid: GridId, entity: Entity) -> Result<Vec3, PathError> {
        let (transform, basis) = self.node(entity).ok_or(PathError::TargetGone)?;
        let position = match (grid_of(basis), grid) {
            (own, _) if own == grid => transform.map(|it| self.position(it, basis)),
            (GridId::Resource, GridId::Local(grid)) => {
                transform.map(|it| self.grid_to_parent(grid, basis.0).0.undo(it.translation))
            }
            _ => return Err(PathError::Unreachable),
        };
        let position = position.filter(|position| position.is_finite());
        position.ok_or(PathError::BadPosition)
    }
}

impl Ancestry for World {
    fn node(&self, entity: Entity) -> Option<Placed<'_>> {
        let entity = self.get_entity(entity).ok()?;
        Some((entity.get(), (entity.get(), entity.get())))
    }
}

#[derive(SystemParam)]
pub struct Places<'w, 's>(Query<'w, 's, Placed<'static>, Allow<Disabled>>);

impl Ancestry for Places<'_, '_> {
    fn node(&self, entity: Entity) -> Option<Placed<'_>> {
        self.0.get(entity).ok()
    }
}
