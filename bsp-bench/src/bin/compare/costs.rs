//! What a scene costs: its memory, a frame in which one thing moves, and frames within a budget.

use bsp_bench::{Deforming, Movers, PERIOD, Workload, assemblies, frame_from, orbit};
use bsp_dynamic::{Frame, ObjectId, Placement, Scene};
use bsp_geom::glam::DVec3;

use crate::options::{Options, Result, insist};
use crate::table::Goal::AtMost;
use crate::table::{Table, figure};
use crate::{deforming, timing};

/// About a tenth of the work of an assembly's first frame.
const BUDGET: usize = 100_000;

/// A scene of rigid objects, seen from a fixed eye.
struct Player<'a> {
    movers: &'a Movers,
    scene: Scene,
    objects: Vec<ObjectId>,
    eye: DVec3,
}

impl<'a> Player<'a> {
    fn new(movers: &'a Movers) -> Self {
        let (scene, objects) = movers.scene(Placement::Exact);
        Self {
            movers,
            scene,
            objects,
            eye: orbit(&movers.flattened(0))[0],
        }
    }

    fn move_all(&mut self, frame: usize) -> Frame<'_> {
        self.movers.advance(&mut self.scene, &self.objects, frame);
        frame_from(&mut self.scene, self.eye)
    }

    fn move_one(&mut self, object: usize, frame: usize) {
        let pose = self.movers.poses(frame)[object];
        (self.scene.set_transform(self.objects[object], pose)).expect("a live handle");
        frame_from(&mut self.scene, self.eye);
    }
}

fn print_memory(movers: &Movers, frames: usize) {
    let (mut player, triangles) = (Player::new(movers), movers.flattened(0).count());
    let eyes = orbit(&movers.flattened(0));
    // A camera that moves adds copies of the planes.
    let mut bytes = |frame, eye| {
        player.eye = eye;
        player.move_all(frame).scene().memory() as f64 / triangles as f64
    };
    let at_rest = (eyes[..3].iter().map(|&eye| bytes(0, eye))).fold(0.0, f64::max);
    let path = (1..=frames).zip(eyes.iter().cycle());
    let most = (path.map(|(frame, &eye)| bytes(frame, eye))).fold(0.0, f64::max);
    let mut table = Table::new(
        format!(
            "{}: {} parts, {triangles} triangles",
            movers.name,
            movers.copies.len()
        ),
        "bytes for each triangle | held | goal | result",
    );
    let moved = format!("the most in {frames} frames of exploding and closing");
    for (name, bytes, goal) in [
        ("at rest, in orbit", at_rest, 700.0),
        (&moved, most, 1500.0),
    ] {
        table.row(format!(
            "{name} | {bytes:.0} | {}",
            AtMost(goal).verdict(&[bytes])
        ));
    }
    table.print();
}

/// The mean frame in which one object moves, and that in which all do. Twenty objects take turns.
fn one_and_all(movers: &Movers) -> [f64; 2] {
    let mut player = Player::new(movers);
    let all = timing::lap(4, |frame| _ = player.move_all(frame));
    player.move_one(0, 0);
    let object = |step: usize| (step / 10 * 7919 + 555) % movers.copies.len();
    [
        timing::lap(200, |step| player.move_one(object(step), step)),
        all,
    ]
}

/// The times of frames within the budget, and then the work that it takes to be exact again.
struct BudgetRun {
    times: Vec<f64>,
    resting_work: usize,
    resting_frames: usize,
}

impl BudgetRun {
    fn of<P>(
        player: &mut P,
        play: impl Fn(&mut P, usize) -> Frame<'_>,
        rest: impl Fn(&mut P) -> Frame<'_>,
    ) -> Self {
        let time = |frame| timing::once(|| _ = play(player, frame));
        let mut times = Vec::from_iter((0..=10 * PERIOD).map(time));
        times.sort_by(f64::total_cmp);
        let mut run = Self {
            times,
            resting_work: 0,
            resting_frames: 0,
        };
        loop {
            let frame = rest(player);
            run.resting_work += frame.work();
            run.resting_frames += 1;
            if frame.is_finished() {
                return run;
            }
        }
    }

