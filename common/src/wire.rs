//! MessagePack, the one encoding of messages and stored records.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// An engine's own data, which everything else carries unread.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Payload(#[serde(with = "serde_bytes")] Vec<u8>);

impl Payload {
    pub fn of(value: &impl Serialize) -> Self {
        Self(encode(value))
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        decode(&self.0).context("unreadable engine data")
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    // With names, so that adding or reordering fields never swaps two values.
    rmp_serde::to_vec_named(value).expect("plain data encodes")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(rmp_serde::from_slice(bytes)?)
}
