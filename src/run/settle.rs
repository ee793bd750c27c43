//! What follows a write: waiting for it to end, and reading it back. Nothing here sends one.

use humantime::format_duration;

use super::fingerprint::Fingerprint;
use super::guard::{self, Scope};
use super::history::READ_BACK_FOR;
use super::stale::show;
use super::watch::{Unseen, Watcher};
use super::{Answer, Ending, Event, Outcome, Setback};
use crate::cloud::{CloudError, Waited, Writer};
use crate::plan::{Change, Snapshot};
use crate::playbook::{Vars, WriteStep};
use crate::problem::Problem;

/// A request that may have had an effect.
pub struct InFlight<'a> {
    pub step: &'a WriteStep,
    /// Those that this step covers.
    pub changes: Vec<Change>,
    /// `before`, `after` and `touches`, as when it was sent.
    pub vars: Vars,
    pub answer: Answer,
}

/// The guarded values as they were before a write.
#[derive(Clone, Copy)]
pub enum Baseline<'a> {
    Read(&'a Snapshot),
    /// From the journal.
    Hashed(&'a Fingerprint),
}

/// Waits for one step: the cloud's operation, then the kind's `until`, then its `busy`.
pub async fn step(
    watcher: Watcher<'_>,
    writer: &Writer,
    sent: &InFlight<'_>,
    notes: &mut Vec<String>,
) -> Result<Snapshot, Ending> {
    let kind = &watcher.object.subject.kind;
    let overdue =
        || pending(&format!("Accepted, but not finished after {}.", format_duration(kind.timeout)));
    let unfinished = |unseen| match unseen {
        Unseen::Interrupted => pending("Interrupted while the write was under way."),
        Unseen::TimedOut(_) => overdue(),
        Unseen::Error(error) => unconfirmed(&error.problem).after(Setback::of(&error)),
    };
    let mut latest = None;
    match &sent.answer {
        Answer::Accepted(None) => {}
        Answer::Accepted(Some(operation)) => {
            watcher.shared.tell(Event::Waiting(watcher.index, "the operation to end".to_owned()));
            match watcher.shared.unless_interrupted(writer.wait(operation, kind.timeout)).await {
                Some(Waited::Done) => {}
                Some(Waited::Failed(error)) => {
                    return Err(Ending::because(Outcome::Failed, format!("Accepted. {error}")));
                }
                Some(Waited::Lost(error)) => {
                    notes.push(format!("Its operation could not be followed. {error}"))
                }
                Some(Waited::TimedOut) => return Err(overdue()),
                None => return Err(unfinished(Unseen::Interrupted)),
            }
        }
        Answer::Missing(cause) => {
            latest = Some(confirm(watcher, &sent.changes, cause).await?);
            notes.push("The reply was lost, but the write had landed.".to_owned());
        }
    }
    if let Some(until) = &sent.step.until {
        let holds = |snapshot: &Snapshot| until.holds(&sent.vars.clone().overlaid(&snapshot.vars));
        match watcher.until("the write to take effect", kind.timeout, latest, holds).await {
            Ok(now) => latest = Some(now),
            // Idle, and without the change: it was ignored, and more waiting would not help.
            Err(Unseen::TimedOut(Ok(now))) if kind.is_known_idle(&now.vars) => {
                let faults = shortfalls(&sent.changes, &now)?;
                return Err(if faults.is_empty() {
                    overdue()
                } else {
                    failed(watcher, faults, &now)
                });
            }
            Err(unseen) => return Err(unfinished(unseen)),
        }
    }
    watcher.idle(kind.timeout, latest).await.map_err(unfinished)
}

/// Settles a write that got no answer by reading, since sending it again could repeat it.
async fn confirm(
    watcher: Watcher<'_>,
    changes: &[Change],
    cause: &str,
) -> Result<Snapshot, Ending> {
    let landed = |snapshot: &Snapshot| shows(changes, snapshot);
    let seen = watcher.until("a write with no reply to show", READ_BACK_FOR, None, landed).await;
    seen.map_err(|unseen| unshown(unseen, cause))
}

/// The ending of a write that got no answer, and was not seen to land.
pub fn unshown(unseen: Unseen, cause: &str) -> Ending {
    let setback = if let Unseen::Error(error) = &unseen { Setback::of(error) } else { None };
    let seen = match unseen {
        Unseen::TimedOut(Ok(_)) => "still unchanged after 5 minutes.".to_owned(),
        Unseen::Interrupted => "interrupted before it showed.".to_owned(),
        Unseen::TimedOut(Err(problem)) | Unseen::Error(CloudError { problem, .. }) => {
            format!("it could not be read back. {problem}")
        }
    };
    let reason = format!("{cause} Sent once; {seen}");
    Ending { uncertain: true, ..Ending::because(Outcome::Failed, reason).after(setback) }
}

pub fn shows(changes: &[Change], snapshot: &Snapshot) -> Result<bool, Problem> {
    Ok(unmet(changes, snapshot)?.is_empty())
}

/// Checks that every change is there and that nothing guarded moved. Gives notes for the report.
pub async fn read_back(
    watcher: Watcher<'_>,
    changes: &[Change],
    before: Baseline<'_>,
    latest: Snapshot,
) -> Result<Vec<String>, Ending> {
    let subject = &watcher.object.subject;
    let scope = Scope { kind: &subject.kind, changes };
    let side_effects = |now: &Snapshot| match before {
        Baseline::Read(before) => guard::side_effects(scope, &before.document, &now.document),
        Baseline::Hashed(before) => before.side_effects(scope, &now.document),
    };
    // A side effect ends the first wait at once, and the write stays open if it has yet to show.
    // A later pass waits that out.
    let is_first = matches!(before, Baseline::Read(_));
    let is_decided = |now: &Snapshot| {
        subject.check_identity(now)?;
        let is_idle = !subject.kind.is_busy(&now.vars)?;
        Ok(is_idle && (shows(changes, now)? || is_first && !side_effects(now).altered.is_empty()))
    };
    let mut is_overdue = false;
    let now =
        match watcher.until("the new value to show", READ_BACK_FOR, Some(latest), is_decided).await
        {
            Ok(now) => now,
            Err(Unseen::TimedOut(Ok(now)))
                if unmet(changes, &now).is_ok_and(|unmet| !unmet.is_empty()) =>
            {
                is_overdue = true;
                now
            }
            Err(Unseen::TimedOut(Ok(_))) => return Err(pending("Written, but still busy.")),
            Err(Unseen::Interrupted) => {
                return Err(pending("Interrupted before the write was read back."));
            }
            Err(Unseen::TimedOut(Err(problem))) => return Err(unconfirmed(&problem)),
            Err(Unseen::Error(error)) => {
                return Err(unconfirmed(&error.problem).after(Setback::of(&error)));
            }
        };

    let effects = side_effects(&now);
    let mut faults = shortfalls(changes, &now)?;
    let uncertain = !faults.is_empty() && !is_overdue;
    if !effects.altered.is_empty() {
        faults.push(format!(
            "The write should have left this alone: {}.",
            effects.altered.join("; ")
        ));
    }
    if faults.is_empty() {
        return Ok(effects
            .added
            .iter()
            .map(|path| format!("The API also filled in {path}."))
            .collect());
    }
    let setback = (!effects.altered.is_empty()).then_some(Setback::SideEffect);
    Err(Ending { uncertain, ..failed(watcher, faults, &now).after(setback) })
}

/// A sentence for each change that is not there.
fn shortfalls(changes: &[Change], now: &Snapshot) -> Result<Vec<String>, Ending> {
    let describe = |change: &Change| {
        let seen = change.path.get(&now.document).ok().flatten();
        let seen = if change.is_whole_value() { show(seen) } else { "otherwise".to_owned() };
        format!("{} was sent as {}, but reads {seen}.", change.path, show(change.wanted.as_ref()))
    };
    let unmet = unmet(changes, now).map_err(|problem| unconfirmed(&problem))?;
    Ok(unmet.into_iter().map(describe).collect())
}

fn failed(watcher: Watcher<'_>, mut faults: Vec<String>, now: &Snapshot) -> Ending {
    let object = watcher.object;
    object.conceal_secrets(now);
    let trouble = now.describe(object.subject.kind.trouble.as_ref());
    faults.extend(trouble.map(|text| format!("The cloud says: {}", object.reader.mask(text))));
    let faults = object.subject.secret_names.mask(faults.join(" "));
    Ending::because(Outcome::Failed, format!("Accepted. {faults}"))
}

fn unmet<'a>(changes: &'a [Change], snapshot: &Snapshot) -> Result<Vec<&'a Change>, Problem> {
    let unmet = |change: &'a Change| {
        change.is_met(&snapshot.document).map(|met| (!met).then_some(change)).transpose()
    };
    changes.iter().filter_map(unmet).collect()
}

pub fn pending(why: &str) -> Ending {
    Ending::because(
        Outcome::Pending,
        format!("{why} resume waits for it, and never sends it again."),
    )
}

pub fn unconfirmed(problem: &Problem) -> Ending {
    let reason = format!("Sent, but it could not be read back. {problem}");
    Ending { uncertain: true, ..Ending::because(Outcome::Failed, reason) }
}
