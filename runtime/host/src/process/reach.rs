//! What a confined program may reach: the hook's grants, and the installed software that it needs to start.
//!
//! Landlock has no globs and no exclusions, so the grants are expanded against the disk as it is now. A folder gets a
//! rule of its own only if everything in it is granted; otherwise each file does, and none can be added there.

use crate::capabilities::files::{Access, Use};
use crate::files::resolve;
use crate::os::Confinement;
use crate::sandbox::Invocation;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Instant;
use tenter_core::paths;

/// Language runtimes reserve far more than they use, so the component's own limit would be too tight.
const MIN_MEMORY: u64 = 2 << 30;
/// Deeper folders get no rules, which bounds the recursion.
const MAX_DEPTH: usize = 64;

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/bin", "/sbin", "/lib", "/lib64", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
    "/usr/include", "/usr/local/bin", "/usr/local/lib", "/usr/local/share", "/usr/local/rustup", "/nix/store",
    "/etc/ld.so.cache", "/etc/localtime", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/os-release",
    "/etc/ssl/openssl.cnf", "/etc/gitconfig", "/etc/mime.types", "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom",
    "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu",
];

/// Where version managers keep the programs behind their shims, in the home folder.
const TOOLCHAINS: &[&str] = &[
    ".rustup",
    ".pyenv",
    ".nvm/versions",
    ".volta/tools",
    ".asdf",
    ".local/share/mise",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".local/share/pipx",
];

/// `None` if the time ran out first.
pub fn confinement(
    invocation: &Invocation,
    program: &str,
    scripts: &[String],
    deadline: Instant,
) -> Option<Confinement> {
    let (access, limits) = (Access::new(invocation), &invocation.entry.hook.limits);
    let homes: Vec<_> = invocation.entry.roots.iter().chain(&invocation.scene.folders.home).collect();
    let holds_a_home = |folder: &str| homes.iter().any(|home| paths::is_within(home, folder));
    let expand = |to| {
        let mut walk = Walk { access: &access, to, holds_a_home: &holds_a_home, deadline, rules: Vec::new() };
        for start in access.starting_points(to).iter().filter(|start| resolve(start) == **start) {
            if let Ok(found) = fs::symlink_metadata(start) {
                walk.visit(start.clone(), found.file_type(), 0)?;
            }
        }
        Some(walk.rules)
    };
    let mut read = expand(Use::Read)?;
    read.extend(
        software(program, invocation.scene.folders.home.as_deref())
            .iter()
            .map(|path| resolve(path))
            .filter(|path| !holds_a_home(path)),
    );
    // A link could lead anywhere, and `sh ~/.ssh/id_rsa` would print the key as its error.
    let is_plain_file = |script: &&String| fs::symlink_metadata(script).is_ok_and(|file| file.is_file());
    read.extend(
        scripts
            .iter()
            .filter(is_plain_file)
            .map(|script| resolve(script))
            .filter(|script| !tenter_core::protected::is_secret(script)),
    );
    let mut write = expand(Use::Write)?;
    write.push("/dev/null".into());
    let list =
        access.starting_points(Use::Read).into_iter().filter(|start| access.may_look_in(Use::Read, start)).collect();
    Some(Confinement {
        read,
        write,
        list,
        max_file_bytes: limits.write(),
        max_memory_bytes: limits.memory().max(MIN_MEMORY),
    })
}

/// The system's software, the program, and the `bin` and `lib` folders of whatever else is in `PATH`.
fn software(program: &str, home: Option<&str>) -> Vec<String> {
    let program = resolve(program);
    let mut found: Vec<String> = SYSTEM.iter().map(|path| path.to_string()).collect();
    found.extend(home.into_iter().flat_map(|home| TOOLCHAINS.iter().map(move |folder| paths::join(home, folder))));
    for folder in super::search_path().iter().map(String::as_str).chain([paths::split(&program).0]) {
        if let Some(prefix) = folder.trim_end_matches('/').strip_suffix("/bin") {
            found.extend(["bin", "lib", "lib64", "libexec", "pyvenv.cfg"].map(|name| format!("{prefix}/{name}")));
        }
    }
    found.extend(program.split_once("/node_modules/").map(|(before, _)| format!("{before}/node_modules")));
    // The hook's author chooses what is in the project, so a link there must not open up its target.
    found.retain(|path| {
        fs::read_link(path).is_err()
            || SYSTEM.contains(&path.as_str())
            || home.is_some_and(|home| TOOLCHAINS.contains(&paths::relative(path, home)))
    });
    if fs::metadata(&program).is_ok_and(|file| file.is_file()) {
        found.push(program);
    }
    found
}

struct Walk<'a> {
    access: &'a Access,
    to: Use,
    holds_a_home: &'a dyn Fn(&str) -> bool,
    deadline: Instant,
    rules: Vec<String>,
}

impl Walk<'_> {
    /// Adds the rules for `path`, and says whether all of it is granted. `None` if the time ran out.
    fn visit(&mut self, path: String, kind: fs::FileType, depth: usize) -> Option<bool> {
        (Instant::now() < self.deadline).then_some(())?;
        let whole = if kind.is_dir() {
            depth < MAX_DEPTH && self.access.may_look_in(self.to, &path) && self.visit_children(&path, depth)?
        } else if kind.is_symlink() {
            // The kernel judges a link by its target, but a link in a protected place could still be replaced.
            return Some(self.access.may(self.to, &path));
        } else {
            let has_one_name = || fs::symlink_metadata(&path).is_ok_and(|file| file.nlink() == 1);
            kind.is_file() && self.access.may(self.to, &path) && (self.to == Use::Read || has_one_name())
        };
        self.rules.extend(whole.then_some(path));
        Some(whole)
    }

    /// If all of them are granted, takes their rules back in favour of one for the folder.
    fn visit_children(&mut self, folder: &str, depth: usize) -> Option<bool> {
        let Ok(entries) = fs::read_dir(folder) else { return Some(false) };
        let before = self.rules.len();
        // Agents' settings could be created at the top of a project or home, even where there are none yet.
        let mut whole = self.access.covers(self.to, folder) && (self.to == Use::Read || !(self.holds_a_home)(folder));
        for entry in entries {
            let child =
                entry.ok().and_then(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?)));
            whole &= match child {
                Some((name, kind)) => self.visit(paths::join(folder, &name), kind, depth + 1)?,
                None => false,
            };
        }
        if whole {
            self.rules.truncate(before);
        }
        Some(whole)
    }
}
