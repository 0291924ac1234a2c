//! All answers to one event, combined.

use super::{Decision, MAX_REASON, Verdict};
use crate::json::Json;
use crate::text;
use serde::Serialize;

/// A piece of text under the name of the hook that it came from.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct Remark {
    pub hook: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub reasons: Vec<Remark>,
    /// For the model.
    pub contexts: Vec<Remark>,
    /// For the user.
    pub notices: Vec<Remark>,
    /// The tool's arguments, if a hook rewrote them.
    pub input: Option<Json>,
    /// What the model must see in place of the tool's result, if a hook rewrote or withheld it.
    pub output: Option<String>,
}

impl Outcome {
    /// The name that tenter's own remarks go under.
    pub const OWN_NAME: &str = "tenter";

    /// Starts what the model is shown in place of a result that it may not see.
    pub const WITHHELD: &str = "This result was withheld.";

    /// Adds a verdict and its texts, which must be clean already. Rewrites are the round's business.
    pub fn add(&mut self, hook: &str, decision: &Decision) {
        let remark = |text: &String| Remark { hook: hook.into(), text: text.clone() };
        self.verdict = self.verdict.max(decision.verdict);
        if decision.verdict >= Verdict::Ask {
            self.reasons.push(remark(&decision.reason));
        }
        self.contexts.extend(decision.context.as_ref().map(remark));
        self.notices.extend(decision.notice.as_ref().map(remark));
    }

    /// Adds a verdict of tenter's own.
    pub fn rule(&mut self, verdict: Verdict, reason: &str) {
        self.add(Self::OWN_NAME, &Decision::new(verdict, text::clean(reason, 2 * MAX_REASON)));
    }

    /// Adds a notice of tenter's own.
    pub fn tell(&mut self, notice: &str) {
        self.add(Self::OWN_NAME, &Decision::notice(text::clean(notice, 2 * MAX_REASON)));
    }

    /// Turns the verdict into a notice, for an event on which it cannot take effect.
    pub fn waive(&mut self, why: &str) {
        self.verdict = Verdict::Pass;
        self.notices.append(&mut self.reasons);
        self.tell(why);
    }

    pub fn reason(&self) -> Option<String> {
        join(&self.reasons, "\n  ")
    }

    pub fn context(&self) -> Option<String> {
        join(&self.contexts, "\n")
    }

    pub fn notice(&self) -> Option<String> {
        join(&self.notices, "\n  ")
    }

    /// Cuts the context to `cap` UTF-16 units, as agents count, and tells the user whose was cut.
    pub fn cap_context(&mut self, cap: usize) {
        let units = |text: &str| text.encode_utf16().count();
        let (mut room, mut cut) = (cap, Vec::new());
        self.contexts.retain_mut(|Remark { hook, text }| {
            let label = units(hook) + "[] \n".len();
            if let Some(left) = room.checked_sub(label + units(text)) {
                room = left;
                return true;
            }
            cut.push(format!("`{hook}`"));
            let mark = format!("… [the rest from `{hook}` was cut]");
            let Some(mut left) = std::mem::take(&mut room).checked_sub(label + units(&mark)) else { return false };
            let fits = |c: &char| left.checked_sub(c.len_utf16()).map(|rest| left = rest).is_some();
            *text = text.chars().take_while(fits).chain(mark.chars()).collect();
            true
        });
        if !cut.is_empty() {
            self.tell(&format!("Context from {} was cut: the agent takes {cap} characters in all.", cut.join(", ")));
        }
    }
}

/// An indented `line_break` keeps a hook from starting a line under another's name.
fn join(remarks: &[Remark], line_break: &str) -> Option<String> {
    let line = |Remark { hook, text }: &Remark| format!("[{hook}] {}", text.replace('\n', line_break));
    (!remarks.is_empty()).then(|| remarks.iter().map(line).collect::<Vec<_>>().join("\n"))
}
