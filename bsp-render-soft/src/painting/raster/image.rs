//! A painted picture.

use std::fmt;

use crate::Color;

/// Pixels as bytes of sRGB red, green, blue and unpremultiplied alpha. The default has none.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    pixels: Vec<[u8; 4]>,
}

impl Image {
    /// In pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The pixels, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The same bytes as one slice, as image encoders take them.
    pub fn rgba(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// The pixel in column `x` of row `y`, if there is one.
    pub fn color(&self, x: u32, y: u32) -> Option<Color> {
        let index = || y as usize * self.width as usize + x as usize;
        (x < self.width && y < self.height).then(|| Color::from_rgba8(self.pixels[index()]))
    }

    /// The pixels of a picture of a new size, each of which the caller must write.
    pub(super) fn resize(&mut self, width: u32, height: u32) -> &mut [[u8; 4]] {
        (self.width, self.height) = (width, height);
        self.pixels.resize(width as usize * height as usize, [0; 4]);
        &mut self.pixels
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Image({}x{})", self.width, self.height)
    }
}
