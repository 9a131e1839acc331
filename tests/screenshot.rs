//! Makes the README's picture from what the real binary writes to a terminal.
//!
//! `cargo test --test screenshot` rewrites `docs/screen.svg`. For another picture, add
//! `-- OUT.svg COLUMNS ROWS KEYS ARGUMENTS...`.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "suite/terminal.rs"]
mod terminal;

use std::fmt::Write;
use std::path::Path;

use terminal::{Terminal, jitview};
use vt100::{Cell, Color, Screen};

const README_PICTURE: [&str; 7] =
    ["docs/screen.svg", "168", "42", "F", "samples/method.il", "--target", "x64"];
const CELL: (f64, f64) = (8.4, 16.5);
const BASELINE: f64 = 13.0;
const PADDING: f64 = 8.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let given: Vec<String> = std::env::args().skip(1).collect();
    let given: Vec<&str> = given.iter().map(String::as_str).collect();
    let all = if given.is_empty() { &README_PICTURE[..] } else { &given };
    let [output, columns, rows, keys, arguments @ ..] = all else {
        return Err("expected OUT.svg COLUMNS ROWS KEYS ARGUMENTS...".into());
    };
    let command = jitview(Path::new(env!("CARGO_MANIFEST_DIR")), arguments);
    let mut terminal = Terminal::start(command, columns.parse()?, rows.parse()?);
    terminal.wait_for("IL_").settle();
    for key in keys.chars() {
        terminal.press(&key.to_string()).settle();
    }
    Ok(std::fs::write(output, svg(terminal.parser.screen())?)?)
}

fn svg(screen: &Screen) -> Result<String, std::fmt::Error> {
    let (rows, columns) = (screen.size().0.get(), screen.size().1.get());
    let (x, y) = (|at: usize| at as f64 * CELL.0, |at: u16| f64::from(at) * CELL.1);
    let (width, height) = (x(columns.into()) + 2.0 * PADDING, y(rows) + 2.0 * PADDING);
    let ground = screen.cell(1, 0).map(|cell| paint(cell.bgcolor())).unwrap_or_default();
    let (mut fills, mut texts) = (String::new(), String::new());

    for row in 0..rows {
        let cells = (0..columns).filter_map(|column| screen.cell(row, column));
        let cells: Vec<(usize, &Cell)> = cells.enumerate().collect();
        for run in cells.chunk_by(|a, b| a.1.bgcolor() == b.1.bgcolor()) {
            let (left, top, fill) = (x(run[0].0), y(row), paint(run[0].1.bgcolor()));
            if fill != ground {
                let size = format!(r#"width="{:.1}" height="{}""#, x(run.len()), CELL.1);
                writeln!(fills, r#"<rect x="{left:.1}" y="{top}" {size} fill="{fill}"/>"#)?;
            }
        }
        // Each character gets its own position, so the picture holds in any monospaced font.
        let inked: Vec<_> = cells.iter().filter(|it| !it.1.contents().trim().is_empty()).collect();
        for run in inked.chunk_by(|a, b| font(a.1) == font(b.1)) {
            let places: Vec<_> = run.iter().map(|it| format!("{:.1}", x(it.0))).collect();
            let text: String = run.iter().map(|it| it.1.contents()).collect();
            let text = text.replace('&', "&amp;").replace('<', "&lt;");
            let (places, base, font) = (places.join(" "), y(row) + BASELINE, font(run[0].1));
            writeln!(texts, r#"<text x="{places}" y="{base}" {font}>{text}</text>"#)?;
        }
    }
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}">
<rect width="100%" height="100%" rx="8" fill="{ground}"/>
<g transform="translate({PADDING} {PADDING})" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">
<g shape-rendering="crispEdges">
{fills}</g>
{texts}</g>
</svg>
"#
    ))
}

fn font(cell: &Cell) -> String {
    let weight = if cell.bold() { r#" font-weight="bold""# } else { "" };
    let slant = if cell.italic() { r#" font-style="italic""# } else { "" };
    format!(r#"fill="{}"{weight}{slant}"#, paint(cell.fgcolor()))
}

/// The binary is run in truecolour, where it gives every cell a colour of its own.
fn paint(color: Color) -> String {
    let Color::Rgb(r, g, b) = color else { return "none".into() };
    format!("#{r:02x}{g:02x}{b:02x}")
}
