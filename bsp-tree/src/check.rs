//! Hands orders to the independent judge in [`bsp_geom::check`].

use bsp_geom::View;
use bsp_geom::check::{Checker, Report};

use crate::{Order, Tree};

impl Tree {
    /// Casts rays at [`back_to_front`](Self::back_to_front) to see that it keeps the promise.
    ///
    /// ```
    /// use bsp_tree::{Tree, View, geom::shapes};
    ///
    /// let ring = shapes::torus(2.0, 0.5, 16, 8);
    /// let tree = Tree::from_triangles(&ring.positions, &ring.indices)?;
    /// let report = tree.check(View::eye([5.0, 1.0, 2.0])?);
    /// assert!(report.passed(), "{report}");
    /// # Ok::<(), bsp_tree::Error>(())
    /// ```
    pub fn check(&self, view: View) -> Report {
        let mut checker = Checker::new();
        let source = checker.add(self.mesh());
        let fragments = self.back_to_front(view);
        checker.check(
            view,
            fragments.map(|f| (source, f.primitive(), f.positions())),
        )
    }
}

impl Order {
    /// Casts rays at what [`indices`](Self::indices) would draw, to see that it is right for `view`.
    pub fn check(&self, view: View) -> Report {
        let mut checker = Checker::new();
        let source = checker.add(self.tree().mesh());
        let vertices = self.tree().vertices();
        let mut start = 0;
        let drawn = self.fragments().flat_map(|fragment| {
            let indices = &self.indices()[start..][..fragment.indices().len()];
            start += indices.len();
            indices.chunks(3).map(move |corners| {
                let positions = corners.iter().map(|&index| vertices[index as usize]);
                (source, fragment.primitive(), positions)
            })
        });
        checker.check(view, drawn)
    }
}
