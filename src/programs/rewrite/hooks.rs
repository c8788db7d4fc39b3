//! Puts the hooks into one file.

use std::collections::{BTreeMap, BTreeSet};

use language::{Diagnostic, Origin, SourceFile};
use oxc_ast::AstKind;
use oxc_ast::ast::{
    ArrowFunctionBody, BinaryExpression, BindingPattern, CallExpression, Expression, UnaryOperator,
    VariableDeclarationKind,
};
use oxc_semantic::{NodeId, Semantic, SymbolId};
use oxc_span::{GetSpan, Span};

use super::insertions::Insertions;
use super::variables::{Variable, Variables};
use super::{Code, Site, span_in};

struct Hooks<'a, 's> {
    code: &'s mut Code,
    file: &'s SourceFile,
    semantic: &'s Semantic<'a>,
    variables: Variables<'a, 's>,
    text: Insertions,
    /// The declarators of `const`s in loops, each with the flag that says that it has its value.
    constants: BTreeMap<NodeId, String>,
    /// The calls of each outermost expression.
    calls: BTreeMap<NodeId, Vec<NodeId>>,
    /// The statements with which each scope has to begin.
    openings: BTreeMap<NodeId, String>,
    /// The cells that each assignment or loop writes.
    targets: BTreeMap<NodeId, Vec<String>>,
}

/// `constants` are the starts of the declarations that were `const`.
pub(super) fn add(
    code: &mut Code,
    file: &SourceFile,
    semantic: &Semantic<'_>,
    constants: &BTreeSet<u32>,
) -> Result<String, Diagnostic> {
    let (nodes, scoping) = (semantic.nodes(), semantic.scoping());
    code.declared_globals.extend(scoping.get_bindings(scoping.root_scope_id()).keys().map(ToString::to_string));
    code.undeclared_globals.extend(scoping.root_unresolved_references().keys().map(ToString::to_string));
    let is_repeated_constant = |&id: &NodeId| {
        matches!(nodes.kind(id), AstKind::VariableDeclarator(it) if matches!(it.id, BindingPattern::BindingIdentifier(_)))
            && constants.contains(&nodes.parent_kind(id).span().start)
            && nodes.ancestor_kinds(id).take_while(|it| !it.is_function_like()).any(AstKind::is_iteration_statement)
    };
    let flagged = nodes.iter().map(|it| it.id()).filter(is_repeated_constant);
    let constants = flagged.map(|id| (id, hidden(code, id))).collect();
    let (variables, text) = (Variables::of(semantic, &constants), Insertions::new(semantic.source_text()));
    let (calls, openings, targets) = Default::default();
    let mut hooks = Hooks { code, file, semantic, variables, text, constants, calls, openings, targets };
    nodes.iter().for_each(|node| hooks.plan(node.id()));
    hooks.plan_cells();
    for node in nodes.iter() {
        hooks.hook(node.id());
        if hooks.code.is_for_bpjs(file) {
            super::values::hook(semantic, node.id(), &mut hooks.text);
        }
    }
    Ok(hooks.text.apply())
}

/// The name of a variable of our own.
fn hidden(code: &Code, node: NodeId) -> String {
    format!("__{}_{}", code.files.len(), node.index())
}

