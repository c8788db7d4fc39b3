//! Which variables a function captures, and which it will still read after a call.
//!
//! Leaving out one that matters would merge states that differ. So a read counts unless an assignment has to come
//! between: a statement of a block that holds the read further on.

use std::collections::{BTreeMap, BTreeSet};

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentOperator, IdentifierReference, VariableDeclarationKind};
use oxc_semantic::{NodeId, Semantic, SymbolId};
use oxc_span::{GetSpan, Span};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variable {
    Global(String),
    Symbol(SymbolId),
    /// `this`, `arguments` or one of our own, with the function that has it.
    Implicit(String, NodeId),
}

#[derive(Default)]
struct Function {
    reads: Vec<(Variable, Span)>,
    /// For each variable, the stretches that can be entered only through an assignment to it.
    assigned: BTreeMap<Variable, Vec<Span>>,
    captured: BTreeSet<Variable>,
}

pub(super) struct Variables<'a, 's> {
    semantic: &'s Semantic<'a>,
    functions: BTreeMap<NodeId, Function>,
    /// Those that another function uses, or that one of the same name may hide.
    pub in_cells: BTreeSet<SymbolId>,
}

impl<'a, 's> Variables<'a, 's> {
    /// `constants` are the declarators that keep their first value, each with the name of its flag.
    pub fn of(semantic: &'s Semantic<'a>, constants: &BTreeMap<NodeId, String>) -> Self {
        let mut this = Self { semantic, functions: BTreeMap::new(), in_cells: BTreeSet::new() };
        for node in semantic.nodes().iter() {
            match node.kind() {
                AstKind::IdentifierReference(it) if it.name != "bp" => this.note_reference(node.id(), it),
                AstKind::ThisExpression(_) => this.note_read(node.id(), this.implicit("this", node.id())),
                AstKind::BindingIdentifier(it) => this.note_binding(node.id(), it.symbol_id(), constants),
                kind if kind.is_function_like() => _ = this.functions.entry(node.id()).or_default(),
                _ => {}
            }
        }
        let innermost_first = Vec::from_iter(this.functions.keys().rev().copied());
        innermost_first.into_iter().filter(|&it| it != NodeId::ROOT).for_each(|it| this.pass_captures_out(it));
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for symbol in semantic.scoping().symbol_ids() {
            by_name.entry((this.owner(symbol), semantic.scoping().symbol_name(symbol))).or_default().push(symbol);
        }
        let namesakes = by_name.into_values().filter(|it| it.len() > 1).flatten();
        let local = Vec::from_iter(namesakes.filter(|&it| matches!(this.of_symbol(it), Variable::Symbol(_))));
        this.in_cells.extend(local);
        this
    }

    /// The function around a node, or the root.
    pub fn function_of(&self, node: NodeId) -> NodeId {
        super::function_of(self.semantic, node).unwrap_or(NodeId::ROOT)
    }

    /// The node whose scope has the symbol.
    pub fn scope_of(&self, symbol: SymbolId) -> NodeId {
        self.semantic.scoping().get_node_id(self.semantic.scoping().symbol_scope_id(symbol))
    }

    pub fn of_reference(&self, node: NodeId, reference: &IdentifierReference<'_>) -> Variable {
        match self.semantic.scoping().get_reference(reference.reference_id()).symbol_id() {
            Some(symbol) => self.of_symbol(symbol),
            None if reference.name == "arguments" => self.implicit("arguments", node),
            None => Variable::Global(reference.name.to_string()),
        }
    }

    pub fn of_symbol(&self, symbol: SymbolId) -> Variable {
        match self.scope_of(symbol) {
            NodeId::ROOT => Variable::Global(self.semantic.scoping().symbol_name(symbol).to_owned()),
            _ => Variable::Symbol(symbol),
        }
    }

    pub fn captured_by(&self, function: NodeId) -> &BTreeSet<Variable> {
        &self.functions[&function].captured
    }

