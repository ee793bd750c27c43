format: 1
test: reads an object that has every guarded and identifying path
playbook: google-firewall-rule-disabled
config: { disabled: false }
state: { project: p, firewall_policy: edge, priority: 1000 }
response:
  priority: 1000
  ruleName: inspect
  action: apply_security_profile_group
  direction: INGRESS
  disabled: false
  enableLogging: true
  match: { srcIpRanges: [10.0.0.0/8] }
  securityProfileGroup: organizations/1/locations/global/securityProfileGroups/g
  targetForwardingRules: []
  targetResources: []
  targetSecureTags: []
  targetServiceAccounts: []
  targetType: INSTANCES
  tlsInspect: false
expect: { status: in_sync }
