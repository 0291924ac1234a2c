//! Where a repository is pushed to and fetched from, as git's config files have it.

use super::{Project, git};
use crate::platform::files;
use tenter_core::paths::{AbsolutePath, bytes};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// As deep as git follows includes.
const MAX_DEPTH: usize = 10;
const USER_FILES: [&str; 2] = [".gitconfig", ".config/git/config"];

#[derive(Default)]
struct GitConfig {
    urls: Vec<String>,
    /// What a URL may start with, and what that stands for.
    shorthands: Vec<(String, String)>,
    files_read: Vec<AbsolutePath>,
}

impl Project {
    /// Each as `host/group/name`, in lower case. `None` if the repository's config cannot be read.
    #[doc(hidden)]
    pub fn remotes(&self, home: Option<&str>) -> Option<Vec<String>> {
        let mut config = GitConfig::default();
        for project in self.and_outer().filter(|project| project.is_repository) {
            let own = project.git_folder();
            let common = git::pointer(&own, "commondir").unwrap_or(own);
            config.read(&common.join("config"), home, 0)?;
        }
        let mut urls = std::mem::take(&mut config.urls);
        if let Some(home) = home.filter(|_| !urls.is_empty()) {
            for file in USER_FILES {
                config.read(&AbsolutePath::from_text(home).join(file), Some(home), 0);
            }
        }
        // A shorthand may also lead away from the host's own name, to a mirror, so both forms count.
        for (start, meaning) in &config.shorthands {
            let written_out = urls.iter().filter_map(|url| Some(format!("{meaning}{}", url.strip_prefix(start)?)));
            urls.extend(Vec::from_iter(written_out.take(MAX_DEPTH)));
        }
        Some(urls.iter().filter_map(|url| host_and_path(url)).collect())
    }
}

impl GitConfig {
    /// An include's condition is taken to hold. `None` if a file is there and cannot be read.
    fn read(&mut self, file: &AbsolutePath, home: Option<&str>, depth: usize) -> Option<()> {
        if depth > MAX_DEPTH || self.files_read.contains(file) {
            return Some(());
        }
        self.files_read.push(file.clone());
        let content = match files::read(file, MAX_FILE_BYTES) {
            Ok((content, _)) => content,
            Err(error) => return (error.kind() == std::io::ErrorKind::NotFound).then_some(()),
        };
        let (mut section, mut subsection) = (String::new(), "");
        let text = bytes::to_text(&content);
        for line in tenter_core::text_file::without_bom(&text).lines() {
            let mut line = line.trim();
            if let Some((header, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                let (name, quoted) = header.split_once([' ', '\t', '.']).unwrap_or((header, ""));
                section = name.to_lowercase();
                subsection = quoted.trim().trim_matches('"');
                line = rest;
            }
            let Some((key, value)) = line.split_once('=') else { continue };
            match (section.as_str(), key.trim().to_lowercase().as_str()) {
                ("remote", "url" | "pushurl") => self.urls.push(unquoted(value)),
                ("url", "insteadof") => self.shorthands.push((unquoted(value), subsection.into())),
                ("include" | "includeif", "path") => {
                    self.read(&file.parent().locate(&unquoted(value), home).normalize(), home, depth + 1)?;
                }
                _ => {}
            }
        }
        Some(())
    }
}

/// A value without its quotes, and without the comment after it.
fn unquoted(value: &str) -> String {
    let mut text = String::new();
    let mut is_quoted = false;
    for character in value.chars() {
        match character {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            _ => text.push(character),
        }
    }
    text.trim().into()
}

/// `None` for a folder on this machine.
fn host_and_path(url: &str) -> Option<String> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':').filter(|(host, _)| !host.contains('/') && host.len() > 1)?,
    };
    let host = authority.rsplit('@').next()?.split(':').next().filter(|host| !host.is_empty())?;
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    Some(format!("{host}/{}", path.strip_suffix(".git").unwrap_or(path)).to_lowercase())
}
