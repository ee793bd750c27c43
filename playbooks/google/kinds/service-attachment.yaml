format: 1
kind: google/service-attachment
noun: service attachment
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
  read: [compute.serviceAttachments.get, compute.serviceAttachments.list]
  write: [compute.serviceAttachments.update, compute.regionOperations.get]

read:
  get: /projects/{{ id }}

list:
  get: /projects/{{ scope }}/aggregated/serviceAttachments
  query:
    maxResults: 500
    returnPartialSuccess: true
  items: items.*.serviceAttachments
  id: "{{ it.selfLink | split('/projects/') | last }}"
  warnings: [unreachables.*, warning, items.*.warning]
  harmless: it.code == "NO_RESULTS_ON_PAGE"

witness: [name, project]
# Only recent providers record it.
identity:
  psc_service_attachment_id.low: pscServiceAttachmentId.low

readonly: [fingerprint, connectedEndpoints]
guard:
  - connectionPreference
  - consumerAcceptLists
  - consumerRejectLists
  - domainNames
  - enableProxyProtocol
  - natSubnets
  - propagatedConnectionLimit
  - reconcileConnections
  - targetService

rules:
  - when: touches("enableProxyProtocol")
    then: traffic
    reason: >-
      New connections {{ "gain" if after | at("enableProxyProtocol") else "lose" }} the PROXY header.
      Backends that are not ready for that will fail.
  - when: touches("consumerAcceptLists")
    then: traffic
    reason: A higher limit accepts endpoints that are waiting, and a lower one may turn endpoints away.

write:
  # The fingerprint makes Google refuse the patch if the attachment has changed since it was read.
  # The provider resends the name and the PROXY flag to get past the API's validation, so this does.
  - patch: /projects/{{ id }}
    covers: [enableProxyProtocol, consumerAcceptLists]
    query:
      requestId: "{{ request_id }}"
    body: >-
      {{ patch | merge({
        'name': live.name,
        'enableProxyProtocol': after | at('enableProxyProtocol') or false,
        'fingerprint': live.fingerprint
      }) }}
