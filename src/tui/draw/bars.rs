//! The title bar, the status bar, and the banner of errors.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{take_left, take_right, take_top};
use super::{Canvas, Hit};
use crate::diagnostic::Diagnostic;
use crate::listing::Compiler;
use crate::project::Versions;
use crate::target::System;
use crate::tui::app::{App, Message, Overlay};
use crate::tui::keys::Action;
use crate::tui::survey::Fault;
use crate::tui::text;
use crate::view::document::Pane;
use crate::view::names::shortened;

/// An action, and a word or two for it.
pub(super) type Hint = (Action, &'static str);

/// `Tier1, 48 B`, or as much of it as the listing says.
pub(super) fn tier_and_size(versions: &Versions) -> String {
    let size = versions.size.map(|size| format!("{size} B"));
    let parts: Vec<_> = versions.own.tier_title().into_iter().chain(size.as_deref()).collect();
    parts.join(", ")
}

impl Canvas<'_> {
    pub(super) fn title_bar(&mut self, mut area: Rect, app: &App) {
        let theme = self.theme;
        self.clear(area, theme.panel);
        let listing = app.view.as_ref().map(|view| &view.document.listing);
        let options = &app.options;
        let (compiler, target, opt) = listing
            .map(|it| (it.compiler, it.target(), it.opt))
            .unwrap_or((options.compiler, options.target, options.opt));

        let is_roomy = area.width >= 100;
        let compiler = match compiler {
            Compiler::Builtin if area.width >= 70 => "built-in compiler",
            other => compiler_name(other),
        };
        let index = app.view.as_ref().and_then(|view| app.methods.position(&view.document.method));
        if area.width >= 40 {
            // A listing's tier says more than how far it is optimised, which no key can change.
            let version = app.versions().map(tier_and_size).filter(|it| !it.is_empty());
            let ran = listing.filter(|it| it.run.is_some()).and_then(|it| it.tier.as_ref());
            let (level, action) = match (version, ran) {
                (Some(version), _) => (version, Action::NextVersion),
                (_, Some(tier)) => (format!("{}, from a run", tier.title), Action::RunToTier1),
                _ => (format!("{}{}", if is_roomy { "opt " } else { "" }, opt.name()), Action::Opt),
            };
            // The host's own system goes without saying.
            let system = listing.map_or(Some(options.system), |it| it.platform.system);
            let system =
                system.filter(|&it| it != System::HOST).map(|it| (it.name(), Action::System));
            let buttons = [(level.as_str(), action), (target.name(), Action::Target)];
            for (name, action) in buttons.into_iter().chain(system) {
                let button = take_right(&mut area, text::width(name) as u16 + 3);
                let name = Span::styled(format!("{name} "), theme.accent);
                text::put(self.buffer, button, &vec![Span::styled("· ", theme.faint), name].into());
                self.mark(button, Hit::Action(action));
            }
        }
        self.mark(area, Hit::Action(Action::Compiler));
        let mut maker = Line::from(format!(" {compiler} "));
        if let Some(isa) = options.isa.filter(|_| options.compiler == Compiler::RyuJit) {
            maker.push_span(Span::styled(format!("up to {} ", isa.name()), theme.accent));
        }
        let key = self.keymap.key(Action::Compiler);
        if let Some(key) = key.filter(|_| app.notices.has_real_code && is_roomy) {
            maker.push_span(Span::styled(format!("({key} shows RyuJIT's code) "), theme.altered));
        }
        if let Some(notice) = app.notices.assembly.filter(|_| area.width >= 50) {
            maker.spans.insert(0, Span::styled(format!(" {} ·", notice.label()), theme.altered));
        }
        area = text::put_right(self.buffer, area, &maker);

        self.mark(area, Hit::Action(Action::Methods));
        let mut line = Line::from(" ");
        let name = listing.map_or("", |listing| &listing.name);
        if text::width(&app.file_name) + text::width(name) + 4 <= area.width.into() {
            line.push_span(Span::styled(format!("{} › ", app.file_name), theme.faint));
        }
        let name = shortened(name, usize::from(area.width).saturating_sub(1));
        line.push_span(Span::styled(name, Style::new().bold()));
        let place = index.map(|index| format!("  {}/{}", index + 1, app.methods.list.len()));
        let fits = |place: &String| text::line_width(&line) + place.len() <= area.width.into();
        if let Some(place) = place.filter(fits).filter(|_| app.methods.list.len() > 1) {
            line.push_span(Span::styled(place, theme.faint));
        }
        text::put(self.buffer, area, &line);
    }

    pub(super) fn status_bar(&mut self, mut area: Rect, app: &App) {
        let theme = self.theme;
        self.clear(area, theme.panel);
        take_left(&mut area, 1);
        let message = app.message.as_ref().map(|message| match message {
            Message::Note(text) => Line::from(Span::styled(text, theme.accent)),
            Message::Error(text) => Line::from(Span::styled(text, theme.error)),
        });
        match &app.overlay {
            _ if app.asks_to_run => {
                let question = "Run the program with your rights, now and on each save?  y runs it";
                text::put(self.buffer, area, &Span::styled(question, theme.altered).into());
                return;
            }
            Some(Overlay::Search(_)) => {
                if message.is_some() {
                    let verdict = Span::styled("no match ", theme.error).into();
                    area = text::put_right(self.buffer, area, &verdict);
                }
                return self.prompt(area, "/", self.search);
            }
            Some(
                overlay @ (Overlay::Picker(_) | Overlay::Palette(_) | Overlay::Verdicts { .. }),
            ) => {
                let help = match overlay {
                    Overlay::Palette(_) => "type to filter   enter runs   esc closes",
                    Overlay::Picker(_) => "type to filter   enter opens   esc closes",
                    _ => "enter goes to its place   esc closes",
                };
                text::put(self.buffer, area, &Span::styled(help, theme.faint).into());
                return;
            }
            Some(Overlay::Prompt(_)) => return,
            _ => {}
        }

        if area.width >= 30 {
            area = self.hints_at_right(
                area,
                &[(Action::Help, "help"), (Action::Quit, "quit")],
                theme.panel,
            );
        }
        if app.is_loading() {
            let step = app.progress.as_deref().unwrap_or("working");
            let working = Span::styled(format!(" {step}… "), theme.altered).into();
            area = text::put_right(self.buffer, area, &working);
        }
        match message {
            Some(message) => _ = text::put(self.buffer, area, &message),
            None => self.hints(area, &hints(app)),
        }
    }

    fn hint(&self, (action, label): Hint) -> Option<Line<'static>> {
        let key = Span::styled(self.keymap.key(action)?.to_string(), self.theme.accent);
        Some(Line::from(vec![key, Span::styled(format!(" {label}"), self.theme.faint)]))
    }

    /// Draws as many of `hints` as fit. Each is a button.
    fn hints(&mut self, mut area: Rect, hints: &[Hint]) {
        for &hint in hints {
            let Some(line) = self.hint(hint) else { continue };
            let width = text::line_width(&line) as u16;
            if width > area.width {
                break;
            }
            let button = take_left(&mut area, width + 2);
            text::put(self.buffer, button, &line);
            self.mark(button, Hit::Action(hint.0));
        }
    }

    /// Returns what is left of `area`.
    pub(super) fn hints_at_right(&mut self, mut area: Rect, hints: &[Hint], ground: Style) -> Rect {
        let lines = hints.iter().filter_map(|&hint| self.hint(hint));
        let width: usize = lines.map(|line| text::line_width(&line) + 2).sum();
        let mut taken = take_right(&mut area, width as u16);
        self.clear(taken, ground);
        take_left(&mut taken, 1);
        self.hints(taken, hints);
        area
    }

    /// Draws the errors at the top of `body`, and takes the rows that they need.
    pub(super) fn problems(&mut self, body: &mut Rect, app: &App) {
        let theme = self.theme;
        let width = usize::from(body.width).saturating_sub(2);
        let mut lines: Vec<Line> = Vec::new();
        let room = if app.view.is_some() { body.height / 3 } else { body.height };
        for problem in app.problems.iter().take(room.into()) {
            let problem = without_folder(problem);
            let headline = text::wrap(&problem.headline(), width).into_iter();
            lines.extend(headline.map(|line| Span::styled(line, theme.error).into()));
            lines.extend(problem.to_string().lines().skip(1).map(|line| line.to_owned().into()));
        }
        // Warnings about other methods can wait for the key.
        let document = app.view.as_ref().map(|view| &view.document);
        let (here, elsewhere): (Vec<&Fault>, Vec<&Fault>) =
            app.faults.iter().partition(|fault| document.is_some_and(|it| fault.is_in(it)));
        let errors: Vec<_> = elsewhere.into_iter().filter(|it| it.diagnostic.is_error()).collect();
        let mut style = theme.error;
        let title = if !app.problems.is_empty() {
            text::count(app.problems.len(), "error")
        } else if let Some(first) = here.first() {
            let is_error = here.iter().any(|it| it.diagnostic.is_error());
            let hint =
                first.diagnostic.notes.first().map(|it| format!("; {it}")).unwrap_or_default();
            lines.push((without_folder(&first.diagnostic).headline() + &hint).into());
            style = if is_error { theme.error } else { theme.altered };
            text::count(here.len(), if is_error { "fault" } else { "warning" })
        } else if let Some(first) = errors.first() {
            lines.push(without_folder(&first.diagnostic).headline().into());
            format!("{} in other methods", text::count(errors.len(), "error"))
        } else {
            return;
        };

        let mut area = take_top(body, lines.len().min(room.into()) as u16 + 1);
        let remark = match app.view {
            Some(_) if app.is_stale => "showing the last good view; save again to reload",
            None => "waiting for the file to change",
            Some(_) => "",
        };
        let rule = Rect { height: area.height.min(1), width: area.width.saturating_sub(1), ..area };
        self.heading(
            &mut area,
            Span::styled(title, style),
            Span::styled(remark, theme.faint).into(),
        );
        if remark.is_empty() {
            self.hints_at_right(
                rule,
                &[(Action::NextFault, "go to it"), (Action::Edit, "edit")],
                theme.text,
            );
        }
        self.fill(Rect { width: area.width.min(1), ..area }, "▌", style);
        take_left(&mut area, 2);
        text::put_lines(self.buffer, area, lines);
    }
}

