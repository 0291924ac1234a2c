//! Paths as tool calls name them.

use serde::Serialize;
pub use tenter_glob::paths::{absolute, is_within, join, normalize};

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

    /// The names in a folder, sorted. It is empty if there is no such folder, and `None` if there are too many.
    fn list(&self, _folder: &str) -> Option<Vec<String>> {
        Some(Vec::new())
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
        let by_kernel = may_climb(&absolute).then(|| locator.resolve(&absolute)).filter(|other| *other != resolved);
        let by_kernel = by_kernel.map(|resolved| Self { written: written.clone(), resolved });
        std::iter::once(Self { written, resolved }).chain(by_kernel).collect()
    }

    pub fn names(&self) -> [&str; 2] {
        [&self.written, &self.resolved]
    }
}

/// A path that `file` names relative to itself. One from the home folder stays as it is.
pub fn beside(path: &str, file: &str) -> String {
    if path.starts_with("~/") { path.into() } else { absolute(path, split(file).0, None) }
}

/// Splits off the last name. The root is its own parent, with an empty name.
pub fn split(path: &str) -> (&str, &str) {
    match path.rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None => ("/", path),
    }
}

/// Whether it may have a `..` in it.
pub fn may_climb(path: &str) -> bool {
    path.as_bytes().windows(2).any(|pair| pair == b"..")
}

/// An absolute path, then each folder above it up to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (*path != "/").then(|| split(path).0))
}

/// `path` relative to `folder` if it lies in it, and otherwise as it is.
pub fn relative<'a>(path: &'a str, folder: &str) -> &'a str {
    match path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')) {
        Some(rest) => rest,
        None if path == folder => ".",
        None => path,
    }
}
