//! Getting into a registry: Docker's credentials, and the answer to a `WWW-Authenticate` challenge.

use super::download;
use super::transport::{self, Credentials, FORM_TYPE, Request};
use docker_credential::{CredentialRetrievalError as NoCredential, DockerCredential};
use reqwest::header::WWW_AUTHENTICATE;
use reqwest::{Method, Response, StatusCode, Url};
use serde_json::Value;
use std::collections::BTreeMap;
use std::env;
use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

pub fn docker_credentials(host: &str) -> Result<Option<Credentials>, String> {
    // Docker files its own hub under this name.
    let server = if host == "index.docker.io" { "https://index.docker.io/v1/" } else { host };
    // The library would look only in `HOME`, which Windows does not set.
    let folder = env::var_os("DOCKER_CONFIG").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".docker")));
    let Some(config) = folder.and_then(|folder| File::open(folder.join("config.json")).ok()) else { return Ok(None) };
    match docker_credential::get_credential_from_reader(BufReader::new(config), server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => Ok(Some(Credentials::Password { user, password })),
        Ok(DockerCredential::IdentityToken(token)) => Ok(Some(Credentials::RefreshToken(token))),
        Err(NoCredential::CredentialDecodingError) => {
            Err(format!("your Docker credentials cannot be read. Run `docker login {host}`"))
        }
        // A helper also fails when it has nothing for this registry.
        Err(_) => Ok(None),
    }
}

/// What to send in reply to a registry's 401. `None` if there is nothing that would get in.
pub async fn answer(refusal: &Response, own: Option<&Credentials>, scope: &str) -> Result<Option<Credentials>, String> {
    let headers = refusal.headers().get_all(WWW_AUTHENTICATE);
    let Some(challenge) = headers.iter().find_map(|header| bearer_parameters(header.to_str().ok()?)) else {
        return Ok(own.cloned());
    };
    let realm = challenge.get("realm").and_then(|realm| Url::parse(realm).ok());
    let mut realm = realm.ok_or("the registry names no valid place to log in")?;
    transport::check_step(refusal.url(), &realm).map_err(|why| format!("the registry's login is not safe: {why}"))?;
    let mut wanted = vec![("scope", scope)];
    wanted.extend(challenge.get("service").map(|service| ("service", service.as_str())));

    let response = if let Some(Credentials::RefreshToken(token)) = own {
        wanted.extend([("grant_type", "refresh_token"), ("refresh_token", token), ("client_id", "tenter")]);
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(wanted).finish();
        Request { method: Method::POST, url: realm, media_type: FORM_TYPE, body: Some(form.into()) }.send(None).await?
    } else {
        realm.query_pairs_mut().extend_pairs(wanted);
        Request::get(realm.clone()).send(own.map(|own| (&realm, own))).await?
    };
    match response.status() {
        StatusCode::OK => {}
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => return Ok(None),
        status => return Err(format!("the registry's login answered {status}")),
    }
    let granted: Value = serde_json::from_slice(&download::document(response).await?).unwrap_or_default();
    let token =
        ["token", "access_token"].iter().filter_map(|key| granted[key].as_str()).find(|token| !token.is_empty());
    Ok(Some(Credentials::Token(token.ok_or("the registry's login gave no token")?.into())))
}

/// The parameters of the `Bearer` challenge, in a header that may list several.
fn bearer_parameters(header: &str) -> Option<BTreeMap<String, String>> {
    let mut parameters: Option<BTreeMap<_, _>> = None;
    for item in split_unquoted(header) {
        let (names, value) = item.split_once('=').unwrap_or((&item, ""));
        let mut names: Vec<_> = names.split_whitespace().collect();
        let key = if item.contains('=') { names.pop() } else { None };
        // A word before the key starts a new challenge.
        match names.first() {
            Some(_) if parameters.is_some() => break,
            Some(scheme) if scheme.eq_ignore_ascii_case("bearer") => parameters = Some(BTreeMap::new()),
            _ => {}
        }
        if let Some(parameters) = &mut parameters
            && let Some(key) = key
        {
            parameters.insert(key.to_lowercase(), value.trim().to_owned());
        }
    }
    parameters
}

/// Splits at the commas outside of quotes, and takes the quotes away.
fn split_unquoted(header: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut item = String::new();
    let mut is_quoted = false;
    let mut characters = header.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => item.extend(characters.next()),
            ',' if !is_quoted => items.push(std::mem::take(&mut item)),
            _ => item.push(character),
        }
    }
    items.push(item);
    items
}
