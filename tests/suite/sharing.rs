//! What `dump` and `annotate` write to be handed on: the frame, a page, and Markdown.

use std::fs;
use std::process::Command;

use crate::support::{Folder, in_checkout, jitview, stdout_of};

/// Every name and comment in it is markup.
const HOSTILE: &str = r#".method static string '<img src=x onerror=alert(1)>```'(int32 '</script><b>') {
    ldstr "</template><script>document.title='run'</script>" //! </div><h1>``` [x](y)
    ret
}"#;

fn dump_of(sample: &str, arguments: &[&str]) -> String {
    let file = in_checkout("samples").join(sample);
    stdout_of(jitview().arg("dump").arg(file).args(["--target", "x64"]).args(arguments))
}

#[test]
fn the_frame_is_printed_with_its_fields_and_its_funclets() {
    let frame = dump_of("pinvoke.il", &["-m", "Once", "--show", "frame", "--comments", "off"]);
    for slot in
        ["+0x00 │ return address", "-0x08 │ the caller's rbp", "InlinedCallFrame.m_Datum", "◂ rbp"]
    {
        assert!(frame.contains(slot), "{slot} in\n{frame}");
    }
    let frame = dump_of("exceptions.il", &["-m", "CatchAndFinally", "--show", "frame"]);
    assert_eq!(frame.matches("has a frame of its own").count(), 2, "{frame}");
    assert!(dump_of("frames.il", &["-m", "Dynamic", "--show", "frame"]).contains("│ GS cookie"));
}

#[test]
fn il_text_keeps_its_labels_and_line_numbers() {
    let code = dump_of("method.il", &["--show", "il,source"]);
    assert!(code.contains("\n  next:\n") && code.contains("; 14: add\n"), "{code}");
}

#[test]
fn the_inputs_text_stays_text_in_a_page_and_in_markdown() {
    let folder = Folder::with(&[("a.il", HOSTILE)]);
    let page = stdout_of(folder.jitview().args(["dump", "a.il", "--format", "html"]));
    assert_eq!(["<script", "<h1", "<img", "://"].map(|it| page.matches(it).count()), [1, 1, 0, 0]);
    assert!(page.contains("&lt;/div&gt;&lt;h1&gt;"));

    let markdown = stdout_of(folder.jitview().args(["dump", "a.il", "--format", "markdown"]));
    assert!(markdown.starts_with("### ```` <Module>:<img"), "{markdown}");
    let fences: Vec<_> = markdown.lines().filter(|it| it.starts_with("```")).collect();
    assert_eq!(fences, ["````asm", "````", "````cil", "````", "````text", "````"]);
}

#[test]
fn annotate_writes_pages_and_markdown_too() {
    let folder =
        Folder::with(&[("a.asm", &dump_of("frames.il", &["--show", "asm", "--comments", "off"]))]);
    let annotated =
        |format| stdout_of(folder.jitview().args(["annotate", "a.asm", "--format", format]));
    assert_eq!(annotated("html").matches("<section").count(), 6);
    assert!(annotated("html").contains("the caller's rbx, not yet there"));
    assert_eq!(annotated("markdown").matches("```asm\n").count(), 6);
}

/// What a script that runs after the page's own leaves as the document's title.
fn in_chromium(page: &str, script: &str) -> String {
    let page = page.replace("</body>", &format!("<script>{script}</script></body>"));
    let folder = Folder::with(&[("page.html", &page)]);
    let mut chromium =
        Command::new(std::env::var_os("JITVIEW_CHROMIUM").unwrap_or("chromium".into()));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--dump-dom",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    // Chromium's sandbox refuses to run for root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(folder.path("page.html")).unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    let dom = stdout_of(chromium.arg(folder.path("page.html")));
    dom.split("<title>").nth(1).unwrap().split("</title>").next().unwrap().into()
}

#[test]
#[ignore = "needs Chromium"]
fn a_click_on_a_node_lights_its_instructions_in_a_browser() {
    let script = "
        const all = (selector) => [...document.querySelectorAll(selector)];
        const click = (pane, text) => all(`.${pane} .row`).find((it) => it.textContent.includes(text)).click();
        const words = (selector) => all(selector).map((it) => it.querySelector('.word').textContent).join(' ');
        const has = (pane, text) => document.querySelector(`.${pane}`).textContent.includes(text);
        click('tree', 'CALL');
        const call = [words('.code .own'), words('.code .under'), words('.il .own'), has('why', 'A call of a method')];
        click('code', 'push    r15');
        document.title = [...call, words('.tree .own'), has('frame', 'not yet there')].join('|');";
    let found = in_chromium(&dump_of("method.il", &["--format", "html"]), script);
    assert_eq!(found, "call|mov|call|true|SAVE_REG|true");
}
