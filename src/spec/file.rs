//! The shape of a spec file, as serde reads it.
//!
//! Leaves stay raw slices of the source. That gives each its place, and lets the checker report every wrong leaf
//! where serde would stop at the first.

use std::fmt;
use std::marker::PhantomData;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::de::{self, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::model::{Retrigger, ScenarioKind, Timing};
use super::source::{Diagnostic, Span, did_you_mean};

const FORMAT: u64 = 1;
pub(crate) const MOST_BYTES: usize = 8 << 20;
pub(super) const MOST_NESTED_STATEMENTS: usize = 64;
/// In ron's own levels, of which a statement inside another takes up to twelve.
const MOST_NESTING: usize = 12 * (MOST_NESTED_STATEMENTS + 2);

pub(super) type Raw<'a> = &'a RawValue;
pub(super) type Body<'a> = Vec<Statement<'a>>;

pub(super) fn read(text: &str) -> Result<File<'_>, Diagnostic> {
    if text.len() > MOST_BYTES {
        return Err(Diagnostic::unplaced(format!("a spec may be at most {} MiB long", MOST_BYTES >> 20)));
    }
    if text.trim().is_empty() {
        return Err(Diagnostic::at(Span::default(), "the file is empty")
            .help("a spec looks like `Spec(events: {...}, scenarios: [...])`".to_owned()));
    }
    match options().from_str::<File<'_>>(text) {
        Ok(file) => check_format(text, file.format).map(|()| file),
        Err(error) => {
            // A newer format may well have fields that we do not know, and then its number is the real news.
            if let Ok(header) = options().from_str::<Header<'_>>(text) {
                check_format(text, header.format)?;
            }
            Err(explain(text, &error))
        }
    }
}

pub(super) fn read_scenario(text: &str, at: Span) -> Result<Scenario<'_>, Diagnostic> {
    let written = text[at.range()].trim_end().trim_end_matches(',');
    options().from_str(written).map_err(|error| {
        let problem = explain(written, &error);
        Diagnostic { span: problem.span.map(|span| Span::within(text, &written[span.range()])), ..problem }
    })
}

pub(super) fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        .with_recursion_limit(MOST_NESTING)
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("this is nested too deeply: the limit is {MOST_NESTED_STATEMENTS} statements"))
}

fn check_format(text: &str, format: Option<Raw<'_>>) -> Result<(), Diagnostic> {
    let Some(raw) = format.map(RawValue::trim) else { return Ok(()) };
    let span = Span::within(text, raw.get_ron());
    match raw.into_rust::<u64>() {
        Ok(FORMAT) => Ok(()),
        Ok(newer) if newer > FORMAT => Err(Diagnostic::at(
            span,
            format!(
                "this spec has format {newer}, which is newer than format {FORMAT}, the latest that this playout reads"
            ),
        )),
        _ => Err(Diagnostic::at(span, format!("`format` must be {FORMAT}"))),
    }
}

fn explain(text: &str, error: &ron::error::SpannedError) -> Diagnostic {
    use ron::Error::*;
    let offset = |position: ron::error::Position| {
        let line: usize = text.split_inclusive('\n').take(position.line.saturating_sub(1)).map(str::len).sum();
        line + text[line..].chars().take(position.col.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
    };
    let end = offset(error.span.end);
    let start = offset(error.span.start).min(end);
    let read = &text[start..end];
    // ron marks what it has just read. If that is only space, the fault is the character that comes next.
    let span = match read.trim() {
        "" => Span { start: end, end: end + text[end..].chars().next().map_or(0, char::len_utf8) },
        token => Span::within(text, token),
    };
    let unknown = |what: &str, found: &str, expected: &[&str]| {
        let listed = || format!("expected one of `{}`", expected.join("`, `"));
        Diagnostic::at(span, format!("unknown {what} `{found}`"))
            .help(did_you_mean(found, expected.iter().copied()).unwrap_or_else(listed))
    };
    match &error.code {
        NoSuchStructField { expected, found, .. } => unknown("field", found, expected),
        NoSuchEnumVariant { expected, found, outer } => {
            unknown(&outer.as_deref().unwrap_or("name").to_lowercase(), found, expected)
        }
        MissingStructField { field, .. } => Diagnostic::at(span, format!("the field `{field}` is missing")),
        DuplicateStructField { field, .. } => Diagnostic::at(span, format!("the field `{field}` is given twice")),
        ExceededRecursionLimit => too_deep(span),
        ExpectedComma => Diagnostic::at(span, "expected a comma or a closing bracket"),
        other => {
            let message = other.to_string();
            let mut letters = message.chars();
            Diagnostic::at(
                span,
                letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect::<String>(),
            )
        }
    }
}

#[derive(Deserialize)]
#[serde(rename = "Spec", bound(deserialize = "'de: 'a"))]
struct Header<'a> {
    format: Option<Raw<'a>>,
}

