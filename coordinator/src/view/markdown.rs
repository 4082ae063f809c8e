//! The reports in a finding's folder and in tarballs. They name no store, since they are passed on.

use itertools::Itertools;

use super::builds::{TRIAL_HEADER, Trial};
use super::campaign::CampaignSummary;
use super::finding::{self, FindingSummary};
use super::report::FindingReport;
use super::text::{counted, one_line, printable};
use crate::folder::REPORT;

pub fn finding(report: &FindingReport) -> String {
    let mut blocks = vec![
        format!("# {}", escaped(&report.summary.title)),
        facts([["finding".to_owned(), report.summary.id.clone()]].iter().chain(&report.facts)),
    ];
    if report.can_be_run() {
        blocks.push(
            "`./run.sh` needs only the VM. It exits non-zero while the bug is there, and 0 once it is gone."
                .into(),
        );
    }
    for (path, text) in &report.excerpts {
        let extension =
            path.rsplit('.').next().filter(|extension| extension.chars().all(char::is_alphanumeric));
        blocks.extend([format!("## {}", escaped(path)), fenced(extension.unwrap_or_default(), text)]);
    }
    if let Some(difference) = &report.difference {
        blocks.extend(["## Output (- expected, + actual)".to_owned(), fenced("diff", difference)]);
    }
    for branch in &report.branches {
        blocks.push(format!("## {}", escaped(&branch.heading())));
        blocks.push(table(
            TRIAL_HEADER,
            branch.builds.iter().map(|trial| Trial::row(trial).map(|cell| escaped(&cell))),
        ));
    }
    blocks.extend([
        "## Files".to_owned(),
        report.files.iter().map(|path| format!("- {}", escaped(path))).join("\n"),
    ]);
    blocks.join("\n\n") + "\n"
}

/// It links to each finding's report, in a folder beside it.
pub fn campaign(summary: &CampaignSummary) -> String {
    let row = |found: &FindingSummary| {
        let mut row = found.row().map(|cell| escaped(&cell));
        row[0] = format!("[{0}]({0}/{REPORT})", found.id);
        row
    };
    let mut blocks = vec![
        format!("# Campaign {}: {}", escaped(&summary.campaign), summary.state),
        facts(&summary.facts()),
        format!("## {}", counted(summary.findings.len() as u64, "finding")),
    ];
    blocks.extend(
        (!summary.findings.is_empty()).then(|| table(finding::HEADER, summary.findings.iter().map(row))),
    );
    blocks.join("\n\n") + "\n"
}

fn facts<'a>(facts: impl IntoIterator<Item = &'a [String; 2]>) -> String {
    facts.into_iter().map(|[label, value]| format!("- **{}:** {}", escaped(label), escaped(value))).join("\n")
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let lines = [header, ["---"; N]].into_iter().map(|cells| cells.map(str::to_owned)).chain(rows);
    lines.map(|cells| format!("| {} |", cells.join(" | "))).join("\n")
}

/// Text for the middle of a line, where it can open no tag, link, emphasis or cell.
fn escaped(text: &str) -> String {
    let line = one_line(text).chars().collect_vec();
    // An underscore within a word, as in the VM's own names, is no emphasis.
    let is_inside_word = |at: usize| {
        at > 0 && line[at - 1].is_alphanumeric() && line.get(at + 1).is_some_and(|c| c.is_alphanumeric())
    };
    let is_special = |at: usize, c: char| r"\`*[]<>|&~".contains(c) || c == '_' && !is_inside_word(at);
    line.iter()
        .enumerate()
        .flat_map(|(at, &c)| is_special(at, c).then_some('\\').into_iter().chain([c]))
        .collect()
}

/// The fence is longer than any in the text.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", printable(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_programs_text_stays_text() {
        assert_eq!(escaped("<b>|[x](y)\n# _a_ do_it"), r"\<b\>\|\[x\](y) # \_a\_ do_it");
        assert_eq!(fenced("txt", "```\n<b>"), "````txt\n```\n<b>\n````");
    }
}
