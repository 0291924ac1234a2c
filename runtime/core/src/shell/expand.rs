//! From a written word to the words that a program receives: braces, `~`, variables, substitutions and splitting.

use super::evaluate::{Evaluator, Flow};
use super::scope::MAX_ALTERNATIVES;
use super::syntax::{Part, Parts, Substitution};
use super::{Certainty, Word};

const MAX_BRACE_WORDS: usize = 256;
/// What a process substitution is replaced by, before its number.
pub const PIPE_PREFIX: &str = "/dev/fd/pipe";

/// The words of one way in which the expansion can go.
#[derive(Clone, Default)]
struct Fields {
    done: Vec<Word>,
    open: Option<Word>,
}

impl Fields {
    fn add(&mut self, piece: &Word, globs: bool) {
        let open = self.open.get_or_insert_default();
        open.append(piece);
        // `[` alone is the test command.
        if globs && (piece.text.contains(['*', '?']) || (piece.text.contains(']') && open.text.contains('['))) {
            open.certainty = open.certainty.max(Certainty::Pattern);
        }
    }

    fn add_split(&mut self, value: &Word) {
        for (index, piece) in value.text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.close();
            }
            if !piece.is_empty() {
                self.add(&value.with_text(piece), true);
            }
        }
    }

    /// `"$@"`: a word for each element, the first and last joined to what is around them.
    fn add_list(&mut self, elements: &[Word], quoted: bool) {
        self.open.take_if(|open| elements.is_empty() && open.text.is_empty());
        for (index, element) in elements.iter().enumerate() {
            if index > 0 {
                self.close();
            }
            if quoted || !element.is_known() { self.add(element, !quoted) } else { self.add_split(element) }
        }
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }
}

