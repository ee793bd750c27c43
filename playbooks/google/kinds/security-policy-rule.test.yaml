format: 1
test: reads an object that has every guarded and identifying path
playbook: google-armor-rule-preview
config: { preview: false }
state: { id: projects/p/global/securityPolicies/waf/priority/100, priority: 100 }
response:
  priority: 100
  description: Slows scrapers.
  action: throttle
  match: { versionedExpr: SRC_IPS_V1, config: { srcIpRanges: [192.0.2.0/24] } }
  rateLimitOptions: { conformAction: allow, exceedAction: deny(429) }
  # A real rule has only those of these that suit its action.
  headerAction: {}
  networkMatch: {}
  preconfiguredWafConfig: {}
  redirectOptions: {}
expect: { status: in_sync }
