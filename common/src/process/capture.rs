//! A child's output, kept in memory so that a full disk cannot cut it short and fake a mismatch.

use std::fs::File;
use std::io::{Read, Result, Seek};

use rustix::fs::{MemfdFlags, OFlags, fcntl_setfl, memfd_create};

const MAX_BYTES: u64 = 64 << 20;

pub(super) struct Capture(File);

impl Capture {
    pub(super) fn new() -> Result<Self> {
        let memory = memfd_create("output", MemfdFlags::CLOEXEC)?;
        // The child shares our offset, so it has to append for `take` to be free to move it.
        fcntl_setfl(&memory, OFlags::APPEND)?;
        Ok(Self(memory.into()))
    }

    pub(super) fn sink(&self) -> Result<File> {
        self.0.try_clone()
    }

    pub(super) fn is_flooded(&self) -> Result<bool> {
        Ok(self.0.metadata()?.len() > MAX_BYTES)
    }

    /// What was written since the last call.
    pub(super) fn take(&mut self) -> Result<String> {
        let mut bytes = Vec::new();
        self.0.rewind()?;
        (&self.0).take(MAX_BYTES).read_to_end(&mut bytes)?;
        self.0.set_len(0)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
