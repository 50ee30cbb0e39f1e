//! Deforming meshes, beside a new tree in each frame and a centroid sort.

use bsp_bench::{CentroidSort, Deforming, PERIOD, Workload, frame_from};
use bsp_dynamic::{Frame, ObjectId, Placement, Scene};
use bsp_geom::Mesh;
use bsp_geom::glam::DAffine3;
use bsp_tree::Tree;

use crate::options::{Options, Result, insist};
use crate::sorter::wrong_rays;
use crate::table::Goal::{self, AtMost};
use crate::table::{Table, figure};
use crate::timing;

const VALID: &str = "the scene is within the limits";

/// A scene that is being played.
pub(crate) struct Player<'a> {
    script: &'a Deforming,
    pub(crate) scene: Scene,
    soft: ObjectId,
    rigid: Vec<ObjectId>,
}

impl<'a> Player<'a> {
    pub(crate) fn new(script: &'a Deforming) -> Self {
        let (mut scene, rigid) = script.movers.scene(Placement::Exact);
        let tree = Tree::new(script.rest.mesh()).expect(VALID);
        Self {
            soft: scene.add(tree, DAffine3::IDENTITY).expect(VALID),
            script,
            scene,
            rigid,
        }
    }

    pub(crate) fn deform(&mut self, frame: usize) -> Frame<'_> {
        (self.scene.deform(self.soft, self.script.positions(frame))).expect(VALID);
        self.finish(frame)
    }

    fn rebuild(&mut self, frame: usize) -> Frame<'_> {
        let mesh = Mesh::from_triangles(self.script.positions(frame), &self.script.rest.indices);
        let tree = Tree::new(mesh.expect(VALID));
        (self.scene.replace(self.soft, tree.expect(VALID))).expect(VALID);
        self.finish(frame)
    }

    pub(crate) fn finish(&mut self, frame: usize) -> Frame<'_> {
        (self.script.movers).advance(&mut self.scene, &self.rigid, frame);
        frame_from(&mut self.scene, self.script.eye(frame))
    }
}

/// Milliseconds for a frame by deforming, by rebuilding and by sorting.
fn times(script: &Deforming, all: &Workload) -> [f64; 3] {
    let (mut deformed, mut rebuilt) = (Player::new(script), Player::new(script));
    let (mut sort, movers) = (CentroidSort::new(all), &script.movers);
    let models = Vec::from_iter(movers.models.iter().map(CentroidSort::new));
    let mut sort_frame = |frame: usize| {
        let mut first = sort.deform(script.positions(frame), &script.rest.indices);
        for (&model, &pose) in movers.copies.iter().zip(movers.poses(frame)) {
            sort.place(first, &models[model], pose);
            first += movers.models[model].count();
        }
        sort.radix(script.eye(frame))[0]
    };
    timing::medians(|| {
        [
            timing::lap(PERIOD, |frame| _ = deformed.deform(frame)),
            timing::lap(PERIOD, |frame| _ = rebuilt.rebuild(frame)),
            timing::lap(PERIOD, &mut sort_frame),
        ]
    })
}

/// Returns how many scenes it measured.
pub(crate) fn run(models: &[Workload], options: &Options) -> Result<usize> {
    let header = "scene | triangles | fragments | all cores, ms | one thread, ms \
                  | rebuild / ours | ours / radix | goal | result | wrong rays";
    let mut table = Table::new("Deforming meshes; ratios are on one thread", header);
    let scripts = Deforming::scenes(models, |name| options.wants(name));
    for script in &scripts {
        let (mut all, rigid) = (script.rest.clone(), script.movers.flattened(0));
        all.append(&rigid.positions, &rigid.indices, DAffine3::IDENTITY);
        let [all_cores, ..] = times(script, &all);
        let [ours, rebuild, radix] = timing::on_one_thread(|| times(script, &all));

        let mut player = Player::new(script);
        let report = options.check(0..PERIOD, |frame| player.deform(frame).check());
        insist(script.name, report.as_ref())?;
        let goal = if script.name == "above" {
            AtMost(3.0)
        } else {
            Goal::None
        };
        table.row(format!(
            "{} | {} | {} | {} | {} | {}",
            script.name,
            all.count(),
            player.deform(0).stats().fragments,
            [all_cores, ours, rebuild / ours, ours / radix]
                .map(figure)
                .join(" | "),
            goal.verdict(&[ours / radix]),
            wrong_rays(report.as_ref()),
        ));
    }
    table.print();
    Ok(scripts.len())
}
