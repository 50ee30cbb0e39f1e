//! What every reader shares while it reads one model: its budget, its references and its warnings.

use std::path::Path;

use super::problem::{Fault, quoted};
use super::textures::PendingTextures;
use super::{Cause, Limit, Limits, Problem};

const MOST_WARNINGS: usize = 100;

/// Turns a name that the model refers to into bytes.
pub(super) type Fetch<'a> = dyn FnMut(&str) -> Result<Vec<u8>, Fault> + 'a;

pub(super) struct Reading<'a> {
    pub(super) path: &'a Path,
    pub(super) textures: PendingTextures,
    fetch: &'a mut Fetch<'a>,
    limits: &'a Limits,
    spent: [usize; Limit::COUNT],
    warnings: Vec<Problem>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(path: &'a Path, fetch: &'a mut Fetch<'a>, limits: &'a Limits) -> Self {
        Self {
            path,
            textures: PendingTextures::default(),
            fetch,
            limits,
            spent: [0; Limit::COUNT],
            warnings: Vec::new(),
        }
    }

    pub(super) fn most(&self, limit: Limit) -> usize {
        self.limits.most(limit)
    }

    /// Refuses an `amount` that, on top of what is spent, would pass the limit.
    pub(super) fn allow(&self, limit: Limit, amount: usize) -> Result<(), Fault> {
        let most = self.most(limit);
        if amount > most - self.spent[limit as usize] {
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

    pub(super) fn into_warnings(self) -> Vec<Problem> {
        self.warnings
    }
}
