//! The parent's side: a child process, and threads that wait on it so that the caller need not.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{self, Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use serde::Serialize;

use super::{Command, Ending, Event, Request};

/// The hidden subcommand that makes the binary run [`super::serve`].
pub(crate) const SUBCOMMAND: &str = "debug-child";

/// Output is passed on this much at a time, with this pause, so an endless loop cannot flood the
/// receiver. The pipe fills instead, and holds the program back.
const OUTPUT_CHUNK: usize = 16 << 10;
const OUTPUT_PAUSE: Duration = Duration::from_millis(5);

/// A program being stepped. Dropping it kills the program; no event comes after that.
pub(crate) struct Session {
    commands: mpsc::Sender<Command>,
    shared: Arc<Shared>,
}

struct Shared {
    child: Mutex<Child>,
    is_dropped: AtomicBool,
    on_event: Box<dyn Fn(Event) + Send + Sync>,
}

impl Session {
    /// `on_event` is called on other threads.
    pub fn start(
        request: Request,
        on_event: impl Fn(Event) + Send + Sync + 'static,
    ) -> io::Result<Session> {
        let ((channel, childs_end), (output, writer)) = (Channel::pair()?, io::pipe()?);
        let mut command = process::Command::new(std::env::current_exe()?);
        command.arg(SUBCOMMAND).stdin(childs_end).stdout(writer.try_clone()?).stderr(writer);
        let events = channel.try_clone()?;
        let child = Mutex::new(command.spawn()?);
        let shared = Arc::new(Shared {
            child,
            is_dropped: AtomicBool::new(false),
            on_event: Box::new(on_event),
        });
        let (commands, queue) = mpsc::channel::<Command>();
        thread::spawn(move || {
            send_line(&channel, &request)?;
            queue.iter().try_for_each(|command| send_line(&channel, &command))
        });
        let (for_events, for_output) = (shared.clone(), shared.clone());
        thread::spawn(move || for_events.relay_events(events));
        thread::spawn(move || for_output.relay_output(output));
        Ok(Session { commands, shared })
    }

    /// Never waits. A command for a child that has died is dropped.
    pub fn send(&self, command: Command) {
        let _ = self.commands.send(command);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.shared.is_dropped.store(true, Ordering::SeqCst);
        let _ = self.shared.reap();
    }
}

impl Shared {
    fn report(&self, event: Event) {
        if !self.is_dropped.load(Ordering::SeqCst) {
            (self.on_event)(event);
        }
    }

    fn reap(&self) -> io::Result<process::ExitStatus> {
        let mut child = self.child.lock().unwrap_or_else(PoisonError::into_inner);
        child.kill().and_then(|()| child.wait())
    }

    fn relay_events(&self, channel: Channel) {
        let mut is_over = false;
        for line in BufReader::new(channel).lines().map_while(Result::ok) {
            let Ok(event) = serde_json::from_str(&line) else { break };
            is_over |= matches!(event, Event::Ended(..) | Event::Refused(_));
            self.report(event);
        }
        // Native code may exit or abort without a word.
        let ending = match self.reap() {
            _ if is_over => return,
            Ok(status) => status.code().map_or_else(
                || Ending::Failed(format!("The program died: {status}.")),
                Ending::Exited,
            ),
            Err(error) => Ending::Failed(format!("The program was lost: {error}.")),
        };
        self.report(Event::Ended(ending, None));
    }

    fn relay_output(&self, mut output: impl Read) {
        let (mut decoder, mut bytes) =
            (encoding_rs::UTF_8.new_decoder_without_bom_handling(), [0; OUTPUT_CHUNK]);
        while let Ok(count @ 1..) = output.read(&mut bytes) {
            let mut text =
                String::with_capacity(decoder.max_utf8_buffer_length(count).unwrap_or(0));
            let _ = decoder.decode_to_string(&bytes[..count], &mut text, false);
            self.report(Event::Output(text));
            thread::sleep(OUTPUT_PAUSE);
        }
    }
}

pub(super) fn send_line(channel: &Channel, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    (&channel.0).write_all(&line)
}

/// A socket between parent and child. It reaches the child as its standard input.
pub(super) struct Channel(std::fs::File);

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Channel {
    pub fn try_clone(&self) -> io::Result<Channel> {
        self.0.try_clone().map(Channel)
    }
}

#[cfg(unix)]
impl Channel {
    fn pair() -> io::Result<(Channel, Stdio)> {
        use std::os::fd::OwnedFd;
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        Ok((Channel(OwnedFd::from(ours).into()), OwnedFd::from(theirs).into()))
    }

    /// Takes the socket away from the program, whose standard input is then empty.
    pub fn of_child() -> io::Result<Channel> {
        use std::os::fd::{AsFd, AsRawFd};
        let channel = Channel(io::stdin().as_fd().try_clone_to_owned()?.into());
        let empty = std::fs::File::open("/dev/null")?;
        #[allow(unsafe_code)]
        // SAFETY: both descriptors are open, and nothing has read from standard input.
        match unsafe { libc::dup2(empty.as_raw_fd(), libc::STDIN_FILENO) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(channel),
        }
    }
}

#[cfg(not(unix))]
impl Channel {
    fn pair() -> io::Result<(Channel, Stdio)> {
        Self::of_child().map(|channel| (channel, Stdio::null()))
    }

    pub fn of_child() -> io::Result<Channel> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "stepping needs Linux or macOS"))
    }
}
