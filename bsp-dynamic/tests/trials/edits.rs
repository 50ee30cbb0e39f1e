//! Turns bytes into edits, and plays them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bsp_dynamic::Placement;
use bsp_geom::Precision;
use bsp_geom::check::Report;
use bsp_geom::glam::{DAffine3, DMat3, DVec3, dvec3};

use crate::contact::Contact;
use crate::generator::{Dice, Generator, Sketch};
use crate::player::ScriptPlayer;
use crate::script::{Edit, ObjectEdit};

const MOST_OBJECTS: usize = 10;
const MOST_PARTICLES: usize = 12;

/// Object 0 is empty and is never edited. It is the ancestor that gives the others the generator's pose.
struct EditTrial {
    generator: Generator,
    allows_points: bool,
    player: ScriptPlayer,
    script: Vec<Edit>,
    total: Report,
}

/// Panics on any broken promise, with the script that broke it. Otherwise returns the number of
/// edits, and the checker's counts.
pub(crate) fn edits(bytes: &[u8]) -> (u32, Report) {
    let dice = &mut Dice(bytes);
    let generator = Generator::new(dice);
    let mut trial = EditTrial {
        generator,
        allows_points: dice.below(4) == 3,
        player: ScriptPlayer::default(),
        script: Vec::new(),
        total: Report::default(),
    };
    let nothing = Sketch {
        rings: Vec::new(),
        materials: 1,
    };
    trial.play(Edit::Precision(generator.precision));
    trial.play(Edit::View(generator.view(dice)));
    trial.play(Edit::Tree(generator.sketch(dice, 6)));
    trial.play(Edit::Static(0));
    trial.play(Edit::Tree(nothing));
    trial.play(Edit::Add(1, generator.pose));

    let (mut count, has_budgets) = (0, dice.below(2) == 1);
    while !dice.0.is_empty() {
        // Edits that pile up between frames take other paths than a single one.
        for _ in 0..dice.pick(&[1, 1, 1, 1, 1, 3]) {
            trial.edit(dice);
            count += 1;
        }
        match dice.below(64) {
            56..62 if has_budgets => trial.play(budget(dice)),
            62 => trial.play(Edit::Origin(generator.place(generator.point(dice)))),
            63 => trial.unload(dice),
            _ => {}
        }
        trial.play(Edit::Frame);
    }
    (count, trial.total)
}

/// Small budgets also make small regions, so they try those on scenes that would otherwise be one leaf.
fn budget(dice: &mut Dice<'_>) -> Edit {
    Edit::Budget(dice.pick(&[None, Some(0), Some(30), Some(300), Some(2000), Some(2000)]))
}

/// The same for things that lie on each other, as objects that move together: under one parent, or
/// each by a transform of its own.
pub(crate) fn move_in_contact(bytes: &[u8]) -> Report {
    let dice = &mut Dice(bytes);
    let (has_parent, contact) = (dice.below(2) == 0, Contact::new(dice));
    let mut script = vec![
        Edit::Precision(contact.precision),
        Edit::Tree(contact.sketch(&[], contact.pose)),
    ];
    script.push(Edit::Add(0, DAffine3::IDENTITY));
    let (mut homes, mut shapes, deforms) = (Vec::new(), Vec::new(), dice.below(3) == 2);
    for (part, rings) in (1..).zip(&contact.parts) {
        // Each part is modelled around an origin of its own.
        let home = DAffine3::from_translation(DVec3::X * dice.pick(&[0.0, 0.3, -0.7]));
        let mut sketch = contact.sketch(rings, home.inverse() * contact.pose);
        if deforms {
            fan_skipped_polygons(&mut sketch, contact.precision);
        }
        shapes.push(sketch.mesh(contact.precision).positions().to_vec());
        script.push(Edit::Tree(sketch));
        script.push(Edit::Add(part, home));
        script.extend(has_parent.then_some(Edit::Object(part, ObjectEdit::Parent(Some(0)))));
        homes.push((part, home));
    }
    script.push(budget(dice));
    for _ in 0..2 {
        let motion = DAffine3::from_rotation_translation(dice.rotation(), DVec3::Y * dice.real());
        let movers = if has_parent {
            &[(0, DAffine3::IDENTITY)]
        } else {
            &homes[..]
        };
        script.extend(
            (movers.iter())
                .map(|&(part, home)| Edit::Object(part, ObjectEdit::Move(motion * home))),
        );
        for view in contact.views(dice) {
            // The same positions keep the parts in contact, and have them ordered for this view alone.
            let deforming = (homes.iter().zip(&shapes)).filter(|_| deforms && dice.below(3) > 0);
            script.extend(deforming.map(|(&(part, _), shape)| {
                Edit::Object(part, ObjectEdit::Deform(Vec::clone(shape)))
            }));
            script.extend([Edit::View(view.transformed(&motion)), Edit::Frame]);
        }
    }
    let (mut player, mut total) = (ScriptPlayer::default(), Report::default());
    for edit in &script {
        total.absorb(player.play(edit));
        assert!(total.passed(), "{total}\n{}", text(&script));
    }
    total
}

