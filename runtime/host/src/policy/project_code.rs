//! Whether an entry that the project did not write runs code that the project did.

use super::entry::Entry;
use super::named_files::NamedFiles;
use crate::platform::files;
use std::collections::BTreeSet;
use tenter_core::paths::{self, AbsolutePath};
use tenter_core::shell::{self, Access, Command};

/// Programs that run what the project's own files tell them to.
#[rustfmt::skip]
const TASK_RUNNERS: [&str; 23] = [
    "bun", "bundle", "cargo", "composer", "deno", "dotnet", "go", "gradle", "just", "make", "mise", "mix", "mvn", "nox",
    "npm", "npx", "pnpm", "pre-commit", "pytest", "rake", "task", "tox", "yarn",
];
/// With no script, they run their input.
const INTERPRETERS: [&str; 8] = ["bash", "dash", "ksh", "node", "perl", "ruby", "sh", "zsh"];
/// A root in which no project is.
const NO_PROJECT: &str = "/\u{1}";

impl Entry {
    /// What cannot be told counts as a yes.
    pub(crate) fn runs_project_code(&self, home: Option<&str>) -> bool {
        let root = &self.roots[0];
        let analyses = self.analyses(root, home);
        let is_open = |script: &shell::Script| script.gap.is_some() || script.commands.iter().any(chooses_in_project);
        if analyses.iter().any(is_open) || self.hook.lines().iter().any(|line| has_relative_path(line)) {
            return true;
        }
        // It runs in whichever worktree the event is in.
        let is_in_a_worktree = |rest: &str| self.roots.iter().any(|worktree| files::is_file(&worktree.join(rest)));
        let mut code = code_in(&analyses);
        code.retain(|path| match paths::below(path, root) {
            Some(rest) => is_in_a_worktree(rest),
            None => paths::is_within(path, &self.project.root) && files::is_file(path),
        });
        // An agent may be started in `/`. What the line names wherever it runs is not the project's choice.
        let wherever = || code_in(&self.analyses(&AbsolutePath::from_text(NO_PROJECT), home));
        !code.is_empty() && !code.is_subset(&wherever())
    }
}

fn code_in(analyses: &[shell::Script]) -> BTreeSet<AbsolutePath> {
    let mut code = NamedFiles::code_in(analyses).paths;
    for command in analyses.iter().flat_map(|script| &script.commands) {
        if has_no_script(command) && INTERPRETERS.contains(&command.name.as_str()) {
            let read = command.files.iter().filter(|file| file.access == Access::Read);
            code.extend(read.map(|file| file.path.written.clone()));
        }
    }
    code
}

/// A program that is named by its path counts as its own script.
fn has_no_script(command: &Command) -> bool {
    command.script.as_ref().is_none_or(|script| paths::split(script).1 == paths::split(&command.program.text).1)
}

fn chooses_in_project(command: &Command) -> bool {
    // Without a script, Python imports from the folder that it starts in, unless it is told not to.
    let is_isolating = |word: &str| word.starts_with('-') && !word.starts_with("--") && word.contains(['I', 'P']);
    let imports_from_there =
        command.name.starts_with("python") && !command.arguments.first().is_some_and(|word| is_isolating(&word.text));
    command.unknown_script.is_some()
        || (has_no_script(command) && (imports_from_there || TASK_RUNNERS.contains(&&*command.name)))
}

/// Whether it sets `PATH`, or one of its like, to something that is not a fixed folder.
fn has_relative_path(line: &str) -> bool {
    let values = line.split([' ', ';', '\n']).filter_map(|word| word.split_once("PATH="));
    let is_fixed = |folder: &str| {
        folder.starts_with(['/', '~'])
            || folder.starts_with("$HOME")
            || folder.contains("PATH")
            || folder.contains("TENTER_PACK")
    };
    values.flat_map(|(_, value)| value.split(':')).any(|folder| !is_fixed(folder.trim_matches(['"', '\''])))
}
