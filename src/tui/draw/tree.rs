//! Draws the window of the tree pane with `tui-tree-widget`.
//!
//! The widget walks every item that it is given on each frame, so it is given only the window.
//! Items of no height stand in for the ancestors above the window and for the rows inside a fold.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Text;
use ratatui::widgets::StatefulWidget;
use tui_tree_widget::{Tree, TreeItem, TreeState};

use super::pane::WindowLine;
use crate::tui::scroll::Scroll;
use crate::tui::style::Theme;
use crate::tui::text;
use crate::view::document::Outline;

/// The widget's columns for each level, and for its marker.
const STEP: usize = 2;

/// The depth that a row is drawn at: indentation stops short of the text's share of the width.
fn level(depth: usize, width: u16) -> usize {
    depth.min(usize::from(width) * 3 / 5 / STEP)
}

/// The column at which the text of a row starts.
pub(super) fn indent(depth: usize, width: u16) -> u16 {
    ((level(depth, width) + 1) * STEP) as u16
}

pub(super) fn draw(
    buffer: &mut Buffer,
    area: Rect,
    outline: &Outline,
    scroll: &Scroll,
    window: &[WindowLine],
    theme: &Theme,
) {
    let Some(first) = window.first().filter(|_| !area.is_empty()) else { return };
    let level_of = |row: usize| level(outline.rows[row].depth, area.width);

    // Each entry is a level, a text and whether it is open.
    let mut entries: Vec<_> =
        (0..level_of(first.row)).map(|it| (it, Text::default(), true)).collect();
    for line in window {
        let level = level_of(line.row);
        let room = usize::from(area.width).saturating_sub((level + 1) * STEP);
        let is_folded = scroll.is_folded(line.row);
        entries.push((level, text::clip(&line.text, scroll.left, room).into(), !is_folded));
        if is_folded {
            entries.push((level + 1, Text::default(), false));
        }
    }
    // The row below the window does not fit, but shows whether the last one has children.
    let below = scroll.downward(outline, window[window.len() - 1].row).nth(1);
    entries.extend(below.map(|row| (level_of(row), Text::from(" "), false)));

    let mut state = TreeState::default();
    let items = nest(&mut entries.into_iter().peekable(), &mut Vec::new(), &mut state);
    if let Ok(tree) = Tree::new(&items) {
        let tree = tree.node_open_symbol("▾ ").node_closed_symbol("▸ ");
        tree.render(area, buffer, &mut state);
    }

    for (line, y) in window.iter().zip(area.y..) {
        let guides = guides(outline, line.row, level_of(line.row));
        buffer.set_stringn(area.x, y, &guides, area.width.into(), theme.rule);
        let marker = area.x + (level_of(line.row) * STEP) as u16;
        if outline.has_children(line.row) {
            buffer[(marker, y)].set_style(theme.faint);
        }
    }
}

/// Builds the items at the level of `path` from the entries that come next.
fn nest(
    entries: &mut std::iter::Peekable<impl Iterator<Item = (usize, Text<'static>, bool)>>,
    path: &mut Vec<usize>,
    state: &mut TreeState<usize>,
) -> Vec<TreeItem<'static, usize>> {
    let mut items = Vec::new();
    while let Some((_, text, is_open)) = entries.next_if(|(level, ..)| *level >= path.len()) {
        path.push(items.len());
        if is_open {
            state.open(path.clone());
        }
        items.extend(TreeItem::new(items.len(), text, nest(entries, path, state)));
        path.pop();
    }
    items
}

/// The lines that join `row` to its parent, as in RyuJIT's dumps. Statements hang from no line.
fn guides(outline: &Outline, row: usize, level: usize) -> String {
    let has_next_sibling = |row: usize| {
        let row = &outline.rows[row];
        row.parent.is_some_and(|parent| outline.rows[parent].end > row.end)
    };
    if level < 2 {
        return String::new();
    }
    let through = |row| if has_next_sibling(row) { "│ " } else { "  " };
    let mut pieces: Vec<&str> = outline.ancestors(row).take(level - 2).map(through).collect();
    pieces.push("  ");
    pieces.reverse();
    pieces.push(if has_next_sibling(row) { "├─" } else { "└─" });
    pieces.extend((!outline.has_children(row)).then_some("─"));
    pieces.concat()
}
