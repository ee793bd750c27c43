//! Asks for consent: once for the whole plan, or write by write.

use std::collections::{BTreeSet, VecDeque};

use super::act::Offer;
use super::terminal::Terminal;
use crate::playbook::Risk;
use crate::report::prompt::{self, Prompt};
use crate::run::Decision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Choice {
    Yes,
    No,
    AllAlike,
    SkipAlike,
    Details,
    Quit,
}

impl Choice {
    fn parse(answer: &str) -> Option<Self> {
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Some(Self::Yes),
            "" | "n" | "no" => Some(Self::No),
            "a" | "all" => Some(Self::AllAlike),
            "s" | "skip" => Some(Self::SkipAlike),
            "d" | "details" => Some(Self::Details),
            "q" | "quit" => Some(Self::Quit),
            _ => None,
        }
    }
}

/// What two writes must share for one answer to cover both.
#[derive(PartialEq, Eq)]
struct Likeness {
    /// The path, the live and wanted values, and whether the change is blocked.
    changes: BTreeSet<(String, [Option<String>; 2], bool)>,
    risks: BTreeSet<Risk>,
}

impl Likeness {
    fn of(offer: &Offer) -> Self {
        let changes = offer.findings.iter().flat_map(|finding| &finding.changes).map(|change| {
            let values =
                [&change.live, &change.wanted].map(|it| it.as_ref().map(|v| v.to_string()));
            (change.path.clone(), values, change.blocked.is_some())
        });
        let risks = offer.findings.iter().flat_map(|finding| finding.risks());
        Self { changes: changes.collect(), risks: risks.collect() }
    }
}

/// Anything but a yes declines.
pub async fn once(offers: &[Offer<'_>], terminal: &Terminal) -> bool {
    let findings: Vec<_> = offers.iter().flat_map(|offer| &offer.findings).copied().collect();
    let answer = terminal.ask(&format!("\n{}", prompt::all(&findings, terminal.layout()))).await;
    answer.as_deref().and_then(Choice::parse) == Some(Choice::Yes)
}

/// Asks until every offer is decided or the user quits. The end of input declines the rest.
pub async fn each(
    offers: &[Offer<'_>],
    decide: impl Fn(Decision),
    so_far: impl Fn() -> String,
    terminal: &Terminal,
) {
    let mut undecided: VecDeque<_> = offers.iter().map(|it| (it, Likeness::of(it))).collect();
    while let Some((offer, likeness)) = undecided.pop_front() {
        let alike = undecided.iter().filter(|(_, other)| *other == likeness).map(|(it, _)| *it);
        let alike: Vec<&Offer> = alike.collect();
        let prompt = Prompt {
            position: offers.len() - undecided.len(),
            total: offers.len(),
            findings: &offer.findings,
            roots: &offer.roots,
            alike: &alike.iter().filter_map(|it| it.findings.first()).copied().collect::<Vec<_>>(),
            so_far: &so_far(),
        };
        let choice = choose(&prompt, terminal).await;
        let decision = match choice {
            Some(Choice::Quit) => return,
            Some(Choice::Yes | Choice::AllAlike) => Decision::Accept,
            _ => Decision::Decline,
        };
        decide(decision(offer.repair));
        match choice {
            Some(Choice::AllAlike | Choice::SkipAlike) => {
                alike.iter().for_each(|other| decide(decision(other.repair)));
                undecided.retain(|(_, other)| *other != likeness);
            }
            None => undecided.drain(..).for_each(|(it, _)| decide(Decision::Decline(it.repair))),
            Some(_) => {}
        }
    }
}

/// Asks until the answer settles the prompt, or input ends.
async fn choose(prompt: &Prompt<'_>, terminal: &Terminal) -> Option<Choice> {
    let mut preface = format!("\n{}", prompt.card(terminal.layout()));
    loop {
        let answer = terminal.ask(&(preface + &prompt.question(terminal.layout()))).await?;
        preface = match Choice::parse(&answer) {
            Some(Choice::Details) => prompt.details(terminal.layout()),
            Some(choice) => return Some(choice),
            None => "Type one of the letters in brackets, then Enter.\n".to_owned(),
        };
    }
}
