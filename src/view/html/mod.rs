//! Listings as one page, with the linked panes, the explanations and the frame.
//!
//! The page is whole without its script, which only lights rows up and shows what is hidden in them.
//! The input's text is only ever escaped text or an escaped attribute, and the script has none of it.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::document::{Document, Item, Pane, Row, split_comment};
use super::frame::{Moment, window};
use crate::listing::{CommentLevel, Compiler, file_name};
use crate::printable::printable;

/// How many slots of a large frame are drawn, around the one that an instruction touches.
const FRAME_ROWS: usize = 32;

pub(crate) const CLOSING: &str =
    concat!("<script>\n", include_str!("page.js"), "</script>\n</body>\n</html>\n");

pub(crate) fn opening(title: &str) -> String {
    let policy =
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
        <meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
        <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
        <link rel=\"icon\" href=\"data:,\">\n<title>{} - jitview</title>\n<style>\n{}</style>\n</head>\n<body>\n",
        escaped(title),
        include_str!("page.css"),
    )
}

fn escaped(text: &str) -> String {
    let text = printable(text);
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn element(tag: &str, class: &str, text: &str) -> String {
    format!("<{tag} class=\"{class}\">{}</{tag}>", escaped(text))
}

pub(crate) fn method(document: &Document, comments: CommentLevel) -> String {
    let listing = &document.listing;
    let mut page = Page { document, comments, html: String::new(), notes: FxHashMap::default() };
    let compiler = match listing.compiler {
        Compiler::Builtin => "jitview's built-in compiler, not RyuJIT",
        Compiler::RyuJit => "RyuJIT",
    };
    let mut facts = vec![compiler.to_owned(), listing.platform.isa.name().into()];
    facts.extend(listing.tier.as_ref().map(|tier| tier.title.to_string()));
    facts.extend(listing.size.map(|size| format!("{size} bytes")));
    page.html += "<section class=\"method\">\n<header>";
    page.html +=
        &(element("h1", "name", &listing.name) + &element("p", "facts", &facts.join(" · ")));
    page.html += "</header>\n";
    if let Some(error) = &listing.error {
        page.html += &element("p", "error", &format!("No machine code: {error}"));
    }

    page.html += "<div class=\"panes\">\n<div class=\"inputs\">\n";
    if document.has_source() {
        page.pane(Pane::Source, "source", file_name(&listing.source_text.excerpts[0].file));
    }
    page.pane(Pane::Il, "il", "IL");
    page.pane(Pane::Tree, "tree", "Trees");
    page.html += "</div>\n";
    page.pane(Pane::Code, "code", "Machine code");
    let whole = page.picture(Moment::Whole(0));
    _ = write!(
        page.html,
        "<div class=\"pane frame\"><h2>Frame</h2><div class=\"body\">{whole}</div></div>\n</div>\n"
    );
    page.html += "<div class=\"pane why\"><h2>Why</h2><div class=\"body\" aria-live=\"polite\">";
    page.html += "<p class=\"faint\">Click a row, or move with the arrow keys.</p>";
    for finding in listing.findings.iter().filter(|_| comments != CommentLevel::Off) {
        let place = if finding.depth > 0 { "In a loop: " } else { "" };
        page.html += &element("p", "finding", &format!("{place}{finding}"));
    }
    page.html += "</div></div>\n";

    let mut notes: Vec<_> = page.notes.into_iter().collect();
    notes.sort_by_key(|&(_, number)| number);
    for (note, _) in notes {
        _ = writeln!(page.html, "<template>{note}</template>");
    }
    page.html + "</section>\n"
}

struct Page<'a> {
    document: &'a Document,
    comments: CommentLevel,
    html: String,
    /// What a selection may show, each with its number. Many rows share one.
    notes: FxHashMap<String, usize>,
}

