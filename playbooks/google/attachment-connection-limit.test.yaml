format: 1
test: changes one limit, and keeps the other consumers
playbook: google-attachment-connection-limit
config: { consumer_accept_lists: [{ project_id_or_num: shop, connection_limit: 8 }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/serviceAttachments/api }
response:
  name: api
  fingerprint: abc=
  enableProxyProtocol: true
  consumerAcceptLists:
    - { projectIdOrNum: billing, connectionLimit: 2 }
    - { projectIdOrNum: shop, connectionLimit: 4 }
expect:
  status: repair
  risks: [traffic]
  changes:
    - { path: "consumerAcceptLists[projectIdOrNum=shop].connectionLimit", live: 4, wanted: 8 }
writes:
  - patch: /projects/p/regions/r/serviceAttachments/api
    query: { requestId: REQUEST_ID }
    body:
      name: api
      fingerprint: abc=
      enableProxyProtocol: true
      consumerAcceptLists:
        - { projectIdOrNum: billing, connectionLimit: 2 }
        - { projectIdOrNum: shop, connectionLimit: 8 }
    then:
      fingerprint: def=
      consumerAcceptLists:
        - { projectIdOrNum: billing, connectionLimit: 2 }
        - { projectIdOrNum: shop, connectionLimit: 8 }
---
format: 1
test: leaves a limit that agrees alone
playbook: google-attachment-connection-limit
config: { consumer_accept_lists: [{ project_id_or_num: shop, connection_limit: 4 }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/serviceAttachments/api }
response:
  name: api
  fingerprint: abc=
  consumerAcceptLists:
    - { projectIdOrNum: shop, connectionLimit: 4 }
expect:
  status: in_sync
---
format: 1
test: a new consumer is left to the provider
playbook: google-attachment-connection-limit
config: { consumer_accept_lists: [{ project_id_or_num: billing, connection_limit: 2 }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/serviceAttachments/api }
response:
  name: api
  fingerprint: abc=
  consumerAcceptLists:
    - { projectIdOrNum: shop, connectionLimit: 4 }
expect:
  status: skipped
---
format: 1
test: a limit for a network cannot be checked
playbook: google-attachment-connection-limit
config: { consumer_accept_lists: [{ network_url: projects/shop/global/networks/main, connection_limit: 8 }] }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/serviceAttachments/api }
response:
  name: api
  fingerprint: abc=
  consumerAcceptLists: [{ networkUrl: projects/shop/global/networks/main, connectionLimit: 4 }]
expect:
  status: unknown
  reason: project_id_or_num
