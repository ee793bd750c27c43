//! Follows a write that an earlier pass sent to its end. Nothing here sends one.

use std::sync::Arc;

use super::record::{Excerpts, Record};
use super::settle::{self, Baseline, InFlight};
use super::watch::{Unseen, Watcher};
use super::{Answer, Ending, Outcome, Setback, Write};
use crate::cloud::{Failure, Writer};
use crate::plan::{Change, Snapshot};
use crate::playbook::Vars;
use crate::problem::Problem;

/// What came of looking at an earlier write.
pub enum Followed {
    /// This pass has no more to do with the object.
    Ended(Ending),
    /// Later steps were never sent. What remains may be written.
    Partly(Ending),
    /// The change is not there and will not come, so it may be sent again.
    Absent,
}

/// A write that is not `open` has failed before. It is followed again only if its changes show,
/// since what went wrong round them may have been put right.
pub async fn follow(watcher: Watcher<'_>, write: &Write, is_open: bool) -> Followed {
    try_follow(watcher, write, is_open).await.unwrap_or_else(|mut ending| {
        if ending.setback == Some(Setback::SideEffect) {
            let doubt = "Nobody was watching in between, so something else may have caused that.";
            ending.notes.push(doubt.to_owned());
        }
        Followed::Ended(ending)
    })
}

async fn try_follow(
    watcher: Watcher<'_>,
    write: &Write,
    is_open: bool,
) -> Result<Followed, Ending> {
    let (object, intent) = (watcher.object, &write.intent);
    let step = object.subject.kind.write.get(intent.step).ok_or_else(|| {
        settle::unconfirmed(&Problem::new("The kind no longer has the step that was sent"))
    })?;
    let all = intent.deed.changes();
    let changes: Vec<_> = all.iter().filter(|it| step.can_write(&it.path)).cloned().collect();
    let read = watcher.shared.unless_interrupted(object.read()).await;
    let now = match read {
        Some(Ok(now)) => now,
        _ if !is_open => return Ok(Followed::Absent),
        Some(Err(error)) if error.failure == Failure::NotFound => {
            return Err(Ending::because(Outcome::Stale, "It no longer exists."));
        }
        Some(Err(error)) => return Err(settle::unconfirmed(&error.problem)),
        None => return Err(settle::pending("Interrupted before the write was read back.")),
    };
    object.conceal_secrets(&now);
    if !is_open && !settle::shows(&changes, &now).unwrap_or(false) {
        return Ok(Followed::Absent);
    }
    if let Answer::Missing(cause) = &write.answer
        && lapses(watcher, write, &changes, now, cause).await?
    {
        watcher.shared.note(watcher.index, |repair| Record::Lapsed { repair }).await;
        return Ok(Followed::Absent);
    }

    let mut vars = Vars::default().with_touches(all.iter().map(|it| it.path.clone()).collect());
    if let Some(Excerpts { before, after }) = &intent.until {
        vars = vars.with("before", Arc::new(before.clone())).with("after", Arc::new(after.clone()));
    }
    let sent = InFlight { step, changes, vars, answer: write.answer.clone() };
    let mut notes = Vec::new();
    let latest =
        settle::step(watcher, &Writer::new(object.reader.clone()), &sent, &mut notes).await?;
    if intent.steps_left > 0 {
        let reason = "Only partly written. The run ended before its last step was sent.";
        return Ok(Followed::Partly(Ending::because(Outcome::Failed, reason)));
    }
    notes
        .extend(settle::read_back(watcher, &all, Baseline::Hashed(&intent.guarded), latest).await?);
    Ok(Followed::Ended(Ending { notes, ..Ending::new(Outcome::Repaired) }))
}

/// Polls a write with no answer to its deadline. It has lapsed if the object is then idle and as it was.
async fn lapses(
    watcher: Watcher<'_>,
    write: &Write,
    changes: &[Change],
    now: Snapshot,
    cause: &str,
) -> Result<bool, Ending> {
    let shows = |now: &Snapshot| settle::shows(changes, now);
    let last = match watcher
        .until("an earlier write to show", write.time_left(), Some(now), shows)
        .await
    {
        Ok(_) => return Ok(false),
        Err(Unseen::TimedOut(Ok(last))) => last,
        Err(unseen) => return Err(settle::unshown(unseen, cause)),
    };
    let is_as_before = |change: &Change| {
        change.reversed(&last.document).and_then(|back| back.is_met(&last.document)) == Ok(true)
    };
    let is_idle = watcher.object.subject.kind.is_busy(&last.vars) == Ok(false);
    if is_idle && changes.iter().all(is_as_before) {
        return Ok(true);
    }
    let how = if is_idle { "has changed in another way" } else { "is busy" };
    let reason = format!("{cause} The write does not show, and the object {how}.");
    Err(Ending { uncertain: !is_idle, ..Ending::because(Outcome::Stale, reason) })
}
