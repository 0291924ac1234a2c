//! Publishing and fetching, against a real registry on loopback.

mod tls;

use crate::support::*;
use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

struct Registry {
    process: Child,
    host: String,
    _world: World,
}

impl Registry {
    fn start(needs_password: bool) -> Self {
        let world = World::new();
        let host = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let mut config = json!({ "version": 0.1, "http": { "addr": host }, "storage": { "inmemory": {} } });
        if needs_password {
            let line = world.command("htpasswd").args(["-Bbn", "user", "password"]).output().unwrap().stdout;
            config["auth"] = json!({ "htpasswd": { "realm": "test", "path": world.write("users", line) } });
        }
        let mut command = world.command("docker-registry");
        command.arg("serve").arg(world.write("config.yml", config.to_string()));
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("`make test` installs it");
        let registry = Self { process, host, _world: world };
        let is_up = || {
            TcpStream::connect(&registry.host).inspect_err(|_| std::thread::sleep(Duration::from_millis(50))).is_ok()
        };
        assert!((0..600).any(|_| is_up()), "the registry did not start");
        registry
    }

    fn get(&self, path: &str) -> Value {
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), String::new());
        write!(stream, "GET /v2/{path} HTTP/1.0\r\nAccept: application/vnd.oci.image.manifest.v1+json\r\n\r\n")
            .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn file(name: &str) -> String {
    guest(name).to_str().unwrap().into()
}

#[test]
fn a_wasi_module_is_published_and_fetched_as_a_component_is() {
    let (registry, world) = (Registry::start(false), World::new());
    let place = format!("oci://{}/team/module:1", registry.host);
    world.write("m.wasm", crate::wasi::modules::printing("Refused.", 2));
    world.ok(&["publish", "m.wasm", &place]);
    let digest = registry.get("team/module/manifests/1")["config"]["digest"].take();
    let config = registry.get(&format!("team/module/blobs/{}", digest.as_str().unwrap()));
    assert_eq!((&config["os"], &config["component"]), (&json!("wasip1"), &Value::Null));
    for dialect in [&[][..], &["--dialect", "claude"]] {
        let teammate = World::new();
        teammate.ok(&[&["hooks", "add", "--on", "pre-tool", "--wasm", &place], dialect].concat());
        fs::remove_dir_all(teammate.path("~/.local/share/tenter/components")).unwrap();
        assert_has(&teammate.ok(&["pull"]), "Fetched");
        teammate.bash("ls").assert("deny", "");
        assert_eq!(teammate.last_run()["failure"], Value::Null);
    }
}

#[test]
fn a_team_gets_the_same_bytes_and_events_need_no_registry() {
    let (registry, author, teammate) = (Registry::start(false), World::new(), World::new());
    let place = format!("oci://{}/team/guard:1", registry.host);
    author.ok(&["publish", &file("no-js"), &place]);
    let manifest = registry.get("team/guard/manifests/1");
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    let config = registry.get(&format!("team/guard/blobs/{}", manifest["config"]["digest"].as_str().unwrap()));
    assert_eq!((&config["os"], &config["layerDigests"][0]), (&json!("wasip2"), &manifest["layers"][0]["digest"]));

    author.ok(&["hooks", "add", "--project", "--name", "guard", "--wasm", &place]);
    let digest = manifest["layers"][0]["digest"].as_str().unwrap();
    assert_has(&author.read(".tenter/hooks.toml"), digest);
    // The tag moves on, and the pin does not.
    author.ok(&["publish", &file("probe"), &place]);
    teammate.write(".tenter/hooks.toml", author.read(".tenter/hooks.toml"));
    teammate.bash("ls").assert("deny", "tenter pull");
    teammate.ok(&["pull"]);

    let stored = format!("~/.local/share/tenter/components/{}.wasm", &digest[7..]);
    teammate.write(&stored, fs::read(guest("probe")).unwrap());
    teammate.writes("a.js").assert("deny", "its copy is damaged");
    teammate.ok(&["pull"]);
    drop(registry);
    teammate.writes("a.js").assert("deny", "TypeScript");
    teammate.writes("a.ts").assert_silent();
    teammate.ok(&["pull"]);
}

#[test]
fn nothing_is_granted_or_moved_without_a_yes() {
    let (registry, world) = (Registry::start(false), World::with(""));
    let (place, config) = (format!("oci://{}/guard:1", registry.host), || world.read("~/.config/tenter/hooks.toml"));
    world.ok(&["publish", &file("audit-trail"), &place]);
    let ran = world.run(&["hooks", "add", "--name", "g", "--wasm", &place]);
    assert_has(&ran.stdout, "It asks to create, change and delete files matching `audit.jsonl`");
    assert!(ran.code == 1 && config().is_empty() && !world.exists("~/.local/share/tenter/components"));
    world.ok(&["hooks", "add", "--name", "g", "--wasm", &place, "--yes"]);
    assert_has(&world.ok(&["hooks", "update"]), "up to date");

    let before = config();
    world.ok(&["publish", &file("webhook"), &place]);
    let ran = world.run(&["hooks", "update"]);
    assert_has(&ran.stdout, "+ It asks to send requests to `https://hooks.example.com`");
    assert_has(&ran.stdout, "- It may no longer create");
    assert!(ran.code == 1 && config() == before);
    world.ok(&["hooks", "update", "g", "--yes"]);
    assert_has(&config(), "WEBHOOK_URL");
    assert_lacks(&config(), "audit.jsonl");
}

