//! What the agent says of a call, as `Target.java` and `Probe.java` write it.

use anyhow::{Context, Result, bail};
use bytes::Buf;
use drover_android::dex::Constant;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Outcome {
    /// Its method is resting, or the search is over.
    #[default]
    NotMade,
    /// With the reason why its arguments could not be built.
    NotBuilt(String),
    Returned,
    /// With the exception's class. That is the service's right.
    Threw(String),
    /// The service failed at this call, or shortly before.
    Failed,
}

impl Outcome {
    pub(super) fn objection(self) -> Option<String> {
        if let Self::NotBuilt(why) = self { Some(why) } else { None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reply {
    pub outcome: Outcome,
    /// The numbers and texts in what it returned.
    pub results: Vec<Constant>,
    pub trace: Trace,
}

/// Two blocks that ran one after the other. A call's first comes from 0.
pub(crate) type Branch = (u32, u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Trace {
    /// Each once, with how often it was taken.
    pub branches: Vec<(Branch, u32)>,
    pub comparisons: Vec<Comparison>,
}

impl Trace {
    /// Some come more than once.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = u32> {
        self.branches.iter().map(|((_, block), _)| *block)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Comparison {
    pub site: u32,
    pub operands: Operands,
    /// How many of the trace's branches had been taken.
    pub position: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Operands {
    Numbers(i64, i64),
    /// `None` for whatever is no string.
    Texts(Option<String>, Option<String>),
}

impl Reply {
    pub(super) fn parse(mut bytes: &[u8]) -> Result<Self> {
        let outcome = match (bytes.try_get_u8()?, text(&mut bytes)?) {
            (0, _) => Outcome::Returned,
            (1, class) => Outcome::Threw(class),
            (2, why) => Outcome::NotBuilt(why),
            _ => Outcome::Failed,
        };
        let mut reply = Self { outcome, ..Self::default() };
        loop {
            reply.results.push(match bytes.try_get_u8()? {
                b'J' => Constant::Number(bytes.try_get_i64()?),
                b'T' => Constant::Text(text(&mut bytes)?),
                _ => break,
            });
        }
        while !bytes.is_empty() {
            let (kind, number) = (bytes.try_get_u32()?, bytes.try_get_u32()?);
            let operands = match kind {
                0 => {
                    reply.trace.branches.push(((number, bytes.try_get_u32()?), bytes.try_get_u32()?));
                    continue;
                }
                1 => Operands::Numbers(bytes.try_get_i64()?, bytes.try_get_i64()?),
                2 => Operands::Texts(chars(&mut bytes)?, chars(&mut bytes)?),
                _ => bail!("the trace is damaged"),
            };
            reply.trace.comparisons.push(Comparison {
                site: number,
                operands,
                position: reply.trace.branches.len(),
            });
        }
        Ok(reply)
    }
}

pub(super) fn text(bytes: &mut &[u8]) -> Result<String> {
    let length = bytes.try_get_u32()? as usize;
    Ok(String::from_utf8_lossy(bytes.split_off(..length).context("the agent's reply is cut short")?)
        .into_owned())
}

fn chars(bytes: &mut &[u8]) -> Result<Option<String>> {
    let Ok(length) = usize::try_from(bytes.try_get_i32()?) else { return Ok(None) };
    let units = (0..length).map(|_| bytes.try_get_u16()).collect::<Result<Vec<_>, _>>()?;
    Ok(Some(String::from_utf16_lossy(&units)))
}
