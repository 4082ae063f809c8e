//! Which of a campaign's devices takes the next island.

use serde::{Deserialize, Serialize};

/// Once every device has been missed this often in a row, a unit waits for its device.
const MAX_MISSES: u32 = 3;

#[derive(Serialize, Deserialize)]
pub(crate) struct Rack {
    places: Vec<Place>,
    /// How many units have come back. It stands in for a clock.
    returns: u64,
}

#[derive(Serialize, Deserialize)]
struct Place {
    device: String,
    is_busy: bool,
    /// How often in a row it has not run its unit.
    misses: u32,
    /// When it is tried again, while other devices work.
    due: u64,
}

impl Rack {
    pub(crate) fn new(devices: &[String]) -> Self {
        let place = |device: &String| Place { device: device.clone(), is_busy: false, misses: 0, due: 0 };
        Self { places: devices.iter().map(place).collect(), returns: 0 }
    }

    pub(crate) fn take(&mut self) -> Option<String> {
        let (is_idle, now) = (self.places.iter().all(|place| !place.is_busy), self.returns);
        let free = self.places.iter_mut().filter(|place| !place.is_busy && (place.due <= now || is_idle));
        let place = free.min_by_key(|place| place.misses)?;
        place.is_busy = true;
        Some(place.device.clone())
    }

    /// Whether a unit that its device cannot run had better come back, for another.
    pub(crate) fn has_choice(&self) -> bool {
        self.places.len() > 1 && self.places.iter().any(|place| place.misses < MAX_MISSES)
    }

    pub(crate) fn likeliest(&self) -> Option<&str> {
        self.places.iter().min_by_key(|place| place.misses).map(|place| place.device.as_str())
    }

    pub(crate) fn is_missed(&self, device: &str) -> bool {
        self.places.iter().all(|place| place.device != device || place.misses > 0)
    }

    pub(crate) fn give_back(&mut self, device: &str, has_worked: bool) {
        self.returns += 1;
        self.places.iter_mut().filter(|place| place.device == device).for_each(|place| place.is_busy = false);
        self.note(device, has_worked);
    }

    pub(crate) fn note(&mut self, device: &str, has_worked: bool) {
        for place in self.places.iter_mut().filter(|place| place.device == device) {
            place.misses = if has_worked { 0 } else { place.misses + 1 };
            place.due = if has_worked { 0 } else { self.returns + 4_u64.pow(place.misses.min(4)) };
        }
    }

    pub(crate) fn remove(&mut self, device: &str) {
        self.places.retain(|place| place.device != device);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_device_is_tried_again_after_a_while() {
        let mut rack = Rack::new(&["a".into(), "b".into()]);
        assert_eq!([rack.take(), rack.take(), rack.take()], [Some("a".into()), Some("b".into()), None]);
        rack.give_back("a", false);
        for _ in 0..4 {
            assert_eq!(rack.take(), None);
            rack.give_back("b", true);
            assert_eq!(rack.take().unwrap(), "b");
        }
        assert_eq!(rack.take().unwrap(), "a");
    }
}
