//! Edits to a scene, and their form as text.
//!
//! A script has one edit to a line. Trees, objects and particles are numbered from 0 as they are
//! made. A `tree` is followed by an indented line for each point, segment or face, with commas
//! between its corners. A transform is a translation, and then its three columns unless they are
//! those of the identity.

use std::fmt;

use bsp_dynamic::Placement;
use bsp_geom::glam::{DAffine3, DMat3, DVec3};
use bsp_geom::{Precision, View};

use crate::generator::Sketch;

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    /// That of the trees, transforms and particles that follow.
    Precision(Precision),
    Tree(Sketch),
    Static(usize),
    /// An instance of a tree.
    Add(usize, DAffine3),
    Object(usize, ObjectEdit),
    AddParticle(DVec3),
    MoveParticle(usize, DVec3),
    RemoveParticle(usize),
    View(View),
    Origin(DVec3),
    Budget(Option<usize>),
    /// Adds a crowd of objects, shows them to a camera of their own, and removes them.
    Crowd,
    /// Makes a frame and judges it.
    Frame,
}

#[derive(Clone, Debug)]
pub(crate) enum ObjectEdit {
    Move(DAffine3),
    Parent(Option<usize>),
    Visible(bool),
    Tree(usize),
    /// New positions for the vertices of its tree, in the order that the tree first names them.
    Deform(Vec<DVec3>),
    Placement(Placement),
    Offset(DVec3),
    Remove,
}

fn vectors(vectors: &[DVec3]) -> String {
    let number = |x: f64| match x.abs() {
        0.0 | 1e-4..1e9 => format!("{x}"),
        _ => format!("{x:e}"),
    };
    let vector = |vector: &DVec3| vector.to_array().map(number).join(" ");
    Vec::from_iter(vectors.iter().map(vector)).join(", ")
}

fn transform(affine: &DAffine3) -> String {
    let linear = affine.matrix3;
    let all = [
        affine.translation,
        linear.x_axis,
        linear.y_axis,
        linear.z_axis,
    ];
    vectors(&all[..if linear == DMat3::IDENTITY { 1 } else { 4 }])
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Precision(Precision::Double) => write!(f, "precision f64"),
            Self::Precision(Precision::Single) => write!(f, "precision f32"),
            Self::Precision(Precision::Decimal {
                digits: i8::MAX,
                places,
                ..
            }) => {
                write!(f, "precision decimals {places}")
            }
            Self::Precision(Precision::Decimal { digits, .. }) => {
                write!(f, "precision digits {digits}")
            }
            Self::Precision(other) => unreachable!("no trial uses {other:?}"),
            Self::Tree(Sketch { rings, materials }) => {
                write!(f, "tree materials {materials}")?;
                (rings.iter()).try_for_each(|ring| write!(f, "\n    {}", vectors(ring)))
            }
            Self::Static(tree) => write!(f, "static tree {tree}"),
            Self::Add(tree, affine) => write!(f, "add tree {tree} at {}", transform(affine)),
            Self::Object(object, edit) => write!(f, "object {object} {edit}"),
            Self::AddParticle(at) => write!(f, "add particle at {}", vectors(&[*at])),
            Self::MoveParticle(number, to) => write!(f, "particle {number} to {}", vectors(&[*to])),
            Self::RemoveParticle(number) => write!(f, "particle {number} remove"),
            Self::View(view) => match view.eye_point() {
                Some(eye) => write!(f, "eye at {}", vectors(&[eye])),
                None => write!(
                    f,
                    "look along {}",
                    vectors(&[view.ray_direction(DVec3::ZERO)])
                ),
            },
            Self::Origin(at) => write!(f, "origin at {}", vectors(&[*at])),
            Self::Budget(Some(work)) => write!(f, "budget {work}"),
            Self::Budget(None) => write!(f, "no budget"),
            Self::Crowd => write!(f, "crowd"),
            Self::Frame => write!(f, "frame"),
        }
    }
}