    /// Those whose present values the function can still use when a call returns. `whole` is the expression around it.
    pub fn live_at(&self, call: NodeId, whole: Span) -> BTreeSet<Variable> {
        let (nodes, owner) = (self.semantic.nodes(), self.function_of(call));
        let (site, function) = (nodes.kind(call).span(), &self.functions[&owner]);
        let around = nodes.ancestor_ids(call).take_while(|&it| it != owner).map(|it| nodes.kind(it));
        let repeated = |kind: AstKind<'_>| match kind {
            AstKind::ForStatement(it) if let Some(init) = &it.init => Span::new(init.span().end, it.span.end),
            _ => kind.span(),
        };
        let loops = Vec::from_iter(around.filter(|it| it.is_iteration_statement()).map(repeated));
        let is_live = |(variable, read): &&(Variable, Span)| {
            let stretch = function.stretch(variable, *read);
            let is_inside = |inner: Span| stretch.is_none_or(|it| it.contains_inclusive(inner));
            let comes_later = read.start >= whole.start && !site.contains_inclusive(*read);
            let comes_round = loops.iter().any(|it| it.contains_inclusive(*read) && is_inside(*it));
            let is_in_scope = match variable {
                Variable::Symbol(symbol) => nodes.kind(self.scope_of(*symbol)).span().contains_inclusive(site),
                _ => true,
            };
            is_inside(site) && (comes_later || comes_round) && is_in_scope
        };
        function.reads.iter().filter(is_live).map(|(variable, _)| variable.clone()).collect()
    }

    /// The cells of its function that are in scope at a call.
    pub fn cells_at(&self, call: NodeId) -> impl Iterator<Item = Variable> + '_ {
        let (nodes, owner) = (self.semantic.nodes(), self.function_of(call));
        let is_around = move |&&symbol: &&SymbolId| {
            let scope = nodes.kind(self.scope_of(symbol));
            // In a `switch`, the cell may not have been made yet.
            let is_made = !matches!(scope, AstKind::SwitchStatement(_));
            self.owner(symbol) == owner && is_made && scope.span().contains_inclusive(nodes.kind(call).span())
        };
        self.in_cells.iter().filter(is_around).map(|&it| Variable::Symbol(it))
    }

    fn owner(&self, symbol: SymbolId) -> NodeId {
        let scope = self.scope_of(symbol);
        if self.semantic.nodes().kind(scope).is_function_like() { scope } else { self.function_of(scope) }
    }

    fn implicit(&self, name: &str, node: NodeId) -> Variable {
        let nodes = self.semantic.nodes();
        match nodes.ancestor_ids(node).find(|&it| matches!(nodes.kind(it), AstKind::Function(_))) {
            Some(function) => Variable::Implicit(name.to_owned(), function),
            None => Variable::Global("globalThis".to_owned()),
        }
    }

    fn note_read(&mut self, node: NodeId, variable: Variable) {
        let span = self.semantic.nodes().kind(node).span();
        self.functions.entry(self.function_of(node)).or_default().reads.push((variable, span));
    }

    fn note_reference(&mut self, node: NodeId, name: &IdentifierReference<'_>) {
        let (nodes, variable) = (self.semantic.nodes(), self.of_reference(node, name));
        let reference = self.semantic.scoping().get_reference(name.reference_id());
        // Which call's variable a closure writes is part of what it is.
        let is_foreign = matches!(variable, Variable::Symbol(it) if self.owner(it) != self.function_of(node));
        let parent = nodes.parent_id(node);
        let assignment = match nodes.kind(parent) {
            _ if !reference.is_write() || is_foreign => None,
            AstKind::AssignmentExpression(it) if it.operator == AssignmentOperator::Assign => Some(parent),
            AstKind::ForInStatement(_) | AstKind::ForOfStatement(_) => Some(node),
            _ => None,
        };
        match assignment {
            Some(assignment) => self.note_assignment(assignment, variable),
            None => self.note_read(node, variable),
        }
    }

    fn note_binding(&mut self, node: NodeId, symbol: SymbolId, constants: &BTreeMap<NodeId, String>) {
        let (nodes, variable) = (self.semantic.nodes(), self.of_symbol(symbol));
        let mut around = nodes.ancestor_ids(node).take_while(|&it| !nodes.kind(it).is_function_like());
        let Some(id) = around.find(|&it| matches!(nodes.kind(it), AstKind::VariableDeclarator(_))) else { return };
        let (declaration, declarator) = (nodes.parent_id(id), nodes.kind(id).as_variable_declarator());
        let is_var =
            nodes.kind(declaration).as_variable_declaration().is_some_and(|it| it.kind == VariableDeclarationKind::Var);
        let is_looped_over =
            matches!(nodes.parent_kind(declaration), AstKind::ForInStatement(_) | AstKind::ForOfStatement(_));
        if let Some(flag) = constants.get(&id) {
            self.note_read(node, variable);
            self.note_read(node, Variable::Implicit(flag.clone(), self.function_of(node)));
        } else if !is_var || is_looped_over || declarator.is_some_and(|it| it.init.is_some()) {
            self.note_assignment(id, variable);
        }
    }

    fn note_assignment(&mut self, node: NodeId, variable: Variable) {
        let (nodes, span) = (self.semantic.nodes(), self.semantic.nodes().kind(node).span());
        let is_statement = |kind| matches!(kind, AstKind::ExpressionStatement(_) | AstKind::VariableDeclaration(_));
        let statement = if is_statement(nodes.parent_kind(node)) { nodes.parent_id(node) } else { node };
        let is_it = |part: Span| part == nodes.kind(statement).span();
        let stretch = match nodes.parent_kind(statement) {
            kind @ (AstKind::BlockStatement(_) | AstKind::FunctionBody(_)) => Span::new(span.end, kind.span().end),
            AstKind::ForStatement(it) if it.init.as_ref().is_some_and(|init| is_it(init.span())) => {
                Span::new(span.end, it.span.end)
            }
            AstKind::ForInStatement(it) if is_it(it.left.span()) => it.body.span(),
            AstKind::ForOfStatement(it) if is_it(it.left.span()) => it.body.span(),
            _ => return,
        };
        self.functions.entry(self.function_of(node)).or_default().assigned.entry(variable).or_default().push(stretch);
    }

    /// To make a closure is to read what it captures.
    fn pass_captures_out(&mut self, id: NodeId) {
        let (function, kind) = (&self.functions[&id], self.semantic.nodes().kind(id));
        let is_outer = |variable: &Variable| match variable {
            Variable::Global(_) => true,
            Variable::Symbol(symbol) => self.owner(*symbol) != id,
            Variable::Implicit(_, owner) => *owner != id,
        };
        let exposed = function.reads.iter().filter(|(it, at)| is_outer(it) && function.stretch(it, *at).is_none());
        let captured: BTreeSet<Variable> = exposed.map(|(it, _)| it.clone()).collect();
        self.in_cells
            .extend(captured.iter().filter_map(|it| if let Variable::Symbol(it) = it { Some(*it) } else { None }));
        // A declared function is made as its block begins.
        let at = if kind.is_declaration() {
            Span::empty(self.semantic.nodes().parent_kind(id).span().start + 1)
        } else {
            kind.span()
        };
        let outer = self.functions.entry(self.function_of(id)).or_default();
        outer.reads.extend(captured.iter().map(|it| (it.clone(), at)));
        self.functions.entry(id).or_default().captured = captured;
    }
}

impl Function {
    /// The last assignment that a read cannot be reached without, as the stretch behind it.
    fn stretch(&self, variable: &Variable, read: Span) -> Option<Span> {
        let around = self.assigned.get(variable)?.iter().filter(|it| it.contains_inclusive(read));
        around.max_by_key(|it| it.start).copied()
    }
}
