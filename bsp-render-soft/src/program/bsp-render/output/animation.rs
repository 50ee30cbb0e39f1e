//! PNG and GIF files of one frame or many.

use std::fs::File;
use std::io::{BufWriter, Write};

use bsp_render_soft::Image;

use crate::failure::{Failure, Result};

/// From 1 to 30: how many pixels the GIF palette's search passes over for each that it looks at.
const PALETTE_SPEED: i32 = 10;
/// In hundredths of a second. Players slow down a GIF frame that is any briefer.
const LEAST_DELAY: f64 = 2.0;

pub(super) enum AnimatedFile {
    Png(png::Writer<BufWriter<File>>),
    Gif {
        encoder: gif::Encoder<BufWriter<File>>,
        fps: f64,
        frames: u32,
        /// The hundredths of a second that the frames written so far last.
        written: f64,
    },
}

impl AnimatedFile {
    /// A plain PNG for one frame, and one that loops for more.
    pub(super) fn png(
        file: BufWriter<File>,
        like: &Image,
        frames: u32,
        fps: f64,
        pixels_per_meter: Option<u32>,
    ) -> Result<Self> {
        let mut encoder = png::Encoder::new(file, like.width(), like.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_pixel_dims(pixels_per_meter.map(|it| png::PixelDimensions {
            xppu: it,
            yppu: it,
            unit: png::Unit::Meter,
        }));
        if frames > 1 {
            // The delay is a fraction of 16-bit numbers, which is exact for a whole rate.
            let scale = if fps.fract() == 0.0 {
                1.0
            } else {
                (f64::from(u16::MAX) / fps.max(1.0)).floor().max(1.0)
            };
            encoder.set_animated(frames, 0)?;
            encoder.set_frame_delay(scale as u16, ((fps * scale).round() as u16).max(1))?;
        }
        Ok(Self::Png(encoder.write_header()?))
    }

    pub(super) fn gif(file: BufWriter<File>, like: &Image, fps: f64) -> Result<Self> {
        let (Ok(width), Ok(height)) = (like.width().try_into(), like.height().try_into()) else {
            return Err(Failure::new("the limit for a GIF is 65535 pixels a side"));
        };
        let mut encoder = gif::Encoder::new(file, width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self::Gif {
            encoder,
            fps,
            frames: 0,
            written: 0.0,
        })
    }

    pub(super) fn push(&mut self, image: &Image) -> Result {
        match self {
            Self::Png(writer) => writer.write_image_data(image.rgba())?,
            Self::Gif {
                encoder,
                fps,
                frames,
                written,
            } => {
                // Rounding the moments, not the delays, keeps the rate true. A frame that would be
                // too brief is left out, and its time goes to the next.
                *frames += 1;
                let due = (100.0 * f64::from(*frames) / *fps).round() - *written;
                if due < LEAST_DELAY && *frames > 1 {
                    return Ok(());
                }
                let delay = due.max(LEAST_DELAY);
                *written += delay;
                // A GIF's pixel is there or not, and all the absent ones must be of one colour.
                let pixels = image
                    .pixels()
                    .iter()
                    .flat_map(|&pixel| if pixel[3] < 32 { [0; 4] } else { pixel });
                let (width, height) = (image.width() as u16, image.height() as u16);
                let mut frame = gif::Frame::from_rgba_speed(
                    width,
                    height,
                    &mut pixels.collect::<Vec<_>>(),
                    PALETTE_SPEED,
                );
                frame.delay = delay as u16;
                frame.dispose = gif::DisposalMethod::Background;
                encoder.write_frame(&frame)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result {
        match self {
            Self::Png(writer) => Ok(writer.finish()?),
            Self::Gif { encoder, .. } => Ok(encoder.into_inner()?.flush()?),
        }
    }
}
