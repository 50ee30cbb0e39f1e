//! Applies edits to a scene and to a plain model of it, and judges the scene's order against the
//! model, flattened here.

use std::collections::{BTreeMap, HashMap};

use bsp_dynamic::{Error, Frame, ObjectId, Owner, ParticleId, Placement, Scene, Viewer};
use bsp_geom::check::{Checker, Report};
use bsp_geom::glam::{DAffine3, DVec3};
use bsp_geom::{Mesh, MeshBuilder, Precision, Transform, View, shapes};
use bsp_tree::Tree;

use crate::generator::Sketch;
use crate::gpu::GpuModel;
use crate::script::{Edit, ObjectEdit};

#[derive(Clone)]
pub(crate) struct Object {
    id: ObjectId,
    pub(crate) tree: usize,
    /// Its mesh, made afresh, if it has been deformed.
    deformed: Option<Mesh>,
    transform: Transform,
    parent: Option<usize>,
    is_visible: bool,
    placement: Placement,
}

#[derive(Default)]
pub(crate) struct ScriptPlayer {
    scene: Scene,
    precision: Precision,
    pub(crate) trees: Vec<Tree>,
    pub(crate) sketches: Vec<Sketch>,
    /// By number, as are the particles.
    pub(crate) objects: BTreeMap<usize, Object>,
    pub(crate) particles: BTreeMap<usize, (ParticleId, Mesh)>,
    objects_made: usize,
    particles_made: usize,
    has_budget: bool,
    view: Option<View>,
    gpu: GpuModel,
    mirror: (Viewer, GpuModel),
}

impl ScriptPlayer {
    /// Returns what the checker counted in a frame. Panics on any other broken promise.
    pub(crate) fn play(&mut self, edit: &Edit) -> Report {
        let is_single = self.precision == Precision::Single;
        match *edit {
            Edit::Precision(precision) => self.precision = precision,
            Edit::Tree(ref sketch) => {
                (self.trees).push(Tree::new(sketch.mesh(self.precision)).unwrap());
                self.sketches.push(sketch.clone());
            }
            Edit::Static(tree) => self.scene.set_static_tree(self.trees[tree].clone()),
            Edit::Add(tree, affine) => {
                let transform = self.rounded(affine);
                let object = Object {
                    id: self.scene.add(self.trees[tree].clone(), transform).unwrap(),
                    tree,
                    deformed: None,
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
            Edit::Origin(origin) => {
                self.scene.set_origin(origin).unwrap();
                (self.gpu.origin, self.mirror.1.origin) = (Some(origin), Some(origin));
            }
            Edit::Budget(work) => {
                self.scene.set_work_budget(work);
                self.has_budget = work.is_some();
            }
            Edit::Crowd => self.load_and_unload_a_crowd(),
            Edit::Frame => return self.check(self.view.unwrap()),
        }
        Report::default()
    }

    /// It is large enough for the next frame to give back memory, and so move every vertex.
    fn load_and_unload_a_crowd(&mut self) {
        let tile = shapes::height_field([1.0; 2], [8; 2], |_, _| 0.0);
        let tile = Tree::from_triangles(&tile.positions, &tile.indices).unwrap();
        let crowd = Vec::from_iter((0..40).map(|step| {
            let place = DVec3::new(20.0, 17.0, 23.0) + DVec3::splat(3.0 * f64::from(step));
            (self
                .scene
                .add(tile.clone(), DAffine3::from_translation(place)))
            .unwrap()
        }));
        (self
            .scene
            .frame_for(&mut Viewer::default(), self.view.unwrap()))
        .unwrap();
        crowd
            .into_iter()
            .for_each(|id| self.scene.remove(id).unwrap());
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
        let mut object = self.objects[&number].clone();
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
                (object.tree, object.deformed) = (tree, None);
                self.gpu.deformed.remove(&id);
                self.scene.replace(id, self.trees[tree].clone())
            }
            ObjectEdit::Deform(ref positions) => {
                let rest = self.trees[object.tree].mesh().positions();
                let mut sketch = self.sketches[object.tree].clone();
                for corner in sketch.rings.iter_mut().flatten() {
                    *corner = positions[rest.iter().position(|at| at == corner).unwrap()];
                }
                object.deformed = Some(sketch.mesh(self.precision));
                self.gpu.deformed.insert(id, positions.clone());
                self.scene.deform(id, positions)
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

    /// Judges the fragments of the owners that are `wanted`, as if there were no others.
    fn judge(&self, frame: Frame<'_>, wanted: impl Fn(Owner) -> bool) -> Report {
        let mut checker = Checker::new().with_rays(100);
        let level = checker.add(frame.scene().static_tree().mesh());
        let mut sources = HashMap::from([(Owner::Static, level)]);
        for (&number, object) in &self.objects {
            let owner = Owner::Object(object.id);
            if let Some(world) = self.flatten(number).filter(|_| wanted(owner)) {
                let mesh = (object.deformed.as_ref()).unwrap_or(self.trees[object.tree].mesh());
                sources.insert(owner, checker.add_transformed(mesh, world));
            }
        }
        for (id, mesh) in self.particles.values() {
            if wanted(Owner::Particle(*id)) {
                sources.insert(Owner::Particle(*id), checker.add(mesh));
            }
        }
        let fragments = frame.fragments().filter(|it| wanted(it.owner()));
        let named = fragments.map(|it| (sources[&it.owner()], it.primitive(), it.positions()));
        checker.check(frame.view(), named)
    }

    fn check(&mut self, view: View) -> Report {
        let is_shown_as_point = |(&number, object): (&usize, &Object)| {
            object.placement == Placement::Point && self.flatten(number).is_some()
        };
        let has_points = self.objects.iter().any(is_shown_as_point);
        let mut scene = std::mem::take(&mut self.scene);
        let frame = scene.frame(view).unwrap();
        let mut report = self.judge(frame, |_| true);
        let unguaranteed = Vec::from_iter(frame.unguaranteed());
        assert!(frame.is_finished() || self.has_budget);
        if has_points || !frame.is_finished() {
            assert_eq!(report.miscovered, 0, "{report}");
            // A particle goes into the nearest thing that is placed as a point, which promises nothing.
            report = self.judge(frame, |owner| match owner {
                Owner::Object(object) => !unguaranteed.contains(&object),
                _ => owner == Owner::Static,
            });
        } else {
            assert_eq!(unguaranteed, []);
        }

        self.gpu.draw(frame);
        self.mirror.1.deformed.clone_from(&self.gpu.deformed);

        // Small steps take the path that re-orders in place. A second camera takes them, and so has
        // changes of its own to catch up on.
        for step in [0.0, 1e-9, 0.01, 0.03] {
            let frame = scene.frame_for(&mut self.mirror.0, nudged(view, step));
            self.mirror.1.draw(frame.unwrap());
        }
        scene.validate().unwrap();
        self.scene = scene;
        report
    }
}

fn nudged(view: View, step: f64) -> View {
    let turn = |vector: DVec3| vector + vector * DVec3::new(0.6, -0.3, 0.7) * step;
    match view.eye_point() {
        Some(eye) => View::eye(turn(eye)),
        None => View::direction(turn(view.ray_direction(DVec3::ZERO))),
    }
    .unwrap()
}
