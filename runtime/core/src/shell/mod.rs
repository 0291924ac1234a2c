//! What a shell command line would do, worked out without running it.
//!
//! `parse` turns the text into the statements of `syntax`. `evaluate` walks them, following variables, folders and
//! pipes, with `expand` for words. `invoke` starts each command: one of the shell's `builtins`, or a row of `programs`,
//! the table that `files` and `wrappers` apply. Where a line can go more than one way, every way is listed.

mod arguments;
mod builtins;
mod escapes;
mod evaluate;
mod expand;
mod files;
mod invoke;
mod parse;
mod programs;
mod scope;
mod syntax;
mod words;
mod wrappers;

use crate::paths::{FilePath, Locator};
use serde::Serialize;
use std::time::{Duration, Instant};

/// Of the line, and of all text that expanding and evaluating it produces.
const MAX_BYTES: usize = 8 << 20;
const MAX_DEPTH: usize = 60;
const MAX_COMMANDS: usize = 2000;
/// Of one `for` or `xargs -I`.
const MAX_TURNS: usize = 256;
const MAX_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, Serialize)]
pub struct Script {
    /// In the order in which they would start. A substitution comes before the command that uses it.
    pub commands: Vec<Command>,
    /// False if commands may be missing: a part did not parse, cannot be followed, or ran into a bound.
    pub complete: bool,
}

/// One program with its arguments. Other commands are named by their index in [`Script::commands`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Command {
    /// The program without its folder. Empty for a bare redirection.
    pub name: String,
    pub program: Word,
    pub arguments: Vec<Word>,
    /// `None` after a `cd` to somewhere unknown.
    pub cwd: Option<String>,
    pub redirections: Vec<Redirection>,
    pub files: Vec<FileUse>,
    /// The commands whose output is its standard input.
    pub piped_from: Vec<u32>,
    /// The commands whose output reaches it in any way: a pipe, a substitution, a variable or a file.
    pub inputs: Vec<u32>,
    /// The commands whose output it runs as code.
    pub runs_output_of: Vec<u32>,
    /// The file that it runs, where the line names one: the program itself, or an interpreter's script.
    pub script: Option<String>,
    /// The wrapper or shell that starts it.
    pub run_by: Option<u32>,
    /// It is started in the background again and again, without end.
    pub multiplies: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Certainty {
    #[default]
    Exact,
    /// It holds wildcards.
    Pattern,
    /// A part of it cannot be known, and stands as it was written.
    Unknown,
}

/// A word after quotes, escapes and known variables.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Word {
    pub text: String,
    pub certainty: Certainty,
    /// The commands whose output went into it.
    pub from: Vec<u32>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Redirection {
    /// `Read` or `Write`.
    pub access: Access,
    pub appends: bool,
    pub target: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Read,
    Write,
    /// Removed, or moved away.
    Delete,
    /// An argument that looks like a path, of a program that is not in the table.
    Mention,
}

/// A pattern is listed as it is, and then once for each file that it matches now.
#[derive(Clone, Debug, Serialize)]
pub struct FileUse {
    pub access: Access,
    pub path: FilePath,
    pub certainty: Certainty,
    /// It takes in everything below the path too.
    pub recursive: bool,
}

/// Analyses a line as bash would run it in `cwd`.
pub fn analyze(line: &str, cwd: &str, locator: &dyn Locator) -> Script {
    analyze_with(line, cwd, &[], locator)
}

/// [`analyze`], where more variables than `HOME` are known.
pub fn analyze_with(line: &str, cwd: &str, variables: &[(&str, &str)], locator: &dyn Locator) -> Script {
    evaluate::Evaluator::new(locator).run(line, cwd, variables)
}

/// `word` as one word of a shell line. A `$` is kept apart from what follows, since some agents expand variables in
/// their settings before any shell sees them.
pub fn quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:@%+,".contains(c)) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', "'\\''").replace('$', "$''"))
}

/// What is left of the bounds on one analysis.
struct Budget {
    bytes: usize,
    deadline: Instant,
    complete: bool,
}

impl Budget {
    fn new() -> Self {
        Self { bytes: MAX_BYTES, deadline: Instant::now() + MAX_TIME, complete: true }
    }

    /// Whether there was room for this much more work.
    fn spend(&mut self, bytes: usize) -> bool {
        let left = self.bytes.checked_sub(bytes).filter(|_| Instant::now() < self.deadline);
        self.bytes = left.unwrap_or(0);
        self.allows(left.is_some())
    }

    fn allows(&mut self, within_bounds: bool) -> bool {
        self.complete &= within_bounds;
        within_bounds
    }
}

impl Word {
    fn exact(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn unknown(text: impl Into<String>, from: Vec<u32>) -> Self {
        Self { text: text.into(), certainty: Certainty::Unknown, from }
    }

    /// The unknown value of a variable.
    fn variable(name: &str) -> Self {
        Self::unknown(format!("${name}"), Vec::new())
    }

    fn is_known(&self) -> bool {
        self.certainty != Certainty::Unknown
    }

    /// Of a copy, in the budget's bytes.
    fn cost(&self) -> usize {
        self.text.len() + 4 * self.from.len() + 32
    }

    /// Another text from the same source.
    fn with_text(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), certainty: self.certainty, from: self.from.clone() }
    }

    fn append(&mut self, other: &Self) {
        self.text += &other.text;
        self.certainty = self.certainty.max(other.certainty);
        self.from.extend(&other.from);
        self.from.sort_unstable();
        self.from.dedup();
    }

    fn joined(words: &[Self], separator: &str) -> Self {
        let mut all = Self::default();
        for (index, word) in words.iter().enumerate() {
            all.text += if index == 0 { "" } else { separator };
            all.append(word);
        }
        all
    }
}

#[cfg(test)]
mod tests;
