//! What each action of the key table does.

use super::{App, Effect, Message, Overlay, Zoom};
use crate::debug::{Motion, Question};
use crate::listing::{CommentLevel, Compiler, IsaLimit, Target};
use crate::tui::keys::Action;
use crate::tui::loader::{next_system, other_compiler, other_opt, other_target};
use crate::tui::palette::Palette;
use crate::tui::picker::Picker;
use crate::tui::stepping::Part;
use crate::tui::view::{Destination, Direction, View};
use crate::view::document::{MethodRef, Pane, Rival};

const HISTORY_LIMIT: usize = 100;
const LONG_LOOK: i64 = 100;
const SIDEWAYS_STEP: usize = 8;

impl App {
    pub(in crate::tui) fn perform(&mut self, action: Action) {
        if self.overlay.is_none() && self.perform_in_state(action) {
            return;
        }
        let page = self.regions.page as isize;
        let is_code_only = self.view.as_ref().is_some_and(|view| view.document.is_code_only());
        let is_fixed = is_code_only || self.versions().is_some();
        let is_touring = self.search.is_empty() && !self.lessons.is_empty();
        match action {
            Action::Opt
            | Action::Target
            | Action::System
            | Action::Compiler
            | Action::Isa
            | Action::Related
            | Action::RunToTier1
            | Action::Ir
            | Action::StepInto
            | Action::StepOver
            | Action::StepOut
            | Action::StepIntoLine
            | Action::StepOverLine
            | Action::RunToCursor
            | Action::Continue
            | Action::Restart
                if is_fixed =>
            {
                self.note(if is_code_only {
                    "that needs IL, and this is only a listing"
                } else {
                    "this is a recording, so its code cannot be compiled again or run"
                })
            }

            Action::Down => self.move_by(1),
            Action::Up => self.move_by(-1),
            Action::PageDown => self.move_by(page),
            Action::PageUp => self.move_by(-page),
            Action::First => self.move_by(-isize::MAX),
            Action::Last => self.move_by(isize::MAX),
            Action::NextPane => self.move_focus(1),
            Action::PreviousPane => self.move_focus(-1),
            Action::ScrollRight => self.with_view(|it| it.panes[it.focus].left += SIDEWAYS_STEP),
            Action::ScrollLeft => self.with_view(|view| {
                let left = &mut view.panes[view.focus].left;
                *left = left.saturating_sub(SIDEWAYS_STEP);
            }),
            Action::ExplanationDown => self.scroll_explanation(1),
            Action::ExplanationUp => self.scroll_explanation(-1),

            Action::Follow => self.follow(),
            Action::Back => self.go_back(),
            Action::Methods => self.open_picker(),
            Action::Related => {
                self.wants_related = true;
                self.request();
            }
            Action::NextMethod => self.step_method(1),
            Action::PreviousMethod => self.step_method(-1),
            Action::NextVersion => self.step_version(1),
            Action::PreviousVersion => self.step_version(-1),
            Action::NextHot => self.next_hot_place(1),
            Action::PreviousHot => self.next_hot_place(-1),
            Action::RunToTier1 => self.toggle_running(),
            Action::Verdicts => self.open_verdicts(),
            Action::Search => {
                self.close_comparison();
                self.search.clear();
                self.overlay = self.view.clone().map(|view| Overlay::Search(Box::new(view)));
            }
            Action::NextMatch if is_touring => self.step_lesson(1),
            Action::PreviousMatch if is_touring => self.step_lesson(-1),
            Action::NextFault => self.next_fault(),
            Action::NextMatch => self.find(Direction::Forward),
            Action::PreviousMatch => self.find(Direction::Backward),

            Action::Opt => {
                (self.options.opt, self.options.phase) = (other_opt(self.options.opt), None);
                self.request();
            }
            Action::Target => {
                self.options.target = other_target(self.options.target);
                self.options.prefer(self.chosen_compiler);
                self.request();
            }
            Action::System => {
                self.options.system = next_system(self.options.system);
                self.request();
            }
            Action::Compiler => {
                self.options.compiler = other_compiler(self.options.compiler);
                self.chosen_compiler = self.options.compiler;
                self.request();
            }
            Action::Isa => self.next_isa(),
            Action::Comments => self.next_comment_level(),
            Action::Compare => self.next_rival(),
            Action::Bytes => self.display.bytes ^= true,
            Action::SourceLines => self.toggle_source_lines(),
            Action::Frame => self.toggle_frame(),
            Action::SourcePane => self.toggle_pane(Pane::Source),
            Action::IlPane => self.toggle_pane(Pane::Il),
            Action::TreePane => self.toggle_pane(self.middle_pane),
            Action::CodePane => self.toggle_pane(Pane::Code),
            Action::WhyPane => self.arrangement.hides_why ^= true,
            Action::Grow => self.grow_pane(1),
            Action::Shrink => self.grow_pane(-1),
            Action::Ir => self.swap_middle_pane(),
            Action::PreviousPhase => self.step_phase(-1),
            Action::NextPhase => self.step_phase(1),
            Action::Fold => self.with_view(View::toggle_fold),
            Action::Zoom => self.toggle_zoom(Zoom::Focus),
            Action::Explain => self.toggle_zoom(Zoom::Explanation),
            Action::Theme => {
                self.themes.rotate_left(1);
                self.note(format!("theme: {}", self.themes[0].name()));
                self.request();
            }

            Action::StepInto => self.resume(Motion::Into),
            Action::StepOver => self.resume(Motion::Over),
            Action::StepOut => self.resume(Motion::Out),
            Action::StepIntoLine => self.resume(Motion::IntoLine),
            Action::StepOverLine => self.resume(Motion::OverLine),
            Action::RunToCursor => self.run_to_cursor(),
            Action::Continue => self.resume(Motion::Continue),
            Action::Condition => self.ask_for_condition(),
            Action::Pause => self.pause(),
            Action::Breakpoint => self.toggle_breakpoint(),
            Action::StopAtThrow => self.toggle_stop_at_throw(),
            Action::LookBack => self.ask(Question::Look(-1)),
            Action::LookForward => self.ask(Question::Look(1)),
            Action::LookFarBack => self.ask(Question::Look(-LONG_LOOK)),
            Action::LookFarForward => self.ask(Question::Look(LONG_LOOK)),
            Action::Caller => self.show_call(|call| call + 1),
            Action::Callee => self.show_call(|call| call.saturating_sub(1)),
            Action::PreviousBreakpoint => self.ask(Question::LookForBreakpoint),
            Action::Origin => self.ask_of_value(Question::LookForOrigin),
            Action::Watch => self.ask_of_value(Question::Watch),
            Action::Change => self.ask_for_new_value(),
            Action::Index => self.ask_for_index(),
            Action::Hex => self.toggle_hex(),
            Action::Values => self.toggle_focus(Part::Values),
            Action::Output => self.toggle_focus(Part::Output),
            Action::Restart => self.restart(),
            Action::Stop => self.end_run(),

            Action::Copy => self.copy(),
            Action::CopyMarkdown => self.copy_markdown(),
            Action::WritePage => self.write_page(),
            Action::Edit => self.edit(),
            Action::Reload => self.reload(),
            Action::Help => self.overlay = Some(Overlay::Palette(Palette::default())),
            Action::Cancel if self.rival.is_some() => self.close_comparison(),
            Action::Cancel if !self.search.is_empty() => self.search.clear(),
            Action::Cancel => self.zoom = None,
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Quit => self.effects.push(Effect::Quit),
        }
    }

