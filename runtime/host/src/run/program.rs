//! What is the same for every program that speaks a dialect, whether it runs natively or in the sandbox.
//!
//! Such a program was not written for a sandbox. When it is refused something, it is likely to catch the error and
//! exit with 0, so its answer is weighed against its refusals here.

use super::file_content::{self, Unshown};
use super::invocation::{Invocation, Usage};
use crate::policy::own_folders::OwnFolders;
use crate::policy::refusal::{self, MAX_NAMED, Refusal, Weight};
use crate::policy::script::{Script, Surroundings};
use crate::store::folders::CACHE;
use std::sync::Arc;
use std::time::Duration;
use tenter_core::config::{Effect, Hook};
use tenter_core::decide::{Answer, Failure};
use tenter_core::dialects::{CallContext, NativeCall};
use tenter_core::paths::AbsolutePath;
use tenter_core::{Decision, Event, Rewrite, Verdict, shell};

/// A contained program cannot outlive tenter, so one that was meant for the background is waited for, this long at most.
pub const MAX_BACKGROUND_WAIT: Duration = Duration::from_secs(5);

impl Invocation {
    /// A dialect may call its hook once for each command or file of an event.
    pub(super) fn calls(&self) -> Vec<NativeCall<'_>> {
        self.entry.hook.native_calls(&self.event, self.entry.anchors(self.world.home()))
    }

    pub(super) fn call_context(&self, now: Duration) -> CallContext<'_> {
        CallContext { folder: &self.program_folder, now, locator: &*self.locator, settings: &self.entry.hook.settings }
    }

    pub(super) fn is_wasi_program(&self) -> bool {
        self.is_program && self.entry.hook.source.wasm().is_some()
    }

    /// The Python or Node script that its line starts.
    pub fn script(&self) -> Result<Script, Failure> {
        self.look_around(|around| Script::of(&self.entry, around))
    }

    /// For a program that runs these files.
    pub(super) fn find_own_folders(&mut self, scripts: &[AbsolutePath], packages: &[AbsolutePath]) {
        self.own_folders = Arc::new(self.look_around(|around| {
            let mut own = OwnFolders::of(&self.entry, scripts, around);
            own.packages.extend(packages.iter().map(|folder| around.disk.resolve(folder)));
            own
        }));
    }

    pub fn find_folders_of(&mut self, script: &Script) {
        let named = self.world.variable(CACHE.variable()).and_then(AbsolutePath::from_os);
        let cache = named.or_else(|| Some(AbsolutePath::from_text(self.world.home()?).join(CACHE.usual())));
        self.own_folders =
            Arc::new(self.look_around(|around| OwnFolders::of_script(&self.entry, script, cache, around)));
    }

    /// One that cannot be made is missing, and the hook meets that.
    pub(super) fn make_own_folders(&self) {
        let disk = self.world.disk();
        for folder in &self.own_folders.writable {
            let missing = Vec::from_iter(folder.ancestors().take_while(|folder| disk.stat(folder).is_err()));
            let _ = missing.iter().rev().try_for_each(|folder| disk.create_folder(folder));
        }
    }

    /// Those of a program in the sandbox, but for its dialect's.
    pub(super) fn sandbox_variables(&self) -> Vec<(String, String)> {
        let own = [
            // A WASI program has no way to start another, and may be one that nobody has approved.
            ("PATH", if self.is_wasi_program() { None } else { self.world.variable("PATH") }),
            ("HOME", self.world.home().map(String::from)),
            ("PWD", Some(self.start_folder().into())),
            ("TMPDIR", self.own_folders.temporary.as_ref().map(ToString::to_string)),
        ];
        let own = own.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let mut all =
            Vec::from_iter(self.granted_variables().into_iter().chain(own).map(|(name, value)| (name.into(), value)));
        all.extend(self.entry.hook.source.native().into_iter().flat_map(|native| native.variables()));
        all
    }

    fn look_around<T>(&self, look: impl FnOnce(&Surroundings) -> T) -> T {
        let disk = self.world.disk();
        look(&Surroundings {
            project: &self.program_folder,
            start: &self.start_folder(),
            home: self.world.home(),
            disk: &*disk,
        })
    }
}

/// The answers to all of one event's calls, as one.
pub struct Answers<'a> {
    invocation: &'a Invocation,
    merged: Option<Decision>,
    first_failure: Option<Failure>,
    rewritten: Option<Event>,
}

impl<'a> Answers<'a> {
    pub fn new(invocation: &'a Invocation) -> Self {
        Self { invocation, merged: None, first_failure: None, rewritten: None }
    }

    /// Gives `call` the content of its file, if its dialect has that. Without it, the hook cannot pass in silence.
    pub fn show_file(&mut self, call: &mut NativeCall, usage: &mut Usage) -> Result<(), Failure> {
        let Some(file) = call.file_to_show() else { return Ok(()) };
        match file_content::read(file, self.invocation) {
            Ok(content) => call.content = Some(content),
            Err(unshown) => {
                self.add(Ok(unshown.decision(file)))?;
                if let Unshown::Refused(refused) = unshown {
                    refusal::keep(&mut usage.refusals, refused);
                }
            }
        }
        Ok(())
    }

