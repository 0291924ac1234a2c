//! `[export]`: where the journal is sent.

use super::Projects;
use serde::Deserialize;
use url::{Host, Url};

const LOGS_PATH: &str = "v1/logs";

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Export {
    /// That of the collector's logs.
    pub url: Url,
    pub headers: Vec<(String, HeaderValue)>,
    pub content: Vec<Content>,
    /// Other projects' events are not sent.
    pub projects: Projects,
}

#[derive(Clone)]
pub enum HeaderValue {
    Text(String),
    Variable(String),
    /// Relative to the config file.
    File(String),
}

/// What a record holds only if it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Content {
    /// The command or URL of a call that was stopped.
    Commands,
    Paths,
    /// They may quote the call.
    Reasons,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [export] table")]
struct Written {
    otlp: String,
    /// It is checked by hand, since serde's errors quote values, and a broken config's error is journalled.
    headers: Option<toml::Value>,
    #[serde(default)]
    content: Vec<Content>,
    #[serde(default)]
    projects: Projects,
}

impl TryFrom<Written> for Export {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let url = Url::parse(&written.otlp).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("`otlp` is a collector's URL, such as https://collector.example:4318")?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err("`otlp` has no login and no query; put what identifies you in `headers`");
        }
        let base = url.path().trim_end_matches('/');
        url.set_path(&format!("{}/{LOGS_PATH}", base.trim_end_matches(LOGS_PATH).trim_end_matches('/')));
        let headers = match written.headers {
            Some(toml::Value::Table(table)) => table.into_iter().map(header).collect::<Result<_, _>>()?,
            Some(_) => return Err("`headers` is a table, such as { Authorization = { env = \"OTLP_TOKEN\" } }"),
            None => Vec::new(),
        };
        if url.scheme() == "http" && !headers.is_empty() && !is_loopback(&url) {
            return Err("plain HTTP would show the `headers` to the network; use https");
        }
        Ok(Self { url, headers, content: written.content, projects: written.projects })
    }
}

fn header((name, value): (String, toml::Value)) -> Result<(String, HeaderValue), &'static str> {
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
        return Err("a header's name has only letters, digits and any of -_.");
    }
    let only = |key: &str| Some(value.as_table().filter(|table| table.len() == 1)?.get(key)?.as_str()?.to_owned());
    let text = value.as_str().map(|text| HeaderValue::Text(text.into()));
    let value = text.or_else(|| only("env").map(HeaderValue::Variable)).or_else(|| only("file").map(HeaderValue::File));
    Ok((name, value.ok_or("a header's value is a text, { env = \"NAME\" } or { file = \"PATH\" }")?))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl std::fmt::Debug for HeaderValue {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("..")
    }
}
