//! Shares the screen out among the panes. Machine code gets the width, since its comments need it.

use ratatui::layout::{Constraint, Layout, Rect};

use crate::tui::view::View;
use crate::view::document::Pane;

/// From this width on, each pane has a column.
const WIDE: u16 = 170;
/// From this width on, the machine code has a column and the other panes share one.
const MEDIUM: u16 = 116;
/// Below this size, only the pane with the focus shows.
const SMALLEST: (u16, u16) = (50, 12);

pub(super) struct Areas {
    pub panes: Vec<(Pane, Rect)>,
    /// For the explanation, or the state of a program.
    pub below: Rect,
}

/// `panes` ends with the machine code, unless it is a single pane.
pub(super) fn arrange(mut body: Rect, panes: &[Pane], view: &View, is_stepping: bool) -> Areas {
    let is_small = body.width < SMALLEST.0 || body.height < SMALLEST.1;
    let below_height = match body.height {
        ..8 => 0,
        height if is_stepping => (height / 3 + 1).clamp(4, 13),
        height => (height / 4).clamp(3, 10),
    };
    let below = take_bottom(&mut body, below_height);
    let Some((&last, others)) = panes.split_last().filter(|_| panes.len() > 1 && !is_small) else {
        return Areas { panes: vec![(view.focus, body)], below };
    };

    let Rect { width, height, .. } = body;
    let share = |percent: u32, of: u16| (u32::from(of) * percent / 100) as u16;
    let columns = || Layout::horizontal(others.iter().map(|_| Constraint::Fill(1)));
    let areas = if width >= WIDE {
        columns().split(take_left(&mut body, share(46, width)))
    } else if width >= MEDIUM {
        // A short method leaves the room that its IL does not need to the trees.
        let il_height =
            (view.outline(Pane::Il).rows.len() + 1).clamp(6, share(50, height).max(6).into());
        let height = |&pane: &Pane| match pane {
            Pane::Il => Constraint::Length(il_height as u16),
            _ => Constraint::Fill(1),
        };
        Layout::vertical(others.iter().map(height)).split(take_left(&mut body, share(37, width)))
    } else {
        columns().split(take_top(&mut body, share(47, height) + 1))
    };
    let panes = others.iter().copied().zip(areas.iter().copied()).chain([(last, body)]);
    Areas { panes: panes.collect(), below }
}

pub(super) fn take_top(area: &mut Rect, height: u16) -> Rect {
    let taken = Rect { height: height.min(area.height), ..*area };
    (area.y, area.height) = (taken.bottom(), area.height - taken.height);
    taken
}

pub(super) fn take_bottom(area: &mut Rect, height: u16) -> Rect {
    let height = height.min(area.height);
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

pub(super) fn take_left(area: &mut Rect, width: u16) -> Rect {
    let taken = Rect { width: width.min(area.width), ..*area };
    (area.x, area.width) = (taken.right(), area.width - taken.width);
    taken
}

pub(super) fn take_right(area: &mut Rect, width: u16) -> Rect {
    let width = width.min(area.width);
    area.width -= width;
    Rect { x: area.right(), width, ..*area }
}
