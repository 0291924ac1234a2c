//! An entry's `projects`.

use crate::support::*;

fn scoped(projects: &str) -> String {
    probe("p", &format!("projects = {projects}\nsettings = {{ verdict = 'deny', reason = 'here' }}"))
}

fn with_remote(projects: &str, url: &str) -> World {
    let world = World::with(&scoped(projects));
    world.git(&["init", "-q"]);
    if !url.is_empty() {
        world.git(&["remote", "add", "origin", url]);
    }
    world
}

#[test]
fn an_entry_applies_only_where_a_remote_or_the_path_fits() {
    let team = "['git.example/Team/*', '!git.example/team/sandbox']";
    for (projects, url, verdict) in [
        (team, "https://git.example/team/app.git", "deny"),
        (team, "https://me:pw@GIT.example:8443/Team/App/", "deny"),
        (team, "git@git.example:team/app.git", "deny"),
        (team, "ssh://git@git.example:2222/team/group/app", "deny"),
        (team, "git@git.example:team/sandbox.git", "pass"),
        (team, "https://git.example/teams/app", "pass"),
        (team, "https://git.example@other.example/team/app", "pass"),
        (team, "/git.example/team/app", "pass"),
        (team, "", "pass"),
        ("['**', '!git.example/oss']", "", "deny"),
        ("['**', '!git.example/oss']", "git@git.example:oss/app", "pass"),
        ("['/**/project']", "", "deny"),
        ("['git.example', '!/**/project']", "git@git.example:team/app", "pass"),
        ("['~/work']", "", "pass"),
    ] {
        assert_eq!(with_remote(projects, url).bash("ls").verdict(), verdict, "{projects} {url}");
    }
}

#[test]
fn remotes_are_found_as_git_finds_them() {
    let mut world = with_remote("['git.example/team']", "work:app");
    world.bash("ls").assert_silent();
    assert_has(&world.ok(&["hooks", "list"]), "for other projects");
    world.git(&["config", "--global", "url.git@git.example:team/.insteadOf", "work:"]);
    world.bash("ls").assert("deny", "here");

    world.git(&["commit", "-q", "--allow-empty", "-m", "first"]);
    world.git(&["worktree", "add", "-q", "../second"]);
    world.start = world.path("../second");
    world.bash("ls").assert("deny", "here");
}

#[test]
fn an_entry_applies_where_the_remotes_cannot_be_read() {
    let world = World::with(&scoped("['git.example/team']"));
    world.bash("ls").assert_silent();
    world.write(".git/config/not-a-file", "");
    world.bash("ls").assert("deny", "here");
}

#[test]
fn a_users_registration_has_time_for_the_hooks_of_other_projects() {
    let world = World::with(&(scoped("['git.example/team']") + "limits.time = '100s'"));
    world.ok(&["install", "claude", "--user"]);
    assert_has(&world.read("~/.claude/settings.json"), "PreToolUse --registered user --deadline 110s");
}

#[test]
fn a_scope_that_could_never_fit_is_an_error() {
    for (projects, why) in [("['https://git.example/team']", "no scheme"), ("[]", "never run")] {
        World::with(&scoped(projects)).bash("ls").assert("deny", why);
    }
    let world = World::new();
    world.project_config(&scoped("['**']"));
    world.bash("ls").assert("deny", "is for the machine's and the user's config");
}
