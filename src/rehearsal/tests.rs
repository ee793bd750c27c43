//! The runner itself: it must pass a true case, and fail each sort of false one.

use super::*;

const FILE: &str = "
format: 1
id: p
title: t
about: a
resource: r
kind: k
fields: [{ config: size, type: number, when: want > 0 }]
rules:
  - { then: cost, reason: It grows. }
  - { when: live | at('pool') is not none, then: blocked, reason: Pooled. }
---
format: 1
kind: k
api: { cloud: databricks }
id: '{{ state.id }}'
read: { get: '/things/{{ id }}' }
guard: [colour]
busy: live.state == 'BUSY'
write: [{ put: '/things/{{ id }}', query: { n: 1, token: '{{ request_id }}' }, body: '{{ patch }}' }]
---
format: 1
test: grows
playbook: p
config: { size: 2 }
state: { id: a b }
read: { get: /things/a b }
response: { state: IDLE, size: 1, colour: red }
expect: { status: repair, risks: [cost], reason: grows, changes: [{ path: size, live: 1, wanted: 2 }] }
writes:
  - put: /things/a b
    query: { n: 1, token: REQUEST_ID }
    body: { size: 2 }
    then: [{ state: BUSY }, { state: IDLE, size: 2 }]
";

fn rehearsed(text: &str) -> Rehearsal {
    rehearse(&[File { name: "p.yaml".into(), text: text.into() }]).unwrap()
}

#[test]
fn a_true_case_passes_and_what_it_never_made_true_is_named() {
    let Rehearsal { cases, untried } = rehearsed(FILE);
    assert!(cases[0].failure.is_none(), "{:?}", cases[0].failure);
    assert_eq!(cases[0].place, Place::line("p.yaml", 23));
    let what = "the rule blocked, when live | at('pool') is not none".to_owned();
    assert_eq!(untried, [Untried { of: "p".into(), what }]);
}

#[test]
fn each_sort_of_false_case_fails_with_its_cause() {
    let unsent = format!("{FILE}  - put: /more\n");
    let unlisted = FILE.split("writes:").next().unwrap().to_owned();
    let edits = [
        ("status: repair", "status: in_sync", "The status differs"),
        ("risks: [cost], ", "", "The risks differ"),
        ("live: 1, ", "", "The changes differ"),
        ("reason: grows", "reason: shrinks", "The reason differs"),
        ("get: /things/a b", "get: /thing/a b", "The read is another request"),
        ("- put: /things/a b", "- post: /things/a b", "Write 1 is another request"),
        ("body: { size: 2 }", "body: { size: '2' }", "Write 1 is another request"),
        ("n: 1, token: REQUEST_ID", "n: 1", "Write 1 is another request"),
        ("IDLE, size: 2", "IDLE", "size was sent as 2, but reads 1"),
        ("IDLE, size: 2", "IDLE, size: 2, colour: blue", "colour changed"),
        ("{ state: IDLE, size: 2 }", "{ size: 2 }", "not finished"),
        ("live.state ==", "live.sate ==", "no `sate`"),
        ("playbook: p", "playbook: p\nresource: other", "does not cover"),
    ];
    let edited = edits.map(|(from, to, cause)| (FILE.replace(from, to), cause));
    let others = [(unsent, "Write 2 was not sent"), (unlisted, "not among the case's writes")];
    for (text, cause) in edited.into_iter().chain(others) {
        let failure = rehearsed(&text).cases.remove(0).failure;
        assert!(
            failure.as_ref().is_some_and(|it| it.message.contains(cause)),
            "{cause}: {failure:?}"
        );
    }
}
