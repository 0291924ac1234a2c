//! What each hook and rule has done over a while, and what observers would have done.

use crate::Error;
use jiff::Timestamp;
use serde::Serialize;
use std::collections::BTreeMap;
use tenter_core::Verdict;
use tenter_core::decide::reason;
use tenter_host::Folders;
use tenter_host::internals::journal::{Conclusion, Cursor, Lines, Query, Record, Run};

#[derive(Default, Serialize)]
pub struct Report {
    pub events: u64,
    /// The times of the first and the last of them.
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    /// Older events that were asked for have rotated away.
    pub is_cut_short: bool,
    pub damaged_lines: u64,
    pub hooks: BTreeMap<String, HookReport>,
}

#[derive(Default, Serialize)]
pub struct HookReport {
    /// The events that it took part in.
    pub events: u64,
    #[serde(flatten)]
    pub counts: Counts,
    /// The same, for the objections that name a rule.
    pub rules: BTreeMap<String, Counts>,
}

#[derive(Default, Serialize)]
pub struct Counts {
    pub denied: u64,
    pub asked: u64,
    /// Objections that the user had overruled. They are in no other count.
    pub allowed: u64,
    pub failed: u64,
    /// It waited for trust.
    pub skipped: u64,
    pub would_deny: u64,
    pub would_ask: u64,
}

impl Report {
    pub fn of(folders: &Folders, query: &Query) -> Result<Self, Error> {
        let mut report = Self::default();
        let mut lines = Lines::after(folders, &Cursor::default())?;
        let mut is_first = true;
        while let Some(line) = lines.next_line()? {
            let Ok(record) = serde_json::from_slice::<Record>(line) else {
                report.damaged_lines += 1;
                continue;
            };
            if std::mem::take(&mut is_first) {
                let has_rotated = record.number.is_some_and(|number| number > 1);
                report.is_cut_short = has_rotated && query.since.is_none_or(|since| since < record.time);
            }
            if query.admits(&record) {
                report.add(&record);
            }
        }
        Ok(report)
    }

    fn add(&mut self, record: &Record) {
        self.events += 1;
        self.from = Some(self.from.map_or(record.time, |from| from.min(record.time)));
        self.to = self.to.max(Some(record.time));
        // A hook that was asked again after a rewrite counts once, with its stricter answer.
        let mut by_name = BTreeMap::<&str, &Run>::new();
        for run in &record.hooks {
            let kept = by_name.entry(&run.name).or_insert(run);
            if strictness(run) > strictness(kept) {
                *kept = run;
            }
        }
        for (name, run) in by_name {
            let hook = self.hooks.entry(name.into()).or_default();
            hook.events += 1;
            hook.counts.add(run);
            if matches!(run.verdict, Conclusion::Decided(verdict) if verdict >= Verdict::Ask)
                && let Some(rule) = reason::rule(&run.reason)
            {
                hook.rules.entry(rule.into()).or_default().add(run);
            }
        }
    }
}

impl Counts {
    fn add(&mut self, run: &Run) {
        let count = match run.verdict {
            Conclusion::Decided(Verdict::Pass | Verdict::Approve) => return,
            _ if run.allowed.is_some() => &mut self.allowed,
            Conclusion::Decided(Verdict::Ask) if run.observed => &mut self.would_ask,
            Conclusion::Decided(Verdict::Ask) => &mut self.asked,
            Conclusion::Decided(_) if run.observed => &mut self.would_deny,
            Conclusion::Decided(_) => &mut self.denied,
            Conclusion::Skipped => &mut self.skipped,
            _ => &mut self.failed,
        };
        *count += 1;
    }
}

fn strictness(run: &Run) -> Verdict {
    if let Conclusion::Decided(verdict) = run.verdict { verdict } else { Verdict::Deny }
}
