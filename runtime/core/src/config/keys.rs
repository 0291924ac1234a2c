//! An entry's `key`: whose signature lets a new version in.

use crate::text_file;
use serde::Deserialize;

const BEGIN: &str = "-----BEGIN PUBLIC KEY-----";
const END: &str = "-----END PUBLIC KEY-----";

/// Each is a file, relative to the config file, or the text of one. Any of them will do.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Written")]
pub struct Keys(Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "`key` is the file of a public key, or a list of such files")]
enum Written {
    One(String),
    Several(Vec<String>),
}

impl TryFrom<Written> for Keys {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        match written {
            Written::One(key) => Ok(Self(vec![key])),
            Written::Several(keys) if keys.is_empty() => Err("with an empty `key` no version would do; name one"),
            Written::Several(keys) => Ok(Self(keys)),
        }
    }
}

impl Keys {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn written(&self) -> &[String] {
        &self.0
    }

    /// Whether one of [`Keys::written`] is a key itself, and no file's name.
    pub fn is_inline(written: &str) -> bool {
        written.contains("-----BEGIN ")
    }

    /// The base64 of each public key in a PEM text, without white space. The error reads on from "it".
    pub fn in_pem(text: &str) -> Result<Vec<String>, &'static str> {
        if text.contains("PRIVATE KEY-----") {
            return Err("is a private key; name the public one, such as cosign.pub");
        }
        let mut keys = Vec::new();
        for block in text_file::without_bom(text).split(BEGIN).skip(1) {
            let (body, _) = block.split_once(END).ok_or("is cut short; copy it again")?;
            keys.push(body.split_ascii_whitespace().collect());
        }
        if keys.is_empty() {
            Err("holds no public key; use the cosign.pub of `cosign generate-key-pair`")
        } else {
            Ok(keys)
        }
    }
}
