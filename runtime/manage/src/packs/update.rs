//! Brings one subscription up to date.
//!
//! A new version is verified, unpacked beside the old one, checked and compiled. Only then does one rename put it in
//! force, so whatever fails or is killed before that leaves the old one as it was.

use super::history::{History, Waiting};
use super::{Asks, Contents, Pack, inspection};
use crate::inspect::Inspection;
use crate::sharing::registry::{Found, Registry};
use crate::sharing::{Progress, cosign};
use crate::{Error, turns};
use jiff::Timestamp;
use std::fs;
use std::time::Duration;
use tenter_core::config::Digest;
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::packs::{COMPONENT_FILE, KeptVersion};
use tenter_host::internals::subscription::{Kind, Wanted};
use tenter_host::internals::{Subscription, files, json};
use tenter_host::{Layer, Policy, Project, Runtime};

/// For all of one update, against a server that sends a byte now and then.
const MAX_TIME: Duration = Duration::from_secs(900);
const KEPT_VERSIONS: usize = 5;

pub struct Update<'a> {
    pub subscription: &'a Subscription,
    pub runtime: &'a Runtime,
    /// A version that the user has agreed to, whatever it asks for.
    pub approved: Option<&'a Digest>,
    /// Whether its hooks may run. A project's pack is also fetched only to be reviewed.
    pub is_trusted: bool,
    pub progress: Progress<'a>,
}

pub enum Updated {
    Unchanged(KeptVersion),
    Changed(KeptVersion),
    /// It asks for more than the version in force.
    Waiting {
        digest: Digest,
        more: Vec<Asks>,
    },
    /// The machine has it for all users, and only an administrator updates that.
    NotOurs(KeptVersion),
}

struct Store {
    folder: AbsolutePath,
    current: Option<KeptVersion>,
    /// The one that was current, if the keys that are known to have signed it are no longer named.
    withdrawn: Option<KeptVersion>,
    history: History,
}

