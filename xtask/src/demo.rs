//! Redraws every picture in the documentation.

use std::fs;

use crate::python;
use crate::shell::{Result, cargo, root, run};

const RENDER: &str = "run --package bsp-render-soft --bin bsp-render --";
const CLOSE_UP: &str = "--size 440x360 --eye 2.2,3.3,3.6 --target 0.4,1.75,0.2 --fov 32";

pub(crate) fn demo() -> Result {
    let images = root().join("docs/images");
    fs::create_dir_all(&images)?;
    for (name, arguments) in [
        ("aquarium.png", "--size 900x560 --check"),
        ("exact.png", &format!("{CLOSE_UP} --check")),
        ("point.png", &format!("{CLOSE_UP} --containers point")),
    ] {
        let aquarium = format!("{RENDER} --demo aquarium --time 2 {arguments} -o");
        run(cargo(&aquarium).arg(images.join(name)))?;
    }

    let gearbox = "--demo gearbox --opacity housing=0.25 --outline features --size 640x480";
    run(cargo(&format!("{RENDER} {gearbox} -o")).arg(images.join("gearbox.svg")))?;

    run(cargo("run --package bsp-dynamic --example diagrams").current_dir(&images))?;

    python::example("before_and_after", &[&images.join("matplotlib.png")])?;

    // The example writes where it is run, and the documentation shows only its SVG.
    run(cargo("run --package bsp-render-soft --example plot").current_dir(&images))?;
    Ok(fs::remove_file(images.join("plot.pdf"))?)
}
