//! Sends the journal to an OpenTelemetry collector, at least once.
//!
//! The cursor moves only after the collector has taken a batch. So whatever fails, or is killed, the next run sends
//! that batch again, and the receiver drops repeats by `log.record.uid`.

mod batch;
mod collector;
mod logs;
mod progress;
mod projects;

pub use progress::Progress;

use crate::{Error, turns};
use batch::Batch;
use collector::{Collector, Refusal};
use logs::Logs;
use projects::KnownProjects;
use prost::Message;
use tenter_core::config::Export;
use tenter_core::paths::AbsolutePath;
use tenter_host::Folders;
use tenter_host::internals::journal::Lines;

/// If a request of no more than this is too large, the fault is not the record's.
const ORDINARY_REQUEST_BYTES: usize = 64 << 10;

/// What one run has done.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Exported {
    pub sent: u64,
    /// They rotated away, or were damaged, before they could be sent.
    pub lost: u64,
    /// The collector said that it will never take them.
    pub rejected: u64,
}

pub struct Exporter<'a> {
    folders: &'a Folders,
    export: &'a Export,
    config_file: &'a AbsolutePath,
    /// That of its [`Progress`].
    file: AbsolutePath,
}

impl<'a> Exporter<'a> {
    pub fn new(export: &'a Export, config_file: &'a AbsolutePath, folders: &'a Folders) -> Result<Self, Error> {
        Ok(Self { folders, export, config_file, file: Progress::file(export, config_file, folders)? })
    }

    /// Sends all that the journal has now. Of several processes, one sends at a time.
    pub async fn run(&self) -> Result<Exported, Error> {
        Progress::make_folder_of(&self.file)?;
        let _turn = turns::wait(&self.file.with_suffix(".lock")).await?;
        let mut progress = Progress::read(&self.file)?;
        let mut exported = Exported::default();
        let result = self.send_all(&mut progress, &mut exported).await;
        let failure = result.as_ref().err().map(ToString::to_string);
        if failure.is_some() || progress.failure.is_some() {
            progress.failure = failure;
            progress.write(&self.file)?;
        }
        result.map(|()| exported)
    }

    async fn send_all(&self, progress: &mut Progress, exported: &mut Exported) -> Result<(), Error> {
        let failed = |cause| Error::Export { url: self.export.url.to_string(), cause };
        let logs = Logs::new(&self.export.content);
        let mut projects = KnownProjects::new(&self.export.projects, self.folders.home.as_deref());
        let mut lines = Lines::after(self.folders, &progress.cursor)?;
        let mut collector = None;
        let mut max_records = usize::MAX;
        loop {
            let batch = Batch::read(&mut lines, max_records, progress.next_number, &mut projects)?;
            // What goes from here on is lost, even if this first batch is never taken.
            progress.next_number = progress.next_number.or(batch.first_number);
            if batch.is_empty() {
                return progress.pass_over(lines.cursor(), batch.next_number, &self.file);
            }
            let collector = match &mut collector {
                Some(collector) => collector,
                none => none.insert(Collector::new(self.export, self.config_file, self.folders).map_err(failed)?),
            };
            let request = logs.request(&batch, &mut projects);
            let rejected = match collector.send(&request).await {
                Ok(rejected) => rejected.min(batch.records.len() as u64),
                Err(Refusal::TooLarge) if batch.records.len() > 1 => {
                    max_records = batch.records.len() / 2;
                    lines = Lines::after(self.folders, &progress.cursor)?;
                    continue;
                }
                // It would hold up all that comes after it for ever.
                Err(Refusal::TooLarge) if request.encoded_len() > ORDINARY_REQUEST_BYTES => 1,
                Err(refusal) => return Err(failed(refusal.to_string())),
            };
            let sent = batch.records.len() as u64 - rejected;
            *exported = Exported {
                sent: exported.sent + sent,
                lost: exported.lost + batch.lost,
                rejected: exported.rejected + rejected,
            };
            max_records = max_records.saturating_add(max_records.div_ceil(8));
            progress.advance(lines.cursor(), batch.next_number, Exported { sent, lost: batch.lost, rejected });
            progress.write(&self.file)?;
        }
    }
}
