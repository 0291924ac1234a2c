//! A hook, with the place in the config that it comes from.

use super::layer::Layer;
use super::plugins;
use super::subscription::{Kind, Subscription};
use crate::project::Project;
use crate::store::hash;
use crate::store::packs::COMPONENT_FILE;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use tenter_core::config::{self, Hook, Source};
use tenter_core::paths::AbsolutePath;
use tenter_core::{Anchors, EventKind};

/// A hook of a [`Policy`](crate::Policy).
#[derive(Clone, Debug)]
pub struct Entry {
    pub hook: Hook,
    pub layer: Layer,
    /// Whose approvals and state it has. In a submodule, that may be the repository around it.
    pub project: Arc<Project>,
    /// What its globs are relative to, in each worktree.
    pub roots: Roots,
    /// Its config file, in a form that is the same from every worktree.
    pub file_key: String,
    /// The agents that run this included hook themselves.
    pub run_by: &'static [&'static str],
    /// Its hook is not enabled here only because of its `projects`.
    pub is_for_other_projects: bool,
    /// For a hook of a fetched pack, and for a component that follows its tag.
    #[doc(hidden)]
    pub subscription: Option<Arc<Subscription>>,
    pub(crate) pack: Option<Box<InPack>>,
    /// In a replay, where its code was before it was copied.
    pub(crate) recorded_code: Option<String>,
    pub(super) canonical: Canonical,
}

/// Where a pack's hook has its files.
#[derive(Clone, Debug)]
pub(crate) struct InPack {
    pub root: AbsolutePath,
    /// That of the file in which it is written.
    pub folder: AbsolutePath,
    /// It is in a store of tenter's, where a hook could otherwise read nothing.
    pub is_fetched: bool,
}

/// The folders that an entry's globs start from. The first is in the checkout that the agent started in.
#[derive(Clone, Debug)]
pub struct Roots {
    paths: Vec<AbsolutePath>,
    /// The same, as globs and hooks take them.
    texts: Vec<String>,
}

impl Roots {
    pub fn new(paths: Vec<AbsolutePath>) -> Self {
        Self { texts: paths.iter().map(AbsolutePath::to_string).collect(), paths }
    }

    pub fn texts(&self) -> &[String] {
        &self.texts
    }
}

impl std::ops::Deref for Roots {
    type Target = [AbsolutePath];

    fn deref(&self) -> &[AbsolutePath] {
        &self.paths
    }
}

/// An entry as trust pins it.
#[derive(Clone, Debug)]
pub(super) enum Canonical {
    Known(String),
    /// The include alone. All hooks of all versions of its plugin share one approval, under `name`.
    OfPlugin {
        text: String,
        name: String,
    },
    /// It is worked out only when trust is checked.
    InFile {
        file: Arc<ConfigText>,
        index: usize,
    },
    InPack(Box<PackCanonical>),
}

#[derive(Clone, Debug)]
pub(super) struct PackCanonical {
    /// The hook, as the pack has it.
    pub hook: Canonical,
    /// The config that includes the pack, and which of its includes does.
    pub file: Arc<ConfigText>,
    pub include: usize,
    /// If the include alone is approved, for all of the pack's versions: under what name.
    pub shared_name: Option<String>,
    pub text: OnceLock<String>,
}

