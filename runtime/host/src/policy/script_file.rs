//! How a native hook's script is started, and why one cannot be.

use crate::platform::{files, process};
use std::io::{self, ErrorKind};
use tenter_core::paths::{self, AbsolutePath};
use tenter_core::text_file;

/// For a script with no `#!` line.
const INTERPRETERS: [(&[&str], &[&str]); 5] = [
    (&[".js", ".mjs", ".cjs"], &["node"]),
    (&[".ts", ".mts", ".cts"], &["bun", "run"]),
    (&[".py"], &["python3"]),
    (&[".ps1"], &["pwsh", "-File"]),
    (&[".sh", ".bash", ".zsh", ""], &["bash"]),
];
/// Those that take a carriage return for a part of a word.
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "ash"];

/// A file that a hook runs.
pub struct ScriptFile {
    pub path: AbsolutePath,
    pub started: Started,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Started {
    /// tenter reads its `#!` line.
    ByTenter,
    /// The kernel does.
    AsProgram,
    /// Nothing does.
    ByInterpreter,
}

/// The program and arguments with which tenter starts the script at `path`.
pub fn command(path: AbsolutePath) -> Result<Vec<String>, String> {
    let script = ScriptFile { path, started: Started::ByTenter };
    script.fault().map_or(Ok(()), Err)?;
    let head = script.head().unwrap_or_default();
    let is_batch_file = cfg!(windows) && [".cmd", ".bat"].iter().any(|ending| script.path.ends_with(ending));
    let is_binary =
        (head.contains('\0') || is_batch_file) && !head.starts_with("#!") && process::is_executable(&script.path);
    let words = if is_binary { Vec::new() } else { interpreter(&script.path, &head) };
    Ok(words.into_iter().map(String::from).chain([script.path.to_shown()]).collect())
}

/// The words to put before a script that starts with `head`: those of its `#!` line, or else those for its ending.
pub(super) fn interpreter<'a>(path: &str, head: &'a str) -> Vec<&'a str> {
    let by_ending = || {
        let known = INTERPRETERS.iter().find(|(endings, _)| endings.iter().any(|ending| path.ends_with(ending)));
        known.map(|(_, words)| words.to_vec()).unwrap_or_default()
    };
    interpreter_line(head).unwrap_or_else(by_ending)
}

impl ScriptFile {
    /// What keeps it from running, if anything does.
    pub fn fault(&self) -> Option<String> {
        self.own_fault().or_else(|| self.missing_interpreter())
    }

    /// What would keep it from running on any machine.
    pub fn own_fault(&self) -> Option<String> {
        let path = &self.path;
        let head = match self.head() {
            Ok(head) => head,
            Err(error) if error.kind() == ErrorKind::NotFound => return Some(format!("{path} does not exist")),
            Err(error) => return Some(format!("{path}: {error}")),
        };
        let interpreter = interpreter_line(&head).map(|words| words[0]);
        let language = match interpreter {
            Some(program) => paths::split(program).1,
            None => paths::split(path).1.rsplit_once('.').map_or("sh", |(_, ending)| ending),
        };
        let minds_line_endings =
            SHELLS.contains(&language) || (self.started == Started::AsProgram && head.starts_with("#!"));
        // Git Bash takes them, and git gives them to every script that it checks out there.
        if minds_line_endings && !cfg!(windows) && !head.contains('\0') && text_file::has_crlf(&head) {
            return Some(format!("{path} has Windows line endings; save it with LF"));
        }
        // The kernel does not see the `#!`, and the script is given to `sh`.
        let has_hidden_line = text_file::has_bom(&head) && text_file::without_bom(&head).starts_with("#!");
        if self.started == Started::AsProgram && has_hidden_line && !SHELLS.contains(&language) {
            return Some(format!("{path} starts with a byte-order mark; save it without one"));
        }
        if self.started == Started::AsProgram && !process::is_executable(path) {
            return Some(format!("{path} is not executable; use `chmod +x`"));
        }
        None
    }

    fn missing_interpreter(&self) -> Option<String> {
        let (path, head) = (&self.path, self.head().ok()?);
        let interpreter = interpreter_line(&head).map(|words| words[0]);
        let is_installed = |program: &&str| {
            process::find_program(program, &AbsolutePath::root(), None).is_ok_and(|path| path.to_os().exists())
        };
        let missing = interpreter.filter(|program| self.started != Started::ByInterpreter && !is_installed(program))?;
        Some(format!("the interpreter of {path}, `{missing}`, is not installed"))
    }

    fn head(&self) -> io::Result<String> {
        files::read_start(&self.path, 4096)
    }
}

/// The words of a `#!` line. `env` is left out, so that a missing interpreter is named as such.
fn interpreter_line(head: &str) -> Option<Vec<&str>> {
    let line = text_file::without_bom(head).strip_prefix("#!")?.lines().next()?;
    let words: Vec<_> = line.split_whitespace().collect();
    let skipped = words.iter().take_while(|word| word.ends_with("/env") || **word == "-S").count();
    match words.get(skipped) {
        Some(first) if !first.contains('=') && !first.starts_with('-') => Some(words[skipped..].to_vec()),
        _ if words.is_empty() => None,
        _ => Some(words),
    }
}