    /// Fails if the answer has a rewrite that cannot be applied.
    pub fn add(&mut self, answer: Answer) -> Result<(), Failure> {
        let mut decision = match answer {
            Ok(decision) => decision,
            Err(failure) => {
                let Invocation { entry, event, .. } = self.invocation;
                let native = entry.hook.source.native();
                let is_its_own =
                    failure.is_its_own && native.is_none_or(|native| native.dialect.quirks.forgives_errors(event.kind));
                self.first_failure.get_or_insert(failure.of_its_own_if(is_its_own));
                return Ok(());
            }
        };
        // Each command of a call may get a rewrite of its own.
        if let Some(rewrite @ Rewrite::Command(..)) = &decision.rewrite {
            let latest = self.rewritten.as_ref().unwrap_or(&self.invocation.event);
            let newer = latest.rewritten(rewrite, &*self.invocation.locator).map_err(Failure::in_hook)?;
            self.rewritten = newer.or(self.rewritten.take());
            let tool = self.rewritten.as_ref().and_then(|event| event.tool.as_ref());
            decision.rewrite = tool.map(|tool| Rewrite::Input(tool.input().as_str().into()));
        }
        match &mut self.merged {
            Some(merged) => {
                merged.rewrite = decision.rewrite.take().or(merged.rewrite.take());
                merged.merge(decision);
            }
            None => self.merged = Some(decision),
        }
        Ok(())
    }

    pub fn finish(self, usage: &mut Usage) -> Answer {
        let mut decision = self.merged.unwrap_or_default();
        // A denial of one part is not lost to a failure on another.
        if let Some(failure) = self.first_failure.filter(|_| decision.verdict < Verdict::Deny) {
            let blamed = if failure.is_its_own { named(&usage.refusals, Weight::Blinding) } else { Vec::new() };
            return blame_refusals(Err(failure), &blamed, 1, self.invocation);
        }
        let Invocation { entry, event, .. } = self.invocation;
        while let Some((effect, _)) = entry.hook.missing_effect(&decision, event.kind) {
            refusal::keep(&mut usage.refusals, Refusal::of_effect(effect));
            // Many say `allow` where they mean that they have no objection. The round fails one that lacks another effect.
            if effect != Effect::Approve {
                break;
            }
            decision.withdraw_approval();
        }
        unless_blinded(decision, &usage.refusals, self.invocation)
    }
}

/// A guard that lets a call pass after it was refused what it looked for has not judged that call.
fn unless_blinded(mut decision: Decision, refusals: &[Refusal], invocation: &Invocation) -> Answer {
    let hook = &invocation.entry.hook;
    let kind = invocation.event.kind;
    let blinding = named(refusals, Weight::Blinding);
    let is_watcher = hook.source.native().is_some_and(|native| native.only_watches());
    if blinding.is_empty() || decision.verdict >= Verdict::Ask || is_watcher {
        return Ok(decision);
    }
    decision.withdraw_approval();
    if !hook.guards(kind) {
        return Ok(decision);
    }
    let cause = format!("was refused what it may need to judge this ({})", blinding.join("; "));
    if !kind.is_gate() {
        return Err(Failure::new(cause, grant_advice(hook)));
    }
    Ok(Decision { verdict: Verdict::Ask, reason: format!("It {cause}. {}.", grant_advice(hook)), ..decision })
}

/// The texts of the first few that weigh at least so much.
pub fn named(refusals: &[Refusal], least: Weight) -> Vec<String> {
    let heavy = refusals.iter().filter(|refusal| refusal.weight >= least);
    heavy.take(MAX_NAMED).map(|refusal| refusal.text.clone()).collect()
}

pub const BEYOND_ANY_GRANT: &str = "No grant allows that, so it takes running the hook with full rights";

pub fn grant_advice(hook: &Hook) -> String {
    let name = shell::quote(hook.include_name().unwrap_or(&hook.name));
    format!("To allow that or rule it out, the user can run `tenter grant {name}`")
}

/// What went wrong after a refusal is not the program's own failure, and no dialect forgives it.
pub fn blame_refusals(answer: Answer, refused: &[String], code: i32, invocation: &Invocation) -> Answer {
    if refused.is_empty() {
        return answer;
    }
    let hook = &invocation.entry.hook;
    let after_refusal = |cause: &str| {
        Failure::new(format!("was refused what it needs ({}), and {cause}", refused.join("; ")), grant_advice(hook))
    };
    let decision = answer.map_err(|failure| after_refusal(&failure.cause))?;
    if code == 0 {
        return Ok(decision);
    }
    if hook.check_effects(&decision, invocation.event.kind).is_err() {
        return Err(after_refusal(&format!("exited with code {code}")));
    }
    let told = format!("It was refused something: {}.", refused.join("; "));
    Ok(Decision { notice: decision.notice.or(Some(told)), ..decision })
}
