//! Makes text from hooks, models and files safe to show.

/// Removes terminal escapes, control characters other than newline and tab, and characters that reorder or hide text.
/// Keeps at most `max_chars` characters, the last of them `…` if any were cut.
pub fn clean(text: &str, max_chars: usize) -> String {
    if text.len() <= max_chars && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let visible = anstream::adapter::strip_str(text).flat_map(str::chars).filter(|c| !is_invisible(*c));
    shorten(visible, max_chars)
}

/// [`clean`], on a single line.
pub fn one_line(text: &str, max_chars: usize) -> String {
    clean(text, max_chars).replace(['\n', '\t'], " ")
}

/// Spells out whatever [`clean`] would remove, for text that the user must judge exactly as it is.
pub fn revealed(text: &str) -> String {
    let reveal = |c: char| if is_invisible(c) || c == '\n' { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(reveal).collect()
}

/// The last `max_chars` characters of trimmed text, the first of them `…` if any were cut.
pub fn tail(text: &str, max_chars: usize) -> String {
    shorten(text.trim().chars().rev(), max_chars).chars().rev().collect()
}

pub(crate) fn shorten(mut characters: impl Iterator<Item = char>, max_chars: usize) -> String {
    let mut kept: String = characters.by_ref().take(max_chars).collect();
    if characters.next().is_some() && kept.pop().is_some() {
        kept.push('…');
    }
    kept
}

/// Whether a terminal would act on the character, or hide it.
pub fn is_invisible(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// The known word that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |candidate: &&str| strsim::jaro_winkler(&word, candidate);
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|best| likeness(best) > 0.7)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_marks_are_removed() {
        assert_eq!(clean("\x1b[2Jno\r\x1b]0;title\x07 \u{202e}way\u{9b}\n", 100), "no way\n");
        assert_eq!(revealed("a\x1b[2J\n"), "a\\u{1b}[2J\\n");
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(clean("ééé", 3), "ééé");
        assert_eq!(clean("éééé", 3), "éé…");
        assert_eq!(tail("aébc\n", 3), "…bc");
    }
}
