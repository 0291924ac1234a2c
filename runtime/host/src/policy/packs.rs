//! Turns an `[[include]]` of a pack into hooks, and finds what entries take from a registry.

use super::Policy;
use super::entry::{Canonical, ConfigText, Entry, InPack, PackCanonical};
use super::layer::Layer;
use super::subscription::{Kind, Subscription, Wanted};
use crate::project::Project;
use std::sync::{Arc, OnceLock};
use tenter_core::config::{ConfigError, ConfigFile, Digest, Hook, PACK_VARIABLE, PackInclude, Source};
use tenter_core::paths::{self, AbsolutePath};

impl Policy {
    /// The hooks of the pack in `folder` alone, under their own names, as if they were the user's.
    #[doc(hidden)]
    pub fn of_pack(folder: &AbsolutePath, is_fetched: bool, project: Arc<Project>, home: Option<String>) -> Self {
        let mut policy = Self { home, pack_root: Some(folder.clone()), ..Self::sharing(project) };
        policy.load_folder(Layer::User, folder);
        let main_file = folder.join(Self::FILE_NAME);
        if policy.entries.is_empty() && policy.broken.is_empty() && !main_file.to_os().exists() {
            let message = "it does not exist, and a pack is a folder with such a file";
            policy.broken.push((Layer::User, ConfigError::new(&main_file, None, message)));
        }
        for entry in &mut policy.entries {
            let entry = Arc::get_mut(entry).expect("nothing else holds it yet");
            entry.put_in_pack(folder.clone(), is_fetched);
            if let Source::Native(native) = &mut entry.hook.source {
                native.env.insert(PACK_VARIABLE.into(), folder.to_shown());
            }
        }
        policy
    }

    /// One whose key or folder cannot be read is added to the broken ones.
    pub(super) fn add_pack(
        &mut self,
        layer: Layer,
        file: &AbsolutePath,
        include: &PackInclude,
        text: &Arc<ConfigText>,
    ) {
        let loaded = if include.is_remote() {
            self.load_fetched(layer, file, include)
        } else {
            self.load_local(file, include).map(|pack| (Some(pack), None))
        };
        let (pack, subscription) = match loaded {
            Ok(loaded) => loaded,
            Err(error) => return self.broken.push((layer, error)),
        };
        let is_here = self.is_among(&include.projects);
        let add = |policy: &mut Self, hook: Hook, own: Canonical, pack: Option<Box<InPack>>| {
            let canonical = PackCanonical {
                hook: own,
                file: text.clone(),
                include: include.index,
                shared_name: None,
                text: OnceLock::new(),
            };
            let home = policy.home.clone();
            let entry = policy.add_entry(layer, hook, Canonical::InPack(Box::new(canonical)), &[]);
            entry.pack = pack;
            entry.subscription = subscription.clone();
            if !is_here && entry.hook.enabled {
                entry.hook.enabled = false;
                entry.is_for_other_projects = true;
            }
            if layer == Layer::Project && subscription.is_some() {
                entry.share_approval(&include.name, home.as_deref());
            }
        };
        let Some(pack) = pack else {
            return add(self, include.stand_in(file), Canonical::Known("{}".into()), None);
        };
        self.warnings.extend(pack.warnings);
        for own in pack.entries {
            let own: Entry = Arc::unwrap_or_clone(own);
            let enabled = own.is_on_somewhere();
            let mut hook = include.hook(own.hook, file);
            hook.name = self.free_name(file, hook.name);
            hook.enabled = enabled;
            add(self, hook, own.canonical, own.pack);
        }
    }

    fn load_local(&mut self, file: &AbsolutePath, include: &PackInclude) -> Result<Self, ConfigError> {
        let folder = file.parent().locate(&include.place, self.home.as_deref()).normalize();
        let pack = Self::of_pack(&folder, false, self.project.clone(), self.home.clone());
        self.files.extend(pack.files.iter().cloned().chain([folder.join(Self::DROP_INS)]));
        pack.require_whole().map(|()| pack)
    }

