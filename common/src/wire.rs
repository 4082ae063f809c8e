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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blob::Digest;

    #[test]
    fn reordered_fields_keep_their_values() {
        #[derive(Serialize)]
        struct Before {
            failed: u32,
            of: u32,
        }
        #[derive(Deserialize)]
        struct After {
            of: u32,
            failed: u32,
        }
        let After { failed, of } = decode(&encode(&Before { failed: 1, of: 5 })).unwrap();
        assert_eq!((failed, of), (1, 5));
    }

    #[test]
    fn bytes_are_not_encoded_as_numbers() {
        assert_eq!(encode(&Payload(vec![255; 100])).len(), 102);
        assert_eq!(encode(&Digest::of("")).len(), 34);
    }
}