impl Canonical {
    fn text(&self) -> &str {
        match self {
            Self::Known(text) | Self::OfPlugin { text, .. } => text,
            Self::InFile { file, index } => {
                &file.canonical_hooks.get_or_init(|| config::canonical_entries(&file.text, "hook"))[*index]
            }
            Self::InPack(pack) => pack.text.get_or_init(|| {
                let include = pack.file.canonical_include(pack.include);
                match pack.shared_name {
                    Some(_) => format!(r#"{{"include":{include}}}"#),
                    None => format!(r#"{{"hook":{},"include":{include}}}"#, pack.hook.text()),
                }
            }),
        }
    }
}

#[derive(Debug)]
pub(super) struct ConfigText {
    pub text: String,
    canonical_hooks: OnceLock<Vec<String>>,
    canonical_includes: OnceLock<Vec<String>>,
}

impl ConfigText {
    pub fn new(text: String) -> Self {
        Self { text, canonical_hooks: OnceLock::new(), canonical_includes: OnceLock::new() }
    }

    pub fn canonical_include(&self, index: usize) -> &str {
        &self.canonical_includes.get_or_init(|| config::canonical_entries(&self.text, "include"))[index]
    }
}

/// For tenter's own crates.
#[doc(hidden)]
impl Entry {
    /// Whether tenter runs it for this event of this agent.
    pub fn runs_for(&self, agent: &str, kind: EventKind) -> bool {
        self.hook.listens_to(kind) && !self.run_by.contains(&agent)
    }

    /// Whether it is enabled, here or in other projects.
    pub fn is_on_somewhere(&self) -> bool {
        self.hook.enabled || self.is_for_other_projects
    }

    /// [`Entry::runs_for`], here or in other projects.
    pub fn needs_registration_for(&self, agent: &str, kind: EventKind) -> bool {
        self.is_on_somewhere() && self.hook.on.contains(&kind) && !self.run_by.contains(&agent)
    }

    /// Whether `tenter allow` may loosen it.
    pub fn may_be_loosened(&self) -> bool {
        self.hook.allow.unwrap_or(self.layer != Layer::Machine)
    }

    pub fn anchors<'a>(&'a self, home: Option<&'a str>) -> Anchors<'a> {
        Anchors { roots: self.roots.texts(), home }
    }

    pub fn config_file(&self) -> AbsolutePath {
        AbsolutePath::from_text(&self.hook.file)
    }

    /// The absolute path of a file that the entry names relative to the file in which it is written.
    pub fn beside(&self, file: &str, home: Option<&str>) -> AbsolutePath {
        match &self.pack {
            Some(pack) => pack.folder.locate(file, home),
            None => self.config_file().parent().locate(file, home),
        }
    }

    /// Lets it read the pack in `root`. It goes on finding its files from where it is written now.
    pub fn put_in_pack(&mut self, root: AbsolutePath, is_fetched: bool) {
        self.pack = Some(Box::new(InPack { root, folder: self.config_file().parent(), is_fetched }));
    }

    /// Whether it is written in a pack, or stands for one that is not here.
    pub fn is_of_pack(&self) -> bool {
        matches!(self.canonical, Canonical::InPack(_))
    }

    /// Where its programs start, when its root is `root`.
    pub fn start_folder(&self, root: &AbsolutePath, home: Option<&str>) -> AbsolutePath {
        match self.hook.source.native().and_then(|native| native.folder.as_ref()) {
            Some(folder) => root.locate(folder, home).normalize(),
            None => root.clone(),
        }
    }

    /// What holds it in, for listings. That an agent runs it by itself is a part of the truth.
    pub fn containment(&self) -> String {
        let held = self.hook.containment();
        if self.hook.has_full_rights() {
            return held.into();
        }
        if self.run_by.is_empty() {
            let of_plugin = self.hook.source.native().filter(|native| native.plugin.is_some());
            return match of_plugin.and_then(|native| plugins::store_of(native.dialect.name)) {
                Some(store) if store.format.update_restores_hooks => {
                    format!("{held}, but under {} only until its plugin is updated", store.format.agent)
                }
                _ => held.into(),
            };
        }
        format!("with your full rights under {}, and elsewhere {held}", self.run_by.join(" or "))
    }

    /// The file that holds its code, where there is one.
    pub fn code_file(&self, home: Option<&str>) -> Option<AbsolutePath> {
        match &self.subscription {
            Some(followed) if followed.kind == Kind::Component => {
                Some(followed.in_force.as_ref()?.folder.join(COMPONENT_FILE))
            }
            _ => Some(self.beside(self.hook.source.file()?, home)),
        }
    }

    /// The name of the approval that it shares with all hooks of its plugin or pack, in any version.
    pub fn shared_approval(&self) -> Option<&str> {
        match &self.canonical {
            Canonical::OfPlugin { name, .. } => Some(name),
            Canonical::InPack(pack) => pack.shared_name.as_deref(),
            _ => None,
        }
    }

    pub fn canonical(&self) -> &str {
        self.canonical.text()
    }

    /// Its own table as JSON, without that of the include of its pack.
    pub(crate) fn definition(&self) -> &str {
        match &self.canonical {
            Canonical::InPack(pack) => pack.hook.text(),
            other => other.text(),
        }
    }

    /// Lets the approval of a fetched pack's include stand for it, unless the project's own files decide what it does.
    pub(super) fn share_approval(&mut self, pack_name: &str, home: Option<&str>) {
        if self.hook.pins.is_empty()
            && !self.runs_project_code(home)
            && let Canonical::InPack(pack) = &mut self.canonical
        {
            pack.shared_name = Some(format!("{pack_name}:*"));
        }
    }

    /// This included hook as it would be if its files set no variables, if they do. An approval of that version
    /// still lets that version run.
    pub(crate) fn without_env(&self) -> Option<Self> {
        if self.is_of_pack() {
            return None;
        }
        let mut hook = self.hook.clone();
        let Source::Native(native) = &mut hook.source else { return None };
        let env = Some(std::mem::take(&mut native.env)).filter(|env| !env.is_empty())?;
        let canonical = Canonical::Known(self.canonical().replacen(&canonical_start(&env), "{", 1));
        Some(Self { hook, canonical, ..self.clone() })
    }
}

/// How the JSON that trust pins starts. The values are often keys, so only their digests are stored.
pub(super) fn canonical_start(env: &BTreeMap<String, String>) -> String {
    let digests: BTreeMap<_, _> = env.iter().map(|(name, value)| (name, hash::sha256(value))).collect();
    if env.is_empty() { "{".into() } else { format!(r#"{{"env":{},"#, serde_json::json!(digests)) }
}
