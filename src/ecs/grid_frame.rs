//! Converts between an entity's `Transform` and the space of its local grid.

use std::ops::Mul;

use bevy::{math::Affine3A, prelude::*};

/// From one space to another. The rotation is kept beside the matrix, from which it could not be
/// told under a mirroring or a scale of zero.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pose {
    pub affine: Affine3A,
    pub rotation: Quat,
}

impl Pose {
    pub fn of(transform: &Transform) -> Self {
        Self {
            affine: transform.compute_affine(),
            rotation: transform.rotation,
        }
    }

    pub fn inverse(self) -> Self {
        Self {
            affine: self.affine.inverse(),
            rotation: self.rotation.conjugate(),
        }
    }

    /// The point that this takes to `point`.
    #[inline(never)]
    pub fn undo(&self, point: Vec3) -> Vec3 {
        let offset = point - Vec3::from(self.affine.translation);
        self.affine.matrix3.inverse() * offset
    }
}

impl Mul for Pose {
    type Output = Self;

    fn mul(self, below: Self) -> Self {
        Self {
            affine: self.affine * below.affine,
            rotation: self.rotation * below.rotation,
        }
    }
}

/// Where an entity is on its local grid. Every entity with an `OnGrid` has one.
#[derive(Component)]
pub struct GridFrame {
    /// From the grid's space to that of the `Transform`.
    pub to_parent: Pose,
    /// The position in the grid's space. It holds while the translation is `shown`, so that the
    /// rounding of conversions does not add up.
    pub local: Vec3,
    pub shown: Vec3,
    pub grid: Entity,
    /// The parent for which `to_parent` was worked out.
    parent: Option<Entity>,
}

impl GridFrame {
    pub fn new(grid: Entity, parent: Option<&ChildOf>, to_parent: Pose, shown: Vec3) -> Self {
        Self {
            to_parent,
            local: to_parent.undo(shown),
            shown,
            grid,
            parent: parent.map(ChildOf::parent),
        }
    }

    /// A frame that is for no parent, and so is worked out at the next chance.
    pub fn unplaced(grid: Entity) -> Self {
        Self::new(
            grid,
            Some(&ChildOf(Entity::PLACEHOLDER)),
            Pose::default(),
            Vec3::NAN,
        )
    }

    #[inline]
    pub fn is_for(&self, parent: Option<&ChildOf>) -> bool {
        self.parent == parent.map(ChildOf::parent)
    }

    /// The position in the grid's space of an entity with this translation.
    #[inline(always)]
    pub fn position(&self, translation: Vec3) -> Vec3 {
        match translation == self.shown {
            true => self.local,
            false => self.to_parent.undo(translation),
        }
    }

    /// Puts the entity at a position in the grid's space, and gives its new translation.
    #[inline(always)]
    pub fn show(&mut self, local: Vec3) -> Vec3 {
        (self.local, self.shown) = (local, self.to_parent.affine.transform_point3(local));
        self.shown
    }
}
