//! A scratch home and project, and ways to run tenter in them.

pub mod guests;
mod machine;
pub mod server;

pub use guests::guest;
pub use machine::MACHINE_CONFIG;
pub use serde_json::{Value, json};

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub const TENTER: &str = env!("CARGO_BIN_EXE_tenter");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let end = Instant::now() + Duration::from_secs(20);
    while !holds() {
        assert!(Instant::now() < end, "it never came to hold");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A `[[hook]]` entry for the probe guest on `pre-tool`.
pub fn probe(name: &str, more: &str) -> String {
    probe_on(name, "pre-tool", more)
}

pub fn probe_on(name: &str, event: &str, more: &str) -> String {
    format!("[[hook]]\nname = '{name}'\nwasm = '{}'\non = ['{event}']\n{more}\n", guest("probe").display())
}

/// The disk that stands in for one that ignores case lists every name in lower case. Any other would have two spellings.
fn lower_case_folder() -> TempDir {
    let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ());
    tempfile::Builder::new().prefix(&format!(".tmp{:08x}", random as u32)).rand_bytes(0).tempdir().unwrap()
}

pub struct World {
    folder: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    /// Where tenter is started.
    pub start: PathBuf,
    pub env: BTreeMap<String, String>,
}

impl World {
    /// All worlds share one compile cache, which spares each test the compiler.
    pub fn new() -> Self {
        let folder = lower_case_folder();
        let (home, project) = (folder.path().join("home"), folder.path().join("project"));
        fs::create_dir_all(project.join(".git")).unwrap();
        fs::create_dir_all(&home).unwrap();
        let cache = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");
        let env =
            [("HOME", home.to_str().unwrap()), ("XDG_CACHE_HOME", cache), ("PATH", &std::env::var("PATH").unwrap())];
        Self {
            env: env.map(|(name, value)| (name.into(), value.into())).into(),
            start: project.clone(),
            folder,
            home,
            project,
        }
    }

    /// With this as the user's config.
    pub fn with(config: &str) -> Self {
        let world = Self::new();
        world.user_config(config);
        world
    }

    /// With the project's config as `tenter init` writes it.
    pub fn with_defaults() -> Self {
        let world = Self::new();
        world.ok(&["init", "--yes", "--agent", "claude"]);
        world
    }

    pub fn own_cache(mut self) -> Self {
        self.env.remove("XDG_CACHE_HOME");
        self
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<Path>) {
        self.env.insert(name.into(), value.as_ref().to_str().unwrap().into());
    }

    /// Relative to the project; `~/` is the home folder.
    pub fn path(&self, file: &str) -> PathBuf {
        match (file.strip_prefix("~/"), file.strip_prefix("../")) {
            (Some(rest), _) => self.home.join(rest),
            (_, Some(rest)) => self.folder.path().join(rest),
            _ => self.project.join(file),
        }
    }

    pub fn text_path(&self, file: &str) -> String {
        self.path(file).to_str().unwrap().into()
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn script(&self, file: &str, content: &str) {
        // A child writes it: a descriptor of ours could leak into another test's child, and make the file busy.
        self.write(file, "");
        let mut copy =
            Command::new("sh").args(["-c", "cat > \"$0\""]).arg(self.path(file)).stdin(Stdio::piped()).spawn().unwrap();
        copy.stdin.take().unwrap().write_all(content.as_bytes()).unwrap();
        assert!(copy.wait().unwrap().success());
        fs::set_permissions(self.path(file), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn exists(&self, file: &str) -> bool {
        fs::symlink_metadata(self.path(file)).is_ok()
    }

    /// The file of the one project that has approvals.
    pub fn trust_file(&self) -> PathBuf {
        let mut files =
            fs::read_dir(self.path("~/.local/share/tenter/trust")).unwrap().map(|file| file.unwrap().path());
        files.find(|file| file.extension().is_some()).unwrap()
    }

    pub fn link(&self, file: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(file)).unwrap();
    }

    pub fn user_config(&self, config: &str) {
        self.write("~/.config/tenter/hooks.toml", config);
    }

    /// The probe guest is put beside it, as `probe.wasm`.
    pub fn project_config(&self, config: &str) {
        self.write(".tenter/probe.wasm", fs::read(guest("probe")).unwrap());
        self.write(".tenter/hooks.toml", config.replace(guest("probe").to_str().unwrap(), "probe.wasm"));
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.start).env_clear().envs(&self.env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn git(&self, arguments: &[&str]) {
        let status = self
            .command("git")
            .args(["-c", "user.name=t", "-c", "user.email=t@example.com"])
            .args(arguments)
            .output()
            .unwrap();
        assert!(status.status.success(), "{status:?}");
    }

    pub fn spawn(&self, arguments: &[&str], input: &[u8]) -> Child {
        let mut child = self.command(TENTER).args(arguments).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input);
        child
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.spawn(arguments, b""))
    }

    /// Its stdout, after checking that it succeeded.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.stdout
    }