impl Evaluator<'_> {
    /// Every list of words that these can become.
    pub(super) fn expand(&mut self, words: &[Parts]) -> Vec<Vec<Word>> {
        let mut ways = vec![Fields::default()];
        for written in words {
            let mut alternatives = Vec::new();
            self.expand_braces(written.clone(), &mut alternatives, 0);
            for parts in &alternatives {
                ways = self.expand_parts(parts, true, ways);
                ways.iter_mut().for_each(Fields::close);
            }
        }
        ways.into_iter().map(|way| way.done).collect()
    }

    /// Every value that a word can have where nothing is split, as in an assignment.
    pub(super) fn expand_whole(&mut self, parts: &Parts) -> Vec<Word> {
        self.expand_parts(parts, false, vec![Fields::default()])
            .into_iter()
            .map(|way| way.open.unwrap_or_default())
            .collect()
    }

    fn expand_parts(&mut self, parts: &Parts, splits: bool, mut ways: Vec<Fields>) -> Vec<Fields> {
        for (index, part) in parts.iter().enumerate() {
            if let Part::Variable { name, operator, operand, quoted, .. } = part
                && let Some(mut lists) = self.lists(name, operator, operand)
            {
                if !self.budget.allows(ways.len() * lists.len() <= MAX_ALTERNATIVES) {
                    lists.truncate(1);
                }
                let added: usize = lists.iter().flatten().map(|word| split_cost(word) + 32).sum();
                if !self.budget.spend(ways.len() * added + (lists.len() - 1) * cost_of(&ways)) {
                    break;
                }
                let is_one_word = !splits || (*quoted && name.contains('*'));
                ways = each_with_each(ways, &lists, |way, list| match is_one_word {
                    true => way.add(&Word::joined(list, " "), false),
                    false => way.add_list(list, *quoted),
                });
                continue;
            }
            let (mut values, quoted, is_written) = match part {
                Part::Text { text, quoted: false } if index == 0 && text.starts_with('~') => {
                    (self.tilde(text), false, true)
                }
                Part::Text { text, quoted } => (vec![Word::exact(text)], *quoted, true),
                Part::Brace(brace) => (vec![Word::exact(*brace)], false, true),
                Part::Variable { source, name, operator, operand, quoted } => {
                    (self.variable(source, name, operator, operand), *quoted, false)
                }
                Part::Substitution { source, body, kind, quoted } => {
                    self.budget.allows(!source.starts_with(">("));
                    let (before, output) =
                        (self.next_index(), self.in_subshell(|shell| shell.statement(body, &Flow::default())));
                    let value = match (kind, output.text) {
                        (Substitution::Output, Some(text)) => {
                            Word { from: output.from, ..Word::exact(text.trim_end_matches('\n')) }
                        }
                        (Substitution::Pipe, text) => {
                            let path = format!("{PIPE_PREFIX}{before}");
                            self.written.insert(path.clone(), Flow { text, from: output.from.clone() });
                            Word { from: output.from, ..Word::exact(path) }
                        }
                        _ => Word::unknown(source, output.from),
                    };
                    (vec![value], *quoted, false)
                }
            };
            if !self.budget.allows(ways.len() * values.len() <= MAX_ALTERNATIVES) {
                values.truncate(1);
            }
            let copied = if values.len() > 1 { cost_of(&ways) } else { 0 };
            if !self.budget.spend(values.iter().map(|value| split_cost(value) * ways.len() + copied).sum()) {
                break;
            }
            ways = each_with_each(ways, &values, |way, value| {
                if splits && !quoted && !is_written && value.is_known() {
                    way.add_split(value)
                } else {
                    way.add(value, splits && !quoted)
                }
            });
        }
        ways
    }

    /// What `$@`, `${@:2}`, `${name[@]}` and their like may be, if that is what this is and it is known.
    fn lists(&self, name: &str, operator: &str, operand: &Parts) -> Option<Vec<Vec<Word>>> {
        let array = name.strip_suffix("[@]").or(name.strip_suffix("[*]"));
        let lists =
            self.scope.lists(array.or(matches!(name, "@" | "*").then_some("@"))?).filter(|all| !all.is_empty())?;
        let skipped = match (operator, &operand[..]) {
            ("", _) => 0,
            ("-" | ":-" | "?" | ":?", _) if lists.iter().all(|list| list.iter().any(|word| !word.text.is_empty())) => 0,
            (":", [Part::Text { text, .. }]) => {
                text.parse::<usize>().ok()?.saturating_sub(usize::from(array.is_none()))
            }
            _ => return None,
        };
        Some(lists.iter().map(|list| list.get(skipped..).unwrap_or_default().to_vec()).collect())
    }

    fn tilde(&self, text: &str) -> Vec<Word> {
        let (user, rest) = text[1..].split_at(text.find('/').unwrap_or(text.len()) - 1);
        let own_home = self.locator.home().filter(|home| crate::paths::split(home).1 == user);
        let homes = match user {
            "" => self.scope.get("HOME"),
            "+" => self.scope.get("PWD"),
            "-" => self.scope.get("OLDPWD"),
            "root" => Some(vec![Word::exact("/root")]),
            _ => Some(vec![Word::exact(own_home.map_or_else(|| format!("/home/{user}"), String::from))]),
        };
        let homes = homes.filter(|homes| !homes.is_empty()).unwrap_or_else(|| vec![Word::unknown("~", Vec::new())]);
        homes.iter().map(|home| home.with_text(format!("{}{rest}", home.text))).collect()
    }

    fn variable(&mut self, source: &str, name: &str, operator: &str, operand: &Parts) -> Vec<Word> {
        let operands = if self.budget.allows(self.depth < super::MAX_DEPTH) {
            self.deeper(|shell| shell.expand_whole(operand))
        } else {
            Vec::new()
        };
        let unknown = |value: &Word| Word::unknown(source, value.from.clone());
        let whole = if name == "*" { "@" } else { name.split('[').next().unwrap_or(name) };
        let known = self.scope.get(name).or_else(|| self.scope.get(whole));
        let is_unset = known.as_ref().is_some_and(Vec::is_empty);
        let values = known.unwrap_or_else(|| vec![unknown(&Word::default())]);
        let mut results = Vec::new();
        for value in if is_unset { vec![Word::default()] } else { values } {
            let is_missing = is_unset || (operator.starts_with(':') && value.text.is_empty());
            match (operator.trim_start_matches(':'), value.is_known()) {
                ("", _) if operator.is_empty() => results.push(value),
                ("?", _) => results.push(value),
                ("-" | "=", true) if !is_missing => results.push(value),
                ("-" | "=", known) => results.extend(operands.iter().cloned().chain((!known).then(|| unknown(&value)))),
                ("+", true) if is_missing => results.push(Word::default()),
                ("+", known) => results.extend(operands.iter().cloned().chain((!known).then(Word::default))),
                (_, true) => results.extend(operands.iter().map(|operand| {
                    edited(&value.text, operator, operand).map_or_else(|| unknown(&value), |text| value.with_text(text))
                })),
                _ => results.push(unknown(&value)),
            }
        }
        if operator.ends_with('=') {
            self.scope.set(name, results.clone());
        }
        if results.is_empty() { vec![unknown(&Word::default())] } else { results }
    }

    pub(super) fn expand_braces(&mut self, parts: Parts, words: &mut Vec<Parts>, depth: usize) {
        let mut open: Vec<Vec<usize>> = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            match (part, open.last_mut()) {
                (Part::Brace('{'), _) => open.push(vec![at]),
                (Part::Brace(','), Some(cuts)) => cuts.push(at),
                (Part::Brace('}'), Some(cuts)) if cuts.len() > 1 => {
                    cuts.push(at);
                    for cut in cuts.windows(2) {
                        if self.budget.allows(words.len() < MAX_BRACE_WORDS && depth < super::MAX_DEPTH)
                            && self.budget.spend(parts.len() * 16)
                        {
                            self.expand_braces(
                                [&parts[..cuts[0]], &parts[cut[0] + 1..cut[1]], &parts[at + 1..]].concat(),
                                words,
                                depth + 1,
                            );
                        }
                    }
                    return;
                }
                (Part::Brace('}'), _) => drop(open.pop()),
                _ => {}
            }
        }
        words.push(parts);
    }
}

