//! The files that an entry's command lines name.

use super::entry::Entry;
use super::script_file::{ScriptFile, Started};
use crate::error::Error;
use crate::platform::disk::{DiskLocator, RealDisk};
use crate::platform::files;
use std::collections::BTreeSet;
use tenter_core::paths::{self, AbsolutePath, Kind, Listed, Locator, MAX_PATH_BYTES, ResolvedPath, Walk};
use tenter_core::shell::{self, Access, Certainty, Command};
use tenter_core::{Anchors, dialects};

/// What an interpreter may add to the name of its script.
const SCRIPT_ENDINGS: [&str; 7] = ["", ".js", ".py", "/index.js", "/package.json", "/__init__.py", "/__main__.py"];
/// Programs that never take a file for code.
const DATA_READERS: [&str; 10] = ["cat", "grep", "head", "tail", "wc", "test", "[", "diff", "cmp", "ls"];
/// How many files and folders are looked at for one entry's `pins`.
const MAX_SEARCHED: usize = 20_000;

/// The real disk, with links left as they are written.
struct AsWritten(DiskLocator);

impl Locator for AsWritten {
    fn home(&self) -> Option<&str> {
        self.0.home()
    }

    fn resolve(&self, path: &str) -> ResolvedPath {
        ResolvedPath::imagined(path)
    }

    fn is_folder(&self, path: &str) -> bool {
        self.0.is_folder(path)
    }

    fn is_file(&self, path: &str) -> bool {
        self.0.is_file(path)
    }

    fn list(&self, folder: &str) -> Option<Vec<Listed>> {
        self.0.list(folder)
    }
}

fn real_disk(home: Option<&str>) -> DiskLocator {
    DiskLocator { disk: Box::<RealDisk>::default(), home: home.map(String::from) }
}

#[derive(Default)]
pub(crate) struct NamedFiles {
    pub paths: BTreeSet<AbsolutePath>,
    /// What it runs that cannot be found ahead, in words.
    pub unknown: Vec<String>,
}

impl Entry {
    /// What each of its command lines would do, when its root is `folder`.
    #[doc(hidden)]
    pub fn analyses(&self, folder: &AbsolutePath, home: Option<&str>) -> Vec<shell::Script> {
        let mut variables = Vec::from_iter(dialects::project_variables().map(|name| (name, folder.as_str())));
        let plugin = self.hook.source.native().and_then(|native| native.plugin.as_ref());
        variables.extend(plugin.iter().flat_map(|plugin| &plugin.variables).map(|(name, value)| (&**name, &**value)));
        let start = self.start_folder(folder, home);
        let analyze = |line: &String| {
            let disk = AsWritten(real_disk(home));
            shell::analyze_with(line, &start, &variables, &disk)
        };
        self.hook.lines().iter().map(analyze).collect()
    }

    /// The files that it runs, when its root is `folder`.
    #[doc(hidden)]
    pub fn scripts(&self, folder: &AbsolutePath, home: Option<&str>) -> Vec<ScriptFile> {
        let own = self.code_file(home).map(|path| ScriptFile { path, started: Started::ByTenter });
        let named = |command: Command| {
            let path = command.script?;
            let is_program = command.program.text.contains('/') && paths::split(&path).1 == command.name;
            let path = AbsolutePath::from_text(path);
            Some(ScriptFile { path, started: if is_program { Started::AsProgram } else { Started::ByInterpreter } })
        };
        let commands = self.analyses(folder, home).into_iter().flat_map(|script| script.commands);
        commands.filter_map(named).chain(own).collect()
    }

    /// The files whose content decides what it does, as far as they can be found.
    pub(crate) fn named_files(&self, home: Option<&str>) -> Result<NamedFiles, Error> {
        let mut named = NamedFiles::default();
        let plain = self.plainly_named_files(home);
        // An installed plugin's lines change with its version, and its approval holds for every version.
        let analyses = if self.shared_approval().is_some() { Vec::new() } else { self.analyses(&self.roots[0], home) };
        for script in analyses {
            // A log is not code.
            let changes = script
                .distinct_files()
                .into_iter()
                .filter(|file| matches!(file.access, Access::Write | Access::Delete));
            let changed = BTreeSet::from_iter(changes.map(|file| &file.path.written));
            // What a wildcard matches is what the hook is there to check, unless it is run.
            let is_spelled_out = |path: &AbsolutePath| !script.is_match(path) || self.canonical().contains(path.name());
            for command in &script.commands {
                let is_data =
                    |path: &AbsolutePath| DATA_READERS.contains(&command.name.as_str()) && !plain.contains(path);
                let given = given_paths(command, &self.roots[0]).into_iter();
                named
                    .paths
                    .extend(given.filter(|path| !changed.contains(path) && is_spelled_out(path) && !is_data(path)));
                named.add_code_of(command, &script);
            }
            named.unknown.extend(script.gap.map(|gap| format!("a part of its line, since {gap}")));
        }
        if self.hook.lines().iter().any(|line| line.split([' ', ';']).any(|word| word.starts_with("PATH="))) {
            named.unknown.push("programs that it finds on a PATH of its own".into());
        }
        let by_hand = self.pinned_by_hand(home)?;
        if !self.hook.pins.is_empty() && !by_hand.iter().any(files::is_file) {
            named.unknown.push("anything by its `pins`, which match no file".into());
        }
        for start in self.hook.pins.starting_points(Anchors { roots: &self.roots.texts()[..1], home }) {
            if !paths::is_within(&start, &self.project.root) {
                named.unknown.push(format!("{start}, since `pins` hold only within the project"));
            }
        }
        named.paths.extend(by_hand);
        Ok(named)
    }

