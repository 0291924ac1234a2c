//! The projects that records name, as they are now. The journal has only their paths.

use std::collections::HashMap;
use tenter_core::config::Projects;
use tenter_core::paths::AbsolutePath;
use tenter_host::Project;

pub struct KnownProjects<'a> {
    wanted: &'a Projects,
    home: Option<&'a str>,
    by_root: HashMap<String, KnownProject>,
}

pub struct KnownProject {
    pub remote: Option<String>,
    /// Where that cannot be told any more, as of a folder that is gone, it is.
    pub is_wanted: bool,
}

impl<'a> KnownProjects<'a> {
    pub fn new(wanted: &'a Projects, home: Option<&'a str>) -> Self {
        Self { wanted, home, by_root: HashMap::new() }
    }

    pub fn at(&mut self, root: &str) -> &KnownProject {
        if !self.by_root.contains_key(root) {
            self.by_root.insert(root.into(), self.look_up(root));
        }
        &self.by_root[root]
    }

    fn look_up(&self, root: &str) -> KnownProject {
        let project = Project::at(&AbsolutePath::from_text(root));
        let is_still_there = project.root.as_str() == root && project.root.to_os().exists();
        let Some(remotes) = project.remotes(self.home).filter(|_| is_still_there) else {
            return KnownProject { remote: None, is_wanted: true };
        };
        let is_wanted = self.wanted.are_all() || self.wanted.admit(&[root, &project.id], &remotes, self.home);
        KnownProject { remote: remotes.into_iter().next(), is_wanted }
    }
}
