//! Which polygons share an edge, and whether they wind alike.

use glam::DVec3;

use crate::painting::sets::Sets;

/// An edge, as one polygon has it.
#[derive(Clone, Copy)]
struct Side {
    /// The places of its ends, the lesser first.
    ends: [u64; 2],
    polygon: u32,
    /// Whether the polygon runs from the first end to the second.
    ascends: bool,
}

/// The sides of some polygons, gathered by edge.
pub(crate) struct SharedEdges(Vec<Side>);

impl SharedEdges {
    /// Each ring is given as numbers that are equal for corners in the same place.
    pub(crate) fn of(
        rings: impl Iterator<Item = impl ExactSizeIterator<Item = u64> + Clone>,
    ) -> Self {
        let mut sides = Vec::new();
        for (ring, polygon) in rings.zip(0..).filter(|(ring, _)| ring.len() >= 3) {
            let pairs = ring.clone().zip(ring.cycle().skip(1));
            sides.extend(
                pairs
                    .filter(|(from, to)| from != to)
                    .map(|(from, to)| Side {
                        ends: [from.min(to), from.max(to)],
                        polygon,
                        ascends: from < to,
                    }),
            );
        }
        sides.sort_unstable_by_key(|side| side.ends);
        Self(sides)
    }

    fn edges(&self) -> impl Iterator<Item = &[Side]> {
        self.0.chunk_by(|a, b| a.ends == b.ends)
    }

    /// Each edge that only one polygon has: that polygon, and the ends in its direction.
    pub(crate) fn borders(&self) -> impl Iterator<Item = (usize, [u64; 2])> {
        let lone = self.edges().filter(|sides| sides.len() == 1);
        lone.map(|sides| {
            let (side, [low, high]) = (sides[0], sides[0].ends);
            let ends = if side.ascends {
                [low, high]
            } else {
                [high, low]
            };
            (side.polygon as usize, ends)
        })
    }

    /// For each polygon, whether it winds against the greater part of the surface that it is in.
    pub(crate) fn reversed(&self, areas: &[DVec3]) -> Vec<bool> {
        // Polygon n is member 2n as it is, and 2n + 1 turned over. Each set winds one way.
        let mut alike = Sets::new(2 * areas.len());
        for sides in self.edges() {
            if let [a, b] = sides {
                // Polygons that wind alike run along their edge in opposite directions.
                let [a, b] = [
                    2 * a.polygon,
                    2 * b.polygon + u32::from(a.ascends == b.ascends),
                ];
                alike.join(a, b);
                alike.join(a ^ 1, b ^ 1);
            }
        }
        let mut support = vec![0.0; 2 * areas.len()];
        for (area, polygon) in areas.iter().zip(0..) {
            support[alike.root(2 * polygon) as usize] += area.length();
        }
        let is_reversed = |polygon: u32| {
            let [own, turned] = [0, 1].map(|k| alike.root(2 * polygon + k));
            (support[own as usize], turned) < (support[turned as usize], own)
        };
        (0..areas.len() as u32).map(is_reversed).collect()
    }
}
