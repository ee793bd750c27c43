format: 1
id: databricks-pool-elastic-disk
title: An instance pool has elastic disks although the config turns them off
about: >-
  The provider drops `enable_elastic_disk = false` from its requests, so the pool is made with
  elastic disks and every apply replaces it. tfmend has no call for this, so it only reports.
references:
  - https://github.com/databricks/terraform-provider-databricks/pull/5454
  - https://github.com/databricks/terraform-provider-databricks/pull/5802
provider:
  source: databricks/databricks
  affected: "<1.118.0"
lasts: true
checked:
  date: 2026-12-25
  against: InstancePoolsAPI.get and edit in the Databricks SDK for Python 0.178.0

resource: databricks_instance_pool
kind: databricks/instance-pool

fields:
  - config: enable_elastic_disk
    type: bool
    when: want == false

rules:
  - then: blocked
    reason: >-
      Elastic disks are fixed when a pool is made. Upgrade the provider to 1.118.0 or later, and let
      it replace the pool.
