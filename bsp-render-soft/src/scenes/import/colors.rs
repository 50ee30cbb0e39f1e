//! Colours where a file gives none, or gives them as scanners do.

use crate::{Color, Material};

/// The colour of a material that states none. It leaves a texture or vertex colours as they are, and
/// otherwise shows on white: lines and points, which get no shading, need a darker grey for that.
pub(super) fn plain(tinted: bool, has_faces: bool) -> Color {
    match (tinted, has_faces) {
        (true, _) => Color::WHITE,
        (false, true) => Material::default().color,
        (false, false) => Color::rgb(0.35, 0.35, 0.35),
    }
}

/// Undoes two habits: alpha left at zero throughout, and 0 to 255 where the format has 0 to 1.
pub(super) fn repair(colors: &mut [Color]) {
    let unset_alpha = colors.iter().all(|color| color.a == 0.0);
    let full = |in_bytes: bool| if in_bytes { 255.0 } else { 1.0 };
    let rgb = full(
        colors
            .iter()
            .any(|color| color.r.max(color.g).max(color.b) >= 2.0),
    );
    let alpha = full(colors.iter().any(|color| color.a >= 2.0));
    for color in colors {
        let a = if unset_alpha { 1.0 } else { color.a / alpha };
        *color = Color::rgba(color.r / rgb, color.g / rgb, color.b / rgb, a);
    }
}
