//! The inspector without a terminal: keys go in, and the screen is read from a test backend.

mod fixture;
mod loading;
mod navigation;
mod reading;

use std::path::Path;
use std::sync::Arc;

use crossterm::event::{self, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::app::{App, Effect};
use super::keys::{Key, Keymap};
use super::loader::{Arrival, Loader, Methods, Request, Response};
use super::style::{ColorDepth, ThemeSource};
use super::{Event, Launch, draw};
use crate::listing::{Listing, MethodKey, Target};
use crate::project::{Input, MethodSummary, ViewOptions};
use crate::view::document::{Changes, Comparison, Document, Link, Pane};

struct Harness {
    app: App,
    terminal: Terminal<TestBackend>,
    listings: Vec<Listing>,
    /// Answers requests instead of the listings, if there is one.
    loader: Option<Loader>,
    copied: String,
}

impl Harness {
    fn new() -> Harness {
        Harness::with(
            vec![fixture::looping("7"), fixture::chain("C:Use(int)", 2)],
            ColorDepth::True,
        )
    }

    fn with(listings: Vec<Listing>, depth: ColorDepth) -> Harness {
        Harness::start(listings, None, depth)
    }

    /// Opens a real file with the real loader.
    fn open(path: &Path, pattern: Option<&str>) -> Harness {
        let loader =
            Loader::new(Input::File(path.into()), Default::default(), pattern.map(Into::into));
        Harness::start(Vec::new(), Some(loader), ColorDepth::True)
    }

    fn start(listings: Vec<Listing>, loader: Option<Loader>, depth: ColorDepth) -> Harness {
        let launch = Launch {
            input: Input::File("loop.il".into()),
            load_options: Default::default(),
            view_options: ViewOptions { target: Target::X64, ..ViewOptions::default() },
            target_is_given: false,
            compiler_is_given: false,
            method: None,
            theme: None,
            color: true,
            polls: false,
            lessons: Vec::new(),
        };
        let source = ThemeSource::BuiltIn(0);
        let theme = source.load(depth).unwrap();
        let app = App::new(&launch, launch.view_options, Keymap::default(), source, theme);
        let terminal = Terminal::new(TestBackend::new(80, 24)).unwrap();
        let mut harness = Harness { app, terminal, listings, loader, copied: String::new() };
        harness.settle();
        harness
    }

    fn serve(&mut self, request: Request) -> Response {
        if let Some(loader) = &mut self.loader {
            return loader.serve(&request);
        }
        let summary = |(listing, key): (&Listing, u32)| MethodSummary {
            key: MethodKey(key),
            name: listing.name.as_str().into(),
            has_body: true,
            il_size: 1,
            is_entry_point: false,
            versions: None,
            extent: None,
            relation: None,
        };
        let list = self.listings.iter().zip(0..).map(summary).collect();
        let methods = Methods { load: request.load, list };
        let index = request.method.map_or(0, |method| method.key.0 as usize);
        let method = methods.get(index).unwrap();
        let document =
            Arc::new(Document::new(self.listings[index].clone(), method, request.options));
        let arrival = match request.shown.as_ref().filter(|it| it.method.key == document.method.key)
        {
            Some(shown) if shown.method.load == request.load => Arrival::Unchanged,
            Some(shown) => Arrival::Saved(Box::new(Changes::between(shown, &document))),
            None => Arrival::OtherMethod,
        };
        let sides = [request.before_save.unwrap_or(document.clone()), document.clone()];
        let comparison = request.rival.map(|rival| Comparison::new(rival, sides));
        let document = Some((document, arrival));
        Response {
            breakpoints: request.breakpoints,
            serial: request.serial,
            methods,
            document,
            comparison,
            ..Response::default()
        }
    }

    fn settle(&mut self) {
        while self.app.has_effects() {
            for effect in self.app.take_effects() {
                match effect {
                    Effect::Load(request, _) => {
                        let options = request.options;
                        let response = self.serve(request);
                        self.app.handle(Event::Loaded(Box::new(response)));
                        let findings =
                            self.loader.as_mut().and_then(|it| it.survey(options, || true));
                        findings.into_iter().for_each(|it| self.app.handle(Event::Surveyed(it)));
                    }
                    Effect::Match(query) => self.app.handle(Event::Matched(query.answer())),
                    Effect::Copy(text) => self.copied = text,
                    _ => {}
                }
            }
        }
        self.terminal.draw(|frame| draw::draw(frame, &mut self.app)).unwrap();
    }

    fn send(&mut self, key: &str) {
        let Key { code, modifiers } = key.parse().unwrap();
        self.app.handle(Event::Input(event::Event::Key(KeyEvent::new(code, modifiers))));
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split(' ') {
            self.send(key);
            self.settle();
        }
        self
    }

    fn mouse(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) {
        let mouse = MouseEvent { kind, column, row, modifiers: event::KeyModifiers::NONE };
        self.app.handle(Event::Input(event::Event::Mouse(mouse)));
        self.settle();
    }

    fn click(&mut self, text: &str) {
        let screen = self.screen();
        let column = |line: &str| Some(line[..line.find(text)?].chars().count() as u16);
        let place = screen.lines().zip(0..).find_map(|(line, y)| Some((column(line)?, y)));
        self.mouse(MouseEventKind::Down(MouseButton::Left), place.expect(text));
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.settle();
        self
    }

    fn save(&mut self, listing: Listing) {
        self.listings[0] = listing;
        self.app.reload();
        self.settle();
    }

    fn screen(&self) -> String {
        let buffer = self.terminal.backend().buffer();
        let line = |row: &[ratatui::buffer::Cell]| {
            row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n"
        };
        buffer.content.chunks(buffer.area.width.into()).map(line).collect()
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        assert!(self.screen().contains(text), "no `{text}` in\n{}", self.screen());
    }

    /// The first word of each row of `pane` that has this link.
    fn linked(&self, pane: Pane, link: Link) -> String {
        let view = self.app.view.as_ref().unwrap();
        let word = |row: usize| {
            let text = view.document.text(view.outline(pane).rows[row].item);
            text.split([' ', ':']).next().unwrap().to_owned()
        };
        view.links.rows(pane, link).map(word).collect::<Vec<_>>().join(" ")
    }

    fn selected(&self) -> String {
        let view = self.app.view.as_ref().unwrap();
        let text = view.document.text(view.row(view.focus).unwrap().item);
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
