//! The command line: `{home}` and `{name}` in its words.

use std::env;
use std::path::{Path, is_separator};

use serde_json::{Map, Value};

const HOME: &str = "home";

/// The words for one recipe. A value is put in as it is and never looked at again, and braces
/// around anything but a known name stay.
pub fn fill(command: &[String], home: &Path, params: &Map<String, Value>) -> Vec<String> {
    let value_of = |name: &str| match params.get(name) {
        _ if name == HOME => Some(home.display().to_string()),
        Some(Value::String(label)) => Some(label.clone()),
        Some(Value::Null) => Some(String::new()),
        number => number.map(Value::to_string),
    };
    let fill_word = |word: &String| {
        let mut pieces = word.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let known =
                piece.split_once('}').and_then(|(name, rest)| Some((value_of(name)?, rest)));
            match known {
                Some((value, rest)) => filled.extend([&value, rest]),
                None => filled.extend(["{", piece]),
            }
        }
        filled
    };
    let mut words: Vec<_> = command.iter().map(fill_word).collect();
    if words[0].contains(is_separator) {
        words[0] = home.join(&words[0]).display().to_string();
    }
    words
}

/// Points out the words that are probably not what their author meant.
pub fn warnings(command: &[String], home: &Path, names: &[&str]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (position, word) in command.iter().enumerate() {
        let path = word.rsplit('=').next().unwrap_or(word);
        let is_resolved =
            Path::new(path).is_absolute() || (position == 0 && path.contains(is_separator));
        let is_named = path.chars().any(char::is_alphanumeric);
        if !is_resolved && is_named && home.join(path).exists() {
            warnings.push(format!(
                "The command runs in a folder of its own, where there is no `{path}`; \
                 for the one beside the campaign file, write `{{home}}/{path}`."
            ));
        }
        let known = || names.iter().chain([&HOME]);
        for (name, _) in word.split('{').skip(1).filter_map(|piece| piece.split_once('}')) {
            if known().any(|known| *known == name) || word.contains(&format!("${{{name}}}")) {
                continue;
            }
            if let Some(meant) =
                diagnostic::wording::nearest(name, known().copied()).filter(|_| name.len() > 2)
            {
                warnings.push(format!(
                    "`{{{name}}}` in the command is passed on as it is; did you mean `{{{meant}}}`?"
                ));
            }
        }
    }
    warnings
}

/// Why the program cannot be started on this machine, if it cannot.
pub fn program_fault(command: &[String], home: &Path) -> Option<String> {
    let program = fill(command, home, &Map::new()).swap_remove(0);
    let search_path = env::var_os("PATH").unwrap_or_default();
    // Joining an absolute path gives that path.
    let is_there = env::split_paths(&search_path).any(|folder| folder.join(&program).exists());
    if program.contains('{') || which::which(&program).is_ok() {
        None
    } else if is_there && cfg!(windows) {
        Some(format!("`{program}` is no program; name its interpreter first, such as \"python\""))
    } else if is_there {
        Some(format!(
            "`{program}` is not executable; use `chmod +x`, or name its interpreter first"
        ))
    } else if command[0].contains(' ') {
        Some(format!(
            "there is no program `{program}`; each argument is an item of its own in the list"
        ))
    } else {
        Some(format!("there is no program `{program}`; install it, or give its full path"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn fills_known_names_once_and_leaves_other_braces() {
        let params = json!({"T": 650, "label": "{T} $x", "off": null});
        let command = ["bin/sim", "{home}/in", "-T={T}", "{label}", "{off}", "{'y': {T}} {x}{"];
        let words =
            fill(&command.map(String::from), Path::new("/lab"), params.as_object().unwrap());
        assert_eq!(Path::new(&words[0]), Path::new("/lab/bin/sim"));
        assert_eq!(words[1..], ["/lab/in", "-T=650", "{T} $x", "", "{'y': 650} {x}{"]);
    }

    #[test]
    fn warns_of_a_missing_home_and_a_mistyped_name() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("sim.py"), "").unwrap();
        let warn =
            |word: &str| warnings(&["python3".into(), word.into()], home.path(), &["pressure"]);
        assert!(warn("--input=sim.py")[0].contains("`{home}/sim.py`"));
        assert!(warn("{presure}")[0].contains("`{pressure}`"));
        for fine in ["{home}/sim.py", "{pressure}", "{print}", "${HOME}", ".", ""] {
            assert!(warn(fine).is_empty(), "{fine}");
        }
    }
}
