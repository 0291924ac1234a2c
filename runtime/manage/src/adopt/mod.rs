//! Moving hooks that an agent runs by itself under tenter, and back.
//!
//! [`find`] lists the [`Candidate`]s. Each gets [`Terms`], and [`take_over`] then writes its include and stops the agent
//! from running it. A hook in a settings file is moved to a copy beside the config, and a plugin's is read where it is.

mod candidates;
mod changes;
mod handlers;
mod places;
pub mod plugins;
mod receipts;
mod registering;
mod takeover;
mod terms;
mod undo;

pub use candidates::{Candidate, Found, Left, Problem, find};
pub use changes::Changes;
pub(crate) use places::places;
pub use receipts::Receipts;
pub use takeover::{Taken, take_over};
pub use terms::Terms;
pub(crate) use undo::adopted_in;
pub use undo::{Adopted, adopted};

use crate::Error;
use crate::install::{MAX_SETTINGS_BYTES, Scope};
use tenter_core::agents::{Agent, Lookup};
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::files;
use tenter_host::{Entry, Folders, Policy};

/// The folder beside a config file that has the copies.
const COPIES: &str = "adopted";

/// `None` if there is no such file.
fn read(path: &AbsolutePath) -> Result<Option<String>, Error> {
    files::read_text(path, MAX_SETTINGS_BYTES).map_err(Error::file("read", path))
}

/// Where a hook of this scope gets its include. A project's goes in the folder whose hooks `agent` reads.
fn config_file(agent: &Agent, scope: Scope, policy: &Policy, folders: &Folders) -> Result<AbsolutePath, Error> {
    let folder = match scope {
        Scope::Project => match agent.setup.as_ref().map(|setup| setup.lookup) {
            Some(Lookup::Root | Lookup::EveryLevel) => policy.project.root.join(".tenter"),
            _ => policy.project.start.join(".tenter"),
        },
        Scope::User | Scope::Managed => folders.config().ok_or(tenter_host::Error::NoFolder("your config"))?,
    };
    Ok(folder.join(Policy::FILE_NAME))
}

fn adoption_id(config_file: &AbsolutePath, name: &str) -> String {
    format!("{config_file} {name}")
}

/// `wanted`, with a number after it if that is taken.
fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).expect("some number is free")
}

/// The first file that its line runs.
fn main_script(entry: &Entry, home: Option<&str>) -> Option<AbsolutePath> {
    entry.scripts(&entry.roots[0], home).into_iter().next().map(|script| script.path)
}
