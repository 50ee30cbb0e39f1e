//! What is wrong with a file, and where.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use super::limits::Limit;

/// An error or a warning about a file. It prints as `file: place: cause`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Problem {
    /// The model, or the material library, at fault.
    pub file: PathBuf,
    /// The line or element, such as `line 12` or `accessor 3`. Empty for the file as a whole.
    pub place: String,
    /// What is wrong there.
    pub cause: Cause,
}

/// The kinds of [`Problem`]. Each lies with the input, not with the library.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// A file could not be read.
    #[error(transparent)]
    Io(io::Error),
    /// The file breaks the rules of its format.
    #[error("{0}")]
    Malformed(String),
    /// The file uses something that is not read.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// A reference leads out of the folders that the model may read.
    #[error("it is outside the model's folder")]
    OutsideFolder,
    /// The file holds too much.
    #[error("it is past the limit of {most} {limit}")]
    OverLimit {
        /// What it holds too much of.
        limit: Limit,
        /// The limit's value.
        most: usize,
    },
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: ", self.file.display())?;
        if !self.place.is_empty() {
            write!(formatter, "{}: ", self.place)?;
        }
        self.cause.fmt(formatter)
    }
}

impl std::error::Error for Problem {}

/// A problem on its way up, gathering its place from the inside out.
#[derive(Debug)]
pub(super) struct Fault(Box<Problem>);

impl Fault {
    pub(super) fn malformed(what: impl Display) -> Self {
        Cause::Malformed(what.to_string()).into()
    }

    pub(super) fn unsupported(what: impl Display) -> Self {
        Cause::Unsupported(what.to_string()).into()
    }

    /// A face or line with fewer than `least` vertices.
    pub(super) fn too_few(least: usize, found: usize) -> Self {
        Self::malformed(format_args!(
            "expected at least {least} vertices, but found {found}"
        ))
    }

    /// Puts `place` before what is known of the place so far, unless that is in another file.
    pub(super) fn at(mut self, place: impl Display) -> Self {
        if self.0.file.as_os_str().is_empty() {
            let inner = &self.0.place;
            let separator = if inner.is_empty() { "" } else { ": " };
            self.0.place = format!("{place}{separator}{inner}");
        }
        self
    }

    pub(super) fn at_line(self, line: usize) -> Self {
        self.at(format_args!("line {line}"))
    }

    /// Says what came of it, after its cause.
    pub(super) fn so(mut self, outcome: impl Display) -> Self {
        self.0.cause = Cause::Malformed(format!("{}; {outcome}", self.0.cause));
        self
    }

    pub(super) fn is_over_limit(&self) -> bool {
        matches!(self.0.cause, Cause::OverLimit { .. })
    }

    /// Names the file, unless an inner one is named already.
    pub(super) fn in_file(self, file: &Path) -> Problem {
        let mut problem = *self.0;
        if problem.file.as_os_str().is_empty() {
            problem.file = file.to_owned();
        }
        problem
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self(Box::new(problem))
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Problem {
            file: PathBuf::new(),
            place: String::new(),
            cause,
        }
        .into()
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Cause::Io(error).into()
    }
}

/// Adds a numbered place, such as `mesh 3`, to a result's fault.
pub(super) trait Within {
    fn within(self, name: &str, number: usize) -> Self;
}

impl<T> Within for Result<T, Fault> {
    fn within(self, name: &str, number: usize) -> Self {
        self.map_err(|fault| fault.at(format_args!("{name} {number}")))
    }
}

/// A file's own words for a message: in quotes, cut short, and harmless to a terminal.
pub(super) fn quoted(text: &str) -> String {
    let most = if text.chars().take(80).any(char::is_control) {
        16
    } else {
        200
    };
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
