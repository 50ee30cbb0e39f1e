//! Applies edits from bytes to a scene and to a plain model of it, and then judges the scene's
//! order against the model, flattened here.

use std::collections::HashMap;

use bsp_dynamic::{Buffer, Error, Frame, ObjectId, Owner, ParticleId, Placement, Scene};
use bsp_geom::check::{Checker, Report};
use bsp_geom::glam::{DAffine3, DMat3, DVec3, dvec3};
use bsp_geom::{Mesh, MeshBuilder, Precision, Transform, View};
use bsp_tree::Tree;

use crate::soup::{Dice, Soup};

const MOST_OBJECTS: usize = 10;
const MOST_PARTICLES: usize = 12;

struct Object {
    id: ObjectId,
    tree: Tree,
    transform: Transform,
    parent: Option<ObjectId>,
    is_visible: bool,
    placement: Placement,
}

struct Trial {
    soup: Soup,
    scene: Scene,
    level: Tree,
    /// In the order of adding, as are the particles. The first is empty and is never edited: it is
    /// the ancestor that gives the others the soup's pose, unless that is the identity.
    objects: Vec<Object>,
    particles: Vec<(ParticleId, Mesh)>,
    view: View,
    allows_points: bool,
    /// The index buffers as a GPU would hold them, given only the ranges said to have changed.
    uploaded: HashMap<Owner, Vec<u32>>,
}

/// Panics on any broken promise. Otherwise returns the number of edits, and the checker's counts.
pub(crate) fn edits(bytes: &[u8]) -> (u32, Report) {
    let dice = &mut Dice(bytes);
    let soup = Soup::new(dice);
    let (allows_points, view) = (dice.below(4) == 3, soup.view(dice));
    let level = Tree::new(soup.mesh(dice, 6)).unwrap();
    let mut trial = Trial {
        soup,
        scene: Scene::new(level.clone()),
        level,
        objects: Vec::new(),
        particles: Vec::new(),
        view,
        allows_points,
        uploaded: HashMap::new(),
    };
    trial.add(Tree::default(), trial.rounded(soup.pose), None);

    let (mut count, mut total) = (0, Report::default());
    while !dice.0.is_empty() {
        // Edits that pile up between frames take other paths than a single one.
        for _ in 0..dice.pick(&[1, 1, 1, 1, 1, 3]) {
            trial.edit(dice);
            count += 1;
        }
        total.absorb(trial.check());
    }
    (count, total)
}

impl Trial {
    fn rounded(&self, affine: DAffine3) -> Transform {
        match self.soup.precision {
            Precision::Single => affine.as_affine3a().into(),
            _ => affine.into(),
        }
    }

    /// Mostly transforms that keep a grid, so that objects rest on each other and on the level.
    fn transform(&self, dice: &mut Dice<'_>) -> Transform {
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
        let translation = self.soup.point(dice) * dice.pick(&[1.0, 0.0, 1.0, 4.0]);
        self.rounded(DAffine3::from_mat3_translation(linear, translation))
    }

    /// New geometry, or another instance of some that is there.
    fn tree(&self, dice: &mut Dice<'_>) -> Tree {
        if dice.below(3) == 2 {
            return self.objects[dice.below(self.objects.len())].tree.clone();
        }
        let mut unposed = self.soup;
        unposed.pose = DAffine3::IDENTITY;
        Tree::new(unposed.mesh(dice, 4)).unwrap()
    }

    fn root(&self) -> Option<ObjectId> {
        (self.soup.pose != DAffine3::IDENTITY).then_some(self.objects[0].id)
    }

    fn add(&mut self, tree: Tree, transform: Transform, parent: Option<ObjectId>) {
        let id = self.scene.add(tree.clone(), transform).unwrap();
        self.scene.set_parent(id, parent).unwrap();
        self.objects.push(Object {
            id,
            tree,
            transform,
            parent,
            is_visible: true,
            placement: Placement::Exact,
        });
    }

