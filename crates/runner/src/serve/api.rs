//! What the page can ask for. A call is one line of JSON, followed by the bytes of a sheet if it
//! has one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};
use sheet::{Cell, Draft, Overwrite, Source, Table};

use super::folder::Folder;
use super::{edit, view};
use crate::campaign::{Campaign, Revoker};
use crate::commands::{Config, Frontend, Init, Request, Session};
use crate::config::Settings;
use crate::starter::{Proposal, Role, Roles, Survey};
use crate::{Code, Error, Result, export};

pub struct Reply {
    pub status: u16,
    pub kind: &'static str,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn text(status: u16, kind: &'static str, text: &str) -> Self {
        Self { status, kind, body: text.into() }
    }
}

#[derive(Deserialize)]
struct Call {
    #[serde(default)]
    campaign: String,
    /// The state that the page was showing. A change to any other is refused.
    #[serde(default)]
    version: String,
    /// The name of the sheet whose bytes follow, and its worksheet.
    upload: Option<PathBuf>,
    sheet: Option<String>,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    List,
    Version,
    Outline,
    Status,
    Reasons,
    Results,
    Explore {
        rows: Vec<Vec<f64>>,
    },
    Command {
        request: Value,
        columns: Option<Vec<String>>,
        #[serde(default)]
        rows: Vec<Vec<String>>,
    },
    Stop,
    Survey,
    Create {
        text: Option<String>,
        #[serde(default)]
        roles: Vec<Role>,
    },
    Draft {
        text: Option<String>,
        #[serde(default)]
        keys: Vec<String>,
        #[serde(default)]
        value: Value,
    },
    Save {
        text: String,
    },
}

/// A campaign as it was read, with its models once they are fitted.
struct Loaded {
    version: String,
    campaign: Campaign,
    status: OnceLock<Value>,
}

/// The page as a front end, for one command.
#[derive(Default)]
struct Page {
    stop: AtomicBool,
    revoker: Mutex<Option<Revoker>>,
    roles: Vec<Role>,
}

impl Frontend for Page {
    fn stop(&self) -> &AtomicBool {
        &self.stop
    }

    fn opened(&self, revoker: Revoker) {
        let mut held = locked(&self.revoker);
        if self.stop.load(Ordering::SeqCst) {
            revoker.revoke();
        }
        *held = Some(revoker);
    }

