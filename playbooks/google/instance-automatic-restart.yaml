format: 1
id: google-instance-automatic-restart
title: A VM restarts automatically although the config says not to
about: >-
  The provider took `automatic_restart = false` for unset and left it out of its requests. Apply
  reported success, and the VM kept Google's default.
references:
  - https://github.com/hashicorp/terraform-provider-google/issues/1775
provider:
  source: hashicorp/google
  affected: "<1.16.2"
lasts:
  undone_by: a terraform apply that replaces the VM
  versions: "< 1.16.2"
checked:
  date: 2026-12-25
  against: Compute Engine v1 discovery document, revision 20261130

resource: [google_compute_instance, google_compute_instance_from_template]
kind: google/instance

fields:
  - config: scheduling.automatic_restart
    live: scheduling.automaticRestart
    type: bool
