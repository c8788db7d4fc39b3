//! A spec's `view`, worked out in one state.

use std::cell::LazyCell;

use language::{COLOURS, Domain, Expr, Outline, Type, Value};

use super::ending::{Ending, Fault};
use super::evaluate::Evaluator;
use super::events::EventId;
use super::program::Program;

/// Of those that are considered. The rest are left out.
const MOST_MARKS: u64 = 2_000;

#[derive(Default)]
pub struct Picture {
    /// Later ones lie on top.
    pub marks: Vec<Mark>,
    /// The first figure that could not be worked out, and is left out.
    pub fault: Option<Fault>,
    pub is_cut: bool,
}

/// One figure for one combination of its roles.
#[derive(Debug, PartialEq)]
pub struct Mark {
    /// The same in every state.
    pub identity: (usize, u64),
    pub outline: Outline,
    pub object: Option<usize>,
    /// Of its middle, or of the start of a line. Down is positive.
    pub place: [f32; 2],
    pub size: [f32; 2],
    /// A position in [`COLOURS`].
    pub colour: usize,
    pub text: String,
}

impl Mark {
    /// Its upper left and lower right corners.
    pub fn corners(&self) -> [[f32; 2]; 2] {
        let [from, to] = if self.outline == Outline::Line { [0.0, 1.0] } else { [-0.5, 0.5] };
        let ends = |axis: usize| [from, to].map(|share| self.place[axis] + share * self.size[axis]);
        [f32::min, f32::max].map(|pick| [0, 1].map(ends).map(|[one, other]| pick(one, other)))
    }
}

impl Program {
    /// The objects in the roles of the instances that are violated.
    pub fn involved_in(&self, ending: &Ending) -> Vec<usize> {
        let instances = ending.culprits.iter().filter_map(|culprit| culprit.instance);
        let roles = instances.flat_map(|it| self.scenario(it).roles.iter().zip(&self.instances[it].roles));
        roles.filter(|(role, _)| matches!(role.domain, Domain::Class(_))).map(|(_, &object)| object as usize).collect()
    }

    pub fn picture(&self, state: &[u64]) -> Picture {
        let requested = LazyCell::new(|| {
            let offers = self.situation(state).offers.into_iter().flatten();
            Vec::from_iter(offers.filter(|it| it.sync_kind.requests()).map(|it| it.event))
        });
        let (mut picture, mut room) = (Picture::default(), MOST_MARKS);
        for (id, figure) in self.spec.view.iter().enumerate() {
            let domains: Result<Vec<_>, Fault> = figure.roles.iter().map(|it| self.shape(&it.domain)).collect();
            let Ok(domains) = domains.inspect_err(|&fault| picture.fault = picture.fault.or(Some(fault))) else {
                continue;
            };
            let count = super::shapes::combinations(&domains);
            picture.is_cut |= count > room;
            let requested = if figure.requested.is_empty() { &[] } else { &requested[..] };
            for rank in 0..count.min(room) {
                match self.mark((state, requested), (id, rank), &self.combination(&domains, rank)) {
                    Ok(mark) => picture.marks.extend(mark),
                    Err(fault) => picture.fault = picture.fault.or(Some(fault)),
                }
            }
            room = room.saturating_sub(count);
        }
        picture
    }

    fn mark(
        &self,
        (state, requested): (&[u64], &[EventId]),
        identity: (usize, u64),
        roles: &[Value],
    ) -> Result<Option<Mark>, Fault> {
        let (figure, evaluator) = (&self.spec.view[identity.0], Evaluator::new(self, state).with_locals(roles));
        let value = |expr: &Option<Expr>| expr.as_ref().map(|it| evaluator.clone().value(it)).transpose();
        let mut is_requested = figure.requested.is_empty();
        for (pattern, &event) in figure.requested.iter().flat_map(|it| requested.iter().map(move |event| (it, event))) {
            is_requested = is_requested || evaluator.clone().matches(pattern, event)?.is_some();
        }
        if !is_requested || value(&figure.when)? == Some(0) {
            return Ok(None);
        }
        let measure = |at: usize, usual: f32| Ok(value(&figure.measures[at])?.map_or(usual, |it| it as f32));
        let (x, y, width) =
            (measure(0, 0.0)?, measure(1, 0.0)?, measure(2, if figure.outline == Outline::Line { 0.0 } else { 10.0 })?);
        let height = measure(3, if figure.outline == Outline::Line { 0.0 } else { width })?;
        let (sine, cosine) = (std::f32::consts::TAU * measure(4, 0.0)? / measure(5, 1.0)?.max(1.0)).sin_cos();
        let turned = |x: f32, y: f32| [x * cosine - y * sine, x * sine + y * cosine];
        let colours: Vec<Value> = (0..COLOURS.len() as Value).collect();
        let colour = figure.colour.as_ref().map(|it| evaluator.clone().with_locals(&colours).value(it)).transpose()?;
        let first_object =
            figure.roles.iter().zip(roles).find(|(it, _)| matches!(it.domain.value_type(), Type::Class(_)));
        let shown = value(&figure.text)?.zip(figure.text.as_ref()).map(|(value, expr)| self.show(value, expr.of));
        Ok(Some(Mark {
            identity,
            outline: figure.outline,
            object: value(&figure.of)?.or(first_object.map(|(_, &it)| it)).and_then(|it| usize::try_from(it).ok()),
            place: turned(x, y),
            size: if figure.outline == Outline::Line { turned(width, height) } else { [width.abs(), height.abs()] },
            colour: colour.unwrap_or(0).rem_euclid(COLOURS.len() as Value) as usize,
            text: [figure.label.trim_end(), &shown.unwrap_or_default()].join(" ").trim().to_owned(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::program;

    #[test]
    fn figures_are_worked_out_for_each_role_and_a_bad_one_is_left_out() {
        let program = program(
            r#"Spec(classes: {"Lamp": {"lit": "bool"}}, objects: {"lamp": Object(class: "Lamp", count: 4, init: {"lit": "index == 1"})},
            events: {}, scenarios: [], view: [
                Circle(for_each: "l: Lamp", when: "l.index < 2", y: -20, turn: "l.index", turns: 4,
                    colour: "if l.lit then amber else grey", label: "no.", text: "l.index"),
                Box(x: "1 / 0")])"#,
        );
        let picture = program.picture(&program.start().after);
        let marks = picture.marks.iter().map(|it| (it.object, it.place.map(f32::round), it.colour, &*it.text));
        assert_eq!(Vec::from_iter(marks), [(Some(0), [0.0, -20.0], 0, "no. 0"), (Some(1), [20.0, 0.0], 2, "no. 1")]);
        assert_eq!(picture.fault.unwrap().cause.to_string(), "division by zero");
    }

    #[test]
    fn a_figure_can_follow_what_is_requested() {
        let program = program(
            r#"Spec(events: {"go(n: 0..2)": System()},
            scenarios: [Rule(name: "R", body: [Request("go(1)"), Request(["go(0)", "go(2)"])])],
            view: [Box(for_each: "n: 0..2", requested: "go(n)", text: "n")])"#,
        );
        let shown = |state: &[u64]| Vec::from_iter(program.picture(state).marks.into_iter().map(|it| it.text));
        let start = program.start().after;
        assert_eq!(shown(&start), ["1"]);
        assert_eq!(shown(&program.step(&program.situation(&start), super::EventId(1)).after), ["0", "2"]);
    }
}
