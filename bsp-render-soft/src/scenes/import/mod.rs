//! Reads OBJ with MTL, STL, PLY, glTF 2.0 and GLB into a [`Model`].
//!
//! Each geometry gets the precision that its file has, in binary or in the digits of its text, and
//! that sets the tolerance of the order. A missing material library or texture is a warning, and so
//! is a defect that harms one face, normal or unused material. A file that is truncated or
//! ambiguous is an error that names the file, the line or element, and the cause.
//!
//! ```
//! use bsp_render_soft::import::{self, Limits};
//!
//! let square = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
//! let no_other_files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
//! let imported = import::read("square.obj", square, no_other_files, &Limits::default())?;
//! assert_eq!(imported.model.primitive_count(), 2);
//! # Ok::<(), import::Problem>(())
//! ```

mod colors;
mod folder;
mod gltf;
mod images;
mod limits;
mod mtl;
mod obj;
mod paint;
mod ply;
mod problem;
mod reading;
mod rounding;
mod stl;
mod text;
mod textures;

use std::io;
use std::path::{Path, PathBuf};

pub use limits::{Limit, Limits};
pub use problem::{Cause, Problem};

use crate::model::Model;
use crate::setters::setters;
use folder::Folder;
use problem::Fault;
use reading::Reading;
use textures::Textures;

/// What [`load`] may do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How much a file may hold.
    pub limits: Limits,
    /// Folders, besides its own, that a model may take materials, textures and buffers from.
    pub allowed_folders: Vec<PathBuf>,
}

setters!(Options {
    limits: Limits,
    allowed_folders: Vec<PathBuf>,
});

/// A model that was read, and what was left out of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Imported {
    /// It passes [`Model::validate`].
    pub model: Model,
    /// The first hundred things that could not be used, and a count of each kind of small defect.
    pub warnings: Vec<Problem>,
    /// The other files that [`load`] read for it, without symbolic links.
    pub references: Vec<PathBuf>,
}

/// Reads the model at `path`, in the format that its extension names, with the files it refers to.
///
/// References never reach the network. They reach only regular files, and only within the model's
/// folder and [`Options::allowed_folders`], wherever `..` or a symbolic link may point.
///
/// # Errors
/// If the file cannot be read, is malformed, needs something unsupported or is past a limit.
pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Imported, Problem> {
    let path = path.as_ref();
    let most_bytes = options.limits.file_bytes;
    let in_file = |fault: Fault| fault.in_file(path);
    reader_for(path).map_err(in_file)?;
    let bytes = folder::read_up_to(path, most_bytes).map_err(in_file)?;
    let folder = Folder::around(path, &options.allowed_folders).map_err(in_file)?;
    let mut references = Vec::new();
    let mut fetch = |name: &str| {
        let file = folder.locate(name)?;
        let bytes = folder::read_up_to(&file, most_bytes);
        references.push(file);
        bytes
    };
    let imported = read_with(path, &bytes, &mut fetch, &options.limits)?;
    Ok(Imported {
        references,
        ..imported
    })
}

/// Reads a model from memory, in the format that the extension of `name` names.
///
/// `fetch` is given each name that the model refers to, relative to the model and with `/` between
/// folders. The names are the file's and cannot be trusted: [`load`] confines them, and so must you.
///
/// # Errors
/// As for [`load`].
pub fn read(
    name: impl AsRef<Path>,
    bytes: &[u8],
    mut fetch: impl FnMut(&str) -> io::Result<Vec<u8>>,
    limits: &Limits,
) -> Result<Imported, Problem> {
    read_with(name.as_ref(), bytes, &mut |name| Ok(fetch(name)?), limits)
}

fn read_with(
    path: &Path,
    bytes: &[u8],
    fetch: &mut reading::Fetch<'_>,
    limits: &Limits,
) -> Result<Imported, Problem> {
    let _span = tracing::info_span!("import", bytes = bytes.len()).entered();
    let mut reading = Reading::new(path, fetch, limits);
    let mut run = || {
        reading.spend(Limit::FileBytes, bytes.len())?;
        let mut textures = Textures::default();
        let mut model = reader_for(path)?(bytes, &mut textures, &mut reading)?;
        model.validate().map_err(Fault::malformed)?;
        textures.finish(&mut model, &mut reading);
        Ok(model)
    };
    let model = run().map_err(|fault: Fault| fault.in_file(path))?;
    Ok(Imported {
        model,
        warnings: reading.into_warnings(),
        references: Vec::new(),
    })
}

type Reader = fn(&[u8], &mut Textures, &mut Reading<'_>) -> Result<Model, Fault>;

fn reader_for(path: &Path) -> Result<Reader, Fault> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("obj") => Ok(obj::read),
        Some("stl") => Ok(|bytes, _, reading| stl::read(bytes, reading)),
        Some("ply") => Ok(ply::read),
        Some("gltf" | "glb") => Ok(gltf::read),
        _ => Err(Fault::unsupported(
            "a name that does not end in .obj, .stl, .ply, .gltf or .glb",
        )),
    }
}
