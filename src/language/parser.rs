//! Parses the expressions, types, signatures and patterns inside a spec's strings.

use crate::diagnostics::{Diagnostic, did_you_mean};
use crate::lexer::{Token, TokenKind, tokens};
use crate::literal::Text;
use crate::source::Span;
use crate::syntax::*;
use crate::tree::shape::Shape;
use crate::types::{self, Container};

/// These two limits bound how deep anything that walks an expression has to recurse.
const MOST_TOKENS: usize = 2000;
const MOST_NESTING: usize = 100;

pub(crate) const RESERVED: &[&str] =
    &["and", "or", "not", "if", "then", "else", "true", "false", "none", "when", "bool"];
pub(crate) const FUNCTIONS: &[&str] = &["min", "max", "abs", "forall", "exists", "count", "sum"];
/// A spec may use these names for its own things too.
pub(crate) const SOFT_KEYWORDS: &[&str] = &["select", "collect", "map", "let", "in", "for"];

type Parsed<T> = Result<T, Diagnostic>;

/// Reads the whole of `text` with one of the parser's rules.
pub(crate) fn parse<'a, T>(text: &'a Text, rule: impl FnOnce(&mut Parser<'a>) -> Parsed<T>) -> Parsed<T> {
    let tokens = tokens(text)?;
    if let Some(excess) = tokens.get(MOST_TOKENS + 1) {
        return Err(Diagnostic::at(
            excess.span,
            format!("this is too long: the limit is {MOST_TOKENS} words and symbols"),
        ));
    }
    let mut parser = Parser { tokens, at: 0, nesting: 0 };
    let result = rule(&mut parser)?;
    let next = parser.peek(0);
    match next.kind {
        TokenKind::End => Ok(result),
        _ => Err(Diagnostic::at(next.span, format!("unexpected `{}`", next.text)).help(next_help(next))),
    }
}

/// Reads a string by the rule for its place in the file.
pub(crate) fn phrase(text: &Text, shape: Option<&Shape>) -> Parsed<Phrase> {
    Ok(match shape {
        Some(Shape::Expression) => Phrase::Expression(parse(text, Parser::expression)?),
        Some(Shape::Pattern) => Phrase::Pattern(parse(text, Parser::pattern)?),
        Some(Shape::Type) => Phrase::Type(parse(text, Parser::written_type)?),
        Some(Shape::Signature) => Phrase::Signature(parse(text, Parser::signature)?),
        Some(Shape::Role) => Phrase::Declaration((parse(text, Parser::declaration)?, None)),
        Some(Shape::Variable) => Phrase::Declaration(parse(text, Parser::variable)?),
        Some(Shape::Assignment) => Phrase::Assignment(parse(text, Parser::assignment)?),
        Some(Shape::Template) => Phrase::Application(parse(text, Parser::application_of_any)?),
        _ => Phrase::Plain,
    })
}

fn next_help(token: Token<'_>) -> Option<String> {
    match token.text {
        "=" => Some("did you mean `==`?".to_owned()),
        "if" | "where" => Some("did you mean `when`?".to_owned()),
        "," => Some("each item of a list is a string of its own: `[\"a\", \"b\"]`".to_owned()),
        word => did_you_mean(word, ["and", "or", "when", "then", "else"]),
    }
}

