//! Output files: their names, and replacing none until all are written in full.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::{Failure, Result};

/// One name, or a name for each frame.
pub(super) enum Names {
    One(PathBuf),
    Sequence {
        before: String,
        digits: usize,
        after: String,
    },
}

impl Names {
    /// `%d`, or `%04d` with any width from 1 to 9, stands for the frame's number.
    pub(super) fn new(path: &Path) -> Self {
        let text = path.to_str().unwrap_or_default();
        let sequence = text.rmatch_indices('%').find_map(|(at, _)| {
            let (digits, length) = match text.as_bytes()[at + 1..] {
                [b'd', ..] => (1, 2),
                [b'0', digits @ b'1'..=b'9', b'd', ..] => (usize::from(digits - b'0'), 4),
                _ => return None,
            };
            Some(Self::Sequence {
                before: text[..at].to_owned(),
                digits,
                after: text[at + length..].to_owned(),
            })
        });
        sequence.unwrap_or_else(|| Self::One(path.to_owned()))
    }

    pub(super) fn is_sequence(&self) -> bool {
        matches!(self, Self::Sequence { .. })
    }

    pub(super) fn of(&self, frame: u32) -> PathBuf {
        match self {
            Self::One(path) => path.clone(),
            Self::Sequence {
                before,
                digits,
                after,
            } => format!("{before}{frame:0digits$}{after}").into(),
        }
    }
}

/// The file that writing to `path` would change, without symbolic links.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| {
        let folder = std::path::absolute(path)?
            .with_file_name("")
            .canonicalize()?;
        Ok(folder.join(path.file_name().unwrap_or_default()))
    })
}

/// Refuses a file that must not, or cannot, be replaced.
pub(super) fn check_target(path: &Path, inputs: &[PathBuf]) -> Result {
    let target = resolve(path)
        .map_err(|error| Failure::new(format_args!("its folder: {error}")).about(path))?;
    let refusal = match target.metadata() {
        _ if inputs.contains(&target) => Failure::usage("it is an input, so it is not replaced"),
        Ok(existing) if !existing.is_file() => Failure::new("it is not a regular file"),
        Ok(existing) if existing.permissions().readonly() => Failure::new("it is read-only"),
        _ => return Ok(()),
    };
    Err(refusal.about(path))
}

/// Files written beside their targets. Dropping them deletes them.
#[derive(Default)]
pub(super) struct PendingFiles(Vec<(TempPath, PathBuf)>);

impl PendingFiles {
    pub(super) fn create(&mut self, path: &Path) -> io::Result<BufWriter<File>> {
        let target = resolve(path)?;
        // Made by hand, so that it has the permissions of any new file and not a temporary one's.
        let made = tempfile::Builder::new()
            .prefix(".bsp-render-")
            .make_in(target.with_file_name(""), |path| File::create_new(path))?;
        let (file, temporary) = made.into_parts();
        if let Ok(existing) = target.metadata() {
            file.set_permissions(existing.permissions())?;
        }
        self.0.push((temporary, target));
        Ok(BufWriter::new(file))
    }

    pub(super) fn commit(self) -> Result {
        self.0.into_iter().try_for_each(|(temporary, target)| {
            temporary
                .persist(&target)
                .map_err(|error| Failure::new(error).about(&target))
        })
    }
}
