//! Finds secrets in one pass over the text, a word at a time.

use std::ops::Range;

pub struct Secret {
    pub kind: &'static str,
    pub range: Range<usize>,
}

/// A kind of token, how it starts, and the fewest characters that follow.
#[rustfmt::skip]
const TOKENS: &[(&str, &[&str], usize)] = &[
    ("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], 30),
    ("GitHub token", &["github_pat_"], 40),
    ("GitLab token", &["glpat-", "gldt-", "glrt-"], 20),
    ("Anthropic key", &["sk-ant-"], 24),
    ("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], 24),
    ("Stripe key", &["sk_live_", "rk_live_", "whsec_"], 20),
    ("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 20),
    ("Google key", &["AIza"], 35),
    ("Google secret", &["GOCSPX-"], 24),
    ("npm token", &["npm_"], 36),
    ("PyPI token", &["pypi-AgE"], 40),
    ("Hugging Face token", &["hf_"], 34),
    ("Docker token", &["dckr_pat_"], 24),
    ("DigitalOcean token", &["dop_v1_", "doo_v1_"], 60),
    ("Shopify token", &["shpat_", "shpss_"], 32),
    ("age key", &["AGE-SECRET-KEY-1"], 50),
];

/// Tokens of two or three parts between dots, each with the fewest characters that it has in all.
const DOTTED: [(&str, &str, usize); 4] = [
    ("JSON web token", "eyJ", 60),
    ("SendGrid key", "SG.", 60),
    ("Vault token", "hvs.", 28),
    ("Google token", "ya29.", 40),
];

/// A name with one of these in it is taken to hold a secret, if its value looks random.
const SECRET_NAMES: [&str; 7] = ["secret", "token", "password", "passwd", "api_key", "apikey", "api-key"];

/// The shortest word that can be a secret by itself.
const MIN_LENGTH: usize = 20;
/// How many of a word's dashes a token is looked for after.
const MAX_DASHES: usize = 8;

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn run_end(bytes: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    bytes[start..].iter().position(|byte| !belongs(*byte)).map_or(bytes.len(), |length| start + length)
}

fn is_in_colour_code(before: &[u8]) -> bool {
    let numbers = before.iter().rev().take(40).take_while(|byte| byte.is_ascii_digit() || **byte == b';').count();
    [&b"\x1b["[..], b"\\u001b["].iter().any(|opening| before[..before.len() - numbers].ends_with(opening))
}

/// In order, and never overlapping.
pub fn secrets(text: &str) -> impl Iterator<Item = Secret> {
    let (bytes, mut position) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while position < bytes.len() {
            let mut start = run_end(bytes, position, |byte| !is_word(byte));
            // In JSON text, the letter of an escape such as `\n` is no part of the word after it.
            start += usize::from(
                start > 0 && bytes[start - 1] == b'\\' && matches!(bytes.get(start), Some(b'n' | b'r' | b't')),
            );
            // Nor is the end of a terminal's colour code.
            if start > 0 && matches!(bytes[start - 1], b'[' | b';') && is_in_colour_code(&bytes[..start]) {
                let letter = run_end(bytes, start, |byte| byte.is_ascii_digit());
                start = if matches!(bytes.get(letter), Some(b'm' | b'K')) { letter + 1 } else { start };
            }
            position = run_end(bytes, start, is_word);
            if let Some(secret) = secret_at(text, start..position) {
                position = secret.range.end;
                return Some(secret);
            }
        }
        None
    })
}

fn secret_at(text: &str, word: Range<usize>) -> Option<Secret> {
    let found = match text.as_bytes().get(word.end) {
        Some(b' ') if text[word.clone()].ends_with("-----BEGIN") => private_key(text, word.end - "-----BEGIN".len()),
        _ if word.len() >= MIN_LENGTH => {
            tails(text, &word).find_map(|tail| token(text, &tail).or_else(|| dotted(text, &tail)))
        }
        Some(b'.') => tails(text, &word).find_map(|tail| dotted(text, &tail)),
        Some(b':') if text[word.end..].starts_with("://") => url_password(text, word.end + 3),
        _ => None,
    };
    found.or_else(|| assigned(text, &word))
}

/// As in documentation: `ghp_xxxx…` or `sk-ant-your-key-goes-here`.
fn is_placeholder(body: &str) -> bool {
    let is_words = body.bytes().all(|byte| !byte.is_ascii_digit())
        && body.matches(['_', '-']).count() > 2
        && (body == body.to_lowercase() || body == body.to_uppercase());
    is_words || body.trim_end_matches(['x', 'X']).len() < body.len() / 2
}

/// Where in a word a token may start. A diff puts a dash before a line, and grep a file's name and a line's number
/// between dashes. Names are full of dashes too, so with no number before it only what looks random counts.
fn tails<'a>(text: &'a str, word: &Range<usize>) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let (bytes, end) = (text.as_bytes(), word.end);
    let start = run_end(&bytes[..end], word.start, |byte| byte == b'-');
    let last = |test: fn(&u8) -> bool| bytes[start..end].iter().rposition(test).unwrap_or(0);
    let random_end = start + last(u8::is_ascii_uppercase).min(last(u8::is_ascii_digit));
    let parts = bytes[start..end].split(|byte| *byte == b'-').take(MAX_DASHES).scan(start, |next, part| {
        *next += part.len() + 1;
        Some((*next, part.iter().all(u8::is_ascii_digit)))
    });
    let after_dashes =
        parts.filter(move |(next, is_number)| *next < if *is_number { end } else { random_end }).map(|(next, _)| next);
    std::iter::once(start).chain(after_dashes).map(move |start| start..end)
}

