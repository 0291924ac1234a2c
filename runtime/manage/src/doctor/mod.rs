//! Checks that hooks are really being enforced.

mod agents;
mod fleet;
mod hooks;
mod machine;
mod outside;
mod readiness;
pub mod self_test;

pub use crate::simulation::loading_error;
pub use readiness::can_confine;

use serde::Serialize;
use tenter_core::agents::AGENTS;
use tenter_host::{Policy, Runtime};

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

struct Doctor<'a> {
    runtime: &'a Runtime,
    policy: &'a Policy,
    findings: Vec<Finding>,
}

pub async fn check(runtime: &Runtime, policy: &Policy) -> Vec<Finding> {
    let mut doctor = Doctor { runtime, policy, findings: Vec::new() };
    doctor.check_folders();
    doctor.check_project_name();
    doctor.check_hooks().await;
    doctor.check_rollout();
    doctor.check_subscriptions();
    doctor.check_exports();
    doctor.check_outside_hooks();
    let mut is_registered = false;
    for agent in AGENTS {
        is_registered |= doctor.check_agent(agent).await;
    }
    if !is_registered {
        doctor.add(Level::Problem, "agents", "tenter is registered with no agent here.", "Run `tenter install AGENT`.");
    }
    doctor.findings
}

impl Doctor<'_> {
    fn check_project_name(&mut self) {
        let folder = self.policy.project.start.to_os();
        if folder.to_str().is_none() {
            let message =
                format!("{} is not UTF-8, so no agent can name it, and tool calls are denied.", folder.display());
            self.add(Level::Problem, "project", message, "Rename that folder.");
        }
    }

    fn add(&mut self, level: Level, subject: &str, message: impl ToString, fix: impl ToString) {
        self.findings.push(Finding {
            level,
            subject: subject.into(),
            message: message.to_string(),
            fix: fix.to_string(),
        });
    }
}
