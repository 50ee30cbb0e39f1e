//! The end of a timed frame: taking from it what a renderer would submit.

use bsp_dynamic::{Frame, Run, Scene, View};
use bsp_geom::glam::DVec3;

/// A frame's draw calls and cut indices, in buffers that are kept.
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    runs: Vec<Run>,
    cut_indices: Vec<u32>,
}

impl DrawList {
    /// Orders the scene as seen from `eye`, and copies out the runs and the cut indices.
    pub fn record<'a>(&mut self, scene: &'a mut Scene, eye: DVec3) -> Frame<'a> {
        let view = View::eye(eye).expect("a finite eye");
        let frame = scene.frame(view).expect("within the limits");
        self.runs.clear();
        self.runs.extend(frame.runs());
        self.cut_indices.clear();
        self.cut_indices.extend(frame.cut_indices());
        frame
    }
}
