//! The inspector: IL, trees and machine code in linked panes that follow the files on disk.
//!
//! One loop waits on one channel of [`Event`]s, so an idle screen uses no CPU. [`App`] turns events
//! into state and [`Effect`]s and does no I/O; `draw` turns state into a frame; this module carries
//! out the effects, the slow ones on worker threads.

mod app;
mod arrangement;
mod draw;
mod editor;
mod keys;
mod loader;
mod palette;
mod picker;
mod scroll;
mod settings;
mod stepping;
mod style;
mod survey;
mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod tour;
mod view;
mod watch;
mod worker;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

pub(crate) use self::tour::Lesson;

use self::app::{App, Effect, Message};
use self::loader::{Loader, Request, Response};
use self::picker::{Matches, Query};
use self::settings::Settings;
use self::stepping::Output;
use self::style::{ColorDepth, Theme, ThemeSource};
use self::survey::Findings;
use self::terminal::Screen;
use self::watch::{Change, FileWatch, Role};
use self::worker::Worker;
use crate::debug::{self, Session};
use crate::project::{Input, LoadOptions, ViewOptions};

/// How long a save gets to finish, from its first sign, before the files are read.
const SAVE_SETTLES: Duration = Duration::from_millis(10);
/// The same once a file is closed, when only another file of the same save may still follow.
const CLOSED_SAVE_SETTLES: Duration = Duration::from_millis(2);

/// What the inspector opens, and how.
pub(crate) struct Launch {
    pub input: Input,
    pub load_options: LoadOptions,
    pub view_options: ViewOptions,
    /// Whether the user gave a target. If not, the settings file may choose one.
    pub target_is_given: bool,
    /// The same for the compiler.
    pub compiler_is_given: bool,
    /// A pattern for the first method to show.
    pub method: Option<String>,
    /// A built-in theme's name, or the path of a `.tmTheme` file.
    pub theme: Option<PathBuf>,
    pub color: bool,
    /// Whether to look at the files again and again, rather than wait for the system's events.
    pub polls: bool,
    /// For a tour. It starts at the first, unless `method` is given.
    pub lessons: Vec<Lesson>,
}

enum Event {
    Input(crossterm::event::Event),
    /// No more input is read until this is dropped.
    InputWaits(Sender<()>),
    InputClosed,
    FileChanged,
    ThemeFileChanged,
    SaveEnded,
    /// What a build is doing.
    Progress(String),
    Loaded(Box<Response>),
    Surveyed(Findings),
    Matched(Matches),
    /// From the run of this id.
    Program(u64, debug::Event),
    Theme(Box<Theme>),
    /// Something that the user should know of went wrong beside the main work.
    Trouble(String),
}

/// Runs the inspector until the user quits.
pub(crate) fn run(mut launch: Launch) -> io::Result<()> {
    let settings = Settings::load().map_err(io::Error::other)?;
    launch.polls |= settings.poll;
    let mut options = launch.view_options;
    options.target = settings
        .target
        .filter(|_| !launch.target_is_given && !options.runs)
        .unwrap_or(options.target);
    // A tour's lessons tell of the built-in compiler's code.
    if !launch.compiler_is_given && !options.runs && launch.lessons.is_empty() {
        options.prefer(settings.compiler.unwrap_or(options.compiler));
    }
    let depth = if launch.color { ColorDepth::of_terminal() } else { ColorDepth::None };
    let source = launch.theme.as_deref().map(ThemeSource::named).or(settings.theme);
    let source = source.unwrap_or(ThemeSource::BuiltIn(0));
    let theme = source.load(depth).map_err(io::Error::other)?;
    // `--color always` outranks NO_COLOR, which crossterm would otherwise obey on its own.
    crossterm::style::force_color_output(true);

    let mut app = App::new(&launch, options, settings.keymap, source.clone(), theme);
    let (sender, events) = mpsc::channel();
    let loader = spawn_loader(launch, source, depth, sender.clone())?;
    let matches = sender.clone();
    let matcher = Worker::spawn("picker", |_| {
        move |query: Query| drop(matches.send(Event::Matched(query.answer())))
    })?;
    let mut screen = Screen::open(sender.clone())?;

    let mut session = None;
    let mut settling = Settling::default();
    loop {
        for effect in app.take_effects() {
            match effect {
                Effect::Load(request, theme) => loader.submit((request, theme)),
                Effect::Match(query) => matcher.submit(query),
                Effect::Copy(text) => screen.copy(&text)?,
                Effect::WritePage(stem, page) => app.message = Some(write_page(&stem, &page)),
                Effect::Edit(file, line) => app.message = edit(&mut screen, &file, line)?,
                Effect::Start(run, request, output) => {
                    session = start_program(run, request, output, &sender);
                }
                Effect::Command(command) => session.iter().for_each(|it| it.send(command.clone())),
                Effect::Stop => session = None,
                Effect::Suspend => screen.suspend()?,
                Effect::Quit => return Ok(()),
            }
        }
        screen.draw(|frame| draw::draw(frame, &mut app))?;
        wait_for_change(&events, &mut app, &mut settling);
    }
}

