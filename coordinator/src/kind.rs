//! The kinds of campaign. This is the one place that names the engines.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use drover_common::blob::Blobs;
use drover_common::engine::Engines;
use drover_common::wire::Payload;

/// The kinds that a program offers, as the subcommands of `run` and `submit`.
pub trait Kinds: clap::Subcommand + Send + 'static {
    fn engines() -> Engines;

    fn into_options(self) -> Box<dyn Options>;
}

/// The flags of one kind of campaign.
pub trait Options: Send {
    /// That of its engine.
    fn kind(&self) -> &'static str;

    /// The VMs that it needs, as the user named them.
    fn vms(&self) -> Vec<String>;

    fn devices(&self) -> Vec<String>;

    /// The engine's counters that are reported even while they are zero.
    fn counters(&self) -> &'static [&'static str];

    /// The VMs under test, for a caller that chooses them. `None` if it tests devices.
    fn vms_mut(&mut self) -> Option<&mut Vec<String>> {
        None
    }

    /// Has the store's earlier findings run again, if this kind can do that.
    fn rerun(&mut self) {}

    /// Takes its paths to start from the folder of the campaign's file.
    fn relative_to(&mut self, folder: &Path);

    /// Checks the flags, and uploads the input files. Blocks.
    fn settings(&self, blobs: &dyn Blobs) -> Result<Payload>;
}

#[derive(clap::Subcommand)]
pub enum Kind {
    /// Compare a VM's compilers with its interpreter, on random Java programs or on your own
    #[command(after_help = "Examples:\n  \
        coord run java --for 10m\n  \
        coord run java --vm /opt/jdk-21 --vm-flag -XX:UseAVX=2 --tests 10000\n  \
        coord run java --vm ~/aosp --mode aot --for 1h")]
    Java(drover_java::Options),
    /// Drive an Android app in search of crashes, with no emulator
    #[command(after_help = "Examples:\n  \
        coord run explore --apk app.apk\n  \
        coord run explore --apk app.apk --device SERIAL --for 30m")]
    Explore(drover_app::Options),
    /// Find the steps to a crash of an Android app, from a bug report or a stack trace
    #[command(after_help = "Examples:\n  \
        coord run reproduce --apk app.apk --report issue.md\n  \
        coord run reproduce --apk app.apk --trace crash.txt --mapping mapping.txt")]
    Reproduce(Box<drover_app::Reproduce>),
    /// Evolve calls of a rooted device's system services, in search of those that bring one down
    #[command(after_help = "Examples:\n  \
        coord run service --device SERIAL --service alarm --for 1h\n  \
        coord run service --device SERIAL --service phone --black-box")]
    Service(drover_service::Options),
}

impl Kinds for Kind {
    fn engines() -> Engines {
        Engines(vec![
            Arc::new(drover_java::JavaEngine),
            Arc::new(drover_app::AppEngine),
            Arc::new(drover_service::ServiceEngine),
        ])
    }

    fn into_options(self) -> Box<dyn Options> {
        match self {
            Self::Java(options) => Box::new(options),
            Self::Explore(options) => Box::new(options),
            Self::Reproduce(options) => options,
            Self::Service(options) => Box::new(options),
        }
    }
}

impl Options for drover_java::Options {
    fn kind(&self) -> &'static str {
        "java"
    }

    fn vms(&self) -> Vec<String> {
        self.vms()
    }

    fn devices(&self) -> Vec<String> {
        self.device.clone()
    }

    fn counters(&self) -> &'static [&'static str] {
        &["compiled_methods", "compiled_bytes"]
    }

    fn vms_mut(&mut self) -> Option<&mut Vec<String>> {
        self.device.is_empty().then_some(&mut self.vm)
    }

    fn rerun(&mut self) {
        self.rerun = true;
    }

    fn relative_to(&mut self, folder: &Path) {
        self.relative_to(folder);
    }

    fn settings(&self, blobs: &dyn Blobs) -> Result<Payload> {
        self.settings(blobs)
    }
}

impl Options for drover_app::Options {
    fn kind(&self) -> &'static str {
        drover_app::AppEngine::KIND
    }

    fn vms(&self) -> Vec<String> {
        Vec::new()
    }

    fn devices(&self) -> Vec<String> {
        self.devices()
    }

    fn counters(&self) -> &'static [&'static str] {
        &["activities", "covered_methods"]
    }

    fn relative_to(&mut self, folder: &Path) {
        self.relative_to(folder);
    }

    fn settings(&self, blobs: &dyn Blobs) -> Result<Payload> {
        self.settings(blobs)
    }
}

/// The explorer runs it, so that a crash is one finding however it was found.
impl Options for drover_app::Reproduce {
    fn kind(&self) -> &'static str {
        self.explore.kind()
    }

    fn vms(&self) -> Vec<String> {
        Vec::new()
    }

    fn devices(&self) -> Vec<String> {
        self.explore.devices()
    }

    fn counters(&self) -> &'static [&'static str] {
        self.explore.counters()
    }

    fn relative_to(&mut self, folder: &Path) {
        self.relative_to(folder);
    }

    fn settings(&self, blobs: &dyn Blobs) -> Result<Payload> {
        self.settings(blobs)
    }
}

impl Options for drover_service::Options {
    fn kind(&self) -> &'static str {
        drover_service::ServiceEngine::KIND
    }

    fn vms(&self) -> Vec<String> {
        Vec::new()
    }

    fn devices(&self) -> Vec<String> {
        self.device.clone()
    }

    fn counters(&self) -> &'static [&'static str] {
        &["generations", "blocks", "branches", "exceptions", "restarts"]
    }

    fn relative_to(&mut self, folder: &Path) {
        self.relative_to(folder);
    }

    fn settings(&self, _: &dyn Blobs) -> Result<Payload> {
        self.settings()
    }
}

/// What a finding has beyond the fields that all kinds share.
pub(crate) use drover_app::Particulars;

/// The engines' stages as commands of their own. They need no store.
#[derive(clap::Subcommand)]
pub(crate) enum Stage {
    /// Run one stage of a Java campaign
    #[command(subcommand)]
    Java(drover_java::Command),
}

impl Stage {
    /// Returns what to print. Blocks.
    pub(crate) fn run(self) -> Result<String> {
        match self {
            Self::Java(command) => command.run(),
        }
    }
}
