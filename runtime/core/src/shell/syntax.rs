//! Statements, reduced to what matters for knowing which commands run.

use std::rc::Rc;

#[derive(Debug)]
pub enum Statement {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Parts>,
        redirects: Vec<Redirect>,
    },
    /// `export`, `local` and their like.
    Declaration(Vec<Assignment>),
    Sequence(Vec<Statement>),
    /// Each link runs after `&&`, or after `||` if its flag is set.
    Chain(Vec<(bool, Statement)>),
    Pipeline(Vec<Statement>),
    Subshell(Box<Statement>),
    Background(Box<Statement>),
    /// May or may not run.
    Branch(Box<Statement>),
    Loop {
        endless: bool,
        body: Box<Statement>,
    },
    For {
        variable: String,
        values: Vec<Parts>,
        body: Box<Statement>,
    },
    Function {
        name: String,
        body: Rc<Statement>,
    },
    Redirected {
        body: Box<Statement>,
        redirects: Vec<Redirect>,
    },
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    /// More than one for an array.
    pub values: Vec<Parts>,
    pub appends: bool,
    pub is_array: bool,
    /// `a[key]`, if it sets one element and the key is plain text.
    pub element: Option<String>,
    /// It is an argument of `export` or its like, and so has its braces expanded.
    pub is_argument: bool,
}

#[derive(Debug)]
pub enum Redirect {
    Read(Parts),
    /// `main` is set if standard output is what goes there.
    Write {
        target: Parts,
        appends: bool,
        main: bool,
    },
    /// A here-document or here-string.
    Text(Parts),
}

/// One word as it was written.
pub type Parts = Vec<Part>;

#[derive(Clone, Debug)]
pub enum Part {
    Text {
        text: String,
        quoted: bool,
    },
    /// An unquoted `{`, `,` or `}`.
    Brace(char),
    /// `$name`, or `${name OPERATOR operand}`.
    Variable {
        source: String,
        name: String,
        operator: String,
        operand: Parts,
        quoted: bool,
    },
    Substitution {
        source: String,
        body: Rc<Statement>,
        kind: Substitution,
        quoted: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Substitution {
    /// `$(…)`
    Output,
    /// `<(…)` or `>(…)`
    Pipe,
    /// Arithmetic, or anything else whose value is not followed.
    Opaque,
}

impl Statement {
    pub fn chained(self, or: bool, next: Self) -> Self {
        let links = |statement| match statement {
            Self::Chain(links) => links,
            other => vec![(false, other)],
        };
        let (mut all, mut rest) = (links(self), links(next));
        rest[0].0 = or;
        all.append(&mut rest);
        Self::Chain(all)
    }

    /// The grammar lets a whole chain stand on either side of a pipe, where bash takes only the nearest link.
    pub fn piped(self, next: Self) -> Self {
        let stages = |statement| match statement {
            Self::Pipeline(stages) => stages,
            other => vec![other],
        };
        match (self, next) {
            (Self::Chain(links), next) => Self::with_last_link(links, |last| last.piped(next)),
            (first, Self::Chain(mut links)) => {
                let (or, second) = links.remove(0);
                links.insert(0, (or, first.piped(second)));
                Self::Chain(links)
            }
            (first, next) => {
                let mut all = stages(first);
                all.append(&mut stages(next));
                Self::Pipeline(all)
            }
        }
    }

    /// Likewise, redirections and the words after them belong to the last command.
    pub fn redirected(mut self, mut more: Vec<Redirect>, mut more_words: Vec<Parts>) -> Self {
        match self {
            Self::Simple { ref mut words, ref mut redirects, .. } => {
                words.append(&mut more_words);
                redirects.append(&mut more);
                self
            }
            Self::Chain(links) => Self::with_last_link(links, |last| last.redirected(more, more_words)),
            Self::Pipeline(mut stages) => {
                let last = stages.pop().map(|last| last.redirected(more, more_words));
                stages.extend(last);
                Self::Pipeline(stages)
            }
            body => Self::Redirected { body: Box::new(body), redirects: more },
        }
    }

    fn with_last_link(mut links: Vec<(bool, Self)>, change: impl FnOnce(Self) -> Self) -> Self {
        let (or, last) = links.pop().expect("a chain has links");
        if links.is_empty() { change(last) } else { Self::Chain(links).chained(or, change(last)) }
    }
}
