//! Programs that the entry's `exec` grant names. They run in the hook's root, with no shell.

use crate::CapabilityError;
pub use crate::bindings::tenter::hook::process::Output;

pub fn run(command: &[impl AsRef<str>]) -> Result<Output, CapabilityError> {
    start(command, None)
}

pub fn run_with_input(command: &[impl AsRef<str>], stdin: impl AsRef<[u8]>) -> Result<Output, CapabilityError> {
    start(command, Some(stdin.as_ref()))
}

fn start(command: &[impl AsRef<str>], stdin: Option<&[u8]>) -> Result<Output, CapabilityError> {
    crate::host::process::run(&command.iter().map(|word| word.as_ref().to_owned()).collect::<Vec<_>>(), stdin)
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.status == 0
    }

    /// What it printed: stdout, then stderr.
    pub fn text(&self) -> String {
        [String::from_utf8_lossy(&self.stdout), String::from_utf8_lossy(&self.stderr)].concat()
    }
}
