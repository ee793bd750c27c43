# Frozen. It stands for the playbooks that users already have, so it must never be edited.
format: 1
id: frozen-zone
title: A cluster stays in its zone
about: The provider hides a change of zone.
references: [https://example.com/issues/1]
provider: { source: databricks/databricks, affected: ">=1.0.0, <2.0.0" }
lasts: { undone_by: the next apply, versions: "< 1.5.0" }
checked: { date: 2026-01-31, against: the Clusters API, reproduced: 1.47.0 }

resource: [databricks_cluster]
kind: frozen/cluster

fields:
  - config: aws_attributes.zone_id
    live: aws_attributes.zone_id
    type: string
    normalize: "{{ it | lower }}"
    when: want == "auto"
    typos: [aws_attributes.zone]
    rules:
      - when: live | at("instance_pool_id") is not none
        then: blocked
        reason: The zone belongs to pool {{ live.instance_pool_id }}.
rules:
  - when: live.state == "TERMINATED"
    then: note
    reason: Takes effect at the next start.
---
format: 1
kind: frozen/cluster
noun: cluster
api: { cloud: databricks }
permissions: { read: [Can Attach To], write: [Can Manage] }

id: "{{ state.id }}"
bundle: clusters
name: "{{ live.cluster_name }}"
status: "{{ live.state }}"
trouble: "{{ live | at('state_message') }}"

read:
  get: /api/2.1/clusters/get
  query: { cluster_id: "{{ id }}" }
list:
  get: /api/2.1/clusters/list
  query: { page_size: 100 }
  items: clusters
  id: "{{ it.cluster_id }}"
document: >-
  {{ it | merge({'aws_attributes': {'zone_id': 'auto'}})
  if it | at('spec.aws_attributes.zone_id') == 'auto' else it }}

witness: [cluster_name]
identity: { id: cluster_id }
readonly: [creator_user_name]
guard: [cluster_name, aws_attributes]
secret: ["**.spark_conf"]
busy: live.state in ["PENDING", "RESTARTING"]

rules:
  - when: live.state == "RUNNING" and touches("aws_attributes")
    then: restart
    reason: The cluster restarts.

write:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: "{{ id }}"
      update_mask: "{{ patch | list | join(',') }}"
      cluster: "{{ touched }}"
    until: >-
      before.state != "RUNNING" or live.state != "RUNNING"
      or live | at("last_restarted_time") != before | at("last_restarted_time")
