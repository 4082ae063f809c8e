//! Shrinks a failing case: its flags, its history, its model if it has one, and last its source.

mod model;
mod oracle;
mod source;

use anyhow::Result;
use drover_common::finding::FailureKind;
use drover_common::reduce::thin;

use self::oracle::{Oracle, Rigour};
pub(crate) use self::source::tokens;
use crate::case::{Case, Test};
use crate::lab::Rig;
use crate::program::Program;
use crate::trial::Trial;
use crate::vm::{Setup, refusal};

/// Each step is kept only if it holds in fresh VMs, so the result fails as `case` does.
pub(crate) fn reduce(rig: &mut Rig, case: &Case, model: Option<Program>, tries: usize) -> Result<Case> {
    let mut reducer = Reducer { rig, best: case.clone(), tries };
    if let Some(setup) = reducer.rig.driver().hastened(&case.setup) {
        reducer.adopt(Case { setup, ..case.clone() })?;
    }
    reducer.thin_history()?;
    reducer.drop_flags()?;
    if let Some(program) = model {
        let program = reducer.shrink_model(program)?;
        reducer.leave_harness(&program)?;
    }
    reducer.shrink_source()?;
    reducer.drop_flags()?;
    Ok(reducer.best)
}

struct Reducer<'a, 'rig> {
    rig: &'a mut Rig<'rig>,
    best: Case,
    /// How often a run is repeated before it counts as a pass.
    tries: usize,
}

impl Reducer<'_, '_> {
    /// Twice, so that a failure that has become rare is not mistaken for a steady one.
    fn fails_under(&mut self, trial: &Trial, setup: &Setup) -> Result<bool> {
        let (mut failed, mut passed) = (0, 0);
        while failed < 2 && passed < self.tries {
            match refusal(trial.shows(self.rig, setup, &self.best.symptom))? {
                Ok(true) => failed += 1,
                Ok(false) | Err(_) => passed += 1,
            }
        }
        Ok(failed == 2)
    }

    fn adopt(&mut self, candidate: Case) -> Result<bool> {
        let Ok(trial) = Trial::new(self.rig, &candidate.test, &candidate.history, &candidate.setup)? else {
            return Ok(false);
        };
        let trial = trial.impatient(&candidate.symptom);
        let holds = self.fails_under(&trial, &candidate.setup)?
            && (candidate.symptom.kind != FailureKind::Mismatch
                || trial.is_deterministic(self.rig, &candidate.setup)?);
        if holds {
            self.best = candidate;
        }
        Ok(holds)
    }

    fn thin_history(&mut self) -> Result<()> {
        let mut history = self.best.history.clone();
        thin(&mut history, |history| self.adopt(Case { history: history.to_vec(), ..self.best.clone() }))?;
        Ok(())
    }

    fn drop_flags(&mut self) -> Result<()> {
        let trial = Trial::of(self.rig, &self.best)?.impatient(&self.best.symptom);
        // What pins a run comes last, since it may have nothing left to pin by then.
        let mut flags = self.best.setup.flags.clone();
        flags.sort_by_key(|flag| self.rig.driver().pins(&self.best.setup, flag));
        let expects = |rig: &Rig, setup: &Setup| rig.reference_driver().reference_setup(setup, false);
        for flag in flags {
            let mut setup = self.best.setup.clone();
            setup.flags.retain(|other| *other != flag);
            if self.rig.driver().pins(&self.best.setup, &flag) {
                continue;
            }
            if expects(self.rig, &setup) != expects(self.rig, &self.best.setup) {
                self.adopt(Case { setup, ..self.best.clone() })?;
            } else if self.fails_under(&trial, &setup)? {
                self.best.setup = setup;
            }
        }
        Ok(())
    }

    /// Runs a search with quick warm VMs, and again with fresh ones if those misled it.
    fn search<T>(
        &mut self,
        shrink: impl Fn(&mut Oracle, &Case) -> Result<Option<(Test, T)>>,
    ) -> Result<Option<T>> {
        for rigour in [Rigour::Quick, Rigour::Warm, Rigour::Fresh] {
            let mut oracle = Oracle::new(self.rig, &self.best, rigour, self.tries)?;
            if let Some((test, found)) = shrink(&mut oracle, &self.best)?
                && self.adopt(Case { test, ..self.best.clone() })?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn shrink_model(&mut self, program: Program) -> Result<Program> {
        let shrunk = self.search(|oracle, case| {
            let Some(schedule) = case.test.schedule.clone() else { return Ok(None) };
            let shrunk = model::shrink(oracle, program.clone(), schedule)?;
            Ok(shrunk.map(|(program, schedule)| (Test::of(&program, Some(schedule)), program)))
        })?;
        Ok(shrunk.unwrap_or(program))
    }

    /// Looks for plain flags under which the program's `main` fails.
    fn leave_harness(&mut self, program: &Program) -> Result<()> {
        let test = Test::of(program, None);
        let Ok(trial) = Trial::new(self.rig, &test, &[], &self.best.setup)? else { return Ok(()) };
        let trial = trial.impatient(&self.best.symptom);
        let plain = self.rig.driver().plain_setups(&self.best.setup);
        let reseeded: Vec<_> =
            plain.iter().take(2).flat_map(|setup| self.rig.driver().reseeded(setup)).collect();
        for setup in plain.into_iter().chain(reseeded) {
            if self.fails_under(&trial, &setup)? {
                self.best = Case { test, history: Vec::new(), setup, symptom: self.best.symptom.clone() };
                break;
            }
        }
        Ok(())
    }

    fn shrink_source(&mut self) -> Result<()> {
        self.search(|oracle, case| Ok(source::shrink(oracle, &case.test)?.map(|test| (test, ()))))?;
        Ok(())
    }
}
