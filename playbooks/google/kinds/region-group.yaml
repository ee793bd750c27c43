format: 1
kind: google/region-group
noun: instance group
api:
  cloud: google
  service: compute
  version: v1
  limits:
    # Reads and writes have separate quotas, which vary by project. These figures are our own.
    - { calls: reads, rate: 20, burst: 20 }
    - { calls: writes, rate: 20, burst: 20 }

id: "{{ state.self_link | split('/projects/') | last }}"
# A self link, a path from `projects/`, or the id itself.
pasted_id: "{{ it[9:] if it[:9] == 'projects/' else it | split('/projects/') | last }}"
name: "{{ live.name }}"

permissions:
  read: [compute.instanceGroupManagers.get, compute.instanceGroupManagers.list]
  write: [compute.instanceGroupManagers.update, compute.regionOperations.get]

read:
  get: /projects/{{ id }}

list:
  get: /projects/{{ scope }}/aggregated/instanceGroupManagers
  query:
    maxResults: 500
    returnPartialSuccess: true
  items: items.*.instanceGroupManagers
  id: "{{ it.selfLink | split('/projects/') | last }}"
  only: it | at("region") is not none
  warnings: [unreachables.*, warning, items.*.warning]
  harmless: it.code == "NO_RESULTS_ON_PAGE"

witness: [name, project]
identity:
  instance_group_manager_id: id

readonly: [fingerprint, status, currentActions, targetSize]

rules:
  - when: live | at("region") is none
    then: blocked
    reason: This is not a regional group.
  - when: >-
      after | at("distributionPolicy.targetShape") in ["BALANCED", "ANY_SINGLE_ZONE"]
      and after | at("updatePolicy.instanceRedistributionType") != "NONE"
    then: blocked
    reason: This shape needs instance_redistribution_type = "NONE". Apply that first.
  - when: >-
      after | at("distributionPolicy.targetShape") == "EVEN"
      and after | at("updatePolicy.instanceRedistributionType") != "NONE"
    then: restart
    reason: VMs are recreated to even out the zones.

write:
  # The fingerprint makes Google refuse the patch if the group has changed since it was read.
  - patch: /projects/{{ id }}
    query:
      requestId: "{{ request_id }}"
    body: "{{ patch | merge({'fingerprint': live.fingerprint}) }}"
