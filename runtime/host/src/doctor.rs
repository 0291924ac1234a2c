//! Checks that hooks are really being enforced.

use crate::install::{self, Registration, Scope, Site, Terms};
use crate::process::{self, Job};
use crate::script_files::Script;
use crate::trust::Standing;
use crate::{Entry, Inspection, Policy, Runtime, files};
use serde::Serialize;
use tenter_core::agents::{self, Ability, Agent, Format};
use tenter_core::config::Effect;
use tenter_core::dialects::Launch;
use tenter_core::{EventKind, paths};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Ok,
    /// Something that an agent will skip or drop, or a step that cannot be checked from here.
    Note,
    /// Some hook is not being enforced.
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub level: Level,
    pub subject: String,
    pub message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub fix: String,
}

struct Checkup<'a> {
    runtime: &'a Runtime,
    policy: &'a Policy,
    findings: Vec<Finding>,
}

impl Runtime {
    pub async fn doctor(&self, policy: &Policy) -> Vec<Finding> {
        let mut checkup = Checkup { runtime: self, policy, findings: Vec::new() };
        checkup.folders();
        checkup.hooks().await;
        let mut is_registered = false;
        for agent in agents::AGENTS {
            is_registered |= checkup.agent(agent).await;
        }
        if !is_registered {
            checkup.add(
                Level::Problem,
                "agents",
                "tenter is registered with no agent here.",
                "Run `tenter install AGENT`.",
            );
        }
        checkup.findings
    }
}

