//! The child process that the inspector steps a program in, driven over its channel. The benchmark
//! of stepping uses it too.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

const MARK: &[u8] = b"\xFFjitview:";

pub struct Debuggee {
    child: Child,
    events: BufReader<ChildStdout>,
    /// What the program has printed.
    pub output: String,
}

/// A request for the entry point of a file, stopping before its first instruction.
pub fn request(file: &Path) -> Value {
    json!({
        "file": file, "text": null, "references": [], "method": null, "arguments": "",
        "breakpoints": [], "stop_at_throw": false, "motion": "Into",
        "build": {"takes_files": false},
    })
}

impl Debuggee {
    /// Gives the first event too.
    pub fn start(request: Value) -> (Debuggee, Value) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jitview"));
        command.arg("debug-child").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let events = BufReader::new(child.stdout.take().unwrap());
        let mut debuggee = Debuggee { child, events, output: String::new() };
        let first = debuggee.exchange(request);
        (debuggee, first)
    }

    pub fn send(&mut self, message: Value) {
        let line = format!("{message}\n");
        self.child.stdin.as_ref().unwrap().write_all(line.as_bytes()).unwrap();
    }

    /// Sends a command, and waits for an event.
    pub fn exchange(&mut self, message: Value) -> Value {
        self.send(message);
        loop {
            let mut line = Vec::new();
            assert_ne!(self.events.read_until(b'\n', &mut line).unwrap(), 0, "the child died");
            let mark = line.windows(MARK.len()).position(|it| it == MARK);
            self.output += &String::from_utf8_lossy(&line[..mark.unwrap_or(line.len())]);
            if let Some(mark) = mark {
                return serde_json::from_slice(&line[mark + MARK.len()..]).unwrap();
            }
        }
    }

    pub fn resume(&mut self, motion: &str) -> Value {
        self.exchange(json!({"Resume": motion}))
    }

    pub fn ask(&mut self, question: Value) -> Value {
        self.exchange(json!({"Ask": question}))
    }
}

impl Drop for Debuggee {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
