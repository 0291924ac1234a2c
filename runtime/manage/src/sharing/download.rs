//! Fetching a URL, and reading a response within bounds.

use super::Progress;
use super::transport::Request;
use reqwest::{Response, Url};
use tenter_host::internals::cache::MAX_FILE_BYTES;
use tenter_host::internals::with_causes;

/// For a manifest, a token or an error.
pub const MAX_DOCUMENT_BYTES: u64 = 4 << 20;

pub async fn url(text: &str, progress: Progress<'_>) -> Result<Vec<u8>, String> {
    let url = Url::parse(text).map_err(|error| error.to_string())?;
    let response = Request::get(url).send(None).await?;
    if !response.status().is_success() {
        return Err(format!("the server answered {}", response.status()));
    }
    at_most(MAX_FILE_BYTES, response, progress).await
}

pub async fn at_most(limit: u64, response: Response, progress: Progress<'_>) -> Result<Vec<u8>, String> {
    read(response, limit, progress).await?.ok_or_else(|| too_large(limit))
}

pub fn too_large(limit: u64) -> String {
    format!("it is larger than the limit of {} MiB", limit >> 20)
}

pub async fn document(response: Response) -> Result<Vec<u8>, String> {
    let bytes = read(response, MAX_DOCUMENT_BYTES, &|_, _| {}).await?;
    bytes.ok_or_else(|| format!("the server's answer is larger than {} MiB", MAX_DOCUMENT_BYTES >> 20))
}

/// `None` if it is larger than `limit`.
async fn read(mut response: Response, limit: u64, progress: Progress<'_>) -> Result<Option<Vec<u8>>, String> {
    let total = response.content_length();
    let mut bytes = Vec::new();
    while total.unwrap_or(0).max(bytes.len() as u64) <= limit {
        progress(bytes.len() as u64, total);
        match response.chunk().await.map_err(|error| format!("it broke off: {}", with_causes(&error.without_url())))? {
            Some(chunk) => bytes.extend_from_slice(&chunk),
            None => return Ok(Some(bytes)),
        }
    }
    Ok(None)
}