    /// Its stderr, after checking that it failed.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_ne!(ran.code, 0, "{ran:?}");
        ran.stderr
    }

    /// A captured payload, such as `claude/Stop`, moved into this world.
    pub fn fixture(&self, name: &str) -> Value {
        let text = fs::read_to_string(repository().join(format!("tests/fixtures/{name}.json"))).unwrap();
        let moved = text
            .replace("/home/dev/project", self.project.to_str().unwrap())
            .replace("/home/dev", self.home.to_str().unwrap());
        serde_json::from_str(&moved).unwrap()
    }

    pub fn tool_event(&self, tool: &str, input: Value) -> Value {
        let mut event = self.fixture("claude/PreToolUse-Bash");
        (event["tool_name"], event["tool_input"]) = (tool.into(), input);
        event
    }

    #[track_caller]
    pub fn send_bytes(&self, bytes: &[u8]) -> Answer {
        Answer::of(self.spawn(&["hook", "claude"], bytes))
    }

    #[track_caller]
    pub fn send(&self, event: &Value) -> Answer {
        self.send_bytes(event.to_string().as_bytes())
    }

    pub fn event(&self, name: &str) -> Answer {
        self.send(&self.fixture(&format!("claude/{name}")))
    }

    pub fn bash(&self, line: &str) -> Answer {
        self.send(&self.tool_event("Bash", json!({ "command": line })))
    }

    pub fn writes(&self, file: &str) -> Answer {
        self.send(&self.tool_event("Write", json!({ "file_path": self.path(file), "content": "x" })))
    }

    pub fn reads(&self, file: &str) -> Answer {
        self.send(&self.tool_event("Read", json!({ "file_path": self.path(file) })))
    }

    pub fn journal(&self) -> Vec<Value> {
        self.ok(&["log", "--json"]).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The journal once it has so many events. Observers write theirs after the agent has been answered.
    #[track_caller]
    pub fn journal_of(&self, events: usize) -> Vec<Value> {
        for _ in 0..3000 {
            match self.journal() {
                journal if journal.len() >= events => return journal,
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
        panic!("the journal did not get {events} events");
    }

    /// The first hook's part in the last event.
    pub fn last_run(&self) -> Value {
        self.journal().pop().unwrap()["hooks"][0].take()
    }

    /// Runs the probe with this grant, and returns what it says of each step.
    #[track_caller]
    pub fn steps(&self, more: &str, steps: &[&str]) -> Vec<String> {
        self.user_config(&probe("p", &format!("{more}\nsettings.steps = {}", json!(steps))));
        let answer = self.bash("true");
        assert_eq!(answer.verdict(), "pass", "{answer:?}");
        answer.notice().strip_prefix("[p] ").unwrap().split("\n  ").map(String::from).collect()
    }

    #[track_caller]
    pub fn step(&self, more: &str, step: &str) -> String {
        self.steps(more, &[step]).join("\n")
    }

    /// Every file, link and folder in the world but tenter's own, with its content and mode.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, (Vec<u8>, u32)> {
        let (mut found, mut pending) = (BTreeMap::new(), vec![self.folder.path().to_owned()]);
        while let Some(path) = pending.pop() {
            let metadata = fs::symlink_metadata(&path).unwrap();
            if metadata.is_dir() {
                let own = [".local", ".cache", ".config"].map(|name| self.home.join(name));
                pending.extend(
                    fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()).filter(|path| !own.contains(path)),
                );
            }
            let content = if metadata.is_file() { fs::read(&path).unwrap() } else { Vec::new() };
            found.insert(path, (content, metadata.permissions().mode()));
        }
        found
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

/// An answer to Claude Code.
#[derive(Debug)]
pub struct Answer(pub Value);

impl Answer {
    #[track_caller]
    pub fn of(child: Child) -> Self {
        let ran = Ran::of(child);
        assert!(ran.code == 0 && ran.stderr.is_empty(), "{ran:?}");
        Self(if ran.stdout.is_empty() { json!({}) } else { serde_json::from_str(&ran.stdout).unwrap() })
    }

    pub fn nested(&self, key: &str) -> &Value {
        &self.0["hookSpecificOutput"][key]
    }

    pub fn verdict(&self) -> &str {
        let blocks = (self.0["decision"] == "block").then_some("deny");
        self.nested("permissionDecision").as_str().or(blocks).unwrap_or("pass")
    }

    pub fn reason(&self) -> &str {
        self.nested("permissionDecisionReason").as_str().or(self.0["reason"].as_str()).unwrap_or_default()
    }

    pub fn notice(&self) -> &str {
        self.0["systemMessage"].as_str().unwrap_or_default()
    }

    pub fn context(&self) -> &str {
        self.nested("additionalContext").as_str().unwrap_or_default()
    }

    #[track_caller]
    pub fn assert(&self, verdict: &str, reason: &str) -> &Self {
        assert_eq!(self.verdict(), verdict, "{self:?}");
        assert_has(self.reason(), reason);
        self
    }

    #[track_caller]
    pub fn assert_silent(&self) {
        assert_eq!(self.0, json!({}));
    }
}
