//! Commands that run other commands: wrappers, `xargs`, shells and interpreters.

use super::arguments::Arguments;
use super::evaluate::{Evaluator, Flow};
use super::invoke::Started;
use super::programs::{Program, Role};
use super::{Access, Certainty, MAX_COMMANDS, MAX_TURNS, Word};

impl Evaluator<'_> {
    /// Code in the shell's own language is followed, where it is known.
    pub(super) fn run_code(&mut self, started: &Started, code: Flow, is_shell: bool) -> Option<Flow> {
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

    pub(super) fn run_more(&mut self, started: &Started, program: &Program, arguments: &Arguments) -> Option<Flow> {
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
                let items: Vec<_> = match &started.input.text {
                    Some(text) => text
                        .split_whitespace()
                        .take(MAX_COMMANDS)
                        .map(|item| Word { from: started.input.from.clone(), ..Word::exact(item) })
                        .collect(),
                    None => self.found_by(started.input),
                };
                self.budget.allows(items.len() < MAX_COMMANDS);
                let marker = arguments
                    .value(program.code)
                    .map(|marker| marker.text.as_str())
                    .or(arguments.has("-i").then_some("{}"));
                match marker {
                    _ if items.is_empty() && arguments.has("-r --no-run-if-empty") => None,
                    Some(marker) => {
                        self.budget.allows(items.len() <= MAX_TURNS);
                        let turns = items.iter().take(MAX_TURNS);
                        turns.map(|item| self.start_for_item(started, operands, marker, item)).reduce(Flow::then)
                    }
                    None if operands.is_empty() => None,
                    None => Some(
                        self.as_child(started, |shell| shell.start([operands, &items].concat(), &[], &Flow::default())),
                    ),
                }
            }
            Role::Shell if arguments.has("-c") => self.in_subshell(|shell| {
                operands.get(1).into_iter().for_each(|name| shell.scope.set("0", vec![name.clone()]));
                shell.set_positional(vec![operands.get(2..).unwrap_or_default().to_vec()]);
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
}
