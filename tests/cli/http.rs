//! The `http` grant, against servers of the test's own.

use crate::limits::{assert_stopped, limited};
use crate::support::server::Server;
use crate::support::*;

fn grant(servers: &[&Server]) -> String {
    format!("grant.http = {}", json!(servers.iter().map(|server| &server.origin).collect::<Vec<_>>()))
}

#[test]
fn only_a_named_origin_is_reached() {
    let (world, granted, other) = (World::new(), Server::start(), Server::start());
    assert_eq!(world.step(&grant(&[&granted]), &format!("http POST {}/a x-token t", granted.origin)), "200: hello");
    assert!(granted.requests()[0].contains("x-token: t") && granted.requests()[0].ends_with("\r\n\r\nsent"));
    for url in [
        other.origin.clone(),
        format!("{}@{}", granted.origin, other.address),
        granted.origin.replace("127.0.0.1", "localhost"),
        "file:///etc/passwd".into(),
    ] {
        assert_has(
            &world.step(&grant(&[&granted]), &format!("http GET {url}")),
            if url.starts_with("file:") { "never allowed" } else { "needs grant.http" },
        );
    }
    world.step("", &format!("http GET {}/secret-path", other.origin));
    assert_eq!(world.last_run()["refused"][0], format!("sending a request needs grant.http = [\"{}\"]", other.origin));
    assert_eq!((granted.requests().len(), other.requests().len()), (1, 0));
}

#[test]
fn a_redirect_needs_a_grant_too() {
    let (world, first, second) = (World::new(), Server::start(), Server::start());
    let step = format!("http POST {}/redirect/{}/b authorization token", first.origin, second.origin);
    assert_has(&world.step(&grant(&[&first]), &step), &format!("needs grant.http = [\\\"{}", second.origin));
    assert!(second.requests().is_empty());
    assert_eq!(world.step(&grant(&[&first, &second]), &step), "200: hello");
    assert_lacks(&second.requests()[0], "token");
}

#[test]
fn a_request_cannot_name_another_host_or_hold_a_second_one() {
    let (world, server) = (World::new(), Server::start());
    for step in ["GET {} Host other.example", "GET {} x a\r\nb:c", "CONNECT {}"] {
        assert_has(&world.step(&grant(&[&server]), &format!("http {}", step.replace("{}", &server.origin))), "error: ");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_response_is_capped_in_size_and_time() {
    let server = Server::start();
    assert_has(
        &World::new().step(&grant(&[&server]), &format!("http GET {}/large", server.origin)),
        "larger than 4 MiB",
    );
    assert_stopped(&limited(&grant(&[&server]), &format!("http GET {}/silent", server.origin)), "timed out");
}

#[test]
fn there_are_no_sockets() {
    let (world, server) = (World::new(), Server::start());
    let steps =
        [&format!("connect {}", server.address), "listen 127.0.0.1:0", "udp 127.0.0.1:0", "look-up localhost:80"];
    assert!(world.steps(&grant(&[&server]), &steps).iter().all(|outcome| outcome.starts_with("error: ")));
    assert!(server.requests().is_empty());
}

#[test]
fn the_webhook_example_posts_the_last_message() {
    let server = Server::start();
    let entry = format!(
        "[[hook]]\nname = 'w'\nwasm = '{}'\non = ['turn-end']\ngrant.env = ['WEBHOOK_URL']\n{}",
        guest("webhook").display(),
        grant(&[&server])
    );
    let mut world = World::with(&entry);
    world.set("WEBHOOK_URL", format!("{}/hook", server.origin));
    world.event("Stop").assert_silent();
    assert_has(&server.requests()[0], r#"{"text":"claude finished: Done."}"#);
}
