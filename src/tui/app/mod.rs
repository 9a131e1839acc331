//! The inspector's state, and how events change it. It asks for all I/O through [`Effect`]s.

mod actions;
mod faults;
mod input;
mod optimiser;
mod panes;
mod prompts;
mod recording;
mod sharing;
mod state;
mod stepping;
mod tour;

use std::collections::VecDeque;
use std::path::PathBuf;

use super::arrangement::Arrangement;
use super::draw::Regions;
use super::keys::{Key, Keymap};
use super::loader::{Arrival, Methods, Request, Response};
use super::palette::Palette;
use super::picker::{Matches, Picker, Query};
use super::stepping::{Breakpoints, Output, Prompt, Run, Start};
use super::style::{Theme, ThemeSource};
use super::survey::Fault;
use super::tour::Lesson;
use super::view::View;
use super::{Event, Launch, text};
use crate::debug::{self, Command};
use crate::diagnostic::Diagnostic;
use crate::listing::{CommentLevel, Compiler, Target};
use crate::project::{Notices, ViewOptions};
use crate::view::document::{Change, Comparison, MethodRef, Pane, Rival};

/// An input with more methods than this opens in the picker.
const MANY_METHODS: usize = 200;

pub(super) struct App {
    pub file_name: String,
    pub keymap: Keymap,
    pub theme: Theme,
    pub methods: Methods,
    /// `None` until a first method has loaded.
    pub view: Option<View>,
    pub comparison: Option<(Comparison, usize)>,
    pub problems: Vec<Diagnostic>,
    /// All that `check` would report, as of the latest survey.
    pub faults: Vec<Fault>,
    /// Whether the view is older than the files.
    pub is_stale: bool,
    pub options: ViewOptions,
    pub notices: Notices,
    /// What the build that is under way is doing.
    pub progress: Option<String>,
    pub display: Display,
    pub arrangement: Arrangement,
    pub zoom: Option<Zoom>,
    pub lessons: Vec<Lesson>,
    pub overlay: Option<Overlay>,
    /// Whether the next key says if the program may be run for its Tier-1 code.
    pub asks_to_run: bool,
    pub search: String,
    /// Shown in the status bar until the next key.
    pub message: Option<Message>,
    /// Where the latest frame put things.
    pub regions: Regions,
    /// The places that following left, latest last.
    pub history: Vec<View>,
    pub run: Option<Run>,
    pub breakpoints: Breakpoints,
    /// What every run has in common.
    program: debug::Request,
    last_start: Start,
    runs: u64,
    stops_at_throw: bool,
    /// Keys that wait for an answer from the program or about a condition.
    deferred: VecDeque<Key>,
    /// Whether the wanted method was asked for because the program went there.
    follows_run: bool,
    /// The trees or the IR.
    middle_pane: Pane,
    /// The theme in use, then those that the theme key goes on to.
    themes: Vec<ThemeSource>,
    wanted: Option<MethodRef>,
    wants_real_body: bool,
    wants_related: bool,
    /// The one that comes back when the options let it.
    chosen_compiler: Compiler,
    /// The one that the user last went to.
    latest_fault: Option<usize>,
    latest_lesson: usize,
    latest_hot_place: Option<usize>,
    /// Whether the wanted method was asked for to show that fault, or that lesson.
    goes_to_fault: bool,
    starts_lesson: bool,
    target_before_lesson: Option<Target>,
    system_before_lesson: Option<crate::target::System>,
    rival: Option<Rival>,
    may_open_picker: bool,
    saves: u64,
    theme_saves: u64,
    requested: u64,
    answered: u64,
    effects: Vec<Effect>,
}

