//! Shares the screen out among the panes. Machine code gets the width, since its comments need it.

use ratatui::layout::{Constraint, Layout, Rect};

use crate::tui::arrangement::Arrangement;
use crate::tui::view::View;
use crate::view::document::Pane;

/// From this width on, the trees have a column, and so has the IL with the source over it.
const WIDE: u16 = 170;
/// From this width on, the machine code has a column and the other panes share one.
const MEDIUM: u16 = 116;
/// The same, where there is only one other.
const ROOM_FOR_TWO: u16 = 96;
/// Below this size, only the pane with the focus shows.
const SMALLEST: (u16, u16) = (50, 12);
/// The most of the machine code's width that the frame takes, in percent.
const FRAME_SHARE: u32 = 48;

pub(super) struct Areas {
    pub panes: Vec<(Pane, Rect)>,
    /// For the explanation.
    pub below: Rect,
    pub frame: Rect,
}

/// What there is to place.
pub(super) struct Wanted<'a> {
    /// In the order of [`Pane::ALL`].
    pub panes: &'a [Pane],
    pub view: &'a View,
    pub arrangement: &'a Arrangement,
    /// Zero if the frame is not shown.
    pub frame_width: u16,
}

pub(super) fn arrange(mut body: Rect, wanted: &Wanted) -> Areas {
    let Wanted { view, arrangement, .. } = *wanted;
    let is_small = body.width < SMALLEST.0 || body.height < SMALLEST.1;
    let below_height = match body.height {
        ..8 => 0,
        _ if arrangement.hides_why => 0,
        height => (height / 4 + 1).clamp(3, 11),
    };
    let mut below = take_bottom(&mut body, below_height);

    let mut shown = if is_small { vec![view.focus] } else { wanted.panes.to_vec() };
    if body.width < MEDIUM {
        shown.retain(|&pane| pane == view.focus || !arrangement.spare[pane]);
        if shown.len() == 4 {
            shown.remove(if arrangement.prefers_trees { 0 } else { 2 });
        }
    }
    let mut panes = place(body, &shown, wanted);

    // It stands beside the last pane and the explanation, so that it has the height of both.
    let mut frame = Rect::default();
    if let Some((_, last)) = panes.last_mut().filter(|_| !is_small && wanted.frame_width > 0) {
        frame = take_right(last, wanted.frame_width.min(share(FRAME_SHARE, last.width)));
        frame.height += take_right(&mut below, frame.width).height;
    }
    Areas { panes, below, frame }
}

pub(super) fn share(percent: u32, of: u16) -> u16 {
    (u32::from(of) * percent / 100) as u16
}

fn place(mut body: Rect, panes: &[Pane], wanted: &Wanted) -> Vec<(Pane, Rect)> {
    let Some((&last, others)) = panes.split_last().filter(|(_, others)| !others.is_empty()) else {
        return vec![(wanted.view.focus, body)];
    };
    let weight = |pane: Pane| wanted.arrangement.weight(pane);
    // The others' part of the whole, given the percentage that they have at their usual size.
    let part = |usual: f32, of: u16| {
        let theirs = usual * others.iter().map(|&it| weight(it)).sum::<f32>() / others.len() as f32;
        (f32::from(of) * theirs / (theirs + (100.0 - usual) * weight(last))) as u16
    };
    let fill = |pane: Pane| Constraint::Fill((weight(pane) * 100.0) as u16);
    let Rect { width, height, .. } = body;
    // A short method leaves the room that its source and its IL do not need to the trees.
    let stacked = |panes: &[Pane], area: Rect| {
        let row = |(index, &pane): (usize, &Pane)| {
            let most =
                f32::from(height) * weight(pane) / panes.iter().map(|&it| weight(it)).sum::<f32>();
            let needed = (wanted.view.outline(pane).rows.len() + 1).max(6) as f32 * weight(pane);
            if index + 1 == panes.len() {
                Constraint::Fill(1)
            } else {
                Constraint::Length(needed.min(most) as u16)
            }
        };
        Layout::vertical(panes.iter().enumerate().map(row)).split(area).to_vec()
    };

    // The frame's room comes from all the panes, and not from the comments alone.
    let for_frame = if wanted.frame_width > 0 { 8.0 } else { 0.0 };
    let areas = match others {
        [first @ .., middle] if width >= WIDE && !first.is_empty() => {
            // A line of source is longer than a node.
            let (share, usual) =
                if first[0] == Pane::Source { (130.0, 48.0) } else { (100.0, 44.0) };
            let left = Constraint::Fill((weight(first[0]) * share) as u16);
            let columns = Layout::horizontal([left, fill(*middle)]);
            let [left, right] = columns.areas(take_left(&mut body, part(usual - for_frame, width)));
            [stacked(first, left), vec![right]].concat()
        }
        _ if width >= MEDIUM => {
            stacked(others, take_left(&mut body, part(36.0 - for_frame, width)))
        }
        [_] if width >= ROOM_FOR_TWO && wanted.frame_width == 0 => {
            vec![take_left(&mut body, part(35.0, width))]
        }
        _ => {
            let columns = Layout::horizontal(others.iter().map(|&it| fill(it)));
            columns.split(take_top(&mut body, part(47.0, height) + 1)).to_vec()
        }
    };
    others.iter().copied().zip(areas).chain([(last, body)]).collect()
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
