use bsp_geom::internals::{Side, Slab, Span, Tiling};
use bsp_geom::{PrimitiveId, Tolerance};

use crate::{Branch, Tree};

/// A broken invariant, found by [`Tree::validate`]. It is a fault of the library: please report it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Defect {
    /// The arrays do not describe a tree.
    #[error("library fault: the tree's nodes, fragments and indices do not fit together")]
    Structure,
    /// A fragment is not where a plane above it says.
    #[error("library fault: a fragment of {0} is on the wrong side of a plane")]
    WrongSide(PrimitiveId),
    /// A node's box does not hold all that is below it.
    #[error("library fault: a node's bounds do not hold its contents")]
    Bounds,
    /// A primitive's fragments do not add up to it.
    #[error("library fault: the fragments of {0} do not tile it")]
    Coverage(PrimitiveId),
}

impl Tree {
    /// Checks every invariant, in time proportional to fragments times depth.
    ///
    /// # Errors
    /// The first [`Defect`] found.
    pub fn validate(&self) -> Result<(), Defect> {
        self.validate_arrays()?;
        let whole = Tolerance::of(&self.mesh().bounds(), self.mesh().precision());
        let mut pending = vec![self.root()];
        let mut next_node = 0;
        while let Some(branch) = pending.pop() {
            let Some(fork) = self.fork(branch) else {
                continue;
            };
            let fragments = fork.back.fragment_range().start..fork.front.fragment_range().end;
            if branch.node() != Some(next_node) || fragments != branch.fragment_range() {
                return Err(Defect::Structure);
            }
            next_node += 1;
            let bounds = self.bounds(branch).grown(whole.per_axis());
            if fork
                .parts()
                .iter()
                .any(|&part| bounds.union(&self.bounds(part)) != bounds)
            {
                return Err(Defect::Bounds);
            }
            let sides = [Side::Back, Side::On, Side::On, Side::Front];
            for (part, side) in fork.parts().into_iter().zip(sides) {
                let depth = if part == fork.marks { fork.depth } else { 0.0 };
                let slab = fork.plane.map(|plane| Slab { plane, depth });
                self.validate_side(part, slab, side, whole)?;
            }
            pending.extend(fork.parts().into_iter().rev());
        }
        if next_node != self.layout().nodes.len() {
            return Err(Defect::Structure);
        }
        self.validate_coverage()
    }

    fn validate_arrays(&self) -> Result<(), Defect> {
        let layout = self.layout();
        let (fragment_count, node_count) = (layout.sources.len() as u32, layout.nodes.len() as u32);
        let is_drawable = |ends: &[u32]| {
            ends[1]
                .checked_sub(ends[0])
                .is_some_and(|len| len > 0 && (len < 3 || len % 3 == 0))
        };
        let fits = layout.boxes.len() == layout.nodes.len()
            && layout.planes.len() == layout.nodes.len()
            && layout.depths.len() <= layout.nodes.len()
            && layout.index_starts.len() == layout.sources.len() + 1
            && layout.index_starts.windows(2).all(is_drawable)
            && layout.index_range(0..fragment_count) == (0..layout.indices.len())
            && layout.original_edges.len() == layout.indices.len()
            && layout
                .indices
                .iter()
                .all(|&index| (index as usize) < self.vertices().len())
            && layout.nodes.iter().all(|node| {
                node.fragments.is_sorted()
                    && node.nodes.is_sorted()
                    && node.fragments[4] <= fragment_count
                    && node.nodes[2] <= node_count
            });
        fits.then_some(()).ok_or(Defect::Structure)
    }

    fn validate_side(
        &self,
        branch: Branch,
        slab: Option<Slab>,
        side: Side,
        whole: Tolerance,
    ) -> Result<(), Defect> {
        let Some(Slab { plane, depth }) = slab else {
            return Ok(());
        };
        let once = whole.along(plane.normal);
        let margin = once + once.max(depth);
        let mut misplaced = self.fragments(branch).filter(|fragment| {
            let found = Span::of_points(fragment.positions(), &plane).side(margin);
            found != side && found != Side::On
        });
        misplaced.next().map_or(Ok(()), |fragment| {
            Err(Defect::WrongSide(fragment.primitive()))
        })
    }

    fn validate_coverage(&self) -> Result<(), Defect> {
        let mut tilings = vec![Tiling::default(); self.mesh().elements().len()];
        for fragment in self.fragments(self.root()) {
            tilings[fragment.source().id().index()].add(fragment.positions());
        }
        let mut untiled = self
            .mesh()
            .elements()
            .zip(tilings)
            .filter(|(element, tiling)| !tiling.adds_up_to(*element, Tolerance::default()));
        untiled.next().map_or(Ok(()), |(element, _)| {
            Err(Defect::Coverage(element.primitive()))
        })
    }
}
