//! Writing a file so that nothing is lost: not an input, not a protected file, and not the old contents on a failure.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use language::{Diagnostics, Spec};
use same_file::Handle;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Refuses outputs that cannot be written, or that would replace an input or each other. It changes no file, so call
/// it before the work begins. The input `-` is standard input.
pub fn check_outputs(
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
    for output in outputs.iter().map(AsRef::as_ref) {
        check_unread(output, &inputs)?;
        if !is_stream(output) {
            if let Some(other) = earlier.iter().find(|other| is_same_file(output, other)) {
                return Err(refusal(output, format!("another output, {}, goes to the same file", other.display())));
            }
            earlier.push(output.to_owned());
        }
    }
    Ok(())
}

/// Refuses an output that cannot be written, or that is one of these files.
pub(super) fn check_unread(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<(), Diagnostics> {
    let inputs = inputs.iter().map(AsRef::as_ref).filter(|_| !is_device(output));
    if let Some(input) = inputs.into_iter().find(|input| is_read_as(output, input)) {
        return Err(refusal(output, format!("that would replace the input {}", input.display())));
    } else if is_stream(output) {
        return Ok(());
    }
    begin_replacing(output).and_then(AtomicWriteFile::discard).map_err(|error| refusal(output, error))
}

/// Changes the file only once all of the new content is there. Through a link, it writes the file that the link names.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostics> {
    let attempt = || {
        if is_stream(path) {
            let mut stream = BufWriter::new(open_stream(path)?);
            return write(&mut stream).and_then(|()| stream.flush());
        }
        let new = begin_replacing(path)?;
        if !can_stand_for(new.as_file(), path) {
            let mut bytes = Vec::new();
            return write(&mut bytes).and_then(|()| overwrite(path, &bytes));
        }
        let mut file = BufWriter::new(new);
        write(&mut file)?;
        file.into_inner()?.commit()
    };
    attempt().map_err(|error| refusal(path, error))
}

/// Whether nothing but the content changes if the new file takes the old one's place.
#[cfg(unix)]
fn can_stand_for(new: &File, old: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let (Ok(new), Ok(metadata)) = (new.metadata(), old.metadata()) else { return true };
    metadata.nlink() == 1 && (new.uid(), new.gid()) == (metadata.uid(), metadata.gid()) && !has_access_list(old)
}

#[cfg(not(unix))]
fn can_stand_for(_: &File, _: &Path) -> bool {
    true
}

#[cfg(unix)]
fn has_access_list(_file: &Path) -> bool {
    #[cfg(target_os = "linux")]
    return rustix::fs::getxattr(_file, "system.posix_acl_access", &mut [0; 0]).is_ok();
    #[cfg(not(target_os = "linux"))]
    false
}

/// The file is made long enough first, so that a full disk leaves it as it was.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let length = file.seek(SeekFrom::End(0))?;
    let (start, rest) = bytes.split_at(bytes.len().min(length.try_into().unwrap_or(usize::MAX)));
    if let Err(error) = file.write_all(rest).and_then(|()| file.sync_data()) {
        return file.set_len(length).and(Err(error));
    }
    file.rewind()?;
    file.write_all(start)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// Sees through symbolic and hard links. The file need not exist yet.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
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

fn is_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// A pipe, a device or a file that the process was given open is written to, and never replaced.
fn is_stream(path: &Path) -> bool {
    is_device(path)
        || path.starts_with("/dev/fd")
        || path.starts_with("/proc/self/fd")
        || standard_stream(path).is_some()
}

/// Opening the same file again would write at a place of its own, which the report then overwrites.
fn standard_stream(path: &Path) -> Option<Box<dyn Write>> {
    let file = Handle::from_path(path.is_file().then_some(path)?).ok()?;
    if Handle::stdout().is_ok_and(|it| it == file) {
        Some(Box::new(io::stdout()))
    } else {
        Handle::stderr().is_ok_and(|it| it == file).then(|| Box::new(io::stderr()) as _)
    }
}

fn open_stream(path: &Path) -> io::Result<Box<dyn Write>> {
    standard_stream(path).map_or_else(|| Ok(Box::new(File::options().append(true).open(path)?) as _), Ok)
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

pub(super) fn refusal(path: &Path, cause: impl std::fmt::Display) -> Diagnostics {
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
    fn a_file_keeps_its_hard_links_its_mode_and_its_owner() {
        use std::os::unix::fs::MetadataExt;
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        for (old, is_linked) in [("a longer text", true), ("o", true), ("alone", false)] {
            fs::write(at(old), old).unwrap();
            fs::set_permissions(at(old), fs::Permissions::from_mode(0o640)).unwrap();
            // Only root may give a file away.
            let _ = std::os::unix::fs::chown(at(old), Some(4321), Some(4321));
            let twin = at(&if is_linked { format!("{old} too") } else { old.to_owned() });
            is_linked.then(|| fs::hard_link(at(old), &twin).unwrap());
            let marks = || twin.metadata().map(|it| (it.mode(), it.uid(), it.gid(), it.nlink())).unwrap();
            let before = marks();
            assert!(write_file(&at(old), |out| out.write_all(b"half").and(Err(io::Error::other("no")))).is_err());
            assert_eq!(fs::read_to_string(&twin).unwrap(), old);
            write(&at(old)).unwrap();
            assert_eq!((fs::read_to_string(&twin).unwrap().as_str(), marks()), ("new", before));
        }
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
