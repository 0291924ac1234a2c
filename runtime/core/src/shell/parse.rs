//! From tree-sitter's tree to [`Statement`]s. Words are in `words`.

use super::syntax::{Assignment, Part, Parts, Redirect, Statement};
use super::{Budget, MAX_DEPTH};
use std::ops::ControlFlow;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// Parsing costs far more for each byte than copying does.
const COST_PER_BYTE: usize = 4;

pub(super) struct Reader<'a> {
    pub source: &'a str,
    pub budget: &'a mut Budget,
    pub depth: usize,
}

pub fn parse(source: &str, depth: usize, budget: &mut Budget) -> Statement {
    match tree(source, budget) {
        Some(tree) => Reader { source, budget, depth }.statement(tree.root_node()),
        None => Statement::Sequence(Vec::new()),
    }
}

pub(super) fn tree(source: &str, budget: &mut Budget) -> Option<Tree> {
    budget.spend(source.len() * COST_PER_BYTE).then_some(())?;
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar matches the library");
    let deadline = budget.deadline;
    let is_late = || std::time::Instant::now() >= deadline;
    let mut progress = |_: &ParseState| if is_late() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    // In pieces, so that the clock is also read while the scanner is in one long token.
    let mut read = |at: usize, _| {
        source.as_bytes().get(at..source.len().min(at + 1024)).filter(|_| !is_late()).unwrap_or_default()
    };
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
    budget.allows(!is_late() && tree.as_ref().is_some_and(|tree| !tree.root_node().has_error()));
    tree
}

pub(super) fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

