//! Where a model's nodes are at a given time.

use std::collections::HashMap;

use glam::DAffine3;

use crate::model::{Animation, Model, Pose, Property};

/// The animations that play, and the poses that they gave last.
#[derive(Clone, Debug)]
pub(super) struct Playback {
    /// Places in the model's animations, with their durations.
    playing: Vec<(usize, f64)>,
    looping: bool,
    /// For each node: whether it or an ancestor is moved, turned or scaled.
    pub(super) moves: Vec<bool>,
    /// For each node: whether its morph weights change.
    pub(super) morphs: Vec<bool>,
    pub(super) poses: Vec<Pose>,
    pub(super) world: Vec<DAffine3>,
}

impl Playback {
    /// Starts at time zero. `chosen` is the place of the one animation to play, if there is a choice.
    pub(super) fn new(model: &Model, chosen: Option<usize>, looping: bool) -> Self {
        let playing = match chosen {
            Some(index) => index..index + 1,
            None if share_a_target(&model.animations) => 0..1,
            None => 0..model.animations.len(),
        };
        let count = model.nodes.len();
        let (mut moves, mut morphs) = (vec![false; count], vec![false; count]);
        for channel in model.animations[playing.clone()]
            .iter()
            .flat_map(|it| &it.channels)
        {
            let flags = if channel.property == Property::Weights {
                &mut morphs
            } else {
                &mut moves
            };
            flags[channel.node.0 as usize] = true;
        }
        for (index, node) in model.nodes.iter().enumerate() {
            moves[index] |= node.parent.is_some_and(|parent| moves[parent.0 as usize]);
        }
        let mut playback = Self {
            playing: playing
                .map(|index| (index, model.animations[index].duration()))
                .collect(),
            looping,
            moves,
            morphs,
            poses: model.nodes.iter().map(|node| node.pose.clone()).collect(),
            world: vec![DAffine3::IDENTITY; count],
        };
        (0..count).for_each(|node| playback.place(model, node));
        playback.seek(model, 0.0);
        playback
    }

    pub(super) fn duration(&self) -> f64 {
        self.playing
            .iter()
            .fold(0.0, |longest, &(_, duration)| longest.max(duration))
    }

    pub(super) fn seek(&mut self, model: &Model, time: f64) {
        for &(index, duration) in &self.playing {
            let time = if self.looping && duration > 0.0 {
                time.rem_euclid(duration)
            } else {
                time
            };
            for channel in &model.animations[index].channels {
                channel.apply(time, &mut self.poses[channel.node.0 as usize]);
            }
        }
        for node in 0..self.moves.len() {
            if self.moves[node] {
                self.place(model, node);
            }
        }
    }

    /// The transform from a node's space to its parent's.
    pub(super) fn local(&self, model: &Model, node: usize) -> DAffine3 {
        model.nodes[node].matrix * self.poses[node].affine()
    }

    fn place(&mut self, model: &Model, node: usize) {
        let local = self.local(model, node);
        let parent = model.nodes[node].parent;
        self.world[node] = parent.map_or(local, |parent| self.world[parent.0 as usize] * local);
    }
}

fn share_a_target(animations: &[Animation]) -> bool {
    let mut drivers = HashMap::new();
    animations.iter().enumerate().any(|(index, animation)| {
        let mut targets = animation.channels.iter().map(|it| (it.node, it.property));
        targets.any(|target| *drivers.entry(target).or_insert(index) != index)
    })
}
