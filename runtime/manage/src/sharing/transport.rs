//! Requests for components and to registries. They go over HTTPS, unless they start and stay on this machine.
//!
//! Redirects are followed here and not by the HTTP client, so that each step is checked, and credentials go only to
//! the origin that they are for.

use super::{CONNECT_TIME, STALL_TIME};
use bytes::Bytes;
use reqwest::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, LOCATION, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, Method, Response, StatusCode, Url, redirect};
use std::time::Duration;
use tenter_core::config::is_loopback;
use tenter_host::internals::{choose_tls_provider, with_causes};

/// A form holds credentials, and so stays with its origin.
pub const FORM_TYPE: &str = "application/x-www-form-urlencoded";
const MAX_REDIRECTS: usize = 10;
/// Bytes a second. An upload that is slower than this is taken to have stalled.
const SLOWEST_UPLOAD: u64 = 8 << 10;
const MAX_RETRIES: u32 = 3;
/// A server that asks for more patience than this is left until the next time.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub enum Credentials {
    Password {
        user: String,
        password: String,
    },
    Token(String),
    /// What Docker calls an identity token. Only a login service takes it.
    RefreshToken(String),
}

pub struct Request {
    pub method: Method,
    pub url: Url,
    /// Of the body, or else those that are accepted.
    pub media_type: &'static str,
    pub body: Option<Bytes>,
}

/// Whether a server at `from` may send tenter on to `to`. One elsewhere may not name plain HTTP, even on this machine.
pub fn check_step(from: &Url, to: &Url) -> Result<(), String> {
    let is_plain_and_local = |url: &Url| url.scheme() == "http" && is_loopback(url);
    if to.scheme() == "https" || (is_plain_and_local(from) && is_plain_and_local(to)) {
        return Ok(());
    }
    let origin = to.origin().ascii_serialization();
    Err(format!("it leads to {origin}, and plain HTTP is for this machine's own servers only; use https"))
}

/// Where a response's `Location` points.
pub fn location(response: &Response) -> Result<Url, String> {
    let written = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
    let next = written.and_then(|written| response.url().join(written).ok());
    let next = next.ok_or_else(|| format!("the server answered {} and named no valid location", response.status()))?;
    check_step(response.url(), &next)?;
    Ok(next)
}

/// How long to wait before asking again, if the server is only busy. `retries` are those so far.
pub fn pause_for(response: &Response, retries: u32) -> Option<Duration> {
    let header = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
    let asked = header.and_then(|text| {
        let date = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
        let until = |date: jiff::Timestamp| date.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default();
        text.parse().map(Duration::from_secs).ok().or_else(|| date().map(until))
    });
    let pause = match response.status() {
        StatusCode::TOO_MANY_REQUESTS => asked.unwrap_or(Duration::from_secs(1 << retries)),
        StatusCode::SERVICE_UNAVAILABLE => asked?,
        _ => return None,
    };
    (retries < MAX_RETRIES && pause <= LONGEST_PAUSE).then_some(pause)
}

/// For requests to `url`. It follows no redirect.
pub fn client_for(url: &Url) -> ClientBuilder {
    choose_tls_provider();
    let mut client = Client::builder().redirect(redirect::Policy::none()).connect_timeout(CONNECT_TIME);
    client = client.user_agent(concat!("tenter/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) {
        client = client.no_proxy();
    }
    if url.scheme() == "http" {
        // The system need not have any certificates.
        client = client.tls_certs_only([]);
    }
    client
}

impl Request {
    pub fn get(url: Url) -> Self {
        Self { method: Method::GET, url, media_type: "*/*", body: None }
    }

    /// `credentials` go only to the origin of the URL that is given with them.
    pub async fn send(&self, credentials: Option<(&Url, &Credentials)>) -> Result<Response, String> {
        let mut retries = 0;
        loop {
            let response = self.send_and_follow(credentials).await?;
            let Some(pause) = pause_for(&response, retries) else { return Ok(response) };
            tokio::time::sleep(pause).await;
            retries += 1;
        }
    }

    async fn send_and_follow(&self, credentials: Option<(&Url, &Credentials)>) -> Result<Response, String> {
        check_step(&self.url, &self.url)?;
        let mut url = self.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let own = credentials.filter(|(owner, _)| owner.origin() == url.origin()).map(|(_, own)| own);
            // Without the URL, which may hold a token.
            let response = self.send_to(url, own).await.map_err(|error| with_causes(&error.without_url()))?;
            match response.status() {
                StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT | StatusCode::MOVED_PERMANENTLY => {}
                StatusCode::FOUND | StatusCode::SEE_OTHER if self.method == Method::GET => {}
                _ => return Ok(response),
            }
            url = location(&response)?;
            if self.media_type == FORM_TYPE && url.origin() != self.url.origin() {
                return Err("the registry's login leads to another server".into());
            }
        }
        Err("it is redirected too many times".into())
    }

    async fn send_to(&self, url: Url, credentials: Option<&Credentials>) -> reqwest::Result<Response> {
        let client = client_for(&url);
        // The client's limit on reading also runs while it sends.
        let upload_time = Duration::from_secs(self.body.as_ref().map_or(0, Bytes::len) as u64 / SLOWEST_UPLOAD);
        let request = client.read_timeout(STALL_TIME + upload_time).build()?.request(self.method.clone(), url);
        let request = match &self.body {
            Some(body) => {
                request.header(CONTENT_TYPE, self.media_type).header(CONTENT_LENGTH, body.len()).body(body.clone())
            }
            None => request.header(ACCEPT, self.media_type),
        };
        let request = match credentials {
            Some(Credentials::Password { user, password }) => request.basic_auth(user, Some(password)),
            Some(Credentials::Token(token)) => request.bearer_auth(token),
            Some(Credentials::RefreshToken(_)) | None => request,
        };
        request.send().await
    }
}