    /// An object and then its ancestors.
    fn lineage(&self, id: ObjectId) -> impl Iterator<Item = &Object> {
        let find = |id| self.objects.iter().find(|object| object.id == id);
        std::iter::successors(find(id), move |object| find(object.parent?))
    }

    fn edit(&mut self, dice: &mut Dice<'_>) {
        match dice.below(8) {
            0 if self.objects.len() <= MOST_OBJECTS => {
                self.add(self.tree(dice), self.transform(dice), self.root());
            }
            1 => self.view = self.soup.view(dice),
            2 => self.edit_particle(dice),
            _ if self.objects.len() > 1 => self.edit_object(dice),
            _ => self.add(self.tree(dice), self.transform(dice), self.root()),
        }
    }

    fn edit_object(&mut self, dice: &mut Dice<'_>) {
        let index = 1 + dice.below(self.objects.len() - 1);
        let id = self.objects[index].id;
        match dice.below(16) {
            0 | 1 => {
                let other = Some(self.objects[dice.below(self.objects.len())].id);
                let parent = dice.pick(&[other, other, self.root()]);
                if parent.is_some_and(|p| self.lineage(p).any(|ancestor| ancestor.id == id)) {
                    assert_eq!(self.scene.set_parent(id, parent), Err(Error::ParentCycle));
                } else {
                    self.scene.set_parent(id, parent).unwrap();
                    self.objects[index].parent = parent;
                }
            }
            2 | 3 => {
                let is_visible = dice.below(3) > 0;
                self.scene.set_visible(id, is_visible).unwrap();
                self.objects[index].is_visible = is_visible;
            }
            4 | 5 => {
                let tree = self.tree(dice);
                self.scene.replace(id, tree.clone()).unwrap();
                self.objects[index].tree = tree;
            }
            6 => {
                let is_doomed = |o: &ObjectId| self.lineage(*o).any(|ancestor| ancestor.id == id);
                let doomed: Vec<_> = self
                    .objects
                    .iter()
                    .map(|o| o.id)
                    .filter(is_doomed)
                    .collect();
                self.scene.remove(id).unwrap();
                self.objects.retain(|object| !doomed.contains(&object.id));
                for stale in doomed {
                    assert_eq!(self.scene.remove(stale), Err(Error::StaleHandle));
                }
            }
            7 | 8 if self.allows_points => {
                let placement = dice.pick(&[Placement::Point, Placement::Exact]);
                self.scene.set_placement(id, placement).unwrap();
                self.objects[index].placement = placement;
            }
            9 => self.scene.set_offset(id, self.soup.point(dice)).unwrap(),
            _ => {
                let transform = self.transform(dice);
                self.scene.set_transform(id, transform).unwrap();
                self.objects[index].transform = transform;
            }
        }
    }

    fn edit_particle(&mut self, dice: &mut Dice<'_>) {
        let position = self.soup.place(self.soup.point(dice));
        let mut mesh = MeshBuilder::with_precision(&[position], self.soup.precision);
        mesh.point(0).unwrap();
        let index = dice.below(MOST_PARTICLES);
        if index >= self.particles.len() {
            let id = match self.soup.precision {
                Precision::Single => self.scene.add_particle(position.as_vec3()),
                _ => self.scene.add_particle(position),
            };
            return self.particles.push((id.unwrap(), mesh.build()));
        }
        let id = self.particles[index].0;
        self.particles[index].1 = mesh.build();
        match (dice.below(4), self.soup.precision) {
            (0, _) => self.scene.remove_particle(self.particles.remove(index).0),
            (_, Precision::Single) => self.scene.move_particle(id, position.as_vec3()),
            _ => self.scene.move_particle(id, position),
        }
        .unwrap();
    }