impl<'a> Hooks<'a, '_> {
    fn kind(&self, id: NodeId) -> AstKind<'a> {
        self.semantic.nodes().kind(id)
    }

    fn plan(&mut self, id: NodeId) {
        let (nodes, scoping) = (self.semantic.nodes(), self.semantic.scoping());
        match self.kind(id) {
            AstKind::CallExpression(_) | AstKind::NewExpression(_) | AstKind::TaggedTemplateExpression(_) => {
                // A wrapper inside `a?.b().c` would cut it short in the wrong place.
                let start = self.kind(id).span().start;
                let mut outer = nodes.ancestor_kinds(id).take_while(|it| it.span().start == start).skip(1);
                if !outer.any(|it| matches!(it, AstKind::ChainExpression(_))) {
                    let whole = self.whole_expression(id);
                    let earlier = self.calls.entry(whole).or_default().clone();
                    self.calls.entry(whole).or_default().push(id);
                    let is_before = |&it: &NodeId| self.kind(it).span().end <= start;
                    if earlier.iter().any(is_before) && self.may_sync(id) {
                        self.kept_at(id).into_iter().for_each(|call| self.declare(call));
                    }
                }
            }
            AstKind::ForInStatement(_) | AstKind::ForOfStatement(_) => self.declare(id),
            AstKind::VariableDeclarator(_) if self.constants.contains_key(&id) => self.declare(id),
            AstKind::IdentifierReference(it) if scoping.get_reference(it.reference_id()).is_write() => {
                self.note_target(id, &self.variables.of_reference(id, it));
            }
            AstKind::BindingIdentifier(it) => self.note_target(id, &self.variables.of_symbol(it.symbol_id())),
            _ => {}
        }
    }

    /// Gives a node a variable in its function.
    fn declare(&mut self, id: NodeId) {
        let declaration = format!("var {};", hidden(self.code, id));
        let opening = self.openings.entry(self.variables.function_of(id)).or_default();
        if !opening.contains(&declaration) {
            *opening += &declaration;
        }
    }

    fn is_declared(&self, id: NodeId) -> bool {
        let opening = self.openings.get(&self.variables.function_of(id));
        opening.is_some_and(|it| it.contains(&format!("var {};", hidden(self.code, id))))
    }

    fn note_target(&mut self, id: NodeId, variable: &Variable) {
        let nodes = self.semantic.nodes();
        let writes = |&it: &NodeId| match nodes.kind(it) {
            AstKind::VariableDeclarator(it) => it.init.is_some(),
            AstKind::AssignmentExpression(_) | AstKind::UpdateExpression(_) => true,
            kind => kind.is_function_like() || kind.is_statement() && kind.as_variable_declaration().is_none(),
        };
        let writer = nodes.ancestor_ids(id).find(writes).filter(|_| self.variables.function_of(id) != NodeId::ROOT);
        if let Some((writer, cell)) = writer.zip(self.cell(variable)) {
            self.targets.entry(writer).or_default().push(cell);
        }
    }

    fn plan_cells(&mut self) {
        let (nodes, scoping) = (self.semantic.nodes(), self.semantic.scoping());
        for &symbol in &self.variables.in_cells {
            let (name, mut scope) = (scoping.symbol_name(symbol), self.variables.scope_of(symbol));
            if let AstKind::SwitchStatement(_) = self.kind(scope) {
                let declaration =
                    nodes.ancestor_ids(scoping.symbol_declaration(symbol)).find(|&it| nodes.kind(it).is_statement());
                scope = declaration.unwrap_or(scope);
            }
            let cell = format!("__c{}_{}", self.code.files.len(), symbol.index());
            *self.openings.entry(scope).or_default() +=
                &format!("let {cell} = __cell(\"{name}\", \"{cell}\", (__s, __v) => __s ? {name} = __v : {name});");
        }
        for node in nodes.iter().filter(|it| it.kind().is_declaration()) {
            let AstKind::Function(function) = node.kind() else { continue };
            let parent = nodes.parent_id(node.id());
            let scope = if let AstKind::FunctionBody(_) = self.kind(parent) { nodes.parent_id(parent) } else { parent };
            let name = function.id.as_ref().map(|it| it.name.as_str()).unwrap_or_default();
            let registration = format!("{}{name});", self.closure_hook(node.id()));
            *self.openings.entry(scope).or_default() += &registration;
        }
    }

    fn cell(&self, variable: &Variable) -> Option<String> {
        match variable {
            Variable::Global(name) => Some(format!("__global(\"{name}\")")),
            Variable::Symbol(symbol) if self.variables.in_cells.contains(symbol) => {
                Some(format!("__c{}_{}", self.code.files.len(), symbol.index()))
            }
            _ => None,
        }
    }

    /// A function that gives their names and values.
    fn getter(&self, variables: &BTreeSet<Variable>, more: impl Iterator<Item = String>) -> String {
        let entry = |variable: &Variable| {
            let name = match variable {
                Variable::Global(name) | Variable::Implicit(name, _) => name.as_str(),
                Variable::Symbol(symbol) => self.semantic.scoping().symbol_name(*symbol),
            };
            format!("\"{name}\", {}", self.cell(variable).as_deref().unwrap_or(name))
        };
        format!("() => [{}]", Vec::from_iter(variables.iter().map(entry).chain(more)).join(", "))
    }

    fn closure_hook(&mut self, function: NodeId) -> String {
        self.code.functions += 1;
        format!(
            " __closure({}, {}, ",
            self.code.functions,
            self.getter(self.variables.captured_by(function), std::iter::empty())
        )
    }

    fn site(&mut self, id: NodeId) -> usize {
        let (nodes, span) = (self.semantic.nodes(), self.kind(id).span());
        let mut around = nodes.ancestor_kinds(id).take_while(|it| !it.is_function_like());
        let is_in_finally = around.any(|kind| {
            matches!(kind, AstKind::TryStatement(it) if it.finalizer.as_ref().is_some_and(|it| it.span.contains_inclusive(span)))
        });
        let is_in_arrow = matches!(self.kind(self.variables.function_of(id)), AstKind::ArrowFunctionExpression(_))
            && self.code.is_for_bpjs(self.file);
        let obstacle = is_in_finally
            .then_some("`finally`")
            .or(is_in_arrow.then_some("an arrow function, nor can BPjs; write `function`"));
        let part = |name: &str| {
            let argument = self.kind(id).as_call_expression()?.arguments.first()?.as_expression()?;
            let Expression::ObjectExpression(object) = argument else { return None };
            let mut properties = object.properties.iter().filter_map(|it| it.as_property());
            properties.find(|it| it.key.is_specific_static_name(name)).map(|it| span_in(self.file, it.value.span()))
        };
        let parts = ["request", "waitFor", "block", "interrupt"].map(part);
        let callee = self
            .kind(id)
            .as_call_expression()
            .map_or("", |it| it.callee.span().source_text(self.semantic.source_text()));
        let is_provengos = self.code.first_user_site > 0 && matches!(callee, "sync" | "request" | "choose" | "maybe");
        let is_sync = self.file.origin != Origin::Library && (callee.ends_with(".sync") || is_provengos);
        self.code.sites.push(Site { span: span_in(self.file, span), parts, is_sync, obstacle });
        self.code.sites.len() - 1
    }

    fn whole_expression(&self, id: NodeId) -> NodeId {
        let nodes = self.semantic.nodes();
        let is_boundary = |kind: AstKind<'_>| {
            kind.is_statement()
                || kind.is_function_like()
                || matches!(kind, AstKind::VariableDeclarator(_) | AstKind::SwitchCase(_))
        };
        nodes.ancestor_ids(id).take_while(|&it| !is_boundary(nodes.kind(it))).last().unwrap_or(id)
    }

    fn may_sync(&self, id: NodeId) -> bool {
        let is_plain = |call: &CallExpression<'_>| {
            let callee = call.callee.span().source_text(self.semantic.source_text());
            matches!(callee, "bp.Event" | "bp.EventSet") || callee.starts_with("bp.log.") && !callee.contains('(')
        };
        self.variables.function_of(id) != NodeId::ROOT && !self.kind(id).as_call_expression().is_some_and(is_plain)
    }

    /// The calls whose results are waiting to be used while this one runs, as in `f() + g()`.
    fn kept_at(&self, id: NodeId) -> Vec<NodeId> {
        let (start, mut covered) = (self.kind(id).span().start, 0);
        let is_outermost_before = |&call: &NodeId| {
            let span = self.kind(call).span();
            let is_it = span.end <= start && span.start >= covered;
            covered = if is_it { span.end } else { covered };
            is_it
        };
        self.calls[&self.whole_expression(id)].iter().copied().filter(is_outermost_before).collect()
    }

    fn hook(&mut self, id: NodeId) {
        let (kind, parent) = (self.kind(id), self.semantic.nodes().parent_kind(id));
        let opening = self.openings.get(&id).cloned().unwrap_or_default();
        // An engine that is stopped as a loop goes round names the line of the last thing before the loop.
        if kind.is_iteration_statement()
            && matches!(parent, AstKind::BlockStatement(_) | AstKind::FunctionBody(_) | AstKind::Program(_))
        {
            self.text.insert(kind.span().start, ";__same();");
        }
        match kind {
            AstKind::Program(it) => {
                it.body.iter().take(1).for_each(|it| self.text.insert(it.span().start, format!(";{opening}")))
            }
            AstKind::BlockStatement(it) => {
                let guard = match parent {
                    AstKind::CatchClause(clause) => {
                        let error = clause.param.as_ref().and_then(|it| it.pattern.get_binding_identifier());
                        let own = self.openings.get(&self.semantic.nodes().parent_id(id)).map_or("", String::as_str);
                        let error = error.map(|it| format!("{}, {}", it.name, self.is_read(it.symbol_id())));
                        format!("__handle({});{own}", error.unwrap_or_default())
                    }
                    AstKind::TryStatement(statement) if statement.block.span != it.span => "__handle();".to_owned(),
                    _ => String::new(),
                };
                self.text.insert(it.span.start + 1, guard + &opening);
            }
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => self.hook_function(id, &opening),
            AstKind::ForStatement(_) | AstKind::ForInStatement(_) | AstKind::ForOfStatement(_) => {
                self.hook_loop(id, &opening)
            }
            AstKind::VariableDeclaration(it) if !opening.is_empty() => self.text.insert(it.span.start, opening),
            AstKind::CallExpression(_) | AstKind::NewExpression(_) | AstKind::TaggedTemplateExpression(_) => {
                self.hook_call(id)
            }
            AstKind::AssignmentExpression(_) | AstKind::UpdateExpression(_) => self.hook_targets(id, kind.span()),
            AstKind::VariableDeclarator(it) if let Some(value) = it.init.as_ref().map(GetSpan::span) => {
                self.hook_targets(id, value);
                if let Some((flag, name)) = self.constants.get(&id).cloned().zip(it.id.get_binding_identifier()) {
                    let before = format!(" __const({}, {flag}, {}, ", self.site(id), name.name);
                    self.text.wrap(value, before, format!(", {flag} = true)"));
                }
            }
            AstKind::ThrowStatement(it) => {
                let before = format!(" __throw({}, (", self.site(id));
                self.text.wrap(it.argument.span(), before, "))");
            }
            AstKind::BinaryExpression(it) if it.operator.is_equality() => self.hook_equality(it),
            _ if let Some(member) = kind.as_member_expression_kind() => {
                let is_deleted = matches!(parent, AstKind::UnaryExpression(it) if it.operator == UnaryOperator::Delete);
                if is_deleted || member.is_assigned_to_in_parent(&parent) {
                    let after = format!(", {})", self.site(id));
                    let is_data = member.static_property_name().is_some_and(|it| it == "data");
                    self.text.wrap(member.object().span(), if is_data { " __write(" } else { " __writeField(" }, after);
                }
            }
            _ => {}
        }
    }

    /// Whether a caught exception is more than logged, reported or thrown again.
    fn is_read(&self, error: SymbolId) -> bool {
        let is_harmless = |kind: AstKind<'_>| match kind {
            AstKind::CallExpression(it) => {
                let callee = it.callee.span().source_text(self.semantic.source_text());
                callee.starts_with("bp.log.")
                    || callee == "bp.ASSERT"
                        && it.arguments.first().and_then(|it| it.as_expression()).is_some_and(Expression::is_literal)
            }
            _ => matches!(kind, AstKind::ThrowStatement(_)),
        };
        let mut uses = self.semantic.scoping().get_resolved_references(error);
        uses.any(|it| {
            !self
                .semantic
                .nodes()
                .ancestor_kinds(it.node_id())
                .take_while(|it| !matches!(it, AstKind::BlockStatement(_)))
                .any(is_harmless)
        })
    }

    /// Only where both sides may be events.
    fn hook_equality(&mut self, comparison: &BinaryExpression<'_>) {
        let is_plain = |side: &Expression<'_>| {
            side.is_literal()
                || matches!(side, Expression::BinaryExpression(_) | Expression::UnaryExpression(_))
                || side
                    .as_member_expression()
                    .is_some_and(|it| matches!(it.static_property_name(), Some("name" | "length")))
        };
        if is_plain(&comparison.left) || is_plain(&comparison.right) {
            return;
        }
        let (sign, left) = (comparison.operator.as_str(), comparison.left.span().end);
        let between = Span::new(left, comparison.right.span().start).source_text(self.semantic.source_text());
        let Some(at) = between.find(sign) else { return };
        self.text.overwrite(left + at as u32, &format!("{:<1$}", ",", sign.len()));
        let before = if sign.starts_with('!') { " !__equal(" } else { " __equal(" };
        self.text.wrap(comparison.span, before, format!(", {})", sign.len() == 3));
    }

    fn hook_function(&mut self, id: NodeId, opening: &str) {
        let kind = self.kind(id);
        if !kind.is_declaration() {
            let hook = self.closure_hook(id);
            match self.semantic.nodes().parent_kind(id) {
                AstKind::ObjectProperty(it) if it.method => {
                    self.text.wrap(kind.span(), format!(":{hook}function"), ")")
                }
                AstKind::NewExpression(_) => self.text.wrap(kind.span(), format!("({hook}"), "))"),
                _ => self.text.wrap(kind.span(), hook, ")"),
            }
        }
        let body = match kind {
            AstKind::Function(it) => it.body.as_deref(),
            AstKind::ArrowFunctionExpression(it) if let ArrowFunctionBody::FunctionBody(body) = &it.body => {
                Some(&**body)
            }
            AstKind::ArrowFunctionExpression(it) => {
                return self.text.wrap(it.body.span(), format!("{{{opening}return ("), ")}");
            }
            _ => None,
        };
        if let Some(first) = body.and_then(|it| it.statements.first()) {
            self.text.insert(first.span().start, format!(";{opening}"));
        }
    }

    fn hook_call(&mut self, id: NodeId) {
        let (nodes, span, whole) = (self.semantic.nodes(), self.kind(id).span(), self.whole_expression(id));
        if !self.calls.get(&whole).is_some_and(|it| it.contains(&id)) {
            return;
        }
        if self.is_declared(id) {
            self.text.wrap(span, format!(" __same({} = ", hidden(self.code, id)), ")");
        }
        let function = self.variables.function_of(id);
        let getter = if self.may_sync(id) {
            let goes_over =
                |&it: &NodeId| matches!(nodes.kind(it), AstKind::ForInStatement(_) | AstKind::ForOfStatement(_));
            let loops = nodes.ancestor_ids(id).take_while(|&it| it != function).filter(goes_over);
            let mut live = self.variables.live_at(id, self.kind(whole).span());
            live.extend(loops.chain(self.kept_at(id)).map(|it| Variable::Implicit(hidden(self.code, it), function)));
            // Whether a later assignment reaches another thread is a part of the state too.
            let dead = self.variables.cells_at(id).filter(|it| !live.contains(it)).filter_map(|it| self.cell(&it));
            self.getter(&live, dead.map(|cell| format!("\"__\", __isLent({cell})")))
        } else if function == NodeId::ROOT {
            "null".to_owned()
        } else {
            return;
        };
        let before = format!(" __call({}, {getter}, () => ", self.site(id));
        self.text.wrap(span, before, ")");
    }

    fn hook_targets(&mut self, id: NodeId, span: Span) {
        for cell in self.targets.remove(&id).unwrap_or_default() {
            let site = self.site(id);
            self.text.wrap(span, format!(" __assign({site}, __write({cell}, {site}), "), ")");
        }
    }

    fn hook_loop(&mut self, id: NodeId, opening: &str) {
        let (nodes, scoping) = (self.semantic.nodes(), self.semantic.scoping());
        let (head, source) = match self.kind(id) {
            AstKind::ForStatement(it) => (it.init.as_ref().map(GetSpan::span), None),
            AstKind::ForInStatement(it) => (Some(it.left.span()), Some((it.right.span(), true))),
            AstKind::ForOfStatement(it) => (Some(it.left.span()), Some((it.right.span(), false))),
            _ => return,
        };
        // Rhino has one variable for all the rounds of a loop, which only a closure can tell.
        if let Some(head) = head.filter(|_| !opening.is_empty()) {
            let own = scoping.symbol_ids().filter(|&it| self.variables.scope_of(it) == id);
            let names = Vec::from_iter(own.map(|it| scoping.symbol_name(it))).join(", ");
            let labels = nodes.ancestor_kinds(id).take_while(|it| matches!(it, AstKind::LabeledStatement(_)));
            self.text.wrap(labels.last().unwrap_or(self.kind(id)).span(), format!("{{let {names};{opening}"), "}");
            self.text.overwrite(head.start, &" ".repeat(VariableDeclarationKind::Let.as_str().len()));
        }
        if let Some((head, (source, over_keys))) = head.zip(source) {
            let between = Span::new(head.end, source.start).source_text(self.semantic.source_text());
            between
                .rfind("in")
                .filter(|_| over_keys)
                .into_iter()
                .for_each(|at| self.text.overwrite(head.end + at as u32, "of"));
            let cells = self.targets.remove(&id).unwrap_or_default().join(", ");
            let before = format!(" {} = __loop({}, {over_keys}, [{cells}], (", hidden(self.code, id), self.site(id));
            self.text.wrap(source, before, "))");
        }
    }
}
