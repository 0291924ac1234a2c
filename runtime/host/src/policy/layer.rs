//! Whose config a file is.

use serde::Serialize;

/// Every layer applies, in this order. None can remove or loosen another's hook.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Layer {
    Machine,
    User,
    /// Its hooks are subject to trust.
    Project,
}

impl std::fmt::Display for Layer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}
