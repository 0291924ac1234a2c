//! A policy and a world that exist only in memory, for a case or a replay.

use crate::{Error, edit};
use std::collections::BTreeMap;
use tenter_core::config::{ConfigError, Source};
use tenter_core::decide::Failure;
use tenter_core::dialects::ImportedDetails;
use tenter_core::paths::{self, AbsolutePath, ResolvedPath};
use tenter_core::{Event, EventSpec};
use tenter_host::internals::recordings::snapshot::{Bytes, Node, Snapshot};
use tenter_host::internals::recordings::{RecordedHook, Recording};
use tenter_host::internals::{Roots, SimulatedWorld};
use tenter_host::{Entry, Layer, Policy, Project, Report, Runtime};

/// The content of each, by its real path.
pub type CodeFiles = BTreeMap<AbsolutePath, Vec<u8>>;

pub struct Simulation {
    pub policy: Policy,
    pub world: SimulatedWorld,
    /// What `~` means.
    home: Option<String>,
}

impl Simulation {
    /// Relative paths in `snapshot` start at `root`.
    pub fn new(root: &AbsolutePath, start: &AbsolutePath, home: Option<String>, mut snapshot: Snapshot) -> Self {
        let project = Project::plain(ResolvedPath::imagined(root), ResolvedPath::imagined(start));
        let root = &project.root;
        make_absolute(&mut snapshot.files, root, home.as_deref());
        for reply in &mut snapshot.programs {
            make_absolute(&mut reply.writes, root, home.as_deref());
        }
        for folder in [root.as_str(), &project.start].into_iter().chain(home.as_deref()) {
            snapshot.files.entry(folder.into()).or_default().folder = true;
        }
        let world = SimulatedWorld::new(home.clone(), snapshot);
        Self { policy: Policy::new(project), world, home }
    }

    /// Adds a hook as if its table stood in `file`.
    pub fn add_entry(&mut self, file: &AbsolutePath, hook: RecordedHook) -> Result<(), Error> {
        let RecordedHook { mut entry, roots, place, code, pack } = hook;
        let imported = entry.as_object_mut().and_then(|members| members.remove(RecordedHook::IMPORTED));
        let mut members = Vec::new();
        if let Some(object) = entry.as_object() {
            members.extend(object.iter().map(|(key, value)| (key.as_str(), value.clone())));
        }
        let text = edit::with_table("", "hook", edit::table(members));
        let mut alone = Policy::new((*self.policy.project).clone());
        if let Err(error) = alone.add_text(Layer::User, file, text) {
            return Err(Error::BadCaseHook { place, error });
        }
        let roots = Roots::new(roots.into_iter().map(AbsolutePath::from_text).collect());
        let mut entry = Entry::clone(&alone.entries()[0]);
        if let (Some(imported), Source::Native(native)) = (imported, &mut entry.hook.source) {
            let unfit = |error| Error::BadCaseHook { place: place.clone(), error: ConfigError::new(file, None, error) };
            serde_json::from_value::<ImportedDetails>(imported).map_err(unfit)?.apply_to(native);
        }
        if let Some(root) = pack {
            entry.put_in_pack(AbsolutePath::from_text(root), true);
        }
        self.policy.add_trusted_copy(&entry, roots, &place, code);
        Ok(())
    }

    /// Adds a real project's hooks, with its root moved to this one's.
    pub fn add_project(&mut self, real: &Policy) {
        for entry in real.entries() {
            let below_root = paths::relative(&entry.roots[0], &real.project.root);
            let root = self.policy.project.root.join(below_root).normalize();
            let place = format!("{}:{}", entry.file_key, entry.hook.line);
            self.policy.add_trusted_copy(entry, Roots::new(vec![root]), &place, None);
        }
    }

    /// Adds a sandboxed script's own files, where the case gives none. Those below `real_root` are also put below this root.
    pub fn add_code(&self, code: &CodeFiles, real_root: Option<&str>) {
        let mut memory = self.world.memory();
        for (path, content) in code {
            let moved =
                real_root.and_then(|root| paths::below(path, root)).map(|rest| self.policy.project.root.join(rest));
            for path in moved.iter().chain([path]) {
                let file = || Node { content: Some(Bytes(content.clone())), ..Node::default() };
                memory.snapshot.files.entry(path.to_string()).or_insert_with(file);
            }
        }
    }

    /// What the file that a case calls `written` holds now. `None` if there is none.
    pub fn file_text(&self, written: &str) -> Option<String> {
        let path = self.policy.project.root.locate(written, self.home.as_deref()).normalize();
        let memory = self.world.memory();
        match &memory.snapshot.files.get(path.as_str())?.content {
            Some(content) => Some(String::from_utf8_lossy(&content.0).into_owned()),
            None => Some(String::new()),
        }
    }

    /// In a replay, tenter's own decisions are those that were `recorded`.
    pub async fn dispatch(&self, runtime: &Runtime, event: Event, recorded: Option<&Recording>) -> Report {
        runtime.simulate(self.world.clone(), &self.policy, event, recorded).await
    }
}

/// How a hook fails on a plain event in an empty world, if it does.
pub async fn failure_on_made_up_event(entry: &Entry, project: &Project, runtime: &Runtime) -> Option<Failure> {
    let home = runtime.folders().home.clone();
    let mut simulation = Simulation::new(&project.root, &project.start, home, Default::default());
    simulation.policy.add_trusted_copy(entry, entry.roots.clone(), &entry.hook.place(), None);
    for kind in &entry.hook.on {
        let on = Some(*kind);
        let shell = EventSpec { on, shell: kind.has_tool().then(|| "true".into()), ..EventSpec::default() };
        let write = EventSpec { on, write: kind.has_tool().then(|| "a.txt".into()), ..EventSpec::default() };
        for event in [shell, write].iter().flat_map(EventSpec::event) {
            let report = simulation.dispatch(runtime, event, None).await;
            if let Some(failure) = report.runs.into_iter().find_map(|run| run.failure) {
                return Some(failure);
            }
        }
    }
    None
}

/// What a hook said, if that is that its script or its settings do not load. It would then fail on any event.
pub fn loading_error(failure: &Failure) -> Option<&str> {
    // `tenter:hook` gives a hook only text to fail with, and these are the SDKs' words.
    const WORDS: [&str; 2] = ["(the script does not load)", "its settings are wrong"];
    WORDS.iter().any(|words| failure.cause.contains(words)).then(|| first_sentence(&failure.cause))
}

pub fn first_sentence(text: &str) -> &str {
    text.split(". ").next().unwrap_or_default()
}

fn make_absolute<T>(by_path: &mut BTreeMap<String, T>, root: &AbsolutePath, home: Option<&str>) {
    for (path, value) in std::mem::take(by_path) {
        by_path.insert(root.locate(&path, home).normalize().into(), value);
    }
}
