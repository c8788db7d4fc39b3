//! What the keys of a code editor do to a text.

use std::ops::Range;

use service::spec::highlight::{Surroundings, surroundings};

const INDENT: &str = "    ";
const PAIRS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('"', '"')];

/// In bytes. The caret is the end that moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Selection {
    pub anchor: usize,
    pub caret: usize,
}

impl Selection {
    pub fn at(offset: usize) -> Self {
        Self::of(offset..offset)
    }

    pub fn of(bytes: Range<usize>) -> Self {
        Self { anchor: bytes.start, caret: bytes.end }
    }

    pub fn bytes(self) -> Range<usize> {
        self.anchor.min(self.caret)..self.anchor.max(self.caret)
    }

    pub fn map(self, moved: impl Fn(usize) -> usize) -> Self {
        Self { anchor: moved(self.anchor), caret: moved(self.caret) }
    }
}

/// A text in the middle of a change.
pub(super) struct Draft {
    pub text: String,
    pub selection: Selection,
    /// The closing brackets and quotes that the editor added, each by its distance from the end. Only these are typed over.
    pub added: Vec<usize>,
}

impl Draft {
    pub fn insert(&mut self, text: &str) {
        let bytes = self.selection.bytes();
        self.selection = Selection::at(bytes.start + text.len());
        self.text.replace_range(bytes, text);
    }

    pub fn type_letter(&mut self, letter: char) {
        let bytes = self.selection.bytes();
        let (before, after) = (&self.text[..bytes.start], &self.text[bytes.end..]);
        if bytes.is_empty() && after.starts_with(letter) && self.added.last() == Some(&after.len()) {
            self.added.pop();
            return self.selection = Selection::at(bytes.end + letter.len_utf8());
        }
        let Some((_, closer)) = PAIRS.into_iter().find(|(opener, _)| *opener == letter) else {
            if ")]}".contains(letter) && bytes.is_empty() && self.line_so_far().trim().is_empty() {
                self.outdent();
            }
            return self.insert(letter.encode_utf8(&mut [0; 4]));
        };
        let place = surroundings(before);
        let has_room = after.chars().next().is_none_or(|next| {
            next.is_whitespace() || ")]},:".contains(next) || next == '"' && place == Surroundings::String
        });
        if !bytes.is_empty() {
            self.text.insert(bytes.end, closer);
            self.text.insert(bytes.start, letter);
            self.selection = self.selection.map(|at| at + 1);
        } else if has_room && (place == Surroundings::Code || place == Surroundings::String && letter != '"') {
            self.added.push(after.len() + 1);
            self.insert(&format!("{letter}{closer}"));
            self.selection = Selection::at(bytes.start + 1);
        } else {
            self.insert(&letter.to_string());
        }
    }

    /// Keeps the indentation, and adds to it after an opening bracket.
    pub fn new_line(&mut self) {
        self.insert("");
        let line = self.line_so_far();
        let indent = line[..line.len() - line.trim_start().len()].to_owned();
        let (before, after) = self.text.split_at(self.selection.caret);
        let opens = line.trim_end().ends_with(['(', '[', '{']) && surroundings(before) != Surroundings::Comment;
        let closes = opens && after.starts_with([')', ']', '}']);
        self.insert(&format!("\n{indent}{}", if opens { INDENT } else { "" }));
        if closes {
            self.text.insert_str(self.selection.caret, &format!("\n{indent}"));
        }
    }

    /// Takes an empty pair away as a whole, and indentation a level at a time.
    pub fn backspace(&mut self) {
        let (caret, line) = (self.selection.caret, self.line_so_far());
        let (before, after) = self.text.split_at(caret);
        let is_in_pair = PAIRS.iter().any(|&(opener, closer)| before.ends_with(opener) && after.starts_with(closer));
        if self.selection.bytes().is_empty() {
            self.selection = Selection::of(if is_in_pair && self.added.last() == Some(&after.len()) {
                self.added.pop();
                caret - 1..caret + 1
            } else if !line.is_empty() && line.bytes().all(|it| it == b' ') {
                caret - 1 - (line.len() - 1) % INDENT.len()..caret
            } else {
                caret - before.chars().next_back().map_or(0, char::len_utf8)..caret
            });
        }
        self.insert("");
    }

    /// Moves the selected lines or, with no selection, what follows the caret.
    pub fn tab(&mut self) {
        match self.selection.bytes().is_empty() {
            true => self.insert(&INDENT[self.line_so_far().chars().count() % INDENT.len()..]),
            false => self.indent(),
        }
    }

    pub fn indent(&mut self) {
        self.change_lines(|line| (0..0, if line.is_empty() { "" } else { INDENT }));
    }

    pub fn outdent(&mut self) {
        self.change_lines(|line| {
            let spaces = line.bytes().take(INDENT.len()).take_while(|&it| it == b' ').count();
            (0..if line.starts_with('\t') { 1 } else { spaces }, "")
        });
    }

