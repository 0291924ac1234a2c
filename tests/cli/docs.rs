//! The manual's samples, commands, links and tables, held to the product.

use crate::support::*;
use std::fs;
use std::path::{Path, PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().unwrap() == "md").chain([repository().join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn all_text_below(folder: &Path) -> String {
    let text = |path: PathBuf| if path.is_dir() { all_text_below(&path) } else { fs::read_to_string(path).unwrap() };
    fs::read_dir(folder).unwrap().map(|entry| text(entry.unwrap().path())).collect()
}

fn blocks(kind: &str) -> Vec<String> {
    let of_page = |text: &str| {
        Vec::from_iter(
            text.split("```")
                .skip(1)
                .step_by(2)
                .filter_map(|block| Some(block.strip_prefix(kind)?.strip_prefix('\n')?.to_owned())),
        )
    };
    let found: Vec<_> = pages().iter().flat_map(|(_, text)| of_page(text)).collect();
    assert!(!found.is_empty(), "no {kind} blocks");
    found
}

#[test]
fn every_config_loads() {
    for config in blocks("toml") {
        let ran = World::with(&config).run(&["hooks", "list"]);
        assert!(ran.code == 0 && !ran.stderr.contains("error"), "{config}\n{ran:?}");
    }
}

#[test]
fn every_config_that_names_a_key_loads() {
    for config in blocks("toml with-key") {
        let world = World::with(&config);
        world.write("~/.config/tenter/company.pub", "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----");
        assert_has(&world.ok(&["hooks", "list"]), "oci://");
    }
}

#[test]
fn every_case_file_passes() {
    for cases in blocks("toml cases") {
        let world = World::new();
        world.write("cases.toml", cases);
        world.ok(&["test"]);
    }
}

#[test]
fn every_command_has_its_options() {
    let world = World::new();
    for line in blocks("sh").iter().flat_map(|block| block.lines()).filter(|line| line.starts_with("tenter ")) {
        let words = shlex::split(line).unwrap();
        let own = words[1..].iter().map(String::as_str).take_while(|word| !["--", "<", ">", "|", "&&"].contains(word));
        world.ok(&Vec::from_iter(own.chain(["--help"])));
    }
}

#[test]
fn the_readme_works_as_it_is_written() {
    let world = World::new();
    fs::create_dir(world.path("~/.claude")).unwrap();
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    // `ui` does not end, and has tests of its own.
    for line in readme.lines().filter(|line| {
        line.starts_with("tenter ") && line.contains(['#', '\'']) && !line.contains(" ui ") || *line == "tenter test"
    }) {
        let words = shlex::split(line).unwrap();
        let agrees = (words[1] == "init").then_some("--yes");
        world.ok(&Vec::from_iter(words[1..].iter().map(String::as_str).chain(agrees)));
    }
    world.write("no-env/hook.js", &blocks("js")[0]);
    world.writes(".env").assert("deny", "That file holds secrets.");
    world.bash("cd / && sudo rm -rf *").assert("deny", "destroy-system");
}

#[test]
fn every_link_leads_somewhere() {
    for (page, text) in pages() {
        for link in
            text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading = |line: &str| {
                line.starts_with('#')
                    && line
                        .trim_start_matches(['#', ' '])
                        .to_lowercase()
                        .replace(' ', "-")
                        .replace(['`', ',', '\''], "")
                        == anchor
            };
            let found =
                target.exists() && (anchor.is_empty() || fs::read_to_string(target).unwrap().lines().any(is_heading));
            assert!(found, "{}: {link}", page.display());
        }
    }
}

#[test]
fn the_table_of_abilities_is_the_one_in_the_code() {
    assert_has(&fs::read_to_string(repository().join("docs/agents.md")).unwrap(), &tenter_core::agents::table());
}

#[test]
fn every_test_that_stands_behind_a_promise_exists() {
    let fleet = fs::read_dir(repository().join("tests/fleet")).unwrap().map(|entry| entry.unwrap().path());
    let fleet: String = fleet.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap()).collect();
    let tests = all_text_below(&repository().join("tests/cli")) + &fleet.replace("def test_", "fn ");
    let page = fs::read_to_string(repository().join("docs/security.md")).unwrap();
    let names: Vec<_> = page
        .split('`')
        .filter(|name| {
            name.contains('_') && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
        })
        .collect();
    assert!(names.len() > 50);
    for name in names {
        assert!(tests.contains(&format!("fn {name}(")) || tests.contains(&format!("{name}:")), "{name}");
    }
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let world = World::new();
    world.write("tenter.bash", world.ok(&["completions", "bash"]));
    let complete = "source tenter.bash; COMP_WORDS=(tenter repl); COMP_CWORD=1; _tenter tenter repl; echo $COMPREPLY";
    assert_eq!(world.command("bash").args(["-c", complete]).output().unwrap().stdout, b"replay\n");
    world.ok(&["man", "man1"]);
    assert_has(&world.read("man1/tenter-hooks-add.1"), "builtin");
}
