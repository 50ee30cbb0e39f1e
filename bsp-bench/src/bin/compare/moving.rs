//! Moving objects and particles, beside point containers, a rebuild and a centroid sort.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use bsp_bench::{
    CentroidSort, CrossingFinder, Movers, PERIOD, Particles, Workload, frame_from, orbit, scenes,
};
use bsp_dynamic::{Frame, ObjectId, Owner, Placement, Scene};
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
    objects: Vec<ObjectId>,
    eyes: Vec<DVec3>,
    frame: usize,
    eye: DVec3,
    /// Three numbers for each vertex, as normals would be: the level's, and each object's.
    attributes: HashMap<Owner, Arc<[[f32; 3]]>>,
    /// The same for the pool.
    filled: Vec<[f32; 3]>,
}

impl<'a> Player<'a> {
    pub(crate) fn new(movers: &'a Movers, placement: Placement) -> Self {
        let ((scene, objects), eyes) = (movers.scene(placement), orbit(&movers.flattened(0)));
        let attribute = |model: &Workload| -> Arc<[_]> {
            (model.positions.iter().map(|at| at.as_vec3().to_array())).collect()
        };
        let of_models = Vec::from_iter(movers.models.iter().map(attribute));
        let of_objects = (objects.iter().zip(&movers.copies))
            .map(|(&object, &model)| (Owner::Object(object), of_models[model].clone()));
        Self {
            attributes: of_objects
                .chain([(Owner::Static, attribute(&movers.level))])
                .collect(),
            filled: Vec::new(),
            movers,
            scene,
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
            self.eyes.rotate_left(1);
            self.eye = self.eyes[0];
        }
        frame_from(&mut self.scene, self.eye)
    }

    /// The mean frame over a whole period in which everything moves, without and with filling an attribute.
    /// Both are from the same frames, since some of a period's cost several times what others do.
    fn period(&mut self) -> [f64; 2] {
        let mut step = || {
            self.frame += 1;
            self.eyes.rotate_left(1);
            self.eye = self.eyes[0];
            let start = Instant::now();
            (self.movers).advance(&mut self.scene, &self.objects, self.frame);
            let frame = frame_from(&mut self.scene, self.eye);
            let ordered = start.elapsed();
            let attribute = |owner| self.attributes.get(&owner).map(|values| &values[..]);
            (frame.interpolate(&mut self.filled, attribute))
                .expect("there is a value for each vertex");
            [ordered, start.elapsed()].map(|time| time.as_secs_f64() * 1e3 / PERIOD as f64)
        };
        step();
        (0..PERIOD)
            .map(|_| step())
            .fold([0.0; 2], |sum, one| [sum[0] + one[0], sum[1] + one[1]])
    }

    fn lap(&mut self, motion: Motion) -> f64 {
        self.step(motion);
        timing::lap(LAP, |_| _ = self.step(motion))
    }

    /// The mean of some frames in which only the eye moves, once what was moving has come to rest.
    fn orbit(&mut self) -> f64 {
        self.lap(Motion::EYE);
        timing::lap(8 * LAP, |_| _ = self.step(Motion::EYE))
    }

    /// The slowest of many frames in which ten objects move, over their median.
    fn worst_over_median(&mut self) -> f64 {
        self.lap(Motion::TEN_OBJECTS);
        let mut times = [(); 5000].map(|()| timing::once(|| _ = self.step(Motion::TEN_OBJECTS)));
        times.sort_by(f64::total_cmp);
        times[times.len() - 1] / times[times.len() / 2]
    }

    fn check(&mut self, options: &Options, frames: usize) -> Option<Report> {
        options.check(0..frames, |_| self.step(Motion::ALL).check())
    }

