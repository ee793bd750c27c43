//! Hands out readers, and keeps what they share.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value as Json;
use tokio::sync::OnceCell;

use super::channel::{Channel, Origin};
use super::contract::{Cloud, Connection, Recorded};
use super::exchange::{Account, Api};
use super::limiter::Limiter;
use super::login::Context;
use super::reader::Reader;
use super::secrets::Secrets;
use super::session::Session;
use super::transport::Transport;
use super::{lock, registry};
use crate::problem::Problem;
use crate::provider::Provider;

pub struct Options {
    /// Requests a second to each origin. None means each cloud's own rate, for each account.
    pub rate: Option<f64>,
    pub transport: Arc<dyn Transport>,
}

pub struct Clouds {
    rate: Option<f64>,
    pub(super) context: Arc<Context>,
    /// Serves every api in place of its own cloud.
    pub(super) stand_in: Option<&'static dyn Cloud>,
    readers: Shared<(SameProvider, Api, Recorded), OnceCell<Result<Reader, Problem>>>,
    origins: Shared<String, Origin>,
    limiters: Shared<Account, Limiter>,
    /// By origin, and the fingerprints of the login and its fallback.
    sessions: Shared<(String, u64, Option<u64>), Session>,
}

impl Clouds {
    pub fn new(options: Options) -> Self {
        let context = Context {
            transport: options.transport,
            secrets: Secrets::default(),
            kept: Mutex::default(),
        };
        Self {
            rate: options.rate,
            context: Arc::new(context),
            stand_in: None,
            readers: Shared::new(),
            origins: Shared::new(),
            limiters: Shared::new(),
            sessions: Shared::new(),
        }
    }

    /// The reader for an instance with these attributes in state. It is cached, and signs in only
    /// when a request needs it to, or to learn which account the credentials are for.
    pub async fn reader(
        &self,
        api: &Api,
        provider: &Arc<Provider>,
        state: &Json,
    ) -> Result<Reader, Problem> {
        let cloud = self.stand_in.map_or_else(|| registry::find(api), Ok)?;
        let recorded = cloud.recorded(state);
        let key = (SameProvider(provider.clone()), api.clone(), recorded.clone());
        let cell = self.readers.get(key, OnceCell::new);
        cell.get_or_init(|| self.open(cloud, api, provider, &recorded)).await.clone()
    }

    async fn open(
        &self,
        cloud: &'static dyn Cloud,
        api: &Api,
        provider: &Provider,
        recorded: &Recorded,
    ) -> Result<Reader, Problem> {
        self.context.secrets.add_marked(&provider.settings);
        let placed = |problem: Problem| {
            let place = problem.place.clone().or_else(|| provider.place.clone());
            self.context.secrets.clean(Problem { place, ..problem })
        };
        let connection = cloud.connect(api, provider, recorded).await.map_err(placed)?;
        let owner = connection.login.owner(&self.context).await.map_err(placed)?;
        Ok(self.attach(cloud, api, connection, owner))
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

/// One value for each key, made on first use.
struct Shared<K, V>(Mutex<HashMap<K, Arc<V>>>);

impl<K: Eq + Hash, V> Shared<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        lock(&self.0).entry(key).or_insert_with(|| Arc::new(make())).clone()
    }
}

/// Compares by identity. It keeps the provider alive, so its address is never reused.
struct SameProvider(Arc<Provider>);

impl PartialEq for SameProvider {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SameProvider {}

impl Hash for SameProvider {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
