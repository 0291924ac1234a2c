//! `tenter hooks`

mod add;
mod list;
mod place;
mod test;
mod update;
mod update_pack;

use crate::print::{plain, say};
use crate::workspace::Workspace;
use anyhow::{Result, bail, ensure};
use std::process::ExitCode;
use std::sync::Arc;
use tenter_core::paths::AbsolutePath;
use tenter_host::{Entry, Layer};
use tenter_manage::edit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every hook that applies here, in the order in which they run
    List {
        #[arg(long)]
        json: bool,
    },
    /// Add a hook to your own config, or to the project's
    Add(Box<add::Args>),
    /// Move pins to what their places hold now, and review versions that ask for more
    Update(update::Args),
    /// Turn a hook on
    Enable(Target),
    /// Turn a hook off, and keep its entry
    Disable(Target),
    /// Delete a hook's entry
    Remove(Target),
    /// Fire one made-up event at the hooks. No tool runs
    Test(Box<test::Args>),
}

#[derive(clap::Args)]
pub struct Target {
    name: String,
    /// The project's hook of that name, if you have one too
    #[arg(long)]
    project: bool,
}

#[derive(Clone, Copy)]
enum Change {
    Enable,
    Disable,
    Remove,
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::List { json } => return list::run(json),
        Command::Test(arguments) => return test::run(&arguments),
        Command::Add(arguments) => add::run(&arguments)?,
        Command::Update(arguments) => update::run(&arguments)?,
        Command::Enable(target) => target.change(Change::Enable)?,
        Command::Disable(target) => target.change(Change::Disable)?,
        Command::Remove(target) => target.change(Change::Remove)?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Target {
    /// The user's own hook of that name comes first, and then the nearest project's.
    fn find<'a>(&self, workspace: &'a Workspace) -> Result<&'a Arc<Entry>> {
        let mut named: Vec<_> =
            workspace.policy.entries().iter().filter(|entry| entry.hook.name == self.name).collect();
        if named.is_empty() {
            named
                .extend(workspace.policy.entries().iter().filter(|entry| entry.hook.editable_id() == Some(&self.name)));
        }
        let in_layer = |layer| named.iter().rfind(|entry| entry.layer == layer).copied();
        let users = if self.project { None } else { in_layer(Layer::User) };
        if let Some(entry) = users.or(in_layer(Layer::Project)).or(in_layer(Layer::Machine)) {
            return Ok(entry);
        }
        // It may be in a file that does not load.
        if let Some((_, error)) = workspace.policy.broken().first() {
            bail!("{error}");
        }
        bail!("there is no hook named `{}` here; see `tenter hooks list`", self.name)
    }

    fn change(&self, change: Change) -> Result<()> {
        let workspace = Workspace::here()?;
        let entry = self.find(&workspace)?;
        let file = entry.hook.origin.as_ref().unwrap_or(&entry.hook.file);
        let enabled = match change {
            Change::Enable => Some(true),
            Change::Disable => Some(false),
            Change::Remove => None,
        };
        ensure!(
            !entry.is_of_pack(),
            "`{}` comes with a pack. Change it there, or change the pack's include at {}:{}",
            self.name,
            entry.hook.file,
            entry.hook.line
        );
        if let Some(id) = entry.hook.editable_id() {
            edit::change_airmouse_entry(&AbsolutePath::from_text(file), id, enabled)?;
        } else if let Some(enabled) = enabled {
            workspace.editor_of(entry)?.set_enabled(&self.name, enabled)?;
        } else {
            workspace.editor_of(entry)?.remove(&self.name)?;
        }
        Workspace::here()?.confirm_removal(|gone| gone.name == entry.hook.name)?;
        let done = match change {
            Change::Enable => "Enabled",
            Change::Disable => "Disabled",
            Change::Remove => "Removed",
        };
        say!("{done} `{}` ({}).", self.name, plain(file));
        Ok(())
    }
}
