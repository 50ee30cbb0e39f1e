//! Telling where placing a body as a point may give a wrong order.

use bsp_tree::internals::{NodeKind, Side};

use super::walk::{Opened, SceneBranch, SceneTree};
use crate::body::{Body, BodyId};

/// Whether a shown body is as well placed as if it were exact.
///
/// This follows each container that it is in, from the outermost, to where the merge put it. The body must
/// be wholly on the container's side of every plane on the way. Where the container is sorted among other
/// spheres, it must hold the body and overlap none of them.
pub(crate) fn is_guaranteed(body: &Body, tree: SceneTree<'_>) -> bool {
    let lineage = tree.bodies.lineage(body.id).map(|id| &tree.bodies[id]);
    let mut containers = Vec::from_iter(lineage.filter(|it| it.is_container()));
    let mut branch = tree.root();
    while let Some(container) = containers.last().filter(|_| !body.tree.root().is_empty()) {
        let (sphere, own) = (container.sphere(true), body.pose.sphere);
        branch = match tree.open(branch) {
            Opened::Same(same) => same,
            Opened::Fork(NodeKind::Split(slab), BodyId::STATIC, parts) => {
                let is_behind = slab.plane.distance(sphere.center) < 0.0;
                match body.clear_side(&slab.plane) {
                    Side::Back if is_behind => parts.back,
                    Side::Front if !is_behind => parts.front,
                    _ => return false,
                }
            }
            Opened::Cluster(merged, cluster) => {
                let holds = sphere.center.distance(own.center) + own.radius <= sphere.radius;
                let members = cluster.members;
                let mut others = members.iter().filter(|it| it.body != container.id);
                let is_sound = others.all(|other| holds && !other.sphere.overlaps(&sphere));
                let index = members.iter().position(|it| it.body == container.id);
                let Some(index) = index.filter(|_| is_sound) else {
                    return false;
                };
                containers.pop();
                SceneBranch::of_link(merged, cluster.links[index])
            }
            _ => return false,
        };
    }
    true
}
