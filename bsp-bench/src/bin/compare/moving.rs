//! Moving objects and particles, beside point containers, a rebuild and a centroid sort.

use std::hint::black_box;

use bsp_bench::{CentroidSort, DrawList, Movers, PERIOD, Particles, Workload, orbit};
use bsp_dynamic::{Frame, ObjectId, Placement, Scene};
use bsp_geom::check::Report;
use bsp_geom::glam::DVec3;
use bsp_tree::BuildOptions;

use crate::models::build;
use crate::sorter::{cast_rays, view, wrong_rays};
use crate::table::Goal::{self, AtLeast, AtMost};
use crate::table::{Ratios, Table, figure};
use crate::{Options, Result, insist, memory, timing};

/// Frames in a timed lap.
const LAP: usize = 5;

/// What changes from frame to frame.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    objects: usize,
    has_moving_eye: bool,
}

impl Motion {
    pub(crate) const ALL: Self = Self::of(usize::MAX, true);
    pub(crate) const TEN_OBJECTS: Self = Self::of(10, false);
    pub(crate) const EYE: Self = Self::of(0, true);
    const ALL_OBJECTS: Self = Self::of(usize::MAX, false);

    const fn of(objects: usize, has_moving_eye: bool) -> Self {
        Self {
            objects,
            has_moving_eye,
        }
    }
}

/// A scene that is being played.
pub(crate) struct Player<'a> {
    movers: &'a Movers,
    scene: Scene,
    draws: DrawList,
    objects: Vec<ObjectId>,
    eyes: Vec<DVec3>,
    frame: usize,
    eye: DVec3,
}

impl<'a> Player<'a> {
    pub(crate) fn new(movers: &'a Movers, placement: Placement) -> Self {
        let ((scene, objects), eyes) = (movers.scene(placement), orbit(&movers.level));
        Self {
            movers,
            scene,
            draws: DrawList::default(),
            objects,
            eye: eyes[0],
            eyes,
            frame: 0,
        }
    }

    /// Updates and orders the next frame.
    pub(crate) fn step(&mut self, motion: Motion) -> Frame<'_> {
        self.frame += 1;
        let moving = &self.objects[..motion.objects.min(self.objects.len())];
        self.movers.advance(&mut self.scene, moving, self.frame);
        if motion.has_moving_eye {
            self.eye = self.eyes[self.frame % self.eyes.len()];
        }
        self.draws.record(&mut self.scene, self.eye)
    }

    fn lap(&mut self, motion: Motion) -> f64 {
        self.step(motion);
        timing::lap(LAP, |_| _ = self.step(motion))
    }

    fn check(&mut self, options: &Options, frames: usize) -> Option<Report> {
        options.check(0..frames, |_| self.step(Motion::ALL).check())
    }

    /// The cells for fragments and runs, and the allocations in a period that has been seen before.
    fn counts(&mut self) -> (String, usize) {
        let mut period = || {
            self.frame = 0;
            (0..PERIOD).for_each(|_| _ = self.step(Motion::ALL));
        };
        period();
        period();
        let ((), usage) = memory::measure(period);
        let stats = self.step(Motion::ALL).stats();
        (
            format!("{} | {}", stats.fragments, stats.runs),
            usage.allocations,
        )
    }
}

/// Transforms and sorts the centroids of every triangle in the scene.
struct Sorter<'a> {
    movers: &'a Movers,
    all: CentroidSort,
    model: CentroidSort,
}

impl<'a> Sorter<'a> {
    fn new(movers: &'a Movers) -> Self {
        Self {
            movers,
            all: CentroidSort::new(&movers.flattened(0)),
            model: CentroidSort::new(&movers.model),
        }
    }

    fn step(&mut self, frame: usize, eye: DVec3) -> u32 {
        let firsts = (self.movers.level.count()..).step_by(self.movers.model.count());
        for (first, &pose) in firsts.zip(self.movers.poses(frame)) {
            self.all.place(first, &self.model, pose);
        }
        self.all.radix(eye)[0]
    }
}

