//! The output file, which changes only when a run succeeds.
//!
//! The output is *staged*: it goes to a temporary file in the target's folder, which is renamed over the target at the
//! end. A rename within one folder is atomic, so no reader ever sees half a file.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::interrupts;

/// How many symbolic links in a row are followed. Linux has the same limit.
const MOST_LINKS: usize = 40;

pub(crate) enum OutputFile {
    /// A device or pipe, which cannot be replaced.
    Direct(File),
    /// A new file beside the target, which takes its place at the end.
    Staged { temporary: NamedTempFile, target: PathBuf },
}

impl OutputFile {
    /// Only a run that `owns_process` handles signals, since that changes the whole process for good.
    pub(crate) fn create(path: &Path, owns_process: bool) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Ok(metadata) => Some(metadata),
            Err(why) if why.kind() == io::ErrorKind::NotFound => None,
            Err(why) => return Err(why),
        };
        // These name a stream that is open already, even where it leads to a file.
        let is_stream =
            ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name));
        if is_stream || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return File::options().append(true).open(path).map(Self::Direct);
        }
        if let Some(metadata) = &existing {
            check_writable(path, metadata)?;
        }
        let target = follow_links(path)?;
        let temporary = create_temporary(target.parent().unwrap_or(&target), owns_process)?;
        if let Some(metadata) = existing {
            temporary.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self::Staged { temporary, target })
    }

    pub(crate) fn is_staged(&self) -> bool {
        matches!(self, Self::Staged { .. })
    }

    pub(crate) fn file(&mut self) -> &mut File {
        match self {
            Self::Direct(file) => file,
            Self::Staged { temporary, .. } => temporary.as_file_mut(),
        }
    }

    /// Puts the output in place. Without this call, dropping a staged file removes it.
    pub(crate) fn commit(self) -> io::Result<()> {
        if let Self::Staged { temporary, target } = self {
            temporary.persist(target).map_err(|failure| failure.error)?;
        }
        Ok(())
    }
}

/// A rename needs only the right to change the folder, so the file's own permissions must be checked separately.
fn check_writable(path: &Path, metadata: &fs::Metadata) -> io::Result<()> {
    if metadata.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    File::options().write(true).open(path)?;
    Ok(())
}

/// The file at the end of the symbolic links that start at `path`. It is that file which gets replaced, not a link. It
/// need not exist, which is why `fs::canonicalize` will not do.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut current = std::path::absolute(path)?;
    for _ in 1..MOST_LINKS {
        let (Some(folder), Ok(destination)) = (current.parent(), fs::read_link(&current)) else { break };
        current = folder.join(destination);
    }
    Ok(current)
}

fn create_temporary(folder: &Path, remove_on_signal: bool) -> io::Result<NamedTempFile> {
    // `File::create_new` gives the permissions of an ordinary new file, where `tempfile` would make it private.
    let create = || tempfile::Builder::new().prefix(".isogloss-").make_in(folder, |path| File::create_new(path));
    if !remove_on_signal {
        return create();
    }
    interrupts::watch()?;
    let mut unfinished = interrupts::unfinished_file();
    let temporary = create()?;
    *unfinished = Some(temporary.path().to_owned());
    Ok(temporary)
}
