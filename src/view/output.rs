//! Listings one after another, in any format, each written as soon as it is there.

use std::io::{self, Write};

use super::document::{Document, MethodRef};
use super::{JSON_SCHEMA, Section, html};
use crate::listing::{CommentLevel, Listing, MethodKey};
use crate::printable::printable_json;
use crate::project::ViewOptions;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Html,
    Markdown,
}

#[derive(Clone)]
pub(crate) struct Output {
    pub format: Format,
    /// For a page.
    pub title: String,
    pub sections: Vec<Section>,
    pub comments: CommentLevel,
    pub written: usize,
}

impl Output {
    fn open(&self, out: &mut impl Write) -> io::Result<()> {
        match self.format {
            Format::Json => writeln!(out, "{{\"schema\": {JSON_SCHEMA}, \"methods\": ["),
            Format::Html => out.write_all(html::opening(&self.title).as_bytes()),
            Format::Text | Format::Markdown => Ok(()),
        }
    }

    pub fn write(&mut self, listing: Listing, out: &mut impl Write) -> io::Result<()> {
        self.write_rendered(&self.render(listing)?, out)
    }

    /// Takes what [`Output::render`] gave, on any thread.
    pub fn write_rendered(&mut self, text: &str, out: &mut impl Write) -> io::Result<()> {
        if self.written == 0 {
            self.open(out)?;
        } else {
            out.write_all(if self.format == Format::Json { b",\n" } else { b"\n" })?;
        }
        self.written += 1;
        out.write_all(text.as_bytes())
    }

    pub fn render(&self, listing: Listing) -> io::Result<String> {
        Ok(match self.format {
            Format::Text => listing.to_text(&self.sections, self.comments),
            Format::Markdown => listing.to_markdown(&self.sections, self.comments),
            Format::Json => printable_json(serde_json::to_string(
                &listing.to_json(&self.sections, self.comments),
            )?),
            Format::Html => {
                // Nothing on a page leads to another method, so it needs no key.
                let method = MethodRef {
                    name: listing.name.as_str().into(),
                    key: MethodKey(0),
                    load: 0,
                    stubs: None,
                };
                html::method(&Document::new(listing, method, ViewOptions::default()), self.comments)
            }
        })
    }

    pub fn close(&self, out: &mut impl Write) -> io::Result<()> {
        if self.written == 0 {
            self.open(out)?;
        }
        match self.format {
            Format::Json => out.write_all(b"\n]}\n"),
            Format::Html => out.write_all(html::CLOSING.as_bytes()),
            Format::Text | Format::Markdown => Ok(()),
        }
    }
}