impl Update<'_> {
    pub async fn run(&self) -> Result<Updated, Error> {
        let subscription = self.subscription;
        let shared = subscription.shared_store.as_ref();
        let writable = shared.filter(|store| is_writable(store));
        if let Some(kept) = &subscription.in_force
            && Some(&kept.store) == shared
            && writable.is_none()
        {
            return Ok(Updated::NotOurs(kept.version.clone()));
        }
        let folder = writable.map_or_else(|| self.own_store(), |store| Ok(store.clone()))?;
        let _turn = turns::wait(&folder.join("lock")).await?;
        // A newer tenter's note is not to be overwritten.
        let mut withdrawn = KeptVersion::current_in(&folder)?;
        let current = withdrawn.take_if(|version| subscription.wanted.admits(version));
        let mut store = Store { history: History::read(&folder)?, current, withdrawn, folder };

        let updated = tokio::time::timeout(MAX_TIME, self.update(&mut store)).await;
        let updated = updated.unwrap_or_else(|_| Err(format!("it took more than {} minutes", MAX_TIME.as_secs() / 60)));
        store.history.checked = Some(Timestamp::now());
        store.history.failure = updated.as_ref().err().cloned();
        store.remove_old_versions();
        let noted = store.history.write(&store.folder);
        let in_force = store.current.or(subscription.in_force.as_ref().map(|kept| kept.version.clone()));
        let in_force = in_force.map(|version| version.digest);
        let updated =
            updated.map_err(|cause| Error::Update { place: subscription.reference.clone(), cause, in_force })?;
        noted.map(|()| updated)
    }

    fn own_store(&self) -> Result<AbsolutePath, Error> {
        let store = self.subscription.own_store.as_ref().ok_or(tenter_host::Error::NoFolder("fetched packs"))?;
        files::private_folder(&store.parent())
            .and_then(|()| files::private_folder(store))
            .map_err(Error::file("make", store))?;
        Ok(store.clone())
    }

    async fn update(&self, store: &mut Store) -> Result<Updated, String> {
        let damaged = store.current.clone().filter(|version| !is_intact(&store.folder.join(&version.folder), version));
        if let (Wanted::Pinned(_), Some(current), None) = (&self.subscription.wanted, &store.current, &damaged) {
            return Ok(Updated::Unchanged(current.clone()));
        }
        let mut registry = Registry::to_pull(&self.subscription.reference)?;
        let Some(damaged) = damaged else { return self.follow(&mut registry, store).await };
        // By its digest, since the tag may have moved to something that will not do.
        let restored = match registry.find(&damaged.digest.to_string()).await {
            Ok(found) => self.take(&mut registry, store, &found, damaged.signers).await,
            Err(cause) => Err(cause),
        };
        match self.follow(&mut registry, store).await? {
            Updated::Unchanged(_) => restored,
            other => Ok(other),
        }
    }

    async fn follow(&self, registry: &mut Registry, store: &mut Store) -> Result<Updated, String> {
        let keys = match &self.subscription.wanted {
            Wanted::Signed(keys) => keys,
            Wanted::Pinned(_) if let Some(current) = &store.current => return Ok(Updated::Unchanged(current.clone())),
            Wanted::Pinned(digest) => {
                let found = registry.find(&digest.to_string()).await?;
                return self.take(registry, store, &found, Vec::new()).await;
            }
        };
        let found = registry.find(&registry.version()).await?;
        if let Some(current) = store.current.as_mut().filter(|current| current.digest == found.digest) {
            store.history.waiting = None;
            // So that it stays in force when the key that first signed it is withdrawn.
            let others = Vec::from_iter(keys.iter().filter(|key| !current.signers.contains(key)).cloned());
            if !others.is_empty()
                && let Ok(more @ [_, ..]) = cosign::signers(registry, &found.digest, &others).await.as_deref()
            {
                current.signers.extend_from_slice(more);
                current.make_current_in(&store.folder).map_err(|error| error.to_string())?;
            }
            return Ok(Updated::Unchanged(current.clone()));
        }
        let mut signers = cosign::signers(registry, &found.digest, keys).await?;
        if signers.is_empty() {
            return Err(format!("{} is not signed with its `key`. Publish it with --key", found.digest));
        }
        found.check_home(registry)?;
        match &store.withdrawn {
            // Another include may go by those keys.
            Some(same) if same.digest == found.digest => signers.extend_from_slice(&same.signers),
            _ => check_is_newer(&found, store.floor())?,
        }
        match &store.history.waiting {
            Some(Waiting { digest, more }) if *digest == found.digest && self.approved != Some(digest) => {
                Ok(Updated::Waiting { digest: digest.clone(), more: more.clone() })
            }
            _ => self.take(registry, store, &found, signers).await,
        }
    }

    /// Puts a version in force, unless it must wait for approval.
    async fn take(
        &self,
        registry: &mut Registry,
        store: &mut Store,
        found: &Found,
        signers: Vec<String>,
    ) -> Result<Updated, String> {
        let contents = inspection::download(registry, found, self.subscription.kind, self.progress).await?;
        let version = KeptVersion {
            version: json::Version,
            digest: found.digest.clone(),
            published: found.published(),
            signers,
            folder: format!("{}-{:x}", &found.digest.hex()[..12], Timestamp::now().as_millisecond()),
            content: contents.hash(),
            terms: String::new(),
        };
        self.install(store, version, &contents).await.map_err(|error| error.to_string())
    }

    async fn install(
        &self,
        store: &mut Store,
        mut version: KeptVersion,
        contents: &Contents,
    ) -> Result<Updated, Error> {
        let folder = store.folder.join(&version.folder);
        contents.write_to(&folder)?;
        let (policy, asks) = self.open(&folder, contents)?;
        let more = self.beyond_accepted(store, &version.digest, &asks);
        if !more.is_empty() {
            store.history.waiting = Some(Waiting { digest: version.digest.clone(), more: more.clone() });
            return Ok(Updated::Waiting { digest: version.digest, more });
        }
        let is_for_all_users = Some(&store.folder) == self.subscription.shared_store.as_ref();
        for entry in policy.entries().iter().filter(|entry| entry.is_on_somewhere()) {
            // A script's interpreter and packages are each user's own. Installing those is for one that may run.
            let is_left = entry.hook.source.native().is_some() && (is_for_all_users || !self.is_trusted);
            if self.subscription.kind == Kind::Component {
                // Its settings are in an entry that is not this one.
                let prepared = self.runtime.prepare(entry).await;
                prepared.map_err(|failure| Error::UnpreparedHook { hook: self.subscription.name.clone(), failure })?;
            } else if !is_left {
                super::prepare(entry, self.runtime).await?;
            }
        }
        let accepted = store.history.accepted.as_deref().unwrap_or_default();
        version.terms = match store.current.as_ref().or(store.withdrawn.as_ref()) {
            Some(last) if Asks::beyond(accepted, &asks).is_empty() => last.terms.clone(),
            _ => Asks::hash_of(&asks),
        };
        store.history.kept.push(version.folder.clone());
        store.history.accepted = Some(asks);
        store.history.waiting = None;
        store.history.write(&store.folder)?;
        version.make_current_in(&store.folder)?;
        store.current = Some(version.clone());
        Ok(Updated::Changed(version))
    }

    fn open(&self, folder: &AbsolutePath, contents: &Contents) -> Result<(Policy, Vec<Asks>), Error> {
        if self.subscription.kind == Kind::Pack {
            let pack = Pack::open(folder, self.runtime)?;
            let asks = pack.asks();
            return Ok((pack.policy, asks));
        }
        let found = Inspection::of_usable(&contents.files[COMPONENT_FILE].bytes, "it")?;
        let wants = found.manifest.map(|manifest| manifest.grant).unwrap_or_default();
        let mut policy = Policy::new(Project::at(folder));
        let entry = format!("[[hook]]\nname = 'component'\nwasm = '{COMPONENT_FILE}'\non = ['pre-tool']");
        policy.add_text(Layer::User, &folder.join(Policy::FILE_NAME), entry)?;
        Ok((policy, vec![Asks::of_grant(&self.subscription.name, &wants)]))
    }

    /// Whoever names a key or a digest accepts the first version that fits it.
    fn beyond_accepted(&self, store: &Store, digest: &Digest, asks: &[Asks]) -> Vec<Asks> {
        let is_in_force = store.current.as_ref().is_some_and(|current| current.digest == *digest);
        let is_pinned = matches!(self.subscription.wanted, Wanted::Pinned(_));
        if self.subscription.layer == Layer::Machine || self.approved == Some(digest) || is_in_force || is_pinned {
            return Vec::new();
        }
        match (&store.history.accepted, &store.current) {
            (None, None) => Vec::new(),
            (accepted, _) => Asks::beyond(accepted.as_deref().unwrap_or_default(), asks),
        }
    }
}

