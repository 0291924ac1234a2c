//! Adding, changing and removing the entries of a `hooks.toml`.

use super::comments;
use super::file::change_file;
use super::tables::with_table;
use crate::Error;
use tenter_core::config::{self, ConfigError, ConfigFile};
use tenter_core::paths::AbsolutePath;
use tenter_core::text_file;
use tenter_host::{Layer, Policy, Project};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

/// One of tenter's own config files.
pub struct ConfigEditor<'a> {
    pub path: AbsolutePath,
    pub layer: Layer,
    pub project: &'a Project,
}

impl ConfigEditor<'_> {
    /// Adds a `[[hook]]`. One with no name gets the next number. Returns its name.
    pub fn add_hook(&self, mut entry: Table, taken: &[&str]) -> Result<String, Error> {
        let mut name = String::new();
        self.change(|text| {
            if let Some(given) = entry.get("name").and_then(Item::as_str) {
                name = given.into();
            } else {
                name = self.next_number(text, taken)?.to_string();
                entry = with_name_first(entry, &name);
            }
            self.appended(text, "hook", entry)
        })?;
        Ok(name)
    }

    pub fn add_include(&self, entry: Table) -> Result<(), Error> {
        self.change(|text| self.appended(text, "include", entry))
    }

    /// Sets keys of the hook of this name. A `None` takes the key out.
    pub fn set(
        &self,
        name: &str,
        changes: impl IntoIterator<Item = (&'static str, Option<Item>)>,
    ) -> Result<(), Error> {
        self.change_hook(name, |hooks, index| {
            let entry = hooks.get_mut(index).expect("the index was just found");
            for (key, new) in changes {
                comments::set(entry, key, new);
            }
            String::new()
        })
    }

    pub fn set_enabled(&self, name: &str, enabled: bool) -> Result<(), Error> {
        self.change_hook(name, |hooks, index| {
            let entry = hooks.get_mut(index).expect("the index was just found");
            // With no comment about it, the key itself can go, which undoes a `disable` exactly.
            let keeps_key = !enabled || !comments::of_key(entry, "enabled").is_empty();
            comments::set(entry, "enabled", keeps_key.then(|| value(enabled)));
            String::new()
        })
    }

    pub fn remove(&self, name: &str) -> Result<(), Error> {
        self.change_hook(name, remove_table)
    }

    /// Changes the `[[hook]]` or `[[include]]` that starts on this line.
    pub fn change_table_at(&self, line: usize, change: impl FnOnce(&mut Table)) -> Result<(), Error> {
        self.change_list_at(line, |tables, index| {
            change(tables.get_mut(index).expect("the index was just found"));
            String::new()
        })
    }

    /// Sets one key of that table, with its comments kept.
    pub fn set_at(&self, line: usize, key: &'static str, new: Option<Item>) -> Result<(), Error> {
        self.change_table_at(line, |table| comments::set(table, key, new))
    }

    pub fn remove_table_at(&self, line: usize) -> Result<(), Error> {
        self.change_list_at(line, remove_table)
    }

    fn change_list_at(
        &self,
        line: usize,
        change: impl FnOnce(&mut ArrayOfTables, usize) -> String,
    ) -> Result<(), Error> {
        self.change(|text| {
            let file = ConfigFile::parse(&self.path, text)?;
            let hook = file.hooks.iter().position(|hook| hook.line == line).map(|index| ("hook", index));
            let includes = file.includes.iter().map(|include| (include.line, include.index));
            let mut includes = includes.chain(file.packs.iter().map(|pack| (pack.line, pack.index)));
            let include = includes.find(|(start, _)| *start == line).map(|(_, index)| ("include", index));
            let (key, index) = hook.or(include).ok_or_else(|| Error::ChangedMeanwhile(self.path.clone()))?;
            let mut document: DocumentMut = text.parse().map_err(|error| ConfigError::new(&self.path, None, error))?;
            let tables = document[key].as_array_of_tables_mut();
            let left = change(tables.ok_or_else(|| Error::EntriesInBrackets(self.path.clone()))?, index);
            document.set_trailing(left + document.trailing().as_str().unwrap_or_default());
            Ok(document.to_string())
        })
    }

    /// One more than the highest number that names a hook in `text`, or is `taken`.
    fn next_number(&self, text: &str, taken: &[&str]) -> Result<u64, Error> {
        let hooks = ConfigFile::parse(&self.path, text)?.hooks;
        let names = hooks.iter().map(|hook| hook.name.as_str()).chain(taken.iter().copied());
        let highest = names.filter_map(|name| name.parse::<u32>().ok()).max().unwrap_or(0);
        Ok(u64::from(highest) + 1)
    }

    fn appended(&self, text: &str, key: &str, entry: Table) -> Result<String, Error> {
        if !config::can_append_table(text, key) {
            return Err(Error::EntriesInBrackets(self.path.clone()));
        }
        Ok(with_table(text, key, entry))
    }

    /// `change` returns any comments that are left with no entry after them.
    fn change_hook(&self, name: &str, change: impl FnOnce(&mut ArrayOfTables, usize) -> String) -> Result<(), Error> {
        self.change(|text| {
            let mut document: DocumentMut = text.parse().map_err(|error| ConfigError::new(&self.path, None, error))?;
            let no_such_hook = || Error::NoSuchHook { file: self.path.clone(), name: name.into() };
            let hooks = document.get_mut("hook").and_then(Item::as_array_of_tables_mut).ok_or_else(no_such_hook)?;
            let has_the_name = |hook: &Table| hook.get("name").and_then(Item::as_str) == Some(name);
            let index = hooks.iter().position(has_the_name).ok_or_else(no_such_hook)?;
            let trailing = change(hooks, index) + document.trailing().as_str().unwrap_or_default();
            document.set_trailing(trailing);
            Ok(document.to_string())
        })
    }

    /// A file that does not load is never rewritten, and nor is one made into a file that does not.
    fn change(&self, change: impl FnOnce(&str) -> Result<String, Error>) -> Result<(), Error> {
        let check = |text: &str| Policy::new(self.project.clone()).add_text(self.layer, &self.path, text);
        let edit = |old: Option<&str>| {
            check(old.unwrap_or_default())?;
            let new = text_file::edit(old.unwrap_or_default(), change)?;
            check(&new).map_err(Error::BadChange)?;
            Ok(Some(new))
        };
        change_file(&self.path, 0o666, edit)?;
        Ok(())
    }
}

/// The comments above it stay, since they may be about more than this entry. Returns them if no entry follows.
fn remove_table(tables: &mut ArrayOfTables, index: usize) -> String {
    let above = text_above(tables.get(index).expect("the index was just found"));
    let comments = if above.contains('#') { above.to_owned() } else { String::new() };
    tables.remove(index);
    let Some(next) = tables.get_mut(index) else { return comments };
    let above_next = comments + text_above(next);
    next.decor_mut().set_prefix(above_next);
    String::new()
}

fn with_name_first(entry: Table, name: &str) -> Table {
    let mut named = Table::new();
    named.insert("name", value(name));
    named.extend(entry);
    named
}

/// The comments and blank lines above a table's header.
fn text_above(table: &Table) -> &str {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default()
}
