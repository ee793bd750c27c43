format: 1
id: google-mig-target-shape
title: Google refuses the provider's change of a group's target shape
about: >-
  The provider sends the group's immutable zones along with the new shape, and gets a 400. State
  then records the wanted shape, though the group never changed. Before 4.81.0 it replaces the group.
references:
  - https://github.com/hashicorp/terraform-provider-google/issues/19891
provider:
  source: hashicorp/google
  affected: "<6.9.0"
lasts: true
checked:
  date: 2026-12-25
  against: Compute Engine v1 discovery document, revision 20261130
  reproduced: "6.7.0"

resource: google_compute_region_instance_group_manager
kind: google/region-group

fields:
  - config: distribution_policy_target_shape
    live: distributionPolicy.targetShape
    type: string
    # The provider treats "" as unset.
    when: want != ""
    # The report's own text uses this name.
    typos: [distribution_policy_shape]

rules:
  - then: note
    reason: >-
      Providers before 4.81.0 replace the group for this change. With those, discard saved
      Terraform plans, and avoid -refresh=false until state has been refreshed.