impl Store {
    /// What a new version must be newer than. A stolen key may have signed one far in the future.
    fn floor(&self) -> Option<Timestamp> {
        match (&self.current, &self.withdrawn) {
            (Some(current), _) => current.published,
            (None, withdrawn) => withdrawn.as_ref()?.published.filter(|time| *time <= Timestamp::now()),
        }
    }

    /// Also what a failed or killed update has left.
    fn remove_old_versions(&mut self) {
        let kept = &mut self.history.kept;
        kept.drain(..kept.len().saturating_sub(KEPT_VERSIONS));
        let current = self.current.as_ref().map(|version| version.folder.as_str());
        for path in files::entries(&self.folder).unwrap_or_default() {
            if Some(path.name()) != current && !kept.iter().any(|name| name == path.name()) && path.to_os().is_dir() {
                let _ = fs::remove_dir_all(path.to_os());
            }
        }
    }
}

pub fn is_intact(folder: &AbsolutePath, version: &KeptVersion) -> bool {
    Contents::hash_of_kept(folder).as_ref() == Some(&version.content)
}

fn is_writable(store: &AbsolutePath) -> bool {
    files::create_public_folders(store).is_ok() && tempfile::tempfile_in(store.to_os()).is_ok()
}

fn check_is_newer(found: &Found, floor: Option<Timestamp>) -> Result<(), String> {
    let digest = &found.digest;
    let published = found.published().ok_or(format!("{digest} does not say when it was made. Use `tenter publish`"))?;
    match floor {
        Some(floor) if published <= floor => Err(format!(
            "{digest} is of {published:.0}, and no newer than the version in force. To go back to it, publish it again"
        )),
        _ => Ok(()),
    }
}
