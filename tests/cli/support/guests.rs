//! Guests: the Rust ones that `scripts/guests.sh` builds, and ones in WebAssembly text for what Rust will not do.

use super::repository;
use std::path::PathBuf;
use wit_component::{ComponentEncoder, StringEncoding};

pub fn guest(name: &str) -> PathBuf {
    let path = repository().join(format!("target/wasm32-wasip2/guest/{}.wasm", name.replace('-', "_")));
    assert!(path.exists(), "{} is missing; run `make test`, which builds it", path.display());
    path
}

/// A hook whose `on-event` has this body, which leaves the address of a decision. Memory starts as zeroes, and a
/// decision of zeroes is a pass.
pub fn assembled(items: &str, body: &str) -> Vec<u8> {
    assembled_for("0.1.0", "", items, body)
}

/// `imports` are added to the world.
pub fn assembled_for(version: &str, imports: &str, items: &str, body: &str) -> Vec<u8> {
    let mut module = wat::parse_str(format!(
        r#"(module
            {items}
            (memory $main (export "memory") 2)
            (global $next (mut i32) (i32.const 4096))
            (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
                (global.get $next)
                (global.set $next (i32.and (i32.add (global.get $next) (i32.add (local.get 3) (i32.const 7))) (i32.const -8))))
            (func (export "tenter:hook/handler@{version}#on-event") (param i32) (result i32) {body}))"#
    ))
    .unwrap();
    let wit = std::fs::read_to_string(repository().join("wit/hook.wit")).unwrap();
    let wit =
        wit.replace("@0.1.0", &format!("@{version}")).replace("world hook {", &format!("world hook {{ {imports}"));
    let mut resolve = wit_parser::Resolve::new();
    let package = resolve.push_str("hook.wit", &wit).unwrap();
    let world = resolve.select_world(&[package], None).unwrap();
    wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
}
