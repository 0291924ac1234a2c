//! The long-lived half of tenter, which takes events through a policy.

use crate::dispatch::{Dispatch, OwnDecisions, Report, journal, record};
use crate::error::Error;
use crate::policy::trust::{Judgement, TrustChecker};
use crate::policy::{Entry, Policy};
use crate::project::Project;
use crate::run::invocation::Invocation;
use crate::run::python::Installer;
use crate::run::wasm::Sandbox;
use crate::run::wasm::compile::Compiler;
use crate::store::allowances::AllowanceStore;
use crate::store::cache::Cache;
use crate::store::folders::Folders;
use crate::store::recordings::Recording;
use crate::store::trust::{Approvals, Trust, TrustStore};
use crate::world::World;
use crate::world::locator::EventLocator;
use crate::world::real::RealWorld;
use crate::world::recording::RecordingWorld;
use crate::world::simulated::SimulatedWorld;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tenter_core::decide::Failure;
use tenter_core::{Event, EventKind, Phase};

/// For an interpreter to compile a script and its modules.
const PREPARING_TIME: Duration = Duration::from_secs(120);

pub struct Options {
    /// By default there are none, and nothing is kept on disk.
    pub folders: Folders,
    /// By default, what `tenter trust` has stored in `folders`.
    pub trust: Option<Arc<dyn Trust>>,
    /// By default, in this process.
    pub compiler: Compiler,
    /// Reserve instances' memory ahead, which pays off after some hundred calls. On by default.
    pub pooled: bool,
    /// For all of an event's hooks together. Past it, a tool call or prompt is denied. 25 seconds by default.
    pub deadline: Duration,
}

impl Options {
    pub const DEADLINE: Duration = Duration::from_secs(25);
}

impl Default for Options {
    fn default() -> Self {
        Self {
            folders: Folders::default(),
            trust: None,
            compiler: Compiler::InProcess,
            pooled: true,
            deadline: Self::DEADLINE,
        }
    }
}

/// Owns the sandbox and the compiled components. Make one, and share it.
pub struct Runtime {
    folders: Arc<Folders>,
    cache: Arc<Cache>,
    trust: TrustChecker,
    sandbox: Sandbox,
    installer: Option<Installer>,
    deadline: Duration,
}

impl Runtime {
    pub fn new(options: Options) -> Self {
        let folders = Arc::new(options.folders);
        let cache = Arc::new(Cache::new(folders.cache()));
        let source = options.trust.unwrap_or_else(|| Arc::new(TrustStore::new(&folders)));
        Self {
            trust: TrustChecker { source, folders: folders.clone(), cache: cache.clone() },
            sandbox: Sandbox::new(folders.clone(), cache.clone(), options.compiler, options.pooled),
            installer: None,
            deadline: options.deadline,
            folders,
            cache,
        }
    }

    /// Takes an event through the policy's hooks. It does not fail: whatever goes wrong is part of the outcome.
    pub async fn dispatch(&self, policy: &Policy, event: Event) -> Report {
        self.dispatch_and_act(policy, event, |_| {}).await
    }

    /// [`Runtime::dispatch`], which calls `act` as soon as the outcome is known. Observers and the journal come afterwards.
    pub async fn dispatch_and_act(&self, policy: &Policy, event: Event, act: impl FnOnce(&Report)) -> Report {
        let start = Instant::now();
        let real = || RealWorld::new(self.folders.clone());
        let is_recorded = policy.records && self.folders.journal.is_some();
        let recorder = is_recorded.then(|| Arc::new(RecordingWorld::new(real())));
        let (world, own_decisions): (Arc<dyn World>, _) = match &recorder {
            Some(recorder) => (recorder.clone(), OwnDecisions::FreshAndRecorded),
            None => (Arc::new(real()), OwnDecisions::Fresh),
        };
        let dispatch = Dispatch::new(policy, &self.trust, &self.sandbox, world, self.deadline)
            .with_allowances(AllowanceStore::new(&self.folders).ok());
        let mut decided = dispatch.decide(event, own_decisions).await;
        if decided.offers_allow {
            journal::offer_allow(&self.folders, &mut decided.report);
        }
        let elapsed = start.elapsed();
        act(&decided.report);

        dispatch.observe(&mut decided).await;
        let mut report = decided.report;
        // Where a call comes in two halves, the first is worth a line only if it did something.
        if report.event.phase == Phase::Rewrites && report.runs.is_empty() {
            return report;
        }
        journal::append(&self.folders, policy, &mut report, elapsed);
        if let (Some(inputs), Some(recorder)) = (decided.inputs, recorder)
            && let Err(error) = record::save(inputs, &recorder, &report, &policy.project, &self.folders, &self.cache)
        {
            report.outcome.add_own_notice(&format!("This event was not recorded: {error}."));
        }
        report
    }

    /// Whether `entry` may run, as its files are now.
    pub fn judge(&self, _: &Policy, entry: &Entry, approvals: &Approvals) -> Result<Judgement, Error> {
        self.trust.judge(entry, approvals)
    }

