//! What a search leaves for the reporter: the steps with their sentences, a comment, and ReCDroid's three files.

use std::collections::BTreeSet;
use std::io;

use anyhow::Result;
use drover_android::ui::Screen;
use drover_common::blob::{Blobs, Files};
use drover_common::finding::FailureKind;
use itertools::Itertools;
use quick_xml::Writer;
use quick_xml::events::BytesText;

use crate::bug::{Bug, Recording};
use crate::report::matching::Face;
use crate::report::{BugReport, Value, Verb};
use crate::script::{Action, Plain, Step, Touch};
use crate::session::Session;
use crate::task::Subject;
use crate::triage::{illustrate, plain_text};

pub(crate) struct Reproduction {
    pub bug: Bug,
    /// The minimal script, if there is a report to compare it with.
    pub(super) done: Vec<Done>,
}

/// A step, with what it was done to and why.
pub(super) struct Done {
    pub step: Step,
    pub face: Face,
    class: String,
    activity: String,
    /// The report's step that it carries out.
    pub source: Option<usize>,
    /// Whether that step names its widget, or its text.
    pub is_named: bool,
}

impl Done {
    pub(super) fn new(step: &Step, screen: &Screen) -> Self {
        let selector = match &step.action {
            Action::Touch(_, widgets) => widgets.last(),
            Action::Type { field, .. } | Action::TypeSecret { field, .. } => Some(field),
            _ => None,
        };
        let index = selector.and_then(|selector| selector.matches(screen).nth(selector.nth - 1));
        let index = index.map(|index| crate::strategy::look::taker(screen, index));
        Self {
            step: step.clone(),
            face: index.map(|index| Face::of(screen, index)).unwrap_or_default(),
            class: index.map(|index| screen.widgets[index].class.clone()).unwrap_or_default(),
            activity: screen.activity.clone().unwrap_or_default(),
            source: None,
            is_named: false,
        }
    }
}

/// How far a search that found nothing has come.
pub(crate) fn shortfall(report: &BugReport, followed: &BTreeSet<usize>) -> String {
    let count =
        format!("{} of the report's {} steps were carried out", followed.len(), report.instructions.len());
    match report.instructions.iter().enumerate().find(|(index, _)| !followed.contains(index)) {
        Some((index, step)) => {
            format!("{count}; nothing matched step {}, `{step}`, from \"{}\"", index + 1, step.sentence)
        }
        None => format!("{count}, and the crash did not come"),
    }
}

impl Reproduction {
    pub(crate) fn steps(&self) -> Vec<Step> {
        self.done.iter().map(|one| one.step.clone()).collect()
    }

    pub(crate) fn files(
        &self,
        report: &BugReport,
        subject: &Subject,
        session: &mut Session,
        blobs: &dyn Blobs,
    ) -> Result<Files> {
        let (steps, device) = (self.steps(), session.device());
        let source = |one: &Done| {
            one.source.map(|index| format!("From the report: {}", report.instructions[index].sentence))
        };
        let notes = self.done.iter().map(source).collect_vec();
        let mut files = illustrate(session, &steps, &notes, &self.bug, blobs)?;
        let script = Recording::new(subject, &self.bug, &steps, &device).particulars.script;
        for (name, bytes) in [
            ("comment.md", self.comment(&script, &device).into_bytes()),
            ("script.txt", script.into_bytes()),
            ("nlp.xml", document(|xml| nlp(xml, report))?),
            ("run.xml", document(|xml| self.run(xml))?),
            ("record.xml", document(|xml| self.record(xml))?),
        ] {
            files.insert(name.to_owned(), blobs.put(&bytes)?);
        }
        Ok(files)
    }

    fn comment(&self, script: &str, device: &str) -> String {
        let steps = (1..)
            .zip(&self.done)
            .map(|(number, one)| format!("{number}. {}", plain_text(&one.step.in_words())));
        // Indented, no text of the app's can end the block.
        let block = |text: &str| text.lines().map(|line| format!("    {line}")).join("\n");
        format!(
            "This can be reproduced from a fresh install:\n\n{}\n\nThe app then {}:\n\n{}\n\nDevice: {}\n\n\
             To see it again, save this as `script.txt` and run `coord app replay script.txt --apk app.apk`:\n\n{}\n",
            steps.format("\n"),
            if self.bug.kind == FailureKind::Hang { "stops responding" } else { "crashes" },
            block(&self.bug.trace.to_string()),
            plain_text(device),
            block(script),
        )
    }