/// A long path would crowd out the reason.
pub(super) fn without_folder(diagnostic: &Diagnostic) -> Diagnostic {
    let mut diagnostic = diagnostic.clone();
    if let Some(location) = &mut diagnostic.location {
        location.file = location.file.file_name().unwrap_or_default().into();
    }
    diagnostic
}

pub(super) fn compiler_name(compiler: Compiler) -> &'static str {
    match compiler {
        Compiler::Builtin => "built-in",
        Compiler::RyuJit => "RyuJIT",
    }
}

/// The keys that matter now, most useful first.
fn hints(app: &App) -> Vec<Hint> {
    let Some(view) = &app.view else { return vec![(Action::Methods, "methods")] };
    if app.comparison.is_some() && app.versions().is_some() {
        return vec![
            (Action::Compare, "left version"),
            (Action::NextVersion, "right version"),
            (Action::Cancel, "close"),
            (Action::Comments, "comments"),
        ];
    }
    if app.comparison.is_some() {
        return vec![
            (Action::Compare, "next comparison"),
            (Action::Cancel, "close"),
            (Action::Opt, "opt"),
            (Action::Target, "target"),
            (Action::Comments, "comments"),
        ];
    }
    if let Some(run) = &app.run {
        return super::state::run_hints(run, view.focus == Pane::Source);
    }
    let can_follow = view.destination().is_some();
    let has_il = !view.document.is_code_only();
    let is_live = has_il && app.versions().is_none();
    let has_findings = !view.document.listing.findings.is_empty();
    let has_versions = app.versions().is_some_and(|it| it.all.len() > 1);
    let hints = [
        (app.zoom.is_some(), Action::Cancel, "unzoom"),
        (app.notices.has_real_code, Action::Compiler, "RyuJIT's code"),
        (!app.search.is_empty(), Action::NextMatch, "next match"),
        (app.search.is_empty() && !app.lessons.is_empty(), Action::NextMatch, "next lesson"),
        (!app.faults.is_empty(), Action::NextFault, "faults"),
        (can_follow, Action::Follow, "follow"),
        (!app.history.is_empty(), Action::Back, "back"),
        (has_il, Action::NextPane, "pane"),
        (app.methods.list.len() > 1, Action::Methods, "methods"),
        (view.document.has_heat(view.focus), Action::NextHot, "hottest"),
        (has_versions, Action::NextVersion, "next version"),
        (has_versions, Action::Compare, "compare"),
        (view.document.options.phase.is_some(), Action::NextPhase, "next phase"),
        (has_findings, Action::Verdicts, "costs"),
        (!has_findings && !view.document.listing.verdicts.is_empty(), Action::Verdicts, "verdicts"),
        (is_live, Action::Opt, "opt"),
        (is_live, Action::Target, "target"),
        (true, Action::Comments, "comments"),
        (true, Action::Frame, "frame"),
        (is_live, Action::StepInto, "step"),
        (view.document.has_source(), Action::SourceLines, "source lines"),
        (is_live, Action::Compare, "compare"),
        (is_live && !app.notices.has_real_code, Action::Compiler, "compiler"),
        (true, Action::Search, "search"),
        (is_live, Action::PreviousPhase, "phases"),
        (has_il, Action::Zoom, "zoom"),
        (is_live, Action::Ir, "IR"),
        (true, Action::Fold, "fold"),
        (true, Action::Copy, "copy"),
    ];
    hints
        .into_iter()
        .filter_map(|(applies, action, label)| applies.then_some((action, label)))
        .collect()
}
