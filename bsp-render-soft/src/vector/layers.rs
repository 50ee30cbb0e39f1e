//! Sorts translucent patches into layers, within which nothing overlaps.
//!
//! A layer can be painted without seams, but a surface that passes from one layer to another shows
//! a hairline there. So a *sheet*, a set of patches joined by corners, goes whole into one layer
//! where the order allows. Sheets that overlap themselves, or each other both ways, form a *knot*,
//! which is peeled: its nearest surface at every point, then its second nearest, and so on. A
//! surface then changes layer only beneath the outline of a nearer one, where no hairline shows.

use std::mem;
use std::ops::Range;

use super::faces::Patch;
use super::peel::Cover;
use crate::convex;
use crate::index::Index;
use crate::sets::Sets;

/// How many layers are peeled off a knot before the rest are placed whole. A hairline at opacity
/// `a` has strength `a²/4`, which eight layers dim to under half of 1/255 for every `a`.
const PEELS: u32 = 8;
/// Corners within about this many pixels join their patches.
const JOIN: f64 = 1.0 / 1024.0;

/// The layers, nearest first. Of two patches that overlap, the nearer is in an earlier one.
pub(super) fn layers(patches: &[Patch]) -> Vec<Vec<Patch>> {
    let mut index = Cover::new(patches).index;
    let knots = knots(patches, &sheets(patches), &mut index);
    let mut stack = Stack {
        patches,
        placed: index,
        layers: Vec::new(),
    };
    for knot in knots {
        stack.place(knot);
    }
    stack.layers
}

/// The sets of patches that share corners or a face.
fn sheets(patches: &[Patch]) -> Vec<Vec<usize>> {
    let mut ties: Vec<([i64; 2], usize)> = Vec::new();
    for (number, patch) in patches.iter().enumerate() {
        let corners =
            (patch.polygon.iter()).map(|&p| (p / JOIN + 0.5).to_array().map(|x| x as i64));
        let face = [i64::MAX, patch.opacity_of.into()];
        ties.extend(corners.chain([face]).map(|tie| (tie, number)));
    }
    ties.sort_unstable_by_key(|&(tie, _)| tie);
    let mut joined = Sets::new(patches.len());
    for pair in ties.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        joined.join(pair[0].1 as u32, pair[1].1 as u32);
    }
    let mut sheets = vec![Vec::new(); patches.len()];
    for patch in 0..patches.len() {
        sheets[joined.root(patch as u32) as usize].push(patch);
    }
    sheets.retain(|sheet| !sheet.is_empty());
    sheets
}

/// The patches of each knot, with every knot after those that cover it. Empties `index`.
///
/// Knots are the strongly connected components of "covers". Kosaraju's method finds them by asking
/// only for neighbours not yet visited, so no list of overlaps is ever made.
fn knots(patches: &[Patch], sheets: &[Vec<usize>], index: &mut Index) -> Vec<Vec<usize>> {
    let mut sheet_of = vec![0; patches.len()];
    for (number, sheet) in sheets.iter().enumerate() {
        sheet.iter().for_each(|&patch| sheet_of[patch] = number);
    }
    let search = |index, keys| Search {
        patches,
        sheets,
        sheet_of: &sheet_of,
        unvisited: index,
        visited: vec![false; sheets.len()],
        keys,
    };
    let mut copy = index.clone();
    let mut farther = search(&mut copy, |order| 0..order);
    let finished: Vec<usize> = (0..sheets.len()).flat_map(|s| farther.reach(s)).collect();
    let mut nearer = search(index, |order| order + 1..u32::MAX);
    let knots = finished.iter().rev().map(|&sheet| nearer.reach(sheet));
    (knots.filter(|knot| !knot.is_empty()))
        .map(|knot| knot.iter().flat_map(|&s| &sheets[s]).copied().collect())
        .collect()
}

