//! The folder that is served. Nothing outside it is read or written, whatever a path or a link
//! says.

use std::path::{Component, Path, PathBuf};

use toml::{Table, Value};

use crate::config::with_slashes;
use crate::{Error, Result};

/// The keys of a campaign file whose values are paths.
const PATH_KEYS: [&str; 6] = ["descriptors", "sheet", "campaign", "candidates", "table", "uses"];

pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new(path: &Path) -> Result<Self> {
        std::fs::read_dir(path)
            .and_then(|_| dunce::canonicalize(path))
            .map(Self)
            .map_err(|error| Error::file("serve", path, &error))
    }

    /// The names of the TOML files that have objectives.
    pub fn campaigns(&self) -> Vec<String> {
        let paths =
            std::fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path());
        let names = paths
            .filter(|path| path.extension().is_some_and(|it| it == "toml"))
            .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()));
        let mut names = Vec::from_iter(names.filter(|name| {
            self.text(name).is_ok_and(|text| text.to_lowercase().contains("objectives"))
        }));
        names.sort();
        names
    }

    /// A campaign's file, once it and its state are known to lie inside.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        if name.is_empty()
            || name.len() > 100
            || name.starts_with('.')
            || name.contains(|it: char| it.is_control() || "/\\:*?\"<>|".contains(it))
        {
            return Err(Error::input(
                "a campaign's name has 1 to 100 characters, does not start with a point, \
                 and has none of / \\ : * ? \" < > |",
            ));
        }
        sheet::check_name(Path::new(&format!("{name}.toml")))?;
        let file = self.0.join(format!("{name}.toml"));
        let state = self.0.join(format!("{name}.run"));
        let kept =
            std::fs::read_dir(&state).into_iter().flatten().flatten().map(|entry| entry.path());
        [file.clone(), state].into_iter().chain(kept).try_for_each(|path| self.confine(&path))?;
        Ok(file)
    }

    pub fn text(&self, name: &str) -> Result<String> {
        read(&self.file(name)?)
    }

    /// Refuses a campaign file that names anything outside, itself or through the campaigns that it
    /// names.
    pub fn confine_text(&self, text: &str, home: &Path, depth: usize) -> Result<()> {
        let Ok(root) = text.parse::<Table>() else { return Ok(()) };
        let mut open = Vec::from_iter(root.iter());
        while let Some((key, value)) = open.pop() {
            open.extend(value.as_table().into_iter().flatten());
            let key = key.trim().to_lowercase();
            let items = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
                .iter()
                .filter(|it| !it.is_table() && PATH_KEYS.contains(&&*key));
            let typed = |item: &Value| item.as_str().map_or_else(|| item.to_string(), String::from);
            for path in items.map(|item| home.join(with_slashes(&typed(item)))) {
                self.confine(&path)?;
                if key == "campaign" && depth > 0 && path.is_file() {
                    self.confine(&path.with_extension("run").join("journal.jsonl"))?;
                    self.confine_text(&read(&path)?, path.parent().unwrap_or(home), depth - 1)?;
                }
            }
        }
        Ok(())
    }

    fn confine(&self, path: &Path) -> Result<()> {
        let present = path.ancestors().find(|it| it.symlink_metadata().is_ok());
        let climbs = |present: &Path| {
            path.strip_prefix(present)
                .is_ok_and(|rest| rest.components().any(|it| it == Component::ParentDir))
        };
        let is_inside = |present: &Path| {
            let real = present.canonicalize().ok().zip(self.0.canonicalize().ok());
            !climbs(present) && real.is_some_and(|(real, folder)| real.starts_with(folder))
        };
        match present.is_some_and(is_inside) {
            true => Ok(()),
            false => Err(Error::input(format!(
                "{} lies outside the folder that is served; copy it in, or use the command line",
                path.file_name().unwrap_or_default().display()
            ))),
        }
    }
}

fn read(path: &Path) -> Result<String> {
    if path.metadata().is_ok_and(|it| !it.is_file() || it.len() > 10_000_000) {
        return Err(Error::input("it is no campaign file of up to 10 MB"));
    }
    let bytes = std::fs::read(path).map_err(|error| Error::file("read", path, &error))?;
    Ok(sheet::decode(&bytes).map_err(Error::input)?.0.into_owned())
}
