format: 1
id: databricks-cluster-boot-disk
title: The cluster does not have the boot disk size that the config gives
about: >-
  Nodes were reported to come out with 30 GB despite `gcp_attributes.boot_disk_size`. This repairs
  the size that the API reports. Whether Databricks then honours it is unconfirmed.
references:
  - https://github.com/databricks/terraform-provider-databricks/issues/4439
provider:
  source: databricks/databricks
  # Neither the first affected version nor a fix is known.
  affected: "*"
lasts: true
checked:
  date: 2026-12-25
  against: ClustersAPI.update in the Databricks SDK for Python 0.178.0

resource: databricks_cluster
kind: databricks/cluster

fields:
  - config: gcp_attributes.boot_disk_size
    type: number
    # The provider treats 0 as unset.
    when: want > 0
    rules:
      - then: note
        reason: The nodes' disks were not inspected.

rules:
  - when: live | at("instance_pool_id") not in [none, ""]
    then: blocked
    reason: >-
      The disks belong to instance pool {{ live.instance_pool_id }}, which cannot be edited.
      Replace the pool.
