//! New values for a spec's text.

use std::fmt;

use crate::tree::Node;

/// It displays as it is to be written, on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fragment {
    /// Such as an expression or a pattern.
    String(String),
    Integer(i64),
    /// Such as `true`, `Restart` or `Break`.
    Word(&'static str),
    List(Vec<Fragment>),
    /// A scenario, or a statement with fields.
    Record(&'static str, Vec<(&'static str, Fragment)>),
    /// Such as `Request(..)`.
    Call(&'static str, Vec<Fragment>),
    /// A value that is in the text already, with its layout and comments.
    Copy(String),
}

impl Fragment {
    pub fn string(content: impl Into<String>) -> Self {
        Self::String(content.into())
    }

    pub fn copy(node: Node<'_>) -> Self {
        Self::Copy(node.written().to_owned())
    }
}

impl fmt::Display for Fragment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |items: &[Fragment]| items.iter().map(Fragment::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::String(content) => write!(out, "\"{}\"", escaped(content)),
            Self::Integer(number) => write!(out, "{number}"),
            Self::Word(word) => out.write_str(word),
            Self::List(items) => write!(out, "[{}]", listed(items)),
            Self::Record(keyword, fields) => {
                let fields: Vec<String> = fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                write!(out, "{keyword}({})", fields.join(", "))
            }
            Self::Call(keyword, operands) => write!(out, "{keyword}({})", listed(operands)),
            Self::Copy(written) => out.write_str(written),
        }
    }
}

pub(super) fn escaped(content: &str) -> String {
    content.replace('\\', "\\\\").replace('"', "\\\"")
}
