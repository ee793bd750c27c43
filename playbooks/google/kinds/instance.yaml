format: 1
kind: google/instance
noun: VM
api:
  cloud: google
  service: compute
  version: v1
  limits:
    # Reads and writes have separate quotas, which vary by project. These figures are our own.
    - { calls: reads, rate: 20, burst: 20 }
    - { calls: writes, rate: 20, burst: 20 }

# `id` has changed its form between provider versions; `self_link` never has.
id: "{{ state.self_link | split('/projects/') | last }}"
# A self link, a path from `projects/`, or the id itself.
pasted_id: "{{ it[9:] if it[:9] == 'projects/' else it | split('/projects/') | last }}"
name: "{{ live.name }}"
status: "{{ live.status }}"
trouble: "{{ live | at('statusMessage') }}"

permissions:
  read: [compute.instances.get, compute.instances.list]
  write: [compute.instances.setScheduling, compute.zoneOperations.get]

read:
  get: /projects/{{ id }}

list:
  get: /projects/{{ scope }}/aggregated/instances
  query:
    maxResults: 500
    # This rests on practice: the discovery document recommends it, but no longer lists it.
    returnPartialSuccess: true
    # The mask keeps `metadata`, with its scripts and keys, out of the reply.
    fields: items/*/instances(id,name,selfLink,status,scheduling),items/*/warning,warning,unreachables,nextPageToken
  items: items.*.instances
  id: "{{ it.selfLink | split('/projects/') | last }}"
  warnings: [unreachables.*, warning, items.*.warning]
  harmless: it.code == "NO_RESULTS_ON_PAGE"

witness: [name, project]
identity:
  instance_id: id

guard: [status, scheduling]
# The second is the config's name for one of its keys.
secret: [metadata, metadata_startup_script]

busy: live.status not in ["RUNNING", "TERMINATED"]

rules:
  - when: >-
      after | at("scheduling.automaticRestart") == true
      and (live | at("scheduling.preemptible") == true or live | at("scheduling.provisioningModel") == "SPOT")
    then: blocked
    reason: A Spot or preemptible VM cannot restart automatically. Set automatic_restart = false.
  - when: >-
      touches("scheduling.maxRunDuration") and after | at("scheduling.maxRunDuration") is not none
      and not (30 <= (after | at("scheduling.maxRunDuration.seconds") or 0) | int
      and after.scheduling.maxRunDuration.seconds | int <= 10368000)
    then: blocked
    reason: A run limit must be between 30 seconds and 120 days.
  - when: >-
      touches("scheduling.maxRunDuration", "scheduling.instanceTerminationAction")
      and after | at("scheduling.maxRunDuration") is not none
      and after | at("scheduling.instanceTerminationAction") != "DELETE"
    then: restart
    reason: Google will stop the VM {{ after.scheduling.maxRunDuration.seconds }} seconds after each start.
  - when: >-
      touches("scheduling.maxRunDuration", "scheduling.instanceTerminationAction")
      and after | at("scheduling.maxRunDuration") is not none
      and after | at("scheduling.instanceTerminationAction") == "DELETE"
    then: irreversible
    reason: Google will delete the VM {{ after.scheduling.maxRunDuration.seconds }} seconds after it starts.
  # With a run limit, a running VM refuses even its own unchanged scheduling.
  - when: >-
      live.status == "RUNNING" and (
      live | at("scheduling.maxRunDuration") is not none
      or live | at("scheduling.terminationTime") is not none
      or touches("scheduling.minNodeCpus", "scheduling.maxRunDuration", "scheduling.nodeAffinities"))
    then: held
    reason: The VM must be stopped first.

write:
  # Sending it to a running VM rests on practice. The discovery document allows only a stopped one,
  # but the provider calls it on running ones too.
  - post: /projects/{{ id }}/setScheduling
    covers: [scheduling]
    query:
      requestId: "{{ request_id }}"
    # Google does not say whether this call merges or replaces. The whole object, with explicit
    # nulls for removals, is right either way.
    body: "{{ after.scheduling | merge(patch.scheduling) }}"
