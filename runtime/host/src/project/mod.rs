//! The project that an agent works in, and its git worktrees.

pub mod git;
mod remotes;

use crate::platform::{files, links};
use std::fs;
use std::sync::Arc;
use tenter_core::paths::{self, AbsolutePath, ResolvedPath};

#[derive(Clone, Debug)]
pub struct Project {
    /// Where the agent started.
    pub start: ResolvedPath,
    /// The git root, or else the starting folder.
    pub root: ResolvedPath,
    /// The same for every worktree of a repository: the main checkout. Trust and state are filed under it.
    pub id: ResolvedPath,
    /// The repository's other checkouts.
    worktrees: Vec<ResolvedPath>,
    is_repository: bool,
    /// Where `.git` points, if it is a file.
    git_folder: Option<ResolvedPath>,
    /// The repository that has this one as a submodule.
    outer: Option<Arc<Project>>,
    /// The folder that the agent named, if that is gone and this project stands in for it.
    missing_folder: Option<AbsolutePath>,
}

impl Project {
    /// Looks upwards from an absolute path for the repository. It reads git's files and never runs git.
    pub fn find(start: &str) -> Self {
        Self::at(&files::absolute_text(start))
    }
}

/// For tenter's own crates.
#[doc(hidden)]
impl Project {
    pub fn at(start: &AbsolutePath) -> Self {
        links::bring_into_sight(start);
        let start = links::resolve(start);
        let with_git = |folder: ResolvedPath| Some((fs::metadata(folder.join(".git").to_os()).ok()?, folder));
        let Some((dot_git, root)) = start.ancestors().find_map(with_git) else {
            return Self::plain(start.clone(), start);
        };
        let mut project = Self { is_repository: true, ..Self::plain(root.clone(), start) };
        let common = if dot_git.is_dir() { Some(root.child(".git")) } else { git::common_folder(&root) };
        if let Some(common) = common {
            project.worktrees = git::linked_worktrees(&common);
            if let Some(main) = git::checkout_of(&common) {
                project.worktrees.push(main.clone());
                project.id = main;
            } else if !dot_git.is_dir() {
                // A bare repository has no main checkout.
                project.id = common;
            }
            project.worktrees.retain(|tree| *tree != root);
            project.worktrees.sort();
        }
        if dot_git.is_file() {
            project.git_folder = git::pointer(&root, ".git");
        }
        project.outer = superproject(&root, project.git_folder.as_ref()).map(Arc::new);
        project
    }

    /// The project that an agent names. If that folder is gone, as a removed worktree is, the one around `current`.
    pub fn find_named(named: AbsolutePath, current: impl FnOnce() -> Option<AbsolutePath>) -> Self {
        if named.to_os().is_dir() {
            return Self::at(&named);
        }
        let project = Self::at(current().as_ref().unwrap_or(&named));
        Self { missing_folder: Some(named), ..project }
    }

    /// The project that holds `folder`. Outside a repository that is the nearest folder with a `.tenter`.
    pub fn around(folder: &AbsolutePath) -> Self {
        let project = Self::at(folder);
        if project.is_repository {
            return project;
        }
        let root = project.start.ancestors().find(has_config);
        root.map_or(project, |root| Self::at(&root))
    }

    /// One that is no repository, and need not exist.
    pub fn plain(root: ResolvedPath, start: ResolvedPath) -> Self {
        Self {
            id: root.clone(),
            root,
            start,
            worktrees: Vec::new(),
            is_repository: false,
            git_folder: None,
            outer: None,
            missing_folder: None,
        }
    }

    pub fn is_repository(&self) -> bool {
        self.is_repository
    }

    /// Each folder from the root down to the starting folder.
    pub fn levels(&self) -> Vec<ResolvedPath> {
        let is_level = |folder: &ResolvedPath| folder.len() >= self.root.len() && !folder.name().is_empty();
        let mut levels = vec![self.start.clone()];
        levels.extend(self.start.ancestors().skip(1).take_while(is_level));
        levels.reverse();
        levels
    }

    /// The root, unless that is the home folder. Then it is the nearest folder with a config, or else the start.
    pub(crate) fn working_root(&self, home: Option<&str>) -> ResolvedPath {
        if !home.is_some_and(|home| self.root.is(home)) {
            return self.root.clone();
        }
        self.levels().into_iter().skip(1).rfind(has_config).unwrap_or_else(|| self.start.clone())
    }

    pub(crate) fn git_folder(&self) -> ResolvedPath {
        self.git_folder.clone().unwrap_or_else(|| self.root.child(".git"))
    }

    pub(crate) fn missing_folder(&self) -> Option<&AbsolutePath> {
        self.missing_folder.as_ref()
    }

    /// `.git`, and the folder that it points to, if it is a file.
    pub(crate) fn git_pointer(&self) -> Option<(AbsolutePath, ResolvedPath)> {
        let target = self.git_folder.clone()?;
        Some((self.root.join(".git"), target))
    }

    /// The repositories that it is a submodule of, from the nearest outwards.
    pub(crate) fn outer(&self) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(self.outer.as_ref(), |project| project.outer.as_ref())
    }

    pub(crate) fn and_outer(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.outer().map(|project| &**project))
    }

    pub(crate) fn other_worktrees(&self) -> &[ResolvedPath] {
        &self.worktrees
    }

    /// `folder`, then the same folder in each other worktree.
    pub(crate) fn in_every_worktree(&self, folder: &AbsolutePath) -> Vec<AbsolutePath> {
        let mut folders = vec![folder.clone()];
        if let Some(rest) = paths::below(folder, &self.root) {
            folders.extend(self.worktrees.iter().map(|tree| tree.join(rest).normalize()));
        }
        folders
    }
}

fn has_config(folder: &ResolvedPath) -> bool {
    folder.join(".tenter").to_os().exists()
}

/// The repository around `root`, if that has it as a submodule. It starts in the folder that holds `root`.
fn superproject(root: &ResolvedPath, git_folder: Option<&ResolvedPath>) -> Option<Project> {
    if root.name().is_empty() {
        return None;
    }
    if let Some(own) = git_folder.filter(|folder| folder.contains("/modules/")) {
        let outer = Project::at(&root.parent());
        if outer.is_repository && own.is_within(&outer.git_folder().join("modules")) {
            return Some(outer);
        }
    }
    // One that was added from a clone keeps its own `.git` folder.
    let outer = git::listed_as_submodule_in(root)?;
    Some(Project::at(&root.parent())).filter(|project| project.root == outer)
}
