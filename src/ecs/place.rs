//! Where entities are in the world. `GlobalTransform` will not do: it is a frame old, and absent
//! from a headless app.

use bevy::{
    ecs::{entity_disabling::Disabled, query::Allow, system::SystemParam},
    math::Affine3A,
    prelude::*,
};

use crate::search::error::PathError;

type Placed<'a> = (Option<&'a Transform>, Option<&'a ChildOf>);

pub trait Ancestry {
    /// `None` if there is no such entity.
    fn node(&self, entity: Entity) -> Option<Placed<'_>>;

    /// From the space of a child of `parent` to the world.
    #[inline(never)]
    fn frame(&self, parent: &ChildOf) -> Affine3A {
        let first = self.node(parent.parent());
        let ancestors = std::iter::successors(first, |&(_, above)| self.node(above?.parent()));
        let transforms = ancestors.filter_map(|(transform, _)| transform);
        transforms.fold(Affine3A::IDENTITY, |below, above| {
            above.compute_affine() * below
        })
    }

    #[inline(always)]
    fn position(&self, transform: &Transform, parent: Option<&ChildOf>) -> Vec3 {
        match parent {
            Some(parent) => self.frame(parent).transform_point3(transform.translation),
            None => transform.translation,
        }
    }

    fn locate(&self, entity: Entity) -> Result<Vec3, PathError> {
        let (transform, parent) = self.node(entity).ok_or(PathError::TargetGone)?;
        let position = transform.map(|transform| self.position(transform, parent));
        let position = position.filter(|position| position.is_finite());
        position.ok_or(PathError::BadPosition)
    }
}

impl Ancestry for World {
    fn node(&self, entity: Entity) -> Option<Placed<'_>> {
        let entity = self.get_entity(entity).ok()?;
        Some((entity.get(), entity.get()))
    }
}

#[derive(SystemParam)]
pub struct Places<'w, 's>(Query<'w, 's, Placed<'static>, Allow<Disabled>>);

impl Ancestry for Places<'_, '_> {
    fn node(&self, entity: Entity) -> Option<Placed<'_>> {
        self.0.get(entity).ok()
    }
}
