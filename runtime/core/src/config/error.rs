//! Config errors that name the file, the line and the fix.

use crate::text;
use serde::de::DeserializeOwned;
use std::fmt;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct ConfigError {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
}

impl ConfigError {
    pub fn new(file: &str, line: Option<usize>, message: impl fmt::Display) -> Self {
        Self { file: file.into(), line, message: text::one_line(&message.to_string(), 600) }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let file = text::revealed(&self.file);
        match self.line {
            Some(line) => write!(f, "{file}:{line}: {}", self.message),
            None => write!(f, "{file}: {}", self.message),
        }
    }
}

/// A string that spans lines is the same whichever line endings the file was saved with.
pub fn parse_toml<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, ConfigError> {
    let text = &text.replace("\r\n", "\n");
    toml::from_str(text).map_err(|error| {
        let line = error.span().map(|span| Lines::new(text).at(span.start));
        ConfigError::new(file, line, plainly(error.message()))
    })
}

/// Reads one of an enum's values, with the same help as a config file gets.
pub fn parse_word<T: DeserializeOwned>(word: &str) -> Result<T, String> {
    T::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(word))
        .map_err(|error| plainly(&error.to_string()))
}

/// Turns rising byte offsets into line numbers, reading the text once in all.
pub(super) struct Lines<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub fn at(&mut self, offset: usize) -> usize {
        let passed = self.text.as_bytes().get(self.offset..offset).unwrap_or_default();
        self.line += memchr::memchr_iter(b'\n', passed).count();
        self.offset += passed.len();
        self.line
    }
}

/// Puts serde's wording in the terms of a config file, and adds the nearest known word.
fn plainly(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let what = match message.split('`').next() {
        Some("unknown field ") => "key",
        Some("unknown variant ") => "value",
        Some("missing field ") => return format!("this entry needs the key `{}`", quoted.next().unwrap_or_default()),
        _ => return message.replace("a sequence", "a list in [brackets]").replace(": sequence", ": a list"),
    };
    let (word, known) = (quoted.next().unwrap_or_default(), quoted.collect::<Vec<_>>());
    match text::nearest(word, known.iter().copied()) {
        Some(nearest) => format!("unknown {what} `{word}`; did you mean `{nearest}`?"),
        None => format!("unknown {what} `{word}`; use one of {}", known.join(", ")),
    }
}
