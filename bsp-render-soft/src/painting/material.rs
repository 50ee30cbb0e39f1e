//! What a primitive looks like.

use crate::{Color, Texture};

/// What the alpha of a material's colour, vertex colours and texture means. These are glTF's modes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// Opaque where alpha reaches the cutoff, and absent elsewhere.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// Alpha is opacity.
    #[default]
    Blend,
}

impl AlphaMode {
    pub(crate) fn opacity_of(self, alpha: f32) -> f32 {
        match self {
            Self::Opaque => 1.0,
            Self::Mask { cutoff } => f32::from(alpha >= cutoff),
            Self::Blend => alpha,
        }
    }
}

/// How a point primitive is drawn. Each style is centred on the point and faces the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PointStyle {
    /// A disc of one size at any distance.
    Marker {
        /// In pixels.
        diameter: f64,
    },
    /// A disc that shrinks with distance.
    Disc {
        /// In world units.
        diameter: f64,
    },
    /// An upright rectangle that shrinks with distance and shows the material's whole texture.
    Billboard {
        /// In world units.
        width: f64,
        /// In world units.
        height: f64,
    },
}

/// The look of polygons, lines and points.
///
/// The colour at a spot is the product of [`color`](Self::color), the vertex colours and the texture.
///
/// ```
/// use bsp_render_soft::{Color, Material};
///
/// let mut glass = Material::new(Color::rgba(0.6, 0.8, 1.0, 0.3));
/// glass.back_color = Some(Color::rgba(0.3, 0.5, 0.9, 0.3));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// A label for output formats that have one.
    pub name: String,
    /// The base colour.
    pub color: Color,
    /// Replaces the base colour on the back of a polygon.
    pub back_color: Option<Color>,
    /// Mapped by the vertices' texture coordinates, or stretched over a billboard.
    pub texture: Option<Texture>,
    /// [`AlphaMode::Blend`] by default.
    pub alpha_mode: AlphaMode,
    /// Scales the opacity that the alpha mode gives, so it makes any material translucent. 1 by default.
    pub opacity: f32,
    /// Whether the back of a polygon is drawn, as it is by default. The front winds anticlockwise.
    pub double_sided: bool,
    /// Whether polygons ignore the light. Lines and points always do.
    pub unlit: bool,
    /// In pixels. 1.5 by default.
    pub line_width: f64,
    /// A marker of 4 pixels by default.
    pub point_style: PointStyle,
    /// Pixels added to the picture's [`lift`](crate::RasterOptions::lift), for this material's lines
    /// and markers alone. 0 by default.
    pub lift: f64,
    /// Whether it is the look of a section's cut face, whose outline is drawn even beside another.
    pub(crate) is_cut_face: bool,
}

impl Material {
    /// A lit, double-sided material of one colour.
    pub fn new(color: Color) -> Self {
        Self {
            name: String::new(),
            color,
            back_color: None,
            texture: None,
            alpha_mode: AlphaMode::Blend,
            opacity: 1.0,
            double_sided: true,
            unlit: false,
            line_width: 1.5,
            point_style: PointStyle::Marker { diameter: 4.0 },
            lift: 0.0,
            is_cut_face: false,
        }
    }

    /// A double-sided material that shows exactly `color`, whichever way it faces.
    pub fn unlit(color: Color) -> Self {
        Self {
            unlit: true,
            ..Self::new(color)
        }
    }

    /// The opacity with which a spot of the given alpha is blended.
    pub fn opacity_of(&self, alpha: f32) -> f32 {
        self.opacity * self.alpha_mode.opacity_of(alpha)
    }
}

impl Default for Material {
    /// Opaque steel blue, which stands out from white and from black even when translucent.
    fn default() -> Self {
        Self::new(Color::rgb(0.55, 0.7, 0.9))
    }
}
