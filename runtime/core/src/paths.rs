//! Paths as tool calls name them.

use serde::Serialize;

/// What only the machine knows about a path. The host implements it.
pub trait Locator: Sync {
    fn home(&self) -> Option<&str>;

    /// Follows the links in an absolute path as far as it exists, and removes `.` and `..` as the kernel would.
    fn resolve(&self, path: &str) -> String;

    fn is_folder(&self, _path: &str) -> bool {
        false
    }

    fn is_file(&self, _path: &str) -> bool {
        false
    }

    /// The names in a folder, sorted. None if it cannot be listed.
    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}

/// A machine with no links and no home folder.
pub struct NoLinks;

impl Locator for NoLinks {
    fn home(&self) -> Option<&str> {
        None
    }

    fn resolve(&self, path: &str) -> String {
        normalize(path)
    }
}

/// A file under both of its names. A guard should hold for either.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FilePath {
    /// Absolute and free of `.` and `..`, links not followed.
    pub written: String,
    /// Links followed as far as the path exists.
    pub resolved: String,
}

impl FilePath {
    /// The files that `given` may mean. There are two where `..` follows a link, because some agents tidy a path before
    /// they open it and others leave that to the kernel.
    pub fn locate(given: &str, cwd: &str, locator: &dyn Locator) -> Vec<Self> {
        let absolute = absolute(given, cwd, locator.home());
        let written = normalize(&absolute);
        let resolved = locator.resolve(&written);
        let by_kernel = absolute.contains("/..").then(|| locator.resolve(&absolute)).filter(|other| *other != resolved);
        let by_kernel = by_kernel.map(|resolved| Self { written: written.clone(), resolved });
        std::iter::once(Self { written, resolved }).chain(by_kernel).collect()
    }

    pub fn names(&self) -> [&str; 2] {
        [&self.written, &self.resolved]
    }
}

/// Anchors `path` at `folder`, or at the home folder if it starts with `~`.
pub fn absolute(path: &str, folder: &str, home: Option<&str>) -> String {
    match (path.strip_prefix('~'), home) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => [home, rest].concat(),
        _ if path.starts_with('/') => path.into(),
        _ => join(folder, path),
    }
}

/// A path that `file` names relative to itself. One from the home folder stays as it is.
pub fn beside(path: &str, file: &str) -> String {
    if path.starts_with("~/") { path.into() } else { absolute(path, split(file).0, None) }
}

pub fn join(folder: &str, rest: &str) -> String {
    [folder.trim_end_matches('/'), "/", rest].concat()
}

/// Removes `.`, `..` and doubled slashes from an absolute path, without looking at the disk.
pub fn normalize(path: &str) -> String {
    let mut normal = String::with_capacity(path.len());
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => normal.truncate(normal.rfind('/').unwrap_or(0)),
            _ => normal.extend(["/", name]),
        }
    }
    if normal.is_empty() { "/".into() } else { normal }
}

/// Whether `path` is `folder` or lies in it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Splits off the last name. The root is its own parent, with an empty name.
pub fn split(path: &str) -> (&str, &str) {
    match path.rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None => ("/", path),
    }
}

/// `path` relative to `folder` if it lies in it, and otherwise as it is.
pub fn relative<'a>(path: &'a str, folder: &str) -> &'a str {
    match path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')) {
        Some(rest) => rest,
        None if path == folder => ".",
        None => path,
    }
}