    pub(super) fn with_view(&mut self, change: impl FnOnce(&mut View)) {
        if let Some(view) = &mut self.view {
            change(view);
        }
    }

    /// Moves in whatever is foremost. The next frame stops a window that runs past its end.
    pub(super) fn move_by(&mut self, rows: isize) {
        match (&mut self.overlay, &mut self.comparison) {
            (Some(Overlay::Picker(picker)), _) => picker.move_cursor(rows),
            (
                Some(
                    Overlay::Palette(Palette { cursor: top, .. })
                    | Overlay::Verdicts { cursor: top },
                ),
                _,
            )
            | (_, Some((_, top))) => {
                *top = top.saturating_add_signed(rows);
            }
            _ if self.zoom == Some(Zoom::Explanation) => self.scroll_explanation(rows),
            _ => self.with_view(|view| view.move_cursor(rows)),
        }
    }

    pub(super) fn scroll_explanation(&mut self, lines: isize) {
        self.with_view(|it| it.explanation_top = it.explanation_top.saturating_add_signed(lines));
    }

    fn toggle_zoom(&mut self, zoom: Zoom) {
        self.close_comparison();
        self.zoom = Some(zoom).filter(|&zoom| self.zoom != Some(zoom));
    }

    fn toggle_source_lines(&mut self) {
        let Some(view) = &mut self.view else { return };
        if view.outline(Pane::Source).rows.is_empty() {
            return self.note("there is no source to show: that needs IL text, C# or a PDB");
        }
        self.display.source ^= true;
        view.focus_on(view.focus);
    }

    /// Closes the palette, and does what is at this place in its list.
    pub(super) fn run_from_palette(&mut self, index: usize) {
        let Some(Overlay::Palette(palette)) = &self.overlay else { return };
        let matches = palette.matches(&self.keymap);
        if let Some(action) = matches.get(index).or(matches.last()).map(|it| it.action) {
            self.overlay = None;
            self.perform(action);
        }
    }

    fn next_isa(&mut self) {
        if self.options.compiler != Compiler::RyuJit || self.options.target != Target::X64 {
            return self.note("only RyuJIT on x64 has a choice of instruction sets");
        }
        self.options.isa = match self.options.isa {
            None | Some(IsaLimit::Avx512) => Some(IsaLimit::Avx2),
            Some(IsaLimit::Avx2) => Some(IsaLimit::Sse4),
            Some(IsaLimit::Sse4) => None,
        };
        self.request();
    }

