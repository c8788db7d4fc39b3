//! Rewrites a program so that it shows its state, and means under QuickJS what it does under Rhino.
//!
//! The hooks are in `js/state.js`. Each call goes through `__call`, with the variables that are live across it, and each
//! function through `__closure`, with those that it captures. A captured variable has a `__cell`. Each change to a
//! cell or an object is announced with `__write`.

mod hooks;
mod insertions;
mod syntax;
mod values;
mod variables;

use std::collections::BTreeSet;

use language::{Diagnostic, Origin, Source, SourceFile, Span};
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{PropertyKind, VariableDeclaration, VariableDeclarationKind};
use oxc_parser::Parser;
use oxc_semantic::{NodeId, Semantic, SemanticBuilder};
use oxc_span::{GetSpan, SourceType};

use self::insertions::Insertions;

/// The parser recurses, and so does the engine.
const DEEPEST_NESTING: usize = 200;

/// A call, or a change of a variable or an object.
pub(crate) struct Site {
    pub span: Span,
    /// Where its argument has `request`, `waitFor`, `block` and `interrupt`.
    pub parts: [Option<Span>; 4],
    pub is_sync: bool,
    /// What it stands in, if no thread may come to rest there.
    obstacle: Option<&'static str>,
}

impl Site {
    pub fn refusal_of_sync(&self) -> Option<Diagnostic> {
        self.obstacle.map(|it| Diagnostic::at(self.span, format!("playout cannot run a sync inside {it}")))
    }
}

#[derive(Default)]
pub(crate) struct Code {
    /// In the order in which they run, each with the name that the engine is to know it by.
    pub files: Vec<(String, String)>,
    pub sites: Vec<Site>,
    pub first_user_site: usize,
    declared_globals: BTreeSet<String>,
    undeclared_globals: BTreeSet<String>,
    has_imports: bool,
    functions: usize,
}

impl Code {
    /// The library runs first, and the main file after those that it loads.
    pub fn of(source: &Source) -> Result<Self, Diagnostic> {
        let mut code = Self::default();
        for origin in [Origin::Library, Origin::Included, Origin::Main, Origin::Temporary] {
            for (number, file) in source.files().iter().enumerate().filter(|(_, it)| it.origin == origin) {
                let name = if origin == Origin::Library { "library".to_owned() } else { format!("file{number}") };
                let (text, constants) =
                    with_syntax(file, &file.text, |semantic| in_rhinos_scopes(&mut code, file, semantic))?;
                let text = with_syntax(file, &text, |semantic| hooks::add(&mut code, file, semantic, &constants))?;
                code.files.push((name, text));
            }
            if origin == Origin::Library {
                code.first_user_site = code.sites.len();
            }
        }
        Ok(code)
    }

    /// Provengo need not have BPjs's version of Rhino.
    fn is_for_bpjs(&self, file: &SourceFile) -> bool {
        self.first_user_site == 0 && file.origin != Origin::Library
    }

    /// The globals that Rhino may take from Java, unless the language or the program has them.
    pub fn java_names(&self) -> Vec<&str> {
        let roots = "java javax org com edu net Packages importPackage importClass JavaImporter JavaAdapter".split(' ');
        let is_class = |name: &&str| self.has_imports && name.starts_with(char::is_uppercase);
        let classes = self.undeclared_globals.iter().map(String::as_str).filter(is_class);
        roots.chain(classes).filter(|it| !self.declared_globals.contains(*it)).collect()
    }
}

/// Whether the files use one of the names as a global, and none declares it.
pub(crate) fn lacks_any(source: &Source, names: &[&str]) -> Result<bool, Diagnostic> {
    let (mut used, mut declared) = (BTreeSet::new(), BTreeSet::new());
    for file in source.files().iter().filter(|file| names.iter().any(|name| file.text.contains(name))) {
        with_syntax(file, &file.text, |semantic| {
            let scoping = semantic.scoping();
            used.extend(scoping.root_unresolved_references().keys().map(ToString::to_string));
            declared.extend(scoping.get_bindings(scoping.root_scope_id()).keys().map(ToString::to_string));
            Ok(())
        })?;
    }
    Ok(used.difference(&declared).any(|it| names.contains(&it.as_str())))
}

