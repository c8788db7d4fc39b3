//! The syntax that Rhino 1.7.14 cannot read, so that BPjs would not load the program.

use oxc_ast::AstKind;
use oxc_ast::ast::{LogicalOperator, RegExpFlags, VariableDeclarationKind};
use oxc_semantic::{NodeId, Semantic};
use oxc_span::GetSpan;

use super::function_of;

pub(super) fn too_new(semantic: &Semantic<'_>, id: NodeId) -> Option<&'static str> {
    let nodes = semantic.nodes();
    let text = || nodes.kind(id).span().source_text(semantic.source_text());
    Some(match nodes.kind(id) {
        AstKind::SpreadElement(_) | AstKind::BindingRestElement(_) | AstKind::AssignmentTargetRest(_) => "`...`",
        AstKind::FormalParameter(it) if it.initializer.is_some() => "a default value",
        AstKind::AssignmentPattern(_) | AstKind::AssignmentTargetWithDefault(_) => "a default value",
        AstKind::FormalParameters(_) if text().trim_end_matches(')').trim_end().ends_with(',') => {
            "a comma after the last parameter"
        }
        AstKind::ObjectProperty(it) if it.computed => "a key in brackets",
        AstKind::ChainExpression(_) => "`?.`",
        AstKind::LogicalExpression(it) if it.operator == LogicalOperator::Coalesce => "`??`",
        AstKind::AssignmentExpression(it) if it.operator.is_logical() => "`||=`, `&&=` or `??=`",
        AstKind::CatchClause(it) if it.param.is_none() => "`catch` without a name",
        AstKind::Function(it) if it.r#async => "`async`",
        AstKind::ArrowFunctionExpression(it) if it.r#async => "`async`",
        AstKind::StringLiteral(_) if text().replace("\\\\", "").contains("\\u{") => "`\\u{…}`",
        AstKind::RegExpLiteral(it)
            if !(RegExpFlags::G | RegExpFlags::I | RegExpFlags::M).contains(it.regex.flags)
                || text().contains("(?<") =>
        {
            "this regular expression"
        }
        AstKind::VariableDeclaration(it) if it.kind == VariableDeclarationKind::Const => {
            nodes.parent_kind(id).is_iteration_statement().then_some("`const` in the head of a loop")?
        }
        AstKind::BindingIdentifier(it) if semantic.scoping().symbol_flags(it.symbol_id()).is_const_variable() => {
            let scoping = semantic.scoping();
            let mut earlier = scoping.symbol_ids().take_while(|&other| other != it.symbol_id());
            let is_namesake = |other| {
                scoping.symbol_flags(other).is_const_variable()
                    && scoping.symbol_name(other) == it.name.as_str()
                    && function_of(semantic, scoping.symbol_declaration(other)) == function_of(semantic, id)
            };
            earlier.any(is_namesake).then_some("a second `const` of this name in one function")?
        }
        _ => return None,
    })
}
