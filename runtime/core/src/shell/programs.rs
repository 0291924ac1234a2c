//! What known programs do with their arguments. Lists of names and options are separated by spaces.
//!
//! Programs share a row only if the same options take a value in all of them: a plain flag would swallow an operand.

use super::Access::{self, Delete, Read, Write};

#[derive(Clone, Copy)]
pub struct Program {
    /// A name may be two words, for a subcommand.
    names: &'static [&'static str],
    pub role: Role,
    /// Options that take a value, besides those named elsewhere in the entry.
    pub values: &'static str,
    /// Options whose value is a file that is read.
    pub reads: &'static str,
    /// Options whose value is a file that is written.
    pub writes: &'static str,
    /// Options whose value is code, or a pattern, that stands in for the first operand.
    pub code: &'static str,
    /// Options whose value is the folder to work in, or to copy into.
    pub folder: &'static str,
    /// Options that take in whole folders, or `always`.
    pub recursive: &'static str,
    /// Options with which the files that it reads are changed.
    pub in_place: &'static str,
    /// Options with which the files that it would change are only read.
    pub only_reads: &'static str,
    /// Options with which it touches nothing.
    pub inert: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Its operands are not files, or it only looks at their names.
    Harmless,
    /// Every operand is a file.
    Files(Access),
    /// The first operand is a pattern, script or mode, and the rest are files.
    FilesAfterOne(Access),
    /// Operands are copied to the last of them. The sources are read, or deleted too.
    Transfer(Access),
    /// The first operand is written, and the rest are read.
    Archive,
    /// Applies a patch. Its other operands are files.
    Patch(Access),
    Tar,
    Dd,
    Download,
    Find,
    /// Runs its operands as a command, after this many of its own.
    Wrapper(usize),
    /// Joins its operands into a line for a shell.
    Line,
    Xargs,
    /// Runs the first operand as a script, or else standard input, in the shell's language.
    Shell,
    /// Likewise, in some other language.
    Interpreter,
}

const fn program(names: &'static [&'static str], role: Role, values: &'static str) -> Program {
    Program {
        names,
        role,
        values,
        reads: "",
        writes: "",
        code: "",
        folder: "",
        recursive: "",
        in_place: "",
        only_reads: "",
        inert: "",
    }
}

const RECURSIVE: &str = "-r -R --recursive";
const TARGET: &str = "-t --target-directory";