    fn next_comment_level(&mut self) {
        let (level, name) = match self.display.comments {
            CommentLevel::Short => (CommentLevel::Full, "full"),
            CommentLevel::Full => (CommentLevel::Off, "off"),
            CommentLevel::Off => (CommentLevel::Short, "short"),
        };
        self.display.comments = level;
        self.with_view(|view| view.focus_on(view.focus));
        self.note(format!("comments: {name}"));
    }

    fn next_rival(&mut self) {
        let was_saved = self.view.as_ref().is_some_and(|view| view.before_save.is_some());
        let rivals = [
            Rival::BeforeSave,
            Rival::OtherOpt,
            Rival::OtherTarget,
            Rival::OtherCompiler,
            Rival::OtherSystem,
        ];
        let rivals = self.other_versions().unwrap_or(rivals[usize::from(!was_saved)..].into());
        if rivals.is_empty() {
            return self.note("this method has no other version");
        }
        let current = rivals.iter().position(|&rival| Some(rival) == self.rival);
        self.rival = rivals.get(current.map_or(0, |index| index + 1)).copied();
        self.request();
    }

    pub(super) fn close_comparison(&mut self) {
        if self.rival.take().is_some() {
            self.comparison = None;
            self.request();
        }
    }

    /// Goes to the target of the selected branch, or into the method that the selection calls.
    pub(super) fn follow(&mut self) {
        let Some(view) = self.view.as_ref().filter(|_| self.comparison.is_none()) else { return };
        match view.destination() {
            Some(Destination::Row(pane, row)) => {
                self.remember_place();
                self.with_view(|view| view.jump_to(pane, row));
            }
            Some(Destination::Method(method)) => self.visit(method),
            None => self.note("nothing to follow: select a branch, or a call to a method with IL"),
        }
    }

    pub(super) fn remember_place(&mut self) {
        if self.history.len() == HISTORY_LIMIT {
            self.history.remove(0);
        }
        self.history.extend(self.view.clone());
    }

    pub(super) fn visit(&mut self, method: MethodRef) {
        self.remember_place();
        self.wanted = Some(method);
        self.request();
    }

    fn go_back(&mut self) {
        let Some(view) = self.history.pop() else { return self.note("nowhere to go back to") };
        self.wanted = Some(view.document.method.clone());
        if matches!(view.focus, Pane::Tree | Pane::Ir) {
            self.middle_pane = view.focus;
        }
        self.view = Some(view);
        // The files or the options may have changed since.
        self.request();
    }

    fn method_index(&self) -> Option<usize> {
        self.methods.position(self.wanted.as_ref()?)
    }

    fn leading_index(&self) -> Option<usize> {
        self.method_index().map(|it| self.methods.leader_of(it))
    }

    fn step_method(&mut self, step: isize) {
        let count = self.methods.list.len().max(1) as isize;
        let start = self.leading_index().map_or(-step, |it| it as isize);
        let mut others = (1..=count).map(|it| (start + it * step).rem_euclid(count) as usize);
        let index = others.find(|&it| self.methods.is_leading(it));
        if let Some(method) = index.and_then(|it| self.methods.get(it)) {
            self.wanted = Some(method);
            self.request();
        }
    }

    fn step_version(&mut self, step: isize) {
        let current = self.method_index().map(|index| &self.methods.list[index]);
        let other = current.and_then(|current| {
            let all = &current.versions.as_ref().filter(|it| it.all.len() > 1)?.all;
            let place = all.iter().position(|&key| key == current.key)? as isize;
            let key = all[(place + step).rem_euclid(all.len() as isize) as usize];
            self.methods.get(self.methods.list.iter().position(|it| it.key == key)?)
        });
        if other.is_none() {
            return self.note("this method has no other version");
        }
        self.wanted = other;
        self.request();
    }

    pub(super) fn open_picker(&mut self) {
        let picker = Picker::new(self.methods.clone(), self.leading_index().unwrap_or(0));
        self.overlay = Some(Overlay::Picker(picker));
    }

    pub(super) fn accept_pick(&mut self) {
        let Some(Overlay::Picker(picker)) = &mut self.overlay else { return };
        picker.is_accepted = !picker.is_current();
        if let Some(method) = picker.selected().filter(|_| picker.is_current()) {
            self.overlay = None;
            self.wants_real_body = true;
            self.visit(method);
        }
    }

    pub(super) fn find(&mut self, direction: Direction) {
        let panes = self.panes();
        let Some(view) = self.view.as_mut().filter(|_| !self.search.is_empty()) else { return };
        if !view.find(&self.search, &panes, direction) {
            self.message = Some(Message::Error(format!("no match for {}", self.search)));
        }
    }
}