/// A polygon with no area deforms as its fan, in which rounding may leave a triangle some. The player
/// makes the mesh that it expects from the sketch, so that must have the fan too.
fn fan_skipped_polygons(sketch: &mut Sketch, precision: Precision) {
    for skipped in sketch.mesh(precision).skipped().iter().rev() {
        let at = skipped.primitive.0 as usize;
        if let [first, ref rest @ ..] = sketch.rings[at].clone()[..]
            && rest.len() > 2
        {
            let fan = rest.windows(2).map(|edge| vec![first, edge[0], edge[1]]);
            sketch.rings.splice(at..=at, fan);
        }
    }
}

fn text(script: &[Edit]) -> String {
    script.iter().map(|edit| edit.to_string() + "\n").collect()
}

impl EditTrial {
    fn play(&mut self, edit: Edit) {
        self.script.push(edit.clone());
        // A broken invariant panics, and the script should be shown then too.
        let played = catch_unwind(AssertUnwindSafe(|| self.player.play(&edit)));
        let report = played.unwrap_or_else(|_| panic!("in this script:\n{}", text(&self.script)));
        assert!(
            self.generator.accepts(&report),
            "{report}\n{}",
            text(&self.script)
        );
        self.total.absorb(report);
    }

    /// Mostly transforms that keep a grid, so that objects rest on each other and on the level.
    fn transform(&self, dice: &mut Dice<'_>) -> DAffine3 {
        let [x, y, z] = DVec3::AXES;
        let linear = match dice.below(12) {
            0..=3 => DMat3::IDENTITY,
            4 => DMat3::from_cols(y, -x, z),
            5 => DMat3::from_cols(x, z, y),
            6 => DMat3::from_cols(x, x + y, -z),
            7 => {
                DMat3::from_diagonal(dice.pick(&[DVec3::splat(0.25), dvec3(2.0, 1.0, -0.5), x + y]))
            }
            8 => DMat3::from_quat(dice.rotation()) * DMat3::from_diagonal(dvec3(3.0, -1.0, 0.1)),
            _ => DMat3::from_quat(dice.rotation()),
        };
        let translation = self.generator.point(dice) * dice.pick(&[1.0, 0.0, 1.0, 4.0]);
        DAffine3::from_mat3_translation(linear, translation)
    }

    fn objects(&self) -> Vec<usize> {
        self.player.objects.keys().copied().collect()
    }

    /// New geometry, or some that an object has.
    fn tree(&mut self, dice: &mut Dice<'_>) -> usize {
        if dice.below(3) == 2 {
            return self.player.objects[&dice.pick(&self.objects())].tree;
        }
        let sketch = match dice.below(4) {
            3 => self.unposed().surface(dice),
            _ => self.unposed().sketch(dice, 4),
        };
        self.play(Edit::Tree(sketch));
        self.player.trees.len() - 1
    }

    fn unposed(&self) -> Generator {
        let mut unposed = self.generator;
        unposed.pose = DAffine3::IDENTITY;
        unposed
    }

