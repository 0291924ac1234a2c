//! `tenter grant`

use crate::print::{self, BOLD, DIM, WARN, plain, say, styled};
use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use serde_json::json;
use std::io::IsTerminal;
use std::process::ExitCode;
use tenter_core::config;
use tenter_host::Layer;
use tenter_manage::grant::{self, Addition, Consent, Grantee, Proposal};

#[derive(clap::Args)]
pub struct Args {
    /// A hook or an include [default: all]
    name: Option<String>,
    /// Grant, without asking, all that is not of a kind for --allow
    #[arg(short, long)]
    yes: bool,
    /// As --yes, and these too: reads, writes, secrets, network, rewrite, approve, full-rights
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = config::parse_word::<Consent>, requires = "name")]
    allow: Vec<Consent>,
    /// Rule out all that is not granted now, so that the hook goes on without it
    #[arg(long, requires = "name")]
    rule_out: bool,
    /// Only list what was refused
    #[arg(long, conflicts_with_all = ["yes", "allow", "rule_out"])]
    json: bool,
}

#[derive(PartialEq)]
enum Choice {
    Grant,
    RuleOut,
    Leave,
}

pub fn run(arguments: &Args) -> Result<ExitCode> {
    let workspace = Workspace::here()?;
    workspace.policy.require_whole()?;
    let name = arguments.name.as_deref();
    let grantees = grant::grantees(&workspace.policy, name);
    ensure!(name.is_none() || !grantees.is_empty(), "no hook of that name applies here; see `tenter hooks list`");
    let mut refused = Vec::new();
    for grantee in grantees {
        let proposals = grantee.proposals(workspace.runtime.folders())?;
        if !proposals.is_empty() {
            refused.push((grantee, proposals));
        }
    }
    if arguments.json {
        let listed = refused.iter().map(|(grantee, proposals)| json!({ "name": grantee.name, "proposals": proposals }));
        print::json(&Vec::from_iter(listed))?;
    } else if refused.is_empty() {
        say!("The journal has no refusal that is still open.");
    } else {
        // From the end, so that the lines of the tables above stay as they are.
        refused.sort_by_key(|(grantee, _)| std::cmp::Reverse(grantee.entries[0].hook.line));
        for (grantee, proposals) in &refused {
            offer(grantee, proposals, arguments)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn offer(grantee: &Grantee, proposals: &[Proposal], arguments: &Args) -> Result<()> {
    let entry = &grantee.entries[0];
    let place = format!("({}:{})", plain(&entry.hook.file), entry.hook.line);
    say!("{} was refused {}", styled(BOLD, plain(&grantee.name)), styled(DIM, place));
    let mut additions = Vec::new();
    for proposal in proposals {
        let choice = if entry.layer == Layer::Machine || entry.is_of_pack() {
            Choice::Leave
        } else {
            choose(proposal, arguments)?
        };
        let power = plain(&proposal.power);
        match choice {
            Choice::Grant => {
                say!("  It may now {power}.");
                additions.extend(proposal.additions.clone());
            }
            Choice::RuleOut if !proposal.exclusions().is_empty() => {
                say!("  It goes on without leave to {power}.");
                additions.extend(proposal.exclusions());
            }
            _ if entry.is_of_pack() => say!("  It needs to {power}. Only its entry in the pack can grant that."),
            _ if entry.layer == Layer::Machine => say!("  It needs to {power}. Only an administrator can grant that."),
            _ => {
                let option = proposal.consent.map_or("--yes".into(), |consent| format!("--allow {consent}"));
                say!("  {}", styled(WARN, format!("It needs to {power}. To grant that, pass {option}.")));
            }
        }
    }
    if additions.is_empty() { Ok(()) } else { add(grantee, &additions) }
}

fn choose(proposal: &Proposal, arguments: &Args) -> Result<Choice> {
    let grants_unasked = arguments.yes || !arguments.allow.is_empty();
    if grants_unasked && proposal.consent.is_none_or(|consent| arguments.allow.contains(&consent)) {
        return Ok(Choice::Grant);
    }
    if arguments.rule_out {
        return Ok(Choice::RuleOut);
    }
    if grants_unasked || !std::io::stdin().is_terminal() {
        return Ok(Choice::Leave);
    }
    let warning = if proposal.consent.is_some() { styled(WARN, "! ") } else { String::new() };
    Ok(
        match print::ask(&format!("  {warning}Let it {}? [y]es, [r]ule it out, [N]ot now:", plain(&proposal.power)))?
            .as_str()
        {
            "y" | "yes" => Choice::Grant,
            "r" => Choice::RuleOut,
            _ => Choice::Leave,
        },
    )
}

/// What was approved before stays approved, and nothing else becomes so.
fn add(grantee: &Grantee, additions: &[Addition]) -> Result<()> {
    let before = Workspace::here()?;
    let approvals = before.runtime.trust().approvals(&before.policy)?;
    let mut approved = Vec::new();
    for entry in &grantee.entries {
        if before.runtime.trust().judge_to_run(entry, &approvals)?.status.may_run() {
            approved.push(&entry.hook);
        }
    }
    grantee.add(additions)?;
    Workspace::here()?.approve_without_review(|entry| {
        approved.iter().any(|hook| hook.file == entry.hook.file && hook.name == entry.hook.name)
    })
}
