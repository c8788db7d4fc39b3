//! A program under test, spoken to in JSON Lines on its standard input and output.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use checker::budget;
use checker::engine::{EventId, Program};
use checker::play::{Subject, SubjectError};
use language::text::duration;
use serde::{Deserialize, Serialize};

use crate::api::{Event, Value};

const LONGEST_LINE: u64 = 16 << 20;
/// Of its standard error, for the report of a crash.
const KEPT_BYTES: usize = 2000;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// For a program to end by itself.
const GRACE: Duration = Duration::from_millis(300);
const FORM: &str = r#"each answer is one line such as {"events": []}, and other output belongs on standard error"#;

/// It is started when it is first reset, and again after it has crashed or hung.
pub struct Process {
    program: Arc<Program>,
    command: Launch,
    reply_time: Duration,
    patience: Option<Duration>,
    running: Option<Running>,
}

#[derive(Clone, PartialEq)]
pub struct Launch {
    pub words: Vec<OsString>,
    /// With none, the present one.
    pub folder: Option<PathBuf>,
}

struct Running {
    child: Child,
    /// A thread does the writing too, since a program that does not read would block that.
    questions: Option<Sender<String>>,
    /// Nothing, once the program has closed its end.
    answers: Receiver<Option<Result<Vec<String>, String>>>,
    complaints: Arc<Mutex<VecDeque<u8>>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Question {
    Reset {
        reset: bool,
    },
    Input {
        event: String,
        name: String,
        args: Vec<Argument>,
        #[serde(skip_serializing_if = "Option::is_none")]
        sender: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        receiver: Option<String>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Argument {
    Bool(bool),
    Integer(i64),
    Name(Option<String>),
    List(Vec<Argument>),
    Record(indexmap::IndexMap<String, Argument>),
}

#[derive(Deserialize)]
struct Answer {
    events: Vec<String>,
}

impl Process {
    pub fn new(program: &Arc<Program>, command: Launch, reply_time: Duration) -> Self {
        Self { program: program.clone(), command, reply_time, patience: None, running: None }
    }

    fn question(&self, input: Option<EventId>) -> String {
        let question = input.map(|it| Event::of(&self.program, it)).map_or(Question::Reset { reset: true }, |it| {
            let (event, args) = (it.to_string(), it.arguments.into_iter().map(Argument::from).collect());
            Question::Input { event, name: it.name, args, sender: it.sender, receiver: it.receiver }
        });
        serde_json::to_string(&question).expect("all its keys are strings") + "\n"
    }
}

impl From<Value> for Argument {
    fn from(value: Value) -> Self {
        let pair = |(key, value): (Value, Value)| Self::List(vec![key.into(), value.into()]);
        match value {
            Value::Bool(it) => Self::Bool(it),
            Value::Integer(it) => Self::Integer(it),
            Value::Enum(name) => Self::Name(Some(name)),
            Value::Object(name) => Self::Name(name),
            Value::List(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Record(fields) => Self::Record(fields.into_iter().map(|(name, it)| (name, it.into())).collect()),
            Value::Map(entries) => Self::List(entries.into_iter().map(pair).collect()),
        }
    }
}

impl Subject for Process {
    fn ask(&mut self, input: Option<EventId>) -> Result<Vec<String>, SubjectError> {
        let question = self.question(input);
        // Starting may take longer than answering.
        let patience = self.patience.filter(|_| self.running.is_some()).unwrap_or(self.reply_time);
        let mut running = self.running.take().map_or_else(|| Running::start(&self.command), Ok)?;
        let outputs = running.ask(question.clone(), patience).map_err(|subject_error| match subject_error {
            SubjectError::Unusable(cause) => {
                SubjectError::Unusable(format!("in answer to {} {cause}; {FORM}", question.trim_end()))
            }
            other => other,
        })?;
        self.running = Some(running);
        Ok(outputs)
    }

    fn hurry(&mut self, patience: Option<Duration>) {
        self.patience = patience;
    }

    fn renew(&mut self) {
        self.running = None;
    }
}

impl Running {
    fn start(Launch { words, folder }: &Launch) -> Result<Self, SubjectError> {
        let (name, arguments) =
            words.split_first().ok_or_else(|| SubjectError::Unusable("there is no command".to_owned()))?;
        let mut command = Command::new(name);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        folder.iter().for_each(|it| _ = command.current_dir(it));
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child =
            command.spawn().map_err(|it| SubjectError::Unusable(format!("cannot start {}: {it}", name.display())))?;
        let ((questions, asked), (answered, answers)) = (channel::<String>(), channel());
        if let Some((mut input, output)) = child.stdin.take().zip(child.stdout.take()) {
            let mut output = BufReader::new(output);
            std::thread::spawn(move || {
                asked.iter().try_for_each(|it| answered.send(converse(&mut input, &mut output, &it)))
            });
        }
        let complaints = Arc::<Mutex<VecDeque<u8>>>::default();
        if let Some((mut error, kept)) = child.stderr.take().map(|it| (it, complaints.clone())) {
            std::thread::spawn(move || {
                let mut bytes = [0; 1 << 14];
                while let Ok(length @ 1..) = error.read(&mut bytes) {
                    let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                    kept.extend(&bytes[..length]);
                    let surplus = kept.len().saturating_sub(KEPT_BYTES);
                    kept.drain(..surplus);
                }
            });
        }
        Ok(Self { child, questions: Some(questions), answers, complaints })
    }

    fn ask(&mut self, question: String, patience: Duration) -> Result<Vec<String>, SubjectError> {
        self.questions.iter().for_each(|it| _ = it.send(question.clone()));
        let (began, mut has_ended) = (Instant::now(), false);
        loop {
            budget::checkpoint();
            match self.answers.recv_timeout(POLL_INTERVAL) {
                Ok(Some(answer)) => return answer.map_err(SubjectError::Unusable),
                Err(RecvTimeoutError::Timeout) if !has_ended && began.elapsed() > patience => {
                    self.kill();
                    let cause = format!("the program gives no answer within {}", duration(patience.as_secs_f64()));
                    return Err(SubjectError::Timeout(self.with_last_words(cause + "; does it flush each line?")));
                }
                // A child of its own may keep the pipe open.
                Err(RecvTimeoutError::Timeout) if !has_ended => {
                    has_ended = self.child.try_wait().is_ok_and(|it| it.is_some())
                }
                _ => {
                    let cause = self.end().map_or("the program closes its input or output".to_owned(), |it| {
                        format!("the program ends ({it})")
                    });
                    return Err(SubjectError::Crash(self.with_last_words(cause)));
                }
            }
        }
    }

    fn with_last_words(&self, cause: String) -> String {
        // The thread that reads them lets go when it has all.
        wait_until(|| Arc::strong_count(&self.complaints) == 1);
        let mut bytes = self.complaints.lock().unwrap_or_else(PoisonError::into_inner);
        let text =
            String::from_utf8_lossy(bytes.make_contiguous()).replace(|it: char| it.is_control() && it != '\n', " ");
        if text.trim().is_empty() { cause } else { format!("{cause}\nOn standard error it said:\n{}", text.trim_end()) }
    }

    /// Gives how it ended, if it did so by itself.
    fn end(&mut self) -> Option<std::process::ExitStatus> {
        self.questions = None;
        wait_until(|| !matches!(self.child.try_wait(), Ok(None)));
        let status = self.child.try_wait().ok().flatten();
        self.kill();
        status
    }

    /// With all that it has started.
    fn kill(&mut self) {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end();
    }
}

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() && began.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn converse(
    input: &mut ChildStdin,
    output: &mut BufReader<ChildStdout>,
    question: &str,
) -> Option<Result<Vec<String>, String>> {
    // What a program says before it ends still counts.
    let (_, mut line) = (input.write_all(question.as_bytes()), Vec::new());
    while line.trim_ascii().is_empty() && line.len() < LONGEST_LINE as usize {
        output.take(LONGEST_LINE).read_until(b'\n', &mut line).ok().filter(|&it| it > 0)?;
    }
    let quoted = |bytes: &[u8]| {
        format!("`{}`", String::from_utf8_lossy(&bytes[..bytes.len().min(200)]).trim().replace(char::is_control, " "))
    };
    Some(match serde_json::from_slice::<Answer>(&line) {
        Err(_) if line.len() >= LONGEST_LINE as usize => {
            Err(format!("the program printed over {} MiB", LONGEST_LINE >> 20))
        }
        // It died in the middle of a line.
        Err(error) if error.is_eof() && !line.ends_with(b"\n") => return None,
        Err(error) => Err(format!("the program printed {}, which is no answer: {error}", quoted(&line))),
        Ok(_) if !output.buffer().trim_ascii().is_empty() => {
            Err(format!("the program printed a second line, {}", quoted(output.buffer())))
        }
        Ok(answer) => Ok(answer.events),
    })
}

#[test]
fn an_input_is_sent_with_its_parts() {
    let program = checker::testing::program(
        r#"Spec(classes: {"C": {}}, objects: {"c": Object(class: "C")},
        events: {"C -> C.go(n: 2..2, on: bool)": Environment()}, scenarios: [])"#,
    );
    let process = Process::new(&program, Launch { words: Vec::new(), folder: None }, Duration::ZERO);
    assert_eq!(process.question(None), "{\"reset\":true}\n");
    assert_eq!(
        process.question(program.spontaneous_events().next()).trim_end(),
        r#"{"event":"c -> c.go(2, false)","name":"go","args":[2,false],"sender":"c","receiver":"c"}"#
    );
    let map = Value::Map(vec![(Value::Enum("Red".to_owned()), Value::Object(None))]);
    let record = Value::Record(vec![("z".to_owned(), map), ("a".to_owned(), Value::List(Vec::new()))]);
    assert_eq!(serde_json::to_string(&Argument::from(record)).unwrap(), r#"{"z":[["Red",null]],"a":[]}"#);
}
