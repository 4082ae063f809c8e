//! Reads the XML in which `uiautomator` and the agent describe the screen.

use anyhow::{Context, Result};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::ui::{Ability, Bounds, Widget};

/// Of `InputType`. A dump tells no more about a field than whether it is a password.
const TYPE_TEXT: u32 = 0x01;
const TYPE_PASSWORD: u32 = 0x81;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub package: String,
    /// Never empty: its root comes first.
    pub widgets: Vec<Widget>,
}

impl Window {
    pub fn bounds(&self) -> Bounds {
        self.widgets[0].bounds
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dump {
    /// In no particular order.
    pub windows: Vec<Window>,
    /// In quarter turns.
    pub rotation: u8,
}

impl Dump {
    pub fn read(xml: &str) -> Result<Self> {
        let (mut reader, mut dump, mut depth) = (Reader::from_str(xml), Self::default(), 0u16);
        loop {
            let event = reader.read_event()?;
            match &event {
                Event::Start(node) | Event::Empty(node) if node.name().as_ref() == "node" => {
                    let (package, widget) = widget(node, depth)?;
                    match dump.windows.last_mut() {
                        Some(window) if depth > 0 => window.widgets.push(widget),
                        _ => dump.windows.push(Window { package, widgets: vec![widget] }),
                    }
                    depth = depth.saturating_add(matches!(event, Event::Start(_)).into());
                }
                Event::Start(other) => {
                    let rotation = other.try_get_attribute("rotation")?;
                    dump.rotation =
                        rotation.and_then(|rotation| rotation.value.parse().ok()).unwrap_or(dump.rotation);
                }
                Event::End(node) if node.name().as_ref() == "node" => depth = depth.saturating_sub(1),
                Event::Eof => return (depth == 0).then_some(dump).context("the dump was cut short"),
                _ => {}
            }
        }
    }
}

fn widget(node: &BytesStart, depth: u16) -> Result<(String, Widget)> {
    let (mut package, mut widget) = (String::new(), Widget { depth, ..Widget::default() });
    let (mut is_enabled, mut is_password, mut hint) = (true, false, None);
    for attribute in node.attributes().with_checks(false) {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        let after = |separator| value.rsplit(separator).next().unwrap_or_default().to_owned();
        match (attribute.key.as_ref(), &*value) {
            ("package", _) => package = value.into_owned(),
            ("class", _) => widget.class = after('.'),
            ("resource-id", _) => widget.id = after('/'),
            ("text", _) => widget.text = value.into_owned(),
            ("content-desc", _) => widget.description = value.into_owned(),
            ("hint", _) => hint = Some(value.into_owned()),
            ("bounds", _) => widget.bounds = bounds(&value).context("a widget's bounds are garbled")?,
            ("clickable", "true") => widget.abilities |= Ability::Tap as u8,
            ("long-clickable", "true") => widget.abilities |= Ability::LongPress as u8,
            ("scrollable", "true") => widget.abilities |= Ability::Scroll as u8,
            ("checked", "true") => widget.abilities |= Ability::Checked as u8,
            ("enabled" | "visible-to-user", "false") => is_enabled = false,
            ("password", "true") => is_password = true,
            _ => {}
        }
    }
    if ["EditText", "AutoCompleteTextView"].iter().any(|field| widget.class.ends_with(field)) {
        widget.abilities |= Ability::Edit as u8;
        widget.input_type = if is_password { TYPE_PASSWORD } else { TYPE_TEXT };
        // An empty field gives its hint as its text, and only newer dumps say which of the two it is.
        widget.hint = hint.clone().unwrap_or_else(|| widget.text.clone());
        if hint.as_ref() == Some(&widget.text) {
            widget.text.clear();
        }
    }
    // A slider takes taps without being clickable.
    if ["SeekBar", "RatingBar"].iter().any(|slider| widget.class.ends_with(slider)) {
        widget.abilities |= Ability::Tap as u8;
    }
    if !is_enabled {
        widget.abilities &= Ability::Checked as u8;
    }
    Ok((package, widget))
}

/// Reads `[0,63][147,210]`.
fn bounds(text: &str) -> Option<Bounds> {
    let mut numbers =
        text.split(['[', ',', ']']).filter(|part| !part.is_empty()).map(|part| part.parse().ok());
    Some(Bounds(numbers.next()??, numbers.next()??, numbers.next()??, numbers.next()??))
}
