//! The 2D case: segments in the plane z = 0, seen from a point in that plane.

use bsp_geom::{MeshBuilder, Position, PrimitiveId, View};

use crate::{BuildOptions, Error, Fragment, Tree};

/// Orders line segments in 2D, such as the walls of a level, as seen from a point.
///
/// ```
/// use bsp_tree::Tree2d;
///
/// let walls = Tree2d::new(&[[[1.0, -1.0], [1.0, 1.0]], [[2.0, -1.0], [2.0, 1.0]]])?;
/// let far_first: Vec<u32> = walls.back_to_front([0.0, 0.0])?.map(|s| s.primitive.0).collect();
/// assert_eq!(far_first, [1, 0]);
/// # Ok::<(), bsp_tree::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tree2d(Tree);

/// A piece of a 2D segment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Segment2d {
    /// The segment's index in the input.
    pub primitive: PrimitiveId,
    /// Its ends, in the direction of the input.
    pub ends: [[f64; 2]; 2],
    /// How far along the input segment those are, from 0 to 1.
    pub fractions: [f64; 2],
}

impl Tree2d {
    /// Builds the tree of some segments, in `f32` or `f64`.
    ///
    /// # Errors
    /// As [`Tree::from_triangles`].
    pub fn new<T: Copy + Default>(segments: &[[[T; 2]; 2]]) -> Result<Self, Error>
    where
        [T; 3]: Position,
    {
        let positions: Vec<_> = segments
            .as_flattened()
            .iter()
            .map(|&[x, y]| [x, y, T::default()])
            .collect();
        let mut builder = MeshBuilder::new(&positions);
        for start in (0..positions.len() as u32).step_by(2) {
            builder.segment([start, start + 1])?;
        }
        let mut options = BuildOptions::default();
        options.is_2d = true;
        Tree::with_options(builder.build(), &options).map(Self)
    }

    /// The pieces from far to near.
    ///
    /// # Errors
    /// [`Error::Input`] if the eye is not finite.
    pub fn back_to_front(&self, eye: [f64; 2]) -> Result<impl Iterator<Item = Segment2d>, Error> {
        Ok(self.0.back_to_front(view_from(eye)?).map(flatten))
    }

    /// The pieces from near to far.
    ///
    /// # Errors
    /// [`Error::Input`] if the eye is not finite.
    pub fn front_to_back(&self, eye: [f64; 2]) -> Result<impl Iterator<Item = Segment2d>, Error> {
        Ok(self.0.front_to_back(view_from(eye)?).map(flatten))
    }

    /// The tree underneath, for its statistics and the segments that were skipped.
    pub fn tree(&self) -> &Tree {
        &self.0
    }
}

fn view_from([x, y]: [f64; 2]) -> Result<View, Error> {
    Ok(View::eye([x, y, 0.0])?)
}

fn flatten(fragment: Fragment<'_>) -> Segment2d {
    let ends = [0, 1].map(|end| fragment.data.position(fragment.indices()[end]));
    Segment2d {
        primitive: fragment.primitive(),
        ends: ends.map(|end| [end.x, end.y]),
        fractions: ends.map(|end| fragment.source().weights(end).factors[1]),
    }
}