impl Page<'_> {
    fn pane(&mut self, pane: Pane, class: &str, title: &str) {
        let rows = &self.document.outlines[pane].rows;
        if rows.is_empty() {
            return;
        }
        let column = self.document.instruction_width.min(48) + 3;
        _ = writeln!(
            self.html,
            "<div class=\"pane {class}\" style=\"--column:{column}ch\"><h2>{}</h2><div class=\"body\" tabindex=\"0\">",
            escaped(title)
        );
        rows.iter().enumerate().for_each(|(index, row)| self.row(pane, index, row));
        self.html += "</div></div>\n";
    }

    fn note(&mut self, html: String) -> String {
        let next = self.notes.len();
        self.notes.entry(html).or_insert(next).to_string()
    }

    fn row(&mut self, pane: Pane, index: usize, row: &Row) {
        let document = self.document;
        let lines: Vec<_> = document
            .source_rows_of(row.item)
            .iter()
            .chain(&row.source_row)
            .map(usize::to_string)
            .collect();
        let definitions = document.definitions(row.item).into_iter();
        let terms: Vec<_> = definitions
            .map(|it| {
                self.note(format!(
                    "<p class=\"term\"><b>{}</b> {}</p>",
                    escaped(&it.term),
                    escaped(&it.words)
                ))
            })
            .collect();
        let why =
            self.explanations(row.item).into_iter().map(|it| self.note(it)).collect::<Vec<_>>();
        let picture = match row.item {
            Item::Instruction(at) => Some(self.picture(Moment::After(at))),
            _ => None,
        };
        let data = [
            ("il", row.il_offset.map(|it| it.to_string())),
            ("node", row.node_row.map(|it| it.to_string())),
            ("end", (pane == Pane::Tree).then(|| row.end.to_string())),
            ("lines", Some(lines.join(" "))),
            ("why", Some(why.join(" "))),
            ("terms", Some(terms.join(" "))),
            ("frame", picture.map(|it| self.note(it))),
        ];
        let band = row.band.map(|it| format!(" band{}", it % 3)).unwrap_or_default();
        _ = write!(self.html, "<div class=\"row{band}\"");
        for (name, value) in data {
            if let Some(value) = value.filter(|it| !it.is_empty()) {
                _ = write!(self.html, " data-{name}=\"{value}\"");
            }
        }
        let mut text = self.text(row);
        if let Some(heat) = document.listing.heat().filter(|_| document.has_heat(pane)) {
            let share = heat.percent(document.samples_in(pane, index..index + 1));
            text.insert_str(0, &element("span", "heat", &format!("{share:>4} ")));
        }
        text.extend(
            document
                .profile_of(row.item)
                .map(|it| element("span", "comment", &format!("  ◂ {it}"))),
        );
        _ = writeln!(self.html, ">{text}</div>");
    }

    fn text(&self, row: &Row) -> String {
        let document = self.document;
        let indent = "  ".repeat(row.depth.min(32));
        let text = document.text(row.item);
        let worded = |text: &str| {
            let (word, rest) = text.split_at(text.find(' ').unwrap_or(text.len()));
            element("span", "word", word) + &escaped(rest)
        };
        let remark = |class, text: &str| {
            let marker = document.listing.target().comment_marker();
            if self.comments == CommentLevel::Off {
                String::new()
            } else {
                element("span", class, &format!("{marker} {text} "))
            }
        };
        match row.item {
            Item::Instruction(_) => {
                let reading = document.reading(row.item);
                let comments = document.comments(row.item).iter();
                let news = comments.filter(|it| reading.is_none() || !it.is_background());
                let labels: String =
                    news.map(|it| remark("comment", split_comment(&it.text()).0)).collect();
                let reading = reading.as_ref().map(|it| remark("reading", it)).unwrap_or_default();
                format!("<span class=\"text\">{indent}{} </span>{reading}{labels}", worded(&text))
            }
            Item::Group(_) => {
                let caption = document.reading(row.item).map(|it| remark("faint", &it));
                element("span", "text", &text) + &caption.unwrap_or_default()
            }
            Item::Node(_) => indent + &worded(&text),
            Item::Il(_) if document.il_instruction(row.item).is_some() => {
                let (label, rest) = text.split_at(text.find(' ').map_or(0, |it| it + 1));
                indent + &element("span", "faint", label) + &worded(rest)
            }
            Item::Source(line) => {
                let number = document.listing.source_text.line(line).0;
                element("span", "faint", &format!("{number:>4} ")) + &escaped(&text)
            }
            _ => indent + &element("span", "faint", &text),
        }
    }

    fn explanations(&self, item: Item) -> Vec<String> {
        let document = self.document;
        let mut paragraphs = Vec::new();
        if let Some(instruction) = document.instruction(item) {
            let reading =
                document.reading(item).map(|it| element("span", "reading", &format!("{it}  ")));
            paragraphs.push(format!(
                "<p class=\"line\">{}{}</p>",
                reading.unwrap_or_default(),
                escaped(&document.text(item))
            ));
            paragraphs.extend(
                document.inlining_of(instruction.inlinee).map(|it| element("p", "faint", &it)),
            );
        }
        if let Some((node, reason)) =
            document.node(item).and_then(|it| Some((it, it.no_code.as_ref()?)))
        {
            paragraphs.push(element(
                "p",
                "excuse",
                &format!("{} has no code of its own: {reason}", node.op),
            ));
        }
        for comment in document.comments(item).iter().filter(|_| self.comments != CommentLevel::Off)
        {
            let text = comment.text();
            let (label, explanation) = split_comment(&text);
            let explanation = explanation.replace('\n', " ");
            paragraphs.push(format!(
                "<p>{} {}</p>",
                element("span", "comment", label),
                escaped(&explanation)
            ));
        }
        paragraphs
    }

    fn picture(&self, moment: Moment) -> String {
        let listing = &self.document.listing;
        let rows = listing.frame_rows(moment);
        if rows.is_empty() {
            return element("p", "faint", "The frame is not known.");
        }
        let mut html = String::from("<table>");
        for row in &rows[window(&rows, FRAME_ROWS)] {
            let state = if row.state.is_allocated() { "slot" } else { "slot absent" };
            let arrow = if row.pointers.is_empty() {
                String::new()
            } else {
                format!("◂ {}", row.pointers)
            };
            let touched = if row.access.is_some() { " class=\"own\"" } else { "" };
            _ = write!(
                html,
                "<tr{touched}>{}{}{}</tr>",
                element("td", "faint", &format!("{} {}", row.mark(), row.offset_text())),
                element("td", state, &format!("{}{}", row.holds, row.state.remark())),
                element("td", "arrow", &arrow),
            );
        }
        html += "</table><table class=\"registers\">";
        for held in listing.registers_at(moment) {
            _ = write!(
                html,
                "<tr>{}{}</tr>",
                element("td", "word", held.name),
                element("td", "value", &held.value.to_string())
            );
        }
        html + "</table>"
    }
}
