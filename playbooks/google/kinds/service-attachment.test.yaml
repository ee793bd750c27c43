format: 1
test: reads an object that has every guarded and identifying path
playbook: google-attachment-proxy-protocol
config: { enable_proxy_protocol: false }
state: { self_link: https://www.googleapis.com/compute/v1/projects/p/regions/r/serviceAttachments/api }
response:
  name: api
  fingerprint: abc=
  pscServiceAttachmentId: { high: "1", low: "2" }
  connectionPreference: ACCEPT_MANUAL
  consumerAcceptLists: [{ projectIdOrNum: shop, connectionLimit: 4 }]
  consumerRejectLists: [lab]
  domainNames: [api.example.]
  enableProxyProtocol: false
  natSubnets: [projects/p/regions/r/subnetworks/nat]
  propagatedConnectionLimit: 250
  reconcileConnections: false
  targetService: projects/p/regions/r/forwardingRules/api
expect: { status: in_sync }
