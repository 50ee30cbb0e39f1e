//! The parts of a node, and the order in which they are drawn.

use std::hint::select_unpredictable;
use std::ops::{Index, IndexMut};

use bsp_geom::View;
use bsp_geom::internals::Slab;

/// Names one of a node's [`Parts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the fields of `Parts`")]
pub enum Part {
    Back,
    Own,
    Marks,
    Front,
}

impl Part {
    /// In stored order.
    pub const ALL: [Self; 4] = [Self::Back, Self::Own, Self::Marks, Self::Front];

    /// The one that is stored after it.
    #[inline]
    pub(crate) fn next(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }
}

/// Something for each part of a node.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Parts<T> {
    /// What is behind the plane.
    pub back: T,
    /// A leaf on the plane: polygons, or else segments and points that coincide.
    pub own: T,
    /// The other segments and points in its slab, which have a subtree of their own.
    pub marks: T,
    /// What is in front of the plane.
    pub front: T,
}

impl Parts<Part> {
    /// Each part's own name.
    pub const NAMES: Self = Self {
        back: Part::Back,
        own: Part::Own,
        marks: Part::Marks,
        front: Part::Front,
    };
}

impl<T> Parts<T> {
    /// Calls `make` for each part, in stored order.
    #[inline(always)]
    pub fn from_fn(mut make: impl FnMut(Part) -> T) -> Self {
        Self {
            back: make(Part::Back),
            own: make(Part::Own),
            marks: make(Part::Marks),
            front: make(Part::Front),
        }
    }

    /// In stored order.
    #[inline(always)]
    pub fn into_array(self) -> [T; 4] {
        [self.back, self.own, self.marks, self.front]
    }
}

impl<T> Index<Part> for Parts<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, part: Part) -> &T {
        [&self.back, &self.own, &self.marks, &self.front][part as usize]
    }
}

impl<T> IndexMut<Part> for Parts<T> {
    #[inline(always)]
    fn index_mut(&mut self, part: Part) -> &mut T {
        match part {
            Part::Back => &mut self.back,
            Part::Own => &mut self.own,
            Part::Marks => &mut self.marks,
            Part::Front => &mut self.front,
        }
    }
}

/// Something for each side of a plane. A node's own part and its marks are both `on` it.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Sides<T> {
    pub back: T,
    pub on: T,
    pub front: T,
}

impl<T> Sides<T> {
    /// The side that a part is on.
    #[inline(always)]
    pub fn of(&mut self, part: Part) -> &mut T {
        match part {
            Part::Back => &mut self.back,
            Part::Own | Part::Marks => &mut self.on,
            Part::Front => &mut self.front,
        }
    }

    /// The front or the back, with no branch to mispredict.
    #[inline(always)]
    pub fn beside(&mut self, is_in_front: bool) -> &mut T {
        select_unpredictable(is_in_front, &mut self.front, &mut self.back)
    }

    /// From back to front.
    #[inline(always)]
    pub fn each_mut(&mut self) -> [&mut T; 3] {
        [&mut self.back, &mut self.on, &mut self.front]
    }
}

/// What decides the order of a node's parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind {
    /// The eye's side of a plane.
    Split(Slab),
    /// Nothing: the stored order is right in every view that the tree serves. Such nodes hold
    /// fragments that cannot hide each other, and a point after the segments that meet at it.
    Fixed,
}

impl NodeKind {
    /// Its plane, if it has one.
    #[inline(always)]
    pub fn slab(self) -> Option<Slab> {
        match self {
            Self::Split(slab) => Some(slab),
            Self::Fixed => None,
        }
    }

    /// Puts the parts in drawing order. An eye inside the slab sees both sides through what is in it.
    ///
    /// ```
    /// use bsp_tree::geom::{Plane, View, internals::Slab};
    /// use bsp_tree::internals::{NodeKind, Parts};
    ///
    /// let kind = NodeKind::Split(Slab { plane: Plane::on_axis(2, 0.0), depth: 1e-7 });
    /// let parts = Parts { back: "back", own: "own", marks: "marks", front: "front" };
    /// let order = |z| View::eye([0.0, 0.0, z]).map(|view| kind.far_to_near(parts, &view));
    /// assert_eq!(order(-1.0)?, ["front", "own", "marks", "back"]);
    /// assert_eq!(order(1e-8)?, ["back", "front", "own", "marks"]);
    /// # Ok::<(), bsp_tree::Error>(())
    /// ```
    #[inline(always)]
    pub fn far_to_near<T>(&self, parts: Parts<T>, view: &View) -> [T; 4] {
        let Self::Split(slab) = self else {
            return parts.into_array();
        };
        let (far, near) = if view.is_in_front_of(&slab.plane) {
            (parts.back, parts.front)
        } else {
            (parts.front, parts.back)
        };
        if slab.holds(view) {
            [far, near, parts.own, parts.marks]
        } else {
            [far, parts.own, parts.marks, near]
        }
    }
}
