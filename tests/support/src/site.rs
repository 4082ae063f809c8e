//! A user's folder and environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::{Nats, Ran, Running, S3};

/// An empty folder in which commands run, so the store is its `drover-store` unless told otherwise.
pub struct Site {
    program: PathBuf,
    folder: TempDir,
    environment: BTreeMap<String, OsString>,
}

/// Splits a line as a shell does.
pub fn words(line: &str) -> Vec<String> {
    shlex::split(line).expect("balanced quotes")
}

impl Site {
    /// Use [`site!`](crate::site!). Sites share a cache in `shared`, so that agents are compiled once.
    pub fn new(program: &str, shared: &str) -> Self {
        let mut site =
            Self { program: program.into(), folder: TempDir::new().unwrap(), environment: [].into() };
        fs::create_dir(site.path("tmp")).unwrap();
        site.set("TMPDIR", site.path("tmp")).set("DROVER_CACHE", Path::new(shared).join("cache"));
        site
    }

    /// Sets a variable for all later commands.
    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.environment.insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    pub fn use_nats(&mut self, nats: &Nats) -> &mut Self {
        self.set("DROVER_NATS", nats.url())
    }

    pub fn use_s3(&mut self, s3: &S3) -> &mut Self {
        self.environment.extend(s3.environment().into_iter().map(|(name, value)| (name, value.into())));
        self.set("DROVER_STORE", S3::STORE)
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// Makes the file's folders too.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        let path = self.path(relative);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Any program, in this folder and environment, for [`Running::start`].
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).envs(&self.environment);
        command
    }

    /// Starts `coord` with the [`words`] of a line.
    pub fn start(&self, arguments: &str) -> Running {
        Running::start(self.command(&self.program).args(words(arguments)))
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Ran {
        self.start(arguments).wait()
    }

    /// The answer of a command that must exit 0.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        self.run(&format!("--json {arguments}")).exits(0).json()
    }

    /// Runs a script of `sh`, in which `$COORD` is the program.
    #[track_caller]
    pub fn shell(&self, script: &str) -> Ran {
        Running::start(self.command("sh").args(["-ec", script]).env("COORD", &self.program)).wait()
    }
}
