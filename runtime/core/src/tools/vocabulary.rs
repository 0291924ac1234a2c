//! What an agent's tools do, as a table.

use super::{Action, CommandLine, McpTool, patch};
use crate::json::{Json, Object};
use crate::paths::{self, FilePath, Locator};

/// Longer than any path that an operating system accepts.
const MAX_PATH_BYTES: usize = 32 * 1024;
/// Of one call. Each costs a look at the disk, and a copy for every hook.
const MAX_ACTIONS: usize = 10_000;

/// The tools that one agent has. A tool that is not listed is an `other` action.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary(pub &'static [Tool]);

#[derive(Debug)]
pub struct Tool {
    pub names: &'static [&'static str],
    pub does: Does,
}

/// The names that one argument may have, the usual one first. Its value may also be a list, of strings or of objects
/// with these keys.
pub type Keys = &'static [&'static str];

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
    /// An input that is a bare string is a patch.
    Edit {
        path: Keys,
        old: Keys,
        new: Keys,
    },
    Patch {
        text: Keys,
        path: Keys,
    },
    Delete {
        path: Keys,
    },
    Fetch {
        url: Keys,
    },
    /// Fetches the URLs that stand somewhere in a text.
    FetchFromText {
        text: Keys,
    },
    Mcp {
        server: Keys,
        tool: Keys,
    },
}

pub const fn tool(names: &'static [&'static str], does: Does) -> Tool {
    Tool { names, does }
}

/// tenter's own tools, for made-up events and for embedders with no vocabulary of their own.
pub static NEUTRAL: Vocabulary = Vocabulary(&[
    tool(&["shell"], Does::Shell { command: &["command"], cwd: &["cwd"] }),
    tool(&["read"], Does::Read { path: &["path"] }),
    tool(&["search"], Does::Search { path: &["path"] }),
    tool(&["write"], Does::Write { path: &["path"], text: &["content"] }),
    tool(&["edit"], Does::Edit { path: &["path"], old: &["old"], new: &["new"] }),
    tool(&["patch"], Does::Patch { text: &["patch"], path: &[] }),
    tool(&["delete"], Does::Delete { path: &["path"] }),
    tool(&["fetch"], Does::Fetch { url: &["url"] }),
]);

impl Vocabulary {
    pub fn find(self, name: &str) -> Option<&'static Tool> {
        self.0.iter().find(|tool| tool.names.contains(&name))
    }
}

impl Tool {
    /// A known tool without the argument that says what it acts on is an error: a guard could not judge it.
    pub(super) fn actions(&self, input: &Json, cwd: &str, locator: &dyn Locator) -> Result<Vec<Action>, String> {
        let arguments = Arguments { input, members: input.object(), cwd, locator };
        let write = |path: Keys, old: Keys, new: Keys| {
            let (old_text, new_text) = (arguments.first(old), arguments.first(new));
            arguments.files(path, |path| Action::Write { path, new_text: new_text.clone(), old_text: old_text.clone() })
        };
        let search =
            |path: FilePath| if locator.is_file(&path.resolved) { Action::Read(path) } else { Action::Search(path) };
        match self.does {
            Does::Shell { command, cwd } => arguments.commands(command, cwd),
            Does::MaybeShell { command } if arguments.first(command).is_none() => Ok(Vec::new()),
            Does::MaybeShell { command } => arguments.commands(command, &[]),
            Does::Read { path } => arguments.files(path, Action::Read),
            Does::Search { path } if arguments.first(path).is_none() => {
                Ok(arguments.locate(".")?.into_iter().map(search).collect())
            }
            Does::Search { path } => arguments.files(path, search),
            Does::Write { path, text } => write(path, &[], text),
            Does::Edit { .. } if input.is_string() => arguments.patch(&["patch"], &[]),
            Does::Edit { path, old, new } => write(path, old, new),
            Does::Patch { text, path } => arguments.patch(text, path),
            Does::Delete { path } => arguments.files(path, Action::Delete),
            Does::Fetch { url } => {
                Ok(arguments.strings(url)?.iter().map(|(url, _)| Action::Fetch(url.to_text())).collect())
            }
            Does::FetchFromText { text } => {
                let urls =
                    Vec::from_iter(arguments.strings(text)?.iter().flat_map(|(text, _)| urls_in(&text.to_text())));
                if urls.len() > MAX_ACTIONS { Err(format!("has more than {MAX_ACTIONS} URLs")) } else { Ok(urls) }
            }
            Does::Mcp { server, tool } => {
                let text = |keys| arguments.first(keys).map(|value| value.to_text());
                Ok(vec![Action::Mcp(McpTool { server: text(server), tool: text(tool).unwrap_or_default() })])
            }
        }
    }
}

