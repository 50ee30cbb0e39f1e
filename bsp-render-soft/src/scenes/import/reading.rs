//! What every reader shares while it reads one model: its budget, its references and its warnings.

use std::path::Path;

use super::limits::{Limit, Limits};
use super::problem::{Cause, Fault, Problem, quoted};

const MOST_WARNINGS: usize = 100;

/// Turns a name that the model refers to into bytes.
pub(super) type Fetch<'a> = dyn FnMut(&str) -> Result<Vec<u8>, Fault> + 'a;

/// A flaw that harms one thing and leaves no doubt about the rest, so that it costs only that thing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Defect {
    Face,
    Normal,
    TextureCoordinate,
    Material,
    MaterialStatement,
}

impl Defect {
    /// What is lost: one, and several.
    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Face => ["face or line", "faces or lines"],
            Self::Normal => ["normal", "normals"],
            Self::TextureCoordinate => ["texture coordinate", "texture coordinates"],
            Self::Material => ["unused material", "unused materials"],
            Self::MaterialStatement => ["material statement", "material statements"],
        }
    }
}

pub(super) struct Reading<'a> {
    pub(super) path: &'a Path,
    fetch: &'a mut Fetch<'a>,
    limits: &'a Limits,
    spent: [usize; Limit::COUNT],
    warnings: Vec<Problem>,
    /// The first defect of each kind, and how many there were.
    defects: Vec<(Defect, Fault, usize)>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(path: &'a Path, fetch: &'a mut Fetch<'a>, limits: &'a Limits) -> Self {
        Self {
            path,
            fetch,
            limits,
            spent: [0; Limit::COUNT],
            warnings: Vec::new(),
            defects: Vec::new(),
        }
    }

    /// A label for a model that is all one node.
    pub(super) fn file_stem(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    pub(super) fn most(&self, limit: Limit) -> usize {
        self.limits.most(limit)
    }

    /// How much more the limit allows.
    pub(super) fn left(&self, limit: Limit) -> usize {
        self.most(limit) - self.spent[limit as usize]
    }

    /// Refuses an `amount` that, on top of what is spent, would pass the limit.
    pub(super) fn allow(&self, limit: Limit, amount: usize) -> Result<(), Fault> {
        if amount > self.left(limit) {
            let most = self.most(limit);
            return Err(Cause::OverLimit { limit, most }.into());
        }
        Ok(())
    }

    /// Counts `amount` against a limit. Readers call it before they allocate.
    pub(super) fn spend(&mut self, limit: Limit, amount: usize) -> Result<(), Fault> {
        self.allow(limit, amount)?;
        self.spent[limit as usize] += amount;
        Ok(())
    }

    /// The bytes of a file that the model names, in Windows' spelling or any other.
    pub(super) fn fetch(&mut self, name: &str) -> Result<Vec<u8>, Fault> {
        self.spend(Limit::References, 1)?;
        let bytes =
            (self.fetch)(&name.replace('\\', "/")).map_err(|fault| fault.at(quoted(name)))?;
        self.spend(Limit::FileBytes, bytes.len())?;
        Ok(bytes)
    }

    /// Turns a failure into a warning, for what a model can do without. A limit stays an error.
    pub(super) fn optional<T>(&mut self, result: Result<T, Fault>) -> Result<Option<T>, Fault> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(fault) if fault.is_over_limit() => Err(fault),
            Err(fault) => {
                self.warn(fault);
                Ok(None)
            }
        }
    }

    pub(super) fn warn(&mut self, fault: Fault) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(fault.in_file(self.path));
        }
    }

    /// Counts `count` things as left out. All of one kind share a warning, which names the first.
    pub(super) fn tolerate(&mut self, defect: Defect, count: usize, fault: impl FnOnce() -> Fault) {
        match self.defects.iter_mut().find(|known| known.0 == defect) {
            Some((_, _, total)) => *total = total.saturating_add(count),
            None => self.defects.push((defect, fault(), count)),
        }
    }

    pub(super) fn into_warnings(mut self) -> Vec<Problem> {
        for (defect, first, count) in self.defects {
            let fault = match (count, defect.names()) {
                (1, [one, _]) => first.so(format_args!("1 {one} is left out")),
                (_, [_, several]) => {
                    first.so(format_args!("{count} {several} in all are left out"))
                }
            };
            self.warnings.push(fault.in_file(self.path));
        }
        self.warnings
    }
}
