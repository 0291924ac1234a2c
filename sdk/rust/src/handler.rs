//! From a plain function to the component's export.

use crate::{Context, Decision};
use serde::de::DeserializeOwned;
use std::fmt::Display;

/// What a hook's function may return: a [`Decision`], or a `Result` of one.
pub trait Answer {
    fn into_decision(self) -> Decision;
}

impl Answer for Decision {
    fn into_decision(self) -> Decision {
        self
    }
}

impl<E: Display> Answer for Result<Decision, E> {
    fn into_decision(self) -> Decision {
        self.unwrap_or_else(|error| Decision::fail(error.to_string()))
    }
}

/// `fn(&Context) -> impl Answer`, or `fn(&Context, Settings) -> impl Answer` for any `Settings` that serde can read.
pub trait Handler<Arguments> {
    fn handle(&self, ctx: &Context) -> Decision;
}

impl<F: Fn(&Context) -> A, A: Answer> Handler<()> for F {
    fn handle(&self, ctx: &Context) -> Decision {
        self(ctx).into_decision()
    }
}

impl<F: Fn(&Context, S) -> A, S: DeserializeOwned, A: Answer> Handler<(S,)> for F {
    fn handle(&self, ctx: &Context) -> Decision {
        match serde_json::from_str(&ctx.settings) {
            Ok(settings) => self(ctx, settings).into_decision(),
            Err(error) => {
                // The position is in JSON that the user never sees.
                let message = error.to_string();
                Decision::fail(format!(
                    "its settings are wrong: {}",
                    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause)
                ))
            }
        }
    }
}

/// Exports a function as the hook. A second argument names a manifest to embed, relative to `Cargo.toml`.
#[macro_export]
macro_rules! hook {
    ($handler:path) => {
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        const _: () = {
            struct Exported;

            impl $crate::bindings::exports::tenter::hook::handler::Guest for Exported {
                fn on_event(ctx: $crate::Context) -> $crate::Decision {
                    $crate::Handler::handle(&$handler, &ctx)
                }
            }

            $crate::bindings::export!(Exported);
        };

        #[cfg(not(target_arch = "wasm32"))]
        const _: fn(&$crate::Context) -> $crate::Decision = |ctx| $crate::Handler::handle(&$handler, ctx);
    };
    ($handler:path, $manifest:literal) => {
        $crate::hook!($handler);

        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        const _: () = {
            const TEXT: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $manifest));

            #[unsafe(link_section = "tenter:manifest")]
            static MANIFEST: [u8; TEXT.len()] = *TEXT.first_chunk().unwrap();
        };
    };
}
