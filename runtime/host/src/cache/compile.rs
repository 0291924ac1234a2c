//! Compiling, which wasmtime itself does not bound: a crafted component could take any time or memory.

use crate::{os, sandbox};
use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::time::Duration;
use tenter_core::decide::Failure;
use tenter_core::text;
use wasmtime::Engine;

const MAX_TIME: Duration = Duration::from_secs(120);
const MAX_MEMORY: u64 = 2 << 30;
/// The worker's exit code for a component that is not valid.
const REJECTED: u8 = 3;

/// Where components are compiled.
#[derive(Clone, Debug, Default)]
pub enum Compiler {
    /// On a blocking thread, with no bound on time or memory. For components that the embedder trusts.
    #[default]
    InProcess,
    /// In a bounded child process, which outlives the event: this program with these arguments, and then at most one
    /// more, which it passes to [`compile_worker`]. `tenter compile-worker` is one.
    Worker { program: PathBuf, arguments: Vec<String> },
}

impl Compiler {
    /// Fills the cache entry in `slot`, whose lock it keeps until then. Returns the artifact if that was not possible.
    pub(super) async fn compile(
        &self,
        engine: &Engine,
        bytes: Cow<'static, [u8]>,
        slot: Option<(String, File)>,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let Self::Worker { program, arguments } = self else {
            let engine = engine.clone();
            let work = move || compile_and_store(&engine, &bytes, slot.as_ref().map(|(entry, _)| entry.as_str()));
            return tokio::task::spawn_blocking(work).await.map_err(broke_down)?.map_err(|why| rejected(&why));
        };
        let mut command = std::process::Command::new(program);
        command.args(arguments).args(slot.as_ref().map(|(entry, _)| entry)).env_clear();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        os::detach(&mut command, slot.as_ref().map(|(_, lock)| lock));
        let run = move || {
            let mut child = command.spawn()?;
            child.stdin.take().expect("stdin is piped").write_all(&bytes)?;
            // The lock is held until the child has it too.
            io::Result::Ok((child.wait_with_output()?, slot))
        };
        let (output, slot) = tokio::task::spawn_blocking(run).await.map_err(broke_down)?.map_err(|error| {
            Failure::new(
                format!("could not be compiled, since {} did not run: {error}", program.display()),
                "Reinstall tenter",
            )
        })?;
        match output.status.code() {
            Some(0) => Ok(Some(output.stdout).filter(|artifact| !artifact.is_empty())),
            Some(code) if code == i32::from(REJECTED) => Err(rejected(&String::from_utf8_lossy(&output.stderr))),
            _ if os::ran_into_limit(output.status) => {
                let _ = slot.map(|(entry, _)| fs::write(format!("{entry}.failed"), ""));
                Err(exhausted())
            }
            _ => Err(broke_down(format!("{} {}", output.status, String::from_utf8_lossy(&output.stderr)))),
        }
    }
}

/// The body of a [`Compiler::Worker`] process: it reads a component from stdin, and fills the cache entry.
pub fn compile_worker(entry: Option<&str>) -> ExitCode {
    let work = || -> io::Result<Result<(), String>> {
        os::bound_this_process(MAX_TIME, MAX_MEMORY)?;
        let mut bytes = Vec::new();
        io::stdin().take(super::MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        // A parent that was killed may have sent only a part, and a part of a component can be a valid one.
        if entry.is_some_and(|entry| !tenter_core::paths::split(entry).1.starts_with(&crate::files::sha256(&bytes))) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let engine = Engine::new(&sandbox::engine_config(false)).map_err(io::Error::other)?;
        match compile_and_store(&engine, &bytes, entry) {
            Ok(artifact) => io::stdout().write_all(&artifact.unwrap_or_default()).and(io::stdout().flush()).map(Ok),
            Err(why) => Ok(Err(why)),
        }
    };
    match work() {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(why)) => {
            let _ = io::stderr().write_all(why.as_bytes());
            ExitCode::from(REJECTED)
        }
        Err(error) => {
            let _ = write!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

fn compile_and_store(engine: &Engine, bytes: &[u8], entry: Option<&str>) -> Result<Option<Vec<u8>>, String> {
    let artifact = engine.precompile_component(bytes).map_err(|error| text::one_line(&format!("{error:#}"), 400))?;
    let stored = entry.is_some_and(|entry| {
        super::store_entry(entry, &artifact).is_ok() && super::load_entry(engine, entry).is_some()
    });
    Ok((!stored).then_some(artifact))
}

fn broke_down(why: impl ToString) -> Failure {
    let why = text::one_line(why.to_string().trim(), 400);
    Failure::new(format!("could not be compiled, since the compiler broke down ({why})"), "Try again, or report it")
}

fn rejected(why: &str) -> Failure {
    Failure::new(format!("is not a valid component: {why}"), "Build or download it again")
}

pub(super) fn exhausted() -> Failure {
    Failure::in_hook(format!("could not be compiled within {} s and {} GiB", MAX_TIME.as_secs(), MAX_MEMORY >> 30))
}
