//! `tenter ui`

use crate::support::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

struct Ui {
    process: Child,
    url: String,
}

impl Ui {
    fn start(world: &World) -> Self {
        let (mut process, mut url) = (world.spawn(&["ui"], b""), String::new());
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        Self { process, url: url.trim().into() }
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn only_its_own_page_with_the_token_is_answered() {
    let world = World::with(&probe("p", ""));
    let (ui, other) = (Ui::start(&world), Ui::start(&world));
    let parts = |ui: &Ui| ui.url["http://".len()..].split_once('/').map(|(a, b)| (a.to_owned(), b.to_owned())).unwrap();
    let ((host, token), (_, other_token)) = (parts(&ui), parts(&other));
    assert!(host.starts_with("127.0.0.1:") && token.len() == 33);
    let body = json!({ "file": world.path("~/.config/tenter/hooks.toml"), "name": "p", "enabled": false }).to_string();
    let status = |request: String, headers: &str| {
        let (mut stream, mut reply) = (TcpStream::connect(&host).unwrap(), String::new());
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply[9..12].to_owned()
    };
    let own = format!("Host: {host}\r\nOrigin: http://{host}");
    for (request, headers) in [
        ("GET /".into(), own.clone()),
        (format!("POST /{other_token}switch"), own.clone()),
        (format!("GET /{token}"), "Host: rebound.invalid".into()),
        (format!("POST /{token}switch"), format!("Host: {host}")),
        (format!("POST /{token}switch"), format!("Host: {host}\r\nOrigin: http://other.invalid")),
        (format!("POST /{token}switch"), format!("Host: {host}\r\nOrigin: null")),
    ] {
        assert_eq!(status(request.clone(), &headers), "403", "{request} {headers}");
    }
    assert_eq!(status(format!("GET /{token}switch"), &own), "404");
    assert_lacks(&world.read("~/.config/tenter/hooks.toml"), "enabled");
    assert_eq!(status(format!("POST /{token}switch"), &own), "200");
    assert_has(&world.read("~/.config/tenter/hooks.toml"), "enabled = false");
}

#[test]
fn a_browser_lists_switches_makes_and_follows_hooks() {
    let world = World::with(
        "[[hook]]\nname = 'secrets'\nbuiltin = 'secrets'\non = ['pre-tool']\ngrant.effects = ['rewrite']\n\
         [[hook]]\nname = 'native'\ncommand = \"echo '<img src=x>'\"\non = ['cancel']",
    );
    world.project_config(&probe_on(
        "stranger",
        "turn-end",
        "grant = { read = ['**'], http = ['https://example.com'] }",
    ));
    world.bash("ls");
    let mut record = world.journal().pop().unwrap();
    let lines = (0..100_000).map(|number| {
        let (verdict, reason) = if number % 10 == 0 { ("deny", "<script>alert(1)</script>") } else { ("pass", "") };
        (record["id"], record["verdict"]) = (json!(number.to_string()), json!(verdict));
        record["time"] = json!(jiff::Timestamp::from_second(1_700_000_000 + number).unwrap());
        (record["hooks"][0]["verdict"], record["hooks"][0]["reason"]) = (json!(verdict), json!(reason));
        format!("{record}\n")
    });
    world.write("~/.local/state/tenter/journal/events.jsonl", lines.collect::<String>());

    let (ui, shots) = (Ui::start(&world), concat!(env!("CARGO_TARGET_TMPDIR"), "/screenshots"));
    let mut node = world.command("node");
    let mut browser = node.arg(repository().join("tests/page/browser.js")).args([&ui.url, shots]).spawn().unwrap();
    if BufReader::new(browser.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap() > 0 {
        world.bash("git push --force").assert("deny", "[no-force] Use --force-with-lease.");
    }
    let ran = Ran::of(browser);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert_has(&world.read("~/.config/tenter/hooks.toml"), "enabled = false");
    assert_has(&world.read(".tenter/no-force.js"), "function onEvent");
    assert_has(&world.run(&["trust"]).stdout, "stranger is new");
}

#[test]
fn an_unfinished_request_holds_up_nobody_and_a_broken_script_is_not_saved() {
    let world = World::new();
    let ui = Ui::start(&world);
    let (host, token) = ui.url["http://".len()..].split_once('/').unwrap();
    let mut stranger = TcpStream::connect(host).unwrap();
    write!(stranger, "POST /nope HTTP/1.1\r\nContent-Length: 100000\r\n\r\nabc").unwrap();
    stranger.read_exact(&mut [0]).unwrap();

    let draft = json!({ "name": "a", "on": "pre-tool", "script": "function onEvent( {", "effects": [], "in_project": true, "sample": {} });
    let (mut stream, mut reply, body) = (TcpStream::connect(host).unwrap(), String::new(), draft.to_string());
    let headers = format!("Host: {host}\r\nOrigin: http://{host}\r\nContent-Length: {}", body.len());
    write!(stream, "POST /{token}save HTTP/1.0\r\n{headers}\r\n\r\n{body}").unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert_has(&reply, "SyntaxError");
    assert!(!world.exists(".tenter/a.js"));
}