fn each_with_each<T>(mut ways: Vec<Fields>, values: &[T], add: impl Fn(&mut Fields, &T)) -> Vec<Fields> {
    if values.len() != 1 {
        ways = ways.iter().flat_map(|way| std::iter::repeat_n(way, values.len())).cloned().collect();
    }
    ways.iter_mut().zip(values.iter().cycle()).for_each(|(way, value)| add(way, value));
    ways
}

/// Of a copy, in the budget's bytes.
fn cost_of(ways: &[Fields]) -> usize {
    ways.iter().flat_map(|way| &way.done).map(Word::cost).sum()
}

/// In the budget's bytes. Each word that it is split into has a copy of where it came from.
fn split_cost(value: &Word) -> usize {
    let pieces = if value.from.len() > 1 { value.text.split([' ', '\t', '\n']).count() } else { 0 };
    value.text.len() + 8 + 4 * pieces * value.from.len()
}

/// `${name%suffix}` and its like, where the operand is plain text.
fn edited(value: &str, operator: &str, operand: &Word) -> Option<String> {
    let plain = Some(operand.text.as_str())
        .filter(|text| operand.is_known() && !text.contains(['*', '?', '[']) && text.len() * value.len() < 1 << 16)?;
    let (old, new) = plain.split_once('/').unwrap_or((plain, ""));
    Some(match operator {
        "%" | "%%" => value.strip_suffix(plain).unwrap_or(value).into(),
        "#" | "##" => value.strip_prefix(plain).unwrap_or(value).into(),
        "/" if !old.is_empty() => value.replacen(old, new, 1),
        "//" if !old.is_empty() => value.replace(old, new),
        "," | ",," => value.to_lowercase(),
        _ => return None,
    })
}
