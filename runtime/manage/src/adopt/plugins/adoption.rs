//! One plugin's takeover while it is being made or undone, and the record that is kept of it.

use super::json_members;
use crate::Error;
use crate::adopt::changes::{Changes, PRIVATE};
use crate::edit::change_file;
use crate::install::Scope;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs;
use tenter_core::paths::AbsolutePath;
use tenter_host::Project;
use tenter_host::internals::plugins::{Installation, Loaded, Places, PluginStore, read_json, record_file};

/// How one agent's plugins are taken over.
pub struct Takeover {
    pub store: &'static PluginStore,
    /// tenter's folder among the agent's, which holds the records.
    pub folder: fn(&Places) -> Option<AbsolutePath>,
    pub runs_outside: fn(&Installation, &Places, &Loaded) -> Result<bool, Error>,
    pub take_over: fn(&mut Adoption, &Installation, &Loaded) -> Result<(), Error>,
    /// Removes what is left once every switch has been put back.
    pub clean_up: fn(&mut Adoption) -> Result<(), Error>,
    /// Those that are particular to the agent.
    pub caveats: fn(&Installation, &Loaded) -> Vec<String>,
}

/// What [`Takeover::runs_outside`] is for most agents.
pub fn agent_runs_a_hook(plugin: &Installation, _: &Places, loaded: &Loaded) -> Result<bool, Error> {
    Ok(loaded.hooks.hooks.iter().any(|hook| plugin.agent_runs(loaded, &hook.label)))
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    holders: BTreeSet<Holder>,
    /// In the order in which they were set.
    switches: Vec<Switch>,
    /// Whatever else the agent's takeover has changed, in its own terms.
    pub changed: BTreeSet<String>,
    /// The plugin's root, if it comes with a project.
    projects_root: Option<String>,
    /// Those that the user has been told.
    pub caveats: Vec<String>,
}

/// On whose behalf a change was made. Several projects may adopt one installed plugin.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Holder {
    User,
    Project(String),
    /// It is undone when the last of the others is.
    All,
}

/// One member of a JSON file. The values are JSON as it is written there.
#[derive(Serialize, Deserialize)]
struct Switch {
    holder: Holder,
    file: String,
    member: Vec<String>,
    before: Option<String>,
    after: String,
}

impl Record {
    pub fn read(takeover: &Takeover, places: &Places, id: &str) -> Result<Option<Self>, Error> {
        let Some(folder) = (takeover.folder)(places) else { return Ok(None) };
        Ok(read_json(&record_file(&folder, id))?)
    }

    pub fn holders(&self) -> impl Iterator<Item = &Holder> {
        self.holders.iter()
    }

    /// `None` if it is only other projects that have adopted the plugin.
    pub fn scope_in(&self, project: &Project) -> Option<Scope> {
        [Scope::User, Scope::Project].into_iter().find(|scope| self.holders.contains(&Holder::of(*scope, project)))
    }
}

impl Holder {
    fn of(scope: Scope, project: &Project) -> Self {
        match scope {
            Scope::User | Scope::Managed => Self::User,
            Scope::Project => Self::Project(project.root.to_string()),
        }
    }
}

pub struct Adoption<'a> {
    pub id: &'a str,
    pub places: &'a Places<'a>,
    pub changes: &'a mut Changes,
    /// [`Takeover::folder`].
    pub folder: AbsolutePath,
    pub holder: Holder,
    pub record: Record,
    store: &'static PluginStore,
    /// Nobody had adopted the plugin before.
    is_first: bool,
}

impl<'a> Adoption<'a> {
    pub fn open(
        takeover: &'static Takeover,
        id: &'a str,
        scope: Scope,
        places: &'a Places<'a>,
        changes: &'a mut Changes,
    ) -> Result<Self, Error> {
        let folder = (takeover.folder)(places).ok_or(tenter_host::Error::NoFolder("plugins"))?;
        let record = Record::read(takeover, places, id)?.unwrap_or_default();
        let holder = Holder::of(scope, places.project);
        let is_first = record.holders.is_empty();
        Ok(Self { id, places, changes, folder, holder, record, store: takeover.store, is_first })
    }

    /// One of the user's files, which is usually at `path` in the home folder.
    pub fn user_file(&self, path: &str) -> Result<AbsolutePath, Error> {
        Ok(self.places.user_file(self.store.format, path).ok_or(tenter_host::Error::NoFolder("plugins"))?)
    }

    /// Whether the agent loads the plugin itself, after the changes so far.
    pub fn is_still_on(&self) -> Result<bool, Error> {
        Ok(self.store.find(self.places, self.id)?.is_some_and(|plugin| plugin.is_on))
    }

    pub fn is_held_by_user(&self) -> bool {
        self.record.holders.contains(&Holder::User)
    }

    pub fn refusal(&self, cause: impl Into<String>) -> Error {
        Error::CannotTakeOver { id: self.id.into(), cause: cause.into() }
    }

    pub fn hold(&mut self) {
        self.record.holders.insert(self.holder.clone());
    }

