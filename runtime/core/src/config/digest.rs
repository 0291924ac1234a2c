//! The pin on a component's bytes.

use serde::{Deserialize, Serialize};
use std::fmt;

/// `sha256:` and 64 hex digits, so it is safe in a file name or a URL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

const PREFIX: &str = "sha256:";

impl Digest {
    pub fn of_hex(hex: &str) -> Self {
        Self(format!("{PREFIX}{hex}"))
    }

    pub fn hex(&self) -> &str {
        &self.0[PREFIX.len()..]
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let hex = text.strip_prefix(PREFIX).filter(|hex| hex.len() == 64 && hex.bytes().all(|b| b.is_ascii_hexdigit()));
        hex.map(|hex| Self::of_hex(&hex.to_lowercase()))
            .ok_or("a digest is `sha256:` and 64 hex digits, as `tenter inspect` shows it")
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
