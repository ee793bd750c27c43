format: 1
test: enforces a deny rule, and resends the rest of it
playbook: google-armor-rule-preview
config: { preview: false }
state:
  id: projects/p/global/securityPolicies/waf/priority/100
  priority: 100
  action: deny(403)
response:
  priority: 100
  action: deny(403)
  match: { versionedExpr: SRC_IPS_V1, config: { srcIpRanges: [192.0.2.0/24] } }
  preview: true
  kind: compute#securityPolicyRule
expect:
  status: repair
  risks: [traffic]
  reason: starts being enforced
  changes:
    - { path: preview, live: true, wanted: false }
writes:
  - post: /projects/p/global/securityPolicies/waf/patchRule
    query: { priority: "100", updateMask: preview }
    body:
      priority: 100
      action: deny(403)
      match: { versionedExpr: SRC_IPS_V1, config: { srcIpRanges: [192.0.2.0/24] } }
      preview: false
    then: { preview: false }
---
format: 1
test: enforcing a regional allow rule opens access
playbook: google-armor-rule-preview
resource: google_compute_region_security_policy_rule
config: { preview: false }
state:
  id: projects/p/regions/r/securityPolicies/waf/priority/100
  priority: 100
  action: allow
response:
  priority: 100
  action: allow
  match: { versionedExpr: SRC_IPS_V1, config: { srcIpRanges: [192.0.2.0/24] } }
  preview: true
expect:
  status: repair
  risks: [traffic, access]
  changes:
    - { path: preview, live: true, wanted: false }
writes:
  - post: /projects/p/regions/r/securityPolicies/waf/patchRule
    query: { priority: "100", updateMask: preview }
    body:
      priority: 100
      action: allow
      match: { versionedExpr: SRC_IPS_V1, config: { srcIpRanges: [192.0.2.0/24] } }
      preview: false
    then: { preview: false }
---
format: 1
test: a rule without the flag is enforced
playbook: google-armor-rule-preview
config: { preview: false }
state:
  id: projects/p/global/securityPolicies/waf/priority/100
  priority: 100
  action: deny(403)
response:
  priority: 100
  action: deny(403)
  match: { versionedExpr: SRC_IPS_V1, config: { srcIpRanges: [192.0.2.0/24] } }
expect:
  status: in_sync
---
format: 1
test: entering preview is left to the provider
playbook: google-armor-rule-preview
config: { preview: true }
state:
  id: projects/p/global/securityPolicies/waf/priority/100
  priority: 100
  action: deny(403)
response:
  priority: 100
  action: deny(403)
  match: { versionedExpr: SRC_IPS_V1, config: { srcIpRanges: [192.0.2.0/24] } }
  preview: false
expect:
  status: skipped
---
format: 1
test: another rule at the same priority is not enforced
playbook: google-armor-rule-preview
config: { preview: false }
state:
  id: projects/p/global/securityPolicies/waf/priority/100
  priority: 100
  action: deny(403)
response:
  priority: 100
  action: allow
  match: { versionedExpr: SRC_IPS_V1, config: { srcIpRanges: [192.0.2.0/24] } }
  preview: true
expect:
  status: unknown
