//! `coord weekly`.

use std::path::PathBuf;

use anyhow::Result;
use drover_common::refuse;
use drover_common::store::{Store, check_name};
use itertools::Itertools;
use jiff::Timestamp;

use super::campaign::{Draft, Machine, Wish};
use super::context::{Context, remark};
use super::pull::write_whole;
use super::{Exit, blocking, run, submit};
use crate::builds::{Import, Naming};
use crate::kind::{Kinds, Options};
use crate::pages::Folder;
use crate::record::CampaignView;
use crate::review::Review;
use crate::weekly::{self, Run};

const DEFAULT_SERIES: &str = "weekly";

#[derive(clap::Args)]
pub(super) struct Weekly<K: Kinds> {
    #[command(flatten)]
    wish: Wish<K>,

    /// Hand it to the store's cluster and wait, in place of running it here
    #[arg(long, global = true)]
    cluster: bool,

    /// First register what is new in this tree of builds, as `coord builds add` does
    #[arg(long, value_name = "DIR", global = true)]
    add_builds: Option<PathBuf>,

    /// Test the newest build of this branch. Repeat it for more [default: every branch]
    #[arg(long, global = true)]
    branch: Vec<String>,

    /// Start another run even if the last has only just finished on the same builds
    #[arg(long, global = true)]
    again: bool,

    /// Write the result as JUnit XML
    #[arg(long, value_name = "FILE", global = true)]
    junit: Option<PathBuf>,

    /// Write the run's pages to this folder, as `coord report` does
    #[arg(short, long, value_name = "DIR", global = true)]
    output: Option<PathBuf>,

    /// Exit 0 in spite of findings, for a scheduler that repeats a job which fails
    #[arg(long, global = true)]
    exit_zero: bool,

    #[command(flatten)]
    machine: Machine,
}

impl<K: Kinds> Weekly<K> {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let draft = self.wish.draft()?;
        let mut draft = Draft { machine: self.machine.or(draft.machine), ..draft };
        let pages = self.output.as_deref().map(Folder::check).transpose()?;
        let store = context.working_store().await?;
        if let Some(tree) = self.add_builds {
            let naming = Naming { name: None, branch: None, order: None };
            let import = Import::new(&context.engines, &store, naming, |text| remark(text))?;
            blocking(move || import.add(&tree)).await?;
        }
        draft.options.rerun();
        aim_at_newest(&store, &mut *draft.options, &self.branch).await?;

        let series = draft.terms.name.as_deref().unwrap_or(DEFAULT_SERIES);
        let targets = draft.options.vms().into_iter().chain(draft.options.devices()).collect_vec();
        let (id, has_started) = choose(&store, series, &targets, self.again).await?;
        check_name("campaign", &id)?;
        draft.terms.name = Some(id.clone());
        let muted = Context { is_muted: true, ..context.clone() };
        let ending = match (has_started, self.cluster) {
            (true, _) => run::resume(&muted, &id, true, draft.machine).await,
            (false, true) => submit::start(&muted, draft, true).await,
            (false, false) => run::start(&muted, draft).await,
        };

        // A run that has failed is reported too, unless it never came to be.
        let review = match Review::read(&store, &id).await {
            Ok(review) => review,
            Err(error) => return ending.and(Err(error)),
        };
        context.answer(&review)?;
        if let Some(pages) = pages {
            remark(format_args!("The pages start at {}", pages.fill(&store, Some(&id)).await?.display()));
        }
        if let Some(file) = self.junit {
            std::path::absolute(&file)?.parent().map(std::fs::create_dir_all).transpose()?;
            write_whole(&file, crate::junit::render(&review)?.as_bytes())?;
        }
        Ok(match ending? {
            Exit::Findings if self.exit_zero => Exit::Clean,
            exit => exit,
        })
    }
}

/// Leaves alone a campaign that names its own targets. With no builds, the JDK on PATH is tested.
async fn aim_at_newest(store: &Store, options: &mut dyn Options, branches: &[String]) -> Result<()> {
    let Some(vms) = options.vms_mut().filter(|vms| vms.is_empty()) else {
        if !branches.is_empty() {
            refuse!("--branch chooses among the registered builds, and this campaign names its own targets");
        }
        return Ok(());
    };
    let builds = store.builds().await?;
    if let Some(branch) = branches.iter().find(|branch| builds.iter().all(|build| build.branch != **branch)) {
        refuse!("there is no build of the branch {branch}; `coord builds list` shows them");
    }
    *vms =
        weekly::newest(builds.iter().filter(|build| branches.is_empty() || branches.contains(&build.branch)));
    Ok(())
}

/// This job's campaign, and whether it has started already.
async fn choose(store: &Store, series: &str, targets: &[String], again: bool) -> Result<(String, bool)> {
    let (latest, now) = (Run::all(series, store.campaign_ids().await?).into_iter().next(), Timestamp::now());
    if let Some(latest) = &latest {
        let view = CampaignView::open(store, &latest.to_string()).await?;
        if weekly::is_current(&view, targets, now) && !(again && view.state().has_ended()) {
            if view.state().is_final() {
                remark(format_args!(
                    "{latest} has only just tested the same builds; --again starts another run."
                ));
            }
            return Ok((latest.to_string(), true));
        }
    }
    Ok((Run::next(series, latest.as_ref(), now).to_string(), false))
}
