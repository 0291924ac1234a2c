//! An entry's `projects`: the only ones in which it applies.

use crate::{Anchors, Globs, paths};
use serde::{Deserialize, Serialize};

/// Relative globs are about remotes, which are put below this for matching. No real path is.
const REMOTES: &str = "/\0";
/// Stands for the remote of a project that has none, so that `**` is every project.
const NO_REMOTE: &str = "\0";

/// Globs of paths, and of remotes as `host/group/name`. With none, every project fits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Projects(Globs);

impl TryFrom<Vec<String>> for Projects {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        if written.is_empty() {
            return Err("with an empty `projects` it would never run; fill it in, or set `enabled = false`".into());
        }
        let mut patterns = Vec::new();
        for pattern in written {
            let bare = pattern.trim_start_matches('!');
            let has_drive = matches!(bare.as_bytes(), [_, b':', b'/' | b'\\', ..]);
            if bare.starts_with(['/', '~']) || has_drive {
                patterns.push(pattern);
            } else if bare.contains([':', '@']) || bare.ends_with(".git") {
                return Err(format!(
                    "write the remote `{bare}` as host/group/name, with no scheme, user, port or `.git`"
                ));
            } else {
                patterns.push(pattern.to_lowercase());
            }
        }
        Globs::new(patterns).map(Self).map_err(|error| error.to_string())
    }
}

impl Projects {
    pub fn are_all(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a project in these `folders`, with these `remotes` in lower case, is one of them.
    pub fn admit(&self, folders: &[&str], remotes: &[String], home: Option<&str>) -> bool {
        let anchors = Anchors { roots: &[REMOTES.into()], home };
        let mut remotes = Vec::from_iter(remotes.iter().map(|remote| paths::join(REMOTES, remote)));
        if remotes.is_empty() {
            remotes.push(paths::join(REMOTES, NO_REMOTE));
        }
        // A group's subgroups are in it.
        let fits = |place: &str| paths::ancestors(place).any(|above| self.0.matches(above, anchors));
        let is_excluded = |place: &str| self.0.excludes(place, anchors);
        (folders.iter().any(|folder| fits(folder)) || remotes.iter().any(|remote| fits(remote)))
            && !folders.iter().all(|folder| is_excluded(folder))
            && !remotes.iter().all(|remote| is_excluded(remote))
    }
}
