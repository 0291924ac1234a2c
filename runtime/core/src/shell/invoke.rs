//! Starts one command: records it, and follows it into whatever it runs in turn.

use super::arguments::Arguments;
use super::evaluate::{Evaluator, Flow};
use super::programs::{self, Program, Role};
use super::{Access, Certainty, Command, MAX_COMMANDS, MAX_DEPTH, Redirection, Word, escapes};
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
        let cost =
            words.iter().map(|word| word.text.len() + 4 * word.from.len() + 32).sum::<usize>() + 8 * input.from.len();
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
            self.set_positional(started.words, 1);
            let output = self.as_child(started, |shell| shell.statement(&body, started.input));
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

    fn builtin(&mut self, Started { name, words, input, .. }: &Started) -> Option<Flow> {
        let printed =
            |text: Option<String>| Flow { text: text.filter(|_| words.iter().all(Word::is_known)), from: Vec::new() };
        // These change what later names or descriptors mean.
        let has = |option: &str| words.iter().any(|word| word.text == option);
        let opens = name == "exec" && (words.is_empty() || words[0].text.starts_with('{'));
        self.budget.allows(
            !(opens
                || name == "enable"
                || (name == "alias" && !words.is_empty())
                || (name == "hash" && has("-p"))
                || (name == "mapfile" && has("-C"))),
        );
        Some(match name.as_str() {
            "cd" | "pushd" | "popd" => self.change_folder(name, words),
            "pwd" => Flow::of(self.scope.get("PWD")?.pop()?),
            "which" => printed(Some(format!("/usr/bin/{}", words.first()?.text))),
            "cat" if words.iter().all(|word| word.text == "-") => Flow { text: input.text.clone(), from: Vec::new() },
            "echo" => {
                let is_option = |word: &&Word| {
                    word.text.len() > 1
                        && word.text.starts_with('-')
                        && word.text[1..].chars().all(|letter| "neE".contains(letter))
                };
                let (options, rest) = words.split_at(words.iter().take_while(is_option).count());
                let text = Word::joined(rest, " ").text + "\n";
                printed(Some(if options.iter().any(|option| option.text.contains('e')) {
                    escapes::c_style(&text, true)
                } else {
                    text
                }))
            }
            "printf" => {
                let arguments = Arguments::split(words, &["-v"], true);
                let operands: Vec<_> = arguments.operands.iter().map(|word| word.text.as_str()).collect();
                let output = printed(escapes::printf(operands.first()?, &operands[1..], self.budget.bytes));
                match arguments.value("-v") {
                    Some(variable) => {
                        self.set_from(&variable.text, &Flow { from: Word::joined(words, "").from, ..output })
                    }
                    None => output,
                }
            }
            "read" | "mapfile" | "readarray" => {
                let names = Arguments::split(words, &["-p -d -n -N -u -C -c"], false).operands;
                let line = input
                    .text
                    .as_ref()
                    .and_then(|text| text.lines().next())
                    .filter(|_| names.len() == 1)
                    .map(String::from);
                let value = Flow { text: line, from: [&input.from[..], &[self.next_index() - 1]].concat() };
                names.iter().for_each(|name| drop(self.set_from(&name.text, &value)));
                Flow::silent()
            }
            "unset" => {
                words.iter().for_each(|name| self.scope.set(&name.text, Vec::new()));
                Flow::silent()
            }
            _ => return None,
        })
    }

    fn set_from(&mut self, name: &str, flow: &Flow) -> Flow {
        let value = flow.text.as_ref().map_or_else(|| Word::unknown(format!("${name}"), Vec::new()), Word::exact);
        self.scope.set(name, vec![Word { from: flow.from.clone(), ..value }]);
        Flow::silent()
    }

    fn change_folder(&mut self, name: &str, words: &[Word]) -> Flow {
        let target = match Arguments::split(words, &[], false).operands.into_iter().next() {
            _ if name == "popd" => self.scope.get("OLDPWD"),
            Some(word) if word.text == "-" => self.scope.get("OLDPWD"),
            Some(word) => Some(vec![word]),
            None => self.scope.get("HOME"),
        };
        let folder = target
            .and_then(|mut targets| targets.pop())
            .filter(|word| word.certainty == Certainty::Exact)
            .and_then(|word| self.path_of(&word));
        if folder.as_ref().is_some_and(|folder| !self.is_folder(folder)) {
            self.stranded.extend(self.scope.folders.clone());
        }
        self.scope.change_folder(vec![folder]);
        Flow::silent()
    }

    fn set_positional(&mut self, words: &[Word], first: usize) {
        for (number, word) in (first..10).zip(words) {
            self.scope.set(&number.to_string(), vec![word.clone()]);
        }
        let all = words.get(1 - first..).filter(|all| !all.is_empty()).map(<[Word]>::to_vec);
        all.into_iter().for_each(|all| ["@", "*"].into_iter().for_each(|name| self.scope.set(name, all.clone())));
    }

    pub(super) fn as_child<T>(&mut self, started: &Started, run: impl FnOnce(&mut Self) -> T) -> T {
        let parent = self.parent.replace(started.index as u32);
        let result = run(self);
        self.parent = parent;
        result
    }

    /// Code in the shell's own language is followed, where it is known.
    fn run_code(&mut self, started: &Started, code: Flow, is_shell: bool) -> Option<Flow> {
        self.commands[started.index].runs_output_of.extend(&code.from);
        if is_shell && code.text.is_none() && matches!(started.name.as_str(), "eval" | "source" | ".") {
            self.scope.doubt();
        }
        // Code from a file or a program is that file's or program's business. From nowhere, it is a gap.
        let is_named = self.commands[started.index].script.as_ref().is_some_and(|script| !script.starts_with("/dev/"));
        self.budget.allows(
            !is_shell
                || code.text.is_some()
                || !code.from.is_empty()
                || is_named
                || self.commands[started.index].files.iter().any(|file| file.certainty == Certainty::Exact),
        );
        let text = code.text.filter(|text| {
            is_shell && (!text.starts_with("#!") || text.lines().next().is_some_and(|line| line.contains("sh")))
        })?;
        let input = if started.input.text.as_ref() == Some(&text) { Flow::default() } else { started.input.clone() };
        let run = |shell: &mut Self| shell.as_child(started, |shell| shell.line(&text, &input));
        Some(if matches!(started.name.as_str(), "eval" | "source" | ".") { run(self) } else { self.in_subshell(run) })
    }

    fn run_more(&mut self, started: &Started, program: &Program, arguments: &Arguments) -> Option<Flow> {
        // What is unknown in a line stands as it was written, and so is unknown again when the line is read.
        let line = |word: &Word| Flow {
            text: Some(word.text.clone()).filter(|_| word.is_known() || word.text.contains(' ')),
            from: word.from.clone(),
        };
        let operands = &arguments.operands[..];
        match program.role {
            Role::Wrapper(own) => {
                let anywhere = Arguments::split(started.words, &program.options_with_values(), false);
                if let Some(code) = if own > 0 { &anywhere } else { arguments }.value(program.code) {
                    return self.run_code(started, line(code), true);
                }
                let rest = operands.get(own..)?;
                let (settings, command) = rest.split_at(
                    rest.iter()
                        .take_while(|word| {
                            word.text == "-" || word.text.split('/').next().is_some_and(|head| head.contains('='))
                        })
                        .count(),
                );
                if command.is_empty() && (started.name == "su" || arguments.has("-s -i --shell --login")) {
                    return self.run_code(started, started.input.clone(), true);
                }
                let run = |shell: &mut Self| {
                    for (word, (name, value)) in
                        settings.iter().filter_map(|word| Some((word, word.text.split_once('=')?)))
                    {
                        shell.scope.set(name, vec![word.with_text(value)]);
                    }
                    shell.as_child(started, |shell| shell.start(command.to_vec(), &[], started.input))
                };
                Some(if matches!(started.name.as_str(), "command" | "builtin" | "time") {
                    run(self)
                } else {
                    self.in_subshell(run)
                })
            }
            Role::Line if started.name == "tmux" => {
                self.run_code(started, line(started.words.last().filter(|last| last.text.contains(' '))?), true)
            }
            Role::Line if started.name == "trap" => self.run_code(started, line(operands.first()?), true),
            Role::Line => {
                let end = operands.iter().position(|word| word.text.starts_with(":::")).unwrap_or(operands.len());
                let joined = Word::joined(&operands[..end], " ");
                let text = match operands.get(end + 1) {
                    Some(first) if joined.text.contains("{}") => joined.text.replace("{}", &first.text),
                    Some(first) => format!("{} {}", joined.text, first.text),
                    None => joined.text.clone(),
                };
                self.run_code(started, line(&joined.with_text(text)), true)
            }
            Role::Xargs => {
                let items = match &started.input.text {
                    Some(text) => text
                        .split_whitespace()
                        .take(MAX_COMMANDS)
                        .map(|item| Word { from: started.input.from.clone(), ..Word::exact(item) })
                        .collect(),
                    None => vec![self.found_by(started.input)],
                };
                let marker = arguments
                    .value(program.code)
                    .map(|marker| marker.text.as_str())
                    .or(arguments.has("-i").then_some("{}"));
                match marker {
                    _ if items.is_empty() && arguments.has("-r --no-run-if-empty") => None,
                    Some(marker) => items
                        .iter()
                        .take(8)
                        .map(|item| self.start_for_item(started, operands, marker, item))
                        .reduce(Flow::then),
                    None if operands.is_empty() => None,
                    None => Some(
                        self.as_child(started, |shell| shell.start([operands, &items].concat(), &[], &Flow::default())),
                    ),
                }
            }
            Role::Shell if arguments.has("-c") => self.in_subshell(|shell| {
                shell.set_positional(operands.get(1..)?, 0);
                shell.run_code(started, line(operands.first()?), true)
            }),
            Role::Shell | Role::Interpreter => {
                let is_shell = program.role == Role::Shell;
                if arguments.has(program.code) {
                    return self.run_code(
                        started,
                        Flow::unknown(arguments.values(program.code).flat_map(|code| code.from.clone()).collect()),
                        false,
                    );
                }
                let script = operands
                    .first()
                    .filter(|script| !arguments.has("-s") && !matches!(script.text.as_str(), "-" | "/dev/stdin"));
                let code = script.map_or_else(|| started.input.clone(), |script| self.content_of(script));
                if let Some(script) = script {
                    self.touch(started.index, Access::Read, script, false);
                    self.commands[started.index].script = self.path_of(script);
                }
                self.run_code(started, code, is_shell && !arguments.has("-n"))
            }
            Role::Files(Access::Write) if started.name == "tee" => {
                Some(Flow { text: started.input.text.clone(), from: Vec::new() })
            }
            Role::Files(Access::Read) if started.name == "cat" => {
                operands.iter().map(|file| self.content_of(file)).reduce(Flow::then)
            }
            _ => None,
        }
    }

    /// Starts `words` with `item` in place of `marker`, as `xargs -I` and `find -exec` do.
    pub(super) fn start_for_item(&mut self, started: &Started, words: &[Word], marker: &str, item: &Word) -> Flow {
        let fill = |word: &Word| match word.text.contains(marker) && !marker.is_empty() {
            // Inside a longer word it may be code, where the item is data all the same.
            true if word.text.contains(' ') => {
                word.with_text(word.text.replace(marker, if item.is_known() { &item.text } else { "$ITEM" }))
            }
            true => Word {
                certainty: word.certainty.max(item.certainty),
                ..item.with_text(word.text.replace(marker, &item.text))
            },
            false => word.clone(),
        };
        if !self.budget.spend(words.iter().map(|word| word.text.matches(marker).count() * item.text.len()).sum()) {
            return Flow::default();
        }
        let words = words.iter().map(fill).collect();
        self.as_child(started, |shell| shell.in_subshell(|shell| shell.start(words, &[], &Flow::default())))
    }

    /// The absolute path that a word names, if that is known.
    pub(super) fn path_of(&self, word: &Word) -> Option<String> {
        let folder = if word.text.starts_with('/') { "/" } else { self.scope.folders[0].as_deref()? };
        word.is_known().then(|| paths::normalize(&paths::absolute(&word.text, folder, None)))
    }
}
