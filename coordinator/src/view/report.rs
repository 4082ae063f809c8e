//! All that is known about one finding.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use drover_common::campaign::CampaignId;
use drover_common::finding::{Finding, Sample};
use drover_common::store::Store;
use drover_common::target::Build;
use futures::future::try_join_all;
use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use super::builds::{Branch, TRIAL_HEADER, Trial};
use super::finding::FindingSummary;
use super::text::{columns, command, counted, indented, one_line, table};
use crate::folder;

/// What a report quotes of a file; the folder has the rest.
const QUOTED_LINES: usize = 80;
const QUOTED_COLUMNS: usize = 240;
const QUOTED_DIFFERENCES: usize = 5;
const QUOTED_FILES: usize = 12;
/// The folders in which engines keep a failing case.
const ORIGINAL: &str = "original/";
const REDUCED: &str = "reduced/";
const OUTPUTS: [&str; 2] = ["expected.txt", "actual.txt"];

#[derive(Serialize)]
pub struct FindingReport {
    #[serde(flatten)]
    pub summary: FindingSummary,
    /// Labelled facts for people, in order.
    pub facts: Vec<[String; 2]>,
    /// Occurrences by campaign.
    pub campaigns: BTreeMap<CampaignId, u64>,
    pub signatures: Vec<String>,
    pub branches: Vec<Branch>,
    /// The start of the reduced test and of the VM's description, by path.
    pub excerpts: BTreeMap<String, String>,
    /// The first lines in which the outputs differ: the expected one after `-`, the actual one after `+`.
    pub difference: Option<String>,
    pub files: Vec<String>,
    pub samples: Vec<SampleRow>,
    #[serde(skip)]
    store: Store,
}

#[derive(Serialize)]
pub struct SampleRow {
    pub number: usize,
    pub campaign: CampaignId,
    pub test: String,
    pub target: String,
    pub title: String,
}

impl SampleRow {
    fn of((number, Sample { occurrence, failure, analysis }): (usize, &Sample)) -> Self {
        let title = analysis.as_ref().map_or(&failure.title, |analysis| &analysis.title).clone();
        let (test, target) = (failure.test.clone(), failure.target.clone());
        Self { number, campaign: occurrence.campaign.clone(), test, target, title }
    }

    fn row(&self) -> [String; 5] {
        [
            self.number.to_string(),
            self.campaign.clone(),
            self.test.clone(),
            self.target.clone(),
            self.title.clone(),
        ]
    }
}

impl FindingReport {
    pub async fn read(store: &Store, finding: &Finding, builds: &[Build]) -> Result<Self> {
        let files = folder::files(finding);
        let is_reduced = files.keys().any(|path| path.starts_with(REDUCED));
        let case = if is_reduced { REDUCED } else { ORIGINAL };
        let is_quoted = |path: &str| match path.strip_prefix(case) {
            Some(name) if OUTPUTS.contains(&name) || name == "vm.txt" => true,
            Some(name) => is_reduced && !name.starts_with('.') && !name.ends_with(".log"),
            None => false,
        };
        let quoted = files.iter().filter(|(path, _)| is_quoted(path)).take(QUOTED_FILES);
        let quoted = quoted.map(|(path, digest)| (path.clone(), *digest)).collect_vec();
        let blobs = try_join_all(quoted.iter().map(|(_, digest)| store.blob(digest))).await?;
        let texts = blobs.iter().map(|bytes| String::from_utf8_lossy(bytes));
        let mut texts: BTreeMap<_, _> = quoted.into_iter().map(|(path, _)| path).zip(texts).collect();
        let [expected, actual] = OUTPUTS.map(|path| texts.remove(&format!("{case}{path}")));
        texts.retain(|_, text| !text.contains('\0'));

        let summary = FindingSummary::of(store, finding, None);
        Ok(Self {
            facts: facts(finding, &summary),
            campaigns: finding.counts.clone(),
            signatures: finding.signatures.iter().cloned().collect(),
            branches: Branch::all(finding, builds),
            excerpts: texts.into_iter().map(|(path, text)| (path, excerpt(&text))).collect(),
            difference: expected.zip(actual).and_then(|(expected, actual)| difference(&expected, &actual)),
            files: files.into_keys().collect(),
            samples: (1..).zip(&finding.samples).map(SampleRow::of).collect(),
            store: store.clone(),
            summary,
        })
    }

