//! The expressions whose values differ under Rhino, above all in the class of a number. `js/java.js` has the hooks.

use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryOperator, Expression, UnaryOperator};
use oxc_semantic::{NodeId, Semantic};
use oxc_span::{GetSpan, Span};

use super::insertions::Insertions;

/// The fields and methods that give a count or a position.
const COUNTS: [&str; 9] =
    ["length", "size", "index", "indexOf", "lastIndexOf", "search", "charCodeAt", "codePointAt", "compareTo"];

/// The methods that may look for an event, or print an object.
const WATCHED: [&str; 6] = ["get", "has", "set", "add", "delete", "stringify"];

pub(super) fn hook(semantic: &Semantic<'_>, id: NodeId, text: &mut Insertions) {
    let (nodes, source) = (semantic.nodes(), semantic.source_text());
    let (kind, parent) = (nodes.kind(id), nodes.parent_kind(id));
    let mut writes_again = |hook: &str, target: Span| {
        let target = target.source_text(source);
        if !["(", "=", "++", "--", "\n"].iter().any(|it| target.contains(it)) {
            text.wrap(kind.span(), format!(" {hook}("), format!(", {target} = __double({target}))"));
        }
    };
    let is_text = |it: &Expression<'_>| it.is_string_literal();
    let is_arithmetic = match kind {
        AstKind::UpdateExpression(it) => {
            return writes_again(if it.prefix { "__double" } else { "__same" }, it.argument.span());
        }
        AstKind::AssignmentExpression(it) if it.operator.is_arithmetic() && !is_text(&it.right) => {
            return writes_again("__double", it.left.span());
        }
        AstKind::BinaryExpression(it) => {
            it.operator.is_arithmetic()
                && !(it.operator == BinaryOperator::Addition && (is_text(&it.left) || is_text(&it.right)))
        }
        AstKind::UnaryExpression(it) => {
            matches!(it.operator, UnaryOperator::UnaryPlus | UnaryOperator::UnaryNegation) && !it.argument.is_literal()
        }
        AstKind::CallExpression(it) => {
            let callee = it.callee.span().source_text(source);
            matches!(callee, "Number" | "parseInt" | "parseFloat")
                || callee.starts_with("Math.")
                || callee.ends_with(".valueOf")
        }
        AstKind::StaticMemberExpression(it) if COUNTS.contains(&it.property.name.as_str()) && !it.optional => {
            let is_called = matches!(parent, AstKind::CallExpression(call) if call.callee.span() == it.span);
            let is_written = kind.as_member_expression_kind().is_some_and(|it| it.is_assigned_to_in_parent(&parent));
            let is_method = !matches!(it.property.name.as_str(), "length" | "size" | "index");
            if !is_written
                && (is_called || !is_method)
                && may_be_kept(semantic, if is_called { nodes.parent_id(id) } else { id })
            {
                text.wrap(it.object.span(), " __standIn(", format!(", \"{}\", {is_called})", it.property.name));
            }
            false
        }
        AstKind::StaticMemberExpression(it) if WATCHED.contains(&it.property.name.as_str()) => {
            let call = parent.as_call_expression().filter(|call| call.callee.span() == it.span);
            if call.and_then(|it| it.arguments.first()?.as_expression()).is_some_and(|it| !it.is_literal()) {
                text.wrap(it.object.span(), " __standIn(", format!(", \"{}\", true)", it.property.name));
            }
            false
        }
        // Rhino joins the parts with `+`, which asks `valueOf` first.
        AstKind::TemplateLiteral(it) if !matches!(parent, AstKind::TaggedTemplateExpression(_)) => {
            it.expressions.iter().for_each(|part| text.wrap(part.span(), "'' + (", ")"));
            false
        }
        _ => false,
    };
    if is_arithmetic && may_be_kept(semantic, id) {
        text.wrap(kind.span(), " __double(", ")");
    }
}

/// Whether the very value can get into a variable or an object, and is not only computed with.
fn may_be_kept(semantic: &Semantic<'_>, id: NodeId) -> bool {
    let user = semantic.nodes().ancestor_kinds(id).find(|it| !matches!(it, AstKind::ParenthesizedExpression(_)));
    use AstKind::*;
    !user.is_some_and(|it| {
        it.as_member_expression_kind().is_some()
            || matches!(
                it,
                BinaryExpression(_) | UnaryExpression(_) | IfStatement(_) | WhileStatement(_) | TemplateLiteral(_)
            )
    })
}
