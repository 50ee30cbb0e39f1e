//! From the files and the demo to a stage.

use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use bsp_render_soft::import::{self, Cause, Problem};
use bsp_render_soft::model::Model;
use bsp_render_soft::{Camera, PointStyle, Stage, StageError, StageOptions};
use bsp_tree::BuildOptions;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::arguments::{Arguments, LimitArguments, LookArguments, Preset};
use crate::failure::{Failure, Result, over_limit, warn};
use crate::parts;

pub(crate) struct Inputs {
    models: Vec<Model>,
    /// Every file that was read, without symbolic links.
    pub(crate) files: Vec<PathBuf>,
}

impl Inputs {
    /// Reads the models, and gives them the looks that the options ask for.
    pub(crate) fn load(arguments: &Arguments) -> Result<Self> {
        let mut inputs = Self::read(arguments)?;
        parts::restyle(&mut inputs.models, &arguments.files, &arguments.parts)?;
        for model in &mut inputs.models {
            restyle(model, &arguments.look);
        }
        Ok(inputs)
    }

    fn read(arguments: &Arguments) -> Result<Self> {
        let options = import::Options::default()
            .limits(arguments.limits.for_import())
            .allowed_folders(arguments.allow_dir.clone());
        let mut inputs = Self {
            models: Vec::new(),
            files: Vec::new(),
        };
        let (mut primitives, most) = (0, arguments.limits.max_primitives);
        for path in &arguments.files {
            let mut imported = import::load(path, &options)
                .map_err(|problem| Failure::new(with_advice(&problem)))?;
            imported.warnings.iter().map(with_advice).for_each(warn);
            for geometry in &mut imported.model.geometries {
                geometry.precision = arguments.order.precision.unwrap_or(geometry.precision);
            }
            primitives += imported.model.primitive_count();
            if primitives > most {
                let message = format_args!(
                    "{}: it takes the scene past the limit of {most} primitives",
                    path.display()
                );
                return Err(Failure::new(over_limit(message, "--max-primitives")));
            }
            inputs
                .files
                .extend(path.canonicalize().into_iter().chain(imported.references));
            inputs.models.push(imported.model);
        }
        inputs
            .models
            .extend(arguments.demo.map(|demo| demo.model()));
        Ok(inputs)
    }

    /// The view that a lone model suggests.
    pub(crate) fn default_camera(&self) -> Option<Camera> {
        if let [model] = &self.models[..] {
            model.default_camera
        } else {
            None
        }
    }

    /// Builds the stage, and tells how long that took.
    pub(crate) fn stage(self, arguments: &Arguments) -> Result<(Stage, Duration)> {
        let mut options = StageOptions::default();
        options.time = arguments.motion.time;
        options.looping = arguments.motion.looping || arguments.window;
        options.animation.clone_from(&arguments.motion.animation);
        options.build = match arguments.order.preset {
            Preset::Default => BuildOptions::default(),
            Preset::Best => BuildOptions::best(),
            Preset::Shuffled => BuildOptions::shuffled(0),
        };
        // A picture needs no order for lines and points. An ordered model and a check do.
        let is_model = |path: &PathBuf| {
            path.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("obj"))
        };
        options.order_marks = arguments.order.check
            || (!arguments.window && arguments.output.as_ref().is_none_or(is_model));
        options.fragment_limit = arguments.limits.max_fragments;
        let bar = progress_bar(100, "building {wide_bar} {percent}%");
        if !bar.is_hidden() {
            options.build = options.build.on_progress(move |done| {
                bar.set_position((done * 100.0) as u64);
                ControlFlow::Continue(())
            });
        }
        let start = Instant::now();
        let built = Stage::new(self.models, &options);
        let elapsed = start.elapsed();
        drop(options);
        let mut stage = built.map_err(|error| stage_failure(error, arguments))?;
        stage.set_placement(arguments.order.containers.into());
        let counts = stage.counts();
        if counts.skipped > 0 {
            warn(format_args!(
                "{} skipped: {}",
                counts.skipped,
                some_skipped(&stage)
            ));
        }
        if counts.kept() == 0 {
            warn("the scene is empty");
        }
        Ok((stage, elapsed))
    }
}

pub(crate) fn list_parts(arguments: &Arguments) -> Result {
    match parts::list(&Inputs::read(arguments)?.models, &arguments.files) {
        // A long list is often piped into `head`.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        listed => Ok(listed?),
    }
}

/// Names the first few primitives that were left out.
fn some_skipped(stage: &Stage) -> String {
    let mut skipped = stage.skipped().map(|(source, reason)| match source.object {
        0 => format!("{} ({reason})", source.primitive),
        object => format!("{} of object {object} ({reason})", source.primitive),
    });
    let first: Vec<String> = skipped.by_ref().take(4).collect();
    first.join(", ") + skipped.next().map_or("", |_| " and others")
}

/// A bar on standard error that shows only on a terminal, and leaves no trace.
pub(crate) fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    ProgressBar::new(length)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}

/// Names the scene's files, since a stage does not know them.
pub(crate) fn stage_failure(error: StageError, arguments: &Arguments) -> Failure {
    let names = arguments
        .files
        .iter()
        .map(|path| path.display().to_string());
    let names: Vec<_> = names
        .chain(arguments.demo.map(|demo| demo.name().to_owned()))
        .collect();
    let message = format!("{}: {error}", names.join(", "));
    match error {
        StageError::NoSuchAnimation { .. } | StageError::Time(_) => Failure::usage(message),
        StageError::Tree(bsp_tree::Error::FragmentLimit { .. })
        | StageError::Scene(bsp_dynamic::Error::FragmentLimit(_)) => {
            Failure::new(over_limit(message, "--max-fragments"))
        }
        _ => Failure::new(message),
    }
}

fn with_advice(problem: &Problem) -> String {
    match problem.cause {
        Cause::OverLimit { limit, .. } => over_limit(problem, LimitArguments::option_for(limit)),
        Cause::OutsideFolder => format!("{problem} (--allow-dir DIR lets it read another)"),
        _ => problem.to_string(),
    }
}

fn restyle(model: &mut Model, look: &LookArguments) {
    for material in &mut model.materials {
        material.unlit |= look.unlit;
        material.double_sided |= look.double_sided || look.back_color.is_some();
        if let Some(back) = look.back_color {
            material.back_color = Some(back.with_alpha(back.a * material.color.a));
        }
        material.line_width = look.line_width.unwrap_or(material.line_width) * look.magnification();
        material.lift *= look.magnification();
        if let PointStyle::Marker { diameter } = &mut material.point_style {
            *diameter = look.point_size.unwrap_or(*diameter) * look.magnification();
        }
    }
    if look.smooth {
        let geometries = std::mem::take(&mut model.geometries).into_iter();
        model.geometries = geometries
            .map(|it| {
                if it.normals.is_empty() {
                    it.smoothed()
                } else {
                    it
                }
            })
            .collect();
    }
}