pub(crate) struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    pub fn signature(&mut self) -> Parsed<Signature> {
        let mut name = self.outside_name("an event name")?;
        let mut route = None;
        if self.eat("->") {
            route = Some([name, self.name("the receiver's class")?]);
            self.expect(".")?;
            name = self.outside_name("a message name")?;
        }
        let parameters = self.bracketed(Self::declaration)?.unwrap_or_default();
        Ok(Signature { route, name, parameters })
    }

    pub fn pattern(&mut self) -> Parsed<Pattern> {
        let first = self.peek(0).span;
        let (mut route, mut parties) = (None, None);
        if self.has_arrow() {
            let sender = (self.term(Self::expression)?, self.since(first));
            self.expect("->")?;
            let second = self.peek(0).span;
            route = Some([sender.0, self.term(|parser| parser.postfix(true))?]);
            parties = Some([sender.1, self.since(second)]);
            self.expect(".")?;
        }
        let name = if self.eat("*") { None } else { Some(self.outside_name("an event name or `*`")?) };
        let arguments = self.bracketed(|parser| parser.term(Self::expression))?;
        let events = self.since(first);
        let guard = if self.eat("when") { Some(self.expression()?) } else { None };
        Ok(Pattern { route, parties, name, arguments, events, guard, span: self.since(first) })
    }

    /// Whether the pattern that starts here is a message's. Among a template's arguments, others may follow it.
    fn has_arrow(&self) -> bool {
        let mut depth = 0;
        let is_inside = |token: &&Token<'_>| {
            depth += i32::from(matches!(token.text, "(" | "[")) - i32::from(matches!(token.text, ")" | "]"));
            depth > 0 || depth == 0 && token.text != ","
        };
        self.tokens[self.at..].iter().take_while(is_inside).any(|token| token.text == "->")
    }

    /// `name(a: pattern, n: expression)`
    pub fn template_head(&mut self) -> Parsed<(Name, Vec<(Name, Sort)>)> {
        let parameter = |parser: &mut Self| {
            let name = parser.name("a parameter's name")?;
            parser.expect(":")?;
            let sorts = [("pattern", Sort::Pattern), ("expression", Sort::Expression)];
            let sort = sorts.into_iter().find(|(word, _)| parser.eat(word));
            Ok((name, sort.ok_or_else(|| parser.expected("`pattern` or `expression`"))?.1))
        };
        Ok((self.name("a template's name")?, self.bracketed(parameter)?.unwrap_or_default()))
    }

    /// A template's name, and an argument of each of these sorts.
    pub fn application(&mut self, sorts: &[Sort]) -> Parsed<Vec<Argument>> {
        self.name("a template's name")?;
        if sorts.is_empty() && self.peek(0).kind == TokenKind::End {
            return Ok(Vec::new());
        }
        self.expect("(")?;
        let mut arguments = Vec::new();
        for sort in sorts {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.expected("a comma and a further argument"));
            }
            arguments.push(self.argument(*sort)?);
        }
        self.expect(")")?;
        Ok(arguments)
    }

    /// Without the template's head, whatever reads as an expression is taken for one.
    fn application_of_any(&mut self) -> Parsed<Vec<Argument>> {
        self.name("a template's name")?;
        let argument = |parser: &mut Self| {
            let start = (parser.at, parser.nesting);
            match parser.argument(Sort::Expression) {
                Ok(expression) if matches!(parser.peek(0).text, "," | ")") => Ok(expression),
                _ => {
                    (parser.at, parser.nesting) = start;
                    parser.argument(Sort::Pattern)
                }
            }
        };
        Ok(self.bracketed(argument)?.unwrap_or_default())
    }

    fn argument(&mut self, sort: Sort) -> Parsed<Argument> {
        Ok(match sort {
            Sort::Expression => Argument::Expression(self.expression()?),
            Sort::Pattern if self.eat("[") => Argument::Patterns(self.listed("]", Self::pattern)?),
            Sort::Pattern => Argument::Patterns(vec![self.pattern()?]),
        })
    }

    pub fn declaration(&mut self) -> Parsed<Declaration> {
        let name = self.name("a name")?;
        self.expect(":").map_err(|error| error.help(format!("give its type, as in `{}: 0..3`", name.text)))?;
        Ok(Declaration { name, of: self.written_type()? })
    }

    pub fn variable(&mut self) -> Parsed<(Declaration, Option<Expr>)> {
        let declaration = self.declaration()?;
        Ok((declaration, if self.eat("=") { Some(self.expression()?) } else { None }))
    }

    pub fn written_type(&mut self) -> Parsed<Type> {
        if self.peek(0).kind == TokenKind::Word && matches!(self.peek(1).text, "" | "," | ")" | "=" | ";" | "]") {
            return self.name("a type").map(Type::Named);
        }
        match (self.peek(0).text, self.peek(1).text) {
            ("[", _) => return self.collection_type(Container::Array),
            ("queue", "(") => return self.collection_type(Container::Queue),
            ("set", "(") => return self.collection_type(Container::Set),
            ("map", "(") => return self.collection_type(Container::Map(types::Type::Broken)),
            _ => {}
        }
        let low = self.sum()?;
        self.expect("..")
            .map_err(|error| error.help("a type is `bool`, a range, an enum, a class or a record".to_owned()))?;
        if self.peek(0).text == "=" {
            return Err(self
                .expected("the range's last value")
                .help("`..` already includes it: drop the `=`".to_owned()));
        }
        Ok(Type::Range(low, self.sum()?))
    }

    fn collection_type(&mut self, container: Container) -> Parsed<Type> {
        let first = self.peek(0).span;
        let (opening, separator, closer, example) = match container {
            Container::Queue => (2, ",", ")", "queue(0..9, 4)"),
            Container::Set => (2, ",", ")", "set(0..9)"),
            Container::Map(_) => (2, ",", ")", "map(0..2, bool)"),
            Container::Array | Container::List => (1, ";", "]", "[0..9; 4]"),
        };
        let helped = |error: Diagnostic| error.help(format!("this type looks like `{example}`"));
        self.at += opening;
        let (mut key, mut element, mut size) = (None, self.nested(Self::written_type)?, None);
        if container != Container::Set || self.peek(0).text == separator {
            self.expect(separator).map_err(helped)?;
            match container {
                Container::Map(_) => key = Some(std::mem::replace(&mut element, self.nested(Self::written_type)?)),
                _ => size = Some(self.sum()?),
            }
        }
        self.expect(closer).map_err(helped)?;
        Ok(Type::Collection(Box::new(Collection { container, key, element, size, span: self.since(first) })))
    }

    pub fn assignment(&mut self) -> Parsed<Assignment> {
        if self.peek(0).text == "for" && self.opens_binder() {
            self.at += 2;
            let binder = self.binder()?;
            let mut inner = self.nested(Self::assignment)?;
            let one = "a `for` holds one assignment; write a `for` for each".to_owned();
            self.expect(")").map_err(|error| if self.peek(0).text == "," { error.help(one) } else { error })?;
            inner.loops.insert(0, binder);
            return Ok(inner);
        }
        let target = self.postfix(false)?;
        self.expect("=").map_err(|error| error.help("an assignment looks like `x = x + 1`".to_owned()))?;
        Ok(Assignment { loops: Vec::new(), target, value: self.expression()? })
    }

    /// Whether the word here is followed by `(x:` or `(x in`.
    fn opens_binder(&self) -> bool {
        self.peek(1).text == "(" && matches!(self.peek(3).text, ":" | "in")
    }

    /// With the comma after it.
    fn binder(&mut self) -> Parsed<Binder> {
        let binder = if self.peek(1).text == "in" {
            let name = self.name("a name")?;
            self.at += 1;
            Binder::Members(name, self.expression()?)
        } else {
            Binder::Type(self.nested(Self::declaration)?)
        };
        self.expect(",").map(|()| binder)
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| parser.chain(&[("or", BinaryOp::Or), ("||", BinaryOp::Or)], Self::conjunction))
    }

    fn conjunction(&mut self) -> Parsed<Expr> {
        self.chain(&[("and", BinaryOp::And), ("&&", BinaryOp::And)], Self::negation)
    }

    fn negation(&mut self) -> Parsed<Expr> {
        let first = self.peek(0).span;
        if self.eat("not") || self.eat("!") {
            let operand = self.nested(Self::negation)?;
            return Ok(self.expr(first, Form::Unary(UnaryOp::Not, Box::new(operand))));
        }
        self.comparison()
    }

    fn comparison(&mut self) -> Parsed<Expr> {
        use BinaryOp::*;
        let operators =
            [("==", Equal), ("!=", NotEqual), ("<", Less), ("<=", LessOrEqual), (">", Greater), (">=", GreaterOrEqual)];
        let left = self.sum()?;
        let Some(operator) = self.operator(&operators) else { return Ok(left) };
        let right = self.sum()?;
        let next = self.peek(0).span;
        if self.operator(&operators).is_some() {
            return Err(Diagnostic::at(next, "comparisons do not chain").help("write `a < b and b < c`".to_owned()));
        }
        Ok(self.expr(left.span, Form::Binary(operator, Box::new([left, right]))))
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain(&[("+", BinaryOp::Add), ("-", BinaryOp::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed<Expr> {
        self.chain(&[("*", BinaryOp::Multiply), ("/", BinaryOp::Divide), ("%", BinaryOp::Remainder)], Self::signed)
    }

    fn signed(&mut self) -> Parsed<Expr> {
        let first = self.peek(0).span;
        if !self.eat("-") {
            return self.postfix(false);
        }
        // The lowest integer has no positive twin to negate.
        if self.eat("9223372036854775808") {
            return Ok(self.expr(first, Form::Integer(i64::MIN)));
        }
        let operand = self.nested(Self::signed)?;
        Ok(self.expr(first, Form::Unary(UnaryOp::Negate, Box::new(operand))))
    }

    /// A pattern's receiver leaves the last `.name` alone, since that is the message.
    fn postfix(&mut self, is_receiver: bool) -> Parsed<Expr> {
        let mut expr = self.primary()?;
        loop {
            let first = expr.span;
            let is_message = is_receiver && !matches!(self.peek(2).text, "." | "[");
            let form = if !is_message && self.eat(".") {
                Form::Attribute(Box::new(expr), self.name("an attribute")?)
            } else if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                Form::Element(Box::new(expr), Box::new(index))
            } else {
                return Ok(expr);
            };
            expr = self.expr(first, form);
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let token = self.peek(0);
        let form = if token.kind == TokenKind::Number {
            self.at += 1;
            let invalid = |_| Diagnostic::at(token.span, format!("`{}` is not a 64-bit decimal integer", token.text));
            Form::Integer(token.text.replace('_', "").parse().map_err(invalid)?)
        } else if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            inner.form
        } else if self.eat("[") {
            Form::List(self.listed("]", Self::expression)?)
        } else if token.kind == TokenKind::Quoted {
            Form::Name(self.outside_name("a value")?)
        } else if self.eat("true") || self.eat("false") {
            Form::Boolean(token.text == "true")
        } else if self.eat("none") {
            Form::None
        } else if self.eat("if") {
            let condition = self.expression()?;
            self.expect("then")?;
            let then = self.expression()?;
            self.expect("else")?;
            Form::If(Box::new([condition, then, self.expression()?]))
        } else if token.text == "let" && self.peek(1).kind == TokenKind::Word && self.peek(2).text == "=" {
            self.at += 1;
            let name = self.name("a name")?;
            self.at += 1;
            let value = self.expression()?;
            self.expect("in").map_err(|error| error.help("write `let x = value in expression`".to_owned()))?;
            Form::Let(name, Box::new([value, self.expression()?]))
        } else if token.kind != TokenKind::Word || RESERVED.contains(&token.text) {
            return Err(self.expected("a value"));
        } else if self.peek(1).text == "(" && !FUNCTIONS.contains(&token.text) && !self.opens_binder() {
            Form::Call(self.name("a value")?, self.bracketed(Self::expression)?.unwrap_or_default())
        } else if self.peek(1).text == "(" {
            self.at += 2;
            let call = self.call(token)?;
            self.expect(")")?;
            call
        } else {
            Form::Name(self.name("a value")?)
        };
        Ok(self.expr(token.span, form))
    }

    fn call(&mut self, function: Token<'_>) -> Parsed<Form> {
        let has_binder = matches!(self.peek(1).text, ":" | "in");
        let quantifier = match function.text {
            "abs" => return Ok(Form::Unary(UnaryOp::Abs, Box::new(self.expression()?))),
            "min" if has_binder => Quantifier::Least,
            "max" if has_binder => Quantifier::Greatest,
            "min" | "max" => {
                let operator = if function.text == "min" { BinaryOp::Min } else { BinaryOp::Max };
                let left = self.expression()?;
                self.expect(",")?;
                return Ok(Form::Binary(operator, Box::new([left, self.expression()?])));
            }
            "forall" => Quantifier::Forall,
            "exists" => Quantifier::Exists,
            "count" => Quantifier::Count,
            "sum" => Quantifier::Sum,
            "select" => Quantifier::Select,
            "collect" => Quantifier::Collect,
            "map" => Quantifier::Map,
            "for" => {
                return Err(Diagnostic::at(function.span, "`for` is an assignment, and has no value")
                    .help("did you mean `forall`?".to_owned()));
            }
            unknown => {
                let help = did_you_mean(unknown, FUNCTIONS.iter().chain(SOFT_KEYWORDS).copied());
                let by_position = "a record's fields are given in order, without their names".to_owned();
                let help = help.or((self.peek(1).text == ":").then_some(by_position));
                return Err(Diagnostic::at(function.span, format!("unknown function `{unknown}`")).help(help));
            }
        };
        Ok(Form::Quantified(quantifier, Box::new(self.binder()?), Box::new(self.expression()?)))
    }

    fn term(&mut self, value: impl FnOnce(&mut Self) -> Parsed<Expr>) -> Parsed<Term> {
        if self.eat("*") {
            Ok(Term::Any)
        } else if self.eat("?") {
            self.name("a name to bind").map(Term::Bind)
        } else {
            value(self).map(Term::Value)
        }
    }

    fn bracketed<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Option<Vec<T>>> {
        self.eat("(").then(|| self.listed(")", item)).transpose()
    }

    fn listed<T>(&mut self, closer: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            items.push(item(self)?);
            if !self.eat(",") {
                self.expect(closer)?;
                break;
            }
        }
        Ok(items)
    }

    fn chain(&mut self, operators: &[(&str, BinaryOp)], operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let mut left = operand(self)?;
        while let Some(operator) = self.operator(operators) {
            let right = operand(self)?;
            left = self.expr(left.span, Form::Binary(operator, Box::new([left, right])));
        }
        Ok(left)
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting > MOST_NESTING {
            let message = format!("this is nested too deeply: the limit is {MOST_NESTING} levels");
            return Err(Diagnostic::at(self.peek(0).span, message));
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    fn operator(&mut self, operators: &[(&str, BinaryOp)]) -> Option<BinaryOp> {
        operators.iter().find(|(text, _)| self.eat(text)).map(|&(_, operator)| operator)
    }

    /// One that may be written in backticks.
    fn outside_name(&mut self, what: &str) -> Parsed<Name> {
        let token = self.peek(0);
        if token.kind != TokenKind::Quoted {
            return self.name(what);
        }
        self.at += 1;
        Ok(Name { text: token.text.trim_matches('`').to_owned(), span: token.span })
    }

    fn name(&mut self, what: &str) -> Parsed<Name> {
        let token = self.peek(0);
        if token.kind != TokenKind::Word {
            return Err(self.expected(what));
        }
        self.at += 1;
        Ok(Name { text: token.text.to_owned(), span: token.span })
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            return Ok(());
        }
        Err(self.unclosed(text).unwrap_or_else(|| self.expected(&format!("`{text}`"))))
    }

    /// Points at the bracket that is open here, if the rest of the text has no `closer` for it.
    fn unclosed(&self, closer: &str) -> Option<Diagnostic> {
        let opener = [("(", ")"), ("[", "]")].into_iter().find(|pair| pair.1 == closer)?.0;
        let mut open = Vec::new();
        for (at, token) in self.tokens.iter().enumerate() {
            if token.text == opener {
                open.push(at);
            } else if token.text == closer {
                open.pop();
            }
        }
        let unclosed = self.tokens[open.into_iter().rfind(|&at| at < self.at)?];
        let problem = Diagnostic::at(unclosed.span, format!("this `{opener}` is never closed"));
        Some(problem.help(format!("a `{closer}` is missing")))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek(0);
        match token.kind {
            TokenKind::End => Diagnostic::at(token.span, format!("expected {what}, but the text ends here")),
            _ => Diagnostic::at(token.span, format!("expected {what}, found `{}`", token.text)).help(next_help(token)),
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0).text == text;
        self.at += usize::from(found);
        found
    }

    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn expr(&self, first: Span, form: Form) -> Expr {
        Expr { form, span: self.since(first) }
    }

    fn since(&self, first: Span) -> Span {
        first.to(self.tokens[self.at - 1].span)
    }
}
