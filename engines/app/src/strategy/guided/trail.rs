//! A guess at the app's back stack.

use super::Attempt;
use super::moves::{Key, Kind, Scene};

const MAX_DEPTH: usize = 30;

/// The views that Back is expected to go through, and last the current one, each with its place.
#[derive(Default)]
pub(super) struct Trail(Vec<(Key, Key)>);

impl Trail {
    pub(super) fn depth(&self) -> usize {
        self.0.len()
    }

    pub(super) fn views(&self) -> Vec<Key> {
        self.0.iter().map(|(view, _)| *view).collect()
    }

    /// Takes in that a move has led to `scene`.
    pub(super) fn follow(&mut self, attempt: &Attempt, was_overlaid: bool, scene: &Scene) {
        let (trail, kind, has_switched) = (&mut self.0, attempt.one.kind, attempt.outcome.has_switched);
        let is_back = matches!(kind, Kind::Back | Kind::SendByBack) && scene.view != attempt.view;
        let same_view = trail.iter().rposition(|(view, _)| *view == scene.view);
        let same_place = trail.iter().rposition(|(_, place)| *place == scene.place);
        // One activity may open another of its own class.
        let is_nested = has_switched && kind == Kind::Tap && attempt.place == scene.place;
        let kept = match (same_view, same_place) {
            (Some(depth), _) => depth,
            _ if is_back => trail.len().saturating_sub(2),
            (_, Some(depth)) if !is_nested => depth,
            _ if matches!(kind, Kind::Onward | Kind::Backward | Kind::ToEnd) => trail.len().saturating_sub(1),
            _ => trail.len(),
        };
        trail.truncate(kept);
        // A menu or a dialog is gone once something in it has been chosen.
        trail.pop_if(|(view, _)| was_overlaid && has_switched && *view == attempt.view);
        trail.drain(..trail.len().saturating_sub(MAX_DEPTH));
        trail.push((scene.view, scene.place));
    }
}
