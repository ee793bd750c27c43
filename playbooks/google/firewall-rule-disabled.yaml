format: 1
id: google-firewall-rule-disabled
title: A firewall policy rule stays disabled although the config enables it
about: >-
  The provider leaves `disabled = false` out of its request. Apply reports success, and the rule
  still neither allows nor denies anything.
references:
  - https://github.com/hashicorp/terraform-provider-google/issues/24324
provider:
  source: hashicorp/google
  # 6.8.0 rewrote the resource. Earlier versions do send false.
  affected: ">=6.8.0, <7.10.0"
lasts: true
checked:
  date: 2026-12-25
  against: Compute Engine v1 discovery document, revision 20261130

resource: google_compute_network_firewall_policy_rule
kind: google/firewall-policy-rule

fields:
  - config: disabled
    type: bool
    # The provider does send true.
    when: not want
    normalize: "{{ it or false }}"
