//! The one place where messages change the model.

mod choosing;
mod deriving;
mod explaining;
mod exporting;
mod live;
mod logs;
mod opening;
mod recovering;
mod saving;
mod stepping;
mod trying;

use service::Same;
use service::sets::Selector;

pub(crate) use deriving::Derived;

use crate::commands::{Command, Editing};
use crate::message::{LogView, Message, OpenRequest, Tab};
use crate::model::{About, Following, Goal, GroupCounts, LONGEST_PLAY, NamedSet, Purpose, TraceSource};
use crate::{App, workspace};

impl App {
    pub(crate) fn apply(&mut self, message: Message) {
        let model = &mut self.model;
        match message {
            Message::Command(command) => self.obey(command),
            Message::Notice(text) => model.notice = Some(text),
            Message::Problem(text) => model.problems.refuse(text),
            Message::Dismiss(problem) => model.problems.dismiss(&problem),

            Message::Leave(open_request) => self.leave(open_request),
            Message::Settle(unsaved_choice) => self.settle(unsaved_choice),
            Message::Edit { document, text } => self.edit(document, text),
            Message::Recover(copy, wanted) => self.recover(copy, wanted),
            Message::CopyKept(failure) => self.note_copy(failure),
            Message::PathChosen { request, path } => self.path_chosen(request, path),
            Message::DropPathRequest => model.path_request = None,
            Message::FileChanged => self.reload(),
            Message::Resolve { document, keeps_mine } => {
                model.documents_mut().filter(|it| it.number == document).for_each(|it| it.resolve(keeps_mine));
                model.problems.note(About::Document(document), None);
            }
            Message::ResolveWorkspace { keeps_mine } => self.resolve_workspace(keeps_mine),
            Message::Export(name, write) => self.export(&name, write),

            Message::Configure(config) => (model.config, model.notice) = (config, None),
            Message::Limit(limits) => model.limits = limits,
            Message::Sweep(axes) => {
                model.sweep.axes = axes;
                model.show(Tab::Sweep);
            }

            Message::Take(event) => self.take(event),
            Message::Seek(position) => self.travel(|timeline| timeline.seek(position)),
            Message::SwitchBranch(branch) => self.travel(|timeline| timeline.switch(branch)),
            Message::GoToState(state, event) => self.go_to_state(state, event),
            Message::OpenTrace(trace) => self.open_trace(&trace, usize::MAX),
            Message::OpenStep(trace, step) => self.open_step(&trace, step),
            Message::ShowLine(event) => self.show_line(event),
            Message::StartCounterPlay => self.start_counter_play(),
            Message::Drive(driving) => model.driving = driving,
            Message::SetBreakpoints(breakpoints) => model.breakpoints = breakpoints,
            Message::SetWatches(watches) => model.watches = watches,

            Message::SelectGroup { selector, adds } => self.select(selector, adds),
            Message::Study(study) => model.study = study,
            Message::NameSet(name) => self.name_set(name),
            Message::ForgetSet(name) => model.sets.retain(|set| set.name != name),
            Message::NameConfiguration(name) => {
                let session = model.session.as_ref().filter(|session| session.setup.config == model.config);
                let groups = session.and_then(|session| session.exploration()).map(|it| GroupCounts::of(it));
                model.configurations.retain(|(other, ..)| *other != name);
                model.configurations.push((name, model.config.clone(), groups.unwrap_or_default()));
            }
            Message::ForgetConfiguration(name) => model.configurations.retain(|(other, ..)| *other != name),

            Message::CloseLog => self.close_log(),
            Message::ShowLog(view) => self.show_log(view),
            Message::ReadLogWith(reading) => self.read_log_with(reading),
            Message::SelectLogged(name) => self.select_logged(name),
            Message::ReplayWith(options) => model.log.iter_mut().for_each(|log| log.options = options),
            Message::OpenLogged(trace, length) => self.open_logged(trace, length),
            Message::OpenFailure(trace, failure) => self.open_failure(trace, failure),
            Message::FollowLog(follows) => model.log.iter_mut().for_each(|log| {
                log.following = follows.then(|| Following::start(log.path.clone(), &self.workers));
            }),
            Message::Live(action, command) => self.run_live(action, &command),

            Message::ShowTraces(view) => {
                model.pointed.traces = view;
                model.show(Tab::Traces);
            }
            Message::WriteConstants => self.write_constants(),
            Message::Close(tab) => {
                model.layout.close(tab);
                model.sweep.question.take_if(|_| tab == Tab::Sweep);
            }
            Message::Maximise(tab) => model.layout.toggle_maximised(Some(tab)),
            Message::Arrange(tree) => model.layout.tree = *tree,
            Message::TryRepair(description, texts) => self.try_repair(description, texts),
            Message::ApplyRepair(wanted) => self.apply_repair(wanted),
            Message::Feedback(said) => {
                model.feedback = model.session.as_ref().and_then(|it| Some((Same::of(it.exploration()?), said)))
            }

            Message::Hover(hover) => model.session.iter_mut().for_each(|session| session.hover = hover),
            Message::Show(tab) => model.show(tab),
            Message::Explain(part) => {
                model.pointed.part = Some((part, model.pointed.part.map_or(0, |(_, number)| number + 1)));
                model.show(Tab::Cause);
            }
            Message::Ask(event) => {
                model.pointed.event = model.session.as_ref().map(|session| session.program.event_name(event));
                model.show(Tab::Why);
            }
            Message::ShowScenario(scenario, instance) if model.document.is_program() => {
                let place = model.session.as_ref().and_then(|it| it.place_of(scenario, instance));
                place.into_iter().for_each(|span| self.apply(Message::ShowSource(span)));
            }
            Message::ShowScenario(scenario, instance) => {
                let program = model.session.as_ref().map(|session| &session.program);
                model.pointed.scenario = program.and_then(|it| Some(it.spec.scenarios.get(scenario)?.name.clone()));
                model.pointed.instance = program.and_then(|it| Some(it.instances.get(instance?)?.name.clone()));
                model.show(Tab::Scenario);
            }
            Message::ShowSource(span) => {
                model.pointed.source = Some((span, model.pointed.source.map_or(0, |(_, number)| number + 1)));
                model.show(Tab::Source);
            }
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::New => self.leave(OpenRequest::New),
            Command::Open => self.ask_for_path(Purpose::Open, String::new()),
            Command::OpenLog => self.ask_for_path(Purpose::OpenLog, String::new()),
            Command::OpenPath => self.ask_for_typed_path(),
            Command::SpecFromLog => self.show_log(LogView::NewSpec),
            Command::Save => self.save_spec(),
            Command::SaveAs => self.save_spec_as(),
            Command::SaveWorkspace => self.save_workspace(),
            Command::SaveWorkspaceAs => self.save_workspace_as(),
            Command::Apply => self.try_edits(),
            Command::Show(Tab::Source) => self.obey(Command::Edit(Editing::Begin)),
            Command::Edit(_) => {
                self.model.show(Tab::Source);
                self.window_commands.push(command);
            }
            Command::ExportReport => self.export_report(),
            Command::ExportRun(format) => self.export_run(format),
            Command::ExportTests(cover) => self.ask_where_tests_go(cover),
            Command::ExportDot => self.export_graph("dot", service::exports::graph::write_dot),
            Command::ExportAut => self.export_graph("aut", service::exports::graph::write_aut),
            Command::Quit => self.leave(OpenRequest::Quit),
            Command::Restart => self.travel(|timeline| timeline.seek(0)),
            Command::Back => self.travel(|timeline| timeline.seek(timeline.cursor.saturating_sub(1))),
            Command::GoToEnd => self.travel(|timeline| timeline.seek(usize::MAX)),
            Command::Step => self.advance(Goal::Steps(1)),
            Command::Superstep => self.advance(Goal::Superstep),
            Command::RunToViolation => self.advance(Goal::Steps(LONGEST_PLAY)),
            Command::Play => self.play_or_pause(),
            Command::AcceptState => self.accept_state(),
            Command::ResetSpec => self.model.config = self.model.plain_config(),
            Command::Show(tab) => {
                self.model.show(tab);
                self.model.layout.focus_latest();
            }
            Command::Enlarge => self.model.layout.toggle_maximised(None),
            Command::Arrange(preset) => self.model.layout = crate::model::Layout::preset(preset),
            Command::CopyRun(_) => self.window_commands.push(command),
            Command::Palette | Command::SwitchTheme | Command::ExportChart => self.window_commands.push(command),
        }
    }

