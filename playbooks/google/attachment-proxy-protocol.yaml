format: 1
id: google-attachment-proxy-protocol
title: A service attachment keeps the PROXY protocol after it is turned off
about: >-
  The provider leaves `enable_proxy_protocol = false` out of its request. Apply reports success, and
  the same change comes back in every plan. Before 4.82.0 it replaces the attachment.
references:
  - https://github.com/GoogleCloudPlatform/magic-modules/pull/18185
  - https://github.com/hashicorp/terraform-provider-google/pull/28264
provider:
  source: hashicorp/google
  affected: "<7.40.0"
lasts: true
checked:
  date: 2026-12-25
  against: Compute Engine v1 discovery document, revision 20261130
  reproduced: "6.7.0"

resource: google_compute_service_attachment
kind: google/service-attachment

fields:
  - config: enable_proxy_protocol
    live: enableProxyProtocol
    type: bool
    # The provider does send true.
    when: not want
    normalize: "{{ it or false }}"

rules:
  - then: note
    reason: >-
      Providers before 4.82.0 replace the attachment for this change. With those, discard saved
      Terraform plans, and avoid -refresh=false until state has been refreshed.
