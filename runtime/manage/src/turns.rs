//! Taking turns between processes, at work that may be long.

use crate::Error;
use std::fs::File;
use tenter_core::paths::AbsolutePath;
use tenter_host::internals::files::{self, OpenOptionsExt};

/// The turn lasts as long as the result, and no longer than the process.
pub async fn wait(lock: &AbsolutePath) -> Result<File, Error> {
    files::lock(open(lock)?).await.map_err(Error::file("lock", lock))
}

/// As [`wait`], but `None` if another process already waits: that one will see all that this one would.
pub async fn wait_if_first(lock: &AbsolutePath) -> Result<Option<File>, Error> {
    let queue = open(&lock.with_suffix(".next"))?;
    if queue.try_lock().is_err() {
        return Ok(None);
    }
    wait(lock).await.map(Some)
}

/// No other user can open it, and so none can hold it.
fn open(lock: &AbsolutePath) -> Result<File, Error> {
    let file = File::options().write(true).create(true).truncate(false).mode(0o600).open(lock.to_os());
    file.map_err(Error::file("open", lock))
}
