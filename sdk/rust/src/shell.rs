//! What a command line would do, worked out by tenter without running it.

pub use crate::bindings::tenter::hook::shell::{Access, Certainty, Command, FileUse, Redirection, Script, Word};
use crate::{CommandLine, Context, Path, paths};

/// The shell action at this index.
pub fn analyze(action: u32) -> Option<Script> {
    crate::host::shell::analyze(action)
}

impl Context {
    /// The commands that the call's command lines would run.
    pub fn commands(&self) -> impl Iterator<Item = Command> {
        self.command_lines().filter_map(|(index, _)| analyze(index)).flat_map(|script| script.commands)
    }

    /// False if a line could not be followed to its end, so that [`Context::commands`] may lack some.
    pub fn commands_complete(&self) -> bool {
        self.command_lines().all(|(index, _)| analyze(index).is_some_and(|script| script.complete))
    }
}

/// For a line that could not be followed, all that there is to go by.
impl CommandLine {
    /// Its text, cut at blanks, quotes and operators.
    pub fn loose_words(&self) -> impl Iterator<Item = &str> {
        self.text.split(|c: char| c.is_whitespace() || "'\"`;&|<>()=".contains(c)).filter(|word| !word.is_empty())
    }

    /// Each of those words, taken as a path.
    pub fn loose_paths(&self, ctx: &Context) -> impl Iterator<Item = Path> {
        std::collections::BTreeSet::from_iter(self.loose_words()).into_iter().map(|word| {
            let word = word.replacen("${HOME}", "~", 1).replacen("$HOME", "~", 1);
            let name = paths::normalize(&paths::absolute(&word, &self.cwd, ctx.home.as_deref()));
            Path { written: name.clone(), resolved: name }
        })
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
