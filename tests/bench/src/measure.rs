//! Timing, and the report.

use anyhow::{Result, ensure};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

/// A whole process: started, given its input through a pipe, and waited for.
pub struct Case {
    pub label: &'static str,
    pub command: Command,
    pub input: Vec<u8>,
    /// Its output must hold this at every run, so that a broken case cannot look fast.
    pub expected: &'static str,
    pub exit_code: i32,
    /// It runs in one round out of this many.
    pub every: usize,
}

impl Case {
    pub fn new(label: &'static str, command: Command, input: &[u8], expected: &'static str) -> Self {
        Self { label, command, input: input.into(), expected, exit_code: 0, every: 1 }
    }

    pub fn slow(self) -> Self {
        Self { every: 5, ..self }
    }

    /// Milliseconds.
    pub fn run(&mut self) -> Result<f64> {
        let start = Instant::now();
        let mut child = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        // The empty program does not read.
        let _ = child.stdin.take().expect("piped").write_all(&self.input);
        let output = child.wait_with_output()?;
        let elapsed = start.elapsed().as_secs_f64() * 1e3;
        let text = String::from_utf8_lossy(&output.stdout);
        let as_expected = if self.expected.is_empty() { text.is_empty() } else { text.contains(self.expected) };
        ensure!(
            as_expected && output.status.code() == Some(self.exit_code),
            "{}: {}, and printed {text:?}",
            self.label,
            output.status
        );
        Ok(elapsed)
    }
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

#[derive(Default)]
pub struct Report {
    figures: Vec<String>,
    targets: Vec<String>,
}

impl Report {
    /// The cases take turns, in an order that changes each round. Returns their medians.
    pub fn race<const N: usize>(&mut self, rounds: usize, mut cases: [Case; N]) -> Result<[f64; N]> {
        let mut samples: [Vec<f64>; N] = std::array::from_fn(|_| Vec::new());
        for _ in 0..3 {
            cases.iter_mut().try_for_each(|case| case.run().map(drop))?;
        }
        let mut seed = 1u64;
        for round in 0..rounds {
            let mut order: [usize; N] = std::array::from_fn(|index| index);
            for last in 1..N {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                order.swap(last, (seed >> 33) as usize % (last + 1));
            }
            for index in order {
                if round % cases[index].every == 0 {
                    samples[index].push(cases[index].run()?);
                }
            }
        }
        let medians = samples.map(median);
        cases.iter().zip(medians).for_each(|(case, time)| self.figure(case.label, &format!("{time:.2} ms")));
        Ok(medians)
    }

    pub fn figure(&mut self, label: &str, value: &str) {
        self.figures.push(format!("| {label} | {value} |"));
    }

    pub fn at_most(&mut self, label: &str, value: f64, target: f64) {
        self.targets.push(format!(
            "| {label} | {value:.2} | at most {target} | {} |",
            if value <= target { "met" } else { "**missed**" }
        ));
    }

    pub fn at_least(&mut self, label: &str, value: f64, target: f64) {
        self.targets.push(format!(
            "| {label} | {value:.2} | at least {target} | {} |",
            if value >= target { "met" } else { "**missed**" }
        ));
    }

    pub fn print(&self) {
        println!("| Case | Median |\n|---|---|\n{}\n", self.figures.join("\n"));
        println!("| Measure | Result | Target | |\n|---|---|---|---|\n{}", self.targets.join("\n"));
    }
}
