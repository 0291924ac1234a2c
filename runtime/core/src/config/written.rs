//! The file as it is written, and the checks that span more than one key.

use super::pack::OCI_SCHEME;
use super::written_include::{Included, WrittenInclude};
use super::{
    ConfigError, ConfigFile, Digest, Exception, Export, Filter, Grant, Hook, InstallHint, Keys, Limits, Mode, OnError,
    Projects, Source,
};
use crate::dialects::{self, Dialect, Launch, Native, Stdout};
use crate::parse::Lines;
use crate::tools::ActionKind;
use crate::{EventKind, Globs, Outcome, text_file};
use serde::Deserialize;
use std::collections::BTreeSet;
use toml::Spanned;

const MAX_NAME: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct File {
    #[serde(default)]
    record: bool,
    install_hint: Option<InstallHint>,
    export: Option<Export>,
    #[serde(default)]
    hook: Vec<Spanned<Entry>>,
    #[serde(default)]
    include: Vec<Spanned<WrittenInclude>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "a [[hook]] table")]
struct Entry {
    name: String,
    builtin: Option<String>,
    wasm: Option<String>,
    digest: Option<Digest>,
    key: Option<Keys>,
    js: Option<String>,
    run: Option<Vec<String>>,
    command: Option<String>,
    script: Option<String>,
    dialect: Option<&'static Dialect>,
    stdout: Option<Stdout>,
    #[serde(default)]
    sandbox: bool,
    on: Vec<EventKind>,
    actions: Option<Vec<ActionKind>>,
    paths: Option<Globs>,
    tools: Option<Vec<String>>,
    #[serde(default)]
    projects: Projects,
    on_error: Option<OnError>,
    #[serde(default)]
    mode: Mode,
    enabled: Option<bool>,
    #[serde(default)]
    log: bool,
    #[serde(default)]
    unconfined: bool,
    #[serde(default)]
    limits: Limits,
    grant: Option<Grant>,
    #[serde(default)]
    pins: Globs,
    allow: Option<bool>,
    #[serde(default)]
    except: Vec<Exception>,
    #[serde(default)]
    settings: toml::Table,
}

impl File {
    pub fn check(self, path: &str, text: &str) -> Result<ConfigFile, ConfigError> {
        let error_at = |line, message: String| ConfigError::new(path, Some(line), message);

        let mut hooks = Vec::new();
        let mut names = BTreeSet::new();
        let mut lines = Lines::new(text);
        for entry in self.hook {
            let line = lines.at(entry.span().start);
            let entry = entry.into_inner();
            if !names.insert(entry.name.clone()) {
                let message = format!("there is already a hook named `{}` in this file; rename one", entry.name);
                return Err(error_at(line, message));
            }
            hooks.push(entry.check(path, line).map_err(|message| error_at(line, message))?);
        }

        let mut file = ConfigFile {
            record: self.record,
            install_hint: self.install_hint,
            export: self.export,
            hooks,
            ..ConfigFile::default()
        };
        let mut lines = Lines::new(text);
        for (index, entry) in self.include.into_iter().enumerate() {
            let line = lines.at(entry.span().start);
            let include = entry.into_inner();
            if let Some(name) = &include.name {
                check_name(name).map_err(|message| error_at(line, message))?;
            }
            match include.check(line, index).map_err(|message| error_at(line, message))? {
                Included::Hooks(include) => file.includes.push(*include),
                Included::Pack(pack) => {
                    check_name(&pack.name).map_err(|message| error_at(line, format!("give it a `name`: {message}")))?;
                    if !names.insert(pack.name.clone()) {
                        let message = format!("something else in this file is named `{}`; set its `name`", pack.name);
                        return Err(error_at(line, message));
                    }
                    file.packs.push(*pack);
                }
            }
        }
        Ok(file)
    }
}

