use bsp_geom::internals::{Side, Slab, Span, Tiling};
use bsp_geom::{PrimitiveId, Tolerance};

use crate::storage::node::StoredNode;
use crate::storage::parts::{NodeKind, Part};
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
        let (layout, mut pending, mut next_node) = (self.layout(), vec![self.root()], 0);
        while let Some(branch) = pending.pop() {
            let Some(node) = branch.node() else {
                continue;
            };
            let StoredNode { start, ends, .. } = layout.nodes[node];
            if node != next_node || (start..ends.front) != branch.fragment_range() {
                return Err(Defect::Structure);
            }
            next_node += 1;
            let (parts, bounds) = (
                layout.parts(node),
                self.bounds(branch).grown(whole.per_axis()),
            );
            for part in Part::ALL {
                if bounds.union(&self.bounds(parts[part])) != bounds {
                    return Err(Defect::Bounds);
                }
                if let NodeKind::Split(slab) = layout.kind(node) {
                    self.validate_side(parts[part], part, slab, whole)?;
                }
            }
            pending.extend(parts.into_array().into_iter().rev());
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
        let is_in_order = |node: &StoredNode| {
            let [back, own, marks, front] = node.ends.into_array();
            let below = node.node_ends;
            [node.start, back, own, marks, front, fragment_count].is_sorted()
                && [below.back, below.on, below.front, node_count].is_sorted()
        };
        let fits = layout.boxes.len() == layout.nodes.len()
            && layout.planes.len() == layout.nodes.len()
            && layout.depths.len() <= layout.nodes.len()
            && layout.index_starts.len() == layout.sources.len() + 1
            && layout.index_starts.windows(2).all(is_drawable)
            && layout.index_range(self.root()) == (0..layout.indices.len())
            && layout.original_edges.len() == layout.indices.len()
            && (layout.indices.iter()).all(|&index| (index as usize) < self.vertices().len())
            && layout.nodes.iter().all(is_in_order);
        fits.then_some(()).ok_or(Defect::Structure)
    }

    fn validate_side(
        &self,
        branch: Branch,
        part: Part,
        slab: Slab,
        whole: Tolerance,
    ) -> Result<(), Defect> {
        let (side, depth) = match part {
            Part::Back => (Side::Back, 0.0),
            Part::Own => (Side::On, 0.0),
            Part::Marks => (Side::On, slab.depth),
            Part::Front => (Side::Front, 0.0),
        };
        let once = whole.along(slab.plane.normal);
        let margin = once + once.max(depth);
        for fragment in self.fragments(branch) {
            let found = Span::of_points(fragment.positions(), &slab.plane).side(margin);
            if found != side && found != Side::On {
                return Err(Defect::WrongSide(fragment.primitive()));
            }
        }
        Ok(())
    }

    fn validate_coverage(&self) -> Result<(), Defect> {
        let mut tilings = vec![Tiling::default(); self.mesh().elements().len()];
        for fragment in self.fragments(self.root()) {
            tilings[fragment.source().id().index()].add(fragment.positions());
        }
        for (element, tiling) in self.mesh().elements().zip(tilings) {
            if !tiling.adds_up_to(element, Tolerance::default()) {
                return Err(Defect::Coverage(element.primitive()));
            }
        }
        Ok(())
    }
}
