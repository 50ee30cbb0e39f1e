//! All that a finished tree stores.

use std::sync::OnceLock;

use bsp_geom::glam::DVec3;
use bsp_geom::{Element, ElementId, Kind, MaterialId, Mesh, Sphere, Weights};
use fearless_simd::Level;

use super::layout::Layout;
use super::links::Links;
use super::packed_box::PackedBox;
use super::writer::LayoutWriter;

#[derive(Clone, Debug)]
pub(crate) struct TreeData {
    pub(crate) mesh: Mesh,
    pub(crate) layout: Layout,
    /// The mesh's positions, and then those of the cuts.
    pub(crate) vertices: Vec<DVec3>,
    /// The element that each cut vertex lies on.
    pub(crate) cut_sources: Vec<ElementId>,
    pub(crate) summary: MeshSummary,
    pub(crate) simd: Level,
    /// The rest is made on first use. An `Order` needs the first, and a scene the other two.
    fragment_links: OnceLock<Links>,
    triangle_links: OnceLock<Links>,
    pub(crate) fragment_boxes: OnceLock<Vec<PackedBox>>,
}

impl TreeData {
    pub(crate) fn new(mesh: Mesh, built: Built, summary: MeshSummary, simd: Level) -> Self {
        Self {
            vertices: [mesh.all_positions(), &built.cuts.positions].concat(),
            cut_sources: built.cuts.sources.to_vec(),
            mesh,
            layout: built.layout,
            summary,
            simd,
            fragment_links: OnceLock::new(),
            triangle_links: OnceLock::new(),
            fragment_boxes: OnceLock::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn position(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize]
    }

    /// How one of the vertices mixes those of the input.
    #[inline]
    pub(crate) fn weights(&self, vertex: u32) -> Weights {
        match (vertex as usize).checked_sub(self.mesh.all_positions().len()) {
            None => self.mesh.weights(vertex),
            Some(cut) => (self.mesh.element(self.cut_sources[cut])).weights(self.position(vertex)),
        }
    }

    /// Links whose entries are the fragments.
    #[inline]
    pub(crate) fn fragment_links(&self) -> &Links {
        (self.fragment_links).get_or_init(|| self.links(|fragment| fragment))
    }

    /// Links whose entries are the triangles, in a tree that has only polygons.
    #[inline]
    pub(crate) fn triangle_links(&self) -> &Links {
        let first_triangle = |fragment: u32| self.layout.index_starts[fragment as usize] / 3;
        (self.triangle_links).get_or_init(|| self.links(first_triangle))
    }

    fn links(&self, place: impl Fn(u32) -> u32) -> Links {
        let (mut links, entries) = (Links::default(), place(self.layout.sources.len() as u32));
        links.set(&self.layout.nodes, entries as usize, place);
        links
    }
}

impl Default for TreeData {
    fn default() -> Self {
        let built = Built {
            layout: LayoutWriter::new(DVec3::ZERO).finish(),
            cuts: Cuts::default(),
        };
        let (mesh, summary) = Default::default();
        Self::new(mesh, built, summary, Level::baseline())
    }
}

/// What the builder makes: a tree or a subtree, and the vertices that its cuts added.
pub(crate) struct Built {
    pub(crate) layout: Layout,
    pub(crate) cuts: Cuts,
}

/// Vertices that cuts have made, and the element that each lies on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cuts {
    pub(crate) positions: Vec<DVec3>,
    pub(crate) sources: Vec<ElementId>,
}

impl Cuts {
    pub(crate) fn append(&mut self, other: &Self) {
        self.positions.extend(&other.positions);
        self.sources.extend(&other.sources);
    }

    /// The index of the next cut, where these follow a mesh's own vertices.
    pub(crate) fn next_index(&self, mesh: &Mesh) -> u32 {
        (mesh.all_positions().len() + self.positions.len()) as u32
    }

    /// Where a vertex is, by the same numbering.
    #[inline]
    pub(crate) fn position(&self, mesh: &Mesh, vertex: u32) -> DVec3 {
        match (vertex as usize).checked_sub(mesh.all_positions().len()) {
            None => mesh.all_positions()[vertex as usize],
            Some(cut) => self.positions[cut],
        }
    }
}

/// What holds for a whole mesh.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MeshSummary {
    pub(crate) sphere: Sphere,
    /// The kind and material of every element, if they all have the same.
    pub(crate) only_style: Option<(Kind, MaterialId)>,
    pub(crate) has_marks: bool,
}

impl MeshSummary {
    pub(crate) fn of(mesh: &Mesh) -> Self {
        let style = |element: Element<'_>| (element.kind(), element.material());
        let mut styles = mesh.elements().map(style);
        let first = styles.next();
        let only_style = first.filter(|&first| styles.all(|style| style == first));
        let is_mark = |(kind, _): (Kind, MaterialId)| kind != Kind::Polygon;
        Self {
            sphere: Sphere::around(mesh.elements().flat_map(|element| element.positions())),
            only_style,
            has_marks: only_style.map_or_else(|| mesh.elements().map(style).any(is_mark), is_mark),
        }
    }
}
