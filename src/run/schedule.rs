//! Decides which repair starts when, and when to stop starting them.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use futures::StreamExt as _;
use futures::stream::FuturesUnordered;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::sync::{Mutex, watch};
use tokio::time::Instant;

use super::journal::Journal;
use super::locks::Locks;
use super::shared::Shared;
use super::write::Job;
use super::{Decision, Ending, Event, Outcome, RunReport};
use crate::cloud::Account;
use crate::plan::Repair;
use crate::problem::Problem;

const WRITES_AT_ONCE: usize = 10;
const RISKY_WRITES_AT_ONCE: usize = 2;

pub struct Options {
    pub parallelism: Option<usize>,
    pub max_failures: usize,
}

pub struct Run {
    pub(super) journal: Journal,
    pub(super) locks: Locks,
    pub(super) repairs: Vec<Repair>,
    pub(super) options: Options,
}

/// Accepted repairs that have not started, and how many of each sort are under way.
#[derive(Default)]
struct Queue {
    safe: VecDeque<usize>,
    risky: VecDeque<usize>,
    running: usize,
    running_risky: usize,
}

/// Objects that share a lock are written in turn.
type Turns<'a> = HashMap<(&'a Account, String), Arc<Mutex<()>>>;

impl Run {
    /// Works on accepted repairs while more decisions arrive, until they end and all has settled.
    pub async fn execute(
        self,
        decisions: UnboundedReceiver<Decision>,
        events: UnboundedSender<Event>,
        interrupt: watch::Receiver<bool>,
    ) -> RunReport {
        let started = Instant::now();
        let shared = Shared::new(&self.journal, events, interrupt);
        let endings = self.locks.during(&shared, self.work(decisions, &shared)).await;
        let (id, dir) = (self.id().to_owned(), self.dir().to_owned());
        let stopped = shared.stopped().or_else(|| self.locks.trouble());
        RunReport { id, dir, elapsed: started.elapsed(), endings, stopped }
    }

    async fn work(
        &self,
        mut decisions: UnboundedReceiver<Decision>,
        shared: &Shared<'_>,
    ) -> BTreeMap<usize, Ending> {
        let mut queue = Queue::default();
        let mut locks = Turns::new();
        // A repair is decided once, so that it can never be written twice.
        let mut undecided: HashSet<usize> = (0..self.repairs.len()).collect();
        let mut endings = BTreeMap::new();
        let mut failures = 0;
        let mut running = FuturesUnordered::new();
        // Running repairs hold the journal's lock, so the loop must never stop to wait for it.
        let mut journalling = FuturesUnordered::new();
        let mut deciding = true;
        loop {
            while let Some(index) = queue.next(self.options.parallelism) {
                let lock = self.lock(index, &mut locks);
                running.push(self.carry_out(index, lock, shared));
            }
            let (index, ending) = tokio::select! {
                biased;
                Some((index, ending)) = journalling.next() => {
                    endings.insert(index, ending);
                    continue;
                }
                Some((index, ending)) = running.next() => {
                    queue.finish(self.is_risky(index));
                    (index, ending)
                }
                decision = decisions.recv(), if deciding => {
                    deciding = decision.is_some();
                    match decision.filter(|decision| undecided.remove(&decision.repair())) {
                        Some(Decision::Decline(index)) => (index, Ending::new(Outcome::Declined)),
                        Some(Decision::Accept(index)) => {
                            queue.push(index, self.is_risky(index));
                            continue;
                        }
                        None => continue,
                    }
                }
                else => break,
            };
            failures += usize::from(ending.outcome == Outcome::Failed);
            if ending.outcome == Outcome::Failed && failures >= self.options.max_failures {
                let message = format!("Stopped after {failures} of the repairs failed");
                shared.halt(Problem::new(message).hint("Mend the cause, or raise --max-failures."));
            }
            journalling.push(self.end(index, ending, shared));
        }
        endings
    }

    async fn carry_out(
        &self,
        index: usize,
        lock: Result<Arc<Mutex<()>>, Problem>,
        shared: &Shared<'_>,
    ) -> (usize, Ending) {
        let repair = &self.repairs[index];
        let ending = match lock {
            Ok(lock) => {
                let _turn = lock.lock().await;
                match self.locks.hold(index, repair, shared).await {
                    Ok(_hold) => Job::new(index, repair, shared).run().await,
                    Err(ending) => ending,
                }
            }
            Err(problem) => {
                Ending::because(Outcome::Failed, format!("Nothing was sent. {problem}"))
            }
        };
        (index, ending)
    }

    async fn end(&self, index: usize, ending: Ending, shared: &Shared<'_>) -> (usize, Ending) {
        shared.end(index, &ending).await;
        (index, ending)
    }

    fn lock<'a>(&'a self, index: usize, locks: &mut Turns<'a>) -> Result<Arc<Mutex<()>>, Problem> {
        let object = &self.repairs[index].object;
        let name = match &object.subject.kind.lock {
            Some(lock) => lock.text(&object.subject.vars())?,
            None => object.subject.label(),
        };
        Ok(Arc::clone(locks.entry((object.reader.account(), name)).or_default()))
    }

    fn is_risky(&self, index: usize) -> bool {
        !self.repairs[index].risks.is_empty()
    }
}

impl Queue {
    fn push(&mut self, index: usize, risky: bool) {
        if risky { &mut self.risky } else { &mut self.safe }.push_back(index);
    }

    /// The next repair that there is room for. Those without a risk go first.
    fn next(&mut self, parallelism: Option<usize>) -> Option<usize> {
        if self.running >= parallelism.unwrap_or(WRITES_AT_ONCE) {
            return None;
        }
        let index = self.safe.pop_front().or_else(|| {
            let has_room = self.running_risky < parallelism.unwrap_or(RISKY_WRITES_AT_ONCE);
            self.risky.pop_front_if(|_| has_room).inspect(|_| self.running_risky += 1)
        })?;
        self.running += 1;
        Some(index)
    }

    fn finish(&mut self, risky: bool) {
        self.running -= 1;
        self.running_risky -= usize::from(risky);
    }
}