    /// The cells for fragments and runs, and the allocations in a period that has been seen before.
    fn counts(&mut self) -> (String, usize) {
        let mut period = || {
            self.frame = 0;
            (0..PERIOD).for_each(|_| _ = self.step(Motion::ALL));
            self.eyes.rotate_right(PERIOD);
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
    models: Vec<CentroidSort>,
}

impl<'a> Sorter<'a> {
    fn new(movers: &'a Movers) -> Self {
        Self {
            movers,
            all: CentroidSort::new(&movers.flattened(0)),
            models: movers.models.iter().map(CentroidSort::new).collect(),
        }
    }

    fn step(&mut self, frame: usize, eye: DVec3) -> u32 {
        let mut first = self.movers.level.count();
        for (&model, &pose) in self.movers.copies.iter().zip(self.movers.poses(frame)) {
            self.all.place(first, &self.models[model], pose);
            first += self.movers.models[model].count();
        }
        self.all.radix(eye)[0]
    }
}

/// Milliseconds for one frame.
#[derive(Clone, Copy)]
struct Times {
    exact: f64,
    with_attribute: f64,
    point: f64,
    radix: f64,
    /// Finding the triangles that cross, if anything moves.
    crossings: f64,
    all_objects: f64,
    ten_objects: f64,
    eye: f64,
    rebuild: Option<f64>,
}

fn times(players: &mut [Player<'_>; 2], sorter: &mut Sorter<'_>, options: &Options) -> Times {
    let [exact, point] = players;
    let (movers, from) = (exact.movers, exact.eye);
    let finder = movers.has_motion().then(|| CrossingFinder::new(movers));
    let [
        exact,
        with_attribute,
        all_objects,
        ten_objects,
        eye,
        point,
        radix,
        crossings,
    ] = timing::medians(|| {
        let [ordered, with_attribute] = exact.period();
        [
            ordered,
            with_attribute,
            exact.lap(Motion::ALL_OBJECTS),
            exact.lap(Motion::TEN_OBJECTS),
            exact.orbit(),
            point.lap(Motion::ALL),
            timing::lap(LAP, |frame| sorter.step(frame, from)),
            timing::lap(LAP, |step| {
                finder.as_ref().map(|it| it.count(step * PERIOD / LAP))
            }),
        ]
    });
    let rebuild = || {
        let tree = build(&movers.flattened(0), &BuildOptions::default());
        tree.map(|tree| tree.order().update(view(from)))
            .expect("within the limits")
    };
    Times {
        exact,
        with_attribute,
        point,
        radix,
        crossings,
        all_objects,
        ten_objects,
        eye,
        rebuild: (!options.no_peers).then(|| timing::median(rebuild)),
    }
}

fn print_goals(player: &mut Player<'_>, both: [Times; 2], allocations: usize) -> Result {
    let (movers, none) = (player.movers, Goal::None);
    let mut ratios = Ratios::new("Goals");
    if movers.has_motion() {
        if let [Some(all), Some(one)] = both.map(|t| t.rebuild.map(|time| time / t.exact)) {
            ratios.timed("rebuild / exact", [all, one], none);
        }
        let over_radix = if movers.name == "apart" {
            AtMost(1.0)
        } else {
            none
        };
        ratios.timed("exact / radix", both.map(|t| t.exact / t.radix), over_radix);
        let over_floor = both.map(|t| t.exact / (t.crossings + t.radix));
        ratios.timed("exact / floor (crossings + radix)", over_floor, AtMost(2.0));
        ratios.timed("exact / point", both.map(|t| t.exact / t.point), none);
        ratios.counted(
            "one thread / all cores",
            both[1].exact / both[0].exact,
            AtLeast(1.6),
        );
    } else {
        let flat = movers.flattened(0);
        let tree = || build(&flat, &BuildOptions::default());
        let fragments =
            player.step(Motion::EYE).stats().fragments as f64 / tree()?.stats().fragments as f64;
        ratios.counted("fragments / one tree's", fragments, AtMost(1.5));
        let first_frame = || {
            let [frame, build] = timing::medians(|| {
                let mut fresh = Player::new(movers, Placement::Exact);
                [
                    timing::once(|| _ = fresh.step(Motion::EYE)),
                    timing::once(tree),
                ]
            });
            frame / build
        };
        let first_frames = [first_frame(), timing::on_one_thread(first_frame)];
        ratios.timed("first frame / one tree's build", first_frames, AtMost(3.0));
    }
    ratios.timed(
        "only the eye moving / radix",
        both.map(|t| t.eye / t.radix),
        AtMost(0.5),
    );
    if movers.name == "swarm" {
        let worst = [
            player.worst_over_median(),
            timing::on_one_thread(|| player.worst_over_median()),
        ];
        ratios.timed("10 moving: worst of 5,000 / median", worst, AtMost(5.0));
    }
    let name = format!("allocations in {PERIOD} warm frames");
    ratios.counted(&name, allocations as f64, AtMost(0.0));
    ratios.print();
    Ok(())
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

    let (name, objects) = (movers.name, movers.copies.len());
    let mut table = Table::new(
        format!(
            "{name}: {objects} objects in {}, {} triangles",
            movers.level.name,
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
        "exact, with normals for the cuts",
        both.map(|t| t.with_attribute),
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
    if movers.has_motion() {
        row(
            "finding the triangles that cross",
            both.map(|t| t.crossings),
            "",
        );
    }
    let counts = format!("{} | 1", flat.count());
    row(
        "radix centroid sort",
        both.map(|t| t.radix),
        &rest(&counts, radix),
    );
    if let [Some(all), Some(one)] = both.map(|t| t.rebuild) {
        let tree = build(&flat, &BuildOptions::default())?;
        let report = options.check([view(eye)], |view| tree.check(view));
        insist(movers.name, report.as_ref())?;
        let counts = format!("{} | 1", tree.stats().fragments);
        row("rebuild", [all, one], &rest(&counts, report));
    }
    let copy = timing::copy(size_of_val(&flat.indices[..]));
    row("copying the input's indices", [copy; 2], "");
    table.print();
    print_goals(&mut players[0], both, allocations)
}

/// The level that particles drift through.
pub(crate) fn particles_level(models: &[Workload]) -> Workload {
    let herd = scenes(models, |name| name == "herd").next();
    herd.expect("it is one of the scenes").level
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
    let mut measured = 0;
    for movers in scenes(models, |name| options.wants(name)) {
        compare(&movers, options, checked_frames)?;
        measured += 1;
    }
    if options.wants("particles") {
        compare_particles(&particles_level(models), options)?;
        measured += 1;
    }
    Ok(measured)
}
