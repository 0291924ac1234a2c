//! The records for one request.

use super::projects::KnownProjects;
use crate::Error;
use tenter_host::internals::journal::{Lines, Record};

/// Of journal lines. The request is then well below a collector's usual limit.
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Batch {
    pub records: Vec<Record>,
    /// The numbers that are missing before and between the lines that were read.
    pub lost: u64,
    pub first_after_loss: Option<Record>,
    pub first_number: Option<u64>,
    pub next_number: Option<u64>,
}

impl Batch {
    /// `expected` is the number that the next line should have.
    pub fn read(
        lines: &mut Lines,
        max_records: usize,
        expected: Option<u64>,
        projects: &mut KnownProjects,
    ) -> Result<Self, Error> {
        let mut batch = Self { next_number: expected, ..Self::default() };
        let mut bytes = 0;
        while bytes < MAX_BYTES
            && batch.records.len() < max_records
            && let Some(line) = lines.next_line()?
        {
            let Ok(record) = serde_json::from_slice::<Record>(line) else { continue };
            if let Some(number) = record.number {
                batch.count(number, &record);
            }
            if projects.at(&record.project).is_wanted {
                bytes += line.len();
                batch.records.push(record);
            }
        }
        Ok(batch)
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.lost == 0
    }

    fn count(&mut self, number: u64, record: &Record) {
        self.lost += number.saturating_sub(self.next_number.unwrap_or(number));
        if self.lost > 0 && self.first_after_loss.is_none() {
            self.first_after_loss = Some(record.clone());
        }
        self.first_number.get_or_insert(number);
        self.next_number = Some(number.saturating_add(1));
    }
}