#[rustfmt::skip]
const PROGRAMS: &[Program] = &[
    program(&["echo", "printf", "true", "false", ":", "test", "[", "ls", "ll", "tree", "stat", "du", "df", "basename", "dirname", "realpath",
        "readlink", "which", "type", "whereis", "pwd", "sleep", "wait", "exit", "return", "break", "set", "alias", "tr", "seq", "kill", "ps",
        "ssh", "ssh-add", "cd", "pushd", "popd", "read", "mapfile", "readarray", "unset", "hash", "mktemp", "git add", "git check-ignore",
        "git status", "git commit", "git ls-files"], Role::Harmless, ""),

    program(&["cat", "tac", "nl", "rev", "zcat", "bzcat", "xzcat", "bat", "more", "wc", "md5sum", "sha1sum", "sha256sum", "sha512sum", "shasum",
        "cksum", "cmp", "comm", "file", "expand", "pv", "look"], Role::Files(Read), ""),
    program(&["head", "tail"], Role::Files(Read), "-n -c --lines --bytes"),
    program(&["less"], Role::Files(Read), "-p -P -x --pattern"),
    program(&["cut"], Role::Files(Read), "-d -f -b -c --delimiter --fields"),
    program(&["paste"], Role::Files(Read), "-d --delimiters"),
    program(&["join"], Role::Files(Read), "-t -j -o -e -a -v -1 -2"),
    program(&["column"], Role::Files(Read), "-s -c -o -N"),
    program(&["uniq"], Role::Files(Read), "-f -s -w"),
    program(&["split"], Role::Files(Read), "-l -b -n -a -C"),
    program(&["fold", "base64", "base32"], Role::Files(Read), "-w"),
    program(&["od"], Role::Files(Read), "-A -j -N -t"),
    program(&["xxd"], Role::Files(Read), "-c -g -l -s -o"),
    program(&["hexdump"], Role::Files(Read), "-n -s -e"),
    program(&["strings"], Role::Files(Read), "-n -t -e"),
    Program { writes: "-o --output", ..program(&["iconv"], Role::Files(Read), "-f -t") },
    Program { reads: "--files0-from", writes: "-o --output", ..program(&["sort"], Role::Files(Read), "-k -t -S -T") },
    Program { recursive: RECURSIVE, ..program(&["diff"], Role::Files(Read), "-x -I -U --exclude") },
    Program { reads: "-f --file", ..program(&["date"], Role::Harmless, "-d -r --date") },
    Program { reads: "-in -key -inkey", writes: "-out -keyout", ..program(&["openssl"], Role::Harmless, "") },
    Program { code: "-e --regexp -f --file", reads: "-f --file", recursive: RECURSIVE,
        ..program(&["grep", "egrep", "fgrep", "zgrep"], Role::FilesAfterOne(Read), "-A -B -C -m -d --include --exclude --exclude-dir") },
    Program { code: "-e --regexp -f --file", reads: "-f --file", recursive: "always",
        ..program(&["rg"], Role::FilesAfterOne(Read), "-A -B -C -m -g -t -T -r --glob --type --replace") },
    Program { recursive: "always", ..program(&["ag", "ack"], Role::FilesAfterOne(Read), "-A -B -C -m -G") },
    Program { code: "-e --expression -f --file", reads: "-f --file", in_place: "-i --in-place", ..program(&["sed"], Role::FilesAfterOne(Read), "") },
    Program { code: "-f --file", reads: "-f --file", in_place: "-i --inplace",
        ..program(&["awk", "gawk", "mawk", "nawk", "jq", "yq"], Role::FilesAfterOne(Read), "-F -v") },

    program(&["tee", "sponge", "nano", "ed", "emacs", "dos2unix", "unix2dos"], Role::Files(Write), ""),
    program(&["vi", "vim", "nvim", "ex"], Role::Files(Write), "-c"),
    program(&["touch"], Role::Files(Write), "-d -t -r --date --reference"),
    program(&["truncate"], Role::Files(Write), "-s -r --size --reference"),
    program(&["mkdir", "mkfifo"], Role::Files(Write), "-m --mode"),
    Program { reads: "-i --input", writes: "-o --output", folder: "-d --directory", inert: "--dry-run",
        ..program(&["patch"], Role::Patch(Write), "-p") },
    Program { folder: "--directory", inert: "--check --cached", ..program(&["apply_patch", "applypatch", "git apply"], Role::Patch(Read), "-p") },
    Program { code: "--reference", recursive: "-R --recursive", ..program(&["chmod", "chown", "chgrp", "chattr"], Role::FilesAfterOne(Write), "") },
    Program { recursive: "-R --recursive", ..program(&["setfacl"], Role::Files(Write), "-m -x --set") },
    Program { recursive: RECURSIVE, inert: "-n --dry-run --cached", ..program(&["rm", "git rm", "unlink", "rmdir", "srm"], Role::Files(Delete), "") },
    Program { recursive: "always", ..program(&["trash", "trash-put", "rimraf"], Role::Files(Delete), "") },
    program(&["shred"], Role::Files(Delete), "-n -s --iterations --size"),
    Program { inert: "-l --list -t --test", only_reads: "-c --stdout -k --keep", recursive: "-r", ..program(&["gzip", "gunzip", "bzip2", "xz"], Role::Files(Write), "") },
    Program { folder: TARGET, recursive: "-r -R -a --recursive --archive", inert: "--attributes-only", ..program(&["cp"], Role::Transfer(Read), "-S") },
    Program { folder: TARGET, ..program(&["install", "ln"], Role::Transfer(Read), "-m -o -g -S --mode --owner --group") },
    Program { folder: TARGET, recursive: "always", ..program(&["mv", "git mv"], Role::Transfer(Delete), "-S") },
    Program { recursive: "-r", ..program(&["scp"], Role::Transfer(Read), "-i -P -o -F -J -l") },
    Program { recursive: "-r -a --recursive --archive", inert: "-n --dry-run --list-only",
        ..program(&["rsync"], Role::Transfer(Read), "-e -f --rsh --exclude --include --filter --exclude-from --include-from --files-from") },
    Program { recursive: "-r", ..program(&["zip"], Role::Archive, "-x -P") },
    Program { folder: "-C --directory", recursive: "always", ..program(&["tar"], Role::Tar, "-f --file -T -X --exclude") },
    program(&["dd"], Role::Dd, ""),
    program(&["find"], Role::Find, ""),
    Program { reads: "-T --upload-file -K --config", writes: "-o --output -D -c", code: "-d --data --data-binary --data-urlencode --json -F --form -H --header",
        ..program(&["curl"], Role::Download, "-X -u -A -b -e -m -w -x --request --user --cacert --cert --key --data-raw") },
    Program { reads: "--post-file --body-file -i", writes: "-O --output-document -o", ..program(&["wget"], Role::Download, "-P -U -t -T --header --post-data") },

    Program { folder: "-D --chdir", ..program(&["sudo", "doas", "pkexec", "run0"], Role::Wrapper(0), "-u -g -h -p -C -T -U -r -t --user --group") },
    Program { folder: "-C --chdir", code: "-S --split-string", ..program(&["env"], Role::Wrapper(0), "-u --unset") },
    Program { inert: "-v -V", ..program(&["command", "builtin"], Role::Wrapper(0), "") },
    program(&["nohup", "setsid", "coproc", "busybox", "toybox", "unshare", "unbuffer", "chronic", "fakeroot", "firejail", "eatmydata", "prlimit",
        "setpriv", "dbus-run-session", "numactl", "valgrind", "poetry run", "pnpm exec", "bundle exec"], Role::Wrapper(0), ""),
    program(&["exec"], Role::Wrapper(0), "-a"),
    program(&["nsenter"], Role::Wrapper(0), "-t --target"),
    program(&["caffeinate"], Role::Wrapper(0), "-t -w"),
    program(&["proxychains", "proxychains4"], Role::Wrapper(0), "-f"),
    program(&["screen"], Role::Wrapper(0), "-S -t"),
    program(&["xvfb-run"], Role::Wrapper(0), "-n -s"),
    program(&["npx", "uvx", "uv run"], Role::Wrapper(0), "-p --package --with --python --from --project --extra --group"),
    program(&["nice", "ionice"], Role::Wrapper(0), "-n -c --adjustment"),
    program(&["stdbuf"], Role::Wrapper(0), "-i -o -e"),
    program(&["time"], Role::Wrapper(0), "-f -o --format --output"),
    program(&["strace"], Role::Wrapper(0), "-a -e -o -p -s -u"),
    program(&["ltrace"], Role::Wrapper(0), "-a -e -o -p -s -u -n -l"),
    program(&["systemd-run"], Role::Wrapper(0), "-p -u -E -M --property --unit"),
    program(&["timeout"], Role::Wrapper(1), "-s -k --signal --kill-after"),
    program(&["taskset", "chrt", "chroot", "setarch"], Role::Wrapper(1), ""),
    Program { code: "-c --command", ..program(&["flock"], Role::Wrapper(1), "-w -E --timeout") },
    Program { code: "-c --command", ..program(&["su", "runuser", "sg", "script"], Role::Wrapper(1), "-s -w -g --shell") },
    program(&["eval", "watch", "parallel", "trap", "tmux"], Role::Line, "-n -j --interval --jobs"),
    Program { code: "-I --replace", reads: "-a --arg-file", ..program(&["xargs"], Role::Xargs, "-n -P -L -d -s -E --max-args --max-procs --delimiter") },
    program(&["sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "rbash", "fish", "csh", "tcsh", "source", "."], Role::Shell, "-o -O --rcfile --init-file"),
    Program { code: "-c -m", ..program(&["python", "pypy"], Role::Interpreter, "-W -X") },
    Program { code: "-e -E", in_place: "-i", ..program(&["perl", "ruby"], Role::Interpreter, "-I -r") },
    Program { code: "-e -p -r -c --eval --print -Command",
        ..program(&["node", "nodejs", "bun", "deno", "php", "lua", "pwsh", "powershell", "osascript", "Rscript", "tclsh"], Role::Interpreter, "") },
];

/// Options that git takes before its subcommand, and that have a value.
pub const GIT_OPTIONS: &str = "-C -c --git-dir --work-tree --namespace --config-env";

/// Version numbers are ignored, so `python3.12` is `python`.
pub fn find(name: &str) -> Option<&'static Program> {
    let by_name = |name: &str| PROGRAMS.iter().find(|program| program.names.contains(&name));
    by_name(name).or_else(|| {
        by_name(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
            .filter(|found| found.role == Role::Interpreter)
    })
}

impl Program {
    pub fn options_with_values(&self) -> [&'static str; 5] {
        [self.values, self.reads, self.writes, self.code, self.folder]
    }
}
