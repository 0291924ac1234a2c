//! The files that a command reads, writes and deletes.

use super::arguments::Arguments;
use super::evaluate::{Evaluator, Flow};
use super::expand::PIPE_PREFIX;
use super::invoke::Started;
use super::programs::{Program, Role};
use super::{Access, Budget, Certainty, FileUse, MAX_TURNS, Word};
use crate::paths::{self, FilePath};
use crate::tools::patch;

const MAX_MATCHES: usize = 512;
/// Stands for some of the files below a folder, where there is no telling which.
const SOME: &str = "**/[some]";
const MAX_PATH_BYTES: usize = 4096;
/// In the budget's bytes, for what the disk is asked.
const LOOKUP_COST: usize = 256;
/// What `find` takes that does not narrow the files it acts on.
const FIND_SETTINGS: [&str; 9] =
    ["-delete", "-depth", "-xdev", "-mount", "-print", "-print0", "-type", "-mindepth", "-maxdepth"];
const FIND_RUNNERS: [&str; 4] = ["-exec", "-execdir", "-ok", "-okdir"];

impl Evaluator<'_> {
    pub(super) fn use_files(&mut self, started: &Started, program: &Program, arguments: &Arguments) {
        let (index, operands) = (started.index, &arguments.operands[..]);
        let recursive = program.recursive == "always" || arguments.has(program.recursive);
        arguments.values(program.reads).for_each(|file| self.touch(index, Access::Read, file, false));
        arguments.values(program.writes).for_each(|file| self.touch(index, Access::Write, file, false));
        let mut touch_all = |access, files: &[Word]| {
            files.iter().for_each(|file| self.touch(index, access, file, recursive));
            if arguments.has(program.in_place) {
                files.iter().for_each(|file| self.touch(index, Access::Write, file, false));
            }
        };
        match program.role {
            Role::Files(_) if arguments.has(program.only_reads) => touch_all(Access::Read, operands),
            Role::Files(access) => touch_all(access, operands),
            Role::Patch(access) => self.patch(started, program, arguments, access),
            Role::FilesAfterOne(access) => {
                // `chmod -x file` has its mode among the options.
                let has_first = arguments.has(program.code) || (access == Access::Write && operands.len() == 1);
                match operands.get(usize::from(!has_first)..).unwrap_or_default() {
                    [] if recursive && access == Access::Read && started.input.from.is_empty() => {
                        touch_all(access, &[Word::exact(".")])
                    }
                    files => touch_all(access, files),
                }
            }
            Role::Interpreter if arguments.has(program.in_place) => touch_all(Access::Read, operands),
            Role::Interpreter => self.mention(index, operands),
            Role::Archive => {
                touch_all(Access::Read, operands.get(1..).unwrap_or_default());
                operands.first().into_iter().for_each(|archive| self.touch(index, Access::Write, archive, false));
            }
            Role::Transfer(source) => {
                self.transfer(started, source, arguments.value(program.folder), arguments, recursive)
            }
            Role::Tar => self.tar(started, program),
            Role::Dd => {
                for (word, (key, file)) in operands.iter().filter_map(|word| Some((word, word.text.split_once('=')?))) {
                    let file = word.with_text(paths::absolute(file, ".", self.locator.home()));
                    [("if", Access::Read), ("of", Access::Write)]
                        .iter()
                        .filter(|(known, _)| *known == key)
                        .for_each(|(_, access)| self.touch(index, *access, &file, false));
                }
            }
            Role::Download => {
                for value in arguments.values(program.code) {
                    let file = value
                        .text
                        .split_once(['@', '<'])
                        .filter(|(before, _)| before.is_empty() || before.ends_with('='));
                    file.into_iter().for_each(|(_, file)| {
                        self.touch(index, Access::Read, &value.with_text(file.split(';').next().unwrap_or(file)), false)
                    });
                }
                let keeps_name = if started.name == "wget" {
                    !arguments.has("-O --output-document --spider")
                } else {
                    arguments.has("-O --remote-name")
                };
                for url in operands.iter().filter(|_| keeps_name) {
                    self.touch(
                        index,
                        Access::Write,
                        &url.with_text(last_name(url.text.split('?').next().unwrap_or_default())),
                        false,
                    );
                }
            }
            Role::Find => self.find(started),
            _ => {}
        }
    }

    fn transfer(
        &mut self,
        started: &Started,
        source_access: Access,
        folder: Option<&Word>,
        arguments: &Arguments,
        recursive: bool,
    ) {
        let here = Word::exact(".");
        let (target, sources) = match (folder, &arguments.operands[..]) {
            (Some(folder), sources) => (folder, sources),
            (None, sources @ [_]) => (&here, sources),
            (None, [sources @ .., target]) => (target, sources),
            (None, []) => return,
        };
        let is_local = |word: &&Word| {
            !matches!(started.name.as_str(), "scp" | "rsync")
                || !word.text.split('/').next().is_some_and(|head| head.contains(':'))
        };
        let is_folder = folder.is_some()
            || sources.len() > 1
            || target.text.ends_with('/')
            || self.path_of(target).is_some_and(|path| self.is_folder(&path));
        for source in sources {
            if is_local(&source) {
                self.touch(started.index, Access::Read, source, recursive);
                if source_access == Access::Delete || arguments.has("--remove-source-files") {
                    self.touch(started.index, Access::Delete, source, recursive);
                }
            }
            if is_local(&target) {
                let name =
                    source.with_text(format!("/{}", last_name(source.text.rsplit(':').next().unwrap_or_default())));
                let into = is_folder && !arguments.has("-T --no-target-directory");
                let copy = if into { Word::joined(&[target.clone(), name], "") } else { target.clone() };
                self.touch(started.index, Access::Write, &copy, false);
                let merges = recursive && source_access == Access::Read;
                if merges && !self.path_of(source).is_some_and(|path| self.locator.is_file(&path)) {
                    self.touch(started.index, Access::Write, &below(&copy, SOME), false);
                }
            }
        }
        if started.name == "rsync"
            && is_local(&target)
            && started.words.iter().any(|word| word.text.starts_with("--del"))
        {
            self.touch(started.index, Access::Delete, &below(target, "*"), true);
        }
    }

    /// The files that a patch changes are known if its text is.
    fn patch(&mut self, started: &Started, program: &Program, arguments: &Arguments, operands_access: Access) {
        let (inline, files): (Vec<_>, Vec<_>) = arguments.operands.iter().partition(|word| word.text.contains('\n'));
        files.iter().for_each(|file| self.touch(started.index, operands_access, file, false));
        let stored =
            files.into_iter().chain(arguments.values(program.reads)).filter_map(|file| self.content_of(file).text);
        let texts: Vec<_> =
            inline.into_iter().map(|word| word.text.clone()).chain(stored).chain(started.input.text.clone()).collect();
        for text in texts {
            // git's own prefixes are gone already.
            let has_prefixes = text.contains("--- a/") || text.contains("+++ b/");
            let depth = arguments.value("-p").and_then(|depth| depth.text.parse::<usize>().ok()).unwrap_or(0);
            for change in patch::changes(&text, None) {
                let rest = change.path.splitn(depth.saturating_sub(has_prefixes.into()).saturating_add(1), '/').last();
                let file = arguments.value(program.folder).cloned().into_iter().chain(rest.map(Word::exact));
                let access = if change.deletes { Access::Delete } else { Access::Write };
                self.touch(started.index, access, &Word::joined(&Vec::from_iter(file), "/"), false);
            }
        }
    }

    fn tar(&mut self, started: &Started, program: &Program) {
        // Its first argument may leave out the dash.
        let mut words = started.words.to_vec();
        words
            .iter_mut()
            .take(1)
            .filter(|first| !first.text.starts_with('-'))
            .for_each(|first| first.text.insert(0, '-'));
        let arguments = Arguments::split(&words, &program.options_with_values(), false);
        let creates = arguments.has("-c -r -u --create --append --update");
        arguments.values("-f --file").for_each(|archive| {
            self.touch(started.index, if creates { Access::Write } else { Access::Read }, archive, false)
        });
        let extracts = arguments.has("-x --extract");
        if let Some(folder) = arguments.value(program.folder).filter(|_| extracts && arguments.operands.is_empty()) {
            self.touch(started.index, Access::Write, &below(folder, SOME), false);
        }
        if creates || extracts {
            for member in &arguments.operands {
                let inside = arguments
                    .value(program.folder)
                    .filter(|_| !member.text.starts_with('/'))
                    .map(|folder| Word::joined(&[folder.clone(), member.clone()], "/"));
                self.touch(
                    started.index,
                    if creates { Access::Read } else { Access::Write },
                    inside.as_ref().unwrap_or(member),
                    true,
                );
            }
        }
    }

    fn find(&mut self, started: &Started) {
        for found in found_patterns(started.words, &mut self.budget) {
            if started.words.iter().any(|word| word.text == "-delete") {
                self.touch(started.index, Access::Delete, &found, false);
            }
            for (at, _) in
                started.words.iter().enumerate().filter(|(_, word)| FIND_RUNNERS.contains(&word.text.as_str()))
            {
                let rest = &started.words[at + 1..];
                let end = rest.iter().position(|word| matches!(word.text.as_str(), ";" | "+")).unwrap_or(rest.len());
                self.start_for_item(started, &rest[..end], "{}", &found);
            }
        }
    }

    /// What `xargs` gets from this input: the files of a `find`, or else something unknown.
    pub(super) fn found_by(&mut self, input: &Flow) -> Vec<Word> {
        let find = input
            .from
            .last()
            .and_then(|index| self.commands.get(*index as usize))
            .filter(|command| command.name == "find");
        let items =
            find.map_or_else(|| vec![Word::variable("ITEM")], |find| found_patterns(&find.arguments, &mut self.budget));
        items.into_iter().map(|item| Word { from: input.from.clone(), ..item }).collect()
    }

    /// For a program that is not in the table: the arguments that look like paths.
    pub(super) fn mention(&mut self, index: usize, words: &[Word]) {
        for word in words.iter().filter(|word| !word.text.contains([' ', '\n']) && !word.text.contains("://")) {
            let last = word.text.rsplit(['=', ':', '@']).next().unwrap_or_default();
            if last.contains(['/', '.']) && !last.starts_with('-') {
                self.touch(
                    index,
                    Access::Mention,
                    &word.with_text(paths::absolute(last, ".", self.locator.home())),
                    false,
                );
            }
        }
    }

    pub(super) fn touch(&mut self, index: usize, access: Access, word: &Word, recursive: bool) {
        if word.text.is_empty()
            || word.text == "-"
            || word.text.len() > MAX_PATH_BYTES
            || !self.budget.spend(LOOKUP_COST + 8 * word.text.len())
        {
            return;
        }
        if access != Access::Write {
            let from = self.content_of(word).from;
            self.commands[index].inputs.extend(from);
        }
        if word.text.starts_with(PIPE_PREFIX) {
            return;
        }
        let folder = self.scope.folders[0].as_deref();
        let certainty =
            if folder.is_none() && !word.text.starts_with('/') { Certainty::Unknown } else { word.certainty };
        let path = paths::absolute(&word.text, folder.unwrap_or("/$PWD"), None);
        let matches = if certainty == Certainty::Pattern { self.matches(&paths::normalize(&path)) } else { Vec::new() };
        for (path, certainty) in std::iter::once((path, certainty)).chain(matches) {
            for mut located in FilePath::locate(&path, "/", self.locator) {
                // Removing a link leaves its target alone.
                if access == Access::Delete && !path.ends_with('/') && located.written != "/" {
                    let (parent, name) = paths::split(&located.written);
                    located.resolved = paths::join(&self.locator.resolve(parent), name);
                }
                if access == Access::Write {
                    self.written.entry(located.written.clone()).or_default().from.push(index as u32);
                }
                let recursive = recursive && !self.locator.is_file(&located.resolved);
                self.commands[index].files.push(FileUse { access, path: located, certainty, recursive });
            }
        }
    }

    /// What an earlier command of this line put in the file.
    pub(super) fn content_of(&self, word: &Word) -> Flow {
        self.path_of(word).and_then(|path| self.written.get(&path).cloned()).unwrap_or_default()
    }

    pub(super) fn is_folder(&self, path: &str) -> bool {
        let made_here = |flow: &Flow| flow.from.iter().any(|index| self.commands[*index as usize].name == "mkdir");
        self.written.get(path).is_some_and(made_here) || self.locator.is_folder(path)
    }

    /// The files that a pattern matches now. If there are too many, a pattern such as `find` gives stands for the rest.
    /// Its `**` is not followed down.
    fn matches(&mut self, pattern: &str) -> Vec<(String, Certainty)> {
        let (mut found, mut is_whole) = (vec![String::new()], true);
        let from_find = pattern.contains("/**");
        if pattern.ends_with("/**") || pattern.ends_with(SOME) {
            return Vec::new();
        }
        for name in pattern.split('/').filter(|name| !name.is_empty() && *name != "**") {
            if !name.contains(['*', '?', '[']) {
                found.iter_mut().for_each(|path| path.extend(["/", name]));
                continue;
            }
            let glob = name.replace('{', "\\{").replace("[!", "[^").replace('!', "\\!");
            // Brackets may have been quoted, or be in the name of the working folder.
            let fits = |entry: &String| {
                entry == name
                    || ((from_find || name.starts_with('.') || !entry.starts_with('.'))
                        && tenter_glob::matches_name(&glob, entry))
            };
            let mut next = Vec::new();
            for folder in &found {
                let entries =
                    self.budget.spend(LOOKUP_COST).then(|| self.locator.list(&format!("{folder}/"))).flatten();
                let entries = entries.filter(|entries| self.budget.spend(16 * entries.len()));
                is_whole &= entries.is_some();
                next.extend(entries.into_iter().flatten().filter(fits).map(|entry| format!("{folder}/{entry}")));
            }
            is_whole &= next.len() <= MAX_MATCHES;
            next.truncate(MAX_MATCHES);
            found = next;
        }
        if !self.budget.spend(LOOKUP_COST * found.len()) {
            (found, is_whole) = (Vec::new(), false);
        }
        let fixed = paths::split(pattern.split(['*', '?']).next().unwrap_or_default()).0;
        let rest = (!is_whole).then(|| (paths::join(fixed, &format!("**/{}", last_name(pattern))), Certainty::Pattern));
        found.into_iter().map(|path| (path, Certainty::Exact)).chain(rest).collect()
    }
}

