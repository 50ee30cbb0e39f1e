//! Keyframes, sampled as the glTF 2.0 specification lays down.

use glam::{DQuat, DVec3, DVec4};

use super::node::{NodeId, Pose};

/// Channels that play together.
#[derive(Clone, Debug, Default)]
pub struct Animation {
    /// What a user picks it by.
    pub name: String,
    /// What it moves.
    pub channels: Vec<Channel>,
}

/// The part of a node's [`Pose`] that a channel sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// Three values per key.
    Translation,
    /// A quaternion per key: x, y, z, w.
    Rotation,
    /// Three values per key.
    Scale,
    /// One value per key and morph target.
    Weights,
}

/// How a channel gets from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// Along a straight line, or for rotations the shorter arc.
    #[default]
    Linear,
    /// Along a Hermite spline. Each key holds an in-tangent, a value and an out-tangent.
    CubicSpline,
}

/// One property of one node over time. Before the first key and after the last it holds still.
#[derive(Clone, Debug)]
pub struct Channel {
    /// Whose pose it sets.
    pub node: NodeId,
    /// Which part of the pose.
    pub property: Property,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// The keys' times in seconds, ascending.
    pub times: Vec<f64>,
    /// The keys' values, one after another.
    pub values: Vec<f64>,
}

impl Animation {
    /// The time of the last key.
    pub fn duration(&self) -> f64 {
        let ends = self
            .channels
            .iter()
            .filter_map(|channel| channel.times.last());
        ends.fold(0.0, |latest, &end| latest.max(end))
    }
}

impl Channel {
    /// Moves a node through (time, place) keys.
    pub fn translation(node: NodeId, keys: impl IntoIterator<Item = (f64, DVec3)>) -> Self {
        Self::linear(node, Property::Translation, keys, |v| v.to_array())
    }

    /// Turns a node through (time, rotation) keys.
    pub fn rotation(node: NodeId, keys: impl IntoIterator<Item = (f64, DQuat)>) -> Self {
        Self::linear(node, Property::Rotation, keys, |q| q.to_array())
    }

    /// Stretches a node through (time, scale) keys.
    pub fn scale(node: NodeId, keys: impl IntoIterator<Item = (f64, DVec3)>) -> Self {
        Self::linear(node, Property::Scale, keys, |v| v.to_array())
    }

    /// Morphs a node's geometry through (time, one weight per morph target) keys.
    pub fn weights<const N: usize>(
        node: NodeId,
        keys: impl IntoIterator<Item = (f64, [f64; N])>,
    ) -> Self {
        Self::linear(node, Property::Weights, keys, |weights| weights)
    }

    fn linear<T, const N: usize>(
        node: NodeId,
        property: Property,
        keys: impl IntoIterator<Item = (f64, T)>,
        flatten: impl Fn(T) -> [f64; N],
    ) -> Self {
        let (mut times, mut values) = (Vec::new(), Vec::new());
        for (time, value) in keys {
            times.push(time);
            values.extend(flatten(value));
        }
        Self {
            node,
            property,
            interpolation: Interpolation::Linear,
            times,
            values,
        }
    }

