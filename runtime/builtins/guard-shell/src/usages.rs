//! Rules about a program and its arguments.

use crate::is_among;
use crate::places::is_disk;
use crate::rule::Finding;
use crate::rule::Rule::{
    self, DestroyDisk, GitDiscard, GitForcePush, GitHistory, ReadCredentials, RunDownload, UnknownTarget,
};
use std::collections::BTreeSet;
use tenter_sdk::shell::{self, Certainty, Command, Word};

/// Each list is separated by spaces. Besides options and words, a list may have `WORD*`, `--option=VALUE`, `key=VALUE`
/// for git's `-c`, and `ANY` (some operand), `NONE` (no operand), `ALL` (the whole working tree) and `DISK` (a device).
struct Usage {
    rule: Rule,
    programs: &'static str,
    subcommands: &'static str,
    /// Something from each of these lists must be there.
    needs: &'static [&'static str],
    /// Nothing from this one may be.
    unless: &'static str,
}

const fn usage(
    rule: Rule,
    programs: &'static str,
    subcommands: &'static str,
    needs: &'static [&'static str],
    unless: &'static str,
) -> Usage {
    Usage { rule, programs, subcommands, needs, unless }
}

#[rustfmt::skip]
const USAGES: &[Usage] = &[
    // A `+` overrides a lease.
    usage(GitForcePush, "git", "push", &["-f --force --mirror +*"], "-n --dry-run"),
    usage(GitDiscard, "git", "reset", &["--hard"], ""),
    usage(GitDiscard, "git", "clean", &["-f --force clean.requireforce=false clean.requireforce=no clean.requireforce=0 clean.requireforce=off", "ALL NONE"], "-n --dry-run -i --interactive --no-force"),
    usage(GitDiscard, "git", "checkout", &["ALL"], "-p --patch"),
    usage(GitDiscard, "git", "restore", &["ALL"], "-p --patch -S --staged"),
    usage(GitDiscard, "git", "restore", &["ALL", "-W --worktree"], "-p --patch"),
    usage(GitDiscard, "git", "checkout switch", &["-f --force --discard-changes"], "--"),
    usage(GitDiscard, "git", "stash", &["clear"], ""),
    usage(GitHistory, "git", "gc", &["--prune=now --prune=all gc.pruneexpire=now gc.pruneexpire=all"], "--no-prune"),
    usage(GitHistory, "git", "prune", &["--expire=now --expire=all"], "-n --dry-run"),
    usage(GitHistory, "git", "reflog", &["expire", "--expire=now --expire=all --expire-unreachable=now --expire-unreachable=all"], "-n --dry-run"),
    usage(GitHistory, "git", "filter-repo", &["-f --force"], "--dry-run --analyze"),
    usage(GitHistory, "git", "filter-branch", &[], ""),

    usage(DestroyDisk, "mkfs* mke2fs mkdosfs mkntfs mkswap newfs*", "", &["DISK"], "-n"),
    usage(DestroyDisk, "blkdiscard shred nwipe", "", &["DISK"], ""),
    usage(DestroyDisk, "wipefs", "", &["DISK", "-a --all -o --offset"], "-n --no-act"),
    usage(DestroyDisk, "badblocks", "", &["DISK", "-w"], ""),
    usage(DestroyDisk, "fdisk gdisk cfdisk sfdisk sgdisk", "", &["DISK"], "-l --list -d --dump -p --print -J -s -n --no-act"),
    usage(DestroyDisk, "parted", "", &["DISK", "mklabel mktable rm mkpart"], ""),
    usage(DestroyDisk, "hdparm", "", &["--security-erase --security-erase-enhanced --trim-sector-ranges"], ""),
    usage(DestroyDisk, "mdadm", "", &["--zero-superblock"], ""),
    usage(DestroyDisk, "lvremove vgremove pvremove", "", &["ANY"], "-t --test -h"),
    usage(DestroyDisk, "lvm", "lvremove vgremove pvremove", &["ANY"], "-t --test -h"),
    usage(DestroyDisk, "zpool zfs", "destroy labelclear", &["ANY"], "-n"),
    usage(DestroyDisk, "cryptsetup", "luksFormat luksErase erase", &[], ""),
    usage(DestroyDisk, "nvme", "format sanitize", &[], ""),
    usage(DestroyDisk, "diskutil", "erase* zeroDisk randomDisk secureErase partitionDisk reformat", &[], ""),

    usage(RunDownload, "nc ncat netcat", "", &["-e -c --exec --sh-exec"], ""),
    usage(RunDownload, "socat", "", &["EXEC:* exec:* SYSTEM:* system:*", "TCP* tcp* OPENSSL* UDP*"], ""),

    usage(ReadCredentials, "gh", "auth", &["token --show-token"], ""),
    usage(ReadCredentials, "gpg gpg2", "", &["--export-secret-keys --export-secret-subkeys"], ""),
    usage(ReadCredentials, "security", "dump-keychain find-generic-password find-internet-password", &["-w -g -d"], ""),
    usage(ReadCredentials, "git", "credential", &["fill"], ""),
];

/// What is otherwise judged by the files that it touches.
#[rustfmt::skip]
const BY_PLACE: &[Usage] = &[
    usage(UnknownTarget, "rm chmod chown", "", &["-r -R --recursive"], ""),
    usage(UnknownTarget, "dd", "", &["of"], ""),
    usage(UnknownTarget, "shred", "", &[], ""),
];

/// Options whose value is the next word, which is then no option itself.
const WITH_VALUES: &str = "-C --git-dir --work-tree --repo --receive-pack --push-option --exclude --source --replace-text --path --reportformat --expire";
const GIT_WITH_VALUES: &str = "-c -e -o -b -B -s";

