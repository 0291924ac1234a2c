//! The machine's config, with a folder of the test's own as `/etc`.

use super::*;

pub const MACHINE_CONFIG: &str = "../etc/tenter/hooks.toml";

impl World {
    /// `mode` is `ro` for a user who cannot write there.
    pub fn spawn_on_machine(&self, mode: &str, arguments: &[&str], input: &str) -> Child {
        self.spawn_program_on_machine(Path::new(TENTER), mode, arguments, input)
    }

    pub fn spawn_program_on_machine(&self, program: &Path, mode: &str, arguments: &[&str], input: &str) -> Child {
        let script = format!(r#"mount --bind -o {mode} "$0" /etc; exec "$@""#);
        let mut command = self.command("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-ec", &script]).arg(self.path("../etc"));
        let mut child = command.arg(program).args(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child
    }

    pub fn run_on_machine(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.spawn_on_machine("ro", arguments, ""))
    }

    pub fn bash_on_machine(&self, line: &str) -> Answer {
        let event = self.tool_event("Bash", json!({ "command": line }));
        Answer::of(self.spawn_on_machine("ro", &["hook", "claude"], &event.to_string()))
    }
}
