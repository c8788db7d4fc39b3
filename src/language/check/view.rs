//! The figures of a `view`.

use super::{Findings, Scope, Sees};
use crate::figure::{COLOURS, Figure, Outline};
use crate::model::Spec;
use crate::parser::Parser;
use crate::tree::Node;
use crate::types::Type;

pub(super) fn figure(spec: &Spec, findings: &mut Findings, written: Node<'_>) -> Option<Figure> {
    let outline = match written.keyword()? {
        "Box" => Outline::Box,
        "Circle" => Outline::Circle,
        "Line" => Outline::Line,
        _ => Outline::Label,
    };
    let (mut scope, mut roles) = (Scope::new(spec, findings, Sees::Attributes), Vec::new());
    for text in scope.findings.strings(written.field("for_each")) {
        let role = scope.findings.parse(&text, Parser::declaration)?;
        roles.push(scope.declare_local(&role));
    }
    let mut read = |name: &str, of: Type| written.field(name).map(|node| scope.read(node, of));
    let (when, of, text) = (read("when", Type::Bool), read("of", Type::Broken), read("text", Type::Broken));
    let measures = ["x", "y", "width", "height", "turn", "turns"].map(|name| read(name, Type::Integer));
    if let Some(of) = of.as_ref().filter(|it| !matches!(it.of, Type::Class(_) | Type::Broken)) {
        scope.findings.report(of.span, "`of` names the object that a figure stands for, and this is no object", None);
    }
    let mut requested = Vec::new();
    for text in scope.findings.strings(written.field("requested")) {
        let pattern = scope.findings.parse(&text, Parser::pattern)?;
        requested.push(scope.pattern(&pattern));
    }
    let is_taken = |name: &str| spec.globals.contains_key(name) || roles.iter().any(|it| it.name == name);
    scope
        .locals
        .extend(COLOURS.map(|name| (if is_taken(name) { String::new() } else { name.to_owned() }, Type::Integer)));
    let colour = written.field("colour").map(|node| scope.read(node, Type::Integer));
    Some(Figure {
        outline,
        roles,
        when,
        requested,
        of,
        measures,
        colour,
        label: scope.findings.prose(written.field("label")),
        text,
    })
}
