//! A run over the frames: move, order, check and write each.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use bsp_geom::check::Report;
use bsp_render_soft::{Counts, Drawing, Stage};

use crate::arguments::Arguments;
use crate::failure::{Failure, Result, over_limit, say, warn};
use crate::output::Output;
use crate::parts::size_of;
use crate::rig::{Rig, orbited};
use crate::scene::{Inputs, progress_bar, stage_failure};
use crate::views::misfit;

pub(crate) fn run(arguments: &Arguments) -> Result {
    let (motion, most) = (&arguments.motion, arguments.limits.max_frames);
    let frames = u32::try_from(motion.frames)
        .ok()
        .filter(|&frames| frames <= most)
        .ok_or_else(|| {
            Failure::new(over_limit(
                format_args!(
                    "{} frames are past the limit of {most} frames",
                    motion.frames
                ),
                "--max-frames",
            ))
        })?;
    let mut output = arguments
        .output
        .as_deref()
        .map(|path| Output::new(path, frames, arguments))
        .transpose()?;
    let inputs = Inputs::load(arguments)?;
    if let Some(output) = &output {
        output.check_targets(&inputs.files)?;
    }
    let suggested = inputs.default_camera();
    let (stage, build) = inputs.stage(arguments)?;
    let rig = Rig::new(arguments, &stage, suggested)?;
    let (look, (first_camera, _)) = (&arguments.look, rig.camera(&stage)?);
    let hatched = look.hatch || arguments.figure.lines_only;
    let section = (look.section).map(|it| {
        it.facing(
            &first_camera,
            rig.center(),
            hatched,
            look.size,
            look.magnification(),
        )
    });
    let failure = |error| stage_failure(error, arguments);

    if output.is_none() && !arguments.order.check && !arguments.order.stats {
        _ = writeln!(io::stdout(), "{}", description(&stage));
    } else if output.is_some() && frames == 1 && motion.orbit != 0.0 {
        warn(
            "--orbit turns the camera from one frame to the next, so a turntable needs --frames too",
        );
    } else if output.is_some() && frames > 1 && motion.orbit == 0.0 && stage.duration() == 0.0 {
        warn("nothing moves, so all frames are alike: a turntable needs --orbit too");
    }

    let mut stats = Summary {
        counts: stage.counts(),
        duration: stage.duration(),
        frames,
        build,
        ..Summary::default()
    };
    let (mut drawing, mut checked) = (Drawing::default(), Report::default());
    let mut open_parts = BTreeSet::new();
    let bar = progress_bar(frames.into(), "frame {pos}/{len} {wide_bar} {eta}");
    let (mut playing, mut number) = (Some(stage), 0);
    while let Some(stage) = &mut playing {
        let start = Instant::now();
        if number > 0 {
            stage
                .set_time(motion.time + f64::from(number) / motion.fps)
                .map_err(failure)?;
        }
        let (camera, axis) = rig.camera(stage)?;
        let camera = orbited(&camera, axis, motion.orbit % 360.0 * f64::from(number))?;
        let ordered = stage.order(camera.view()).map_err(failure)?;
        if number == 0 {
            stats.order = start.elapsed();
            stats.fragments = ordered.frame().stats().fragments;
        } else {
            stats.reorder += start.elapsed();
        }
        match &section {
            _ if output.is_none() => {}
            Some(section) => {
                open_parts.extend(ordered.fill_section(&mut drawing, section).open_parts)
            }
            None => ordered.fill(&mut drawing),
        }
        if arguments.order.check {
            let report = ordered.frame().check();
            if report.has_fault() {
                return Err(Failure::new(format_args!(
                    "frame {number} fails the check: {report}"
                )));
            }
            checked.absorb(report);
        }
        if let (0, Some(scale)) = (number, arguments.view.scale) {
            misfit(&drawing, &camera, scale, look.size)
                .into_iter()
                .for_each(warn);
        }
        // The last picture is painted in the memory that the trees leave.
        playing.take_if(|_| number + 1 == frames);
        if let Some(output) = &mut output {
            output.write(number, &drawing, &camera)?;
        }
        number += 1;
        bar.inc(1);
    }
    drop(bar);
    // One frame of many may show a flat model edge-on, so this is asked of the whole run.
    if checked.judged_nothing() {
        return Err(Failure::new(format_args!(
            "the check fails: {checked}. Try another view, or a finer --precision"
        )));
    }
    if !open_parts.is_empty() {
        let names = Vec::from_iter(open_parts).join(", ");
        warn(format_args!(
            "the section is not filled where these parts are open: {names}"
        ));
    }
    output.map(Output::commit).transpose()?;
    if arguments.order.check {
        say(format_args!("check passed: {checked}"));
    }
    if arguments.order.stats {
        writeln!(io::stdout(), "{}", stats.json())?;
    }
    Ok(())
}

/// What a run that was asked for nothing prints.
fn description(stage: &Stage) -> String {
    let Counts {
        triangles,
        segments,
        points,
        ..
    } = stage.counts();
    let motion = match stage.duration() {
        0.0 => String::new(),
        seconds => format!(", animated for {seconds:.2} s"),
    };
    format!(
        "{triangles} triangles, {segments} segments and {points} points within {}{motion}\n\
         Nothing was drawn: add -o picture.png, or see --help.",
        size_of(&stage.bounds())
    )
}

/// The counts are the first frame's.
#[derive(Default)]
struct Summary {
    counts: Counts,
    fragments: usize,
    /// Of the animation, in seconds.
    duration: f64,
    frames: u32,
    build: Duration,
    order: Duration,
    /// Over all later frames.
    reorder: Duration,
}

impl Summary {
    fn json(&self) -> String {
        let Self {
            counts,
            fragments,
            frames,
            ..
        } = *self;
        let Counts {
            triangles,
            segments,
            points,
            skipped,
            ..
        } = counts;
        let times = [self.build, self.order, self.reorder / (frames - 1).max(1)];
        let [build, order, reorder] = times.map(|time| time.as_secs_f64() * 1e3);
        format!(
            "{{\"primitives\":{},\"skipped\":{skipped},\"fragments\":{fragments},\
             \"build_ms\":{build:.6},\"order_ms\":{order:.6},\"reorder_ms\":{reorder:.6},\
             \"triangles\":{triangles},\"segments\":{segments},\"points\":{points},\
             \"duration\":{}}}",
            counts.kept(),
            self.duration
        )
    }
}
