//! One simulated origin: a cloud with its clock, its log and its faults.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use tokio::time::{Instant, sleep};

use super::fault::Mishap;
use super::quota::{self, Quota};
use super::{Cloud, Exchange, Fault, Request, Response, When};

type Hook<C> = Arc<dyn Fn(&Sim<C>) + Send + Sync>;

/// A handle on one origin. Clones share it.
pub struct Sim<C>(Arc<Mutex<State<C>>>);

struct State<C> {
    cloud: C,
    /// Tokio's clock, so that a paused test clock drives the cloud too.
    started: Instant,
    started_on: SystemTime,
    latency: Duration,
    quotas: Vec<(When, Quota)>,
    faults: Vec<(When, Fault)>,
    hooks: Vec<(When, Hook<C>)>,
    log: Vec<Exchange>,
}

impl<C> Clone for Sim<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<C: Cloud> Sim<C> {
    pub fn new(cloud: C) -> Self {
        Self(Arc::new(Mutex::new(State {
            cloud,
            started: Instant::now(),
            started_on: SystemTime::now(),
            latency: Duration::ZERO,
            quotas: Vec::new(),
            faults: Vec::new(),
            hooks: Vec::new(),
            log: Vec::new(),
        })))
    }

    /// Answers at once, with no latency, stall or long poll. None is a dropped connection.
    pub fn handle(&self, request: Request) -> Option<Response> {
        self.exchange(request).0
    }

    /// Answers in the time that the request takes. None is a dropped connection.
    pub async fn send(&self, request: Request) -> Option<Response> {
        let wait = {
            let state = self.state();
            state.latency.saturating_add(state.cloud.long_poll(&request))
        };
        pause(wait).await;
        let (response, stall) = self.exchange(request);
        pause(stall).await;
        response
    }

    /// Reads or changes the cloud itself, such as its settings.
    pub fn with<T>(&self, action: impl FnOnce(&mut C) -> T) -> T {
        action(&mut self.state().cloud)
    }

    /// Makes every request take this long.
    pub fn set_latency(&self, latency: Duration) {
        self.state().latency = latency;
    }

    /// Admits `burst` requests at once, and then `per_second`. The rest are throttled as the
    /// vendor does, have no effect and use up nothing. The whole burst is available from now.
    pub fn set_quota(&self, per_second: NonZeroU32, burst: u32) {
        self.state().quotas = vec![(When::any(), Quota::new(per_second, burst))];
    }

    /// As `set_quota`, for some requests, and beside the other quotas.
    pub fn add_quota(&self, when: When, per_second: NonZeroU32, burst: u32) {
        self.state().quotas.push((when, Quota::new(per_second, burst)));
    }

    /// Requests are counted from now on.
    pub fn inject(&self, when: When, fault: Fault) {
        self.state().faults.push((when, fault));
    }

    /// Runs `action` just before a matching request is handled.
    pub fn before(&self, when: When, action: impl Fn(&Self) + Send + Sync + 'static) {
        self.state().hooks.push((when, Arc::new(action)));
    }

    /// Removes every fault and every `before` action.
    pub fn clear_faults(&self) {
        let mut state = self.state();
        state.faults.clear();
        state.hooks.clear();
    }

    /// Every request so far, in the order handled.
    pub fn requests(&self) -> Vec<Exchange> {
        self.state().log.clone()
    }

    /// Every request to change a resource, including those refused or dropped.
    pub fn writes(&self) -> Vec<Exchange> {
        self.state().log.iter().filter(|exchange| exchange.is_write).cloned().collect()
    }

    pub fn clear_log(&self) {
        self.state().log.clear();
    }

    /// Accepts one more bearer token.
    pub fn accept_token(&self, token: &str) {
        self.with(|cloud| cloud.tokens().accept(token));
    }

    /// Refuses every token so far, fixed or issued. Logging in again still works.
    pub fn revoke_tokens(&self) {
        self.with(|cloud| cloud.tokens().revoke_all());
    }

    /// How long tokens issued from now on last. The default is an hour.
    pub fn set_token_lifetime(&self, lifetime: Duration) {
        self.with(|cloud| cloud.tokens().lifetime = lifetime);
    }

    /// The response, and how long to hold it back.
    fn exchange(&self, request: Request) -> (Option<Response>, Duration) {
        let is_write = self.with(|cloud| cloud.is_write(&request));
        // Hooks call back into the origin, so they run with the lock released.
        let hooks = striking(&mut self.state().hooks, &request, is_write);
        for hook in hooks {
            hook(self);
        }

        let mut state = self.state();
        let mut mishap = Mishap::default();
        let at = state.started.elapsed();
        let quotas = state.quotas.iter_mut();
        let quotas =
            quotas.filter_map(|(when, quota)| when.strikes(&request, is_write).then_some(quota));
        let faults = if quota::admit(quotas.collect(), at) {
            striking(&mut state.faults, &request, is_write)
        } else {
            vec![Fault::Throttle(None)]
        };
        for fault in faults {
            mishap.add(&fault, &request, &state.cloud);
        }
        let stall = mishap.stall;
        let response = mishap.play(&request, &mut state.cloud);
        let status = response.as_ref().map(|response| response.status);
        state.log.push(Exchange { request, status, is_write, at });
        (response, stall)
    }

    /// The state, brought up to the present.
    fn state(&self) -> MutexGuard<'_, State<C>> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let now = state.started_on + state.started.elapsed();
        state.cloud.advance(now);
        state
    }
}

fn striking<T: Clone>(rules: &mut [(When, T)], request: &Request, is_write: bool) -> Vec<T> {
    let strike =
        |(when, item): &mut (When, T)| when.strikes(request, is_write).then(|| item.clone());
    rules.iter_mut().filter_map(strike).collect()
}

/// Even an empty sleep would wait for the timer's next tick.
async fn pause(time: Duration) {
    if !time.is_zero() {
        sleep(time).await;
    }
}
