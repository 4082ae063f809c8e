//! What the analysis of the APK adds to a move's worth: the code behind it that has not run, or its way to a crash.

use drover_analysis::{Gain, Gesture, Guide, Model, Verdict};
use drover_android::trace::Trace;
use drover_android::ui::Screen;

use super::atlas::Control;
use super::moves::{Kind, Move, Scene};
use crate::knowledge::Knowledge;

/// The analysis can be wrong, so every so many moves the search follows it less, or not at all.
const PHASE: u32 = 300;
const TRUST: [f32; 4] = [1.0, 0.5, 1.0, 0.0];

pub(super) struct Compass<'a> {
    knowledge: &'a Knowledge,
    pub model: Option<Model>,
    /// Of the last move in the app itself.
    last_lure: f32,
    implicated: Vec<Kind>,
}

fn gesture(kind: Kind) -> Option<Gesture> {
    match kind {
        Kind::Tap | Kind::Send | Kind::Gather | Kind::DoubleTap | Kind::TwoFingers | Kind::Race => {
            Some(Gesture::Tap)
        }
        Kind::LongPress => Some(Gesture::LongPress),
        Kind::Spoil => Some(Gesture::Type),
        _ => None,
    }
}

fn pull(verdict: Verdict) -> f32 {
    match verdict {
        Verdict::Leads { distance } => {
            1.0 + 24.0 / (1 + distance).pow(2) as f32 + 4.0 / (1 + distance) as f32
        }
        Verdict::Prepares { distance } => 1.0 + 6.0 / (1 + distance) as f32,
        Verdict::Unknown => 1.0,
        Verdict::Irrelevant => 0.2,
    }
}

/// The kinds of move that a trace points to by its exception, or by Android's own frames.
fn implicated(trace: &Trace) -> Vec<Kind> {
    use Kind::{Back, Destroy, Kill, Leave, LongPress, Rotate, SendByEnter, Spoil, SwipeLeft, SwipeRight};
    const SIGNS: [(&str, &[Kind]); 8] = [
        ("Format Parse Syntax URL StringIndex", &[Spoil]),
        ("onActivityResult onBackPressed performDestroy", &[Back]),
        ("handleRelaunchActivity onConfigurationChanged", &[Rotate]),
        ("RestoreInstanceState restoreAllState restoreSaveState", &[Rotate, Destroy, Kill]),
        ("SaveInstanceState performPause performStop performRestart", &[Leave, Rotate]),
        ("performLongClick performLongPress", &[LongPress]),
        ("onEditorAction", &[SendByEnter]),
        ("onSwiped", &[SwipeLeft, SwipeRight]),
    ];
    let is_exception = |sign: &str| trace.root().exception.contains(sign);
    let is_shown =
        |sign: &str| is_exception(sign) || trace.frames().any(|frame| frame.method.ends_with(sign));
    SIGNS
        .iter()
        .filter(|(signs, _)| signs.split(' ').any(is_shown))
        .flat_map(|(_, kinds)| *kinds)
        .copied()
        .collect()
}

impl<'a> Compass<'a> {
    pub(super) fn new(knowledge: &'a Knowledge, model: Option<Model>) -> Self {
        let trace = knowledge.goal.as_ref().and_then(|goal| goal.trace.as_ref());
        let implicated = trace.map(implicated).unwrap_or_default();
        Self { knowledge, model: model.filter(|_| knowledge.guide.is_none()), last_lure: 1.0, implicated }
    }

    /// A factor for the worth of a move that is on the screen.
    pub(super) fn lure(&mut self, screen: &Screen, scene: &Scene, one: Move) -> f32 {
        if screen.is_foreign {
            // A permission or a photo is as needed as what asked for it.
            let answers = self.knowledge.guide.is_some() && one.kind == Kind::Tap;
            return if answers { self.last_lure.max(1.0) } else { 1.0 };
        }
        if let Some(guide) = &self.knowledge.guide {
            return self.towards_crash(guide, screen, scene, one);
        }
        let input = one.widget.zip(gesture(one.kind)).filter(|_| one.kind != Kind::Spoil);
        match self
            .model
            .as_mut()
            .zip(input)
            .and_then(|(model, (widget, how))| model.gain(screen, widget, how))
        {
            None => 1.0,
            Some(Gain { now: 0, later: 0 }) => 0.5,
            Some(Gain { now, later }) => 0.7 + 0.15 * ((now + later / 2) as f32).ln_1p(),
        }
    }

    fn towards_crash(&self, guide: &Guide, screen: &Screen, scene: &Scene, one: Move) -> f32 {
        let activity = screen.activity.as_deref().unwrap_or_default();
        let here = guide.screen(activity).map_or(0.6, pull);
        let of_widget = |widget: usize, how: Gesture| match guide.widget(screen, widget, how) {
            Verdict::Unknown => guide.untied(activity, how).map_or(here.powf(0.3), |it| pull(it).powf(0.6)),
            verdict => pull(verdict),
        };
        let sending =
            || scene.senders.iter().map(|button| of_widget(*button, Gesture::Tap)).fold(1.0, f32::max);
        let lure = match (one.kind, one.widget.zip(gesture(one.kind))) {
            (Kind::Spoil, Some((field, how))) => of_widget(field, how).max(sending()),
            (_, Some((widget, how))) => of_widget(widget, how),
            (Kind::SendByEnter | Kind::SendByBack, _) => sending(),
            _ => here.powf(0.4),
        };
        if self.implicated.contains(&one.kind) { 4.0 * lure } else { lure }
    }

    /// Without coverage, a move is taken to have run all that is behind it.
    pub(super) fn visit(&mut self, screen: &Screen, one: Move, control: Option<&Control>) {
        if let Some(control) = control.filter(|_| !screen.is_foreign) {
            self.last_lure = control.lure;
        }
        let model = self.model.as_mut().filter(|_| !self.knowledge.has_coverage());
        if let Some((model, (widget, how))) = model.zip(one.widget.zip(gesture(one.kind))) {
            model.visit(screen, widget, how);
        }
    }

    pub(super) fn factor(&self, control: &Control, clock: u32) -> f32 {
        if self.knowledge.guide.is_none() {
            return control.lure;
        }
        // What has not crashed the app at once needs other state, which what is untried may bring.
        let lure = if control.tries == 0 { control.lure } else { control.lure.min(control.lure.sqrt()) };
        (lure * (1.0 + 3.0 * control.warmth)).powf(TRUST[(clock / PHASE) as usize % TRUST.len()])
    }
}
