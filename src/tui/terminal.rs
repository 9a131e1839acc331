//! Takes the terminal over, and gives it back on every way out: return, signal or panic.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use base64::Engine;
use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, MouseEventKind};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use super::Event;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Holds a whole frame, so that it reaches the terminal in one piece.
const FRAME_BYTES: usize = 1 << 18;
const LULL: Duration = Duration::from_millis(1);

pub(super) struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
}

impl Screen {
    /// Takes the terminal over, and sends its input to `events`.
    pub fn open(events: Sender<Event>) -> io::Result<Screen> {
        let drawing_thread = std::thread::current().id();
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().id() == drawing_thread {
                give_back();
            }
            // A worker's panic is caught and shown as an error. Printing it would spoil the screen.
            if !IS_TAKEN.load(Ordering::SeqCst) {
                report(panic);
            }
        }));
        crate::signals::before_dying(|| {
            // The lock is kept, so that no frame follows.
            std::mem::forget(io::stdout().lock());
            give_back();
        });

        let output = BufWriter::with_capacity(FRAME_BYTES, io::stdout());
        let screen = Screen { terminal: Terminal::new(CrosstermBackend::new(output))? };
        take()?;
        std::thread::Builder::new().name("input".into()).spawn(move || forward_input(&events))?;
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        // While this is held, a signal cannot give the terminal back in the middle of a frame.
        let _output = io::stdout().lock();
        self.terminal.draw(draw).map(drop)
    }

    /// Asks the terminal to put `text` on the clipboard (OSC 52), which also works over SSH.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        let encoded = base64::engine::general_purpose::STANDARD.encode(text);
        write!(io::stdout(), "\x1b]52;c;{encoded}\x07")?;
        io::stdout().flush()
    }

    /// Stops the process until the shell resumes it.
    pub fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        self.lend(|| signal_hook::low_level::raise(signal_hook::consts::SIGTSTP))??;
        Ok(())
    }

    /// Gives the terminal back while `borrower` runs. No input is read meanwhile.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        let outcome = borrower();
        take()?;
        let area = self.terminal.size()?.into();
        self.terminal.resize(area)?;
        Ok(outcome)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn take() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // If the terminal is gone there is nothing to restore, and nobody to tell.
        execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show).ok();
        terminal::disable_raw_mode().ok();
    }
}

fn forward_input(events: &Sender<Event>) {
    while let Ok(input) = event::read() {
        let is_motion = input.as_mouse_event().is_some_and(|it| it.kind == MouseEventKind::Moved);
        if !is_motion && events.send(Event::Input(input)).is_err() {
            return;
        }
        // The key may start an editor, which must get the keys after it. So at each lull, reading
        // waits until all that was sent has been acted on.
        if !is_motion && !event::poll(LULL).unwrap_or(true) {
            let (sender, dropped) = mpsc::channel();
            events.send(Event::InputWaits(sender)).ok();
            dropped.recv().ok();
        }
    }
    events.send(Event::InputClosed).ok();
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    /// The test runs itself again, in a terminal of its own, to be the one that panics.
    #[test]
    fn a_panic_while_drawing_is_printed_on_the_restored_terminal() {
        const IS_CHILD: &str = "JITVIEW_TEST_PANICS";
        if std::env::var_os(IS_CHILD).is_some() {
            let mut screen = Screen::open(std::sync::mpsc::channel().0).unwrap();
            return screen.draw(|_| panic!("a bug in drawing")).unwrap();
        }
        let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["a_panic_while_drawing", "--nocapture"]);
        command.env(IS_CHILD, "1");
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut written = Vec::new();
        // Reading ends with an error once the child is gone.
        pty.master.try_clone_reader().unwrap().read_to_end(&mut written).ok();
        assert!(!child.wait().unwrap().success());

        let written = String::from_utf8_lossy(&written);
        let places = ["\x1b[?1049h", "\x1b[?1049l", "a bug in drawing"].map(|it| written.find(it));
        assert!(places[0].is_some() && places.is_sorted(), "{written:?}");
        let modes = format!("{:?}", pty.master.get_termios().unwrap().local_flags);
        assert!(modes.contains("ICANON"), "still in raw mode: {modes}");
    }
}
