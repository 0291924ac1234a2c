//! The rules: what each stops, and what the model should do instead.

use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    DestroySystem,
    DestroyHome,
    DestroyProject,
    DestroyDisk,
    ForkBomb,
    GitHistory,
    GitForcePush,
    GitDiscard,
    RunDownload,
    RunDecoded,
    ReadCredentials,
    ChangeCredentials,
    SendCredentials,
    UnknownTarget,
}

impl Rule {
    /// Its id, what the command would do, and what to do instead.
    pub fn describe(self) -> [&'static str; 3] {
        match self {
            Self::DestroySystem => {
                ["destroy-system", "damage the operating system", "Name the exact files, inside the project."]
            }
            Self::DestroyHome => {
                ["destroy-home", "destroy the home folder", "Name the exact files, inside the project."]
            }
            Self::DestroyProject => ["destroy-project", "delete the whole project", "Name the exact files or folders."],
            Self::DestroyDisk => {
                ["destroy-disk", "erase a disk or volume", "Work on an image file, or leave this to the user."]
            }
            Self::ForkBomb => ["fork-bomb", "start processes without end", "Bound the loop, or wait for each process."],
            Self::GitHistory => [
                "git-history",
                "destroy git history, or the means to recover it",
                "Make a new commit, or use `git revert`.",
            ],
            Self::GitForcePush => {
                ["git-force-push", "overwrite a remote's history", "Use `--force-with-lease`, or push a new branch."]
            }
            Self::GitDiscard => {
                ["git-discard", "throw away uncommitted work", "Use `git stash -u`, or name the exact files."]
            }
            Self::RunDownload => [
                "run-download",
                "run code straight from the network",
                "Save it, read it, and run it in a separate step.",
            ],
            Self::RunDecoded => {
                ["run-decoded", "run code that is hidden by an encoding", "Write the command out in plain text."]
            }
            Self::ReadCredentials => {
                ["read-credentials", "read credentials", "Let the program that needs them read them, or ask the user."]
            }
            Self::ChangeCredentials => {
                ["change-credentials", "overwrite or delete credentials", "Leave this to the user."]
            }
            Self::SendCredentials => {
                ["send-credentials", "send credentials over the network", "Send only what the task needs."]
            }
            Self::UnknownTarget => [
                "unknown-target",
                "do damage, depending on a value that cannot be seen from here",
                "Write the value out.",
            ],
        }
    }
}

/// A rule that applies: for certain, which denies, or perhaps, which asks.
#[derive(Clone, Copy)]
pub struct Finding {
    pub rule: Rule,
    pub is_certain: bool,
}