    /// Where an object is in the world, unless it is hidden or flattened.
    fn flatten(&self, id: ObjectId) -> Option<Transform> {
        let lineage: Vec<_> = self.lineage(id).collect();
        let mut world = DAffine3::IDENTITY;
        for object in lineage.iter().rev() {
            let local = object.transform.affine();
            if !object.is_visible || local.matrix3.determinant() == 0.0 {
                return None;
            }
            world *= local;
        }
        Some(Transform::new(world, self.soup.precision))
    }

    fn check(&mut self) -> Report {
        let mut checker = Checker::new().with_rays(100);
        let mut sources = HashMap::from([(Owner::Static, checker.add(self.level.mesh()))]);
        let mut has_points = false;
        for object in &self.objects {
            if let Some(world) = self.flatten(object.id) {
                let source = checker.add_transformed(object.tree.mesh(), world);
                sources.insert(Owner::Object(object.id), source);
                has_points |= object.placement == Placement::Point;
            }
        }
        for (id, mesh) in &self.particles {
            sources.insert(Owner::Particle(*id), checker.add(mesh));
        }

        let frame = self.scene.frame(self.view).unwrap();
        let named =
            (frame.fragments()).map(|f| (sources[&f.owner()], f.primitive(), f.positions()));
        let mut report = checker.check(self.view, named);
        let is_guaranteed = frame.unguaranteed().next().is_none();
        assert!(is_guaranteed || has_points);
        // A particle goes into the nearest point container, which promises nothing.
        if has_points && !(is_guaranteed && self.particles.is_empty()) {
            assert_eq!(report.miscovered, 0, "{report}");
            report = Report::default();
        }
        assert!(self.soup.accepts(&report), "{report}\n{:?}", self.view);

        self.uploaded.retain(|owner, _| sources.contains_key(owner));
        for (&owner, order) in sources.keys().filter_map(|o| Some((o, frame.order(*o)?))) {
            let indices = order.indices();
            let held = self.uploaded.entry(owner).or_insert_with(|| indices.into());
            held.resize(indices.len(), 0);
            for range in order.changed_ranges() {
                held[range.clone()].copy_from_slice(&indices[range]);
            }
            assert_eq!(held, indices);
        }
        assert_runs_draw_the_fragments(frame);
        self.scene.validate().unwrap();
        report
    }
}

/// A GPU that draws the runs gets the same corners, in the same order, as a painter.
fn assert_runs_draw_the_fragments(frame: Frame<'_>) {
    let cut_vertices: Vec<_> = frame.cut_vertices().collect();
    let cut_indices: Vec<_> = frame.cut_indices().collect();
    let mut drawn = Vec::new();
    for run in frame.runs() {
        let to_world = match run.owner {
            Owner::Object(id) => frame.scene().world_transform(id).unwrap().affine(),
            _ => DAffine3::IDENTITY,
        };
        for place in run.indices.map(|place| place as usize) {
            let position = match (run.buffer, frame.order(run.owner)) {
                (Buffer::Owner, Some(order)) => {
                    order.tree().vertices()[order.indices()[place] as usize]
                }
                _ => cut_vertices[cut_indices[place] as usize].position,
            };
            drawn.push((run.kind, run.material, to_world.transform_point3(position)));
        }
    }

    let mut painted = Vec::new();
    for fragment in frame.fragments() {
        let mut corners: Vec<_> = fragment.positions().collect();
        if let [first, ref rest @ ..] = corners[..]
            && rest.len() > 2
        {
            corners = rest
                .windows(2)
                .flat_map(|edge| [first, edge[0], edge[1]])
                .collect();
        }
        painted.extend(
            corners
                .iter()
                .map(|&p| (fragment.kind(), fragment.material(), p)),
        );
    }
    assert!(drawn == painted, "the runs draw something else");
    let stats = frame.stats();
    assert_eq!(
        (stats.fragments, stats.runs),
        (frame.fragments().count(), frame.runs().count())
    );
}
