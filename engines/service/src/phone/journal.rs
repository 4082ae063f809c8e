//! Each call, written down on the host before it is made. A worker that dies with its device leaves this behind.

use std::fs::{self, File};
use std::io::Write;

use anyhow::Result;
use drover_android::java::channel::Fields;
use drover_common::blob::Digest;
use drover_common::{cache, wire};

use super::framed;
use crate::value::Call;

pub(super) struct Journal {
    file: File,
    /// The device's boot and the calls made in it, if the last writer did not finish.
    pub left_over: Option<(String, Vec<Call>)>,
}

impl Journal {
    pub(super) fn open(serial: &str, service: &str) -> Result<Self> {
        let folder = cache::folder("service-journals-1", |_| Ok(()))?;
        let path = folder.join(Digest::of(format!("{serial} {service}")).short());
        let file = File::options().create(true).append(true).open(&path)?;
        let bytes = fs::read(path)?;
        let mut entries = Fields(&bytes);
        let boot = entries.text();
        let calls: Vec<_> = entries.map_while(|entry| wire::decode(entry).ok()).collect();
        Ok(Self { file, left_over: (!calls.is_empty()).then_some((boot, calls)) })
    }

    /// The calls so far have done the device no harm.
    pub(super) fn start_over(&mut self, boot: &str) -> Result<()> {
        self.file.set_len(0)?;
        Ok(self.file.write_all(&framed(boot.as_bytes()))?)
    }

    pub(super) fn note(&mut self, call: &Call) -> Result<()> {
        Ok(self.file.write_all(&framed(&wire::encode(call)))?)
    }
}
