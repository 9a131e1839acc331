//! Runs the real binary in a pseudo-terminal and reads its screen. The benchmarks and the README's
//! picture use it too.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const SILENCE: Duration = Duration::from_millis(400);

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    pub pty: Box<dyn MasterPty + Send>,
    pub parser: vt100::Parser,
    /// All that the program has written.
    pub transcript: Vec<u8>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
}

/// `jitview ARGUMENTS`, run in `folder` and untouched by the user's own settings.
pub fn jitview(folder: &Path, arguments: &[&str]) -> CommandBuilder {
    let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_jitview"));
    command.args(arguments);
    command.cwd(folder);
    command.env("TERM", "xterm-256color");
    command.env("COLORTERM", "truecolor");
    command.env("JITVIEW_SETTINGS", folder.join("settings.toml"));
    command.env_remove("NO_COLOR");
    command
}

pub fn blank_screen(cols: u16, rows: u16) -> vt100::Parser {
    vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0)
}

impl Terminal {
    pub fn start(command: CommandBuilder, cols: u16, rows: u16) -> Terminal {
        let size = PtySize { rows, cols, ..PtySize::default() };
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut chunk = [0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                sender.send(chunk[..length].to_vec()).ok();
            }
        });
        Terminal {
            child: pair.slave.spawn_command(command).unwrap(),
            keyboard: pair.master.take_writer().unwrap(),
            pty: pair.master,
            parser: blank_screen(cols, rows),
            transcript: Vec::new(),
            output,
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Terminal {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn text(&self) -> String {
        let screen = self.parser.screen();
        screen.rows(0, screen.size().1.get()).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Terminal {
        self.wait_until(text, |terminal| terminal.text().contains(text))
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, is_done: impl Fn(&Terminal) -> bool) -> &mut Terminal {
        let deadline = Instant::now() + PATIENCE;
        while !is_done(self) {
            let Ok(chunk) = self.output.recv_timeout(deadline.duration_since(Instant::now()))
            else {
                panic!("waited in vain for `{what}` on this screen:\n{}", self.text());
            };
            self.receive(chunk);
        }
        self
    }

    /// Reads until the program has been silent for a while.
    pub fn settle(&mut self) -> &mut Terminal {
        while let Ok(chunk) = self.output.recv_timeout(SILENCE) {
            self.receive(chunk);
        }
        self
    }

    fn receive(&mut self, chunk: Vec<u8>) {
        self.parser.process(&chunk);
        self.transcript.extend(chunk);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.child.kill().ok();
            self.child.wait().ok();
        }
    }
}
