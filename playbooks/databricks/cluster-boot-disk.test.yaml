format: 1
test: sets the size
playbook: databricks-cluster-boot-disk
config: { gcp_attributes: [{ boot_disk_size: 50 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  gcp_attributes: { boot_disk_size: 30 }
expect:
  status: repair
  changes:
    - { path: gcp_attributes.boot_disk_size, live: 30, wanted: 50 }
writes:
  - post: /api/2.1/clusters/update
    body:
      cluster_id: c-1
      update_mask: gcp_attributes
      cluster: { gcp_attributes: { boot_disk_size: 50 } }
    then: { gcp_attributes: { boot_disk_size: 50 } }
---
format: 1
test: is in sync, and says what it did not check
playbook: databricks-cluster-boot-disk
config: { gcp_attributes: [{ boot_disk_size: 50 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  gcp_attributes: { boot_disk_size: 50 }
expect:
  status: in_sync
  reason: disks were not inspected
---
format: 1
test: takes 0 as unset
playbook: databricks-cluster-boot-disk
config: { gcp_attributes: [{ boot_disk_size: 0 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: RUNNING
  gcp_attributes: { boot_disk_size: 30 }
expect: { status: skipped }
---
format: 1
test: blocks a cluster in a pool
playbook: databricks-cluster-boot-disk
config: { gcp_attributes: [{ boot_disk_size: 50 }] }
state: { id: c-1 }
response:
  cluster_name: etl
  state: TERMINATED
  gcp_attributes: { boot_disk_size: 30 }
  instance_pool_id: pool-1
expect:
  status: blocked
  reason: instance pool pool-1
