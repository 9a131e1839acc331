//! Which panes the user wants to see, and how large.

use crate::view::document::{Pane, PerPane};

/// Each step of growth makes a pane's share so much larger.
const GROWTH: f32 = 1.25;
const MOST_STEPS: i32 = 6;

#[derive(Clone, Default)]
pub(super) struct Arrangement {
    pub hidden: PerPane<bool>,
    /// Those that a lesson can do without on a small screen.
    pub spare: PerPane<bool>,
    pub hides_why: bool,
    pub frame: FrameShown,
    /// Where only two of source, IL and trees fit: whether the trees are one of them.
    pub prefers_trees: bool,
    steps: PerPane<i32>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum FrameShown {
    /// In a prolog or an epilog.
    #[default]
    WhenBuilt,
    Always,
    Never,
}

impl Arrangement {
    pub fn grow(&mut self, pane: Pane, steps: i32) {
        self.steps[pane] = (self.steps[pane] + steps).clamp(-MOST_STEPS, MOST_STEPS);
    }

    /// 1 for a pane of the usual size.
    pub fn weight(&self, pane: Pane) -> f32 {
        GROWTH.powi(self.steps[pane])
    }
}
