//! What a scheduler tells the outside world.

use async_trait::async_trait;
use drover_common::finding::Finding;

/// Each call comes once what it tells of is in the store, and may come again after a restart: to act
/// once, keep a mark in the store. A campaign's process waits for its calls.
#[async_trait]
pub trait Hooks: Send + Sync {
    /// The campaign is finished, cancelled, failed or interrupted.
    async fn campaign_ended(&self, _campaign: &str) {}

    /// A finding that [is settled](Finding::is_settled) was made, hit again or changed.
    async fn finding_settled(&self, _finding: &Finding) {}
}

pub struct NoHooks;

impl Hooks for NoHooks {}
