//! The page for those who have no terminal: one server for each folder, however often it is
//! started.

use std::fs::{self, File, TryLockError};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Parser;

use super::{FLAGS, notify, print};
use crate::serve::Server;
use crate::{Error, Result};

/// Opens evocat's page in a browser.
#[derive(Parser)]
#[command(name = "evocat", version)]
struct Desktop {
    /// The folder of the campaigns [default: `evocat` in your documents]
    folder: Option<PathBuf>,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
}

/// Serves until the window is closed, and returns the exit code.
pub fn main() -> u8 {
    let Err(error) = Desktop::parse().open() else { return 0 };
    notify([format!("error: {}", error.worded(&FLAGS))]);
    // The window of a double click would close before the message is read.
    if cfg!(windows) && io::stdin().is_terminal() {
        notify(["Press Enter to close this window."]);
        io::stdin().read_line(&mut String::new()).ok();
    }
    error.exit_code()
}

impl Desktop {
    fn open(self) -> Result<()> {
        let folder = self.folder.clone().map_or_else(documents, Ok)?;
        let folder =
            dunce::canonicalize(&folder).map_err(|it| Error::file("serve", &folder, &it))?;
        // The address holds the token, so it stays out of a folder that may be shared or synced.
        let private = dirs::data_local_dir().ok_or_else(homeless)?.join("evocat");
        let key = crc32fast::hash(folder.as_os_str().as_encoded_bytes());
        let [lock, note] =
            ["lock", "address"].map(|kind| private.join(format!("{key:08x}.{kind}")));
        let unwritable = |error: io::Error| Error::file("write in", &private, &error);
        let lock =
            fs::create_dir_all(&private).and_then(|()| File::create(lock)).map_err(unwritable)?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            self.show(&address_in(&note)?)?;
            notify(["evocat is running already."]);
            return Ok(());
        }
        fs::remove_file(&note).ok();
        let server = Server::bind(Some(folder.clone()), None, 0)?;
        write_privately(&note, &server.address).map_err(unwritable)?;
        std::thread::scope(|scope| {
            scope.spawn(|| server.run());
            self.show(&server.address)?;
            notify([format!(
                "Your campaigns are in {}.\n\
                 Keep this window open while you work. Closing it ends evocat.",
                folder.display()
            )]);
            Ok(())
        })
    }

    fn show(&self, address: &str) -> Result<()> {
        print(address)?;
        if !self.no_open && webbrowser::open(address).is_err() {
            notify(["Open this address in a browser."]);
        }
        Ok(())
    }
}

fn documents() -> Result<PathBuf> {
    let folder = dirs::document_dir().or_else(dirs::home_dir).ok_or_else(homeless)?.join("evocat");
    fs::create_dir_all(&folder)
        .map_err(|error| Error::file("create the folder", &folder, &error))?;
    Ok(folder)
}

fn homeless() -> Error {
    Error::other("this user has no home folder; use `runner serve FOLDER`")
}

/// The first click may still be starting its server.
fn address_in(note: &Path) -> Result<String> {
    let look = |_| {
        std::thread::sleep(Duration::from_millis(100));
        fs::read_to_string(note).ok()
    };
    let advice = "evocat is running, but has no address; close its window, and start it again";
    (0..100).find_map(look).ok_or_else(|| Error::other(advice))
}

/// Only its owner can read a temporary file, and it keeps that when it is given its name.
fn write_privately(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    Ok(file.persist(path).map(drop)?)
}
