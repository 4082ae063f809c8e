//! A file's text as lines of pieces, each with the class that colours it.

use std::sync::LazyLock;

use regex::Regex;

use crate::view::text::printable;

/// Each group is named after its class. A line at a time is enough for reduced programs, which have no comments.
static JAVA: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = "abstract|boolean|break|byte|case|catch|char|class|continue|default|do|double|else|enum|extends|\
                    false|final|finally|float|for|if|implements|import|instanceof|int|interface|long|new|null|private|\
                    protected|public|record|return|short|static|super|switch|synchronized|this|throws?|true|try|var|\
                    void|volatile|while";
    let literal = r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b\d[\w.]*"#;
    Regex::new(&format!(r"(?<remark>//.*)|(?<literal>{literal})|\b(?<keyword>{keywords})\b"))
        .expect("a valid pattern")
});

pub(super) struct Listing {
    pub(super) title: String,
    pub(super) is_source: bool,
    pub(super) lines: Vec<Line>,
}

pub(super) struct Line {
    pub(super) class: &'static str,
    pub(super) pieces: Vec<(Option<&'static str>, String)>,
}

impl Listing {
    pub(super) fn of(title: &str, text: &str) -> Self {
        let is_source = title.ends_with(".java");
        let line = |text| if is_source { Line::of_java(text) } else { Line::plain("", text) };
        Self { title: title.to_owned(), is_source, lines: printable(text).lines().map(line).collect() }
    }

    pub(super) fn of_difference(text: &str) -> Self {
        let line = |text: &str| match text.chars().next() {
            Some('-') => Line::plain("expected", &text[1..]),
            Some('+') => Line::plain("actual", &text[1..]),
            _ => Line::plain("remark", text.trim_start_matches("@@ ")),
        };
        let title = "Where the output differs".to_owned();
        Self { title, is_source: false, lines: printable(text).lines().map(line).collect() }
    }
}

impl Line {
    fn plain(class: &'static str, text: &str) -> Self {
        Self { class, pieces: vec![(None, text.to_owned())] }
    }

    fn of_java(text: &str) -> Self {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for found in JAVA.captures_iter(text) {
            let class = JAVA.capture_names().flatten().find(|name| found.name(name).is_some());
            let token = found.get_match();
            pieces.extend([(None, text[done..token.start()].to_owned()), (class, token.as_str().to_owned())]);
            done = token.end();
        }
        pieces.push((None, text[done..].to_owned()));
        Self { class: "", pieces }
    }
}
