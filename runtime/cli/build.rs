//! Links `tenter` for a quick start where the toolchain can, which about halves the time that an agent waits for each
//! event: statically, at a fixed address, and with the code that an event runs in one place.
//!
//! The usual switch for the first, `-C target-feature=+crt-static`, is one that only the person who builds can set, and
//! `cargo install` would not. So the shared libraries that `std` asks for are shadowed by linker scripts that name the
//! static ones.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const SHARED: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];
const STATIC: [&str; 4] = ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"];
/// Those with parts in C, whose functions are not listed one by one.
const HOT_LIBRARIES: [&str; 3] = ["tree_sitter*", "wasmtime-*", "c.a"];
const HUGE_PAGE: usize = 2 << 20;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=TENTER_LINK_DYNAMICALLY");
    let variable = |name| env::var(name).unwrap_or_default();
    let applies = variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("-linux-gnu")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && variable("TENTER_LINK_DYNAMICALLY").is_empty()
        && has_self_contained_libc();
    let Some(archives) = applies.then(|| STATIC.into_iter().map(find).collect::<Option<Vec<_>>>()).flatten() else {
        return Ok(());
    };

    let folder = Path::new(&variable("OUT_DIR")).join("static");
    fs::create_dir_all(&folder)?;
    for name in SHARED {
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP(\"{}\")\n", archives.join("\" \"")))?;
    }
    // Code can be mapped in huge pages only if it is aligned to them in the file.
    for argument in
        [&format!("-L{}", folder.display()), "-no-pie", "-static", &format!("-Wl,-z,max-page-size={HUGE_PAGE}")]
    {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    // gold and mold do not read such a script.
    let has_usual_linker =
        !["linker", "fuse-ld", "ld-path"].iter().any(|word| variable("CARGO_ENCODED_RUSTFLAGS").contains(word));
    if variable("PROFILE") == "release" && has_usual_linker && variable("RUSTC_LINKER").is_empty() {
        fs::write(folder.join("hot.ld"), hot_code_first())?;
        println!("cargo::rustc-link-arg-bins=-Wl,-T,{}", folder.join("hot.ld").display());
    }
    Ok(())
}

/// An event runs a tenth of the binary's code, and would otherwise fault in pages from all over it.
fn hot_code_first() -> String {
    let functions =
        include_str!("hot-functions.txt").lines().map(|name| format!(".text.{name}* .text.unlikely.{name}*\n"));
    let libraries = HOT_LIBRARIES.map(|name| format!("*/lib{name}:*(.text .text.*)\n"));
    let (functions, libraries) = (String::from_iter(functions), libraries.concat());
    format!(
        "SECTIONS {{ .text.hot ALIGN({HUGE_PAGE}) : {{ *(.text.main {functions}) {libraries} *(.text.end_of_hot_code) }} }} INSERT BEFORE .text;\n"
    )
}

fn output(program: &str, argument: &str) -> Option<String> {
    Some(String::from_utf8(Command::new(program).arg(argument).output().ok()?.stdout).ok()?.trim().into())
}

fn find(archive: &str) -> Option<String> {
    output("cc", &format!("-print-file-name={archive}")).filter(|path| Path::new(path).is_absolute())
}

/// Before 2.34, threads and name lookup were in libraries of their own.
fn has_self_contained_libc() -> bool {
    output("getconf", "GNU_LIBC_VERSION")
        .and_then(|version| version.strip_prefix("glibc 2.")?.parse::<u32>().ok())
        .is_some_and(|minor| minor >= 34)
}
