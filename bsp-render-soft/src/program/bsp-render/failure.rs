//! Why a run ends early, and how the user hears of things.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

pub(crate) type Result<T = (), E = Failure> = std::result::Result<T, E>;

pub(crate) struct Failure {
    message: String,
    status: u8,
}

impl Failure {
    /// Bad input, a limit or a failed check.
    pub(crate) fn new(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            status: 1,
        }
    }

    /// A wrong call.
    pub(crate) fn usage(message: impl Display) -> Self {
        Self {
            status: 2,
            ..Self::new(message)
        }
    }

    pub(crate) fn about(self, file: &Path) -> Self {
        Self {
            message: format!("{}: {}", file.display(), self.message),
            ..self
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        say(format_args!("error: {}", self.message));
        ExitCode::from(self.status)
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

/// Writes a line to standard error. That nobody is listening is no reason to fail.
pub(crate) fn say(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

pub(crate) fn warn(message: impl Display) {
    say(format_args!("warning: {message}"));
}

/// A message about a limit, with the option that sets it.
pub(crate) fn over_limit(message: impl Display, option: &str) -> String {
    format!("{message} ({option} raises the limit)")
}
