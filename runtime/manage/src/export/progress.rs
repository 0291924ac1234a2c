//! How far the journal has been sent to one collector.

use super::Exported;
use crate::Error;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter_core::config::Export;
use tenter_core::paths::AbsolutePath;
use tenter_host::Folders;
use tenter_host::internals::files::{self, Durability};
use tenter_host::internals::hash;
use tenter_host::internals::journal::Cursor;
use tenter_host::internals::json::{self, Version};

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    version: Version<1>,
    pub(super) cursor: Cursor,
    /// That of the first record which has not been sent.
    pub(super) next_number: Option<u64>,
    pub sent: u64,
    pub lost: u64,
    pub rejected: u64,
    pub last_sent: Option<Timestamp>,
    /// Why the last run stopped short, if it did.
    pub failure: Option<String>,
}

impl Progress {
    pub fn of(export: &Export, config_file: &AbsolutePath, folders: &Folders) -> Result<Self, Error> {
        Self::read(&Self::file(export, config_file, folders)?)
    }

    /// Two config files may name one URL, with the tokens of different accounts.
    pub(super) fn file(export: &Export, config_file: &AbsolutePath, folders: &Folders) -> Result<AbsolutePath, Error> {
        let journal = folders.journal().ok_or(tenter_host::Error::NoFolder("the journal"))?;
        Ok(journal.join("export").join(&format!("{}.json", hash::name_for(&[export.url.as_str(), config_file]))))
    }

    pub(super) fn make_folder_of(file: &AbsolutePath) -> Result<(), Error> {
        files::private_folder(&file.parent()).map_err(Error::file("make", &file.parent()))
    }

    /// With a damaged one, all is sent again.
    pub(super) fn read(file: &AbsolutePath) -> Result<Self, Error> {
        match json::load(file, "") {
            Err(tenter_host::Error::Damaged { .. }) => Ok(Self::default()),
            other => Ok(other?),
        }
    }

    pub(super) fn write(&self, file: &AbsolutePath) -> Result<(), Error> {
        Ok(json::save(file, self, Durability::Process)?)
    }

    /// For lines of which none is to be sent.
    pub(super) fn pass_over(
        &mut self,
        cursor: &Cursor,
        next_number: Option<u64>,
        file: &AbsolutePath,
    ) -> Result<(), Error> {
        if next_number == self.next_number {
            return Ok(());
        }
        self.cursor = cursor.clone();
        self.next_number = next_number;
        self.write(file)
    }

    pub(super) fn advance(&mut self, cursor: &Cursor, next_number: Option<u64>, batch: Exported) {
        self.cursor = cursor.clone();
        self.next_number = next_number;
        self.sent += batch.sent;
        self.lost += batch.lost;
        self.rejected += batch.rejected;
        self.last_sent = Some(Timestamp::now());
    }
}
