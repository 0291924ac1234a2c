//! What a component can reach, one module each. None costs anything until a hook uses it.

pub mod files;
mod http;
mod payload;
mod process;
mod shell;
mod state;

use crate::sandbox::bindings::types::Error;
use tenter_core::config::Grant;
use tenter_core::text;

const MAX_REFUSALS: usize = 10;

/// What a call was refused, each naming the grant that would allow it, for the journal.
#[derive(Default)]
pub struct Refusals(Vec<String>);

impl Refusals {
    /// Notes a refusal, and returns it as the error for the hook.
    fn note(&mut self, refusal: &str) -> Error {
        let refusal = text::one_line(refusal, 400);
        if self.0.len() < MAX_REFUSALS && !self.0.contains(&refusal) {
            self.0.push(refusal.clone());
        }
        Error::Refused(refusal)
    }

    pub fn take(&mut self) -> Vec<String> {
        std::mem::take(&mut self.0)
    }
}

/// `grant.KEY = ["VALUE"]`, ready to paste.
fn needs(key: &str, value: &str) -> String {
    format!("needs grant.{key} = [{}]", serde_json::Value::from(value))
}

pub fn granted_variables(grant: &Grant) -> Vec<(&str, String)> {
    let value = |name: &String| std::env::vars_os().find(|(key, _)| key == name.as_str())?.1.into_string().ok();
    grant.env.iter().filter_map(|name| Some((name.as_str(), value(name)?))).collect()
}
