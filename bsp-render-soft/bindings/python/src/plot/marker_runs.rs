//! Gathers markers into few runs, since each run takes a call of the renderer.
//!
//! Two clouds that mingle change places at nearly every marker by depth. But only markers that
//! overlap need an order, so each joins the first run of its batch that is not under one of those.

use bsp_geom::glam::DVec2;
use rustc_hash::FxHashMap;

/// Markers of one batch, by their numbers among all the plot's markers.
pub(super) struct Run {
    pub(super) batch: u32,
    pub(super) numbers: Vec<u32>,
}

pub(super) struct MarkerRuns {
    size: DVec2,
    /// For each pixel, the place of the last run that may ink it.
    last_runs: Vec<u32>,
    /// For each batch, the places of its `runs`, in rising order.
    places: FxHashMap<u32, Vec<u32>>,
    /// The place of the first of `runs`, which is the number of those that have been taken.
    first: u32,
    runs: Vec<Run>,
}

impl MarkerRuns {
    pub(super) fn new(size: [u32; 2]) -> Self {
        Self {
            size: size.map(f64::from).into(),
            last_runs: vec![0; size[0] as usize * size[1] as usize],
            places: FxHashMap::default(),
            first: 0,
            runs: Vec::new(),
        }
    }

    /// Adds a marker over those so far. It inks no more than `reach` pixels from its `center`.
    pub(super) fn add(&mut self, batch: u32, number: u32, center: DVec2, reach: f64) {
        let [[left, top], [right, bottom]] = [center - reach, center + reach].map(|corner| {
            let corner = (corner + 0.5).clamp(DVec2::ZERO, self.size);
            corner.to_array().map(|pixels| pixels as usize)
        });
        let width = self.size.x as usize;
        let rows = (top..bottom).map(|row| row * width + left..row * width + right);
        let under = rows.clone().flat_map(|row| &self.last_runs[row]);
        let earliest = under.copied().max().unwrap_or(0);

        let places = self.places.entry(batch).or_default();
        let own = places.partition_point(|&place| place < earliest);
        if own == places.len() {
            places.push(self.first + self.runs.len() as u32);
            let numbers = Vec::new();
            self.runs.push(Run { batch, numbers });
        }
        let place = places[own];
        self.runs[(place - self.first) as usize]
            .numbers
            .push(number);
        rows.for_each(|row| self.last_runs[row].fill(place));
    }

    /// The runs so far, bottom first. Later markers go over all of them.
    pub(super) fn take(&mut self) -> Vec<Run> {
        self.first += self.runs.len() as u32;
        self.places.clear();
        std::mem::take(&mut self.runs)
    }
}
