//! Why a request cannot be met.

use std::io;
use tenter_core::config::{ConfigError, Digest};
use tenter_core::decide::Failure;
use tenter_core::paths::AbsolutePath;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Host(#[from] tenter_host::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),

    #[error("{0} is a file, where a folder is needed. Move it into a folder of that name")]
    FileInPlaceOfFolder(AbsolutePath),
    #[error("{file} has no [[hook]] table named `{name}`")]
    NoSuchHook { file: AbsolutePath, name: String },
    #[error("{file} has no entry with the id {id}")]
    NoSuchEntry { file: AbsolutePath, id: String },
    #[error("{0} has its entries in a list in [brackets]; write each as a [[table]], or edit it by hand")]
    EntriesInBrackets(AbsolutePath),
    #[error("{0} has changed since it was read; try again")]
    ChangedMeanwhile(AbsolutePath),
    /// The config would not load after the change.
    #[error("{}", .0.message)]
    BadChange(ConfigError),

    #[error("tenter's hooks cannot be added to this file as it is written: {0}")]
    CannotRegister(Box<Self>),
    #[error("{usual} and {fallback} are both someone else's; rename the second")]
    ScriptNamesTaken { usual: AbsolutePath, fallback: AbsolutePath },

    #[error("the plugin `{id}` cannot be taken over: {cause}")]
    CannotTakeOver { id: String, cause: String },
    #[error("the plugin `{id}` could not be given back, since its project has moved. Install it again in {agent}")]
    StillTakenOver { id: String, agent: &'static str },

    #[error("could not fetch {place}: {cause}")]
    Fetch { place: String, cause: String },
    #[error("could not publish to {reference}: {cause}")]
    Publish { reference: String, cause: String },
    #[error("{place} no longer holds the pinned bytes ({digest}). If that is expected, run `tenter hooks update`")]
    DigestMismatch { place: String, digest: String },
    #[error("{place} {failure}")]
    NotAComponent { place: String, failure: Failure },
    #[error("{place} cannot be used. {}", .problems.join(" "))]
    UnusableComponent { place: String, problems: Vec<String> },

    #[error("could not export to {url}: {cause}. The records stay in the journal, for the next time")]
    Export { url: String, cause: String },
    #[error("the pack does not load: {0}")]
    BadPack(ConfigError),
    #[error("the pack cannot be used: {0}")]
    BadContents(String),
    #[error("`{hook}` {failure}")]
    UnpreparedHook { hook: String, failure: Failure },
    #[error("could not update {place}: {cause}. {}", what_stays(.in_force.as_ref()))]
    Update { place: String, cause: String, in_force: Option<Digest> },

    #[error("{0} has no [hook] to put another file in place of")]
    NoHookToReplace(AbsolutePath),
    #[error("{0} has no [hook], and is in no pack, and no project with a .tenter/hooks.toml")]
    NothingToTest(AbsolutePath),
    #[error("the project's hook `{0}` is not approved; run `tenter trust`")]
    NotApproved(String),
    #[error("no hook here is on `{0}`, so this tests nothing; add it to `on`")]
    NoHookOnEvent(tenter_core::EventKind),
    #[error("{0}")]
    BadCaseEvent(String),
    #[error("{place}: {}", .error.message)]
    BadCaseHook { place: String, error: ConfigError },
    #[error("it cannot be written as TOML: {0}")]
    CannotWriteCase(toml::ser::Error),

    #[error(
        "event {0} has no recording. Check the id in `tenter log`; events are recorded only while your own hooks.toml starts with `record = true`"
    )]
    NoRecording(String),
    #[error("more than one event starts with {0}; give more of it")]
    AmbiguousEvent(String),
    #[error("the journal has no event {0}; `tenter log` shows the ids")]
    NoSuchEvent(String),
    #[error("nothing has been denied or asked about in this project")]
    NoDenial,
    #[error(
        "nothing has been denied or asked about in this project. The last denial was in {project}: give its id, {id}"
    )]
    DenialElsewhere { id: String, project: String },
    #[error("event {0} was not denied or asked about")]
    NotDenied(String),
    #[error("{why} `tenter explain {id}` shows each way out")]
    CannotAllow { id: String, why: Obstacle },
    #[error("{cause}. An administrator can add this to the `except` list of `{hook}` there: {exceptions}")]
    NeedsAdministrator { cause: Box<Self>, hook: String, exceptions: String },
    #[error("the recorded event cannot be read: {0}")]
    BadRecordedEvent(String),
    #[error("say which hook to replace with --name, of: {}", .0.join(", "))]
    AmbiguousHook(Vec<String>),
}

/// Why a call cannot be allowed, or one of the objections to it not be lifted.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("Only a tool call that a hook or tenter objected to can be allowed, and the journal holds none here.")]
    NoCall,
    #[error("`{0}` is the machine's hook, and its entry does not say `allow = true`.")]
    MachineHook(String),
    #[error("The entry of `{0}` says `allow = false`.")]
    FirmHook(String),
    #[error("`{0}` is no longer in the config, or its file does not load.")]
    HookGone(String),
    #[error("A denial of tenter's own cannot be overruled.")]
    OwnDenial,
    #[error("tenter asked on behalf of every guard, and one of them may not be loosened.")]
    OwnQuestionForFirmHook,
    #[error("A question of tenter's own can be overruled only once at a time.")]
    OwnQuestion,
    #[error("`{0}` failed, and no exception lets a call past a guard that fails.")]
    Failure(String),
    #[error("The call has too many actions, or too long a path, for an exception.")]
    TooLarge,
}

impl Error {
    /// For `map_err`.
    pub(crate) fn file(action: &'static str, path: &str) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Host(tenter_host::Error::file(action, path)(cause))
    }
}

fn what_stays(in_force: Option<&Digest>) -> String {
    in_force.map_or("No version of it is here".into(), |digest| format!("{digest} stays in force"))
}
