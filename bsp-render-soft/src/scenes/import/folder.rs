//! The part of the file system that a model may read.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::limits::Limit;
use super::problem::{Cause, Fault};

pub(super) struct Folder {
    /// The model's own folder, and then the others that it may read, all without symbolic links.
    roots: Vec<PathBuf>,
    /// The others as the user spelled them.
    spellings: Vec<PathBuf>,
}

impl Folder {
    pub(super) fn around(model: &Path, allowed: &[PathBuf]) -> Result<Self, Fault> {
        let mut roots = vec![
            std::path::absolute(model)?
                .with_file_name("")
                .canonicalize()?,
        ];
        let mut spellings = Vec::new();
        for folder in allowed {
            spellings.push(without_dots(&std::path::absolute(folder)?));
            let root = folder.canonicalize();
            roots.push(root.map_err(|error| Fault::from(error).at(folder.display()))?);
        }
        Ok(Self { roots, spellings })
    }

    /// The regular file that a model means by `name`, if the model may read it.
    pub(super) fn locate(&self, name: &str) -> Result<PathBuf, Fault> {
        if name.contains("://") || name.starts_with("//") {
            return Err(Fault::unsupported(
                "a reference to a URL or a network share",
            ));
        }
        // Exporters write paths that held on the author's machine, and the file travels beside the
        // model, perhaps in the last folder or two of that path.
        let path = self.find(name).or_else(|fault| {
            let slashes: Vec<_> = name.rmatch_indices('/').take(3).collect();
            let mut tails = slashes.iter().rev().map(|&(at, _)| &name[at + 1..]);
            tails.find_map(|tail| self.find(tail).ok()).ok_or(fault)
        })?;
        if !path.metadata()?.is_file() {
            return Err(Fault::malformed("it is not a regular file"));
        }
        Ok(path)
    }

    fn find(&self, name: &str) -> Result<PathBuf, Fault> {
        // The spelling is judged first, so that nothing outside is even looked at.
        let spelled = without_dots(&self.roots[0].join(name));
        let mut aliases = self.spellings.iter().zip(&self.roots[1..]);
        let unaliased =
            aliases.find_map(|(alias, root)| Some(root.join(spelled.strip_prefix(alias).ok()?)));
        let spelled = unaliased.unwrap_or(spelled);
        let mut path = self.root_of(&spelled)?.to_owned();
        for part in spelled.iter().skip(path.iter().count()) {
            path = entry(&path, part)?.canonicalize()?;
            self.root_of(&path)?;
        }
        Ok(path)
    }

    fn root_of(&self, path: &Path) -> Result<&Path, Cause> {
        let mut roots = self.roots.iter().map(PathBuf::as_path);
        roots
            .find(|root| path.starts_with(root))
            .ok_or(Cause::OutsideFolder)
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

/// The entry called `name`, or else one that differs only in case, as Windows and macOS would find it.
fn entry(folder: &Path, name: &OsStr) -> io::Result<PathBuf> {
    let exact = folder.join(name);
    if exact.symlink_metadata().is_ok() {
        return Ok(exact);
    }
    let entries = fs::read_dir(folder)?.flatten();
    let alike = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name));
    Ok(alike.map(|entry| entry.path()).min().unwrap_or(exact))
}

/// Reads a whole file, or refuses it. A pipe or a device tells no length, so reading is bounded too.
pub(super) fn read_up_to(path: &Path, most: usize) -> Result<Vec<u8>, Fault> {
    let too_long = Cause::OverLimit {
        limit: Limit::FileBytes,
        most,
    };
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > most as u64 {
        return Err(too_long.into());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take((most as u64).saturating_add(1))
        .read_to_end(&mut bytes)?;
    if bytes.len() > most {
        Err(too_long.into())
    } else {
        Ok(bytes)
    }
}