    /// The files that its `pins` match.
    fn pinned_by_hand(&self, home: Option<&str>) -> Result<Vec<AbsolutePath>, Error> {
        let pins = &self.hook.pins;
        let disk = real_disk(home);
        let anchors = Anchors { roots: &self.roots.texts()[..1], home: None };
        let mut found = pins.starting_points(anchors);
        found.retain(|start| paths::is_within(start, &self.project.root));
        let leads_back = |path: &str| {
            let target = disk.resolve(path);
            paths::ancestors(path).skip(1).any(|above| disk.resolve(above) == target)
        };
        let mut walk = Walk::new(&disk, MAX_SEARCHED);
        for start in &found {
            walk.enter(start.clone());
        }
        while let Some((path, kind)) = walk.next() {
            if kind != Kind::Folder && !(kind == Kind::Link && disk.is_folder(&path)) {
                found.push(path);
            } else if paths::split(&path).1 != ".git"
                && pins.may_match_below(&path, anchors)
                && !(kind == Kind::Link && leads_back(&path))
            {
                walk.enter(path);
            }
        }
        if !walk.is_whole() {
            let too_many = format!("its `pins` take in more than {MAX_SEARCHED} files; name fewer");
            return Err(Error::file("pin", &self.roots[0])(std::io::Error::other(too_many)));
        }
        found.retain(|path| pins.matches(path, anchors));
        Ok(found.into_iter().map(AbsolutePath::from_text).collect())
    }

    /// Its code file, and the paths that stand in its lines with nothing to work out.
    pub(crate) fn plainly_named_files(&self, home: Option<&str>) -> Vec<AbsolutePath> {
        let root = &self.roots[0];
        let path = |word: String| {
            let prefixes =
                dialects::project_variables().flat_map(|name| [format!("${name}/"), format!("${{{name}}}/")]);
            let rest = prefixes.into_iter().find_map(|prefix| word.strip_prefix(&prefix));
            root.locate(rest.unwrap_or(&word), None)
        };
        let words = self.hook.lines().into_iter().flat_map(|line| shlex::split(&line).unwrap_or_default());
        words.map(path).chain(self.code_file(home)).collect()
    }
}

impl NamedFiles {
    pub(super) fn code_in(analyses: &[shell::Script]) -> Self {
        let mut named = Self::default();
        for script in analyses {
            for command in &script.commands {
                named.add_code_of(command, script);
            }
        }
        named
    }

    fn add_code_of(&mut self, command: &Command, script: &shell::Script) {
        self.unknown.extend(command.unknown_script.clone());
        let module =
            command.arguments.windows(2).find(|pair| command.name.starts_with("python") && pair[0].text == "-m");
        let module =
            module.zip(command.cwd.as_ref()).map(|(pair, cwd)| paths::join(cwd, &pair[1].text.replace('.', "/")));
        let folder_of_scripts = if command.name == "run-parts" { given_paths(command, "/").pop() } else { None };
        let script_or_module = command.script.iter().chain(&module).map(AbsolutePath::from_text);
        for path in script_or_module.chain(folder_of_scripts) {
            self.paths.extend(SCRIPT_ENDINGS.map(|ending| path.with_suffix(ending)));
            if path.to_os().is_dir() {
                self.unknown.push(format!("all of the folder {}", path.name()));
            }
        }
        // As in `cat tools/*.sh | sh`.
        let sources = command.runs_output_of.iter().map(|index| &script.commands[*index as usize]);
        let read = sources.flat_map(|source| &source.files).filter(|file| file.access == Access::Read);
        self.paths.extend(read.flat_map(|file| script.with_matches(file)).map(|file| file.path.written));
    }
}

/// Every path that a command's words could be. Where one starts with something unknown, that is taken for the root.
fn given_paths(command: &Command, root: &str) -> Vec<AbsolutePath> {
    let exact = command.files.iter().filter(|file| file.certainty == Certainty::Exact);
    let mut given = Vec::from_iter(exact.map(|file| file.path.written.clone()));
    for word in [&command.program].into_iter().chain(&command.arguments).filter(|word| word.text.len() < MAX_PATH_BYTES)
    {
        let text = word.text.as_str();
        let folder = command.cwd.as_deref().unwrap_or(root);
        let forms = match word.certainty {
            Certainty::Exact if std::ptr::eq(word, &command.program) => [None, None],
            Certainty::Exact => [text.split_once('=').map(|(_, value)| value), Some(text)],
            Certainty::Unknown => [text.rsplit_once([')', '}', '`']), text.split_once('/')]
                .map(|parts| Some(parts?.1.trim_start_matches('/'))),
            Certainty::Pattern => [None, None],
        };
        given.extend(
            forms.into_iter().flatten().map(|form| AbsolutePath::from_text(folder).locate(form, None).normalize()),
        );
    }
    given
}
