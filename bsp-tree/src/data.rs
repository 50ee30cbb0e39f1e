//! All that a finished tree stores.

use std::sync::OnceLock;

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, ElementId, Kind, MaterialId, Mesh, Sphere};
use fearless_simd::Level;

use crate::branch::Branch;
use crate::layout::Layout;
use crate::links::{Links, TriangleLinks};
use crate::packed_box::PackedBox;

#[derive(Clone, Debug)]
pub(crate) struct Data {
    pub(crate) mesh: Mesh,
    pub(crate) layout: Layout,
    /// The mesh's positions, and then those of the cuts.
    pub(crate) vertices: Vec<DVec3>,
    /// The element that each cut vertex lies on.
    pub(crate) cut_sources: Vec<ElementId>,
    pub(crate) summary: Summary,
    pub(crate) simd: Level,
    /// The rest is made on first use. An `Order` needs the first, and a scene the other two.
    pub(crate) links: OnceLock<Links>,
    pub(crate) triangle_links: OnceLock<TriangleLinks>,
    pub(crate) fragment_boxes: OnceLock<Vec<PackedBox>>,
}

impl Data {
    pub(crate) fn new(
        mesh: Mesh,
        layout: Layout,
        cuts: &[Cuts],
        summary: Summary,
        simd: Level,
    ) -> Self {
        let positions = cuts.iter().map(|cuts| &cuts.positions[..]);
        Self {
            vertices: Vec::from_iter([mesh.all_positions()].into_iter().chain(positions)).concat(),
            cut_sources: Vec::from_iter(cuts.iter().map(|cuts| &cuts.sources[..])).concat(),
            mesh,
            layout,
            summary,
            simd,
            links: OnceLock::new(),
            triangle_links: OnceLock::new(),
            fragment_boxes: OnceLock::new(),
        }
    }

    /// A box around a branch. It is stored for a subtree, and measured for a flat branch.
    #[inline]
    pub(crate) fn bounds(&self, branch: Branch) -> Aabb {
        let layout = &self.layout;
        match branch.node() {
            Some(node) => layout.boxes[node].unpack(layout.origin),
            None => {
                let indices = &layout.indices[layout.index_range(branch.fragment_range())];
                Aabb::around(indices.iter().map(|&index| self.vertices[index as usize]))
            }
        }
    }

    #[inline]
    pub(crate) fn links(&self) -> &Links {
        self.links.get_or_init(|| Links::of(&self.layout))
    }
}

impl Default for Data {
    fn default() -> Self {
        let layout = Layout::new(DVec3::ZERO);
        Self::new(
            Mesh::default(),
            layout,
            &[],
            Summary::default(),
            Level::baseline(),
        )
    }
}

/// Vertices that cuts have made, and the element that each lies on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cuts {
    pub(crate) positions: Vec<DVec3>,
    pub(crate) sources: Vec<ElementId>,
}

/// What holds for a whole mesh.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    pub(crate) sphere: Sphere,
    /// The kind and material of every element, if they all have the same.
    pub(crate) only_style: Option<(Kind, MaterialId)>,
    pub(crate) has_marks: bool,
}

impl Summary {
    pub(crate) fn of(mesh: &Mesh) -> Self {
        let mut styles = (mesh.elements()).map(|element| (element.kind(), element.material()));
        let only_style = styles
            .next()
            .filter(|&first| styles.all(|style| style == first));
        Self {
            sphere: Sphere::around(mesh.elements().flat_map(|element| element.positions())),
            only_style,
            has_marks: only_style.map_or_else(
                || {
                    mesh.elements()
                        .any(|element| element.kind() != Kind::Polygon)
                },
                |(kind, _)| kind != Kind::Polygon,
            ),
        }
    }
}