impl Checkup<'_> {
    fn add(&mut self, level: Level, subject: &str, message: impl ToString, fix: impl ToString) {
        self.findings.push(Finding {
            level,
            subject: subject.into(),
            message: message.to_string(),
            fix: fix.to_string(),
        });
    }

    fn folders(&mut self) {
        let folders = self.runtime.folders();
        for (name, folder, without) in [
            ("cache", &folders.cache, "every event compiles its hooks anew"),
            ("state", &folders.state, "hooks cannot keep state"),
            ("journal", &folders.journal, "nothing is journalled"),
        ] {
            let written = folder.as_ref().map(|folder| {
                files::private_folder(folder)
                    .and_then(|()| tempfile::tempfile_in(folder))
                    .map_err(|error| format!("{folder}: {error}"))
            });
            if let Err(why) = written.unwrap_or(Err("there is no home folder".into())) {
                self.add(
                    Level::Problem,
                    name,
                    format!("It cannot be written ({why}), so {without}."),
                    "Make it writable, or set HOME or the XDG variables.",
                );
            }
        }
    }

    async fn hooks(&mut self) {
        let (runtime, policy) = (self.runtime, self.policy);
        policy.broken().iter().for_each(|(_, error)| self.add(Level::Problem, "config", error, "Correct that line."));
        policy.warnings().iter().for_each(|warning| {
            self.add(Level::Note, "config", warning, "Write it as a command hook, if other agents need it.")
        });
        let approvals = match runtime.approvals(policy) {
            Ok(approvals) => approvals,
            Err(error) => return self.add(Level::Problem, "trust", error, "Run `tenter trust`."),
        };
        if policy.entries().is_empty() && policy.broken().is_empty() {
            self.add(Level::Note, "config", "No hooks apply here.", "Run `tenter init`.");
        }
        for entry in policy.entries().iter().filter(|entry| entry.hook.enabled) {
            let subject = format!("hook {}", entry.hook.name);
            match runtime.judge(policy, entry, &approvals).map(|judged| judged.standing) {
                Ok(Standing::New | Standing::Changed) => self.add(
                    Level::Problem,
                    &subject,
                    "It does not run: this version is not approved.",
                    "Run `tenter trust`.",
                ),
                Ok(Standing::Ignored) => self.add(
                    Level::Note,
                    &subject,
                    "It does not run: this project's hooks are off.",
                    "Run `tenter trust`.",
                ),
                Err(error) => self.add(Level::Problem, &subject, error, "Correct its entry."),
                Ok(_) => match self.readiness(entry).await {
                    Ok(()) => self.add(Level::Ok, &subject, format!("Ready, {}.", entry.hook.containment()), ""),
                    Err((cause, remedy)) => self.add(Level::Problem, &subject, format!("It {cause}."), remedy + "."),
                },
            }
        }
    }

    /// The cause and the remedy, if it would fail.
    async fn readiness(&self, entry: &Entry) -> Result<(), (String, String)> {
        self.runtime.prepare(entry).await.map_err(|failure| (failure.cause, failure.remedy))?;
        self.startable(entry)?;
        match self.runtime.try_out(self.policy, entry).await {
            Some(failure) => Err((
                format!("failed on a made-up event: it {}", failure.split(". ").next().unwrap_or_default()),
                "Correct it, or its entry".into(),
            )),
            None => Ok(()),
        }
    }

    fn startable(&self, entry: &Entry) -> Result<(), (String, String)> {
        let (folders, root) = (self.runtime.folders(), &entry.roots[0]);
        let Some(native) = entry.hook.source.native() else { return self.takes_its_settings(entry) };
        let program = if let Launch::Run(words) = &native.launch { words.first() } else { None };
        let missing = program
            .filter(|program| process::find_program(program, root, folders.home.as_deref()).is_err())
            .map(|program| format!("`{program}` is not in PATH"));
        let fault = missing.or_else(|| entry.scripts(root, folders).iter().find_map(Script::fault));
        fault.map_or(Ok(()), |fault| Err((format!("could not start: {fault}"), "Correct that, or the entry".into())))
    }

    fn takes_its_settings(&self, entry: &Entry) -> Result<(), (String, String)> {
        let manifest = self
            .runtime
            .code(entry)
            .and_then(|code| Inspection::of_bytes(&code.bytes()?))
            .ok()
            .and_then(|found| found.manifest);
        let settings = serde_json::from_str(&entry.hook.settings).unwrap_or_default();
        manifest
            .map_or(Ok(()), |manifest| manifest.check_settings(&settings))
            .map_err(|cause| (cause, "Correct its entry".into()))
    }

    /// Returns whether tenter is registered with it.
    async fn agent(&mut self, agent: &'static Agent) -> bool {
        let sites = Site::all_for(agent, &self.policy.project.start, self.runtime.folders());
        let mut registered = Vec::new();
        for site in sites.iter().filter(|site| site.agent.name == agent.name) {
            match site.registrations() {
                Ok(found) if found.is_empty() => {}
                Ok(found) => {
                    self.site(site, &found).await;
                    registered.push(site.scope);
                }
                Err(error) => self.add(Level::Problem, agent.title, error, "Correct that file."),
            }
        }
        if registered.is_empty() {
            let is_used_here = agent
                .setup
                .iter()
                .flat_map(|setup| setup.folders)
                .any(|folder| std::path::Path::new(&self.policy.project.start).join(folder).is_dir());
            if is_used_here && !sites.iter().any(Site::seems_registered) {
                self.add(
                    Level::Note,
                    agent.title,
                    "It is used here, and tenter is not registered with it.",
                    format!("Run `tenter install {}`.", agent.name),
                );
            }
            return false;
        }
        self.switches(agent, &sites, &registered);
        self.drops(agent);
        true
    }

    async fn site(&mut self, site: &Site, found: &[Registration]) {
        let subject = format!("{} ({})", site.agent.title, site.scope);
        let again = format!(
            "Run `tenter install {}{}{}`.",
            site.agent.name,
            if site.scope == Scope::User { " --user" } else { "" },
            if site.is_optional() { " --optional" } else { "" }
        );
        let mut stale = Vec::new();
        for row in site.wanted_events(self.policy) {
            let Some(registration) = found.iter().find(|registration| registration.event == row.names[0]) else {
                stale.push(format!("{} is not registered", row.names[0]));
                continue;
            };
            // A line from a stranger's repository could be anything.
            let Some(terms) = Terms::of(site, row, &registration.command) else {
                stale.push(format!(
                    "the command for {} is not the one that tenter writes, and was not run",
                    row.names[0]
                ));
                continue;
            };
            if let Format::Groups(entry) | Format::Flat(entry) | Format::Tables(entry) = site.setup().format
                && entry(&terms.handler(site, row)).to_json().get() != Some(registration.entry.clone())
            {
                stale.push(format!("the timeout or other options for {} have been changed", row.names[0]));
            }
            if registration.is_narrowed {
                stale.push(format!("a `matcher` keeps some {} events from tenter", row.names[0]));
            }
            let needed = site.time_of(self.policy.entries().iter(), row.kind);
            if terms.deadline < needed.min(site.deadline(self.policy, row.kind)) {
                stale.push(format!("the deadline for {} is below its hooks' time limits", row.names[0]));
            } else if terms.deadline < needed {
                let message = format!(
                    "The hooks of {} may take {} s, and are cut off after {} s.",
                    row.names[0],
                    needed.as_secs(),
                    terms.deadline.as_secs()
                );
                self.add(Level::Note, &subject, message, "Lower their `limits.time`.");
            }
            if std::ptr::eq(row, &site.agent.events[0]) {
                match self.fire(site, &registration.command).await {
                    Ok(()) => self.add(Level::Ok, &subject, "Its command denied a call that must be denied.", ""),
                    Err(why) => self.add(
                        Level::Problem,
                        &subject,
                        format!("Its command did not deny as it should: {why}"),
                        format!("Put tenter in PATH. {again}"),
                    ),
                }
                self.approval(site, registration, &subject);
            }
        }
        if !stale.is_empty() {
            self.add(Level::Problem, &subject, format!("In {}: {}.", site.path, stale.join("; ")), again);
        }
    }

    /// Runs the command as the agent would, on a write to tenter's own trust folder.
    async fn fire(&self, site: &Site, command: &str) -> Result<(), String> {
        let start = &self.policy.project.start;
        let target = paths::join(self.runtime.folders().trust.as_ref().ok_or("there is no home folder")?, "doctor");
        let payload = (site.setup().sample_write)(&target);
        let mut job = Job::with_full_rights("/bin/sh", &["-c".into(), command.into()], start);
        job.variables(site.agent.project_variable.map(|name| (name.into(), start.clone())));
        let as_variables = payload.as_object().filter(|_| site.agent.event_variables.is_some()).into_iter().flatten();
        job.variables(as_variables.map(|(name, value)| (name.clone(), value.as_str().unwrap_or_default().into())));
        let finished = job.run(payload.to_string().as_bytes()).await.map_err(|error| error.to_string())?;
        let said = String::from_utf8_lossy(&[finished.stdout.bytes, finished.stderr.bytes].concat()).into_owned();
        if said.contains(crate::self_protection::OWN_FILE) {
            Ok(())
        } else {
            Err(tenter_core::text::one_line(&said, 300))
        }
    }

    fn approval(&mut self, site: &Site, gate: &Registration, subject: &str) {
        let fix = site.setup().approval;
        match site.agent.name {
            "codex" => {
                let user = Site::of(site.agent, Scope::User, "/", self.runtime.folders())
                    .map(|user| paths::join(paths::split(&user.path).0, "config.toml"));
                let key = format!("{}:pre_tool_use:{}:{}", site.path, gate.position.0, gate.position.1);
                if !user.is_some_and(|file| read(&file).contains(&key)) {
                    self.add(Level::Note, subject, "Codex has no record of an approval for tenter's hooks.", fix);
                }
            }
            "cline" if gate.position.0 > 0 => {
                let fix = "Move that script elsewhere, run it through an [[include]], and install again.";
                self.add(
                    Level::Note,
                    subject,
                    "Another script is named PreToolUse, so the editor extension runs that and not tenter.",
                    fix,
                );
            }
            _ => self.add(
                Level::Note,
                subject,
                "Whether the agent itself allows hooks here cannot be seen from outside.",
                fix,
            ),
        }
    }

    /// Settings that turn a registration off.
    fn switches(&mut self, agent: &Agent, sites: &[Site], registered: &[Scope]) {
        let own = sites.iter().filter(|site| site.agent.name == agent.name);
        for file in own
            .flat_map(|site| [site.path.clone(), site.path.replace("settings.json", "settings.local.json")])
            .collect::<std::collections::BTreeSet<_>>()
        {
            let settings: serde_json::Value =
                jsonc_parser::parse_to_serde_value(&read(&file), &Default::default()).unwrap_or_default();
            if settings["disableAllHooks"] == true || settings["hooksConfig"]["enabled"] == false {
                self.add(Level::Problem, agent.title, format!("{file} turns all hooks off."), "Remove that setting.");
            }
        }
        if agent.name == "whycodes" && registered == [Scope::User] && read(&sites[0].path).contains("[[hooks]]") {
            self.add(
                Level::Problem,
                agent.title,
                "This project's own list of hooks replaces the user's, which tenter is in.",
                "Run `tenter install whycodes`.",
            );
        }
    }

    /// What the agent cannot do for the hooks that are configured.
    fn drops(&mut self, agent: &'static Agent) {
        for entry in
            self.policy.entries().iter().filter(|entry| entry.hook.enabled && !entry.run_by.contains(&agent.name))
        {
            let hook = &entry.hook;
            let lack = |kind: &EventKind| {
                let rows: Vec<_> = agent.events.iter().filter(|row| row.kind == *kind).collect();
                let can = |ability| rows.iter().any(|row| row.can.contains(&ability));
                let lacks = |effect, ability| hook.grant.allows(effect) && !can(ability);
                Some(match kind {
                    EventKind::SessionResume | EventKind::PostResponse => return None,
                    _ if rows.is_empty() => format!("has no {kind} event"),
                    EventKind::PostTool if lacks(Effect::Rewrite, Ability::Output) => {
                        "cannot replace a tool's result".into()
                    }
                    EventKind::PreTool if lacks(Effect::Approve, Ability::Approve) => {
                        "cannot take an approval before a tool".into()
                    }
                    _ if kind.is_ending() && !can(Ability::Deny) => format!("cannot be made to carry on at {kind}"),
                    _ if !kind.is_ending() && lacks(Effect::Context, Ability::Context) => {
                        format!("cannot take context on {kind}")
                    }
                    _ => return None,
                })
            };
            for lack in hook.on.iter().filter_map(lack) {
                self.add(
                    Level::Note,
                    &format!("hook {}", hook.name),
                    format!("{} {lack}.", agent.title),
                    "Do not rely on that part of it in this agent.",
                );
            }
        }
    }
}

fn read(file: &str) -> String {
    files::read_text(file, install::MAX_SETTINGS_BYTES).ok().flatten().unwrap_or_default()
}
