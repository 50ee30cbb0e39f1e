//! Many small insertions, beside one build of them all.

use bsp_bench::Random;
use bsp_geom::glam::DVec3;
use bsp_geom::{Mesh, shapes};
use bsp_tree::{BuildOptions, Tree};

use crate::options::{Options, Result, insist};
use crate::sorter::view;
use crate::table::Goal::AtMost;
use crate::table::{Table, figure};
use crate::timing;

const CUBES: u32 = 30_000;
const EYE: DVec3 = DVec3::new(-20.0, 0.3, 0.2);

/// Returns how many arrangements it measured.
pub(crate) fn run(options: &Options) -> Result<usize> {
    let header = "cubes | one build, ms | one by one, ms | ratio | the same, one thread \
                  | goal | result | depths | fragments";
    let mut table = Table::new(
        format!("Inserting {CUBES} cubes, and ordering them"),
        header,
    );
    let (cube, mut random) = (shapes::cuboid([0.4; 3]), Random::new(7));
    let names = Vec::from_iter(
        ["row", "random"]
            .into_iter()
            .filter(|name| options.wants(name)),
    );
    for &name in &names {
        let (mut cubes, mut all) = (Vec::new(), Mesh::default());
        for number in 0..CUBES {
            let center = match name {
                "row" => DVec3::X * f64::from(number),
                _ => random.point(DVec3::ZERO, DVec3::splat(100.0)),
            };
            let positions = Vec::from_iter(cube.positions.iter().map(|corner| center + corner));
            cubes.push(Mesh::from_triangles(&positions, &cube.indices)?);
            all.append(&cubes[number as usize])?;
        }
        let ordered = |tree: Tree| (tree.order().update(view(EYE)), tree).1;
        let build = || Tree::new(all.clone()).map(ordered);
        let grow = || {
            let (mut tree, options) = (Tree::default(), BuildOptions::default());
            let inserted =
                (cubes.iter()).try_for_each(|cube| tree.insert(cube, &options).map(drop));
            inserted.map(|()| ordered(tree))
        };
        let (built, grown) = (build()?, grow()?);
        insist(
            name,
            options
                .check([view(EYE)], |view| grown.check(view))
                .as_ref(),
        )?;

        let time = || timing::medians(|| [timing::once(build), timing::once(grow)]);
        let both = [time(), timing::on_one_thread(time)];
        let (ratios, [built, grown]) = (
            both.map(|[one, many]| many / one),
            [built.stats(), grown.stats()],
        );
        table.row(format!(
            "{name} | {} | {} | {}, {} | {}, {}",
            [both[0], ratios]
                .as_flattened()
                .iter()
                .copied()
                .map(figure)
                .collect::<Vec<_>>()
                .join(" | "),
            AtMost(20.0).verdict(&ratios),
            built.depth,
            grown.depth,
            built.fragments,
            grown.fragments,
        ));
    }
    table.print();
    Ok(names.len())
}
