//! Mole's configuration file, which gives a crash point in place of a trace.

use std::path::PathBuf;

use anyhow::Result;
use drover_android::trace::{Cause, Frame, Trace};
use drover_common::refuse;
use serde::Deserialize;

use crate::soot;

/// Paths are as the file has them.
pub struct Config {
    pub apk: Option<PathBuf>,
    pub callbacks: Option<PathBuf>,
    pub output: Option<PathBuf>,
    /// One frame, and no exception.
    pub trace: Trace,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    android_setting: Android,
    application_setting: Application,
    #[serde(default)]
    analysis_setting: Analysis,
}

#[derive(Default, Deserialize)]
struct Android {
    android_callback_list: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Application {
    target_app: Option<PathBuf>,
    target_method: String,
    /// A string or a number.
    target_line: Option<serde_json::Value>,
}

#[derive(Default, Deserialize)]
struct Analysis {
    output_path: Option<PathBuf>,
}

impl Config {
    pub fn parse(text: &str) -> Result<Self> {
        let File { android_setting, application_setting: app, analysis_setting } =
            match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
                Ok(file) => file,
                Err(error) => refuse!("this is not a configuration of Mole's: {error}"),
            };
        let Some(method) = soot::Signature::parse(&app.target_method) else {
            refuse!(
                "target_method must read like `<a.Class: void method(int)>`, not `{}`",
                app.target_method
            );
        };
        let line = app.target_line.and_then(|line| line.to_string().trim_matches(['"', ' ']).parse().ok());
        let frame = Frame {
            class: method.class.to_owned(),
            method: method.name.to_owned(),
            file: None,
            line,
            in_apk: true,
        };
        let cause = Cause { exception: String::new(), message: String::new(), frames: vec![frame] };
        Ok(Self {
            apk: app.target_app,
            callbacks: android_setting.android_callback_list,
            output: analysis_setting.output_path,
            trace: Trace { thread: String::new(), causes: vec![cause] },
        })
    }
}