    /// Compiles and links a component ahead of its first event. It runs none of it.
    pub async fn prepare(&self, entry: &Entry) -> Result<(), Failure> {
        self.install_for(entry)?;
        match self.script_invocation(entry) {
            Some(invocation) => Box::pin(self.sandbox.prepare_script(invocation)).await,
            None if entry.hook.source.is_sandboxed() => self.sandbox.prepare(entry).await,
            None => Ok(()),
        }
    }

    /// The first step of [`Runtime::prepare`]: what a Python script needs is built and installed, if this can do so.
    #[doc(hidden)]
    pub fn install_for(&self, entry: &Entry) -> Result<(), Failure> {
        let Some(install) = self.installer.filter(|_| entry.hook.source.native().is_some()) else { return Ok(()) };
        self.invocation(entry).python_needs()?.map_or(Ok(()), |needs| install(&needs, &self.cache))
    }

    /// For looking a sandboxed script over outside of any event. `None` for another kind of hook.
    fn script_invocation(&self, entry: &Entry) -> Option<Invocation> {
        entry.hook.source.is_sandboxed_script().then(|| self.invocation(entry))
    }

    fn invocation(&self, entry: &Entry) -> Invocation {
        let policy = Policy::new(Project::clone(&entry.project));
        let world = Arc::new(RealWorld::new(self.folders.clone()));
        Invocation {
            entry: Arc::new(entry.clone()),
            event: Arc::new(Event::new(EventKind::Other, "tenter")),
            locator: Arc::new(EventLocator::new(&*world, &policy)),
            own_files: world.own_files(&policy),
            own_folders: Arc::default(),
            is_program: true,
            program_folder: entry.roots[0].clone(),
            time: PREPARING_TIME,
            world,
        }
    }

    fn is_prepared(&self, entry: &Entry) -> bool {
        match self.script_invocation(entry) {
            Some(invocation) => self.sandbox.is_script_prepared(&invocation),
            None if entry.hook.source.is_sandboxed() => self.sandbox.is_prepared(entry),
            None => entry.hook.has_full_rights() || self.invocation(entry).without_uv(&self.cache).is_ok(),
        }
    }

    /// The components that may run but are not compiled yet, or that do not load.
    pub fn unprepared(&self, policy: &Policy) -> Result<Vec<Arc<Entry>>, Error> {
        let approvals = self.trust.approvals(policy)?;
        let may_run = |entry| self.trust.judge_to_run(entry, &approvals).is_ok_and(|judged| judged.status.may_run());
        let components = policy.entries().iter().filter(|entry| entry.hook.enabled);
        Ok(components.filter(|entry| may_run(entry) && !self.is_prepared(entry)).cloned().collect())
    }
}

/// For tenter's own crates.
#[cfg(feature = "internals")]
#[doc(hidden)]
impl Runtime {
    pub fn folders(&self) -> &Arc<Folders> {
        &self.folders
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// Only [`Runtime::prepare`] calls it, and so never an event.
    pub fn with_installer(self, installer: Installer) -> Self {
        Self { installer: Some(installer), ..self }
    }

    pub fn trust(&self) -> &TrustChecker {
        &self.trust
    }

    /// Whether the line of a hook with `sandbox = true` starts a script that an interpreter could be given.
    pub fn check_script(&self, entry: &Entry) -> Result<(), Failure> {
        self.script_invocation(entry).map_or(Ok(()), |invocation| invocation.script().map(drop))
    }

    /// The files and folders that a sandboxed script's code is in.
    pub fn script_code(&self, entry: &Entry) -> Vec<tenter_core::paths::AbsolutePath> {
        let Some(mut invocation) = self.script_invocation(entry) else { return Vec::new() };
        let script = invocation.script_with_packages(&self.cache).or_else(|_| invocation.script());
        let Ok(script) = script else { return Vec::new() };
        invocation.find_folders_of(&script);
        let own = &invocation.own_folders;
        own.code.iter().chain(&own.packages).cloned().map(Into::into).collect()
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    /// Answers and journals an event that could not be read. `cause` reads on from "The event cannot be read:".
    pub fn refuse(&self, policy: &Policy, event: Event, cause: &str) -> Report {
        let mut report = Report::of_unreadable(policy, event, cause);
        journal::append(&self.folders, policy, &mut report, Duration::ZERO);
        report
    }

    /// For a self-test, which leaves no record.
    pub async fn dispatch_unrecorded(&self, policy: &Policy, event: Event) -> Report {
        let world = Arc::new(RealWorld::new(self.folders.clone()));
        let dispatch = Dispatch::new(policy, &self.trust, &self.sandbox, world, self.deadline);
        dispatch.decide_and_observe(event, OwnDecisions::Fresh).await
    }

    /// For a case or a replay, which see none of the user's folders and approvals. In a replay, `recorded` has tenter's
    /// own decisions.
    pub async fn simulate(
        &self,
        world: SimulatedWorld,
        policy: &Policy,
        event: Event,
        recorded: Option<&Recording>,
    ) -> Report {
        let trust = TrustChecker {
            source: Arc::new(Approvals::default()),
            folders: Arc::new(Folders::default()),
            cache: Arc::new(Cache::new(None)),
        };
        let dispatch = Dispatch::new(policy, &trust, &self.sandbox, Arc::new(world), self.deadline);
        dispatch.decide_and_observe(event, recorded.map_or(OwnDecisions::Fresh, OwnDecisions::Replayed)).await
    }
}
