//! `playout explain`, `playout repair` and `playout coverage`

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use service::diagnosis::RepairBudget;
use service::exports::Output;
use service::questions::coverage;
use service::questions::explain::{Explained, Question, Repaired, Replies};
use service::questions::passages::Passage;
use service::spec::Spec;
use service::text::listed;
use service::{Answer, Error};

use crate::Input;
use crate::groups::Groups;
use crate::limits::SearchOptions;
use crate::log_flags::{JudgingFlags, LogFlags};
use crate::task::{Flags, Task};

#[derive(Args)]
struct Inquiry {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    groups: Groups,
    /// Explore at most about this many states in all, to check repairs
    #[arg(long, value_name = "STATES", default_value_t = RepairBudget::default().states)]
    budget: usize,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Args)]
pub(crate) struct Explain {
    #[command(flatten)]
    inquiry: Inquiry,
    /// Explain the violations in this log, in place of the spec's own
    #[arg(conflicts_with_all = ["html", "Groups"])]
    log: Option<PathBuf>,
    /// Also write the findings as a web page
    #[arg(long, value_name = "FILE.html")]
    html: Option<PathBuf>,
    #[command(flatten)]
    judging: JudgingFlags,
    #[command(flatten)]
    reading: LogFlags,
}

#[derive(Args)]
pub(crate) struct Repair {
    #[command(flatten)]
    inquiry: Inquiry,
    /// Stop soon after the first repair, which may not be the best
    #[arg(long)]
    first: bool,
    /// Leave this scenario, constant, definition or event as it is
    #[arg(long, value_name = "NAME")]
    right: Vec<String>,
    /// Turn down the repairs with these numbers
    #[arg(long, value_name = "N", value_delimiter = ',')]
    reject: Vec<usize>,
    /// Answer the questions in turn
    #[arg(long, value_name = "yes|no", value_delimiter = ',', value_parser = BoolishValueParser::new(), action = ArgAction::Append, hide_possible_values = true)]
    answer: Vec<bool>,
}

#[derive(Args)]
pub(crate) struct Coverage {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    search: SearchOptions,
}

impl Inquiry {
    fn ask<T: Default>(
        &self,
        stops_at_first: bool,
        answer: impl Fn(Question) -> Result<Answer<T>, Error>,
    ) -> Result<Answer<T>, Error> {
        let (mut config, repair_budget) =
            (self.input.options.config(), RepairBudget { stops_at_first, ..RepairBudget::of(self.budget) });
        config.hosting.foresees_switches = true;
        service::ask(&service::compile(Arc::new(Spec::read(&self.input.spec)?), &config)?, |program| {
            answer(Question { program, limits: self.search.limits(), groups: self.groups.selectors(), repair_budget })
        })
    }
}

impl Task for Explain {
    type Found = Explained;

    fn flags(&self) -> Flags<'_> {
        Flags { budget: &self.inquiry.search.budget, json: self.inquiry.input.options.json }
    }

    fn answer(&self) -> Result<Answer<Explained>, Error> {
        Output::check_all([(&self.html, Output::HTML)], self.inquiry.input.files())?;
        self.inquiry.ask(false, |it| match &self.log {
            Some(log) => it.of_log(log, self.reading.options(), self.judging.options()),
            None => it.explanation(self.html.as_deref()),
        })
    }

    fn report(&self, Answer { found, .. }: &Answer<Explained>) -> Vec<String> {
        found.subject.groups.iter().chain(&found.subject.remark).cloned().chain(told(&found.findings)).collect()
    }
}

impl Task for Repair {
    type Found = Repaired;

    fn flags(&self) -> Flags<'_> {
        Flags { budget: &self.inquiry.search.budget, json: self.inquiry.input.options.json }
    }

    fn answer(&self) -> Result<Answer<Repaired>, Error> {
        let replies =
            Replies { right: self.right.clone(), rejected: self.reject.clone(), answers: self.answer.clone() };
        self.inquiry.ask(self.first, |it| it.repairs(&replies))
    }

    fn report(&self, Answer { found, .. }: &Answer<Repaired>) -> Vec<String> {
        let repairs = (1..).zip(&found.repairs);
        let repairs =
            repairs.map(|(rank, it)| format!("\n{rank}. {}\n{}\n{}", it.description, it.figures, it.diff.trim_end()));
        let extent = found.extent.as_ref().map(|it| format!("\n{it}"));
        let tests = found.tests.iter().map(|it| format!("\nTo keep your answer, add this to the spec:\n{it},"));
        let question = found.question.as_ref().map(|run| {
            let earlier = String::from_iter(self.answer.iter().map(|&it| if it { "yes," } else { "no," }));
            let steps = String::from_iter((1..).zip(run).map(|(at, it)| format!("{at:>7}  {it}\n")));
            format!("\nSeveral repairs fit. Should a run be able to start like this?\n{steps}Say --answer {earlier}yes or --answer {earlier}no.")
        });
        let opening = found.subject.groups.iter().chain(&found.remarks).cloned();
        opening.chain(repairs).chain(extent).chain(tests).chain(question).chain(found.subject.remark.clone()).collect()
    }
}

impl Task for Coverage {
    type Found = coverage::Found;

    fn flags(&self) -> Flags<'_> {
        Flags { budget: &self.search.budget, json: self.input.options.json }
    }

    fn answer(&self) -> Result<Answer<coverage::Found>, Error> {
        self.input.ask(|program| coverage::answer(program, &self.search.limits()))
    }

    fn report(&self, Answer { found, .. }: &Answer<coverage::Found>) -> Vec<String> {
        let requirements = found.requirements.iter();
        let requirements =
            requirements.flat_map(|it| [Some(it.summary.clone()), it.test.as_ref().map(|it| format!("{it}\n"))]);
        let all_used = found.findings.is_empty().then(|| "Every scenario, statement and event is used.".to_owned());
        let defects =
            found.groups.first().map(|_| format!("\nThe spec has defects: {}.", listed(&found.groups, "and")));
        requirements.flatten().chain(told(&found.findings)).chain(all_used).chain(defects).collect()
    }
}

fn told(passages: &[Passage]) -> impl Iterator<Item = String> {
    passages.iter().flat_map(|it| {
        let lines = it.findings.iter().map(|it| format!("{}{}{}", "  ".repeat(1 + it.depth), it.text, it.places));
        (!it.title.is_empty()).then(|| format!("\n{}:", it.title)).into_iter().chain(lines)
    })
}
