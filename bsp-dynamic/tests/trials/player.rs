//! Applies edits to a scene and to a plain model of it, and judges the scene's order against the
//! model, flattened here.

use std::collections::{BTreeMap, HashMap};

use bsp_dynamic::{Buffer, Error, Frame, ObjectId, Owner, ParticleId, Placement, Scene};
use bsp_geom::check::{Checker, Report};
use bsp_geom::glam::{DAffine3, DVec3};
use bsp_geom::{Mesh, MeshBuilder, Precision, Transform, View};
use bsp_tree::Tree;

use crate::script::{Edit, ObjectEdit};

pub(crate) struct Object {
    id: ObjectId,
    pub(crate) tree: usize,
    transform: Transform,
    parent: Option<usize>,
    is_visible: bool,
    placement: Placement,
}

#[derive(Default)]
pub(crate) struct Player {
    scene: Scene,
    precision: Precision,
    pub(crate) trees: Vec<Tree>,
    /// By number, as are the particles.
    pub(crate) objects: BTreeMap<usize, Object>,
    pub(crate) particles: BTreeMap<usize, (ParticleId, Mesh)>,
    objects_made: usize,
    particles_made: usize,
    view: Option<View>,
    /// The index buffers as a GPU would hold them, given only the ranges said to have changed.
    uploaded: HashMap<Owner, Vec<u32>>,
}

impl Player {
    /// Returns what the checker counted in a frame. Panics on any other broken promise.
    pub(crate) fn play(&mut self, edit: &Edit) -> Report {
        let is_single = self.precision == Precision::Single;
        match *edit {
            Edit::Precision(precision) => self.precision = precision,
            Edit::Tree(ref sketch) => {
                (self.trees).push(Tree::new(sketch.mesh(self.precision)).unwrap());
            }
            Edit::Static(tree) => self.scene.set_static_tree(self.trees[tree].clone()),
            Edit::Add(tree, affine) => {
                let transform = self.rounded(affine);
                let object = Object {
                    id: self.scene.add(self.trees[tree].clone(), transform).unwrap(),
                    tree,
                    transform,
                    parent: None,
                    is_visible: true,
                    placement: Placement::Exact,
                };
                self.objects.insert(self.objects_made, object);
                self.objects_made += 1;
            }
            Edit::Object(number, ref edit) => self.edit_object(number, edit),
            Edit::AddParticle(position) => {
                let id = if is_single {
                    self.scene.add_particle(position.as_vec3())
                } else {
                    self.scene.add_particle(position)
                };
                let particle = (id.unwrap(), self.point(position));
                self.particles.insert(self.particles_made, particle);
                self.particles_made += 1;
            }
            Edit::MoveParticle(number, position) => {
                let id = self.particles[&number].0;
                self.particles.insert(number, (id, self.point(position)));
                if is_single {
                    self.scene.move_particle(id, position.as_vec3()).unwrap();
                } else {
                    self.scene.move_particle(id, position).unwrap();
                }
            }
            Edit::RemoveParticle(number) => {
                let (id, _) = self.particles.remove(&number).unwrap();
                self.scene.remove_particle(id).unwrap();
            }
            Edit::View(view) => self.view = Some(view),
            Edit::Frame => return self.check(self.view.unwrap()),
        }
        Report::default()
    }

    /// Transforms and particles come as `f32` or `f64`, never as text.
    fn float(&self) -> Precision {
        match self.precision {
            Precision::Single => Precision::Single,
            _ => Precision::Double,
        }
    }

    fn rounded(&self, affine: DAffine3) -> Transform {
        match self.precision {
            Precision::Single => affine.as_affine3a().into(),
            _ => affine.into(),
        }
    }

    fn point(&self, position: DVec3) -> Mesh {
        let mut mesh = MeshBuilder::with_precision(&[position], self.float());
        mesh.point(0).unwrap();
        mesh.build()
    }

    /// An object and then its ancestors.
    fn lineage(&self, number: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(number), |number| self.objects[number].parent)
    }

    fn edit_object(&mut self, number: usize, edit: &ObjectEdit) {
        let is_below = |player: &Self, other| player.lineage(other).any(|above| above == number);
        let mut object = Object {
            ..self.objects[&number]
        };
        let id = object.id;
        match *edit {
            ObjectEdit::Move(affine) => {
                object.transform = self.rounded(affine);
                self.scene.set_transform(id, object.transform)
            }
            ObjectEdit::Parent(parent) => {
                let outcome = (self.scene).set_parent(id, parent.map(|p| self.objects[&p].id));
                if parent.is_some_and(|parent| is_below(self, parent)) {
                    return assert_eq!(outcome, Err(Error::ParentCycle));
                }
                object.parent = parent;
                outcome
            }
            ObjectEdit::Visible(is_visible) => {
                object.is_visible = is_visible;
                self.scene.set_visible(id, is_visible)
            }
            ObjectEdit::Tree(tree) => {
                object.tree = tree;
                self.scene.replace(id, self.trees[tree].clone())
            }
            ObjectEdit::Placement(placement) => {
                object.placement = placement;
                self.scene.set_placement(id, placement)
            }
            ObjectEdit::Offset(offset) => self.scene.set_offset(id, offset),
            ObjectEdit::Remove => {
                self.scene.remove(id).unwrap();
                let numbers = self.objects.keys().copied();
                for gone in Vec::from_iter(numbers.filter(|&other| is_below(self, other))) {
                    let stale = self.objects.remove(&gone).unwrap().id;
                    assert_eq!(self.scene.remove(stale), Err(Error::StaleHandle));
                }
                return;
            }
        }
        .unwrap();
        self.objects.insert(number, object);
    }

    /// Where an object is in the world, unless it is hidden or flattened.
    fn flatten(&self, number: usize) -> Option<Transform> {
        let mut world = DAffine3::IDENTITY;
        for number in Vec::from_iter(self.lineage(number)).iter().rev() {
            let object = &self.objects[number];
            let local = object.transform.affine();
            if !object.is_visible || local.matrix3.determinant() == 0.0 {
                return None;
            }
            world *= local;
        }
        Some(Transform::new(world, self.float()))
    }

    fn check(&mut self, view: View) -> Report {
        let level = self.scene.static_tree().clone();
        let mut checker = Checker::new().with_rays(100);
        let mut sources = HashMap::from([(Owner::Static, checker.add(level.mesh()))]);
        let mut has_points = false;
        for (&number, object) in &self.objects {
            if let Some(world) = self.flatten(number) {
                let source = checker.add_transformed(self.trees[object.tree].mesh(), world);
                sources.insert(Owner::Object(object.id), source);
                has_points |= object.placement == Placement::Point;
            }
        }
        for (id, mesh) in self.particles.values() {
            sources.insert(Owner::Particle(*id), checker.add(mesh));
        }

        let frame = self.scene.frame(view).unwrap();
        let named =
            (frame.fragments()).map(|f| (sources[&f.owner()], f.primitive(), f.positions()));
        let mut report = checker.check(view, named);
        let is_guaranteed = frame.unguaranteed().next().is_none();
        assert!(is_guaranteed || has_points);
        // A particle goes into the nearest point container, which promises nothing.
        if has_points && !(is_guaranteed && self.particles.is_empty()) {
            assert_eq!(report.miscovered, 0, "{report}");
            report = Report::default();
        }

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
