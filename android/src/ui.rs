//! What is on a device's screen.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Point(pub i32, pub i32);

/// Left, top, right and bottom, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Bounds(pub i32, pub i32, pub i32, pub i32);

impl Bounds {
    /// The point so many hundredths of the way across and down.
    pub fn at(self, across: i32, down: i32) -> Point {
        Point(self.0 + (self.2 - self.0) * across / 100, self.1 + (self.3 - self.1) * down / 100)
    }

    pub fn centre(self) -> Point {
        self.at(50, 50)
    }

    pub fn contains(self, Point(x, y): Point) -> bool {
        (self.0..self.2).contains(&x) && (self.1..self.3).contains(&y)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    Tap = 1,
    LongPress = 2,
    Edit = 4,
    Scroll = 8,
    Checked = 16,
    /// With `Scroll`: its content lies side by side, as a pager's does.
    Sideways = 32,
    /// With `Scroll`: there is more below, or to the right.
    Onward = 64,
}

/// Texts are empty where a widget has none. The JVM device sends the fields in this order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Widget {
    /// 0 for the root of a window.
    pub depth: u16,
    /// Without its package.
    pub class: String,
    /// The name of its resource id, without package and type.
    pub id: String,
    pub text: String,
    pub description: String,
    pub hint: String,
    pub bounds: Bounds,
    /// [`Ability`] bits.
    pub abilities: u8,
    /// Android's `InputType` bits.
    pub input_type: u32,
}

impl Widget {
    pub fn can(&self, ability: Ability) -> bool {
        self.abilities & ability as u8 != 0
    }

    pub fn takes_touches(&self) -> bool {
        self.abilities & !(Ability::Checked as u8) != 0
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Screen {
    /// The activity in front; `None` on the home screen.
    pub activity: Option<String>,
    /// Whether that is another app's, or a dialog of the system.
    pub is_foreign: bool,
    pub bounds: Bounds,
    /// Those that can be seen, in drawing order: each is followed by its descendants.
    pub widgets: Vec<Widget>,
}

impl Screen {
    /// The indices of a widget's descendants.
    pub fn below(&self, index: usize) -> std::ops::Range<usize> {
        let is_deeper = |widget: &&Widget| widget.depth > self.widgets[index].depth;
        index + 1..index + 1 + self.widgets[index + 1..].iter().take_while(is_deeper).count()
    }

    /// Whether something drawn over the widget would take a touch on its middle.
    pub fn is_covered(&self, index: usize) -> bool {
        let centre = self.widgets[index].bounds.centre();
        let later = &self.widgets[self.below(index).end..];
        later.iter().any(|widget| widget.can(Ability::Tap) && widget.bounds.contains(centre))
    }
}