    /// Makes the selected lines comments, unless they all are.
    pub fn toggle_comment(&mut self) {
        let margin = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let written = || self.text[self.whole_lines()].lines().filter(|line| !line.trim().is_empty());
        let Some(least) = written().map(margin).min() else { return self.insert("// ") };
        let are_comments = written().all(|line| line[margin(line)..].starts_with("//"));
        self.change_lines(|line| match margin(line) {
            _ if line.trim().is_empty() => (0..0, ""),
            at if are_comments => (at..at + if line[at..].starts_with("// ") { 3 } else { 2 }, ""),
            _ => (least..least, "// "),
        });
    }

    fn line_so_far(&self) -> &str {
        self.text[..self.selection.bytes().start].rsplit('\n').next().unwrap_or_default()
    }

    /// A selection that ends at the start of a line leaves that line out.
    fn whole_lines(&self) -> Range<usize> {
        let bytes = self.selection.bytes();
        let last = bytes.end - usize::from(self.text[bytes.clone()].ends_with('\n'));
        bytes.start - self.line_so_far().len()..self.text[last..].find('\n').map_or(self.text.len(), |at| last + at)
    }

    /// `change` gives the bytes of a line to replace, and what with.
    fn change_lines(&mut self, change: impl Fn(&str) -> (Range<usize>, &'static str)) {
        let (whole, old) = (self.whole_lines(), self.selection);
        let (mut start, mut lines) = (whole.start, Vec::new());
        for line in self.text[whole.clone()].split('\n') {
            let (bytes, new) = change(line);
            lines.push([&line[..bytes.start], new, &line[bytes.end..]].concat());
            for (was, now) in [(old.anchor, &mut self.selection.anchor), (old.caret, &mut self.selection.caret)] {
                // Whole lines that are selected stay so.
                if was > start + bytes.start || was == start + bytes.start && old.bytes().is_empty() {
                    *now = *now + new.len() - bytes.len().min(was - start - bytes.start);
                }
            }
            start += line.len() + 1;
        }
        self.text.replace_range(whole, &lines.join("\n"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` is the caret, and `^` the other end of the selection.
    fn after(marked: &str, change: impl FnOnce(&mut Draft)) -> String {
        let place = |mark, other| marked.replace(other, "").find(mark);
        let caret = place('|', '^').unwrap();
        let selection = Selection { anchor: place('^', '|').unwrap_or(caret), caret };
        let mut draft = Draft { text: marked.replace(['|', '^'], ""), selection, added: Vec::new() };
        change(&mut draft);
        let Selection { anchor, caret } = draft.selection;
        draft.text.insert(caret, '|');
        if anchor != caret {
            draft.text.insert(anchor + usize::from(anchor > caret), '^');
        }
        draft.text
    }

    fn typing(keys: &str) -> impl FnOnce(&mut Draft) {
        move |draft| {
            keys.chars().for_each(|key| match key {
                '\n' => draft.new_line(),
                '<' => draft.backspace(),
                letter => draft.type_letter(letter),
            })
        }
    }

    #[test]
    fn brackets_and_quotes_come_in_pairs() {
        assert_eq!(after("|", typing("A([\"f(")), "A([\"f(|)\"])");
        assert_eq!(after("|", typing("A([\"f(é)\", B()]),")), "A([\"f(é)\", B()]),|");
        assert_eq!(after("|", typing("A([<<")), "A|");
        assert_eq!(after("f(g(|)", typing(")")), "f(g()|)", "a bracket that was there is not typed over");
        assert_eq!(after("|x", typing("(")), "(|x");
        assert_eq!(after("// a |", typing("(\"")), "// a (\"|");
        assert_eq!(after("\"open|", typing("\"")), "\"open\"|");
        assert_eq!(after("a ^é b| c", typing("\"")), "a \"^é b|\" c");
    }

    #[test]
    fn new_lines_are_indented() {
        assert_eq!(after("  a|", typing("[\nb\n")), "  a[\n      b\n      |\n  ]");
        assert_eq!(after("    // (|", typing("\n")), "    // (\n    |");
        assert_eq!(after("[\n      |", typing("<")), "[\n    |");
        assert_eq!(after("[\n    a,|", typing("\n]")), "[\n    a,\n]|");
        assert_eq!(after("|é", typing("<")), "|é");
    }

    #[test]
    fn lines_move_in_and_out() {
        assert_eq!(after("^a\n\nb\n|c", Draft::tab), "^    a\n\n    b\n|c");
        assert_eq!(after("é|b", Draft::tab), "é   |b");
        assert_eq!(after("  |    a\n\tb\n c^", Draft::outdent), "|  a\nb\nc^");
    }

    #[test]
    fn comments_come_and_go() {
        let (plain, hidden) = ("^  a(\n\n    // b\n  )|", "^  // a(\n\n  //   // b\n  // )|");
        assert_eq!(after(plain, Draft::toggle_comment), hidden);
        assert_eq!(after(hidden, Draft::toggle_comment), plain);
        assert_eq!(after("/|/a", Draft::toggle_comment), "|a");
    }
}
