//! Ways to answer.

use crate::{Decision, Rewrite, Verdict};

impl From<Verdict> for Decision {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, rewrite: None, context: None, notice: None }
    }
}

impl Decision {
    /// No opinion: the agent's own permission rules decide.
    pub fn pass() -> Self {
        Verdict::Pass.into()
    }

    /// Skips the agent's permission prompt. Needs the `approve` effect.
    pub fn approve() -> Self {
        Verdict::Approve.into()
    }

    pub fn ask(reason: impl Into<String>) -> Self {
        Verdict::Ask(reason.into()).into()
    }

    pub fn deny(reason: impl Into<String>) -> Self {
        Verdict::Deny(reason.into()).into()
    }

    /// Denies, and ends the whole task.
    pub fn halt(reason: impl Into<String>) -> Self {
        Verdict::Halt(reason.into()).into()
    }

    /// The hook cannot decide; its `on-error` applies.
    pub fn fail(cause: impl Into<String>) -> Self {
        Verdict::Fail(cause.into()).into()
    }

    /// Text for the model. Needs the `context` effect.
    #[must_use]
    pub fn with_context(self, text: impl Into<String>) -> Self {
        Self { context: Some(text.into()), ..self }
    }

    /// Text for the user.
    #[must_use]
    pub fn with_notice(self, text: impl Into<String>) -> Self {
        Self { notice: Some(text.into()), ..self }
    }

    /// New text for the shell action at this index. Needs the `rewrite` effect.
    #[must_use]
    pub fn with_command(self, action: u32, line: impl Into<String>) -> Self {
        Self { rewrite: Some(Rewrite::Command((action, line.into()))), ..self }
    }

    /// New arguments for the tool, in the agent's own shape. Needs the `rewrite` effect.
    #[must_use]
    pub fn with_input(self, input: &serde_json::Value) -> Self {
        Self { rewrite: Some(Rewrite::Input(input.to_string())), ..self }
    }

    /// A new tool result. Needs the `rewrite` effect.
    #[must_use]
    pub fn with_output(self, text: impl Into<String>) -> Self {
        Self { rewrite: Some(Rewrite::Output(text.into())), ..self }
    }
}
