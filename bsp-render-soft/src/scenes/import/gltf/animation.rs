//! glTF animations.

use super::accessor::Document;
use super::hierarchy::NodePlaces;
use super::schema::{self, item};
use crate::import::limits::Limit;
use crate::import::problem::{Fault, Within, quoted};
use crate::import::reading::Reading;
use crate::model::{Animation, Channel, Interpolation, Model, NodeId, Property};

pub(super) fn read(
    document: &Document<'_>,
    placed: &[NodePlaces],
    model: &mut Model,
    reading: &mut Reading<'_>,
) -> Result<(), Fault> {
    for (index, source) in document.root.animations.iter().enumerate() {
        let mut animation = Animation {
            name: source.name.clone(),
            channels: Vec::new(),
        };
        for (number, channel) in source.channels.iter().enumerate() {
            let channels = channels(channel, &source.samplers, placed, document, reading);
            animation.channels.extend(
                channels
                    .within("channel", number)
                    .within("animation", index)?,
            );
        }
        model.animations.push(animation);
    }
    Ok(())
}

/// One channel for each of the model's nodes that `source` drives: weights reach every instance.
fn channels(
    source: &schema::Channel,
    samplers: &[schema::Keyframes],
    placed: &[NodePlaces],
    document: &Document<'_>,
    reading: &mut Reading<'_>,
) -> Result<Vec<Channel>, Fault> {
    let (property, kind) = match source.target.path.as_str() {
        "translation" => (Property::Translation, "VEC3"),
        "rotation" => (Property::Rotation, "VEC4"),
        "scale" => (Property::Scale, "VEC3"),
        "weights" => (Property::Weights, "SCALAR"),
        other => {
            reading.warn(Fault::unsupported(format_args!(
                "animating {}",
                quoted(other)
            )));
            return Ok(Vec::new());
        }
    };
    let Some(node) = source.target.node else {
        return Ok(Vec::new());
    };
    let NodePlaces { node, showing } = item(placed, "node", node)?.clone();
    let nodes = if property == Property::Weights {
        showing
    } else {
        node.0..node.0 + 1
    };
    let sampler = item(samplers, "sampler", source.sampler)?;
    let interpolation = match sampler.interpolation.as_deref() {
        Some("STEP") => Interpolation::Step,
        None | Some("LINEAR") => Interpolation::Linear,
        Some("CUBICSPLINE") => Interpolation::CubicSpline,
        Some(other) => {
            return Err(Fault::malformed(format_args!(
                "{} is not an interpolation",
                quoted(other)
            )));
        }
    };
    let input = document.accessor(sampler.input, &["SCALAR"])?;
    let output = document.accessor(sampler.output, &[kind])?;
    // An empty channel still takes about this many numbers' worth of memory.
    let overhead = 16;
    let numbers = output
        .count
        .saturating_mul(output.width)
        .saturating_add(input.count)
        .saturating_add(overhead);
    reading.spend(Limit::AnimationValues, numbers.saturating_mul(nodes.len()))?;
    let channel = |node| Channel {
        node: NodeId(node),
        property,
        interpolation,
        times: (0..input.count)
            .flat_map(|key| input.get::<1>(key))
            .collect(),
        values: (0..output.count)
            .flat_map(|key| output.get::<4>(key).into_iter().take(output.width))
            .collect(),
    };
    Ok(nodes.map(channel).collect())
}
