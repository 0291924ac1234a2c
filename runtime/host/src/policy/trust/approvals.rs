//! How stored approvals relate to a policy's entries.

use super::pin::{Pin, REVISION};
use crate::policy::Policy;
use crate::policy::entry::Entry;
use crate::policy::layer::Layer;
use crate::project::Project;
use crate::store::cache::Cache;
use crate::store::trust::{Approvals, Approved};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use tenter_core::EventKind;
use tenter_core::paths::AbsolutePath;

impl Approvals {
    /// Earlier approved versions stay approved, so that switching branches asks nothing twice.
    pub fn approve(&mut self, entry: &Entry, pin: &Pin) {
        let approved = self.list(entry);
        approved.digests.insert(pin.digest.clone());
        approved.revisions.insert(pin.digest.clone(), REVISION);
        approved.files.clone_from(&pin.files);
    }
}

/// For tenter's own crates.
#[doc(hidden)]
impl Approvals {
    pub fn of(&self, entry: &Entry) -> Option<&Approved> {
        self.governing(&entry.project).hooks.iter().find(|approved| approved.is_for(entry))
    }

    /// Whether some hook of the fetched pack that it comes with has been approved.
    pub(crate) fn know_pack_of(&self, entry: &Entry) -> bool {
        let Some(pack) = &entry.subscription else { return false };
        let is_of_pack = |approved: &Approved| approved.name.split(':').next() == Some(&pack.name);
        self.governing(&entry.project)
            .hooks
            .iter()
            .any(|approved| approved.file == entry.file_key && is_of_pack(approved))
    }

    pub fn ignores(&self, project: &Project) -> bool {
        self.governing(project).ignored
    }

    fn governing(&self, project: &Project) -> &Self {
        self.outer.get(project.root.as_str()).unwrap_or(self)
    }

    /// Notes what `entry` is now, without approving it.
    pub fn list(&mut self, entry: &Entry) -> &mut Approved {
        let old = self.hooks.extract_if(.., |approved| approved.is_for(entry)).next();
        let mut guards = Vec::from_iter(entry.hook.on.iter().copied().filter(|kind| entry.hook.may_stop(*kind)));
        if let (Some(old), Some(_)) = (&old, entry.shared_approval()) {
            guards =
                EventKind::ALL.into_iter().filter(|kind| guards.contains(kind) || old.guards.contains(kind)).collect();
        }
        let (digests, revisions) = old.map(|old| (old.digests, old.revisions)).unwrap_or_default();
        self.hooks.push_mut(Approved {
            file: entry.file_key.clone(),
            name: entry.shared_approval().unwrap_or(&entry.hook.name).into(),
            digests,
            revisions,
            entry: entry.canonical().into(),
            files: BTreeMap::new(),
            guards,
            filter: entry.hook.filter.clone(),
            retired: false,
        })
    }

    /// Whether `entry` is noted as it is now.
    pub fn lists(&self, entry: &Entry) -> bool {
        self.of(entry).is_some_and(|approved| approved.entry == entry.canonical() && !approved.retired)
    }

    /// Puts today's digests in the place of one from an earlier revision.
    pub(super) fn carry_over(&mut self, entry: &Entry, earlier: &str, pin: &Pin, in_other_worktrees: &[String]) {
        let approved = self.hooks.iter_mut().find(|approved| approved.is_for(entry));
        if approved.is_some_and(|approved| approved.digests.remove(earlier)) {
            for digest in in_other_worktrees.iter().chain([&pin.digest]) {
                self.approve(entry, &Pin { digest: digest.clone(), ..pin.clone() });
            }
        }
    }

    /// The bare guards that are not listed, though the user has approved others in their file. The first release
    /// listed none.
    pub(crate) fn unlisted<'a>(&'a self, policy: &'a Policy) -> impl Iterator<Item = &'a Entry> {
        let is_beside_approved =
            |entry: &Entry| self.governing(&entry.project).hooks.iter().any(|approved| approved.file == entry.file_key);
        let bare = policy
            .entries()
            .iter()
            .filter(|entry| entry.layer == Layer::Project && entry.hook.enabled && entry.hook.is_bare());
        bare.map(|entry| &**entry)
            .filter(move |entry| entry.subscription.is_none() && self.of(entry).is_none() && is_beside_approved(entry))
    }

    /// The guards that were approved for a file of this policy, and that no longer stand in it.
    pub fn dropped<'a>(&'a self, policy: &'a Policy) -> impl Iterator<Item = (&'a Project, &'a Approved)> {
        let heeded = policy.project.and_outer().filter(|project| !self.ignores(project));
        let all =
            heeded.flat_map(|project| self.governing(project).hooks.iter().map(move |approved| (project, approved)));
        all.filter(|(project, approved)| approved.is_dropped(project, policy))
    }

    /// Accepts that a guard is gone. Its approved versions stay approved.
    pub fn retire(&mut self, gone: &Approved) {
        for approved in &mut self.hooks {
            if approved.file == gone.file && approved.name == gone.name {
                approved.retired = true;
            }
        }
    }

    /// The files that the policy's approved hooks would stop running over.
    pub(crate) fn pinned_files(&self, policy: &Policy) -> Vec<AbsolutePath> {
        let entries = policy.entries().iter().filter(|entry| entry.layer != Layer::User && entry.hook.enabled);
        let named = entries.flat_map(|entry| {
            let files = self.of(entry).into_iter().flat_map(|approved| approved.files.keys());
            files.map(|file| entry.project.root.locate(file, None))
        });
        named.collect()
    }

    pub(crate) fn entries_with_pins<'a>(&'a self, policy: &'a Policy) -> impl Iterator<Item = &'a Entry> {
        let entries = policy.entries().iter().map(|entry| &**entry);
        entries.filter(|entry| entry.hook.enabled && !entry.hook.pins.is_empty() && self.of(entry).is_some())
    }

    /// Forgets every version of the hooks of this name, or of all. Returns how many hooks that was.
    pub fn revoke(&mut self, name: Option<&str>) -> usize {
        self.hooks.extract_if(.., |approved| name.is_none_or(|name| approved.covers(name))).count()
    }
}

