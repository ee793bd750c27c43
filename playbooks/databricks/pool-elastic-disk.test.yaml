format: 1
test: reports the pool, and writes nothing
playbook: databricks-pool-elastic-disk
config: { enable_elastic_disk: false }
state: { id: p-1 }
read: { get: /api/2.0/instance-pools/get, query: { instance_pool_id: p-1 } }
response: { instance_pool_id: p-1, instance_pool_name: gpu, enable_elastic_disk: true }
expect:
  status: blocked
  changes:
    - { path: enable_elastic_disk, live: true, wanted: false }
  reason: replace the pool
---
format: 1
test: is in sync without elastic disks
playbook: databricks-pool-elastic-disk
config: { enable_elastic_disk: false }
state: { id: p-1 }
response: { instance_pool_id: p-1, instance_pool_name: gpu, enable_elastic_disk: false }
expect: { status: in_sync }
---
format: 1
test: leaves true to Terraform
playbook: databricks-pool-elastic-disk
config: { enable_elastic_disk: true }
state: { id: p-1 }
response: { instance_pool_id: p-1, instance_pool_name: gpu, enable_elastic_disk: false }
expect: { status: skipped }
