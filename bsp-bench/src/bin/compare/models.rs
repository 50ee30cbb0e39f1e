//! Static models: every sorter side by side, and then the ratios that have goals.

use bsp_bench::{CentroidSort, Workload, jumps, orbit};
use bsp_geom::glam::DVec3;
use bsp_tree::{BuildOptions, Order, Tree};

use crate::sorter::{HEADER, Measured, checked_eyes, view};
use crate::table::Goal::{self, AtLeast, AtMost};
use crate::table::{Ratios, Table, figure};
use crate::{Options, Result, insist, memory, peers, timing};

/// From this many triangles on, a build is expected to gain more on plane-split.
const LARGE: usize = 50_000;

/// Our times with the default preset, in milliseconds.
#[derive(Clone, Copy)]
struct Times {
    build: f64,
    afresh: f64,
    orbit: f64,
    jump: f64,
    /// The radix centroid sort, timed between our laps.
    radix: f64,
}

/// From the application's arrays to a tree.
pub(crate) fn build(workload: &Workload, preset: &BuildOptions) -> Result<Tree> {
    Ok(Tree::with_options(workload.mesh(), preset)?)
}

fn lap_afresh(order: &mut Order, eyes: &[DVec3]) -> f64 {
    timing::lap(eyes.len(), |step| {
        order.reset();
        order.update(view(eyes[step]))
    })
}

fn lap_following(order: &mut Order, eyes: &[DVec3]) -> f64 {
    timing::lap(eyes.len(), |step| order.update(view(eyes[step])))
}

fn times(workload: &Workload, order: &mut Order) -> Times {
    let (circling, jumping) = (orbit(workload), jumps(workload));
    let mut sort = CentroidSort::new(workload);
    let [afresh, jump, orbit, radix] = timing::medians(|| {
        [
            lap_afresh(order, &jumping),
            lap_following(order, &jumping),
            lap_following(order, &circling),
            timing::lap(jumping.len(), |step| sort.radix(jumping[step])[0]),
        ]
    });
    Times {
        build: timing::median(|| Tree::new(workload.mesh())),
        afresh,
        orbit,
        jump,
        radix,
    }
}

fn ours(workload: &Workload, preset: &BuildOptions, options: &Options) -> Result<Measured> {
    let eyes = checked_eyes(workload);
    let (order, usage) = memory::measure(|| -> Result<Order> {
        let mut order = build(workload, preset)?.order();
        order.update(view(eyes[0]));
        Ok(order)
    });
    let mut order = order?;
    // Following the orbit up to each checked eye puts the in-place update under the check.
    let mut path = orbit(workload).into_iter();
    let report = options.check(eyes, |eye| {
        let before = path.by_ref().take_while(|&step| step != eye);
        before
            .chain([eye])
            .for_each(|step| _ = order.update(view(step)));
        order.check(view(eye))
    });
    insist(&workload.name, report.as_ref())?;
    let jumping = jumps(workload);
    Ok(Measured {
        build_ms: timing::median(|| Tree::with_options(workload.mesh(), preset)),
        order_ms: timing::medians(|| [lap_afresh(&mut order, &jumping)])[0],
        fragments: order.fragments().len(),
        usage,
        report,
    })
}

/// The most fragments per primitive that the default and the best preset should make.
fn fragment_goals(name: &str) -> [Goal; 2] {
    match name {
        "stanford-bunny" => [AtMost(1.75), AtMost(1.55)],
        "voxels" => [AtMost(1.05), Goal::None],
        _ => [AtMost(1.9), Goal::None],
    }
}

/// The rows that goals refer to.
struct Rows {
    default: Measured,
    best: Option<Measured>,
    plane_split: Option<Measured>,
}

fn print_sorters(workload: &Workload, options: &Options) -> Result<Rows> {
    let title = format!("{}: {} triangles", workload.name, workload.triangles());
    let mut table = Table::new(title, HEADER);
    let mut row = |name: &str, measured: Measured| {
        table.row(format!("{name} | {}", measured.cells(workload)));
        measured
    };
    let preset = |preset| ours(workload, &preset, options);
    let default = row("ours, default", preset(BuildOptions::default())?);
    let (mut best, mut plane_split) = (None, None);
    if !options.no_peers {
        best = Some(row("ours, best", preset(BuildOptions::best())?));
        plane_split = Some(row("plane-split", peers::plane_split(workload, options)));
    }
    let sort = |method| peers::centroid_sort(workload, options, method);
    row("radix centroid sort", sort(CentroidSort::radix));
    row("comparison centroid sort", sort(CentroidSort::comparison));
    if !options.no_peers {
        let cells = peers::in_child_process(workload)?;
        table.row(format!("public bsp-tree 0.2.1 | {cells}"));
    }
    table.print();
    Ok(Rows {
        default,
        best,
        plane_split,
    })
}

