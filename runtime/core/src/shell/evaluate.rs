//! Walks statements as the shell would, taking every branch.

use super::scope::Scope;
use super::syntax::{Assignment, Parts, Redirect, Statement};
use super::{Access, Budget, Command, MAX_DEPTH, MAX_TURNS, Redirection, Script, Word, parse};
use crate::paths::Locator;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// What goes through a pipe or lies in a file.
#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// Known for the likes of `echo` and here-documents.
    pub text: Option<String>,
    pub from: Vec<u32>,
}

impl Flow {
    pub fn unknown(from: Vec<u32>) -> Self {
        Self { text: None, from }
    }

    pub fn silent() -> Self {
        Self { text: Some(String::new()), from: Vec::new() }
    }

    pub fn of(word: Word) -> Self {
        Self { text: word.is_known().then_some(word.text), from: word.from }
    }

    pub fn then(mut self, next: Self) -> Self {
        self.from.extend(next.from);
        Self { text: self.text.zip(next.text).map(|(first, second)| first + &second), from: self.from }
    }
}

pub struct Evaluator<'a> {
    pub(super) locator: &'a dyn Locator,
    pub(super) budget: Budget,
    pub(super) commands: Vec<Command>,
    pub(super) scope: Scope,
    pub(super) depth: usize,
    /// What this line has written so far, by path.
    pub(super) written: BTreeMap<String, Flow>,
    pub(super) functions: BTreeMap<String, Rc<Statement>>,
    /// The functions being run, each with how many processes had been forked on the way to it.
    pub(super) calls: Vec<(String, usize)>,
    pub(super) forks: usize,
    /// The wrapper or shell whose commands these are.
    pub(super) parent: Option<u32>,
    /// Where the shell still is if a `cd` to a folder that does not exist has failed.
    pub(super) stranded: Vec<Option<String>>,
    backgrounded: BTreeSet<usize>,
}

impl<'a> Evaluator<'a> {
    pub fn new(locator: &'a dyn Locator) -> Self {
        let (commands, scope, written, functions, calls, stranded, backgrounded) = Default::default();
        Self {
            locator,
            budget: Budget::new(),
            commands,
            scope,
            depth: 0,
            written,
            functions,
            calls,
            forks: 0,
            parent: None,
            stranded,
            backgrounded,
        }
    }

    pub fn run(mut self, line: &str, cwd: &str, variables: &[(&str, &str)]) -> Script {
        self.scope = Scope::new(cwd, self.locator.home());
        variables.iter().for_each(|(name, value)| self.scope.set(name, vec![Word::exact(*value)]));
        self.line(line, &Flow::default());
        // A function that is only defined here is there for a later line to call.
        let called: BTreeSet<_> = self.commands.iter().map(|command| command.name.clone()).collect();
        for (_, body) in self.functions.clone().iter().filter(|(name, _)| !called.contains(*name)) {
            self.in_subshell(|shell| shell.statement(body, &Flow::default()));
        }
        Script { commands: self.commands, complete: self.budget.complete }
    }

    pub(super) fn line(&mut self, line: &str, input: &Flow) -> Flow {
        let statement = parse::parse(line, self.depth, &mut self.budget);
        self.statement(&statement, input)
    }

    pub(super) fn next_index(&self) -> u32 {
        self.commands.len() as u32
    }

