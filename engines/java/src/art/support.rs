//! The Java that runs on ART beside the programs.

use std::fs;

use anyhow::{Result, anyhow};
use drover_common::blob::Digest;
use drover_common::engine::Stop;
use drover_common::{cache, wire};

use crate::print::{BITS_CLASS, shared_bits};
use drover_android::java::dexer::{Dexer, Input};
use drover_android::java::javac::{Classes, Javac, Language};
use drover_android::java::jdk::Jdk;

macro_rules! sources {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../../../../agents/art/", $path)))),*] };
}

pub(super) const HARNESS: [(&str, &str); 3] =
    sources!("drover/Harness.java", "drover/CompiledCode.java", "drover/Jit.java");
const APP: [(&str, &str); 4] = sources!(
    "app/drover/Runner.java",
    "app/android/app/Instrumentation.java",
    "app/android/os/Bundle.java",
    "app/android/os/Process.java"
);

pub(super) const HARNESS_CLASS: &str = "drover.Harness";
pub(super) const RUNNER_CLASS: &str = "drover.Runner";

pub(super) struct Support {
    classes: Classes,
    /// For programs that bring their own `Bits`, which this must not hide.
    pub dex: Vec<u8>,
    pub dex_with_bits: Vec<u8>,
}

impl Support {
    /// Built on first use.
    pub(super) fn new(jdk: &Jdk, dexer: &mut Dexer, stop: &Stop) -> Result<Self> {
        let own = HARNESS.iter().chain(&APP).map(|(path, text)| ((*path).to_owned(), (*text).to_owned()));
        let sources: Vec<_> = own.chain([shared_bits()]).collect();
        let key = Digest::of(format!("{sources:?} {:?}", dexer.jar));
        let folder = cache::folder(&format!("art-support-{}", key.short()), |folder| {
            let mut classes = Javac::start(jdk, stop)?
                .compile(Language::Java8, &sources, stop)?
                .map_err(|errors| anyhow!(errors))?;
            classes.retain(|name, _| !name.starts_with("android."));
            let mut input = borrowed(&classes);
            input.remove(RUNNER_CLASS);
            fs::write(folder.join("with-bits.dex"), dexer.dex(&input, &[], stop)?)?;
            input.remove(BITS_CLASS);
            fs::write(folder.join("support.dex"), dexer.dex(&input, &[], stop)?)?;
            Ok(fs::write(folder.join("classes"), wire::encode(&classes))?)
        })?;
        let read = |name| fs::read(folder.join(name));
        Ok(Self {
            classes: wire::decode(&read("classes")?)?,
            dex: read("support.dex")?,
            dex_with_bits: read("with-bits.dex")?,
        })
    }

    /// All that an app needs besides its programs.
    pub(super) fn for_app(&self) -> Input<'_> {
        borrowed(&self.classes)
    }
}

pub(super) fn borrowed(classes: &Classes) -> Input<'_> {
    classes.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect()
}
