//! Taking things back: `cancel`, `exclude` and `undo`. Each is a new entry; nothing is erased.

use super::{Campaign, Entry, History, Id, Named, Status, Tell};
use crate::{Error, Result};

impl History {
    /// The recipes that a user names, each by its id or just its number.
    pub fn find(&self, names: &[impl AsRef<str>]) -> Result<Vec<Id>> {
        let find = |name: &str| {
            let id = match self.parse_id(name) {
                Some(Named::Recipe(id) | Named::Bare(id)) => Some(id),
                _ => name.trim().parse().ok(),
            };
            id.filter(|&id| self.get(id).is_some()).ok_or_else(|| {
                let known = match self.records() {
                    [] => "it has none yet".to_owned(),
                    [first, .., last] | [first @ last] => {
                        format!(
                            "its ids run from {} to {}",
                            self.label(first.id),
                            self.label(last.id)
                        )
                    }
                };
                Error::input(format!("`{name}` is not a recipe of this campaign; {known}"))
            })
        };
        names.iter().map(|name| find(name.as_ref())).collect()
    }
}

impl Campaign {
    /// Withdraws pending recipes, all or none, and returns those that were not withdrawn before.
    /// Their budget is free again.
    pub fn cancel(&mut self, ids: &[Id]) -> Result<Vec<Id>> {
        self.amend(ids, Entry::Cancelled, |status| match status {
            Status::Pending | Status::Error => Ok(true),
            Status::Cancelled => Ok(false),
            _ => Err(
                "only a pending recipe can be cancelled; `exclude` keeps a result from the model",
            ),
        })
    }

    /// Keeps results from the model, all or none, and returns those that were not excluded before.
    pub fn exclude(&mut self, ids: &[Id]) -> Result<Vec<Id>> {
        self.amend(ids, Entry::Excluded, |status| match status {
            Status::Done | Status::Failed => Ok(true),
            Status::Excluded => Ok(false),
            _ => Err("it has no result to exclude; `cancel` withdraws a pending recipe"),
        })
    }

    /// Lets excluded results count again, and returns them.
    pub fn restore(&mut self, ids: &[Id]) -> Result<Vec<Id>> {
        self.amend(ids, Entry::Restored, |status| match status {
            Status::Excluded => Ok(true),
            _ => Err("only an excluded result can be restored"),
        })
    }

    /// Takes back the last `tell` that still stands, and returns it.
    pub fn undo(&mut self) -> Result<Tell> {
        let tell = self.history.tells().last().cloned();
        let tell = tell.ok_or_else(|| Error::input("there is no `tell` to undo"))?;
        self.record(Entry::Undone {})?;
        Ok(tell)
    }

    /// `changes` says whether the entry changes a recipe of that status, or why it cannot.
    fn amend(
        &mut self,
        ids: &[Id],
        entry: fn(Vec<Id>) -> Entry,
        changes: fn(Status) -> Result<bool, &'static str>,
    ) -> Result<Vec<Id>> {
        let mut changed = Vec::new();
        for id in ids.iter().flat_map(|&id| self.history.sweep_of(id)) {
            let status = self.history.expect(id)?.status();
            // The part of a sweep that this does not apply to stays as it is.
            let applies = |other: Id| {
                self.history.get(other).is_some_and(|it| changes(it.status()) == Ok(true))
            };
            if changes(status).is_err()
                && self.history.sweep_of(self.history.expect(id)?.head.unwrap_or(id)).any(applies)
            {
                continue;
            }
            let refusal = |why| {
                Error::input(format!("{} has the status `{status}`: {why}", self.history.label(id)))
            };
            if changes(status).map_err(refusal)? {
                changed.push(id);
            }
        }
        changed.sort_unstable();
        changed.dedup();
        if !changed.is_empty() {
            self.record(entry(changed.clone()))?;
        }
        Ok(changed)
    }
}
