//! What an agent's tools do, as a table.

use super::{Action, CommandLine};
use crate::json::{Json, Object};
use crate::paths::{self, FilePath, Locator};

/// Longer than any path that an operating system accepts.
const MAX_PATH_BYTES: usize = 32 * 1024;

/// The tools that one agent has. A tool that is not listed is an `other` action.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary(pub &'static [Tool]);

#[derive(Debug)]
pub struct Tool {
    pub names: &'static [&'static str],
    pub does: Does,
}

/// The names that one argument may have, the usual one first.
type Keys = &'static [&'static str];

/// A kind of tool, with the arguments that matter to it.
#[derive(Debug)]
pub enum Does {
    Shell {
        command: Keys,
        cwd: Keys,
    },
    /// Runs a command only if it is given one.
    MaybeShell {
        command: Keys,
    },
    Read {
        path: Keys,
    },
    /// With no path it searches the working folder.
    Search {
        path: Keys,
    },
    Write {
        path: Keys,
        text: Keys,
    },
    Edit {
        path: Keys,
        old: Keys,
        new: Keys,
    },
    Delete {
        path: Keys,
    },
    Fetch {
        url: Keys,
    },
}

/// tenter's own tools, for made-up events and for embedders with no vocabulary of their own.
pub const NEUTRAL: Vocabulary = Vocabulary(&[
    Tool { names: &["shell"], does: Does::Shell { command: &["command"], cwd: &["cwd"] } },
    Tool { names: &["read"], does: Does::Read { path: &["path"] } },
    Tool { names: &["search"], does: Does::Search { path: &["path"] } },
    Tool { names: &["write"], does: Does::Write { path: &["path"], text: &["content"] } },
    Tool { names: &["edit"], does: Does::Edit { path: &["path"], old: &["old"], new: &["new"] } },
    Tool { names: &["delete"], does: Does::Delete { path: &["path"] } },
    Tool { names: &["fetch"], does: Does::Fetch { url: &["url"] } },
]);

impl Vocabulary {
    pub fn find(self, name: &str) -> Option<&'static Tool> {
        self.0.iter().find(|tool| tool.names.contains(&name))
    }
}

impl Tool {
    /// A known tool without the argument that says what it acts on is an error: a guard could not judge it.
    pub(super) fn actions(&self, input: &Json, cwd: &str, locator: &dyn Locator) -> Result<Vec<Action>, String> {
        let arguments = Arguments { members: input.object(), cwd, locator };
        let write = |path: Keys, old: Keys, new: Keys| {
            let (old_text, new_text) = (arguments.first(old), arguments.first(new));
            arguments.files(path, |path| Action::Write { path, new_text: new_text.clone(), old_text: old_text.clone() })
        };
        match self.does {
            Does::Shell { command, cwd } => arguments.commands(command, cwd),
            Does::MaybeShell { command } if arguments.first(command).is_none() => Ok(Vec::new()),
            Does::MaybeShell { command } => arguments.commands(command, &[]),
            Does::Read { path } => arguments.files(path, Action::Read),
            Does::Search { path } if arguments.first(path).is_none() => {
                Ok(FilePath::locate(".", cwd, locator).into_iter().map(Action::Search).collect())
            }
            Does::Search { path } => arguments.files(path, |path| {
                if locator.is_file(&path.resolved) { Action::Read(path) } else { Action::Search(path) }
            }),
            Does::Write { path, text } => write(path, &[], text),
            Does::Edit { path, old, new } => write(path, old, new),
            Does::Delete { path } => arguments.files(path, Action::Delete),
            Does::Fetch { url } => Ok(arguments.strings(url)?.iter().map(|url| Action::Fetch(url.to_text())).collect()),
        }
    }
}

struct Arguments<'a> {
    members: Option<Object>,
    cwd: &'a str,
    locator: &'a dyn Locator,
}

impl Arguments<'_> {
    fn all(&self, keys: Keys) -> impl Iterator<Item = &Json> {
        keys.iter().filter_map(|key| self.members.as_ref()?.member(key))
    }

    fn first(&self, keys: Keys) -> Option<Json> {
        self.all(keys).next().cloned()
    }

    /// Every spelling that is present counts, since only the agent knows which of them it will use.
    fn strings(&self, keys: Keys) -> Result<Vec<Json>, String> {
        let strings: Vec<Json> = self.all(keys).cloned().collect();
        if strings.is_empty() || !strings.iter().all(Json::is_string) {
            return Err(format!("has no text in `{}`", keys[0]));
        }
        Ok(strings)
    }

    fn files(&self, keys: Keys, action: impl Fn(FilePath) -> Action) -> Result<Vec<Action>, String> {
        let given = self.strings(keys)?;
        if given.iter().any(|path| path.as_str().len() > MAX_PATH_BYTES) {
            return Err(format!("has a path of more than {MAX_PATH_BYTES} bytes"));
        }
        Ok(given
            .iter()
            .flat_map(|path| FilePath::locate(&path.to_text(), self.cwd, self.locator))
            .map(action)
            .collect())
    }

    fn commands(&self, keys: Keys, folder: Keys) -> Result<Vec<Action>, String> {
        let folder = self.first(folder).map(|folder| folder.to_text()).unwrap_or_default();
        let cwd = paths::normalize(&paths::absolute(&folder, self.cwd, self.locator.home()));
        Ok(self.strings(keys)?.into_iter().map(|text| Action::Shell(CommandLine::new(text, cwd.clone()))).collect())
    }
}