    /// Says what would keep [`Self::apply`] from sampling this channel.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let slots = self.times.len() * self.slots_per_key();
        let fits = match self.property {
            Property::Translation | Property::Scale => self.values.len() == slots * 3,
            Property::Rotation => self.values.len() == slots * 4,
            Property::Weights => self.values.len().is_multiple_of(slots),
        };
        if self.times.is_empty() {
            Some("it has no key")
        } else if !fits {
            Some("the number of values does not fit the number of keys")
        } else if !self.times.iter().chain(&self.values).all(|x| x.is_finite()) {
            Some("a key is not finite")
        } else if !self.times.is_sorted() {
            Some("its times do not ascend")
        } else {
            None
        }
    }

    /// Sets the channel's property, in its node's `pose`, to its value at `time`.
    ///
    /// # Panics
    /// It may, for a channel that [`Model::validate`](super::Model::validate) refuses.
    pub fn apply(&self, time: f64, pose: &mut Pose) {
        let span = self.span(time);
        let component = |index| self.component(span, index);
        match self.property {
            Property::Translation => pose.translation = [0, 1, 2].map(component).into(),
            Property::Scale => pose.scale = [0, 1, 2].map(component).into(),
            Property::Rotation if self.interpolation == Interpolation::Linear => {
                let key = |key: usize| unit(DVec4::from_slice(&self.values[key * 4..]));
                pose.rotation = key(span.from).slerp(key(span.to), span.fraction);
            }
            Property::Rotation => pose.rotation = unit([0, 1, 2, 3].map(component).into()),
            Property::Weights => {
                pose.weights.clear();
                pose.weights.extend((0..self.width()).map(component));
            }
        }
    }

    fn span(&self, time: f64) -> Span {
        let passed = self.times.partition_point(|&key| key <= time);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let seconds = self.times[to] - self.times[from];
        let fraction = if from == to {
            0.0
        } else {
            (time - self.times[from]) / seconds
        };
        Span {
            from,
            to,
            seconds,
            fraction,
        }
    }

    fn component(&self, span: Span, index: usize) -> f64 {
        let Span {
            from,
            to,
            seconds,
            fraction: t,
        } = span;
        let width = self.width();
        let slot = |slot: usize| self.values[slot * width + index];
        match self.interpolation {
            Interpolation::Step => slot(from),
            Interpolation::Linear => slot(from) + (slot(to) - slot(from)) * t,
            Interpolation::CubicSpline => {
                let (start, end) = (slot(3 * from + 1), slot(3 * to + 1));
                let (leaving, arriving) = (slot(3 * from + 2), slot(3 * to));
                let ease = t * t * (3.0 - 2.0 * t);
                let bend = t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t);
                start + (end - start) * ease + seconds * bend
            }
        }
    }

    fn slots_per_key(&self) -> usize {
        if self.interpolation == Interpolation::CubicSpline {
            3
        } else {
            1
        }
    }

    fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.slots_per_key())
    }
}

/// The keys on either side of a moment.
#[derive(Clone, Copy)]
struct Span {
    from: usize,
    to: usize,
    seconds: f64,
    fraction: f64,
}

/// Stored quaternions are rounded or quantised, and would scale what they turn.
pub(crate) fn unit(quaternion: DVec4) -> DQuat {
    DQuat::from_vec4(quaternion.normalize_or(DVec4::W))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn x_at(channel: &Channel, time: f64) -> f64 {
        let mut pose = Pose::default();
        channel.apply(time, &mut pose);
        pose.translation.x
    }

    #[test]
    fn each_interpolation_gives_its_value_between_keys_and_holds_outside() {
        let mut channel = Channel::translation(NodeId(0), [(1.0, DVec3::X), (3.0, DVec3::X * 5.0)]);
        assert_eq!(
            [0.0, 1.5, 3.0, 9.0].map(|t| x_at(&channel, t)),
            [1.0, 2.0, 5.0, 5.0]
        );
        channel.interpolation = Interpolation::Step;
        assert_eq!([0.0, 2.9, 3.0].map(|t| x_at(&channel, t)), [1.0, 1.0, 5.0]);
        // A cubic spline reproduces t³ from its values and slopes.
        channel.interpolation = Interpolation::CubicSpline;
        channel.values = [3.0, 1.0, 3.0, 27.0, 27.0, 27.0]
            .map(|x| [x, 0.0, 0.0])
            .concat();
        assert_eq!(
            [0.0, 1.5, 2.0, 9.0].map(|t| x_at(&channel, t)),
            [1.0, 3.375, 8.0, 27.0]
        );
    }

    #[test]
    fn rotation_takes_the_shorter_arc_at_constant_speed() {
        let keys = [(0.0, DQuat::IDENTITY), (1.0, -DQuat::from_rotation_z(2.0))];
        let mut pose = Pose::default();
        Channel::rotation(NodeId(0), keys).apply(0.25, &mut pose);
        assert!(pose.rotation.angle_between(DQuat::from_rotation_z(0.5)) < 1e-7);
    }
}
