//! The page's server: on loopback, behind a token, and with no state but the campaigns' files.

mod api;
mod edit;
mod folder;
mod view;

use std::io::Read;
use std::path::{Path, PathBuf};

use api::{Api, Reply};
use folder::Folder;
use tiny_http::{Header, Method, Request, Response};

use crate::{Error, Result};

/// The most bytes of one request, an uploaded sheet included.
const LARGEST_UPLOAD: usize = 32 << 20;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// The report has its styles inline, and no script.
const REPORT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";
const SCRIPT: &str = concat!(
    include_str!("page/parts.js"),
    include_str!("page/home.js"),
    include_str!("page/batch.js"),
    include_str!("page/results.js"),
    include_str!("page/explore.js"),
    include_str!("page/setup.js"),
    include_str!("page/main.js"),
);

/// A browser keeps half-typed results by port, so a folder gets the same one at each start.
fn usual_port(folder: &Path) -> u16 {
    20_000 + (crc32fast::hash(folder.as_os_str().as_encoded_bytes()) % 10_000) as u16
}

pub struct Server {
    /// Where the page is, token included.
    pub address: String,
    listener: tiny_http::Server,
    host: String,
    token: String,
    api: Api,
}

impl Server {
    pub fn bind(folder: Option<PathBuf>, config: Option<&Path>, port: u16) -> Result<Self> {
        let beside = config
            .and_then(Path::parent)
            .filter(|it| !it.as_os_str().is_empty())
            .map(Path::to_owned);
        let folder = Folder::new(&folder.or(beside).unwrap_or(".".into()))?;
        let listen = |port: u16| tiny_http::Server::http(("127.0.0.1", port));
        let listener = match port {
            0 => listen(usual_port(&folder.0)).or_else(|_| listen(0)),
            port => listen(port),
        };
        let listener = listener.map_err(|error| {
            Error::other(format!("cannot listen on port {port}: {error}"))
                .remedy("choose another with {port}")
        })?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(Error::other)?;
        let host = listener.server_addr().to_string();
        let token = format!("{:032x}", u128::from_le_bytes(secret));
        let name = config.and_then(Path::file_stem).map(|stem| {
            String::from_iter(stem.as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")))
        });
        let address = format!(
            "http://{host}/?token={token}{}",
            name.map_or(String::new(), |name| format!("#{name}"))
        );
        Ok(Self { address, listener, host, token, api: Api::new(folder) })
    }

    /// Each request has a thread, so that a fit holds up nothing else.
    pub fn run(&self) {
        std::thread::scope(|scope| {
            for request in self.listener.incoming_requests() {
                // tiny_http would set this much memory aside to skip the body.
                if request.body_length().is_some_and(|length| length > 100 * LARGEST_UPLOAD) {
                    std::mem::forget(request);
                    continue;
                }
                let answer = move || self.respond(request);
                std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, answer).ok();
            }
        });
    }

    fn respond(&self, mut request: Request) {
        let Reply { status, kind, body } = self.reply(&mut request);
        let policy = if request.url().starts_with("/file") { REPORT_POLICY } else { POLICY };
        let headers = [
            ("Content-Type", kind),
            ("Content-Security-Policy", policy),
            ("X-Content-Type-Options", "nosniff"),
            ("Referrer-Policy", "same-origin"),
            ("Cache-Control", "no-store"),
        ];
        let headers = headers.into_iter().flat_map(|(name, value)| Header::from_bytes(name, value));
        let response = Response::from_data(body).with_status_code(status);
        request.respond(headers.fold(response, Response::with_header)).ok();
    }

    /// Whether a request has our token, is addressed to us, and comes from no other site.
    fn admits(&self, request: &Request, token: &str) -> bool {
        let header = |name: &'static str| {
            request.headers().iter().find(|it| it.field.equiv(name)).map(|it| it.value.as_str())
        };
        let is_ours = |host: &str| host.replacen("localhost:", "127.0.0.1:", 1) == self.host;
        // Every byte is compared, so that the time gives nothing away.
        let difference = token.bytes().zip(self.token.bytes()).fold(0, |any, (a, b)| any | (a ^ b));
        difference == 0
            && token.len() == self.token.len()
            && header("Host").is_some_and(is_ours)
            && header("Origin").is_none_or(|it| it.strip_prefix("http://").is_some_and(is_ours))
    }

    fn reply(&self, request: &mut Request) -> Reply {
        let (path, query) = request
            .url()
            .split_once('?')
            .map(|(path, query)| (path.to_owned(), query.to_owned()))
            .unwrap_or_default();
        let value = |key: &str| {
            form_urlencoded::parse(query.as_bytes())
                .find(|pair| pair.0 == key)
                .map(|pair| pair.1.into_owned())
                .unwrap_or_default()
        };
        if !self.admits(request, &value("token")) {
            return Reply::text(403, "text/plain", "Open the address that `runner serve` printed.");
        }
        match (request.method(), &*path) {
            (Method::Get, "/") => Reply::text(
                200,
                "text/html; charset=utf-8",
                &include_str!("page/index.html").replace("TOKEN", &self.token),
            ),
            (Method::Get, "/page.css") => {
                Reply::text(200, "text/css; charset=utf-8", include_str!("page/page.css"))
            }
            (Method::Get, "/page.js") => Reply::text(200, "text/javascript; charset=utf-8", SCRIPT),
            (Method::Get, "/file") => self.api.download(&value("campaign"), &value("what")),
            (Method::Post, "/api") => {
                let length = request.body_length().filter(|&length| length <= LARGEST_UPLOAD);
                let mut body = Vec::new();
                let read = |length| request.as_reader().take(length as u64).read_to_end(&mut body);
                match length.map(read) {
                    Some(Ok(_)) => self.api.call(&body),
                    _ => Reply::text(
                        413,
                        "text/plain",
                        "The page takes files of up to 32 MB. The command line takes larger ones.",
                    ),
                }
            }
            _ => Reply::text(404, "text/plain", "There is no such page."),
        }
    }
}
