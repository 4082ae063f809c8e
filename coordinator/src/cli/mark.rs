//! `coord mark`.

use anyhow::Result;
use drover_common::finding::Finding;
use drover_common::refuse;
use itertools::Itertools;

use super::context::Context;
use crate::catalogue::{Batch, Catalogue, Edit};
use crate::folder;
use crate::view::finding::{self, FindingSummary};

#[derive(clap::Subcommand)]
pub(super) enum Mark {
    /// These are one bug. The first keeps its id, and the other ids lead to it
    Merge {
        #[arg(value_name = "FINDING", num_args = 2.., required = true)]
        findings: Vec<String>,
    },
    /// This is several bugs. Undoes merges, or takes samples out; triage will not merge the parts again
    Split {
        #[arg(value_name = "FINDING", required = true)]
        findings: Vec<String>,

        /// Make one new finding of these samples, by their numbers in `coord show`
        #[arg(long = "sample", value_name = "N", value_delimiter = ',')]
        samples: Vec<usize>,
    },
    /// These are tracked elsewhere, and no longer count in the exit status
    Known {
        #[arg(value_name = "FINDING", required = true)]
        findings: Vec<String>,

        /// Where they are tracked
        #[arg(long, value_name = "URL")]
        link: Option<String>,

        /// Make them count again
        #[arg(long, conflicts_with = "link")]
        undo: bool,
    },
}

impl Mark {
    pub(super) async fn run(self, context: &Context) -> Result<()> {
        let store = context.existing_store().await?;
        let mut log = Catalogue::open(&store).await?;
        let before = log.state().clone();
        Catalogue::append(&mut log, &Batch { source: None, edits: self.edits(&before)? }).await?;

        let (after, builds) = (log.state(), store.builds().await?);
        let changed = after.changed_since(&before);
        folder::keep(&store, after, &changed, &builds).await?;
        let changed = changed.iter().filter_map(|id| after.get(id)).unique_by(|finding| &finding.id);
        let changed = changed.map(|finding| FindingSummary::of(&store, finding, None)).collect_vec();
        context.answer_with(&changed, finding::table(&changed))
    }

    fn edits(&self, catalogue: &Catalogue) -> Result<Vec<Edit>> {
        let (Self::Merge { findings } | Self::Split { findings, .. } | Self::Known { findings, .. }) = self;
        let findings: Vec<_> = findings.iter().map(|typed| catalogue.find(typed)).try_collect()?;
        let findings = findings.into_iter().unique_by(|finding| &finding.id).collect_vec();
        match self {
            Self::Merge { .. } => merge(&findings),
            Self::Split { samples, .. } if samples.is_empty() => {
                findings.iter().map(|finding| split_signatures(catalogue, finding)).collect()
            }
            Self::Split { samples, .. } => Ok(vec![split_samples(&findings, samples)?]),
            Self::Known { link, undo, .. } => {
                let link = (!undo).then(|| link.clone().unwrap_or_default());
                Ok(findings
                    .iter()
                    .map(|found| Edit::Known { finding: found.id.clone(), link: link.clone() })
                    .collect())
            }
        }
    }
}

fn merge(findings: &[&Finding]) -> Result<Vec<Edit>> {
    let [into, others @ ..] = findings else { refuse!("name the findings to merge") };
    if others.is_empty() {
        refuse!("these are one finding already, {}", into.id);
    }
    if let Some(other) = others.iter().find(|other| other.engine != into.engine) {
        refuse!("{} is a {} finding, and {} a {} one", into.id, into.engine, other.id, other.engine);
    }
    Ok(others.iter().map(|other| Edit::Merge { finding: other.id.clone(), into: into.id.clone() }).collect())
}

fn split_signatures(catalogue: &Catalogue, finding: &Finding) -> Result<Edit> {
    let (edit, mut trial) = (Edit::SplitSignatures(finding.id.clone()), catalogue.clone());
    trial.edit(&edit);
    if trial.changed_since(catalogue).len() < 2 {
        refuse!(
            "all samples of {0} have one signature: choose some with --sample, as `coord show {0}` numbers them",
            finding.id
        );
    }
    Ok(edit)
}

fn split_samples(findings: &[&Finding], numbers: &[usize]) -> Result<Edit> {
    let [finding] = findings else { refuse!("--sample takes the samples of one finding") };
    let mut samples = Vec::new();
    for number in numbers.iter().unique() {
        match number.checked_sub(1).and_then(|index| finding.samples.get(index)) {
            Some(sample) => samples.push(sample.occurrence.clone()),
            None => refuse!("{} has samples 1 to {}", finding.id, finding.samples.len()),
        }
    }
    if samples.len() == finding.samples.len() {
        refuse!("that would leave {} without a sample", finding.id);
    }
    Ok(Edit::SplitSamples { finding: finding.id.clone(), samples })
}
