//! XES, the XML format of process mining, read and written an event at a time.

use std::io::{self, BufRead, Read, Write};

use checker::budget;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

use super::lines::{NOT_TEXT, check_length};
use super::reading::Mistake;
use super::rows::Rows;
use super::{INCOMPLETE, RowWriter};

/// The name of a trace, among the attributes of its events.
const TRACE_NAME: &str = "case:concept:name";
/// The attributes that an event gets from the log's first classifier of events, and of traces.
pub(super) const EVENT_CLASS: &str = "classifier:event";
pub(super) const TRACE_CLASS: &str = "classifier:trace";

/// The one that the start of a file names.
pub(super) fn declared_encoding(start: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(start);
    let mut xml = quick_xml::Reader::from_str(start.split_inclusive('>').next().filter(|it| it.starts_with("<?xml"))?);
    let Ok(Event::Decl(declaration)) = xml.read_event() else { return None };
    Some(declaration.encoding()?.ok()?.into_owned())
}

pub(super) fn read(input: impl BufRead, rows: &mut Rows<'_>) -> Result<(), Mistake> {
    let mut xml = quick_xml::Reader::from_reader(CountedLines { input, line: 1, length: 0 });
    let (mut buffer, mut reader) = (Vec::new(), Reader::default());
    loop {
        budget::checkpoint();
        buffer.clear();
        xml.get_mut().length = 0;
        let event = xml.read_event_into(&mut buffer);
        let line = xml.get_ref().line;
        match event {
            Ok(Event::Start(tag)) => reader.open(&tag, line).map_err(|cause| (line, cause))?,
            Ok(Event::Empty(tag)) => {
                reader.open(&tag, line).map_err(|cause| (line, cause))?;
                reader.close(rows, line)?;
            }
            Ok(Event::End(_)) => reader.close(rows, line)?,
            Ok(Event::Eof) if reader.has_log && reader.open.is_empty() => {
                rows.part = reader.part;
                return Ok(());
            }
            Ok(Event::Eof) if reader.has_log => {
                return Err((line, "the file ends before `</log>`: it is cut off".into()));
            }
            Ok(Event::Eof) => return Err((1, "this is not XES: there is no `<log>`".to_owned())),
            Ok(_) => {}
            Err(quick_xml::Error::Encoding(_)) => return Err((line, NOT_TEXT.to_owned())),
            Err(quick_xml::Error::Io(error)) => return Err((line, error.to_string())),
            Err(error) => return Err((line, error.to_string())),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Log,
    Trace,
    Event,
    Other,
}

#[derive(Default)]
struct Reader {
    has_log: bool,
    open: Vec<Element>,
    /// The keys and values of the trace, and then of the event. Those past `used` are kept for their memory.
    attributes: Vec<[String; 2]>,
    used: usize,
    of_trace: usize,
    event_line: u64,
    /// Where the trace's name is among the attributes, from its first event on.
    name: Option<usize>,
    names: FxHashSet<String>,
    classifiers: Vec<Classifier>,
    part: Option<String>,
}

/// Names events, or their traces, by the values of some attributes.
struct Classifier {
    name: String,
    keys: Vec<String>,
    is_of_traces: bool,
}

/// Of an attribute of XML, which is empty if there is none.
fn text_of(tag: &BytesStart<'_>, name: &str) -> Result<String, String> {
    let Some(part) = tag.try_get_attribute(name).map_err(|it| it.to_string())? else { return Ok(String::new()) };
    Ok(part.normalized_value(XmlVersion::Implicit1_0).map_err(|it| it.to_string())?.into_owned())
}

impl Classifier {
    fn of(tag: &BytesStart<'_>) -> Result<Self, String> {
        let text = |name| text_of(tag, name);
        let written = text("keys")?;
        // A key with a space in it stands in single quotes.
        let keys =
            written.split('\'').enumerate().flat_map(|(at, part)| part.split(move |it| it == ' ' && at % 2 == 0));
        let keys = keys.filter(|key| !key.is_empty()).map(str::to_owned).collect();
        Ok(Self { name: text("name")?, keys, is_of_traces: text("scope")? == "trace" })
    }

    fn class(&self, attributes: &[[String; 2]]) -> Option<String> {
        let value = |key: &str| attributes.iter().find(|[it, _]| it == key).map(|[_, value]| value.as_str());
        let each = || self.keys.iter().map(|key| value(key)).collect::<Option<Vec<_>>>().map(|all| all.join("+"));
        // Older tools leave the quotes out.
        each().or_else(|| value(&self.keys.join(" ")).map(str::to_owned))
    }
}

impl Reader {
    fn open(&mut self, tag: &BytesStart<'_>, line: u64) -> Result<(), String> {
        let element = match (self.open.last(), tag.local_name().into_inner()) {
            (None, "log") => Element::Log,
            (None, other) => return Err(format!("this is not XES: it begins with `<{other}>`, and not with `<log>`")),
            (Some(Element::Log), "trace") => Element::Trace,
            (Some(Element::Trace | Element::Log), "event") => Element::Event,
            (Some(Element::Log), "classifier") => {
                self.classifiers.push(Classifier::of(tag)?);
                Element::Other
            }
            (Some(Element::Log), "string") if text_of(tag, "key")? == INCOMPLETE => {
                self.part = Some(text_of(tag, "value")?);
                Element::Other
            }
            (_, name @ ("event" | "trace")) => {
                return Err(format!(
                    "this `<{name}>` is not directly inside its parent: a log holds traces, and those hold events"
                ));
            }
            (Some(&parent @ (Element::Trace | Element::Event)), _) => {
                self.attribute(tag, if parent == Element::Trace { "case:" } else { "" })?;
                Element::Other
            }
            _ => Element::Other,
        };
        match element {
            Element::Log => self.has_log = true,
            Element::Trace => (self.used, self.name) = (0, None),
            Element::Event => {
                match self.open.last() {
                    Some(Element::Trace) => _ = self.name_trace(),
                    _ => (self.used, self.name) = (0, None),
                }
                (self.of_trace, self.event_line) = (self.used, line);
            }
            Element::Other => {}
        }
        self.open.push(element);
        Ok(())
    }

    fn close(&mut self, rows: &mut Rows<'_>, line: u64) -> Result<(), Mistake> {
        match self.open.pop() {
            Some(Element::Event) => {
                self.classify(rows);
                let attributes = &self.attributes[..std::mem::replace(&mut self.used, self.of_trace)];
                rows.name_columns(attributes.iter().map(|[key, _]| key.as_str()))
                    .map_err(|it| (self.event_line, it))?;
                rows.add(self.event_line, |at| Some(&attributes[at][1]))
            }
            Some(Element::Trace) if self.name.is_none() => {
                let name = self.name_trace();
                let is_by_name = rows.options.trace_column.as_deref().is_none_or(|it| it == TRACE_NAME);
                let is_wanted = is_by_name && rows.options.keep.is_empty();
                if is_wanted { rows.add_empty_trace(line, &self.attributes[name][1]) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }

    /// Adds what the classifiers make of the event, where it has no name or no trace, or where one is asked for.
    fn classify(&mut self, rows: &mut Rows<'_>) {
        let (attributes, chosen) = (&self.attributes[..self.used], rows.options.event_column.as_deref());
        let lacks = |key: &str| attributes.iter().all(|[it, _]| it != key);
        let first = |is_of_traces| self.classifiers.iter().find(|it| it.is_of_traces == is_of_traces);
        let of_event = match chosen {
            Some(name) => self.classifiers.iter().find(|it| it.name == name && lacks(name)),
            None => first(false).filter(|_| lacks("concept:name")),
        };
        rows.reads_lifecycle = of_event.is_some_and(|it| it.keys.iter().any(|key| key == "lifecycle:transition"));
        let of_trace = first(true).filter(|_| self.name.is_none());
        let classes = [(chosen.unwrap_or(EVENT_CLASS), of_event), (TRACE_CLASS, of_trace)];
        for class in
            classes.map(|(key, it)| it?.class(attributes).map(|class| [key.to_owned(), class])).into_iter().flatten()
        {
            *self.next_attribute() = class;
        }
    }

    fn attribute(&mut self, tag: &BytesStart<'_>, prefix: &str) -> Result<(), String> {
        let is_named = self.name.is_some();
        let [key, value] = self.next_attribute();
        for part in tag.attributes().with_checks(false) {
            let part = part.map_err(|error| error.to_string())?;
            let text = || part.normalized_value(XmlVersion::Implicit1_0).map_err(|error| error.to_string());
            match part.key.into_inner() {
                "key" => key.extend([prefix, &text()?]),
                "value" => value.push_str(&text()?),
                _ => {}
            }
        }
        // A name that follows the events comes too late, and the trace keeps its number.
        self.used -= usize::from(is_named && key == TRACE_NAME && !prefix.is_empty());
        Ok(())
    }

    fn next_attribute(&mut self) -> &mut [String; 2] {
        self.used += 1;
        self.attributes.resize_with(self.attributes.len().max(self.used), Default::default);
        let attribute = &mut self.attributes[self.used - 1];
        attribute.iter_mut().for_each(String::clear);
        attribute
    }

    /// Two traces stay two, even if they have the same name or none.
    fn name_trace(&mut self) -> usize {
        if let Some(at) = self.name {
            return at;
        }
        let at = self.attributes[..self.used].iter().position(|[key, _]| key == TRACE_NAME).unwrap_or_else(|| {
            self.next_attribute()[0].push_str(TRACE_NAME);
            self.used - 1
        });
        let (name, number) = (&mut self.attributes[at][1], self.names.len() + 1);
        *name = if name.trim().is_empty() { number.to_string() } else { name.trim().to_owned() };
        while !self.names.insert(name.clone()) {
            *name = format!("{name} (trace {number})");
        }
        *self.name.insert(at)
    }
}

struct CountedLines<R> {
    input: R,
    line: u64,
    /// Of the tag or text that is being read.
    length: usize,
}

impl<R: BufRead> Read for CountedLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl<R: BufRead> BufRead for CountedLines<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        check_length(self.length)?;
        self.input.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.length += length;
        if length > 0
            && let Ok(bytes) = self.input.fill_buf()
        {
            self.line += bytes[..length].iter().filter(|&&byte| byte == b'\n').count() as u64;
        }
        self.input.consume(length);
    }
}

pub(super) struct Writer<'a> {
    out: &'a mut dyn Write,
    /// The trace that is still to be closed.
    open: Option<Value>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write, caveat: Option<&str>) -> io::Result<Self> {
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<log xes.version=\"1849-2016\">")?;
        for (name, prefix) in [("Concept", "concept"), ("Time", "time")] {
            let uri = format!("http://www.xes-standard.org/{prefix}.xesext");
            writeln!(out, "  <extension name=\"{name}\" prefix=\"{prefix}\" uri=\"{uri}\"/>")?;
        }
        if let Some(caveat) = caveat {
            writeln!(out, "  {}", attribute(INCOMPLETE, &caveat.into())?)?;
        }
        Ok(Self { out, open: None })
    }

    fn close_trace(&mut self) -> io::Result<()> {
        self.open.take().map_or(Ok(()), |_| writeln!(self.out, "  </trace>"))
    }
}