fn with_syntax<T>(
    file: &SourceFile,
    text: &str,
    work: impl FnOnce(&Semantic<'_>) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"([{".contains(&byte))).saturating_sub(usize::from(b")]}".contains(&byte)));
        Some(*depth)
    });
    if let Some(at) = depths.into_iter().position(|depth| depth > DEEPEST_NESTING) {
        let message = format!("this is nested too deeply: the limit is {DEEPEST_NESTING} brackets");
        return Err(Diagnostic::at(Span { file: file.id, start: at, end: at + 1 }, message));
    }
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, SourceType::script()).parse();
    if let Some(mistake) = parsed.diagnostics.iter().next() {
        let (start, length) = mistake.labels.first().map_or((0, 0), |it| (it.offset() as usize, it.len() as usize));
        let message = match text.get(start..start + length) {
            Some("each") => "playout cannot run Rhino's `for each`; write `for (let item of list)`".to_owned(),
            _ => mistake.message.to_string(),
        };
        return Err(Diagnostic::at(Span { file: file.id, start, end: start + length }, message));
    }
    work(&SemanticBuilder::new().with_build_nodes(true).build(&parsed.program).semantic)
}

fn span_in(file: &SourceFile, span: oxc_span::Span) -> Span {
    Span { file: file.id, start: span.start as usize, end: span.end as usize }
}

/// To Rhino, a `const` belongs to its whole function, and the top level has one scope for all files. Also gives where
/// the `const`s were.
fn in_rhinos_scopes(
    code: &mut Code,
    file: &SourceFile,
    semantic: &Semantic<'_>,
) -> Result<(String, BTreeSet<u32>), Diagnostic> {
    let (mut text, mut constants) = (Insertions::new(&file.text), BTreeSet::new());
    for node in semantic.nodes().iter() {
        let too_new = || {
            let what = code.is_for_bpjs(file).then(|| syntax::too_new(semantic, node.id()))??;
            Some(format!("{what}, which BPjs cannot read either"))
        };
        if let Some(what) = obstacle(semantic, node.id()).map(str::to_owned).or_else(too_new) {
            let span = span_in(file, node.kind().span());
            let first_line = span.start + file.text[span.range()].lines().next().map_or(0, str::len);
            return Err(Diagnostic::at(Span { end: first_line, ..span }, format!("playout cannot run {what}")));
        }
        // Many programs import what they never use.
        if let AstKind::CallExpression(it) = node.kind()
            && ["importPackage", "importClass"].iter().any(|name| it.callee.is_specific_id(name))
        {
            code.has_imports = true;
            let blank = it.span.source_text(&file.text).bytes().skip(1).map(|it| if it == b'\n' { '\n' } else { ' ' });
            text.overwrite(it.span.start, &String::from_iter(['0'].into_iter().chain(blank)));
        }
        let AstKind::VariableDeclaration(it) = node.kind() else { continue };
        match (it.kind, semantic.nodes().parent_kind(node.id())) {
            (VariableDeclarationKind::Const, parent) if parent.is_iteration_statement() => {
                text.overwrite(it.span.start, "let  ")
            }
            (VariableDeclarationKind::Const, _) => {
                text.overwrite(it.span.start, "var  ");
                constants.insert(it.span.start);
            }
            (VariableDeclarationKind::Let, AstKind::Program(_)) => text.overwrite(it.span.start, "var"),
            _ if outlives_its_round(semantic, node.id()) => text.overwrite(it.span.start, "var"),
            _ => {}
        }
    }
    Ok((text.apply(), constants))
}

/// In a loop, Rhino does not clear a `let` that has no first value, unless the function keeps its scopes as objects.
fn outlives_its_round(semantic: &Semantic<'_>, id: NodeId) -> bool {
    let nodes = semantic.nodes();
    let AstKind::VariableDeclaration(declaration) = nodes.kind(id) else { return false };
    let needs_objects = |kind: AstKind<'_>| {
        kind.is_function_like() || matches!(kind, AstKind::CatchClause(_)) || kind.is_specific_id_reference("arguments")
    };
    declaration.kind == VariableDeclarationKind::Let
        && declaration.declarations.iter().any(|it| it.init.is_none())
        && !nodes.parent_kind(id).is_iteration_statement()
        && nodes.ancestor_kinds(id).take_while(|it| !it.is_function_like()).any(AstKind::is_iteration_statement)
        && function_around(semantic, id).is_some_and(|mut inside| !inside.any(needs_objects))
}

