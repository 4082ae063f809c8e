//! The compilers and VMs that one slot keeps warm, and the two of them that a unit works with.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use drover_common::engine::Stop;
use drover_common::target::Target;

use crate::program::Program;
use crate::vm::{self, Driver, Observation, Setup, Subject, TextFile, Warmth};
use drover_android::java::javac::{Compiled, Javac, Language};

/// A VM under test and another as its reference. Each costs up to half a GiB.
const BENCHES: usize = 2;

/// What a program may cost in the interpreter. Generated ones take milliseconds; people's own may take long.
pub(crate) const REFERENCE_LIMIT: Duration = Duration::from_secs(60);

pub(crate) struct Lab {
    work_dir: PathBuf,
    /// The most recently used is last.
    benches: Vec<Bench>,
}

struct Bench {
    target: Target,
    driver: Box<dyn Driver>,
    javac: Option<Javac>,
}

impl Lab {
    pub(crate) fn new(work_dir: &Path) -> Self {
        Self { work_dir: work_dir.to_owned(), benches: Vec::new() }
    }

    /// For the VM under test and, if there is a second target, that as the reference.
    pub(crate) fn rig<'a>(&'a mut self, targets: &[Target], stop: &'a Stop) -> Result<Rig<'a>> {
        for target in targets.iter().rev() {
            let bench = match self.benches.iter().position(|bench| bench.target == *target) {
                Some(index) => self.benches.remove(index),
                None => {
                    Bench { target: target.clone(), driver: vm::open(target, &self.work_dir)?, javac: None }
                }
            };
            self.benches.push(bench);
        }
        self.benches.drain(..self.benches.len().saturating_sub(BENCHES));
        let (tested, others) = self.benches.split_last_mut().context("a unit has no target")?;
        let reference = others.last_mut().filter(|bench| targets.contains(&bench.target));
        Ok(Rig { tested, reference, stop })
    }
}

pub(crate) struct Rig<'a> {
    tested: &'a mut Bench,
    reference: Option<&'a mut Bench>,
    pub stop: &'a Stop,
}

impl Rig<'_> {
    pub(crate) fn target(&self) -> &Target {
        &self.tested.target
    }

    pub(crate) fn reference_target(&self) -> &Target {
        &self.reference.as_ref().unwrap_or(&self.tested).target
    }

    pub(crate) fn driver(&self) -> &dyn Driver {
        &*self.tested.driver
    }

    pub(crate) fn reference_driver(&self) -> &dyn Driver {
        &*self.reference.as_ref().unwrap_or(&self.tested).driver
    }

    /// The newest Java that both VMs run.
    pub(crate) fn release(&self) -> u32 {
        let of = |driver: &dyn Driver| match driver.newest_language() {
            Language::Java8 => Program::OLDEST_RELEASE,
            _ => driver.jdk().release(),
        };
        of(self.driver()).min(of(self.reference_driver()))
    }

    /// With the older javac, so that both VMs run the same classes.
    pub(crate) fn compile(&mut self, language: Language, sources: &[TextFile]) -> Result<Compiled> {
        let release = self.driver().jdk().release();
        let older = self.reference.as_mut().filter(|bench| bench.driver.jdk().release() < release);
        let bench = older.unwrap_or(&mut self.tested);
        // Taken, so that one that fails or is cancelled halfway is not asked again.
        let mut javac = bench.javac.take().map_or_else(|| Javac::start(bench.driver.jdk(), self.stop), Ok)?;
        let compiled = javac.compile(language, sources, self.stop)?;
        bench.javac = Some(javac);
        Ok(compiled)
    }

    pub(crate) fn run(
        &mut self,
        setup: &Setup,
        warmth: Warmth,
        batch: &[Subject],
    ) -> Result<Vec<Observation>> {
        self.tested.driver.run(setup, warmth, batch, self.stop)
    }

    /// Runs the reference for programs that are tested under `tested`.
    pub(crate) fn run_reference(
        &mut self,
        tested: &Setup,
        shaken: bool,
        warmth: Warmth,
        batch: &[Subject],
    ) -> Result<Vec<Observation>> {
        let driver = &mut self.reference.as_mut().unwrap_or(&mut self.tested).driver;
        driver.run(&driver.reference_setup(tested, shaken), warmth, batch, self.stop)
    }

    /// The reference VM as a VM under test, for when it is the one that fails.
    pub(crate) fn of_reference(&mut self) -> Rig<'_> {
        Rig { tested: self.reference.as_mut().unwrap_or(&mut self.tested), reference: None, stop: self.stop }
    }
}
