//! A command's output files. The command appends to them itself, so they outlive a killed runner
//! and never pass through its memory; what is kept of a long one is its start and its end.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::attempt::{STDERR, STDOUT};

/// Bytes kept at either end.
pub const KEPT: u64 = 1 << 20;
/// A log is left whole up to this size.
const LONG: u64 = 4 * KEPT;

/// Applies [`hollow`] or [`shorten`] to both logs in a folder. A log that stays long does no harm.
pub fn tend(folder: &Path, tend: fn(&Path) -> io::Result<()>) {
    for name in [STDOUT, STDERR] {
        if let Err(error) = tend(&folder.join(name)) {
            tracing::trace!(%error, name, "left a log as it is");
        }
    }
}

/// The end of a log, as far as it is kept.
pub fn tail(path: &Path) -> String {
    let bytes = File::open(path).and_then(|mut file| end(&mut file)).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The last lines that are not blank, oldest first. A carriage return ends a line too.
pub fn last_lines(path: &Path, count: usize) -> Vec<String> {
    let text = tail(path);
    let filled = text.rsplit(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let mut lines: Vec<_> = filled.take(count).map(String::from).collect();
    lines.reverse();
    lines
}

fn end(file: &mut File) -> io::Result<Vec<u8>> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(KEPT)))?;
    let mut bytes = Vec::new();
    file.take(KEPT).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Gives the middle of a log back to the disk while it is still being written. Offsets stay as
/// they are, so the writer loses nothing.
#[cfg(target_os = "linux")]
pub fn hollow(path: &Path) -> io::Result<()> {
    use nix::fcntl::{FallocateFlags, fallocate};

    let length = fs::metadata(path)?.len();
    if length > LONG {
        let file = File::options().write(true).open(path)?;
        let hole = FallocateFlags::FALLOC_FL_PUNCH_HOLE | FallocateFlags::FALLOC_FL_KEEP_SIZE;
        fallocate(file, hole, KEPT as _, (length - 2 * KEPT) as _)?;
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn hollow(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Cuts the middle out of a long log that is no longer written.
pub fn shorten(path: &Path) -> io::Result<()> {
    let length = fs::metadata(path)?.len();
    if length <= LONG {
        return Ok(());
    }
    let mut long = File::open(path)?;
    let draft = path.with_extension("short");
    let mut short = File::create(&draft)?;
    io::copy(&mut (&long).take(KEPT), &mut short)?;
    writeln!(short, "\n[{} bytes left out]", length - 2 * KEPT)?;
    short.write_all(&end(&mut long)?)?;
    fs::rename(draft, path)
}