/// The innermost one around a node. The top level has none.
fn function_of(semantic: &Semantic<'_>, id: NodeId) -> Option<NodeId> {
    semantic.nodes().ancestor_ids(id).find(|&it| semantic.nodes().kind(it).is_function_like())
}

/// All that is in the innermost function around a node.
fn function_around<'a>(semantic: &Semantic<'a>, id: NodeId) -> Option<impl Iterator<Item = AstKind<'a>>> {
    let nodes = semantic.nodes();
    let function = function_of(semantic, id)?;
    let whole = nodes.kind(function).span();
    Some(
        nodes
            .iter()
            .skip(function.index() + 1)
            .map(|it| it.kind())
            .take_while(move |it| whole.contains_inclusive(it.span())),
    )
}

/// Whether a name of a declaration means something else too in its function.
fn has_namesake(semantic: &Semantic<'_>, id: NodeId, declaration: &VariableDeclaration<'_>) -> bool {
    let block = semantic.nodes().parent_kind(id).span();
    let names = Vec::from_iter(declaration.declarations.iter().flat_map(|it| it.id.get_binding_identifiers()));
    let is_namesake = |kind: AstKind<'_>| match kind {
        AstKind::BindingIdentifier(it) => names.iter().any(|own| own.name == it.name && own.span != it.span),
        AstKind::IdentifierReference(it) => {
            !block.contains_inclusive(it.span) && names.iter().any(|own| own.name == it.name)
        }
        _ => false,
    };
    function_around(semantic, id).is_some_and(|mut inside| inside.any(is_namesake))
}

/// What would hide a part of a thread's state, or would not mean what it does to Rhino.
fn obstacle(semantic: &Semantic<'_>, id: NodeId) -> Option<&'static str> {
    let (nodes, scoping) = (semantic.nodes(), semantic.scoping());
    let is_in_parameters = || {
        let mut around = nodes.ancestor_kinds(id).take_while(|it| !it.is_function_like());
        around.any(|it| matches!(it, AstKind::FormalParameters(_)))
    };
    Some(match nodes.kind(id) {
        AstKind::Class(_) => "a class, which BPjs lacks too",
        AstKind::VariableDeclaration(it) if outlives_its_round(semantic, id) && has_namesake(semantic, id, it) => {
            "a `let` with no first value in a loop, whose name is used elsewhere in the function; give it a value"
        }
        AstKind::WithStatement(_) => "`with`",
        AstKind::StaticMemberExpression(it)
            if it.object.is_specific_id("RegExp") && it.property.name != "prototype" =>
        {
            "`RegExp.$1` or the like, which all threads share; use what `exec` gives"
        }
        AstKind::YieldExpression(_) => "a generator",
        AstKind::AwaitExpression(_) | AstKind::ImportExpression(_) => "`await` or `import`, which BPjs lacks too",
        AstKind::ObjectProperty(it) if it.kind != PropertyKind::Init => "a getter or a setter",
        kind if kind.is_function_like() && is_in_parameters() => "a function as the default of a parameter",
        kind @ AstKind::Function(_)
            if kind.is_declaration()
                && !matches!(
                    nodes.parent_kind(id),
                    AstKind::Program(_) | AstKind::FunctionBody(_) | AstKind::BlockStatement(_)
                ) =>
        {
            "a function that is declared outside a block"
        }
        AstKind::IdentifierReference(it) => {
            let reference = scoping.get_reference(it.reference_id());
            if let Some(declaration) = reference.symbol_id().map(|it| scoping.symbol_declaration(it))
                && let (AstKind::Function(own), AstKind::BlockStatement(_)) =
                    (nodes.kind(declaration), nodes.parent_kind(declaration))
                && it.span.start < own.span.start
                && function_of(semantic, id) == function_of(semantic, declaration)
            {
                return Some("a function that is used before its block declares it, since Rhino does not have it yet");
            }
            let is_constant = reference.symbol_id().is_some_and(|it| scoping.symbol_flags(it).is_const_variable());
            (is_constant && reference.is_write()).then_some("an assignment to a `const`, which BPjs would ignore")?
        }
        _ => return None,
    })
}
