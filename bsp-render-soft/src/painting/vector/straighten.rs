//! Removes the needless corners of a polyline.

use glam::DVec2;

/// The ends of a polyline, and those of its corners that are more than `tolerance` off a straight side.
///
/// A side grows while its direction stays in the cone that passes all its points within the
/// tolerance. Testing only the last point would let a finely divided curve drift.
pub(super) fn straightened(points: &[DVec2], tolerance: f64) -> impl Iterator<Item = DVec2> {
    let mut anchor = points[0];
    let mut cone: Option<[DVec2; 2]> = None;
    let corners = points[1..].windows(2).filter_map(move |pair| {
        let (offset, onward) = (pair[0] - anchor, pair[1] - anchor);
        let length = offset.length();
        if length <= tolerance && cone.is_none() {
            return None;
        }
        let aside = offset.perp() * (tolerance / length);
        let [mut right, mut left] = [offset - aside, offset + aside];
        if let Some([old_right, old_left]) = cone {
            if old_right.perp_dot(right) <= 0.0 {
                right = old_right;
            }
            if old_left.perp_dot(left) >= 0.0 {
                left = old_left;
            }
        }
        let in_cone = right.perp_dot(onward) >= 0.0 && left.perp_dot(onward) <= 0.0;
        // A curve that is seen edge-on stays in the cone when it turns back.
        if in_cone && (pair[1] - pair[0]).dot(offset) >= 0.0 {
            cone = Some([right, left]);
            None
        } else {
            (anchor, cone) = (pair[0], None);
            Some(pair[0])
        }
    });
    let [first, last] = [points[0], points[points.len() - 1]];
    [first].into_iter().chain(corners).chain([last])
}
