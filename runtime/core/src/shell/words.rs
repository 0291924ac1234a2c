//! From tree-sitter's word nodes to [`Part`]s.

use super::escapes;
use super::parse::{self, Reader, children};
use super::syntax::{Part, Parts, Statement, Substitution};
use tree_sitter::Node;

impl Reader<'_> {
    pub fn words(&mut self, mut nodes: &[Node]) -> Vec<Parts> {
        let mut words = Vec::new();
        while !nodes.is_empty() {
            let (word, rest) = nodes.split_at(self.first_word_length(nodes));
            let mut parts = Vec::new();
            word.iter().for_each(|node| self.parts(*node, false, &mut parts));
            words.push(parts);
            nodes = rest;
        }
        words
    }

    /// How many nodes make up the first word. The grammar splits some words, as at a line continuation.
    pub fn first_word_length(&self, nodes: &[Node]) -> usize {
        let touch = |pair: &&[Node]| {
            self.source
                .get(pair[0].end_byte()..pair[1].start_byte())
                .is_some_and(|gap| gap.split("\\\n").all(str::is_empty))
        };
        nodes.windows(2).take_while(touch).count() + usize::from(!nodes.is_empty())
    }

    pub fn heredoc(&mut self, body: Node, expands: bool) -> Parts {
        let mut parts = Vec::new();
        if !expands {
            parts.push(Part::Text { text: self.text(body).into(), quoted: true });
            return parts;
        }
        let mut position = body.start_byte();
        for child in children(body).into_iter().filter(|child| child.kind() != "heredoc_content") {
            self.heredoc_text(self.source.get(position..child.start_byte()).unwrap_or_default(), &mut parts);
            self.parts(child, true, &mut parts);
            position = child.end_byte();
        }
        self.heredoc_text(self.source.get(position..body.end_byte()).unwrap_or_default(), &mut parts);
        parts
    }

    /// The grammar misses some substitutions in a here-document. It finds them in a quoted string.
    fn heredoc_text(&mut self, text: &str, parts: &mut Parts) {
        if !text.contains(['`', '$']) {
            return parts.push(Part::Text { text: escapes::in_quotes(text), quoted: true });
        }
        let source = format!("\"{}\"", text.replace("\\\"", "\\\\\"").replace('"', "\\\""));
        if let Some(tree) = parse::tree(&source, self.budget) {
            let string = tree.root_node().named_descendant_for_byte_range(0, source.len()).unwrap_or(tree.root_node());
            Reader { source: &source, budget: self.budget, depth: self.depth }.parts(string, true, parts);
        }
    }

    fn parts(&mut self, node: Node, quoted: bool, parts: &mut Parts) {
        let text = self.text(node);
        // Inside quotes, the grammar counts the blanks before an expansion as a part of it.
        let (blanks, source) = text.split_at(text.len() - text.trim_start().len());
        let mut substitution = |reader: &mut Self, kind, body: Statement| {
            reader.literal(blanks, quoted, parts);
            parts.push(Part::Substitution { source: source.into(), body: body.into(), kind, quoted });
        };
        match node.kind() {
            "command_substitution" if source.starts_with('`') && source.contains('\\') => {
                let line = source.trim_matches('`').replace("\\`", "`").replace("\\$", "$").replace("\\\\", "\\");
                let body = parse::parse(&line, self.depth + 1, self.budget);
                substitution(self, Substitution::Output, body);
            }
            "command_substitution" | "process_substitution" | "arithmetic_expansion" | "brace_expression" | "ERROR" => {
                let kind = match node.kind() {
                    "command_substitution" => Substitution::Output,
                    "process_substitution" => Substitution::Pipe,
                    _ => Substitution::Opaque,
                };
                let body = self.nested(Statement::Sequence(Vec::new()), |reader| reader.substituted(node));
                substitution(self, kind, body);
            }
            "simple_expansion" | "expansion" => {
                self.literal(blanks, quoted, parts);
                self.nested((), |reader| reader.variable(node, source, quoted, parts));
            }
            "raw_string" if !quoted => parts.push(Part::Text { text: inside(source, 1).into(), quoted: true }),
            "ansi_c_string" => {
                parts.push(Part::Text { text: escapes::c_style(inside(source, 2), false), quoted: true })
            }
            "string" => {
                parts.push(Part::Text { text: String::new(), quoted: true });
                let (start, end) = (node.start_byte() + blanks.len() + 1, node.end_byte().saturating_sub(1));
                let inner: Vec<_> = children(node)
                    .into_iter()
                    .filter(|child| child.is_named() && child.kind() != "string_content")
                    .collect();
                self.nested((), |reader| reader.spread(&inner, start..end, true, parts));
            }
            "translated_string" => {
                children(node).into_iter().filter(Node::is_named).for_each(|child| self.parts(child, quoted, parts))
            }
            _ if node.child_count() > 0 => {
                self.nested((), |reader| reader.spread(&children(node), node.byte_range(), quoted, parts))
            }
            _ => self.literal(text, quoted, parts),
        }
    }

    /// `$(< file)` is `$(cat file)`.
    fn substituted(&mut self, node: Node) -> Statement {
        match node.child_by_field_name("redirect").and_then(|redirect| redirect.child_by_field_name("destination")) {
            Some(file) => {
                let words =
                    [vec![vec![Part::Text { text: "cat".into(), quoted: false }]], self.words(&[file])].concat();
                Statement::Simple { assignments: Vec::new(), words, redirects: Vec::new() }
            }
            None => self.sequence(node),
        }
    }

    /// The parts of `nodes`, with the text between them as it stands.
    fn spread(&mut self, nodes: &[Node], range: std::ops::Range<usize>, quoted: bool, parts: &mut Parts) {
        let mut position = range.start;
        for node in nodes {
            self.literal(self.source.get(position..node.start_byte()).unwrap_or_default(), quoted, parts);
            self.parts(*node, quoted, parts);
            position = node.end_byte();
        }
        self.literal(self.source.get(position..range.end).unwrap_or_default(), quoted, parts);
    }

    fn variable(&mut self, node: Node, source: &str, quoted: bool, parts: &mut Parts) {
        let inner = children(node);
        let inner =
            if node.kind() == "expansion" { inner.get(1..inner.len().saturating_sub(1)) } else { inner.get(1..) };
        let (mut name, mut operator, mut operand) = (String::new(), String::new(), Vec::new());
        match inner.unwrap_or_default() {
            [only] if only.kind() != "subscript" => name = self.text(*only).replace("\\\n", ""),
            [first, rest @ ..] if first.is_named() => {
                name = self.text(*first).into();
                if first.kind() == "subscript" && self.text(*first).contains(['`', '(']) {
                    self.parts(*first, true, &mut operand);
                }
                if let [sign, rest @ ..] = rest {
                    operator = self.text(*sign).into();
                    self.spread(rest, sign.end_byte()..node.end_byte().saturating_sub(1), quoted, &mut operand);
                }
            }
            other => other.iter().for_each(|child| self.parts(*child, true, &mut operand)),
        }
        parts.push(Part::Variable { source: source.into(), name, operator, operand, quoted });
    }

    fn literal(&self, text: &str, quoted: bool, parts: &mut Parts) {
        if quoted {
            return parts.extend((!text.is_empty()).then(|| Part::Text { text: escapes::in_quotes(text), quoted }));
        }
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            match (character, parts.last_mut()) {
                ('\\', _) => parts.extend(
                    characters
                        .next()
                        .filter(|next| *next != '\n')
                        .map(|next| Part::Text { text: next.into(), quoted: true }),
                ),
                ('{' | ',' | '}', _) => parts.push(Part::Brace(character)),
                (_, Some(Part::Text { text, quoted: false })) => text.push(character),
                _ => parts.push(Part::Text { text: character.into(), quoted: false }),
            }
        }
    }
}

/// Without an opening quote of this length, and the closing one.
fn inside(source: &str, opening: usize) -> &str {
    source.get(opening..).map_or("", |rest| rest.strip_suffix('\'').unwrap_or(rest))
}