    pub(super) fn deeper<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    pub(super) fn in_subshell<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, stranded) = (self.scope.clone(), std::mem::take(&mut self.stranded));
        let result = run(self);
        (self.scope, self.stranded) = (scope, stranded);
        result
    }

    fn forked(&mut self, statement: &Statement, input: &Flow) -> Flow {
        self.forks += 1;
        let output = self.in_subshell(|shell| shell.statement(statement, input));
        self.forks -= 1;
        output
    }

    /// Returns what the statement prints.
    pub(super) fn statement(&mut self, statement: &Statement, input: &Flow) -> Flow {
        if !self.budget.allows(self.depth < MAX_DEPTH) || !self.budget.spend(32) {
            return Flow::default();
        }
        self.deeper(|shell| match statement {
            Statement::Simple { assignments, words, redirects } => shell.simple(assignments, words, redirects, input),
            Statement::Declaration(assignments) => {
                // All of the values are worked out before any is assigned.
                let values: Vec<_> = assignments.iter().map(|assignment| shell.values_of(assignment)).collect();
                assignments.iter().zip(values).for_each(|(assignment, values)| shell.assign(assignment, values));
                Flow::silent()
            }
            Statement::Sequence(statements) => statements.iter().fold(Flow::silent(), |output, statement| {
                let output = output.then(shell.statement(statement, input));
                let stranded = std::mem::take(&mut shell.stranded);
                shell.scope.add_folders(stranded);
                output
            }),
            Statement::Chain(links) => shell.chain(links, input),
            Statement::Pipeline(stages) => stages.iter().fold(input.clone(), |flow, stage| shell.forked(stage, &flow)),
            Statement::Subshell(body) => shell.in_subshell(|shell| shell.statement(body, input)),
            Statement::Background(body) => {
                let (start, output) = (shell.commands.len(), shell.forked(body, input));
                shell.backgrounded.extend(start..shell.commands.len());
                output
            }
            Statement::Branch(body) => shell.branch(body, input),
            Statement::Loop { endless, body } => shell.repeat(*endless, body, input),
            Statement::For { variable, values, body } => {
                let mut values = shell.expand(values).concat();
                values.extend(values.is_empty().then(|| Word::variable(variable)));
                if !shell.budget.allows(values.len() <= MAX_TURNS) {
                    let rest = Word::joined(&values.split_off(MAX_TURNS), "");
                    values.push(Word::unknown(format!("${variable}"), rest.from));
                }
                values.into_iter().fold(Flow::default(), |output, value| {
                    shell.scope.set(variable, vec![value]);
                    output.then(shell.statement(body, input))
                })
            }
            Statement::Function { name, body } => {
                shell.functions.insert(name.clone(), body.clone());
                Flow::silent()
            }
            Statement::Redirected { body, redirects } => {
                let (input, redirections) = shell.redirect(redirects, input);
                let output = shell.statement(body, &input);
                shell.start(Vec::new(), &redirections, &output)
            }
        })
    }

    fn branch(&mut self, body: &Statement, input: &Flow) -> Flow {
        let before = self.scope.clone();
        let output = self.statement(body, input);
        self.scope.merge(&before);
        Flow::unknown(output.from)
    }

    fn chain(&mut self, links: &[(bool, Statement)], input: &Flow) -> Flow {
        // The chain may stop after any link.
        let (mut stops, mut output) = (None::<Scope>, Flow::silent());
        for (or, link) in links {
            if *or && let Some(stops) = &stops {
                self.scope = stops.clone();
                self.stranded.clear();
                output.text = None;
            }
            output = output.then(self.statement(link, input));
            stops.get_or_insert_with(|| self.scope.clone()).merge(&self.scope);
        }
        self.scope = stops.unwrap_or_default();
        output
    }

    fn repeat(&mut self, endless: bool, body: &Statement, input: &Flow) -> Flow {
        let start = self.commands.len();
        let output = self.branch(body, input);
        let commands = &mut self.commands[start..];
        let last = |names: &[&str]| commands.iter().rposition(|command| names.contains(&command.name.as_str()));
        if endless && last(&["break", "exit", "return"]).is_none() {
            let waited = last(&["wait"]).unwrap_or(0);
            for index in self.backgrounded.range(start + waited..) {
                commands[index - start].multiplies = true;
            }
        }
        output
    }

    fn assign(&mut self, Assignment { name, is_array, appends, element, .. }: &Assignment, values: Vec<Vec<Word>>) {
        match element {
            Some(element) => self.scope.set(element, values.iter().filter_map(|list| list.last().cloned()).collect()),
            None if !appends => self.scope.forget_elements(name),
            None => {}
        }
        if *is_array { self.scope.set_lists(name, values) } else { self.scope.set(name, values.concat()) }
    }

    /// For an array, each list that it may be. For a plain variable, one list of what it may be.
    fn values_of(
        &mut self,
        Assignment { name, values, appends, is_array, is_argument, .. }: &Assignment,
    ) -> Vec<Vec<Word>> {
        if *is_array {
            let old = self.scope.lists(name).filter(|_| *appends).unwrap_or_else(|| Rc::new([Vec::new()]));
            let ways = self.expand(values);
            let both = old.iter().flat_map(|old| ways.iter().map(move |new| [&old[..], new].concat()));
            return both.take_while(|list| self.budget.spend(list.iter().map(Word::cost).sum())).collect();
        }
        let mut words = Vec::new();
        for value in values {
            if *is_argument { self.expand_braces(value.clone(), &mut words, 0) } else { words.push(value.clone()) }
        }
        let mut values: Vec<_> = words.iter().flat_map(|word| self.expand_whole(word)).collect();
        if *appends {
            let old = self.scope.get(name).and_then(|mut old| old.pop()).unwrap_or_else(|| Word::variable(name));
            values = values.into_iter().map(|value| Word::joined(&[old.clone(), value], "")).collect();
        }
        vec![values]
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Parts], redirects: &[Redirect], input: &Flow) -> Flow {
        let ways = self.expand(words);
        let (input, redirections) = self.redirect(redirects, input);
        let before = (!assignments.is_empty() && !words.is_empty()).then(|| self.scope.clone());
        for assignment in assignments {
            let values = self.values_of(assignment);
            self.assign(assignment, values);
        }
        let mut outputs: Vec<_> = match &ways[..] {
            [words] => vec![self.start(words.clone(), &redirections, &input)],
            _ => {
                let (start, mut end) = (self.scope.clone(), None::<Scope>);
                let outputs = ways.into_iter().map(|words| {
                    self.scope = start.clone();
                    let output = self.start(words, &redirections, &input);
                    end.get_or_insert_with(|| self.scope.clone()).merge(&self.scope);
                    output
                });
                let outputs = outputs.collect();
                self.scope = end.unwrap_or(start);
                outputs
            }
        };
        // An assignment in front of a command lasts only for that command.
        for (Assignment { name, .. }, before) in assignments.iter().zip(before.iter().cycle()) {
            self.scope.set(name, before.get(name).unwrap_or_else(|| vec![Word::variable(name)]));
        }
        if outputs.len() == 1 { outputs.remove(0) } else { outputs.into_iter().fold(Flow::default(), Flow::then) }
    }

    /// The standard input after these redirections, and the files that they name, each with whether it takes stdout.
    fn redirect(&mut self, redirects: &[Redirect], input: &Flow) -> (Flow, Vec<(Redirection, bool)>) {
        let (mut input, mut files) = (input.clone(), Vec::new());
        for redirect in redirects {
            let (target, access, appends, main) = match redirect {
                Redirect::Text(parts) => {
                    let text = self.expand_whole(parts).swap_remove(0);
                    // Unknown parts stand as they were written, so a shell that is fed this can still be followed.
                    input = Flow { text: Some(text.text), from: text.from };
                    continue;
                }
                Redirect::Read(target) => (target, Access::Read, false, false),
                Redirect::Write { target, appends, main } => (target, Access::Write, *appends, *main),
            };
            for target in self.expand(std::slice::from_ref(target)).concat() {
                if access == Access::Read {
                    input = self.content_of(&target);
                }
                files.push((Redirection { access, appends, target }, main));
            }
        }
        (input, files)
    }
}