/// A depth-first search over sheets that overlap.
struct Search<'a> {
    patches: &'a [Patch],
    sheets: &'a [Vec<usize>],
    sheet_of: &'a [usize],
    unvisited: &'a mut Index,
    visited: Vec<bool>,
    /// The orders to which a patch of the given order leads.
    keys: fn(u32) -> Range<u32>,
}

impl Search<'_> {
    /// The sheets first reached from `start`, each after those that it leads to.
    fn reach(&mut self, start: usize) -> Vec<usize> {
        let (mut finished, mut path) = (Vec::new(), Vec::new());
        if !self.visited[start] {
            path.push(self.visit(start));
        }
        while let Some((sheet, done)) = path.last_mut() {
            let Some(&patch) = self.sheets[*sheet].get(*done) else {
                finished.push(*sheet);
                path.pop();
                continue;
            };
            let keys = (self.keys)(self.patches[patch].order);
            match overlapping(self.unvisited, self.patches, patch, keys) {
                Some(next) => path.push(self.visit(self.sheet_of[next])),
                None => *done += 1,
            }
        }
        finished
    }

    /// The sheet, and how many of its patches are done.
    fn visit(&mut self, sheet: usize) -> (usize, usize) {
        self.visited[sheet] = true;
        for &patch in &self.sheets[sheet] {
            self.unvisited.set_key(patch, None);
        }
        (sheet, 0)
    }
}

fn overlapping(index: &Index, patches: &[Patch], patch: usize, keys: Range<u32>) -> Option<usize> {
    let polygon = &patches[patch].polygon;
    index.find(polygon, keys, |other| {
        convex::overlap(&patches[other].polygon, polygon).then_some(other)
    })
}

/// The layers as they fill, from the front.
struct Stack<'a> {
    patches: &'a [Patch],
    /// The patches placed so far, keyed by the last layer that any part of their face is in.
    placed: Index,
    layers: Vec<Vec<Patch>>,
}

impl Stack<'_> {
    fn place(&mut self, mut knot: Vec<usize>) {
        let patches = self.patches;
        knot.sort_by_key(|&patch| std::cmp::Reverse(patches[patch].order));
        let first = self.first_free(&knot, 0);
        let mut rest: Vec<Patch> = knot.iter().map(|&patch| patches[patch].clone()).collect();
        let mut layer = first;
        while !rest.is_empty() && layer < first + PEELS {
            let peeled = Cover::new(&rest).peel(&rest);
            for face in mem::replace(&mut rest, peeled.covered).chunk_by(same_face) {
                self.mark(self.of_face(&knot, face[0].order), layer);
            }
            self.add(peeled.seen, layer);
            layer += 1;
        }
        for face in rest.chunk_by(same_face) {
            let whole = self.of_face(&knot, face[0].order);
            let layer = self.first_free(whole, layer);
            self.mark(whole, layer);
            self.add(face.to_vec(), layer);
        }
    }

    /// The run of a sorted knot that belongs to one face.
    fn of_face<'k>(&self, knot: &'k [usize], order: u32) -> &'k [usize] {
        let rest = &knot[knot.partition_point(|&patch| self.patches[patch].order > order)..];
        &rest[..rest.partition_point(|&patch| self.patches[patch].order == order)]
    }

    /// The first layer from `layer` on that is behind everything placed over `patches`.
    fn first_free(&self, patches: &[usize], mut layer: u32) -> u32 {
        for &patch in patches {
            while let Some(other) = overlapping(&self.placed, self.patches, patch, layer..u32::MAX)
            {
                layer = self.placed.key(other) + 1;
            }
        }
        layer
    }

    fn mark(&mut self, patches: &[usize], layer: u32) {
        for &patch in patches {
            self.placed.set_key(patch, Some(layer));
        }
    }

    fn add(&mut self, patches: Vec<Patch>, layer: u32) {
        let layer = layer as usize;
        if self.layers.len() <= layer {
            self.layers.resize_with(layer + 1, Vec::new);
        }
        self.layers[layer].extend(patches);
    }
}

fn same_face(a: &Patch, b: &Patch) -> bool {
    a.order == b.order
}
