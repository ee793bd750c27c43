format: 1
test: enables a deny rule, and resends the rest of it
playbook: google-firewall-rule-disabled
config: { disabled: false }
state: { project: p, firewall_policy: edge, priority: 1000, action: deny }
response:
  priority: 1000
  action: deny
  match: { srcIpRanges: [10.0.0.0/8] }
  disabled: true
  kind: compute#firewallPolicyRule
  ruleTupleCount: 2
expect:
  status: repair
  risks: [traffic]
  reason: The deny rule starts applying
  changes:
    - { path: disabled, live: true, wanted: false }
writes:
  - post: /projects/p/global/firewallPolicies/edge/patchRule
    query: { priority: "1000", requestId: REQUEST_ID }
    body:
      priority: 1000
      action: deny
      match: { srcIpRanges: [10.0.0.0/8] }
      disabled: false
    then: { disabled: false }
---
format: 1
test: enabling an allow rule opens access
playbook: google-firewall-rule-disabled
config: { disabled: false }
state: { project: p, firewall_policy: projects/p/global/firewallPolicies/edge, priority: 1000, action: allow }
response:
  priority: 1000
  action: allow
  match: { srcIpRanges: [10.0.0.0/8] }
  disabled: true
  targetSecureTags: [{ name: tagValues/1, state: EFFECTIVE }]
expect:
  status: repair
  risks: [traffic, access]
  changes:
    - { path: disabled, live: true, wanted: false }
writes:
  - post: /projects/p/global/firewallPolicies/edge/patchRule
    query: { priority: "1000", requestId: REQUEST_ID }
    body:
      priority: 1000
      action: allow
      match: { srcIpRanges: [10.0.0.0/8] }
      disabled: false
      targetSecureTags: [{ name: tagValues/1 }]
    then: { disabled: null }
---
format: 1
test: a rule without the flag is enabled
playbook: google-firewall-rule-disabled
config: { disabled: false }
state: { project: p, firewall_policy: edge, priority: 1000, action: deny }
response:
  priority: 1000
  action: deny
  match: { srcIpRanges: [10.0.0.0/8] }
expect:
  status: in_sync
---
format: 1
test: disabling is left to the provider
playbook: google-firewall-rule-disabled
config: { disabled: true }
state: { project: p, firewall_policy: edge, priority: 1000, action: deny }
response:
  priority: 1000
  action: deny
  match: { srcIpRanges: [10.0.0.0/8] }
  disabled: false
expect:
  status: skipped
---
format: 1
test: an omitted attribute asks for nothing
playbook: google-firewall-rule-disabled
config: { action: deny }
state: { project: p, firewall_policy: edge, priority: 1000, action: deny }
response:
  priority: 1000
  action: deny
  match: { srcIpRanges: [10.0.0.0/8] }
  disabled: true
expect:
  status: skipped
---
format: 1
test: another rule at the same priority is not enabled
playbook: google-firewall-rule-disabled
config: { disabled: false }
state: { project: p, firewall_policy: edge, priority: 1000, action: deny }
response:
  priority: 1000
  action: allow
  match: { srcIpRanges: [10.0.0.0/8] }
  disabled: true
expect:
  status: unknown
