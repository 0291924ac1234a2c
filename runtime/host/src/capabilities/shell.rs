//! The `shell` interface, over [`tenter_core::shell`].

use crate::sandbox::bindings::shell as wit;
use crate::sandbox::{Call, convert};
use tenter_core::shell::{Access, Certainty, Command, FileUse, Redirection, Word};
use tenter_core::tools::Action;

impl wit::Host for Call {
    fn analyze(&mut self, action: u32) -> Option<wit::Script> {
        let Action::Shell(line) = self.invocation.event.actions().get(action as usize)? else { return None };
        let script = line.script(&self.invocation.scene);
        Some(wit::Script { commands: script.commands.iter().map(command).collect(), complete: script.complete })
    }
}

fn command(command: &Command) -> wit::Command {
    let redirection = |it: &Redirection| wit::Redirection {
        access: access(it.access),
        appends: it.appends,
        target: word(&it.target),
    };
    let file = |it: &FileUse| wit::FileUse {
        access: access(it.access),
        path: convert::path(&it.path),
        certainty: certainty(it.certainty),
        recursive: it.recursive,
    };
    wit::Command {
        name: command.name.clone(),
        program: word(&command.program),
        arguments: command.arguments.iter().map(word).collect(),
        cwd: command.cwd.clone(),
        redirections: command.redirections.iter().map(redirection).collect(),
        files: command.files.iter().map(file).collect(),
        piped_from: command.piped_from.clone(),
        inputs: command.inputs.clone(),
        runs_output_of: command.runs_output_of.clone(),
        run_by: command.run_by,
        multiplies: command.multiplies,
    }
}

fn word(word: &Word) -> wit::Word {
    wit::Word { text: word.text.clone(), certainty: certainty(word.certainty) }
}

fn certainty(certainty: Certainty) -> wit::Certainty {
    match certainty {
        Certainty::Exact => wit::Certainty::Exact,
        Certainty::Pattern => wit::Certainty::Pattern,
        Certainty::Unknown => wit::Certainty::Unknown,
    }
}

fn access(access: Access) -> wit::Access {
    match access {
        Access::Read => wit::Access::Read,
        Access::Write => wit::Access::Write,
        Access::Delete => wit::Access::Delete,
        Access::Mention => wit::Access::Mention,
    }
}