#[derive(Deserialize)]
#[serde(rename = "Spec", deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct File<'a> {
    format: Option<Raw<'a>>,
    pub name: Option<Raw<'a>>,
    pub doc: Option<Raw<'a>>,
    #[serde(default)]
    pub constants: Entries<'a, Raw<'a>>,
    #[serde(default)]
    pub enums: Entries<'a, Raw<'a>>,
    #[serde(default)]
    pub classes: Entries<'a, Entries<'a, Raw<'a>>>,
    #[serde(default)]
    pub objects: Entries<'a, Object<'a>>,
    #[serde(default)]
    pub tables: Entries<'a, Raw<'a>>,
    #[serde(default)]
    pub definitions: Entries<'a, Raw<'a>>,
    pub events: Entries<'a, Owner<'a>>,
    pub scenarios: Vec<Scenario<'a>>,
    pub timing: Option<Timing>,
    pub fair: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct Object<'a> {
    pub class: Raw<'a>,
    pub count: Option<Raw<'a>>,
    #[serde(default)]
    pub init: Entries<'a, Raw<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) enum Owner<'a> {
    System { effect: Option<Raw<'a>> },
    Environment { spontaneous: Option<bool>, effect: Option<Raw<'a>> },
}

pub(super) struct Scenario<'a> {
    pub keyword: &'a str,
    pub kind: ScenarioKind,
    pub fields: ScenarioFields<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct ScenarioFields<'a> {
    pub name: Raw<'a>,
    pub doc: Option<Raw<'a>>,
    pub enabled: Option<bool>,
    pub for_each: Option<Raw<'a>>,
    #[serde(rename = "where")]
    pub filter: Option<Raw<'a>>,
    pub vars: Option<Raw<'a>>,
    pub trigger: Option<Raw<'a>>,
    pub block: Option<Raw<'a>>,
    pub interrupt: Option<Raw<'a>>,
    pub strict: Option<bool>,
    pub retrigger: Option<Retrigger>,
    pub invariant: Option<Raw<'a>>,
    pub body: Option<Body<'a>>,
}

pub(super) struct Statement<'a> {
    pub keyword: &'a str,
    pub form: Form<'a>,
}

