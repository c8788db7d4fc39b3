//! The formatter.

use crate::testing::{example, project_path, random_spec};
use expect_test::expect;

use super::*;
use crate::{NodeKind, Spec};

/// All that is neither space nor comma.
fn tokens(text: &str) -> Vec<String> {
    let tree = Tree::parse(&Source::new("", text).files()[0], &shape::SPEC);
    let leaves = tree.whole().descendants().filter(|it| it.children().next().is_none());
    let kept = leaves.filter(|it| !matches!(it.kind(), NodeKind::Space | NodeKind::Comma));
    kept.map(|it| it.written().trim_end().to_owned()).collect()
}

#[test]
fn a_file_is_laid_out_with_its_comments() {
    let long = "a".repeat(80);
    let text = format!(
        "\n// Head.\nSpec (name:\"x\" , // Beside.\n\n\n  // Above.\n events:{{\n\"a\":System( ) }},enums: {{\n}},
        scenarios:[Rule(name:\"R\",body:[WaitFor(\"{long}\"),Exit,]),Rule(name: /* odd */ \"S\")])"
    );
    expect![[r#"
        // Head.
        Spec(
            name: "x", // Beside.

            // Above.
            events: {
                "a": System(),
            },
            enums: {},
            scenarios: [
                Rule(name: "R", body: [
                    WaitFor("LONG"),
                    Exit,
                ]),
                Rule(name: /* odd */ "S"),
            ],
        )
    "#]]
    .assert_eq(&formatted("", &text).unwrap().replace(&long, "LONG"));
    assert_eq!(formatted("", "\u{feff}Spec(\r\nfair:true)").unwrap(), "\u{feff}Spec(\r\n    fair: true,\r\n)\r\n");
    assert!(formatted("", "Spec(events: {)").is_err());
}

#[test]
fn formatting_keeps_every_token_and_settles_in_one_pass() {
    let mut random = fastrand::Rng::with_seed(1);
    for seed in 0..crate::testing::fuzz_rounds(400) as u64 {
        let mut text = if seed % 10 == 0 { example("elevator") } else { random_spec(seed) };
        let tree = Tree::parse(&Source::new("", &text).files()[0], &shape::SPEC);
        let starts: std::collections::BTreeSet<usize> = tree.whole().descendants().map(|it| it.span().start).collect();
        for at in starts.into_iter().rev() {
            if random.u8(..40) == 0 && text[..at].lines().last().is_none_or(|line| !line.contains("//")) {
                text.insert_str(
                    at,
                    random.choice([" ", "\n", "\n\n\n", "/* a */", " // b \n", "/* c\n d */"]).unwrap(),
                );
            }
        }
        let once = formatted("", &text).unwrap();
        assert_eq!(tokens(&once), tokens(&text), "{text}");
        assert_eq!(formatted("", &once).unwrap(), once, "{text}");
        Spec::parse("", &once).unwrap();
    }
}

#[test]
fn our_own_specs_are_formatted() {
    let examples = std::fs::read_dir(project_path("specs")).unwrap().map(|entry| entry.unwrap().path());
    for path in
        examples.chain([project_path("assets/template.ron")]).filter(|it| it.extension().is_some_and(|it| it == "ron"))
    {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(formatted("", &text).unwrap() == text, "run `playout fmt {}`", path.display());
    }
}
