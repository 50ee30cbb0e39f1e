//! Numbers that are joined into sets, by the method of union and find.

use glam::DVec3;

/// A bond for the things that have a corner at `point`. Two that collide only make one set of two.
pub(crate) fn bond(point: DVec3) -> u64 {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    // Adding zero makes both zeros the same.
    (point + 0.0)
        .to_array()
        .map(f64::to_bits)
        .into_iter()
        .fold(0, mix)
}

/// At first, each number below a count is a set of its own.
pub(crate) struct Sets {
    parents: Vec<u32>,
}

impl Sets {
    pub(crate) fn new(count: usize) -> Self {
        Self {
            parents: (0..count as u32).collect(),
        }
    }

    /// For each number below `count`, the least in its set, once those that share a bond are joined.
    /// Each entry of `bonds` is a hash, such as that of a corner, and a number that has it.
    pub(crate) fn of_bonds(count: usize, mut bonds: Vec<(u64, u32)>) -> Vec<u32> {
        bonds.sort_unstable_by_key(|bond| bond.0);
        let mut sets = Self::new(count);
        for pair in bonds.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            sets.join(pair[0].1, pair[1].1);
        }
        (0..count as u32).map(|member| sets.root(member)).collect()
    }

    /// The least number in the set of `member`.
    pub(crate) fn root(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub(crate) fn join(&mut self, a: u32, b: u32) {
        let [a, b] = [a, b].map(|member| self.root(member));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}
