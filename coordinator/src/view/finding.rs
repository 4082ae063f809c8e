//! A finding as a row of a list.

use drover_common::finding::{FailureKind, Finding, FindingId, Runs};
use drover_common::store::Store;
use indicatif::HumanCount;
use serde::Serialize;

use super::text;
use crate::catalogue::Catalogue;
use crate::folder;

#[derive(Clone, Debug, Serialize)]
pub struct FindingSummary {
    pub id: FindingId,
    pub kind: FailureKind,
    pub title: String,
    /// Its occurrences in the campaign that was asked about, or else in all.
    pub count: u64,
    pub total_count: u64,
    pub culprits: Vec<String>,
    /// The link that it was marked with, which may be empty.
    pub known: Option<String>,
    pub confirmed: Option<Runs>,
    pub reduced: bool,
    pub engine: String,
    /// The test and the target of its best sample.
    pub test: String,
    pub target: String,
    pub folder: String,
    #[serde(flatten)]
    pub particulars: Option<crate::kind::Particulars>,
}

impl FindingSummary {
    pub fn of(store: &Store, finding: &Finding, campaign: Option<&str>) -> Self {
        let (failure, analysis) = (&finding.best().failure, finding.best().analysis.as_ref());
        Self {
            id: finding.id.clone(),
            kind: failure.kind,
            title: finding.title().to_owned(),
            count: finding.count_in(campaign),
            total_count: finding.count(),
            culprits: analysis.map(|analysis| analysis.culprits.clone()).unwrap_or_default(),
            known: finding.known.clone(),
            confirmed: analysis.map(|analysis| analysis.confirmed),
            reduced: finding.is_settled(),
            engine: finding.engine.clone(),
            test: failure.test.clone(),
            target: failure.target.clone(),
            particulars: crate::kind::Particulars::of(finding),
            folder: store.address_of(&folder::key(&finding.id)),
        }
    }

    pub fn all(store: &Store, catalogue: &Catalogue) -> Vec<Self> {
        catalogue.list(None).into_iter().map(|finding| Self::of(store, finding, None)).collect()
    }

    /// How far it has come, in a word.
    pub fn standing(&self) -> &'static str {
        match self.confirmed {
            _ if self.known.is_some() => "known",
            _ if self.reduced => "reduced",
            Some(Runs { failed: 0, .. }) => "unconfirmed",
            Some(_) => "confirmed",
            None => "untriaged",
        }
    }

    pub fn row(&self) -> [String; 5] {
        let Self { id, kind, count, title, .. } = self;
        [
            id.clone(),
            kind.to_string(),
            HumanCount(*count).to_string(),
            self.standing().to_owned(),
            title.clone(),
        ]
    }
}

pub const HEADER: [&str; 5] = ["ID", "KIND", "COUNT", "STATE", "TITLE"];

pub fn table(findings: &[FindingSummary]) -> String {
    text::table(HEADER, findings.iter().map(FindingSummary::row))
}