impl<'a> Reader<'a> {
    pub fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// Runs `read` one level deeper, unless that is too deep.
    pub fn nested<T>(&mut self, too_deep: T, read: impl FnOnce(&mut Self) -> T) -> T {
        if !self.budget.allows(self.depth < MAX_DEPTH) {
            return too_deep;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn statement(&mut self, node: Node) -> Statement {
        self.nested(Statement::Sequence(Vec::new()), |reader| match node.kind() {
            "command" | "unset_command" => reader.command(node),
            "variable_assignment" => Statement::Declaration(vec![reader.assignment(node)]),
            "declaration_command" => reader.declaration(node),
            "list" => reader.chain(node),
            "pipeline" => {
                let stages = children(node).into_iter().filter(|child| child.is_named() && child.kind() != "comment");
                stages
                    .map(|stage| reader.statement(stage))
                    .reduce(Statement::piped)
                    .unwrap_or(Statement::Sequence(Vec::new()))
            }
            "redirected_statement" => reader.redirected(node),
            "subshell" => Statement::Subshell(Box::new(reader.sequence(node))),
            "if_statement" => reader.conditional(node),
            "elif_clause" | "else_clause" | "case_item" => Statement::Branch(Box::new(reader.sequence(node))),
            "while_statement" | "c_style_for_statement" => {
                Statement::Loop { endless: reader.is_endless(node), body: Box::new(reader.sequence(node)) }
            }
            "for_statement" => Statement::For {
                variable: node.child_by_field_name("variable").map(|name| reader.text(name)).unwrap_or_default().into(),
                values: reader.words(&field(node, "value")),
                body: Box::new(reader.sequence_of(&field(node, "body"))),
            },
            "function_definition" => Statement::Function {
                name: node.child_by_field_name("name").map(|name| reader.text(name)).unwrap_or_default().into(),
                body: reader.sequence_of(&field(node, "body")).into(),
            },
            "command_substitution" | "process_substitution" => Statement::Subshell(Box::new(reader.sequence(node))),
            // Whatever else it is, there may be commands inside.
            _ => reader.sequence(node),
        })
    }

    pub fn sequence(&mut self, node: Node) -> Statement {
        self.sequence_of(&children(node))
    }

    fn sequence_of(&mut self, nodes: &[Node]) -> Statement {
        let mut statements = Vec::new();
        for node in nodes {
            if node.kind() == "&"
                && let Some(last) = statements.pop()
            {
                statements.push(Statement::Background(Box::new(last)));
            } else if node.child_count() > 0 {
                statements.push(self.statement(*node));
            }
        }
        if statements.len() == 1 { statements.remove(0) } else { Statement::Sequence(statements) }
    }

    /// A long chain is a deep tree, so this does not recurse into it.
    fn chain(&mut self, mut node: Node) -> Statement {
        let mut links = Vec::new();
        while node.kind() == "list"
            && let parts = children(node)
            && let [first, .., last] = parts[..]
        {
            links.push((parts.iter().any(|part| part.kind() == "||"), last));
            node = first;
        }
        let first = if node.kind() == "list" { self.sequence(node) } else { self.statement(node) };
        links.into_iter().rev().fold(first, |chain, (or, link)| chain.chained(or, self.statement(link)))
    }

    fn conditional(&mut self, node: Node) -> Statement {
        let parts = children(node);
        let then = parts.iter().position(|part| part.kind() == "then").unwrap_or(0);
        let others = parts
            .iter()
            .skip(then)
            .position(|part| part.kind().ends_with("_clause"))
            .map_or(parts.len(), |at| then + at);
        let (condition, body) = (self.sequence_of(&parts[..then]), self.sequence_of(&parts[then..others]));
        Statement::Sequence(vec![condition, Statement::Branch(Box::new(body)), self.sequence_of(&parts[others..])])
    }

    fn is_endless(&self, node: Node) -> bool {
        let condition: Vec<_> =
            field(node, "condition").into_iter().filter(Node::is_named).map(|part| self.text(part)).collect();
        match (self.text(node).get(..3), &condition[..]) {
            (Some("for"), []) => true,
            (Some("unt"), [test]) => test.rsplit('/').next() == Some("false"),
            (Some("whi"), [test]) => match test.trim_matches(['[', ']', '(', ')', ' ']).rsplit('/').next() {
                Some("false") => test.starts_with('['),
                word => matches!(word, Some("true" | ":" | "1")),
            },
            _ => false,
        }
    }

    fn command(&mut self, node: Node) -> Statement {
        let (mut assignments, mut redirects, mut word_nodes) = (Vec::new(), Vec::new(), Vec::new());
        let mut inner = Vec::new();
        for child in children(node) {
            match child.kind() {
                "variable_assignment" => assignments.push(self.assignment(child)),
                "file_redirect" | "herestring_redirect" => word_nodes.extend(self.redirect(child, &mut redirects)),
                "subshell" => inner.push(self.statement(child)),
                "comment" => {}
                _ => word_nodes.push(child),
            }
        }
        let simple = Statement::Simple { assignments, words: self.words(&word_nodes), redirects };
        if inner.is_empty() { simple } else { Statement::Sequence(std::iter::once(simple).chain(inner).collect()) }
    }

    fn declaration(&mut self, node: Node) -> Statement {
        let (assignments, others): (Vec<_>, Vec<_>) =
            children(node).into_iter().partition(|child| child.kind() == "variable_assignment");
        // `-n` makes one name stand for another.
        self.budget.allows(!others.iter().any(|option| self.text(*option).starts_with("-n")));
        let declaration = Statement::Declaration(
            assignments.into_iter().map(|child| Assignment { is_argument: true, ..self.assignment(child) }).collect(),
        );
        Statement::Sequence(vec![self.sequence_of(&others), declaration])
    }

    fn assignment(&mut self, node: Node) -> Assignment {
        let value = node.child_by_field_name("value");
        let is_array = value.is_some_and(|value| value.kind() == "array");
        let values = match value {
            Some(array) if is_array => {
                self.words(&children(array).into_iter().filter(Node::is_named).collect::<Vec<_>>())
            }
            Some(value) => self.words(&[value]),
            None => vec![Vec::new()],
        };
        let name = node.child_by_field_name("name").map(|name| self.text(name)).unwrap_or_default();
        let appends = children(node).iter().any(|child| child.kind() == "+=");
        let element = (name.contains('[') && !name.contains(['$', '`'])).then(|| name.into());
        // To the list as a whole, setting one element is adding one.
        let (name, is_element) = name.split_once('[').map_or((name, false), |(name, _)| (name, true));
        let (appends, is_array) = (appends || is_element, is_array || is_element);
        Assignment { name: name.into(), values, appends, is_array, element, is_argument: false }
    }

    fn redirected(&mut self, node: Node) -> Statement {
        let body = node.child_by_field_name("body");
        let (mut redirects, mut word_nodes, mut continuation) = (Vec::new(), Vec::new(), None);
        for child in children(node).into_iter().filter(|child| Some(*child) != body && child.is_named()) {
            word_nodes.extend(self.redirect(child, &mut redirects));
            // What follows a here-document's marker on its line is parsed as a part of it.
            let rest = children(child)
                .into_iter()
                .find(|part| part.kind() == "pipeline")
                .or(child.child_by_field_name("right"));
            continuation = continuation.or(rest.map(|rest| (child, rest)));
        }
        let empty = || Statement::Simple { assignments: Vec::new(), words: Vec::new(), redirects: Vec::new() };
        let statement =
            body.map_or_else(empty, |body| self.statement(body)).redirected(redirects, self.words(&word_nodes));
        match continuation.map(|(heredoc, rest)| (heredoc.child_by_field_name("operator"), self.statement(rest))) {
            Some((Some(operator), rest)) => statement.chained(operator.kind() == "||", rest),
            Some((None, rest)) => statement.piped(rest),
            None => statement,
        }
    }

    /// Returns the words after the target, which are the command's own arguments.
    fn redirect<'t>(&mut self, node: Node<'t>, redirects: &mut Vec<Redirect>) -> Vec<Node<'t>> {
        let parts = children(node);
        if node.kind() == "heredoc_redirect" {
            let marker = parts.iter().find(|part| part.kind() == "heredoc_start").map(|marker| self.text(*marker));
            let expands = !marker.unwrap_or_default().contains(['\'', '"', '\\']);
            let body = parts.iter().find(|part| part.kind() == "heredoc_body");
            redirects.push(Redirect::Text(body.map(|body| self.heredoc(*body, expands)).unwrap_or_default()));
            let mut words = field(node, "argument");
            field(node, "redirect").into_iter().for_each(|inner| words.extend(self.redirect(inner, redirects)));
            return words;
        }
        // What goes through a descriptor of the line's own is not followed.
        let descriptor = node.child_by_field_name("descriptor").map(|descriptor| self.text(descriptor));
        self.budget.allows(matches!(descriptor, None | Some("0" | "1" | "2")));
        let Some(at) = parts.iter().position(|part| !part.is_named()) else { return Vec::new() };
        let (operator, after) = (parts[at].kind(), &parts[at + 1..]);
        if operator.ends_with('-') {
            return after.to_vec();
        }
        let (target, rest) = after.split_at(self.first_word_length(after));
        let mut target: Parts = self.words(target).pop().unwrap_or_default();
        let is_descriptor = matches!(&target[..], [Part::Text { text, .. }] if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'));
        match operator {
            "<&" | ">&" if is_descriptor => {}
            "<<<" => {
                target.push(Part::Text { text: "\n".into(), quoted: true });
                redirects.push(Redirect::Text(target));
            }
            "<" | "<&" => redirects.push(Redirect::Read(target)),
            _ => {
                let main = node.child_by_field_name("descriptor").is_none_or(|descriptor| self.text(descriptor) == "1");
                redirects.push(Redirect::Write { target, appends: operator.ends_with(">>"), main });
            }
        }
        rest.to_vec()
    }
}