/// Milliseconds for one frame.
#[derive(Clone, Copy)]
struct Times {
    exact: f64,
    with_vertices: f64,
    point: f64,
    radix: f64,
    all_objects: f64,
    ten_objects: f64,
    eye: f64,
    rebuild: Option<f64>,
}

fn times(players: &mut [Player<'_>; 2], sorter: &mut Sorter<'_>, options: &Options) -> Times {
    let [exact, point] = players;
    let (movers, from) = (exact.movers, exact.eye);
    let [
        exact,
        with_vertices,
        all_objects,
        ten_objects,
        eye,
        point,
        radix,
    ] = timing::medians(|| {
        [
            exact.lap(Motion::ALL),
            timing::lap(LAP, |_| {
                exact
                    .step(Motion::ALL)
                    .cut_vertices()
                    .map(black_box)
                    .count()
            }),
            exact.lap(Motion::ALL_OBJECTS),
            exact.lap(Motion::TEN_OBJECTS),
            exact.lap(Motion::EYE),
            point.lap(Motion::ALL),
            timing::lap(LAP, |frame| sorter.step(frame, from)),
        ]
    });
    let rebuild = || {
        let tree = build(&movers.flattened(0), &BuildOptions::fast());
        tree.map(|tree| tree.order().update(view(from)))
            .expect("within the limits")
    };
    Times {
        exact,
        with_vertices,
        point,
        radix,
        all_objects,
        ten_objects,
        eye,
        rebuild: (!options.no_peers).then(|| timing::median(rebuild)),
    }
}

fn print_goals(name: &str, both: [Times; 2], allocations: usize) {
    let none = Goal::None;
    let [over_rebuild, over_radix, over_all_moving, over_point] = match name {
        "herd" => [AtLeast(30.0), AtMost(1.0), none, none],
        "swarm" => [AtLeast(30.0), AtMost(1.0), AtMost(0.1), none],
        "crowd" => [AtLeast(6.0), AtMost(8.0), none, none],
        _ => [none, none, none, AtMost(1.25)],
    };
    let mut ratios = Ratios::new("Goals");
    if let [Some(all), Some(one)] = both.map(|t| t.rebuild.map(|time| time / t.exact)) {
        ratios.timed("rebuild / exact", [all, one], over_rebuild);
    }
    ratios.timed("exact / radix", both.map(|t| t.exact / t.radix), over_radix);
    ratios.timed("exact / point", both.map(|t| t.exact / t.point), over_point);
    let share = both.map(|t| t.ten_objects / t.all_objects);
    ratios.timed("10 moving / all moving, eye still", share, over_all_moving);
    let name = format!("allocations in {PERIOD} warm frames");
    ratios.counted(&name, allocations as f64, AtMost(0.0));
    ratios.print();
}

fn compare(movers: &Movers, options: &Options, checked_frames: usize) -> Result {
    let mut players = [Placement::Exact, Placement::Point].map(|how| Player::new(movers, how));
    let mut sorter = Sorter::new(movers);
    let [(exact_counts, allocations), (point_counts, _)] = players.each_mut().map(Player::counts);
    let all_cores = times(&mut players, &mut sorter, options);
    let one_thread = timing::on_one_thread(|| times(&mut players, &mut sorter, options));
    let both = [all_cores, one_thread];

    let exact = players[0].check(options, checked_frames);
    insist(movers.name, exact.as_ref())?;
    let point = players[1].check(options, 1);
    let (flat, eye) = (movers.flattened(0), players[0].eye);
    let radix = options.check([eye], |eye| {
        sorter.step(0, eye);
        cast_rays(
            &flat,
            view(eye),
            sorter.all.primitives().map(|p| flat.primitive(p)),
        )
    });

    let (level, model, copies) = (
        &movers.level.name,
        &movers.model.name,
        movers.poses(0).len(),
    );
    let mut table = Table::new(
        format!(
            "{}: {copies} × {model} in {level}, {} triangles",
            movers.name,
            flat.count()
        ),
        "a frame | all cores, ms | one thread, ms | fragments | runs | wrong rays",
    );
    let mut row = |name: &str, [all, one]: [f64; 2], rest: &str| {
        table.row(format!(
            "{name} | {} | {} | {rest}",
            figure(all),
            figure(one)
        ));
    };
    let rest = |counts: &str, report: Option<Report>| {
        format!("{counts} | {}", wrong_rays(report.as_ref()))
    };
    row("exact", both.map(|t| t.exact), &rest(&exact_counts, exact));
    row(
        "exact, with cut vertices and weights",
        both.map(|t| t.with_vertices),
        "",
    );
    row("exact, eye still", both.map(|t| t.all_objects), "");
    row(
        "exact, 10 moving, eye still",
        both.map(|t| t.ten_objects),
        "",
    );
    row("exact, only the eye moving", both.map(|t| t.eye), "");
    row(
        "point containers",
        both.map(|t| t.point),
        &rest(&point_counts, point),
    );
    let counts = format!("{} | 1", flat.count());
    row(
        "radix centroid sort",
        both.map(|t| t.radix),
        &rest(&counts, radix),
    );
    if let [Some(all), Some(one)] = both.map(|t| t.rebuild) {
        let tree = build(&flat, &BuildOptions::fast())?;
        let report = options.check([view(eye)], |view| tree.check(view));
        insist(movers.name, report.as_ref())?;
        let counts = format!("{} | 1", tree.stats().fragments);
        row("rebuild, fast preset", [all, one], &rest(&counts, report));
    }
    let copy = timing::copy(size_of_val(&flat.indices[..]));
    row("copying the input's indices", [copy; 2], "");
    table.print();
    print_goals(movers.name, both, allocations);
    Ok(())
}

fn compare_particles(level: &Workload, options: &Options) -> Result {
    let mut clouds = [10_000, 100_000].map(|count| Particles::new(level, count));
    let mut period = || (0..PERIOD).for_each(|_| _ = clouds[0].step());
    period();
    period();
    let ((), usage) = memory::measure(period);
    let mut time = || {
        timing::medians(|| {
            clouds
                .each_mut()
                .map(|cloud| timing::lap(LAP, |_| _ = cloud.step()))
        })
    };
    let both = [time(), timing::on_one_thread(time)];

    let header = "particles | all cores, ms | one thread, ms | wrong rays";
    let mut table = Table::new(format!("particles in {}, all moving", level.name), header);
    for (i, cloud) in clouds.iter_mut().enumerate() {
        let report = options.check(0..1, |_| cloud.step().check());
        insist("particles", report.as_ref())?;
        let ([all, one], wrong) = (both.map(|t| figure(t[i])), wrong_rays(report.as_ref()));
        table.row(format!("{} | {all} | {one} | {wrong}", cloud.count()));
    }
    table.print();

    let mut ratios = Ratios::new("Goals");
    ratios.timed(
        "100,000 / 10,000",
        both.map(|[few, many]| many / few),
        AtMost(13.0),
    );
    let name = format!("allocations in {PERIOD} warm frames");
    ratios.counted(&name, usage.allocations as f64, AtMost(0.0));
    ratios.print();
    Ok(())
}

/// Returns how many scenes it measured.
pub(crate) fn run(models: &[Workload], options: &Options, checked_frames: usize) -> Result<usize> {
    let scenes = Movers::all(models);
    let mut measured = 0;
    for movers in scenes.iter().filter(|movers| options.wants(movers.name)) {
        compare(movers, options, checked_frames)?;
        measured += 1;
    }
    if options.wants("particles") {
        compare_particles(&scenes[0].level, options)?;
        measured += 1;
    }
    Ok(measured)
}
