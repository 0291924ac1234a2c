//! Where tenter keeps the user's files.

use super::environment::Environment;
use crate::error::Error;
use crate::platform::{account, files, links};
use crate::project::Project;
use tenter_core::config::Digest;
use tenter_core::paths::AbsolutePath;

/// A folder that programs share: the variables that name it, and its usual place in the home folder.
pub(crate) struct Base {
    xdg: (&'static str, &'static str),
    on_windows: (&'static str, &'static str),
}

const LOCAL: (&str, &str) = ("LOCALAPPDATA", "AppData/Local");
const CONFIG: Base = Base { xdg: ("XDG_CONFIG_HOME", ".config"), on_windows: ("APPDATA", "AppData/Roaming") };
pub(crate) const CACHE: Base = Base { xdg: ("XDG_CACHE_HOME", ".cache"), on_windows: LOCAL };
const DATA: Base = Base { xdg: ("XDG_DATA_HOME", ".local/share"), on_windows: LOCAL };
const STATE: Base = Base { xdg: ("XDG_STATE_HOME", ".local/state"), on_windows: LOCAL };

impl Base {
    /// On Windows too, an XDG variable that is set comes first.
    pub fn variable(&self) -> &'static str {
        if cfg!(windows) && files::variable(self.xdg.0).is_none() { self.on_windows.0 } else { self.xdg.0 }
    }

    pub fn usual(&self) -> &'static str {
        if cfg!(windows) { self.on_windows.1 } else { self.xdg.1 }
    }
}

/// Absolute paths of tenter's own folders. Whatever has no folder is not kept: components are compiled on each start,
/// nothing is journalled, and hooks that use state get an error.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// What `~` means.
    pub home: Option<String>,
    /// Holds the machine's `hooks.toml`.
    pub machine: Option<String>,
    /// Holds the user's `hooks.toml`.
    pub config: Option<String>,
    /// Where that would be, if it is the project's to change. Its hooks need approval, as the project's do.
    pub config_in_project: Option<String>,
    /// Compiled components. Native code is loaded from here.
    pub cache: Option<String>,
    /// What the user has approved.
    pub trust: Option<String>,
    /// Fetched components.
    pub components: Option<String>,
    /// Fetched packs, and components that follow a tag.
    pub packs: Option<String>,
    /// Those of the machine's config, which an administrator has fetched for all users.
    pub machine_packs: Option<String>,
    /// Hooks' own stores.
    pub state: Option<String>,
    pub journal: Option<String>,
    /// A sentence for each folder that was passed over.
    pub passed_over: Vec<String>,
}

impl Folders {
    /// The XDG folders, or on Windows those in `AppData`. A value that would put these files under the project's control is passed over for the usual
    /// one, and such a `HOME` is refused.
    pub fn from_env(project: &Project) -> Result<Self, Error> {
        let mut environment = Environment::new(project)?;
        let mut find = |base: Base| environment.base(base.variable(), base.usual());
        let (config, cache, data, state) = (find(CONFIG)?, find(CACHE)?, find(DATA)?, find(STATE)?);
        let own_config = environment.folder(&config, "tenter");
        let unused_config = match std::env::var_os(CONFIG.variable()).and_then(AbsolutePath::from_os) {
            Some(wanted) if Some(wanted.normalize()) != config => Some(wanted),
            _ if own_config.is_none() => config,
            _ => None,
        };
        Ok(Self {
            machine: Some(account::machine_folder().into()),
            config: own_config,
            config_in_project: unused_config.map(|base| links::resolve(&base.join("tenter")).into()),
            cache: environment.folder(&cache, if cfg!(windows) && cache == data { "tenter/cache" } else { "tenter" }),
            trust: environment.folder(&data, "tenter/trust"),
            components: environment.folder(&data, "tenter/components"),
            packs: environment.folder(&data, "tenter/packs"),
            machine_packs: Some(account::machine_packs_folder().into()),
            state: environment.folder(&state, "tenter/state"),
            journal: environment.folder(&state, "tenter/journal"),
            home: environment.home.map(String::from),
            passed_over: environment.passed_over,
        })
    }
}

/// For tenter's own crates. The fields are text, as an embedder gives them.
#[doc(hidden)]
impl Folders {
    pub fn machine(&self) -> Option<AbsolutePath> {
        self.machine.as_deref().map(files::absolute_text)
    }

    pub fn config(&self) -> Option<AbsolutePath> {
        self.config.as_deref().map(files::absolute_text)
    }

    pub fn config_in_project(&self) -> Option<AbsolutePath> {
        self.config_in_project.as_deref().map(files::absolute_text)
    }

    pub fn cache(&self) -> Option<AbsolutePath> {
        self.cache.as_deref().map(files::absolute_text)
    }

    pub fn trust(&self) -> Option<AbsolutePath> {
        self.trust.as_deref().map(files::absolute_text)
    }

    pub fn state(&self) -> Option<AbsolutePath> {
        self.state.as_deref().map(files::absolute_text)
    }

    pub fn journal(&self) -> Option<AbsolutePath> {
        self.journal.as_deref().map(files::absolute_text)
    }

    /// Where a fetched component is kept.
    pub fn component_file(&self, digest: &Digest) -> Option<AbsolutePath> {
        Some(files::absolute_text(self.components.as_ref()?).join(&format!("{}.wasm", digest.hex())))
    }

    /// Whether these come from an environment with no `HOME`, so that the user's files may be there and out of sight.
    pub(crate) fn lack_home(&self) -> bool {
        self.machine.is_some() && self.home.is_none()
    }

    /// The folders that only tenter may change.
    pub(crate) fn private(&self) -> impl Iterator<Item = AbsolutePath> {
        let folders = [&self.cache, &self.trust, &self.components, &self.packs, &self.state, &self.journal];
        folders.into_iter().flatten().map(|folder| files::absolute_text(folder))
    }
}