fn below(folder: &Word, pattern: &str) -> Word {
    Word { certainty: folder.certainty.max(Certainty::Pattern), ..folder.with_text(paths::join(&folder.text, pattern)) }
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// For each starting point of a `find`, a pattern for what it finds: `START/**` if that is everything.
fn found_patterns(words: &[Word], budget: &mut Budget) -> Vec<Word> {
    let words = &words[words.iter().take_while(|word| matches!(word.text.as_str(), "-H" | "-L" | "-P")).count()..];
    let (starts, expression) =
        words.split_at(words.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count());
    let tests = &expression
        [..expression.iter().position(|word| FIND_RUNNERS.contains(&word.text.as_str())).unwrap_or(expression.len())];
    let is_plain = !tests.iter().any(|word| matches!(word.text.as_str(), "!" | "-not" | "-prune"));
    let names = tests
        .windows(2)
        .filter(|pair| is_plain && matches!(pair[0].text.as_str(), "-name" | "-iname"))
        .map(|pair| format!("**/{}", pair[1].text));
    let mut tails: Vec<_> = names.collect();
    if tails.is_empty() {
        let narrows =
            tests.iter().any(|word| word.text.starts_with('-') && !FIND_SETTINGS.contains(&word.text.as_str()));
        tails.push(if narrows { SOME } else { "**" }.into());
    }
    let here = [Word::exact(".")];
    let starts = if starts.is_empty() { &here[..] } else { starts };
    budget.allows(starts.len() * tails.len() <= MAX_TURNS);
    starts.iter().flat_map(|start| tails.iter().map(move |tail| below(start, tail))).take(MAX_TURNS).collect()
}
