//! Where a bent face folds over in a view.
//!
//! The face then hides some of its own edges, and its silhouette runs along one of its diagonals.
//! That must be stroked too, or the lines that pass behind it would end in the open.

use bsp_geom::Mesh;
use bsp_geom::glam::DMat4;

/// In pixels. A thinner triangle may seem to fold over by rounding alone.
const THINNEST: f64 = 1e-3;

/// The side that two triangles of one face share. The numbers are the mesh's vertices.
pub(super) struct Diagonal {
    pub(super) path: usize,
    pub(super) ends: [u32; 2],
    /// The third corner of each triangle.
    apexes: [u32; 2],
}

/// The diagonals of the paths that are `chosen`, which are the mesh's materials.
pub(super) fn diagonals(mesh: &Mesh, chosen: impl Fn(usize) -> bool) -> Vec<Diagonal> {
    let mut sides = Vec::new();
    for element in mesh.elements() {
        let path = element.material().0 as usize;
        if let [a, b, c] = *element.vertices()
            && chosen(path)
        {
            let turns = [[a, b, c], [b, c, a], [c, a, b]];
            sides.extend(turns.map(|[from, to, apex]| (path, [from.min(to), from.max(to)], apex)));
        }
    }
    // Paths share no vertices, so a side that occurs twice is within one.
    sides.sort();
    let pairs = sides.windows(2).filter(|pair| pair[0].1 == pair[1].1);
    Vec::from_iter(pairs.map(|pair| Diagonal {
        path: pair[0].0,
        ends: pair[0].1,
        apexes: [pair[0].2, pair[1].2],
    }))
}

impl Diagonal {
    /// Whether both triangles are on one side of it in the picture.
    pub(super) fn is_fold(&self, mesh: &Mesh, to_picture: &DMat4) -> bool {
        let place = |vertex: u32| {
            let position = mesh.all_positions()[vertex as usize];
            to_picture.project_point3(position).truncate()
        };
        let [from, to] = self.ends.map(place);
        let along = (to - from).normalize_or_zero();
        let [first, second] = self.apexes.map(|apex| along.perp_dot(place(apex) - from));
        first.min(second) > THINNEST || first.max(second) < -THINNEST
    }
}