#[test]
fn docker_credentials_are_used() {
    let (registry, world) = (Registry::start(true), World::new());
    let place = format!("oci://{}/guard:1", registry.host);
    let log_in = |auth: &str| {
        world.write("~/.docker/config.json", json!({ "auths": { &registry.host: { "auth": auth } } }).to_string())
    };
    assert_has(&world.fails(&["publish", &file("no-js"), &place]), "docker login");
    log_in("dXNlcjp3cm9uZw==");
    assert_has(&world.fails(&["hooks", "add", "--wasm", &place]), "docker login");
    log_in("dXNlcjpwYXNzd29yZA==");
    world.ok(&["publish", &file("no-js"), &place]);
    assert_has(&world.fails(&["hooks", "add", "--wasm", &format!("{place}x")]), "manifest unknown");
}

#[test]
fn dockers_credential_helper_is_asked() {
    let (registry, mut world) = (Registry::start(true), World::new());
    let place = format!("oci://{}/guard:1", registry.host);
    world.script(
        "~/bin/docker-credential-test",
        "#!/bin/sh\nread -r registry\necho '{\"Username\":\"user\",\"Secret\":\"password\"}'",
    );
    world.write("~/.docker/config.json", r#"{ "credsStore": "test" }"#);
    world.set("PATH", world.path("~/bin"));
    world.ok(&["publish", &file("no-js"), &place]);
    world.ok(&["hooks", "add", "--wasm", &place]);
    world.writes("a.js").assert("deny", "TypeScript");
}

/// Answers one request with these bytes, and hangs up.
fn serve_once(head: &str, body: &[u8]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/hook.wasm", listener.local_addr().unwrap());
    let reply = [format!("HTTP/1.1 {head}\r\n\r\n").as_bytes(), body].concat();
    std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
        let _ = stream.write_all(&reply);
    });
    url
}

#[test]
fn a_bad_download_changes_nothing_and_says_why() {
    let (world, bytes) = (World::with("# mine\n"), fs::read(guest("no-js")).unwrap());
    let whole = format!("200 OK\r\nContent-Length: {}", bytes.len());
    for (url, why) in [
        (serve_once(&whole, &bytes[..1000]), "broke off"),
        (serve_once("404 Not Found", b""), "404"),
        (serve_once("200 OK", b"<html>"), "is not a WebAssembly component"),
        (serve_once("200 OK\r\nContent-Length: 99999999999", b""), "larger than"),
        (serve_once("302 Found\r\nLocation: http://hooks.invalid/", b""), "use https"),
        ("http://hooks.invalid/hook.wasm".into(), "use https"),
    ] {
        assert_has(&world.fails(&["hooks", "add", "--wasm", &url]), why);
        assert!(world.read("~/.config/tenter/hooks.toml") == "# mine\n" && !world.exists("~/.local/share/tenter"));
    }
    world.ok(&["hooks", "add", "--wasm", &serve_once(&whole, &bytes)]);
    world.writes("a.js").assert("deny", "TypeScript");

    let entry = |more: &str| {
        format!("[[hook]]\nname = 'g'\non = ['pre-tool']\nwasm = '{}'\n{more}", serve_once(&whole, &bytes))
    };
    world.user_config(&entry(&format!("digest = 'sha256:{}'", "0".repeat(64))));
    assert_has(&world.fails(&["pull"]), "no longer holds the pinned bytes");
    world.user_config(&entry(""));
    world.bash("ls").assert("deny", "needs a `digest`");
    world.user_config(&entry("digest = 'sha256:../../x'"));
    world.bash("ls").assert("deny", "64 hex digits");
}

#[test]
fn a_pinned_file_runs_only_as_it_was() {
    let world = World::new();
    world.write("g.wasm", fs::read(guest("probe")).unwrap());
    world.ok(&["hooks", "add", "--wasm", "g.wasm", "--on", "pre-tool"]);
    world.write("g.wasm", fs::read(guest("no-js")).unwrap());
    world.bash("ls").assert("deny", "does not match its `digest`");
    world.ok(&["hooks", "update", "--yes"]);
    world.bash("ls").assert_silent();
    world.writes("a.js").assert("deny", "TypeScript");
}

#[test]
fn one_component_can_be_added_by_many_at_once() {
    let world = World::new();
    let add = |number: u32| {
        world.spawn(&["hooks", "add", "--name", &format!("n{number}"), "--wasm", &file("no-js"), "--yes"], b"")
    };
    for ran in Vec::from_iter((0..8).map(add)).into_iter().map(Ran::of) {
        assert_eq!(ran.code, 0, "{ran:?}");
    }
}

#[test]
fn updating_a_projects_own_file_keeps_it_approved() {
    let (world, bytes) = (World::new(), fs::read(guest("no-js")).unwrap());
    world.write("n.wasm", &bytes);
    world.ok(&["hooks", "add", "--project", "--wasm", "n.wasm", "--on", "pre-tool,post-tool"]);
    world.write("n.wasm", [bytes, vec![0, 2, 1, b'x']].concat());
    world.ok(&["hooks", "update", "--yes"]);
    world.writes("a.js").assert("deny", "TypeScript");
}
