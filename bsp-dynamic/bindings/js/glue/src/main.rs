//! `bsp3d-glue MODULE FOLDER` writes a module and its JavaScript glue into a folder.
//!
//! wasm-bindgen's program must match its library exactly. Sharing one lock file sees to that, and
//! this builds in a fraction of the program's time.

use std::env;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: bsp3d-glue MODULE FOLDER");
    };
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