#[doc(hidden)]
impl Approved {
    /// How `pin` differs from the version last approved, one sentence each.
    pub fn changes_to(&self, pin: &Pin) -> Vec<String> {
        let keys = |entry: &str| serde_json::from_str::<BTreeMap<String, Value>>(entry).unwrap_or_default();
        let old = keys(&self.entry);
        let new = keys(&pin.entry);
        let shown = |value: Option<&Value>| value.map_or("not set".into(), ToString::to_string);
        let mut changes = Vec::new();
        for key in BTreeSet::from_iter(old.keys().chain(new.keys())) {
            if old.get(key) != new.get(key) {
                changes.push(format!("`{key}` was {}, and is now {}.", shown(old.get(key)), shown(new.get(key))));
            }
        }
        for (file, digest) in &self.files {
            match pin.files.get(file) {
                Some(now) if now == digest => {}
                Some(_) => changes.push(format!("The content of {file} has changed.")),
                None => changes.push(format!("{file} is gone, or is no longer named.")),
            }
        }
        changes
    }

    pub fn differs_only_in_code(&self, pin: &Pin) -> bool {
        let is_known = |(file, digest)| self.files.get(file) == Some(digest) || Some(digest) == pin.code.as_ref();
        self.entry == pin.entry && self.files.keys().eq(pin.files.keys()) && pin.files.iter().all(is_known)
    }

    /// Whether it could stop such an event, as it was last approved.
    pub(crate) fn has_guarded(&self, kind: EventKind) -> bool {
        // The first release kept no endings in `guards`.
        let held_ending = || {
            let entry: Value = serde_json::from_str(&self.entry).unwrap_or_default();
            let has = |list: &Value, word: &str| list.as_array().is_some_and(|list| list.contains(&word.into()));
            let is_native = ["run", "command", "script"].iter().any(|key| entry.get(key).is_some());
            let may_deny = entry.get("grant").map_or(is_native, |grant| has(&grant["effects"], "context"));
            has(&entry["on"], &kind.to_string()) && entry["mode"] != "observe" && may_deny
        };
        self.guards.contains(&kind) || (kind.is_stop_event() && self.revisions.is_empty() && held_ending())
    }

    pub(super) fn has_current(&self, digest: &str) -> bool {
        self.digests.contains(digest) && self.revisions.get(digest).is_some_and(|revision| *revision >= REVISION)
    }

    /// The digest under which an earlier release approved the entry as it is now, if one did.
    pub(super) fn earlier_digest_for(
        &self,
        entry: &Entry,
        pin: &Pin,
        home: Option<&str>,
        cache: &Cache,
    ) -> Option<String> {
        let is_earlier = |digest: &String| self.digests.contains(digest) && !self.has_current(digest);
        self.digests.iter().find(|digest| is_earlier(digest))?;
        pin.earlier_digests(entry, &self.files, home, cache).into_iter().find(is_earlier)
    }

    fn is_dropped(&self, project: &Project, policy: &Policy) -> bool {
        let file = project.root.locate(&self.file, None);
        let is_broken = policy.broken().iter().any(|(layer, _)| *layer == Layer::Project);
        // One that needs approval is held back when it changes, and that is said then.
        let is_kept = |entry: &Entry| {
            !entry.hook.is_bare()
                || entry.subscription.is_some()
                || without_tuning(&self.entry) == without_tuning(entry.canonical())
        };
        let stands =
            |entry: &Entry| entry.hook.file == *file && self.is_for(entry) && entry.hook.enabled && is_kept(entry);
        // An administrator's entry is theirs to take away.
        let is_machines = self.file.starts_with('/') && !policy.is_borrowed(&file);
        !self.retired
            && !is_machines
            && EventKind::ALL.into_iter().any(|kind| self.has_guarded(kind))
            && !is_broken
            && policy.would_load(&file)
            && !policy.entries().iter().any(|entry| stands(entry))
    }

    /// A plugin's approval is named `PLUGIN:*`, and is that of each of its hooks.
    fn covers(&self, hook: &str) -> bool {
        let plugin = self.name.strip_suffix(":*");
        self.name == hook || plugin.is_some_and(|plugin| hook.split(':').next() == Some(plugin))
    }

    fn is_for(&self, entry: &Entry) -> bool {
        self.file == entry.file_key && self.name == entry.shared_approval().unwrap_or(&entry.hook.name)
    }
}

/// An entry without the keys that users adjust as they go.
fn without_tuning(entry: &str) -> BTreeMap<String, Value> {
    let mut keys: BTreeMap<String, Value> = serde_json::from_str(entry).unwrap_or_default();
    keys.retain(|key, _| !["settings", "limits", "log", "enabled", "except"].contains(&key.as_str()));
    keys
}