fn token(text: &str, range: &Range<usize>) -> Option<Secret> {
    let word = &text[range.clone()];
    let fits = |prefix: &str, least: usize| {
        word.strip_prefix(prefix).is_some_and(|body| body.len() >= least && !is_placeholder(body))
    };
    let is_plain = |length: usize, allowed: fn(u8) -> bool| word.len() >= length && word.bytes().skip(3).all(allowed);
    let kind = match TOKENS.iter().find(|(_, prefixes, least)| prefixes.iter().any(|prefix| fits(prefix, *least))) {
        Some((kind, ..)) => kind,
        None if (fits("AKIA", 16) || fits("ASIA", 16))
            && word.len() == 20
            && is_plain(20, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()) =>
        {
            "AWS access key"
        }
        None if fits("sk-", 32) && is_plain(35, |byte| byte.is_ascii_alphanumeric()) => "API key",
        None => return None,
    };
    Some(Secret { kind, range: range.clone() })
}

fn dotted(text: &str, word: &Range<usize>) -> Option<Secret> {
    let (kind, prefix, least) = DOTTED.iter().find(|(_, prefix, _)| text[word.start..].starts_with(prefix))?;
    let next_part = |end: usize, _| {
        if text.as_bytes().get(end) == Some(&b'.') { run_end(text.as_bytes(), end + 1, is_word) } else { end }
    };
    let found = text[word.start..(0..2).fold(word.end, next_part)].trim_end_matches('.');
    let has_its_parts = *prefix != "eyJ" || (found.matches('.').count() == 2 && found.contains(".eyJ"));
    (found.len() >= *least && has_its_parts && found.bytes().any(|byte| byte.is_ascii_digit()))
        .then(|| Secret { kind, range: word.start..word.start + found.len() })
}

/// From the `BEGIN` line to the `END` line, or as far as the key goes if it is cut off. A header alone is no key.
fn private_key(text: &str, start: usize) -> Option<Secret> {
    let bytes = text.as_bytes();
    let label_start = run_end(bytes, start, is_word);
    let label_end = run_end(bytes, label_start, |byte| byte.is_ascii_uppercase() || byte == b' ');
    text[label_start..label_end].contains("PRIVATE KEY").then_some(())?;
    let body_start = run_end(bytes, label_end, |byte| byte == b'-');
    let marker = text[body_start..].find("-----").map_or(text.len(), |length| body_start + length);
    let label = run_end(bytes, marker, |byte| byte == b'-');
    let end = match text[label..].starts_with("END") {
        true => {
            run_end(bytes, run_end(bytes, label, |byte| byte.is_ascii_uppercase() || byte == b' '), |byte| byte == b'-')
        }
        false => run_end(bytes, body_start, |byte| is_base64(byte) || b"\\\r\n\t".contains(&byte))
            .max(body_start + key_lines(&text[body_start..marker])),
    };
    let has_material = bytes[body_start..end]
        .split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte))
        .any(|run| run.len() >= 16);
    has_material.then_some(Secret { kind: "private key", range: start..end })
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

