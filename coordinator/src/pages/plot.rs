//! Draws a campaign's curves.

use askama::Template;
use drover_common::chart::Curves;
use itertools::Itertools;

use super::frame::number;

const WIDTH: f64 = 500.0;
const HEIGHT: f64 = 180.0;
/// As many as the style sheet has colours for.
const MAX_CURVES: usize = 12;

#[derive(Template)]
#[template(path = "plot.html")]
pub(super) struct Plot<'a> {
    chart: &'a Curves,
    across: Axis,
    up: Axis,
}

/// Runs from zero to a round number.
struct Axis {
    step: u64,
    end: u64,
    pixels: f64,
}

impl Axis {
    fn new(greatest: u64, pixels: f64) -> Self {
        let steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
        let step = steps.into_iter().find(|&step| greatest.div_ceil(step) <= 5).unwrap_or(greatest);
        Self { step, end: greatest.div_ceil(step).max(1).saturating_mul(step), pixels }
    }

    fn place(&self, value: u64) -> i64 {
        (value as f64 / self.end as f64 * self.pixels).round() as i64
    }

    fn ticks(&self) -> Vec<(i64, String)> {
        let values = (0..=self.end / self.step).map(|count| count * self.step);
        values.map(|value| (self.place(value), number(value).to_string())).collect()
    }
}

struct Line<'a> {
    name: &'a str,
    latest: String,
    path: String,
}

impl<'a> Plot<'a> {
    pub(super) fn of(chart: &'a Curves) -> Self {
        let points = chart.curves.iter().flat_map(|curve| &curve.points);
        let (right, top) = points.fold((0, 0), |(right, top), &(x, y)| (x.max(right), y.max(top)));
        Self { chart, across: Axis::new(right, WIDTH), up: Axis::new(top, HEIGHT) }
    }

    /// The curves that end highest.
    fn lines(&self) -> Vec<Line<'a>> {
        let ends = self.chart.curves.iter().filter_map(|curve| Some((curve, curve.points.last()?.1)));
        let point = |&(x, y): &(u64, u64)| format!("{},{}", self.across.place(x), -self.up.place(y));
        ends.sorted_by_key(|&(_, end)| std::cmp::Reverse(end))
            .take(MAX_CURVES)
            .map(|(curve, end)| Line {
                name: &curve.name,
                latest: number(end).to_string(),
                // The closing stroke of no length draws a lone point as a dot.
                path: format!("M{}h0", curve.points.iter().map(point).join(" ")),
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use drover_common::chart::Curve;

    use super::*;

    #[test]
    fn axes_end_on_round_numbers_and_names_stay_text() {
        assert_eq!([0, 7, 480, 501].map(|greatest| Axis::new(greatest, 1.0).end), [1, 8, 500, 600]);
        let curves = vec![Curve { name: "<b>".into(), points: vec![(0, 0), (10, 50)] }, Curve::new("empty")];
        let chart = Curves { title: "Blocks".into(), along: "generation".into(), curves };
        let html = Plot::of(&chart).to_string();
        assert!(
            html.contains("M0,0 500,-180h0") && !html.contains("<b><") && !html.contains("empty"),
            "{html}"
        );
    }
}
