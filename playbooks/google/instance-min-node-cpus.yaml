format: 1
id: google-instance-min-node-cpus
title: A change to a sole-tenant VM's minimum CPUs is never sent
about: >-
  Google changes `min_node_cpus` only on a stopped VM. The provider used to try it on a running one
  and fail. Since 5.35.0 it sends nothing when only this attribute changes, and reports success.
references:
  - https://github.com/hashicorp/terraform-provider-google/issues/18217
  - https://github.com/hashicorp/terraform-provider-google/pull/18420
provider:
  source: hashicorp/google
  affected: "*"
lasts: true
checked:
  date: 2026-12-25
  against: Compute Engine v1 discovery document, revision 20261130
  reproduced: "6.7.0"

resource: [google_compute_instance, google_compute_instance_from_template]
kind: google/instance

fields:
  - config: scheduling.min_node_cpus
    live: scheduling.minNodeCpus
    type: number
    # The provider treats 0 as unset.
    when: want > 0

rules:
  - when: not live | at("scheduling.nodeAffinities")
    then: blocked
    reason: Only a VM on a sole-tenant node has a minimum. Apply its node_affinities first.