pub(super) enum Form<'a> {
    Sync(Sync<'a>),
    Alt(Alt<'a>),
    If(If<'a>),
    While(While<'a>),
    Loop(Body<'a>),
    Repeat(Repeat<'a>),
    Break,
    Exit,
    Set(Raw<'a>),
    Finish,
    /// With its message.
    Assert(Raw<'a>, Option<Raw<'a>>),
    Parallel(Vec<Body<'a>>),
    Within(Within<'a>),
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct Sync<'a> {
    pub request: Option<Raw<'a>>,
    pub wait_for: Option<Raw<'a>>,
    pub block: Option<Raw<'a>>,
    pub until: Option<Raw<'a>>,
    pub must: Option<bool>,
    pub priority: Option<Raw<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct Alt<'a> {
    pub cases: Vec<Case<'a>>,
    pub block: Option<Raw<'a>>,
    pub must: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct Case<'a> {
    pub request: Option<Raw<'a>>,
    pub wait_for: Option<Raw<'a>>,
    pub priority: Option<Raw<'a>>,
    #[serde(default)]
    pub then: Body<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct If<'a> {
    pub cond: Raw<'a>,
    #[serde(default)]
    pub then: Body<'a>,
    #[serde(default, rename = "else")]
    pub otherwise: Body<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct While<'a> {
    pub cond: Raw<'a>,
    pub body: Body<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct Repeat<'a> {
    pub times: Raw<'a>,
    pub body: Body<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct Within<'a> {
    pub block: Option<Raw<'a>>,
    pub interrupt: Option<Raw<'a>>,
    pub strict: Option<bool>,
    pub body: Body<'a>,
}

const SCENARIOS: &[&str] = &["Assumption", "Rule", "Requirement", "Monitor", "Test"];
const STATEMENTS: &[&str] = &[
    "Sync", "Request", "WaitFor", "Alt", "If", "While", "Loop", "Repeat", "Break", "Exit", "Set", "Assert", "Parallel",
    "Within", "Finish",
];

// Scenarios and statements are read by hand only to keep the keyword's slice, which is their place in the file.
impl<'de: 'a, 'a> Deserialize<'de> for Scenario<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct ScenarioVisitor;
        impl<'de> Visitor<'de> for ScenarioVisitor {
            type Value = Scenario<'de>;
            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a scenario")
            }
            fn visit_enum<A: EnumAccess<'de>>(self, input: A) -> Result<Self::Value, A::Error> {
                let (Keyword(keyword), rest) = input.variant()?;
                let kind = ScenarioKind::ALL.into_iter().find(|kind| kind.keyword() == keyword);
                let kind = kind.ok_or_else(|| de::Error::unknown_variant(keyword, SCENARIOS))?;
                Ok(Scenario { keyword, kind, fields: rest.newtype_variant()? })
            }
        }
        input.deserialize_enum("Scenario", SCENARIOS, ScenarioVisitor)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Statement<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct StatementVisitor;
        impl<'de> Visitor<'de> for StatementVisitor {
            type Value = Statement<'de>;
            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a statement")
            }
            fn visit_enum<A: EnumAccess<'de>>(self, input: A) -> Result<Self::Value, A::Error> {
                let (Keyword(keyword), rest) = input.variant()?;
                let form = match keyword {
                    "Sync" => Form::Sync(rest.newtype_variant()?),
                    "Request" => Form::Sync(Sync { request: Some(rest.tuple_variant(1, Operand)?), ..Sync::default() }),
                    "WaitFor" => {
                        Form::Sync(Sync { wait_for: Some(rest.tuple_variant(1, Operand)?), ..Sync::default() })
                    }
                    "Alt" => Form::Alt(rest.newtype_variant()?),
                    "If" => Form::If(rest.newtype_variant()?),
                    "While" => Form::While(rest.newtype_variant()?),
                    "Loop" => Form::Loop(rest.newtype_variant()?),
                    "Repeat" => Form::Repeat(rest.newtype_variant()?),
                    "Break" => rest.unit_variant().map(|()| Form::Break)?,
                    "Exit" => rest.unit_variant().map(|()| Form::Exit)?,
                    "Set" => Form::Set(rest.tuple_variant(1, Operand)?),
                    "Finish" => rest.unit_variant().map(|()| Form::Finish)?,
                    "Assert" => rest.tuple_variant(2, Assertion)?,
                    "Parallel" => Form::Parallel(rest.newtype_variant()?),
                    "Within" => Form::Within(rest.newtype_variant()?),
                    _ => return Err(de::Error::unknown_variant(keyword, STATEMENTS)),
                };
                Ok(Statement { keyword, form })
            }
        }
        input.deserialize_enum("Statement", STATEMENTS, StatementVisitor)
    }
}

#[derive(Deserialize)]
#[serde(field_identifier)]
enum KeywordField<'a> {
    Any(&'a str),
}

struct Keyword<'a>(&'a str);

impl<'de> Deserialize<'de> for Keyword<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        KeywordField::deserialize(input).map(|KeywordField::Any(keyword)| Keyword(keyword))
    }
}

/// Reads the one value in `Request(...)` as a tuple, because ron misreads a raw value in an unwrapped newtype.
struct Operand;

impl<'de> Visitor<'de> for Operand {
    type Value = Raw<'de>;
    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("one string or one list")
    }
    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
        let operand = input.next_element()?.ok_or_else(|| de::Error::custom("the brackets are empty"))?;
        match input.next_element::<de::IgnoredAny>()? {
            None => Ok(operand),
            Some(_) => Err(de::Error::custom("several values go in a list, as in `Request([\"a\", \"b\"])`")),
        }
    }
}

struct Assertion;

impl<'de> Visitor<'de> for Assertion {
    type Value = Form<'de>;
    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a condition, and a message if you like")
    }
    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
        let condition = input.next_element()?.ok_or_else(|| de::Error::custom("the brackets are empty"))?;
        Ok(Form::Assert(condition, input.next_element()?))
    }
}

/// A map in its written order, repeated keys included, so that the checker can point at them.
pub(super) struct Entries<'a, V>(pub Vec<(Raw<'a>, V)>);

impl<V> Default for Entries<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, V: Deserialize<'de>> Deserialize<'de> for Entries<'a, V> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct EntriesVisitor<V>(PhantomData<V>);
        impl<'de, V: Deserialize<'de>> Visitor<'de> for EntriesVisitor<V> {
            type Value = Vec<(Raw<'de>, V)>;
            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a map")
            }
            fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| input.next_entry().transpose()).collect()
            }
        }
        input.deserialize_map(EntriesVisitor(PhantomData)).map(Entries)
    }
}
