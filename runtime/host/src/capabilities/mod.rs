//! What a component can reach, one module each. None costs anything until a hook uses it.

mod clock;
pub mod files;
pub mod http;
mod payload;
mod process;
mod shell;
mod state;
mod system;

use crate::sandbox::Invocation;
use crate::sandbox::bindings::types::Error;
use tenter_core::text;

const MAX_REFUSALS: usize = 10;

/// What a call was refused, each naming the grant that would allow it, for the journal.
#[derive(Default)]
pub struct Refusals {
    noted: Vec<String>,
    last: String,
}

impl Refusals {
    /// Notes a refusal, and returns it as the error for the hook.
    fn note(&mut self, refusal: &str) -> Error {
        let refusal = text::one_line(refusal, 400);
        if self.noted.len() < MAX_REFUSALS && !self.noted.contains(&refusal) {
            self.noted.push(refusal.clone());
        }
        self.last = refusal;
        Error::Refused(self.last())
    }

    fn last(&self) -> String {
        self.last.clone()
    }

    pub fn take(&mut self) -> Vec<String> {
        std::mem::take(&mut self.noted)
    }
}

/// `grant.KEY = ["VALUE"]`, ready to paste.
fn needs(key: &str, value: &str) -> String {
    format!("needs grant.{key} = [{}]", serde_json::Value::from(value))
}

pub fn granted_variables(invocation: &Invocation) -> Vec<(&str, String)> {
    invocation
        .entry
        .hook
        .grant
        .env
        .iter()
        .filter_map(|name| Some((name.as_str(), invocation.scene.variable(name)?)))
        .collect()
}