fn urls_in(text: &str) -> Vec<Action> {
    let url = |word: &str| {
        let (scheme, _) = word.split_once("://")?;
        let start = scheme.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
        Some(Action::Fetch(word[start..].trim_end_matches(['.', ',', ';', ')', '>', '"', '\'']).into()))
    };
    text.split_whitespace().filter_map(url).collect()
}

struct Arguments<'a> {
    input: &'a Json,
    members: Option<Object>,
    cwd: &'a str,
    locator: &'a dyn Locator,
}

impl Arguments<'_> {
    fn first(&self, keys: Keys) -> Option<Json> {
        keys.iter().find_map(|key| self.members.as_ref()?.member(key)).cloned()
    }

    /// Each string with the object that holds it. Every spelling that is present counts, since only the agent knows
    /// which of them it will use.
    fn strings(&self, keys: Keys) -> Result<Vec<(Json, Option<Object>)>, String> {
        let within = |object: &Object| {
            keys.iter().filter_map(|key| Some((object.member(key)?.clone(), Some(object.clone())))).collect::<Vec<_>>()
        };
        let mut found = self.members.as_ref().map_or_else(|| vec![(self.input.clone(), None)], within);
        for _list_then_object in 0..2 {
            let open = |(value, holder): (Json, Option<Object>)| match value.as_str().as_bytes().first() {
                Some(b'[') => value.array().into_iter().flatten().map(|item| (item, None)).collect(),
                Some(b'{') => value
                    .object()
                    .as_ref()
                    .map(within)
                    .filter(|inner| !inner.is_empty())
                    .unwrap_or(vec![(value, holder)]),
                _ => vec![(value, holder)],
            };
            found = found.into_iter().flat_map(open).collect();
            if found.len() > MAX_ACTIONS {
                return Err(format!("has more than {MAX_ACTIONS} items"));
            }
        }
        if found.is_empty() || !found.iter().all(|(value, _)| value.is_string()) {
            return Err(format!("has no text in `{}`", keys[0]));
        }
        Ok(found)
    }

    fn locate(&self, path: &str) -> Result<Vec<FilePath>, String> {
        if path.len() > MAX_PATH_BYTES {
            return Err(format!("has a path of more than {MAX_PATH_BYTES} bytes"));
        }
        Ok(FilePath::locate(path, self.cwd, self.locator))
    }

    fn files(&self, keys: Keys, action: impl Fn(FilePath) -> Action) -> Result<Vec<Action>, String> {
        let located =
            self.strings(keys)?.iter().map(|(path, _)| self.locate(&path.to_text())).collect::<Result<Vec<_>, _>>()?;
        Ok(located.into_iter().flatten().map(action).collect())
    }

    fn commands(&self, keys: Keys, folder: Keys) -> Result<Vec<Action>, String> {
        let folder = self.first(folder).map(|folder| folder.to_text()).unwrap_or_default();
        let cwd = paths::normalize(&paths::absolute(&folder, self.cwd, self.locator.home()));
        let line = |(text, holder): (Json, Option<Object>)| match holder
            .and_then(|holder| Some((holder.get::<Vec<String>>("args")?, holder)))
        {
            // A program with separate arguments is the same as their quoted line.
            Some((arguments, holder)) => {
                let words =
                    std::iter::once(text.to_text()).chain(arguments.iter().map(|word| crate::shell::quote(word)));
                CommandLine::new(words.collect::<Vec<_>>().join(" "), holder.json().clone(), cwd.clone())
            }
            None => CommandLine::new(text.to_text(), text, cwd.clone()),
        };
        Ok(self.strings(keys)?.into_iter().map(line).map(Action::Shell).collect())
    }

    fn patch(&self, keys: Keys, path: Keys) -> Result<Vec<Action>, String> {
        let default_path = self.first(path).map(|path| path.to_text());
        let changes: Vec<_> = self
            .strings(keys)?
            .iter()
            .flat_map(|(text, _)| patch::changes(&text.to_text(), default_path.as_deref()))
            .collect();
        if changes.is_empty() || changes.len() > MAX_ACTIONS {
            return Err(format!("is a patch that names no file, or more than {MAX_ACTIONS}"));
        }
        let mut actions = Vec::new();
        for change in changes {
            let (new_text, old_text) = (Some(Json::of(&change.added)), change.removed.as_ref().map(Json::of));
            actions.extend(self.locate(&change.path)?.into_iter().map(|path| match change.deletes {
                true => Action::Delete(path),
                false => Action::Write { path, new_text: new_text.clone(), old_text: old_text.clone() },
            }));
        }
        Ok(actions)
    }
}
