//! Faults of tenter's own surroundings, as distinct from a hook's denial or failure.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("could not {deed} {path}: {cause}")]
    File { deed: &'static str, path: String, cause: io::Error },
    #[error("{path} is damaged ({cause}). {remedy}")]
    Damaged { path: String, cause: String, remedy: &'static str },
    #[error("{0} was written by a newer tenter. Upgrade this one")]
    Newer(String),
    #[error("{variable} is `{value}`, which {problem}. Unset it, or point it to a folder of your own")]
    Folder { variable: &'static str, value: String, problem: &'static str },
    #[error("there is no folder to keep {0} in. Set HOME")]
    NoFolder(&'static str),
    #[error(transparent)]
    Config(#[from] tenter_core::config::ConfigError),
    /// A request that cannot be met as it was made.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// For `map_err`.
    pub(crate) fn file(deed: &'static str, path: &str) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { deed, path: path.into(), cause }
    }
}
