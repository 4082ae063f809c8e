//! Which ways the service's decisions have gone.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::phone::{Branch, Code, Trace};

/// A block that has run may have been reached only from elsewhere, so this counts branches.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ways(HashSet<Branch>);

impl Ways {
    /// After a call of traced code the trace has that code's last block, and not the one that decided.
    const FROM_ANYWHERE: u32 = 0;

    pub(super) fn note(&mut self, trace: &Trace, code: &Code) {
        for &((from, to), _) in &trace.branches {
            let is_within = code.blocks[from as usize].method == code.blocks[to as usize].method;
            self.0.insert((if is_within { from } else { Self::FROM_ANYWHERE }, to));
        }
    }

    pub(super) fn has_gone(&self, from: u32, to: u32) -> bool {
        self.0.contains(&(from, to)) || self.0.contains(&(Self::FROM_ANYWHERE, to))
    }

    pub(super) fn is_undecided(&self, block: u32, code: &Code) -> bool {
        code.blocks[block as usize].choices.iter().any(|choice| !self.has_gone(block, *choice))
    }
}
