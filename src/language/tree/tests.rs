use ron::Value;

use super::*;
use crate::source::Source;
use crate::testing::{damaged, example, fuzz_rounds, project_path, random_spec};
use crate::{FileId, Spec, literal};

fn tree(text: &str) -> Tree {
    Tree::parse(&Source::new("test.ron", text).files()[0], &shape::SPEC)
}

fn all_specs() -> Vec<String> {
    let mut paths = Vec::new();
    for folder in ["specs", "tests/conformance"] {
        paths.extend(std::fs::read_dir(project_path(folder)).unwrap().map(|entry| entry.unwrap().path()));
    }
    paths.retain(|path| path.extension().is_some_and(|it| it == "ron"));
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).chain((0..20).map(random_spec)).collect()
}

/// What ron should make of it. Nothing, if it is no value.
fn value(node: Node<'_>) -> Option<Value> {
    let is_entry = |part: Node<'_>| part.kind() == Kind::Entry;
    let (has_entries, has_items) = (node.parts().any(is_entry), !node.parts().all(is_entry));
    Some(match node.kind() {
        Kind::String => Value::String(literal::string(node.written(), node.span()).ok()?.value),
        Kind::Number | Kind::Word => ron::from_str(node.written()).ok()?,
        Kind::Record if node.is_some() && !has_entries && node.parts().count() == 1 => {
            Value::Option(Some(Box::new(value(node.parts().next()?)?)))
        }
        Kind::Record if node.keyword().is_none() && node.written() == "()" => Value::Unit,
        Kind::List | Kind::Record if !has_entries => Value::Seq(node.parts().map(value).collect::<Option<_>>()?),
        Kind::Record if !has_items => {
            let field = |(key, it): (Node<'_>, _)| Some((Value::String(key.keyword()?.to_owned()), value(it)?));
            Value::Map(node.entries().map(field).collect::<Option<_>>()?)
        }
        Kind::Map if !has_items => {
            Value::Map(node.entries().map(|(key, it)| value(key).zip(value(it))).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

#[test]
fn the_tree_loses_nothing_and_agrees_with_ron() {
    let (specs, mut random) = (all_specs(), fastrand::Rng::with_seed(1));
    let broken: Vec<String> = (0..fuzz_rounds(3000)).map(|at| damaged(&specs[at % specs.len()], &mut random)).collect();
    let (mut agreed, mut refused) = (0, 0);
    for text in specs.iter().chain(&broken) {
        let tree = tree(text);
        let leaves = tree.whole().descendants().filter(|node| node.children().next().is_none());
        assert_eq!(&leaves.map(Node::written).collect::<String>(), text);
        let is_ron = build::build(&tree.file, false).1.problems.is_empty();
        let ours = tree.root().filter(|_| is_ron).and_then(value);
        let theirs = ron::from_str::<Value>(text).ok();
        // RON also has values for which no spec has a use, such as characters.
        let is_exotic = |node: Node<'_>| node.kind() == Kind::Stray && node.written() == "'";
        if ours.is_some() || !tree.whole().descendants().any(is_exotic) {
            assert!(ours == theirs, "{:?}\n{text}", tree.problems());
        }
        agreed += usize::from(ours.is_some());
        refused += usize::from(ours.is_none());
    }
    assert!(agreed > 500 && refused > 500, "{agreed} read, {refused} refused");
}

#[test]
fn every_string_of_a_valid_spec_has_a_subtree_inside_it() {
    let mut expressions = 0;
    for spec in all_specs().iter().filter_map(|text| Spec::parse("", text).ok()) {
        for string in spec.trees[0].whole().descendants().filter(|node| node.kind() == Kind::String) {
            assert!(string.shape().is_some(), "{}", string.written());
            for expr in crate::parser::phrase(&string.text().unwrap(), string.shape()).unwrap().expressions() {
                assert_eq!(spec.token_at(expr.span).span(), string.span());
                expressions += 1;
            }
        }
    }
    assert!(expressions > 1000, "{expressions}");
}

/// Each mistake, as its line, what it marks and its message.
fn mistakes(text: &str) -> Vec<String> {
    let problems = Spec::parse("test.ron", text).unwrap_err();
    let told = |it: crate::Problem<'_>| {
        let place = it.place.unwrap();
        format!("{} {}: {}", place.line, &text[place.bytes], it.message)
    };
    problems.iter().map(told).collect()
}

#[test]
fn one_broken_file_gives_each_of_its_mistakes_once() {
    let text = r#"Spec(events: {"go": System() "stop": System()}, scenarios: [
        Rule(name: "A", body: [Request("go", WaitFor("stop")]),
        Rule(name: "B", var: "x: bool", invariant: "x"),
        Rule(name: "C", body: [Requst("go"), Request("og"), Sync(must: "yes"), While(body: [])]),
        Rule(name = "D"),
        Rule(name: "E", invariant: "(1 + min(2, 3) > 0", body: [Set("a = 1; b = 2"), Break()]),
    ])"#;
    let expected = [
        "1 \"stop\": expected a comma or a closing bracket",
        "2 (: this `(` is never closed",
        "3 var: unknown field `var`",
        "4 Requst: unknown statement `Requst`",
        "4 og: unknown event `og`",
        "4 \"yes\": expected `true` or `false`, without quotes",
        "4 While: the field `cond` is missing",
        "5 =: unexpected character `=`",
        "6 (: this `(` is never closed",
        "6 ;: a string holds one thing, and has no `;`",
        "6 Break: `Break` takes no brackets",
    ];
    for saved in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        assert_eq!(mistakes(&saved)[..11], expected);
    }
}

#[test]
fn a_missing_bracket_or_quote_is_one_mistake_at_its_opener() {
    let text = example("car-to-x");
    let tree = tree(&text);
    let mut tried = 0;
    for node in tree.whole().descendants() {
        let opener = match node.kind() {
            Kind::Record | Kind::List => node.children().find(|it| matches!(it.kind(), Kind::Open(_))).unwrap(),
            Kind::String if node.parent().unwrap().keyword() == Some("Request") => node,
            _ => continue,
        };
        let end = node.span().end;
        let problems = Spec::parse("", &[&text[..end - 1], &text[end..]].concat()).unwrap_err();
        let starts: Vec<usize> = problems.items.iter().map(|it| it.span.unwrap().start).collect();
        assert_eq!(starts, [opener.span().start], "{problems}");
        tried += 1;
    }
    assert!(tried > 50, "{tried}");
}

#[test]
fn no_text_is_too_deep_or_too_wrong_to_read() {
    for scrap in ["(", "[", "{", "Some(", "Some ", "Some [", "a: ", "/*", ")", ",", "\"a(\"b\n", "\\\"\n", "#", "r#"] {
        let problems = Spec::parse("", &format!("Spec(scenarios: [{}", scrap.repeat(100_000))).unwrap_err();
        assert!((1..=MOST_PROBLEMS + 1).contains(&problems.items.len()), "{scrap}");
    }
}

#[test]
fn a_temporary_scenario_is_a_file_of_its_own() {
    let text = "Spec(events: {\"go\": System()},\n scenarios: [])";
    let with = |second: &str| Spec::parse_with("main.ron", text, &["Rule(name: \"A\"),".to_owned(), second.to_owned()]);
    let spec = with("Rule(name: \"B\",\n block: \"go\")").unwrap();
    let block = spec.scenarios[1].patterns()[0].pattern.span;
    assert_eq!((spec.file_text(), spec.source.quote(block).as_str(), spec.source.line(block)), (text, "go", 5));
    assert_ne!(block.file, FileId::MAIN);
    let shown = with("Rule(name: \"B\", block: \"og\")").unwrap_err().to_string();
    assert!(shown.contains("temporary scenario 2:4:25") && shown.contains("block: \"og\""), "{shown}");
}
