//! A component that is linked, and ready to be instantiated.

use super::Call;
use super::bindings::types::{Context, Decision};
use std::sync::atomic::{AtomicBool, Ordering};
use wasmtime::component::{ComponentExportIndex, InstancePre, TypedFunc};
use wasmtime::error::Context as _;
use wasmtime::{Result, Store};

pub struct Prepared {
    linked: InstancePre<Call>,
    on_event: ComponentExportIndex,
    /// The generated bindings would check the export's type for each instance, which is a twentieth of a call.
    has_right_type: AtomicBool,
}

type OnEvent<'a> = TypedFunc<(&'a Context,), (Decision,)>;

impl Prepared {
    pub fn new(linked: InstancePre<Call>, handler: &str) -> Result<Self> {
        let component = linked.component();
        let on_event = component.get_export_index(component.get_export_index(None, handler).as_ref(), "on-event");
        Ok(Self { on_event: on_event.context("it has no `on-event`")?, linked, has_right_type: false.into() })
    }

    #[allow(unsafe_code)]
    pub async fn instantiate<'a>(&self, store: &mut Store<Call>) -> Result<OnEvent<'a>> {
        let instance = self.linked.instantiate_async(&mut *store).await?;
        let function = instance.get_func(&mut *store, self.on_event).context("its `on-event` is no function")?;
        if self.has_right_type.load(Ordering::Relaxed) {
            // SAFETY: this export of this component has passed the check below, and its type is the component's.
            return Ok(unsafe { TypedFunc::new_unchecked(function) });
        }
        function.typed(&*store).inspect(|_| self.has_right_type.store(true, Ordering::Relaxed))
    }
}
