//! What a command line would do, worked out by tenter without running it.

use crate::Context;
pub use crate::bindings::tenter::hook::shell::{Access, Certainty, Command, FileUse, Redirection, Script, Word};

/// The shell action at this index.
pub fn analyze(action: u32) -> Option<Script> {
    crate::host::shell::analyze(action)
}

impl Context {
    /// The commands that the call's command lines would run.
    pub fn commands(&self) -> impl Iterator<Item = Command> {
        self.command_lines().filter_map(|(index, _)| analyze(index)).flat_map(|script| script.commands)
    }
}

impl Command {
    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        self.arguments.iter().map(|word| word.text.as_str())
    }

    /// Whether it is the program in `phrase`, with the other words of `phrase` among its arguments in that order.
    /// So `git -C web push -u` is `git push`.
    pub fn is(&self, phrase: &str) -> bool {
        let (mut wanted, mut given) = (phrase.split_whitespace(), self.words());
        wanted.next() == Some(&self.name) && wanted.all(|word| given.any(|argument| argument == word))
    }
}
