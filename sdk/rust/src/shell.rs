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

/// Text cut at blanks, quotes and operators: for a line that could not be followed, all that there is to go by.
pub fn loose_words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| c.is_whitespace() || "'\"`;&|<>()=\\{},$".contains(c));
    pieces.flat_map(|piece| piece.split(":-")).filter(|word| !word.is_empty())
}

impl CommandLine {
    /// Each of its [`loose_words`], taken as a path.
    pub fn loose_paths(&self, ctx: &Context) -> Vec<Path> {
        let text = self.text.replace("${HOME}", "~").replace("$HOME", "~").replace("~\"/", "~/");
        let path = |word| {
            let name = paths::normalize(&paths::absolute(word, &self.cwd, ctx.home.as_deref()));
            Path { written: name.clone(), resolved: name }
        };
        std::collections::BTreeSet::from_iter(loose_words(&text)).into_iter().map(path).collect()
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
