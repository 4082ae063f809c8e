//! The flags that choose a device, and say what may be done to it.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use drover_android::adb::{Care, Private};
use drover_android::app::App;
use drover_android::jvm;
use drover_common::refuse;
use serde::{Deserialize, Serialize};

use super::{ANY_EMULATOR, Place};

const NONE: &str = "none";

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Where the app runs: jvm, avd:NAME to boot emulators, a serial number of `adb devices`, or `emulator` for
    /// any of a cluster's [default: jvm]
    #[arg(long, value_name = "DEVICE")]
    device: Option<String>,

    /// The jvm device's Android version, as an API level [default: the one that suits the app]
    #[arg(long, value_name = "N")]
    sdk: Option<u32>,

    /// What the app may use on a phone [default: none of these]
    #[arg(long, value_name = "WHAT", value_delimiter = ',', ignore_case = true, value_parser = private())]
    allow: Vec<Vec<Private>>,

    /// If the app is on the phone already, remove it with its data. It is put back afterwards, but its data is not
    #[arg(long)]
    replace_app: bool,

    /// What sees and touches the screen over adb [default: u2 on an emulator if its jar is found, else none]
    #[arg(long, value_enum, ignore_case = true)]
    agent: Option<AgentName>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
pub(super) enum AgentName {
    /// uiautomator2's u2.jar. It is fast, but while it runs it gives a shell to anyone on the device's network
    U2,
    /// Android's own `uiautomator dump` and `input`
    None,
}

/// How a campaign treats the devices that adb reaches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Choice {
    pub care: Care,
    pub(super) agent: Option<AgentName>,
    /// Where the jvm device's findings are replayed.
    pub(super) confirm_on: Option<String>,
}

fn private() -> impl TypedValueParser<Value = Vec<Private>> {
    let names = PossibleValuesParser::new(Private::ALL.map(Private::name).into_iter().chain(["all"]));
    names.map(|name| {
        let is_meant = |private: &Private| ["all", private.name()].contains(&&*name.to_lowercase());
        Private::ALL.into_iter().filter(is_meant).collect()
    })
}

impl Flags {
    pub(crate) fn name(&self) -> &str {
        self.device.as_deref().unwrap_or(jvm::NAME)
    }

    /// The devices that the user named.
    pub(crate) fn names(&self, confirm_on: Option<&str>) -> Vec<String> {
        [self.name()].into_iter().chain(confirm_on.filter(|name| *name != NONE)).map(str::to_owned).collect()
    }

    /// The API level for the jvm device, which a script notes even if it was made elsewhere.
    pub(crate) fn sdk(&self, app: &App, scripts: Option<u32>) -> Result<u32> {
        match Place::named(self.name()) {
            Place::Jvm => jvm::choose_sdk(app, self.sdk.or(scripts)),
            _ if self.sdk.is_some() => {
                refuse!("--sdk is for the jvm device: {} has its own Android", self.name())
            }
            _ => Ok(jvm::choose_sdk(app, None).unwrap_or(app.min_sdk)),
        }
    }

    pub(crate) fn choice(&self, confirm_on: Option<&str>) -> Result<Choice> {
        let confirm_on = match (Place::named(self.name()), confirm_on) {
            (_, Some(NONE)) => None,
            (_, Some(jvm::NAME)) => refuse!("--confirm-on takes an emulator or a phone, or `{NONE}`"),
            (Place::Jvm, name) => Some(name.unwrap_or(ANY_EMULATOR).to_owned()),
            (_, None) => None,
            (_, Some(_)) => refuse!("--confirm-on is for what the jvm device finds"),
        };
        let allowed = self.allow.iter().flatten().copied().collect();
        let care = Care { allowed, may_replace: self.replace_app, is_disposable: false };
        Ok(Choice { care, agent: self.agent, confirm_on })
    }
}
