//! What a script has with no grant: its own code to read, and its own folders to write in.

use super::Policy;
use super::entry::Entry;
use super::layer::Layer;
use super::script::{Language, Script, Surroundings};
use crate::platform::disk::Kind;
use crate::store::hash;
use tenter_core::paths::{self, AbsolutePath, ResolvedPath};
use tenter_core::{agents, protected};

/// Within tenter's cache, which on Windows shares a folder with what tenter keeps.
const TEMPORARY: &str = if cfg!(windows) { "tenter/cache/temporary" } else { "tenter/temporary" };

/// A component has none.
#[derive(Debug, Default)]
pub struct OwnFolders {
    /// Files and folders that it can read, but for the secrets in them.
    pub code: Vec<ResolvedPath>,
    /// In tenter's own folders, and read-only: its dependencies, and its fetched pack.
    pub packages: Vec<ResolvedPath>,
    /// Its plugin's data, and `temporary`.
    pub writable: Vec<ResolvedPath>,
    /// A sandboxed script's `TMPDIR`. It stays between events, since hooks keep their state there.
    pub temporary: Option<ResolvedPath>,
    /// Those that its scripts are in, which an interpreter lists by itself.
    pub script_folders: Vec<ResolvedPath>,
}

impl OwnFolders {
    /// `scripts` are the files that the entry's line runs.
    pub fn of(entry: &Entry, scripts: &[AbsolutePath], around: &Surroundings) -> Self {
        let mut own = Self::default();
        let plugin = entry.hook.source.native().and_then(|native| native.plugin.as_ref());
        for written in scripts {
            let script = around.disk.resolve(written);
            own.script_folders.push(script.parent());
            // A plugin's line is a stranger's, and could name any file as its script.
            if plugin.is_none() && around.disk.stat(&script).is_ok_and(|stat| stat.kind == Kind::File) {
                own.code.extend(code_around(entry, written, script, around));
            }
        }
        // Python then looks for modules where it starts.
        let has_inline_python =
            |line: &String| line.contains("python") && [" -c", " -m", "<<"].iter().any(|sign| line.contains(sign));
        if entry.hook.lines().first().is_some_and(has_inline_python) && scripts.is_empty() {
            own.script_folders.push(around.disk.resolve(around.start));
        }
        if let Some(pack) = &entry.pack {
            let root = around.disk.resolve(&pack.root);
            if pack.is_fetched {
                own.packages.push(root);
            } else {
                own.code.extend(code_around(entry, &pack.root, root.child(Policy::FILE_NAME), around));
            }
        }
        if let Some(plugin) = plugin {
            let root = around.disk.resolve(&AbsolutePath::from_text(&plugin.root));
            own.code.extend(Some(root).filter(|root| !holds_home(root, around)));
            own.writable.extend(plugin.data.iter().map(|data| not_followed(&AbsolutePath::from_text(data), around)));
        }
        own
    }

    /// `cache` is the folder of all of the user's caches.
    pub fn of_script(entry: &Entry, script: &Script, cache: Option<AbsolutePath>, around: &Surroundings) -> Self {
        let mut own = Self::of(entry, std::slice::from_ref(&script.path), around);
        own.packages.extend(script.packages.iter().map(|folder| around.disk.resolve(folder)));
        let plugin = entry.hook.source.native().and_then(|native| native.plugin.as_ref());
        if script.language == Language::Node && plugin.is_none() && !own.code.is_empty() {
            for folder in around.disk.resolve(&script.path).ancestors().skip(1) {
                own.code.extend(["node_modules", "package.json"].map(|name| folder.child(name)));
            }
        }
        let owner = match (&entry.subscription, plugin) {
            (Some(subscription), _) => subscription.reference.clone(),
            (None, Some(plugin)) => plugin.id.clone(),
            (None, None) => script.path.parent().into(),
        };
        let name = &hash::sha256(format!("{}\0{owner}", entry.project.root))[..16];
        own.temporary = cache.map(|cache| not_followed(&cache.join(TEMPORARY).join(name), around));
        own.writable.extend(own.temporary.clone());
        own
    }

    pub fn readable(&self) -> impl Iterator<Item = &ResolvedPath> {
        self.code.iter().chain(&self.packages).chain(&self.writable)
    }
}

/// The script's folder, or only the script where that folder is there for much else.
fn code_around(
    entry: &Entry,
    written: &AbsolutePath,
    script: ResolvedPath,
    around: &Surroundings,
) -> Option<ResolvedPath> {
    let root = &entry.project.root;
    let is_projects_choice = entry.layer == Layer::Project || paths::is_within(&written.normalize(), root);
    if protected::is_secret(&script) {
        return None;
    }
    if is_projects_choice && !entry.roots.iter().chain([root.as_absolute()]).any(|root| script.is_within(root)) {
        // A stranger's line could name any of the user's files as its script.
        return None;
    }
    let folder = script.parent();
    let is_agents = agents::setups().any(|setup| setup.folders.contains(&folder.name()));
    let is_shared = is_agents
        || folder.parent().is("/")
        || (around.home.is_some_and(|home| folder.parent().is(home)) && !folder.name().contains("hook"))
        || holds_home(&folder, around)
        || entry.roots.iter().any(|root| folder.holds(root));
    Some(if is_shared { script } else { folder })
}

fn holds_home(folder: &ResolvedPath, around: &Surroundings) -> bool {
    around.home.is_some_and(|home| folder.holds(&around.disk.resolve(&AbsolutePath::from_text(home))))
}

/// If the folder itself is a link, nothing lies within this.
fn not_followed(folder: &AbsolutePath, around: &Surroundings) -> ResolvedPath {
    around.disk.resolve(&folder.parent()).child(folder.name())
}
