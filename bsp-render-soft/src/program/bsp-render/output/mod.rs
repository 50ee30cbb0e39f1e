//! What `-o` names: its format, its files, and the writing of each frame.

mod animation;
mod files;
mod obj;
mod options;

use std::io::Write;
use std::path::{Path, PathBuf};

use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{Camera, Drawing, Painter, RasterOptions};

#[cfg(feature = "window")]
pub(crate) use options::raster_options;

use crate::arguments::Arguments;
use crate::failure::{Failure, Result, warn};
use animation::AnimatedFile;
use files::{Names, PendingFiles};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Gif,
    Svg,
    Pdf,
    Obj,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "png" | "apng" => Some(Self::Png),
            "gif" => Some(Self::Gif),
            "svg" => Some(Self::Svg),
            "pdf" => Some(Self::Pdf),
            "obj" => Some(Self::Obj),
            _ => None,
        }
    }
}

pub(crate) fn is_raster(path: &Path) -> bool {
    matches!(Format::of(path), Some(Format::Png | Format::Gif))
}

pub(crate) struct Output {
    format: Format,
    names: Names,
    frames: u32,
    fps: f64,
    pixels_per_meter: Option<u32>,
    raster: RasterOptions,
    figure: FigureOptions,
    painter: Painter,
    /// The file that frames are being added to. It is dropped before the files are.
    animation: Option<AnimatedFile>,
    files: PendingFiles,
}

impl Output {
    /// Refuses what cannot be written, before any model is read.
    pub(crate) fn new(path: &Path, frames: u32, arguments: &Arguments) -> Result<Self> {
        let usage = |what: &str| Failure::usage(format_args!("{}: {what}", path.display()));
        let format = Format::of(path).ok_or_else(|| {
            usage("the output's name must end in .png, .apng, .gif, .svg, .pdf or .obj")
        })?;
        let names = Names::new(path);
        let is_raster = is_raster(path);
        if frames > 1 && !is_raster && !names.is_sequence() {
            return Err(usage(
                "this format holds one frame, so put %04d in the name to write a file for each",
            ));
        }
        if format == Format::Obj && options::asks_for_figure(&arguments.figure) {
            return Err(usage(
                "--outline, --outline-color, --crease, --hidden-lines and --lines-only need a picture, not .obj",
            ));
        }
        if format != Format::Svg && arguments.figure.layers {
            return Err(usage("--layers needs .svg"));
        }
        if !is_raster && arguments.look.debug.is_some() {
            return Err(usage("--debug needs .png or .gif"));
        }
        Ok(Self {
            format,
            names,
            frames,
            fps: arguments.motion.fps,
            pixels_per_meter: arguments.look.size.pixels_per_meter(),
            raster: options::raster_options(arguments)?,
            figure: options::figure_options(arguments),
            painter: Painter::default(),
            animation: None,
            files: PendingFiles::default(),
        })
    }

    fn frames_per_file(&self) -> u32 {
        if self.names.is_sequence() {
            1
        } else {
            self.frames
        }
    }

    /// Refuses to replace a file that the scene was read from, or one that the user did not name.
    pub(crate) fn check_targets(&self, inputs: &[PathBuf]) -> Result {
        for path in (0..self.frames / self.frames_per_file()).map(|number| self.names.of(number)) {
            files::check_target(&path, inputs)?;
            if self.format == Format::Obj {
                let library = obj::library_path(&path);
                files::check_target(&library, inputs)?;
                obj::check_replaceable(&library)?;
            }
        }
        Ok(())
    }

    pub(crate) fn write(&mut self, number: u32, drawing: &Drawing, camera: &Camera) -> Result {
        let path = self.names.of(number);
        let written = match self.format {
            Format::Png | Format::Gif => self.write_raster(&path, number, drawing, camera),
            Format::Svg | Format::Pdf => self.write_figure(&path, number, drawing, camera),
            Format::Obj => obj::write(&path, drawing, &mut self.files),
        };
        written.map_err(|failure| failure.about(&path))
    }

    fn write_raster(
        &mut self,
        path: &Path,
        number: u32,
        drawing: &Drawing,
        camera: &Camera,
    ) -> Result {
        let frames = self.frames_per_file();
        let image = self.painter.paint(drawing, camera, &self.raster)?;
        if self.frames == 1
            && !drawing.is_empty()
            && image.pixels().windows(2).all(|pair| pair[0] == pair[1])
        {
            warn(
                "the picture is all of one colour: try another --eye or --background, or --double-sided",
            );
        }
        let mut animation = match (self.animation.take(), self.format) {
            (Some(animation), _) => animation,
            (None, Format::Gif) => AnimatedFile::gif(self.files.create(path)?, image, self.fps)?,
            (None, _) => AnimatedFile::png(
                self.files.create(path)?,
                image,
                frames,
                self.fps,
                self.pixels_per_meter,
            )?,
        };
        animation.push(image)?;
        if (number + 1).is_multiple_of(frames) {
            animation.finish()
        } else {
            self.animation = Some(animation);
            Ok(())
        }
    }

    fn write_figure(
        &mut self,
        path: &Path,
        number: u32,
        drawing: &Drawing,
        camera: &Camera,
    ) -> Result {
        let figure = Figure::new(drawing, camera, &self.figure)?;
        if number == 0 {
            figure.warnings().iter().for_each(warn);
        }
        let bytes = if self.format == Format::Svg {
            figure.to_svg().into_bytes()
        } else {
            figure.to_pdf()
        };
        let mut file = self.files.create(path)?;
        file.write_all(&bytes)?;
        Ok(file.flush()?)
    }

    /// Puts every file in its place. Until now, nothing that the user named has been touched.
    pub(crate) fn commit(self) -> Result {
        self.files.commit()
    }
}
