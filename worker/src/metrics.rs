//! What a worker tells Prometheus.

use std::sync::LazyLock;

use drover_common::message::Presence;
use prometheus::{
    HistogramVec, IntCounter, IntGaugeVec, exponential_buckets, register_histogram_vec, register_int_counter,
    register_int_gauge_vec,
};

pub(crate) struct Metrics {
    slots: IntGaugeVec,
    target_up: IntGaugeVec,
    pub(crate) slot_restarts: IntCounter,
    pub(crate) stage_seconds: HistogramVec,
}

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics::register().expect("valid metrics"));

impl Metrics {
    fn register() -> prometheus::Result<Self> {
        Ok(Self {
            slots: register_int_gauge_vec!(
                "drover_worker_slots",
                "This worker's slots, by state",
                &["state"]
            )?,
            target_up: register_int_gauge_vec!(
                "drover_worker_target_up",
                "1 if a VM or device is in use, 0 while it is quarantined",
                &["target"]
            )?,
            slot_restarts: register_int_counter!(
                "drover_worker_slot_restarts_total",
                "Slots that were started afresh after a fault"
            )?,
            stage_seconds: register_histogram_vec!(
                "drover_stage_duration_seconds",
                "How long units ran",
                &["kind", "stage"],
                exponential_buckets(0.125, 2.0, 14)?
            )?,
        })
    }

    pub(crate) fn show(&self, presence: &Presence, slots: [(&str, usize); 3]) {
        for (state, count) in slots {
            self.slots.with_label_values(&[state]).set(count as i64);
        }
        let own = presence.offers.values().flat_map(|offer| offer.targets.keys());
        for target in own.chain(presence.quarantined.keys()) {
            self.show_target(target, !presence.quarantined.contains_key(target));
        }
    }

    pub(crate) fn show_target(&self, target: &str, is_up: bool) {
        self.target_up.with_label_values(&[target]).set(is_up.into());
    }
}
