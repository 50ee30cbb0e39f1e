//! Colours and colour maps by name.

use pyo3::prelude::*;

/// The RGBA of a CSS colour, such as `teal` or `#08f8`.
#[pyfunction]
pub(crate) fn css_color(text: &str) -> Option<[f32; 4]> {
    // Without its `#`, a word such as `face` is more likely a mistake than a colour.
    let is_bare_hex = text.chars().all(|letter| letter.is_ascii_hexdigit());
    let color = csscolorparser::parse(text).ok().filter(|_| !is_bare_hex)?;
    Some(color.clamp().to_array())
}

/// `count` even steps along a perceptually uniform colour map, as RGB bytes.
#[pyfunction]
pub(crate) fn color_map(name: &str, count: usize) -> Option<Vec<(u8, u8, u8)>> {
    let map = match name {
        "viridis" => colorous::VIRIDIS,
        "plasma" => colorous::PLASMA,
        "inferno" => colorous::INFERNO,
        "magma" => colorous::MAGMA,
        _ => return None,
    };
    let steps = (0..count).map(|step| map.eval_rational(step, count).as_tuple());
    Some(steps.collect())
}