    /// New positions for an object, unless it has faces whose triangles the model would choose anew.
    /// They bend it, fold it through itself, or pull out a few of its vertices.
    fn deformation(&self, object: usize, dice: &mut Dice<'_>) -> Option<ObjectEdit> {
        let (tree, generator) = (self.player.objects[&object].tree, self.unposed());
        let rings = &self.player.sketches[tree].rings;
        let mut positions = self.player.trees[tree].mesh().positions().to_vec();
        let (push, bend) = (generator.point(dice), dice.pick(&[0.0, 0.25, 1.0]));
        for at in &mut positions {
            let amount = [at.x * at.z, at.x.abs(), at.y * at.y]
                [usize::from(push.x > 0.0) + usize::from(push.y > 0.0)];
            *at = generator.place(*at + push * amount.clamp(-4.0, 4.0) * bend);
        }
        for _ in 0..dice.pick(&[0, 0, 1, 8]).min(positions.len()) {
            let vertex = dice.below(positions.len().min(256));
            positions[vertex] = generator.place(generator.point(dice));
        }
        (rings.iter().all(|ring| ring.len() <= 3)).then_some(ObjectEdit::Deform(positions))
    }

    fn root(&self) -> Option<usize> {
        (self.generator.pose != DAffine3::IDENTITY).then_some(0)
    }

    fn edit(&mut self, dice: &mut Dice<'_>) {
        let objects = self.objects();
        let edit = match dice.below(8) {
            0 if objects.len() <= MOST_OBJECTS => return self.add(dice),
            1 => Edit::View(self.generator.view(dice)),
            2 => self.particle_edit(dice),
            _ if objects.len() > 1 => {
                let object = dice.pick(&objects[1..]);
                let deformation = (dice.below(3) == 2).then(|| self.deformation(object, dice));
                Edit::Object(
                    object,
                    deformation
                        .flatten()
                        .unwrap_or_else(|| self.object_edit(dice)),
                )
            }
            _ => return self.add(dice),
        };
        self.play(edit);
    }

    /// Takes away most of a large scene, as leaving a level does.
    fn unload(&mut self, dice: &mut Dice<'_>) {
        self.play(Edit::Crowd);
        for object in self.objects().split_off(1) {
            if dice.below(4) > 0 && self.player.objects.contains_key(&object) {
                self.play(Edit::Object(object, ObjectEdit::Remove));
            }
        }
    }

    fn add(&mut self, dice: &mut Dice<'_>) {
        let tree = self.tree(dice);
        self.play(Edit::Add(tree, self.transform(dice)));
        if let (Some(&added), root @ Some(_)) = (self.objects().last(), self.root()) {
            self.play(Edit::Object(added, ObjectEdit::Parent(root)));
        }
    }

    fn object_edit(&mut self, dice: &mut Dice<'_>) -> ObjectEdit {
        match dice.below(16) {
            0 | 1 => {
                let other = Some(dice.pick(&self.objects()));
                ObjectEdit::Parent(dice.pick(&[other, other, self.root()]))
            }
            2 | 3 => ObjectEdit::Visible(dice.below(3) > 0),
            4 | 5 => ObjectEdit::Tree(self.tree(dice)),
            6 => ObjectEdit::Remove,
            7 | 8 if self.allows_points => {
                ObjectEdit::Placement(dice.pick(&[Placement::Point, Placement::Exact]))
            }
            9 => ObjectEdit::Offset(self.generator.point(dice)),
            _ => ObjectEdit::Move(self.transform(dice)),
        }
    }

    fn particle_edit(&self, dice: &mut Dice<'_>) -> Edit {
        let position = self.generator.place(self.generator.point(dice));
        match self.player.particles.keys().nth(dice.below(MOST_PARTICLES)) {
            None => Edit::AddParticle(position),
            Some(&particle) if dice.below(4) == 0 => Edit::RemoveParticle(particle),
            Some(&particle) => Edit::MoveParticle(particle, position),
        }
    }
}