/// In the current folder, under a name that no file has yet.
fn write_page(stem: &str, page: &str) -> Message {
    let names =
        (1..).map(|it| if it == 1 { format!("{stem}.html") } else { format!("{stem}-{it}.html") });
    let name =
        names.into_iter().find(|it| Path::new(it).symlink_metadata().is_err()).unwrap_or_default();
    match File::create_new(&name).and_then(|mut file| file.write_all(page.as_bytes())) {
        Ok(()) => Message::Note(format!("wrote {name}")),
        Err(error) => Message::Error(format!("cannot write {name}: {error}")),
    }
}

/// Gives what went wrong, if anything did.
fn edit(screen: &mut Screen, file: &Path, line: u32) -> io::Result<Option<Message>> {
    let outcome = match editor::command(file, line) {
        Ok(command) => screen.lend(|| editor::run(command))?,
        Err(error) => Err(error),
    };
    Ok(outcome.err().map(|error| Message::Error(error.to_string())))
}

/// When each kind of save that has begun will be read.
#[derive(Default)]
struct Settling {
    project: Option<Instant>,
    theme: Option<Instant>,
}

/// Blocks until there is something new to draw or to do, and takes all events that have queued up.
fn wait_for_change(events: &Receiver<Event>, app: &mut App, settling: &mut Settling) {
    let mut has_changed = false;
    loop {
        let is_due = |at: &mut Instant| *at <= Instant::now();
        if settling.project.take_if(is_due).is_some() {
            return app.reload();
        }
        if settling.theme.take_if(is_due).is_some() {
            return app.reload_theme();
        }
        let event = match (has_changed, settling.project.into_iter().chain(settling.theme).min()) {
            (true, _) => events.try_recv().ok(),
            (false, Some(at)) => events.recv_timeout(at.duration_since(Instant::now())).ok(),
            (false, None) => Some(events.recv().unwrap_or(Event::InputClosed)),
        };
        let settled = Instant::now() + SAVE_SETTLES;
        match event {
            Some(Event::FileChanged) => _ = settling.project.get_or_insert(settled),
            Some(Event::ThemeFileChanged) => _ = settling.theme.get_or_insert(settled),
            Some(Event::SaveEnded) => {
                let soon = Instant::now() + CLOSED_SAVE_SETTLES;
                settling.project = settling.project.map(|at| at.min(soon));
            }
            Some(Event::InputWaits(reader)) => drop(reader),
            Some(event) => {
                app.handle(event);
                has_changed = true;
                if app.has_effects() {
                    return;
                }
            }
            None if has_changed => return,
            None => {}
        }
    }
}

fn start_program(
    run: u64,
    request: debug::Request,
    output: Output,
    events: &Sender<Event>,
) -> Option<Session> {
    let forward = events.clone();
    let session = Session::start(request, move |event| {
        if !matches!(&event, debug::Event::Output(text) if !output.append(text)) {
            forward.send(Event::Program(run, event)).ok();
        }
    });
    let refuse = |error| debug::Event::Refused(format!("cannot start the program: {error}"));
    session.map_err(|error| drop(events.send(Event::Program(run, refuse(error))))).ok()
}

/// Starts the thread that reads and watches the project's files and the theme.
fn spawn_loader(
    launch: Launch,
    theme: ThemeSource,
    depth: ColorDepth,
    events: Sender<Event>,
) -> io::Result<Worker<(Request, ThemeSource)>> {
    Worker::spawn("loader", move |inbox| {
        let first_lesson = launch.lessons.first().map(|it| it.method.clone());
        let pattern = launch.method.or(first_lesson);
        let mut loader = Loader::new(launch.input, launch.load_options, pattern);
        let steps = events.clone();
        loader.progress = Box::new(move |step| drop(steps.send(Event::Progress(step.into()))));
        let changes = events.clone();
        let mut watch = FileWatch::new(launch.polls, move |change| {
            let event = match change {
                Change::Begun(Role::Project) => Event::FileChanged,
                Change::Begun(Role::Theme) => Event::ThemeFileChanged,
                Change::Ended => Event::SaveEnded,
            };
            changes.send(event).ok();
        });
        let send = move |event| drop(events.send(event));
        let mut loaded_theme = (theme, 0);

        move |(request, theme): (Request, ThemeSource)| {
            let mut watch_files = |loader: &Loader| {
                let files = loader.files().into_iter().map(|path| (path, Role::Project));
                let files = files.chain(theme.path().map(|path| (path, Role::Theme)));
                let watch = watch.as_mut().map_err(|error| error.to_string());
                watch.and_then(|watch| watch.set(files).map_err(|error| error.to_string()))
            };
            // Watching comes before reading, so that no save falls between the two. A failure now
            // is reported below if it lasts.
            watch_files(&loader).ok();
            if let Some(preview) = loader.preview(&request) {
                send(Event::Loaded(Box::new(preview)));
            }
            let response = loader.serve(&request);
            // The load may have found new files, and whoever sees its result may save one at once.
            let watching = watch_files(&loader);
            send(Event::Loaded(Box::new(response)));
            if let Err(error) = watching {
                send(Event::Trouble(format!("saves will not show: {error}")));
            }

            let version = if theme.path().is_some() { request.theme_load } else { 0 };
            if loaded_theme != (theme.clone(), version) {
                send(theme.load(depth).map_or_else(
                    |error| Event::Trouble(error.to_string()),
                    |it| Event::Theme(Box::new(it)),
                ));
                loaded_theme = (theme, version);
            }
            if let Some(findings) = loader.survey(request.options, || inbox.is_empty()) {
                send(Event::Surveyed(findings));
            }
        }
    })
}
