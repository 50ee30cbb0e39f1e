//! The standard library's sorts, with one copy of their code in WebAssembly.
//!
//! Each closure that a sort is given makes another copy, of about a kilobyte even when compressed.
//! Together they would be a tenth of the npm package's download.

use std::cmp::Ordering;

const IS_SHARED: bool = cfg!(target_arch = "wasm32");

/// Sorts that are the slice's own, except in WebAssembly.
pub trait SharedSort<T> {
    /// As [`slice::sort_unstable_by`].
    fn shared_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// As [`slice::sort_unstable_by_key`].
    fn shared_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    /// As [`slice::sort_by_key`].
    fn shared_stable_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> SharedSort<T> for [T] {
    #[inline]
    fn shared_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        if IS_SHARED {
            sort_through_places(self, compare);
        } else {
            self.sort_unstable_by(compare);
        }
    }

    #[inline]
    fn shared_sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if IS_SHARED {
            self.shared_stable_sort_by_key(key);
        } else {
            self.sort_unstable_by_key(key);
        }
    }

    #[inline]
    fn shared_stable_sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        if IS_SHARED {
            sort_through_places(self, |a, b| key(a).cmp(&key(b)));
        } else {
            self.sort_by_key(key);
        }
    }
}

fn sort_through_places<T>(items: &mut [T], mut compare: impl FnMut(&T, &T) -> Ordering) {
    let swaps = sorting_swaps(items.len(), &mut |a, b| compare(&items[a], &items[b]));
    for (place, other) in swaps.into_iter().enumerate() {
        items.swap(place, other);
    }
}

/// For each place in turn, the one to swap it with for a stable sort.
#[inline(never)]
fn sorting_swaps(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|place| compare(place - 1, place).is_le()) {
        return Vec::new();
    }
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    // An item that was before this place has since been swapped away, perhaps several times.
    for place in 0..count {
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_through_places_is_a_stable_sort() {
        for count in 0..200_usize {
            let key = |item: &usize| (item * item * 31 + item * count) % 23;
            let (mut ours, mut expected) = (Vec::from_iter(0..count), Vec::from_iter(0..count));
            sort_through_places(&mut ours, |a, b| key(a).cmp(&key(b)));
            expected.sort_by_key(key);
            assert_eq!(ours, expected);
        }
    }
}
