//! WASI's monotonic clock. In a simulated scene a sleep moves the clock on, and takes no time.

use crate::sandbox::Call;
use std::time::Duration;
use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::clocks::WasiClocksView;
use wasmtime_wasi::p2::DynPollable;
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock::Host;

impl Host for Call {
    fn now(&mut self) -> Result<u64> {
        self.clocks().now()
    }

    fn resolution(&mut self) -> Result<u64> {
        self.clocks().resolution()
    }

    fn subscribe_instant(&mut self, when: u64) -> Result<Resource<DynPollable>> {
        let now = self.now()?;
        self.subscribe_duration(when.saturating_sub(now))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> Result<Resource<DynPollable>> {
        let duration = Duration::from_nanos(nanoseconds);
        let is_simulated = self.invocation.scene.simulated().map(|mut play| play.slept += duration).is_some();
        if is_simulated {
            self.slept += duration;
            self.check_sleep()?;
        }
        self.clocks().subscribe_duration(if is_simulated { 0 } else { nanoseconds })
    }
}
