//! Keeps the agent from reading or changing files, whether through a file tool or a shell command.

use serde::Deserialize;
use tenter_sdk::shell::{self, Access, Certainty, FileUse};
use tenter_sdk::{Action, CommandLine, Context, Decision, Globs, Path, matches_name, paths};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Settings {
    deny_read: Globs,
    deny_write: Globs,
    ask_write: Globs,
    message: String,
}

fn on_event(ctx: &Context, settings: Settings) -> Decision {
    // The globs, what they are about, and whether a sure match is denied.
    let rules = [
        (&settings.deny_read, Access::Read, true),
        (&settings.deny_write, Access::Write, true),
        (&settings.ask_write, Access::Write, false),
    ];
    let mut question = None;
    for file in ctx.actions().flat_map(|(index, action)| files_of(ctx, index, action)) {
        for (globs, access, denies) in rules.iter().filter(|(_, access, _)| concerns(*access, file.access)) {
            let Some((is_sure, how)) = reach(ctx, globs, &file).or_else(|| reach_of_part(ctx, globs, &file, *denies))
            else {
                continue;
            };
            let deed = if *access == Access::Read { "reading" } else { "changes" };
            let reason =
                format!("{} {how} protected against {deed}. {}", ctx.shorten(&file.path.written), settings.message);
            if *denies && is_sure {
                return Decision::deny(reason.trim_end());
            }
            question.get_or_insert(reason);
        }
    }
    question.map_or_else(Decision::pass, |reason| Decision::ask(reason.trim_end()))
}

/// What an unknown program does with a file is anyone's guess, but it is most often to read it.
fn concerns(rule: Access, access: Access) -> bool {
    (rule == Access::Read) == matches!(access, Access::Read | Access::Mention)
}

/// Whether `file` takes in something protected: surely or perhaps, and in words.
fn reach(ctx: &Context, globs: &Globs, file: &FileUse) -> Option<(bool, &'static str)> {
    let is_sure = file.certainty != Certainty::Unknown && file.access != Access::Mention;
    if ctx.matches(globs, &file.path) {
        return Some((is_sure, "is"));
    }
    // `START/**` is all that a `find` comes across.
    let folders = file.path.names().filter_map(|name| name.strip_suffix("/**").or(file.recursive.then_some(name)));
    let folder = folders
        .filter(|_| file.certainty != Certainty::Unknown)
        .find(|folder| globs.may_match_below(folder, ctx.anchors()))?;
    let lies_in = |start: &String| paths::below(start, folder).is_some_and(|rest| !rest.is_empty());
    Some(match globs.starting_points(ctx.anchors()).iter().any(|start| lies_in(start) && !ctx.roots.contains(start)) {
        true => (is_sure, "holds files that are"),
        false => (false, "may hold files that are"),
    })
}

/// `START/**/NAME` is some of the files below a folder. That is too slight a chance to ask about what would only be
/// asked about if it were certain, unless the name fits.
fn reach_of_part(ctx: &Context, globs: &Globs, file: &FileUse, denies: bool) -> Option<(bool, &'static str)> {
    let may_reach = |(folder, name): (&str, &str)| {
        let fits = |start: &String| {
            paths::below(start, folder).is_some_and(|rest| rest.split('/').any(|part| matches_name(name, part)))
        };
        // A plain name with a dot in it may be a folder.
        let is_wild = |glob: &str| glob.rsplit('/').next().is_some_and(|last| last.contains('*'));
        let is_of_its_kind = |glob: &&String| {
            extension(glob)
                .filter(|_| is_wild(glob))
                .zip(extension(name))
                .is_none_or(|(one, other)| one.eq_ignore_ascii_case(other))
        };
        let like = Globs::new(globs.written().iter().filter(|glob| glob.starts_with('!') || is_of_its_kind(glob)))
            .unwrap_or_default();
        like.may_match_below(folder, ctx.anchors()) && (denies || globs.starting_points(ctx.anchors()).iter().any(fits))
    };
    let mut parts = file.path.names().filter_map(|name| name.split_once("/**/"));
    (file.certainty == Certainty::Pattern && parts.any(may_reach)).then_some((false, "may take in files that are"))
}

/// Of a glob for files of one kind, such as `*.rs` or `src/main.rs`.
fn extension(glob: &str) -> Option<&str> {
    let (stem, extension) = glob.rsplit('/').next()?.rsplit_once('.')?;
    (!stem.is_empty() && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(extension)
}

fn files_of(ctx: &Context, index: u32, action: &Action) -> Vec<FileUse> {
    let one = |access, path: &Path, recursive| {
        vec![FileUse { access, path: path.clone(), certainty: Certainty::Exact, recursive }]
    };
    match action {
        Action::Read(path) => one(Access::Read, path, false),
        Action::Search(path) => one(Access::Read, path, true),
        Action::Write(path) => one(Access::Write, path, false),
        Action::Delete(path) => one(Access::Delete, path, false),
        Action::Shell(line) => shell::analyze(index).map_or_else(Vec::new, |script| {
            let guessed = if script.complete { Vec::new() } else { guesses(ctx, line) };
            script.commands.into_iter().flat_map(|command| command.files).chain(guessed).collect()
        }),
        Action::Fetch(_) | Action::Mcp(_) | Action::Other(_) => Vec::new(),
    }
}

/// In a line that could not be followed to its end, any word may be a file that is read or written.
fn guesses(ctx: &Context, line: &CommandLine) -> Vec<FileUse> {
    let guess = |path: Path| {
        [Access::Read, Access::Write].map(|access| FileUse {
            access,
            path: path.clone(),
            certainty: Certainty::Unknown,
            recursive: false,
        })
    };
    line.loose_paths(ctx).into_iter().flat_map(guess).collect()
}

tenter_sdk::hook!(on_event, "hook.toml");
