//! Splits a program's arguments into options and operands, as `getopt_long` would.

use super::Word;

#[derive(Default)]
pub struct Arguments {
    /// Each short option on its own, as `-r`, and long ones as written.
    options: Vec<(String, Option<Word>)>,
    pub operands: Vec<Word>,
}

/// Whether `option` is in a list such as `-r -R --recursive`. A long option may be shortened.
fn is_among(option: &str, list: &str) -> bool {
    list.split(' ')
        .any(|known| known == option || (option.len() > 4 && option.starts_with("--") && known.starts_with(option)))
}

impl Arguments {
    /// `with_values` lists the options that take a value. A wrapper's options end at its first operand.
    pub fn split(words: &[Word], with_values: &[&str], ends_at_operand: bool) -> Self {
        let takes_value = |option: &str| with_values.iter().any(|list| is_among(option, list));
        let (mut arguments, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            match word.text.as_str() {
                "--" => arguments.operands.extend(words.by_ref().cloned()),
                text if text.starts_with("--") || (text.len() > 2 && text.starts_with('-') && takes_value(text)) => {
                    let (option, attached) = text
                        .split_once('=')
                        .map_or((text, None), |(option, value)| (option, Some(word.with_text(value))));
                    let value = attached.or_else(|| takes_value(option).then(|| words.next().cloned())?);
                    arguments.options.push((option.into(), value));
                }
                text if text.len() > 1 && text.starts_with('-') => {
                    for (at, letter) in text.char_indices().skip(1).take(64) {
                        let (option, rest) = (format!("-{letter}"), &text[at + letter.len_utf8()..]);
                        if takes_value(&option) {
                            let value =
                                if rest.is_empty() { words.next().cloned() } else { Some(word.with_text(rest)) };
                            arguments.options.push((option, value));
                            break;
                        }
                        arguments.options.push((option, None));
                    }
                }
                _ if ends_at_operand => arguments.operands.extend(std::iter::once(word).chain(words.by_ref()).cloned()),
                _ => arguments.operands.push(word.clone()),
            }
        }
        arguments
    }

    pub fn has(&self, list: &str) -> bool {
        self.options.iter().any(|(option, _)| is_among(option, list))
    }

    pub fn values<'a>(&'a self, list: &'a str) -> impl Iterator<Item = &'a Word> {
        self.options.iter().filter(move |(option, _)| is_among(option, list)).filter_map(|(_, value)| value.as_ref())
    }

    pub fn value<'a>(&'a self, list: &'a str) -> Option<&'a Word> {
        self.values(list).last()
    }
}
