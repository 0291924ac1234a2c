//! Fetching a URL, and what every transfer has in common.

use super::{CONNECT_TIME, Progress, STALL_TIME};
use crate::cache::MAX_FILE_BYTES;
use crate::capabilities::http::{choose_tls_provider, with_causes};
use futures_util::{Stream, StreamExt};
use reqwest::{Client, Url, redirect};
use url::Host;

const PLAIN_HTTP: &str = "plain HTTP is for this machine only; use https";

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub async fn url(text: &str, progress: Progress<'_>) -> Result<Vec<u8>, String> {
    let url = Url::parse(text).map_err(|error| error.to_string())?;
    if url.scheme() != "https" && !is_loopback(&url) {
        return Err(PLAIN_HTTP.into());
    }
    // A server elsewhere may not send the request on in plain HTTP, even to this machine.
    let is_local = is_loopback(&url);
    let redirects = redirect::Policy::custom(move |attempt| {
        match attempt.url().scheme() == "https" || (is_local && is_loopback(attempt.url())) {
            true => redirect::Policy::default().redirect(attempt),
            false => attempt.error(PLAIN_HTTP),
        }
    });
    choose_tls_provider();
    let builder = Client::builder().redirect(redirects).connect_timeout(CONNECT_TIME).read_timeout(STALL_TIME);
    let client = if is_local { builder.no_proxy() } else { builder }.build();
    let response = async { client?.get(url).send().await?.error_for_status() }.await;
    let response = response.map_err(|error| with_causes(&error.without_url()))?;
    collect(response.content_length(), response.bytes_stream(), progress).await
}

pub async fn collect<E: std::error::Error>(
    total: Option<u64>,
    mut chunks: impl Stream<Item = Result<bytes::Bytes, E>> + Unpin,
    progress: Progress<'_>,
) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    while total.unwrap_or(0).max(bytes.len() as u64) <= MAX_FILE_BYTES {
        progress(bytes.len() as u64, total);
        match chunks.next().await {
            Some(chunk) => bytes.extend(chunk.map_err(|error| format!("it broke off: {}", with_causes(&error)))?),
            None => return Ok(bytes),
        }
    }
    Err(format!("it is larger than the {} MiB that a component may be", MAX_FILE_BYTES >> 20))
}