/// How rows are written.
#[derive(Clone, Copy)]
pub(super) struct Display {
    pub comments: CommentLevel,
    pub bytes: bool,
    /// Whether source lines stand among the instructions.
    pub source: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Zoom {
    Focus,
    Explanation,
    State,
}

/// What takes the keys instead of the panes.
pub(super) enum Overlay {
    Picker(Picker),
    Palette(Palette),
    Verdicts {
        cursor: usize,
    },
    /// The search is being typed. It started from this place.
    Search(Box<View>),
    /// A line that stepping needs is being typed.
    Prompt(Prompt),
}

pub(super) enum Message {
    Note(String),
    Error(String),
}

pub(super) enum Effect {
    Load(Request, ThemeSource),
    Match(Query),
    Copy(String),
    /// The stem of its file's name, and its HTML.
    WritePage(String, String),
    /// Opens the editor at a line.
    Edit(PathBuf, u32),
    /// Starts the run of this id, in place of any other.
    Start(u64, debug::Request, Output),
    Command(Command),
    Stop,
    Suspend,
    Quit,
}

impl App {
    pub fn new(
        launch: &Launch,
        options: ViewOptions,
        keymap: Keymap,
        source: ThemeSource,
        theme: Theme,
    ) -> App {
        // A project's folder may be given as `.`.
        let given = launch.input.name();
        let whole = given.canonicalize().ok().filter(|_| given.file_name().is_none());
        let name = whole.as_deref().unwrap_or(given);
        let mut themes: Vec<_> = ThemeSource::built_in().collect();
        match themes.iter().position(|it| *it == source) {
            Some(index) => themes.rotate_left(index),
            None => themes.insert(0, source),
        }
        let mut app = App {
            file_name: name.file_name().unwrap_or(name.as_os_str()).display().to_string(),
            keymap,
            theme,
            methods: Methods::default(),
            view: None,
            comparison: None,
            problems: Vec::new(),
            faults: Vec::new(),
            is_stale: false,
            options: ViewOptions { comments: true, details: true, ..options },
            display: Display { comments: CommentLevel::Short, bytes: false, source: false },
            arrangement: Arrangement::default(),
            lessons: launch.lessons.clone(),
            zoom: None,
            overlay: None,
            search: String::new(),
            message: None,
            regions: Regions::default(),
            history: Vec::new(),
            run: None,
            breakpoints: Breakpoints::default(),
            program: debug::Request::new(&launch.input, &launch.load_options),
            last_start: Start::default(),
            runs: 0,
            stops_at_throw: false,
            deferred: VecDeque::new(),
            follows_run: false,
            middle_pane: Pane::Tree,
            themes,
            wanted: None,
            wants_real_body: false,
            wants_related: false,
            chosen_compiler: options.compiler,
            notices: Notices::default(),
            progress: None,
            latest_fault: None,
            latest_lesson: 0,
            latest_hot_place: None,
            asks_to_run: false,
            goes_to_fault: false,
            starts_lesson: false,
            target_before_lesson: None,
            system_before_lesson: None,
            rival: None,
            may_open_picker: launch.method.is_none(),
            saves: 0,
            theme_saves: 0,
            requested: 0,
            answered: 0,
            effects: Vec::new(),
        };
        if launch.method.is_none() && !app.lessons.is_empty() {
            app.open_lesson(0);
        } else {
            app.request();
        }
        app
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Input(input) => self.handle_input(input),
            Event::InputWaits(_) | Event::SaveEnded => {}
            Event::InputClosed => self.effects.push(Effect::Quit),
            Event::FileChanged => self.reload(),
            Event::ThemeFileChanged => self.reload_theme(),
            Event::Progress(step) => self.progress = Some(step),
            Event::Loaded(response) => {
                self.receive(*response);
                self.press_deferred();
            }
            Event::Surveyed(findings) => self.receive_findings(findings),
            Event::Matched(matches) => self.receive_matches(matches),
            Event::Program(run, event) => self.hear_program(run, event),
            Event::Theme(theme) => self.theme = *theme,
            Event::Trouble(message) => self.message = Some(Message::Error(message)),
        }
        self.keep_focus_in_sight();
    }

    pub fn reload(&mut self) {
        self.saves += 1;
        if let Some(run) = &mut self.run {
            run.is_stale = true;
        }
        self.request();
    }

    /// Leaves a running program current.
    pub fn reload_theme(&mut self) {
        self.theme_saves += 1;
        self.request();
    }

