format: 1
id: google-armor-rule-preview
title: A Cloud Armor rule stays in preview, and is never enforced
about: >-
  The provider leaves `preview = false` out of its request. Apply reports success, and the rule only
  logs the requests that it should block.
references:
  - https://github.com/hashicorp/terraform-provider-google/issues/19443
  - https://github.com/hashicorp/terraform-provider-google/issues/20949
  - https://github.com/GoogleCloudPlatform/magic-modules/pull/13360
provider:
  source: hashicorp/google
  affected: "<6.28.0"
lasts: true
checked:
  date: 2026-12-25
  against: Compute Engine v1 discovery document, revision 20261130

resource: [google_compute_security_policy_rule, google_compute_region_security_policy_rule]
kind: google/security-policy-rule

fields:
  - config: preview
    type: bool
    # The provider does send true.
    when: not want
    normalize: "{{ it or false }}"
