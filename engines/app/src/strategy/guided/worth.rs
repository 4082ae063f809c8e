//! What a move is expected to bring. The unit is a first tap on an ordinary button.

use super::Sum;
use super::atlas::{Atlas, Control};
use super::moves::Kind;
use crate::strategy::look::Role;

/// One lucky move must not make all of its family look irresistible.
const MAX_GAIN: f32 = 4.0;
/// After this many moves a control has half recovered from a try. What it changed gets time to show meanwhile.
const REST: f32 = 40.0;
const STALE: f32 = 200.0;
/// Areas take turns: after a few times this many vain tries in one, all in it is worth half.
const DRY: f32 = 12.0;
/// After this many moves a fatal control is tried again, and after four times as many each further time.
const MOURNING: u32 = 80;
/// No wizard has more pages.
const MAX_PAGES: u32 = 12;

/// What a first try is worth before anything is known of the app, and the share of that left for a second.
fn prior(kind: Kind) -> (f32, f32) {
    match kind {
        Kind::Launch => (0.01, 0.1),
        Kind::Tap => (1.0, 0.1),
        Kind::Send => (4.0, 0.1),
        Kind::Onward | Kind::Menu | Kind::Drawer => (0.8, 0.02),
        Kind::SendByBack => (1.2, 0.15),
        Kind::LongPress => (0.7, 0.1),
        Kind::Spoil => (0.5, 0.7),
        Kind::Gather => (1.0, 0.4),
        Kind::SendByEnter => (0.4, 0.1),
        Kind::Back => (0.25, 0.1),
        Kind::Rotate => (0.3, 0.1),
        Kind::SwipeLeft => (0.15, 0.05),
        Kind::Destroy | Kind::TwoFingers => (0.12, 0.2),
        Kind::DoubleTap | Kind::Race => (0.08, 0.4),
        Kind::SwipeRight | Kind::Pull | Kind::Wait | Kind::Leave | Kind::ToEnd => (0.08, 0.05),
        Kind::Kill | Kind::Backward => (0.05, 0.05),
    }
}

/// `opened` is the worth of the best control that the move was the first to show.
pub(super) fn gain(outcome: &Sum, opened: f32) -> f32 {
    let code = 0.6 * (outcome.own_methods as f32).ln_1p() + 0.05 * (outcome.library_methods as f32).ln_1p();
    (code + 1.5 * f32::from(outcome.is_new_activity) + 0.6 * opened.min(2.5)).min(MAX_GAIN)
}

pub(super) fn of(atlas: &Atlas, control: &Control) -> f32 {
    let (first, again) = prior(control.kind);
    let family = atlas.families.get(&control.family).copied();
    let expected = if control.tries == 0 {
        let kind = atlas.kinds.get(&control.kind).copied().unwrap_or_default();
        // The app's own record counts for as much as the prior after six tries, but never rules a kind out.
        let usual = ((kind.gain + 6.0 * first) / (kind.tries + 6.0)).clamp(first / 2.0, first.max(0.8));
        family.map_or(usual, |family| (family.gain + 1.5 * 0.7 * usual) / (family.tries + 1.5))
    } else if control.pages && control.tries < MAX_PAGES {
        first
    } else if control.accepted > 0 && control.tried_at <= atlas.installed_at && control.cost > 2 {
        // What it entered is gone, and much of an app only runs with data.
        first / 4.0 / (control.tries as f32).sqrt()
    } else {
        let is_outdated = control.exit.is_some() && control.gain > 0.0 && control.tried_at < atlas.fed_at;
        let again = if is_outdated { again * 2.5 } else { again };
        // It may do nothing until something else has been chosen or started.
        let is_waiting =
            control.is_promising() && control.exit.is_none() && !control.face.is_row && control.tries < 4;
        let again = if is_waiting { again * 5.0 } else { again };
        let age = atlas.clock.saturating_sub(control.tried_at) as f32;
        let liveliness = if control.stirs || control.kind == Kind::Spoil { 1.0 } else { 0.3 };
        let crowd =
            family.map_or(1.0, |family| (1.0 + family.tries / 8.0) / (1.0 + family.gain / 8.0)).max(1.0);
        // A screen that was last seen long ago may show other things by now.
        let staleness = if control.exit.is_some() { 1.0 + (age / STALE).min(2.0) } else { 1.0 };
        let recovery = age / (age + REST) * staleness;
        first * again * liveliness * recovery * (1.0 + control.gain / 2.0) / control.tries as f32 / crowd
    };
    let role = match control.role {
        _ if control.is_trivial => 0.05,
        Role::Other if control.kind == Kind::Send => 0.3,
        // They end a dialog or take things away, and so come after what else is there.
        Role::Dismiss => 0.3,
        Role::Destroy => 0.6,
        _ => 1.0,
    };
    let invitation = if control.is_invited && control.tries == 0 { 5.0 } else { 1.0 };
    let outlook = if is_pardoned(atlas, control) {
        first * kin_safety(atlas, control) / 2.0
    } else {
        expected * safety(atlas, control)
    };
    let is_new_button = control.tries == 0 && control.is_distinct;
    let dry_spell =
        atlas.dry_spells.get(&control.area).filter(|_| !is_new_button).map_or(0.0, |tries| *tries as f32);
    outlook * role * invitation / (1.0 + dry_spell / DRY).sqrt() * 0.6_f32.powi(control.misses as i32)
}

/// Without regard to what its family has brought.
pub(super) fn at_first_sight(atlas: &Atlas, control: &Control) -> f32 {
    let first = if control.is_trivial { 0.05 } else { prior(control.kind).0.min(1.0) };
    first * safety(atlas, control) / (1.0 + control.tries as f32).sqrt()
}

/// The share of its tries that the app has outlived.
pub(super) fn survival(control: &Control) -> f32 {
    1.0 - control.deaths as f32 / (control.tries as f32 + 0.1)
}

/// Near 0 for what only leads to a crash that is known.
pub(super) fn safety(atlas: &Atlas, control: &Control) -> f32 {
    survival(control).powi(2) * kin_safety(atlas, control)
}

fn kin_safety(atlas: &Atlas, control: &Control) -> f32 {
    atlas
        .families
        .get(&control.family)
        .map_or(1.0, |family| 1.0 - family.wasted / (family.tries + 0.5))
        .powi(2)
}

/// A crash may be due to what had been entered, and then hides all that lies behind its control.
fn is_pardoned(atlas: &Atlas, control: &Control) -> bool {
    let rest = atlas.clock.saturating_sub(control.tried_at);
    matches!(control.kind, Kind::Tap | Kind::LongPress | Kind::Send)
        && (1..8).contains(&control.deaths)
        && control.deaths == control.tries
        && rest > MOURNING << (2 * (control.deaths - 1))
}