#[derive(Default)]
struct Arguments<'a> {
    /// Short ones singly, long ones with any value, and git's settings in lower case.
    options: Vec<String>,
    operands: Vec<&'a Word>,
}

pub fn check(command: &Command) -> Option<Finding> {
    // Without knowing the program, arguments like these are all that there is to go by.
    if command.program.certainty == Certainty::Unknown {
        let is_forceful = command.words().any(|word| matches!(word, "-rf" | "-fr" | "-Rf"));
        return is_forceful.then_some(Finding { rule: UnknownTarget, is_certain: false });
    }
    let mut candidates = USAGES.iter().filter(|usage| is_among(&command.name, usage.programs)).peekable();
    let arguments = candidates
        .peek()
        .map(|_| Arguments::of(command))
        .filter(|arguments| !arguments.options.iter().any(|option| option == "--help"))?;
    candidates.find_map(|usage| {
        let skipped = usize::from(!usage.subcommands.is_empty());
        let operands = arguments
            .operands
            .get(skipped..)
            .filter(|_| skipped == 0 || is_among(&arguments.operands[0].text, usage.subcommands))?;
        let has = |list: &str| list.split(' ').any(|wanted| arguments.has(wanted, operands));
        let is_blind = |list: &str| list == "DISK" && operands.iter().any(|word| word.certainty == Certainty::Unknown);
        let is_certain = usage.needs.iter().all(|list| has(list));
        (!has(usage.unless) && usage.needs.iter().all(|list| has(list) || is_blind(list)))
            .then_some(Finding { rule: usage.rule, is_certain })
    })
}

/// For a line that could not be followed: whether all that some usage needs stands together in it.
pub fn may_be_in(line: &str) -> bool {
    let whole = LooseWords::of(line);
    let possible: Vec<_> = USAGES.iter().chain(BY_PLACE).filter(|usage| whole.fit(usage)).collect();
    let is_fit = |part: LooseWords| possible.iter().any(|usage| part.fit(usage));
    !possible.is_empty() && line.replace("\\\n", " ").split([';', '&', '|', '\n']).map(LooseWords::of).any(is_fit)
}

struct LooseWords<'a> {
    words: BTreeSet<&'a str>,
    short_options: BTreeSet<char>,
}

impl<'a> LooseWords<'a> {
    fn of(text: &'a str) -> Self {
        let words: BTreeSet<_> = shell::loose_words(text).flat_map(|word| word.split('/')).collect();
        let clusters = words.iter().filter(|word| !word.starts_with("--")).filter_map(|word| word.strip_prefix('-'));
        Self { short_options: clusters.flat_map(str::chars).collect(), words }
    }

    fn fit(&self, usage: &Usage) -> bool {
        let has = |entry: &str| match (entry.split('=').next().unwrap_or(entry), entry.strip_suffix('*')) {
            ("" | "ANY" | "NONE", _) => true,
            ("ALL", _) => [".", "..", "*", ":"].iter().any(|all| self.words.contains(all)),
            ("DISK", _) => self.words.contains("dev"),
            (_, Some(prefix)) => self.words.range(prefix..).next().is_some_and(|word| word.starts_with(prefix)),
            (short, _) if short.len() == 2 && short.starts_with('-') => {
                short.chars().skip(1).all(|letter| self.short_options.contains(&letter))
            }
            (word, _) => self.words.contains(word),
        };
        [usage.programs, usage.subcommands].iter().chain(usage.needs).all(|list| list.split(' ').any(has))
    }
}

impl<'a> Arguments<'a> {
    fn of(command: &'a Command) -> Self {
        let (mut arguments, mut words) = (Self::default(), command.arguments.iter());
        while let Some(word) = words.next() {
            match word.text.as_str() {
                "--" => {
                    arguments.options.push("--".into());
                    arguments.operands.extend(words.by_ref());
                }
                option
                    if is_among(option, WITH_VALUES)
                        || (command.name == "git" && is_among(option, GIT_WITH_VALUES)) =>
                {
                    let value = words.next().map(|value| value.text.to_lowercase()).unwrap_or_default();
                    arguments.options.push(if option == "-c" { value } else { format!("{option}={value}") });
                }
                option if option.starts_with("--") => arguments.options.push(option.into()),
                cluster if cluster.starts_with('-') => {
                    arguments.options.extend(cluster.chars().skip(1).map(|letter| format!("-{letter}")))
                }
                _ => arguments.operands.push(word),
            }
        }
        arguments
    }

    fn has(&self, wanted: &str, operands: &[&Word]) -> bool {
        let any = |test: fn(&str) -> bool| operands.iter().any(|word| test(&word.text));
        match wanted {
            "ANY" => !operands.is_empty(),
            "NONE" => operands.is_empty(),
            "ALL" => any(|text| {
                text.ends_with("/..") || matches!(text.trim_end_matches('/'), "." | ".." | "*" | ":" | "./*" | "./.")
            }),
            "DISK" => any(|text| {
                is_disk(text)
                    || (text.starts_with("/dev/") && text.matches('/').count() == 3 && !text.starts_with("/dev/shm"))
            }),
            _ if wanted.starts_with('-') || wanted.contains('=') => {
                self.options.iter().any(|option| means(option, wanted))
            }
            _ => operands.iter().any(|word| is_among(&word.text, wanted)),
        }
    }
}

/// A long option may be shortened.
fn means(given: &str, wanted: &str) -> bool {
    let [(name, value), (wanted_name, wanted_value)] =
        [given, wanted].map(|option| option.split_once('=').unwrap_or((option, "")));
    let is_short_for = name.len() > 2 && name.starts_with("--") && wanted_name.starts_with(name);
    (name == wanted_name || is_short_for) && (value == wanted_value || is_among(value, wanted_value))
}
