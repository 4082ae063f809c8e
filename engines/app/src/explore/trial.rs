//! One instance's way to its first crash, for comparing campaigns.

use std::time::Instant;

use serde::Serialize;

/// A stretch's line in `trial.jsonl`. It stops counting at the crash.
#[derive(Serialize)]
pub(super) struct Trial {
    #[serde(skip)]
    start: Instant,
    seconds: f64,
    sent: u64,
    /// The events that changed the screen or ran code of the app.
    handled: u64,
    pub crashed: bool,
}

impl Trial {
    pub(super) fn start() -> Self {
        Self { start: Instant::now(), seconds: 0.0, sent: 0, handled: 0, crashed: false }
    }

    pub(super) fn count(&mut self, was_handled: bool) {
        if !self.crashed {
            self.seconds = self.start.elapsed().as_secs_f64();
            self.sent += 1;
            self.handled += u64::from(was_handled);
        }
    }
}
