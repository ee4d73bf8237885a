//! The output file, which changes only when a run succeeds.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::interrupts;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) enum OutputFile {
    /// A device or pipe, which cannot be replaced.
    Direct(File),
    /// A new file beside the target, which takes its place at the end.
    Staged(NamedTempFile, PathBuf),
}

impl OutputFile {
    /// Only a run that `owns_process` handles signals, since that changes the whole process for good.
    pub(super) fn create(path: &Path, owns_process: bool) -> io::Result<Self> {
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
        // To replace a file takes only the right to change its folder, so the file's own rights are checked here.
        if let Some(metadata) = &existing {
            if metadata.permissions().readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
            }
            File::options().write(true).open(path)?;
        }
        // Through links, it is the file at their end that is replaced, or made.
        let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
        let target =
            std::iter::successors(Some(std::path::absolute(path)?), follow).take(MOST_LINKS).last().unwrap_or_default();
        let folder = target.parent().unwrap_or(&target);
        let make = || tempfile::Builder::new().prefix(".isogloss-").make_in(folder, |path| File::create_new(path));
        let staged = if owns_process {
            interrupts::watch()?;
            let mut unfinished = interrupts::unfinished_file();
            make().inspect(|staged| *unfinished = Some(staged.path().to_owned()))?
        } else {
            make()?
        };
        if let Some(metadata) = existing {
            staged.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self::Staged(staged, target))
    }

    pub(super) fn file(&mut self) -> &mut File {
        match self {
            Self::Direct(file) => file,
            Self::Staged(staged, _) => staged.as_file_mut(),
        }
    }

    pub(super) fn commit(self) -> io::Result<()> {
        match self {
            Self::Direct(_) => Ok(()),
            Self::Staged(staged, target) => staged.persist(target).map(drop).map_err(|failure| failure.error),
        }
    }
}