    fn confirm(&self, _: &Survey, mut proposals: Vec<Proposal>) -> Result<Vec<Proposal>> {
        proposals
            .iter_mut()
            .zip(&self.roles)
            .filter(|(it, role)| it.role != **role)
            .for_each(|(it, &role)| it.assign(role));
        Ok(proposals)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Api {
    folder: Folder,
    /// The campaign that was looked at last.
    loaded: Mutex<Option<(String, Arc<Loaded>)>>,
    /// By campaign, the change that is under way.
    working: Mutex<HashMap<String, Arc<Page>>>,
}

impl Api {
    pub fn new(folder: Folder) -> Self {
        Self { folder, loaded: Mutex::default(), working: Mutex::default() }
    }

    pub fn call(&self, body: &[u8]) -> Reply {
        let (line, bytes) =
            body.split_at(memchr::memchr(b'\n', body).map_or(body.len(), |at| at + 1));
        let answer = serde_json::from_slice(line)
            .map_err(Error::input)
            .and_then(|call| self.answer(call, bytes));
        Reply::text(
            200,
            "application/json",
            &answer.unwrap_or_else(|error| json!({ "error": error })).to_string(),
        )
    }

    pub fn download(&self, name: &str, what: &str) -> Reply {
        let workbook = |table: Table| {
            Ok(Reply {
                status: 200,
                kind: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
                body: sheet::workbook(&table, Path::new(what))?,
            })
        };
        let reply = self.load(name).and_then(|loaded| match (what, &loaded.campaign) {
            ("batch", campaign) => workbook(Table {
                annex: Some(Table { title: Table::WHY.into(), ..view::reasons(campaign) }.into()),
                ..export::export_pending(campaign)
            }),
            ("results", campaign) => workbook(export::export(campaign)),
            (_, campaign) => Ok(Reply::text(200, "text/html; charset=utf-8", &campaign.report())),
        });
        reply.unwrap_or_else(|error| {
            Reply::text(400, "text/plain; charset=utf-8", &error.to_string())
        })
    }

    fn answer(&self, call: Call, bytes: &[u8]) -> Result<Value> {
        let Call { campaign: name, version, upload, sheet, action } = call;
        let name = &name;
        let upload = upload.as_deref().map(|path| Source::Bytes {
            path,
            bytes,
            worksheet: sheet.as_deref(),
        });
        Ok(match action {
            Action::List => self.list(),
            Action::Version => json!({ "version": self.version(name)? }),
            Action::Outline => {
                let loaded = self.load(name)?;
                json!({ "version": loaded.version, "outline": view::outline(&loaded.campaign) })
            }
            Action::Status => {
                let loaded = self.load(name)?;
                loaded.status.get_or_init(|| view::status(&loaded.campaign)).clone()
            }
            Action::Reasons => json!(view::reasons(&self.load(name)?.campaign)),
            Action::Results => json!(export::export(&self.load(name)?.campaign)),
            Action::Explore { rows } => view::explore(&self.load(name)?.campaign, rows)?,
            Action::Stop => {
                if let Some(page) = locked(&self.working).remove(name) {
                    page.stop.store(true, Ordering::SeqCst);
                    locked(&page.revoker).iter().for_each(Revoker::revoke);
                }
                json!({})
            }
            Action::Survey => {
                let upload = upload.ok_or_else(|| Error::input("no sheet came"))?;
                let roles = Roles::default();
                json!({ "columns": Survey::of(upload, &roles)?.propose(&roles)? })
            }
            Action::Command { request, columns, rows } => {
                let cells = |row: Vec<String>| row.into_iter().map(Cell::from).collect();
                let table = columns.map(|columns| Table {
                    columns,
                    rows: rows.into_iter().map(cells).collect(),
                    ..Table::default()
                });
                let source = table.as_ref().map(Source::Table).or(upload);
                let request = permitted(request, source.is_some())?;
                self.settings(name, &self.folder.text(name)?)?;
                self.change(name, &version, |page| self.command(name, request, source, page))?
            }
            Action::Create { text, roles } => self.create(name, text, upload, roles)?,
            Action::Draft { text, keys, value } => self.draft(name, text, &keys, &value)?,
            Action::Save { text } => self.change(name, &version, |_| self.save(name, &text))?,
        })
    }

    fn list(&self) -> Value {
        let entry = |name: String| {
            let counts = self.read(&name).ok().map(|campaign| view::counts(&campaign));
            json!({ "counts": counts, "name": name })
        };
        json!({
            "folder": self.folder.0.file_name().map(|it| it.to_string_lossy()),
            "campaigns": Value::from_iter(self.folder.campaigns().into_iter().map(entry)),
        })
    }

    /// The page's text, or else the saved one, with a value set and checked. Nothing is written.
    fn draft(
        &self,
        name: &str,
        text: Option<String>,
        keys: &[String],
        value: &Value,
    ) -> Result<Value> {
        let version = self.version(name)?;
        let saved = self.folder.text(name)?;
        let mut text = text.unwrap_or_else(|| saved.clone());
        if !keys.is_empty() {
            text = edit::set(&text, keys, value)?;
        }
        let check =
            self.check(name, &saved, &text).unwrap_or_else(|error| json!({ "error": error }));
        Ok(json!({
            "file": text.parse::<toml::Table>().ok(),
            "is_saved": text == saved,
            "text": text,
            "check": check,
            "version": version,
        }))
    }

    fn save(&self, name: &str, text: &str) -> Result<Value> {
        self.check(name, &self.folder.text(name)?, text)?;
        // A run that has the lock must not have its file changed under it.
        let _lock = Campaign::open(self.settings(name, text)?)?;
        Draft::new(&self.folder.file(name)?, Overwrite::Force)?.finish(text.as_bytes())?;
        Ok(json!({}))
    }

    fn version(&self, name: &str) -> Result<String> {
        let journal =
            self.folder.file(name)?.with_extension("run").join("journal.jsonl").metadata().ok();
        Ok(format!(
            "{:08x} {:?}",
            crc32fast::hash(self.folder.text(name)?.as_bytes()),
            journal.map(|it| (it.len(), it.modified().ok()))
        ))
    }

    fn settings(&self, name: &str, text: &str) -> Result<Settings> {
        self.folder.confine_text(text, &self.folder.0, 1)?;
        Settings::from_text(text, &self.folder.file(name)?)
    }

    fn read(&self, name: &str) -> Result<Campaign> {
        Campaign::read(self.settings(name, &self.folder.text(name)?)?)
    }

    fn load(&self, name: &str) -> Result<Arc<Loaded>> {
        let version = self.version(name)?;
        let mut loaded = locked(&self.loaded);
        let kept = loaded.take().filter(|(known, it)| known == name && it.version == version);
        let fresh = match kept {
            Some((_, kept)) => kept,
            None => {
                Arc::new(Loaded { version, campaign: self.read(name)?, status: OnceLock::new() })
            }
        };
        Ok(loaded.insert((name.into(), fresh)).1.clone())
    }

    /// One change at a time, and only to the state that the page has seen.
    fn change(
        &self,
        name: &str,
        version: &str,
        work: impl FnOnce(&Page) -> Result<Value>,
    ) -> Result<Value> {
        let page = Arc::<Page>::default();
        let is_ours =
            Arc::ptr_eq(locked(&self.working).entry(name.into()).or_insert(page.clone()), &page);
        let stale = Code::Changed.says(
            "the campaign has changed elsewhere since this was shown, so nothing was done; \
             look at it again",
        );
        let outcome = self.version(name).and_then(|now| {
            if is_ours && now == version { work(&page) } else { Err(stale.into()) }
        });
        locked(&self.working).retain(|_, other| !Arc::ptr_eq(other, &page));
        outcome
    }

    fn command(
        &self,
        name: &str,
        request: Request,
        rows: Option<Source>,
        page: &Page,
    ) -> Result<Value> {
        let mut session = Session::new(Some(Config::File(self.folder.file(name)?)), None, page);
        session.rows = rows;
        Ok(json!(request.answer(session)?))
    }

    fn check(&self, name: &str, old: &str, text: &str) -> Result<Value> {
        edit::keep_oracle(old, text)?;
        self.settings(name, text)?;
        let config = Config::Text(text.into(), self.folder.file(name)?);
        Ok(json!(Request::Check.answer(Session::new(Some(config), None, &Page::default()))?))
    }

    /// A new campaign: from a text, from a sheet whose results it then gets, or else the example.
    fn create(
        &self,
        name: &str,
        text: Option<String>,
        upload: Option<Source>,
        roles: Vec<Role>,
    ) -> Result<Value> {
        let file = self.folder.file(name)?;
        let page = Page { roles, ..Page::default() };
        if file.exists() || file.with_extension("run").exists() {
            return Err(Code::Exists
                .says(format!("there is a campaign `{name}` already; choose another name"))
                .into());
        } else if let Some(text) = text {
            self.check(name, "", &text)?;
            return Draft::new(&file, Overwrite::Never)?
                .finish(text.as_bytes())
                .map(|()| json!({}));
        }
        let init = self.command(
            name,
            Request::Init(Init { results: upload.map(|_| PathBuf::new()), ..Init::default() }),
            upload,
            &page,
        )?;
        match init["data"]["tell"].clone() {
            Value::Null => Ok(init),
            options => {
                let named = upload.map(|it| it.with_worksheet(init["data"]["sheet"].as_str()));
                let told =
                    self.command(name, permitted(json!({ "tell": options }), true)?, named, &page);
                // The campaign is made by now, so a sheet that is refused can be uploaded again
                // there.
                Ok(match told {
                    Ok(told) => json!({ "text": told["text"], "notices": init["notices"] }),
                    Err(error) => json!({ "refusal": error }),
                })
            }
        }
    }
}

/// The page may not run an oracle, nor name a file.
fn permitted(request: Value, has_rows: bool) -> Result<Request> {
    match serde_json::from_value(request).map_err(Error::input)? {
        Request::Ask(ask) if [&ask.out, &ask.add, &ask.why].iter().all(|path| path.is_none()) => {
            Ok(Request::Ask(ask))
        }
        request @ Request::Tell(_) if has_rows => Ok(request),
        request @ (Request::Cancel(_) | Request::Exclude(_) | Request::Undo) => Ok(request),
        _ => Err(Error::input("the page may not do that")),
    }
}