impl RowWriter for Writer<'_> {
    fn row(&mut self, mut fields: Map<String, Value>) -> io::Result<()> {
        let trace = fields.shift_remove("trace").unwrap_or_default();
        if self.open.as_ref() != Some(&trace) {
            self.close_trace()?;
            writeln!(self.out, "  <trace>\n    {}", attribute("event", &trace)?)?;
            self.open = Some(trace);
        }
        if fields.get("mark").is_some_and(|mark| mark == "empty") {
            return Ok(());
        }
        let attributes = fields.iter().map(|(name, value)| attribute(name, value)).collect::<io::Result<String>>()?;
        writeln!(self.out, "    <event>{attributes}</event>")
    }

    fn finish(&mut self) -> io::Result<()> {
        self.close_trace()?;
        writeln!(self.out, "</log>")
    }
}

fn attribute(name: &str, value: &Value) -> io::Result<String> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    if text.contains(|it: char| it < ' ' && !matches!(it, '\n' | '\r' | '\t')) {
        return Err(io::Error::other(format!("XES has no way to write {text:?}")));
    }
    let text = quick_xml::escape::escape(&text).replace('\n', "&#10;").replace('\r', "&#13;").replace('\t', "&#9;");
    let (kind, key) = match name {
        "event" => ("string", "concept:name"),
        "time" if value.is_number() => ("float", name),
        "time" => ("date", "time:timestamp"),
        _ => ("string", name),
    };
    Ok(format!("<{kind} key=\"{key}\" value=\"{text}\"/>"))
}
