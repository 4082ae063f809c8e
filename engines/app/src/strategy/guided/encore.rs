//! A form that was accepted is sent twice more, since lists, charts and totals need several entries.

use std::collections::VecDeque;

use super::Attempt;
use super::atlas::Atlas;
use super::moves::{Key, Kind, Move, Scene};
use crate::script::Step;

#[derive(Default)]
pub(super) struct Encore {
    /// The last tap that led to a form, and the view that it was on.
    opener: Option<Key>,
    view: Key,
    controls: VecDeque<Key>,
    /// In a form's second encore the entries are all the same.
    same_steps: Option<Vec<Step>>,
    is_on: bool,
}

impl Encore {
    /// Takes in that a move has led to `scene`, which is `depth` views deep.
    pub(super) fn note(&mut self, attempt: Attempt, depth: usize, scene: &Scene, atlas: &mut Atlas) {
        let Move { kind, key, .. } = attempt.one;
        if kind == Kind::Tap && !scene.fields.is_empty() && depth > attempt.depth {
            (self.opener, self.view) = (Some(key), attempt.view);
        }
        // Back leaves a form whether or not that saves it.
        let is_accepted = (kind == Kind::Send || kind == Kind::SendByBack && scene.view != self.view)
            && depth < attempt.depth;
        let Some(control) = atlas.controls.get_mut(&key).filter(|_| is_accepted) else { return };
        atlas.fed_at = atlas.clock;
        if self.is_on {
            return;
        }
        control.accepted += 1;
        let accepted = control.accepted;
        // A row that opens a form is a setting or an old entry.
        let adds = |opener: &Key| {
            atlas.controls.get(opener).is_some_and(|it| !it.face.is_row || it.face.is_overlaid)
        };
        if let Some(opener) = self.opener.filter(adds).filter(|_| accepted <= 2 || accepted.is_multiple_of(4))
        {
            self.controls = [opener, key].repeat(2).into();
            self.same_steps = (accepted == 2).then_some(attempt.steps);
        }
    }

    /// The next move, with its steps if they must be the same as before.
    pub(super) fn next(&mut self, scene: &Scene) -> Option<(Move, Option<Vec<Step>>)> {
        let one = self.controls.pop_front().and_then(|key| scene.find(key));
        self.is_on = one.is_some();
        if !self.is_on {
            self.controls.clear();
        }
        one.map(|one| (one, self.same_steps.clone().filter(|_| one.kind != Kind::Tap)))
    }
}
