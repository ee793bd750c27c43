//! The changes that apply could make, grouped by change and not by resource.

use std::collections::BTreeMap;

use super::entries::Addresses;
use super::page::{GAP, Line, Page, Table, Tone};
use super::subject::{Fate, Subject};
use super::words;
use crate::plan::{Finding, ShownChange, Status, Verdict};

const TABLE_INDENT: usize = 4;
/// Under the live value.
const DETAIL_INDENT: usize = TABLE_INDENT + "repair".len() + GAP;
/// With less room than this beside the table, remarks go below their rows.
const REMARK_ROOM: usize = 44;
/// Up to this many resources are listed by address, and not only counted.
const FEW: usize = 3;

type Member<'a> = (&'a Finding, &'a ShownChange);

/// What the members of one row have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    status: Status,
    remark: Line,
    live: String,
}

pub fn write(page: &mut Page, subject: Subject, full: bool) {
    let members = subject
        .findings
        .iter()
        .filter(|finding| matches!(finding.status(), Status::Repair | Status::Held))
        .flat_map(|finding| finding.changes.iter().map(move |change| (finding, change)))
        .filter(|(_, change)| change.blocked.is_none());
    let mut playbooks = words::grouped(members.map(|member| (&member.1.playbook, member)));
    playbooks.sort_by_key(|(id, _)| *id);
    for (id, members) in playbooks {
        let mut gaps = members.iter().flat_map(|(finding, _)| &finding.playbooks);
        let title = gaps.find(|gap| gap.id == *id).map(|gap| gap.title.as_str());
        page.beside(Line::new(Tone::Strong, id), Line::plain(title.unwrap_or_default()), 2);
        let key =
            |change: &ShownChange| (change.path.clone(), words::value(change.wanted.as_ref()));
        for ((path, wanted), members) in words::grouped(members.iter().map(|it| (key(it.1), *it))) {
            match &members[..] {
                [(_, first), rest @ ..]
                    if rest.len() < FEW && rest.iter().all(|(_, it)| it.live == first.live) =>
                {
                    heading(page, words::change(first), &members);
                    each(page, subject, &members);
                }
                _ => {
                    let change = Line::plain(format!("{path} -> ")).toned(Tone::Good, wanted);
                    heading(page, change, &members);
                    rows(page, subject, &members, full);
                }
            }
        }
        page.blank();
    }
}

fn heading(page: &mut Page, change: Line, members: &[Member]) {
    let findings: Vec<_> = members.iter().map(|(finding, _)| *finding).collect();
    let sources = words::distinct(members.iter().map(|(_, change)| change.source.as_str()));
    let start = format!("{}, from ", words::counted(&findings));
    let sources = words::some_of(&sources, page.width().saturating_sub(TABLE_INDENT + start.len()));
    let mark = Line::indent(2).toned(Tone::Caution, "~").text(" ");
    page.wrap_beside(mark, change, Line::new(Tone::Faint, start + &sources));
}

/// A few resources with the same live value need no table.
fn each(page: &mut Page, subject: Subject, members: &[Member]) {
    let addresses = Addresses::new(subject, members.iter().map(|(finding, _)| *finding));
    for (finding, _) in members {
        let status = Line::indent(TABLE_INDENT).then(Fate::Found(finding.status()).label());
        let line = status.pad(DETAIL_INDENT).then(addresses.line(finding));
        let name = finding.live.name.iter().map(Line::plain);
        let about = name.chain(Some(remark(finding)).filter(|remark| !remark.is_empty()));
        page.beside(line, Line::joined(about, ": "), DETAIL_INDENT);
    }
}

fn rows(page: &mut Page, subject: Subject, members: &[Member], full: bool) {
    let mut rows: BTreeMap<Row, Vec<&Finding>> = BTreeMap::new();
    for (finding, change) in members {
        let live = words::value(change.live.as_ref());
        let row = Row { status: finding.status(), remark: remark(finding), live };
        rows.entry(row).or_default().push(finding);
    }
    let roots = words::distinct(members.iter().map(|(finding, _)| &*finding.root));
    let table = (subject.names_roots())
        .then(|| table(&rows, Some(&roots)))
        .filter(|table| TABLE_INDENT + table.width() <= page.width())
        .unwrap_or_else(|| table(&rows, None));
    let column = TABLE_INDENT + table.width() + GAP;
    let widest = rows.keys().map(|row| row.remark.width()).max().unwrap_or(0);
    let is_roomy = column + widest.min(REMARK_ROOM) <= page.width();
    let addresses = Addresses::new(subject, members.iter().map(|(finding, _)| *finding));

    let mut lines = table.into_lines().map(|line| Line::indent(TABLE_INDENT).then(line));
    page.line(lines.next().unwrap_or_default());
    for (line, (row, findings)) in lines.zip(rows) {
        if is_roomy || row.remark.is_empty() {
            page.wrap(line.pad(column), row.remark);
        } else {
            page.line(line);
            page.wrap(Line::indent(DETAIL_INDENT), row.remark);
        }
        if full || findings.len() <= FEW {
            for finding in findings {
                let name = Line::new(Tone::Faint, finding.live.name.as_deref().unwrap_or_default());
                let line = Line::indent(DETAIL_INDENT).then(addresses.line(finding));
                page.beside(line, name, DETAIL_INDENT + addresses.indent());
            }
        } else {
            let indent = if is_roomy { column } else { DETAIL_INDENT };
            let names: Vec<_> = findings.into_iter().map(words::name).collect();
            let names =
                words::some_of(&names, page.width().saturating_sub(indent).min(REMARK_ROOM));
            page.line(Line::indent(indent).toned(Tone::Faint, names));
        }
    }
}

/// Counts each row's members: for each of `roots`, or else in all.
fn table(rows: &BTreeMap<Row, Vec<&Finding>>, roots: Option<&[&str]>) -> Table {
    let headings = ["", "LIVE"].iter().chain(roots.unwrap_or(&["COUNT"]));
    let mut table = vec![headings.map(|heading| Line::new(Tone::Faint, heading)).collect()];
    for (row, findings) in rows {
        let status = Fate::Found(row.status).label().pad("repair".len());
        let mut cells = vec![status, Line::plain(&row.live)];
        let in_root = |root: &&str| match findings.iter().filter(|it| *it.root == **root).count() {
            0 => Line::new(Tone::Faint, "-"),
            count => Line::plain(count),
        };
        match roots {
            Some(roots) => cells.extend(roots.iter().map(in_root)),
            None => cells.push(Line::plain(findings.len())),
        }
        table.push(cells);
    }
    Table::new(table, 2)
}

/// The object's state, and what a repair would mean for it.
fn remark(finding: &Finding) -> Line {
    let state = finding.live.state.iter().map(|state| Line::plain(words::sentence(state)));
    let wait = match &finding.verdict {
        Verdict::HeldForResource(reason) => Some(words::sentence(reason)),
        _ => None,
    };
    let cautions = wait.into_iter().chain(finding.hazards.iter().map(words::hazard));
    let cautions = cautions.map(|text| Line::new(Tone::Caution, text));
    let notes = finding.notes.iter().map(|note| Line::plain(words::sentence(note)));
    Line::joined(state.chain(cautions).chain(notes), " ")
}
