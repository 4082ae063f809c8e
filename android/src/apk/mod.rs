//! Reads, builds and signs APKs.

pub(crate) mod archive;
mod resources;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use drover_common::engine::Stop;
use drover_common::{cache, process};

pub use apk_info_xml::Element;
pub use archive::{Archive, with_files};
pub use resources::Resources;

use crate::sdk;

/// The key only has to be the same from one build to the next, so its password is no secret.
const PASSWORD: &str = "drover";

const TOOL_LIMIT: Duration = Duration::from_secs(120);

/// A signed APK of this `AndroidManifest.xml` and this `classes.dex`, with no resources.
pub fn build(manifest: &str, dex: &[u8], stop: &Stop) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("AndroidManifest.xml"), manifest)?;
    fs::write(folder.join("classes.dex"), dex)?;
    let mut link = tool("aapt2", "link --manifest AndroidManifest.xml -o linked.apk -I")?;
    link.arg(sdk::framework()?);
    run(link, folder, stop)?;
    run(tool("aapt", "add linked.apk classes.dex")?, folder, stop)?;
    sign(&fs::read(folder.join("linked.apk"))?, stop)
}

/// Aligns an APK, and signs it with this user's key.
pub fn sign(apk: &[u8], stop: &Stop) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("unaligned.apk"), apk)?;
    run(tool("zipalign", "-p 4 unaligned.apk app.apk")?, folder, stop)?;
    let mut sign = tool("apksigner", &format!("sign --ks-pass pass:{PASSWORD} --ks"))?;
    sign.arg(key_store(stop)?).arg("app.apk");
    run(sign, folder, stop)?;
    Ok(fs::read(folder.join("app.apk"))?)
}

fn tool(name: &str, arguments: &str) -> Result<Command> {
    let mut command = Command::new(sdk::tool(name)?);
    command.args(arguments.split(' '));
    Ok(command)
}

/// This user's signing key, which is made on first use.
fn key_store(stop: &Stop) -> Result<PathBuf> {
    let folder = cache::folder("apk-key", |folder| {
        let mut keytool = Command::new(which::which("keytool").context("signing an APK needs a JDK")?);
        keytool.args("-genkeypair -keyalg RSA -keysize 2048 -validity 10000 -dname CN=Drover".split(' '));
        keytool.args(["-alias", "drover", "-storetype", "PKCS12", "-keystore", "key.p12"]);
        keytool.args(["-storepass", PASSWORD]);
        run(keytool, folder, stop)
    })?;
    Ok(folder.join("key.p12"))
}

fn run(mut command: Command, folder: &Path, stop: &Stop) -> Result<()> {
    command.current_dir(folder);
    let line = process::command_line(&command);
    let finished = process::run(command, TOOL_LIMIT, stop)?;
    ensure!(finished.succeeded(), "`{line}` ended with {}: {}", finished.ending, finished.stderr.trim());
    Ok(())
}
