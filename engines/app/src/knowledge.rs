//! What is known of an app before it runs.

use anyhow::Result;
use drover_analysis::{Crash, Graph, Guide, Label, Model};
use drover_android::app::App;
use drover_android::dex::Constant;
use drover_android::trace::{Trace, is_library};
use drover_common::blob::{Blobs, Digest};
use itertools::Itertools;

use crate::reproduce::Goal;

/// The analysis lists the likeliest first.
const MAX_CONSTANTS: usize = 60;
const MAX_CONSTANT_BYTES: usize = 40;

#[derive(Default)]
pub(crate) struct Knowledge {
    /// What the app's own code compares its input with.
    pub constants: Vec<String>,
    pub launcher: Option<String>,
    pub labels: Vec<Label>,
    pub model: Option<Model>,
    /// To the crash that is to be reproduced.
    pub guide: Option<Guide>,
    pub goal: Option<Goal>,
    /// As the device numbers them.
    methods: Vec<Method>,
}

pub(crate) struct Method {
    pub name: String,
    /// Whether it is of the app's own code, and not of a library that it bundles.
    pub is_own: bool,
    /// In calls, to the crash that is to be reproduced.
    pub distance: Option<u32>,
}

pub(crate) fn graph(app: &App, blobs: &dyn Blobs) -> Result<Graph> {
    let apks: Vec<_> = app.apks.iter().map(|apk| blobs.get(apk)).try_collect()?;
    Graph::build(&apks, &drover_analysis::Settings::default())
}

impl Knowledge {
    /// `droidgraph` is the user's own model.
    pub(crate) fn new(
        app: &App,
        goal: Option<&Goal>,
        droidgraph: Option<&Digest>,
        methods: Vec<String>,
        blobs: &dyn Blobs,
    ) -> Result<Self> {
        let mut known = match graph(app, blobs) {
            Ok(graph) => Self::of(&graph, goal.and_then(|goal| goal.trace.as_ref())),
            // A phone may well run what the analysis cannot read.
            Err(error) => {
                tracing::warn!("{} is explored without its graph: {error:#}", app.package);
                Self::default()
            }
        };
        if let Some(droidgraph) = droidgraph {
            known.model = Some(Model::from_droidgraph(&blobs.get(droidgraph)?)?);
        }
        let method = |name: String| {
            let distance = known.guide.as_ref().and_then(|guide| guide.method(&name));
            Method { is_own: !is_library(&name), distance, name }
        };
        Ok(Self { methods: methods.into_iter().map(method).collect(), goal: goal.cloned(), ..known })
    }

    fn of(graph: &Graph, trace: Option<&Trace>) -> Self {
        let crash = trace.and_then(|trace| Crash::find(graph, trace, None).ok());
        let guide = crash.map(|crash| Guide::new(graph, &crash));
        let near = guide.iter().flat_map(|guide| guide.constants().iter().take(MAX_CONSTANTS / 2).cloned());
        let texts = near.chain(graph.constants()).map(|constant| match constant {
            Constant::Text(text) => text,
            Constant::Number(number) => number.to_string(),
        });
        let texts = texts.filter(|text| (1..=MAX_CONSTANT_BYTES).contains(&text.len()));
        Self {
            constants: texts.unique().take(MAX_CONSTANTS).collect(),
            launcher: graph.launcher().map(str::to_owned),
            labels: graph.labels(),
            model: Some(Model::of(graph)),
            guide,
            ..Self::default()
        }
    }

    pub(crate) fn method(&self, number: u32) -> Option<&Method> {
        self.methods.get(number as usize)
    }

    pub(crate) fn has_coverage(&self) -> bool {
        !self.methods.is_empty()
    }
}
