//! Builds a tree from bytes and asserts everything that it promises.

use std::collections::BTreeMap;

use bsp_geom::check::{Checker, Report};
use bsp_geom::glam::DVec3;
use bsp_tree::{BuildOptions, Fragment, Order, Tree, View};

use crate::contact::Contact;
use crate::generator::{Dice, Generator};

/// Panics on any broken promise, and otherwise returns what the checker counted.
pub(crate) fn build_and_order(bytes: &[u8]) -> Report {
    let dice = &mut Dice(bytes);
    let generator = Generator::new(dice);
    let options = strategy(dice);
    let views: Vec<_> = (0..4).map(|_| generator.view(dice)).collect();
    let most = dice.pick(&[4, 10, 30]);
    let mut tree = Tree::with_options(
        generator.sketch(dice, most).mesh(generator.precision),
        &options,
    )
    .unwrap();
    for _ in 0..dice.pick(&[0, 0, 1, 3, 8]) {
        let sketch = match dice.below(8) {
            7 => generator.surface(dice),
            _ => generator.sketch(dice, 4),
        };
        tree.insert(&sketch.mesh(generator.precision), &options)
            .unwrap();
    }
    tree.validate().unwrap();
    assert_tiles_its_input(&tree);

    let mut checker = Checker::new().with_rays(200);
    let source = checker.add(tree.mesh());
    let (mut order, mut total) = (tree.order(), Report::default());
    for view in views {
        assert_follows(&mut order, view);
        let fragments = order
            .fragments()
            .map(|f| (source, f.primitive(), f.positions()));
        let report = checker.check(view, fragments);
        assert!(
            generator.accepts(&report),
            "{report}\n{view:?}\n{options:?}"
        );
        total.absorb(report);

        // Small steps take the path that re-orders in place, where jumps start afresh.
        for step in [1e-9, 1e-3, 0.02, 0.1] {
            let step = generator.pose.transform_vector3(DVec3::new(0.6, -0.3, 0.7)) * step;
            let nudged = match view.eye_point() {
                Some(eye) => View::eye(eye + step),
                None => View::direction(view.ray_direction(DVec3::ZERO) + step),
            };
            assert_follows(&mut order, nudged.unwrap());
        }
    }
    total
}

/// The same for things that lie on each other, built at once or inserted part by part.
pub(crate) fn build_in_contact(bytes: &[u8]) -> Report {
    let dice = &mut Dice(bytes);
    let (options, inserts) = (strategy(dice), dice.below(4) == 3);
    let contact = Contact::new(dice);
    let (mut tree, all) = (Tree::default(), [contact.parts.concat()]);
    for rings in if inserts { &contact.parts[..] } else { &all } {
        let mesh = contact.sketch(rings, contact.pose).mesh(contact.precision);
        tree.insert(&mesh, &options).unwrap();
    }
    tree.validate().unwrap();

    let mut checker = Checker::new().with_rays(600);
    let (source, mut total) = (checker.add(tree.mesh()), Report::default());
    for view in contact.views(dice) {
        let fragments = tree.back_to_front(view);
        let report = checker.check(
            view,
            fragments.map(|f| (source, f.primitive(), f.positions())),
        );
        assert!(report.passed(), "{report}\n{view:?}\n{options:?}");
        total.absorb(report);
    }
    total
}

fn strategy(dice: &mut Dice<'_>) -> BuildOptions {
    match dice.below(5) {
        0..=2 => BuildOptions::default(),
        3 => BuildOptions::best(),
        _ => BuildOptions::shuffled(dice.below(256) as u64),
    }
}

/// An updated order is the one found from scratch, and says truly what changed.
fn assert_follows(order: &mut Order, view: View) {
    let mut uploaded = order.indices().to_vec();
    let has_changed = order.update(view);
    assert!(has_changed || uploaded == order.indices());
    for range in order.changed_ranges() {
        uploaded[range.clone()].copy_from_slice(&order.indices()[range]);
    }
    assert_eq!(uploaded, order.indices());
    assert!(!order.update(view));

    let tree = order.tree();
    let id = |fragment: Fragment<'_>| fragment.id();
    assert!(
        order
            .fragments()
            .map(id)
            .eq(tree.back_to_front(view).map(id))
    );
    assert!((order.fragments().rev().map(id)).eq(tree.front_to_back(view).map(id)));
    assert!(
        order
            .fragments()
            .flat_map(|f| f.indices())
            .eq(order.indices())
    );

    let mut drawn = 0;
    for run in order.runs() {
        assert_eq!(run.indices.start, drawn);
        for fragment in run.fragments.map(|position| order.fragment(position)) {
            assert_eq!(
                (fragment.kind(), fragment.material()),
                (run.kind, run.material)
            );
            drawn += fragment.indices().len() as u32;
        }
        assert_eq!(run.indices.end, drawn);
    }
    assert_eq!(drawn as usize, order.indices().len());
}

/// Twice the area vector of a polygon, or the vector along a segment. Cuts conserve both.
fn extent(corners: &[DVec3]) -> DVec3 {
    let spoke = |i: usize| corners[i] - corners[0];
    match corners.len() {
        2 => spoke(1),
        count => (2..count).map(|i| spoke(i - 1).cross(spoke(i))).sum(),
    }
}

/// Size is conserved to the rounding of `f64`, which is far finer than the checker's bound.
fn assert_tiles_its_input(tree: &Tree) {
    let positions = tree.mesh().positions();
    assert_eq!(&tree.vertices()[..positions.len()], positions);
    let mut sums = BTreeMap::new();
    for fragment in tree.order().fragments() {
        let corners: Vec<_> = fragment.positions().collect();
        *sums.entry(fragment.source().id()).or_insert(DVec3::ZERO) += extent(&corners);
    }
    for element in tree.mesh().elements() {
        let (corners, bounds) = (element.positions().collect::<Vec<_>>(), element.bounds());
        let magnitude = bounds.min.abs().max(bounds.max.abs()).length();
        let size = if corners.len() > 2 {
            bounds.size().length()
        } else {
            1.0
        };
        let lost = extent(&corners) - sums[&element.id()];
        assert!(
            lost.length() <= 1e-13 * magnitude * size,
            "{element:?} lost {lost}"
        );
    }
}
