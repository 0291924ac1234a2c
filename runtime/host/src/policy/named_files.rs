//! The files that an entry's command lines name.

use super::Entry;
use crate::Folders;
use crate::script_files::{Script, Started};
use tenter_core::paths::{self, Locator};
use tenter_core::shell::{self, Access, Certainty, Command};

/// Knows the home folder, and leaves links and wildcards as they are written.
struct AsWritten<'a>(&'a Folders);

impl Locator for AsWritten<'_> {
    fn home(&self) -> Option<&str> {
        self.0.home.as_deref()
    }

    fn resolve(&self, path: &str) -> String {
        paths::normalize(path)
    }
}

impl Entry {
    fn commands(&self, folder: &str, folders: &Folders) -> Vec<Command> {
        let variables = [("CLAUDE_PROJECT_DIR", folder), ("WHYCODES_WORKING_DIR", folder)];
        self.hook
            .lines()
            .iter()
            .flat_map(|line| shell::analyze_with(line, folder, &variables, &AsWritten(folders)).commands)
            .collect()
    }

    /// The files that it runs, when it starts in `folder`.
    pub(crate) fn scripts(&self, folder: &str, folders: &Folders) -> Vec<Script> {
        let own = self.code_file(folders).map(|path| Script { path, started: Started::ByTenter });
        let named = |command: Command| {
            let path = command.script?;
            let is_program = command.program.text.contains('/') && paths::split(&path).1 == command.name;
            Some(Script { path, started: if is_program { Started::AsProgram } else { Started::ByInterpreter } })
        };
        let mut scripts: Vec<_> = self.commands(folder, folders).into_iter().filter_map(named).collect();
        scripts.extend(own);
        scripts
    }

    /// Every path that a word of its lines could be, but for those that the lines write to: a log is not code.
    pub(crate) fn named_files(&self, folders: &Folders) -> Vec<String> {
        let commands = self.commands(&self.roots[0], folders);
        let used =
            || commands.iter().flat_map(|command| &command.files).filter(|file| file.certainty == Certainty::Exact);
        let is_written = |path: &String| {
            used().any(|file| matches!(file.access, Access::Write | Access::Delete) && file.path.written == *path)
        };
        let arguments = commands.iter().flat_map(|command| {
            let words =
                command.arguments.iter().filter(|word| word.certainty == Certainty::Exact && word.text.len() < 4096);
            words.filter_map(|word| Some(paths::normalize(&paths::absolute(&word.text, command.cwd.as_deref()?, None))))
        });
        let others = arguments.chain(used().map(|file| file.path.written.clone())).filter(|path| !is_written(path));
        commands.iter().filter_map(|command| command.script.clone()).chain(others).collect()
    }
}
