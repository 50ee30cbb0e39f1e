//! Output files: their names, and replacing none until all are written in full.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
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
    /// `%d`, or `%04d` with any width from 1 to 9, stands for the frame's number. A `%d` that
    /// begins a word, as in `50%done`, does not.
    pub(super) fn new(path: &Path) -> Self {
        let text = path.to_str().unwrap_or_default();
        let sequence = text.rmatch_indices('%').find_map(|(at, _)| {
            let (digits, length) = match text.as_bytes()[at + 1..] {
                [b'd', ..] if !text[at + 2..].starts_with(char::is_alphabetic) => (1, 2),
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

/// Temporary files, and the targets that they are to replace.
type Pending = Mutex<Vec<(TempPath, PathBuf)>>;

/// Files written beside their targets. Dropping them deletes them, and so does Ctrl-C.
#[derive(Default)]
pub(super) struct PendingFiles(Option<Arc<Pending>>);

fn lock(pending: &Pending) -> MutexGuard<'_, Vec<(TempPath, PathBuf)>> {
    pending.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `SIGHUP`, if it is known that it would end the program. Under `nohup` it is ignored, and must stay so.
fn hang_up() -> Option<i32> {
    const SIGHUP: i32 = 1;
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    let ignored = u128::from_str_radix(mask.trim(), 16).ok()?;
    (ignored & (1 << (SIGHUP - 1)) == 0).then_some(SIGHUP)
}

/// An empty list, whose files are deleted before a request to stop ends the program.
fn watched() -> io::Result<Arc<Pending>> {
    let (pending, received) = (Arc::<Pending>::default(), Arc::<AtomicUsize>::default());
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
        signal_hook::flag::register_usize(signal, received.clone(), signal as usize)?;
    }
    let watched = pending.clone();
    thread::Builder::new().spawn(move || {
        while received.load(Ordering::Relaxed) == 0 {
            thread::sleep(Duration::from_millis(20));
        }
        // The lock is held to the end, so that no file is made or half committed meanwhile.
        let mut files = lock(&watched);
        files.clear();
        signal_hook::low_level::emulate_default_handler(received.load(Ordering::Relaxed) as i32)
    })?;
    Ok(pending)
}

impl PendingFiles {
    pub(super) fn create(&mut self, path: &Path) -> io::Result<BufWriter<File>> {
        let target = resolve(path)?;
        let mut files = lock(match &mut self.0 {
            Some(pending) => pending,
            none => none.insert(watched()?),
        });
        // Made by hand, so that it has the permissions of any new file and not a temporary one's.
        let made = tempfile::Builder::new()
            .prefix(".bsp-render-")
            .make_in(target.with_file_name(""), |path| File::create_new(path))?;
        let (file, temporary) = made.into_parts();
        if let Ok(existing) = target.metadata() {
            file.set_permissions(existing.permissions())?;
        }
        files.push((temporary, target));
        Ok(BufWriter::new(file))
    }

    pub(super) fn commit(self) -> Result {
        let Some(pending) = &self.0 else {
            return Ok(());
        };
        let mut files = lock(pending);
        files.drain(..).try_for_each(|(temporary, target)| {
            temporary
                .persist(&target)
                .map_err(|error| Failure::new(error).about(&target))
        })
    }
}

impl Drop for PendingFiles {
    fn drop(&mut self) {
        if let Some(pending) = &self.0 {
            lock(pending).clear();
        }
    }
}
