//! The page's server without a browser, and the program that is double-clicked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::lab::{Lab, Outcome, RUNNER};

const DESKTOP: &str = env!("CARGO_BIN_EXE_evocat");
const SPACE: &str = "[variables]\nx = { min = 0, max = 100 }\n[budget]\nbatch = 3\n";

/// Dropping it kills the server.
struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let command = command.arg("--no-open").stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, mut address) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        Self { child, address: address.trim().into() }
    }

    fn of(lab: &Lab) -> Self {
        Self::start(Command::new(RUNNER).arg("serve").arg(lab.folder()))
    }

    fn host_and_query(&self) -> (&str, &str) {
        self.address.strip_prefix("http://").unwrap().split_once("/?").unwrap()
    }

    fn send(&self, start: &str, length: usize, body: &[u8]) -> TcpStream {
        let (host, query) = self.host_and_query();
        let mut stream = TcpStream::connect(host).unwrap();
        let head =
            format!("{start}?{query} HTTP/1.0\r\nHost: {host}\r\nContent-Length: {length}\r\n\r\n");
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream
    }

    fn reply(&self, start: &str, body: &[u8]) -> String {
        let mut reply = Vec::new();
        self.send(start, body.len(), body).read_to_end(&mut reply).unwrap();
        String::from_utf8_lossy(&reply).into()
    }

    fn call(&self, call: Value, sheet: &str) -> Value {
        let reply = self.reply("POST /api", format!("{call}\n{sheet}").as_bytes());
        reply.split_once("\r\n\r\n").unwrap().1.parse().unwrap()
    }

    fn command(&self, request: Value, sheet: Option<&str>) -> Value {
        let version = &self.call(json!({ "action": "version", "campaign": "lab" }), "")["version"];
        let call = json!({
            "action": "command", "campaign": "lab", "version": version,
            "request": request, "upload": sheet.map(|_| "up.csv"),
        });
        self.call(call, sheet.unwrap_or_default())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

#[test]
fn the_page_and_the_command_line_take_turns_and_a_killed_server_loses_nothing() {
    let lab = Lab::maximizing(SPACE);
    let server = Server::of(&lab);
    assert!(server.reply("GET /", b"").contains("Content-Security-Policy: default-src 'none'"));
    let asked = server.command(json!({ "ask": {} }), None);
    let first = asked["table"]["rows"][0][0].as_str().unwrap();
    server.command(json!({ "tell": {} }), Some(&format!("id;yield\r\n{first};7,5\r\n")));
    drop(server);
    lab.tell("id,yield\nlab-0002,8\n").succeeds();
    let listed = Server::of(&lab).call(json!({ "action": "list" }), "");
    let counts = json!({ "done": 2, "pending": 1, "failed": 0, "batches": 1 });
    assert_eq!(listed["campaigns"][0]["counts"], counts);
}

#[test]
fn an_upload_past_the_limit_is_refused_and_the_server_goes_on() {
    let lab = Lab::maximizing(SPACE);
    let server = Server::of(&lab);
    let reply = server.reply("POST /api", &vec![b' '; (32 << 20) + 1]);
    assert!(reply.contains(" 413 ") && reply.contains("32 MB"), "{reply}");
    drop(server.send("POST /api", usize::MAX / 4, b""));
    assert_eq!(server.command(json!({ "ask": {} }), None)["data"]["batch"], 1);
}

#[test]
fn no_spelling_of_a_path_leads_out_of_the_folder() {
    let lab = Lab::maximizing(SPACE);
    lab.write("served/inside.csv", "x,yield\n1,2\n");
    lab.write("outside.csv", "x,yield\n1,2\n");
    let server = Server::start(Command::new(RUNNER).arg("serve").arg(lab.path("served")));
    let create = |path: &str| {
        let text = format!("{}[related.old]\nsheet = '{path}'\n", lab.read("lab.toml"));
        server.call(json!({ "action": "create", "campaign": "new", "text": text }), "").to_string()
    };
    for path in ["../outside.csv", "..\\outside.csv", &lab.path("outside.csv").to_string_lossy()] {
        assert!(create(path).contains("outside the folder"), "{path}");
    }
    assert_eq!(create(".\\inside.csv"), "{}");
}

#[test]
fn a_second_click_finds_the_page_that_is_running() {
    let lab = Lab::maximizing(SPACE);
    let click = || {
        let mut command = Command::new(DESKTOP);
        command.arg(lab.folder()).env("HOME", lab.folder()).env_remove("XDG_DATA_HOME");
        command
    };
    let first = Server::start(&mut click());
    Outcome::of(click().arg("--no-open")).succeeds().prints(&first.address).warns("already");
    let old = first.address.clone();
    drop(first);
    let again = Server::start(&mut click());
    assert_ne!(again.address, old);
    assert_eq!(again.call(json!({ "action": "list" }), "")["campaigns"][0]["name"], "lab");
}

#[test]
#[cfg(target_os = "linux")]
fn a_click_opens_a_folder_in_the_documents_and_keeps_the_token_out_of_it() {
    let home = Lab::empty();
    home.write(".config/user-dirs.dirs", "XDG_DOCUMENTS_DIR=\"$HOME/Dokumente\"\n");
    let server = Server::start(Command::new(DESKTOP).env_clear().env("HOME", home.folder()));
    server.call(json!({ "action": "create", "campaign": "first" }), "");
    let files = std::fs::read_dir(home.path("Dokumente/evocat")).unwrap();
    assert_eq!(Vec::from_iter(files.map(|it| it.unwrap().file_name())), ["first.toml"]);
}