    /// `exact` is the time and the work of a first frame with no budget.
    fn cells(&self, (time, work): (f64, usize)) -> String {
        let [median, slow] = [50, 99].map(|share| self.times[self.times.len() * share / 100]);
        let ratios = [slow / median, self.resting_work as f64 / work as f64];
        format!(
            "{} | {} | {} | {} | {} | {}",
            figure(time),
            figure(median),
            figure(ratios[0]),
            self.resting_frames,
            figure(ratios[1]),
            AtMost(2.0).verdict(&ratios)
        )
    }
}

fn first_frame(frame: impl FnOnce() -> usize) -> (f64, usize) {
    let mut work = 0;
    (timing::once(|| work = frame()), work)
}

fn rigid_within_budget(movers: &Movers, options: &Options) -> Result<String> {
    let mut player = Player::new(movers);
    let mut unlimited = player.scene.clone();
    let exact = first_frame(|| frame_from(&mut unlimited, player.eye).work());
    player.scene.set_work_budget(Some(BUDGET));
    let run = BudgetRun::of(&mut player, Player::move_all, |it| it.move_all(0));
    let report = options.check([0], |frame| player.move_all(frame).check());
    insist(movers.name, report.as_ref())?;
    Ok(format!("{} | {}", movers.name, run.cells(exact)))
}

fn deforming_within_budget(script: &Deforming, options: &Options) -> Result<String> {
    let (mut player, mut unlimited) = (
        deforming::Player::new(script),
        deforming::Player::new(script),
    );
    let exact = first_frame(|| unlimited.deform(0).work());
    player.scene.set_work_budget(Some(BUDGET));
    let run = BudgetRun::of(&mut player, deforming::Player::deform, |it| it.finish(0));
    let report = options.check([0], |frame| player.finish(frame).check());
    insist(script.name, report.as_ref())?;
    Ok(format!("{} | {}", script.name, run.cells(exact)))
}

fn print_all(options: &Options, frames: usize) -> Result<usize> {
    let parts = options.assembly.as_deref().map(Workload::parts_of_obj);
    let assembly = assemblies::exploding(parts.transpose()?);
    let mut measured = usize::from(options.wants("memory"));
    if options.wants("memory") {
        print_memory(&assembly, frames);
    }

    let header = "scene | one moving, ms | all moving, ms | share | goal | result";
    let mut table = Table::new("One object moving", header);
    let scenes: [(fn() -> Movers, f64); 2] =
        [(assemblies::lattice, 0.01), (assemblies::stack, 0.05)];
    for (movers, goal) in scenes.iter().filter(|_| options.wants("one")) {
        let movers = movers();
        let [one, all] = one_and_all(&movers);
        let cells = [one, all, one / all].map(figure).join(" | ");
        let verdict = AtMost(*goal).verdict(&[one / all]);
        table.row(format!("{} | {cells} | {verdict}", movers.name));
        measured += 1;
    }
    table.print();

    let mut table = Table::new(
        format!("A budget of {BUDGET} units"),
        "scene | first exact frame, ms | median frame, ms | 99th percentile / median \
         | frames to be exact again | their work / a first frame's | goal | result",
    );
    if options.wants("budget") {
        table.row(rigid_within_budget(&assembly, options)?);
        table.row(rigid_within_budget(&assemblies::ball_pit(), options)?);
        table.row(deforming_within_budget(&Deforming::hair(), options)?);
        measured += 3;
    }
    table.print();
    Ok(measured)
}

/// Measures on one thread, as a browser would. Returns how many scenes it measured.
pub(crate) fn run(options: &Options, frames: usize) -> Result<usize> {
    Ok(timing::on_one_thread(|| {
        print_all(options, frames).map_err(|it| it.to_string())
    })?)
}
