//! Crashes, ANRs and tombstones in a device's log.
