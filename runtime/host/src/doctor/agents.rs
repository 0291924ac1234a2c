//! Whether each agent would run tenter, and what it cannot do for the hooks.

use super::{Checkup, Level};
use crate::files;
use crate::install::{self, Registration, Scope, Site, Terms};
use crate::process::Job;
use crate::script_files::{Script, Started};
use tenter_core::agents::{Ability, Agent, Format};
use tenter_core::config::Effect;
use tenter_core::{EventKind, paths};

impl Checkup<'_> {
    /// Returns whether tenter is registered with it.
    pub(super) async fn agent(&mut self, agent: &'static Agent) -> bool {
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
            if let Format::Scripts = site.setup().format {
                let path = install::script_paths(site, row.names[0])[registration.position.0].clone();
                stale.extend(Script { path, started: Started::AsProgram }.fault());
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
                self.add(
                    Level::Note,
                    &subject,
                    message,
                    "Lower their `limits.time`. For hooks of your own, install with --user.",
                );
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
        let beside = |site: &Site| match site.path.strip_suffix("hooks/tenter.json") {
            Some(folder) => {
                ["copilot/settings.json", "settings.json", "config.json"].map(|file| format!("{folder}{file}")).to_vec()
            }
            None => vec![site.path.replace("settings.json", "settings.local.json")],
        };
        for file in own
            .flat_map(|site| beside(site).into_iter().chain([site.path.clone()]))
            .collect::<std::collections::BTreeSet<_>>()
        {
            let settings: serde_json::Value =
                jsonc_parser::parse_to_serde_value(&read(&file), &Default::default()).unwrap_or_default();
            if settings["hooksConfig"]["disabled"].as_array().is_some_and(|names| names.contains(&"tenter".into())) {
                self.add(
                    Level::Problem,
                    agent.title,
                    format!("{file} turns tenter off."),
                    "Take it out of `hooksConfig.disabled`.",
                );
            }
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
