//! The `process` interface: programs that fit an `exec` template, confined to the hook's own grants.

use super::files::Access;
use super::needs;
use crate::process::{Extras, Job, MAX_OUTPUT, find_program};
use crate::sandbox::bindings::process::{Error, Host, Output};
use crate::sandbox::{Call, Invocation};
use crate::scene::world::{Bytes, ProgramReply, take_reply};
use tenter_core::paths::Locator;
use tenter_core::shell;

impl Host for Call {
    async fn run(&mut self, command: Vec<String>, stdin: Option<Vec<u8>>) -> Result<Output, Error> {
        let (scene, access) = (self.invocation.scene.clone(), Access::new(&self.invocation));
        let line = || command.iter().map(|word| shell::quote(word)).collect::<Vec<_>>().join(" ");
        let is_granted = |path: &str| {
            let path = scene.resolve(path);
            access.may_read(&path) || access.may_write(&path)
        };
        if !self.invocation.entry.hook.grant.exec.iter().any(|template| template.admits(&command, is_granted)) {
            return Err(self.refusals.note(&format!("running a program {}", needs("exec", &line()))));
        }
        let canned = scene.simulated().map(|mut play| {
            play.calls.push(line());
            let reply = take_reply(&mut play.world.programs, |reply| reply.command == command);
            let reply = reply.unwrap_or_else(|| ProgramReply {
                error: Some(format!("the case has no reply for `{}`", line())),
                ..ProgramReply::default()
            });
            reply.writes.iter().for_each(|(path, content)| {
                play.world.files.entry(path.clone()).or_default().content = Some(content.clone())
            });
            reply
        });
        let reply = match canned {
            Some(reply) => reply,
            None => self
                .really_run(&command, &stdin.unwrap_or_default())
                .await
                .unwrap_or_else(|error| ProgramReply { error: Some(error), ..ProgramReply::default() }),
        };
        let writes = scene.changed_files();
        if let Some(mut play) = scene.recording() {
            play.world.programs.push(ProgramReply { command, writes, ..reply.clone() });
        }
        reply
            .error
            .map_or(Ok(Output { status: reply.status, stdout: reply.stdout.0, stderr: reply.stderr.0 }), |error| {
                Err(Error::Failed(error))
            })
    }
}

impl Call {
    async fn really_run(&mut self, command: &[String], stdin: &[u8]) -> Result<ProgramReply, String> {
        let Invocation { entry, scene, program_folder: folder, .. } = &self.invocation;
        let could_not_start = |error| format!("could not start `{}`: {error}", command[0]);
        let program = find_program(&command[0], folder, scene.home()).map_err(could_not_start)?;
        let extras = Extras { folder, scripts: entry.scripts(folder, &scene.folders), scratch: false };
        let job = Job::granted(&self.invocation, &program, &command[1..], &extras, self.deadline);
        let finished = job
            .map_err(|failure| self.fault.insert(failure).cause.clone())?
            .run(stdin)
            .await
            .map_err(could_not_start)?;
        if finished.stdout.overflowed || finished.stderr.overflowed {
            return Err(format!("`{}` printed more than {} MiB", command[0], MAX_OUTPUT >> 20));
        }
        Ok(ProgramReply {
            status: finished.code(),
            stdout: Bytes(finished.stdout.bytes),
            stderr: Bytes(finished.stderr.bytes),
            ..ProgramReply::default()
        })
    }
}