/// How far the lines go that end in key material, whatever stands before it: an indent, a number or a diff's sign.
fn key_lines(body: &str) -> usize {
    let (mut end, mut position) = (0, 0);
    // A line ends in a line break, or in JSON's escape for one.
    for (number, line) in body.split_inclusive('\n').flat_map(|line| line.split_inclusive("\\n")).enumerate() {
        let content = line.trim_end_matches("\\n").trim_end_matches("\\r").trim_end();
        let content =
            content.trim_end_matches("\x1b[m").trim_end_matches("\x1b[0m").trim_end_matches(['"', '\'', ',', '$']);
        let run =
            &content.as_bytes()[content.len() - content.bytes().rev().take_while(|byte| is_base64(*byte)).count()..];
        // The first line must look random, which a long name does not.
        let classes = [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase];
        if run.len() >= if end > 0 { 16 } else { 32 } && (end > 0 || classes.iter().all(|class| run.iter().any(class)))
        {
            end = position + content.len();
        } else if number > 3 || (end > 0 && !content.trim_start_matches(|c: char| !c.is_alphabetic()).is_empty()) {
            // Before that, an encrypted key has headers and a blank line.
            break;
        }
        position += line.len();
    }
    end
}

/// `scheme://user:password@host`, unless it is plainly for a developer's own machine.
fn url_password(text: &str, start: usize) -> Option<Secret> {
    let authority =
        &text[start..run_end(text.as_bytes(), start, |byte| byte.is_ascii_graphic() && !b"/\"'`\\".contains(&byte))];
    let (user_info, host) = authority.rsplit_once('@')?;
    let (user, password) = user_info.split_once(':')?;
    let is_local = !host.contains('.') || host.starts_with("127.");
    let is_real = password.len() >= 8
        && !password.contains(['$', '{', '<', '*'])
        && password.bytes().any(|byte| byte.is_ascii_digit());
    (is_real && !is_local)
        .then(|| Secret { kind: "password in a URL", range: start + user.len() + 1..start + user_info.len() })
}

/// `api_key = "…"`, or `Bearer …`, with a long and random value.
fn assigned(text: &str, name: &Range<usize>) -> Option<Secret> {
    let bytes = text.as_bytes();
    let start = run_end(bytes, name.end, |byte| b" \"'\\=:".contains(&byte));
    let is_long = bytes
        .get(start..start + MIN_LENGTH)
        .is_some_and(|value| value.iter().all(|byte| is_word(*byte) || b"+/".contains(byte)));
    if !is_long || !(bytes[name.end..start].iter().any(|byte| b"=:".contains(byte)) || &text[name.clone()] == "Bearer")
    {
        return None;
    }
    let name = text[name.clone()].to_ascii_lowercase();
    (name == "bearer" || SECRET_NAMES.iter().any(|part| name.contains(part))).then_some(())?;
    let end = run_end(bytes, start, |byte| is_word(byte) || b"+/".contains(&byte));
    // Words change seldom between lower case, upper case and digits, and random text all the time.
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = bytes[start..end].windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    let is_random = changes * 3 >= end - start
        && bytes[start..end].iter().any(u8::is_ascii_digit)
        && !matches!(bytes.get(end), Some(b'(' | b'.'));
    let known = || token(text, &(start..run_end(bytes, start, is_word)));
    known().or_else(|| {
        (is_random || name.contains("aws_secret_access_key"))
            .then(|| Secret { kind: "key or password", range: start..run_end(bytes, end, |byte| byte == b'=') })
    })
}