    /// An edit that arrives after its document was left must not land in the next.
    pub(crate) fn edit(&mut self, document: u64, text: String) {
        if self.model.documents().any(|it| it.number == document) {
            // Typing ends a trial, whose text would otherwise replace what is typed.
            self.apply_repair(false);
            self.model
                .documents_mut()
                .filter(|it| it.number == document)
                .for_each(|it| it.edited = text.as_str().into());
        }
    }

    fn try_edits(&mut self) {
        self.model.attempt += u64::from(self.model.broken.is_some());
        self.model.documents_mut().for_each(|document| document.running = document.edited.clone());
    }

    fn name_set(&mut self, name: String) {
        let model = &mut self.model;
        // The filters are part of the named set, so a set cannot be redefined in terms of itself.
        if model.study.names().contains(&&name) {
            return model.problems.refuse(format!("The set on show is made from `{name}`. Give it another name."));
        }
        let Some(session) = &model.session else { return };
        let Some(studied) = session.studied.answer() else { return };
        let operands: Vec<_> = model.operands().map(|set| set.recipe.clone()).collect();
        let recipe = workspace::Set {
            configuration: crate::workspace::Configuration::of(&session.setup.config),
            traces: model.study.saved(&model.selection),
            log: model.log.as_ref().filter(|_| model.study.source.is_log()).map(|log| log.source()),
            made_from: operands.into_iter().map(|set| set.among(&mut model.operands)).collect(),
            operands: Vec::new(),
        };
        let named = NamedSet { name, set: studied.set.clone(), count: studied.count.clone(), recipe };
        model.sets.retain(|other| other.name != named.name);
        model.pending.sets.retain(|(other, _)| *other != named.name);
        model.sets.push(named);
    }

    /// Selecting a group also opens its page, and a shortest run into it.
    fn select(&mut self, selector: Selector, adds: bool) {
        let model = &mut self.model;
        let was_selected = model.selection.contains(&selector);
        model.selection.retain(|other| adds && *other != selector);
        if !matches!(model.study.source, TraceSource::Random { .. }) {
            model.study.source = TraceSource::Failing;
        }
        if !(adds && was_selected) {
            model.selection.push(selector.clone());
            // Somebody who is filtering traces wants to stay with them.
            if !model.layout.shows(Tab::Traces) {
                model.show(Tab::Cause);
            }
            self.open_example(selector);
        }
    }
}
