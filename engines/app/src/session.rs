//! Carries out a script's steps on a phone.

use anyhow::Result;
use drover_android::phone::{End, Input, Observation, Phone};
use drover_android::ui::Screen;
use drover_common::blob::{Blobs, Files};
use drover_common::engine::Stop;

use crate::script::{Action, Step};
use crate::secrets::Secrets;

pub(crate) struct Session<'a> {
    phone: &'a mut dyn Phone,
    files: Vec<(String, Vec<u8>)>,
    stop: &'a Stop,
    screen: Screen,
    secrets: Secrets,
    events: u64,
    has_changed: bool,
}

/// What a script did from a fresh install.
pub(crate) struct Played {
    /// The steps that were carried out, up to the one that the app died of.
    pub steps: Vec<Step>,
    /// The first step whose widget was not there, by its place in the script.
    pub missed: Option<usize>,
    /// Never an exit: a script may go on after that.
    pub end: Option<End>,
}

/// What becomes of a step whose widget is not on the screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Missing {
    Skip,
    Stop,
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        phone: &'a mut dyn Phone,
        files: &Files,
        blobs: &dyn Blobs,
        stop: &'a Stop,
    ) -> Result<Self> {
        let files = files
            .iter()
            .map(|(path, digest)| Ok((path.clone(), blobs.get(digest)?)))
            .collect::<Result<_>>()?;
        Ok(Self {
            phone,
            files,
            stop,
            screen: Screen::default(),
            secrets: Secrets::default(),
            events: 0,
            has_changed: false,
        })
    }

    pub(crate) fn device(&self) -> String {
        self.phone.description()
    }

    pub(crate) fn methods(&self) -> Result<Vec<String>> {
        self.phone.methods()
    }

    /// How much dearer an event is than on the `jvm` device.
    pub(crate) fn slowness(&self) -> usize {
        self.phone.slowness()
    }

    /// Whether the last input changed the screen.
    pub(crate) fn has_changed(&self) -> bool {
        self.has_changed
    }

    /// How many inputs it has sent.
    pub(crate) fn events(&self) -> u64 {
        self.events
    }

    pub(crate) fn screen(&self) -> &Screen {
        &self.screen
    }

    /// Empty once a secret has been typed, since the app may draw that anywhere.
    pub(crate) fn screenshot(&mut self) -> Result<Vec<u8>> {
        if self.secrets.are_in_use() { Ok(Vec::new()) } else { self.phone.screenshot(self.stop) }
    }

    pub(crate) fn reset(&mut self) -> Result<()> {
        self.screen = Screen::default();
        self.phone.reset(self.stop)?;
        self.files.iter().try_for_each(|(path, content)| self.phone.put(path, Some(content), self.stop))
    }

    /// `None` if the step names a widget that is not on the screen.
    pub(crate) fn step(&mut self, step: &Step) -> Result<Option<Observation>> {
        match &step.action {
            Action::File { path, text } => {
                self.phone.put(path, text.as_deref().map(str::as_bytes), self.stop)?;
            }
            action => {
                let Some(mut input) = action.input(&self.screen) else { return Ok(None) };
                if let (Action::TypeSecret { name, .. }, Input::Type { text, .. }) = (action, &mut input) {
                    *text = self.secrets.reveal(name)?;
                }
                let mut observation = self.phone.perform(&input, step.pace, self.stop)?;
                self.events += 1;
                self.secrets.mask(&mut observation);
                self.has_changed = self.screen != observation.screen;
                self.screen = std::mem::take(&mut observation.screen);
                return Ok(Some(observation));
            }
        }
        Ok(Some(Observation::default()))
    }

    /// Plays `script` from a fresh install. `before` is called ahead of each step that can be carried out.
    pub(crate) fn play(
        &mut self,
        script: &[Step],
        missing: Missing,
        mut before: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<Played> {
        self.reset()?;
        let mut played = Played { steps: Vec::new(), missed: None, end: None };
        for (index, step) in script.iter().enumerate() {
            if !step.action.fits(&self.screen) {
                played.missed.get_or_insert(index);
                if missing == Missing::Stop {
                    break;
                }
                continue;
            }
            before(self)?;
            played.end =
                self.step(step)?.and_then(|observation| observation.end).filter(|end| *end != End::Exit);
            played.steps.push(step.clone());
            if played.end.is_some() {
                break;
            }
        }
        Ok(played)
    }
}
