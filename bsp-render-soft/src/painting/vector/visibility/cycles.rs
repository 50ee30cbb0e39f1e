//! Finds which translucent surfaces can be painted whole, one after another, and which form cycles.
//!
//! A *surface* is a set of patches joined by corners. Surfaces that overlap each other both ways form
//! a *cycle*: neither can be painted first. Any other surface counts as a cycle of one, since it may
//! overlap itself.

use std::ops::Range;

use super::patches::Patch;
use crate::painting::convex;
use crate::painting::index::Index;
use crate::painting::sets::Sets;

/// Corners within about this many pixels join their patches.
const JOIN: f64 = 1.0 / 1024.0;

/// The sets of patches that share corners or a face.
pub(super) fn surfaces(patches: &[Patch]) -> Vec<Vec<usize>> {
    let mut bonds = Vec::with_capacity(5 * patches.len());
    for (patch, number) in patches.iter().zip(0..) {
        let corners = patch.polygon.iter().map(|&corner| {
            let [x, y] = (corner / JOIN + 0.5)
                .to_array()
                .map(|units| units as i64 as u64);
            (x << 31 ^ y) & !(1 << 63)
        });
        let face = 1 << 63 | u64::from(patch.opacity_of);
        bonds.extend(corners.chain([face]).map(|bond| (bond, number)));
    }
    let mut surfaces = vec![Vec::new(); patches.len()];
    for (patch, root) in Sets::of_bonds(patches.len(), bonds).into_iter().enumerate() {
        surfaces[root as usize].push(patch);
    }
    surfaces.retain(|surface| !surface.is_empty());
    surfaces
}

/// The patches of each cycle, with every cycle after those that cover it. Empties `index`.
///
/// Cycles are the strongly connected components of "covers". Kosaraju's method finds them by asking
/// only for neighbours not yet visited, so no list of overlaps is ever made.
pub(super) fn cycles(
    patches: &[Patch],
    surfaces: &[Vec<usize>],
    index: &mut Index,
) -> Vec<Vec<usize>> {
    let mut surface_of = vec![0; patches.len()];
    for (number, surface) in surfaces.iter().enumerate() {
        surface.iter().for_each(|&patch| surface_of[patch] = number);
    }
    let search = |index, keys| Search {
        patches,
        surfaces,
        surface_of: &surface_of,
        unvisited: index,
        visited: vec![false; surfaces.len()],
        keys,
    };
    let mut copy = index.clone();
    let mut farther = search(&mut copy, |order| 0..order);
    let finished: Vec<usize> = (0..surfaces.len()).flat_map(|s| farther.reach(s)).collect();
    let mut nearer = search(index, |order| order + 1..u32::MAX);
    let cycles = finished.iter().rev().map(|&surface| nearer.reach(surface));
    (cycles.filter(|cycle| !cycle.is_empty()))
        .map(|cycle| cycle.iter().flat_map(|&s| &surfaces[s]).copied().collect())
        .collect()
}

/// A depth-first search over surfaces that overlap.
struct Search<'a> {
    patches: &'a [Patch],
    surfaces: &'a [Vec<usize>],
    surface_of: &'a [usize],
    unvisited: &'a mut Index,
    visited: Vec<bool>,
    /// The orders to which a patch of the given order leads.
    keys: fn(u32) -> Range<u32>,
}

impl Search<'_> {
    /// The surfaces first reached from `start`, each after those that it leads to.
    fn reach(&mut self, start: usize) -> Vec<usize> {
        let (mut finished, mut path) = (Vec::new(), Vec::new());
        if !self.visited[start] {
            path.push(self.visit(start));
        }
        while let Some((surface, done)) = path.last_mut() {
            let Some(&patch) = self.surfaces[*surface].get(*done) else {
                finished.push(*surface);
                path.pop();
                continue;
            };
            let keys = (self.keys)(self.patches[patch].order);
            match overlapping(self.unvisited, self.patches, patch, keys) {
                Some(next) => path.push(self.visit(self.surface_of[next])),
                None => *done += 1,
            }
        }
        finished
    }

    /// The surface, and how many of its patches are done.
    fn visit(&mut self, surface: usize) -> (usize, usize) {
        self.visited[surface] = true;
        for &patch in &self.surfaces[surface] {
            self.unvisited.set_key(patch, None);
        }
        (surface, 0)
    }
}

/// A patch with one of `keys` that overlaps the one given.
pub(super) fn overlapping(
    index: &Index,
    patches: &[Patch],
    patch: usize,
    keys: Range<u32>,
) -> Option<usize> {
    let polygon = &patches[patch].polygon;
    index.find(polygon, keys, |other| {
        convex::overlap(&patches[other].polygon, polygon).then_some(other)
    })
}
