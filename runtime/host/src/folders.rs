//! Where tenter keeps the user's files.

use crate::{Error, Project, files};
use tenter_core::paths;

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
    /// Compiled components. Native code is loaded from here.
    pub cache: Option<String>,
    /// What the user has approved.
    pub trust: Option<String>,
    /// Fetched components.
    pub components: Option<String>,
    /// Hooks' own stores.
    pub state: Option<String>,
    pub journal: Option<String>,
}

impl Folders {
    /// The XDG folders. A project's settings can set variables for the agent, so a value that would put these files
    /// under the project's control is refused.
    pub fn from_env(project: &Project) -> Result<Self, Error> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let refuse = |variable, value, problem| Error::Folder { variable, value, problem };
        let home = match variable("HOME") {
            Some(home) if !home.starts_with('/') => return Err(refuse("HOME", home, "is not an absolute path")),
            home => home.map(|home| files::resolve(&home)),
        };
        let is_home = |home: &String| {
            if project.is_repository() { *home == project.root } else { paths::is_within(home, &project.root) }
        };
        let exempt = home.as_ref().is_some_and(is_home) || project.root == "/";
        let inside = |path: String| !exempt && paths::is_within(&path, &project.root);
        let base = |name: &'static str, default: &str| {
            let value = match (variable(name), &home) {
                (Some(value), _) => value,
                (None, Some(home)) if inside(home.clone()) => {
                    return Err(refuse("HOME", home.clone(), "is inside the project"));
                }
                (None, home) => return Ok(home.as_ref().map(|home| paths::join(home, default))),
            };
            let problem = match value.starts_with('/') {
                false => "is not an absolute path",
                true if inside(paths::normalize(&value)) || inside(files::resolve(&value)) => "is inside the project",
                true => return Ok(Some(paths::normalize(&value))),
            };
            Err(refuse(name, value, problem))
        };
        let below = |base: &Option<String>, name| base.as_ref().map(|base| paths::join(base, name));
        let (data, state) = (base("XDG_DATA_HOME", ".local/share")?, base("XDG_STATE_HOME", ".local/state")?);
        Ok(Self {
            machine: Some("/etc/tenter".into()),
            config: below(&base("XDG_CONFIG_HOME", ".config")?, "tenter"),
            cache: below(&base("XDG_CACHE_HOME", ".cache")?, "tenter"),
            trust: below(&data, "tenter/trust"),
            components: below(&data, "tenter/components"),
            state: below(&state, "tenter/state"),
            journal: below(&state, "tenter/journal"),
            home,
        })
    }

    /// Whether these come from an environment with no `HOME`, so that the user's files may be there and out of sight.
    pub(crate) fn lack_home(&self) -> bool {
        self.machine.is_some() && self.home.is_none()
    }

    /// The folders that only tenter may change.
    pub(crate) fn private(&self) -> impl Iterator<Item = &String> {
        [&self.cache, &self.trust, &self.components, &self.state, &self.journal].into_iter().flatten()
    }
}