    pub fn has_effects(&self) -> bool {
        !self.effects.is_empty()
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn is_loading(&self) -> bool {
        self.answered != self.requested
    }

    fn request(&mut self) {
        self.requested += 1;
        let request = Request {
            serial: self.requested,
            load: self.saves,
            theme_load: self.theme_saves,
            method: self.wanted.clone(),
            wants_real_body: self.wants_real_body,
            wants_related: self.wants_related,
            options: self.options,
            rival: self.rival,
            breakpoints: self.breakpoints.clone(),
            shown: self.view.as_ref().map(|view| view.document.clone()),
            before_save: self.view.as_ref().and_then(|view| view.before_save.clone()),
        };
        self.effects.push(Effect::Load(request, self.themes[0].clone()));
    }

    fn receive(&mut self, response: Response) {
        self.progress = None;
        if response.serial != self.requested {
            return;
        }
        self.answered = response.serial;
        self.wants_real_body = false;
        self.wants_related = false;
        self.methods = response.methods;
        self.breakpoints = response.breakpoints;
        self.hear_of_condition();
        self.problems = response.problems;
        self.is_stale = self.view.is_some();
        if !self.problems.is_empty() {
            // It may tell of an earlier save that went well.
            self.message.take_if(|message| matches!(message, Message::Note(_)));
        }
        let Some((document, arrival)) = response.document else { return };
        self.is_stale = document.method.load != self.saves;
        self.wanted = Some(document.method.clone());

        let is_other_method = matches!(arrival, Arrival::OtherMethod);
        let view = match (self.view.take(), arrival) {
            (Some(view), Arrival::Unchanged) => view,
            (Some(view), Arrival::Recompiled) => view.recompiled(document),
            (Some(view), Arrival::Saved(changes)) => {
                let view = view.after_save(document, changes.into());
                self.note(describe_save(&view));
                view
            }
            (view, _) => View::new(document, view.map_or(Pane::Il, |view| view.focus)),
        };
        if let Some(Overlay::Search(start)) = &mut self.overlay {
            **start = view.clone();
        }

        let top = self.comparison.take().map(|(_, top)| top).filter(|_| !is_other_method);
        self.comparison = response.comparison.map(|comparison| {
            let selected = view.row(Pane::Il).and_then(|row| comparison.row_of(row.il_offset?));
            (comparison, top.or(selected).unwrap_or(0))
        });
        self.view = Some(view);
        self.notices = response.notices;
        match response.related {
            Some(none) if none.list.is_empty() => {
                self.note(
                    "it has no lambda, local function or state machine, and no instance in use",
                );
            }
            Some(related) => self.overlay = Some(Overlay::Picker(Picker::new(related, 0))),
            None => {}
        }
        self.go_to_lessons_start();
        if std::mem::take(&mut self.goes_to_fault) {
            self.go_to_latest_fault();
        }
        if std::mem::take(&mut self.follows_run) {
            self.follow_run();
        }
        if !response.is_preview
            && std::mem::take(&mut self.may_open_picker)
            && self.methods.list.len() > MANY_METHODS
        {
            self.open_picker();
        }
    }

    fn receive_matches(&mut self, matches: Matches) {
        let Some(Overlay::Picker(picker)) = &mut self.overlay else { return };
        (picker.matches, picker.cursor) = (matches, 0);
        if picker.is_accepted {
            self.accept_pick();
        }
    }

    fn note(&mut self, text: impl Into<String>) {
        self.message = Some(Message::Note(text.into()));
    }
}

fn describe_save(view: &View) -> String {
    let Some(before) = &view.before_save else { return "reloaded: the code is the same".into() };
    let rows = view.outline(Pane::Code).rows.iter().enumerate();
    let changed = rows.filter(|(index, row)| {
        let mark = view.changes.mark(Pane::Code, *index);
        view.document.instruction(row.item).is_some()
            && mark.is_some_and(|mark| mark != Change::AfterRemoval)
    });
    let changed = text::count(changed.count(), "instruction");
    format!("reloaded: {changed} changed, {} → {} bytes", before.code_size, view.document.code_size)
}