impl Entry {
    fn source(&self) -> Result<Source, String> {
        let native = |launch, usual: &'static Dialect| {
            let sandboxed = self.sandbox || matches!(launch, Launch::Wasi(_));
            let native = Native::new(launch, self.dialect.unwrap_or(usual));
            Source::Native(Box::new(Native {
                stdout: self.stdout.unwrap_or_default(),
                granted: self.grant.is_some() || sandboxed,
                sandboxed,
                names_dialect: self.dialect.is_some(),
                ..native
            }))
        };
        let wasm = |place| match self.dialect {
            Some(dialect) => native(Launch::Wasi(place), dialect),
            None if self.stdout.is_some() => native(Launch::Wasi(place), &dialects::PLAIN),
            None => Source::Wasm(place),
        };
        let mut given = [
            self.builtin.clone().map(Source::Builtin),
            self.wasm.clone().map(wasm),
            self.js.clone().map(Source::Js),
            self.run.clone().map(|words| native(Launch::Run(words), &dialects::PLAIN)),
            self.command.clone().map(|line| native(Launch::Command(line), dialects::DEFAULT)),
            self.script.clone().map(|file| native(Launch::Script(file), dialects::DEFAULT)),
        ]
        .into_iter()
        .flatten();
        let (Some(source), None) = (given.next(), given.next()) else {
            return Err(format!(
                "hook `{}` needs exactly one of `builtin`, `wasm`, `js`, `run`, `command` and `script`",
                self.name
            ));
        };
        self.check_keys_for(&source)?;
        if let Some(words) = &self.run {
            check_run(words)?;
        }
        Ok(source)
    }

    /// Refuses the keys that this kind of source has no use for, and asks for those that it needs.
    fn check_keys_for(&self, source: &Source) -> Result<(), &'static str> {
        if self.digest.is_some() && self.wasm.is_none() {
            return Err("`digest` is for `wasm`");
        }
        let is_in_registry = source.remote().is_some_and(|place| place.starts_with(OCI_SCHEME));
        if self.key.is_some() && (!is_in_registry || self.digest.is_some()) {
            return Err("`key` is for a `wasm` that is `oci://REF`, in place of its `digest`");
        }
        if self.digest.is_none() && self.key.is_none() && source.remote().is_some() {
            return Err("a fetched component needs a `digest`; add it with `tenter hooks add --wasm`");
        }
        match source.native() {
            None if self.dialect.is_some() || self.stdout.is_some() => {
                Err("`dialect` and `stdout` are for `run`, `command`, `script` and a WASI program in `wasm`")
            }
            None if self.sandbox => {
                Err("`sandbox` is for `run`, `command` and `script`; this hook is always sandboxed")
            }
            Some(_) if !self.settings.is_empty() && (self.wasm.is_none() || self.dialect.is_some()) => {
                Err("only sandboxed hooks that are written for tenter have `settings`")
            }
            Some(native) if self.stdout.is_some() && !native.dialect.takes_stdout_key => {
                Err("this dialect has its own rules for output; `stdout` is for `run` and the whycodes dialect")
            }
            _ => Ok(()),
        }
    }

    fn check(self, path: &str, line: usize) -> Result<Hook, String> {
        check_name(&self.name)?;
        let source = self.source()?;
        let has_native_time = source.native().is_some() && source.wasm().is_none();
        let limits = if has_native_time { self.limits.or_time(Native::TIME) } else { self.limits };
        let empty_lists = [
            ("on", self.on.is_empty()),
            ("actions", self.actions.as_ref().is_some_and(Vec::is_empty)),
            ("paths", self.paths.as_ref().is_some_and(Globs::is_empty)),
            ("tools", self.tools.as_ref().is_some_and(Vec::is_empty)),
        ];
        if let Some((key, _)) = empty_lists.iter().find(|(_, empty)| *empty) {
            return Err(format!(
                "with an empty `{key}` the hook would never run; fill it in, or set `enabled = false`"
            ));
        }
        self.except.iter().try_for_each(|exception| exception.check(false))?;
        let filter = Filter {
            actions: self.actions.unwrap_or_default(),
            paths: self.paths.unwrap_or_default(),
            tools: self.tools.unwrap_or_default(),
        };
        filter.tools.iter().try_for_each(|glob| tenter_glob::validate_name(glob)).map_err(|error| error.to_string())?;
        Ok(Hook {
            name: self.name,
            file: path.into(),
            line,
            origin: None,
            source,
            digest: self.digest,
            keys: self.key.unwrap_or_default(),
            on: self.on,
            filter,
            projects: self.projects,
            on_error: self.on_error,
            mode: self.mode,
            enabled: self.enabled.unwrap_or(true),
            log: self.log,
            unconfined: self.unconfined,
            limits,
            grant: self.grant.unwrap_or_default(),
            pins: self.pins,
            allow: self.allow,
            except: self.except,
            settings: to_json(self.settings.into()).to_string(),
        })
    }
}

fn check_run(words: &[String]) -> Result<(), &'static str> {
    if words.first().is_none_or(|program| program.is_empty() || program == Native::PATH) {
        return Err("`run` must start with a program");
    }
    let path_is_in_a_word = words.iter().any(|word| word.contains(Native::PATH) && word != Native::PATH);
    let path_is_a_line = words[0].ends_with("sh") && words.windows(2).any(|pair| pair == ["-c", Native::PATH]);
    if path_is_in_a_word || path_is_a_line {
        return Err(
            "`{path}` must be a whole argument, never a part of a command line; in `sh -c`, pass it after the line and use \"$0\"",
        );
    }
    Ok(())
}

fn check_name(name: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_alphanumeric() || "-_.:/@+ ".contains(c);
    if name.trim().is_empty() || name.chars().count() > MAX_NAME || !name.chars().all(allowed) {
        return Err(format!("a name is 1 to {MAX_NAME} letters, digits, spaces and any of -_.:/@+"));
    }
    if name == Outcome::OWN_NAME {
        return Err(format!("the name `{name}` marks tenter's own messages; choose another"));
    }
    Ok(())
}

/// Keys come out sorted. Dates and numbers that JSON lacks become strings.
pub fn to_json(value: toml::Value) -> serde_json::Value {
    match value {
        // Line ends in a multi-line string are whatever the editor saved.
        toml::Value::String(text) => text_file::with_unix_line_ends(&text).into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Float(number) => number.to_string().into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, to_json(value))).collect(),
    }
}
