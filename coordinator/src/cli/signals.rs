//! Ctrl-C and SIGTERM.

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use super::Exit;

/// The first signal asks for an orderly end. The second ends the process, which loses nothing either.
pub(super) struct Signals(watch::Receiver<bool>);

impl Signals {
    pub(super) fn catch() -> Result<Self> {
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let (asked, receiver) = watch::channel(false);
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    _ = interrupt.recv() => {}
                    _ = terminate.recv() => {}
                }
                if asked.send_replace(true) {
                    std::process::exit(Exit::Interrupted as i32);
                }
            }
        });
        Ok(Self(receiver))
    }

    pub(super) async fn stop(&self) {
        _ = self.0.clone().wait_for(|asked| *asked).await;
    }

    pub(super) fn is_stopping(&self) -> bool {
        *self.0.borrow()
    }
}
