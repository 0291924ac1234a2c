//! Requests to the origins that the entry's `http` grant names.

use crate::CapabilityError;
pub use crate::bindings::tenter::hook::http::{Request, Response};

impl Request {
    pub fn new(method: &str, url: &str) -> Self {
        Self { method: method.into(), url: url.into(), headers: Vec::new(), body: Vec::new() }
    }

    pub fn get(url: &str) -> Self {
        Self::new("GET", url)
    }

    pub fn post_json(url: &str, body: &serde_json::Value) -> Self {
        Self { body: body.to_string().into(), ..Self::new("POST", url) }.header("content-type", "application/json")
    }

    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Any status is a response; only a refusal or a broken connection is an error.
    pub fn send(&self) -> Result<Response, CapabilityError> {
        crate::host::http::send(self)
    }
}

impl Response {
    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}
