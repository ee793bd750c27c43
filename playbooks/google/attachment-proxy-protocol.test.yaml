format: 1
test: turns the protocol off
playbook: google-attachment-proxy-protocol
config: { enable_proxy_protocol: false }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/serviceAttachments/api }
response:
  name: api
  fingerprint: abc=
  enableProxyProtocol: true
  connectionPreference: ACCEPT_AUTOMATIC
expect:
  status: repair
  risks: [traffic]
  reason: lose the PROXY header
  changes:
    - { path: enableProxyProtocol, live: true, wanted: false }
writes:
  - patch: /projects/p/regions/r/serviceAttachments/api
    query: { requestId: REQUEST_ID }
    body: { name: api, fingerprint: abc=, enableProxyProtocol: false }
    then: { enableProxyProtocol: false, fingerprint: def= }
---
format: 1
test: an attachment without the flag has it off
playbook: google-attachment-proxy-protocol
config: { enable_proxy_protocol: false }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/serviceAttachments/api }
response:
  name: api
  fingerprint: abc=
expect:
  status: in_sync
---
format: 1
test: turning it on is left to the provider
playbook: google-attachment-proxy-protocol
config: { enable_proxy_protocol: true }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/serviceAttachments/api }
response:
  name: api
  fingerprint: abc=
  enableProxyProtocol: false
expect:
  status: skipped
---
format: 1
test: another attachment of the same name is not touched
playbook: google-attachment-proxy-protocol
config: { enable_proxy_protocol: false }
state:
  self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/serviceAttachments/api
  psc_service_attachment_id: [{ high: "7", low: "1" }]
response:
  name: api
  fingerprint: abc=
  enableProxyProtocol: true
  pscServiceAttachmentId: { high: "7", low: "2" }
expect:
  status: unknown
