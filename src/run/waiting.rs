//! Watches held repairs until their objects can take them. It only reads, and holds no lock.
//!
//! Each account is polled on its own, so that a slow one delays no other. A poll only nominates:
//! the repair's own fresh read decides, and may send it back here.

use std::collections::{BTreeMap, HashMap};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::{self, FuturesUnordered};
use futures::{FutureExt as _, StreamExt as _};
use tokio::time::{Instant, sleep_until, timeout_at};

use super::stale;
use crate::cloud::{Account, Failure};
use crate::plan::{Hazard, Lookout, READS_AT_ONCE, Repair, Snapshot};
use crate::problem::Problem;

const POLL_EVERY: Duration = Duration::from_secs(30);
/// How long the poll at the deadline may take.
const LAST_POLL_FOR: Duration = Duration::from_secs(30);

/// Why a repair waits no longer.
pub enum Release {
    /// It looks ready, or so changed that a try will end it.
    Try,
    Stale(String),
    OutOfTime,
}

pub struct Waiting {
    deadline: Instant,
    rooms: HashMap<Arc<Account>, Room>,
    /// At most one for each room.
    rounds: FuturesUnordered<BoxFuture<'static, Round>>,
    count: usize,
}

/// The held repairs of one account.
struct Room {
    repairs: BTreeMap<usize, Arc<Repair>>,
    /// Away while the room has a round.
    lookout: Option<Lookout>,
}

/// A pause that has ended, or the poll that followed it.
struct Round {
    account: Arc<Account>,
    lookout: Lookout,
    /// None after the pause.
    seen: Option<Vec<(usize, Release)>>,
}

impl Waiting {
    pub fn new(limit: Duration) -> Self {
        let deadline = Instant::now() + limit;
        Self { deadline, rooms: HashMap::new(), rounds: FuturesUnordered::new(), count: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn is_over(&self) -> bool {
        Instant::now() >= self.deadline
    }

    pub fn add(&mut self, index: usize, repair: Arc<Repair>) {
        let account = Arc::clone(repair.object.reader.account());
        let empty = || Room { repairs: BTreeMap::new(), lookout: Some(Lookout::default()) };
        let room = self.rooms.entry(Arc::clone(&account)).or_insert_with(empty);
        room.repairs.insert(index, repair);
        self.count += 1;
        if let Some(lookout) = room.lookout.take() {
            self.rounds.push(pause(account, lookout, self.deadline).boxed());
        }
    }

    pub fn take_if(&mut self, account: &Account, leaves: impl Fn(usize) -> bool) -> Vec<usize> {
        let Some(room) = self.rooms.get_mut(account) else { return Vec::new() };
        let taken = room.repairs.extract_if(.., |&index, _| leaves(index));
        let taken: Vec<_> = taken.map(|(index, _)| index).collect();
        self.count -= taken.len();
        taken
    }

    pub fn take_all(&mut self) -> Vec<usize> {
        self.rounds.clear();
        self.count = 0;
        self.rooms.drain().flat_map(|(_, room)| room.repairs.into_keys()).collect()
    }

    /// The repairs, if any, that the next round lets go. It is safe to cancel.
    pub async fn next(&mut self) -> Vec<(usize, Release)> {
        let Some(Round { account, lookout, seen }) = self.rounds.next().await else {
            return Vec::new();
        };
        let is_over = self.is_over();
        let Some(room) = self.rooms.get_mut(&account) else { return Vec::new() };
        let Some(mut released) = seen else {
            let repairs = room.repairs.clone().into_iter().collect();
            self.rounds.push(poll(account, lookout, repairs, self.deadline).boxed());
            return Vec::new();
        };
        released.retain(|(index, _)| room.repairs.remove(index).is_some());
        if is_over {
            let rest = std::mem::take(&mut room.repairs).into_keys();
            released.extend(rest.map(|index| (index, Release::OutOfTime)));
        }
        if room.repairs.is_empty() {
            room.lookout = Some(lookout);
        } else {
            self.rounds.push(pause(account, lookout, self.deadline).boxed());
        }
        self.count -= released.len();
        released
    }
}

/// The last pause stretches to the deadline, so that the poll there does not follow hard on another.
async fn pause(account: Arc<Account>, lookout: Lookout, deadline: Instant) -> Round {
    let due = Instant::now() + POLL_EVERY;
    sleep_until(if due + POLL_EVERY > deadline { deadline } else { due }).await;
    Round { account, lookout, seen: None }
}

async fn poll(
    account: Arc<Account>,
    mut lookout: Lookout,
    repairs: Vec<(usize, Arc<Repair>)>,
    deadline: Instant,
) -> Round {
    let end = deadline + LAST_POLL_FOR;
    let objects: Vec<_> = repairs.iter().map(|(_, repair)| &*repair.object).collect();
    let is_held = |at: usize, item: &Snapshot| matches!(release(&repairs[at].1, item), Ok(None));
    let held = timeout_at(end, lookout.rule_out(&objects, &is_held)).await.unwrap_or_default();

    let doubtful = repairs.into_iter().enumerate().filter(|(at, _)| !held.contains(at));
    let reads: Vec<_> = doubtful.map(|(_, (index, repair))| read(index, repair)).collect();
    let mut reads =
        pin!(stream::iter(reads).buffer_unordered(READS_AT_ONCE).take_until(sleep_until(end)));
    let (mut seen, mut trouble) = (Vec::new(), None);
    while let Some((index, read)) = reads.next().await {
        match read {
            Ok(release) => seen.extend(release.map(|release| (index, release))),
            Err(problem) => trouble = Some(problem),
        }
    }
    if let Some(problem) = trouble {
        log::warn!("A held resource could not be read, and is still waited for: {problem}");
    }
    Round { account, lookout, seen: Some(seen) }
}

async fn read(index: usize, repair: Arc<Repair>) -> (usize, Result<Option<Release>, Problem>) {
    // A try reports in full what has gone wrong for good, so that is left to one.
    let release = match repair.object.read().await {
        Ok(snapshot) => Ok(release(&repair, &snapshot).unwrap_or(Some(Release::Try))),
        Err(error) if error.failure == Failure::Other => Err(error.problem),
        Err(_) => Ok(Some(Release::Try)),
    };
    (index, release)
}

/// None while the repair is as it was accepted, and only time stands in its way.
fn release(repair: &Repair, snapshot: &Snapshot) -> Result<Option<Release>, Problem> {
    let subject = &repair.object.subject;
    let fresh = subject.judge(snapshot)?;
    if stale::departure(repair, &fresh, snapshot)?.is_some()
        || stale::obstacle(repair, &fresh).is_none()
    {
        return Ok(Some(Release::Try));
    }
    let lasts = |it: &&Hazard| !repair.risks.contains(&it.risk) && !subject.may_outgrow(it.risk);
    Ok(fresh.hazards.iter().find(lasts).map(|Hazard { risk, reason }| {
        Release::Stale(format!(
            "Not changed. It now has the risk {risk}, which waiting does not remove: {reason}"
        ))
    }))
}