    /// An agent has one copy for each name, and plugins that come with different projects may have the same id. Fails
    /// if the copy would put this one's files where another was adopted.
    pub fn claim_copy(&mut self, plugin: &Installation) -> Result<(), Error> {
        if plugin.is_projects && self.holder == Holder::User {
            return Err(self.refusal("it comes with this project, and is not one that you have installed"));
        }
        let root = plugin.is_projects.then(|| plugin.root.to_string());
        if root != self.record.projects_root {
            let exists = |folder: &str| AbsolutePath::from_text(folder).to_os().exists();
            self.record.holders.retain(|holder| !matches!(holder, Holder::Project(folder) if !exists(folder)));
            let other = self.record.holders.iter().find(|holder| **holder != self.holder).map(|holder| match holder {
                Holder::Project(folder) => folder.as_str(),
                _ => "your home folder",
            });
            if let Some(place) = other.or(self.record.projects_root.as_deref().filter(|root| exists(root))) {
                return Err(self.refusal(format!(
                    "another plugin of that name is adopted in {place}, and {} can load a copy of only one. Rename \
                     one of them in its manifest, or run `tenter adopt --undo {}` there",
                    self.store.format.title,
                    plugin.name(),
                )));
            }
        }
        self.record.projects_root = root;
        Ok(())
    }

    /// Writes or removes a file that giving back restores by itself. It gets no receipt, whose bytes an update could
    /// make wrong.
    pub fn put(&mut self, file: &AbsolutePath, text: Option<String>) -> Result<(), Error> {
        self.put_as(file, text, PRIVATE)
    }

    /// As [`Self::put`], with the mode that the file gets if it is new.
    pub fn put_as(&mut self, file: &AbsolutePath, text: Option<String>, mode: u32) -> Result<(), Error> {
        self.changes.watch(file, || change_file(file, mode, |_| Ok(text)))?;
        self.changes.edited.retain(|edited| edited.path != *file);
        Ok(())
    }

    /// Gives a member of a JSON file this value until the plugin is given back.
    pub fn set(&mut self, file: &AbsolutePath, member: &[&str], value: &str) -> Result<(), Error> {
        self.set_for(self.holder.clone(), file, member, value)
    }

    pub fn set_for(&mut self, holder: Holder, file: &AbsolutePath, member: &[&str], value: &str) -> Result<(), Error> {
        let mut before = None;
        self.changes.edit(file, |old| {
            before = json_members::get(file, old, member)?;
            json_members::set(file, old, member, Some(value))
        })?;
        match self.position(&holder, file, member) {
            Some(known) => self.record.switches[known].after = value.into(),
            None => {
                let member = member.iter().map(ToString::to_string).collect();
                self.record.switches.push(Switch {
                    holder,
                    file: file.to_string(),
                    member,
                    before,
                    after: value.into(),
                });
            }
        }
        Ok(())
    }

    /// As [`Self::set_for`], but a later change by the user stands.
    pub fn set_once(&mut self, holder: Holder, file: &AbsolutePath, member: &[&str], value: &str) -> Result<(), Error> {
        if self.has_set(&holder, file, member) { Ok(()) } else { self.set_for(holder, file, member, value) }
    }

    /// As [`Self::set_for`], for a value that follows another until the user changes it.
    pub fn set_unless_edited(
        &mut self,
        holder: Holder,
        file: &AbsolutePath,
        member: &[&str],
        value: &str,
    ) -> Result<(), Error> {
        let now = json_members::get(file, crate::adopt::read(file)?.as_deref(), member)?;
        let is_edited = match self.position(&holder, file, member) {
            Some(known) => !now.is_some_and(|now| json_members::are_same(&now, &self.record.switches[known].after)),
            None => now.is_some() && !self.is_first,
        };
        if is_edited { Ok(()) } else { self.set_for(holder, file, member, value) }
    }

    pub fn has_set(&self, holder: &Holder, file: &AbsolutePath, member: &[&str]) -> bool {
        self.position(holder, file, member).is_some()
    }

    fn position(&self, holder: &Holder, file: &AbsolutePath, member: &[&str]) -> Option<usize> {
        let is_it =
            |switch: &Switch| switch.holder == *holder && switch.file == file.as_str() && switch.member == member;
        self.record.switches.iter().position(is_it)
    }

    /// Puts back this holder's switches, except where they have been changed since. Returns whether it was the last.
    pub fn release(&mut self) -> Result<bool, Error> {
        self.record.holders.remove(&self.holder);
        let is_last = self.record.holders.is_empty();
        let is_due = |switch: &mut Switch| is_last || switch.holder == self.holder;
        let due = Vec::from_iter(self.record.switches.extract_if(.., is_due));
        for switch in due.iter().rev() {
            let file = AbsolutePath::from_text(&switch.file);
            if !file.to_os().exists() {
                continue;
            }
            let member = Vec::from_iter(switch.member.iter().map(String::as_str));
            self.changes.edit(&file, |old| match json_members::get(&file, old, &member)? {
                Some(now) if json_members::are_same(&now, &switch.after) => {
                    json_members::set(&file, old, &member, switch.before.as_deref())
                }
                _ => Ok(old.map(String::from)),
            })?;
        }
        Ok(is_last)
    }

    pub fn save(mut self) -> Result<(), Error> {
        let file = record_file(&self.folder, self.id);
        if !self.record.holders.is_empty() {
            let text = format!("{:#}\n", serde_json::json!(self.record));
            self.put(&file, Some(text))?;
        } else if self.folder.to_os().exists() {
            self.put(&file, None)?;
            // It stays while it holds anything.
            let _ = fs::remove_dir(self.folder.to_os());
        }
        Ok(())
    }
}
