//! Short ways to what most hooks want of an event.

use crate::paths::below;
use crate::{Action, Anchors, CommandLine, Context, Event, Globs, Path, ToolCall};
use std::fmt;

impl Context {
    /// The tool call, on the three events that have one.
    pub fn tool(&self) -> Option<&ToolCall> {
        match &self.event {
            Event::PreTool(call) | Event::PermissionRequest(call) => Some(call),
            Event::PostTool(result) => Some(&result.call),
            _ => None,
        }
    }

    /// The call's actions, each with the index that `payload`, `shell` and rewrites take.
    pub fn actions(&self) -> impl Iterator<Item = (u32, &Action)> {
        (0..).zip(self.tool().map_or(&[][..], |call| &call.actions))
    }

    /// The files that a file tool writes. For those of a command line, see [`crate::shell`].
    pub fn writes(&self) -> impl Iterator<Item = &Path> {
        self.actions().filter_map(|(_, action)| if let Action::Write(path) = action { Some(path) } else { None })
    }

    pub fn command_lines(&self) -> impl Iterator<Item = (u32, &CommandLine)> {
        self.actions()
            .filter_map(|(index, action)| if let Action::Shell(line) = action { Some((index, line)) } else { None })
    }

    /// The folder that this hook's globs are relative to, in the worktree that the event is in.
    pub fn root(&self) -> &str {
        let holding = self.roots.iter().filter(|root| below(&self.cwd, root).is_some());
        holding.max_by_key(|root| root.len()).or(self.roots.first()).map_or("/", String::as_str)
    }

    /// The absolute path of a file that is given relative to [`Context::root`].
    pub fn in_root(&self, file: &str) -> std::path::PathBuf {
        std::path::Path::new(self.root()).join(file)
    }

    /// `path` without the root in front, for messages.
    pub fn shorten<'a>(&self, path: &'a str) -> &'a str {
        below(path, self.root()).filter(|rest| !rest.is_empty()).unwrap_or(path)
    }

    pub fn anchors(&self) -> Anchors<'_> {
        Anchors { roots: &self.roots, home: self.home.as_deref() }
    }

    /// Whether `path` matches under either of its names.
    pub fn matches(&self, globs: &Globs, path: &Path) -> bool {
        path.names().any(|name| globs.matches(name, self.anchors()))
    }
}

impl Event {
    /// Every value of [`Event::name`].
    #[rustfmt::skip]
    pub const NAMES: [&str; 14] = [
        "session-start", "session-resume", "prompt", "pre-tool", "permission-request", "post-tool", "post-response",
        "notification", "pre-compact", "turn-end", "subagent-end", "cancel", "session-end", "other",
    ];

    /// As in a config's `on`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::SessionStart => "session-start",
            Self::SessionResume => "session-resume",
            Self::Prompt(_) => "prompt",
            Self::PreTool(_) => "pre-tool",
            Self::PermissionRequest(_) => "permission-request",
            Self::PostTool(_) => "post-tool",
            Self::PostResponse => "post-response",
            Self::Notification(_) => "notification",
            Self::PreCompact => "pre-compact",
            Self::TurnEnd(_) => "turn-end",
            Self::SubagentEnd(_) => "subagent-end",
            Self::Cancel => "cancel",
            Self::SessionEnd => "session-end",
            Self::Other(_) => "other",
        }
    }
}

impl Path {
    /// As written, and with links followed if that differs. A guard should hold for both.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.written.as_str()).chain((self.resolved != self.written).then_some(self.resolved.as_str()))
    }

    /// Whether either name ends with `suffix`.
    pub fn ends_with(&self, suffix: &str) -> bool {
        self.names().any(|name| name.ends_with(suffix))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.written)
    }
}

impl AsRef<std::path::Path> for Path {
    fn as_ref(&self) -> &std::path::Path {
        self.resolved.as_ref()
    }
}