    /// The steps that reproduce the crash.
    fn run(&self, xml: &mut Xml) -> io::Result<()> {
        let rotates = self.done.iter().any(|one| one.step.action == Action::Plain(Plain::Rotate));
        let run =
            xml.create_element("Run").with_attribute(("Rotate", if rotates { "True" } else { "False" }));
        run.write_inner_content(|xml| {
            for (number, one) in (1..).zip(&self.done) {
                numbered(xml, "step", number, |xml| {
                    leaf(xml, "classname", &one.activity)?;
                    node(xml, "androidid", |xml| leaf(xml, "ownText", &one.face.id))?;
                    leaf(xml, "viewtext", &one.face.label)?;
                    match &one.step.action {
                        Action::Type { text, .. } => {
                            leaf(xml, "Actiontype", "EditText").and(leaf(xml, "typeWhat", text))
                        }
                        Action::Touch(touch, _) => leaf(xml, "Actiontype", &one.class).and(leaf(
                            xml,
                            "clicktype",
                            if *touch == Touch::LongPress { "long" } else { "short" },
                        )),
                        Action::Plain(Plain::Launch) => leaf(xml, "Actiontype", "Noaction"),
                        _ => leaf(xml, "Actiontype", &one.step.to_string()),
                    }
                })?;
            }
            Ok(())
        })
        .map(drop)
    }

    /// The screens on the way, each with the widgets that were used on it.
    fn record(&self, xml: &mut Xml) -> io::Result<()> {
        let graph = xml
            .create_element("GraphEvent")
            .with_attribute(("eventCount", self.done.len().to_string().as_str()));
        graph
            .write_inner_content(|xml| {
                node(xml, "Typed", |xml| {
                    self.done.iter().try_for_each(|one| match &one.step.action {
                        Action::Type { text, .. } => leaf(xml, "ID", text),
                        _ => Ok(()),
                    })
                })?;
                node(xml, "Classitem", |xml| {
                    (0..).zip(self.done.chunk_by(|one, next| one.activity == next.activity)).try_for_each(
                        |(number, steps)| {
                            let used = (1..).zip(steps.iter().filter(|one| !one.class.is_empty()));
                            numbered(xml, "ID", number, |xml| {
                                leaf(
                                    xml,
                                    "Classname",
                                    steps[0].activity.rsplit('.').next().unwrap_or_default(),
                                )?;
                                node(xml, "Easyoperate", |xml| {
                                    used.into_iter().try_for_each(|(number, one)| widget(xml, number, one))
                                })
                            })
                        },
                    )
                })
            })
            .map(drop)
    }
}

type Xml = Writer<Vec<u8>>;

fn document(content: impl FnOnce(&mut Xml) -> io::Result<()>) -> Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_vec(), ' ', 2);
    content(&mut xml)?;
    Ok(xml.into_inner())
}

fn leaf(xml: &mut Xml, name: &str, text: &str) -> io::Result<()> {
    xml.create_element(name)
        .write_text_content(BytesText::new(&text.replace(char::is_control, " ")))
        .map(drop)
}

fn node(xml: &mut Xml, name: &str, content: impl FnOnce(&mut Xml) -> io::Result<()>) -> io::Result<()> {
    xml.create_element(name).write_inner_content(content).map(drop)
}

fn numbered(
    xml: &mut Xml,
    name: &str,
    id: usize,
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    xml.create_element(name)
        .with_attribute(("id", id.to_string().as_str()))
        .write_inner_content(content)
        .map(drop)
}

fn widget(xml: &mut Xml, number: usize, one: &Done) -> io::Result<()> {
    numbered(xml, "runableID", number, |xml| {
        leaf(xml, "viewclass", &one.class)?;
        node(xml, "androidid", |xml| leaf(xml, "ownText", &one.face.id))?;
        leaf(xml, "viewtext", &one.face.label)
    })
}

/// The steps as they were understood.
fn nlp(xml: &mut Xml, report: &BugReport) -> io::Result<()> {
    let items = |xml: &mut Xml, text: &str| {
        text.split_whitespace()
            .enumerate()
            .try_for_each(|(index, word)| leaf(xml, &format!("item{index}"), word))
    };
    let phrase = |xml: &mut Xml, name: &str, text: &str| {
        node(xml, name, |xml| node(xml, "ID0", |xml| items(xml, text)))
    };
    let sentences = report.instructions.iter().map(|step| &step.sentence).dedup().collect_vec();
    node(xml, "Steps", |xml| {
        report.instructions.iter().enumerate().try_for_each(|(index, step)| {
            node(xml, &format!("Step{index}"), |xml| {
                node(xml, "sentence", |xml| items(xml, &step.sentence))?;
                leaf(
                    xml,
                    "sentenceid",
                    &sentences.iter().position(|it| **it == step.sentence).unwrap_or(0).to_string(),
                )?;
                match &step.verb {
                    Verb::Type(value) => {
                        leaf(xml, "type", "input")?;
                        phrase(xml, "typewhere", &step.target)?;
                        phrase(xml, "typewhat", if let Value::Text(text) = value { text } else { "" })
                    }
                    verb if verb.needs_widget() => {
                        leaf(xml, "type", "click")?;
                        leaf(xml, "clicktimes", if *verb == Verb::DoubleTap { "True" } else { "False" })?;
                        leaf(xml, "clicktype", if *verb == Verb::LongPress { "long" } else { "None" })?;
                        phrase(xml, "clickwhere", &step.target)
                    }
                    key => leaf(xml, "type", &key.to_string()),
                }
            })
        })
    })
}
