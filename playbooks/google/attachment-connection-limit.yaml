format: 1
id: google-attachment-connection-limit
title: A service attachment's new connection limit plans as no change
about: >-
  The provider tells the entries of `consumer_accept_lists` apart without looking at their limit, so
  a new `connection_limit` never reaches a plan. Entries are matched by `project_id_or_num`. An
  attachment that accepts networks or endpoints instead cannot be checked, and is `unknown`.
references:
  - https://github.com/hashicorp/terraform-provider-google/issues/27513
  - https://github.com/GoogleCloudPlatform/magic-modules/pull/17677
provider:
  source: hashicorp/google
  # 5.20.0 began to hash the entries by their consumer alone.
  affected: ">=5.20.0, <7.36.0"
lasts: true
checked:
  date: 2026-12-25
  against: Compute Engine v1 discovery document, revision 20261130
  reproduced: "6.7.0"

resource: google_compute_service_attachment
kind: google/service-attachment

fields:
  # No `add`: the provider does see a new consumer.
  - config: consumer_accept_lists[project_id_or_num]
    live: consumerAcceptLists[projectIdOrNum]
    fields:
      - config: connection_limit
        live: connectionLimit
        type: number
        normalize: "{{ it or 0 }}"
