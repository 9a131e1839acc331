//! How messages travel between parent and child: as lines of JSON, over pipes that any system has.
//!
//! Commands go to the child's standard input. Events come from its standard output, in among what
//! the program prints, so the two stay in order. An event begins with [`MARK`], which the program's
//! text cannot hold since it is not UTF-8.

use std::io::{self, BufRead, Write};

use serde::Serialize;

use super::Event;

const MARK: &[u8] = b"\xFFjitview:";

pub(super) fn send_line(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line)?;
    to.flush()
}

/// For the child. If the parent has gone, the thread that reads its commands is ending the process.
pub(super) fn send_event(event: &Event) {
    let mut output = io::stdout().lock();
    let _ = output.write_all(MARK).and_then(|()| send_line(output, event));
}

/// For the parent: reports each event, and the text between them as [`Event::Output`].
pub(super) fn receive_events(
    mut from: impl BufRead,
    mut report: impl FnMut(Event),
) -> io::Result<()> {
    let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
    let mut output = |bytes: &[u8]| {
        let room = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0);
        let mut text = String::with_capacity(room);
        let _ = decoder.decode_to_string(bytes, &mut text, false);
        Event::Output(text)
    };
    loop {
        let bytes = from.fill_buf()?;
        if bytes.is_empty() {
            return Ok(());
        }
        let length = bytes.iter().position(|&byte| byte == MARK[0]).unwrap_or(bytes.len());
        if length > 0 {
            report(output(&bytes[..length]));
            from.consume(length);
            continue;
        }
        let mut matched = 0;
        while matched < MARK.len() && from.fill_buf()?.first() == Some(&MARK[matched]) {
            from.consume(1);
            matched += 1;
        }
        let mut line = Vec::new();
        if matched == MARK.len() {
            from.read_until(b'\n', &mut line)?;
        }
        // Native code may print any bytes.
        let event = serde_json::from_slice(&line);
        report(event.unwrap_or_else(|_| output(&[&MARK[..matched], &line].concat())));
    }
}

/// The child's commands. Native code that reads standard input then finds it empty.
#[cfg(unix)]
pub(super) fn take_standard_input() -> io::Result<std::fs::File> {
    use std::os::fd::{AsFd, AsRawFd};
    let commands = io::stdin().as_fd().try_clone_to_owned()?;
    let empty = std::fs::File::open("/dev/null")?;
    #[allow(unsafe_code)]
    // SAFETY: both descriptors are open, and nothing has read from standard input.
    match unsafe { libc::dup2(empty.as_raw_fd(), libc::STDIN_FILENO) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(commands.into()),
    }
}

/// The child's commands.
#[cfg(not(unix))]
pub(super) fn take_standard_input() -> io::Result<io::Stdin> {
    Ok(io::stdin())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_and_output_come_apart_however_the_bytes_arrive() {
        let event = Event::Refused("no".into());
        let mut stream = ["é\n".as_bytes(), b"\xFFjit\xFF", MARK].concat();
        send_line(&mut stream, &event).unwrap();
        stream.extend(b"end");
        for size in 1..stream.len() {
            let mut text = String::new();
            let reader = io::BufReader::with_capacity(size, &stream[..]);
            receive_events(reader, |heard| match heard {
                Event::Output(part) => text += &part,
                heard => text += if heard == event { "<event>" } else { "<other>" },
            })
            .unwrap();
            assert_eq!(text, "é\n\u{FFFD}jit\u{FFFD}<event>end");
        }
    }
}