fn print_times(both: [Times; 2], order: &Order) {
    let header = "ours, default | all cores, ms | one thread, ms | copying the output, ms | ratio";
    let mut table = Table::new("Times", header);
    let index_bytes = size_of_val(order.indices());
    let copy_indices = timing::copy(index_bytes);
    let copy_all = timing::copy(index_bytes + size_of_val(order.tree().vertices()));
    for (name, [all, one], copy) in [
        ("build", both.map(|t| t.build), copy_all),
        ("order from scratch", both.map(|t| t.afresh), copy_indices),
        ("re-order, orbit", both.map(|t| t.orbit), copy_indices),
        ("re-order, jumps", both.map(|t| t.jump), copy_indices),
    ] {
        let cells = [all, one, copy, all / copy].map(figure);
        table.row(format!("{name} | {}", cells.join(" | ")));
    }
    table.print();
}

fn print_goals(workload: &Workload, rows: &Rows, both: [Times; 2], order: &mut Order) {
    let mut ratios = Ratios::new("Goals");
    let mut timed = |name, ratio: &dyn Fn(Times) -> f64, goal| {
        ratios.timed(name, both.map(ratio), goal);
    };
    if let Some(peer) = &rows.plane_split {
        let goal = AtLeast(if workload.triangles() >= LARGE {
            10.0
        } else {
            6.0
        });
        timed(
            "build: plane-split / ours",
            &|t| peer.build_ms / t.build,
            goal,
        );
        let name = "from scratch: plane-split / ours";
        timed(name, &|t| peer.order_ms / t.afresh, AtLeast(50.0));
    }
    timed(
        "from scratch: ours / radix",
        &|t| t.afresh / t.radix,
        AtMost(1.5),
    );
    timed("orbit: radix / ours", &|t| t.radix / t.orbit, AtLeast(8.0));
    timed("jumps / from scratch", &|t| t.jump / t.afresh, AtMost(1.25));

    let [default_goal, best_goal] = fragment_goals(&workload.name);
    let fragments = |row: &Measured| row.fragments as f64 / workload.count() as f64;
    let name = "fragments per primitive";
    ratios.counted(name, fragments(&rows.default), default_goal);
    if let Some(best) = &rows.best {
        ratios.counted(&format!("{name}, best"), fragments(best), best_goal);
    }
    let drawn = (order.indices().len() / 3) as f64 / workload.triangles() as f64;
    ratios.counted("triangles drawn per triangle", drawn, Goal::None);
    let per_triangle = |bytes: f64| (bytes / workload.triangles() as f64).round();
    let usage = rows.default.usage;
    let [kept, peak] = [usage.kept_bytes, usage.peak_bytes].map(per_triangle);
    ratios.counted("bytes kept per triangle", kept, AtMost(320.0));
    ratios.counted("peak bytes per triangle", peak, AtMost(1000.0));

    let eyes = [orbit(workload), jumps(workload)].concat();
    let (_, usage) = memory::measure(|| eyes.iter().for_each(|&eye| _ = order.update(view(eye))));
    let name = "allocations while re-ordering";
    ratios.counted(name, usage.allocations as f64, AtMost(0.0));
    ratios.print();
}

/// Returns how many models it measured.
pub(crate) fn run(models: &[Workload], options: &Options) -> Result<usize> {
    let wanted = || models.iter().filter(|model| options.wants(&model.name));
    for workload in wanted() {
        let rows = print_sorters(workload, options)?;
        let mut order = Tree::new(workload.mesh())?.order();
        let all_cores = times(workload, &mut order);
        let both = [
            all_cores,
            timing::on_one_thread(|| times(workload, &mut order)),
        ];
        print_times(both, &order);
        print_goals(workload, &rows, both, &mut order);
    }
    Ok(wanted().count())
}
