//! The pages over HTTP.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use askama::Template;
use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use drover_common::store::Store;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use tokio::sync::{OnceCell, RwLock, RwLockReadGuard};

use super::frame::{Frame, Message, POLICY};
use super::guard::Guard;
use super::mirror::Mirror;
use super::site::{ASSETS, INDEX, Site};

/// However many readers there are, the store is asked no more often than this.
const FRESH_FOR: Duration = Duration::from_millis(500);
/// How long a refresh waits for other readers, one of whom may be packing a large tarball.
const WAIT_FOR_READERS: Duration = Duration::from_millis(100);
/// A reader is told of an outage, which a scheduler would sit out.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_FORM_BYTES: usize = 4096;

struct Server {
    store: Store,
    guard: Guard,
    mirror: OnceCell<RwLock<Mirror>>,
}

pub(crate) fn routes(store: &Store, guard: Guard) -> Router {
    let server = Server { store: store.clone().with_patience(PATIENCE), guard, mirror: OnceCell::new() };
    let pages = get(read).post(sign_in).layer(DefaultBodyLimit::max(MAX_FORM_BYTES));
    Router::new().fallback_service(pages.with_state(Arc::new(server)))
}

impl Server {
    /// Read only once somebody looks, so that pages which nobody uses cost nothing.
    async fn mirror(&self) -> Result<RwLockReadGuard<'_, Mirror>> {
        let mirror = self
            .mirror
            .get_or_try_init(|| async { Mirror::open(&self.store).await.map(RwLock::new) })
            .await?;
        let is_stale = |mirror: &Mirror| mirror.refreshed.elapsed() > FRESH_FOR;
        if is_stale(&*mirror.read().await)
            && let Ok(mut mirror) = tokio::time::timeout(WAIT_FOR_READERS, mirror.write()).await
            && is_stale(&mirror)
        {
            mirror.refresh().await?;
        }
        Ok(mirror.read().await)
    }

    fn refusal(&self, path: &str, text: &str) -> Response {
        match self.guard {
            Guard::Token { .. } => {
                let page = message(path, StatusCode::UNAUTHORIZED, "Sign in", text);
                ([(header::WWW_AUTHENTICATE, "Bearer")], page).into_response()
            }
            Guard::Loopback => {
                let text =
                    "Without a token the pages answer only as localhost. For another name, set DROVER_TOKEN.";
                message(path, StatusCode::FORBIDDEN, "Not under this name", text)
            }
        }
    }
}

async fn read(State(server): State<Arc<Server>>, uri: Uri, headers: HeaderMap) -> Response {
    let path = &path_of(&uri);
    if let Some((_, text)) = ASSETS.iter().find(|(name, _)| name == path) {
        return file(path, *text);
    }
    if !server.guard.admits(&headers) {
        return server.refusal(path, "These pages need the token in the coordinator's DROVER_TOKEN.");
    }
    let filter = match serde_urlencoded::from_str(uri.query().unwrap_or_default()) {
        Ok(filter) => filter,
        Err(error) => return message(path, StatusCode::BAD_REQUEST, "Not a valid query", &error.to_string()),
    };
    match async { Site::new(&*server.mirror().await?, true, None).file(path, &filter).await }.await {
        Ok(Some(bytes)) => file(path, bytes),
        Ok(None) => {
            message(path, StatusCode::NOT_FOUND, "Not found", "The store has nothing at this address.")
        }
        Err(error) => {
            message(path, StatusCode::SERVICE_UNAVAILABLE, "Cannot read the store", &format!("{error:#}"))
        }
    }
}

#[derive(Default, Deserialize)]
struct SignIn {
    token: String,
}

/// The form is posted to the page that the reader wanted.
async fn sign_in(State(server): State<Arc<Server>>, uri: Uri, headers: HeaderMap, form: String) -> Response {
    let SignIn { token } = serde_urlencoded::from_str(&form).unwrap_or_default();
    let Some(cookie) = server.guard.sign_in(&token, &headers) else {
        return server.refusal(&path_of(&uri), "That is not the token.");
    };
    // Relative, since a proxy may have put the pages under a prefix.
    let name = uri.path().rsplit('/').next().unwrap_or_default();
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    ([(header::SET_COOKIE, cookie)], Redirect::to(&format!("./{name}{query}"))).into_response()
}

fn path_of(uri: &Uri) -> String {
    let path = percent_decode_str(uri.path().trim_start_matches('/')).decode_utf8_lossy();
    if path.is_empty() { INDEX.to_owned() } else { path.into_owned() }
}

fn message(path: &str, status: StatusCode, title: &str, text: &str) -> Response {
    let asks_for_token = status == StatusCode::UNAUTHORIZED;
    let page = Message { frame: Frame::at(path, None), title, text, asks_for_token };
    (status, file(INDEX, page.render().expect("text can be written"))).into_response()
}

fn file(path: &str, body: impl IntoResponse) -> Response {
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("xml") => "application/xml",
        Some("tgz") => "application/gzip",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "private, no-cache"),
    ];
    (headers, body).into_response()
}
