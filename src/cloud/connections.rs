//! What readers share: a session for each login, and the limits of each account and origin.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::cache::Cache;
use super::channel::{Channel, Origin};
use super::contract::{Cloud, Connection};
use super::exchange::{Account, Api};
use super::limiter::Limiter;
use super::login::Context;
use super::reader::Reader;
use super::secrets::Secrets;
use super::session::Session;
use super::transport::Transport;

pub(super) struct Connections {
    rate: Option<f64>,
    pub context: Arc<Context>,
    origins: Cache<String, Origin>,
    limiters: Cache<Account, Limiter>,
    /// By origin, and the fingerprints of the login and its fallback.
    sessions: Cache<(String, u64, Option<u64>), Session>,
}

impl Connections {
    pub(super) fn new(rate: Option<f64>, transport: Arc<dyn Transport>) -> Self {
        let context = Context { transport, secrets: Secrets::default(), kept: Mutex::default() };
        Self {
            rate,
            context: Arc::new(context),
            origins: Cache::new(),
            limiters: Cache::new(),
            sessions: Cache::new(),
        }
    }

    /// A reader that shares its session and limits with every other of the same login and origin.
    pub(super) fn attach(
        &self,
        cloud: &'static dyn Cloud,
        api: &Api,
        connection: Connection,
        owner: Option<String>,
    ) -> Reader {
        let origin = connection.endpoint.origin().to_owned();
        let (login, fallback) = (connection.login, connection.fallback);
        let signed_in = login.label().into();
        let key = (origin.clone(), login.fingerprint(), fallback.as_ref().map(|f| f.fingerprint()));
        let session =
            self.sessions.get(key, || Session::new(self.context.clone(), login, fallback));
        let account = Account {
            cloud: api.cloud.clone(),
            origin: origin.clone(),
            scope: connection.scope,
            owner,
        };
        let (rate, limited) = match self.rate {
            Some(rate) => (rate, Account { scope: None, owner: None, ..account.clone() }),
            None if cloud.limits_each_scope() => (connection.rate, account.clone()),
            None => (connection.rate, Account { scope: None, ..account.clone() }),
        };
        // Whoever names a rate means it for every second.
        let burst = self.rate.map_or(cloud.burst(), |_| Duration::ZERO);
        let channel = Channel {
            cloud,
            api: api.clone(),
            endpoint: connection.endpoint,
            headers: connection.headers,
            signed_in,
            confirmed: connection.confirmed,
            context: self.context.clone(),
            session,
            limiter: self.limiters.get(limited, || Limiter::new(rate, burst)),
            origin: self.origins.get(origin, Origin::new),
            account: Arc::new(account),
        };
        Reader { channel: Arc::new(channel) }
    }
}
