//! The report in a real browser.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc;
use std::thread;

use crate::lab::{Lab, Outcome};
use crate::report::{Page, rich_campaign};

struct Visit {
    dom: String,
    console: Vec<String>,
    requests: Vec<String>,
}

/// Serves a page on this machine, and opens it in a Chromium that can look up no other host.
fn visit(page: String) -> Visit {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let (seen, requests) = mpsc::channel();
    thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            if let Some(request) = head.into_iter().next() {
                seen.send(request).ok();
                write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}").ok();
            }
        }
    });

    let profile = Lab::empty();
    let is_root = Outcome::of(Command::new("id").arg("-u")).stdout.trim() == "0";
    let mut chromium = Command::new("chromium");
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"])
        .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
        .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        .arg(format!("--user-data-dir={}", profile.folder().display()))
        .args(is_root.then_some("--no-sandbox"))
        .args(["--enable-logging=stderr", "--dump-dom"])
        .arg(format!("http://{address}/"));
    let outcome = Outcome::of(&mut chromium).succeeds();
    let console = outcome.stderr.lines().filter(|line| line.contains(":CONSOLE"));
    Visit {
        console: console.map(str::to_owned).collect(),
        dom: outcome.stdout,
        requests: requests.try_iter().collect(),
    }
}

#[test]
#[ignore = "needs chromium"]
fn the_report_opens_with_no_error_and_no_request() {
    let Page(page) = Page::of(&rich_campaign());
    let clean = visit(page.clone());
    assert_eq!(clean.console, [""; 0]);
    assert_eq!(clean.requests, ["GET / HTTP/1.1"]);
    assert!(page.contains("<svg"));
    assert_eq!(clean.dom.matches("<svg").count(), page.matches("<svg").count());

    // The page's policy turns any attempt at a request into an error, which this test would see.
    let spoiled = visit(page.replace("<h1>", "<img src=\"/logo.png\"><h1>"));
    assert!(spoiled.console.concat().contains("logo.png"));
    assert_eq!(spoiled.requests, clean.requests);
}
