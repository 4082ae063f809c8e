//! By which widget each open window was reached. The same Save adds an entry or changes one, depending on that.

use drover_android::ui::Screen;

use super::atlas::Control;
use super::moves::{Key, Kind, window_of};
use crate::strategy::look::{fingerprint, gist};

const MAX_DEPTH: usize = 30;

/// Each window with its origin, the newest last.
#[derive(Default)]
pub(super) struct Origins(Vec<(Key, Key)>);

impl Origins {
    /// The origin of the screen that `opener` has led to.
    pub(super) fn enter(&mut self, screen: &Screen, opener: Option<&Control>) -> Key {
        if screen.activity.is_none() {
            return 0;
        }
        let window = window_of(screen);
        if let Some(depth) = self.0.iter().position(|(open, _)| *open == window) {
            self.0.truncate(depth + 1);
            return self.0[depth].1;
        }
        let origin = opener.map_or(0, |Control { face, kind, .. }| {
            // Other labels are often data.
            let is_named_by_label = if face.is_row { face.is_overlaid } else { face.id.is_empty() };
            fingerprint((&face.id, is_named_by_label.then(|| gist(&face.label)), *kind == Kind::LongPress))
        });
        self.0.drain(..self.0.len().saturating_sub(MAX_DEPTH));
        self.0.push((window, origin));
        origin
    }
}
