//! A campaign as JUnit XML: one case for the campaign itself, and one for each finding.

use anyhow::Result;
use askama::Template;
use drover_common::unit::Lane;

use crate::record::State;
use crate::review::{Fate, Review};
use crate::view::finding::FindingSummary;
use crate::view::text::{command, counted, printable};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Flaw {
    Failure,
    Error,
    Skipped,
}

struct Case {
    class: String,
    /// Stays the same from week to week, so that a CI system can follow it.
    name: String,
    flaw: Option<(Flaw, String)>,
    output: String,
}

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suite<'a> {
    review: &'a Review,
    cases: Vec<Case>,
}

impl Suite<'_> {
    fn count(&self, wanted: Flaw) -> usize {
        self.cases.iter().filter(|case| matches!(case.flaw, Some((flaw, _)) if flaw == wanted)).count()
    }
}

pub(crate) fn render(review: &Review) -> Result<String> {
    let groups = review.groups().into_iter();
    let findings = groups
        .flat_map(|(fate, findings)| findings.iter().map(move |found| finding_case(review, fate, found)));
    let xml =
        Suite { review, cases: [campaign_case(review)].into_iter().chain(findings).collect() }.render()?;
    // XML has no way to write these, not even as references.
    Ok(printable(&xml).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}") + "\n")
}

fn campaign_case(review: &Review) -> Case {
    let summary = &review.summary;
    let lost = summary.set_aside.iter().filter(|unit| unit.lane == Lane::Fuzz).count() as u64;
    let problem = match (&summary.fault, summary.state) {
        (Some(fault), _) => Some(fault.to_string()),
        (None, State::Finished) => (lost > 0).then(|| format!("{} could not be run", counted(lost, "unit"))),
        (None, state) => Some(format!("the campaign is {state}")),
    };
    Case {
        class: format!("drover.{}", summary.kind),
        name: "campaign".to_owned(),
        flaw: problem.map(|problem| (Flaw::Error, problem)),
        output: review.to_string(),
    }
}

fn finding_case(review: &Review, fate: Fate, finding: &FindingSummary) -> Case {
    let FindingSummary { id, kind, title, engine, .. } = finding;
    let flaw = match (fate, &finding.known) {
        (Fate::Fixed, _) => None,
        (Fate::NotRetested, _) => Some((Flaw::Skipped, format!("{fate}: {title}"))),
        (_, Some(link)) => Some((Flaw::Skipped, format!("Known: {title} {link}"))),
        (_, None) => Some((Flaw::Failure, format!("{fate}: {title}"))),
    };
    let show = command(&review.summary.store, &format!("show {id}"));
    Case {
        class: format!("drover.{engine}.{kind}"),
        name: id.clone(),
        flaw,
        output: format!("{fate}: {title}\n{show}"),
    }
}