    pub fn can_be_run(&self) -> bool {
        self.files.iter().any(|path| path == "run.sh")
    }
}

fn facts(finding: &Finding, summary: &FindingSummary) -> Vec<[String; 2]> {
    let seen = format!(
        "{} in {}",
        counted(finding.count(), "time"),
        counted(finding.counts.len() as u64, "campaign")
    );
    let own = [
        ("kind", Some(summary.kind.to_string())),
        ("known", summary.known.as_ref().map(|link| if link.is_empty() { "yes" } else { link }.to_owned())),
        ("seen", Some(seen)),
        ("test", Some(format!("{}, on {}", summary.test, summary.target))),
        ("fails in", summary.confirmed.map(|runs| runs.to_string())),
        ("culprits", (!summary.culprits.is_empty()).then(|| summary.culprits.join(", "))),
    ];
    let own = own.into_iter().filter_map(|(label, value)| Some([label.to_owned(), value?]));
    let engines = finding.best().analysis.iter().flat_map(|analysis| analysis.facts.clone());
    own.chain(engines.map(Into::into)).collect()
}

fn clipped(line: &str) -> String {
    match line.char_indices().nth(QUOTED_COLUMNS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

fn excerpt(text: &str) -> String {
    let mut lines = text.lines();
    let start = lines.by_ref().take(QUOTED_LINES).map(clipped).collect_vec();
    let rest = Some(lines.count() as u64).filter(|count| *count > 0);
    start.into_iter().chain(rest.map(|count| format!("… and {}", counted(count, "more line")))).join("\n")
}

fn difference(expected: &str, actual: &str) -> Option<String> {
    let pairs = (1..).zip(expected.lines().zip_longest(actual.lines()).map(EitherOrBoth::left_and_right));
    let describe = |(number, (expected, actual)): (u64, (Option<&str>, Option<&str>))| {
        let sides = [('-', expected), ('+', actual)].into_iter();
        let sides = sides.filter_map(|(sign, line)| Some(format!("{sign}{}", clipped(line?)))).join("\n");
        format!("@@ line {number}\n{sides}")
    };
    let differing = pairs.filter(|(_, (expected, actual))| expected != actual).take(QUOTED_DIFFERENCES);
    Some(differing.map(describe).join("\n")).filter(|text| !text.is_empty())
}

impl fmt::Display for FindingReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let FindingSummary { id, title, folder, .. } = &self.summary;
        let mut section =
            |heading: &str, body: &str| writeln!(f, "{}\n{}", one_line(heading), indented(body));
        section(&format!("{id}: {title}"), &columns(self.facts.clone()))?;
        for branch in &self.branches {
            section(&branch.heading(), &table(TRIAL_HEADER, branch.builds.iter().map(Trial::row)))?;
        }
        for (path, text) in &self.excerpts {
            section(path, text)?;
        }
        if let Some(difference) = &self.difference {
            section("Output (- expected, + actual)", difference)?;
        }
        if self.samples.len() > 1 {
            let header = ["N", "CAMPAIGN", "TEST", "TARGET", "TITLE"];
            section("Samples", &table(header, self.samples.iter().map(SampleRow::row)))?;
        }
        section(
            &format!("Files in {folder}"),
            &self
                .files
                .iter()
                .map(String::as_str)
                .filter(|path| !path.contains("/."))
                .chain([folder::REPORT])
                .join("  "),
        )?;
        let run = if self.can_be_run() { "run.sh shows it again, and " } else { "" };
        writeln!(f, "{run}`{}` packs it.", command(&self.store, &format!("pull {id}")))
    }
}
