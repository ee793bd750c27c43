format: 1
test: turns inspection off
playbook: google-firewall-rule-tls-inspect
config: { tls_inspect: false }
state: { project: p, firewall_policy: edge, priority: 1000, action: apply_security_profile_group }
response:
  priority: 1000
  action: apply_security_profile_group
  match: { srcIpRanges: [10.0.0.0/8] }
  tlsInspect: true
  kind: compute#firewallPolicyRule
  ruleTupleCount: 2
expect:
  status: repair
  risks: [traffic, access]
  reason: stops decrypting
  changes:
    - { path: tlsInspect, live: true, wanted: false }
writes:
  - post: /projects/p/global/firewallPolicies/edge/patchRule
    query: { priority: "1000", requestId: REQUEST_ID }
    body:
      priority: 1000
      action: apply_security_profile_group
      match: { srcIpRanges: [10.0.0.0/8] }
      tlsInspect: false
    then: { tlsInspect: false }
---
format: 1
test: a rule without the flag inspects nothing
playbook: google-firewall-rule-tls-inspect
config: { tls_inspect: false }
state: { project: p, firewall_policy: edge, priority: 1000, action: allow }
response:
  priority: 1000
  action: allow
  match: { srcIpRanges: [10.0.0.0/8] }
expect:
  status: in_sync
---
format: 1
test: turning it on is left to the provider
playbook: google-firewall-rule-tls-inspect
config: { tls_inspect: true }
state: { project: p, firewall_policy: edge, priority: 1000, action: apply_security_profile_group }
response:
  priority: 1000
  action: apply_security_profile_group
  match: { srcIpRanges: [10.0.0.0/8] }
  tlsInspect: false
expect:
  status: skipped
