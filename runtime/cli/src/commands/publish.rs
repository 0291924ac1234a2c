//! `tenter publish`

use super::{pull, test};
use crate::print::{self, plain, say};
use crate::process::executor::block_on;
use crate::workspace::Workspace;
use anyhow::{Context, Result, anyhow, ensure};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use tenter_core::config::{MAX_CONFIG_BYTES, OCI_SCHEME};
use tenter_host::internals::files;
use tenter_manage::cases::CaseFile;
use tenter_manage::packs::{self, Contents, Pack};
use tenter_manage::sharing::SigningKey;

const PASSWORD_VARIABLE: &str = "COSIGN_PASSWORD";

#[derive(clap::Args)]
pub struct Args {
    /// A component, or the folder of a pack
    file: PathBuf,
    /// Such as ghcr.io/team/guard:1.0
    #[arg(value_name = "REF")]
    reference: String,
    /// Sign it with this private key of cosign's: a file, or env://NAME. The password is in COSIGN_PASSWORD
    #[arg(long = "key", value_name = "KEY")]
    keys: Vec<PathBuf>,
}

pub fn run(Args { file, reference, keys }: &Args) -> Result<ExitCode> {
    let keys = keys.iter().map(|key| open_key(key)).collect::<Result<Vec<_>>>()?;
    let name = files::text(file);
    let place = format!("{OCI_SCHEME}{}", plain(reference.trim_start_matches(OCI_SCHEME)));
    let push = |artifact: tenter_manage::sharing::Artifact| -> Result<_> {
        let _spinner = print::spinner(format!("Pushing {name}"));
        Ok(block_on(artifact.publish(reference, &keys))??)
    };
    if !file.is_dir() {
        let component = pull::fetch(&name, None)?;
        push(component.to_artifact())?;
        say!("Published {}.\nTo use it: tenter hooks add --wasm {place}", component.digest());
        return Ok(ExitCode::SUCCESS);
    }
    let digest = push(checked_pack(file)?.to_artifact()?)?;
    let (signed, version) = match keys.is_empty() {
        true => ("", format!("digest = \"{digest}\"")),
        false => (" and signed", "key = \"cosign.pub\"".into()),
    };
    say!("Published{signed} {digest}.\nTo use it:\n\n[[include]]\npack = \"{place}\"\n{version}");
    Ok(ExitCode::SUCCESS)
}

/// The cases run on a copy of just what is published.
fn checked_pack(folder: &Path) -> Result<Contents> {
    let workspace = Workspace::here()?;
    let folder = workspace.locate(folder);
    let contents = Contents::to_publish(&folder)?;
    for name in &contents.left_out {
        say!("Left out {}, which may hold a secret.", plain(name));
    }
    let pack = Pack::of(&contents, &workspace.runtime)?;
    for entry in pack.hooks() {
        let _spinner = print::spinner_on_terminal(format!("Compiling {}", entry.hook.name));
        block_on(packs::prepare(entry, &workspace.runtime))??;
    }
    let case_files = CaseFile::find(&pack.folder);
    if case_files.is_empty() {
        print::warning("the pack has no cases.toml, so nothing has tried its hooks");
        return Ok(contents);
    }
    ensure!(test::all_pass(&workspace, &case_files, &pack.folder)?, "a case fails, so nothing was published");
    Ok(contents)
}

fn open_key(argument: &Path) -> Result<SigningKey> {
    let name = files::text(argument);
    let pem = match name.strip_prefix("env://") {
        Some(variable) => std::env::var(variable).with_context(|| format!("{variable} holds no key"))?,
        None => {
            // It is never shown, in case the key itself was given.
            ensure!(!name.contains("-----"), "--key takes a file, or env://NAME");
            ensure!(!name.contains("://"), "for a key in a service, publish without --key and then run `cosign sign`");
            let text = files::read_text(&files::absolute(argument), MAX_CONFIG_BYTES);
            text.with_context(|| format!("could not read {name}"))?
                .with_context(|| format!("there is no key at {name}"))?
        }
    };
    let password = match std::env::var(PASSWORD_VARIABLE) {
        Ok(password) => password,
        Err(_) if std::io::stdin().is_terminal() => {
            anstream::eprint!("Password for {}: ", plain(&name));
            console::Term::stderr().read_secure_line()?
        }
        Err(_) => String::new(),
    };
    SigningKey::open(&pem, &password).map_err(|cause| anyhow!("the key {name} {cause}"))
}