    /// A version that no longer loads counts as none, and so is fetched again.
    fn load_fetched(
        &mut self,
        layer: Layer,
        file: &AbsolutePath,
        include: &PackInclude,
    ) -> Result<(Option<Self>, Option<Arc<Subscription>>), ConfigError> {
        let (wanted, key_files) = Wanted::of(include.digest.as_ref(), &include.keys, file, self.home.as_deref())
            .map_err(|message| ConfigError::new(file, Some(include.line), message))?;
        let mut subscription = Subscription {
            name: include.name.clone(),
            kind: Kind::Pack,
            reference: include.place.clone(),
            wanted,
            layer,
            file: file.clone(),
            line: include.line,
            key_files,
            own_store: None,
            shared_store: None,
            in_force: None,
        };
        subscription.find_in(&self.stores, self.project_of(file));
        let pack = subscription
            .in_force
            .as_ref()
            .map(|kept| Self::of_pack(&kept.folder, true, self.project.clone(), self.home.clone()));
        let pack = pack.filter(|pack| pack.broken.is_empty());
        if pack.is_none() {
            subscription.in_force = None;
        }
        Ok((pack, Some(self.subscribe(subscription))))
    }

    /// For a `wasm` entry with a `key`. `None` for any other hook.
    pub(super) fn follow_tag(&mut self, layer: Layer, hook: &Hook) -> Result<Option<Arc<Subscription>>, ConfigError> {
        let Some(reference) = hook.source.remote().filter(|_| !hook.keys.is_empty() && hook.enabled) else {
            return Ok(None);
        };
        let file = AbsolutePath::from_text(&hook.file);
        let (wanted, key_files) = Wanted::of(None, &hook.keys, &file, self.home.as_deref())
            .map_err(|message| ConfigError::new(&file, Some(hook.line), message))?;
        let mut subscription = Subscription {
            name: hook.name.clone(),
            kind: Kind::Component,
            reference: reference.into(),
            wanted,
            layer,
            line: hook.line,
            key_files,
            own_store: None,
            shared_store: None,
            in_force: None,
            file,
        };
        subscription.find_in(&self.stores, self.project_of(&hook.file));
        Ok(Some(self.subscribe(subscription)))
    }

    /// What a subscription would be with another digest.
    #[doc(hidden)]
    pub fn repinned(&self, old: &Subscription, digest: &Digest) -> Subscription {
        let mut new = Subscription { wanted: Wanted::Pinned(digest.clone()), ..old.clone() };
        new.find_in(&self.stores, self.project_of(&old.file));
        new
    }

    fn subscribe(&mut self, subscription: Subscription) -> Arc<Subscription> {
        self.files.extend(subscription.key_files.iter().cloned());
        self.subscriptions.push_mut(Arc::new(subscription)).clone()
    }
}

/// A pack is whole in itself, and has a say in nothing but its own hooks.
pub(super) fn check_file(root: &AbsolutePath, path: &AbsolutePath, file: &ConfigFile) -> Result<(), ConfigError> {
    let refuse = |line, message: &str| Err(ConfigError::new(path, line, message));
    let is_inside = |named: &str| {
        !named.starts_with(['/', '~']) && paths::is_within(&path.parent().locate(named, None).normalize(), root)
    };
    if file.record || file.export.is_some() || file.install_hint.is_some() {
        return refuse(None, "a pack has only hooks and includes; move the rest to the config that includes it");
    }
    if let Some(pack) = file.packs.first() {
        return refuse(Some(pack.line), "a pack cannot include another; include both from the same config");
    }
    for hook in &file.hooks {
        if hook.source.remote().is_some() || hook.source.file().is_some_and(|code| !is_inside(code)) {
            return refuse(Some(hook.line), "a pack holds the code that it names; copy that file into it");
        }
    }
    match file.includes.iter().find(|include| !include.path.as_deref().is_some_and(is_inside)) {
        Some(include) => refuse(Some(include.line), "an include in a pack needs a `path` within the pack"),
        None => Ok(()),
    }
}
