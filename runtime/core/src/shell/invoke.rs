//! Starts one command: records it, and follows it into whatever it runs in turn.

use super::arguments::Arguments;
use super::evaluate::{Evaluator, Flow};
use super::programs::{self, Program, Role};
use super::{Command, MAX_COMMANDS, MAX_DEPTH, Redirection, Word};
use crate::paths;

/// The command being started.
pub(super) struct Started<'a> {
    pub index: usize,
    pub name: String,
    pub words: &'a [Word],
    pub input: &'a Flow,
}

impl Evaluator<'_> {
    /// Starts it in each folder that the shell may be in, and returns what it prints.
    pub(super) fn start(&mut self, words: Vec<Word>, redirections: &[(Redirection, bool)], input: &Flow) -> Flow {
        if words.is_empty() && redirections.is_empty() {
            return Flow::silent();
        }
        if self.scope.folders.len() == 1 {
            return self.start_here(&words, redirections, input);
        }
        let (mut ends, mut output) = (Vec::new(), Flow::default());
        for folder in self.scope.folders.clone() {
            self.scope.folders = vec![folder];
            output = output.then(self.start_here(&words, redirections, input));
            ends.append(&mut self.scope.folders);
        }
        self.scope.add_folders(ends);
        output
    }

    fn start_here(&mut self, words: &[Word], redirections: &[(Redirection, bool)], input: &Flow) -> Flow {
        let cost = words.iter().map(Word::cost).sum::<usize>() + 8 * input.from.len();
        if !self.budget.allows(self.commands.len() < MAX_COMMANDS && self.depth < MAX_DEPTH)
            || !self.budget.spend(cost + input.text.as_ref().map_or(0, String::len))
        {
            return Flow::default();
        }
        let (program, arguments) =
            words.split_first().map_or((Word::default(), words), |(program, rest)| (program.clone(), rest));
        let name = if program.is_known() { program.text.rsplit('/').next().unwrap_or_default() } else { &program.text };
        let started = Started { index: self.commands.len(), name: name.into(), words: arguments, input };
        self.commands.push(Command {
            name: started.name.clone(),
            runs_output_of: program.from.clone(),
            program: program.clone(),
            arguments: arguments.to_vec(),
            cwd: self.scope.folders[0].clone(),
            redirections: redirections.iter().map(|(redirection, _)| redirection.clone()).collect(),
            piped_from: input.from.clone(),
            inputs: words.iter().flat_map(|word| &word.from).chain(&input.from).copied().collect(),
            run_by: self.parent,
            script: self.path_of(&program).filter(|_| program.text.contains('/')),
            ..Command::default()
        });
        if program.text.contains('/')
            && let script = self.content_of(&program)
            && !script.from.is_empty()
        {
            self.run_code(&started, script, true);
        }
        let printed = self.deeper(|shell| if words.is_empty() { Some(input.clone()) } else { shell.follow(&started) });
        let mut output = printed.unwrap_or_default();
        output.from.push(started.index as u32);
        let mut is_redirected = false;
        for (Redirection { access, appends, target }, main) in redirections {
            self.touch(started.index, *access, target, false);
            if *main && let Some(path) = self.path_of(target) {
                let earlier = self.written.remove(&path).filter(|_| *appends).unwrap_or_else(Flow::silent);
                self.written.insert(path, earlier.then(output.clone()));
                is_redirected = true;
            }
        }
        let command = &mut self.commands[started.index];
        for indices in [&mut command.inputs, &mut command.piped_from, &mut command.runs_output_of] {
            indices.retain(|index| (*index as usize) < started.index);
            indices.sort_unstable();
            indices.dedup();
        }
        if is_redirected { Flow::silent() } else { output }
    }

    /// What it prints, where more is known of that than that it comes from this command.
    fn follow(&mut self, started: &Started) -> Option<Flow> {
        if let Some(body) = self.functions.get(&started.name).cloned() {
            if let Some((_, forks)) = self.calls.iter().find(|(name, _)| *name == started.name) {
                self.commands[started.index].multiplies = self.forks > *forks;
                return None;
            }
            self.calls.push((started.name.clone(), self.forks));
            let callers = self.scope.lists("@").map_or_else(|| vec![vec![Word::variable("@")]], |lists| lists.to_vec());
            self.set_positional(vec![started.words.to_vec()]);
            let output = self.as_child(started, |shell| shell.statement(&body, started.input));
            self.set_positional(callers);
            self.calls.pop();
            return Some(output);
        }
        if let Some(output) = self.builtin(started) {
            return Some(output);
        }
        let (program, words, folder) = self.recognise(started);
        let Some(program) = program else {
            self.mention(started.index, started.words);
            return None;
        };
        let runs_more =
            matches!(program.role, Role::Wrapper(_) | Role::Line | Role::Xargs | Role::Shell | Role::Interpreter);
        let arguments = Arguments::split(&words, &program.options_with_values(), runs_more);
        if arguments.has(program.inert) || (arguments.has("--help --version") && program.role != Role::Find) {
            return None;
        }
        let folder = folder.or(arguments.value(program.folder).filter(|_| runs_more).cloned());
        let work = |shell: &mut Self| {
            shell.use_files(started, program, &arguments);
            shell.run_more(started, program, &arguments)
        };
        match folder {
            Some(folder) => self.in_subshell(|shell| {
                shell.scope.change_folder(vec![shell.path_of(&folder)]);
                work(shell)
            }),
            None => work(self),
        }
    }

    /// The table's entry, the words that it applies to, and the folder that git was told to work in.
    fn recognise(&mut self, started: &Started) -> (Option<&'static Program>, Vec<Word>, Option<Word>) {
        if let Some(program) = programs::find(&started.name) {
            return (Some(program), started.words.to_vec(), None);
        }
        let before = Arguments::split(started.words, &[programs::GIT_OPTIONS], true);
        let Some((subcommand, rest)) = before.operands.split_first() else { return (None, Vec::new(), None) };
        let alias = format!("alias.{}=", subcommand.text);
        if started.name == "git"
            && let Some(line) =
                before.values("-c").find_map(|setting| Some(setting.with_text(setting.text.strip_prefix(&alias)?)))
        {
            let text = line.text.strip_prefix('!').map_or_else(|| format!("git {}", line.text), String::from);
            self.run_code(started, Flow { text: Some(text), from: line.from }, true);
        }
        (programs::find(&format!("{} {}", started.name, subcommand.text)), rest.to_vec(), before.value("-C").cloned())
    }

    pub(super) fn set_positional(&mut self, lists: Vec<Vec<Word>>) {
        self.budget.spend(lists.iter().flatten().map(Word::cost).sum());
        for number in 1..10 {
            let name = number.to_string();
            let value = |list: &Vec<Word>| list.get(number - 1).cloned().unwrap_or_else(|| Word::variable(&name));
            let mut values: Vec<_> = lists.iter().map(value).collect();
            values.dedup();
            self.scope.set(&name, values);
        }
        self.scope.set_lists("@", lists);
    }

    pub(super) fn as_child<T>(&mut self, started: &Started, run: impl FnOnce(&mut Self) -> T) -> T {
        let parent = self.parent.replace(started.index as u32);
        let result = run(self);
        self.parent = parent;
        result
    }

    /// The absolute path that a word names, if that is known.
    pub(super) fn path_of(&self, word: &Word) -> Option<String> {
        let folder = if word.text.starts_with('/') { "/" } else { self.scope.folders[0].as_deref()? };
        word.is_known().then(|| paths::normalize(&paths::absolute(&word.text, folder, None)))
    }
}
