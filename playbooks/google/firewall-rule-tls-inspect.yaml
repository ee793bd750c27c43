format: 1
id: google-firewall-rule-tls-inspect
title: A firewall policy rule goes on decrypting traffic after that is turned off
about: >-
  The provider leaves `tls_inspect = false` out of its request. Apply reports success, and Google
  keeps inspecting the traffic that the rule matches.
references:
  - https://github.com/hashicorp/terraform-provider-google/issues/27296
provider:
  source: hashicorp/google
  # 6.8.0 rewrote the resource. Earlier versions do send false.
  affected: ">=6.8.0"
lasts: true
checked:
  date: 2026-12-25
  against: Compute Engine v1 discovery document, revision 20261130

resource: google_compute_network_firewall_policy_rule
kind: google/firewall-policy-rule

fields:
  - config: tls_inspect
    live: tlsInspect
    type: bool
    # The provider does send true.
    when: not want
    normalize: "{{ it or false }}"
