//! Drawing the aquarium with wgpu, and comparing it with the software reference.

use std::path::{self, Path};

use crate::shell::{Result, cargo, run};

pub(crate) fn gpu_check(folder: Option<&Path>) -> Result {
    // Cargo runs in the root of the workspace, which may not be where the folder was named.
    let folder = folder.map(path::absolute).transpose()?;
    run(cargo("run --manifest-path bsp-render-soft/examples/gpu/Cargo.toml --").args(folder))
}
