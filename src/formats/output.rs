//! Writing a file so that nothing is lost: not an input, not a protected file, and not the old contents on a failure.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::spec::{Diagnostics, Spec};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Refuses outputs that cannot be written, or that would replace an input or each other. It changes no file, so call
/// it before the work begins. The input `-` is standard input.
pub(crate) fn check_outputs(
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Diagnostics> {
    let outputs: Vec<_> = outputs.into_iter().collect();
    let mut inputs: Vec<PathBuf> = inputs.into_iter().map(|input| input.as_ref().to_owned()).collect();
    if outputs.iter().any(|output| output.as_ref().is_file()) {
        // What a spec includes is an input too.
        let specs: Vec<Spec> = inputs.iter().filter(|it| it.is_file()).filter_map(|it| Spec::read(it).ok()).collect();
        inputs.extend(specs.iter().flat_map(Spec::included));
    }
    let mut earlier: Vec<PathBuf> = Vec::new();
    for output in outputs {
        let output = output.as_ref();
        if is_stream(output) {
            continue;
        }
        if let Some(input) = inputs.iter().find(|input| is_read_as(output, input)) {
            return Err(refusal(output, format!("that would replace the input {}", input.display())));
        }
        if let Some(other) = earlier.iter().find(|other| is_same_file(output, other)) {
            return Err(refusal(output, format!("another output, {}, goes to the same file", other.display())));
        }
        begin_replacing(output).and_then(AtomicWriteFile::discard).map_err(|error| refusal(output, error))?;
        earlier.push(output.to_owned());
    }
    Ok(())
}

/// Replaces the file only once all of it is written. Through a link, it writes the file that the link names.
pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostics> {
    let attempt = || {
        if is_stream(path) {
            let mut stream = BufWriter::new(File::options().write(true).open(path)?);
            return write(&mut stream).and_then(|()| stream.flush());
        }
        let mut file = BufWriter::new(begin_replacing(path)?);
        write(&mut file)?;
        file.into_inner()?.commit()
    };
    attempt().map_err(|error| refusal(path, error))
}

/// Sees through symbolic and hard links. The file need not exist yet.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    // Comparing opens the files, which for a pipe would wait for its other end.
    if one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false) {
        return true;
    }
    matches!((destination(one), destination(other)), (Ok(one), Ok(other)) if one == other)
}

fn is_read_as(output: &Path, input: &Path) -> bool {
    let is_standard_input =
        || matches!((Handle::stdin(), Handle::from_path(output)), (Ok(input), Ok(output)) if input == output);
    is_same_file(output, input) || (input == Path::new("-") && is_standard_input())
}

/// A pipe or a device is written to, and never replaced.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

fn begin_replacing(path: &Path) -> io::Result<AtomicWriteFile> {
    let file = destination(path)?;
    if let Ok(existing) = file.metadata() {
        if existing.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        // Replacing a file takes only the right to change its folder, so ask for the right to change the file too.
        File::options().write(true).open(&file)?;
    }
    AtomicWriteFile::open(file)
}

/// The full path of the file that writing to `path` makes or replaces.
fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let ends_as_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        let Some(name) = path.file_name().filter(|_| !path.is_dir() && !ends_as_folder) else {
            return Err(io::Error::other("it is a folder, and a file's name is needed"));
        };
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if !folder.try_exists()? {
            return Err(io::Error::other(format!("there is no folder {}", folder.display())));
        }
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.canonicalize()?.join(name)),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

fn refusal(path: &Path, cause: impl std::fmt::Display) -> Diagnostics {
    Diagnostics::plain(format!("cannot write {}: {cause}", path.display()))
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    const NO_INPUTS: [&Path; 0] = [];

    fn write(path: &Path) -> Result<(), Diagnostics> {
        write_file(path, |out| out.write_all(b"new"))
    }

    #[test]
    fn an_input_is_recognised_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::write(at("spec"), "precious").unwrap();
        fs::hard_link(at("spec"), at("hard")).unwrap();
        symlink("spec", at("soft")).unwrap();
        symlink(".", at("here")).unwrap();
        for name in ["spec", "hard", "soft", "here/spec", "./here/soft"] {
            for (output, input) in [(name, "spec"), ("spec", name)] {
                let refusal = check_outputs([at(output)], [at(input)]).unwrap_err().headline();
                assert!(refusal.contains("would replace the input"), "{refusal}");
            }
        }
        fs::write(at("copy"), "precious").unwrap();
        check_outputs([at("copy"), at("fresh")], [at("spec")]).unwrap();
        assert!(!at("fresh").exists());
        assert_eq!(fs::read_to_string(at("copy")).unwrap(), "precious");
    }

    #[test]
    fn two_outputs_may_share_a_pipe_but_not_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        symlink("fresh", at("link")).unwrap();
        assert!(check_outputs([at("fresh"), at("link")], NO_INPUTS).unwrap_err().headline().contains("same file"));
        assert!(std::process::Command::new("mkfifo").arg(at("pipe")).status().unwrap().success());
        check_outputs([at("pipe"), at("pipe"), at("fresh")], [at("pipe")]).unwrap();
    }

    #[test]
    fn the_check_and_the_write_refuse_the_same_paths() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::write(at("locked"), "precious").unwrap();
        fs::set_permissions(at("locked"), fs::Permissions::from_mode(0o444)).unwrap();
        symlink("locked", at("to-locked")).unwrap();
        symlink("circle", at("circle")).unwrap();
        symlink("gone/file", at("astray")).unwrap();
        let cases = [
            ("locked", "it is read-only"),
            ("to-locked", "it is read-only"),
            ("locked/file", "Not a directory"),
            ("gone/file", "there is no folder"),
            ("astray", "there is no folder"),
            (".", "it is a folder"),
            ("fresh/", "it is a folder"),
            ("circle", "in a circle"),
        ];
        for (name, cause) in cases {
            for outcome in [check_outputs([at(name)], NO_INPUTS), write(&at(name))] {
                let refusal = outcome.unwrap_err().headline();
                assert!(refusal.contains(cause), "{name}: {refusal}");
            }
        }
        assert_eq!(fs::read_to_string(at("locked")).unwrap(), "precious");
    }

    #[test]
    fn a_dangling_link_stays_a_link_to_an_ordinary_file() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        symlink("target", at("link")).unwrap();
        write(&at("link")).unwrap();
        fs::write(at("ordinary"), "").unwrap();
        assert!(at("link").is_symlink());
        assert_eq!(fs::read_to_string(at("target")).unwrap(), "new");
        assert_eq!(at("target").metadata().unwrap().permissions(), at("ordinary").metadata().unwrap().permissions());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_half_written_file_has_no_name_that_an_interruption_could_leave() {
        let folder = tempfile::tempdir().unwrap();
        let half_way = |out: &mut dyn Write| {
            out.write_all(b"half")?;
            out.flush()?;
            assert_eq!(fs::read_dir(&folder)?.count(), 0);
            Ok(())
        };
        write_file(&folder.path().join("export"), half_way).unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