impl fmt::Display for ObjectEdit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Move(affine) => write!(f, "to {}", transform(affine)),
            Self::Parent(Some(parent)) => write!(f, "under {parent}"),
            Self::Parent(None) => write!(f, "free"),
            Self::Visible(true) => write!(f, "show"),
            Self::Visible(false) => write!(f, "hide"),
            Self::Tree(tree) => write!(f, "tree {tree}"),
            Self::Deform(positions) => write!(f, "shape {}", vectors(positions)),
            Self::Placement(Placement::Point) => write!(f, "point"),
            Self::Placement(_) => write!(f, "exact"),
            Self::Offset(offset) => write!(f, "offset {}", vectors(&[*offset])),
            Self::Remove => write!(f, "remove"),
        }
    }
}

fn read_vectors(words: &[&str]) -> Vec<DVec3> {
    let number = |word: &&str| word.trim_end_matches(',').parse::<f64>().unwrap();
    let numbers = Vec::from_iter(words.iter().map(number));
    numbers.chunks(3).map(DVec3::from_slice).collect()
}

fn read_transform(words: &[&str]) -> DAffine3 {
    match read_vectors(words)[..] {
        [translation] => DAffine3::from_translation(translation),
        [translation, x, y, z] => DAffine3::from_cols(x, y, z, translation),
        _ => panic!("not a transform: {words:?}"),
    }
}

fn read_edit(words: &[&str]) -> Edit {
    let index = |word: &str| word.parse::<usize>().unwrap();
    let vector = |words: &[&str]| read_vectors(words)[0];
    match *words {
        ["precision", "f64"] => Edit::Precision(Precision::Double),
        ["precision", "f32"] => Edit::Precision(Precision::Single),
        ["precision", "decimals", n] => Edit::Precision(Precision::decimals(index(n) as i8)),
        ["precision", "digits", n] => Edit::Precision(Precision::digits(index(n) as i8)),
        ["tree", "materials", count] => Edit::Tree(Sketch {
            rings: Vec::new(),
            materials: index(count) as u32,
        }),
        ["static", "tree", tree] => Edit::Static(index(tree)),
        ["add", "tree", tree, "at", ref rest @ ..] => Edit::Add(index(tree), read_transform(rest)),
        ["add", "particle", "at", ref rest @ ..] => Edit::AddParticle(vector(rest)),
        ["particle", n, "to", ref rest @ ..] => Edit::MoveParticle(index(n), vector(rest)),
        ["particle", n, "remove"] => Edit::RemoveParticle(index(n)),
        ["eye", "at", ref rest @ ..] => Edit::View(View::eye(vector(rest)).unwrap()),
        ["look", "along", ref rest @ ..] => Edit::View(View::direction(vector(rest)).unwrap()),
        ["origin", "at", ref rest @ ..] => Edit::Origin(vector(rest)),
        ["budget", work] => Edit::Budget(Some(index(work))),
        ["no", "budget"] => Edit::Budget(None),
        ["crowd"] => Edit::Crowd,
        ["frame"] => Edit::Frame,
        ["object", object, ref rest @ ..] => {
            let edit = match *rest {
                ["to", ref rest @ ..] => ObjectEdit::Move(read_transform(rest)),
                ["under", parent] => ObjectEdit::Parent(Some(index(parent))),
                ["free"] => ObjectEdit::Parent(None),
                ["show"] => ObjectEdit::Visible(true),
                ["hide"] => ObjectEdit::Visible(false),
                ["tree", tree] => ObjectEdit::Tree(index(tree)),
                ["shape", ref rest @ ..] => ObjectEdit::Deform(read_vectors(rest)),
                ["point"] => ObjectEdit::Placement(Placement::Point),
                ["exact"] => ObjectEdit::Placement(Placement::Exact),
                ["offset", ref rest @ ..] => ObjectEdit::Offset(vector(rest)),
                ["remove"] => ObjectEdit::Remove,
                _ => panic!("not an edit: {words:?}"),
            };
            Edit::Object(index(object), edit)
        }
        _ => panic!("not an edit: {words:?}"),
    }
}

/// The edits of a script. Anything after a `#` is a comment.
#[allow(dead_code, reason = "the fuzz target only writes scripts")]
pub(crate) fn read(script: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for line in script.lines() {
        let words = Vec::from_iter(line.split('#').next().unwrap().split_whitespace());
        match edits.last_mut() {
            _ if words.is_empty() => {}
            Some(Edit::Tree(sketch)) if line.starts_with(' ') => {
                sketch.rings.push(read_vectors(&words));
            }
            _ => edits.push(read_edit(&words)),
        }
    }
    edits
}
