//! The `process` interface: programs that fit an `exec` template, confined to the hook's own grants.

use super::files::Access;
use super::needs;
use crate::files;
use crate::process::{Extras, Job, MAX_OUTPUT, find_program};
use crate::sandbox::Call;
use crate::sandbox::bindings::process::{Error, Host, Output};

impl Host for Call {
    async fn run(&mut self, command: Vec<String>, stdin: Option<Vec<u8>>) -> Result<Output, Error> {
        let (hook, access) = (&self.invocation.entry.hook, Access::new(&self.invocation));
        let is_granted = |path: &str| {
            let path = files::resolve(path);
            access.may_read(&path) || access.may_write(&path)
        };
        if !hook.grant.exec.iter().any(|template| template.admits(&command, is_granted)) {
            let line = shlex::try_join(command.iter().map(String::as_str)).unwrap_or_default();
            return Err(self.refusals.note(&format!("running a program {}", needs("exec", &line))));
        }
        let could_not_start = |error| Error::Failed(format!("could not start `{}`: {error}", command[0]));
        let home = self.invocation.folders.home.as_deref();
        let program = find_program(&command[0], &self.invocation.program_folder, home).map_err(could_not_start)?;
        let folder = &self.invocation.program_folder;
        let extras =
            Extras { folder, scripts: self.invocation.entry.scripts(folder, &self.invocation.folders), scratch: false };
        let job = Job::granted(&self.invocation, &program, &command[1..], &extras, self.deadline);
        let job = job.map_err(|failure| Error::Failed(self.fault.insert(failure).cause.clone()))?;
        let finished = job.run(&stdin.unwrap_or_default()).await.map_err(could_not_start)?;
        if finished.stdout.overflowed || finished.stderr.overflowed {
            return Err(Error::Failed(format!("`{}` printed more than {} MiB", command[0], MAX_OUTPUT >> 20)));
        }
        Ok(Output { status: finished.code(), stdout: finished.stdout.bytes, stderr: finished.stderr.bytes })
    }
}
